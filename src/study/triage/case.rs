//! Gathers all that can be known of one report.

use super::compiles;
use super::diagnosis::Weight;
use super::models;
use super::other_passes::OtherPasses;
use super::sighting::Sighting;
use super::subject::Subject;
use crate::input::guess;
use crate::input::listing::listings;
use crate::input::symptoms::Symptoms;
use crate::mir::target::{Arch, Cpu, VersionSource};
use crate::open::{Input, Options};
use crate::passes::{PASSES, Pass};
use crate::study::compare::compilers::Compilers;
use crate::toolchain::Compiler;
use anyhow::Result;
use rayon::prelude::*;

const MOST_SHOWN: usize = 3;

/// What may be drawn on besides the input.
pub struct Means<'a> {
    pub options: &'a Options,
    pub llc: Option<&'a Compiler>,
    /// Whether to leave out the compiles that go past the pass.
    pub is_quick: bool,
}

impl Means<'_> {
    pub fn without_llc(options: &Options) -> Means<'_> {
        Means {
            options,
            llc: None,
            is_quick: true,
        }
    }
}

pub struct Case<'a> {
    pub input: &'a Input,
    pub pass: &'static Pass,
    /// As stated, or else as mentioned. Each subject has its own.
    pub cpu: Option<String>,
    pub symptoms: Symptoms,
    pub sightings: Vec<Sighting>,
    /// Set if the report's MIR is for other passes than mirstep's. It then has no subjects.
    pub other_passes: Option<OtherPasses>,
    /// The functions that the compiler fails on before the pass.
    pub left_out: Vec<Compilers>,
    /// The few functions with the gravest findings, the gravest first.
    pub subjects: Vec<Subject<'a>>,
    pub others: Vec<Subject<'a>>,
}

/// On function number `only`, or else on them all. The case may borrow from another reading of the input, so it is lent to `tell`.
pub fn investigate<T>(
    input: &Input,
    only: Option<usize>,
    means: &Means,
    tell: impl FnOnce(&Case) -> T,
) -> Result<T> {
    let refitted = models::as_fitting_version(input, means.options);
    Ok(tell(&Case::of(
        refitted.as_ref().unwrap_or(input),
        only,
        means,
    )?))
}

impl<'a> Case<'a> {
    fn of(input: &'a Input, only: Option<usize>, means: &Means) -> Result<Case<'a>> {
        let text = reporters_text(input);
        let is_lit_log = !input.contents.failures.is_empty();
        let listings = listings(if is_lit_log { "" } else { text });
        let stated = input.target.cpu.as_ref().map(|(name, _)| name.as_str());
        let cpu = stated.or_else(|| guess::named_cpu(text).map(Cpu::name));
        let mut case = Case {
            input,
            pass: pass_of(input, only)?,
            cpu: cpu.map(str::to_owned),
            symptoms: Symptoms::of(text),
            sightings: listings.iter().map(Sighting::of).collect(),
            other_passes: None,
            left_out: Vec::new(),
            subjects: Vec::new(),
            others: Vec::new(),
        };
        if only.is_none() && !is_lit_log {
            case.other_passes = OtherPasses::of(input, case.pass, means);
        }
        if case.other_passes.is_none() {
            case.study_functions(only, means)?;
        }
        Ok(case)
    }

    fn study_functions(&mut self, only: Option<usize>, means: &Means) -> Result<()> {
        let input = self.input;
        let functions = match only {
            Some(place) => &input.module.functions[place..=place],
            None => &input.module.functions,
        };
        let study = |function| Subject::of(input, function, &self.symptoms);
        let mut all = functions
            .par_iter()
            .map(study)
            .collect::<Result<Vec<_>>>()?;
        let left_out = if only.is_none() {
            input.left_out()
        } else {
            &[]
        };
        self.left_out = compiles::try_every_version(input, &mut all, left_out, means);
        // The IR is compiled by another llc than theirs, so their own output may show more.
        if let (Some(compiled), None) = (&input.contents.compiled, only) {
            for function in &compiled.as_pasted.module.functions {
                let subject = Subject::of(&compiled.as_pasted, function, &self.symptoms)?;
                if subject.after.is_some() && subject.regression.is_some() {
                    all.push(subject);
                }
            }
        }

        all.sort_by_cached_key(Subject::urgency);
        self.others = all.split_off(all.len().min(MOST_SHOWN));
        models::consult(input, &mut all, means.options);
        for subject in &mut all {
            subject.follow_compile(means);
        }
        all.sort_by_cached_key(Subject::urgency);
        // Beside another, a function with nothing wrong is only named.
        while all.len() + self.left_out.len() > 1
            && let Some(clean) = all.pop_if(|last| last.weight() == Weight::Clean)
        {
            self.others.insert(0, clean);
        }
        if let Some(lead) = all.first_mut() {
            lead.seek_remedies(means);
        }
        for subject in &mut all {
            subject.ask_llc(means)?;
        }
        self.subjects = all;
        Ok(())
    }

    pub fn lead(&self) -> Option<&Subject<'a>> {
        self.subjects.first()
    }

    /// AMDGPU's GlobalISel has no `si-fix-sgpr-copies`.
    pub fn skips_the_pass(&self) -> bool {
        let flag = self
            .input
            .compile_flags()
            .value("-global-isel")
            .map(str::to_owned);
        self.pass.arch == Arch::Amdgpu && matches!(flag.as_deref(), Some("" | "1" | "true"))
    }

    pub fn version_source(&self) -> VersionSource {
        match (&self.input.compilation, self.input.module.functions.first()) {
            (_, Some(function)) => function.subtarget.version_source.clone(),
            (Some(compilation), None) => compilation.version_source.clone(),
            (None, None) if self.input.target.llvm.is_some() => VersionSource::Unstated,
            (None, None) => VersionSource::Default,
        }
    }
}

/// Empty for a `.mir` file, a module or a build, whose comments are no report.
fn reporters_text(input: &Input) -> &str {
    let mut functions = input.module.functions.iter();
    match &input.contents.compiled {
        Some(compiled) => &compiled.as_pasted.source.text,
        None if input.ir.is_none() && functions.all(|own| input.origin(own).is_some()) => {
            &input.source.text
        }
        None => "",
    }
}

fn pass_of(input: &Input, only: Option<usize>) -> Result<&'static Pass> {
    if let Some(function) = input.module.functions.get(only.unwrap_or(0)) {
        return input.pass_for(function);
    }
    let failure = input.contents.failures.first();
    let of_log = failure.and_then(|failure| failure.flags.as_ref()?.arch());
    let arch = of_log.or(input.target.triple.as_deref().and_then(Arch::of_triple));
    let pass = input.asked_pass.or(arch.and_then(Pass::for_ir));
    Ok(pass.unwrap_or(PASSES[0]))
}
