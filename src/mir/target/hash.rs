//! Shared with the build script, which lays out the name tables that this hash indexes.

/// FNV-1a, chosen because it gives the same value on the build machine and on any target.
pub fn name_hash(name: &str) -> usize {
    name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    }) as usize
}
