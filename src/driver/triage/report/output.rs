//! The part of the note that is about the MIR that the reporter's compiler made.

use super::function::state;
use super::markdown::{Note, code, names, prose};
use super::phi_copies;
use super::rule_match::{Depth, Verdict};
use super::study::{Study, supported};
use crate::analysis::check::check_after_only;
use crate::analysis::{doubt, last_writer};
use crate::mir::InstId;
use crate::passes::{DecisionId, Trace};
use rustc_hash::FxHashSet;

const MOST_ITEMS: usize = 8;

impl Study<'_> {
    pub fn write_output(&self, note: &mut Note) {
        let Some(after) = self.after else { return };
        let fitting = self
            .runs
            .iter()
            .filter(|(_, verdict)| matches!(verdict, Some(Verdict::Fits)));
        let fitting: Vec<_> = fitting
            .map(|(trace, _)| trace.rule.name.to_owned())
            .collect();
        let extent = match self.depth {
            Depth::EveryLine => "line for line",
            Depth::ShownLines => "in the opcodes and classes of the lines shown",
            Depth::Phis => "going by the classes at its PHIs alone",
        };
        let mut items = match &fitting[..] {
            [rule] => vec![format!(
                "It is what the rule {} gives, {extent}. {}.",
                code(rule),
                prose(self.trace().rule.summary)
            )],
            [] => self.departure(extent),
            several => {
                vec![format!(
                    "It fits {}, {extent}. This MIR cannot tell them apart.",
                    names(several, several.len())
                )]
            }
        };
        let old: FxHashSet<_> = self
            .function
            .insts()
            .filter_map(|inst| self.function[inst].result())
            .map(|reg| self.function.reg_name(reg))
            .collect();
        let is_new = |copy: InstId| {
            self.depth == Depth::EveryLine
                && !fitting.is_empty()
                && after[copy]
                    .result()
                    .is_some_and(|reg| !old.contains(&after.reg_name(reg)))
        };
        items.extend(phi_copies::describe(
            after,
            &phi_copies::find(after, is_new),
        ));
        if self.has_input && fitting.is_empty() {
            items.extend(
                supported(after, check_after_only(after))
                    .iter()
                    .map(|finding| state(after, finding)),
            );
        }
        note.list("The reporter's output", items, MOST_ITEMS);
    }

    fn departure(&self, extent: &str) -> Vec<String> {
        let departures = self
            .runs
            .iter()
            .rev()
            .filter_map(|(trace, verdict)| match verdict {
                Some(Verdict::Departs(departure)) => Some((trace, departure)),
                _ => None,
            });
        let Some((trace, nearest)) = departures.max_by_key(|(_, departure)| departure.place) else {
            return vec!["It shows nothing by which to tell which rule made it.".to_owned()];
        };
        let author = nearest
            .ours
            .and_then(|inst| last_writer(trace, inst, trace.edits.len()));
        let author = author
            .map(|id| format!(", from {}{}", code(&trace.label(id)), caveat(trace, id)))
            .unwrap_or_default();
        let ours = nearest.ours.map_or("no such line".to_owned(), |inst| {
            code(&trace.function.inst_text(inst))
        });
        vec![
            format!(
                "It departs from every rule, compared {extent}. {} follows it furthest.",
                code(trace.rule.name)
            ),
            format!(
                "The reporter has {}",
                nearest
                    .theirs
                    .as_deref()
                    .map_or("no further line".to_owned(), code)
            ),
            format!("{} has {ours}{author}", code(trace.rule.name)),
        ]
    }
}

fn caveat(trace: &Trace, id: DecisionId) -> String {
    doubt(trace, id)
        .map(|doubt| format!(" (uncertain: {})", prose(&doubt)))
        .unwrap_or_default()
}
