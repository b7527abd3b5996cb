//! A note in Markdown, to paste into the issue.

mod failure;
mod function;
mod markdown;
mod output;
mod phi_copies;
mod requests;
mod rule_match;
mod study;

use crate::analysis::count;
use crate::driver::Input;
use crate::input::{Complaint, Form, Piece, Stage};
use crate::llc::Llc;
use anyhow::Result;
use markdown::{Note, code, names, prose};
use study::Study;

const MOST_FUNCTIONS: usize = 3;
const MOST_PIECES: usize = 10;
const MOST_FAILURES: usize = 3;

/// On function number `only`, or else on the few with the worst findings. With `llc`, it says whether that agrees.
pub fn report(input: &Input, only: Option<usize>, llc: Option<&Llc>) -> Result<String> {
    let functions = input
        .module
        .functions
        .iter()
        .enumerate()
        .filter(|(index, _)| only.is_none_or(|only| only == *index));
    let mut studies = functions
        .map(|(_, function)| Study::of(input, function))
        .collect::<Result<Vec<_>>>()?;
    studies.sort_by_key(Study::urgency);
    let others = studies.split_off(studies.len().min(MOST_FUNCTIONS));

    let mut note = Note::default();
    note.paragraph("### mirstep triage");
    note.list("Read", pieces(input), MOST_PIECES);
    note.list(
        "The machine verifier says",
        input.contents.complaints.iter().map(complaint),
        MOST_FAILURES,
    );
    if let Some(error) = &input.contents.compile_error {
        note.paragraph(&format!(
            "The LLVM IR could not be compiled here: {}",
            code(error)
        ));
    }
    let failures = &input.contents.failures;
    for failure in failures.iter().take(MOST_FAILURES) {
        failure::write(&mut note, failure);
    }
    if failures.len() > MOST_FAILURES {
        note.paragraph(&format!(
            "The log has {} besides.",
            count(failures.len() - MOST_FAILURES, "failure")
        ));
    }
    for study in &studies {
        study.write(&mut note, llc)?;
    }
    if !others.is_empty() {
        let all: Vec<_> = others
            .iter()
            .map(|study| study.function.name.clone())
            .collect();
        let with_findings = others
            .iter()
            .filter(|study| !study.findings.is_empty())
            .count();
        let total = count(all.len(), "other function");
        let all = names(&all, 5);
        note.paragraph(&format!(
            "Not shown: {total}, {with_findings} with findings ({all})."
        ));
    }
    note.list(
        "To ask the reporter for",
        requests::of(input, &studies),
        usize::MAX,
    );
    Ok(note.0.trim_end().to_owned() + "\n")
}

fn pieces(input: &Input) -> Vec<String> {
    let is_used = |piece: &Piece| {
        input
            .module
            .functions
            .iter()
            .filter_map(|function| input.origin(function))
            .any(|origin| origin.piece == *piece)
    };
    let is_log = input
        .pieces()
        .iter()
        .any(|piece| piece.stage == Stage::Elsewhere);
    let is_noise =
        |piece: &&Piece| piece.stage == Stage::Elsewhere || is_log && piece.form == Form::Ir;
    let (noise, mut shown): (Vec<&Piece>, Vec<_>) = input.pieces().iter().partition(is_noise);
    let first_used = shown
        .is_empty()
        .then(|| noise.iter().find(|piece| is_used(piece)))
        .flatten();
    shown.extend(first_used);
    let describe = |piece: &&Piece| match &piece.function {
        Some(name) => format!("{}: {}", piece.describe(), code(name)),
        None => piece.describe(),
    };
    let mut items: Vec<_> = shown.iter().map(describe).collect();
    let unread = noise.iter().filter(|piece| piece.form != Form::Ir).count()
        - usize::from(first_used.is_some());
    if unread > 0 {
        items.push(format!(
            "{} at other passes, not used",
            count(unread, "dump")
        ));
    }
    if !input.module.functions.is_empty() && !input.pieces().iter().any(|piece| piece.form.is_mir())
    {
        items.push(format!(
            "{}: {}",
            count(input.module.functions.len(), "function"),
            input.describe_origin(0)
        ));
    }
    items
}

fn complaint(complaint: &Complaint) -> String {
    let function = complaint
        .function
        .as_ref()
        .map(|name| format!(" in {}", code(name)))
        .unwrap_or_default();
    let instruction = complaint
        .instruction
        .as_ref()
        .map(|text| format!(", at {}", code(text)))
        .unwrap_or_default();
    format!(
        "line {}{function}: {}{instruction}",
        complaint.line,
        prose(&complaint.message)
    )
}
