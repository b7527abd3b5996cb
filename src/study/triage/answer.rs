//! Chooses what the verdict says, and in what order.

use super::case::Case;
use super::diagnosis::{Diagnosis, Weight};
use super::other_passes::OtherPasses;
use super::sighting::Sighting;
use super::subject::Subject;
use crate::input::lit_log::CheckFailure;
use crate::input::symptoms::{Crash, IllegalCopy};
use crate::input::{Complaint, Form, Stage};
use crate::mir::target::VersionSource;
use crate::study::compare::compilers::Compilers;

/// One part of a verdict. The first gives the headline.
#[derive(Clone, Copy)]
pub enum Answer<'c> {
    FailedTest(&'c CheckFailure),
    /// The compiler here fails on this function before the pass.
    LeftOut(&'c Compilers),
    /// What the report says went wrong, where nothing that is found here accounts for it.
    Reported(Symptom<'c>),
    /// What was tried, of what the report says.
    NotReproduced(&'c Subject<'c>),
    Subject(&'c Subject<'c>),
    OtherPasses(&'c OtherPasses),
    Sighting(&'c Sighting),
    NoEvidence,
}

#[derive(Clone, Copy)]
pub enum Symptom<'c> {
    Complaint(&'c Complaint),
    IllegalCopy(&'c IllegalCopy),
    Crash(&'c Crash),
}

/// Where in the pipeline a complaint was made.
pub enum Whereabouts<'c> {
    FinalCode,
    AfterOwnPass,
    /// As its banner names it.
    After(&'c str),
    /// Somewhere in a compile that skips the pass.
    GlobalIsel,
    Unknown,
}

/// What limits the whole verdict.
pub enum Caveat<'c> {
    /// This compiler stood in for that version.
    StandIn(String, u32),
    /// The report's IR could not be compiled, for this reason.
    Uncompiled(&'c str),
    /// So many functions were compiled by one version only, and their final code was not run.
    Untried(usize),
}

impl Case<'_> {
    /// What the reporter saw comes first, unless a fault that is found here accounts for it.
    pub fn answers(&self) -> Vec<Answer<'_>> {
        let lead = self.lead();
        let weight = lead.map_or(Weight::Unknown, Subject::weight);
        let found = lead.map(Answer::Subject);
        let fault = if weight == Weight::Fault { found } else { None };
        let left_out = self.left_out.first().map(Answer::LeftOut);
        let sighting = self.sighting();
        let parts = if let Some(failure) = self.input.contents.failures.first() {
            [Some(Answer::FailedTest(failure)), left_out.or(fault)]
        } else if left_out.is_some() {
            [left_out, fault]
        } else if let Some(symptom) = self.symptom() {
            let reported = Some(Answer::Reported(symptom));
            match lead {
                Some(lead) if lead.accounts_for_symptom() || lead.fails_in_some_version() => {
                    [found, None]
                }
                Some(_) if weight <= Weight::Suspicion => [reported, found],
                Some(lead) if lead.has_input => [reported, Some(Answer::NotReproduced(lead))],
                _ => [
                    reported,
                    self.other_passes.as_ref().map(Answer::OtherPasses),
                ],
            }
        } else if let Some(other_passes) = &self.other_passes {
            [Some(Answer::OtherPasses(other_passes)), None]
        } else if weight > Weight::Cost && sighting.is_some_and(Sighting::is_costly) {
            [sighting.map(Answer::Sighting), found]
        } else {
            [
                found
                    .or(sighting.map(Answer::Sighting))
                    .or(Some(Answer::NoEvidence)),
                None,
            ]
        };
        parts.into_iter().flatten().collect()
    }

    pub fn symptom(&self) -> Option<Symptom<'_>> {
        let complaint = self
            .input
            .contents
            .complaints
            .first()
            .map(Symptom::Complaint);
        let copy = self
            .symptoms
            .illegal_copy
            .as_ref()
            .map(Symptom::IllegalCopy);
        complaint
            .or(copy)
            .or(self.symptoms.crash.as_ref().map(Symptom::Crash))
    }

    /// The listing that shows the most.
    fn sighting(&self) -> Option<&Sighting> {
        let worth = |own: &&Sighting| {
            (
                own.waterfall.is_some(),
                own.moves_in_loops,
                own.moves.len(),
                own.readfirstlanes,
            )
        };
        self.sightings.iter().rev().max_by_key(worth)
    }

    /// The verifier prints the function under the name of the pass that has just run.
    pub fn whereabouts(&self, complaint: &Complaint) -> Whereabouts<'_> {
        let pieces = self.input.pieces().iter();
        let mut dumps =
            pieces.filter(|piece| piece.form == Form::Dump && piece.line < complaint.line);
        match dumps.next_back().map(|dump| (dump.stage, &dump.other_pass)) {
            _ if complaint.is_final => Whereabouts::FinalCode,
            Some((Stage::Elsewhere, Some(other))) => Whereabouts::After(other),
            _ if self.skips_the_pass() => Whereabouts::GlobalIsel,
            Some((Stage::After, _)) => Whereabouts::AfterOwnPass,
            _ => Whereabouts::Unknown,
        }
    }

    pub fn caveats(&self) -> Vec<Caveat<'_>> {
        let mut caveats = Vec::new();
        match self.version_source() {
            VersionSource::StandIn(compiler, wanted) => {
                caveats.push(Caveat::StandIn(compiler, wanted))
            }
            VersionSource::PassInside(compiler) => {
                caveats.push(Caveat::StandIn(compiler, self.input.llvm().number()))
            }
            _ => {}
        }
        if self.left_out.is_empty() {
            caveats.extend(
                self.input
                    .contents
                    .compile_error
                    .as_deref()
                    .map(Caveat::Uncompiled),
            );
        }
        let is_untried =
            |own: &&Subject| own.own_attempt().is_some() && !own.compiles.is_tried_by_all;
        match self.others.iter().filter(is_untried).count() {
            0 => {}
            number => caveats.push(Caveat::Untried(number)),
        }
        caveats
    }
}

impl Subject<'_> {
    fn fails_in_some_version(&self) -> bool {
        matches!(self.diagnosis(), Diagnosis::Broken(_, attempt) if attempt.complaint().is_some())
    }
}
