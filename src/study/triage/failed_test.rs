//! What part the pass has in a failed lit test.

use super::case::Case;
use super::subject::Subject;
use crate::analysis::last_writer;
use crate::input::RunLine;
use crate::input::lit_log::{CheckFailure, Fault};
use crate::input::symptoms::Crash;
use crate::mir::target::Arch;
use crate::mir::{Function, InstId};
use crate::passes::DecisionId;
use std::collections::BTreeSet;

/// Why a command does not run the pass.
pub enum Bypass<'c> {
    OtherTarget,
    OtherPasses(&'c [String]),
    GlobalIsel,
}

pub enum TestCause<'c> {
    Bypassed(Bypass<'c>),
    Crash(&'c Crash),
    /// This decision writes the line that FileCheck found, as the pass of these versions does.
    Author(&'c Subject<'c>, DecisionId, Vec<u32>),
    /// The RUN line runs the pass, and no other.
    OwnPass,
    Unknown,
}

/// A mark that `si-fix-sgpr-copies` can leave in assembly or MIR, with the words that show it.
pub enum Fingerprint<'c> {
    /// A vector instruction, where a scalar one was expected.
    BecameVector {
        expected: &'c str,
        found: &'c str,
    },
    BecameScalar {
        expected: &'c str,
        found: &'c str,
    },
    CopyReadsExec,
    BankMoves(Vec<&'c str>),
    Readfirstlanes(Vec<&'c str>),
    Waterfall(Vec<&'c str>),
    VectorBranches(Vec<&'c str>),
}

/// Whether a check failed on what the compiler made, as against a fault of the test or a crash.
pub fn is_mismatch(failure: &CheckFailure) -> bool {
    matches!(
        failure.fault,
        Fault::NotFound | Fault::WrongLine | Fault::Excluded
    )
}

impl Case<'_> {
    pub fn bypass<'c>(&self, command: &'c RunLine) -> Option<Bypass<'c>> {
        let passes = &command.only_passes;
        if command.target.triple.is_some() && command.arch().is_none() && !command.is_clang {
            Some(Bypass::OtherTarget)
        } else if command.runs_only_others_than(self.pass.name) {
            Some(Bypass::OtherPasses(passes))
        } else if command.uses_global_isel() && self.pass.arch == Arch::Amdgpu {
            Some(Bypass::GlobalIsel)
        } else {
            None
        }
    }

    pub fn cause_of<'c>(&'c self, failure: &'c CheckFailure) -> TestCause<'c> {
        let command = failure
            .flags
            .as_ref()
            .unwrap_or(&self.input.contents.command);
        if let Some(bypass) = self.bypass(command) {
            return TestCause::Bypassed(bypass);
        }
        if let Some(crash) = failure.crash.as_ref().filter(|crash| crash.pass.is_some())
            && self.subjects.is_empty()
        {
            return TestCause::Crash(crash);
        }
        if command.only_passes != [self.pass.name] {
            return TestCause::Unknown;
        }
        let mut authors = self
            .subjects
            .iter()
            .filter_map(|subject| author(subject, failure));
        authors.next().unwrap_or(TestCause::OwnPass)
    }

    /// Empty unless a check failed on output that the pass had a part in.
    pub fn fingerprints<'c>(&self, failure: &'c CheckFailure) -> Vec<Fingerprint<'c>> {
        let is_bypassed = failure
            .flags
            .as_ref()
            .is_some_and(|own| self.bypass(own).is_some());
        if !is_mismatch(failure) || is_bypassed || self.pass.arch != Arch::Amdgpu {
            return Vec::new();
        }
        let mut prints = Vec::from_iter(change_of_unit(failure));
        let reads_exec =
            |line: &String| line.contains("= COPY ") && line.contains(", implicit $exec");
        if failure.nearby.iter().any(reads_exec) {
            prints.push(Fingerprint::CopyReadsExec);
        }
        let words: BTreeSet<_> = failure
            .nearby
            .iter()
            .flat_map(|line| line.split_whitespace())
            .collect();
        let mut look_for = |signs: &[&str], print: fn(Vec<&'c str>) -> Fingerprint<'c>| {
            let is_sign = |word: &&str| {
                signs
                    .iter()
                    .any(|sign| word.to_lowercase().starts_with(sign))
            };
            let seen: Vec<_> = words.iter().copied().filter(is_sign).collect();
            if !seen.is_empty() {
                prints.push(print(seen));
            }
        };
        look_for(&["v_accvgpr_"], Fingerprint::BankMoves);
        look_for(&["v_readfirstlane"], Fingerprint::Readfirstlanes);
        look_for(
            &["s_and_saveexec", "si_waterfall_loop"],
            Fingerprint::Waterfall,
        );
        look_for(&["s_cbranch_vcc"], Fingerprint::VectorBranches);
        prints
    }
}

fn change_of_unit(failure: &CheckFailure) -> Option<Fingerprint<'_>> {
    let is_mnemonic = |word: &&str| {
        ["s_", "v_", "S_", "V_"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
    };
    let expected = failure
        .expected
        .as_ref()?
        .split_whitespace()
        .find(is_mnemonic)?;
    let found = failure
        .found
        .as_ref()?
        .split_whitespace()
        .find(is_mnemonic)?;
    match [expected, found].map(|mnemonic| mnemonic.starts_with(['s', 'S'])) {
        [true, false] => Some(Fingerprint::BecameVector { expected, found }),
        [false, true] => Some(Fingerprint::BecameScalar { expected, found }),
        _ => None,
    }
}

fn author<'c>(subject: &'c Subject, failure: &CheckFailure) -> Option<TestCause<'c>> {
    if !is_mismatch(failure) {
        return None;
    }
    let found = without_numbers(failure.found.as_deref()?);
    let line_in = |function: &Function| {
        let is_it = |&inst: &InstId| without_numbers(&function.inst_text(inst)) == found;
        match function.insts().filter(is_it).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    };
    let trace = subject.trace();
    let id = last_writer(trace, line_in(&trace.function)?, trace.edits.len())?;
    let mut majors = Vec::new();
    for (major, group) in subject.witnesses() {
        if line_in(&group.trace.function).is_some() {
            majors.push(major);
        }
    }
    Some(TestCause::Author(subject, id, majors))
}

/// llc numbers registers afresh when it loads a test.
fn without_numbers(line: &str) -> String {
    let pieces = line.trim().split('%');
    let pieces = pieces.map(|piece| piece.trim_start_matches(|next: char| next.is_ascii_digit()));
    pieces.collect::<Vec<_>>().join("%")
}
