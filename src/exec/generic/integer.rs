//! Integer operations, with the poison that their flags promise away.

use super::super::alu::sign_extend;
use super::decode::Decoder;
use super::lanewise::{MOST_BITS, Meaning, Outcome, lanewise};
use super::machine::{Action, in_turn};
use Outcome::{Exact, Poison, UndefinedBehaviour};

/// Reads and bounds integers of one width.
#[derive(Clone, Copy)]
pub struct Width(pub u32);

impl Width {
    pub fn all(self) -> u128 {
        u128::MAX >> (128 - self.0)
    }

    pub fn signed(self, bits: u128) -> i128 {
        sign_extend(bits.cast_signed(), self.0)
    }

    fn greatest(self) -> i128 {
        (self.all() >> 1).cast_signed()
    }

    fn least(self) -> i128 {
        !self.greatest()
    }

    fn holds_signed(self, number: Option<i128>) -> bool {
        number.is_some_and(|number| (self.least()..=self.greatest()).contains(&number))
    }

    fn holds_unsigned(self, number: Option<u128>) -> bool {
        number.is_some_and(|number| number <= self.all())
    }

    fn saturated(self, number: i128) -> Outcome {
        Exact(number.clamp(self.least(), self.greatest()).cast_unsigned())
    }
}

#[derive(Clone, Copy)]
enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

impl Arithmetic {
    fn named(name: &str) -> Option<Arithmetic> {
        match name {
            "ADD" => Some(Arithmetic::Add),
            "SUB" => Some(Arithmetic::Subtract),
            "MUL" => Some(Arithmetic::Multiply),
            _ => None,
        }
    }

    fn wrapped(self, a: u128, b: u128) -> u128 {
        match self {
            Arithmetic::Add => a.wrapping_add(b),
            Arithmetic::Subtract => a.wrapping_sub(b),
            Arithmetic::Multiply => a.wrapping_mul(b),
        }
    }

    fn overflows_unsigned(self, width: Width, a: u128, b: u128) -> bool {
        !width.holds_unsigned(match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
        })
    }

    fn overflows_signed(self, width: Width, a: u128, b: u128) -> bool {
        let (a, b) = (width.signed(a), width.signed(b));
        !width.holds_signed(match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
        })
    }
}

pub fn decode(inst: &Decoder) -> Option<Action> {
    let name = inst.name.strip_prefix("G_")?;
    let first = *inst.inputs.first()?;
    if first.bits > MOST_BITS {
        return None;
    }
    let width = Width(first.bits);
    if let ("UADDE" | "USUBE", &[result, carry]) = (name, &inst.results[..])
        && width.0 < MOST_BITS
    {
        let operation = Arithmetic::named(&name[1..4])?;
        let total = move |[a, b, carry]: [u128; 3]| operation.wrapped(a, b + (carry & 1));
        let value: Meaning = Box::new(move |inputs| Exact(total(inputs)));
        let flag: Meaning = Box::new(move |inputs| Exact((total(inputs) > width.all()).into()));
        return Some(in_turn(vec![
            lanewise(result, &inst.inputs, value)?,
            lanewise(carry, &inst.inputs, flag)?,
        ]));
    }
    if let [result, overflow] = inst.results[..] {
        let operation = Arithmetic::named(name.strip_prefix(['S', 'U'])?.strip_suffix('O')?)?;
        let overflows = if name.starts_with('S') {
            Arithmetic::overflows_signed
        } else {
            Arithmetic::overflows_unsigned
        };
        let value: Meaning = Box::new(move |[a, b, _]| Exact(operation.wrapped(a, b)));
        let flag: Meaning =
            Box::new(move |[a, b, _]| Exact(overflows(operation, width, a, b).into()));
        return Some(in_turn(vec![
            lanewise(result, &inst.inputs, value)?,
            lanewise(overflow, &inst.inputs, flag)?,
        ]));
    }
    lanewise(inst.result()?, &inst.inputs, meaning(name, inst, width)?)
}

/// `name` is the opcode's, without `G_`. `width` is the first input's.
pub fn meaning(name: &str, inst: &Decoder, width: Width) -> Option<Meaning> {
    let (nuw, nsw) = (inst.has_flag("nuw"), inst.has_flag("nsw"));
    if let Some(operation) = Arithmetic::named(name) {
        return Some(Box::new(move |[a, b, _]| {
            let wraps = nuw && operation.overflows_unsigned(width, a, b)
                || nsw && operation.overflows_signed(width, a, b);
            Outcome::poison_if(wraps, operation.wrapped(a, b))
        }));
    }
    let signed = move |bits| width.signed(bits);
    Some(match name {
        "AND" | "PTRMASK" => Box::new(|[a, b, _]| Exact(a & b)),
        "XOR" => Box::new(|[a, b, _]| Exact(a ^ b)),
        "OR" => {
            let is_disjoint = inst.has_flag("disjoint");
            Box::new(move |[a, b, _]| Outcome::poison_if(is_disjoint && a & b != 0, a | b))
        }
        "UMIN" => Box::new(|[a, b, _]| Exact(a.min(b))),
        "UMAX" => Box::new(|[a, b, _]| Exact(a.max(b))),
        "SMIN" => Box::new(move |[a, b, _]| Exact(if signed(a) < signed(b) { a } else { b })),
        "SMAX" => Box::new(move |[a, b, _]| Exact(if signed(a) > signed(b) { a } else { b })),
        "ABS" => {
            let may_be_poison = inst.promises.has_poisonous_abs;
            Box::new(move |[a, _, _]| {
                Outcome::poison_if(
                    may_be_poison && signed(a) == width.least(),
                    signed(a).unsigned_abs(),
                )
            })
        }
        "UADDSAT" => Box::new(move |[a, b, _]| Exact(a.saturating_add(b).min(width.all()))),
        "USUBSAT" => Box::new(|[a, b, _]| Exact(a.saturating_sub(b))),
        "SADDSAT" => {
            Box::new(move |[a, b, _]| width.saturated(signed(a).saturating_add(signed(b))))
        }
        "SSUBSAT" => {
            Box::new(move |[a, b, _]| width.saturated(signed(a).saturating_sub(signed(b))))
        }
        "UCMP" => Box::new(|[a, b, _]| Exact((a.cmp(&b) as i128).cast_unsigned())),
        "SCMP" => {
            Box::new(move |[a, b, _]| Exact((signed(a).cmp(&signed(b)) as i128).cast_unsigned()))
        }
        "UMULH" if width.0 <= 64 => Box::new(move |[a, b, _]| Exact((a * b) >> width.0)),
        "SMULH" if width.0 <= 64 => {
            Box::new(move |[a, b, _]| Exact(((signed(a) * signed(b)) >> width.0).cast_unsigned()))
        }
        "UBFX" | "SBFX" => bit_field(name == "SBFX", width),
        "ICMP" => comparison(inst, width)?,
        "UDIV" | "UREM" | "SDIV" | "SREM" => division(name, inst.has_flag("exact"), width),
        _ => shift(name, inst, width)
            .or_else(|| bit_count(name, width))
            .or_else(|| cast(name, inst, width))?,
    })
}

fn comparison(inst: &Decoder, width: Width) -> Option<Meaning> {
    let predicate = inst.call_like("intpred")?;
    let is_signed = predicate.starts_with('s');
    let same_sign = inst.has_flag("samesign");
    let holds = match predicate.trim_start_matches(['s', 'u']) {
        "eq" => std::cmp::Ordering::is_eq,
        "ne" => std::cmp::Ordering::is_ne,
        "lt" => std::cmp::Ordering::is_lt,
        "le" => std::cmp::Ordering::is_le,
        "gt" => std::cmp::Ordering::is_gt,
        "ge" => std::cmp::Ordering::is_ge,
        _ => return None,
    };
    let sign = 1 << (width.0 - 1);
    let flip = if is_signed { sign } else { 0 };
    Some(Box::new(move |[a, b, _]| {
        let order = (a ^ flip).cmp(&(b ^ flip));
        Outcome::poison_if(same_sign && (a ^ b) & sign != 0, holds(order).into())
    }))
}

fn bit_field(is_signed: bool, width: Width) -> Meaning {
    Box::new(move |[a, start, length]| {
        if length == 0 || start.saturating_add(length) > width.0.into() {
            return Poison;
        }
        let field = Width(length as u32);
        Exact(if is_signed {
            field.signed(a >> start).cast_unsigned()
        } else {
            a >> start & field.all()
        })
    })
}

fn division(name: &str, is_exact: bool, width: Width) -> Meaning {
    let is_signed = name.starts_with('S');
    let gives_remainder = name.ends_with("REM");
    Box::new(move |[a, b, _]| {
        let (top, bottom) = (width.signed(a), width.signed(b));
        if b == 0 || is_signed && top == width.least() && bottom == -1 {
            return UndefinedBehaviour;
        }
        let (quotient, remainder) = if is_signed {
            (
                (top / bottom).cast_unsigned(),
                (top % bottom).cast_unsigned(),
            )
        } else {
            (a / b, a % b)
        };
        if gives_remainder {
            Exact(remainder)
        } else {
            Outcome::poison_if(is_exact && remainder != 0, quotient)
        }
    })
}

fn shift(name: &str, inst: &Decoder, width: Width) -> Option<Meaning> {
    let [nuw, nsw, is_exact] = ["nuw", "nsw", "exact"].map(|flag| inst.has_flag(flag));
    let size = u128::from(width.0);
    let loses_unsigned = move |a: u128, by: u128| (a << by & width.all()) >> by != a;
    let loses_signed = move |a: u128, by: u128| width.signed(a << by) >> by != width.signed(a);
    let is_inexact = move |a: u128, by: u128| is_exact && a >> by << by != a;
    let in_range = |shifted: Meaning| -> Meaning {
        Box::new(move |inputs| {
            if inputs[1] < size {
                shifted(inputs)
            } else {
                Poison
            }
        })
    };
    Some(match name {
        "SHL" => in_range(Box::new(move |[a, by, _]| {
            Outcome::poison_if(
                nuw && loses_unsigned(a, by) || nsw && loses_signed(a, by),
                a << by,
            )
        })),
        "LSHR" => in_range(Box::new(move |[a, by, _]| {
            Outcome::poison_if(is_inexact(a, by), a >> by)
        })),
        "ASHR" => in_range(Box::new(move |[a, by, _]| {
            Outcome::poison_if(is_inexact(a, by), (width.signed(a) >> by).cast_unsigned())
        })),
        "USHLSAT" => in_range(Box::new(move |[a, by, _]| {
            Exact(if loses_unsigned(a, by) {
                width.all()
            } else {
                a << by
            })
        })),
        "SSHLSAT" => in_range(Box::new(move |[a, by, _]| {
            if loses_signed(a, by) {
                width.saturated(width.signed(a).saturating_mul(i128::MAX))
            } else {
                Exact(a << by)
            }
        })),
        "ROTL" => {
            Box::new(move |[a, by, _]| Exact(a << (by % size) | a >> ((size - by % size) % size)))
        }
        "ROTR" => {
            Box::new(move |[a, by, _]| Exact(a >> (by % size) | a << ((size - by % size) % size)))
        }
        "FSHL" => Box::new(move |[a, b, by]| match by % size {
            0 => Exact(a),
            by => Exact(a << by | b >> (size - by)),
        }),
        "FSHR" => Box::new(move |[a, b, by]| match by % size {
            0 => Exact(b),
            by => Exact(a << (size - by) | b >> by),
        }),
        _ => return None,
    })
}

fn bit_count(name: &str, width: Width) -> Option<Meaning> {
    let spare = 128 - width.0;
    let (stem, refuses_zero) = match name.split_once("_ZERO_") {
        Some((stem, _)) => (stem, true),
        None => (name, false),
    };
    let counted =
        move |a: u128, count: u32| Outcome::poison_if(refuses_zero && a == 0, count.into());
    Some(match stem {
        "CTPOP" => Box::new(|[a, _, _]| Exact(a.count_ones().into())),
        "CTLZ" => Box::new(move |[a, _, _]| counted(a, a.leading_zeros() - spare)),
        "CTTZ" => Box::new(move |[a, _, _]| counted(a, a.trailing_zeros().min(width.0))),
        "BITREVERSE" => Box::new(move |[a, _, _]| Exact(a.reverse_bits() >> spare)),
        "BSWAP" => Box::new(move |[a, _, _]| Exact(a.swap_bytes() >> spare)),
        _ => return None,
    })
}

fn cast(name: &str, inst: &Decoder, width: Width) -> Option<Meaning> {
    let narrowed = |to: Width, keeps_unsigned: bool, keeps_signed: bool| -> Meaning {
        Box::new(move |[a, _, _]| {
            let is_lost =
                keeps_unsigned && a > to.all() || keeps_signed && to.signed(a) != width.signed(a);
            Outcome::poison_if(is_lost, a)
        })
    };
    let stated = || {
        Some(Width(
            u32::try_from(inst.immediate(0)?).ok()?.clamp(1, width.0),
        ))
    };
    Some(match name {
        "ZEXT" => {
            let is_nonnegative = inst.has_flag("nneg");
            Box::new(move |[a, _, _]| Outcome::poison_if(is_nonnegative && width.signed(a) < 0, a))
        }
        "SEXT" => Box::new(move |[a, _, _]| Exact(width.signed(a).cast_unsigned())),
        "SEXT_INREG" => {
            let from = stated()?;
            Box::new(move |[a, _, _]| Exact(from.signed(a).cast_unsigned()))
        }
        "INTTOPTR" => Box::new(|[a, _, _]| Exact(a)),
        "TRUNC" => {
            let to = Width(inst.result()?.bits.min(width.0));
            narrowed(to, inst.has_flag("nuw"), inst.has_flag("nsw"))
        }
        "ASSERT_ZEXT" => narrowed(stated()?, true, false),
        "ASSERT_SEXT" => narrowed(stated()?, false, true),
        "ASSERT_ALIGN" => {
            let alignment = u128::try_from(inst.immediate(0)?).ok()?.max(1);
            Box::new(move |[a, _, _]| Outcome::poison_if(a % alignment != 0, a))
        }
        _ => return None,
    })
}
