//! The dominator tree, by the iterative method of Cooper, Harvey and Kennedy.

use super::{BlockId, Cfg, Function};
use std::cmp::Reverse;
use std::ops::Range;

pub struct Dominators {
    /// The entry is its own parent. Unreachable blocks have none.
    parents: Vec<Option<BlockId>>,
}

impl Dominators {
    /// Starts from the entry alone, and raises each block's parent until nothing changes.
    pub fn of(function: &Function, cfg: &Cfg) -> Dominators {
        let mut tree = Dominators {
            parents: vec![None; function.block_capacity()],
        };
        let Some((&entry, others)) = cfg.reverse_postorder.split_first() else {
            return tree;
        };
        tree.parents[entry.index()] = Some(entry);
        let mut ranks = vec![0; function.block_capacity()];
        for (rank, block) in cfg.reverse_postorder.iter().enumerate() {
            ranks[block.index()] = rank;
        }

        let mut changed = true;
        while changed {
            changed = false;
            let spans = tree.spans(cfg);
            for &block in others {
                let parent = tree.best_parent(block, cfg, &ranks, &spans);
                changed |= tree.parents[block.index()] != parent;
                tree.parents[block.index()] = parent;
            }
        }
        tree
    }

    /// Where the paths up from a block's predecessors meet, in the tree as it stands.
    fn best_parent(
        &self,
        block: BlockId,
        cfg: &Cfg,
        ranks: &[usize],
        spans: &[Range<usize>],
    ) -> Option<BlockId> {
        let mut starts = Vec::from_iter(self.parents[block.index()]);
        for &predecessor in cfg.predecessors(block) {
            // A latch changes nothing, and climbing from it would take the length of its loop.
            let is_latch = spans[block.index()].contains(&spans[predecessor.index()].start);
            if self.is_reachable(predecessor) && !is_latch {
                starts.push(predecessor);
            }
        }
        // Deepest first, so that many exits to one block climb the tree once between them.
        starts.sort_by_key(|start| Reverse(ranks[start.index()]));
        let (&deepest, rest) = starts.split_first()?;
        let mut meeting = deepest;
        for &start in rest {
            meeting = self.meet(meeting, start, ranks)?;
        }
        Some(meeting)
    }

    /// A parent always ranks before its children, so the block that ranks later is the one to climb.
    fn meet(&self, mut left: BlockId, mut right: BlockId, ranks: &[usize]) -> Option<BlockId> {
        while left != right {
            if ranks[left.index()] > ranks[right.index()] {
                left = self.parents[left.index()]?;
            } else {
                right = self.parents[right.index()]?;
            }
        }
        Some(left)
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.parents.get(block.index()).is_some_and(Option::is_some)
    }

    /// The block, then each of its dominators up to the entry.
    pub fn chain(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let parent =
            |&block: &BlockId| self.parents[block.index()].filter(|&parent| parent != block);
        std::iter::successors(
            Some(block).filter(|&block| self.is_reachable(block)),
            parent,
        )
    }

    /// As in LLVM, everything dominates an unreachable block.
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        !self.is_reachable(lower) || self.chain(lower).any(|block| block == upper)
    }

    /// For asking many times: one block dominates another if its span holds the start of the other's.
    /// The span of an unreachable block is empty, and outside all others.
    pub fn spans(&self, cfg: &Cfg) -> Vec<Range<usize>> {
        let mut spans = vec![0..0; self.parents.len()];
        let Some((entry, others)) = cfg.reverse_postorder.split_first() else {
            return spans;
        };
        // Children come after their parents, so going backwards each subtree is complete before it is added.
        let mut sizes = vec![1; self.parents.len()];
        for block in others.iter().rev() {
            if let Some(parent) = self.parents[block.index()] {
                sizes[parent.index()] += sizes[block.index()];
            }
        }
        // A span starts with room for its own block, and grows by a subtree for each child.
        spans[entry.index()] = 1..2;
        for block in others {
            if let Some(parent) = self.parents[block.index()] {
                let start = spans[parent.index()].end;
                spans[block.index()] = start..start + 1;
                spans[parent.index()].end += sizes[block.index()];
            }
        }
        spans
    }

    pub fn set_parent(&mut self, block: BlockId, parent: BlockId) {
        let parent = Some(parent).filter(|&parent| self.is_reachable(parent));
        self.parents
            .resize(self.parents.len().max(block.index() + 1), None);
        self.parents[block.index()] = parent;
    }
}
