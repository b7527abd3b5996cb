//! The dominator tree, by the iterative method of Cooper, Harvey and Kennedy.

use super::{BlockId, Cfg, Function};
use std::ops::Range;

pub struct Dominators {
    /// The entry is its own parent. Unreachable blocks have none.
    parents: Vec<Option<BlockId>>,
}

impl Dominators {
    pub fn of(function: &Function, cfg: &Cfg) -> Dominators {
        let order = &cfg.reverse_postorder;
        let mut ranks = vec![0; function.block_capacity()];
        order
            .iter()
            .enumerate()
            .for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut tree = Dominators {
            parents: vec![None; function.block_capacity()],
        };
        order
            .iter()
            .take(1)
            .for_each(|&entry| tree.parents[entry.index()] = Some(entry));

        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            let (spans, parents) = (tree.spans(cfg), &mut tree.parents);
            for &block in order.iter().skip(1) {
                let meet = |mut left: BlockId, mut right: BlockId| {
                    while left != right {
                        let later = if ranks[left.index()] > ranks[right.index()] {
                            &mut left
                        } else {
                            &mut right
                        };
                        *later = parents[later.index()].unwrap_or(order[0]);
                    }
                    left
                };
                // A latch changes nothing, and climbing from it would take the length of its loop.
                let has_say = |other: &&BlockId| {
                    parents[other.index()].is_some()
                        && !spans[block.index()].contains(&spans[other.index()].start)
                };
                let mut known: Vec<_> = cfg
                    .predecessors(block)
                    .iter()
                    .filter(has_say)
                    .copied()
                    .collect();
                known.extend(parents[block.index()]);
                // Deepest first, so that many exits to one block climb the tree once between them.
                known.sort_by_key(|other| std::cmp::Reverse(ranks[other.index()]));
                let parent = known.into_iter().reduce(meet);
                is_settled &= std::mem::replace(&mut parents[block.index()], parent) == parent;
            }
        }
        tree
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.parents.get(block.index()).is_some_and(Option::is_some)
    }

    /// The block, then each of its dominators up to the entry.
    fn chain(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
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
    pub(super) fn spans(&self, cfg: &Cfg) -> Vec<Range<usize>> {
        let below_entry = cfg.reverse_postorder.iter().skip(1);
        let edges = below_entry
            .filter_map(|block| Some((block.index(), self.parents[block.index()]?.index())));
        let mut sizes = vec![1; self.parents.len()];
        edges
            .clone()
            .rev()
            .for_each(|(block, parent)| sizes[parent] += sizes[block]);
        let mut spans = vec![0..0; self.parents.len()];
        cfg.reverse_postorder
            .iter()
            .take(1)
            .for_each(|entry| spans[entry.index()] = 1..2);
        for (block, parent) in edges {
            let start = spans[parent].end;
            (spans[block], spans[parent].end) = (start..start + 1, start + sizes[block]);
        }
        spans
    }

    pub fn nearest_common(&self, left: BlockId, right: BlockId) -> Option<BlockId> {
        let above_left: rustc_hash::FxHashSet<_> = self.chain(left).collect();
        self.chain(right).find(|block| above_left.contains(block))
    }

    pub fn set_parent(&mut self, block: BlockId, parent: BlockId) {
        let parent = Some(parent).filter(|&parent| self.is_reachable(parent));
        self.parents
            .resize(self.parents.len().max(block.index() + 1), None);
        self.parents[block.index()] = parent;
    }
}
