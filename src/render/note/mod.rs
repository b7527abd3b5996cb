//! A triage note in Markdown, to paste into the issue: the verdict, the evidence, and what to do.

mod assumed;
mod compilers;
mod diagnosis;
mod failed_test;
mod function;
mod markdown;
mod no_fault;
mod output;
mod requests;
mod sighting;
mod slow;
mod symptoms;

use crate::analysis::{count, readable_name};
use crate::input::{Form, Piece};
use crate::study::triage::{Answer, Case, Caveat, Subject, Weight};
use markdown::{Note, code, names, prose};

/// What is wrong, then as far as they are known: what did it, which versions have it, and what avoids it.
struct Verdict {
    /// Both are Markdown.
    headline: String,
    sentences: Vec<String>,
}

impl Verdict {
    fn new(headline: impl Into<String>) -> Verdict {
        Verdict {
            headline: headline.into(),
            sentences: Vec::new(),
        }
    }

    fn say(&mut self, sentence: impl Into<String>) {
        self.sentences.push(sentence.into());
    }

    fn say_any(&mut self, sentences: impl IntoIterator<Item = String>) {
        self.sentences.extend(sentences);
    }
}

pub fn write(case: &Case) -> String {
    let mut note = Note::default();
    note.paragraph(&first_line(case));
    failed_test::write(&mut note, case);
    symptoms::write(&mut note, case);
    compilers::write_left_out(&mut note, case);
    for subject in case.subjects.iter().filter(|own| own.is_telling()) {
        function::write(&mut note, case, subject);
    }
    write_others(&mut note, case);
    if let Some(lead) = case.lead() {
        function::write_advice(&mut note, lead);
    }
    note.list("To ask the reporter for", requests::of(case), usize::MAX);
    assumed::write(&mut note, case);
    note.0.trim_end().to_owned() + "\n"
}

fn first_line(case: &Case) -> String {
    let mut sentences = Vec::new();
    let mut is_reported = false;
    for answer in case.answers() {
        let verdict = match answer {
            Answer::FailedTest(failure) => failed_test::verdict(case, failure),
            Answer::LeftOut(function) => compilers::of_left_out(case, function),
            Answer::Reported(symptom) => symptoms::verdict(case, symptom),
            Answer::NotReproduced(subject) => symptoms::not_reproduced(subject),
            Answer::Subject(subject) => diagnosis::verdict(case, subject),
            Answer::OtherPasses(passes) => compilers::of_other_passes(passes),
            Answer::Sighting(sighting) => sighting::verdict(case, sighting),
            Answer::NoEvidence => symptoms::without_evidence(case),
        };
        if is_reported && matches!(answer, Answer::Subject(_)) {
            sentences.push("That is not reproduced here, but something else is.".to_owned());
        }
        is_reported = matches!(answer, Answer::Reported(_));
        sentences.push(if sentences.is_empty() {
            format!("**{}**", verdict.headline)
        } else {
            verdict.headline
        });
        sentences.extend(verdict.sentences);
    }
    sentences.extend(case.caveats().into_iter().map(caveat));
    sentences.join(" ")
}

fn caveat(caveat: Caveat) -> String {
    match caveat {
        Caveat::StandIn(compiler, wanted) => format!(
            "LLVM {wanted} is in question, but it is not installed here: {} stood in, and {wanted}'s own code may differ.",
            prose(&compiler)
        ),
        Caveat::Uncompiled(error) => {
            let first = error.lines().next().unwrap_or_default();
            // What comes before is mirstep's own account of what it was doing.
            let reason = first
                .split_once("compile to MIR: ")
                .map_or(first, |(_, rest)| rest);
            format!(
                "The report's LLVM IR could not be compiled here: {}.",
                code(reason)
            )
        }
        Caveat::Untried(number) => format!(
            "{} had only the pass and the verifier checked, under one version; `--function` gives one the rest.",
            count(number, "other function")
        ),
    }
}

fn write_others(note: &mut Note, case: &Case) {
    let (fine, others): (Vec<_>, Vec<_>) = case
        .others
        .iter()
        .partition(|own| own.weight() >= Weight::Clean && own.claims.is_empty());
    let mut sentences = Vec::new();
    for (subjects, what) in [
        (others, "Also with findings"),
        (fine, "Checked, with no finding"),
    ] {
        let all: Vec<_> = subjects
            .iter()
            .map(|own| readable_name(&own.function.name))
            .collect();
        if !all.is_empty() {
            sentences.push(format!("{what}: {}.", names(&all, 5)));
        }
    }
    if !sentences.is_empty() {
        note.paragraph(&sentences.join(" "));
    }
}

/// To go inside a sentence.
fn name_of(subject: &Subject) -> String {
    let is_named = |piece: &Piece| piece.function.is_some();
    match subject.input.origin(subject.function) {
        Some(origin)
            if !is_named(&origin.piece) && !origin.after.iter().any(|(own, _)| is_named(own)) =>
        {
            let form = match origin.piece.form {
                Form::CheckLines => "MIR",
                form => form.name(),
            };
            format!("the {form} at line {}", origin.piece.line)
        }
        _ => code(&readable_name(&subject.function.name)),
    }
}
