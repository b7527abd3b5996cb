//! The function after each pass, and the way back from one of its instructions to the source and to the decisions.

use super::Subject;
use crate::analysis::check::Editors;
use crate::measure::forwards;
use crate::mir::{DefUse, Function, InstId};
use crate::passes::{DecisionId, Replay};
use crate::pipeline::{Moment, Stage};
use crate::study::blame::selector;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// How many copies of a value are searched for decisions.
const MOST_COPIES: usize = 32;

pub struct Stages<'a> {
    subject: Subject<'a>,
    editors: Editors<'a>,
    lists: DefUse,
}

impl<'a> Stages<'a> {
    pub fn of(subject: Subject<'a>) -> Stages<'a> {
        Stages {
            subject,
            editors: Editors::of(subject.trace),
            lists: DefUse::of(&subject.trace.function),
        }
    }

    fn followed(&self, stage: usize) -> Option<&'a Stage> {
        Some(&self.subject.blame?.pipeline.stages[stage])
    }

    pub fn count(&self) -> usize {
        self.subject
            .blame
            .map_or(2, |blame| blame.pipeline.stages.len())
    }

    pub fn pass(&self, stage: usize) -> &'a str {
        match self.followed(stage) {
            Some(own) => &own.pass,
            None if stage == 0 => selector(self.subject.trace),
            None => self.subject.trace.pass.name,
        }
    }

    pub fn changes_code(&self, stage: usize) -> bool {
        self.followed(stage).is_none_or(|own| own.changes_code)
    }

    pub fn function(&self, stage: usize) -> Arc<Function> {
        match self.followed(stage) {
            Some(own) => own.look(),
            None if stage == 0 => Arc::new(Replay::at_start(self.subject.trace).into_function()),
            None => Arc::new(self.subject.trace.function.clone()),
        }
    }

    pub fn before_allocation(&self) -> Option<usize> {
        let stages = &self.subject.blame?.pipeline.stages;
        stages.iter().position(Stage::allocates)?.checked_sub(1)
    }

    /// Such as `kernel.py:12`.
    pub fn source(&self, at: Moment) -> Option<String> {
        let Some(blame) = self.subject.blame else {
            let function = &self.subject.trace.function;
            let location = function.text(function[at.inst].debug_location);
            return Some(self.subject.metadata.source_line(location)?.to_string());
        };
        let mut past = blame.pipeline.past(at);
        past.find_map(|then| blame.pipeline[then].location.as_ref()?.source())
    }

    /// What the instruction is in the trace.
    pub fn traced(&self, at: Moment) -> Option<InstId> {
        let Some(blame) = self.subject.blame else {
            return Some(at.inst);
        };
        let pipeline = &blame.pipeline;
        let mut own = at;
        while own.stage < blame.own_stage {
            own = *pipeline.children(own).first()?;
        }
        let own = pipeline
            .past(own)
            .find(|then| then.stage == blame.own_stage)?;
        blame.traced[own.inst.index()]
    }

    /// Those about an instruction of the trace, and about the copies and PHIs that carry its result on. The nearest is first.
    pub fn decisions(&self, definition: InstId) -> Vec<DecisionId> {
        let trace = self.subject.trace;
        let function = &trace.function;
        let mut carriers = vec![definition];
        let mut seen = FxHashSet::from_iter([definition]);
        let mut next = 0;
        while let Some(&inst) = carriers.get(next)
            && next < MOST_COPIES
        {
            if let Some(result) = function[inst].result().and_then(|reg| reg.as_virtual()) {
                let users = self.lists.uses(result).map(|at| at.inst);
                carriers
                    .extend(users.filter(|&user| forwards(function, user) && seen.insert(user)));
            }
            next += 1;
        }
        // A PHI's bank is decided even where nothing changes.
        let decider = |inst: InstId| {
            if function[inst].opcode.is_phi() {
                self.editors.last_judge(inst)
            } else {
                self.editors.last_editor(inst)
            }
        };
        let judges = carriers.into_iter().filter_map(decider);
        let mut named = FxHashSet::default();
        let decisions = judges.map(|id| trace.outermost(id));
        decisions.filter(|&id| named.insert(id)).collect()
    }
}
