//! Natural loops, and how deeply each block is nested in them. A loop goes by its header.

use super::{BlockId, Cfg, Dominators, Function, InstId};

pub struct Loops {
    places: Vec<Place>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_header: bool,
    /// The innermost loop around the block, other than one that it heads.
    enclosing: Option<BlockId>,
    depth: u32,
}

impl Loops {
    pub fn of(function: &Function) -> Loops {
        let cfg = Cfg::of(function);
        let dominators = Dominators::of(function, &cfg);
        let spans = dominators.spans(&cfg);
        let mut places = vec![Place::default(); function.block_capacity()];
        // Inner loops are found first. Each then counts as one block, so no block is walked twice.
        let mut merged: Vec<_> = (0..places.len()).map(BlockId::at).collect();
        for &header in cfg.reverse_postorder.iter().rev() {
            let is_latch =
                |block: &BlockId| spans[header.index()].contains(&spans[block.index()].start);
            let mut pending: Vec<_> = cfg
                .predecessors(header)
                .iter()
                .copied()
                .filter(is_latch)
                .collect();
            places[header.index()].is_header = !pending.is_empty();
            while let Some(mut block) = pending.pop() {
                while merged[block.index()] != block && block != header {
                    block = std::mem::replace(&mut merged[block.index()], header);
                }
                if block != header {
                    merged[block.index()] = header;
                    places[block.index()].enclosing = Some(header);
                    pending.extend(
                        cfg.predecessors(block)
                            .iter()
                            .filter(|&&earlier| dominators.is_reachable(earlier)),
                    );
                }
            }
        }
        for block in &cfg.reverse_postorder {
            let Place {
                is_header,
                enclosing,
                ..
            } = places[block.index()];
            places[block.index()].depth =
                enclosing.map_or(0, |outer| places[outer.index()].depth) + u32::from(is_header);
        }
        Loops { places }
    }

    fn place(&self, block: BlockId) -> Place {
        self.places.get(block.index()).copied().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        !self.places.iter().any(|place| place.is_header)
    }

    /// The loops that a block is in, from the innermost out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let innermost = if self.place(block).is_header {
            Some(block)
        } else {
            self.place(block).enclosing
        };
        std::iter::successors(innermost, |&header| self.place(header).enclosing)
    }

    /// Whether the instruction is in the function, and inside a loop.
    pub fn holds(&self, function: &Function, inst: InstId) -> bool {
        function
            .block_of(inst)
            .is_some_and(|block| self.depth(block) > 0)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.place(block).depth
    }

    /// How often a block is taken to run: ten times for each loop around it.
    pub fn weight(&self, block: BlockId) -> u64 {
        10_u64.pow(self.depth(block).min(6))
    }
}
