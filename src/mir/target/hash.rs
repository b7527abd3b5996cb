//! Shared with the build script, which lays out the name tables that this hash indexes.

/// Takes eight bytes at a time, and gives the same value on the build machine and on any target.
#[inline]
pub fn name_hash(name: &str) -> usize {
    const ODD_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let (words, rest) = name.as_bytes().as_chunks();
    let mut hash = 0;
    for &byte in rest {
        hash = hash << 8 | u64::from(byte);
    }
    for &word in words {
        hash = hash.wrapping_mul(ODD_MIXER).rotate_left(26) ^ u64::from_le_bytes(word);
    }
    // A product's high bits depend on all of its input.
    (hash.wrapping_mul(ODD_MIXER) >> 40) as usize
}
