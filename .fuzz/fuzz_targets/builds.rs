//! The readers of a build's IR and bitcode, and of the version that made it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mirstep::harness::read_as_build(bytes);
});
