//! Finds the decision that is answerable for an instruction.

use crate::mir::InstId;
use crate::passes::{DecisionId, Edit, Trace};

pub struct Blame<'a> {
    trace: &'a Trace,
    /// For each instruction, its first and its last edit.
    inst_edits: Vec<Option<[usize; 2]>>,
    /// For each register, the last change of its class.
    class_edits: Vec<Option<usize>>,
    /// For each instruction, the last decision about it that is not a sub-step of another about it.
    judges: Vec<Option<DecisionId>>,
}

impl<'a> Blame<'a> {
    pub fn of(trace: &'a Trace) -> Blame<'a> {
        let inst_edits = vec![None; trace.function.inst_capacity()];
        let class_edits = vec![None; trace.function.vregs.len()];
        let mut blame = Blame {
            trace,
            judges: vec![None; inst_edits.len()],
            inst_edits,
            class_edits,
        };
        for (id, subject) in trace.ids().filter_map(|id| Some((id, trace[id].subject?))) {
            if trace[id]
                .parent
                .is_none_or(|parent| trace[parent].subject != Some(subject))
            {
                blame.judges[subject.index()] = Some(id);
            }
        }
        for (place, edit) in trace.edits.iter().enumerate() {
            match (edit, edit.inst()) {
                (Edit::Constrain { reg, .. }, _) => blame.class_edits[reg.index()] = Some(place),
                (Edit::Move { .. }, _) | (_, None) => {}
                (_, Some(inst)) => {
                    blame.inst_edits[inst.index()].get_or_insert([place; 2])[1] = place
                }
            }
        }
        blame
    }

    pub fn is_edited(&self, inst: InstId) -> bool {
        self.inst_edits[inst.index()].is_some()
    }

    /// For an inserted instruction, this is the decision that inserted it.
    pub fn first_editor(&self, inst: InstId) -> Option<DecisionId> {
        self.trace.owner(self.inst_edits[inst.index()]?[0])
    }

    /// The last decision to change the instruction, or else the class of one of its registers.
    pub fn last_editor(&self, inst: InstId) -> Option<DecisionId> {
        let regs = self.trace.function[inst]
            .operands
            .iter()
            .filter_map(|operand| operand.as_virtual());
        let class_edit = || regs.filter_map(|reg| self.class_edits[reg.index()]).max();
        self.trace.owner(
            self.inst_edits[inst.index()]
                .map(|[_, last]| last)
                .or_else(class_edit)?,
        )
    }

    /// For a fault that the pass is there to fix: the last decision that looked at the instruction and left it.
    pub fn last_judge(&self, inst: InstId) -> Option<DecisionId> {
        self.judges[inst.index()].or_else(|| self.last_editor(inst))
    }
}
