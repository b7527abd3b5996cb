//! What the compilers here make of a function of LLVM IR, past the pass and to the end.

use super::Means;
use super::history::History;
use super::regression::MENDED_RULE;
use super::study::Study;
use crate::analysis::check::Finding;
use crate::mir::target::Arch;
use crate::open::Input;
use crate::pipeline::assembly::Assembly;
use crate::study::advise::{Advice, advise};
use crate::study::blame::{Blame, blame, is_whole_log};
use crate::study::check::{Request, check};
use crate::study::compare::compilers::{Alike, Compilers, Fault};
use crate::study::finish::{Finisher, Route};
use crate::toolchain::Compiler;
use anyhow::Result;

#[derive(Default)]
pub struct Compiled {
    /// Of the compiler that selected the function's instructions.
    pub name: String,
    major: u32,
    pub compilers: Option<Compilers>,
    /// A wrong value that only the final code has.
    pub late_finding: Option<Finding>,
    /// How far the final code's values were compared.
    pub late_extent: Option<String>,
    /// It may also be from a log of every pass.
    pub blame: Option<Blame>,
    /// The assembly under the rule that mends the regression.
    mended: Option<Assembly>,
    pub advice: Option<Advice>,
}

impl Compiled {
    pub fn adopt(&mut self, compilers: Compilers, llc: &Compiler) {
        self.name = llc.name();
        self.major = llc.major().unwrap_or_default();
        self.compilers = Some(compilers);
    }

    pub fn own(&self) -> Option<&Alike> {
        let mut groups = self.compilers.as_ref()?.groups.iter();
        groups.find(|group| group.majors.contains(&self.major))
    }

    /// A crash or a complaint of the verifier, at any pass.
    pub fn fault(&self) -> Option<&Fault> {
        let fault = self.own()?.fault.as_ref()?;
        matches!(fault, Fault::Crash(_) | Fault::Verifier(_)).then_some(fault)
    }

    /// Whether the compile reached the end, with the verifier on.
    pub fn is_sound(&self) -> bool {
        self.own().is_some_and(|own| own.fault.is_none())
    }

    /// The reporter's own final code, or else the one compiled here.
    pub fn assembly(&self) -> Option<&Assembly> {
        match &self.blame {
            Some(blame) => Some(blame.measured()),
            None => self.own()?.assembly.as_ref(),
        }
    }

    pub fn overhead(&self) -> Option<u32> {
        Some(self.assembly()?.overhead())
    }

    /// The final code with the regression and without it, if it makes that worse.
    pub fn ends_of_regression(&self) -> Option<(&Assembly, &Assembly)> {
        let ours = self.assembly()?;
        let mended = self.mended.as_ref()?;
        (mended.overhead() < ours.overhead()).then_some((ours, mended))
    }

    /// The installed versions for which `is_bad` holds. `None` unless several gave an answer.
    pub fn history(&self, is_bad: impl Fn(&Alike) -> bool) -> Option<History> {
        let mut history = History::default();
        for group in &self.compilers.as_ref()?.groups {
            match &group.fault {
                Some(Fault::NoAnswer(_)) => {}
                _ if is_bad(group) => history.with.extend(&group.majors),
                Some(_) => history.otherwise_broken.extend(&group.majors),
                None => history.without.extend(&group.majors),
            }
        }
        let answers = history.with.len() + history.without.len() + history.otherwise_broken.len();
        (answers > 1).then_some(history)
    }
}

impl Study<'_> {
    /// Follows the function to its final code. What cannot be measured is left unknown, and the note says less.
    pub fn follow_compile(&mut self, means: &Means) {
        if !self.has_input || self.trace().crash().is_some() {
            return;
        }
        if self.input.ir.is_none() {
            let traces = [self.trace()];
            if self.piece().is_some() && is_whole_log(self.input, &traces) {
                self.compiled.blame = self.blamed(means);
            }
            return;
        }
        if means.llc.is_none() || !self.compiled.is_sound() {
            return;
        }
        if self.function.subtarget.arch == Arch::Amdgpu {
            self.run_final_code(means);
        }
        let has_cost = self.compiled.overhead().is_some_and(|cost| cost > 0);
        if has_cost || self.input.shipped().is_some() {
            self.compiled.blame = self.blamed(means);
        }
        let is_reproduced = self
            .compiled
            .blame
            .as_ref()
            .is_some_and(Blame::is_reproduced);
        if let Some(mended) = self.run_of(MENDED_RULE)
            && self.regression.is_some()
            && is_reproduced
            && let Ok(finisher) = Finisher::new(self.input, means.options)
        {
            self.compiled.mended = finisher
                .finish(&[&mended.trace], Route::FromMir)
                .remove(0)
                .ok();
        }
    }

    fn blamed(&self, means: &Means) -> Option<Blame> {
        blame(self.input, &[self.trace()], means.options)
            .ok()?
            .pop()?
            .ok()
    }

    fn run_final_code(&mut self, means: &Means) {
        let request = Request {
            rule: None,
            is_after: false,
            runs_final_code: true,
        };
        let all = self
            .alone()
            .and_then(|mut alone| check(&mut alone, means.options, &request));
        let Some(mut checked) = all.ok().and_then(|mut all| all.pop()) else {
            return;
        };
        let is_late = |finding: &Finding| finding.witness.as_ref().is_some_and(|own| own.is_final);
        self.compiled.late_extent = checked.extent.pop();
        self.compiled.late_finding = checked.findings.into_iter().find(is_late);
    }

    /// It takes a compile for each change, so it is for the function that the verdict is about.
    pub fn seek_advice(&mut self, means: &Means) {
        let has_cost = self.compiled.overhead().is_some_and(|cost| cost > 0);
        if has_cost && self.compiled.is_sound() {
            let all = self
                .alone()
                .and_then(|alone| advise(&alone, means.options, &|_| {}));
            self.compiled.advice = all.ok().and_then(|mut all| all.pop());
        }
    }

    /// The input with this function only.
    pub fn alone(&self) -> Result<Input> {
        let mut alone = self.input.clone();
        alone.keep_only(&self.function.name)?;
        Ok(alone)
    }
}
