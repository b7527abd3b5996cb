//! Every rule, the checker, the interpreter, the explanations and the triage, on whatever parses.
#![no_main]

mod by_words;

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { mirstep::harness::exercise(bytes).map_or(Corpus::Reject, |()| Corpus::Keep) });
