//! Runs every rule on one function, and sets each result beside the reporter's.

use super::claim::{Basis, Claim, Scene, error_codes};
use super::compiles::Compiles;
use super::phi_copies;
use super::regression::{Regression, afflicted_phis};
use super::remedy::Remedy;
use super::rule_match::{self, Departure, Depth, Fit};
use crate::analysis::check::{Code, Severity, check_after_only, check_run, examine};
use crate::analysis::values::Coverage;
use crate::input::symptoms::Symptoms;
use crate::input::{Piece, Stage};
use crate::measure::{Loops, bank_moves};
use crate::mir::Function;
use crate::mir::target::Arch;
use crate::open::Input;
use crate::passes::Trace;
use crate::study::compare::Score;
use crate::study::compare::versions::Versions;
use anyhow::Result;

pub struct Subject<'a> {
    pub input: &'a Input,
    pub function: &'a Function,
    /// What the reporter's compiler made. It is `function` itself when there is no input.
    pub after: Option<&'a Function>,
    pub has_input: bool,
    /// One for each rule, the version's own first.
    pub runs: Vec<Run>,
    pub depth: Depth,
    /// The run that explains the reporter's output, or else LLVM's own.
    chosen: usize,
    /// The gravest first.
    pub claims: Vec<Claim>,
    /// How far values were compared. `None` when there is no input.
    pub coverage: Option<Coverage>,
    pub regression: Option<Regression>,
    pub compiles: Compiles,
    /// The pass of every version, on this MIR. It is filled in only for the functions that are shown.
    pub versions: Option<Versions>,
    /// What avoids the claim that the verdict is about.
    pub remedy: Option<Remedy>,
}

pub struct Run {
    pub trace: Trace,
    /// How its result compares with the reporter's, if they showed one.
    pub fit: Option<Fit>,
    /// In loops.
    pub moves: u32,
}

impl Run {
    pub fn fits(&self) -> bool {
        matches!(self.fit, Some(Fit::Exact))
    }

    /// The COPYs that it inserts, and the errors that it leaves.
    pub fn copies_and_errors(&self) -> (u32, Vec<Code>) {
        let score = Score::of(&self.trace);
        (score.copies, error_codes(&self.trace, score.findings))
    }
}

/// Whether a function is the MIR before the pass.
pub fn is_input(input: &Input, function: &Function) -> bool {
    let Some(origin) = input.origin(function) else {
        return true;
    };
    match origin.piece.stage {
        Stage::Before => true,
        Stage::Unstated => {
            let has_marks = !phi_copies::find(function, |_| false).is_empty()
                || !afflicted_phis(function, false).is_empty();
            origin.after.is_some() || !has_marks
        }
        // No other pass sees AMDGPU's MIR between instruction selection and this one.
        Stage::Elsewhere => function.subtarget.arch != Arch::Amdgpu,
        Stage::After => false,
    }
}

pub fn depth_between(before: &Function, after: &Function) -> Depth {
    if after.gaps.lacks_lines || before.gaps.lacks_lines {
        Depth::ShownLines
    } else {
        Depth::EveryLine
    }
}

impl<'a> Subject<'a> {
    pub fn of(
        input: &'a Input,
        function: &'a Function,
        symptoms: &Symptoms,
    ) -> Result<Subject<'a>> {
        let has_input = is_input(input, function);
        let shown = input.origin(function).and_then(|own| own.after.as_ref());
        let (before, after, depth) = match shown {
            _ if !has_input => (phi_copies::unwind(function), Some(function), Depth::Phis),
            Some((_, after)) => (
                function.clone(),
                Some(after),
                depth_between(function, after),
            ),
            None => (function.clone(), None, Depth::EveryLine),
        };
        let mut runs = Vec::new();
        for rule in input.pass_for(function)?.rules_in(function.llvm()) {
            let trace = input.run(before.clone(), Some(rule.name))?;
            runs.push(Run {
                fit: after.map(|after| rule_match::judge(&before, &trace, after, depth)),
                moves: bank_moves(&trace.function, &Loops::of(&trace.function)),
                trace,
            });
        }
        let mut subject = Subject {
            input,
            function,
            after,
            has_input,
            chosen: likeliest(&runs),
            runs,
            depth,
            claims: Vec::new(),
            coverage: None,
            regression: None,
            versions: None,
            compiles: Compiles::default(),
            remedy: None,
        };
        subject.check(symptoms);
        subject.regression = Regression::of(&subject);
        Ok(subject)
    }

    fn check(&mut self, symptoms: &Symptoms) {
        let input = self.input;
        let as_it_is = |function, basis| {
            let scene = Scene {
                input,
                symptoms,
                function,
                trace: None,
                basis,
            };
            scene.claims(check_after_only(function))
        };
        if !self.has_input {
            self.claims = as_it_is(self.function, Basis::Output);
        } else {
            let trace = &self.runs[self.chosen].trace;
            let examination = examine(trace);
            let scene = Scene {
                input,
                symptoms,
                function: &trace.function,
                trace: Some(trace),
                basis: Basis::Run,
            };
            self.claims = scene.claims(examination.findings);
            self.coverage = Some(examination.coverage);
        }
        if let Some(after) = self.after.filter(|_| self.has_input && !self.fits()) {
            let mut theirs = as_it_is(after, Basis::Output);
            theirs.retain(|claim| claim.finding.severity == Severity::Error);
            self.claims.splice(..0, theirs);
        }
        // The pass may rewrite the very instruction that the verifier refused.
        if self.has_input && input.ir.is_none() && !input.contents.complaints.is_empty() {
            let mut given = as_it_is(self.function, Basis::Given);
            given.retain(|claim| claim.is_confirmed && claim.finding.code == Code::InvalidOperand);
            self.claims.retain(|claim| {
                let is_old = claim.basis == Basis::Run && claim.finding.is_in_input();
                !is_old || !given.iter().any(|own| own.opcode == claim.opcode)
            });
            self.claims.extend(given);
        }
        self.claims.sort_by_key(Claim::rank);
    }

    pub fn run(&self) -> &Run {
        &self.runs[self.chosen]
    }

    pub fn trace(&self) -> &Trace {
        &self.run().trace
    }

    /// Whether it is the whole of the pass's input.
    pub fn is_whole(&self) -> bool {
        self.has_input && !self.function.gaps.lacks_lines
    }

    pub fn run_of(&self, rule: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.trace.rule.name == rule)
    }

    /// Whether some rule gives the reporter's output.
    pub fn fits(&self) -> bool {
        self.runs.iter().any(Run::fits)
    }

    /// Whether none does, though both sides are whole.
    pub fn departs(&self) -> bool {
        let departs = |run: &Run| matches!(run.fit, Some(Fit::Departs(_)));
        self.depth == Depth::EveryLine && self.runs.iter().all(departs)
    }

    /// Where the rule that follows the reporter's output furthest leaves it.
    pub fn departure(&self) -> Option<(&Trace, &Departure)> {
        let departures = self.runs.iter().rev().filter_map(|run| match &run.fit {
            Some(Fit::Departs(departure)) => Some((&run.trace, departure)),
            _ => None,
        });
        departures.max_by_key(|(trace, departure)| (departure.place, trace.rule.is_sound))
    }

    pub fn would_hang(&self) -> bool {
        let mut findings = self.claims.iter().map(|claim| &claim.finding);
        findings.any(|finding| finding.code == Code::LlcHang)
    }

    /// Whether it shows the error or the crash that the report tells of.
    pub fn accounts_for_symptom(&self) -> bool {
        self.claims.iter().any(|claim| claim.is_confirmed)
            || self
                .own_attempt()
                .is_some_and(|own| own.complaint().is_some())
    }

    pub fn piece(&self) -> Option<&'a Piece> {
        Some(&self.input.origin(self.function)?.piece)
    }

    pub fn stage(&self) -> Option<Stage> {
        Some(self.piece()?.stage)
    }

    /// Whether it is AMDGPU's MIR from some other point of the pipeline.
    pub fn is_elsewhere(&self) -> bool {
        !self.has_input && self.stage() == Some(Stage::Elsewhere)
    }

    /// Whether it is worth a section of the note.
    pub fn is_telling(&self) -> bool {
        let shows_output = self.after.is_some() && !self.is_elsewhere();
        self.is_whole() || shows_output || !self.claims.is_empty() || self.regression.is_some()
    }
}

/// Of the rules that fit, one that is sound comes before one that is not.
fn likeliest(runs: &[Run]) -> usize {
    let fitting: Vec<_> = (0..runs.len()).filter(|&at| runs[at].fits()).collect();
    if let [only] = fitting[..] {
        return only;
    }
    let unlikelihood = |&at: &usize| {
        let trace = &runs[at].trace;
        let has_error = !error_codes(trace, check_run(trace)).is_empty();
        (has_error, at != 0, !trace.rule.is_sound)
    };
    fitting.into_iter().min_by_key(unlikelihood).unwrap_or(0)
}
