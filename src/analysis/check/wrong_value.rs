//! `wrong-value`: on some input, a lane stores, sends or returns another value than it did before the pass.

use super::{Code, Finding, History, Severity, Witness};
use crate::analysis::values::{self, Coverage, Difference, Mismatch, Root, Sides, Trial};
use crate::exec::{Caution, Role};
use crate::mir::target::Trait;
use crate::mir::{Function, InstId};
use crate::passes::{DecisionId, Kind, Trace};

pub fn check(history: &History) -> (Coverage, Option<Finding>) {
    let input = history.before.function;
    let trace = history.trace;
    let obstacle =
        values::obstacle(input).or(trace.edits.is_empty().then_some("the pass changed nothing"));
    if let Some(obstacle) = obstacle {
        return (Coverage::not_run(obstacle), None);
    }
    let (coverage, found) = Sides::of(input, trace).search();
    (
        coverage,
        found.and_then(|(seed, trial)| finding(history, seed, &trial)),
    )
}

pub fn finding(history: &History, seed: u64, trial: &Trial) -> Option<Finding> {
    let input = history.before.function;
    let trace = history.trace;
    let difference = trial.difference?;
    let mut message = format!(
        "In lane {}, {}.",
        difference.lane,
        symptom(input, trace, difference)
    );
    if let Some(root) = trial.root {
        message += &format!(" {}", first_wrong_result(input, root));
    }
    let is_opaque = |root: Root| {
        trial
            .after
            .cautions
            .contains(&(Caution::OpaqueInstruction, root.inst))
    };
    let doubt = if difference.has_opaque_path {
        Some("The run came here by a branch on an opaque value, so the hardware may not.")
    } else if trial
        .root
        .is_some_and(|root| root.expected.is_opaque() && !root.actual.is_opaque())
    {
        Some("mirstep does not know what that was before the pass, so the new value may be right.")
    } else if trial.root.is_some_and(is_opaque) {
        Some("mirstep has no meaning for that instruction, so its new form may be right.")
    } else if trial
        .root
        .is_some_and(|root| loads_by_32_bit_constant_address(input, root))
    {
        Some(
            "LLVM takes every address in address space 6 for uniform, so this input may not be allowed.",
        )
    } else if trial.root.is_some_and(|root| depends_on_order(trace, root)) {
        Some(
            "A waterfall loop changes the order of the lanes' accesses, so both values may be right.",
        )
    } else {
        None
    };
    message.extend(doubt.map(|doubt| format!(" {doubt}")));

    let seen_at = difference.after.or(difference.before).map(|(inst, _)| inst);
    let values = match difference.mismatch {
        Mismatch::Value {
            expected, actual, ..
        } => Some([expected, actual]),
        Mismatch::Path => trial.root.map(|root| [root.expected, root.actual]),
    };
    Some(Finding {
        code: Code::WrongValue,
        severity: if doubt.is_some() {
            Severity::Warning
        } else {
            Severity::Error
        },
        message,
        inst: trial.root.map(|root| root.inst).or(seen_at),
        decision: culprit(history, trial.root, difference),
        witness: Some(Witness::new(seed, difference.lane, values)),
    })
}

/// Whether the wrong value is such a load's result or goes into its address.
fn loads_by_32_bit_constant_address(input: &Function, root: Root) -> bool {
    let mut loads = input
        .insts()
        .filter(|&inst| input.text(input[inst].memory).contains("addrspace 6"));
    loads.any(|load| values::slice(input, load).contains(&root.original))
}

/// An atomic, or a load of what lanes may have raced to write, in a function that gained a waterfall loop.
fn depends_on_order(trace: &Trace, root: Root) -> bool {
    let inst = &trace.function[root.inst];
    let may_have_raced =
        inst.is(Trait::STORE) || root.expected.is_opaque() || root.actual.is_opaque();
    inst.is(Trait::LOAD) && may_have_raced && trace.of_kind(Kind::Waterfall).next().is_some()
}

fn symptom(input: &Function, trace: &Trace, difference: Difference) -> String {
    let after = &trace.function;
    let place = |function: &Function, inst: InstId| {
        let block = function
            .block_of(inst)
            .map(|block| function.block_name(block));
        format!(
            "{} in {}",
            function.opcode_name(inst),
            block.unwrap_or_default()
        )
    };
    let old = difference.before.map(|(inst, _)| place(input, inst));
    let Some((inst, _)) = difference.after else {
        return format!("{} no longer takes effect", old.unwrap_or_default());
    };
    let new = place(after, inst);
    let Mismatch::Value {
        role,
        channel,
        expected,
        actual,
    } = difference.mismatch
    else {
        let old = old.unwrap_or_else(|| "nothing more".to_owned());
        return format!("{new} takes effect where {old} did before the pass");
    };
    let what = match role {
        Role::Address => "its address".to_owned(),
        Role::M0 => "$m0".to_owned(),
        Role::Data => "its data".to_owned(),
        Role::Operand(index) => match after[inst].reg(index) {
            Some(operand) => after.reg_name(operand.reg),
            None => format!("operand {index}"),
        },
    };
    format!(
        "{new} gets {actual} in {}, where before the pass it got {expected}",
        word_of(channel, &what)
    )
}

fn first_wrong_result(input: &Function, root: Root) -> String {
    let trip = match root.trip {
        0 => String::new(),
        earlier => format!(" on trip {}", earlier + 1),
    };
    let what = word_of(root.channel, &input.reg_name(root.reg));
    format!(
        "The first result that differs is {what}{trip}: {} for {}.",
        root.actual, root.expected
    )
}

fn word_of(channel: usize, what: &str) -> String {
    match channel {
        0 => what.to_owned(),
        _ => format!("word {channel} of {what}"),
    }
}

/// The decision that made the wrong instruction. Failing that, the one that took away what fed it.
fn culprit(history: &History, root: Option<Root>, difference: Difference) -> Option<DecisionId> {
    let History {
        before,
        trace,
        blame,
    } = history;
    if let Some(root) = root.filter(|root| blame.is_edited(root.inst)) {
        let editor = blame.first_editor(root.inst);
        return editor.map(|id| outermost_about(trace, id));
    }
    let end = root
        .map(|root| root.original)
        .or(difference.before.map(|(inst, _)| inst))?;
    let order = before.listing_order();
    let edited = values::slice(before, end)
        .into_iter()
        .filter(|&inst| blame.is_edited(inst));
    let nearest = edited.max_by_key(|inst| order[inst.index()]);
    blame
        .first_editor(nearest.unwrap_or(end))
        .or_else(|| blame.last_judge(end))
}

/// A lowering has sub-steps for the instructions that it makes, but users know it by its subject.
fn outermost_about(trace: &Trace, id: DecisionId) -> DecisionId {
    let origin = |id: DecisionId| trace[id].subject.map(|inst| trace.origin(inst));
    let same = trace
        .ancestry(id)
        .take_while(|&outer| origin(outer) == origin(id));
    same.last().unwrap_or(id)
}
