//! Which rule gives the MIR that the reporter got, going by as much of it as they showed.

use crate::analysis::first_mismatch;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{Function, InstId, Reg};
use crate::passes::Trace;
use rustc_hash::{FxHashMap, FxHashSet};

/// How far the two sides can be compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    EveryLine,
    /// Opcodes and classes, of the lines that are shown.
    ShownLines,
    /// With no input to go by, only the classes at each PHI.
    Phis,
}

pub enum Fit {
    Exact,
    Departs(Departure),
    NothingInCommon,
}

pub struct Departure {
    /// How many instructions agreed before it.
    pub place: usize,
    pub theirs: Option<String>,
    pub ours: Option<InstId>,
}

pub fn judge(before: &Function, trace: &Trace, after: &Function, depth: Depth) -> Fit {
    let ours = &trace.function;
    match depth {
        Depth::EveryLine => first_mismatch(ours, after).map_or(Fit::Exact, |mismatch| {
            Fit::Departs(Departure {
                place: mismatch.place,
                theirs: mismatch.theirs,
                ours: ours.insts().nth(mismatch.place),
            })
        }),
        Depth::ShownLines if !before.gaps.lacks_lines || is_renumbered(before, after) => {
            in_order(ours, after)
        }
        _ => by_name(before, ours, after, depth),
    }
}

/// llc numbers registers afresh when it loads MIR. The pass itself gives a rewritten instruction a new result.
fn is_renumbered(before: &Function, after: &Function) -> bool {
    let old: FxHashMap<_, _> = before
        .insts()
        .filter_map(|inst| Some((result_name(before, inst)?, before[inst].opcode)))
        .collect();
    let differs = |inst: InstId| {
        let was = result_name(after, inst).and_then(|name| old.get(&name).copied());
        was.is_some_and(|was| {
            was != after[inst].opcode && was != Opcode::COPY && !after[inst].is(Trait::MAI)
        })
    };
    after.insts().any(differs)
}

fn result_name(function: &Function, inst: InstId) -> Option<String> {
    Some(function.reg_name(function[inst].result()?.as_virtual()?))
}

/// With no names to go by, each of their lines must be among ours, in the same order.
fn in_order(ours: &Function, theirs: &Function) -> Fit {
    let mut candidates = ours.insts();
    let mut last = None;
    for (place, inst) in theirs.insts().enumerate() {
        let Some(found) = candidates.find(|&own| look_alike(ours, own, theirs, inst)) else {
            let mut expected = ours
                .insts()
                .skip_while(|&own| last.is_some_and(|last| own != last))
                .skip(usize::from(last.is_some()));
            let ours = expected.find(|&own| ours.opcode_name(own) == theirs.opcode_name(inst));
            return Fit::Departs(Departure {
                place,
                theirs: Some(theirs.inst_text(inst)),
                ours,
            });
        };
        last = Some(found);
    }
    Fit::Exact
}

/// Both are fragments. Only the registers that the input defines have the same names in the two runs.
fn by_name(before: &Function, ours: &Function, theirs: &Function, depth: Depth) -> Fit {
    let known: FxHashSet<_> = before
        .insts()
        .filter_map(|inst| result_name(before, inst))
        .collect();
    let own: FxHashMap<_, _> = ours
        .insts()
        .filter_map(|inst| Some((result_name(ours, inst)?, inst)))
        .collect();
    let is_telling = |&inst: &InstId| {
        let is_vector = theirs[inst]
            .result()
            .and_then(|result| theirs.class(result))
            .is_some_and(|class| class.has_vectors());
        depth != Depth::Phis || theirs[inst].opcode == Opcode::PHI && is_vector
    };
    let shared = theirs.insts().filter(is_telling).filter_map(|inst| {
        Some((
            inst,
            result_name(theirs, inst).filter(|name| known.contains(name))?,
        ))
    });
    let mut fit = Fit::NothingInCommon;
    for (place, (inst, name)) in shared.enumerate() {
        let counterpart = own.get(&name).copied();
        if !counterpart.is_some_and(|own| look_alike(ours, own, theirs, inst)) {
            return Fit::Departs(Departure {
                place,
                theirs: Some(theirs.inst_text(inst)),
                ours: counterpart,
            });
        }
        fit = Fit::Exact;
    }
    fit
}

/// The same opcode, and the same classes for the result and for a PHI's inputs, where both show them.
fn look_alike(ours: &Function, own: InstId, theirs: &Function, inst: InstId) -> bool {
    fn shown_class(function: &Function, reg: Reg) -> Option<&str> {
        let reg = reg
            .as_virtual()
            .filter(|reg| !function.gaps.guessed_classes.contains(reg))?;
        Some(function.constraint_name(function[reg].constraint))
    }
    let agree = |(own, their): (Reg, Reg)| {
        shown_class(ours, own)
            .zip(shown_class(theirs, their))
            .is_none_or(|(own, their)| own == their)
    };
    let inputs_agree = || {
        theirs[inst].phi_inputs().all(|(_, their, from)| {
            let own = ours[own]
                .phi_inputs()
                .find(|&(_, _, block)| ours[block].number == theirs[from].number);
            own.is_none_or(|(_, own, _)| agree((own.reg, their.reg)))
        })
    };
    ours.opcode_name(own) == theirs.opcode_name(inst)
        && ours[own]
            .result()
            .zip(theirs[inst].result())
            .is_none_or(agree)
        && (ours[own].opcode != Opcode::PHI || inputs_agree())
}
