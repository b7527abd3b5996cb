//! Where in the function each decision acts, including on lines that were erased later.

use crate::measure::Loops;
use crate::mir::{BlockId, InstId};
use crate::passes::{DecisionId, Edit, Trace};

pub struct Whereabouts {
    /// Of the function after the pass, which has every block that there ever was.
    pub loops: Loops,
    /// The last block that each instruction was in.
    blocks: Vec<Option<BlockId>>,
}

impl Whereabouts {
    pub fn of(trace: &Trace) -> Whereabouts {
        let function = &trace.function;
        let mut blocks: Vec<_> = (0..function.inst_capacity())
            .map(|place| function.block_of(InstId::at(place)))
            .collect();
        for edit in &trace.edits {
            if let Edit::Erase { inst, from } = edit {
                blocks[inst.index()] = Some(from.block);
            }
        }
        Whereabouts {
            loops: Loops::of(function),
            blocks,
        }
    }

    pub fn block(&self, inst: InstId) -> Option<BlockId> {
        self.blocks[inst.index()]
    }

    /// The block of the subject, and those in which the decision inserts something.
    pub fn blocks_of(&self, trace: &Trace, id: DecisionId) -> impl Iterator<Item = BlockId> {
        trace[id]
            .subject
            .into_iter()
            .chain(trace.inserted_by(id))
            .filter_map(|inst| self.block(inst))
    }

    pub fn is_in_loop(&self, trace: &Trace, id: DecisionId) -> bool {
        self.blocks_of(trace, id)
            .any(|block| self.loops.depth(block) > 0)
    }
}
