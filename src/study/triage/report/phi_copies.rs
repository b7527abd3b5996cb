//! Recognises the copies that `si-fix-sgpr-copies` makes for PHIs, in MIR that it has been through.

use super::markdown::{code, names};
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Arch, Opcode};
use crate::mir::{DefUse, Function, InstId, RegOperand};
use std::collections::BTreeMap;

pub struct PhiCopy {
    phi: InstId,
    index: usize,
    copy: InstId,
}

/// Instruction selection's copies do not read EXEC, and the pass's do. `is_new` may know of others.
pub fn find(function: &Function, is_new: impl Fn(InstId) -> bool) -> Vec<PhiCopy> {
    let lists = DefUse::of(function);
    let is_phi = |&inst: &InstId| {
        function[inst].opcode == Opcode::PHI && function.subtarget.arch == Arch::Amdgpu
    };
    let inputs = function
        .insts()
        .filter(is_phi)
        .flat_map(|phi| function[phi].phi_inputs().map(move |input| (phi, input)));
    let copies = inputs.filter_map(|(phi, (index, input, _))| {
        let copy = lists
            .def(input.reg.as_virtual()?)
            .filter(|&def| function[def].opcode == Opcode::COPY)?;
        (function[copy].reads(reg::EXEC) || is_new(copy)).then_some(PhiCopy { phi, index, copy })
    });
    copies.collect()
}

/// The function as it would be without those copies.
pub fn unwind(function: &Function) -> Function {
    let mut unwound = function.clone();
    let lists = DefUse::of(function);
    for PhiCopy { phi, index, copy } in find(function, |_| false) {
        if let Some((read, source)) = function[phi].reg(index).zip(function[copy].reg(1))
            && read
                .reg
                .as_virtual()
                .is_some_and(|reg| lists.uses(reg).count() == 1)
        {
            unwound[phi].operands[index] = RegOperand::read(source.reg)
                .with_part(read.part.or(source.part))
                .into();
            unwound.unlink(copy);
        }
    }
    unwound
}

/// One line for each pair of a PHI's class and its copies' class.
pub fn describe(function: &Function, copies: &[PhiCopy]) -> Vec<String> {
    let named = |inst: InstId| {
        let result = function[inst].result()?.as_virtual()?;
        Some((
            function.constraint_name(function[result].constraint),
            function.reg_name(result),
        ))
    };
    let mut groups: BTreeMap<_, (Vec<String>, Vec<String>)> = BTreeMap::new();
    for ((phi_class, phi), (copy_class, copy)) in copies
        .iter()
        .filter_map(|found| named(found.phi).zip(named(found.copy)))
    {
        let (phis, copies) = groups.entry((phi_class, copy_class)).or_default();
        if phis.last() != Some(&phi) {
            phis.push(phi);
        }
        copies.push(copy);
    }
    let lines = groups
        .iter()
        .map(|((phi_class, copy_class), (phis, copies))| {
            let (subject, verb) = if phis.len() == 1 {
                ("PHI", "gets")
            } else {
                ("PHIs", "get")
            };
            let bank = if copy_class.starts_with('v') {
                "VGPR "
            } else {
                ""
            };
            let [phi_class, copy_class] = [phi_class, copy_class].map(|class| code(class));
            format!(
                "{phi_class} {subject} {} {verb} {bank}copies in {copy_class}: {}",
                names(phis, 8),
                names(copies, 8)
            )
        });
    lines.collect()
}
