//! What each run leaves in the final code, and who made the rest.

use super::{Model, Question, Run, Runs};
use crate::analysis::{Concern, Highlight, PerSide, Side, count, tally};
use crate::open::Options;
use crate::passes::DecisionId;
use crate::pipeline::assembly::Cost;
use crate::study::blame::{self, Blame, Insertion};
use anyhow::Result;

pub struct Survivors(pub PerSide<Result<Blame, String>>);

impl Question for Survivors {
    const DOING: &'static str = "compiling… Esc stops";

    fn work_out(runs: &Runs, options: &Options) -> Result<Survivors> {
        let follow = |run: &Run| {
            let input = &run.subject.input;
            let traces = [&run.trace];
            blame::blame(input, &traces, options)?.remove(0)
        };
        let (left, right) = rayon::join(|| follow(&runs.left), || follow(&runs.right));
        let worded = |side: Result<Blame>| side.map_err(|error| format!("{error:#}"));
        Ok(Survivors(PerSide::new(worded(left), worded(right))))
    }
}

impl Model {
    /// Puts what is in the final loops ahead of what the pass left in its own.
    pub(super) fn rank_by_survival(&self, side: Side, highlights: &mut Vec<Highlight>) {
        let Some(Ok(survivors)) = self.answers.get::<Survivors>() else {
            return;
        };
        let Ok(blame) = &survivors.0[side] else {
            return;
        };
        if !blame.has_builds_loops() {
            return;
        }
        for highlight in highlights.iter_mut() {
            if highlight.concern == Concern::BankMoves {
                let is_its =
                    |maker: &Insertion| maker.inst.is_some() && maker.inst == highlight.inst;
                if !blame
                    .costly()
                    .any(|(_, costly)| costly.insertion.is_some_and(is_its))
                {
                    highlight.concern = Concern::HarmlessCopies;
                    highlight.text += " That one leaves no move in the final loops.";
                }
            }
        }
        let trace = self.trace(side);
        let mut ranked = Vec::new();
        for group in blame.groups(trace) {
            let concern = match group.cost {
                Cost::BankMove | Cost::Scratch => Concern::BankMoves,
                Cost::Readfirstlane => Concern::Note,
                Cost::Waterfall => continue,
            };
            ranked.push(Highlight {
                concern,
                text: format!("The final loops have {}.", group.title(trace)),
                decision: blame.decision_behind(group.place),
                inst: group.insertion.and_then(|maker| maker.inst),
            });
        }
        highlights.splice(..0, ranked);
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
        let is_its = |maker: &Insertion| maker.inst.is_some_and(|inst| inserted.contains(&inst));
        let lines = blame.assembly.instructions.iter().zip(&blame.insertions);
        let left: Vec<_> = lines
            .filter(|(_, maker)| maker.as_ref().is_some_and(is_its))
            .collect();
        let costly = left
            .iter()
            .filter(|(inst, _)| inst.cost_in_loop().is_some());
        let mut text = format!(
            "{label} inserted {}, and is owed {} of assembly, {} of them costly.",
            count(inserted.len(), "instruction"),
            count(left.len(), "line"),
            costly.count()
        );
        let removers = inserted.iter().filter_map(|inst| blame.removers.get(inst));
        for (pass, number) in tally(removers.map(|&stage| blame.pipeline.stages[stage].author())) {
            text += &format!(" {pass} removed {number}.");
        }
        text
    }
}
