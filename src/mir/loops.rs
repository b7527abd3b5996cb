//! Natural loops, and how deeply each block is nested in them.

use super::{BlockId, Cfg, Dominators, Function, InstId};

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

/// Finding loops takes time and memory in proportion to their depth.
pub const DEEPEST_NESTING: u32 = 256;

impl Loops {
    pub fn of(function: &Function) -> Loops {
        let mut loops = Loops { all: Vec::new(), depths: vec![0; function.block_capacity()] };
        for found in outermost_first(function) {
            found.blocks.iter().for_each(|block| loops.depths[block.index()] += 1);
            loops.all.push(found);
        }
        loops
    }

    /// The header of the first loop past `DEEPEST_NESTING`. It looks no further in.
    pub(super) fn first_too_deep(function: &Function) -> Option<BlockId> {
        if function.layout.len() <= DEEPEST_NESTING as usize {
            return None;
        }
        let mut depths = vec![0; function.block_capacity()];
        outermost_first(function).find_map(|Loop { header, blocks }| {
            blocks.iter().for_each(|block| depths[block.index()] += 1);
            (depths[header.index()] > DEEPEST_NESTING).then_some(header)
        })
    }

    /// Whether the instruction is in the function, and inside a loop.
    pub fn holds(&self, function: &Function, inst: InstId) -> bool {
        function.block_of(inst).is_some_and(|block| self.depth(block) > 0)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.depths.get(block.index()).copied().unwrap_or(0)
    }

    /// How often a block is taken to run: ten times for each loop around it.
    pub fn weight(&self, block: BlockId) -> u64 {
        10_u64.pow(self.depth(block).min(6))
    }
}

fn outermost_first(function: &Function) -> impl Iterator<Item = Loop> + use<> {
    let cfg = Cfg::of(function);
    let spans = Dominators::of(function, &cfg).spans(&cfg);
    cfg.reverse_postorder.clone().into_iter().filter_map(move |header| {
        let is_latch = |block: &BlockId| spans[header.index()].contains(&spans[block.index()].start);
        let latches: Vec<_> = cfg.predecessors(header).iter().copied().filter(is_latch).collect();
        (!latches.is_empty()).then(|| {
            let mut blocks = cfg.ancestors(&latches, header);
            blocks.push(header);
            blocks.sort();
            Loop { header, blocks }
        })
    })
}
