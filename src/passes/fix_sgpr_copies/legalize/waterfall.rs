//! The waterfall loop: the last resort for a scalar operand whose value differs from lane to lane.
//!
//! Each trip reads the first remaining lane's value, runs the instruction for all lanes that share it,
//! and switches those lanes off.

use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::target::{Bank, Opcode};
use crate::mir::{
    BlockId, Constraint, InstId, Operand, Position, Reg, RegFlags, RegOperand, Successors, Text,
    VReg,
};
use crate::passes::fix_sgpr_copies::classes::channels;
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, Looped, SgprFacts};
use crate::passes::record::{Crash, Editor, Step, operands};

/// The instructions that go inside the loop, with the one that needs it among them.
#[derive(Clone, Copy)]
struct Body {
    first: InstId,
    last: InstId,
}

impl Fixer<'_, '_> {
    pub(super) fn waterfall(&mut self, inst: InstId, indices: &[usize]) -> Step {
        self.loop_around(
            inst,
            indices,
            Body {
                first: inst,
                last: inst,
            },
        )
    }

    /// The loop takes in the whole call sequence, since the arguments and results are in physical registers.
    pub(super) fn legalize_call(&mut self, call: InstId) -> Step {
        if !self.is_vector(call, 0) {
            return Ok(());
        }
        let editor = &*self.editor;
        let first = editor
            .preceding(call)
            .find(|&inst| editor[inst].opcode == op::ADJCALLSTACKUP)
            .ok_or(Crash::NoCallFrame)?;
        let end = editor
            .following(call)
            .find(|&inst| editor[inst].opcode == op::ADJCALLSTACKDOWN)
            .ok_or(Crash::NoCallFrame)?;
        let is_returned = |read: RegOperand| {
            editor[call]
                .outputs()
                .any(|(_, output)| output.reg == read.reg)
        };
        let copies_result = |&inst: &InstId| {
            editor[inst].opcode == op::COPY && editor[inst].reg(1).is_some_and(is_returned)
        };
        let last = editor
            .following(end)
            .take_while(copies_result)
            .last()
            .unwrap_or(end);
        self.loop_around(call, &[0], Body { first, last })
    }

    fn loop_around(&mut self, inst: InstId, indices: &[usize], body: Body) -> Step {
        let (opcode, saves_scc) = (self.editor[inst].opcode, is_scc_live(self.editor, inst));
        let operand = self.editor[inst].signature().operand_name(indices[0]);
        let value = self.editor.reg_operand(inst, indices[0])?.reg;
        let second_value = indices
            .get(1)
            .and_then(|&index| self.editor[inst].reg(index))
            .map(|read| read.reg);
        let facts = SgprFacts::Waterfall {
            verdict: Looped::Looped,
            opcode,
            operand,
            value,
            second_value,
            saves_scc,
        };
        self.decide(inst, facts, |fixer| {
            let editor = &mut *fixer.editor;
            let (ahead, masks, mask_class) = (
                editor.before(body.first)?,
                editor.lane_masks(),
                editor.subtarget.lane_mask_class(),
            );
            let saved_scc = saves_scc
                .then(|| editor.compute(ahead, class::SREG_32, op::S_CSELECT_B32, operands![1, 0]));
            let all_lanes = editor.compute(ahead, mask_class, masks.mov, operands![masks.exec]);
            clear_kills_in_loop(editor, body.first, inst);

            let [header, middle, rest] = fixer.split_into_loop(ahead.block, body);
            let editor = &mut *fixer.editor;
            let mut picker = LanePicker {
                at: Position {
                    block: header,
                    before: None,
                },
                matching: None,
            };
            indices
                .iter()
                .try_for_each(|&index| picker.make_scalar(editor, inst, index))?;
            let matching = picker.matching.ok_or(Crash::UnexpectedOperand)?;
            let remaining =
                editor.add_reg(Constraint::Class(mask_class), Text::EMPTY, Some(matching));
            editor.build(
                picker.at,
                masks.and_saving_exec,
                operands![RegOperand::write(remaining), killed(matching)],
            );

            let bottom = Position {
                block: middle,
                before: None,
            };
            editor.build(
                bottom,
                masks.xor_terminator,
                operands![RegOperand::write(masks.exec), masks.exec, remaining],
            );
            editor.build(bottom, op::SI_WATERFALL_LOOP, operands![header]);

            let after = Position {
                block: rest,
                before: editor.insts_of(rest).next(),
            };
            if let Some(saved) = saved_scc {
                editor.build(after, op::S_CMP_LG_U32, operands![killed(saved), 0]);
            }
            editor.build(
                after,
                masks.mov,
                operands![RegOperand::write(masks.exec), all_lanes],
            );
            Ok(())
        })
    }

    /// block → header → middle → rest, with an edge from middle back to header.
    fn split_into_loop(&mut self, block: BlockId, body: Body) -> [BlockId; 3] {
        let editor = &mut *self.editor;
        let header = editor.new_block_after(block);
        let middle = editor.new_block_after(header);
        let rest = editor.new_block_after(middle);
        editor
            .next(body.last)
            .into_iter()
            .for_each(|follower| editor.move_tail(follower, rest));
        editor.move_tail(body.first, middle);

        let exits: Vec<_> = editor.successors(block).collect();
        editor.set_successors(rest, editor[block].successors.clone());
        for (from, targets) in [
            (block, &[header][..]),
            (header, &[middle]),
            (middle, &[header, rest]),
        ] {
            editor.set_successors(
                from,
                Successors {
                    edges: targets.iter().map(|&target| (target, None)).collect(),
                    are_stated: true,
                },
            );
        }
        for (child, parent) in [(header, block), (middle, header), (rest, middle)] {
            self.dominators.set_parent(child, parent);
        }
        for exit in exits {
            let phis: Vec<_> = editor
                .insts_of(exit)
                .take_while(|&inst| editor[inst].opcode == op::PHI)
                .collect();
            for phi in phis {
                while let Some(index) = editor[phi]
                    .operands
                    .iter()
                    .position(|&operand| operand == Operand::Block(block))
                {
                    editor.set_operand(phi, index, rest);
                }
            }
            if exit != block && self.dominators.dominates(block, exit) {
                self.dominators.set_parent(exit, rest);
            }
        }
        [header, middle, rest]
    }
}

/// Fills the loop's header.
struct LanePicker {
    at: Position,
    /// The lanes that agree with the first one on everything compared so far.
    matching: Option<VReg>,
}

impl LanePicker {
    fn make_scalar(&mut self, editor: &mut Editor, inst: InstId, index: usize) -> Step {
        let operand = editor.reg_operand(inst, index)?;
        let (whole, class) = (
            RegOperand::read(operand.reg),
            editor.virtual_class(operand.reg)?,
        );
        let channel_class = if editor.does(Behaviour::ReadfirstlaneAvoidsM0) {
            class::SREG_32_XM0
        } else {
            class::SGPR_32
        };
        let scalar = match class.bits() / 32 {
            1 => {
                let first = editor.compute(
                    self.at,
                    channel_class,
                    op::V_READFIRSTLANE_B32,
                    operands![whole],
                );
                self.require(editor, op::V_CMP_EQ_U32_e64, operands![first, whole]);
                first
            }
            count => {
                let piece = |first, width| {
                    Ok(whole
                        .with(operand.flags & RegFlags::UNDEF)
                        .with_part(channels(first, width)?))
                };
                let mut sequence = Vec::new();
                for channel in (0..count).step_by(2) {
                    let mut pair = Vec::new();
                    for half in 0..2 {
                        let first = editor.compute(
                            self.at,
                            channel_class,
                            op::V_READFIRSTLANE_B32,
                            operands![piece(channel + half, 1)?],
                        );
                        pair.extend(operands![first, channels(half, 1)?]);
                        sequence.extend(operands![first, channels(channel + half, 1)?]);
                    }
                    let pair = editor.compute(self.at, class::SGPR_64, op::REG_SEQUENCE, pair);
                    self.require(
                        editor,
                        op::V_CMP_EQ_U64_e64,
                        operands![
                            pair,
                            if count == 2 {
                                whole
                            } else {
                                piece(channel, 2)?
                            }
                        ],
                    );
                }
                editor.compute(
                    self.at,
                    editor.equivalent(class, Bank::Sgpr)?,
                    op::REG_SEQUENCE,
                    sequence,
                )
            }
        };
        editor.set_operand(inst, index, operand.renamed(scalar).with(RegFlags::KILLED));
        Ok(())
    }

    fn require(&mut self, editor: &mut Editor, compare: Opcode, inputs: Vec<Operand>) {
        let mask_class = editor.subtarget.lane_mask_class();
        let equal = editor.compute(self.at, mask_class, compare, inputs);
        let both = |earlier| {
            editor.compute(
                self.at,
                mask_class,
                editor.lane_masks().and,
                operands![earlier, equal],
            )
        };
        self.matching = Some(self.matching.map_or(equal, both));
    }
}

fn killed(reg: VReg) -> RegOperand {
    RegOperand::read(reg).with(RegFlags::KILLED)
}

/// What the loop reads is read again on the next trip, so no read of it is the last.
fn clear_kills_in_loop(editor: &mut Editor, first: InstId, inst: InstId) {
    let above = editor
        .preceding(inst)
        .take_while(|&earlier| first != inst && editor.next(earlier) != Some(first));
    let mut read: Vec<Reg> = Vec::new();
    for (_, input) in above.chain([inst]).flat_map(|inst| editor[inst].inputs()) {
        read.extend((!read.contains(&input.reg)).then_some(input.reg));
    }
    read.into_iter().for_each(|reg| editor.clear_kills(reg));
}

/// The loop's own instructions overwrite SCC.
fn is_scc_live(editor: &Editor, from: InstId) -> bool {
    for inst in [from]
        .into_iter()
        .chain(editor.following(from))
        .map(|inst| &editor[inst])
        .filter(|inst| !inst.opcode.is_debug())
    {
        if inst
            .inputs()
            .any(|(_, read)| read.reg.overlaps(reg::SCC) && !read.has(RegFlags::UNDEF))
        {
            return true;
        } else if inst.clobbers(reg::SCC) {
            return false;
        }
    }
    let mut successors = editor
        .block_of(from)
        .into_iter()
        .flat_map(|block| editor.successors(block));
    successors.any(|successor| {
        editor[successor]
            .live_ins
            .iter()
            .any(|&(live, _)| live == reg::SCC)
    })
}
