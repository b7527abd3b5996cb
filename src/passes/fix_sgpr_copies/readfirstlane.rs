//! Phase 4: a copy that kept its chain scalar becomes a read of the first active lane.

use super::classes::channels;
use super::{Fixer, LaneRead, SgprFacts};
use crate::mir::target::amdgpu::{class, op};
use crate::mir::{InstId, Position, Reg, RegOperand};
use crate::passes::record::{DecisionId, Step, operands};

impl Fixer<'_, '_> {
    pub(super) fn read_first_lane(&mut self, copy: InstId, score: Option<DecisionId>) -> Step {
        // A special case may have dealt with a PHI's copy since it was scored.
        let Ok(at) = self.editor.before(copy) else {
            return Ok(());
        };
        self.editor.focus_on(copy);
        let (result, read) = (
            self.editor.reg_operand(copy, 0)?.reg,
            self.editor.reg_operand(copy, 1)?,
        );
        let source = RegOperand::read(read.reg).with_part(read.part);
        let bits = self.editor.class_read(source)?.bits();
        let verdict = match bits {
            16 => LaneRead::Widened,
            32 => LaneRead::OneRead,
            _ => LaneRead::ReadPerChannel,
        };
        self.decide_because(
            score,
            copy,
            SgprFacts::Readfirstlane {
                verdict,
                source: source.reg,
                bits,
            },
            |fixer| {
                // V_READFIRSTLANE_B32 cannot write M0.
                fixer.editor.constrain(result, class::SREG_32_XM0);
                match verdict {
                    LaneRead::OneRead => fixer.read_one_channel(at, result, source),
                    LaneRead::Widened => {
                        result
                            .as_virtual()
                            .into_iter()
                            .for_each(|result| fixer.editor.set_class(result, class::SREG_32_XM0));
                        let wide = fixer.widen_to_32_bits(at, class::VGPR_32, source);
                        fixer.read_one_channel(at, result, RegOperand::read(wide));
                    }
                    LaneRead::ReadPerChannel => {
                        let mut sequence = operands![RegOperand::write(result)];
                        for channel in 0..bits / 32 {
                            let part = channels(channel, 1)?;
                            let piece = fixer.extract(at, source.into(), part, class::VGPR_32)?;
                            let scalar = fixer.editor.compute(
                                at,
                                class::SREG_32_XM0,
                                op::V_READFIRSTLANE_B32,
                                vec![piece],
                            );
                            sequence.extend(operands![scalar, part]);
                        }
                        fixer.editor.build(at, op::REG_SEQUENCE, sequence);
                    }
                }
                fixer.editor.erase(copy);
                Ok(())
            },
        )
    }

    /// The instruction cannot read AGPRs, so a source that may be in either bank is narrowed to VGPRs.
    pub(super) fn read_one_channel(&mut self, at: Position, result: Reg, source: RegOperand) {
        self.editor.build(
            at,
            op::V_READFIRSTLANE_B32,
            operands![RegOperand::write(result), source],
        );
        let readable = self
            .editor
            .subtarget
            .operand_class(op::V_READFIRSTLANE_B32, 1);
        if let Some(narrowed) = readable.and_then(|readable| {
            self.editor
                .class(source.reg)?
                .with_part_in(source.part, readable)
        }) {
            self.editor.constrain(source.reg, narrowed);
        }
    }
}
