//! What the compilers here make of a function, past the pass and to the end.

use super::case::Means;
use super::claim::Claim;
use super::regression::MENDED_RULE;
use super::subject::Subject;
use crate::analysis::check::{Code, Finding};
use crate::input::Form;
use crate::open::Input;
use crate::pipeline::assembly::Assembly;
use crate::study::advise::Advice;
use crate::study::blame::{Blame, blame, is_whole_log};
use crate::study::check::{Request, check};
use crate::study::compare::compilers::{Attempt, Compilers, Contest};
use crate::study::finish::{Finisher, Route};
use crate::study::values::Verdict;
use crate::study::verify::{Agreement, Verifier};
use crate::toolchain::{Compiler, Failure};
use anyhow::Result;
use rayon::prelude::*;
use std::sync::Arc;

/// The most urgent functions are given to every version, up to this many. The others get only the input's own.
const MOST_TRIED: usize = 24;
/// In instructions. That stops sooner for large functions, though never before the third.
const MOST_TRIED_SIZE: usize = 20_000;
const FEWEST_TRIED: usize = 3;
/// In instructions. Past this, the code of other versions is run only to see whether they share a wrong value.
const MOST_RUN_SIZE: usize = 4_000;
/// Likewise for a kernel that writes more words than this, which takes seconds.
const MOST_RUN_WORDS: usize = 30_000;
/// In a module with more functions than this, one is cut out before it is compiled again and again.
const MOST_COMPILED_NEEDLESSLY: usize = 8;

#[derive(Default)]
pub struct Compiles {
    /// Only for LLVM IR.
    pub compilers: Option<Compilers>,
    /// Whether every installed version was given it.
    pub is_tried_by_all: bool,
    /// A wrong value that only the final code has.
    pub late_finding: Option<Finding>,
    /// What came of running the final code.
    pub values: Option<Arc<Verdict>>,
    /// It may also be from a log of every pass.
    pub blame: Option<Blame>,
    /// The final code with the regression's rule and with the one that mends it, from one compiler.
    pub regression_ends: Option<[Assembly; 2]>,
    pub advice: Option<Advice>,
    /// Whether the version's own llc gives the same MIR as mirstep.
    pub agreement: Option<(Compiler, Agreement)>,
}

impl Compiles {
    pub fn is_compared(&self) -> bool {
        matches!(self.values.as_deref(), Some(Verdict::Same(_)))
    }
}

/// Gives each subject its compiles, and returns those of the functions that were left out.
pub fn try_every_version(
    input: &Input,
    subjects: &mut [Subject],
    left_out: &[(String, Failure)],
    means: &Means,
) -> Vec<Compilers> {
    let contest = Contest::new(input, means.options);
    let may_compile = !means.is_quick && !subjects.iter().any(Subject::would_hang);
    let (Some(contest), Some(own), true) = (contest, means.llc, may_compile) else {
        return left_out
            .iter()
            .map(|(name, failure)| Compilers::of_failure(name, input.major(), failure))
            .collect();
    };
    let mut names: Vec<_> = subjects
        .iter()
        .map(|subject| subject.function.name.as_str())
        .collect();
    let own_attempts = vec![contest.compile(own, &names)];
    for (subject, compilers) in subjects
        .iter_mut()
        .zip(Compilers::gather(&names, own_attempts))
    {
        subject.compiles.compilers = Some(compilers);
    }

    subjects.sort_by_cached_key(Subject::urgency);
    let (count, size) = affordable(subjects);
    let subjects = &mut subjects[..count];
    names = subjects
        .iter()
        .map(|subject| subject.function.name.as_str())
        .collect();
    let mut own_attempts: Vec<_> = subjects
        .iter()
        .filter_map(Subject::own_attempt)
        .cloned()
        .collect();
    for (name, failure) in left_out.iter().take(MOST_TRIED) {
        names.push(name);
        own_attempts.extend(Compilers::of_failure(name, input.major(), failure).attempts);
    }
    contest.check(own, &names, &mut own_attempts, true);
    let is_runnable = own_attempts
        .iter()
        .any(|own| own.is_compared() || own.assembly.is_none());
    let is_long = own_attempts.iter().any(is_long_run);
    let is_wrong = own_attempts.iter().any(|own| own.finding.is_some());
    let runs_all = is_wrong || is_runnable && !is_long && size <= MOST_RUN_SIZE;

    let mut compilers = input.installed_compilers(means.options);
    compilers.retain(|other| other.major() != own.major());
    let attempt_all = |compiler: &Compiler| {
        let mut attempts = contest.compile(compiler, &names);
        contest.check(compiler, &names, &mut attempts, runs_all);
        attempts
    };
    let mut by_compiler: Vec<_> = compilers
        .par_iter()
        .with_max_len(1)
        .map(attempt_all)
        .collect();
    by_compiler.push(own_attempts);
    let mut all = Compilers::gather(&names, by_compiler).into_iter();
    for (subject, compilers) in subjects.iter_mut().zip(&mut all) {
        subject.adopt(compilers);
    }
    let untried = left_out.iter().skip(MOST_TRIED);
    all.chain(untried.map(|(name, failure)| Compilers::of_failure(name, input.major(), failure)))
        .collect()
}

/// How many of the first subjects are given to every version, and their size.
fn affordable(subjects: &[Subject]) -> (usize, usize) {
    let mut size = 0;
    for (place, subject) in subjects.iter().enumerate() {
        let own = subject.function.insts().count();
        if place == MOST_TRIED || place >= FEWEST_TRIED && size + own > MOST_TRIED_SIZE {
            return (place, size);
        }
        size += own;
    }
    (subjects.len(), size)
}

fn is_long_run(attempt: &Attempt) -> bool {
    let Some(Verdict::Same(extent)) = attempt.values.as_deref() else {
        return false;
    };
    extent.equal_words + extent.rounded_words + extent.unknown_words > MOST_RUN_WORDS
}

fn is_late(finding: &Finding) -> bool {
    finding.witness.as_ref().is_some_and(|own| own.is_final)
}

impl Subject<'_> {
    fn adopt(&mut self, compilers: Compilers) {
        if let Some(own) = compilers.under(self.input.major()) {
            self.compiles.late_finding = own.finding.clone().filter(is_late);
            self.compiles.values.clone_from(&own.values);
        }
        self.compiles.compilers = Some(compilers);
        self.compiles.is_tried_by_all = true;
    }

    /// By the compiler that selected its instructions.
    pub fn own_attempt(&self) -> Option<&Attempt> {
        self.compiles.compilers.as_ref()?.under(self.input.major())
    }

    /// The reporter's own final code, or else the one compiled here.
    pub fn assembly(&self) -> Option<&Assembly> {
        match &self.compiles.blame {
            Some(blame) => Some(blame.measured()),
            None => self.own_attempt()?.assembly.as_ref(),
        }
    }

    pub fn overhead(&self) -> Option<u32> {
        Some(self.assembly()?.overhead())
    }

    /// Without the note on the MFMAs' form, if the final loops pay nothing for that.
    pub fn claims_to_tell(&self) -> impl Iterator<Item = &Claim> {
        let is_free = self.overhead() == Some(0);
        let claims = self.claims.iter();
        claims.filter(move |claim| !is_free || claim.finding.code != Code::VgprFormMfma)
    }

    /// Follows the function to its final code. What cannot be measured is left unknown, and the note says less.
    pub fn follow_compile(&mut self, means: &Means) {
        if !self.has_input || self.trace().crash().is_some() {
            return;
        }
        let is_worth_blaming = match (&self.input.ir, self.piece()) {
            (Some(_), _) => self
                .overhead()
                .is_some_and(|cost| cost > 0 || self.input.shipped().is_some()),
            // A dump has lost too much for a faithful compile.
            (None, Some(piece)) if piece.form != Form::MirFile => {
                is_whole_log(self.input, &[self.trace()])
            }
            (None, _) => self.is_whole() && !means.is_quick && self.own_llc(means).is_some(),
        };
        if !is_worth_blaming {
            return;
        }
        let alone = self.alone();
        let blames = blame(&alone, &[self.trace()], means.options);
        self.compiles.blame = blames.ok().and_then(|mut all| all.pop()?.ok());
        let Some(blame) = self
            .compiles
            .blame
            .as_ref()
            .filter(|own| own.compiler.is_some())
        else {
            return;
        };
        if self.regression.is_some() && blame.has_builds_loops() {
            self.compiles.regression_ends = self.regression_ends(&alone, means);
        }
        if self.input.ir.is_none() {
            self.run_final_code(alone, means);
        }
    }

    fn regression_ends(&self, alone: &Input, means: &Means) -> Option<[Assembly; 2]> {
        let finisher = Finisher::new(alone, means.options).ok()?;
        let finish = |trace| finisher.finish(&[trace], Route::FromMir).pop()?.ok();
        Some([
            finish(self.trace())?,
            finish(&self.run_of(MENDED_RULE)?.trace)?,
        ])
    }

    fn run_final_code(&mut self, mut alone: Input, means: &Means) {
        let request = Request {
            rule: None,
            is_after: false,
            runs_final_code: true,
        };
        let all = check(&mut alone, means.options, &request);
        if let Some(checked) = all.ok().and_then(|mut all| all.pop()) {
            self.compiles.values = checked.verdict.map(Arc::new);
            self.compiles.late_finding = checked.findings.into_iter().find(is_late);
        }
    }

    fn own_llc<'m>(&self, means: &Means<'m>) -> Option<&'m Compiler> {
        let own = self.function.llvm().number();
        means
            .llc
            .filter(|llc| llc.major().is_none_or(|major| major == own))
    }

    pub fn ask_llc(&mut self, means: &Means) -> Result<()> {
        if let Some(llc) = self.own_llc(means)
            && self.is_whole()
            && !self.would_hang()
        {
            let functions = std::slice::from_ref(self.function);
            let agreement = Verifier::new(self.input, functions, llc, means.options)?
                .run()
                .remove(0);
            self.compiles.agreement = Some((llc.for_mir(), agreement));
        }
        Ok(())
    }

    /// The input with this function only.
    pub fn alone(&self) -> Input {
        let name = &self.function.name;
        let mut alone = self.input.clone();
        if let Some(compilation) = &mut alone.compilation
            && alone.module.functions.len() > MOST_COMPILED_NEEDLESSLY
        {
            compilation.recipe = compilation.recipe.only(&[name]);
        }
        alone.keep(std::slice::from_ref(name));
        alone
    }
}
