//! The one input that mirstep refuses to run this pass on.
//!
//! Each copy's score counts its own chain, so n copies into one chain take n² steps, here as in LLVM.

use crate::mir::target::Bank;
use crate::mir::{DefUse, Function, InstId, Reg, VReg};

/// In instructions, summed over the chains of a function.
pub const LONGEST_CHAINS: usize = 10_000_000;

/// Follows virtual registers only, which is enough to tell a function that is far beyond real use.
pub fn has_too_long_chains(function: &Function) -> bool {
    if function.inst_capacity().pow(2) <= LONGEST_CHAINS {
        return false;
    }
    let mut scalars = 0;
    let mut copies = Vec::new();
    for inst in function.insts() {
        if scalar_result(function, inst).is_some() {
            scalars += 1;
            let mut inputs = function[inst].inputs();
            if function[inst].opcode.takes_any_bank()
                && inputs.any(|(_, input)| !function.is_in(input.reg, Bank::Sgpr))
            {
                copies.push(inst);
            }
        }
    }
    if copies.len() * scalars <= LONGEST_CHAINS {
        return false;
    }

    let lists = DefUse::of(function);
    let mut last_met_by = vec![None; function.inst_capacity()];
    let mut length = 0;
    for copy in copies {
        let mut pending = vec![copy];
        while let Some(inst) = pending.pop() {
            if last_met_by[inst.index()].replace(copy) != Some(copy)
                && let Some(result) = scalar_result(function, inst)
            {
                length += 1;
                pending.extend(lists.uses(result).map(|mention| mention.inst));
            }
        }
        if length > LONGEST_CHAINS {
            return true;
        }
    }
    false
}

fn scalar_result(function: &Function, inst: InstId) -> Option<VReg> {
    let result = function[inst].result().and_then(Reg::as_virtual)?;
    function.is_in(result, Bank::Sgpr).then_some(result)
}
