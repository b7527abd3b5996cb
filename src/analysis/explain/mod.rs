//! Turns a decision's facts into words: a headline for lists, and an explanation with its own numbers.

mod banks;
mod behaviours;
mod crash;
mod lowerings;
mod phis;
mod post_select;
mod sgpr_copies;

pub use crash::describe_crash;

pub use behaviours::describe_behaviour;

use super::doubt;
use crate::measure::{Crossing, Loops, crossings_in_loops};
use crate::mir::{BlockId, Function, InstId, Reg};
use crate::passes::aarch64::REGBANKSELECT;
use crate::passes::{Crash, DecisionId, Edit, Facts, Replay, Trace};

/// A few words for a list of decisions.
pub fn headline(trace: &Trace, id: DecisionId) -> String {
    let words = match trace[id].facts {
        Facts::Sgpr(facts) => sgpr_copies::headline(trace, id, facts),
        Facts::Selected(facts) => post_select::headline(trace, id, facts),
        Facts::Bank(facts) => banks::headline(trace, id, facts),
        Facts::Crash(_) => "llc crashes here".to_owned(),
    };
    format!(
        "{words}{}{}",
        if trace[id].is_flipped {
            " (flipped)"
        } else {
            ""
        },
        if doubt(trace, id).is_some() { " ?" } else { "" }
    )
}

/// Explains the decisions of one trace. Neighbouring decisions are the cheapest to ask about.
pub struct Narrator {
    replay: Replay,
    outcome: Outcome,
}

/// What is true once the pass has finished.
struct Outcome {
    loops: Loops,
    crossings: Vec<Crossing>,
}

impl Narrator {
    pub fn new(trace: &Trace) -> Narrator {
        let loops = Loops::of(&trace.function);
        let crossings = crossings_in_loops(&trace.function, &loops);
        Narrator {
            replay: Replay::at_end(trace),
            outcome: Outcome { loops, crossings },
        }
    }

    pub fn function_before(&mut self, trace: &Trace, id: DecisionId) -> &Function {
        self.replay.seek(trace, trace[id].edits().start)
    }

    /// In one paragraph.
    pub fn explain(&mut self, trace: &Trace, id: DecisionId) -> String {
        self.tell(trace, id, Form::Paragraph)
    }

    /// For a screen, where a sum is a small table.
    pub fn set_out(&mut self, trace: &Trace, id: DecisionId) -> String {
        self.tell(trace, id, Form::WithTables)
    }

    fn tell(&mut self, trace: &Trace, id: DecisionId, form: Form) -> String {
        let function = self.replay.seek(trace, trace[id].edits().start);
        let scene = Scene {
            trace,
            id,
            function,
            outcome: &self.outcome,
            form,
        };
        let explanation = match trace[id].facts {
            Facts::Sgpr(facts) => sgpr_copies::explain(&scene, facts),
            Facts::Selected(facts) => post_select::explain(&scene, facts),
            Facts::Bank(facts) => banks::explain(&scene, facts),
            Facts::Crash(Crash::NoClass(reg)) if std::ptr::eq(trace.pass, &REGBANKSELECT) => {
                banks::no_bank(&scene, reg)
            }
            Facts::Crash(crash) => crash::explain(&scene, crash),
        };
        match doubt(trace, id) {
            Some(doubt) if form == Form::WithTables => {
                format!("{explanation}\nThis is uncertain: {doubt}.")
            }
            Some(doubt) => format!("{explanation} This is uncertain: {doubt}."),
            None => explanation,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Paragraph,
    WithTables,
}

/// One decision, and the function as that decision found it.
struct Scene<'a> {
    trace: &'a Trace,
    id: DecisionId,
    function: &'a Function,
    outcome: &'a Outcome,
    form: Form,
}

impl Scene<'_> {
    fn reg(&self, reg: impl Into<Reg>) -> String {
        self.function.reg_name(reg)
    }

    fn block(&self, block: BlockId) -> String {
        let place = if self.outcome.loops.depth(block) > 0 {
            ", inside a loop"
        } else {
            ""
        };
        format!("{}{place}", self.function.block_name(block))
    }

    /// Such as "the COPY that defines %4".
    fn inst(&self, inst: impl Into<Option<InstId>>) -> String {
        let Some(inst) = inst.into() else {
            return "the function".to_owned();
        };
        let opcode = self.function.opcode_name(inst);
        match (self.function[inst].result(), self.function.block_of(inst)) {
            (Some(result), _) => format!("the {opcode} that defines {}", self.reg(result)),
            (None, Some(block)) => format!("the {opcode} in {}", self.function.block_name(block)),
            (None, None) => format!("the {opcode}"),
        }
    }

    fn subject(&self) -> String {
        self.inst(self.trace[self.id].subject)
    }

    fn erases_subject(&self) -> bool {
        let decision = &self.trace[self.id];
        let mut edits = self.trace.edits[decision.edits()].iter();
        edits
            .any(|edit| matches!(*edit, Edit::Erase { inst, .. } if Some(inst) == decision.subject))
    }

    /// Every instruction that the decision and its sub-steps inserted.
    fn inserted(&self) -> impl Iterator<Item = InstId> {
        self.trace.inserted_by(self.id)
    }
}

/// Such as "1 copy" or "2 copies".
pub fn count(number: impl TryInto<u64>, singular: &str) -> String {
    match (
        number.try_into().unwrap_or(u64::MAX),
        singular.strip_suffix("copy"),
    ) {
        (1, _) => format!("1 {singular}"),
        (number, Some(stem)) => format!("{number} {stem}copies"),
        (number, None) => format!("{number} {singular}s"),
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
