//! Whether one write of M0 may run between two others.

use super::first_ordinary;
use crate::mir::{BlockId, Cfg, Dominators, Function, InstId};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

pub struct Paths<'a> {
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    /// From `Function::listing_order`.
    pub order: &'a [usize],
}

impl Paths<'_> {
    pub fn dominates(&self, upper: InstId, lower: InstId) -> bool {
        match (self.function.block_of(upper), self.function.block_of(lower)) {
            (Some(above), Some(below)) if above != below => self.dominators.dominates(above, below),
            _ => self.order[upper.index()] <= self.order[lower.index()],
        }
    }

    pub fn common_top(&self, left: InstId, right: InstId) -> Option<InstId> {
        let block = self.dominators.nearest_common(
            self.function.block_of(left)?,
            self.function.block_of(right)?,
        )?;
        first_ordinary(self.function, block)
    }

    /// Whether none of `writes` may run between `upper` and `lower`, which `upper` dominates.
    pub fn is_clear(&self, upper: InstId, lower: InstId, writes: &mut [InstId]) -> bool {
        let [Some(top), Some(bottom)] = [upper, lower].map(|inst| self.function.block_of(inst))
        else {
            return writes.is_empty();
        };
        let between: LazyCell<FxHashSet<BlockId>, _> = LazyCell::new(|| {
            self.cfg
                .ancestors(self.cfg.predecessors(bottom), top)
                .into_iter()
                .collect()
        });
        let interferes = |&write: &InstId| {
            let Some(source) = self.function.block_of(write) else {
                return true;
            };
            let precedes_upper = self.dominates(write, upper);
            let precedes_lower = self.dominates(write, lower);
            let reaches_lower = precedes_lower || (bottom != top && between.contains(&source));
            if !(precedes_upper && reaches_lower) {
                // A write that reaches neither is no matter. One that reaches only one of the two sets them apart.
                return precedes_upper || reaches_lower;
            }
            // It reaches both. That is safe only if it cannot run again between them: when all three are in a row in
            // one block, or when it is in a block above.
            let is_earlier_in_block = top == bottom && precedes_lower;
            let is_in_block_above = source != top && self.dominators.dominates(source, top);
            !is_earlier_in_block && !is_in_block_above
        };
        let Some(obstacle) = writes.iter().position(interferes) else {
            return true;
        };
        // What stands in the way of one pair mostly stands in the way of the next, so it is tried first.
        writes.swap(0, obstacle);
        false
    }
}
