//! Makes an instruction's operands legal again after one of them has changed bank.

mod buffer;
mod constants;
mod inputs;
mod lane_picker;
mod legality;
mod scalar_operands;
mod true16;
mod valu;
mod waterfall;

pub use waterfall::ScalarOperand;

use super::{Behaviour, Fixer, OperandFix, SgprFacts};
use crate::mir::InstId;
use crate::mir::target::Trait;
use crate::mir::target::amdgpu::op;
use crate::passes::record::Step;

impl Fixer<'_, '_> {
    pub(super) fn legalize(&mut self, inst: InstId) -> Step {
        if self.editor.does(Behaviour::MatchesSizesEverywhere) {
            self.match_operand_sizes(inst)?;
        }
        let opcode = self.editor[inst].opcode;
        let is = |wanted| self.editor[inst].is(wanted);
        match opcode {
            _ if is(Trait::VOP2) || is(Trait::VOPC) => self.legalize_vop2(inst),
            _ if is(Trait::VOP3) => self.legalize_vop3(inst),
            _ if is(Trait::SMEM) => self.legalize_scalar_load(inst),
            _ if is(Trait::FLAT) => self.legalize_flat(inst),
            op::PHI => self.legalize_phi(inst),
            op::REG_SEQUENCE => self.legalize_sequence(inst),
            op::INSERT_SUBREG => self.legalize_insert(inst),
            op::SI_CALL_ISEL => self.legalize_call(inst),
            _ if scalar_operands::reads_only_scalars(opcode) => self.read_all_into_sgprs(inst),
            _ => self.legalize_descriptors(inst),
        }
    }

    /// Makes a decision about one operand.
    fn fix_operand(
        &mut self,
        inst: InstId,
        index: usize,
        verdict: OperandFix,
        act: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let opcode = self.editor[inst].opcode;
        let operand = self.editor[inst].signature().operand_name(index);
        let value = self.editor[inst].reg(index).map(|operand| operand.reg);
        let bus_limit = self.editor.subtarget.constant_bus_limit(opcode);
        self.decide(
            inst,
            SgprFacts::Legalize {
                verdict,
                opcode,
                operand,
                value,
                bus_limit,
            },
            act,
        )
    }
}
