//! Two runs on one function, and everything that is worked out once about them.

use super::timeline::{Step, timeline};
use crate::analysis::check::{Finding, check_run};
use crate::analysis::pairing::Pairing;
use crate::analysis::{Ledger, Narrator, Whereabouts};
use crate::mir::{Function, VReg};
use crate::passes::{Pass, Replay, Rule, Settings, Trace};
use std::rc::Rc;

/// A rule, and the verdicts to flip under it.
#[derive(Clone)]
pub struct Recipe {
    pub rule: &'static Rule,
    pub flips: Vec<String>,
}

impl Recipe {
    pub fn title(&self) -> String {
        match self.flips.as_slice() {
            [] => self.rule.name.to_owned(),
            flips => format!("{}, {} flipped", self.rule.name, flips.join(" and ")),
        }
    }
}

/// What does not change while stepping. A flip keeps one side's, and so pays for only one run.
pub struct Run {
    pub recipe: Recipe,
    pub settings: Settings,
    pub trace: Trace,
    pub whereabouts: Whereabouts,
    pub ledger: Ledger,
    pub findings: Vec<Finding>,
}

impl Run {
    pub fn new(
        pass: &'static Pass,
        input: &Function,
        settings: &Settings,
        recipe: Recipe,
    ) -> Rc<Run> {
        let settings = Settings {
            flips: recipe.flips.clone(),
            ..settings.clone()
        };
        let trace = pass.run(recipe.rule, input.clone(), &settings);
        let (whereabouts, ledger, findings) = (
            Whereabouts::of(&trace),
            Ledger::of(input, &trace),
            check_run(&trace),
        );
        Rc::new(Run {
            recipe,
            settings,
            trace,
            whereabouts,
            ledger,
            findings,
        })
    }
}

pub struct Session {
    pub runs: [Rc<Run>; 2],
    /// Each side's function at the current step.
    pub replays: [Replay; 2],
    pub narrators: [Narrator; 2],
    pub pairing: Pairing,
    pub steps: Vec<Step>,
    /// The rows of the table of PHIs and classes.
    pub tracked: Vec<VReg>,
}

impl Session {
    pub fn new(input: &Function, runs: [Rc<Run>; 2]) -> Session {
        let traces = [&runs[0].trace, &runs[1].trace];
        let pairing = Pairing::new(crate::analysis::PerSide::new(traces[0], traces[1]));
        let results = input
            .insts()
            .filter_map(|inst| input[inst].result()?.as_virtual());
        Session {
            steps: timeline(traces, &pairing),
            tracked: results
                .filter(|reg| runs.iter().any(|run| run.ledger.0.contains_key(reg)))
                .collect(),
            replays: traces.map(Replay::at_end),
            narrators: traces.map(Narrator::new),
            pairing,
            runs,
        }
    }

    pub fn trace(&self, side: usize) -> &Trace {
        &self.runs[side].trace
    }

    pub fn function(&self, side: usize) -> &Function {
        self.replays[side].function()
    }

    /// The findings of both sides, each with its side.
    pub fn findings(&self) -> Vec<(usize, &Finding)> {
        (0..2)
            .flat_map(|side| {
                self.runs[side]
                    .findings
                    .iter()
                    .map(move |finding| (side, finding))
            })
            .collect()
    }
}
