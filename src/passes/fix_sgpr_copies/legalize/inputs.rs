//! PHI, REG_SEQUENCE and INSERT_SUBREG take any bank, but later passes do better when inputs match the result.

use super::constants::Transfer;
use crate::mir::target::amdgpu::{op, reg};
use crate::mir::target::{Bank, Class};
use crate::mir::{InstId, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::phi_rules::InputClass;
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, InputFix, SgprFacts};
use crate::passes::record::{Editor, Step, operands};

impl Fixer<'_, '_> {
    pub(super) fn legalize_phi(&mut self, phi: InstId) -> Step {
        let wanted = self.rule.input_class(self.editor, phi)?;
        for index in (1..self.editor[phi].explicit_count()).step_by(2) {
            self.copy_input(phi, index, wanted, RegFlags::empty())?;
        }
        Ok(())
    }

    pub(super) fn legalize_sequence(&mut self, sequence: InstId) -> Step {
        if !self
            .editor
            .class_wanted(sequence, 0)
            .is_some_and(Class::has_vgprs)
        {
            return Ok(());
        }
        for index in (1..self.editor[sequence].explicit_count()).step_by(2) {
            let Some(input) = self.editor[sequence].operands[index].as_virtual() else {
                continue;
            };
            let own = self.editor.virtual_class(input)?;
            let in_vgprs = self.editor.equivalent(own, Bank::Vgpr)?;
            if in_vgprs != own {
                self.copy_input(
                    sequence,
                    index,
                    InputClass::OfWholeRegister(in_vgprs),
                    RegFlags::KILLED,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn legalize_insert(&mut self, insert: InstId) -> Step {
        let class = self
            .editor
            .virtual_class(self.editor.reg_operand(insert, 0)?.reg)?;
        self.copy_input(
            insert,
            1,
            InputClass::OfWholeRegister(class),
            RegFlags::empty(),
        )
    }

    /// A PHI reads each input at the end of the block that it comes from.
    pub(in crate::passes::fix_sgpr_copies) fn where_input_arrives(
        &self,
        inst: InstId,
        index: usize,
    ) -> Step<Position> {
        match self.editor[inst].operands.get(index + 1) {
            Some(&Operand::Block(predecessor)) => Ok(self.editor.before_terminators(predecessor)),
            _ => self.editor.before(inst),
        }
    }

    /// Copies a virtual input to the wanted class unless it is there already. A copied operand gains `flags`.
    pub(in crate::passes::fix_sgpr_copies) fn copy_input(
        &mut self,
        inst: InstId,
        index: usize,
        wanted: InputClass,
        flags: RegFlags,
    ) -> Step {
        let Some(read) = self.editor[inst].reg(index) else {
            return Ok(());
        };
        let Reg::Virtual(input) = read.reg else {
            return Ok(());
        };
        let at = self.where_input_arrives(inst, index)?;
        let from = self.editor.virtual_class(input)?;
        let copies_whole = self.editor.does(Behaviour::CopiesWholeInputs);

        // The part that the operand names is picked either by the copy, or by the operand afterwards.
        let (to, copied_part) = match wanted {
            InputClass::OfWholeRegister(class) if copies_whole => (class, None),
            InputClass::OfWholeRegister(class) | InputClass::OfBitsRead(class) => {
                (class, read.part)
            }
        };
        let needs_part =
            copies_whole && matches!(wanted, InputClass::OfBitsRead(_)) && read.part.is_some();
        let is_in_class = !needs_part && from.having(read.part, self.editor.llvm()) == Some(to);
        let transfer = if needs_part {
            Transfer::Copy(to)
        } else {
            self.editor.transfer(input, copied_part, to)
        };
        let verdict = match transfer {
            _ if is_in_class => InputFix::Kept,
            Transfer::Move { .. } => InputFix::Constant,
            Transfer::Copy(_) => InputFix::Copied,
        };

        let facts = SgprFacts::VectorInput {
            verdict,
            input,
            from,
            to,
            block: at.block,
        };
        self.decide(inst, facts, |Fixer { editor, .. }| {
            if is_in_class {
                return Ok(());
            }
            let made = match transfer {
                Transfer::Move {
                    opcode,
                    value,
                    class,
                } => editor.compute(at, class, opcode, operands![value]),
                Transfer::Copy(class) => {
                    let mut source = read.with_part(copied_part);
                    if editor.does(Behaviour::CopiesDropFlags) {
                        source.flags = RegFlags::empty();
                    }
                    let mut inputs = operands![source];
                    // Reading EXEC pins the copy to this block, where the right lanes are active.
                    if !to.is(Bank::Sgpr) && !is_undefined(editor, input) {
                        inputs.push(RegOperand::read(reg::EXEC).with(RegFlags::IMPLICIT).into());
                    }
                    editor.compute(at, class, op::COPY, inputs)
                }
            };
            let mut operand = read.renamed(made).with(flags);
            if copied_part.is_some() {
                operand.part = None;
            }
            editor.set_operand(inst, index, operand);
            Ok(())
        })
    }
}

/// Whether the register has no definition, or is a copy of an IMPLICIT_DEF.
fn is_undefined(editor: &Editor, input: VReg) -> bool {
    let Some(mut origin) = editor.def(input.into()) else {
        return true;
    };
    // The bound is for broken input, where copies can form a cycle.
    for _ in 0..editor.vregs.len() {
        if editor[origin].opcode != op::COPY {
            break;
        }
        match editor[origin]
            .reg(1)
            .and_then(|source| editor.def(source.reg))
        {
            Some(def) => origin = def,
            None => break,
        }
    }
    editor[origin].opcode == op::IMPLICIT_DEF
}
