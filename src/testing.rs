//! What the unit tests share.

use crate::driver::{Input, Options};
use crate::passes::Trace;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() }
}

pub fn input(text: &str) -> Input {
    Input::from_bytes("test.mir", text.into(), &Options::default()).unwrap()
}

/// The run of the first function.
pub fn trace(text: &str, rule: &str) -> Trace {
    input(text).drain_and_run(Some(rule)).unwrap().remove(0)
}
