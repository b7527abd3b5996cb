//! What the final code has to say of a run's decisions.

use super::Model;
use crate::analysis::{Concern, Highlight, Side, count, tally};
use crate::passes::DecisionId;
use crate::pipeline::assembly::Cost;
use crate::study::blame::{Blame, Insertion};

impl Model {
    /// Plays down the pass's bank moves that are gone from the final loops.
    pub(super) fn rank_by_survival(&self, side: Side, highlights: &mut [Highlight]) {
        let Some(blame) = self
            .blame(side)
            .and_then(Result::ok)
            .filter(|blame| blame.has_builds_loops())
        else {
            return;
        };
        for highlight in highlights {
            let is_its = |own: &Insertion| own.inst.is_some() && own.inst == highlight.inst;
            let is_caused = |decision| {
                Some(decision) == highlight.decision.map(|id| self.trace(side).outermost(id))
            };
            let mut costly = blame.costly();
            let survives = costly.any(|(_, own)| {
                own.insertion.is_some_and(is_its)
                    || own.cause.is_some_and(|cause| is_caused(cause.decision))
            });
            if highlight.concern == Concern::BankMoves && !survives {
                highlight.concern = Concern::HarmlessCopies;
                highlight.text += " That one leaves no move in the final loops.";
            }
        }
    }

    /// What a decision costs in the final loops, if an experiment has shown it to cost anything.
    pub fn consequence(&self, side: Side, id: DecisionId) -> Option<String> {
        let blame = self.runs[side]
            .blame()
            .filter(|blame| blame.has_builds_loops())?;
        let trace = self.trace(side);
        let mut caused = Vec::new();
        for (_, costly) in blame.costly() {
            if let Some(cause) = costly.cause
                && trace.outermost(cause.decision) == trace.outermost(id)
            {
                caused.push((costly.cost, cause));
            }
        }
        let &(_, cause) = caused.first()?;
        let costs = tally(caused.iter().map(|&(cost, _)| cost)).into_iter();
        let costs: Vec<_> = costs
            .map(|(cost, number)| Cost::counted(cost, number as u32))
            .collect();
        Some(format!(
            "This decision leads to {}: {}.",
            costs.join(" and "),
            blame.experiments[cause.experiment].describe()
        ))
    }

    /// What became of the instructions that a decision and its sub-steps inserted.
    pub fn fate(&self, side: Side, blame: &Blame, id: DecisionId) -> String {
        let trace = self.trace(side);
        let label = trace.label(id);
        let stands = |inst: &_| trace.function.block_of(*inst).is_some();
        let inserted: Vec<_> = trace.inserted_by(id).filter(stands).collect();
        if inserted.is_empty() {
            return format!("{label} leaves no new instruction.");
        }
        let is_its = |own: &&Insertion| own.inst.is_some_and(|inst| inserted.contains(&inst));
        let mut text = format!(
            "{label} inserted {}, which became {} in the assembly.",
            count(inserted.len(), "instruction"),
            blame.insertions.iter().flatten().filter(is_its).count()
        );
        let removers = inserted.iter().filter_map(|inst| blame.removers.get(inst));
        for (pass, number) in tally(removers.map(|&stage| blame.pipeline.stages[stage].author())) {
            text += &format!(" {pass} removed {number}.");
        }
        text
    }
}
