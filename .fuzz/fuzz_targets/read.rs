//! The MIR parser and the paste reader. Seeds decide which of them gets the attention.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mirstep::harness::parses(bytes);
});
