//! A log of every pass: its dumps, and the lineage between them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(mirstep::harness::read_as_dumps(bytes));
});
