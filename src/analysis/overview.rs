//! What a run did as a whole, and the few things in it that are most worth a look.

use super::check::{Code, Finding, Severity};
use super::{Whereabouts, count, headline, last_writer, tally};
use crate::measure::Crossing;
use crate::mir::InstId;
use crate::mir::target::Opcode;
use crate::passes::{DecisionId, Edit, Trace};
use rustc_hash::FxHashSet;

/// Of one code, or of close calls.
const MOST_OF_A_SORT: usize = 3;

/// What a highlight is about, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Error,
    Waterfall,
    BankMoves,
    Warning,
    Note,
    /// Between two runs.
    Difference,
    Consequence,
    CloseCall,
    HarmlessCopies,
}

pub struct Highlight {
    pub concern: Concern,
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
        return match top_level[..] {
            [only] => format!("{opening} ({}) and changes nothing.", headline(trace, only)),
            _ => format!("{opening} and changes nothing."),
        };
    }
    let changing = top_level
        .iter()
        .filter(|&&id| !trace[id].edits().is_empty());
    let phases: Vec<_> = tally(changing.map(|&id| trace[id].phase))
        .into_iter()
        .map(|(phase, number)| format!("{number} in {phase}"))
        .collect();
    let mut inserted = 0;
    let mut erased = 0;
    let mut changed = FxHashSet::default();
    for edit in &trace.edits {
        match *edit {
            Edit::Insert { .. } => inserted += 1,
            Edit::Erase { .. } => erased += 1,
            Edit::Constrain { reg, .. } | Edit::Supersede { old: reg, .. } => {
                changed.insert(reg);
            }
            _ => {}
        }
    }
    format!(
        "{opening}. Those that change something: {}. In all it inserts {}, erases {erased}, and changes or replaces {}.",
        phases.join(", "),
        count(inserted, "instruction"),
        count(changed.len(), "register"),
    )
}

/// The worst come first. `crossings` are those in loops after the pass.
pub fn highlights(
    trace: &Trace,
    whereabouts: &Whereabouts,
    crossings: &[Crossing],
    findings: &[Finding],
) -> Vec<Highlight> {
    let mut found = reported(findings);
    if trace.crash().is_none() {
        found.extend(bank_moves(trace, crossings));
        found.extend(harmless_copies(trace, whereabouts, crossings));
    }
    found.extend(largest_consequence(trace));
    found.extend(close_calls(trace).take(MOST_OF_A_SORT));
    found.sort_by_key(|highlight| highlight.concern);
    found
}

/// The first few findings of each code. The last of them says how many are left out.
fn reported(findings: &[Finding]) -> Vec<Highlight> {
    let mut found = Vec::new();
    for ((severity, code), total) in tally(findings.iter().map(|own| (own.severity, own.code))) {
        let concern = match (severity, code) {
            (Severity::Error, _) => Concern::Error,
            // They are summed up in one highlight instead.
            (_, Code::BankCopyInLoop) => continue,
            (_, Code::Waterfall) => Concern::Waterfall,
            (Severity::Warning, _) => Concern::Warning,
            (Severity::Note, _) => Concern::Note,
        };
        let alike = findings
            .iter()
            .filter(|own| own.severity == severity && own.code == code);
        for (place, finding) in alike.take(MOST_OF_A_SORT).enumerate() {
            let mut text = format!("{code}: {}", finding.message);
            if place + 1 == MOST_OF_A_SORT && total > MOST_OF_A_SORT {
                text += &format!(
                    " The findings have {} more like it.",
                    total - MOST_OF_A_SORT
                );
            }
            found.push(Highlight {
                concern,
                text,
                decision: finding.decision,
                inst: finding.inst,
            });
        }
    }
    found
}

fn at_line(trace: &Trace, inst: InstId, concern: Concern, text: String) -> Highlight {
    Highlight {
        concern,
        text,
        decision: last_writer(trace, inst, trace.edits.len()),
        inst: Some(inst),
    }
}

fn bank_moves(trace: &Trace, crossings: &[Crossing]) -> Option<Highlight> {
    let inserted = || {
        crossings
            .iter()
            .filter(|crossing| trace.is_inserted(crossing.inst))
    };
    let example = inserted().next().or(crossings.first())?;
    let total: u32 = crossings.iter().map(|crossing| crossing.moves).sum();
    let share = match inserted().map(|crossing| crossing.moves).sum() {
        0_u32 => "none".to_owned(),
        moves => moves.to_string(),
    };
    let text = format!(
        "{} in loops, {share} of them in copies that the pass inserts. One is {} in {}.",
        count(total, "bank move"),
        example.direction(),
        trace.function.block_name(example.block)
    );
    Some(at_line(trace, example.inst, Concern::BankMoves, text))
}

fn harmless_copies(
    trace: &Trace,
    whereabouts: &Whereabouts,
    crossings: &[Crossing],
) -> Option<Highlight> {
    let function = &trace.function;
    let crossing: FxHashSet<_> = crossings.iter().map(|crossing| crossing.inst).collect();
    let copies: Vec<_> = function
        .insts()
        .filter(|&inst| trace.is_inserted(inst) && function[inst].opcode == Opcode::COPY)
        .filter(|&inst| whereabouts.loops.holds(function, inst) && !crossing.contains(&inst))
        .collect();
    let text = format!(
        "In loops the pass inserts {} within one bank or from a scalar.",
        count(copies.len(), "copy")
    );
    Some(at_line(
        trace,
        *copies.first()?,
        Concern::HarmlessCopies,
        text,
    ))
}

/// The choice that forces the most changes.
fn largest_consequence(trace: &Trace) -> Option<Highlight> {
    // Causes come before their effects, so going backwards each total is complete before it is passed on.
    let mut consequences = vec![0; trace.decisions.len()];
    for id in trace.ids().rev() {
        let is_change = trace[id].parent.is_none() && !trace[id].edits().is_empty();
        if let Some(earlier) = trace[id].cause.or(trace[id].parent) {
            consequences[earlier.index()] += consequences[id.index()] + usize::from(is_change);
        }
    }
    let choices = trace.ids().rev().filter(|&id| trace.can_flip(id));
    let root = choices.max_by_key(|id| consequences[id.index()])?;
    let changes = consequences[root.index()];
    (changes > 1).then(|| Highlight {
        concern: Concern::Consequence,
        text: format!(
            "{}, which leads to {changes} more changes.",
            headline(trace, root)
        ),
        decision: Some(root),
        inst: None,
    })
}

/// Scores that one instruction more or less would tip.
fn close_calls(trace: &Trace) -> impl Iterator<Item = Highlight> {
    let is_close = |&id: &DecisionId| {
        let score = trace[id].facts.score().filter(|_| trace.can_flip(id));
        score.is_some_and(|own| own.score == own.threshold || own.score + 1 == own.threshold)
    };
    trace.ids().filter(is_close).map(|id| Highlight {
        concern: Concern::CloseCall,
        text: format!(
            "A close call: {}. One instruction more or less would tip it.",
            headline(trace, id)
        ),
        decision: Some(id),
        inst: None,
    })
}
