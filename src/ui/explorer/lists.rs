//! Choosing from lists: the table, the findings, the functions, the rules, the overview and the help.

use super::listing::Cell;
use super::session::Recipe;
use super::{Choice, Explorer, ListState, Place};
use crate::analysis::{assumptions, count, highlights, summarise};
use crate::passes::Rule;
use crate::ui::keys::{Action, KEYMAP};
use crate::ui::menu::{Item, Menu};

impl ListState {
    pub(super) fn move_by(&mut self, rows: isize, length: usize) {
        self.selected = self
            .selected
            .saturating_add_signed(rows)
            .min(length.saturating_sub(1));
        self.scroll.follow();
    }
}

impl Explorer {
    pub(super) fn follow_subject_in_table(&mut self) {
        let origin = self.decision().and_then(|(side, id)| {
            Some(
                self.session
                    .trace(side)
                    .origin(self.session.trace(side)[id].subject?),
            )
        });
        let result = origin.and_then(|inst| self.input_function()[inst].result()?.as_virtual());
        if let Some(row) = self
            .session
            .tracked
            .iter()
            .position(|&reg| Some(reg) == result)
        {
            self.table.selected = row;
            self.table.scroll.follow();
        }
    }

    pub(super) fn open_table_row(&mut self) {
        let Some(reg) = self.session.tracked.get(self.table.selected) else {
            return;
        };
        let decided =
            |side: usize| Some((side, self.session.runs[side].ledger.0.get(reg)?.decision?));
        if let Some((side, decision)) = decided(self.side).or(decided(1 - self.side)) {
            self.jump(Place {
                side,
                decision: Some(decision),
                line: None,
            });
        }
    }

    pub(super) fn open_finding(&mut self) {
        let Some(&(side, finding)) = self.session.findings().get(self.findings.selected) else {
            return;
        };
        let place = Place {
            side,
            decision: finding.decision,
            line: finding.inst.map(Cell::Inst),
        };
        self.jump(place);
        if place.decision.is_none() {
            self.say("No decision caused this: it was already in the input");
        }
    }

    pub(super) fn pick_function(&mut self) {
        let ranked = self.input.functions_by_change();
        let mut items = vec![Item::heading(format!("{:>7}  function", "edits"))];
        let entry = |&(place, edits): &(usize, usize)| {
            let function = &self.input.module.functions[place];
            let origin = self
                .input
                .origin(function)
                .map(|_| format!("  ({})", self.input.describe_origin(place)));
            Item::verbatim(format!(
                "{edits:>7}  {}{}",
                function.name,
                origin.unwrap_or_default()
            ))
            .choosing(Choice::Function(place))
        };
        items.extend(ranked.iter().map(entry));
        items.extend(self.list_of_pieces());
        let title = format!(
            "{}, by how much the pass changes",
            count(ranked.len(), "function")
        );
        self.menu = Some(Menu::new(title, items).starting_on(
            |choice| matches!(choice, Choice::Function(place) if *place == self.function),
        ));
    }

    fn list_of_pieces(&self) -> Vec<Item<Choice>> {
        let pieces = self.input.pieces();
        let heading = [
            Item::gap(),
            Item::heading(format!(
                "{} found in the text",
                count(pieces.len(), "piece")
            )),
        ];
        let entries = pieces.iter().map(|piece| {
            Item::verbatim(format!(
                "{}  {}",
                piece.describe(),
                piece.function.as_deref().unwrap_or_default()
            ))
        });
        heading
            .into_iter()
            .filter(|_| !pieces.is_empty())
            .chain(entries)
            .collect()
    }

    pub(super) fn pick_rule(&mut self, side: usize) {
        let trace = self.session.trace(side);
        let entry = |rule: &'static Rule| {
            Item::prose(format!("{}\n    {}", rule.name, rule.summary))
                .choosing(Choice::Rule(side, rule))
        };
        let title = [
            "Rule on the left (R picks the right)",
            "Rule on the right (r picks the left)",
        ][side];
        let menu = Menu::new(title, trace.pass.rules.iter().map(entry).collect());
        self.menu = Some(menu.starting_on(
            |choice| matches!(choice, Choice::Rule(_, rule) if rule.name == trace.rule.name),
        ));
    }

    pub fn set_rule(&mut self, side: usize, rule: &'static Rule) {
        let mut runs = self
            .before_flip
            .take()
            .unwrap_or_else(|| self.session.runs.clone());
        runs[side] = self.run(Recipe {
            rule,
            flips: Vec::new(),
        });
        self.show_runs(runs);
    }

    pub(super) fn show_overview(&mut self) {
        let (side, run) = (self.side, &self.session.runs[self.side]);
        let mut items = vec![
            Item::prose(summarise(&run.trace)),
            Item::gap(),
            Item::heading("Worth a look"),
        ];
        let heading_end = items.len();
        for highlight in highlights(&run.trace, &run.whereabouts, &run.findings) {
            let place = Place {
                side,
                decision: highlight.decision,
                line: highlight.inst.map(Cell::Inst),
            };
            items.push(Item::prose(highlight.text).choosing(Choice::Jump(place)));
        }
        let differing: Vec<_> = self
            .session
            .steps
            .iter()
            .filter(|step| step.parent.is_none() && step.differs)
            .collect();
        if let Some((side, first)) = differing.first().and_then(|step| step.decision(side)) {
            let [left, right] = self.session.runs.each_ref().map(|run| run.recipe.title());
            let text = format!(
                "{left} and {right} differ at {}, first at {}.",
                count(differing.len(), "decision"),
                self.session.trace(side).label(first)
            );
            items.push(Item::prose(text).choosing(Choice::Jump(Place {
                side,
                decision: Some(first),
                line: None,
            })));
        }
        if items.len() == heading_end {
            items.push(Item::prose("Nothing stands out."));
        }
        items.extend([
            Item::gap(),
            Item::prose(format!(
                "Assumed: {}.",
                assumptions(&run.trace.function.subtarget)
            )),
        ]);
        items.extend(self.list_of_pieces());
        items.extend(
            self.input
                .warnings
                .iter()
                .flat_map(|warning| [Item::gap(), Item::verbatim(warning)]),
        );
        self.show(
            format!("{} under {}", run.trace.function.name, run.recipe.title()),
            items,
        );
    }

    pub(super) fn show_help(&mut self) {
        let mut items = vec![Item::prose(
            "Marks: + inserted, - erased, ~ changed, ▸ looked at, ↻ in a loop, ≠ the rules differ, ? uncertain. The mouse scrolls and selects.",
        )];
        for (group, bindings) in KEYMAP {
            items.extend([Item::gap(), Item::heading(*group)]);
            items.extend(
                bindings.iter().map(|binding| {
                    Item::verbatim(format!("{:<11}{}", binding.keys, binding.effect))
                }),
            );
        }
        self.show(
            format!("Keys ({} scrolls a page)", Action::PageDown.first_key()),
            items,
        );
    }
}
