//! Small kernels that each teach one thing. They are part of the binary, so they open from any folder.

use super::{Input, Options};
use anyhow::Result;

pub struct Sample {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! samples {
    ($($name:literal),* $(,)?) => {
        &[$(Sample { name: $name, text: include_str!(concat!("../../samples/", $name, ".mir")) }),*]
    };
}

pub static SAMPLES: &[Sample] = samples![
    "matmul",
    "readfirstlane-or-valu",
    "scalar-phi",
    "short-chain",
    "threshold",
    "siblings",
    "agpr-phi",
    "waterfall",
    "divergent-loop",
    "lost-lanes",
    "phi-reached-twice",
    "strict-wwm",
    "true16",
    "never-m0",
    "aarch64-umov-fold",
    "aarch64-load-bank",
];

impl Sample {
    pub fn named(name: &str) -> Option<&'static Sample> {
        SAMPLES.iter().find(|sample| sample.name == name)
    }

    /// The first comment after the RUN line.
    pub fn title(&self) -> &'static str {
        self.text
            .lines()
            .nth(1)
            .unwrap_or_default()
            .trim_start_matches("# ")
    }

    /// A sample names its own target, so of the options only those about llc apply.
    pub fn open(&self, options: &Options) -> Result<Input> {
        let options = Options {
            llc: options.llc.clone(),
            llc_timeout: options.llc_timeout,
            ..Options::default()
        };
        Input::from_bytes(
            &format!("{}.mir", self.name),
            self.text.as_bytes(),
            &options,
        )
    }
}
