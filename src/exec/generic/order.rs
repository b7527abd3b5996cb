//! The order in which lanes that have parted take their turns. The IR's control flow has no
//! structure, so each lane has its own place, and those at the earliest place run next.
//!
//! Blocks are ranked so that every edge goes forward and each loop's blocks are together. A back
//! edge leads to a place just after its loop's last block. So lanes meet again as soon as they can:
//! at the end of a branch, at the start of each trip, and after a loop.

use crate::mir::{BlockId, Cfg, Function, LoopForest};

pub struct Order {
    loops: LoopForest,
    /// By the index of a block's id: its rank, and the rank of the back edges to it.
    ranks: Vec<[usize; 2]>,
}

impl Order {
    pub fn of(function: &Function) -> Order {
        let loops = LoopForest::of_function(function);
        let blocks = Cfg::of(function).reverse_postorder;
        let mut numbers = vec![0; function.block_capacity()];
        for (number, block) in blocks.iter().enumerate() {
            numbers[block.index()] = number;
        }
        let mut places = Vec::new();
        for &block in &blocks {
            let mut headers: Vec<_> = loops
                .around(block.index())
                .map(|header| numbers[header])
                .collect();
            headers.sort_unstable();
            places.push(([&headers[..], &[numbers[block.index()]]].concat(), block, 0));
            places.push(([&headers[..], &[usize::MAX]].concat(), block, 1));
        }
        places.sort();
        let mut ranks = vec![[0; 2]; function.block_capacity()];
        for (rank, (_, block, side)) in places.into_iter().enumerate() {
            ranks[block.index()][side] = rank;
        }
        Order { loops, ranks }
    }

    /// Where lanes wait once they have taken this edge.
    pub fn rank(&self, from: BlockId, to: BlockId) -> usize {
        let is_back_edge = self
            .loops
            .around(from.index())
            .any(|header| header == to.index());
        self.ranks[to.index()][usize::from(is_back_edge)]
    }
}
