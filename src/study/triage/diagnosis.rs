//! The one thing that is most worth saying of a function.

use super::claim::Claim;
use super::regression::Regression;
use super::subject::Subject;
use crate::analysis::check::{Code, Finding, Severity};
use crate::mir::target::{Provenance, VersionSource};
use crate::open::guesses::is_cpu_guessed;
use crate::pipeline::assembly::Assembly;
use crate::study::compare::compilers::{Attempt, Compilers, Loss, Mishap};
use crate::study::history::History;
use crate::study::values::{Basis, Verdict};
use std::cmp::Reverse;

/// How much a diagnosis has to say, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Fault,
    Regression,
    /// A fault that rests on a guess, or that only another version has.
    Suspicion,
    Departure,
    Cost,
    /// A fault of a version that is not the one in question.
    Aside,
    Clean,
    Unknown,
}

pub enum Diagnosis<'s> {
    /// An error of the pass, or in the MIR that is shown.
    Fault(&'s Claim),
    /// The compile fails, or its final code is wrong. This version may be another than the input's own.
    Broken(&'s Compilers, &'s Attempt),
    /// A wrong value in the final code: from MIR, or only suspected.
    LateFinding(&'s Finding),
    Regression(&'s Regression),
    /// An uncertain error, or a warning that the code may be wrong.
    Suspect(&'s Claim),
    /// The pass of some other versions has an error on this MIR.
    OtherModel(Box<Finding>, History),
    /// No rule gives the reporter's output.
    Departure,
    /// The final loops have costly instructions.
    SlowLoops(&'s Assembly),
    /// The pass leaves a cost, and the final code is not known.
    SlowPass(&'s Claim),
    /// The code of some versions is worse than that of others.
    Loss(&'s Compilers, Loss),
    /// Nothing is wrong, as far as these gaps let that be seen.
    Nothing(Vec<Gap<'s>>),
    /// It is a fragment, or is not the pass's input.
    TooLittle,
}

/// Why finding nothing does not show that there is nothing.
pub enum Gap<'s> {
    /// What came before the pass is not there to check.
    NoIr,
    /// Another compiler than the one in question selected and finished it.
    StandIn,
    NotCompiled(Option<&'s str>),
    NotReproduced,
    NotCompared,
    /// Some of what it computes is not known, or instruction selection was not checked.
    PartlyCompared,
    GuessedCpu,
}

impl Subject<'_> {
    pub fn diagnosis(&self) -> Diagnosis<'_> {
        let compilers = self.compiles.compilers.as_ref();
        let late = self.compiles.late_finding.as_ref();
        let own_fault = compilers.zip(self.own_attempt().filter(|own| own.fault().is_some()));
        let elsewhere = self
            .broken_elsewhere()
            .map(|(all, other)| Diagnosis::Broken(all, other));
        let is_guess = self.function.subtarget.version_source.is_guess();
        if let Some(claim) = self.claims.iter().find(|claim| claim.is_error()) {
            Diagnosis::Fault(claim)
        } else if let Some((compilers, own)) = own_fault {
            Diagnosis::Broken(compilers, own)
        } else if let Some(finding) = late {
            Diagnosis::LateFinding(finding)
        } else if let Some(regression) = self.felt_regression() {
            Diagnosis::Regression(regression)
        } else if let Some(claim) = self.claims.iter().find(|claim| !claim.is_about_speed()) {
            Diagnosis::Suspect(claim)
        } else if let Some((finding, history)) = self.error_in_other_version() {
            Diagnosis::OtherModel(Box::new(finding), history)
        } else if self.departs() {
            Diagnosis::Departure
        } else if is_guess {
            elsewhere
                .or_else(|| self.cost())
                .unwrap_or_else(|| self.nothing())
        } else {
            self.cost().or(elsewhere).unwrap_or_else(|| self.nothing())
        }
    }

    pub fn weight(&self) -> Weight {
        match self.diagnosis() {
            Diagnosis::Fault(_) => Weight::Fault,
            Diagnosis::Broken(_, attempt) if attempt.major == self.input.major() => Weight::Fault,
            Diagnosis::Broken(..) if self.function.subtarget.version_source.is_guess() => {
                Weight::Suspicion
            }
            Diagnosis::Broken(..) => Weight::Aside,
            Diagnosis::LateFinding(finding) if finding.severity == Severity::Error => Weight::Fault,
            Diagnosis::Regression(_) => Weight::Regression,
            Diagnosis::LateFinding(_) | Diagnosis::Suspect(_) | Diagnosis::OtherModel(..) => {
                Weight::Suspicion
            }
            Diagnosis::Departure => Weight::Departure,
            Diagnosis::SlowLoops(_) | Diagnosis::SlowPass(_) | Diagnosis::Loss(..) => Weight::Cost,
            Diagnosis::Nothing(_) => Weight::Clean,
            Diagnosis::TooLittle => Weight::Unknown,
        }
    }

    /// Smaller is more urgent.
    pub fn urgency(&self) -> (Weight, bool, Reverse<u32>) {
        let overhead = self.overhead().unwrap_or(self.run().moves);
        (
            self.weight(),
            !self.accounts_for_symptom(),
            Reverse(overhead),
        )
    }

    /// The newest other version that is broken.
    pub fn broken_elsewhere(&self) -> Option<(&Compilers, &Attempt)> {
        let compilers = self.compiles.compilers.as_ref()?;
        let is_it = |other: &&Attempt| other.fault().is_some() && other.major != self.input.major();
        Some((compilers, compilers.answered().rfind(is_it)?))
    }

    /// Where the final code is known, the regression counts only if it is what makes that costly.
    fn felt_regression(&self) -> Option<&Regression> {
        let is_felt = match (&self.compiles.regression_ends, &self.compiles.blame) {
            (Some([regressed, mended]), _) => mended.overhead() < regressed.overhead(),
            (None, Some(_)) if self.input.ir.is_some() => false,
            (None, _) => self.overhead() != Some(0),
        };
        if is_felt {
            self.regression.as_ref()
        } else {
            None
        }
    }

    fn cost(&self) -> Option<Diagnosis<'_>> {
        if let Some(assembly) = self.assembly().filter(|own| own.overhead() > 0) {
            return Some(Diagnosis::SlowLoops(assembly));
        }
        // Where the final code is known, that says what is costly.
        let is_removed = |claim: &Claim| match self.assembly() {
            Some(_) => self.input.ir.is_some() || claim.finding.code == Code::BankCopyInLoop,
            None => false,
        };
        let is_costly =
            |claim: &&Claim| claim.finding.severity == Severity::Warning && !is_removed(claim);
        let claim = self.claims.iter().find(is_costly).map(Diagnosis::SlowPass);
        claim.or_else(|| self.loss())
    }

    /// That an older version did worse is no news. A newer one counts if it may be the reporter's.
    fn loss(&self) -> Option<Diagnosis<'_>> {
        let compilers = self.compiles.compilers.as_ref()?;
        let own = self.input.major();
        let is_guess = self.function.subtarget.version_source.is_guess();
        let counts = |&major: &u32| major == own || is_guess && major > own;
        let mut losses = Loss::ALL.into_iter();
        let loss = losses.find(|&loss| compilers.losers(loss).with.iter().any(counts))?;
        Some(Diagnosis::Loss(compilers, loss))
    }

    fn nothing(&self) -> Diagnosis<'_> {
        if !self.is_whole() || self.function.gaps.has_unclear {
            return Diagnosis::TooLittle;
        }
        if self.input.ir.is_none() {
            return Diagnosis::Nothing(vec![Gap::NoIr]);
        }
        let mut gaps = Vec::new();
        let subtarget = &self.function.subtarget;
        if matches!(
            subtarget.version_source,
            VersionSource::StandIn(..) | VersionSource::PassInside(_)
        ) {
            gaps.push(Gap::StandIn);
        }
        if self
            .compiles
            .blame
            .as_ref()
            .is_some_and(|own| !own.is_reproduced())
        {
            gaps.push(Gap::NotReproduced);
        }
        match self.own_attempt().map(|own| &own.mishap) {
            None => gaps.push(Gap::NotCompiled(None)),
            Some(Some(Mishap::NoAnswer(reason))) => gaps.push(Gap::NotCompiled(Some(reason))),
            Some(_) => gaps.extend(gap_in(self.compiles.values.as_deref())),
        }
        // A file that names no CPU is compiled as llc would compile it.
        let is_as_asked =
            subtarget.provenance == Provenance::Nowhere && self.input.contents.compiled.is_none();
        if is_cpu_guessed(subtarget) && !is_as_asked {
            gaps.push(Gap::GuessedCpu);
        }
        Diagnosis::Nothing(gaps)
    }
}

fn gap_in(values: Option<&Verdict>) -> Option<Gap<'static>> {
    let Some(Verdict::Same(extent)) = values else {
        return Some(Gap::NotCompared);
    };
    let has_unknowns = extent.unknown_words > 0 && !extent.opaque.is_empty();
    if has_unknowns || !matches!(extent.basis, Basis::Ir { .. }) {
        return Some(Gap::PartlyCompared);
    }
    None
}
