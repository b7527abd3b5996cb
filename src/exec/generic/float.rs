//! Floating-point operations. Each says whether a compiler may round it otherwise.

use super::super::alu::Type;
use super::decode::Decoder;
use super::integer::Width;
use super::lanewise::{Meaning, Outcome, lanewise};
use super::machine::Action;
use super::register::Register;
use std::cmp::Ordering;

/// How closely a compiler must follow the operation.
#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    Correct,
    /// It may be fused with an addition, and then it is not rounded at all.
    Product,
    Estimate,
}

/// What an instruction's flags and its function's mode allow, for one format.
#[derive(Clone, Copy)]
pub struct Rules {
    format: Type,
    has_no_nans: bool,
    has_no_infinities: bool,
    ignores_sign_of_zero: bool,
    fuses: bool,
    /// It may be reassociated, estimated, or computed in a wider format.
    is_loose: bool,
    may_flush: bool,
    least_normal: f64,
}

impl Rules {
    pub fn of(inst: &Decoder, register: Register) -> Option<Rules> {
        let format = inst.format(register)?;
        let promises = inst.promises;
        let is_unsafe = promises.has_unsafe_math;
        let is_widened = format == Type::BFloat || format.bits() == 16 && promises.widens_halves;
        Some(Rules {
            format,
            has_no_nans: promises.has_no_nans || inst.has_flag("nnan"),
            has_no_infinities: promises.has_no_infinities || inst.has_flag("ninf"),
            ignores_sign_of_zero: is_unsafe
                || promises.ignores_sign_of_zero
                || inst.has_flag("nsz"),
            fuses: is_unsafe || promises.fuses || inst.has_flag("contract"),
            is_loose: is_unsafe
                || is_widened
                || ["reassoc", "afn", "arcp"]
                    .iter()
                    .any(|flag| inst.has_flag(flag)),
            may_flush: promises.may_flush(format),
            least_normal: match format {
                Type::Float(16) => half::f16::MIN_POSITIVE.to_f64(),
                Type::Float(64) => f64::MIN_POSITIVE,
                _ => f32::MIN_POSITIVE.into(),
            },
        })
    }

    fn number(self, bits: u128) -> f64 {
        self.format.float(bits as u64)
    }

    fn forbids(self, number: f64) -> bool {
        self.has_no_nans && number.is_nan() || self.has_no_infinities && number.is_infinite()
    }

    fn is_denormal(self, number: f64) -> bool {
        number != 0.0 && number.abs() < self.least_normal
    }

    /// `exact` is the result before it is rounded to the format.
    fn outcome(self, inputs: &[f64], exact: f64, rounding: Rounding) -> Outcome {
        let bits = self.format.rounded(exact);
        let number = self.format.float(bits);
        let mut all = inputs.iter().copied().chain([number]);
        if all.clone().any(|number| self.forbids(number)) {
            return Outcome::Poison;
        }
        // Fusing can change the sign of a zero too.
        let is_inexact = number != exact || number == 0.0 || self.format.bits() == 64;
        let is_rounded = self.is_loose
            || rounding == Rounding::Estimate
            || rounding == Rounding::Product && self.fuses && is_inexact;
        // Near the ends of the range, another way to the result may overflow or flush.
        let overflows = number.is_infinite() && inputs.iter().all(|input| input.is_finite());
        let may_flush = self.may_flush || rounding == Rounding::Estimate;
        if number.is_nan()
            || is_rounded && overflows
            || may_flush && all.any(|number| self.is_denormal(number))
        {
            Outcome::Opaque(bits.into())
        } else if is_rounded || self.ignores_sign_of_zero && number == 0.0 {
            Outcome::Rounded(self.format, bits)
        } else {
            Outcome::Exact(bits.into())
        }
    }

    fn computed(self, count: usize, rounding: Rounding, function: fn([f64; 3]) -> f64) -> Meaning {
        Box::new(move |bits| {
            let mut inputs = [0.0; 3];
            for index in 0..count {
                inputs[index] = self.number(bits[index]);
            }
            self.outcome(&inputs[..count], function(inputs), rounding)
        })
    }

    /// These change only the sign, so a NaN keeps its payload.
    pub fn on_sign(self, function: impl Fn(u128, u128) -> u128 + Send + Sync + 'static) -> Meaning {
        Box::new(move |[a, b, _]| {
            let bits = function(a, b);
            let number = self.number(bits);
            if self.ignores_sign_of_zero && number == 0.0 {
                return Outcome::Rounded(self.format, bits as u64);
            }
            Outcome::poison_if(self.forbids(number), bits)
        })
    }

    /// The least of two numbers, or the greatest. `minnum` may take either zero, and a signalling NaN either way.
    fn extreme(self, wanted: Ordering, keeps_nan: bool, orders_zeros: bool) -> Meaning {
        let quiet_nan = u128::from(self.format.rounded(f64::NAN));
        Box::new(move |[a_bits, b_bits, _]| {
            let (a, b) = (self.number(a_bits), self.number(b_bits));
            let is_signalling =
                |number: f64, bits| number.is_nan() && bits & quiet_nan != quiet_nan;
            let chosen = if a.is_nan() || b.is_nan() {
                if keeps_nan { f64::NAN } else { a.min(b) }
            } else if a.total_cmp(&b) == wanted {
                a
            } else {
                b
            };
            let rules = Rules {
                ignores_sign_of_zero: self.ignores_sign_of_zero
                    || !orders_zeros && a == b && a_bits != b_bits,
                is_loose: false,
                ..self
            };
            if is_signalling(a, a_bits) || is_signalling(b, b_bits) {
                return Outcome::Opaque(quiet_nan);
            }
            rules.outcome(&[a, b], chosen, Rounding::Correct)
        })
    }
}

pub fn decode(inst: &Decoder) -> Option<Action> {
    let name = inst.name.strip_prefix("G_").unwrap_or(inst.name);
    let result = inst.result()?;
    let meaning = conversion(name, inst, result).or_else(|| meaning(name, inst))?;
    lanewise(result, &inst.inputs, meaning)
}

/// `name` is an intrinsic's, or the opcode's without `G_`.
pub fn meaning(name: &str, inst: &Decoder) -> Option<Meaning> {
    use Rounding::{Correct, Estimate, Product};
    let rules = Rules::of(inst, *inst.inputs.first()?)?;
    let sign = 1 << (rules.format.bits() - 1);
    let is_double = rules.format.bits() == 64;
    let fused = if inst.promises.has_fmuladd {
        Estimate
    } else {
        Correct
    };
    let exact = Rules {
        is_loose: false,
        ..rules
    };
    Some(match name {
        "FADD" => rules.computed(2, Correct, |[a, b, _]| a + b),
        "FSUB" => rules.computed(2, Correct, |[a, b, _]| a - b),
        "FMUL" => rules.computed(2, Product, |[a, b, _]| a * b),
        "FMA" if rules.format == Type::Float(32) => rules.computed(3, fused, |[a, b, c]| {
            (a as f32).mul_add(b as f32, c as f32).into()
        }),
        "FMA" => rules.computed(3, fused, |[a, b, c]| a.mul_add(b, c)),
        // `!fpmath` is lost in translation, so any of these may be an estimate.
        "FDIV" => rules.computed(2, Estimate, |[a, b, _]| a / b),
        "FSQRT" => rules.computed(1, Estimate, |[a, _, _]| a.sqrt()),
        "llvm.amdgcn.sqrt" if !is_double => rules.computed(1, Estimate, |[a, _, _]| a.sqrt()),
        "llvm.amdgcn.rcp" if !is_double => rules.computed(1, Estimate, |[a, _, _]| a.recip()),
        "llvm.amdgcn.rsq" if !is_double => {
            rules.computed(1, Estimate, |[a, _, _]| a.sqrt().recip())
        }
        "FEXP2" | "llvm.amdgcn.exp2" => rules.computed(1, Estimate, |[a, _, _]| a.exp2()),
        "FLOG2" | "llvm.amdgcn.log" => rules.computed(1, Estimate, |[a, _, _]| a.log2()),
        "FEXP" => rules.computed(1, Estimate, |[a, _, _]| a.exp()),
        "FLOG" => rules.computed(1, Estimate, |[a, _, _]| a.ln()),
        "FEXP10" => rules.computed(1, Estimate, |[a, _, _]| 10.0_f64.powf(a)),
        "FLOG10" => rules.computed(1, Estimate, |[a, _, _]| a.log10()),
        "FCEIL" => exact.computed(1, Correct, |[a, _, _]| a.ceil()),
        "FFLOOR" => exact.computed(1, Correct, |[a, _, _]| a.floor()),
        "INTRINSIC_TRUNC" => exact.computed(1, Correct, |[a, _, _]| a.trunc()),
        "INTRINSIC_ROUND" => exact.computed(1, Correct, |[a, _, _]| a.round()),
        "INTRINSIC_ROUNDEVEN" | "FRINT" | "FNEARBYINT" => {
            exact.computed(1, Correct, |[a, _, _]| a.round_ties_even())
        }
        "FCANONICALIZE" => exact.computed(1, Correct, |[a, _, _]| a),
        "FLDEXP" if !is_double => {
            let width = Width(inst.inputs.get(1)?.bits.min(128));
            Box::new(move |[a, exponent, _]| {
                let a = rules.number(a);
                let scale = 2.0_f64.powi(width.signed(exponent).clamp(-500, 500) as i32);
                rules.outcome(&[a], a * scale, Correct)
            })
        }
        "FNEG" => rules.on_sign(move |a, _| a ^ sign),
        "FABS" => rules.on_sign(move |a, _| a & !sign),
        "FCOPYSIGN" => {
            let top = inst.inputs.get(1)?.bits.min(128) - 1;
            rules.on_sign(move |a, b| a & !sign | ((b >> top) * sign))
        }
        "FMINNUM" => rules.extreme(Ordering::Less, false, false),
        "FMAXNUM" => rules.extreme(Ordering::Greater, false, false),
        "FMINIMUMNUM" => rules.extreme(Ordering::Less, false, true),
        "FMAXIMUMNUM" => rules.extreme(Ordering::Greater, false, true),
        "FMINIMUM" => rules.extreme(Ordering::Less, true, true),
        "FMAXIMUM" => rules.extreme(Ordering::Greater, true, true),
        "FCMP" => comparison(inst.call_like("floatpred")?, rules)?,
        "IS_FPCLASS" => {
            let classes = inst.immediate(0)?;
            Box::new(move |[a, _, _]| Outcome::Exact((classes >> class(rules, a) & 1 != 0).into()))
        }
        _ => return None,
    })
}

fn comparison(predicate: &str, rules: Rules) -> Option<Meaning> {
    let if_unordered = predicate.starts_with('u') || predicate == "true";
    let holds: fn(Ordering) -> bool = match predicate {
        "oeq" | "ueq" => Ordering::is_eq,
        "one" | "une" => Ordering::is_ne,
        "olt" | "ult" => Ordering::is_lt,
        "ole" | "ule" => Ordering::is_le,
        "ogt" | "ugt" => Ordering::is_gt,
        "oge" | "uge" => Ordering::is_ge,
        "ord" | "true" => |_| true,
        "uno" | "false" => |_| false,
        _ => return None,
    };
    Some(Box::new(move |[a, b, _]| {
        let (a, b) = (rules.number(a), rules.number(b));
        let answer = a.partial_cmp(&b).map_or(if_unordered, holds).into();
        if rules.may_flush && (rules.is_denormal(a) || rules.is_denormal(b)) {
            return Outcome::Opaque(answer);
        }
        Outcome::poison_if(rules.forbids(a) || rules.forbids(b), answer)
    }))
}

/// The number of its bit in the mask of `llvm.is.fpclass`.
fn class(rules: Rules, bits: u128) -> u32 {
    let number = rules.number(bits);
    let quiet_nan = u128::from(rules.format.rounded(f64::NAN));
    if number.is_nan() {
        return (bits & quiet_nan == quiet_nan).into();
    }
    let from_zero = if number.is_infinite() {
        3
    } else if number.abs() >= rules.least_normal {
        2
    } else {
        u32::from(number != 0.0)
    };
    if number.is_sign_negative() {
        5 - from_zero
    } else {
        6 + from_zero
    }
}

fn conversion(name: &str, inst: &Decoder, result: Register) -> Option<Meaning> {
    let input = *inst.inputs.first()?;
    Some(match name {
        "FPEXT" | "FPTRUNC" => {
            let from = Rules::of(inst, input)?;
            let mut to = Rules::of(inst, result)?;
            // A double may go to 16 bits by way of a float, and a narrowing may be undone by a widening.
            to.is_loose = name == "FPTRUNC"
                && (to.fuses && inst.has_flag("contract")
                    || inst.has_flag("afn")
                    || inst.promises.has_unsafe_math);
            Box::new(move |[a, _, _]| {
                let a = from.number(a);
                if from.may_flush && from.is_denormal(a) {
                    return Outcome::Opaque(to.format.rounded(a).into());
                }
                to.outcome(&[], a, Rounding::Correct)
            })
        }
        "SITOFP" | "UITOFP" => {
            let mut to = Rules::of(inst, result)?;
            to.is_loose = false;
            let width = Width(input.bits.min(128));
            let is_signed = name == "SITOFP";
            let is_nonnegative = inst.has_flag("nneg");
            Box::new(move |[a, _, _]| {
                let is_negative = width.signed(a) < 0;
                if is_nonnegative && is_negative {
                    return Outcome::Poison;
                }
                let number = if is_signed && is_negative {
                    -to_double(width.signed(a).unsigned_abs(), to.format)
                } else {
                    to_double(a, to.format)
                };
                to.outcome(&[], number, Rounding::Correct)
            })
        }
        "FPTOSI" | "FPTOUI" | "FPTOSI_SAT" | "FPTOUI_SAT" => {
            let from = Rules::of(inst, input)?;
            let saturates = name.ends_with("SAT");
            let is_signed = name.starts_with("FPTOSI");
            let width = Width(result.bits.min(128));
            let greatest = width.all() >> u32::from(is_signed);
            let limit = 2.0_f64.powi((width.0 - u32::from(is_signed)) as i32);
            let least = if is_signed { -limit } else { 0.0 };
            Box::new(move |[a, _, _]| {
                let whole = from.number(a).trunc();
                let bits = if whole < 0.0 {
                    (whole.max(least) as i128).cast_unsigned()
                } else {
                    (whole as u128).min(greatest)
                };
                Outcome::poison_if(!saturates && !(least..limit).contains(&whole), bits)
            })
        }
        _ => return None,
    })
}

/// Rounding this again, to a narrower format, gives what one rounding would have.
fn to_double(number: u128, format: Type) -> f64 {
    let spare = (128 - number.leading_zeros()).saturating_sub(53);
    if format.bits() == 64 || spare == 0 {
        return number as f64;
    }
    let is_inexact = number >> spare << spare != number;
    ((number >> spare | u128::from(is_inexact)) << spare) as f64
}
