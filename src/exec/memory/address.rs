//! How each family of memory instructions finds a lane's address.

use super::super::program::Decoder;
use super::super::registers::{LDS_APERTURE, SCRATCH_APERTURE, Source};
use super::super::wave::Wave;
use super::super::word::{MOST_LANES, Pair, Value, lanes_of};
use super::{Descriptor, Space};
use crate::mir::target::amdgpu::feature;
use crate::mir::target::{Generation, OperandName, Trait};

/// Where one word of one lane's access goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    At {
        space: Space,
        address: u64,
        is_opaque: bool,
    },
    /// Outside a buffer's range: a load gives zero, and a store is dropped.
    OutOfRange,
    Undefined,
}

impl Location {
    /// The address itself says which space it is in.
    pub fn flat(address: Value, lane: usize) -> Location {
        let space = match address.word(1).bits {
            LDS_APERTURE => Space::Lds,
            SCRATCH_APERTURE => Space::Scratch,
            _ => Space::Global,
        };
        Location::new(space, address, lane)
    }

    fn aligned(mut self, size: u32) -> Location {
        if let Location::At { address, .. } = &mut self {
            *address &= !u64::from(size - 1);
        }
        self
    }

    #[inline]
    pub fn new(space: Space, address: Value, lane: usize) -> Location {
        let address = match space {
            Space::Global => address,
            Space::Lds | Space::Scratch => address.field(0, 32),
        };
        if address.undefined != 0 {
            return Location::Undefined;
        }
        let owner = if space == Space::Scratch {
            lane as u64
        } else {
            0
        };
        Location::At {
            space,
            address: address.bits | owner << 32,
            is_opaque: address.is_opaque(),
        }
    }
}

#[inline]
pub fn sum(parts: &[Value]) -> Value {
    let mut total = Value::known(0);
    for part in parts {
        total.bits = total.bits.wrapping_add(part.bits);
        total.undefined |= part.undefined | part.undefined.wrapping_neg();
        total = total.opaque_if(part.is_opaque());
    }
    total.bits &= !total.undefined;
    total
}

/// The sum of an optional scalar base, an optional vector address, and a constant.
pub struct FlatAddress {
    terms: Vec<(Source, u32)>,
    offset: i64,
    /// On gfx1250, a vector offset from a scalar base is signed.
    has_signed_offset: bool,
}

impl FlatAddress {
    pub fn decode(inst: &Decoder) -> Option<FlatAddress> {
        if inst.inst.is_unknown() || !inst.inst.is(Trait::FLAT) {
            return None;
        }
        let full = if inst.name.starts_with("SCRATCH") {
            32
        } else {
            64
        };
        let terms = match (
            inst.named(OperandName::SADDR),
            inst.named(OperandName::VADDR),
        ) {
            (Some(base), Some(offset)) => vec![(base, full), (offset, 32)],
            (Some(address), None) | (None, Some(address)) => vec![(address, full)],
            (None, None) => Vec::new(),
        };
        let is_gfx1250 = inst.layout.function.subtarget.has(feature::GFX1250_INSTS);
        Some(FlatAddress {
            has_signed_offset: is_gfx1250 && full == 64,
            ..FlatAddress::of(terms, inst.number(OperandName::OFFSET))
        })
    }

    fn of(terms: Vec<(Source, u32)>, offset: i64) -> FlatAddress {
        FlatAddress {
            terms,
            offset,
            has_signed_offset: false,
        }
    }

    pub fn read(&self, wave: &Wave) -> Pair {
        let totals = self.totals(wave);
        Pair::in_lanes(wave.exec, 64, |lane| totals[lane])
    }

    /// For each active lane.
    fn totals(&self, wave: &Wave) -> [Value; MOST_LANES] {
        let mut totals = [Value::known(self.offset as u64); MOST_LANES];
        for (index, &(source, bits)) in self.terms.iter().enumerate() {
            let terms = wave.read(source, bits);
            for lane in lanes_of(wave.exec) {
                let mut term = terms.lane(lane);
                if self.has_signed_offset && index == 1 {
                    term = Value::of(term.word(0), term.field(31, 1).spread().word(0));
                }
                totals[lane] = sum(&[totals[lane], term]);
            }
        }
        totals
    }
}

pub enum Address {
    /// With no space, the address itself says which it is in.
    Linear(FlatAddress, Option<Space>),
    /// Before gfx9, M0 is the limit of LDS.
    BoundedLds(FlatAddress, Source),
    /// M0, plus four bytes for each lane before this one.
    ByLane {
        base: Source,
        offset: i64,
    },
    Buffer(BufferAddress),
    /// A scalar load's, which is rounded down to a whole word if it reads words.
    Scalar(FlatAddress),
}

pub struct BufferAddress {
    descriptor: Source,
    /// A scalar load has no waterfall loop, so LLVM reads the first lane of its descriptor.
    takes_one_descriptor: bool,
    index: Option<Source>,
    vector_offset: Source,
    /// The 64-bit address that gfx6 and gfx7 can add. They then check no range.
    pointer: Option<Source>,
    scalar_offset: Source,
    offset: i64,
    is_scratch: bool,
    generation: Generation,
}

/// The cache-policy bit with which gfx1250 multiplies an offset by the size of the access.
const SCALES_OFFSET: i64 = 1 << 11;

impl Address {
    pub fn decode(inst: &Decoder) -> Option<Address> {
        let subtarget = &inst.layout.function.subtarget;
        let offset = inst.number(OperandName::OFFSET);
        if subtarget.has(feature::GFX1250_INSTS)
            && inst.number(OperandName::CPOL) & SCALES_OFFSET != 0
        {
            return None;
        }
        Some(match inst.name.split('_').next()? {
            "FLAT" => Address::Linear(FlatAddress::decode(inst)?, None),
            "GLOBAL" => Address::Linear(FlatAddress::decode(inst)?, Some(Space::Global)),
            "SCRATCH" => Address::Linear(FlatAddress::decode(inst)?, Some(Space::Scratch)),
            "DS" if inst.number(OperandName::GDS) != 0 => return None,
            "DS" if inst.name.contains("ADDTID") => Address::ByLane {
                base: Source::Register(inst.layout.m0()),
                offset,
            },
            "DS" => {
                let address = FlatAddress::of(vec![(inst.named(OperandName::ADDR)?, 32)], offset);
                if subtarget.generation < Generation::Gfx9 {
                    Address::BoundedLds(address, Source::Register(inst.layout.m0()))
                } else {
                    Address::Linear(address, Some(Space::Lds))
                }
            }
            "BUFFER" => Address::Buffer(BufferAddress::decode(inst)?),
            "S" => {
                // Before gfx8 the constant counts words.
                let offset = offset
                    * if subtarget.generation < Generation::Gfx8 {
                        4
                    } else {
                        1
                    };
                let base = inst.named(OperandName::SBASE)?;
                let scalar_offset = inst.named(OperandName::SOFFSET).unwrap_or(Source::ZERO);
                if !inst.name.starts_with("S_BUFFER") {
                    let terms = vec![(base, 64), (scalar_offset, 32)];
                    return Some(Address::Scalar(FlatAddress::of(terms, offset)));
                }
                Address::Buffer(BufferAddress {
                    descriptor: base,
                    takes_one_descriptor: true,
                    index: None,
                    vector_offset: scalar_offset,
                    pointer: None,
                    scalar_offset: Source::ZERO,
                    offset,
                    is_scratch: false,
                    generation: subtarget.generation,
                })
            }
            _ => return None,
        })
    }

    /// For each active lane, where the bytes at an offset into the access go.
    pub fn locator<'a>(
        &'a self,
        wave: &Wave,
        size: u32,
    ) -> Box<dyn Fn(usize, u64) -> Location + 'a> {
        match self {
            Address::Linear(address, space) => {
                let totals = address.totals(wave);
                Box::new(move |lane, offset| {
                    let address = sum(&[totals[lane], Value::known(offset)]);
                    match *space {
                        Some(space) => Location::new(space, address, lane),
                        None => Location::flat(address, lane),
                    }
                })
            }
            Address::BoundedLds(address, limit) => {
                let totals = address.totals(wave);
                let limit = wave.read_one(*limit, 32).word(0).as_known();
                Box::new(move |lane, offset| {
                    let address = sum(&[totals[lane], Value::known(offset)]).field(0, 32);
                    match (address.word(0).as_known(), limit) {
                        (Some(address), Some(limit)) if address >= limit => Location::OutOfRange,
                        _ => Location::new(Space::Lds, address.opaque_if(limit.is_none()), lane),
                    }
                })
            }
            Address::Scalar(address) => {
                let totals = address.totals(wave);
                Box::new(move |lane, offset| {
                    let address = sum(&[totals[lane], Value::known(offset)]);
                    Location::new(Space::Global, address, lane).aligned(size)
                })
            }
            Address::ByLane { base, offset } => {
                let base = sum(&[
                    wave.read_one(*base, 32).field(0, 16),
                    Value::known(*offset as u64),
                ]);
                Box::new(move |lane, offset| {
                    let address = sum(&[base, Value::known(offset + 4 * lane as u64)]);
                    Location::new(Space::Lds, address, lane)
                })
            }
            Address::Buffer(buffer) => {
                let operands = buffer.read(wave);
                Box::new(move |lane, offset| buffer.locate(&operands, lane, offset, size))
            }
        }
    }

    /// Whether a scalar load reads the same in every lane, as it does unless it is before the pass.
    pub fn is_same_in_all_lanes(&self, wave: &Wave) -> bool {
        let is_same = |source, bits| wave.read(source, bits).is_same();
        match self {
            Address::Scalar(address) => address
                .terms
                .iter()
                .all(|&(term, bits)| is_same(term, bits)),
            Address::Buffer(buffer) => {
                buffer.takes_one_descriptor && is_same(buffer.vector_offset, 32)
            }
            _ => false,
        }
    }
}

struct BufferOperands {
    /// The two halves of the descriptor.
    descriptor: [Pair; 2],
    index: Pair,
    vector_offset: Pair,
    pointer: Pair,
    scalar_offset: Pair,
    wave_size: u32,
}

impl BufferAddress {
    fn decode(inst: &Decoder) -> Option<BufferAddress> {
        let function = inst.layout.function;
        let vector = inst.named(OperandName::VADDR);
        let word = |index: u32| match vector?.place() {
            Some(place) => place
                .part(32 * index..32 * index + 32)
                .map(Source::Register),
            None => vector,
        };
        let has = |mode| inst.name.contains(mode);
        let (index, vector_offset) = if has("BOTHEN") {
            (Some(word(0)?), word(1)?)
        } else if has("IDXEN") {
            (Some(word(0)?), Source::ZERO)
        } else if has("OFFEN") {
            (None, word(0)?)
        } else {
            (None, Source::ZERO)
        };
        Some(BufferAddress {
            descriptor: inst.named(OperandName::SRSRC)?,
            takes_one_descriptor: false,
            index,
            vector_offset,
            pointer: vector.filter(|_| has("ADDR64")),
            scalar_offset: inst.named(OperandName::SOFFSET)?,
            offset: inst.number(OperandName::OFFSET),
            is_scratch: function.text(inst.inst.memory).contains("addrspace 5"),
            generation: function.subtarget.generation,
        })
    }

    fn read(&self, wave: &Wave) -> BufferOperands {
        let half = |first| {
            let half = Pair([first, first + 1].map(|index| wave.channel(self.descriptor, index)));
            match self.takes_one_descriptor {
                true => Pair::same(half.agreed(wave.exec)),
                false => half,
            }
        };
        BufferOperands {
            descriptor: [half(0), half(2)],
            index: wave.read(self.index.unwrap_or(Source::ZERO), 32),
            vector_offset: wave.read(self.vector_offset, 32),
            pointer: wave.read(self.pointer.unwrap_or(Source::ZERO), 64),
            scalar_offset: wave.read(self.scalar_offset, 32),
            wave_size: wave.size,
        }
    }

    fn locate(&self, operands: &BufferOperands, lane: usize, within: u64, size: u32) -> Location {
        let constant = Value::known((self.offset as u64).wrapping_add(within));
        let offset = sum(&[operands.vector_offset.lane(lane), constant]).field(0, 32);
        let scalar_offset = operands.scalar_offset.lane(lane);
        let [low, high] = operands.descriptor.each_ref().map(|half| half.lane(lane));
        if self.is_scratch || low.word(1).bits == SCRATCH_APERTURE {
            // The lanes' words are interleaved, so a scalar offset counts the bytes of all of them.
            let frame = scalar_offset.field(operands.wave_size.ilog2(), 32);
            return Location::new(Space::Scratch, sum(&[offset, frame]), lane);
        }
        if self.pointer.is_some() {
            let address = sum(&[low, operands.pointer.lane(lane), offset, scalar_offset]);
            return Location::new(Space::Global, address.field(0, 48), lane);
        }
        let descriptor = Descriptor {
            low,
            high,
            generation: self.generation,
        };
        let index = self.index.map(|_| operands.index.lane(lane));
        let location = descriptor.locate(index, offset, scalar_offset, size);
        if self.takes_one_descriptor {
            location.aligned(size)
        } else {
            location
        }
    }
}
