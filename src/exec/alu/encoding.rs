//! Reads an arithmetic instruction's operands: modifiers, SDWA selections, halves and carries.

use super::super::program::Decoder;
use super::super::registers::{Place, Source};
use super::super::word::Value;
use super::lanewise::Lanewise;
use super::meaning::{Finish, Meaning};
use super::number::Type;
use super::{Alu, Arithmetic, Input, Output, Pick, Rest, mixed, name};
use crate::mir::target::amdgpu::feature;
use crate::mir::target::{FreeConstants, Generation, OperandName, Trait};
use crate::mir::{Function, Inst, Operand};

// The bits of a `src_modifiers` operand.
pub const NEGATE: i64 = 1;
const ABSOLUTE: i64 = 2;
pub const HIGH_HALF: i64 = 4;
/// On `src0`, this puts the result in the high half.
const HIGH_RESULT: i64 = 8;
/// In a packed instruction, these two are for the high result.
const NEGATE_HIGH: i64 = 2;
pub const HIGH_HALF_FOR_HIGH: i64 = 8;
/// SDWA's bit for integers, which LLVM has moved.
const SIGN_EXTEND: i64 = 1 | 16;

/// An operand that is neither a result nor a modifier.
#[derive(Clone, Copy)]
pub struct Given {
    pub operand: Operand,
    pub modifiers: i64,
}

impl Arithmetic {
    pub fn decode(inst: &Decoder) -> Option<Arithmetic> {
        let given = given_operands(inst);
        match inst.name.strip_prefix("V_DUAL_") {
            Some(both) => Arithmetic::dual(inst, both, &given),
            None => Arithmetic::single(inst, &given),
        }
    }

    fn single(inst: &Decoder, given: &[Given]) -> Option<Arithmetic> {
        let Some(meaning) = name::meaning(inst.name) else {
            return Some(Arithmetic {
                parts: vec![mixed::decode(inst, given)?],
                lanewise: Vec::new(),
            });
        };
        let mut alu = Alu::single(inst, meaning, given)?;
        let mut lanewise = None;
        if inst.name.ends_with("_sdwa") {
            alu.select_sub_words(inst, given)?;
        } else if let Some(name) = inst.name.strip_prefix("V_") {
            lanewise = Lanewise::of(name, &alu);
        }
        Some(Arithmetic {
            parts: vec![alu],
            lanewise: lanewise.unwrap_or_default(),
        })
    }

    fn dual(inst: &Decoder, both: &str, given: &[Given]) -> Option<Arithmetic> {
        let (first, second) = both.split_once("_X_")?;
        let mut given = given.iter().copied();
        let mut parts = Vec::new();
        for (index, name) in [first, second].into_iter().enumerate() {
            let meaning = name::meaning(&format!("V_{name}"))?;
            let inputs = meaning.inputs.iter().map(|&ty| match ty {
                Type::Condition => Some(Input::whole(Source::Register(inst.layout.vcc()), ty)),
                _ => Some(Input::whole(inst.layout.source(given.next()?.operand), ty)),
            });
            parts.push(Alu {
                inputs: inputs.collect::<Option<_>>()?,
                finish: Finish::default(),
                is_packed: false,
                is_scalar: false,
                output: Some(output(inst, inst.target(index)?, &meaning, false)),
                flags: Vec::new(),
                saved_exec: None,
                meaning,
            });
        }
        let lanewise = Lanewise::of(first, &parts[0]).zip(Lanewise::of(second, &parts[1]));
        let lanewise = lanewise
            .into_iter()
            .flat_map(|(first, second)| [first, second]);
        given.next().is_none().then(|| Arithmetic {
            lanewise: lanewise.flatten().collect(),
            parts,
        })
    }
}

impl Alu {
    pub(super) fn single(inst: &Decoder, meaning: Meaning, given: &[Given]) -> Option<Alu> {
        let layout = inst.layout;
        let is_scalar = inst.name.starts_with('S');
        let is_packed = inst.name.starts_with("V_PK_");
        let saves_exec = inst.name.contains("SAVEEXEC");
        let result = match inst.name {
            _ if meaning.output == Type::Condition => None,
            "SI_INIT_M0" => Some(layout.m0()),
            _ if saves_exec => Some(layout.exec()),
            _ => Some(inst.target(0)?),
        };

        let element = meaning.output.bits();
        let mut inputs = Vec::new();
        for (index, &ty) in meaning.inputs.iter().enumerate() {
            let implied = match ty {
                Type::Condition if is_scalar => Some(layout.scc()),
                Type::Condition => Some(layout.vcc()),
                _ => result.filter(|_| saves_exec || inst.name.starts_with("S_CMOV_")),
            };
            inputs.push(match given.get(index) {
                Some(&given) if is_packed => Input::packed(inst, given, ty, element)?,
                Some(&given) => Input::modified(inst, given, ty),
                None => Input::whole(Source::Register(implied?), ty),
            });
        }
        inputs[0].picks[0].start += meaning.first_bit;
        let mut alu = Alu {
            inputs,
            finish: finish(inst, meaning.output),
            is_packed,
            is_scalar,
            output: result.map(|place| output(inst, place, &meaning, is_packed)),
            flags: flags(inst, result.is_some()),
            saved_exec: inst.target(0).filter(|_| saves_exec),
            meaning,
        };
        if inst.name == "V_PK_MOV_B32" {
            // Each half of the result comes from an operand of its own.
            let high = Input::packed(inst, *given.get(1)?, Type::Unsigned(32), 32)?;
            alu.move_pair(high);
        } else if is_packed && inst.inst.named(OperandName::SRC0_MODIFIERS).is_none() {
            return None;
        }
        Some(alu)
    }

    fn move_pair(&mut self, high: Input) {
        let join = super::meaning::Function::Integer(|x| x.b << 32 | x.a);
        let words = [Type::Unsigned(32); 2];
        self.meaning = Meaning::new(&words, Type::Unsigned(64), join).spread(self.meaning.spread);
        self.inputs.push(high);
        self.is_packed = false;
    }

    /// SDWA's operands follow the sources: the result's selection and padding, and each source's selection.
    fn select_sub_words(&mut self, inst: &Decoder, given: &[Given]) -> Option<()> {
        let count = self
            .meaning
            .inputs
            .iter()
            .filter(|&&ty| ty != Type::Condition)
            .count();
        let mut numbers = given
            .get(count..)?
            .iter()
            .map(|given| given.operand.as_imm());
        if let Some(output) = &mut self.output {
            (output.start, output.width) = sub_word(numbers.next()??)?;
            output.rest = match numbers.next()?? {
                0 => Rest::Zero,
                1 => Rest::SignExtended,
                _ => {
                    let tied = inst
                        .inst
                        .inputs()
                        .find(|(_, input)| input.tied_to.is_some())?;
                    Rest::Kept(inst.source(tied.0)?.place().unwrap_or(output.place))
                }
            };
        }
        if self.meaning.first_bit != 0 {
            return None;
        }
        let has_float_modifiers = inst.name.starts_with("V_CNDMASK");
        for (index, input) in self.inputs.iter_mut().enumerate().take(count) {
            let pick = &mut input.picks[0];
            (pick.start, pick.width) = sub_word(numbers.next()??)?;
            if !matches!(self.meaning.inputs[index], Type::Float(_)) && !has_float_modifiers {
                pick.sign_extends = given[index].modifiers & SIGN_EXTEND != 0;
                pick.flips_sign = false;
            }
        }
        // The carry is no longer among the given operands.
        if let Some(carry) = self.inputs.get_mut(count) {
            *carry = Input::whole(Source::Register(inst.layout.vcc()), Type::Condition);
        }
        Some(())
    }
}

/// The start and width of an SDWA selection: one of four bytes, one of two halves, or everything.
pub fn sub_word(selection: i64) -> Option<(u32, u32)> {
    match u32::try_from(selection).ok()? {
        byte @ 0..=3 => Some((8 * byte, 8)),
        half @ 4..=5 => Some((16 * (half - 4), 16)),
        _ => Some((0, 32)),
    }
}

impl Input {
    fn whole(source: Source, ty: Type) -> Input {
        let pick = Pick {
            width: ty.bits(),
            ..Pick::default()
        };
        Input {
            source,
            picks: [pick; 2],
        }
    }

    fn modified(inst: &Decoder, given: Given, ty: Type) -> Input {
        let mut input = Input::whole(literal_or_register(inst, given.operand), ty);
        let is_half_register = input.source.place().is_some_and(|place| place.bits == 16);
        let pick = &mut input.picks[0];
        pick.flips_sign = given.modifiers & NEGATE != 0;
        pick.clears_sign = given.modifiers & ABSOLUTE != 0;
        if given.modifiers & HIGH_HALF != 0 && ty.bits() <= 16 && !is_half_register {
            pick.start = 16;
        }
        input
    }

    /// An input's type may be narrower than the element that holds it, as a shift's amount is.
    fn packed(inst: &Decoder, given: Given, ty: Type, element: u32) -> Option<Input> {
        let source = inst.layout.source(given.operand);
        let pick = |high_half, negate| Pick {
            start: if given.modifiers & high_half != 0 {
                element
            } else {
                0
            },
            width: ty.bits(),
            flips_sign: given.modifiers & negate != 0,
            ..Pick::default()
        };
        let picks = [
            pick(HIGH_HALF, NEGATE),
            pick(HIGH_HALF_FOR_HIGH, NEGATE_HIGH),
        ];
        // What the high word of a constant reads as depends on the chip.
        let is_constant = given.operand.as_imm().is_some_and(|number| number != 0);
        let reads_high_word =
            picks[0].start == 32 || (picks[1].start == 32 && inst.name != "V_PK_MOV_B32");
        (!is_constant || !reads_high_word).then_some(Input { source, picks })
    }
}

/// `S_MOVK_I32` and its like have 16 bits for their constant, and `S_MOV_B64` has 32.
fn literal_or_register(inst: &Decoder, operand: Operand) -> Source {
    let Some(number) = operand.as_imm() else {
        return inst.layout.source(operand);
    };
    let is_short = ["S_MOVK", "S_ADDK", "S_MULK", "S_CMPK"]
        .iter()
        .any(|start| inst.name.starts_with(start));
    let bits = if is_short && inst.name.ends_with("U32") {
        number & 0xffff
    } else if is_short {
        (number as i16).into()
    } else if truncates_literal(inst.layout.function, inst.inst, number) {
        number & 0xffff_ffff
    } else {
        number
    };
    Source::Constant(Value::known(bits as u64))
}

/// A real scalar instruction has 32 bits for a literal, even where its operand has 64. It extends
/// them with zeros, unless its type is signed.
pub fn truncates_literal(function: &Function, inst: &Inst, number: i64) -> bool {
    let subtarget = &function.subtarget;
    let is_signed = inst.opcode.name().ends_with("I64");
    let fits = u32::try_from(number).is_ok() || (is_signed && i32::try_from(number).is_ok());
    !fits
        && inst.is(Trait::SALU)
        && inst.opcode.name().ends_with("64")
        && !subtarget.is_inline_constant(number, FreeConstants::B64)
        && !subtarget.has(feature::GFX1250_INSTS)
}

pub fn given_operands(inst: &Decoder) -> Vec<Given> {
    let mut given = Vec::new();
    let mut modifiers = 0;
    let explicit = &inst.inst.operands[..inst.inst.explicit_count()];
    for (index, &operand) in explicit.iter().enumerate() {
        match inst.operand_name(index) {
            OperandName::SRC0_MODIFIERS
            | OperandName::SRC1_MODIFIERS
            | OperandName::SRC2_MODIFIERS => {
                modifiers = operand.as_imm().unwrap_or(0);
            }
            OperandName::CLAMP | OperandName::OMOD | OperandName::OP_SEL | OperandName::VDST_IN => {
            }
            _ if inst.target(index).is_some() => {}
            _ => {
                given.push(Given { operand, modifiers });
                modifiers = 0;
            }
        }
    }
    given
}

fn finish(inst: &Decoder, output: Type) -> Finish {
    let scale = match inst.number(OperandName::OMOD) {
        1 => Some(2.0),
        2 => Some(4.0),
        3 => Some(0.5),
        _ => None,
    };
    let mut finish = Finish {
        clamps: inst.number(OperandName::CLAMP) != 0,
        scale,
        ..Finish::default()
    };
    if scale.is_some() && !inst.layout.float_mode.heeds_output_modifier(output.bits()) {
        // From gfx11 on, the manuals and LLVM disagree on whether it is ignored.
        finish.is_unsure = inst.layout.function.subtarget.generation >= Generation::Gfx11;
        finish.scale = None;
    }
    finish
}

fn output(inst: &Decoder, place: Place, meaning: &Meaning, is_packed: bool) -> Output {
    let width = meaning.output.bits() * if is_packed { 2 } else { 1 };
    let is_half_of_word = width == 16 && place.bits == 32;
    let is_high = is_half_of_word && inst.number(OperandName::SRC0_MODIFIERS) & HIGH_RESULT != 0;
    // Up to gfx9 a 16-bit result clears the other half, unless the instruction can choose its half.
    let generation = inst.layout.function.subtarget.generation;
    let can_choose = inst.inst.named(OperandName::OP_SEL).is_some();
    let tied = inst.named(OperandName::VDST_IN).and_then(Source::place);
    let rest = if width >= place.bits
        || (is_half_of_word && generation <= Generation::Gfx9 && !can_choose)
    {
        Rest::Zero
    } else if let Some(tied) = tied {
        Rest::Kept(tied)
    } else if place.is_physical() && !place.is_sgpr {
        Rest::Kept(place)
    } else {
        Rest::Undefined
    };
    Output {
        place,
        start: if is_high { 16 } else { 0 },
        width: width.min(64),
        rest,
    }
}

/// SCC, and the lane masks that get a carry or a comparison.
fn flags(inst: &Decoder, has_result: bool) -> Vec<Place> {
    let mut flags = Vec::new();
    for (index, output) in inst.inst.outputs() {
        let place = inst.layout.target(output);
        let is_explicit = inst.target(index).is_some();
        let is_vector_instruction = inst.name.starts_with('V');
        if is_explicit && (index > 0 || !has_result) || place.is_scc() {
            flags.push(place);
        } else if !is_explicit && is_vector_instruction && place.is_exec() {
            flags.push(inst.layout.exec());
        } else if !is_explicit && is_vector_instruction && place.first == inst.layout.vcc().first {
            flags.push(inst.layout.vcc());
        }
    }
    flags
}
