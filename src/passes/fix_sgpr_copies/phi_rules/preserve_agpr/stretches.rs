//! Live ranges, cut down to the loops and the blocks that hold MFMAs.
//!
//! Elsewhere the scheduler has room to shorten lives, and a spill is paid for once.

use super::accumulators::{Accumulator, channels, is_bankless};
use crate::measure::{Liveness, Loops};
use crate::mir::target::Opcode;
use crate::mir::{BlockId, InstId, Operand, RegOperand, VReg};
use crate::passes::record::Editor;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// Stretches of numbered instructions, each with the 32-bit registers that are live all along it.
pub type Profile = Vec<(Range<usize>, u32)>;

/// Adds up stretches that may overlap into stretches that do not.
fn sum(stretches: impl Iterator<Item = (Range<usize>, u32)>) -> Profile {
    let mut steps: Vec<_> = stretches
        .flat_map(|(stretch, count)| {
            [
                (stretch.start, i64::from(count)),
                (stretch.end, -i64::from(count)),
            ]
        })
        .collect();
    steps.sort_unstable();
    let levels = steps.windows(2).scan(0, |live, pair| {
        *live += pair[0].1;
        Some((pair[0].0..pair[1].0, *live as u32))
    });
    levels
        .filter(|(stretch, live)| !stretch.is_empty() && *live > 0)
        .collect()
}

pub struct Numbering {
    liveness: Liveness,
    /// Empty for the blocks that are not measured.
    blocks: Vec<Range<usize>>,
    insts: Vec<usize>,
    pub count: usize,
}

impl Numbering {
    pub fn of(editor: &Editor, loops: &Loops, accumulators: &[Accumulator]) -> Numbering {
        let mfmas = accumulators
            .iter()
            .flat_map(|accumulator| &accumulator.mfmas);
        let with_mfmas: FxHashSet<_> = mfmas.filter_map(|&mfma| editor.block_of(mfma)).collect();
        let blocks = vec![0..0; editor.block_capacity()];
        let insts = vec![0; editor.inst_capacity()];
        let mut numbering = Numbering {
            liveness: Liveness::of(editor),
            blocks,
            insts,
            count: 0,
        };
        for &block in editor
            .layout
            .iter()
            .filter(|&&block| loops.depth(block) > 0 || with_mfmas.contains(&block))
        {
            let start = numbering.count;
            for inst in editor.insts_of(block) {
                numbering.insts[inst.index()] = numbering.count;
                numbering.count += 1;
            }
            numbering.blocks[block.index()] = start..numbering.count;
        }
        numbering
    }

    /// The numbers of the calls in the measured blocks.
    pub fn calls(&self, editor: &Editor) -> Vec<usize> {
        let measured = editor
            .layout
            .iter()
            .filter(|block| !self.blocks[block.index()].is_empty());
        let is_call = |&inst: &InstId| {
            let mut operands = editor[inst].operands.iter();
            operands.any(|operand| matches!(operand, Operand::RegMask(_)))
        };
        let insts = measured.flat_map(|&block| editor.insts_of(block));
        insts
            .filter(is_call)
            .map(|call| self.insts[call.index()])
            .collect()
    }

    /// Whether a measured block reads or writes the register.
    pub fn touches(&self, editor: &Editor, reg: VReg) -> bool {
        let mut blocks = editor
            .lists()
            .mentions(reg)
            .filter_map(|at| editor.block_of(at.inst));
        blocks.any(|block| !self.blocks[block.index()].is_empty())
    }

    /// Constants are left out, since they can be made again where they are needed.
    pub fn profile(&self, editor: &Editor, regs: impl Iterator<Item = VReg>) -> Profile {
        sum(regs
            .filter(|&reg| !is_bankless(editor, reg.into()))
            .flat_map(|reg| {
                let width = channels(editor, RegOperand::read(reg));
                self.life(editor, reg)
                    .into_iter()
                    .map(move |stretch| (stretch, width))
            }))
    }

    /// The part of each life that lies between its definition and the first instruction that does more than pass it on.
    pub fn profile_before_use(&self, editor: &Editor, regs: impl Iterator<Item = VReg>) -> Profile {
        let mut stretches = Vec::new();
        for reg in regs.filter(|&reg| !is_bankless(editor, reg.into())) {
            let Some(def) = editor.lists().def(reg) else {
                continue;
            };
            let block = editor.block_of(def);
            if editor[def].opcode == Opcode::PHI
                || block.is_none_or(|block| self.blocks[block.index()].is_empty())
            {
                continue;
            }
            let start = self.insts[def.index()];
            let Some(life) = self
                .life(editor, reg)
                .into_iter()
                .find(|life| life.contains(&start))
            else {
                continue;
            };
            let readers = editor.lists().real_uses(editor, reg).map(|at| at.inst);
            let needs_it = |&reader: &InstId| {
                editor.block_of(reader) == block && !editor[reader].opcode.takes_any_bank()
            };
            let first_use = readers
                .filter(needs_it)
                .map(|reader| self.insts[reader.index()])
                .min();
            let end = first_use.map_or(life.end, |first| first.clamp(start, life.end));
            stretches.push((start..end, channels(editor, RegOperand::read(reg))));
        }
        sum(stretches.into_iter())
    }

    /// The measured instructions after which some part of the register is still to be read.
    fn life(&self, editor: &Editor, reg: VReg) -> Vec<Range<usize>> {
        if editor.lists().real_uses(editor, reg).next().is_none() {
            return Vec::new();
        }
        let mut stretches = Vec::new();
        for segment in self.liveness.range(reg) {
            let first = self.liveness.insts[segment.slots.start / 2];
            let is_measured = |block: BlockId| !self.blocks[block.index()].is_empty();
            if editor.block_of(first).is_some_and(is_measured) {
                let start = self.insts[first.index()];
                stretches.push(start..start + segment.slots.end / 2 - segment.slots.start / 2);
            }
        }
        stretches
    }
}
