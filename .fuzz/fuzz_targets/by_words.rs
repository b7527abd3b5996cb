//! A mutator for the targets whose input must parse.

use libfuzzer_sys::{fuzz_mutator, fuzzer_mutate};

// Changed bytes seldom parse. Putting one word or line in the place of another mostly does.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let is_boundary: fn(&u8) -> bool = match seed % 4 {
        0 => return fuzzer_mutate(data, size, most),
        1 => |&byte| byte == b'\n',
        _ => |byte| b" ,:\n".contains(byte),
    };
    let mut pieces: Vec<_> = data[..size].split_inclusive(is_boundary).map(<[u8]>::to_vec).collect();
    if pieces.is_empty() {
        return size;
    }
    let target = (seed >> 2) as usize % pieces.len();
    let ends = |piece: &[u8]| (piece.first().copied(), piece.last().copied());
    let alike: Vec<_> = pieces.iter().filter(|piece| ends(piece) == ends(&pieces[target])).collect();
    pieces[target] = alike[(seed >> 17) as usize % alike.len()].clone();
    let mutated = pieces.concat();
    let length = mutated.len().min(most);
    data[..length].copy_from_slice(&mutated[..length]);
    length
});
