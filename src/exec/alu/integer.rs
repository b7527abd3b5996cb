//! Integer and bit operations. One row serves the scalar, vector and packed forms at every width.

use super::super::word::low_bits;
use super::meaning::Flag::{NonZero, Overflow, Test};
use super::meaning::Spread::{BitByBit, Search, Upward};
use super::meaning::{Function, Ints, Meaning};
use super::number::Type::{self, Condition, Signed, Unsigned};
use super::number::sign_extend;

const WORD: Type = Unsigned(32);

fn row(inputs: &[Type], output: Type, function: fn(Ints) -> i128) -> Meaning {
    Meaning::new(inputs, output, Function::Integer(function))
}

/// A name such as `MAD_U64_U32` has the type of its result, and then the type of its inputs.
pub fn meaning(stem: &str, to: Type, from: Type, is_scalar: bool) -> Option<Meaning> {
    arithmetic(stem, to, from)
        .or_else(|| logic(stem, to))
        .or_else(|| shift(stem, to, is_scalar))
        .or_else(|| count(stem, to, from))
        .or_else(|| rearrangement(stem, to, from))
}

fn arithmetic(stem: &str, to: Type, from: Type) -> Option<Meaning> {
    let sum = |inputs: &[Type], function| row(inputs, to, function).spread(Upward).flag(Overflow);
    let two = &[from; 2];
    let three = &[from; 3];
    let with_carry = &[from, from, Condition];
    Some(match stem {
        "ADD" | "ADD_CO" | "ADD_NC" | "ADDK" => sum(two, |x| x.a + x.b),
        "SUB" | "SUB_CO" | "SUB_NC" => sum(two, |x| x.a - x.b),
        "SUBREV" | "SUBREV_CO" => sum(two, |x| x.b - x.a),
        "ADDC" => sum(with_carry, |x| x.a + x.b + x.c),
        "SUBB" => sum(with_carry, |x| x.a - x.b - x.c),
        "SUBBREV" => sum(with_carry, |x| x.b - x.a - x.c),
        "ADD3" => sum(three, |x| x.a + x.b + x.c),
        "XAD" => sum(three, |x| (x.a ^ x.b) + x.c),
        "LSHL1_ADD" => sum(two, |x| (x.a << 1) + x.b),
        "LSHL2_ADD" => sum(two, |x| (x.a << 2) + x.b),
        "LSHL3_ADD" => sum(two, |x| (x.a << 3) + x.b),
        "LSHL4_ADD" => sum(two, |x| (x.a << 4) + x.b),
        "MUL" | "MUL_LO" | "MULK" => sum(two, |x| x.a.wrapping_mul(x.b)),
        "MUL_HI" => row(two, to, |x| x.a.wrapping_mul(x.b) >> 32),
        // The carry of the signed form is bit 64 of the sum, which is its sign.
        "MAD" | "MAD_NC" if to == Signed(64) => {
            sum(&[from, from, to], |x| x.a * x.b + x.c).flag(Test(|x| x.a * x.b + x.c < 0))
        }
        "MAD" | "MAD_NC" => sum(&[from, from, to], |x| {
            x.a.wrapping_mul(x.b).wrapping_add(x.c)
        }),
        "ABS" => row(&[from], to, |x| x.a.abs()).flag(NonZero),
        "ABSDIFF" => row(two, to, |x| sign_extend(x.a - x.b, x.bits).abs()).flag(NonZero),
        "SAD" if to == WORD => row(three, to, |x| (x.a - x.b).abs() + x.c),
        "MIN" => row(two, to, |x| x.a.min(x.b)).flag(Test(|x| x.a < x.b)),
        "MAX" => row(two, to, |x| x.a.max(x.b)).flag(Test(|x| x.a >= x.b)),
        "MIN3" => row(three, to, |x| x.a.min(x.b).min(x.c)),
        "MAX3" => row(three, to, |x| x.a.max(x.b).max(x.c)),
        "MINMAX" => row(three, to, |x| x.a.min(x.b).max(x.c)),
        "MAXMIN" => row(three, to, |x| x.a.max(x.b).min(x.c)),
        "MED3" => row(three, to, |x| x.c.clamp(x.a.min(x.b), x.a.max(x.b))),
        _ => return None,
    })
}

fn logic(stem: &str, ty: Type) -> Option<Meaning> {
    let bitwise = |count: usize, function| {
        let inputs = [ty; 3];
        row(&inputs[..count], ty, function)
            .spread(BitByBit)
            .flag(NonZero)
    };
    let select = |function| {
        row(&[ty, ty, Condition], ty, function)
            .spread(BitByBit)
            .steered_by(2)
    };
    Some(match stem {
        "MOV" | "MOVK" | "ACCVGPR_READ" | "ACCVGPR_WRITE" | "ACCVGPR_MOV" => bitwise(1, |x| x.a),
        "NOT" => bitwise(1, |x| !x.a),
        "AND" => bitwise(2, |x| x.a & x.b),
        "OR" => bitwise(2, |x| x.a | x.b),
        "XOR" => bitwise(2, |x| x.a ^ x.b),
        "NAND" => bitwise(2, |x| !(x.a & x.b)),
        "NOR" => bitwise(2, |x| !(x.a | x.b)),
        "XNOR" => bitwise(2, |x| !(x.a ^ x.b)),
        "ANDN1" => bitwise(2, |x| !x.a & x.b),
        "ANDN2" => bitwise(2, |x| x.a & !x.b),
        "ORN1" => bitwise(2, |x| !x.a | x.b),
        "ORN2" => bitwise(2, |x| x.a | !x.b),
        "OR3" => bitwise(3, |x| x.a | x.b | x.c),
        "XOR3" => bitwise(3, |x| x.a ^ x.b ^ x.c),
        "AND_OR" => bitwise(3, |x| x.a & x.b | x.c),
        "BFI" => bitwise(3, |x| x.a & x.b | !x.a & x.c),
        "BITOP3" => row(&[ty, ty, ty, Unsigned(8)], ty, truth_table).spread(BitByBit),
        "CSELECT" | "CMOV" => select(|x| if x.c != 0 { x.a } else { x.b }),
        "CNDMASK" => select(|x| if x.c != 0 { x.b } else { x.a }),
        _ => return None,
    })
}

fn shift(stem: &str, ty: Type, is_scalar: bool) -> Option<Meaning> {
    let amount = Unsigned(ty.bits().ilog2());
    let routed =
        |inputs: &[Type], function| row(inputs, ty, function).spread(BitByBit).flag(NonZero);
    let summed = |inputs: &[Type], function| row(inputs, ty, function).spread(Upward);
    Some(match stem {
        "LSHL" => routed(&[ty, amount], |x| x.a << x.b).steered_by(1),
        "LSHR" | "ASHR" => routed(&[ty, amount], |x| x.a >> x.b).steered_by(1),
        "LSHLREV" => routed(&[amount, ty], |x| x.b << x.a).steered_by(0),
        "LSHRREV" | "ASHRREV" => routed(&[amount, ty], |x| x.b >> x.a).steered_by(0),
        "LSHL_OR" => routed(&[ty, amount, ty], |x| x.a << x.b | x.c).steered_by(1),
        "LSHL_ADD" if ty.bits() == 64 => {
            summed(&[ty, Unsigned(3), ty], |x| (x.a << x.b) + x.c).steered_by(1)
        }
        "LSHL_ADD" => summed(&[ty, amount, ty], |x| (x.a << x.b) + x.c).steered_by(1),
        "ADD_LSHL" => summed(&[ty, ty, amount], |x| (x.a + x.b) << x.c).steered_by(2),
        "ALIGNBIT" => routed(&[ty, ty, amount], |x| (x.a << 32 | x.b) >> x.c).steered_by(2),
        "ALIGNBYTE" => {
            routed(&[ty, ty, Unsigned(2)], |x| (x.a << 32 | x.b) >> (8 * x.c)).steered_by(2)
        }
        "BFM" => row(&[amount, amount], ty, |x| ((1 << x.a) - 1) << x.b),
        "BITSET0" => routed(&[amount, ty], |x| x.b & !(1 << x.a)).steered_by(0),
        "BITSET1" => routed(&[amount, ty], |x| x.b | 1 << x.a).steered_by(0),
        "BFE" => {
            let extract: fn(Ints) -> i128 = match (ty, is_scalar) {
                (Signed(_), true) => |x| sign_extend(x.a >> field_start(x), field_width(x)),
                (_, true) => |x| x.a >> field_start(x) & ones(field_width(x)),
                (Signed(_), false) => |x| sign_extend(x.a >> x.b, x.c as u32),
                (_, false) => |x| x.a >> x.b & ones(x.c as u32),
            };
            if is_scalar {
                routed(&[ty, Unsigned(23)], extract).steered_by(1)
            } else {
                routed(&[ty, amount, amount], extract)
                    .steered_by(1)
                    .steered_by(2)
            }
        }
        _ => return None,
    })
}

fn count(stem: &str, to: Type, from: Type) -> Option<Meaning> {
    let below_lane = |function| Meaning {
        reads_lane_number: true,
        ..row(&[WORD, WORD], to, function)
    };
    Some(match (stem, from) {
        ("BCNT0", _) => row(&[from], to, |x| i128::from(x.bits) - population(x.a)).flag(NonZero),
        ("BCNT1", _) => row(&[from], to, |x| population(x.a)).flag(NonZero),
        ("BCNT", _) => row(&[from, to], to, |x| population(x.a) + x.b)
            .spread(Upward)
            .steered_by(0),
        ("FF0", _) => row(&[from], to, |x| lowest_one(!x.a & ones(x.bits))),
        ("FF1" | "FFBL", _) => row(&[from], to, |x| lowest_one(x.a)).spread(Search),
        ("FLBIT" | "FFBH", Unsigned(_)) => row(&[from], to, leading_bits).spread(Search),
        ("FLBIT" | "FFBH", _) => row(&[from], to, leading_bits),
        ("MBCNT_LO", _) => below_lane(|x| population(x.a & ones(x.lane)) + x.b),
        ("MBCNT_HI", _) => below_lane(|x| population(x.a << 32 & ones(x.lane)) + x.b),
        _ => return None,
    })
}

fn rearrangement(stem: &str, to: Type, from: Type) -> Option<Meaning> {
    let routed = |inputs: &[Type], function| row(inputs, to, function).spread(BitByBit);
    let of_one_value = |function| Meaning {
        takes_one_value: true,
        ..row(&[from], to, function).flag(NonZero)
    };
    Some(match stem {
        "SEXT" | "CVT" => routed(&[from], |x| x.a),
        "BREV" | "BFREV" => routed(&[from], |x| {
            ((x.a as u64).reverse_bits() >> (64 - x.bits)).into()
        }),
        "PACK" => routed(&[Unsigned(16); 2], |x| x.b << 16 | x.a),
        "PACK_LL" => routed(&[WORD; 2], |x| x.b << 16 | x.a & 0xffff),
        "PACK_LH" => routed(&[WORD; 2], |x| x.b & !0xffff | x.a & 0xffff),
        "PACK_HL" => routed(&[WORD; 2], |x| x.b << 16 | x.a >> 16),
        "PACK_HH" => routed(&[WORD; 2], |x| x.b & !0xffff | x.a >> 16),
        "PERM" => routed(&[WORD; 3], permute_bytes).steered_by(2),
        "INVERSE_BALLOT" => of_one_value(|x| x.a),
        "QUADMASK" => of_one_value(|x| gather(x.bits / 4, |bit| x.a >> (4 * bit) & 0xf != 0)),
        "WQM" => of_one_value(|x| gather(x.bits, |bit| x.a >> (bit & !3) & 0xf != 0)),
        "BITREPLICATE" => of_one_value(|x| gather(64, |bit| x.a >> (bit / 2) & 1 != 0)),
        _ => return None,
    })
}

fn ones(count: u32) -> i128 {
    low_bits(count).into()
}

fn population(number: i128) -> i128 {
    number.count_ones().into()
}

/// A negative input has been sign-extended, and its leading ones are counted instead.
fn leading_bits(x: Ints) -> i128 {
    match x.a.max(!x.a) {
        0 => -1,
        rest => i128::from(x.bits - 1 - rest.ilog2()),
    }
}

fn lowest_one(number: i128) -> i128 {
    match number {
        0 => -1,
        _ => number.trailing_zeros().into(),
    }
}

/// A scalar bit-field extract has both numbers in its second input.
fn field_start(x: Ints) -> u32 {
    x.b as u32 % x.bits
}

fn field_width(x: Ints) -> u32 {
    (x.b >> 16) as u32
}

fn gather(count: u32, is_set: impl Fn(u32) -> bool) -> i128 {
    (0..count)
        .filter(|&bit| is_set(bit))
        .map(|bit| 1 << bit)
        .sum()
}

/// Bit `4a + 2b + c` of the table is the result for those three bits.
fn truth_table(x: Ints) -> i128 {
    let mut result = 0;
    for entry in (0..8).filter(|entry| x.d >> entry & 1 != 0) {
        let matching = |input: i128, bit: i32| if entry & bit != 0 { input } else { !input };
        result |= matching(x.a, 4) & matching(x.b, 2) & matching(x.c, 1);
    }
    result
}

/// Each byte of the third input picks one of the eight bytes of the others, a sign, or a constant.
fn permute_bytes(x: Ints) -> i128 {
    let bytes = x.a << 32 | x.b;
    let mut result = 0;
    for place in 0..4 {
        let byte = match x.c >> (8 * place) & 0xff {
            index @ 0..=7 => bytes >> (8 * index),
            half @ 8..=11 => -(bytes >> (16 * (half - 8) + 15) & 1),
            12 => 0,
            _ => -1,
        };
        result |= (byte & 0xff) << (8 * place);
    }
    result
}
