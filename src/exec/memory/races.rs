//! Finds races: two work-items reach one byte with nothing to order them, and the order matters.
//!
//! A barrier orders all waves. Within a wave, a fence or a wave barrier orders the lanes. The hardware
//! runs a wave's instructions in order even without one, but the compiler may swap them. Work-items
//! that store the value that is there already do not race.

use super::Space;
use super::words::Words;
use crate::exec::wave::Wave;
use crate::mir::InstId;

/// One work-item's part in one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accessor {
    pub wave: u8,
    pub lane: u8,
    pub inst: InstId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Race {
    pub kind: RaceKind,
    pub space: Space,
    pub address: u64,
    /// In the order in which they ran here.
    pub first: Accessor,
    pub second: Accessor,
    /// Whether they are lanes of one execution of one instruction.
    pub is_one_store: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RaceKind {
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
}

impl Race {
    pub fn is_between_waves(&self) -> bool {
        self.first.wave != self.second.wave
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ordering {
    #[default]
    Plain,
    /// The compiler keeps it in order, so it is safe among the lanes of a wave.
    Volatile,
    Atomic,
}

impl Ordering {
    /// From an instruction's memory operands.
    pub fn named_in(text: &str) -> Ordering {
        const ATOMIC: [&str; 6] = [
            "unordered",
            "monotonic",
            "acquire",
            "release",
            "acq_rel",
            "seq_cst",
        ];
        let mut ordering = Ordering::Plain;
        for word in text.split([' ', '(']) {
            if ATOMIC.contains(&word) {
                return Ordering::Atomic;
            } else if word == "volatile" {
                ordering = Ordering::Volatile;
            }
        }
        ordering
    }
}

/// How an access stands to the earlier ones, from harmless to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clash {
    None,
    /// One of the two is atomic and in another wave: that is legal, and either may come first.
    AnyOrder,
    Waves,
    /// Lanes of one instruction store different values.
    OneStore,
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub space: Space,
    pub address: u64,
    /// They lie within one word.
    pub bytes: u32,
    pub lane: usize,
    pub ordering: Ordering,
    pub deed: Deed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    Read,
    /// With a mask of the word's bits that it changes.
    Write(u32),
    /// An atomic read and write.
    Update,
}

/// The readers of a byte since the last barrier, or those that wrote its present value.
#[derive(Clone, Copy)]
struct Party {
    last: Accessor,
    /// The last from a wave other than `last`'s, if there is one.
    other_wave: Accessor,
    waves: u32,
    /// Those of the last wave, since its last fence.
    lanes: u64,
    fences: u32,
    clock: u32,
    ordering: Ordering,
    changed_value: bool,
}

#[derive(Clone, Copy, Default)]
struct History {
    readers: Option<Party>,
    writers: Option<Party>,
}

struct WordHistory {
    barriers: u32,
    /// Stands for all four bytes until they are accessed apart.
    whole: History,
    bytes: Option<Box<[History; 4]>>,
}

#[derive(Default)]
pub struct Watch {
    words: Words<WordHistory>,
    barriers: u32,
    /// Waves may have ordered themselves with atomics since the last barrier.
    may_be_synchronised: bool,
    /// One for each pair of instructions.
    pub races: Vec<Race>,
}

const MOST_RACES: usize = 64;

impl Watch {
    pub fn pass_barrier(&mut self) {
        self.barriers += 1;
        self.may_be_synchronised = false;
        self.words.clear_sparse();
    }

    pub fn assume_synchronised(&mut self) {
        self.may_be_synchronised = true;
    }

    pub fn count(&self) -> usize {
        self.words.count()
    }

    /// `is_sure` says whether the hardware makes this access too.
    pub fn note(&mut self, wave: &Wave, touch: Touch, is_sure: bool) -> Clash {
        if touch.space == Space::Scratch {
            return Clash::None;
        }
        let fresh = || WordHistory {
            barriers: self.barriers,
            whole: History::default(),
            bytes: None,
        };
        let word = self.words.entry(touch.space, touch.address, fresh);
        if word.barriers != self.barriers {
            *word = fresh();
        }
        let mut found = None;
        if touch.bytes == 4 && word.bytes.is_none() {
            found = word.whole.add(wave, touch, u32::MAX);
        } else {
            let bytes = word.bytes.get_or_insert_with(|| Box::new([word.whole; 4]));
            let start = touch.address as usize % 4;
            for index in start..start + touch.bytes as usize {
                found = found.or(bytes[index].add(wave, touch, 0xff << (8 * index)));
            }
        }
        let Some((clash, race)) = found else {
            return Clash::None;
        };
        if clash == Clash::AnyOrder {
            self.may_be_synchronised = true;
        } else if is_sure && !(clash == Clash::Waves && self.may_be_synchronised) {
            self.record(race);
        }
        clash
    }

    fn record(&mut self, race: Race) {
        let key = |race: &Race| (race.first.inst, race.second.inst, race.is_between_waves());
        if self.races.len() < MOST_RACES && !self.races.iter().any(|own| key(own) == key(&race)) {
            self.races.push(race);
        }
    }
}

impl History {
    /// `bits` are those of the word that this history is for.
    fn add(&mut self, wave: &Wave, touch: Touch, bits: u32) -> Option<(Clash, Race)> {
        match touch.deed {
            Deed::Read => self.read(wave, touch),
            Deed::Write(changed) if changed & bits == 0 => {
                Party::join(&mut self.writers, wave, touch, false);
                None
            }
            Deed::Write(_) => {
                let found = self.clash_of_change(wave, touch);
                self.writers = None;
                Party::join(&mut self.writers, wave, touch, true);
                found
            }
            Deed::Update => {
                let found = self.clash_of_change(wave, touch);
                match &mut self.writers {
                    // A plain store races with every later wave, whatever is added to it.
                    Some(writers) if writers.ordering != Ordering::Atomic => {
                        writers.changed_value = true
                    }
                    writers => Party::join(writers, wave, touch, true),
                }
                found
            }
        }
    }

    fn read(&mut self, wave: &Wave, touch: Touch) -> Option<(Clash, Race)> {
        Party::join(&mut self.readers, wave, touch, false);
        let mut writers = self.writers.filter(|writers| writers.changed_value)?;
        // All of them stored the same value, so it is enough that the reader's own wave did.
        let own_wave = 1 << wave.index;
        if writers.ordering != Ordering::Atomic && writers.waves & own_wave != 0 {
            if usize::from(writers.last.wave) != wave.index || writers.lanes >> touch.lane & 1 != 0
            {
                return None;
            }
            writers.waves = own_wave;
        }
        writers.clash(wave, touch, RaceKind::ReadAfterWrite)
    }

    fn clash_of_change(&self, wave: &Wave, touch: Touch) -> Option<(Clash, Race)> {
        let with_writers = match &self.writers {
            Some(writers) if touch.deed == Deed::Update && writers.ordering == Ordering::Atomic => {
                None
            }
            Some(writers) => writers.clash(wave, touch, RaceKind::WriteAfterWrite),
            None => None,
        };
        with_writers.or_else(|| self.readers?.clash(wave, touch, RaceKind::WriteAfterRead))
    }
}

impl Party {
    #[inline(always)]
    fn join(party: &mut Option<Party>, wave: &Wave, touch: Touch, changes: bool) {
        let accessor = wave.accessor(touch.lane);
        let party = party.get_or_insert(Party {
            last: accessor,
            other_wave: accessor,
            waves: 0,
            lanes: 0,
            fences: wave.fences,
            clock: 0,
            ordering: touch.ordering,
            changed_value: false,
        });
        if party.last.wave != accessor.wave {
            party.other_wave = party.last;
            party.lanes = 0;
        } else if party.fences != wave.fences {
            party.lanes = 0;
        }
        party.last = accessor;
        party.waves |= 1 << accessor.wave;
        party.lanes |= 1 << accessor.lane;
        party.fences = wave.fences;
        party.clock = wave.clock as u32;
        party.ordering = touch.ordering;
        party.changed_value |= changes;
    }

    fn clash(&self, wave: &Wave, touch: Touch, kind: RaceKind) -> Option<(Clash, Race)> {
        let second = wave.accessor(touch.lane);
        let orderings = [self.ordering, touch.ordering];
        let is_one_store = kind == RaceKind::WriteAfterWrite
            && self.waves == 1 << second.wave
            && self.clock == wave.clock as u32;
        let race = |first| Race {
            kind,
            space: touch.space,
            address: touch.address,
            first,
            second,
            is_one_store,
        };
        if self.waves & !(1 << second.wave) != 0 {
            // The loop that LLVM makes of an atomic starts with a plain load.
            let is_legal = match kind {
                RaceKind::ReadAfterWrite => self.ordering == Ordering::Atomic,
                RaceKind::WriteAfterRead => touch.ordering == Ordering::Atomic,
                RaceKind::WriteAfterWrite => orderings == [Ordering::Atomic; 2],
            };
            let first = if self.last.wave == second.wave {
                self.other_wave
            } else {
                self.last
            };
            let clash = if is_legal {
                Clash::AnyOrder
            } else {
                Clash::Waves
            };
            return Some((clash, race(first)));
        }

        let other_lanes = self.lanes & !(1 << second.lane);
        if other_lanes == 0 {
            return None;
        }
        let first = Accessor {
            lane: other_lanes.trailing_zeros() as u8,
            ..self.last
        };
        if is_one_store {
            return Some((Clash::OneStore, race(first)));
        }
        let may_be_swapped =
            wave.shows_fences && self.fences == wave.fences && orderings == [Ordering::Plain; 2];
        may_be_swapped.then(|| (Clash::None, race(first)))
    }
}
