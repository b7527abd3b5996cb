//! Recognises the copies that `si-fix-sgpr-copies` makes for PHIs, in MIR that it has been through.

use super::rule_match::Depth;
use super::subject::Subject;
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Arch, Opcode};
use crate::mir::{DefUse, Function, InstId, RegOperand};
use rustc_hash::FxHashSet;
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

/// PHIs of one class, and their copies of one class. All go by their names.
pub struct Group<'a> {
    pub phi_class: &'a str,
    pub copy_class: &'a str,
    pub phis: Vec<String>,
    pub copies: Vec<String>,
}

/// The copies for PHIs in the reporter's own output.
pub fn in_output<'a>(subject: &Subject<'a>) -> Vec<Group<'a>> {
    let Some(after) = subject.after else {
        return Vec::new();
    };
    let name_of =
        |function: &Function, inst: InstId| Some(function.reg_name(function[inst].result()?));
    let before = subject.function;
    let old: FxHashSet<_> = before
        .insts()
        .filter_map(|inst| name_of(before, inst))
        .collect();
    let is_exact = subject.depth == Depth::EveryLine && subject.fits();
    let is_new = |copy| is_exact && name_of(after, copy).is_some_and(|name| !old.contains(&name));
    let described = |inst: InstId| {
        let result = after[inst].result()?.as_virtual()?;
        Some((
            after.constraint_name(after[result].constraint),
            after.reg_name(result),
        ))
    };

    let mut groups = BTreeMap::new();
    for found in find(after, is_new) {
        let (Some((phi_class, phi)), Some((copy_class, copy))) =
            (described(found.phi), described(found.copy))
        else {
            continue;
        };
        let group = groups.entry((phi_class, copy_class)).or_insert(Group {
            phi_class,
            copy_class,
            phis: Vec::new(),
            copies: Vec::new(),
        });
        if group.phis.last() != Some(&phi) {
            group.phis.push(phi);
        }
        group.copies.push(copy);
    }
    groups.into_values().collect()
}
