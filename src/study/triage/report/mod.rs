//! A note in Markdown, to paste into the issue. Its first line is the verdict, and the rest is the evidence.

mod assembly;
mod assumed;
mod claim;
mod compiled;
mod cost;
mod diagnosis;
mod failure;
mod fingerprints;
mod function;
mod history;
mod markdown;
mod output;
mod phi_copies;
mod regression;
mod remedy;
mod requests;
mod rule_match;
mod study;
mod symptoms;
mod verdict;

use crate::analysis::count;
use crate::input::guess;
use crate::input::listing::listings;
use crate::input::symptoms::Symptoms;
use crate::mir::target::{Arch, Cpu};
use crate::open::{Input, Options};
use crate::passes::{PASSES, Pass};
use crate::study::compare::compilers::compare_compilers;
use crate::toolchain::Compiler;
use anyhow::Result;
use assembly::Sighting;
use markdown::{Note, names};
use study::Study;
use verdict::Weight;

const MOST_FUNCTIONS: usize = 3;

/// What a note may draw on besides its input.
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

/// All that is known of one report.
struct Case<'a> {
    input: &'a Input,
    pass: &'static Pass,
    /// As stated, or else as mentioned. Each study has its own.
    cpu: Option<String>,
    symptoms: Symptoms,
    sightings: Vec<Sighting>,
    /// The gravest first.
    studies: Vec<Study<'a>>,
    /// The functions that the note has no room for.
    others: Vec<Study<'a>>,
}

/// On function number `only`, or else on the few with the worst findings.
pub fn report(input: &Input, only: Option<usize>, means: &Means) -> Result<String> {
    let refitted = history::as_fitting_version(input, means.options);
    let case = Case::of(refitted.as_ref().unwrap_or(input), only, means)?;
    let verdict = verdict::of(&case);

    let mut note = Note::default();
    note.paragraph(&verdict.line());
    failure::write(&mut note, &case);
    symptoms::write(&mut note, &case);
    for study in case.studies.iter().filter(|study| study.is_telling()) {
        study.write(&mut note, means)?;
    }
    case.write_others(&mut note);
    assumed::write(&mut note, &case);
    note.list(
        "To ask the reporter for",
        requests::of(&case, verdict.weight),
        usize::MAX,
    );
    Ok(note.0.trim_end().to_owned() + "\n")
}

impl<'a> Case<'a> {
    fn of(input: &'a Input, only: Option<usize>, means: &Means) -> Result<Case<'a>> {
        let text = reporters_text(input);
        let symptoms = Symptoms::of(text);
        let mut studies = Vec::new();
        for (place, function) in input.module.functions.iter().enumerate() {
            if only.is_none_or(|only| only == place) {
                studies.push(Study::of(input, function, &symptoms)?);
            }
        }
        let llc = means.llc.filter(|_| !means.is_quick && input.ir.is_some());
        if let Some(llc) = llc.filter(|_| !studies.iter().any(Study::would_hang)) {
            for compilers in compare_compilers(input, means.options) {
                let is_its = |study: &&mut Study| study.function.name == compilers.function;
                if let Some(study) = studies.iter_mut().find(is_its) {
                    study.compiled.adopt(compilers, llc);
                }
            }
        }
        // The IR is compiled by another llc than theirs, so their own output may show more.
        if let Some(compiled) = input.contents.compiled.as_ref().filter(|_| only.is_none()) {
            for function in &compiled.as_pasted.module.functions {
                let study = Study::of(&compiled.as_pasted, function, &symptoms)?;
                if study.after.is_some() && study.regression.is_some() {
                    studies.push(study);
                }
            }
        }

        studies.sort_by_cached_key(Study::urgency);
        let mut others = studies.split_off(studies.len().min(MOST_FUNCTIONS));
        history::consult(input, &mut studies, means.options);
        for study in &mut studies {
            study.follow_compile(means);
        }
        studies.sort_by_cached_key(Study::urgency);
        // Beside another, a function with nothing wrong is only named.
        while studies.len() > 1
            && let Some(clean) = studies.pop_if(|last| last.weight() == Weight::Clean)
        {
            others.insert(0, clean);
        }
        if let Some(lead) = studies.first_mut() {
            lead.seek_advice(means);
        }

        let is_lit_log = !input.contents.failures.is_empty();
        let listings = listings(if is_lit_log { "" } else { text });
        let stated = input.target.cpu.as_ref().map(|(name, _)| name.as_str());
        Ok(Case {
            input,
            pass: pass_of(input, &studies),
            cpu: stated
                .or_else(|| guess::named_cpu(text).map(Cpu::name))
                .map(str::to_owned),
            symptoms,
            sightings: listings.iter().map(Sighting::of).collect(),
            studies,
            others,
        })
    }

    fn write_others(&self, note: &mut Note) {
        if self.others.is_empty() {
            return;
        }
        let all: Vec<_> = self
            .others
            .iter()
            .map(|study| &study.function.name)
            .collect();
        let with_findings = self.others.iter().filter(|study| !study.claims.is_empty());
        note.paragraph(&format!(
            "Not shown: {}, {} with findings ({}).",
            count(all.len(), "other function"),
            with_findings.count(),
            names(&all, 5)
        ));
    }
}

/// Empty for a `.mir` file, a module or a build, whose comments are no report.
fn reporters_text(input: &Input) -> &str {
    if let Some(compiled) = &input.contents.compiled {
        return &compiled.as_pasted.source.text;
    }
    let functions = &input.module.functions;
    match functions
        .iter()
        .all(|function| input.origin(function).is_some())
    {
        true => &input.source.text,
        false => "",
    }
}

fn pass_of(input: &Input, studies: &[Study]) -> &'static Pass {
    if let Some(study) = studies.first() {
        return study.trace().pass;
    }
    let failure = input.contents.failures.first();
    let of_log = failure.and_then(|failure| failure.flags.as_ref()?.arch());
    let arch = of_log.or(input.target.triple.as_deref().and_then(Arch::of_triple));
    let pass = input.asked_pass.or(arch.and_then(Pass::for_ir));
    pass.unwrap_or(PASSES[0])
}
