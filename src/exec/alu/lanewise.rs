//! The fast case: a common instruction on 32-bit operands that are known in every active lane, as a
//! loop that the host vectorises. Anything else, such as a NaN, is left to the general meaning. A test
//! holds every loop here against that.

use super::name::plain_name;
use super::number::Type;
use super::{Alu, Input, Pick};
use crate::exec::registers::{Kind, Place, Source};
use crate::exec::wave::Wave;
use crate::exec::word::{Bits, Channel, MOST_LANES, Value, lanes_of};

type Loop = fn([&Bits; 3], &mut Bits);

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7f80_0000;

/// One 32-bit result. A packed or dual-issue instruction has two.
pub struct Lanewise {
    run: Loop,
    inputs: Vec<Operand>,
    output: Output,
    reads_floats: bool,
    gives_float: bool,
}

enum Operand {
    Constant(Box<Bits>),
    /// With the bits of the sign that are cleared, and those that are then flipped.
    Channel {
        index: usize,
        clears: u32,
        flips: u32,
    },
    /// A lane mask, of which each lane gets its own bit.
    Condition(Source),
}

enum Output {
    Channel(usize),
    Mask(Place),
}

#[inline(always)]
fn each([a, b, c]: [&Bits; 3], out: &mut Bits, function: impl Fn(u32, u32, u32) -> u32) {
    for lane in 0..MOST_LANES {
        out[lane] = function(a[lane], b[lane], c[lane]);
    }
}

#[inline(always)]
fn floats(x: [&Bits; 3], out: &mut Bits, function: impl Fn(f32, f32, f32) -> f32) {
    each(x, out, |a, b, c| {
        function(f32::from_bits(a), f32::from_bits(b), f32::from_bits(c)).to_bits()
    });
}

/// Most hosts shift a vector by one amount much faster than by many.
#[inline(always)]
fn shifts(x: [&Bits; 3], out: &mut Bits, function: impl Fn(u32, u32) -> u32) {
    let first = x[0][0];
    if x[0]
        .iter()
        .fold(0, |differing, amount| differing | amount ^ first)
        == 0
    {
        each(x, out, |_, number, _| function(number, first % 32));
    } else {
        each(x, out, |amount, number, _| function(number, amount % 32));
    }
}

/// +0 is greater than −0, and a NaN stays one.
fn greatest(a: f32, b: f32) -> f32 {
    if a == b {
        f32::from_bits(a.to_bits() & b.to_bits())
    } else if a > b || a.is_nan() {
        a
    } else {
        b
    }
}

#[rustfmt::skip]
const LOOPS: &[(&str, Loop)] = &[
    ("MOV_B32", |x, out| *out = *x[0]),
    ("ACCVGPR_READ_B32", |x, out| *out = *x[0]),
    ("ACCVGPR_WRITE_B32", |x, out| *out = *x[0]),
    ("ACCVGPR_MOV_B32", |x, out| *out = *x[0]),
    ("CNDMASK_B32", |x, out| each(x, out, |a, b, c| if c != 0 { b } else { a })),
    ("AND_B32", |x, out| each(x, out, |a, b, _| a & b)),
    ("OR_B32", |x, out| each(x, out, |a, b, _| a | b)),
    ("XOR_B32", |x, out| each(x, out, |a, b, _| a ^ b)),
    ("OR3_B32", |x, out| each(x, out, |a, b, c| a | b | c)),
    ("AND_OR_B32", |x, out| each(x, out, |a, b, c| a & b | c)),
    ("ADD_U32", |x, out| each(x, out, |a, b, _| a.wrapping_add(b))),
    ("SUB_U32", |x, out| each(x, out, |a, b, _| a.wrapping_sub(b))),
    ("SUBREV_U32", |x, out| each(x, out, |a, b, _| b.wrapping_sub(a))),
    ("ADD3_U32", |x, out| each(x, out, |a, b, c| a.wrapping_add(b).wrapping_add(c))),
    ("XAD_U32", |x, out| each(x, out, |a, b, c| (a ^ b).wrapping_add(c))),
    ("MUL_LO_U32", |x, out| each(x, out, |a, b, _| a.wrapping_mul(b))),
    ("MUL_HI_U32", |x, out| each(x, out, |a, b, _| ((u64::from(a) * u64::from(b)) >> 32) as u32)),
    ("MIN_U32", |x, out| each(x, out, |a, b, _| a.min(b))),
    ("MAX_U32", |x, out| each(x, out, |a, b, _| a.max(b))),
    ("MIN_I32", |x, out| each(x, out, |a, b, _| (a as i32).min(b as i32) as u32)),
    ("MAX_I32", |x, out| each(x, out, |a, b, _| (a as i32).max(b as i32) as u32)),
    ("LSHLREV_B32", |x, out| shifts(x, out, |number, by| number << by)),
    ("LSHRREV_B32", |x, out| shifts(x, out, |number, by| number >> by)),
    ("ASHRREV_I32", |x, out| shifts(x, out, |number, by| (number as i32 >> by) as u32)),
    ("LSHL_OR_B32", |x, out| each(x, out, |a, b, c| a.wrapping_shl(b) | c)),
    ("LSHL_ADD_U32", |x, out| each(x, out, |a, b, c| a.wrapping_shl(b).wrapping_add(c))),
    ("ADD_LSHL_U32", |x, out| each(x, out, |a, b, c| a.wrapping_add(b).wrapping_shl(c))),
    ("BFE_U32", |x, out| each(x, out, |a, b, c| a.wrapping_shr(b) & !u32::MAX.wrapping_shl(c))),
    ("CMP_EQ_U32", |x, out| each(x, out, |a, b, _| (a == b).into())),
    ("CMP_NE_U32", |x, out| each(x, out, |a, b, _| (a != b).into())),
    ("CMP_LT_U32", |x, out| each(x, out, |a, b, _| (a < b).into())),
    ("CMP_GT_U32", |x, out| each(x, out, |a, b, _| (a > b).into())),
    ("CMP_LT_I32", |x, out| each(x, out, |a, b, _| ((a as i32) < b as i32).into())),
    ("CMP_GT_I32", |x, out| each(x, out, |a, b, _| (a as i32 > b as i32).into())),
    ("CVT_F32_U32", |x, out| each(x, out, |a, _, _| (a as f32).to_bits())),
    ("CVT_F32_I32", |x, out| each(x, out, |a, _, _| (a as i32 as f32).to_bits())),
    ("ADD_F32", |x, out| floats(x, out, |a, b, _| a + b)),
    ("SUB_F32", |x, out| floats(x, out, |a, b, _| a - b)),
    ("MUL_F32", |x, out| floats(x, out, |a, b, _| a * b)),
    ("FMA_F32", |x, out| floats(x, out, f32::mul_add)),
    ("FMAC_F32", |x, out| floats(x, out, f32::mul_add)),
    ("MAX_F32", |x, out| floats(x, out, |a, b, _| greatest(a, b))),
    ("MAX3_F32", |x, out| floats(x, out, |a, b, c| greatest(greatest(a, b), c))),
];

impl Lanewise {
    /// One for each 32 bits of the result. `name` is without its `V_`.
    pub fn of(name: &str, alu: &Alu) -> Option<Vec<Lanewise>> {
        let name = plain_name(name).trim_start_matches("PK_");
        let &(_, run) = LOOPS.iter().find(|(own, _)| *own == name)?;
        let is_modified = alu.finish.clamps || alu.finish.scale.is_some() || alu.finish.is_unsure;
        if is_modified || alu.meaning.output.bits() > 32 {
            return None;
        }
        let halves = 1 + usize::from(alu.is_packed);
        let mut results = Vec::new();
        for half in 0..halves {
            let output = match (&alu.output, alu.flags.as_slice()) {
                (None, &[mask]) => Output::Mask(mask),
                (Some(output), []) if output.place.kind == Kind::Vector => {
                    let bits = 32 * halves as u32;
                    if output.width != bits || output.place.bits != bits {
                        return None;
                    }
                    Output::Channel(output.place.first + half)
                }
                _ => return None,
            };
            let inputs = alu.inputs.iter().zip(&alu.meaning.inputs);
            results.push(Lanewise {
                run,
                inputs: inputs
                    .map(|(input, &ty)| Operand::of(input, half, ty))
                    .collect::<Option<_>>()?,
                output,
                reads_floats: alu.meaning.inputs[0].is_float(),
                gives_float: alu.meaning.output.is_float(),
            });
        }
        Some(results)
    }

    /// Says whether it could. All read before any writes.
    pub fn run_together(parts: &[Lanewise], wave: &mut Wave) -> bool {
        let mut first = [0; MOST_LANES];
        match parts {
            [only] if only.compute(wave, &mut first) => only.write(wave, &first),
            [one, other] => {
                let mut second = [0; MOST_LANES];
                if !one.compute(wave, &mut first) || !other.compute(wave, &mut second) {
                    return false;
                }
                one.write(wave, &first);
                other.write(wave, &second);
            }
            _ => return false,
        }
        true
    }

    #[inline(always)]
    fn compute(&self, wave: &Wave, out: &mut Bits) -> bool {
        const UNUSED: &Bits = &[0; MOST_LANES];
        let mut spares = [None, None, None];
        let mut operands = [UNUSED; 3];
        for ((input, spare), operand) in self.inputs.iter().zip(&mut spares).zip(&mut operands) {
            match input.read(wave, spare) {
                Some(bits) => *operand = bits,
                None => return false,
            }
        }
        (self.run)(operands, out);
        if !self.gives_float {
            return true;
        }
        let is_denormal = |bits: u32| bits & INFINITY == 0 && bits & !SIGN != 0;
        let has_denormal = |bits: &&Bits| holds_in_any(wave.exec, bits, is_denormal);
        let may_flush = self.reads_floats && wave.mode.flushes(32);
        wave.mode.rounds_to_nearest()
            && !holds_in_any(wave.exec, out, |bits| f32::from_bits(bits).is_nan())
            && !(may_flush && operands.iter().chain([&&*out]).any(has_denormal))
    }

    #[inline(always)]
    fn write(&self, wave: &mut Wave, bits: &Bits) {
        match self.output {
            Output::Channel(index) => {
                let all = wave.all_lanes();
                wave.channels[index].set_bits(wave.exec, all, bits);
            }
            Output::Mask(place) => {
                let mask = bits
                    .iter()
                    .rev()
                    .fold(0, |mask, &bit| mask << 1 | u64::from(bit));
                wave.write_one(place, Value::known(mask & wave.exec));
            }
        }
    }
}

/// It tries all lanes at once first, since the test seldom holds in any.
#[inline(always)]
fn holds_in_any(lanes: u64, bits: &Bits, test: impl Fn(u32) -> bool) -> bool {
    let count: u32 = bits.iter().map(|&bits| u32::from(test(bits))).sum();
    count != 0 && lanes_of(lanes).any(|lane| test(bits[lane]))
}

impl Operand {
    fn of(input: &Input, half: usize, ty: Type) -> Option<Operand> {
        if ty == Type::Condition {
            return Some(Operand::Condition(input.source));
        }
        let pick: Pick = input.picks[half];
        let changes_sign = pick.clears_sign || pick.flips_sign;
        if !pick.start.is_multiple_of(32)
            || pick.width != ty.bits()
            || (changes_sign && ty.bits() != 32)
        {
            return None;
        }
        let word = pick.start as usize / 32;
        match input.source {
            Source::Constant(value) => {
                let bits = pick.apply(value, ty).word(0).as_known()?;
                Some(Operand::Constant(Box::new([bits; MOST_LANES])))
            }
            Source::Register(place)
                if place.kind == Kind::Boolean || place.bits < pick.start + 32 =>
            {
                None
            }
            Source::Register(place) => Some(Operand::Channel {
                index: place.first + word,
                clears: if pick.clears_sign { SIGN } else { 0 },
                flips: if pick.flips_sign { SIGN } else { 0 },
            }),
        }
    }

    /// `spare` is room for bits that no register holds as they are needed.
    #[inline(always)]
    fn read<'a>(&'a self, wave: &'a Wave, spare: &'a mut Option<Bits>) -> Option<&'a Bits> {
        match *self {
            Operand::Constant(ref bits) => Some(bits),
            Operand::Channel {
                index,
                clears,
                flips,
            } => match &wave.channels[index] {
                Channel::Known(lanes, _) if wave.exec & !lanes != 0 => None,
                Channel::Known(_, bits) if clears | flips == 0 => Some(bits),
                Channel::Known(_, bits) => {
                    Some(spare.insert(bits.map(|bits| bits & !clears ^ flips)))
                }
                Channel::Same(word) => {
                    Some(spare.insert([word.as_known()? & !clears ^ flips; MOST_LANES]))
                }
                Channel::PerLane(words) => {
                    let bits = spare.insert([0; MOST_LANES]);
                    for lane in lanes_of(wave.exec) {
                        bits[lane] = words[lane].as_known()? & !clears ^ flips;
                    }
                    Some(bits)
                }
            },
            Operand::Condition(source) => {
                let mask = wave.read_mask(source);
                if (mask.opaque | mask.undefined) & wave.exec != 0 {
                    return None;
                }
                Some(spare.insert(std::array::from_fn(|lane| (mask.bits >> lane) as u32 & 1)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::alu::{Finish, name};
    use crate::exec::word::mix;

    #[test]
    fn each_loop_agrees_with_the_general_meaning() {
        const EDGES: [u32; 8] = [0, 1, 31, 32, SIGN, INFINITY, u32::MAX, 0x3f80_0000];
        let word = |hash: u64| match hash % 3 {
            0 => EDGES[hash as usize / 3 % EDGES.len()],
            1 => (hash >> 32) as u32 & 0x87ff_ffff | 0x3800_0000,
            _ => (hash >> 32) as u32,
        };
        for (name, run) in LOOPS {
            let meaning = name::meaning(&format!("V_{name}")).unwrap();
            for seed in 0..40 {
                let mut inputs: [Bits; 3] = [0, 1, 2].map(|input| {
                    std::array::from_fn(|lane| word(mix(mix(seed, input), lane as u64)))
                });
                if seed % 4 == 0 {
                    inputs[0] = [inputs[0][0]; MOST_LANES];
                }
                if meaning.inputs.get(2) == Some(&Type::Condition) {
                    inputs[2] = inputs[2].map(|bits| bits & 1);
                }
                let mut results = [0; MOST_LANES];
                run(inputs.each_ref(), &mut results);
                for (lane, result) in results.into_iter().enumerate() {
                    let values = std::array::from_fn(|index| match meaning.inputs.get(index) {
                        Some(ty) => Value::known(inputs[index][lane].into()).field(0, ty.bits()),
                        None => Value::known(0),
                    });
                    let expected = meaning
                        .apply(&values, lane, Finish::default())
                        .value
                        .word(0);
                    let is_left_out = meaning.output.is_float() && f32::from_bits(result).is_nan();
                    let actual = (!is_left_out).then_some(result);
                    assert_eq!(actual, expected.as_known(), "{name} of {values:x?}");
                }
            }
        }
    }
}
