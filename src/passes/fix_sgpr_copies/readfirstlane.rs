//! Phase 4: a copy that kept its chain scalar becomes a read of the first active lane.

use super::classes::channels;
use super::{Behaviour, Fixer, LaneRead, SgprFacts};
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
        let result = self.editor.reg_operand(copy, 0)?.reg;
        let read = self.editor.reg_operand(copy, 1)?;
        let source = RegOperand::read(read.reg).with_part(read.part);
        let bits = self.editor.class_read(source)?.bits();
        let verdict = match bits {
            16 if self.editor.does(Behaviour::MatchesOperandSizes) => LaneRead::Widened,
            16 | 32 => LaneRead::OneRead,
            _ => LaneRead::ReadPerChannel,
        };
        let facts = SgprFacts::Readfirstlane {
            verdict,
            source: source.reg,
            bits,
        };
        self.decide_because(score, copy, facts, |fixer| {
            if fixer.editor.does(Behaviour::ReadfirstlaneAvoidsM0) {
                fixer.editor.constrain(result, class::SREG_32_XM0);
            }
            match verdict {
                LaneRead::OneRead if bits == 16 => {
                    fixer.read_one_channel(at, result, source.with_part(None))
                }
                LaneRead::OneRead => fixer.read_one_channel(at, result, source),
                LaneRead::Widened => {
                    if let Reg::Virtual(result) = result {
                        fixer.editor.set_class(result, class::SREG_32_XM0);
                    }
                    let wide = fixer.widen_to_32_bits(at, class::VGPR_32, source);
                    fixer.read_one_channel(at, result, RegOperand::read(wide));
                }
                LaneRead::ReadPerChannel => {
                    fixer.read_each_channel(at, result, source, bits / 32)?
                }
            }
            fixer.editor.erase(copy);
            Ok(())
        })
    }

    fn read_each_channel(
        &mut self,
        at: Position,
        result: Reg,
        source: RegOperand,
        count: u32,
    ) -> Step {
        let scalar_class = if self.editor.does(Behaviour::ReadfirstlaneAvoidsM0) {
            class::SREG_32_XM0
        } else {
            class::SREG_32
        };
        let mut sequence = operands![RegOperand::write(result)];
        for channel in 0..count {
            let part = channels(channel, 1)?;
            let piece = self.extract(at, source.into(), part, class::VGPR_32)?;
            let scalar =
                self.editor
                    .compute(at, scalar_class, op::V_READFIRSTLANE_B32, vec![piece]);
            sequence.extend(operands![scalar, part]);
        }
        self.editor.build(at, op::REG_SEQUENCE, sequence);
        Ok(())
    }

    /// The instruction cannot read AGPRs, so a source that may be in either bank is narrowed to VGPRs.
    pub(super) fn read_one_channel(&mut self, at: Position, result: Reg, source: RegOperand) {
        let editor = &mut *self.editor;
        editor.build(
            at,
            op::V_READFIRSTLANE_B32,
            operands![RegOperand::write(result), source],
        );
        if editor.does(Behaviour::NarrowsReadfirstlaneSources)
            && let Some(readable) = editor.subtarget.operand_class(op::V_READFIRSTLANE_B32, 1)
            && let Some(class) = editor.class(source.reg)
            && let Some(narrowed) = class.with_part_in(source.part, readable, editor.llvm())
        {
            editor.constrain(source.reg, narrowed);
        }
    }
}
