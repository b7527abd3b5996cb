//! Before gfx10, `V_WRITELANE_B32` may read only one SGPR besides M0.

use super::{Fixer, LaneWrite, SgprFacts};
use crate::mir::target::amdgpu::{op, reg};
use crate::mir::target::{Bank, FreeConstants, Trait};
use crate::mir::{InstId, Reg, RegOperand};
use crate::passes::record::{Step, operands};

const VALUE: usize = 1;
const LANE: usize = 2;

impl Fixer<'_, '_> {
    pub(super) fn fix_writelane(&mut self, inst: InstId) -> Step {
        let editor = &*self.editor;
        let sgpr_at = |index| {
            editor[inst].reg(index).filter(|read| {
                editor.is_in(read.reg, Bank::Sgpr) && read.reg != Reg::Physical(reg::M0)
            })
        };
        let facts = |verdict| SgprFacts::Writelane { verdict };
        let has_wide_bus = editor.subtarget.constant_bus_limit(op::V_WRITELANE_B32) > 1;
        let (false, Some(value), Some(lane)) = (has_wide_bus, sgpr_at(VALUE), sgpr_at(LANE)) else {
            self.editor.note(
                inst,
                facts(if has_wide_bus {
                    LaneWrite::WideBus
                } else {
                    LaneWrite::AtMostOneSgpr
                }),
            );
            return Ok(());
        };

        let inlined = [(VALUE, value), (LANE, lane)]
            .into_iter()
            .find_map(|(index, read)| Some((index, self.free_constant_in(read)?)));
        self.decide(
            inst,
            facts(if inlined.is_some() {
                LaneWrite::Inlined
            } else {
                LaneWrite::ThroughM0
            }),
            |fixer| {
                match inlined {
                    Some((index, constant)) => fixer.editor.set_operand(inst, index, constant),
                    None => {
                        fixer.editor.build(
                            fixer.editor.before(inst)?,
                            op::COPY,
                            operands![RegOperand::write(reg::M0), lane],
                        );
                        fixer.editor.set_operand(inst, LANE, reg::M0);
                    }
                }
                Ok(())
            },
        )
    }

    fn free_constant_in(&self, read: RegOperand) -> Option<i64> {
        let def = &self.editor[self.editor.def(read.reg)?];
        let constant = def
            .operands
            .get(1)?
            .as_imm()
            .filter(|_| def.is(Trait::PLAIN_MOVE))?;
        (def.reg(0)?.part == read.part
            && self
                .editor
                .subtarget
                .is_inline_constant(constant, FreeConstants::B64))
        .then_some(constant)
    }
}
