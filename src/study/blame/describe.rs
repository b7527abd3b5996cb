//! A blame in sentences, and as JSON. `docs/debugging.md` lists the fields, and programs rely on them.

use super::{Blame, Maker, Pressure, maker};
use crate::analysis::{count, headline, tally};
use crate::passes::{DecisionId, Trace};
use crate::pipeline::assembly::{Cost, Instruction};
use serde_json::{Value as Json, json};

const MOST_NAMED: usize = 3;

/// Costly instructions of one kind, from one maker.
pub struct Group<'a> {
    pub cost: Cost,
    /// The maker of the first. The others differ at most in their decision and their source line.
    pub maker: Option<&'a Maker>,
    pub members: Vec<(&'a Instruction, Option<&'a Maker>)>,
}

impl Maker {
    /// Such as "greedy (the register allocator)".
    pub fn who(&self, trace: &Trace) -> String {
        let role = |pass: &str| match pass {
            _ if pass == maker::selector(trace) && pass != "legalizer" => {
                format!("instruction selection ({pass})")
            }
            "greedy" | "regallocfast" => format!("the register allocator ({pass})"),
            _ => pass.to_owned(),
        };
        match (&self.copied_by, self.decision) {
            (Some(inserter), _) => format!(
                "{}, which chose the banks of copies from {}",
                role(&self.pass),
                role(inserter)
            ),
            (None, Some(id)) => format!("{} at {}", self.pass, trace.label(id)),
            (None, None) if self.was_spill => {
                format!("{}, as spills to the other bank", role(&self.pass))
            }
            (None, None) => role(&self.pass),
        }
    }
}

impl Group<'_> {
    /// A title, and then details.
    pub fn describe(&self, trace: &Trace) -> Vec<String> {
        let what = self.cost.counted(self.members.len() as u32);
        let who = match self.maker {
            _ if self.members[0].0.is_inline => "inline assembly".to_owned(),
            Some(maker) => maker.who(trace),
            None => "an unknown pass, since no dump shows them".to_owned(),
        };
        let mut lines = vec![format!("{what} from {who}")];
        let makers = || self.members.iter().filter_map(|&(_, maker)| maker);
        let decisions = tally(makers().filter_map(|maker| maker.writer));
        if let Some(&(id, _)) = decisions.first() {
            let others = match decisions.len() - 1 {
                0 => String::new(),
                more => format!(", and {more} more like it"),
            };
            lines.push(format!("{}{others}", told(trace, id)));
            let root = trace
                .causes(id)
                .skip(1)
                .filter(|&id| trace.can_flip(id))
                .last();
            lines.extend(root.map(|root| format!("follows from {}", told(trace, root))));
        }
        let mnemonics = self.members.iter().map(|(inst, _)| inst.mnemonic());
        lines.push(most_common(mnemonics));
        let sources = most_common(makers().filter_map(|maker| maker.source.as_deref()));
        if !sources.is_empty() {
            lines.push(format!("for {sources}"));
        }
        lines
    }
}

fn told(trace: &Trace, id: DecisionId) -> String {
    format!("{}: {}", trace.label(id), headline(trace, id))
}

fn most_common<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counted = tally(names);
    counted.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
    let named = counted.iter().take(MOST_NAMED);
    let mut parts: Vec<_> = named
        .map(|(name, number)| format!("{name} ({number})"))
        .collect();
    if counted.len() > MOST_NAMED {
        parts.push(format!(
            "and {}",
            count(counted.len() - MOST_NAMED, "other")
        ));
    }
    parts.join(", ")
}

impl Pressure {
    pub fn in_brief(&self) -> String {
        let agprs = self
            .agpr_budget
            .map(|budget| format!(", and {} AGPRs of {budget}", self.need.agprs));
        format!(
            "The need was about {} VGPRs of {}{}.",
            self.need.vgprs,
            self.vgpr_budget,
            agprs.unwrap_or_default()
        )
    }

    pub fn describe(&self, trace: &Trace) -> String {
        let need = self.need;
        let mut text = match self.agpr_budget {
            Some(agprs) => format!(
                "The allocator had to fit about {} vector registers at once, of which {} had to be VGPRs and {} AGPRs, \
                 into a budget of {} VGPRs and {agprs} AGPRs.",
                need.total, need.vgprs, need.agprs, self.vgpr_budget
            ),
            None => format!(
                "The allocator had to fit about {} VGPRs at once into a budget of {}.",
                need.total, self.vgpr_budget
            ),
        };
        if !self.is_over_budget() && need.total > self.vgpr_budget {
            text += " That fits only by using both banks.";
        } else if !self.is_over_budget() {
            text += " That fits by count, though wide values also need aligned runs of registers.";
        }
        let [before, after] = self.around_pass;
        text += &match self.raisers.split_first() {
            Some((&first, others)) => format!(
                " {} raised the need for VGPRs from {before} to {after}, at {}{}.",
                trace.pass.name,
                trace.label(first),
                match others.len() {
                    0 => String::new(),
                    more => format!(" and {}", count(more, "other decision")),
                }
            ),
            None => format!(
                " No decision of {} raised the need for VGPRs much: it was {before} before the pass, and {after} after it.",
                trace.pass.name
            ),
        };
        if self.vgpr_form_mfmas > 0 {
            text += &format!(
                " Instruction selection gave {} the form whose accumulator must be in VGPRs.",
                count(self.vgpr_form_mfmas, "MFMA")
            );
        }
        text
    }
}

impl Blame {
    /// By their kind of cost, and then the largest first.
    pub fn groups(&self, trace: &Trace) -> Vec<Group<'_>> {
        let key = |inst: &Instruction, maker: Option<&Maker>| {
            let kind = |maker: &Maker| Some(trace[maker.decision?].facts.kind());
            let who = maker.map(|maker| {
                (
                    maker.pass.clone(),
                    maker.copied_by.clone(),
                    maker.was_spill,
                    kind(maker),
                )
            });
            (inst.cost, inst.is_inline, who)
        };
        let mut groups: Vec<Group> = Vec::new();
        for (inst, maker) in self.costly() {
            let is_alike =
                |group: &&mut Group| key(group.members[0].0, group.maker) == key(inst, maker);
            match (groups.iter_mut().find(is_alike), inst.cost) {
                (Some(group), _) => group.members.push((inst, maker)),
                (None, Some(cost)) => groups.push(Group {
                    cost,
                    maker,
                    members: vec![(inst, maker)],
                }),
                (None, None) => {}
            }
        }
        groups.sort_by_key(|group| (group.cost, std::cmp::Reverse(group.members.len())));
        groups
    }

    /// What was measured, and whether the compile that was followed is the same.
    pub fn basis(&self) -> String {
        let followed = self.assembly.summary();
        match (&self.shipped, &self.compiler) {
            (_, None) => format!("The log's last dump has {followed}."),
            (None, Some(compiler)) => format!("The assembly from {compiler} has {followed}."),
            (Some(shipped), Some(compiler)) => {
                let verdict = if self.is_reproduced() {
                    "reproduces it".to_owned()
                } else if shipped.has_like_loops(&self.assembly) {
                    "gives loops with the same opcodes, but not the same code".to_owned()
                } else {
                    format!("does not reproduce it, and gives {followed}")
                };
                format!(
                    "The build's assembly has {}. {compiler} {verdict}.",
                    shipped.summary()
                )
            }
        }
    }

    /// The pressure, if the allocator made any of the cost.
    pub fn relevant_pressure(&self) -> Option<&Pressure> {
        let mut makers = self.costly().filter_map(|(_, maker)| maker);
        self.pressure
            .as_ref()
            .filter(|_| makers.any(Maker::is_allocator))
    }

    /// Whether this pass or another would have to change.
    pub fn answer(&self, trace: &Trace) -> String {
        let makers = || self.costly().filter_map(|(_, maker)| maker);
        let total = self.costly().count();
        let own = makers().filter(|maker| maker.decision.is_some()).count();
        let earlier = makers()
            .filter(|maker| maker.pass == maker::selector(trace))
            .count();
        let later = makers().count() - own - earlier;
        let pass = trace.pass.name;
        let mut text = format!(
            "Of {}, {own} came from {pass}, {earlier} from before it, and {later} from later passes.",
            count(total, "costly instruction")
        );
        let is_raised = self
            .relevant_pressure()
            .is_some_and(|pressure| !pressure.raisers.is_empty());
        if is_raised {
            text += &format!(
                " The allocator's share follows a need that {pass} raised, so start there."
            );
        }
        text
    }

    /// One object for each costly instruction that was measured.
    pub fn json(&self, trace: &Trace) -> Vec<Json> {
        let raiser = self
            .relevant_pressure()
            .and_then(|pressure| pressure.raisers.first());
        let label = |id: Option<DecisionId>| id.map(|id| trace.label(id));
        let is_reproduced = self.is_reproduced();
        let object = |(inst, maker): (&Instruction, Option<&Maker>)| {
            json!({
                "kind": "instruction",
                "function": trace.function.name,
                "text": inst.text,
                "cost": inst.cost.map(<&str>::from),
                "pass": maker.map(|maker| &maker.pass),
                "decision": label(maker.and_then(|maker| maker.decision)),
                "copied_by": maker.and_then(|maker| maker.copied_by.as_ref()),
                "raised_by": label(raiser.copied().filter(|_| maker.is_some_and(Maker::is_allocator))),
                "source": maker.and_then(|maker| maker.source.as_ref()).or(inst.source.as_ref()),
                "line": Some(inst.line).filter(|&line| line > 0),
                "certain": maker.is_some() && is_reproduced,
            })
        };
        self.measured_costly().into_iter().map(object).collect()
    }
}
