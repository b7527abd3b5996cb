//! A copy between a class and its superclass moves nothing: one register can serve for both.

use super::facts::{CopyFate, SelectedFacts};
use crate::mir::target::{Arch, Class, Llvm, PhysReg};
use crate::mir::{InstId, Reg, RegOperand};
use crate::passes::record::{Editor, Step};

/// Narrowing a value to a smaller class than this would tie the register allocator's hands.
const FEWEST_REGISTERS: usize = 25;

pub fn consider(editor: &mut Editor, copy: InstId) -> Step {
    let result = editor.reg_operand(copy, 0)?.reg;
    let input = editor.reg_operand(copy, 1)?;
    let verdict = judge(editor, input, result)?;
    let source = input.reg;
    let from = editor.class(source);
    let to = editor.class(result);
    editor.open(
        Some(copy),
        SelectedFacts::ClassCopy {
            verdict,
            source,
            result,
            from,
            to,
        },
    );
    if let (CopyFate::Removed | CopyFate::Narrowed, Some(to)) = (verdict, to) {
        editor.constrain(source, to);
        editor.erase(copy);
        editor.replace_everywhere(result, source);
    }
    editor.close();
    Ok(())
}

fn judge(editor: &Editor, input: RegOperand, result: Reg) -> Step<CopyFate> {
    let (Reg::Virtual(source), Reg::Virtual(_)) = (input.reg, result) else {
        return Ok(CopyFate::Physical);
    };
    if input.part.is_some() {
        return Ok(CopyFate::Subregister);
    }
    let from = editor.virtual_class(source)?;
    let to = editor.virtual_class(result)?;
    Ok(
        match (
            from.includes(to, Llvm::DEFAULT),
            to.includes(from, Llvm::DEFAULT),
        ) {
            (true, true) => CopyFate::SameClass,
            (false, false) => CopyFate::Unrelated,
            (false, true) => CopyFate::Removed,
            (true, false) if editor.lists().real_uses(editor, source).nth(1).is_some() => {
                CopyFate::SharedSource
            }
            (true, false) if register_count(to) < FEWEST_REGISTERS => CopyFate::TooFewRegisters,
            (true, false) => CopyFate::Narrowed,
        },
    )
}

fn register_count(class: Class) -> usize {
    PhysReg::all(Arch::AArch64)
        .filter(|reg| reg.is_in(class, Llvm::DEFAULT))
        .count()
}
