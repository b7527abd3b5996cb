//! Estimates how many registers of each bank are live at each instruction of the loops and the MFMAs' blocks.
//!
//! Elsewhere the scheduler has room to shorten lives, and a spill is paid for once.

use super::accumulators::{Accumulator, channels, is_bankless};
use crate::mir::target::Bank;
use crate::mir::{BlockId, Cfg, Loops, RegOperand, VReg};
use crate::passes::record::Editor;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Stretches of numbered instructions, each with the registers that are live all along it.
type Profile = Vec<(Range<usize>, u32)>;

#[derive(Clone)]
pub struct Pressure<'a> {
    /// One for each accumulator.
    profiles: &'a [Profile],
    vgprs: Vec<u32>,
    agprs: Vec<u32>,
}

pub struct Lives {
    profiles: Vec<Profile>,
    /// The pressure of everything else, in VGPRs and in AGPRs.
    others: [Vec<u32>; 2],
}

impl Lives {
    pub fn of(editor: &Editor, loops: &Loops, accumulators: &[Accumulator]) -> Lives {
        let numbering = Numbering::of(editor, loops, accumulators);
        let lives = |regs: &mut dyn Iterator<Item = VReg>| -> Profile {
            let sized = regs.filter(|&reg| !is_bankless(editor, reg.into())).flat_map(|reg| {
                let width = channels(editor, RegOperand::read(reg));
                numbering.life(editor, reg).into_iter().map(move |stretch| (stretch, width))
            });
            sum(sized)
        };
        let profile = |accumulator: &Accumulator| {
            // Members that are live together mostly hold the same bits, and will share a register.
            let (width, all) =
                (accumulator.width(editor), lives(&mut accumulator.members.iter().map(|member| member.0)));
            all.into_iter().map(|(stretch, live)| (stretch, live.min(width))).collect()
        };
        let members: FxHashSet<_> =
            accumulators.iter().flat_map(|found| &found.members).map(|member| member.0).collect();
        let others = [false, true].map(|in_agprs| {
            let mut regs = (0..editor.vregs.len()).map(VReg::at).filter(|&reg| {
                !members.contains(&reg)
                    && editor.class(reg).is_some_and(|class| class.has_vectors() && class.is(Bank::Agpr) == in_agprs)
            });
            let mut live = vec![0; numbering.count];
            lives(&mut regs).into_iter().for_each(|(stretch, count)| live[stretch].fill(count));
            live
        });
        Lives { profiles: accumulators.iter().map(profile).collect(), others }
    }

    /// The pressure with each accumulator in the given bank.
    pub fn with(&self, banks: &[Bank]) -> Pressure<'_> {
        let [vgprs, agprs] = self.others.clone();
        let mut pressure = Pressure { profiles: &self.profiles, vgprs, agprs };
        banks
            .iter()
            .enumerate()
            .for_each(|(accumulator, &bank)| pressure.adjust(accumulator, bank, u32::saturating_add));
        pressure
    }
}

impl Pressure<'_> {
    fn live(&self, bank: Bank) -> &[u32] {
        if bank == Bank::Agpr { &self.agprs } else { &self.vgprs }
    }

    fn adjust(&mut self, accumulator: usize, bank: Bank, change: impl Fn(u32, u32) -> u32) {
        let live = if bank == Bank::Agpr { &mut self.agprs } else { &mut self.vgprs };
        for (stretch, count) in &self.profiles[accumulator] {
            live[stretch.clone()].iter_mut().for_each(|live| *live = change(*live, *count));
        }
    }

    pub fn transfer(&mut self, accumulator: usize, from: Bank, to: Bank) {
        self.adjust(accumulator, from, u32::saturating_sub);
        self.adjust(accumulator, to, u32::saturating_add);
    }

    pub fn peak(&self, bank: Bank) -> u32 {
        self.live(bank).iter().copied().max().unwrap_or(0)
    }

    /// The most that `bank` would hold during the life of an accumulator that is now in `current`, if it held that too.
    pub fn need(&self, accumulator: usize, current: Bank, bank: Bank) -> u32 {
        let peaks = self.profiles[accumulator].iter().filter_map(|(stretch, count)| {
            Some(self.live(bank)[stretch.clone()].iter().max()? + if current == bank { 0 } else { *count })
        });
        peaks.max().unwrap_or(0)
    }
}

/// Adds up stretches that may overlap into stretches that do not.
fn sum(stretches: impl Iterator<Item = (Range<usize>, u32)>) -> Profile {
    let mut steps: Vec<_> = stretches
        .flat_map(|(stretch, count)| [(stretch.start, i64::from(count)), (stretch.end, -i64::from(count))])
        .collect();
    steps.sort_unstable();
    let levels = steps.windows(2).scan(0, |live, pair| {
        *live += pair[0].1;
        Some((pair[0].0..pair[1].0, *live as u32))
    });
    levels.filter(|(stretch, live)| !stretch.is_empty() && *live > 0).collect()
}

struct Numbering {
    cfg: Cfg,
    /// Empty for the blocks that are not measured.
    blocks: Vec<Range<usize>>,
    insts: Vec<usize>,
    count: usize,
}

impl Numbering {
    fn of(editor: &Editor, loops: &Loops, accumulators: &[Accumulator]) -> Numbering {
        let mfmas = accumulators.iter().flat_map(|accumulator| &accumulator.mfmas);
        let with_mfmas: FxHashSet<_> = mfmas.filter_map(|&mfma| editor.block_of(mfma)).collect();
        let (blocks, insts) = (vec![0..0; editor.block_capacity()], vec![0; editor.inst_capacity()]);
        let mut numbering = Numbering { cfg: Cfg::of(editor), blocks, insts, count: 0 };
        for &block in editor.layout.iter().filter(|&&block| loops.depth(block) > 0 || with_mfmas.contains(&block)) {
            let start = numbering.count;
            for inst in editor.insts_of(block) {
                numbering.insts[inst.index()] = numbering.count;
                numbering.count += 1;
            }
            numbering.blocks[block.index()] = start..numbering.count;
        }
        numbering
    }

    /// Where a register is live, found by walking up from each use to the definition.
    fn life(&self, editor: &Editor, reg: VReg) -> Vec<Range<usize>> {
        let Some((def, home)) = editor.lists().def(reg).and_then(|def| Some((def, editor.block_of(def)?))) else {
            return Vec::new();
        };
        let end_of = |block: BlockId| (block, self.blocks[block.index()].end);
        let last_read = editor.lists().real_uses(editor, reg).filter_map(|at| {
            let predecessor = editor[at.inst].operands.get(at.index() + 1).and_then(|next| next.as_block());
            predecessor.map(end_of).or_else(|| Some((editor.block_of(at.inst)?, self.insts[at.inst.index()])))
        });
        let (mut pending, mut ends): (Vec<_>, FxHashMap<_, usize>) = (last_read.collect(), FxHashMap::default());
        while let Some((block, end)) = pending.pop() {
            if block != home && !ends.contains_key(&block) {
                pending.extend(self.cfg.predecessors(block).iter().copied().map(end_of));
            }
            ends.entry(block).and_modify(|known| *known = end.max(*known)).or_insert(end);
        }
        let start =
            |block: BlockId| if block == home { self.insts[def.index()] } else { self.blocks[block.index()].start };
        ends.into_iter().map(|(block, end)| start(block)..end).filter(|stretch| !stretch.is_empty()).collect()
    }
}
