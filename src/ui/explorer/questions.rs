//! The questions that one key asks about whatever is under the cursor.

use super::{Choice, Explorer};
use crate::analysis::{Link, Side, headline, lane_read_behind, links_from, revisions, tally, why};
use crate::mir::Reg;
use crate::passes::{DecisionId, Kind};
use crate::ui::highlight::Token;
use crate::ui::menu::Item;
use crate::ui::selection::{Cell, Place};
use crate::ui::words;

impl Explorer {
    pub(super) fn ask_why(&mut self) {
        let Some((side, reg)) = self.selection.register() else {
            return self.say("Put the cursor on a line with a register first");
        };
        let name = self.selection.function(side).reg_name(reg);
        let Reg::Virtual(reg) = reg else {
            return self.say(format!(
                "{name} is a physical register, so its bank is fixed"
            ));
        };
        let model = self.model();
        let links = why(
            model.input(side),
            model.trace(side),
            &mut model.narrator(side),
            reg,
        );
        self.show_links(format!("Why is {name} in its bank?"), side, links);
    }

    fn show_links(&mut self, title: String, side: Side, links: Vec<Link>) {
        let model = self.model();
        let mut items = Vec::new();
        let mut decisions = links.iter().filter_map(|link| link.decision);
        let consequence = decisions.find_map(|id| model.consequence(side, id));
        for link in links {
            let place = Place {
                side,
                decision: link.decision,
                line: link.inst.map(Cell::Inst),
            };
            let leads_somewhere = place.decision.is_some() || place.line.is_some();
            let item = Item::prose(model.in_source_terms(side, &link.text));
            items.push(item.choosing(leads_somewhere.then_some(Choice::Jump(place))));
        }
        if let Some(consequence) = consequence {
            items.extend([Item::gap(), Item::prose(consequence)]);
        }
        self.show(title, items);
    }

    pub(super) fn ask_who_wrote(&mut self) {
        let Some((side, inst)) = self.selection.inst() else {
            return self.say("Put the cursor on an instruction first");
        };
        let model = self.model();
        let trace = model.trace(side);
        let input = &model.runs[side].subject.input;
        let function = model.input(side);
        let origin = trace.origin(inst);
        let opening = match trace.is_inserted(inst) {
            true => "It was inserted for this instruction of the input",
            false => "In the input",
        };
        let line = input
            .source
            .line_number(function[origin].source_offset as usize);
        let original = format!(
            "{opening}, at line {line}:\n    {}",
            function.inst_text(origin)
        );
        let mut items = vec![Item::prose(model.in_source_terms(side, &original))];

        let mut replay = self.selection.replay(side).clone();
        let now = replay.applied();
        for revision in revisions(trace, &mut replay, inst) {
            let id = revision.decision;
            let author = match trace[id].facts.llvm_function() {
                "" => "mirstep's own rule",
                name => name,
            };
            let tense = match trace[id].edits().start >= now {
                true => ", still to come",
                false => "",
            };
            let mut text = format!(
                "{} ({}{tense})\n    in {author}",
                trace.label(id),
                headline(trace, id)
            );
            for (mark, line) in [('-', revision.before), ('+', revision.after)] {
                if let Some(line) = line {
                    text += &format!("\n  {mark} {line}");
                }
            }
            let place = Place {
                line: Some(Cell::Inst(inst)),
                ..Place::decision(side, id)
            };
            items.push(
                Item::prose(model.in_source_terms(side, &text)).choosing(Choice::Jump(place)),
            );
        }
        if items.len() == 1 {
            items.push(Item::prose("No decision changes it."));
        }
        self.show("Who wrote this line?", items);
    }

    pub(super) fn ask_for_evidence(&mut self) {
        let Some((side, id)) = self
            .selection
            .nearest_choice()
            .or_else(|| self.score_holding_line())
        else {
            return self.say("No score or other choice lies behind this line or this decision");
        };
        self.selection.jump(Place::decision(side, id));
        self.selection.mark_evidence(side, id);
        self.desk.show_what_was_jumped_to(&self.selection);
        let mut roles: Vec<_> = tally(self.selection.listing().notes[side].tags.values())
            .into_iter()
            .map(|(role, number)| format!("{number} × {role}"))
            .collect();
        roles.sort();
        self.say(match roles.is_empty() {
            true => "This decision counted no instructions".to_owned(),
            false => format!("Marked in the listing: {}", roles.join(", ")),
        });
    }

    /// A line that stayed scalar has no decision of its own, but a readfirstlane upstream does.
    fn score_holding_line(&self) -> Option<(Side, DecisionId)> {
        let (side, inst) = self.selection.inst()?;
        let trace = self.selection.model().trace(side);
        let upstream = lane_read_behind(trace, trace.function[inst].result()?.as_virtual()?)?;
        Some((side, trace[upstream].cause?))
    }

    /// About the waterfall at the cursor's line, or else in its block, or else the first.
    pub(super) fn ask_about_waterfall(&mut self) {
        let model = self.model();
        let side = self
            .selection
            .line()
            .map_or(self.selection.side(), |(side, _)| side);
        let trace = model.trace(side);
        let line = self.selection.inst().map(|(_, inst)| inst);
        let block = self.selection.block().map(|(_, block)| block);
        let wrote_line = |&id: &DecisionId| {
            trace[id].subject == line || trace.inserted_by(id).any(|inst| Some(inst) == line)
        };
        let made_block = |&id: &DecisionId| {
            let mut blocks = model.runs[side].whereabouts.blocks_of(trace, id);
            blocks.any(|own| Some(own) == block)
        };
        let waterfalls = || trace.of_kind(Kind::Waterfall);
        let found = waterfalls()
            .find(wrote_line)
            .or_else(|| waterfalls().find(made_block))
            .or_else(|| waterfalls().next());
        let Some(id) = found else {
            return self.say("The pass makes no waterfall loop in this function");
        };
        let links = links_from(model.input(side), trace, &mut model.narrator(side), id);
        self.show_links(format!("What forced {}?", trace.label(id)), side, links);
    }

    pub(super) fn explain_at_cursor(&mut self) {
        if let Some(text) = self.desk.text() {
            return self.explain_words(None, &text);
        }
        let selection = &self.selection;
        let word = match (selection.word(), selection.register()) {
            // A virtual register is explained by its class.
            (Some((Token::Register, _)), Some((side, reg))) if reg.is_virtual() => {
                let class = selection.function(side).class(reg);
                class.map(|class| class.name().to_owned())
            }
            (word, _) => word.map(|(_, word)| word),
        };
        let text = format!("{}\n{}", selection.explanation(), selection.line_text());
        self.explain_words(word.as_deref(), &text);
    }

    pub(super) fn explain_words(&mut self, word: Option<&str>, text: &str) {
        let subtarget = &self.selection.function(self.selection.side()).subtarget;
        match words::menu(word, text, subtarget, Choice::Define) {
            Some(menu) => self.dialog = Some(super::Dialog::Menu(menu)),
            None => self.say("There is no term here to explain"),
        }
    }
}
