//! The flags, attributes and rules that are worth trying on a function.

use crate::measure::{ComputeUnit, Demand, Occupancy};
use crate::mir::Function;
use crate::mir::target::{MfmaForm, Trait};
use crate::open::Input;
use crate::passes::Trace;
use crate::pipeline::assembly::Assembly;
use crate::study::change::{
    AGPR_ALLOC, Change, SCHEDULING, WAVES_PER_EU, has_choice_of_form, vgpr_form_mfmas,
};
use std::collections::BTreeSet;

const STRATEGIES: [&str; 5] = [
    "iterative-ilp",
    "max-memory-clause",
    "max-ilp",
    "iterative-minreg",
    "iterative-maxocc",
];
pub const TRACKERS: &str = "-amdgpu-use-amdgpu-trackers";
const ALL_AGPRS: &str = "256";
const MOST_REGISTERS: u32 = 512;
/// An input's own flags that start so can be dropped with no change to what the code computes.
const TUNING_FLAGS: [&str; 6] = [
    "-amdgpu-",
    "-global-isel",
    "-misched",
    "-enable-misched",
    "-enable-post-misched",
    "-enable-ipra",
];

/// What is tried first, the likeliest leading. Most have one change.
pub fn openings(input: &Input, trace: &Trace, before: &Assembly) -> Vec<Vec<Change>> {
    let function = &trace.function;
    let has_ir = input.ir.is_some();
    let mut singles = scheduling(input, function);
    if before.overhead() > 0 || function.insts().any(|inst| function[inst].is(Trait::MAI)) {
        let rules = trace.pass.rules.iter().rev();
        singles.extend(
            rules
                .filter(|rule| rule.is_sound && rule.name != trace.rule.name)
                .map(Change::Rule),
        );
    }
    // In MIR, instruction selection is over, and has read the attributes.
    if has_ir {
        singles.extend(registers(function, before));
    }
    for flag in &input.codegen.flags {
        if TUNING_FLAGS.iter().any(|start| flag.starts_with(start)) {
            singles.push(Change::NoFlag(flag.clone()));
        }
    }
    singles.retain(|change| match change {
        Change::Attribute { key, value } => function.attribute(key) != value.as_deref(),
        Change::Flag(flag) => !input.codegen.flags.contains(flag),
        _ => true,
    });
    let mut all = Vec::new();
    if has_ir {
        all.extend(other_form(function));
    }
    let mut singles = singles.into_iter().map(|change| vec![change]);
    // So that the first two compiles try both kinds of change.
    if let Some(strategy) = singles.next() {
        all.insert(all.len().min(1), strategy);
    }
    all.extend(singles);
    all
}

/// The AGPR form needs AGPRs, so it goes together with the attribute that allows them.
fn other_form(function: &Function) -> Vec<Vec<Change>> {
    let mut all = Vec::from_iter(Change::other_mfma_form(function).map(|change| vec![change]));
    if vgpr_form_mfmas(function) > 0
        && has_choice_of_form(function)
        && function.llvm().has_mfma_form_flag()
    {
        for value in [Some(ALL_AGPRS), None] {
            if function.attribute(AGPR_ALLOC) != value {
                all.push(vec![
                    Change::Flag(MfmaForm::Agpr.flag()),
                    Change::attribute(AGPR_ALLOC, value),
                ]);
            }
        }
    }
    all
}

fn scheduling(input: &Input, function: &Function) -> Vec<Change> {
    let mut changes = Vec::new();
    if !function.llvm().has_scheduling_strategies() {
        return changes;
    }
    for strategy in STRATEGIES {
        changes.push(match input.ir {
            Some(_) => Change::attribute(SCHEDULING, Some(strategy)),
            None => Change::Flag(format!("-{SCHEDULING}={strategy}")),
        });
    }
    if input.ir.is_some() {
        changes.push(Change::attribute(SCHEDULING, None));
    }
    // Snapshots differ in which is the default.
    changes.extend([1, 0].map(|value| Change::Flag(format!("{TRACKERS}={value}"))));
    changes
}

fn registers(function: &Function, before: &Assembly) -> Vec<Change> {
    let mut changes = Vec::new();
    if has_choice_of_form(function) && function.llvm().has_agpr_alloc() {
        changes.extend(
            [Some(ALL_AGPRS), None, Some("0")].map(|value| Change::attribute(AGPR_ALLOC, value)),
        );
    }
    changes.extend([WAVES_PER_EU, "amdgpu-num-vgpr"].map(|key| Change::attribute(key, None)));
    let Some(own) = before.measures.occupancy else {
        return changes;
    };
    let mut others = Vec::from_iter(occupancies(function, before));
    // Fewer waves leave each more registers, which helps only where it is short of them.
    others.retain(|&waves| waves > own || (waves < own && before.overhead() > 0));
    others.sort_by_key(|waves| waves.abs_diff(own));
    for waves in others {
        changes.push(Change::attribute(
            WAVES_PER_EU,
            Some(&format!("{waves},{waves}")),
        ));
    }
    changes
}

/// Those that some number of registers gives, with the kernel's LDS and work-group.
fn occupancies(function: &Function, before: &Assembly) -> BTreeSet<u32> {
    let figures = &before.figures;
    let unit = ComputeUnit::of(&function.subtarget);
    let waves_with = |registers| {
        let demand = Demand {
            registers,
            reserved_registers: registers,
            sgprs: 0,
            static_lds_bytes: figures.lds_bytes().unwrap_or(0),
            dynamic_lds_bytes: 0,
            work_group: figures.work_group(),
        };
        Occupancy::of(&unit, demand).waves
    };
    let most = if unit.shares_file {
        MOST_REGISTERS
    } else {
        MOST_REGISTERS / 2
    };
    (4..=most)
        .step_by(4)
        .map(waves_with)
        .filter(|&waves| waves > 0)
        .collect()
}
