//! What the register allocator was asked to fit, and whether the pass made that harder.

use super::maker::allocates;
use crate::analysis::check::Editors;
use crate::measure::Budget;
use crate::mir::target::{Arch, Bank, Opcode, Relation, amdgpu::feature};
use crate::mir::{Function, InstId};
use crate::passes::{DecisionId, Trace};
use crate::pipeline::lineage::need::{self, Need};
use crate::pipeline::lineage::{Home, Lineage, Stage};

/// In registers. A smaller rise is within the error of counting before scheduling.
const LEAST_RISE: u32 = 8;

#[derive(Clone, Debug)]
pub struct Pressure {
    /// In the last dump before allocation.
    pub need: Need,
    pub vgpr_budget: u32,
    /// `None` on a CPU with no AGPRs.
    pub agpr_budget: Option<u32>,
    /// The need for VGPRs just before the pass, and just after it.
    pub around_pass: [u32; 2],
    /// The decisions that put values in VGPRs where most are live, if the pass raised the need. The widest is first.
    pub raisers: Vec<DecisionId>,
    /// How many MFMAs instruction selection gave the form whose accumulator must be in VGPRs.
    pub vgpr_form_mfmas: usize,
}

impl Pressure {
    pub fn of(lineage: &Lineage, trace: &Trace, before: &Stage) -> Option<Pressure> {
        let function = &trace.function;
        let mut stages = lineage.stages.iter();
        let allocation = stages.position(|stage| allocates(stage.pass));
        let given = &lineage.stages[allocation
            .filter(|_| trace.pass.arch == Arch::Amdgpu)?
            .checked_sub(1)?];

        let after_text = function.body_text();
        let (after, at_peak) = need::of(&Stage::read("", &after_text, Arch::Amdgpu));
        let around_pass = [need::of(before).0.vgprs, after.vgprs];
        let has_risen = around_pass[1] >= around_pass[0] + LEAST_RISE;
        let budget = Budget::of(function);
        let has_agprs = function.subtarget.has(feature::MAI_INSTS);
        Some(Pressure {
            need: need::of(given).0,
            vgpr_budget: budget.vgprs,
            agpr_budget: has_agprs.then_some(budget.agprs),
            around_pass,
            raisers: if has_risen {
                raisers(trace, before, &at_peak)
            } else {
                Vec::new()
            },
            vgpr_form_mfmas: vgpr_form_mfmas(function),
        })
    }

    pub fn is_over_budget(&self) -> bool {
        let agprs = self.agpr_budget.unwrap_or(0);
        self.need.vgprs > self.vgpr_budget
            || self.need.agprs > agprs
            || self.need.total > self.vgpr_budget + agprs
    }
}

pub fn vgpr_form_mfmas(function: &Function) -> usize {
    let has_other_form = |&inst: &InstId| {
        function[inst]
            .signature()
            .related(Relation::AGPR_FORM)
            .is_some()
    };
    function.insts().filter(has_other_form).count()
}

fn raisers(trace: &Trace, before: &Stage, at_peak: &[Home]) -> Vec<DecisionId> {
    let function = &trace.function;
    let editors = Editors::of(trace);
    let mut found = Vec::new();
    for inst in function.insts() {
        let Some(result) = function[inst].result() else {
            continue;
        };
        let name = function.reg_name(result);
        let home = Home::Virtual(&name[1..]);
        let is_new_vgpr =
            function.is_in(result, Bank::Vgpr) && before.bank(home) != Some(Bank::Vgpr);
        if is_new_vgpr && at_peak.contains(&home) {
            let bits = function.class(result).map_or(0, |class| class.bits());
            // A copy for a PHI's input is only the consequence of the PHI's class.
            let rank = (bits, function[inst].opcode != Opcode::COPY);
            found.extend(
                editors
                    .last_editor(inst)
                    .map(|id| (rank, trace.outermost(id))),
            );
        }
    }
    found.sort_by_key(|&(rank, id)| (std::cmp::Reverse(rank), id));
    let mut raisers = Vec::new();
    for (_, id) in found {
        if !raisers.contains(&id) {
            raisers.push(id);
        }
    }
    raisers
}
