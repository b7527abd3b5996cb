//! The part of the note that is about the MIR that the reporter's compiler made.

use super::markdown::{Note, code, names, prose};
use super::phi_copies;
use super::rule_match::{Depth, Fit};
use super::study::{Study, UNSOUND_RULE};
use super::verdict::Weight;
use crate::analysis::{doubt, last_writer};
use crate::mir::{Function, InstId};
use rustc_hash::FxHashSet;

const MOST_ITEMS: usize = 5;

impl Study<'_> {
    pub fn write_output(&self, note: &mut Note) {
        let Some(after) = self.after else { return };
        let mut items = Vec::from_iter(self.fitting_rules());
        let departure = self.departure();
        // Where it is the verdict, it has been said.
        if !self.fits()
            && self.has_input
            && !departure.is_empty()
            && self.weight() != Weight::Departure
        {
            let opening = match self.depth {
                Depth::EveryLine => "No rule gives it line for line.",
                _ => "No rule gives quite these lines, which may be for what is cut from them.",
            };
            items.push(format!("{opening} {}", departure.join(" ")));
        }
        items.extend(self.copies_in(after));
        note.list("The reporter's output", items, MOST_ITEMS);
    }

    fn fitting_rules(&self) -> Option<String> {
        let lead = self.trace().rule;
        let fitting = self.runs.iter().filter(|run| run.fits());
        let rules = fitting.map(|run| run.trace.rule.name);
        let mut others: Vec<_> = rules.filter(|&rule| rule != lead.name).collect();
        others.sort_by_key(|&rule| rule == UNSOUND_RULE);
        let extent = match self.depth {
            _ if !self.fits() || self.is_elsewhere() => return None,
            Depth::EveryLine => "line for line",
            Depth::ShownLines => "in the opcodes and classes of the lines shown",
            Depth::Phis => "going by the classes at its PHIs alone",
        };
        let rest = match others.len() {
            0 => prose(lead.summary),
            number => format!("This MIR cannot tell it from {}", names(&others, number)),
        };
        Some(format!(
            "It is what the rule {} gives, {extent}. {rest}.",
            code(lead.name)
        ))
    }

    fn copies_in(&self, after: &Function) -> Vec<String> {
        let name_of =
            |function: &Function, inst: InstId| Some(function.reg_name(function[inst].result()?));
        let old: FxHashSet<_> = self
            .function
            .insts()
            .filter_map(|inst| name_of(self.function, inst))
            .collect();
        let is_exact = self.depth == Depth::EveryLine && self.fits();
        let is_new =
            |copy| is_exact && name_of(after, copy).is_some_and(|name| !old.contains(&name));
        phi_copies::describe(after, &phi_copies::find(after, is_new))
    }

    /// Where the rule that follows their output furthest leaves it.
    pub fn departure(&self) -> Vec<String> {
        let departures = self.runs.iter().rev().filter_map(|run| match &run.fit {
            Some(Fit::Departs(departure)) => Some((&run.trace, departure)),
            _ => None,
        });
        let nearest = departures
            .max_by_key(|(trace, departure)| (departure.place, trace.rule.name != UNSOUND_RULE));
        let Some((trace, nearest)) = nearest else {
            return Vec::new();
        };
        let theirs = nearest.theirs.as_deref();
        let theirs = theirs.map_or("no further line".to_owned(), code);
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
        vec![
            format!("The reporter has {theirs}."),
            format!("The nearest rule, {}, has {ours}.", code(trace.rule.name)),
        ]
    }
}
