//! The questions that one key asks about whatever is under the cursor.

use super::listing::Cell;
use super::{Choice, Explorer, Place};
use crate::analysis::glossary::{define, define_all};
use crate::analysis::{
    Link, headline, lane_read_behind, last_writer, links_from, revisions, tally, why,
};
use crate::mir::Reg;
use crate::passes::Kind;
use crate::passes::{DecisionId, Settings};
use crate::ui::highlight::Token;
use crate::ui::menu::Item;

impl Explorer {
    pub(super) fn ask_why(&mut self) {
        let Some((side, reg)) = self.register() else {
            return self.say("Put the cursor on a line with a register first");
        };
        let name = self.session.function(side).reg_name(reg);
        let Reg::Virtual(reg) = reg else {
            return self.say(format!(
                "{name} is a physical register, so its bank is fixed"
            ));
        };
        let links = why(
            &self.input.module.functions[self.function],
            &self.session.runs[side].trace,
            &mut self.session.narrators[side],
            reg,
        );
        self.show_links(format!("Why is {name} in its bank?"), side, links);
    }

    fn show_links(&mut self, title: String, side: usize, links: Vec<Link>) {
        let item = |link: Link| {
            let place = Place {
                side,
                decision: link.decision,
                line: link.inst.map(Cell::Inst),
            };
            Item::prose(link.text).choosing(
                (link.decision.is_some() || link.inst.is_some()).then_some(Choice::Jump(place)),
            )
        };
        let items = links.into_iter().map(item).collect();
        self.show(title, items);
    }

    pub(super) fn ask_who_wrote(&mut self) {
        let Some((side, inst)) = self.inst() else {
            return self.say("Put the cursor on an instruction first");
        };
        let (trace, input) = (self.session.trace(side), self.input_function());
        let origin = trace.origin(inst);
        let line = self
            .input
            .source
            .line_number(input[origin].source_offset as usize);
        let opening = if trace.is_inserted(inst) {
            "It was inserted for this instruction of the input"
        } else {
            "In the input"
        };
        let mut items = vec![Item::prose(format!(
            "{opening}, at line {line}:\n    {}",
            input.inst_text(origin)
        ))];
        let mut replay = self.session.replays[side].clone();
        let now = replay.applied();
        for revision in revisions(trace, &mut replay, inst) {
            let decision = &trace[revision.decision];
            let llvm = Some(decision.facts.llvm_function())
                .filter(|name| !name.is_empty())
                .unwrap_or("mirstep's own rule");
            let tense = if decision.edits().start >= now {
                ", still to come"
            } else {
                ""
            };
            let lines = [("-", revision.before), ("+", revision.after)]
                .map(|(mark, text)| text.map(|text| format!("\n  {mark} {text}")));
            let text = format!(
                "{} ({}{tense})\n    in {llvm}{}",
                trace.label(revision.decision),
                headline(trace, revision.decision),
                String::from_iter(lines.into_iter().flatten())
            );
            items.push(Item::prose(text).choosing(Choice::Jump(Place {
                side,
                decision: Some(revision.decision),
                line: Some(Cell::Inst(inst)),
            })));
        }
        if items.len() == 1 {
            items.push(Item::prose("No decision changes it."));
        }
        self.show("Who wrote this line?", items);
    }

    /// The nearest decision of a wanted sort: first behind the cursor's line, then behind the current step.
    pub(super) fn nearest_decision(
        &self,
        is_wanted: impl Fn(usize, DecisionId) -> bool,
    ) -> Option<(usize, DecisionId)> {
        let current = self.decision();
        let on_line = self.inst().filter(|&(_, inst)| {
            current.is_none_or(|(side, id)| self.session.trace(side)[id].subject != Some(inst))
        });
        let of_line = on_line.into_iter().flat_map(|(side, inst)| {
            let trace = self.session.trace(side);
            let about = trace
                .ids()
                .rev()
                .filter(move |&id| trace[id].subject == Some(inst));
            about
                .chain(last_writer(trace, inst, trace.edits.len()))
                .map(move |id| (side, id))
        });
        let step = &self.session.steps[self.current];
        let of_step = [self.side, 1 - self.side]
            .into_iter()
            .filter_map(|side| Some((side, step.ids[side]?)));
        of_line.chain(of_step).find_map(|(side, id)| {
            let trace = self.session.trace(side);
            let inside = (id.index()..trace[id].end().index()).map(DecisionId::at);
            let behind = trace.causes(id);
            let same_subject = trace
                .ids()
                .filter(|&other| trace[other].subject == trace[id].subject);
            inside
                .chain(behind)
                .chain(same_subject)
                .find(|&id| is_wanted(side, id))
                .map(|id| (side, id))
        })
    }

    pub(super) fn ask_for_evidence(&mut self) {
        let found = self
            .nearest_decision(|side, id| self.session.trace(side).can_flip(id))
            .or_else(|| self.scored_chain_holding_line());
        let Some((side, id)) = found else {
            return self.say("No score or other choice lies behind this line or this decision");
        };
        self.jump(Place {
            side,
            decision: Some(id),
            line: None,
        });
        self.mark_evidence(side, id);
        let roles = tally(self.listing.sides[side].evidence.values());
        let mut roles: Vec<_> = roles
            .into_iter()
            .map(|(role, number)| format!("{number} × {role}"))
            .collect();
        roles.sort();
        self.say(if roles.is_empty() {
            "This decision counted no instructions".to_owned()
        } else {
            format!("Marked in the listing: {}", roles.join(", "))
        });
    }

    /// A line that stayed scalar has no decision of its own, but a readfirstlane upstream does.
    fn scored_chain_holding_line(&self) -> Option<(usize, DecisionId)> {
        let (side, inst) = self.inst()?;
        let trace = self.session.trace(side);
        let upstream = lane_read_behind(trace, trace.function[inst].result()?.as_virtual()?)?;
        Some((side, trace[upstream].cause?))
    }

    pub fn mark_evidence(&mut self, side: usize, id: DecisionId) {
        let run = &self.session.runs[side];
        let settings = Settings {
            evidence_for: Some(id),
            ..run.settings.clone()
        };
        let again = run
            .trace
            .pass
            .run(run.trace.rule, self.input_function().clone(), &settings);
        self.listing.sides[side].evidence.extend(
            again
                .evidence
                .iter()
                .map(|&(role, inst)| (inst, role.to_string())),
        );
        self.listing.refit();
    }

    pub(super) fn ask_about_waterfall(&mut self) {
        let side = self.line().map_or(self.side, |(side, _)| side);
        let run = &self.session.runs[side];
        let trace = &run.trace;
        let waterfalls: Vec<_> = trace.of_kind(Kind::Waterfall).collect();
        let block = self.block();
        let line = self.inst().map(|(_, inst)| inst);
        let wrote_line = |&&id: &&DecisionId| {
            trace[id].subject == line || trace.inserted_by(id).any(|inst| Some(inst) == line)
        };
        let made_block = |&&id: &&DecisionId| {
            run.whereabouts
                .blocks_of(trace, id)
                .any(|own| Some(own) == block)
        };
        let Some(&id) = waterfalls
            .iter()
            .find(wrote_line)
            .or_else(|| waterfalls.iter().find(made_block))
            .or(waterfalls.first())
        else {
            return self.say("The pass makes no waterfall loop in this function");
        };
        let title = format!("What forced {}?", trace.label(id));
        let links = links_from(
            &self.input.module.functions[self.function],
            &self.session.runs[side].trace,
            &mut self.session.narrators[side],
            id,
        );
        self.show_links(title, side, links);
    }

    pub(super) fn explain_at_cursor(&mut self) {
        let word = self.word_text().and_then(|(token, word)| {
            // A virtual register is explained by its class.
            match self
                .register()
                .filter(|(_, reg)| token == Token::Register && reg.is_virtual())
            {
                Some((side, reg)) => self
                    .session
                    .function(side)
                    .class(reg)
                    .map(|class| class.name().to_owned()),
                None => Some(word),
            }
        });
        let (line, _) = self.stops();
        self.explain_words(word.as_deref(), &format!("{}\n{line}", self.explanation));
    }

    /// Choosing a definition explains the words in that one in turn.
    pub fn explain_words(&mut self, word: Option<&str>, text: &str) {
        let subtarget = &self.input_function().subtarget;
        let mut definitions = Vec::from_iter(word.and_then(|word| define(word, subtarget)));
        let others: Vec<_> = define_all(text, subtarget)
            .into_iter()
            .filter(|other| {
                definitions
                    .iter()
                    .all(|first| first.meaning != other.meaning)
            })
            .collect();
        definitions.extend(others);
        let entries = definitions.into_iter().map(|found| {
            Item::prose(format!("{}\n    {}", found.term, found.meaning))
                .choosing(Choice::Define(found.meaning))
        });
        let items: Vec<_> = entries.collect();
        if items.is_empty() {
            self.say("There is no term here to explain")
        } else {
            self.show("Words (Enter explains those in a definition)", items)
        }
    }
}
