//! What the register allocator was asked to fit, and whether the pass made that harder.

use crate::analysis::check::Editors;
use crate::measure::{Budget, Pressure, Profile};
use crate::mir::target::{Arch, Bank, Opcode, amdgpu::feature};
use crate::mir::{DefUse, Function};
use crate::passes::{DecisionId, Trace};
use crate::pipeline::{Pipeline, Stage};
use crate::study::change::vgpr_form_mfmas;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// In registers. A smaller rise is within the error of counting before scheduling.
const LEAST_RISE: u32 = 8;

#[derive(Clone, Debug)]
pub struct Allocation {
    /// The peaks in the last dump before allocation.
    pub pressure: Pressure,
    pub vgpr_budget: u32,
    /// `None` on a CPU with no AGPRs.
    pub agpr_budget: Option<u32>,
    /// The peak of VGPRs just before the pass, and just after it.
    pub around_pass: [u32; 2],
    /// The decisions that put values in VGPRs at the peak, if the pass raised that. The widest is first.
    pub raisers: Vec<DecisionId>,
    /// How many MFMAs have the form whose accumulator must be in VGPRs.
    pub vgpr_form_mfmas: usize,
}

impl Allocation {
    pub fn of(pipeline: &Pipeline, trace: &Trace, before: &Function) -> Option<Allocation> {
        if trace.pass.arch != Arch::Amdgpu {
            return None;
        }
        let allocation = pipeline.stages.iter().position(Stage::allocates)?;
        let before_allocation = pipeline.stages[allocation.checked_sub(1)?].parsed();
        let function = &trace.function;
        let profile = Profile::of(function);
        let around_pass = [Profile::of(before).peaks().vgprs, profile.peaks().vgprs];
        let has_risen = around_pass[1] >= around_pass[0] + LEAST_RISE;
        let budget = Budget::of(function);
        Some(Allocation {
            pressure: Profile::of(&before_allocation).peaks(),
            vgpr_budget: budget.vgprs,
            agpr_budget: function
                .subtarget
                .has(feature::MAI_INSTS)
                .then_some(budget.agprs),
            around_pass,
            raisers: if has_risen {
                raisers(trace, before, &profile)
            } else {
                Vec::new()
            },
            vgpr_form_mfmas: vgpr_form_mfmas(function),
        })
    }

    pub fn is_over_budget(&self) -> bool {
        let agprs = self.agpr_budget.unwrap_or(0);
        self.pressure.vgprs > self.vgpr_budget
            || self.pressure.agprs > agprs
            || self.pressure.vectors > self.vgpr_budget + agprs
    }
}

fn raisers(trace: &Trace, before: &Function, profile: &Profile) -> Vec<DecisionId> {
    let function = &trace.function;
    let editors = Editors::of(trace);
    let lists = DefUse::of(function);
    let mut found = Vec::new();
    for value in profile
        .peak(Bank::Vgpr)
        .into_iter()
        .flat_map(|peak| peak.live)
    {
        let Some(reg) = value.reg.as_virtual() else {
            continue;
        };
        let was_vgpr = reg.index() < before.vregs.len() && before.is_in(reg, Bank::Vgpr);
        if let Some(def) = lists.def(reg)
            && !was_vgpr
            && let Some(id) = editors.last_editor(def)
        {
            // A copy for a PHI's input is only the consequence of the PHI's class.
            let rank = (value.registers, function[def].opcode != Opcode::COPY);
            found.push((Reverse(rank), trace.outermost(id)));
        }
    }
    found.sort();
    let mut seen = FxHashSet::default();
    found.retain(|&(_, id)| seen.insert(id));
    found.into_iter().map(|(_, id)| id).collect()
}
