//! One side of the explorer: what was run, on what, and what came of it.

use super::answers::Answers;
use crate::analysis::Metadata;
use crate::analysis::check::{Examination, Finding, inspect_run};
use crate::analysis::{Ledger, Standing, Whereabouts};
use crate::measure::{Crossing, crossings_in_loops};
use crate::mir::Function;
use crate::mir::target::Llvm;
use crate::open::{Input, SourceFiles};
use crate::passes::{Pass, Rule, Settings, Trace};
use crate::pipeline::assembly::Assembly;
use crate::study::blame::is_whole_log;
use crate::study::change::Change;
use crate::study::finish::is_stock;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// One function of an input.
#[derive(Clone)]
pub struct Subject {
    pub input: Arc<Input>,
    /// Its place among the input's functions.
    pub place: usize,
    pub origin: Origin,
}

/// How a side's input comes from the file that was opened.
#[derive(Clone)]
pub enum Origin {
    Own,
    /// The same MIR, for another version's pass.
    OtherPass(Llvm),
    /// Compiled again with a flag, an attribute, an edit or another compiler.
    Changed(Vec<Change>),
    Build(PathBuf),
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
    /// All the findings, once the final code has been run too.
    pub(super) final_findings: OnceLock<Vec<Finding>>,
    pub is_from_whole_log: bool,
    /// Those in loops, after the pass.
    pub crossings: Vec<Crossing>,
    /// The build's own assembly, if this run is what its compiler did.
    pub shipped: Option<Assembly>,
    pub answers: Arc<Answers>,
    pub source_files: SourceFiles,
    metadata: OnceLock<Metadata>,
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
            final_findings: OnceLock::new(),
            is_from_whole_log: subject.input.origin(input).is_some()
                && is_whole_log(&subject.input, &[&trace]),
            answers: Arc::default(),
            source_files: SourceFiles::beside(Path::new(&subject.input.source.name)),
            metadata: OnceLock::new(),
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

    /// What a command would open, given this function and this side's flips.
    pub fn input_alone(&self) -> Result<Input> {
        let mut input = Input::clone(&self.subject.input);
        input.settings.clone_from(&self.settings);
        input.keep_only(&self.trace.function.name)?;
        Ok(input)
    }

    /// Whether these changes are just what sets it apart from the input as it is.
    pub fn has_changes(&self, changes: &[Change]) -> bool {
        let mut own = match &self.subject.origin {
            Origin::Own => Vec::new(),
            Origin::Changed(own) => own.clone(),
            Origin::OtherPass(_) | Origin::Build(_) => return false,
        };
        if !self.follows_llvm() {
            own.push(Change::Rule(self.trace.rule));
        }
        let is_among_own = |change: &Change| own.iter().any(|own| own.is_same(change));
        self.settings.flips.is_empty()
            && own.len() == changes.len()
            && changes.iter().all(is_among_own)
    }

    pub fn is_same_as(&self, other: &Run) -> bool {
        Arc::ptr_eq(&self.subject.input, &other.subject.input)
            && self.subject.place == other.subject.place
            && self.trace.rule.name == other.trace.rule.name
            && self.settings.flips == other.settings.flips
    }

    pub fn metadata(&self) -> &Metadata {
        let module = &self.subject.input.module;
        self.metadata.get_or_init(|| Metadata::of(&module.preamble))
    }

    pub fn findings(&self) -> &[Finding] {
        if let Some(all) = self.final_findings.get() {
            return all;
        }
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

    /// What tells this run from the other.
    pub(super) fn title_beside(&self, other: &Run) -> String {
        let rule = self.trace.rule.name;
        let origin = match (&self.subject.origin, &other.subject.origin) {
            (Origin::Changed(changes), _) => Some(Change::title_of_all(changes)),
            (Origin::Build(_), _) => Some("the new build".to_owned()),
            (Origin::Own, Origin::Build(_)) => Some("the old build".to_owned()),
            (Origin::Own, Origin::Changed(_)) => Some("as it is".to_owned()),
            _ if self.llvm() != other.llvm() => Some(format!("LLVM {}'s pass", self.llvm())),
            _ if self.follows_llvm() && !rule.ends_with(&self.llvm().to_string()) => {
                Some(format!("LLVM {} ({rule})", self.llvm()))
            }
            _ => None,
        };
        let mut parts = Vec::from_iter(origin);
        if parts.is_empty() || !self.follows_llvm() {
            parts.push(rule.to_owned());
        }
        match self.settings.flips.as_slice() {
            [] => {}
            few @ ([_] | [_, _]) => parts.push(format!("{} flipped", few.join(" and "))),
            many => parts.push(format!("{} flips", many.len())),
        }
        parts.join(", ")
    }
}
