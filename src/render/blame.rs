//! A blame in sentences, and as JSON. `docs/assembly.md` lists the fields, and programs rely on them.

use crate::analysis::{count, headline, tally};
use crate::open::{Input, Likeness, Settled};
use crate::passes::{DecisionId, Trace};
use crate::pipeline::assembly::Cost;
use crate::study::blame::{
    Allocation, Basis, Blame, Cause, Costly, Experiment, Group, Insertion, Lever,
};
use serde_json::{Value as Json, json};

const MOST_NAMED: usize = 3;

/// A pass by its role, where its name does not say that.
fn role(pass: &str) -> String {
    match pass {
        "amdgpu-isel" | "instruction-select" => format!("instruction selection ({pass})"),
        "greedy" | "regallocfast" => format!("the register allocator ({pass})"),
        _ => pass.to_owned(),
    }
}

impl Insertion {
    /// Such as "the register allocator (greedy)".
    pub fn who(&self, trace: &Trace) -> String {
        let pass = role(&self.pass);
        match (&self.copied_by, self.decision) {
            (Some(inserter), _) => {
                format!(
                    "{pass}, which chose the banks of copies from {}",
                    role(inserter)
                )
            }
            (None, Some(id)) => format!("{pass} at {}", trace.label(id)),
            (None, None) if self.was_spill => format!("{pass}, as spills to the other bank"),
            (None, None) => pass,
        }
    }
}

impl Group<'_> {
    /// Such as "8 bank moves from phi-node-elimination".
    pub fn title(&self, trace: &Trace) -> String {
        let cost = self.cost.counted(self.members.len() as u32);
        format!("{cost} from {}", self.inserter(trace))
    }

    pub fn inserter(&self, trace: &Trace) -> String {
        match self.insertion {
            _ if self.members[0].inst.is_inline => "inline assembly".to_owned(),
            Some(insertion) => {
                let decisions = self
                    .members
                    .iter()
                    .filter_map(|member| member.insertion?.decision);
                let decision = decisions.min();
                Insertion {
                    decision,
                    ..insertion.clone()
                }
                .who(trace)
            }
            None => "an unknown pass, since no dump shows them".to_owned(),
        }
    }

    /// The title, and then details.
    pub fn describe(&self, trace: &Trace) -> Vec<String> {
        let mut lines = vec![self.title(trace)];
        let insertions = || self.members.iter().filter_map(|member| member.insertion);
        let writers = insertions().filter_map(|own| own.writer);
        if let Some(writers) = first_and_more(trace, writers) {
            // The title may end with the first one's id.
            lines.push(match writers.split_once(": ") {
                Some((id, rest)) if lines[0].ends_with(id) => rest.to_owned(),
                _ => writers,
            });
        }
        let causes = self.members.iter().filter_map(|member| member.cause);
        let caused = causes.clone().count();
        if let Some(decisions) = first_and_more(trace, causes.map(|cause| cause.decision)) {
            lines.push(if caused == self.members.len() {
                format!("caused by {decisions}")
            } else {
                format!("{caused} of them caused by {decisions}")
            });
        }
        lines.push(most_common(
            self.members.iter().map(|member| member.inst.mnemonic()),
        ));
        let sources = most_common(insertions().filter_map(|own| own.source.as_deref()));
        if !sources.is_empty() {
            lines.push(format!("for {sources}"));
        }
        lines
    }
}

fn first_and_more(trace: &Trace, decisions: impl Iterator<Item = DecisionId>) -> Option<String> {
    let mut decisions: Vec<_> = decisions.collect();
    decisions.sort();
    decisions.dedup();
    let &first = decisions.first()?;
    let told = format!("{}: {}", trace.label(first), headline(trace, first));
    Some(match decisions.len() - 1 {
        0 => told,
        more => format!("{told}, and {more} more like it"),
    })
}

fn most_common<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counted = tally(names);
    counted.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
    let mut parts = Vec::new();
    for (name, number) in counted.iter().take(MOST_NAMED) {
        parts.push(format!("{name} ({number})"));
    }
    if counted.len() > MOST_NAMED {
        parts.push(format!(
            "and {}",
            count(counted.len() - MOST_NAMED, "other")
        ));
    }
    parts.join(", ")
}

impl Allocation {
    pub fn in_brief(&self) -> String {
        let mut text = format!(
            "Register pressure was {} VGPRs of {}",
            self.pressure.vgprs, self.vgpr_budget
        );
        if let Some(budget) = self.agpr_budget {
            text += &format!(", and {} AGPRs of {budget}", self.pressure.agprs);
        }
        text + "."
    }

    pub fn describe(&self, trace: &Trace) -> String {
        let pressure = self.pressure;
        let mut text = match self.agpr_budget {
            Some(agprs) => format!(
                "The allocator had to fit {} vector registers at once, of which up to {} had to be VGPRs and {} AGPRs, \
                 into a budget of {} VGPRs and {agprs} AGPRs.",
                pressure.vectors, pressure.vgprs, pressure.agprs, self.vgpr_budget
            ),
            None => format!(
                "The allocator had to fit {} VGPRs at once into a budget of {}.",
                pressure.vectors, self.vgpr_budget
            ),
        };
        if !self.is_over_budget() && pressure.vectors > self.vgpr_budget {
            text += " That fits only by using both banks.";
        } else if !self.is_over_budget() {
            text += " That fits by count, though wide values also need aligned runs of registers.";
        }
        let pass = trace.pass.name;
        let [before, after] = self.around_pass;
        text += &match self.raisers.as_slice() {
            [] => {
                format!(" The pressure on VGPRs was {before} before {pass}, and {after} after it.")
            }
            [first, others @ ..] => {
                let mut at = trace.label(*first);
                if !others.is_empty() {
                    at += &format!(" and {}", count(others.len(), "other decision"));
                }
                format!(" {pass} raised the pressure on VGPRs from {before} to {after}, at {at}.")
            }
        };
        if self.vgpr_form_mfmas > 0 {
            text += &format!(
                " {} the form whose accumulator must be in VGPRs.",
                match self.vgpr_form_mfmas {
                    1 => "1 MFMA has".to_owned(),
                    several => format!("{several} MFMAs have"),
                }
            );
        }
        text
    }
}

impl Lever {
    /// As options of mirstep, such as `--rule preserve-agpr`.
    pub fn as_options(&self) -> String {
        match self {
            Lever::Rule(rule) => format!("--rule {}", rule.name),
            Lever::Flips(flips) => {
                let options: Vec<_> = flips.iter().map(|flip| format!("--flip {flip}")).collect();
                options.join(" ")
            }
        }
    }
}

impl Experiment {
    /// Such as "under preserve-agpr, the final loops' bank moves go from 8 to 0 (llc 22.1.8)".
    pub fn describe(&self) -> String {
        let Experiment { before, after, .. } = self;
        let change = match &self.lever {
            Lever::Rule(rule) => format!("under {}", rule.name),
            Lever::Flips(flips) if flips.len() == 1 => "with the other choice there".to_owned(),
            Lever::Flips(flips) => format!("with the other choice at {} decisions", flips.len()),
        };
        let what = match self.cost {
            Cost::BankMove => "bank moves",
            Cost::Scratch => "scratch accesses",
            Cost::Readfirstlane => "readfirstlanes",
            Cost::Waterfall => "waterfall loops",
        };
        match &self.compiler {
            Some(compiler) => format!(
                "{change}, the {what} in the final loops go from {before} to {after} (both finished by {})",
                compiler.name()
            ),
            None => format!("{change}, the {what} after the pass go from {before} to {after}"),
        }
    }
}

impl Blame {
    /// What was measured, and whether the compile that was followed is the same.
    pub fn basis(&self) -> String {
        let followed = self.assembly.summary();
        let Some(compiler) = self.compiler.as_ref().map(|own| own.name()) else {
            return format!("The log's last dump has {followed}.");
        };
        let Some((shipped, likeness)) = &self.shipped else {
            return format!("The final code from {compiler} has {followed}.");
        };
        let verdict = match likeness {
            Likeness::Same => "reproduces it".to_owned(),
            Likeness::SameLoops => {
                "does not reproduce it: its loops have the same opcodes, but the code differs"
                    .to_owned()
            }
            Likeness::Different => format!("does not reproduce it, and gives {followed}"),
        };
        format!(
            "The build's final code has {}. {compiler} {verdict}.",
            shipped.summary()
        )
    }

    /// Such as "The cause is phi:%10 and 7 more decisions like it: under preserve-agpr, …". `None` if none is known.
    pub fn cause_sentence(&self, trace: &Trace) -> Option<String> {
        let main = self.main_cause()?;
        let experiment = &self.experiments[main.experiment];
        let causes = self.causes.iter().flatten();
        let of_it = causes.filter(|cause| cause.experiment == main.experiment);
        let mut named = trace.label(main.decision);
        match tally(of_it.map(|cause| cause.decision)).len() - 1 {
            0 => {}
            more => named += &format!(", with {} like it", count(more, "decision")),
        }
        let opening = match main.basis {
            _ if experiment.after > 0 => "Part of the cause is",
            Basis::Measured => "The cause is",
            Basis::Inferred => "The likely cause is",
        };
        Some(format!("{opening} {named}: {}.", experiment.describe()))
    }

    /// Who inserted the cost, and what caused it.
    pub fn answer(&self, trace: &Trace) -> String {
        let mut own = 0;
        let mut earlier = 0;
        let mut later = 0;
        let mut unknown = 0;
        for (_, costly) in self.costly() {
            match costly.insertion {
                None => unknown += 1,
                Some(insertion) if insertion.decision.is_some() => own += 1,
                Some(insertion) if insertion.is_earlier => earlier += 1,
                Some(_) => later += 1,
            }
        }
        let pass = trace.pass.name;
        if !self.runs_own_pass {
            return format!("GlobalISel does not run {pass}, so no decision of it is a cause.");
        }
        let mut shares = Vec::new();
        for (number, who) in [
            (earlier, "earlier passes"),
            (own, pass),
            (later, "later passes"),
            (unknown, "unknown passes"),
        ] {
            if number > 0 {
                shares.push(format!("{who} inserted {number}"));
            }
        }
        let total = count(own + earlier + later + unknown, "costly instruction");
        let mut text = format!("Of {total} in the final loops, {}.", shares.join(", and "));
        let raiser = self
            .relevant_allocation()
            .and_then(|own| own.raisers.first());
        text += &match (self.cause_sentence(trace), raiser) {
            (Some(cause), _) => format!(" {cause}"),
            (None, Some(&id)) => format!(" {pass} raised the pressure on the allocator, at {}.", trace.label(id)),
            (None, None) if self.compiler.is_none() => {
                " Whether another rule would remove them is not known, since a log cannot be compiled again.".to_owned()
            }
            (None, None) => format!(" No other rule or choice of {pass} that was tried removes them."),
        };
        text
    }

    /// The id of the decision that causes the most, for JSON.
    pub fn cause_label(&self, trace: &Trace) -> Option<String> {
        Some(trace.label(self.main_cause()?.decision))
    }

    /// One object for each costly instruction that was measured.
    pub fn json(&self, trace: &Trace) -> Vec<Json> {
        let raiser = self
            .relevant_allocation()
            .and_then(|own| own.raisers.first());
        let label = |id: Option<DecisionId>| id.map(|id| trace.label(id));
        let lever = |cause: Cause| self.experiments[cause.experiment].lever.as_options();
        let object = |costly: Costly| {
            let Costly {
                inst,
                insertion,
                cause,
                ..
            } = costly;
            let raised_by = match insertion {
                Some(own) if own.is_allocators => raiser.copied(),
                _ => None,
            };
            json!({
                "kind": "instruction",
                "function": trace.function.name,
                "text": inst.text,
                "cost": <&str>::from(costly.cost),
                "pass": insertion.map(|own| &own.pass),
                "decision": label(insertion.and_then(|own| own.decision)),
                "copied_by": insertion.and_then(|own| own.copied_by.as_ref()),
                "raised_by": label(raised_by),
                "cause": label(cause.map(|cause| cause.decision)),
                "cause_basis": cause.map(|cause| <&str>::from(cause.basis)),
                "goes_with": cause.map(lever),
                "source": insertion.and_then(|own| own.source.as_ref()).or(inst.source.as_ref()),
                "line": Some(inst.line).filter(|&line| line > 0),
                "certain": insertion.is_some() && self.is_reproduced(),
            })
        };
        self.measured_costly().into_iter().map(object).collect()
    }

    /// A table of the passes that change the number of bank moves. `None` if no stage has any.
    pub fn bank_moves_table(&self) -> Option<String> {
        let history = self.cost_by_pass(Cost::BankMove);
        history.iter().find(|&&(_, moves)| moves > 0)?;
        let mut text =
            "Bank moves in loops, after each pass that changes their number:\n".to_owned();
        for (pass, moves) in history {
            text += &format!("{moves:>7}  {pass}\n");
        }
        Some(text)
    }
}

impl Input {
    /// How a build that does not record its level and flags was found to be made.
    pub fn how_it_was_built(&self) -> Option<String> {
        let flags = if self.settings.is_unoptimised {
            [vec!["-O0".to_owned()], self.codegen.flags.clone()].concat()
        } else {
            self.codegen.words()
        };
        let flags = flags.join(" ");
        match self.compilation.as_ref()?.settled {
            Settled::Stated => None,
            Settled::Reproduced => Some(format!("That takes {flags}.")),
            Settled::Assumed => Some(format!(
                "The build records no level, so {flags} is assumed."
            )),
        }
    }
}
