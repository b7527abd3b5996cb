//! What was read, and what had to be taken for granted. Each thing is said once, however many functions share it.

use super::markdown::{Note, code, names, prose};
use super::name_of;
use crate::analysis::check::Code;
use crate::analysis::{assumptions, count, doubt};
use crate::input::{Form, Piece, Stage};
use crate::open::Input;
use crate::study::triage::{Case, Subject};

const MOST_ITEMS: usize = 8;
const MOST_PIECES: usize = 8;

pub fn write(note: &mut Note, case: &Case) {
    let input = case.input;
    let mut all: Vec<_> = case.subjects.iter().flat_map(of_subject).collect();
    let command = &input.contents.command;
    if case.subjects.iter().any(|subject| subject.has_input)
        && command.runs_only_others_than(case.pass.name)
    {
        let pass = code(case.pass.name);
        all.push(format!(
            "That {pass} is the pass in question, though the command runs {}",
            names(&command.only_passes, 3)
        ));
    }
    all.extend(
        input
            .remarks
            .iter()
            .map(|remark| format!("Warning: {}", prose(remark))),
    );
    let mut items = Vec::new();
    for item in all {
        if !items.contains(&item) {
            items.push(item);
        }
    }
    note.list("Assumed", items, MOST_ITEMS);

    let mut read = pieces(input);
    if read.len() > MOST_PIECES {
        let more = read.split_off(MOST_PIECES).len();
        read.push(format!("and {more} more"));
    }
    if !read.is_empty() {
        note.paragraph(&format!("**Read:** {}.", read.join("; ")));
    }
}

fn of_subject(subject: &Subject) -> Vec<String> {
    let mut target = prose(&assumptions(&subject.function.subtarget));
    if subject.input.settings.is_unoptimised {
        target += ", at `-O0`";
    }
    let mut items = vec![target];
    let stage = match (subject.stage(), subject.has_input) {
        (Some(Stage::Unstated), true) => Some("before the pass; the text does not say"),
        (Some(Stage::Unstated), false) => Some("after the pass, since it has that pass's copies"),
        (Some(Stage::Elsewhere), true) => Some("before the pass, though other passes lie between"),
        _ => None,
    };
    items.extend(stage.map(|stage| format!("That {} is from {stage}", name_of(subject))));
    if subject.function.gaps.lacks_lines && !subject.is_elsewhere() {
        items.push("That the lines not shown change nothing".to_owned());
    }
    let has_wrong_value = subject
        .claims
        .iter()
        .any(|claim| claim.finding.code == Code::WrongValue);
    if has_wrong_value && subject.input.ir.is_none() {
        items.push(
            "That a live-in VGPR may differ between lanes, unless the IR says otherwise".to_owned(),
        );
    }
    let trace = subject.trace();
    let mut doubts = trace.ids().filter_map(|id| doubt(trace, id));
    if let Some(first) = doubts.next().filter(|_| subject.has_input) {
        items.push(format!(
            "{} of {} in {} cannot be certain; for the first, {}",
            doubts.count() + 1,
            count(trace.decisions.len(), "decision"),
            name_of(subject),
            prose(&first)
        ));
    }
    items
}

fn pieces(input: &Input) -> Vec<String> {
    let is_unused_dump =
        |piece: &Piece| piece.stage == Stage::Elsewhere && piece.form == Form::Dump;
    let dumps = input
        .pieces()
        .iter()
        .filter(|piece| is_unused_dump(piece))
        .count();
    let mut items = Vec::new();
    if let Some(compiled) = &input.contents.compiled {
        items.push(format!(
            "the LLVM IR at line {}, compiled here",
            compiled.line
        ));
        if compiled.others > 0 {
            items.push(format!(
                "{}, not reported on",
                count(compiled.others, "other module")
            ));
        }
    }
    // A log of every pass repeats its IR, and has a dump for each.
    let is_noise = |piece: &Piece| match piece.form {
        Form::Ir => dumps > 1 || input.contents.compiled.is_some(),
        _ => dumps > 1 && is_unused_dump(piece),
    };
    for piece in input.pieces().iter().filter(|piece| !is_noise(piece)) {
        items.push(match &piece.function {
            Some(name) => format!("{}: {}", piece.describe(), code(name)),
            None => piece.describe(),
        });
    }
    if dumps > 1 {
        items.push(format!("{dumps} dumps at other passes"));
    }
    items
}
