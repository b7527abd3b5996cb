//! The two ends of a waterfall loop: the header picks the lanes for one trip, and the bottom switches them off.

use super::ScalarOperand;
use crate::mir::target::amdgpu::{class, feature, op};
use crate::mir::target::{Bank, Class};
use crate::mir::{BlockId, Constraint, InstId, Position, RegFlags, RegOperand, Text, VReg};
use crate::passes::fix_sgpr_copies::Behaviour;
use crate::passes::fix_sgpr_copies::classes::channels;
use crate::passes::record::{Crash, Editor, Step, operands};

pub struct LanePicker {
    /// Where the next read of a lane goes: in the header, above any compare that writes EXEC.
    at: Position,
    bottom: Position,
    style: Style,
}

enum Style {
    /// Compares give masks, and one instruction then narrows EXEC to the lanes that are in all of them.
    Masks { matching: Option<VReg> },
    /// Compares narrow EXEC themselves, and a PHI carries the lanes that are still to do.
    WritesExec { to_do: VReg, left_over: VReg },
}

impl LanePicker {
    pub fn begin(
        editor: &mut Editor,
        entry: BlockId,
        header: BlockId,
        middle: BlockId,
    ) -> LanePicker {
        let end_of = |block| Position {
            block,
            before: None,
        };
        let masks = editor.lane_masks();
        let can_write_exec = editor.subtarget.has(feature::NO_SDST_CMPX)
            && editor.subtarget.can_encode(masks.and_not_writing_exec);
        let mut style = Style::Masks { matching: None };
        if can_write_exec && editor.does(Behaviour::LoopsWriteExec) {
            let mask_class = editor.subtarget.lane_mask_class();
            let to_do = editor.new_reg(mask_class);
            let left_over = editor.add_reg(Constraint::Class(mask_class), Text::EMPTY, Some(to_do));
            let at_first =
                editor.compute(end_of(entry), mask_class, masks.mov, operands![masks.exec]);
            let phi = operands![RegOperand::write(to_do), at_first, entry, left_over, middle];
            editor.build(end_of(header), op::PHI, phi);
            style = Style::WritesExec { to_do, left_over };
        }
        LanePicker {
            at: end_of(header),
            bottom: end_of(middle),
            style,
        }
    }

    /// Gives the operand the first lane's value, and leaves out the lanes that hold another.
    pub fn make_scalar(
        &mut self,
        editor: &mut Editor,
        inst: InstId,
        scalar: ScalarOperand,
    ) -> Step {
        let operand = editor.reg_operand(inst, scalar.index)?;
        let class = editor.virtual_class(operand.reg)?;
        let first_lane = match class.bits() {
            32 => self.pick_one_channel(editor, RegOperand::read(operand.reg), class)?,
            _ => self.pick_pairs(editor, operand, class)?,
        };
        let mut operand = operand.renamed(first_lane);
        if let Some(sgpr) = scalar.passed_in {
            editor.build(
                editor.before(inst)?,
                op::COPY,
                operands![RegOperand::write(sgpr), first_lane],
            );
            operand = operand.renamed(sgpr);
        }
        editor.set_operand(inst, scalar.index, operand.with(RegFlags::KILLED));
        Ok(())
    }

    fn pick_one_channel(
        &mut self,
        editor: &mut Editor,
        mut vector: RegOperand,
        class: Class,
    ) -> Step<VReg> {
        if editor.does(Behaviour::LoopsReadOnlyVgprs) && class.has_agprs() {
            let readable = class
                .common_subclass(class::VGPR_32, editor.llvm())
                .ok_or(Crash::NoEquivalent(class))?;
            vector =
                RegOperand::read(editor.compute(self.at, readable, op::COPY, operands![vector]));
        }
        let first = self.read_first_lane(editor, vector);
        self.require_equal(editor, 32, first, vector);
        Ok(first)
    }

    /// Wider values are compared 64 bits at a time.
    fn pick_pairs(&mut self, editor: &mut Editor, operand: RegOperand, class: Class) -> Step<VReg> {
        let whole = RegOperand::read(operand.reg);
        let piece = |first, count| {
            Ok(whole
                .with(operand.flags & RegFlags::UNDEF)
                .with_part(channels(first, count)?))
        };
        let mut sequence = Vec::new();
        for channel in (0..class.bits() / 32).step_by(2) {
            let mut halves = Vec::new();
            for half in 0..2 {
                let first = self.read_first_lane(editor, piece(channel + half, 1)?);
                halves.extend(operands![first, channels(half, 1)?]);
                sequence.extend(operands![first, channels(channel + half, 1)?]);
            }
            let pair = editor.compute(self.at, class::SGPR_64, op::REG_SEQUENCE, halves);
            let vector = if class.bits() == 64 {
                whole
            } else {
                piece(channel, 2)?
            };
            self.require_equal(editor, 64, pair, vector);
        }
        Ok(editor.compute(
            self.at,
            editor.equivalent(class, Bank::Sgpr)?,
            op::REG_SEQUENCE,
            sequence,
        ))
    }

    fn read_first_lane(&self, editor: &mut Editor, vector: RegOperand) -> VReg {
        let class = if editor.does(Behaviour::ReadfirstlaneAvoidsM0) {
            class::SREG_32_XM0
        } else {
            class::SGPR_32
        };
        editor.compute(self.at, class, op::V_READFIRSTLANE_B32, operands![vector])
    }

    fn require_equal(&mut self, editor: &mut Editor, bits: u32, scalar: VReg, vector: RegOperand) {
        let (to_mask, to_exec) = match bits {
            32 => (op::V_CMP_EQ_U32_e64, op::V_CMPX_EQ_U32_nosdst_e32_term),
            _ => (op::V_CMP_EQ_U64_e64, op::V_CMPX_EQ_U64_nosdst_e32_term),
        };
        let inputs = operands![scalar, vector];
        match &mut self.style {
            Style::Masks { matching } => {
                let mask_class = editor.subtarget.lane_mask_class();
                let mut equal = editor.compute(self.at, mask_class, to_mask, inputs);
                if let Some(earlier) = *matching {
                    equal = editor.compute(
                        self.at,
                        mask_class,
                        editor.lane_masks().and,
                        operands![earlier, equal],
                    );
                }
                *matching = Some(equal);
            }
            Style::WritesExec { .. } => {
                let compare = editor.build(
                    Position {
                        before: None,
                        ..self.at
                    },
                    to_exec,
                    inputs,
                );
                self.at.before.get_or_insert(compare);
            }
        }
    }

    pub fn finish(self, editor: &mut Editor) -> Step {
        let masks = editor.lane_masks();
        match self.style {
            Style::Masks { matching } => {
                let matching = matching.ok_or(Crash::UnexpectedOperand)?;
                let mask_class = Constraint::Class(editor.subtarget.lane_mask_class());
                let to_do = editor.add_reg(mask_class, Text::EMPTY, Some(matching));
                let last_read = RegOperand::read(matching).with(RegFlags::KILLED);
                editor.build(
                    self.at,
                    masks.and_saving_exec,
                    operands![RegOperand::write(to_do), last_read],
                );
                editor.build(
                    self.bottom,
                    masks.xor_terminator,
                    operands![RegOperand::write(masks.exec), masks.exec, to_do],
                );
            }
            Style::WritesExec { to_do, left_over } => {
                editor.build(
                    self.bottom,
                    masks.and_not_writing_exec,
                    operands![RegOperand::write(left_over), to_do],
                );
            }
        }
        editor.build(self.bottom, op::SI_WATERFALL_LOOP, operands![self.at.block]);
        Ok(())
    }
}
