//! Natural loops, and how deeply each block is nested in them.

use super::{BlockId, Cfg, Dominators, Function};

pub struct Loop {
    pub header: BlockId,
    /// Sorted, with the header among them.
    pub blocks: Vec<BlockId>,
}

pub struct Loops {
    /// Outer loops come before the loops inside them.
    pub all: Vec<Loop>,
    depths: Vec<u32>,
}

impl Loops {
    pub fn of(function: &Function) -> Loops {
        let cfg = Cfg::of(function);
        let dominators = Dominators::of(function, &cfg);
        let mut loops = Loops { all: Vec::new(), depths: vec![0; function.block_capacity()] };
        let mut is_earlier = vec![false; function.block_capacity()];
        for &header in &cfg.reverse_postorder {
            let is_latch = |&block: &BlockId| {
                !is_earlier[block.index()] && dominators.is_reachable(block) && dominators.dominates(header, block)
            };
            let latches: Vec<_> = cfg.predecessors(header).iter().copied().filter(is_latch).collect();
            if !latches.is_empty() {
                let mut blocks = cfg.ancestors(&latches, header);
                blocks.push(header);
                blocks.sort();
                blocks.iter().for_each(|block| loops.depths[block.index()] += 1);
                loops.all.push(Loop { header, blocks });
            }
            is_earlier[header.index()] = true;
        }
        loops
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.depths.get(block.index()).copied().unwrap_or(0)
    }

    /// How often a block is taken to run: ten times for each loop around it.
    pub fn weight(&self, block: BlockId) -> u64 {
        10_u64.pow(self.depth(block).min(6))
    }
}
