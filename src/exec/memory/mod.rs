//! Memory: sparse, with every address readable, and a cap on how much may be written.

mod access;
mod address;
mod atomic;
mod descriptor;
mod races;
mod words;

pub use access::Access;
pub use address::{FlatAddress, Location};
pub use atomic::{Atomic, Update};
pub use descriptor::Descriptor;
pub use races::{Accessor, Ordering, Race, RaceKind};

use super::launch::{Filling, Seed};
use super::run::{Buffer, Caution, Stop};
use super::wave::Wave;
use super::word::Word;
use atomic::Updaters;
use races::{Clash, Deed, Touch, Watch};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use words::Words;

/// 16 MiB.
const MOST_WRITTEN_WORDS: usize = 1 << 22;
/// 24 MiB.
const MOST_WATCHED_WORDS: usize = 6 << 20;
/// How much of a buffer of no stated size is shown.
const MOST_SHOWN_BYTES: u64 = 1 << 16;
/// Arguments point into the middle of regions of this size, so that any 32-bit offset stays inside.
const REGION_BYTES: u64 = 1 << 36;
const FIRST_REGION: u64 = 0x1000_0000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    Global,
    Lds,
    /// Each lane has its own, told apart by the top half of the address.
    Scratch,
}

pub struct Memory {
    pub seed: Seed,
    written: Words<Cell>,
    /// What the launch put in global memory.
    given: FxHashMap<u64, Word>,
    pointees: Vec<Pointee>,
    /// Where something has been written that mirstep could not follow.
    spoilt: Vec<Space>,
    watch: Watch,
    updaters: FxHashMap<Location, Updaters>,
    overruns: Vec<Overrun>,
}

#[derive(Clone, Copy)]
struct Cell {
    word: Word,
    writer: Accessor,
}

/// An access outside a buffer that was given. There is one for each instruction that made any.
#[derive(Clone, Copy, Debug)]
pub struct Overrun {
    pub accessor: Accessor,
    pub argument: usize,
    /// In bytes, from the buffer's start.
    pub offset: i64,
    pub buffer_bytes: usize,
    pub is_write: bool,
}

/// What a pointer argument points to.
struct Pointee {
    argument: usize,
    /// `None` if it is seeded, and has no end.
    bytes: Option<Arc<[u8]>>,
    filling: Option<Filling>,
}

fn address_of(argument: usize) -> u64 {
    FIRST_REGION + REGION_BYTES * argument as u64 + REGION_BYTES / 2
}

impl Memory {
    pub fn new(seed: Seed) -> Memory {
        Memory {
            seed,
            written: Words::default(),
            given: FxHashMap::default(),
            pointees: Vec::new(),
            spoilt: Vec::new(),
            watch: Watch::default(),
            updaters: FxHashMap::default(),
            overruns: Vec::new(),
        }
    }

    /// Gives the address.
    pub fn add_buffer(&mut self, argument: usize, bytes: Option<Arc<[u8]>>) -> u64 {
        self.pointees.push(Pointee {
            argument,
            bytes,
            filling: None,
        });
        address_of(argument)
    }

    pub fn add_filled_buffer(&mut self, argument: usize, filling: Filling) -> u64 {
        self.pointees.push(Pointee {
            argument,
            bytes: None,
            filling: Some(filling),
        });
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

    pub fn pass_barrier(&mut self) {
        self.watch.pass_barrier();
        self.updaters = FxHashMap::default();
    }

    /// For what may order the waves in a way that mirstep does not follow.
    pub fn assume_synchronised(&mut self) {
        self.watch.assume_synchronised();
    }

    pub fn take_faults(&mut self) -> (Vec<Race>, Vec<Overrun>) {
        (
            std::mem::take(&mut self.watch).races,
            std::mem::take(&mut self.overruns),
        )
    }

    pub fn writer(&self, address: u64) -> Option<Accessor> {
        Some(self.written.get(Space::Global, address)?.writer)
    }

    fn check_bounds(&mut self, wave: &mut Wave, touch: Touch, is_sure: bool) {
        let Some(Pointee {
            argument,
            bytes: Some(bytes),
            ..
        }) = self.pointee(touch.address)
        else {
            return;
        };
        let offset = touch.address.wrapping_sub(address_of(*argument)) as i64;
        let is_write = touch.deed != Deed::Read;
        // The compiler widens a short load to the word that holds it.
        let needed = if is_write { touch.bytes } else { 1 };
        if offset >= 0 && offset + i64::from(needed) <= bytes.len() as i64 {
            return;
        }
        wave.caution(Caution::OutsideBuffer);
        if is_sure
            && !self
                .overruns
                .iter()
                .any(|own| own.accessor.inst == wave.inst)
        {
            self.overruns.push(Overrun {
                accessor: wave.accessor(touch.lane),
                argument: *argument,
                offset,
                buffer_bytes: bytes.len(),
                is_write,
            });
        }
    }

    #[inline(always)]
    fn note(&mut self, wave: &mut Wave, touch: Touch, is_opaque: bool) -> Clash {
        let is_sure = !is_opaque && !wave.has_opaque_path;
        if touch.space == Space::Global {
            self.check_bounds(wave, touch, is_sure);
        }
        let clash = self.watch.note(wave, touch, is_sure);
        if clash == Clash::AnyOrder {
            wave.caution(Caution::AtomicOrder);
        }
        clash
    }

    fn initial_word(&self, space: Space, address: u64) -> Word {
        // An earlier work-group, or the caller, may have left anything in LDS and scratch.
        if space != Space::Global {
            return Word::known(self.seed.memory_word(address & 0xffff_ffff)).opaque_if(true);
        }
        let Some(Pointee {
            argument,
            bytes: Some(bytes),
            ..
        }) = self.pointee(address)
        else {
            if let Some(filling) = self.pointee(address).and_then(|pointee| pointee.filling) {
                return Word::known(self.seed.filled_word(filling, address));
            }
            let given = self.given.get(&address).copied();
            return given.unwrap_or_else(|| Word::known(self.seed.memory_word(address)));
        };
        let start = address.wrapping_sub(address_of(*argument)) as usize;
        let rest = bytes.get(start..).unwrap_or_default();
        if let Some(&four) = rest.first_chunk() {
            return Word::known(u32::from_le_bytes(four));
        }
        let mut word = Word::UNDEFINED;
        for (place, &byte) in (0..4).zip(rest) {
            word = word.with_field(8 * place, 8, Word::known(byte.into()));
        }
        word
    }

    #[inline(always)]
    fn word(&self, space: Space, address: u64) -> Word {
        match self.written.get(space, address) {
            Some(cell) => cell.word,
            None => self.initial_word(space, address),
        }
    }

    pub fn global_word(&self, address: u64) -> Word {
        self.word(Space::Global, address)
    }

    /// What a load would give, without counting as one.
    #[inline(always)]
    fn peek(&self, wave: &Wave, location: Location, bytes: u32) -> Word {
        let (space, address, is_opaque) = match location {
            Location::At {
                space,
                address,
                is_opaque,
            } => (space, address, is_opaque),
            Location::OutOfRange => return Word::known(0),
            Location::Undefined => return Word::UNDEFINED,
        };
        let address = in_wave(wave, space, address);
        let start = (address % 4) as u32;
        let mut word = self.word(space, address & !3);
        if start != 0 || bytes != 4 {
            word = word.field(8 * start, 8 * bytes.min(4 - start));
        }
        if start + bytes > 4 {
            let next = self.word(space, (address & !3).wrapping_add(4));
            word = word.with_field(8 * (4 - start), 8 * (start + bytes - 4), next);
        }
        word.opaque_if(is_opaque || self.spoilt.contains(&space))
    }

    /// Up to four bytes, at any alignment. The rest of the word is undefined.
    pub fn load(
        &mut self,
        wave: &mut Wave,
        lane: usize,
        location: Location,
        bytes: u32,
        ordering: Ordering,
    ) -> Word {
        let mut word = self.peek(wave, location, bytes);
        if let Location::At {
            space,
            address,
            is_opaque,
        } = location
        {
            for (address, bytes) in within_words(address, bytes) {
                let deed = Deed::Read;
                let touch = Touch {
                    space,
                    address,
                    bytes,
                    lane,
                    ordering,
                    deed,
                };
                word = word.opaque_if(self.note(wave, touch, is_opaque) == Clash::Waves);
            }
        }
        word
    }

    /// If the lanes of one instruction store different values, the result is undefined. If waves do,
    /// it is opaque.
    pub fn store(
        &mut self,
        wave: &mut Wave,
        lane: usize,
        location: Location,
        bytes: u32,
        word: Word,
        ordering: Ordering,
    ) -> Result<(), Stop> {
        self.write(wave, lane, (location, bytes, word), ordering, Deed::Write)
    }

    /// `deed` is given the bits of a word that change.
    fn write(
        &mut self,
        wave: &mut Wave,
        lane: usize,
        (location, bytes, word): (Location, u32, Word),
        ordering: Ordering,
        deed: fn(u32) -> Deed,
    ) -> Result<(), Stop> {
        let Location::At {
            space,
            address,
            is_opaque,
        } = location
        else {
            if location == Location::Undefined {
                wave.caution(Caution::UnknownStore);
            }
            return Ok(());
        };
        if is_opaque {
            self.spoil(space);
            if space == Space::Global {
                wave.caution(Caution::UnknownStore);
            }
        }
        let word = word.opaque_if(is_opaque || wave.has_opaque_path);
        let mut done = 0;
        for (address, bytes) in within_words(in_wave(wave, space, address), bytes) {
            let start = 8 * (address % 4) as u32;
            let old = self.word(space, address & !3);
            let part = word.field(8 * done, 8 * bytes);
            let mut new = old.with_field(start, 8 * bytes, part);
            let deed = deed(old.bits ^ new.bits | old.undefined ^ new.undefined);
            let touch = Touch {
                space,
                address,
                bytes,
                lane,
                ordering,
                deed,
            };
            match self.note(wave, touch, is_opaque) {
                Clash::OneStore => new = old.with_field(start, 8 * bytes, Word::UNDEFINED),
                Clash::Waves => new = old.with_field(start, 8 * bytes, part.opaque_if(true)),
                Clash::None | Clash::AnyOrder => {}
            }
            let cell = Cell {
                word: new,
                writer: wave.accessor(lane),
            };
            *self.written.entry(space, address, || cell) = cell;
            done += bytes;
        }
        self.check_limit()
    }

    /// Reads are remembered too, from one barrier to the next.
    pub fn check_limit(&self) -> Result<(), Stop> {
        if self.written.count() > MOST_WRITTEN_WORDS || self.watch.count() > MOST_WATCHED_WORDS {
            return Err(Stop::MemoryLimit);
        }
        Ok(())
    }

    pub fn written_addresses(&self) -> Vec<u64> {
        let mut addresses: Vec<_> = self.written.global_addresses().collect();
        addresses.sort_unstable();
        addresses
    }

    /// A buffer of no stated size ends with the last word that was written near its start.
    pub fn buffers(&self, wanted_bytes: impl Fn(usize) -> Option<u64>) -> Vec<Buffer> {
        let written = self.written_addresses();
        let buffer = |pointee: &Pointee| {
            let start = address_of(pointee.argument);
            let end = match (&pointee.bytes, wanted_bytes(pointee.argument)) {
                (Some(bytes), _) => start + bytes.len() as u64,
                (None, Some(bytes)) => start + bytes.min(4 * MOST_WRITTEN_WORDS as u64),
                (None, None) => {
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
                bytes: (end - start) as usize,
                is_written: written.iter().any(|address| (start..end).contains(address)),
                words: (start..end)
                    .step_by(4)
                    .map(|address| self.global_word(address))
                    .collect(),
            }
        };
        self.pointees.iter().map(buffer).collect()
    }
}

/// Each wave has its own scratch.
fn in_wave(wave: &Wave, space: Space, address: u64) -> u64 {
    match space {
        Space::Scratch => address | (wave.index as u64) << 40,
        Space::Global | Space::Lds => address,
    }
}

/// Cuts an access of up to four bytes where it crosses into the next word.
fn within_words(address: u64, bytes: u32) -> impl Iterator<Item = (u64, u32)> {
    let first = bytes.min(4 - (address % 4) as u32);
    let pieces = [
        (address, first),
        (address.wrapping_add(first.into()), bytes - first),
    ];
    pieces.into_iter().filter(|&(_, bytes)| bytes > 0)
}
