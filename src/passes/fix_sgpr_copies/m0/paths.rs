//! Whether one write of M0 may run between two others. It is asked of every pair, so the usual answer must be quick.

use super::first_ordinary;
use crate::mir::{BlockId, Cfg, Dominators, Function, InstId};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;
use std::ops::Range;

pub struct Paths {
    cfg: Cfg,
    /// From `Dominators::spans`.
    spans: Vec<Range<usize>>,
    /// From `Function::listing_order`.
    order: Vec<usize>,
    /// What stands in the way of one pair mostly stands in the way of the next, so it is tried first.
    last_obstacle: Option<Obstacle>,
}

struct Obstacle {
    write: InstId,
    /// The block that the pair started in, and the blocks that the write reaches without passing through it.
    reach: Option<(BlockId, FxHashSet<BlockId>)>,
}

/// Two instructions, of which the upper dominates the lower, and their blocks.
#[derive(Clone, Copy)]
struct Pair {
    upper: InstId,
    lower: InstId,
    top: BlockId,
    bottom: BlockId,
}

impl Paths {
    pub fn new(function: &Function, dominators: &Dominators) -> Paths {
        let cfg = Cfg::of(function);
        Paths {
            spans: dominators.spans(&cfg),
            cfg,
            order: function.listing_order(),
            last_obstacle: None,
        }
    }

    /// For when an instruction has moved.
    pub fn reorder(&mut self, function: &Function) {
        self.order = function.listing_order();
        self.forget_obstacle();
    }

    /// For when other writes are in the way.
    pub fn forget_obstacle(&mut self) {
        self.last_obstacle = None;
    }

    /// As in LLVM, everything dominates an unreachable block.
    fn block_dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let lower = &self.spans[lower.index()];
        lower.is_empty() || self.spans[upper.index()].contains(&lower.start)
    }

    pub fn dominates(&self, function: &Function, upper: InstId, lower: InstId) -> bool {
        match (function.block_of(upper), function.block_of(lower)) {
            (Some(above), Some(below)) if above != below => self.block_dominates(above, below),
            _ => self.order[upper.index()] <= self.order[lower.index()],
        }
    }

    /// The first place for a write in the nearest block that dominates both.
    pub fn common_top(
        &self,
        function: &Function,
        dominators: &Dominators,
        left: InstId,
        right: InstId,
    ) -> Option<InstId> {
        let right = function.block_of(right)?;
        let mut above_left = dominators.chain(function.block_of(left)?);
        first_ordinary(
            function,
            above_left.find(|&block| self.block_dominates(block, right))?,
        )
    }

    /// Whether none of `writes` may run between `upper` and `lower`, which `upper` dominates.
    pub fn is_clear(
        &mut self,
        function: &Function,
        upper: InstId,
        lower: InstId,
        writes: &[InstId],
    ) -> bool {
        let (Some(top), Some(bottom)) = (function.block_of(upper), function.block_of(lower)) else {
            return writes.is_empty();
        };
        let pair = Pair {
            upper,
            lower,
            top,
            bottom,
        };
        if let Some(mut obstacle) = self.last_obstacle.take() {
            let write = obstacle.write;
            let is_in_the_way = self.interferes(function, write, pair, |source| {
                obstacle.reaches(function, source, pair)
            });
            self.last_obstacle = Some(obstacle);
            if is_in_the_way {
                return false;
            }
        }

        let between = LazyCell::new(|| {
            FxHashSet::from_iter(self.cfg.ancestors(self.cfg.predecessors(bottom), top))
        });
        let in_the_way = writes.iter().find(|&&write| {
            self.interferes(function, write, pair, |source| between.contains(&source))
        });
        let Some(&write) = in_the_way else {
            return true;
        };
        self.last_obstacle = Some(Obstacle { write, reach: None });
        false
    }

    /// `is_between` says whether a block leads to the pair's bottom without passing through its top.
    fn interferes(
        &self,
        function: &Function,
        write: InstId,
        pair: Pair,
        is_between: impl FnOnce(BlockId) -> bool,
    ) -> bool {
        let Pair {
            upper,
            lower,
            top,
            bottom,
        } = pair;
        let Some(source) = function.block_of(write) else {
            return true;
        };
        let precedes_upper = self.dominates(function, write, upper);
        let precedes_lower = self.dominates(function, write, lower);
        let reaches_lower = precedes_lower || (bottom != top && is_between(source));
        if !(precedes_upper && reaches_lower) {
            // A write that reaches neither is no matter. One that reaches only one of the two sets them apart.
            return precedes_upper || reaches_lower;
        }
        // It reaches both. That is safe only when all three are in a row in one block, or when it is in a block above.
        let is_earlier_in_block = top == bottom && precedes_lower;
        let is_in_block_above = source != top && self.block_dominates(source, top);
        !is_earlier_in_block && !is_in_block_above
    }
}

impl Obstacle {
    /// `source` is the write's block.
    fn reaches(
        &mut self,
        function: &Function,
        source: BlockId,
        Pair { top, bottom, .. }: Pair,
    ) -> bool {
        self.reach.take_if(|(barrier, _)| *barrier != top);
        let (_, reached) = self.reach.get_or_insert_with(|| {
            let mut reached = FxHashSet::default();
            let mut pending = vec![source];
            while let Some(block) = pending.pop() {
                if block != top {
                    pending.extend(
                        function
                            .successors(block)
                            .filter(|&successor| reached.insert(successor)),
                    );
                }
            }
            (top, reached)
        });
        reached.contains(&bottom)
    }
}
