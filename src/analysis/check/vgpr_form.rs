//! `vgpr-form-mfma`: instruction selection has already put the accumulators in VGPRs, so no PHI rule did.

use super::{Fault, History, View};
use crate::analysis::count;
use crate::mir::target::Relation;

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
    let cause = match before.attribute(ATTRIBUTE) {
        Some(value) => format!(
            "The function has \"{ATTRIBUTE}\"=\"{value}\", and an MFMA gets the AGPR form only if its result fits in that many."
        ),
        None => format!(
            "The function shows no \"{ATTRIBUTE}\" attribute, so the likely cause is llc's -amdgpu-mfma-vgpr-form."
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
