//! The one small language of filters, breakpoints and searches among decisions. Every word must hold.

use super::headline;
use super::whereabouts::Whereabouts;
use crate::mir::target::{Opcode, PhysReg};
use crate::mir::{BlockId, Function, Reg, RegName, VReg};
use crate::passes::{DecisionId, Edit, Kind, Trace, Value};

pub const QUERY_HINT: &str =
    "%5, bb.1, an opcode, a kind such as score or phi, loop, changed, or any text";

enum Term {
    /// `None` when the function has no such thing, which nothing then matches.
    Register(Option<Reg>),
    Block(Option<BlockId>),
    Kind(Kind),
    Opcode(String),
    InLoop,
    Changed,
    Text(String),
}

/// A query with its names looked up in one trace.
pub struct Query<'a> {
    trace: &'a Trace,
    whereabouts: &'a Whereabouts,
    terms: Vec<Term>,
}

impl<'a> Query<'a> {
    pub fn new(text: &str, trace: &'a Trace, whereabouts: &'a Whereabouts) -> Query<'a> {
        let function = &trace.function;
        let term = |word: &str| match word {
            "loop" => Term::InLoop,
            "changed" => Term::Changed,
            _ if word.starts_with(['%', '$']) && !word.starts_with("%bb.") => {
                Term::Register(register_named(function, word))
            }
            _ if word.trim_start_matches('%').starts_with("bb.") => Term::Block(
                function
                    .layout
                    .iter()
                    .copied()
                    .find(|&block| function.block_name(block) == word.trim_start_matches('%')),
            ),
            _ if word.contains('_') || Opcode::named(function.subtarget.arch, word).is_some() => {
                Term::Opcode(word.to_uppercase())
            }
            _ => match word.parse() {
                // "copy" is a kind of one pass, and only a word to the others.
                Ok(kind) if trace.of_kind(kind).next().is_some() => Term::Kind(kind),
                _ => Term::Text(word.to_lowercase()),
            },
        };
        let words = text
            .split_whitespace()
            .filter(|word| !matches!(*word, "in" | "a" | "something"));
        Query {
            trace,
            whereabouts,
            terms: words.map(term).collect(),
        }
    }

    pub fn matches(&self, id: DecisionId) -> bool {
        let trace = self.trace;
        let decision = &self.trace[id];
        let lines = || decision.subject.into_iter().chain(trace.inserted_by(id));
        self.terms.iter().all(|term| match term {
            Term::Register(reg) => reg.is_some_and(|reg| self.mentions(id, reg)),
            Term::Block(block) => self
                .whereabouts
                .blocks_of(trace, id)
                .any(|own| Some(own) == *block),
            Term::Kind(kind) => decision.facts.kind() == *kind,
            Term::Opcode(part) => {
                let former = trace.edits[decision.edits()].iter().filter_map(|edit| {
                    if let Edit::Opcode { old, .. } = edit {
                        Some(old.name())
                    } else {
                        None
                    }
                });
                let has_part = |name: &str| {
                    name.as_bytes()
                        .windows(part.len())
                        .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
                };
                lines()
                    .map(|inst| trace.function.opcode_name(inst))
                    .any(has_part)
                    || former.into_iter().any(has_part)
            }
            Term::InLoop => self.whereabouts.is_in_loop(trace, id),
            Term::Changed => !decision.edits().is_empty(),
            Term::Text(text) => {
                decision.facts.verdict().contains(text)
                    || trace.label(id) == *text
                    || headline(trace, id).to_lowercase().contains(text)
            }
        })
    }

    fn mentions(&self, id: DecisionId, reg: Reg) -> bool {
        let trace = self.trace;
        let decision = &self.trace[id];
        let is_in_edit = |edit: &Edit| match *edit {
            Edit::Supersede { old, new } => [old, new].map(Reg::from).contains(&reg),
            Edit::AddReg { reg: own, .. } | Edit::Constrain { reg: own, .. } => reg == own.into(),
            Edit::Operand { old, .. } => old.as_reg().is_some_and(|operand| operand.reg == reg),
            _ => false,
        };
        decision.subject.is_some_and(|inst| {
            trace.function[inst]
                .regs()
                .any(|(_, operand)| operand.reg == reg)
        }) || trace.edits[decision.edits()].iter().any(is_in_edit)
            || decision
                .facts
                .values()
                .iter()
                .any(|(_, value)| *value == Value::Reg(reg))
    }
}

/// Such as `%5`, `%sum` or `$m0`.
pub fn register_named(function: &Function, name: &str) -> Option<Reg> {
    if let Some(physical) = name.strip_prefix('$') {
        return PhysReg::named(function.subtarget.arch, physical).map(Reg::from);
    }
    let name = name.strip_prefix('%').unwrap_or(name);
    let number = name.parse().ok();
    let is_it = |candidate: RegName| match candidate {
        RegName::Number(own) => Some(own) == number,
        RegName::Word(word) => function.text(word) == name,
    };
    function
        .vregs
        .iter()
        .position(|info| is_it(info.name))
        .map(|place| VReg::at(place).into())
}
