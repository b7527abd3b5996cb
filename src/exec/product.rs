//! MFMA and WMMA, as instructions on registers that may be undefined or opaque in places.

use super::matrix::{Family, Matrix, Modifiers, Multiplication, Shape};
use super::program::Decoder;
use super::registers::{Place, Source};
use super::wave::Wave;
use super::word::{Bits, Channel, MOST_LANES, Word, lanes_of, low_bits};
use crate::mir::target::{OperandName, Subtarget};
use crate::mir::{Inst, Operand};
use std::cell::RefCell;
use std::sync::Arc;

const OPERANDS: [(Matrix, OperandName); 3] = [
    (Matrix::A, OperandName::SRC0),
    (Matrix::B, OperandName::SRC1),
    (Matrix::C, OperandName::SRC2),
];

// The bits of a WMMA's `src_modifiers`.
const NEGATE_OR_SIGNED: i64 = 1;
const NEGATE_HIGH: i64 = 2;
const HIGH_HALF: i64 = 4;

pub struct Product {
    multiplication: Arc<Multiplication>,
    result: Place,
    sources: [Source; 3],
}

/// A function has many matrix instructions, but of few kinds.
#[derive(Default)]
pub struct Multiplications(RefCell<Vec<(Modifiers, Arc<Multiplication>)>>);

impl Multiplications {
    pub fn get(&self, shape: Shape, modifiers: Modifiers) -> Option<Arc<Multiplication>> {
        let mut made = self.0.borrow_mut();
        for (own, multiplication) in made.iter() {
            if *own == modifiers && multiplication.shape == shape {
                return Some(multiplication.clone());
            }
        }
        let multiplication = Arc::new(Multiplication::new(shape, modifiers)?);
        made.push((modifiers, multiplication.clone()));
        Some(multiplication)
    }
}

/// `None` unless it is a matrix instruction with a meaning.
pub fn shape_of(inst: &Inst, subtarget: &Subtarget) -> Option<(Shape, Modifiers)> {
    let shape = Shape::named(inst.opcode.name(), subtarget)?;
    let number = |name| inst.named(name).and_then(Operand::as_imm).unwrap_or(0);
    let [a, b, c] = [
        OperandName::SRC0_MODIFIERS,
        OperandName::SRC1_MODIFIERS,
        OperandName::SRC2_MODIFIERS,
    ]
    .map(number);
    if !shape.sum.is_integer() && (a | b | c) & (NEGATE_OR_SIGNED | NEGATE_HIGH) != 0 {
        return None;
    }
    let modifiers = Modifiers {
        cbsz: number(OperandName::CBSZ) as u32,
        abid: number(OperandName::ABID) as u32,
        blgp: number(OperandName::BLGP) as u32,
        are_signed: [a, b].map(|bits| bits & NEGATE_OR_SIGNED != 0),
        clamps: number(OperandName::CLAMP) != 0,
        in_high_half: shape.family == Family::Gfx11Wmma && c & HIGH_HALF != 0,
    };
    Some((shape, modifiers))
}

impl Product {
    pub fn decode(inst: &Decoder) -> Option<Product> {
        let (shape, modifiers) = shape_of(inst.inst, &inst.layout.function.subtarget)?;
        let [a, b, c] = OPERANDS.map(|(_, name)| inst.named(name));
        Some(Product {
            multiplication: inst.multiplications.get(shape, modifiers)?,
            result: inst.target(0)?,
            sources: [a?, b?, c?],
        })
    }

    pub fn run(&self, wave: &mut Wave) {
        let shape = self.multiplication.shape;
        let operands = [0, 1, 2].map(|index| {
            let matrix = OPERANDS[index].0;
            let count = shape.registers(matrix);
            match self.sources[index] {
                Source::Constant(value) => {
                    let bits = shape.element(matrix).bits();
                    (0..count)
                        .map(|index| {
                            Channel::Same(splat(value.bits, bits, index, value.undefined != 0))
                        })
                        .collect()
                }
                register => wave.channels(register, count),
            }
        });
        let results = multiply(&self.multiplication, operands.each_ref().map(Vec::as_slice));
        // The manuals differ on whether a matrix instruction heeds EXEC.
        let misses_lanes = wave.exec != wave.all_lanes();
        for (index, mut channel) in results.into_iter().enumerate() {
            if misses_lanes {
                channel = channel.map(|word| word.opaque_if(true));
            }
            wave.write_channel(self.result, index, channel);
        }
    }
}

/// A constant stands for each element. This is the word at an index.
fn splat(constant: u64, element_bits: u32, index: usize, is_undefined: bool) -> Word {
    match element_bits {
        _ if is_undefined => Word::UNDEFINED,
        64 => Word::known((constant >> (32 * (index % 2))) as u32),
        32 => Word::known(constant as u32),
        _ => Word::known(constant as u32).opaque_if(constant != 0),
    }
}

/// An operand's bits, and for each register a mask of the lanes that are not known.
#[derive(Default)]
struct Unpacked {
    bits: Vec<Bits>,
    undefined: Vec<u64>,
    opaque: Vec<u64>,
}

impl Unpacked {
    /// Only the bits in `used` of each word count.
    fn of(channels: &[Channel], wave: u64, used: u32) -> Unpacked {
        let mut unpacked = Unpacked::default();
        for channel in channels {
            let mut bits = [0; MOST_LANES];
            let mut undefined = 0;
            let mut opaque = 0;
            if let Some((known, all)) = channel.known() {
                bits = *all;
                undefined = wave & !known;
            } else {
                for lane in lanes_of(wave) {
                    let word = channel.lane(lane);
                    bits[lane] = word.bits;
                    undefined |= u64::from(word.undefined & used != 0) << lane;
                    opaque |= u64::from(word.opaque & used != 0) << lane;
                }
            }
            unpacked.bits.push(bits);
            unpacked.undefined.push(undefined);
            unpacked.opaque.push(opaque);
        }
        unpacked
    }
}

/// D, from A, B and C, each with as many channels as its shape has registers. A NaN is opaque.
pub fn multiply(multiplication: &Multiplication, [a, b, c]: [&[Channel]; 3]) -> Vec<Channel> {
    let shape = multiplication.shape;
    let wave = low_bits(shape.wave_size as u32);
    let sum_bits = multiplication.sum_bits();
    let a = Unpacked::of(a, wave, u32::MAX);
    let b = Unpacked::of(b, wave, u32::MAX);
    let mut sum = Unpacked::of(c, wave, sum_bits);
    multiplication.run(&a.bits, &b.bits, &mut sum.bits);

    let spread = |a: &[u64], b: &[u64], c: &[u64]| {
        if a.iter().chain(b).chain(c).any(|&lanes| lanes != 0) {
            multiplication.spread(a, b, c)
        } else {
            vec![0; c.len()]
        }
    };
    let undefined = spread(&a.undefined, &b.undefined, &sum.undefined);
    let mut opaque = spread(&a.opaque, &b.opaque, &sum.opaque);
    multiplication.mark_nans(&sum.bits, &mut opaque);
    let keeps_rest = shape.undefined_bits(false) == 0;

    let mut results = Vec::new();
    for (index, bits) in sum.bits.into_iter().enumerate() {
        if opaque[index] == 0 && sum_bits == u32::MAX {
            results.push(Channel::from_bits(wave & !undefined[index], bits));
            continue;
        }
        results.push(Channel::in_lanes(wave & !undefined[index], |lane| {
            let rest = if keeps_rest {
                c[index].lane(lane)
            } else {
                Word::UNDEFINED
            };
            let is_opaque = opaque[index] >> lane & 1 != 0;
            let start = sum_bits.trailing_zeros();
            let own = Word::known(bits[lane] >> start).opaque_if(is_opaque);
            rest.with_field(start, sum_bits.count_ones(), own)
        }));
    }
    results
}
