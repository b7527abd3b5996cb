//! The readers of assembly, disassembly and code objects, with the loops' figures and cycles.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mirstep::harness::read_as_final_code(bytes);
});
