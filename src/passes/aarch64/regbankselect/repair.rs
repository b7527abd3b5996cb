//! Gets a value into the bank where an instruction needs it. Each use gets a copy of its own.

use super::Selector;
use super::facts::{BankFacts, Repaired, Widened};
use super::value_type::ValueType;
use crate::mir::target::aarch64::op;
use crate::mir::target::{Bank, Opcode, Trait};
use crate::mir::{Constraint, Inst, InstId, Operand, Position, RegOperand, Text, VReg};
use crate::passes::record::{Editor, Step, operands};

impl Selector<'_, '_> {
    /// True if the register simply took the bank. A hint's result `overrides` any bank that it had.
    pub(super) fn provide(
        &mut self,
        inst: InstId,
        index: usize,
        value: VReg,
        bank: Bank,
        overrides: bool,
    ) -> Step<bool> {
        let current = self.editor.bank(value).filter(|_| !overrides);
        match current {
            None => {
                self.editor.set_constraint(value, Constraint::Bank(bank));
                self.given_by.extend(
                    self.editor
                        .open_decision()
                        .map(|decision| (value, decision)),
                );
            }
            // Debug information must not change the code.
            Some(from) if from == bank || self.editor[inst].opcode.is_debug() => {}
            Some(from) => self.repair(inst, index, value, [from, bank])?,
        }

        // LLVM leaves a splat's byte narrow if it had to be copied out of an FPR.
        let bits = ValueType::of(self.editor, value).map_or(0, ValueType::bits);
        let fills_lane = match (self.editor[inst].opcode, index) {
            (op::G_INSERT_VECTOR_ELT, 2) => matches!(bits, 8 | 16),
            (op::G_DUP, 1) => bits < 32 && current == Some(Bank::Gpr),
            _ => false,
        };
        if fills_lane && bank == Bank::Gpr {
            widen(self.editor, inst, index, value, bits)?;
        }
        Ok(current.is_none())
    }

    fn repair(
        &mut self,
        inst: InstId,
        index: usize,
        value: VReg,
        [own, needed]: [Bank; 2],
    ) -> Step {
        let cause = self.giver(value.into());
        let editor = &mut *self.editor;
        let before = editor.before(inst)?;
        let is_result = editor.reg_operand(inst, index)?.is_def();
        let block = before.block;
        let facts = match is_result {
            true => BankFacts::Repair {
                verdict: Repaired::CopiedAfter,
                value,
                from: needed,
                to: own,
                block,
            },
            false => BankFacts::Repair {
                verdict: Repaired::CopiedBefore,
                value,
                from: own,
                to: needed,
                block,
            },
        };
        let decision = editor.open(Some(inst), facts);
        editor.set_cause(decision, cause);

        let stand_in = editor.add_reg(Constraint::Bank(needed), editor[value].value_type, None);
        if is_result {
            let after = Position {
                block,
                before: editor.next(inst),
            };
            emit(editor, after, op::COPY, value, stand_in.into());
        } else {
            let at = if editor[inst].is(Trait::TERMINATOR) {
                editor.before_terminators(block)
            } else {
                before
            };
            emit(editor, at, op::COPY, stand_in, value.into());
        }
        editor.set_reg(inst, index, stand_in);
        editor.close();
        self.given_by.insert(stand_in, decision);
        Ok(())
    }
}

/// The instructions that move a GPR into a lane read all 32 bits of it.
fn widen(editor: &mut Editor, inst: InstId, index: usize, value: VReg, bits: u32) -> Step {
    let narrow = editor.reg_operand(inst, index)?.reg;
    let constant = constant(editor, value, bits).filter(|_| editor[inst].opcode == op::G_DUP);
    let verdict = if constant.is_some() {
        Widened::Constant
    } else {
        Widened::Extended
    };
    editor.open(
        Some(inst),
        BankFacts::Widen {
            verdict,
            value,
            bits,
        },
    );
    let word: Text = editor.keep("s32");
    let wide = editor.add_reg(Constraint::Bank(Bank::Gpr), word, None);
    let (opcode, input) = match constant {
        Some(number) => (
            op::G_CONSTANT,
            Operand::Other(editor.keep(&format!("i32 {number}"))),
        ),
        None => (op::G_ANYEXT, narrow.into()),
    };
    emit(editor, editor.before(inst)?, opcode, wide, input);
    editor.set_reg(inst, index, wide);
    editor.close();
    Ok(())
}

/// The value of a `G_CONSTANT` of fewer than 32 bits, sign-extended.
fn constant(editor: &Editor, value: VReg, bits: u32) -> Option<i64> {
    let def = editor
        .def(value.into())
        .filter(|&def| editor[def].opcode == op::G_CONSTANT)?;
    let Operand::Other(text) = *editor[def].operands.get(1)? else {
        return None;
    };
    let number: i64 = match editor.text(text).rsplit(' ').next()? {
        "true" => 1,
        "false" => 0,
        digits => digits.parse().ok()?,
    };
    number.checked_shl(64 - bits)?.checked_shr(64 - bits)
}

/// LLVM gives these instructions no source location.
fn emit(editor: &mut Editor, at: Position, opcode: Opcode, result: VReg, input: Operand) {
    let inst = editor.draft(opcode, operands![RegOperand::write(result), input]);
    editor.insert(
        at,
        Inst {
            debug_location: Text::EMPTY,
            ..inst
        },
    );
}
