//! Copies to a physical SGPR, which cannot become a VGPR. What is done depends on who reads it.

use super::Scalar;
use crate::mir::target::PhysReg;
use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::{InstId, Mention, Reg, RegOperand};
use crate::passes::fix_sgpr_copies::classes::channels;
use crate::passes::fix_sgpr_copies::legalize::ScalarOperand;
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, Lowering};
use crate::passes::record::{Crash, DecisionId, Step, operands};

/// A call with arguments that belong in SGPRs, and are in VGPRs.
pub struct Call {
    inst: InstId,
    arguments: Vec<ScalarOperand>,
    cause: Option<DecisionId>,
}

#[derive(Default)]
struct Readers {
    /// One is content with the first lane.
    takes_first_lane: bool,
    arguments: Vec<Mention>,
    has_others: bool,
}

impl Fixer<'_, '_> {
    pub(super) fn choose_for_physical(&self, copy: InstId, sgpr: PhysReg) -> Lowering {
        let readers = self.readers_of(copy, sgpr);
        if !readers.arguments.is_empty() {
            Lowering::CopyToCall
        } else if readers.takes_first_lane {
            Lowering::CopyToPhysical
        } else {
            Lowering::CopyLeftIllegal
        }
    }

    fn readers_of(&self, copy: InstId, sgpr: PhysReg) -> Readers {
        let editor = &*self.editor;
        let mut readers = Readers::default();
        if sgpr == reg::M0 || !editor.does(Behaviour::FollowsPhysicalCopies) {
            readers.takes_first_lane = true;
            return readers;
        }
        let names_it = |operand: RegOperand| operand.reg == Reg::Physical(sgpr);
        for id in editor.following(copy) {
            let inst = &editor[id];
            if inst.opcode == op::SI_CALL_ISEL {
                for (index, operand) in inst.regs() {
                    if names_it(operand) {
                        readers.arguments.push(Mention::new(id, index));
                    }
                }
            } else if inst.opcode == op::SI_RETURN_TO_EPILOG && inst.reg(0).is_some_and(names_it) {
                // Only the first value that is returned gets this treatment.
                readers.takes_first_lane = true;
            } else if inst.reads(sgpr) {
                readers.has_others = true;
            }
            let covers_it = |written: RegOperand| match written.reg {
                Reg::Physical(written) => sgpr
                    .units()
                    .all(|unit| written.units().any(|theirs| theirs == unit)),
                Reg::Virtual(_) => false,
            };
            if inst.outputs().any(|(_, written)| covers_it(written)) {
                break;
            }
        }
        readers
    }

    pub(super) fn lower_physical_copy(&mut self, scalar: Scalar) -> Step {
        let Reg::Physical(sgpr) = self.result_of(scalar)? else {
            return Err(Crash::UnexpectedOperand);
        };
        let source = self.editor.reg_operand(scalar.id, 1)?;
        let readers = self.readers_of(scalar.id, sgpr);
        for &argument in &readers.arguments {
            self.editor
                .set_reg(argument.inst, argument.index(), source.reg);
            self.defer_argument(argument, sgpr);
        }
        if readers.takes_first_lane {
            self.copy_first_lane(scalar, sgpr, source)?;
        }
        let is_served = readers.takes_first_lane || !readers.arguments.is_empty();
        if is_served && !readers.has_others {
            self.editor.erase(scalar.id);
        }
        Ok(())
    }

    /// The SGPR gets the first lane, whatever the others hold.
    fn copy_first_lane(&mut self, scalar: Scalar, sgpr: PhysReg, source: RegOperand) -> Step {
        let editor = &mut *self.editor;
        let written = RegOperand::write(sgpr);
        let count = editor.class(sgpr).map_or(1, |class| class.bits() / 32);
        if !editor.does(Behaviour::ReadfirstlaneAvoidsM0) {
            editor.build(
                scalar.at,
                op::V_READFIRSTLANE_B32,
                operands![written, source],
            );
        } else if count <= 1 || !editor.does(Behaviour::FollowsPhysicalCopies) {
            let first_lane = editor.compute(
                scalar.at,
                class::SREG_32_XM0,
                op::V_READFIRSTLANE_B32,
                operands![source],
            );
            editor.build(scalar.at, op::COPY, operands![written, first_lane]);
        } else {
            let mut sequence = operands![written];
            for channel in 0..count {
                let part = channels(channel, 1)?;
                let piece = operands![RegOperand::read(source.reg).with_part(part)];
                let first_lane = editor.compute(
                    scalar.at,
                    class::SREG_32_XM0,
                    op::V_READFIRSTLANE_B32,
                    piece,
                );
                sequence.extend(operands![first_lane, part]);
            }
            editor.build(scalar.at, op::REG_SEQUENCE, sequence);
        }
        Ok(())
    }

    fn defer_argument(&mut self, at: Mention, sgpr: PhysReg) {
        let argument = ScalarOperand {
            index: at.index(),
            passed_in: Some(sgpr),
        };
        let calls = &mut self.to_move.calls;
        match calls.iter_mut().find(|call| call.inst == at.inst) {
            Some(call) => call.arguments.push(argument),
            None => calls.push(Call {
                inst: at.inst,
                arguments: vec![argument],
                cause: self.editor.open_decision(),
            }),
        }
    }

    pub(super) fn loop_around_calls(&mut self) -> Step {
        for call in std::mem::take(&mut self.to_move.calls) {
            self.editor.focus_on(call.inst);
            let waterfall = self.editor.next_decision();
            self.loop_around_call(call.inst, &call.arguments)?;
            self.editor.set_cause(waterfall, call.cause);
        }
        Ok(())
    }
}
