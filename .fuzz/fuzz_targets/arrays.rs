//! The reader of `.npy` files.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mirstep::harness::read_as_array(bytes);
});
