//! The control-flow graph, read backwards and in order.

use super::{BlockId, Function};

pub struct Cfg {
    predecessors: Vec<Vec<BlockId>>,
    /// The reachable blocks, each before its successors except along back edges.
    pub reverse_postorder: Vec<BlockId>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        let mut predecessors = vec![Vec::new(); function.block_capacity()];
        for &block in &function.layout {
            for successor in function.successors(block) {
                predecessors[successor.index()].push(block);
            }
        }

        let mut is_seen = vec![false; function.block_capacity()];
        let mut first_visit =
            |block: BlockId| !std::mem::replace(&mut is_seen[block.index()], true);
        let entry = function
            .layout
            .first()
            .copied()
            .filter(|&entry| first_visit(entry));
        let mut path: Vec<_> = entry
            .map(|entry| (entry, function.successors(entry)))
            .into_iter()
            .collect();
        let mut reverse_postorder = Vec::new();
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&successor| first_visit(successor)) {
                Some(successor) => path.push((successor, function.successors(successor))),
                None => {
                    reverse_postorder.push(*block);
                    path.pop();
                }
            }
        }
        reverse_postorder.reverse();
        Cfg {
            predecessors,
            reverse_postorder,
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The blocks from which `start` can be reached without passing through `barrier`, which is left out.
    pub fn ancestors(&self, start: &[BlockId], barrier: BlockId) -> Vec<BlockId> {
        let mut is_seen = rustc_hash::FxHashSet::from_iter([barrier]);
        let mut found: Vec<_> = start
            .iter()
            .copied()
            .filter(|&block| is_seen.insert(block))
            .collect();
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            found.extend(
                self.predecessors(block)
                    .iter()
                    .filter(|&&earlier| is_seen.insert(earlier)),
            );
            next += 1;
        }
        found
    }
}
