//! The dominator tree, by the iterative method of Cooper, Harvey and Kennedy.

use super::{BlockId, Cfg, Function, InstId};

pub struct Dominators {
    /// The entry is its own parent. Unreachable blocks have none.
    parents: Vec<Option<BlockId>>,
}

impl Dominators {
    pub fn of(function: &Function, cfg: &Cfg) -> Dominators {
        let order = &cfg.reverse_postorder;
        let mut ranks = vec![0; function.block_capacity()];
        order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut parents = vec![None; function.block_capacity()];
        if let Some(&entry) = order.first() {
            parents[entry.index()] = Some(entry);
        }

        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for &block in order.iter().skip(1) {
                let meet = |mut left: BlockId, mut right: BlockId| {
                    while left != right {
                        let later = if ranks[left.index()] > ranks[right.index()] { &mut left } else { &mut right };
                        *later = parents[later.index()].unwrap_or(order[0]);
                    }
                    left
                };
                let known = cfg.predecessors(block).iter().copied().filter(|other| parents[other.index()].is_some());
                let parent = known.reduce(meet);
                is_settled &= std::mem::replace(&mut parents[block.index()], parent) == parent;
            }
        }
        Dominators { parents }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.parents.get(block.index()).is_some_and(Option::is_some)
    }

    /// The block, then each of its dominators up to the entry.
    fn chain(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let parent = |&block: &BlockId| self.parents[block.index()].filter(|&parent| parent != block);
        std::iter::successors(Some(block).filter(|&block| self.is_reachable(block)), parent)
    }

    /// As in LLVM, everything dominates an unreachable block.
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        !self.is_reachable(lower) || self.chain(lower).any(|block| block == upper)
    }

    pub fn inst_dominates(&self, function: &Function, upper: InstId, lower: InstId) -> bool {
        match (function.block_of(upper), function.block_of(lower)) {
            (Some(above), Some(below)) if above != below => self.dominates(above, below),
            _ => upper == lower || function.following(upper).any(|inst| inst == lower),
        }
    }

    pub fn nearest_common(&self, left: BlockId, right: BlockId) -> Option<BlockId> {
        let above_left: rustc_hash::FxHashSet<_> = self.chain(left).collect();
        self.chain(right).find(|block| above_left.contains(block))
    }

    pub fn set_parent(&mut self, block: BlockId, parent: BlockId) {
        let parent = Some(parent).filter(|&parent| self.is_reachable(parent));
        self.parents.resize(self.parents.len().max(block.index() + 1), None);
        self.parents[block.index()] = parent;
    }
}
