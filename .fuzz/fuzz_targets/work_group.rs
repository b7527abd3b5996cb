//! A work-group of several waves, with its barriers and races, on whatever parses.
#![no_main]

mod by_words;

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { mirstep::harness::run_work_group(bytes).map_or(Corpus::Reject, |()| Corpus::Keep) });
