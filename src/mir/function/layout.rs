//! Where instructions sit: a doubly linked list for each block, so that an edit moves nothing else.

use super::{BlockId, Function};
use crate::mir::InstId;
use crate::mir::target::Trait;

/// A gap between instructions: in front of `before`, or at the end of the block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub block: BlockId,
    pub before: Option<InstId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Link {
    block: Option<BlockId>,
    previous: Option<InstId>,
    next: Option<InstId>,
}

impl Function {
    pub fn link(
        &mut self,
        inst: InstId,
        Position {
            block,
            before: next,
        }: Position,
    ) {
        let previous = self.backward_pointer(block, next).replace(inst);
        *self.forward_pointer(block, previous) = Some(inst);
        self.links[inst.index()] = Link {
            block: Some(block),
            previous,
            next,
        };
    }

    pub fn unlink(&mut self, inst: InstId) {
        if let Link {
            block: Some(block),
            previous,
            next,
        } = std::mem::take(&mut self.links[inst.index()])
        {
            *self.forward_pointer(block, previous) = next;
            *self.backward_pointer(block, next) = previous;
        }
    }

    fn forward_pointer(&mut self, block: BlockId, from: Option<InstId>) -> &mut Option<InstId> {
        match from {
            Some(inst) => &mut self.links[inst.index()].next,
            None => &mut self.blocks[block.index()].first,
        }
    }

    fn backward_pointer(&mut self, block: BlockId, from: Option<InstId>) -> &mut Option<InstId> {
        match from {
            Some(inst) => &mut self.links[inst.index()].previous,
            None => &mut self.blocks[block.index()].last,
        }
    }

    /// `None` for an instruction that is erased, or not inserted yet.
    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.links[inst.index()].block
    }

    pub fn next(&self, inst: InstId) -> Option<InstId> {
        self.links[inst.index()].next
    }

    pub fn previous(&self, inst: InstId) -> Option<InstId> {
        self.links[inst.index()].previous
    }

    /// The rest of the instruction's block.
    pub fn following(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.next(inst), |&inst| self.next(inst))
    }

    /// The instructions above it in its block, nearest first.
    pub fn preceding(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.previous(inst), |&inst| self.previous(inst))
    }

    pub fn insts_of(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self[block].first, |&inst| self.next(inst))
    }

    pub fn insts_backwards(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self[block].last, |&inst| self.previous(inst))
    }

    /// Every instruction, in the order of the listing.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.layout.iter().flat_map(|&block| self.insts_of(block))
    }

    /// For each instruction, its place in the listing.
    pub fn listing_order(&self) -> Vec<usize> {
        let mut order = vec![0; self.inst_capacity()];
        for (place, inst) in self.insts().enumerate() {
            order[inst.index()] = place;
        }
        order
    }

    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self[block].successors.edges.iter().map(|edge| edge.0)
    }

    /// Whether control can run off the end of the block.
    pub fn falls_through(&self, block: BlockId) -> bool {
        let last = self
            .insts_backwards(block)
            .find(|&inst| !self[inst].opcode.is_debug());
        last.is_none_or(|last| !self[last].is(Trait::BARRIER))
    }

    /// The last place in a block where an ordinary instruction may go.
    pub fn before_terminators(&self, block: BlockId) -> Position {
        let is_terminator = |inst: &InstId| self[*inst].is(Trait::TERMINATOR);
        let tail = self
            .insts_backwards(block)
            .take_while(|inst| is_terminator(inst) || self[*inst].opcode.is_debug());
        Position {
            block,
            before: tail.filter(is_terminator).last(),
        }
    }
}
