//! The patterns in which lanes exchange values, apart from how an instruction or an intrinsic asks
//! for them.

use super::word::{Channel, MOST_LANES, Word, lanes_of, mix};

/// Where a lane's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    Lane(usize),
    Zero,
    /// The lane's result is not written.
    Skip,
    /// The manuals do not say.
    Unknown,
}

/// What becomes of a lane whose source is inactive or does not exist.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    /// `bound_ctrl`. Otherwise the lane is skipped.
    pub reads_zero: bool,
    /// `fi`.
    pub fetches_inactive: bool,
}

impl Bounds {
    pub const ZERO: Bounds = Bounds {
        reads_zero: true,
        fetches_inactive: false,
    };

    pub fn fetch(self, source: Option<usize>, exec: u64) -> Fetch {
        match source {
            Some(lane) if self.fetches_inactive || exec >> lane & 1 != 0 => Fetch::Lane(lane),
            _ if self.reads_zero => Fetch::Zero,
            _ => Fetch::Skip,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Dpp {
    pub control: u32,
    pub row_mask: u32,
    pub bank_mask: u32,
    pub bounds: Bounds,
}

impl Dpp {
    /// A row is 16 lanes, and a bank is 4 lanes of each row.
    pub fn fetch(self, lane: usize, exec: u64) -> Fetch {
        if (self.row_mask >> (lane / 16)) & (self.bank_mask >> (lane / 4 % 4)) & 1 == 0 {
            return Fetch::Skip;
        }
        let control = self.control as usize;
        let amount = control % 16;
        let row = lane & !15;
        let column = lane % 16;
        let source = match control {
            0..=0xff => Some(in_quad(control, lane)),
            0x101..=0x10f if column + amount < 16 => Some(lane + amount),
            0x111..=0x11f if column >= amount => Some(lane - amount),
            0x130 if lane + 1 < MOST_LANES => Some(lane + 1),
            0x101..=0x10f | 0x111..=0x11f | 0x130 => None,
            0x121..=0x12f => Some(row + (column + 16 - amount) % 16),
            0x134 => Some((lane + 1) % MOST_LANES),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + MOST_LANES - 1) % MOST_LANES),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 if row > 0 => Some(row - 1),
            0x143 if lane >= 32 => Some(31),
            0x150..=0x15f => Some(row + amount),
            0x160..=0x16f => Some(lane ^ amount),
            _ => return Fetch::Unknown,
        };
        self.bounds.fetch(source, exec)
    }
}

fn in_quad(selectors: usize, lane: usize) -> usize {
    lane & !3 | selectors >> (2 * (lane % 4)) & 3
}

/// Three bits for each of eight lanes.
pub fn dpp8(selectors: u32, lane: usize) -> usize {
    lane & !7 | selectors as usize >> (3 * (lane % 8)) & 7
}

/// Four bits for each lane of a row. `permlanex16` reads the other row of the pair.
pub fn permlane16(selector: u64, crosses_rows: bool, lane: usize) -> usize {
    let row = lane & !15;
    let row = if crosses_rows { row ^ 16 } else { row };
    row | selector as usize & 15
}

/// `ds_swizzle`, which stays within 32 lanes.
pub fn swizzle(pattern: u32, lane: usize, exec: u64) -> Fetch {
    let pattern = pattern as usize & 0xffff;
    let field = |start: usize| pattern >> start & 31;
    let source = match pattern {
        0..0x8000 => lane & 32 | (lane & field(0) | field(5)) ^ field(10),
        0x8000..0xc000 => in_quad(pattern, lane),
        0xc000..0xe000 => {
            let rotation = if pattern & 0x400 == 0 {
                field(5)
            } else {
                32 - field(5)
            };
            let kept = 32 | field(0);
            lane & kept | (lane + rotation) & 31 & !kept
        }
        _ => return Fetch::Unknown,
    };
    Bounds::ZERO.fetch(Some(source), exec)
}

/// Each of these lanes' values. A lane that is skipped has `old`'s.
pub fn gathered(
    lanes: u64,
    source: &Channel,
    old: &Channel,
    fetch: impl Fn(usize) -> Fetch,
) -> Channel {
    Channel::in_lanes(lanes, |lane| match fetch(lane) {
        Fetch::Lane(from) => source.lane(from),
        Fetch::Zero => Word::known(0),
        Fetch::Skip => old.lane(lane),
        Fetch::Unknown => stand_in(source.lane(lane)),
    })
}

fn stand_in(word: Word) -> Word {
    Word::known(mix(0, word.bits.into()) as u32).opaque_if(true)
}

/// How `ds_permute` and `ds_bpermute` turn a byte address into a lane.
#[derive(Clone, Copy)]
pub struct Addressing {
    pub offset: u32,
    /// A lane reaches only the others of its group of this many.
    pub group: usize,
}

impl Addressing {
    fn lane(self, address: Word, own: usize) -> Option<usize> {
        if address.undefined & 0xff != 0 {
            return None;
        }
        let within = address.bits.wrapping_add(self.offset) as usize / 4 % self.group;
        Some(own / self.group * self.group + within)
    }

    /// Each lane reads the lane that its address names.
    pub fn pull(self, exec: u64, address: &Channel, data: &Channel) -> Channel {
        Channel::in_lanes(exec, |lane| {
            let address = address.lane(lane);
            let word = match self.lane(address, lane) {
                Some(from) if exec >> from & 1 != 0 => data.lane(from),
                Some(_) => Word::known(0),
                None => Word::UNDEFINED,
            };
            word.opaque_if(address.is_opaque())
        })
    }

    /// Each lane writes to the lane that its address names, and the highest writer wins.
    pub fn push(self, exec: u64, address: &Channel, data: &Channel) -> Channel {
        let mut words = [Word::known(0); MOST_LANES];
        let mut is_opaque = false;
        for lane in lanes_of(exec) {
            let Some(to) = self.lane(address.lane(lane), lane) else {
                return Channel::UNDEFINED;
            };
            words[to] = data.lane(lane);
            is_opaque |= address.lane(lane).is_opaque();
        }
        Channel::in_lanes(exec, |lane| words[lane].opaque_if(is_opaque))
    }
}

/// `permlane16_swap` and `permlane32_swap`: the odd runs of `run` lanes in the first register change
/// places with the even runs in the second. What an inactive partner gives is opaque.
pub fn swapped(exec: u64, run: usize, first: &Channel, second: &Channel) -> [Channel; 2] {
    let side = |own: &Channel, other: &Channel, kept: usize| {
        gathered(exec, other, own, |lane| {
            if lane & run == kept {
                Fetch::Skip
            } else if exec >> (lane ^ run) & 1 == 0 {
                Fetch::Unknown
            } else {
                Fetch::Lane(lane ^ run)
            }
        })
    };
    [side(first, second, 0), side(second, first, run)]
}

/// `ds_read_b64_tr_b16` and its like, from the 64 bits that each lane read at its own address. The
/// elements of 16 lanes form rows of 16, and each lane gets a column. Every lane must be active.
pub fn transposed(exec: u64, element_bits: u32, read: &[Channel]) -> Vec<Channel> {
    let per_word = 32 / element_bits as usize;
    let per_lane = per_word * read.len();
    let word = |index: usize, lane: usize| {
        let mut word = Word::known(0);
        for slot in 0..per_word {
            let position = 16 * (index * per_word + slot) + lane % 16;
            let from = lane / 16 * 16 + position / per_lane;
            let within = position % per_lane;
            let source = read[within / per_word].lane(from);
            let element = source.field(element_bits * (within % per_word) as u32, element_bits);
            word = word.with_field(element_bits * slot as u32, element_bits, element);
        }
        word.opaque_if(exec != u64::MAX)
    };
    (0..read.len())
        .map(|index| Channel::in_lanes(exec, |lane| word(index, lane)))
        .collect()
}
