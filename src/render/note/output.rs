//! The part of the note that is about the MIR that the reporter's compiler made.

use super::markdown::{Note, code, names, prose};
use crate::analysis::{doubt, last_writer};
use crate::study::triage::{Depth, Subject, Weight, phi_copies};

const MOST_ITEMS: usize = 5;

pub fn write(note: &mut Note, subject: &Subject) {
    let mut items = Vec::from_iter(fitting_rules(subject));
    // Where it is the verdict, it has been said.
    if let Some(departure) = departure(subject)
        && !subject.fits()
        && subject.has_input
        && subject.weight() != Weight::Departure
    {
        let opening = match subject.depth {
            Depth::EveryLine => "No rule gives it line for line.",
            _ => "No rule gives quite these lines, which may be for what is cut from them.",
        };
        items.push(format!("{opening} {departure}"));
    }
    for group in phi_copies::in_output(subject) {
        let (noun, verb) = if group.phis.len() == 1 {
            ("PHI", "gets")
        } else {
            ("PHIs", "get")
        };
        items.push(format!(
            "{} {noun} {} {verb} copies in {}: {}",
            code(group.phi_class),
            names(&group.phis, 8),
            code(group.copy_class),
            names(&group.copies, 8)
        ));
    }
    note.list("The reporter's output", items, MOST_ITEMS);
}

fn fitting_rules(subject: &Subject) -> Option<String> {
    let lead = subject.trace().rule;
    let extent = match subject.depth {
        _ if !subject.fits() || subject.is_elsewhere() => return None,
        Depth::EveryLine => "line for line",
        Depth::ShownLines => "in the opcodes and classes of the lines shown",
        Depth::Phis => "going by the classes at its PHIs alone",
    };
    let fitting = subject
        .runs
        .iter()
        .filter(|run| run.fits())
        .map(|run| run.trace.rule);
    let mut others: Vec<_> = fitting.filter(|rule| rule.name != lead.name).collect();
    others.sort_by_key(|rule| !rule.is_sound);
    let others: Vec<_> = others.iter().map(|rule| rule.name).collect();
    let rest = match others.len() {
        0 => prose(lead.summary),
        number => format!("This MIR cannot tell it from {}", names(&others, number)),
    };
    Some(format!(
        "It is what the rule {} gives, {extent}. {rest}.",
        code(lead.name)
    ))
}

pub fn departure(subject: &Subject) -> Option<String> {
    let (trace, nearest) = subject.departure()?;
    let theirs = nearest
        .theirs
        .as_deref()
        .map_or("no further line".to_owned(), code);
    let mut ours = "no such line".to_owned();
    if let Some(inst) = nearest.ours {
        ours = code(&trace.function.inst_text(inst));
        if let Some(id) = last_writer(trace, inst, trace.edits.len()) {
            ours += &format!(", from {}", code(&trace.label(id)));
            if let Some(doubt) = doubt(trace, id) {
                ours += &format!(" (uncertain: {})", prose(&doubt));
            }
        }
    }
    Some(format!(
        "The reporter has {theirs}. The nearest rule, {}, has {ours}.",
        code(trace.rule.name)
    ))
}
