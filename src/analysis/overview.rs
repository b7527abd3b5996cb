//! What a run did as a whole, and the few things in it that are most worth a look.

use super::check::{Code, Finding, Severity};
use super::{Whereabouts, count, crossings_in_loops, headline, last_writer, tally};
use crate::mir::InstId;
use crate::mir::target::Opcode;
use crate::passes::{DecisionId, Edit, Trace};

const MOST_OF_A_SORT: usize = 3;

pub struct Highlight {
    pub text: String,
    pub decision: Option<DecisionId>,
    pub inst: Option<InstId>,
}

pub fn summarise(trace: &Trace) -> String {
    let top_level: Vec<_> = trace.children(None).collect();
    let opening = format!(
        "{} makes {}",
        trace.pass.name,
        count(top_level.len(), "decision")
    );
    if trace.edits.is_empty() {
        let only = top_level
            .first()
            .filter(|_| top_level.len() == 1)
            .map(|&id| format!(" ({})", headline(trace, id)));
        return format!("{opening}{} and changes nothing.", only.unwrap_or_default());
    }
    let changing = top_level
        .iter()
        .filter(|&&id| !trace[id].edits().is_empty());
    let phases: Vec<_> = tally(changing.map(|&id| trace[id].phase))
        .into_iter()
        .map(|(phase, number)| format!("{number} in {phase}"))
        .collect();
    let number_of =
        |is_wanted: fn(&Edit) -> bool| trace.edits.iter().filter(|edit| is_wanted(edit)).count();
    format!(
        "{opening}. Those that change something: {}. In all it inserts {}, erases {}, and changes or replaces {}.",
        phases.join(", "),
        count(
            number_of(|edit| matches!(edit, Edit::Insert { .. })),
            "instruction"
        ),
        number_of(|edit| matches!(edit, Edit::Erase { .. })),
        count(
            number_of(|edit| matches!(edit, Edit::Constrain { .. } | Edit::Supersede { .. })),
            "register"
        ),
    )
}

/// The most serious first.
pub fn highlights(
    trace: &Trace,
    whereabouts: &Whereabouts,
    findings: &[Finding],
) -> Vec<Highlight> {
    let reported = |is_wanted: fn(&Finding) -> bool| {
        let chosen = findings
            .iter()
            .filter(move |finding| is_wanted(finding))
            .take(MOST_OF_A_SORT);
        chosen.map(|finding| Highlight {
            text: format!("{}: {}", finding.code, finding.message),
            decision: finding.decision,
            inst: finding.inst,
        })
    };
    let mut found: Vec<_> = reported(|finding| finding.severity == Severity::Error).collect();
    found.extend(loop_copies(trace, whereabouts));
    found.extend(reported(|finding| {
        finding.severity != Severity::Error && finding.code != Code::BankCopyInLoop
    }));
    found.extend(largest_consequence(trace));
    found.extend(close_calls(trace).take(MOST_OF_A_SORT));
    found
}

fn loop_copies(trace: &Trace, whereabouts: &Whereabouts) -> Vec<Highlight> {
    let function = &trace.function;
    let crossings = crossings_in_loops(function, &whereabouts.loops);
    let is_crossing_inserted = crossings
        .iter()
        .any(|crossing| trace.is_inserted(crossing.inst));
    let at = |inst: InstId, text| Highlight {
        text,
        decision: last_writer(trace, inst, trace.edits.len()),
        inst: Some(inst),
    };
    let mut found = Vec::new();
    if let Some(first) = crossings
        .iter()
        .find(|crossing| trace.is_inserted(crossing.inst) == is_crossing_inserted)
    {
        let own = crossings
            .iter()
            .filter(|crossing| trace.is_inserted(crossing.inst))
            .count();
        let blame = if own == 0 {
            "none of them inserted by the pass".to_owned()
        } else {
            format!("{own} of them inserted by the pass")
        };
        let text = format!(
            "{} in loops, {blame}. One is {} in {}.",
            count(crossings.len(), "bank copy"),
            first.direction(),
            function.block_name(first.block)
        );
        found.push(at(first.inst, text));
    }
    let is_looped = |inst: &InstId| whereabouts.loops.holds(function, *inst);
    let copies: Vec<_> = function
        .insts()
        .filter(|&inst| trace.is_inserted(inst) && function[inst].opcode == Opcode::COPY)
        .filter(is_looped)
        .collect();
    if let Some(&first) = copies.first().filter(|_| !is_crossing_inserted) {
        found.push(at(
            first,
            format!(
                "The pass inserts {} in loops, each within one bank or from a scalar.",
                count(copies.len(), "copy")
            ),
        ));
    }
    found
}

/// The decision that forces the most others.
fn largest_consequence(trace: &Trace) -> Option<Highlight> {
    let mut consequences = vec![0; trace.decisions.len()];
    for id in trace.ids().rev() {
        let own = usize::from(trace[id].parent.is_none() && !trace[id].edits().is_empty());
        if let Some(earlier) = trace[id].cause.or(trace[id].parent) {
            consequences[earlier.index()] += consequences[id.index()] + own;
        }
    }
    let root = trace
        .ids()
        .rev()
        .filter(|&id| trace.can_flip(id))
        .max_by_key(|id| consequences[id.index()])?;
    let text = format!(
        "{}, which leads to {}.",
        headline(trace, root),
        count(consequences[root.index()], "more change")
    );
    (consequences[root.index()] > 1).then_some(Highlight {
        text,
        decision: Some(root),
        inst: None,
    })
}

/// Scores that one instruction more or less would tip.
fn close_calls(trace: &Trace) -> impl Iterator<Item = Highlight> {
    trace
        .ids()
        .filter(|&id| trace.can_flip(id))
        .filter_map(|id| {
            let score = trace[id].facts.score()?;
            let is_close = score.score == score.threshold || score.score + 1 == score.threshold;
            is_close.then(|| Highlight {
                text: format!(
                    "A close call: {}. One instruction more or less would tip it.",
                    headline(trace, id)
                ),
                decision: Some(id),
                inst: None,
            })
        })
}
