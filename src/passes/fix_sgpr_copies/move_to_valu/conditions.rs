//! A scalar condition is the one bit SCC. A vector condition is a mask with a bit for each lane.
//! So a compare takes its selects and branches with it.

use super::Scalar;
use super::direct::with_modifiers;
use crate::mir::target::amdgpu::{op, reg};
use crate::mir::target::{FreeConstants, Opcode, OperandName, PhysReg};
use crate::mir::{InstId, Mention, Reg, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, SccFix, SgprFacts};
use crate::passes::record::{Step, operands};

const SCC: Reg = Reg::Physical(reg::SCC);

impl Fixer<'_, '_> {
    pub(super) fn lower_compare(&mut self, scalar: Scalar, twin: Opcode) -> Step {
        let mask = self.editor.new_reg(self.editor.subtarget.lane_mask_class());
        let mut operands = operands![RegOperand::write(mask)];
        operands.extend(with_modifiers(
            twin.under(self.editor.llvm()),
            &self.sources::<2>(scalar)?,
        ));
        let compare = self.build_with_flags(scalar, twin, operands);
        if self.editor[compare]
            .signature()
            .slots()
            .any(|slot| slot.free_constants() == FreeConstants::F16)
        {
            self.match_operand_sizes(compare)?;
        }
        self.legalize(compare)?;
        self.bring_scc_readers(scalar.id, Some(mask))?;
        self.editor.erase(scalar.id);
        Ok(())
    }

    pub(super) fn lower_select(&mut self, scalar: Scalar, twin: Opcode) -> Step {
        let [yes, no] = self.sources(scalar)?;
        let condition = self.editor.reg_operand(scalar.id, 3)?;
        if self.selects_its_own_mask(scalar)? {
            for mention in self.editor.mentions(self.result_of(scalar)?) {
                if self.is_condition(mention) {
                    self.editor
                        .set_reg(mention.inst, mention.index(), condition.reg);
                }
            }
        }
        let mask = if condition.reg == SCC {
            self.mask_from_scc(scalar, condition).into()
        } else {
            condition.reg
        };
        let inputs = if twin == op::V_CNDMASK_B32_e64 {
            operands![0, no, 0, yes, mask]
        } else {
            operands![no, yes, mask]
        };
        let (select, result) = self.emit(scalar, self.vector_result_class(scalar)?, twin, inputs);
        self.replace(scalar, result, &[select])
    }

    /// The mask that was copied into SCC if there is one, and otherwise SCC spread over every lane.
    fn mask_from_scc(&mut self, scalar: Scalar, condition: RegOperand) -> VReg {
        let editor = &mut *self.editor;
        let writer = editor
            .preceding(scalar.id)
            .map(|inst| &editor[inst])
            .find(|inst| inst.writes(reg::SCC));
        let copied = writer
            .filter(|writer| writer.opcode == op::COPY && writer.result() == Some(SCC))
            .and_then(|copy| copy.reg(1));
        let mask_class = editor.subtarget.lane_mask_class();
        if let Some(source) = copied {
            return editor.compute(scalar.at, mask_class, op::COPY, operands![source.reg]);
        }
        let (spread, mask) = self.emit(
            scalar,
            mask_class,
            self.editor.lane_masks().select,
            operands![-1, 0],
        );
        self.editor.set_operand(
            spread,
            3,
            RegOperand::read(SCC).with(RegFlags::IMPLICIT | (condition.flags & RegFlags::UNDEF)),
        );
        mask
    }

    /// A mask equals a choice of all ones or zero only where it is read as a mask. Older versions do not ask.
    pub(super) fn mask_serves_all_users(&self, scalar: Scalar) -> Step<bool> {
        if !self.editor.does(Behaviour::MasksReplaceOnlyConditions) {
            return Ok(true);
        }
        let result = self.result_of(scalar)?;
        let mut mentions = self.editor.mentions(result).into_iter();
        Ok(mentions.all(|at| {
            at.inst == scalar.id || self.editor[at.inst].opcode.is_debug() || self.is_condition(at)
        }))
    }

    fn is_condition(&self, at: Mention) -> bool {
        let user = &self.editor[at.inst];
        let selects = matches!(
            user.opcode,
            op::V_CNDMASK_B16_fake16_e32
                | op::V_CNDMASK_B16_fake16_e64
                | op::V_CNDMASK_B16_t16_e32
                | op::V_CNDMASK_B16_t16_e64
                | op::V_CNDMASK_B32_e32
                | op::V_CNDMASK_B32_e64
                | op::V_CNDMASK_B64_PSEUDO
        );
        selects
            && (user.operands[at.index()].is_implicit()
                || user.signature().operand_name(at.index()) == OperandName::SRC2)
    }

    pub(super) fn replace_select_with_mask(&mut self, scalar: Scalar) -> Step {
        self.retire(scalar, self.editor.reg_operand(scalar.id, 3)?.reg)
    }

    /// The branch tests VCC for any set bit, so the bits of inactive lanes are cleared first.
    pub(super) fn lower_branch(&mut self, scalar: Scalar, twin: Opcode) -> Step {
        let masks = self.editor.lane_masks();
        let condition = self.editor.reg_operand(scalar.id, 1)?.reg;
        let mask = if condition == SCC {
            masks.vcc.into()
        } else {
            condition
        };
        self.editor.build(
            scalar.at,
            masks.and,
            operands![RegOperand::write(masks.vcc), masks.exec, mask],
        );
        self.build_with_flags(scalar, twin, self.sources::<1>(scalar)?.to_vec());
        self.editor.erase(scalar.id);
        Ok(())
    }

    /// Queues what reads the SCC that `writer` sets. `mask` is where a compare has put its result instead.
    pub(super) fn bring_scc_readers(&mut self, writer: InstId, mask: Option<VReg>) -> Step {
        let mut next = self.editor.next(writer);
        while let Some(inst) = next {
            next = self
                .editor
                .next(inst)
                .filter(|_| !self.editor[inst].writes(reg::SCC));
            let Some((index, _)) = self.editor[inst].inputs().find(|(_, read)| read.reg == SCC)
            else {
                continue;
            };
            let verdict = if self.editor[inst].opcode == op::COPY {
                SccFix::CopyRemoved
            } else {
                SccFix::ReaderFollows
            };
            self.decide(inst, SgprFacts::SccLink { verdict }, |fixer| {
                if verdict == SccFix::CopyRemoved {
                    let copy = fixer.editor.reg_operand(inst, 0)?.reg;
                    fixer.editor.erase(inst);
                    fixer
                        .editor
                        .replace_everywhere(copy, mask.map_or(PhysReg::NONE.into(), Reg::from));
                } else {
                    if let Some(mask) = mask {
                        fixer.editor.set_reg(inst, index, mask);
                    }
                    fixer.queue(inst);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Queues what sets the carry for `reader`, unless it has moved already and so writes VCC.
    pub(super) fn bring_scc_writer(&mut self, reader: InstId) -> Step {
        let editor = &*self.editor;
        let mut since_vcc = editor
            .preceding(reader)
            .take_while(|&inst| !editor[inst].clobbers(reg::VCC));
        let Some(writer) = since_vcc.find(|&inst| editor[inst].writes(reg::SCC)) else {
            return Ok(());
        };
        drop(since_vcc);
        self.decide(
            writer,
            SgprFacts::SccLink {
                verdict: SccFix::WriterFollows,
            },
            |fixer| {
                fixer.queue(writer);
                Ok(())
            },
        )
    }
}
