//! The loops of a function, and how deeply each block is nested in them. A loop goes by its header.

use crate::mir::{BlockId, Function, InstId, LoopForest};

pub struct Loops(LoopForest);

impl Loops {
    pub fn of(function: &Function) -> Loops {
        Loops(LoopForest::of_function(function))
    }

    pub fn is_empty(&self) -> bool {
        self.0.headers().next().is_none()
    }

    /// The loops that a block is in, from the innermost out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.0.around(block.index()).map(BlockId::at)
    }

    /// Whether the instruction is in the function, and inside a loop.
    pub fn holds(&self, function: &Function, inst: InstId) -> bool {
        function
            .block_of(inst)
            .is_some_and(|block| self.depth(block) > 0)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.0.depth(block.index())
    }

    /// How often a block is taken to run: ten times for each loop around it.
    pub fn weight(&self, block: BlockId) -> u64 {
        10_u64.pow(self.depth(block).min(6))
    }
}
