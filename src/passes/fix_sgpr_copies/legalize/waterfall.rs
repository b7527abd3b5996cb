//! The waterfall loop: the last resort for a scalar operand whose value differs from lane to lane.
//!
//! Each trip reads the first remaining lane's value, runs the instruction for all lanes that share it,
//! and switches those lanes off.

use super::lane_picker::LanePicker;
use crate::mir::target::PhysReg;
use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::{BlockId, InstId, Operand, Position, Reg, RegFlags, RegOperand, Successors};
use crate::passes::fix_sgpr_copies::{Fixer, Looped, SgprFacts};
use crate::passes::record::{Crash, Editor, Step, operands};

/// An operand that names a vector register, and must not.
#[derive(Clone, Copy)]
pub struct ScalarOperand {
    pub index: usize,
    /// For the argument of a call: the SGPR in which the callee expects it.
    pub passed_in: Option<PhysReg>,
}

/// The instructions that go inside the loop, with the one that needs it among them.
#[derive(Clone, Copy)]
struct Body {
    first: InstId,
    last: InstId,
}

impl Fixer<'_, '_> {
    pub(super) fn waterfall(&mut self, inst: InstId, indices: &[usize]) -> Step {
        let mut scalars = Vec::new();
        for &index in indices {
            scalars.push(ScalarOperand {
                index,
                passed_in: None,
            });
        }
        self.loop_around(
            inst,
            &scalars,
            Body {
                first: inst,
                last: inst,
            },
        )
    }

    pub(super) fn legalize_call(&mut self, call: InstId) -> Step {
        if !self.is_vector(call, 0) {
            return Ok(());
        }
        self.loop_around_call(
            call,
            &[ScalarOperand {
                index: 0,
                passed_in: None,
            }],
        )
    }

    /// The loop takes in the whole call sequence, since the arguments and results are in physical registers.
    pub(in crate::passes::fix_sgpr_copies) fn loop_around_call(
        &mut self,
        call: InstId,
        scalars: &[ScalarOperand],
    ) -> Step {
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
        self.loop_around(call, scalars, Body { first, last })
    }

    fn loop_around(&mut self, inst: InstId, scalars: &[ScalarOperand], body: Body) -> Step {
        let saves_scc = is_scc_live(self.editor, inst);
        let second = scalars
            .get(1)
            .and_then(|second| self.editor[inst].reg(second.index));
        let facts = SgprFacts::Waterfall {
            verdict: Looped::Looped,
            opcode: self.editor[inst].opcode,
            operand: self.editor[inst].signature().operand_name(scalars[0].index),
            value: self.editor.reg_operand(inst, scalars[0].index)?.reg,
            second_value: second.map(|read| read.reg),
            saves_scc,
        };
        self.decide(inst, facts, |fixer| {
            let editor = &mut *fixer.editor;
            let ahead = editor.before(body.first)?;
            let masks = editor.lane_masks();
            let mask_class = editor.subtarget.lane_mask_class();
            let mut saved_scc = None;
            if saves_scc {
                saved_scc =
                    Some(editor.compute(ahead, class::SREG_32, op::S_CSELECT_B32, operands![1, 0]));
            }
            let all_lanes = editor.compute(ahead, mask_class, masks.mov, operands![masks.exec]);
            clear_kills_in_loop(editor, body.first, inst);

            let [header, middle, rest] = fixer.split_into_loop(ahead.block, body);
            let editor = &mut *fixer.editor;
            let mut picker = LanePicker::begin(editor, ahead.block, header, middle);
            for &scalar in scalars {
                picker.make_scalar(editor, inst, scalar)?;
            }
            picker.finish(editor)?;

            let after = Position {
                block: rest,
                before: editor.insts_of(rest).next(),
            };
            if let Some(saved) = saved_scc {
                let last_read = RegOperand::read(saved).with(RegFlags::KILLED);
                editor.build(after, op::S_CMP_LG_U32, operands![last_read, 0]);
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
        if let Some(follower) = editor.next(body.last) {
            editor.move_tail(follower, rest);
        }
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

/// What the loop reads is read again on the next trip, so no read of it is the last.
fn clear_kills_in_loop(editor: &mut Editor, first: InstId, inst: InstId) {
    let above = editor
        .preceding(inst)
        .take_while(|&earlier| first != inst && editor.next(earlier) != Some(first));
    let mut read: Vec<Reg> = Vec::new();
    for (_, input) in above.chain([inst]).flat_map(|inst| editor[inst].inputs()) {
        if !read.contains(&input.reg) {
            read.push(input.reg);
        }
    }
    for reg in read {
        editor.clear_kills(reg);
    }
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
