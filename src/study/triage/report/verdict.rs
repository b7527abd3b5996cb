//! Chooses the note's first line.

use super::markdown::code;
use super::{Case, assembly, failure, symptoms};
use crate::analysis::count;

/// How much a verdict has to say, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Fault,
    Regression,
    /// A fault that rests on a guess, or that only another version has.
    Suspicion,
    /// No rule gives the reporter's output.
    Departure,
    Cost,
    Clean,
    Unknown,
}

/// What is wrong, then as far as they are known: what did it, which versions have it, and what avoids it.
pub struct Verdict {
    pub weight: Weight,
    /// Both are Markdown.
    pub headline: String,
    pub sentences: Vec<String>,
}

impl Verdict {
    pub fn new(weight: Weight, headline: String) -> Verdict {
        Verdict {
            weight,
            headline,
            sentences: Vec::new(),
        }
    }

    pub fn say(&mut self, sentence: impl Into<Option<String>>) {
        self.sentences.extend(sentence.into());
    }

    pub fn line(&self) -> String {
        let rest = self.sentences.join(" ");
        format!("**{}** {rest}", self.headline)
            .trim_end()
            .to_owned()
    }

    /// Adds another verdict, as a lesser part of this one.
    pub fn add(&mut self, other: Verdict) {
        self.sentences.push(other.headline);
        self.sentences.extend(other.sentences);
    }
}

/// What the reporter saw comes first, unless a fault that is found here accounts for it.
pub fn of(case: &Case) -> Verdict {
    let diagnosis = case.studies.first().map(|study| study.diagnose());
    if let Some(mut verdict) = failure::verdict(case) {
        if let Some(fault) = diagnosis.filter(|found| found.weight == Weight::Fault) {
            verdict.add(fault);
        }
        return verdict;
    }
    if let Some(verdict) = symptoms::of_compile_here(case) {
        return verdict;
    }
    if let Some(mut verdict) = symptoms::as_reported(case) {
        match diagnosis {
            Some(found) if case.studies[0].accounts_for_symptom() => return found,
            Some(found) if found.weight <= Weight::Suspicion => {
                verdict.say("That is not reproduced here, but something else is.".to_owned());
                verdict.add(found);
            }
            _ => verdict.say(symptoms::reproduction(case)),
        }
        return verdict;
    }

    let sighting = assembly::verdict(case);
    match (diagnosis, sighting) {
        (Some(found), _) if found.weight <= Weight::Cost => found,
        (Some(found), Some(mut sighting)) if sighting.weight == Weight::Cost => {
            sighting.add(found);
            sighting
        }
        (Some(mut found), _) => {
            found.say(symptoms::uncompiled_ir(case));
            found.say(on_the_rest(case));
            found
        }
        (None, Some(mut sighting)) => {
            sighting.say(symptoms::uncompiled_ir(case));
            sighting
        }
        (None, None) => symptoms::without_evidence(case),
    }
}

/// For a verdict that finds nothing, since the function that it names is then only the first of several.
fn on_the_rest(case: &Case) -> Option<String> {
    let rest = case.studies.iter().skip(1).chain(&case.others);
    let checked = rest.filter(|study| study.has_input && !study.function.gaps.lacks_lines);
    let number = checked.count();
    (number > 0).then(|| {
        format!(
            "No error is found in what {} does to {} either.",
            code(case.pass.name),
            count(number, "other function")
        )
    })
}
