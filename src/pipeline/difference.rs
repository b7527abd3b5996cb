//! What one pass did, line by line. New numbers for registers and blocks are no change, nor are flags such as `killed`.

use super::{Moment, Pipeline, Stage};
use crate::measure::Loops;
use crate::mir::longest_rising;
use crate::mir::{BlockId, Function, InstId, Operand, Reg, RegName, VReg};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

/// In instructions, over all stages.
const MOST_KEPT: usize = 600_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Same,
    Moved,
    Changed,
    Inserted,
    /// What the changed lines after it were before the pass.
    Former,
    Removed,
}

#[derive(Clone, Copy)]
pub struct Line {
    pub fate: Fate,
    /// A removed or former line is at the stage before.
    pub at: Moment,
    /// Where it is after the pass, or would be.
    pub block: BlockId,
}

pub struct Difference {
    pub lines: Vec<Line>,
    pub loops: Loops,
}

impl Difference {
    pub fn place_of(&self, at: Moment) -> Option<usize> {
        self.lines.iter().position(|line| line.at == at)
    }

    /// Whether a line is in the loop with this header, or in one inside that.
    pub fn is_within(&self, line: &Line, header: BlockId) -> bool {
        self.loops.around(line.block).any(|own| own == header)
    }
}

impl Pipeline {
    /// One for each stage. In the first, every line is the same. The functions are kept for showing them,
    /// unless they are too many.
    pub fn differences(&self) -> Vec<Difference> {
        let mut all = Vec::new();
        let mut before: Option<Arc<Function>> = None;
        let size: usize = self.stages.iter().map(|stage| stage.steps.len()).sum();
        for (place, stage) in self.stages.iter().enumerate() {
            let after = if size <= MOST_KEPT {
                stage.function().clone()
            } else {
                stage.look()
            };
            let lines = match &before {
                Some(before) if stage.changes_code => {
                    Comparison::of(before, &after, stage, place).lines()
                }
                _ => unchanged(&after, place),
            };
            let loops = Loops::of(&after);
            all.push(Difference { lines, loops });
            before = Some(after);
        }
        all
    }

    /// The header of one loop at every stage: that of the loop that holds most of what it held at the stage beside it.
    pub fn follow_loop(&self, stage: usize, header: BlockId) -> Vec<Option<BlockId>> {
        let mut headers = vec![None; self.stages.len()];
        headers[stage] = Some(header);
        for later in stage + 1..self.stages.len() {
            let links = self.loop_links(later);
            let known = headers[later - 1];
            headers[later] = commonest(
                links
                    .filter(|link| Some(link.0) == known)
                    .map(|link| link.1),
            );
        }
        for later in (1..=stage).rev() {
            let links = self.loop_links(later);
            let known = headers[later];
            headers[later - 1] = commonest(
                links
                    .filter(|link| Some(link.1) == known)
                    .map(|link| link.0),
            );
        }
        headers
    }

    /// For each instruction that is in a loop on both sides of a pass, the header before and the header after.
    fn loop_links(&self, stage: usize) -> impl Iterator<Item = (BlockId, BlockId)> {
        let parents = &self.stages[stage - 1].steps;
        let steps = self.stages[stage].steps.iter();
        steps.filter_map(|step| parents[step.parent?.index()].in_loop.zip(step.in_loop))
    }
}

fn commonest(blocks: impl Iterator<Item = BlockId>) -> Option<BlockId> {
    let mut votes: Vec<usize> = Vec::new();
    for block in blocks {
        if votes.len() <= block.index() {
            votes.resize(block.index() + 1, 0);
        }
        votes[block.index()] += 1;
    }
    let winner = (0..votes.len()).max_by_key(|&place| votes[place]);
    winner.map(BlockId::at)
}

fn unchanged(function: &Function, stage: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for &block in &function.layout {
        lines.extend(function.insts_of(block).map(|inst| Line {
            fate: Fate::Same,
            at: Moment { stage, inst },
            block,
        }));
    }
    lines
}

/// What each old name has become, if that is one new name which no other has become.
struct Renaming<T> {
    forwards: FxHashMap<T, Option<T>>,
    backwards: FxHashMap<T, Option<T>>,
}

impl<T: Copy + Eq + Hash> Renaming<T> {
    fn of(pairs: impl Iterator<Item = (T, T)>) -> Renaming<T> {
        let mut forwards = FxHashMap::default();
        let mut backwards = FxHashMap::default();
        for (old, new) in pairs {
            for (names, from, to) in [(&mut forwards, old, new), (&mut backwards, new, old)] {
                let known = names.entry(from).or_insert(Some(to));
                if *known != Some(to) {
                    *known = None;
                }
            }
        }
        Renaming {
            forwards,
            backwards,
        }
    }

    fn holds(&self, old: T, new: T) -> bool {
        self.forwards.get(&old) == Some(&Some(new)) && self.backwards.get(&new) == Some(&Some(old))
    }
}

struct Comparison<'a> {
    before: &'a Function,
    after: &'a Function,
    stage: usize,
    /// By the instruction before the pass.
    children: Vec<Vec<InstId>>,
    /// By the instruction after it.
    parents: Vec<Option<InstId>>,
    registers: Renaming<VReg>,
    /// Where most of each old block's instructions are.
    blocks: FxHashMap<BlockId, BlockId>,
}

impl<'a> Comparison<'a> {
    fn of(
        before: &'a Function,
        after: &'a Function,
        stage: &Stage,
        place: usize,
    ) -> Comparison<'a> {
        let parents: Vec<_> = stage.steps.iter().map(|step| step.parent).collect();
        let mut children = vec![Vec::new(); before.inst_capacity()];
        let mut registers = Vec::new();
        for new in after.insts() {
            let Some(old) = parents[new.index()] else {
                continue;
            };
            children[old.index()].push(new);
            if before[old].opcode == after[new].opcode {
                let operands = before[old].operands.iter().zip(&after[new].operands);
                registers.extend(
                    operands.filter_map(|(old, new)| old.as_virtual().zip(new.as_virtual())),
                );
            }
        }
        let mut blocks = FxHashMap::default();
        for &block in &before.layout {
            let heirs = before
                .insts_of(block)
                .flat_map(|old| &children[old.index()]);
            let home = commonest(heirs.filter_map(|&new| after.block_of(new)));
            blocks.extend(home.map(|home| (block, home)));
        }
        Comparison {
            before,
            after,
            stage: place,
            children,
            parents,
            registers: Renaming::of(registers.into_iter()),
            blocks,
        }
    }

    fn lines(&self) -> Vec<Line> {
        let stays = self.staying();
        let mut removed_after = self.removed_lines(&stays);
        let mut lines = Vec::new();
        for &block in &self.after.layout {
            let mut push = |fate, stage, inst| {
                let at = Moment { stage, inst };
                lines.push(Line { fate, at, block });
            };
            for old in removed_after.remove(&(block, None)).unwrap_or_default() {
                push(Fate::Removed, self.stage - 1, old);
            }
            for new in self.after.insts_of(block) {
                let fate = self.fate(new, stays[new.index()]);
                if let Some(old) = self.parents[new.index()]
                    && fate == Fate::Changed
                    && self.children[old.index()][0] == new
                {
                    push(Fate::Former, self.stage - 1, old);
                }
                push(fate, self.stage, new);
                for old in removed_after
                    .remove(&(block, Some(new)))
                    .unwrap_or_default()
                {
                    push(Fate::Removed, self.stage - 1, old);
                }
            }
        }
        lines
    }

    /// By the instruction after the pass, whether it is among the most that have kept their order.
    fn staying(&self) -> Vec<bool> {
        let firsts = self
            .before
            .insts()
            .filter_map(|old| self.children[old.index()].first());
        let places: Vec<_> = firsts.map(|new| Some(new.index())).collect();
        let mut stays = vec![false; self.after.inst_capacity()];
        for place in longest_rising(&places).into_iter().flatten() {
            stays[place] = true;
        }
        stays
    }

    /// By their block, and by the last line before them that stays there.
    fn removed_lines(&self, stays: &[bool]) -> FxHashMap<(BlockId, Option<InstId>), Vec<InstId>> {
        let mut removed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let Some(&entry) = self.after.layout.first() else {
            return removed;
        };
        let mut anchor = (entry, None);
        for &block in &self.before.layout {
            if let Some(&home) = self.blocks.get(&block)
                && home != anchor.0
            {
                anchor = (home, None);
            }
            for old in self.before.insts_of(block) {
                match self.children[old.index()].as_slice() {
                    [] => removed.entry(anchor).or_default().push(old),
                    [.., last] if stays[self.children[old.index()][0].index()] => {
                        anchor = (self.after.block_of(*last).unwrap_or(entry), Some(*last));
                    }
                    _ => {}
                }
            }
        }
        removed
    }

    fn fate(&self, new: InstId, stays: bool) -> Fate {
        let Some(old) = self.parents[new.index()] else {
            return Fate::Inserted;
        };
        let home = self
            .before
            .block_of(old)
            .and_then(|block| self.blocks.get(&block));
        if self.children[old.index()].len() > 1 || !self.is_same(old, new) {
            Fate::Changed
        } else if stays && home.copied() == self.after.block_of(new) {
            Fate::Same
        } else {
            Fate::Moved
        }
    }

    fn is_same(&self, old: InstId, new: InstId) -> bool {
        let olds = &self.before[old].operands;
        let news = &self.after[new].operands;
        let mut pairs = olds.iter().zip(news);
        self.before.opcode_name(old) == self.after.opcode_name(new)
            && olds.len() == news.len()
            && pairs.all(|(&old, &new)| self.is_same_operand(old, new))
    }

    fn is_same_operand(&self, old: Operand, new: Operand) -> bool {
        let Comparison { before, after, .. } = self;
        match (old, new) {
            (Operand::Reg(old), Operand::Reg(new)) => {
                let has_same_class = !new.is_def() || before.class(old.reg) == after.class(new.reg);
                let has_same_bank = !new.is_def() || before.bank(old.reg) == after.bank(new.reg);
                self.is_same_register(old.reg, new.reg)
                    && old.part == new.part
                    && has_same_class
                    && has_same_bank
            }
            (Operand::Block(old), Operand::Block(new)) => {
                before[old].number == after[new].number
                    || self.blocks.get(&old).is_none_or(|&home| home == new)
            }
            (Operand::Other(old), Operand::Other(new))
            | (Operand::RegMask(old), Operand::RegMask(new)) => before.text(old) == after.text(new),
            _ => old == new,
        }
    }

    fn is_same_register(&self, old: Reg, new: Reg) -> bool {
        let (Reg::Virtual(old), Reg::Virtual(new)) = (old, new) else {
            return old == new;
        };
        match (self.before[old].name, self.after[new].name) {
            (RegName::Number(ours), RegName::Number(theirs)) if ours == theirs => true,
            _ => self.registers.holds(old, new),
        }
    }
}
