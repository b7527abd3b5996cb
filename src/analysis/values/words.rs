//! Says what was run, and what could not be.

use crate::analysis::count;
use crate::exec::{Caution, End, Run, Stop};
use crate::mir::{Function, InstId, Operand};
use std::collections::BTreeSet;

/// Where a run stopped.
#[derive(Clone, Debug, PartialEq)]
pub struct Halt {
    stop: Stop,
    /// The instruction's name and its block's, unless the run had not begun.
    place: Option<(String, String)>,
}

/// Completes "It stopped…".
pub fn stop_words(function: &Function, stop: Stop, inst: InstId) -> String {
    Halt::at(function, stop, inst).words()
}

impl Halt {
    pub fn at(function: &Function, stop: Stop, inst: InstId) -> Halt {
        let mut place = None;
        if inst.index() < function.inst_capacity()
            && let Some(block) = function.block_of(inst)
        {
            place = Some((name_of(function, inst), function.block_name(block)));
        }
        Halt { stop, place }
    }

    /// Completes "It stopped…".
    pub fn words(&self) -> String {
        let Some((name, block)) = &self.place else {
            return "before its first instruction".to_owned();
        };
        match self.stop {
            Stop::StepLimit => format!("at the step limit, in {block}"),
            Stop::MemoryLimit => format!(
                "at the limit of 16 MiB written, or 24 MiB touched between barriers, in {block}"
            ),
            Stop::UndefinedCondition => format!(
                "at {name} in {block}, whose condition is undefined or is not the same in every lane"
            ),
            Stop::UnknownControl => format!("at {name} in {block}, which mirstep cannot run"),
            Stop::CutInstruction => {
                format!("at {name} in {block}, whose operands are not all shown")
            }
            Stop::UndefinedBehaviour => {
                format!("at {name} in {block}, where the IR's behaviour is undefined")
            }
            Stop::Trap => format!("at the trap in {block}"),
            Stop::NoSuccessor => format!("after {block}, where nothing says what runs next"),
        }
    }
}

/// The intrinsic's, or else the opcode's.
fn name_of(function: &Function, inst: InstId) -> String {
    let intrinsic = function[inst]
        .operands
        .iter()
        .find_map(|operand| match *operand {
            Operand::Other(text) => function
                .text(text)
                .strip_prefix("intrinsic(@")?
                .strip_suffix(')'),
            _ => None,
        });
    intrinsic.unwrap_or(function.opcode_name(inst)).to_owned()
}

/// A sentence for each kind of caution that the run has.
pub fn caution_words(function: &Function, run: &Run) -> Vec<(Caution, String)> {
    let kinds = [
        (
            Caution::OpaqueInstruction,
            "These have no meaning in mirstep, so their results are opaque",
        ),
        (
            Caution::OpaqueCondition,
            "These branched on an opaque value, so the hardware may take another path",
        ),
        (
            Caution::UnknownStore,
            "These wrote memory in a way that mirstep cannot follow, so any word may be wrong",
        ),
        (
            Caution::OutsideBuffer,
            "These reached outside a buffer that was given",
        ),
        (
            Caution::MissingWaves,
            "These wait for waves that may not have run, so any word may be wrong; --threads gives the work-group's size",
        ),
        (
            Caution::AtomicOrder,
            "These depend on the order of atomics, which the hardware does not promise; lanes and waves went in order",
        ),
    ];
    let mut sentences = Vec::new();
    for (kind, opening) in kinds {
        let names = opcode_names(function, run, kind);
        if !names.is_empty() {
            sentences.push((kind, format!("{opening}: {}.", listed(&names))));
        }
    }
    sentences
}

pub fn opcode_names(function: &Function, run: &Run, kind: Caution) -> BTreeSet<String> {
    let own = run.cautions.iter().filter(|(caution, _)| *caution == kind);
    own.map(|&(_, inst)| name_of(function, inst)).collect()
}

pub fn listed(names: &BTreeSet<String>) -> String {
    const MOST: usize = 4;
    let shown: Vec<_> = names.iter().take(MOST).map(String::as_str).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// How far a comparison of values got.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Coverage {
    /// Why nothing was run, if nothing was.
    pub obstacle: Option<&'static str>,
    pub inputs: usize,
    /// The inputs on which both sides ran to the end.
    pub finished: usize,
    /// Why the first of the others stopped.
    pub stop: Option<String>,
    /// The opcodes that were run with no meaning.
    pub opaque: BTreeSet<String>,
    /// Whether any run stored, sent or returned a value.
    pub has_effects: bool,
    pub has_difference: bool,
}

impl Coverage {
    pub fn not_run(obstacle: &'static str) -> Coverage {
        Coverage {
            obstacle: Some(obstacle),
            ..Coverage::default()
        }
    }

    pub fn add(&mut self, sides: [(&Function, &Run); 2]) {
        self.inputs += 1;
        self.finished += usize::from(sides.iter().all(|(_, run)| run.end == End::Finished));
        for (function, run) in sides {
            if let (End::Stopped(stop, inst), None) = (run.end, &self.stop) {
                self.stop = Some(stop_words(function, stop, inst));
            }
        }
        let (function, run) = sides[0];
        self.opaque
            .extend(opcode_names(function, run, Caution::OpaqueInstruction));
        let mut effects = run.effects.iter();
        self.has_effects |= effects.any(|effect| effect.lanes != 0 && !effect.values.is_empty());
    }

    /// `sides` completes "Values were compared…".
    pub fn sentence(&self, sides: &str) -> String {
        if let Some(obstacle) = self.obstacle {
            return format!("Values were not compared {sides}: {obstacle}.");
        }
        let inputs = count(self.inputs, "input");
        let mut text = match (self.has_difference, self.has_effects) {
            (true, _) => return format!("Values differ {sides}."),
            (false, true) => format!("No difference in values {sides} on {inputs}."),
            (false, false) => {
                format!(
                    "Values were not compared {sides}: on {inputs}, nothing that can be compared was stored, sent or returned."
                )
            }
        };
        if let Some(stop) = &self.stop {
            let how_many = match self.finished {
                0 => "None ran".to_owned(),
                finished => format!("{} did not run", self.inputs - finished),
            };
            text += &format!(" {how_many} to the end, the first stopping {stop}.");
        }
        if !self.opaque.is_empty() {
            text += &format!(" Run as opaque: {}.", listed(&self.opaque));
        }
        text
    }
}
