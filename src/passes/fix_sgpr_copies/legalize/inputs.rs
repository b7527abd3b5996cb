//! PHI, REG_SEQUENCE and INSERT_SUBREG take any bank, but later passes do better when inputs match the result.

use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::target::{Bank, Class, Opcode, Trait};
use crate::mir::{InstId, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::phi_rules::InputClass;
use crate::passes::fix_sgpr_copies::{Fixer, InputFix, SgprFacts};
use crate::passes::record::{Editor, Step, operands};

impl Fixer<'_, '_> {
    pub(super) fn legalize_phi(&mut self, phi: InstId) -> Step {
        let wanted = self.rule.input_class(self.editor, phi)?;
        (1..self.editor[phi].explicit_count())
            .step_by(2)
            .try_for_each(|index| self.copy_input(phi, index, wanted, RegFlags::empty()))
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
        let Some(
            read @ RegOperand {
                reg: Reg::Virtual(input),
                ..
            },
        ) = self.editor[inst].reg(index)
        else {
            return Ok(());
        };
        let (at, from) = (
            self.where_input_arrives(inst, index)?,
            self.editor.virtual_class(input)?,
        );
        let (to, copied_part) = match wanted {
            InputClass::OfWholeRegister(class) => (class, None),
            InputClass::OfBitsRead(class) => (class, read.part),
        };
        let constant =
            constant_move(self.editor, inst, index, to).filter(|_| copied_part.is_none());
        let verdict = match constant {
            _ if copied_part.is_none() && from.having(read.part) == Some(to) => InputFix::Kept,
            Some((Some(_), _)) => InputFix::Constant,
            _ => InputFix::Copied,
        };
        self.decide(
            inst,
            SgprFacts::VectorInput {
                verdict,
                input,
                from,
                to,
                block: at.block,
            },
            |Fixer { editor, .. }| {
                let copy = match constant {
                    _ if verdict == InputFix::Kept => return Ok(()),
                    Some((Some((mov, value)), class)) => {
                        editor.compute(at, class, mov, operands![value])
                    }
                    _ => {
                        let mut inputs = operands![RegOperand::read(input).with_part(copied_part)];
                        // Reading EXEC pins the copy to this block, where the right lanes are active.
                        if !to.is(Bank::Sgpr) && !is_undefined(editor, input) {
                            inputs
                                .push(RegOperand::read(reg::EXEC).with(RegFlags::IMPLICIT).into());
                        }
                        editor.compute(
                            at,
                            constant.map_or(to, |(_, narrowed)| narrowed),
                            op::COPY,
                            inputs,
                        )
                    }
                };
                editor.set_operand(
                    inst,
                    index,
                    read.renamed(copy)
                        .with_part(read.part.filter(|_| copied_part.is_none()))
                        .with(flags),
                );
                Ok(())
            },
        )
    }
}

/// For an input that holds a constant: the move that can make it afresh, if any, and the class that trying leaves.
fn constant_move(
    editor: &Editor,
    inst: InstId,
    index: usize,
    to: Class,
) -> Option<(Option<(Opcode, i64)>, Class)> {
    let input = editor[inst].operands[index]
        .as_virtual()
        .filter(|_| to != class::VREG_1)?;
    let def = &editor[editor.def(input.into())?];
    let value = def
        .operands
        .get(1)?
        .as_imm()
        .filter(|_| def.is(Trait::MOVE_IMMEDIATE) && def.is(Trait::CONSTANT_MOVE))?;
    let is_free_in = |mov: Opcode| {
        mov.slot(1).is_some_and(|slot| {
            editor
                .subtarget
                .is_inline_constant(value, slot.free_constants())
        })
    };
    let is_shared = editor.lists().real_uses(editor, input).nth(1).is_some();
    if is_shared && editor.class(input)?.bits() == 32 && !is_free_in(op::S_MOV_B32) {
        return None;
    }
    let moves = [
        op::S_MOV_B32,
        op::V_MOV_B32_e32,
        op::S_MOV_B64,
        op::V_MOV_B64_PSEUDO,
        op::V_ACCVGPR_WRITE_B32_e64,
    ];
    let (mov, class) = moves.into_iter().find_map(|mov| {
        Some((
            mov,
            to.common_subclass(editor.subtarget.operand_class(mov, 0)?)?,
        ))
    })?;
    Some((
        (mov != op::V_ACCVGPR_WRITE_B32_e64 || is_free_in(mov)).then_some((mov, value)),
        class,
    ))
}

/// Whether the register has no definition, or is a copy of an IMPLICIT_DEF.
fn is_undefined(editor: &Editor, input: VReg) -> bool {
    let copied_from = |&def: &InstId| {
        editor.def(
            editor[def]
                .reg(1)
                .filter(|_| editor[def].opcode == op::COPY)?
                .reg,
        )
    };
    // The bound is for broken input, where copies can form a cycle.
    let origin = std::iter::successors(editor.def(input.into()), copied_from)
        .take(editor.vregs.len())
        .last();
    origin.is_none_or(|origin| editor[origin].opcode == op::IMPLICIT_DEF)
}
