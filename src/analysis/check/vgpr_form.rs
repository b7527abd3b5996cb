//! `vgpr-form-mfma`: instruction selection has already put the accumulators in VGPRs, so no PHI rule did.

use super::{Fault, History, View};
use crate::analysis::count;
use crate::mir::target::{Llvm, Relation};
use crate::mir::{Function, InstId};

const FLAG: &str = "-amdgpu-mfma-vgpr-form";
const ATTRIBUTE: &str = "amdgpu-agpr-alloc";

pub fn check(_after: &View, History { before, .. }: &History) -> Vec<Fault> {
    let mut mfmas = before.insts().filter(|&inst| {
        before[inst]
            .signature()
            .related(Relation::AGPR_FORM)
            .is_some()
    });
    let Some(inst) = mfmas.next() else {
        return Vec::new();
    };
    let llvm = before.llvm();
    let cause = match before.attribute(ATTRIBUTE) {
        Some(value) if llvm >= Llvm::V23 && allows_too_few(value, before, inst) => format!(
            "That is the default in LLVM {llvm}. {FLAG}=0 alone changes nothing here, since the function has \
             \"{ATTRIBUTE}\"=\"{value}\", which leaves no room for the result in AGPRs."
        ),
        _ if llvm >= Llvm::V23 => {
            format!("That is the default in LLVM {llvm}, and {FLAG}=0 turns it off.")
        }
        _ if llvm < Llvm::V22 => format!(
            "LLVM {llvm} does so where a function has at most 256 vector registers, and no other use for AGPRs."
        ),
        Some(value) => format!(
            "The function has \"{ATTRIBUTE}\"=\"{value}\", and an MFMA gets the AGPR form only if its result fits in that many."
        ),
        None => format!(
            "The input does not show why: it has no \"{ATTRIBUTE}\" attribute, and MIR records no flags. From LLVM 23 \
             on, that form is the default."
        ),
    };
    let message = format!(
        "Instruction selection gave {} the VGPR form before this pass. {cause}",
        count(mfmas.count() + 1, "MFMA")
    );
    vec![Fault {
        inst,
        message,
        decision: None,
    }]
}

/// Instruction selection goes by the attribute's first number, the AGPRs that are set aside.
fn allows_too_few(attribute: &str, function: &Function, mfma: InstId) -> bool {
    let first = attribute.split(',').next().unwrap_or_default();
    let class = function[mfma].result().and_then(|reg| function.class(reg));
    match (first.trim().parse::<u32>(), class) {
        (Ok(agprs), Some(class)) => agprs < class.bits() / 32,
        _ => false,
    }
}
