//! Register pressure in words, as a chart and as JSON.

pub mod chart;
mod json;

pub use json::json;

use crate::analysis::count;
use crate::measure::Role;
use crate::mir::target::Bank;
use crate::passes::{DecisionId, Trace};
use crate::study::registers::{Eviction, Group, Refuge, Registers, Value, View};

/// How many values or decisions a line names.
const MOST_NAMED: usize = 3;
/// In columns.
const WIDEST_SOURCE: usize = 60;

pub fn bank_name(bank: Bank) -> &'static str {
    match bank {
        Bank::Sgpr => "SGPRs",
        Bank::Agpr => "AGPRs",
        Bank::Either => "vector registers",
        _ => "VGPRs",
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::NotUsedInLoop => "not used in the loop",
        Role::Accumulator => "accumulator",
        Role::Operand => "matrix operand",
        Role::Address => "address",
        Role::LoopInvariant => "loop invariant",
        Role::Other => "other",
    }
}

fn refuge_name(refuge: Refuge) -> &'static str {
    match refuge {
        Refuge::Stack => "Spilled",
        Refuge::Agprs => "Parked in AGPRs at some time",
        Refuge::Lanes => "SGPRs spilled to the lanes of VGPRs",
    }
}

/// Such as "after machine-scheduler".
pub fn stage_name(registers: &Registers, stage: usize) -> String {
    if stage == registers.usual_stage && registers.evictions.is_some() {
        return "just before register allocation".to_owned();
    }
    format!("after {}", registers.passes[stage].pass)
}

/// Where the budget comes from.
pub fn budget(registers: &Registers) -> String {
    let budget = &registers.budget;
    let mut banks = format!("{} VGPRs", budget.vgprs);
    if registers.has_agprs {
        banks += &format!(", {} AGPRs", budget.agprs);
    }
    format!(
        "The budget is {banks} and {} SGPRs, which leaves room for {} on a SIMD.",
        budget.sgprs,
        count(budget.fewest_waves, "wave")
    )
}

/// The peak, its place, and the pass that took the peak over the budget.
pub fn peak(registers: &Registers, view: &View) -> String {
    let name = bank_name(view.focus.bank);
    let stage = stage_name(registers, view.focus.stage);
    let scope = if view.focus.is_in_loops {
        "in loops "
    } else {
        ""
    };
    let Some(peak) = &view.peak else {
        return format!("No {name} are live {scope}{stage}.");
    };
    let mut place = match view.peak_loop {
        Some(header) => format!("in the loop at {}", view.function.block_name(header)),
        None => "outside any loop".to_owned(),
    };
    if let Some(source) = &view.peak_source {
        place += &format!(" ({source})");
    }
    let budget = registers.budget_of(view.focus.bank);
    let mut text = format!(
        "The peak {scope}{stage} is {} {name} of {budget}, {place}.",
        peak.registers
    );
    if view.focus.is_in_loops {
        return text;
    }
    if let (None, Some(in_loops)) = (view.peak_loop, view.peak_in_loops) {
        text += &format!(" In loops it is {in_loops}.");
    }
    match registers.first_over_budget(view.focus.stage, view.focus.bank) {
        Some(0) => text + " Pressure has been over the budget since instruction selection.",
        Some(over) => {
            let [before, after] =
                [over - 1, over].map(|stage| registers.passes[stage].peaks.of(view.focus.bank));
            format!(
                "{text} {} took it over the budget, from {before} to {after}.",
                registers.passes[over].pass
            )
        }
        None => text,
    }
}

/// The stages at which some peak changes, and this one.
pub fn telling_stages(registers: &Registers, stage: usize) -> Vec<usize> {
    let passes = &registers.passes;
    let is_telling =
        |&own: &usize| own == 0 || own == stage || passes[own].peaks != passes[own - 1].peaks;
    (0..passes.len()).filter(is_telling).collect()
}

/// With its change from the stage before, such as `+40`.
pub fn peak_after(registers: &Registers, stage: usize, bank: Bank) -> (u32, String) {
    let peak = |stage: usize| registers.passes[stage].peaks.of(bank);
    let change = i64::from(peak(stage)) - i64::from(peak(stage.saturating_sub(1)));
    let change = if change == 0 {
        String::new()
    } else {
        format!("{change:+}")
    };
    (peak(stage), change)
}

/// For `group_line`. It is 0 where the code has no debug information.
pub fn source_width<T>(groups: &[Group<T>]) -> usize {
    let sources = groups.iter().flat_map(|group| &group.source);
    sources
        .map(|source| source.chars().count())
        .max()
        .unwrap_or(0)
        .min(WIDEST_SOURCE)
}

/// The heading of groups that share a role.
pub fn role_line<T: AsRef<Value>>(groups: &[Group<T>]) -> String {
    let role = groups.first().map_or("", |group| role_name(group.role));
    format!("{:>5}  {role}", Group::total(groups))
}

pub fn group_line<T: AsRef<Value>>(group: &Group<T>, source_width: usize, trace: &Trace) -> String {
    let mut line = format!("{:>10}  ", group.registers);
    if source_width > 0 {
        line += &format!("{:source_width$}  ", group.source.as_deref().unwrap_or("-"));
    }
    line + &members(group, trace)
}

pub fn value_line(value: &Value, trace: &Trace) -> String {
    let mut line = format!("{:>15}  {}", value.registers, value.name);
    if !value.decisions.is_empty() {
        line += &format!(" ({})", labels(&value.decisions, trace));
    }
    match &value.definition {
        Some(definition) => format!("{line}  {}", definition.text),
        None => line + "  an argument",
    }
}

fn labels(decisions: &[DecisionId], trace: &Trace) -> String {
    some_of(decisions.iter().map(|&id| trace.label(id)).collect())
}

fn some_of(names: Vec<String>) -> String {
    let mut text = names[..names.len().min(MOST_NAMED)].join(" ");
    if names.len() > MOST_NAMED {
        text += &format!(" and {} more", names.len() - MOST_NAMED);
    }
    text
}

/// Its first values, the opcode that defines the first, and their decisions.
fn members<T: AsRef<Value>>(group: &Group<T>, trace: &Trace) -> String {
    let values = Vec::from_iter(group.members.iter().map(AsRef::as_ref));
    let mut text = some_of(values.iter().map(|value| value.name.clone()).collect());
    if let Some(first) = values.first().and_then(|value| value.definition.as_ref()) {
        let opcode = &first.opcode;
        let has_it = |value: &&Value| {
            value
                .definition
                .as_ref()
                .is_some_and(|own| own.opcode == *opcode)
        };
        let rest = if values.iter().all(has_it) {
            ""
        } else {
            " and others"
        };
        text += &format!(", from {opcode}{rest}");
    }
    let mut named = rustc_hash::FxHashSet::default();
    let mut decisions = Vec::from_iter(
        values
            .iter()
            .filter_map(|value| value.decisions.first().copied()),
    );
    decisions.retain(|&id| named.insert(id));
    if !decisions.is_empty() {
        text += &format!("; {}", labels(&decisions, trace));
    }
    text
}

/// Each kind of eviction that there is, with a heading and its groups.
pub fn evictions(registers: &Registers) -> Vec<(String, Vec<Group<&Eviction>>)> {
    let mut sections = Vec::new();
    for refuge in [Refuge::Stack, Refuge::Agprs, Refuge::Lanes] {
        let all = registers.evictions.iter().flatten();
        let own = Vec::from_iter(all.filter(|eviction| eviction.refuge == refuge));
        if own.is_empty() {
            continue;
        }
        let moved: u32 = own.iter().map(|eviction| eviction.value.registers).sum();
        let reloads = match own
            .iter()
            .map(|eviction| eviction.reloads_in_loops)
            .sum::<u32>()
        {
            0 => "none is brought back in a loop".to_owned(),
            reloads => format!("{} in loops", count(reloads, "reload")),
        };
        let heading = format!(
            "{}: {}; {reloads}",
            refuge_name(refuge),
            count(moved, "register")
        );
        sections.push((heading, Group::all_of(own)));
    }
    sections
}
