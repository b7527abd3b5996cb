//! The readers of a build's assembly, IR, bitcode and logs.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mirstep::harness::read_as_build(bytes);
});
