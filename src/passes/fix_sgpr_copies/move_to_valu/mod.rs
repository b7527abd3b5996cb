//! Phase 3: rewrites scalar instructions as vector ones.
//!
//! A rewritten instruction has a VGPR result. Each user that cannot read a VGPR is queued in turn, so the
//! move spreads until it reaches vector code. `choose` picks a lowering, and the other files carry them out.

mod arithmetic;
mod choose;
mod conditions;
mod direct;
mod forwarding;
mod halves;
mod logic;
mod packing;
mod physical;

use super::classes::only_forwards;
use super::{Behaviour, Fixer, Lowering, SgprFacts};
use crate::mir::target::{Bank, Class, Opcode, OperandName};
use crate::mir::{InstId, Mention, Operand, Position, Reg, RegOperand, VReg};
use crate::passes::record::{Crash, DecisionId, Step};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Worklist {
    waiting: VecDeque<(InstId, Option<DecisionId>)>,
    /// Buffer and image instructions go last, so that one waterfall loop can serve all their operands.
    deferred: VecDeque<(InstId, Option<DecisionId>)>,
    members: FxHashSet<InstId>,
    /// Calls come last of all, so that one loop can serve all their arguments.
    calls: Vec<physical::Call>,
}

/// The instruction being lowered.
#[derive(Clone, Copy)]
struct Scalar {
    id: InstId,
    opcode: Opcode,
    /// Where its replacement goes.
    at: Position,
}

impl Fixer<'_, '_> {
    pub(super) fn queue(&mut self, inst: InstId) {
        self.queue_because(inst, self.editor.open_decision());
    }

    pub(super) fn queue_because(&mut self, inst: InstId, cause: Option<DecisionId>) {
        let list = &mut self.to_move;
        if self.editor[inst].opcode.is_debug() || !list.members.insert(inst) {
            return;
        }
        match self.editor[inst].signature().position(OperandName::SRSRC) {
            Some(_) => list.deferred.push_back((inst, cause)),
            None => list.waiting.push_back((inst, cause)),
        }
    }

    pub(super) fn move_queued_to_valu(&mut self) -> Step {
        while let Some((id, cause)) = self
            .to_move
            .waiting
            .pop_front()
            .or_else(|| self.to_move.deferred.pop_front())
        {
            self.to_move.members.remove(&id);
            self.editor.focus_on(id);
            let Ok(at) = self.editor.before(id) else {
                continue;
            };
            let scalar = Scalar {
                id,
                opcode: self.editor[id].opcode,
                at,
            };
            let (verdict, vector_opcode) = self.choose_lowering(scalar)?;
            let facts = SgprFacts::MoveToValu {
                verdict,
                opcode: scalar.opcode,
                vector_opcode,
            };
            self.decide_because(cause, id, facts, |fixer| {
                fixer.lower(scalar, verdict, vector_opcode.unwrap_or(scalar.opcode))
            })?;
        }
        self.loop_around_calls()
    }

    /// `with` is the opcode that the lowering is built around.
    fn lower(&mut self, scalar: Scalar, lowering: Lowering, with: Opcode) -> Step {
        match lowering {
            Lowering::Direct | Lowering::ReversedShift => {
                self.lower_directly(scalar, with, lowering == Lowering::ReversedShift)
            }
            Lowering::AddWithoutCarry => self.lower_add(scalar, with),
            Lowering::Carry => self.lower_carry(scalar, with),
            Lowering::ShiftAdd => self.lower_shift_add(scalar, with),
            Lowering::Absolute | Lowering::AbsoluteDifference => self.lower_absolute(scalar),
            Lowering::LongMultiply => self.lower_long_multiply(scalar),
            Lowering::WideningMultiply => self.lower_widening_multiply(scalar, with),
            Lowering::BinaryHalves | Lowering::UnaryHalves => self.split_into_halves(scalar, with),
            Lowering::CountBits => self.lower_count_bits(scalar, with),
            Lowering::FindBit => self.lower_find_bit(scalar, with),
            Lowering::SignExtend => self.lower_sign_extend(scalar),
            Lowering::Xnor => self.lower_xnor(scalar),
            Lowering::WideXnor => self.lower_wide_xnor(scalar),
            Lowering::InvertResult => self.invert_result(scalar, with),
            Lowering::InvertOperand => self.invert_operand(scalar, with),
            Lowering::Pack => self.lower_pack(scalar),
            Lowering::ConvertHighHalf => self.convert_high_half(scalar, with),
            Lowering::Compare => self.lower_compare(scalar, with),
            Lowering::Select => self.lower_select(scalar, with),
            Lowering::SelectIsMask => self.replace_select_with_mask(scalar),
            Lowering::Branch => self.lower_branch(scalar, with),
            Lowering::VectorResult | Lowering::CopyNarrowed => {
                self.give_vector_result(scalar, lowering == Lowering::CopyNarrowed)
            }
            Lowering::CopyRemoved => self.remove_copy(scalar),
            Lowering::CopyWidened => self.widen_copy(scalar),
            Lowering::CopyToPhysical | Lowering::CopyToCall | Lowering::CopyLeftIllegal => {
                self.lower_physical_copy(scalar)
            }
            Lowering::NoVectorForm => self.legalize(scalar.id),
        }
    }

    /// The first `N` operands after the results.
    fn sources<const N: usize>(&self, scalar: Scalar) -> Step<[Operand; N]> {
        let inputs = self.editor[scalar.id]
            .operands
            .get(self.editor[scalar.id].signature().result_count()..)
            .unwrap_or_default();
        inputs
            .first_chunk()
            .copied()
            .ok_or(Crash::UnexpectedOperand)
    }

    fn result_of(&self, scalar: Scalar) -> Step<Reg> {
        Ok(self.editor.reg_operand(scalar.id, 0)?.reg)
    }

    fn vector_result_class(&self, scalar: Scalar) -> Step<Class> {
        self.editor.equivalent(
            self.editor.virtual_class(self.result_of(scalar)?)?,
            Bank::Vgpr,
        )
    }

    /// Like `Editor::compute`, for an instruction that is to be legalised or queued.
    fn emit(
        &mut self,
        scalar: Scalar,
        class: Class,
        opcode: Opcode,
        mut inputs: Vec<Operand>,
    ) -> (InstId, VReg) {
        let result = self.editor.new_reg(class);
        inputs.insert(0, RegOperand::write(result).into());
        (self.editor.build(scalar.at, opcode, inputs), result)
    }

    /// Erases the scalar instruction, legalises what replaces it, and passes the move on to its users.
    fn replace(&mut self, scalar: Scalar, result: VReg, to_legalize: &[InstId]) -> Step {
        self.retire(scalar, result)?;
        for &inst in to_legalize.iter() {
            self.legalize(inst)?;
        }
        self.queue_users(result)
    }

    fn retire(&mut self, scalar: Scalar, successor: impl Into<Reg>) -> Step {
        let old = self.result_of(scalar)?;
        self.editor.erase(scalar.id);
        self.editor.replace_everywhere(old, successor);
        Ok(())
    }

    /// Queues each user that cannot read this register, which is now a vector.
    fn queue_users(&mut self, reg: VReg) -> Step {
        for mention in self.editor.lists().uses(reg).collect::<Vec<_>>() {
            let Some((index, wanted)) = self.class_needed_by(mention) else {
                continue;
            };
            if self.editor.does(Behaviour::NarrowsMovedResults) {
                self.editor.constrain(reg, wanted);
            }
            if wanted.has_vectors() {
                self.match_operand_size(mention.inst, index)?;
            } else {
                self.queue(mention.inst);
            }
        }
        Ok(())
    }

    /// The operand that decides whether a user must follow, and its class.
    /// A copy or PHI can read any bank, so there it is the result.
    fn class_needed_by(&self, user: Mention) -> Option<(usize, Class)> {
        let index = if only_forwards(self.editor[user.inst].opcode) {
            0
        } else {
            user.index()
        };
        Some((index, self.editor.class_wanted(user.inst, index)?))
    }
}
