//! One side of the explorer: what was run, on what, and what came of it.

use crate::analysis::check::{Examination, Finding, inspect_run};
use crate::analysis::{Ledger, Standing, Whereabouts};
use crate::measure::{Crossing, crossings_in_loops};
use crate::mir::Function;
use crate::mir::target::Llvm;
use crate::open::Input;
use crate::passes::{Pass, Rule, Settings, Trace};
use crate::pipeline::assembly::Assembly;
use crate::study::finish::is_stock;
use std::sync::{Arc, OnceLock};

/// One function of an input.
#[derive(Clone)]
pub struct Subject {
    pub input: Arc<Input>,
    /// Its place among the input's functions.
    pub place: usize,
}

impl Subject {
    pub fn function(&self) -> &Function {
        &self.input.module.functions[self.place]
    }
}

/// A rule of a pass, and the verdicts to flip under it.
#[derive(Clone)]
pub struct Recipe {
    pub pass: &'static Pass,
    pub rule: &'static Rule,
    pub flips: Vec<String>,
}

/// A flip keeps one side's, and so pays for only one run.
pub struct Run {
    pub subject: Subject,
    pub settings: Settings,
    pub trace: Trace,
    pub whereabouts: Whereabouts,
    pub ledger: Ledger,
    /// The findings that are quick to get, which stand in until the examination is done.
    first_findings: Vec<Finding>,
    pub examination: OnceLock<Examination>,
    /// Those in loops, after the pass.
    pub crossings: Vec<Crossing>,
    /// The build's own assembly, if this run is what its compiler did.
    pub shipped: Option<Assembly>,
}

impl Run {
    pub fn new(subject: Subject, recipe: Recipe) -> Arc<Run> {
        let settings = Settings {
            flips: recipe.flips,
            ..subject.input.settings.clone()
        };
        let input = subject.function();
        let trace = recipe.pass.run(recipe.rule, input.clone(), &settings);
        let whereabouts = Whereabouts::of(&trace);
        let shipped = is_stock(&trace).then(|| subject.input.shipped()).flatten();
        Arc::new(Run {
            shipped: shipped.and_then(|text| subject.input.read_assembly(text).remove(&input.name)),
            ledger: Ledger::of(input, &trace),
            first_findings: inspect_run(&trace),
            examination: OnceLock::new(),
            crossings: crossings_in_loops(&trace.function, &whereabouts.loops),
            subject,
            settings,
            trace,
            whereabouts,
        })
    }

    pub fn recipe(&self) -> Recipe {
        Recipe {
            pass: self.trace.pass,
            rule: self.trace.rule,
            flips: self.settings.flips.clone(),
        }
    }

    pub fn findings(&self) -> &[Finding] {
        let examination = self.examination.get();
        examination.map_or(&self.first_findings, |done| &done.findings)
    }

    pub fn standing(&self) -> Standing {
        Standing::of(&self.trace, &self.crossings, self.findings())
    }

    pub fn llvm(&self) -> Llvm {
        self.trace.function.subtarget.llvm
    }

    /// Whether its rule is its version's own.
    pub fn follows_llvm(&self) -> bool {
        let own = self.subject.input.rule_for(self.subject.function(), None);
        own.is_ok_and(|(_, rule)| rule.name == self.trace.rule.name)
    }

    /// The version is named where it tells the sides apart, and where its own rule has a name that does not say it.
    pub(super) fn title_beside(&self, other: &Run) -> String {
        let version = format!("LLVM {}", self.llvm());
        let rule = self.trace.rule.name.to_owned();
        let names_version = rule.ends_with(&self.llvm().to_string());
        let mut parts = match (self.llvm() == other.llvm(), self.follows_llvm()) {
            (true, true) if !names_version => vec![format!("{version} ({rule})")],
            (true, _) => vec![rule],
            (false, true) => vec![version],
            (false, false) => vec![version, rule],
        };
        if !self.settings.flips.is_empty() {
            parts.push(format!("{} flipped", self.settings.flips.join(" and ")));
        }
        parts.join(", ")
    }
}
