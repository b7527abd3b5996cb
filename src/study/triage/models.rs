//! What mirstep's model of each version does with the report's MIR, and which version the reporter has.

use super::claim::{Basis, Claim, Doubt, supported};
use super::regression::has_av_phi;
use super::rule_match::{self, Fit};
use super::subject::{Subject, depth_between, is_input};
use crate::analysis::check::{Finding, Severity};
use crate::mir::Function;
use crate::mir::target::{Llvm, VersionSource};
use crate::open::{Input, Options};
use crate::study::compare::versions::{Group, compare_versions};
use crate::study::history::History;

fn is_version_guessed(function: &Function) -> bool {
    function.subtarget.version_source.is_guess()
}

/// The input as another version, if it names none and only another gives the output that it shows.
pub fn as_fitting_version(input: &Input, options: &Options) -> Option<Input> {
    let is_open = input.module.functions.iter().all(is_version_guessed);
    if !is_open || !input.has_other_versions() || !departs(input) {
        return None;
    }
    // The later versions come first, since their rule is the sound one.
    let later = Llvm::ALL.into_iter().filter(|&llvm| llvm > input.llvm());
    let earlier = Llvm::ALL.into_iter().filter(|&llvm| llvm < input.llvm());
    let mut other = later
        .chain(earlier.rev())
        .filter_map(|llvm| input.as_llvm(llvm, options).ok())
        .find(|other| !departs(other))?;
    for function in &mut other.module.functions {
        function.subtarget.version_source = VersionSource::FittingOutput;
    }
    other.reopening.clone_from(&input.reopening);
    other.reopening.push(format!("--llvm={}", other.llvm()));
    Some(other)
}

/// Whether its version's own rule fails to give some output that it shows.
fn departs(input: &Input) -> bool {
    let fit = |before: &Function| {
        let (_, after) = input.origin(before)?.after.as_ref()?;
        let trace = input.run(before.clone(), None).ok()?;
        Some(rule_match::judge(
            before,
            &trace,
            after,
            depth_between(before, after),
        ))
    };
    let functions = input.module.functions.iter();
    functions
        .filter(|function| is_input(input, function))
        .any(|function| matches!(fit(function), Some(Fit::Departs(_))))
}

/// Runs these functions as every version, and doubts each error that only some of those have.
pub fn consult(input: &Input, subjects: &mut [Subject], options: &Options) {
    let is_open = |subject: &Subject| subject.has_input && std::ptr::eq(subject.input, input);
    if !subjects.iter().any(is_open) {
        return;
    }
    let mut few = input.clone();
    few.module.functions.retain(|function| {
        let mut open = subjects.iter().filter(|subject| is_open(subject));
        open.any(|subject| subject.function.name == function.name)
    });
    for versions in compare_versions(&few, options).unwrap_or_default() {
        let is_its =
            |subject: &&mut Subject| is_open(subject) && subject.function.name == versions.function;
        if let Some(subject) = subjects.iter_mut().find(is_its) {
            subject.versions = Some(versions);
            subject.doubt_the_version();
        }
    }
}

impl Subject<'_> {
    /// A file is checked as the version in use. A paste stands for what the reporter's own compiler did.
    fn doubt_the_version(&mut self) {
        if self.piece().is_none() || !is_version_guessed(self.function) || self.fits() {
            return;
        }
        for place in 0..self.claims.len() {
            let claim = &self.claims[place];
            if !claim.is_error() || claim.is_confirmed || claim.basis != Basis::Run {
                continue;
            }
            let without = self.history_of(claim).without;
            if !without.is_empty() {
                self.claims[place].doubt = Some(Doubt::Version(without));
            }
        }
        self.claims.sort_by_key(Claim::rank);
    }

    /// Each version that has a say, with its result.
    pub fn witnesses(&self) -> Vec<(u32, &Group)> {
        let groups = || self.versions.iter().flat_map(|versions| &versions.groups);
        let own = groups().find(|group| group.versions.contains(&self.function.llvm()));
        let own_doubt = own.and_then(|group| group.doubt.as_ref());
        let cpu = self.function.subtarget.cpu;
        let mut all = Vec::new();
        // A gap in the text is the same for every version. An opcode that one of them lacks is not.
        for group in
            groups().filter(|group| group.doubt.is_none() || group.doubt.as_ref() == own_doubt)
        {
            for &llvm in &group.versions {
                // No earlier version selects such a PHI, so what it would do with one is beside the point.
                let is_moot = !llvm.selects_av_phis()
                    && llvm != self.function.llvm()
                    && has_av_phi(self.function);
                if !is_moot && cpu.is_none_or(|cpu| cpu.exists_in(llvm)) {
                    all.push((llvm.number(), group));
                }
            }
        }
        all.sort_by_key(|&(number, _)| number);
        all
    }

    pub fn history_of(&self, claim: &Claim) -> History {
        let is_same = |group: &Group, finding: &Finding| {
            let opcode = finding
                .inst
                .map(|inst| group.trace.function.opcode_name(inst));
            let is_error = finding.severity == Severity::Error;
            finding.code == claim.finding.code && (!is_error || opcode == claim.opcode.as_deref())
        };
        let mut history = History::default();
        for (number, group) in self.witnesses() {
            let findings = &group.score.findings;
            if findings.iter().any(|finding| is_same(group, finding)) {
                history.with.push(number);
            } else if first_error(group).is_some() {
                history.otherwise_broken.push(number);
            } else {
                history.without.push(number);
            }
        }
        history
    }

    /// An error that the version in use lacks, where the reporter may have another.
    pub fn error_in_other_version(&self) -> Option<(Finding, History)> {
        // IR gives each version other MIR, and the reporter's own output is better evidence than any run.
        if self.input.ir.is_some() || !is_version_guessed(self.function) || self.after.is_some() {
            return None;
        }
        let mut latest = None;
        let mut history = History::default();
        for (number, group) in self.witnesses() {
            match first_error(group) {
                Some(error) => {
                    latest = Some(error);
                    history.with.push(number);
                }
                None => history.without.push(number),
            }
        }
        let is_own = history.with.contains(&self.function.llvm().number());
        Some((latest.filter(|_| !is_own)?, history))
    }
}

fn first_error(group: &Group) -> Option<Finding> {
    let findings = supported(&group.trace.function, group.score.findings.clone());
    let mut findings = findings.into_iter();
    findings.find(|finding| finding.severity == Severity::Error)
}
