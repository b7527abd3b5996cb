//! Memory: sparse, with every address readable, and a cap on how much may be written.

mod access;
mod address;

pub use access::Access;
pub use address::FlatAddress;

use super::launch::Seed;
use super::run::{Buffer, Stop};
use super::word::Word;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// 16 MiB.
const MOST_WRITTEN_WORDS: usize = 1 << 22;
/// How much of a buffer of no stated size is shown.
const MOST_SHOWN_BYTES: u64 = 1 << 16;
/// Arguments point into the middle of regions of this size, so that any 32-bit offset stays inside.
const REGION_BYTES: u64 = 1 << 36;
const FIRST_REGION: u64 = 0x1000_0000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Global,
    Lds,
    /// Each lane has its own, told apart by the top half of the address.
    Scratch,
}

pub struct Memory {
    seed: Seed,
    /// By the address of the word's first byte.
    written: FxHashMap<(Space, u64), Cell>,
    /// What the launch put in global memory.
    given: FxHashMap<u64, Word>,
    pointees: Vec<Pointee>,
    /// Where something has been written that mirstep could not follow.
    spoilt: Vec<Space>,
}

#[derive(Clone, Copy)]
struct Cell {
    word: Word,
    /// The last step that wrote it, and a bit for each byte that the step wrote.
    step: usize,
    fresh_bytes: u8,
}

/// What a pointer argument points to.
struct Pointee {
    argument: usize,
    /// `None` if it is seeded, and has no end.
    bytes: Option<Arc<[u8]>>,
}

fn address_of(argument: usize) -> u64 {
    FIRST_REGION + REGION_BYTES * argument as u64 + REGION_BYTES / 2
}

impl Memory {
    pub fn new(seed: Seed) -> Memory {
        Memory {
            seed,
            written: FxHashMap::default(),
            given: FxHashMap::default(),
            pointees: Vec::new(),
            spoilt: Vec::new(),
        }
    }

    /// Gives the address.
    pub fn add_buffer(&mut self, argument: usize, bytes: Option<Arc<[u8]>>) -> u64 {
        self.pointees.push(Pointee { argument, bytes });
        address_of(argument)
    }

    /// Sets bytes of global memory before the run.
    pub fn give(&mut self, address: u64, bytes: &[u8]) {
        for (address, &byte) in (address..).zip(bytes) {
            let old = self.global_word(address & !3);
            let new = old.with_field(8 * (address % 4) as u32, 8, Word::known(byte.into()));
            self.given.insert(address & !3, new);
        }
    }

    pub fn spoil(&mut self, space: Space) {
        if !self.spoilt.contains(&space) {
            self.spoilt.push(space);
        }
    }

    fn pointee(&self, address: u64) -> Option<&Pointee> {
        let region = address.checked_sub(FIRST_REGION)? / REGION_BYTES;
        self.pointees
            .iter()
            .find(|pointee| pointee.argument as u64 == region)
    }

    pub fn locate(&self, address: u64) -> Option<(usize, u64)> {
        let argument = self.pointee(address)?.argument;
        Some((argument, address.checked_sub(address_of(argument))?))
    }

    /// Whether the address is near a buffer of a stated size, but not in it.
    pub fn is_outside_buffer(&self, address: u64) -> bool {
        self.pointee(address).is_some_and(|pointee| {
            let offset = address.wrapping_sub(address_of(pointee.argument));
            pointee
                .bytes
                .as_ref()
                .is_some_and(|bytes| offset >= bytes.len() as u64)
        })
    }

    fn initial_word(&self, space: Space, address: u64) -> Word {
        // Other waves, or the caller, may have left anything in LDS and scratch.
        if space != Space::Global {
            return Word::known(self.seed.memory_word(address & 0xffff_ffff)).opaque_if(true);
        }
        let Some(Pointee {
            argument,
            bytes: Some(bytes),
        }) = self.pointee(address)
        else {
            let given = self.given.get(&address).copied();
            return given.unwrap_or_else(|| Word::known(self.seed.memory_word(address)));
        };
        let mut word = Word::UNDEFINED;
        let start = address.wrapping_sub(address_of(*argument)) as usize;
        for (place, &byte) in (0..4).zip(bytes.get(start..).unwrap_or_default()) {
            word = word.with_field(8 * place, 8, Word::known(byte.into()));
        }
        word
    }

    fn word(&self, space: Space, address: u64) -> Word {
        match self.written.get(&(space, address)) {
            Some(cell) => cell.word,
            None => self.initial_word(space, address),
        }
    }

    pub fn global_word(&self, address: u64) -> Word {
        self.word(Space::Global, address)
    }

    /// Up to four bytes, at any alignment. The rest of the word is undefined.
    pub fn load(&self, space: Space, address: u64, bytes: u32) -> Word {
        let start = (address % 4) as u32;
        let mut word = self
            .word(space, address & !3)
            .field(8 * start, 8 * bytes.min(4 - start));
        if start + bytes > 4 {
            let next = self.word(space, (address & !3).wrapping_add(4));
            word = word.with_field(8 * (4 - start), 8 * (start + bytes - 4), next);
        }
        word.opaque_if(self.spoilt.contains(&space))
    }

    /// Whether an earlier lane of this step wrote the word.
    pub fn was_written_in(&self, step: usize, space: Space, address: u64) -> bool {
        let cell = self.written.get(&(space, address & !3));
        cell.is_some_and(|cell| cell.step == step)
    }

    /// If the lanes of one step race to store different values, the result is undefined.
    pub fn store(
        &mut self,
        at: (Space, u64),
        bytes: u32,
        word: Word,
        write: Write,
    ) -> Result<(), Stop> {
        let (space, address) = at;
        let start = (address % 4) as u32;
        let here = bytes.min(4 - start);
        let key = (space, address & !3);
        let mut cell = self.written.get(&key).copied().unwrap_or_else(|| Cell {
            word: self.initial_word(space, key.1),
            step: write.step,
            fresh_bytes: 0,
        });
        if cell.step != write.step {
            cell.fresh_bytes = 0;
        }
        let touched = ((1 << here) - 1) << start;
        let old = cell.word.field(8 * start, 8 * here);
        let new = word.field(0, 8 * here);
        let differs = (old.bits, old.undefined) != (new.bits, new.undefined);
        let is_race = !write.is_atomic && cell.fresh_bytes & touched != 0 && differs;
        cell.word = cell.word.with_field(
            8 * start,
            8 * here,
            if is_race { Word::UNDEFINED } else { new },
        );
        cell.step = write.step;
        cell.fresh_bytes |= touched;
        self.written.insert(key, cell);

        if self.written.len() > MOST_WRITTEN_WORDS {
            Err(Stop::MemoryLimit)
        } else if here < bytes {
            let rest = word.field(8 * here, 8 * (bytes - here));
            self.store((space, key.1.wrapping_add(4)), bytes - here, rest, write)
        } else {
            Ok(())
        }
    }

    pub fn written_addresses(&self) -> Vec<u64> {
        let global = self
            .written
            .keys()
            .filter(|(space, _)| *space == Space::Global);
        let mut addresses: Vec<_> = global.map(|&(_, address)| address).collect();
        addresses.sort_unstable();
        addresses
    }

    /// A buffer of no stated size ends with the last word that was written near its start.
    pub fn buffers(&self) -> Vec<Buffer> {
        let written = self.written_addresses();
        let buffer = |pointee: &Pointee| {
            let start = address_of(pointee.argument);
            let end = match &pointee.bytes {
                Some(bytes) => start + bytes.len() as u64,
                None => {
                    let is_shown =
                        |address: &&u64| (start..start + MOST_SHOWN_BYTES).contains(address);
                    written
                        .iter()
                        .rfind(is_shown)
                        .map_or(start, |last| last + 4)
                }
            };
            Buffer {
                argument: pointee.argument,
                words: (start..end)
                    .step_by(4)
                    .map(|address| self.global_word(address))
                    .collect(),
            }
        };
        self.pointees.iter().map(buffer).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Write {
    pub step: usize,
    pub is_atomic: bool,
}
