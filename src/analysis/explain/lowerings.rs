//! The words for the move to the VALU, and for the operands that it has to fix.

use super::{Scene, capitalised};
use crate::mir::target::{Bank, Opcode, OperandName};
use crate::mir::{Operand, Reg};
use crate::passes::fix_sgpr_copies::{Lowering, OperandFix, SccFix};
use crate::passes::{DecisionId, Edit, Kind};

pub fn headline(name: &str, lowering: Lowering, opcode: Opcode) -> String {
    match lowering {
        Lowering::CopyRemoved => format!("copy {name} removed"),
        Lowering::CopyToPhysical => format!("copy {name} → readfirstlane"),
        Lowering::CopyToCall => format!("copy {name} → waterfall"),
        Lowering::CopyLeftIllegal => format!("copy {name} left illegal"),
        Lowering::NoVectorForm if opcode == Opcode::UNKNOWN => format!("{name} is left as it is"),
        Lowering::NoVectorForm => format!("{name} keeps {}", opcode.name()),
        Lowering::VectorResult | Lowering::CopyWidened | Lowering::CopyNarrowed => {
            format!("{name} {} → vector", opcode.name())
        }
        _ => format!("{name} {} → VALU", opcode.name()),
    }
}

pub(super) fn explain(
    scene: &Scene,
    lowering: Lowering,
    opcode: Opcode,
    with: Option<Opcode>,
) -> String {
    let old = opcode.name();
    let new = with.unwrap_or(opcode).name();
    let how = match lowering {
        Lowering::Direct => format!("{old} becomes its vector twin, {new}."),
        Lowering::ReversedShift => format!("{old} becomes {new}, which takes the shift amount first."),
        Lowering::AddWithoutCarry => format!("{old} becomes {new}, which writes no carry."),
        Lowering::Carry => format!("{old} becomes {new}. Its carry is a lane mask already, so that stays as it is."),
        Lowering::ShiftAdd => format!("{old} becomes {new}, with the shift amount as an operand."),
        Lowering::Absolute => format!("The VALU has no {old}, so it takes the larger of x and 0 − x."),
        Lowering::AbsoluteDifference => format!("The VALU has no {old}, so it subtracts, and takes the larger of that and its negation."),
        Lowering::LongMultiply => format!("The VALU multiplies only 32 bits, so {old} becomes four multiplications and two additions."),
        Lowering::WideningMultiply => format!("Both factors of {old} fit in 32 bits, so it becomes one multiplication for each half of the result."),
        Lowering::BinaryHalves | Lowering::UnaryHalves => {
            format!("The VALU has no 64-bit {old}. It is split into two of {new}, one for each half, and those move in their turn.")
        }
        Lowering::CountBits => format!("{old} becomes two of {new}: one counts the low half, and the other adds the high half's count."),
        Lowering::FindBit => format!("{old} becomes a {new} on each half. The far half's answer gains 32, and the smaller of the two wins."),
        Lowering::SignExtend => format!("{old} sign-extends to 64 bits. The low half is extended alone, and a shift by 31 fills the high half."),
        Lowering::Xnor if new.starts_with('V') => format!("{old} becomes {new}, with both inputs in VGPRs."),
        Lowering::Xnor | Lowering::WideXnor => {
            format!("This CPU has no vector XNOR, so {old} becomes a NOT and an XOR. The NOT goes on a scalar input if there is one.")
        }
        Lowering::InvertResult => format!("The VALU has no {old}. It becomes {new} and then a NOT, and both move in their turn."),
        Lowering::InvertOperand => format!("The VALU has no {old}. It becomes a NOT of the second input and then {new}, and both move in their turn."),
        Lowering::Pack if scene.function.subtarget.uses_true16() => format!("With true16 each half is a subregister, so {old} becomes a REG_SEQUENCE."),
        Lowering::Pack => format!("The VALU has no {old}, so the two halves are joined with shifts and masks."),
        Lowering::ConvertHighHalf => format!("{old} converts the high half. That half is picked out first, and then {new} converts it."),
        Lowering::Compare => format!("{old} sets SCC, one bit for the wave. It becomes {new}, which sets a lane mask, and what read SCC follows it."),
        Lowering::Select => format!("{old} becomes {new}, in which each lane chooses by its own bit of a lane mask."),
        Lowering::SelectIsMask => format!("{old} only turned SCC into a lane mask. The compare now makes that mask itself, so the select is erased."),
        Lowering::Branch => format!("{old} becomes {new}, after an AND with EXEC that clears the bits of inactive lanes from VCC."),
        Lowering::VectorResult => format!("{old} works in any bank, so it only gets a vector result."),
        Lowering::CopyRemoved if !scene.erases_subject() => {
            "Both ends of the copy would now be in the same class, so its users read the source. It stays, as an IMPLICIT_DEF that nothing reads.".to_owned()
        }
        Lowering::CopyRemoved => "Both ends of the copy would now be in the same class, so it is erased and its users read the source.".to_owned(),
        Lowering::CopyWidened => "The source is half a VGPR and the result is a whole one, so the copy becomes a REG_SEQUENCE with an undefined high half.".to_owned(),
        Lowering::CopyNarrowed => "The result is half a VGPR, so the copy reads the low half of its source.".to_owned(),
        Lowering::CopyToPhysical => "The result is a physical SGPR and cannot become a VGPR, so it gets the first active lane, whatever the others hold.".to_owned(),
        Lowering::CopyToCall => "The result is a physical SGPR that a call reads. The lanes may hold different values, so the call will run in a waterfall loop, once for each.".to_owned(),
        Lowering::CopyLeftIllegal => "The result is a physical SGPR and cannot become a VGPR. LLVM has a remedy only where it is M0, the argument of a call, or the first value that a shader returns. So the copy stays.".to_owned(),
        Lowering::NoVectorForm if opcode == Opcode::UNKNOWN => "mirstep knows no vector form of this instruction, so it stays.".to_owned(),
        Lowering::NoVectorForm if scene.trace.children(Some(scene.id)).next().is_none() => {
            format!("{old} has no vector form, and LLVM finds nothing to change in its operands.")
        }
        Lowering::NoVectorForm => format!("{old} has no vector form, so it stays, and its operands are made legal instead."),
    };
    format!("{} {how}", reason_to_move(scene))
}

fn reason_to_move(scene: &Scene) -> String {
    let subject = capitalised(&scene.subject());
    let Some(cause) = scene.trace[scene.id].cause else {
        return format!("{subject} has to move.");
    };
    match scene.trace[cause].facts.kind() {
        Kind::Score | Kind::Rescore => {
            format!("{subject} lost its score, so its result goes to a VGPR.")
        }
        Kind::SpecialCopy => format!("{subject} cannot stay scalar."),
        Kind::SccLink => format!("{subject} shares SCC with an instruction that moved."),
        _ if scene.trace.subject_name(cause) == scene.trace.subject_name(scene.id) => {
            format!("{subject} is a piece of an instruction that is moving.")
        }
        _ => match input_given_by(scene, cause) {
            Some(input) => format!("{subject} now reads {}, a vector.", scene.reg(input)),
            None => format!(
                "{subject} reads what was {}, which is now a vector.",
                scene.trace.subject_name(cause)
            ),
        },
    }
}

/// The register that `cause` made the subject read, if it still does.
fn input_given_by(scene: &Scene, cause: DecisionId) -> Option<Reg> {
    let subject = scene.trace[scene.id].subject?;
    let edits = &scene.trace.edits[scene.trace[cause].edits()];
    let is_given = |reg: Reg| {
        edits.iter().any(|edit| {
            matches!(*edit, Edit::Operand { at, new: Operand::Reg(new), .. } if at.inst == subject && new.reg == reg)
        })
    };
    let mut inputs = scene.function[subject].inputs().map(|(_, input)| input.reg);
    inputs.find(|&reg| is_given(reg) && !scene.function.is_in(reg, Bank::Sgpr))
}

pub(super) fn scc_link(scene: &Scene, fix: SccFix) -> String {
    let subject = capitalised(&scene.subject());
    match fix {
        SccFix::ReaderFollows => {
            format!(
                "{subject} reads SCC, but what set SCC now sets a lane mask instead. So it is queued to move too."
            )
        }
        SccFix::CopyRemoved => format!(
            "{subject} turned SCC into a lane mask. The vector compare makes that mask itself, so the copy is erased."
        ),
        SccFix::WriterFollows => format!(
            "{subject} puts a carry in SCC, but its reader now expects that carry in VCC. So it is queued to move too."
        ),
    }
}

pub fn fix_headline(fix: OperandFix) -> &'static str {
    match fix {
        OperandFix::ConstantBus | OperandFix::Literal | OperandFix::NeedsVgpr => "into a VGPR",
        OperandFix::Commuted => "commuted",
        OperandFix::Readfirstlane => "→ readfirstlane",
        OperandFix::VectorAddress | OperandFix::Addr64 => "→ vector address",
        OperandFix::LowHalf => "→ low half",
        OperandFix::Widened => "widened",
    }
}

pub(super) fn fix(
    scene: &Scene,
    fix: OperandFix,
    opcode: Opcode,
    operand: OperandName,
    value: Option<Reg>,
    bus_limit: u32,
) -> String {
    let opcode = opcode.name();
    let operand = operand.name();
    let value = value.map_or("the constant".to_owned(), |reg| scene.reg(reg));
    match fix {
        OperandFix::ConstantBus => format!(
            "SGPRs and literals reach {opcode} over the constant bus, which carries {bus_limit} here and is full. So {value}, its {operand}, is moved into a VGPR."
        ),
        OperandFix::Literal => format!(
            "{opcode} has no room in its encoding for this literal on this CPU, so its {operand} is moved into a VGPR."
        ),
        OperandFix::NeedsVgpr => {
            format!("The {operand} of {opcode} must be a VGPR, so {value} is moved into one.")
        }
        OperandFix::Commuted => format!(
            "The {operand} of {opcode} must be a VGPR, and {value} is not. The other source is, so the two are swapped."
        ),
        OperandFix::Readfirstlane => format!(
            "The {operand} of {opcode} must be scalar, but {value} is now a vector. It was scalar when it was selected, so LLVM trusts \
             that all lanes agree and uses a readfirstlane."
        ),
        OperandFix::VectorAddress => {
            format!(
                "The base address {value} is now a vector, and no per-lane offset is added to it. So {opcode} changes to the form that takes a vector address."
            )
        }
        OperandFix::Addr64 => format!(
            "The descriptor {value} is now a vector. This CPU has addr64, so its base address is passed per lane, with a scalar \
             descriptor whose base is 0. That saves a waterfall loop."
        ),
        OperandFix::LowHalf => {
            format!(
                "With true16, the {operand} of {opcode} is half a VGPR, so it reads the low half of {value}."
            )
        }
        OperandFix::Widened => format!(
            "With true16, {value} is half a VGPR, but the {operand} of {opcode} is a whole one. It gets an undefined high half."
        ),
    }
}
