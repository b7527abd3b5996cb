//! `illegal-copy`: a vector value is passed to an SGPR with no instruction that picks a lane.

use super::bits::Bit;
use super::{Fault, History, View};
use crate::analysis::uniformity::Uniformity;
use crate::mir::target::Bank;
use crate::mir::target::amdgpu::class;
use crate::mir::{Function, InstId, Reg};

/// `vreg_1` holds booleans, which a later pass turns into lane masks.
pub fn is_vector(function: &Function, reg: Reg) -> bool {
    function
        .class(reg)
        .is_some_and(|class| class.has_vectors() && class != class::VREG_1)
}

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let fault = |inst: InstId| {
        let copy = &after[inst];
        let result = copy
            .result()
            .filter(|&result| after.is_in(result, Bank::Sgpr))?;
        let (_, source) = copy
            .inputs()
            .find(|&(index, input)| index < copy.explicit_count() && is_vector(after, input.reg))?;
        let message = format!(
            "The vector register {} is passed to the SGPR {}. No instruction does that, so llc fails later \
             with \"illegal VGPR to SGPR copy\".{}",
            after.reg_name(source.reg),
            after.reg_name(result),
            why_in_vector(after, source.reg).unwrap_or_default()
        );
        Some(Fault {
            inst,
            message,
            decision: history.and_then(|history| history.blame.last_judge(inst)),
        })
    };
    after
        .insts()
        .filter(|&inst| after[inst].opcode.takes_any_bank())
        .filter_map(fault)
        .collect()
}

fn why_in_vector(after: &View, source: Reg) -> Option<&'static str> {
    let is_argument = || {
        let mut lineage = after.lineage(Bit {
            reg: source,
            offset: 0,
        });
        lineage.any(|bit| !bit.reg.is_virtual() && is_vector(after, bit.reg))
    };
    match after.uniformity(source.as_virtual()?) {
        Uniformity::Uniform if is_argument() => Some(
            " The value is uniform: it is an inreg argument, which arrived in a VGPR because the SGPRs for arguments ran out.",
        ),
        Uniformity::Uniform => Some(" The value is uniform, so a readfirstlane would do."),
        Uniformity::Divergent(_) => Some(" The value may differ between lanes."),
        Uniformity::Unknown(_) => None,
    }
}
