//! Finds each accumulator as a whole: the registers through which MFMAs pass their running sums.

use crate::mir::target::amdgpu::op;
use crate::mir::target::{Bank, Opcode, Trait};
use crate::mir::{Inst, InstId, Reg, RegOperand, VReg};
use crate::passes::record::Editor;
use rustc_hash::FxHashMap;

pub struct Accumulator {
    /// In the order of the listing, and never empty.
    pub mfmas: Vec<InstId>,
    /// Each register with its definition, which is one of the MFMAs or only passes values on.
    pub members: Vec<(VReg, InstId)>,
}

impl Accumulator {
    pub fn phis<'a>(&'a self, editor: &'a Editor) -> impl Iterator<Item = (VReg, InstId)> + 'a {
        self.members
            .iter()
            .copied()
            .filter(|&(_, def)| editor[def].opcode == Opcode::PHI)
    }

    /// The 32-bit registers that it fills once its copies are coalesced.
    pub fn width(&self, editor: &Editor) -> u32 {
        let mut carried = FxHashMap::default();
        for (reg, phi) in self.phis(editor) {
            *carried.entry(editor.block_of(phi)).or_default() +=
                channels(editor, RegOperand::read(reg));
        }
        let results = self.mfmas.iter().filter_map(|&mfma| editor[mfma].reg(0));
        // A PHI on the way out of a loop may repeat what its neighbours hold, but every sum has an MFMA.
        let widths: Vec<_> = results.map(|result| channels(editor, result)).collect();
        let widest = widths.iter().copied().max().unwrap_or(0);
        carried
            .into_values()
            .max()
            .unwrap_or(0)
            .clamp(widest, widths.iter().sum())
    }
}

/// A copy whose opcode fixes the banks of its two ends. The fold phase writes these for constants.
pub fn is_bank_move(inst: &Inst) -> bool {
    matches!(
        inst.opcode,
        op::V_ACCVGPR_WRITE_B32_e64 | op::V_ACCVGPR_READ_B32_e64
    ) && inst.reg(1).is_some()
}

fn passes_values_on(inst: &Inst) -> bool {
    inst.opcode.takes_any_bank() || is_bank_move(inst)
}

/// The inputs whose bits the result carries on.
pub fn carried_inputs(inst: &Inst) -> impl Iterator<Item = (usize, RegOperand)> {
    let indices = match inst.signature().sum_operand() {
        Some(index) => index..index + 1,
        None if passes_values_on(inst) => 0..inst.explicit_count(),
        None => 0..0,
    };
    inst.inputs()
        .filter(move |(index, _)| indices.contains(index))
}

pub fn channels(editor: &Editor, operand: RegOperand) -> u32 {
    editor.named_bits(operand).len().div_ceil(32) as u32
}

/// The register, then what it is a COPY of, and so on for a few steps.
pub fn copy_chain(editor: &Editor, reg: Reg) -> impl Iterator<Item = Reg> {
    const LONGEST_CHAIN: usize = 8;
    let copied = |&reg: &Reg| {
        let copy = editor
            .def(reg)
            .filter(|&def| editor[def].opcode == Opcode::COPY)?;
        Some(editor[copy].reg(1)?.reg)
    };
    std::iter::successors(Some(reg), copied).take(LONGEST_CHAIN)
}

/// A constant, an undefined value or a scalar costs the same to put in either bank.
pub fn is_bankless(editor: &Editor, reg: Reg) -> bool {
    let is_constant = |def: &Inst| {
        def.opcode == Opcode::IMPLICIT_DEF
            || (def.is(Trait::MOVE_IMMEDIATE) && def.reg(1).is_none())
    };
    copy_chain(editor, reg).any(|source| {
        let is_scalar = editor
            .class(source)
            .is_some_and(|class| !class.has_vectors());
        is_scalar
            || editor
                .def(source)
                .is_some_and(|def| is_constant(&editor[def]))
    })
}

/// The register's definition, if the register can change bank with no more than a change of class.
fn movable_def(editor: &Editor, reg: VReg) -> Option<InstId> {
    let class = editor.class(reg)?;
    let def = editor.lists().def(reg)?;
    let is_plain = class.has_vectors()
        && class.bits() % 32 == 0
        && editor.subtarget.equivalent(class, Bank::Agpr).is_some();
    let is_defined_whole = editor[def]
        .reg(0)
        .is_some_and(|result| result.reg == reg.into() && result.part.is_none());
    let is_in_order = editor.lists().mentions(reg).enumerate().all(|(place, at)| {
        editor[at.inst].reg(at.index()).is_some_and(|operand| {
            operand.is_def() == (place == 0)
                && operand.part.is_none_or(|part| part.bits().len() % 32 == 0)
        })
    });
    let is_free = passes_values_on(&editor[def]) || editor[def].signature().sum_operand().is_some();
    (is_free && is_plain && is_defined_whole && is_in_order).then_some(def)
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Outside,
    /// It holds an MFMA's result, and its accumulator is not known yet.
    Sum,
    SumOf(usize),
    /// It only flows into this accumulator, as a starting value does.
    FeedOf(usize),
    /// It flows into several, and must not tie their banks together.
    Shared,
}

struct Search<'a> {
    editor: &'a Editor<'a>,
    roles: Vec<Role>,
}

pub fn find(editor: &Editor) -> Vec<Accumulator> {
    let result = |inst: InstId| editor[inst].result()?.as_virtual();
    let mfmas = editor
        .insts()
        .filter(|&inst| editor[inst].signature().sum_operand().is_some());
    let sums: Vec<_> = mfmas
        .filter_map(result)
        .filter(|&sum| movable_def(editor, sum).is_some())
        .collect();
    // No copy can go inside a bundle.
    if sums.is_empty() || editor.insts().any(|inst| editor[inst].opens_bundle) {
        return Vec::new();
    }
    let mut search = Search {
        editor,
        roles: vec![Role::Outside; editor.vregs.len()],
    };
    search.mark_sums(sums.clone());
    let mut accumulators = Vec::new();
    for sum in sums {
        if search.roles[sum.index()] == Role::Sum {
            search.gather(sum, accumulators.len());
            accumulators.push(Accumulator {
                mfmas: Vec::new(),
                members: Vec::new(),
            });
        }
    }
    for (inst, reg) in editor
        .insts()
        .filter_map(|inst| Some((inst, result(inst)?)))
    {
        if let Role::SumOf(owner) | Role::FeedOf(owner) = search.roles[reg.index()] {
            accumulators[owner].members.push((reg, inst));
            accumulators[owner]
                .mfmas
                .extend(editor[inst].signature().sum_operand().map(|_| inst));
        }
    }
    accumulators
}

impl<'a> Search<'a> {
    /// The registers that carry this one's bits on.
    fn heirs(&self, reg: VReg) -> impl Iterator<Item = VReg> + use<'a> {
        let editor = self.editor;
        let carries =
            |user: &Inst, index| carried_inputs(user).any(|(carried, _)| carried == index);
        let uses = editor
            .lists()
            .uses(reg)
            .filter(move |at| carries(&editor[at.inst], at.index()));
        uses.filter_map(move |at| editor[at.inst].result()?.as_virtual())
    }

    fn mark_sums(&mut self, mut pending: Vec<VReg>) {
        while let Some(reg) = pending.pop() {
            if self.roles[reg.index()] == Role::Outside && movable_def(self.editor, reg).is_some() {
                self.roles[reg.index()] = Role::Sum;
                pending.extend(self.heirs(reg));
            }
        }
    }

    /// Claims every sum that is joined to `first`, and whatever feeds them alone.
    fn gather(&mut self, first: VReg, owner: usize) {
        let editor = self.editor;
        let mut pending = vec![first];
        while let Some(reg) = pending.pop() {
            let role = match self.roles[reg.index()] {
                Role::Sum => Role::SumOf(owner),
                Role::Outside if movable_def(editor, reg).is_some() => Role::FeedOf(owner),
                Role::FeedOf(other) if other != owner => Role::Shared,
                _ => continue,
            };
            self.roles[reg.index()] = role;
            if role == Role::SumOf(owner) {
                pending.extend(
                    self.heirs(reg)
                        .filter(|heir| self.roles[heir.index()] == Role::Sum),
                );
            }
            let Some(def) = editor.lists().def(reg).map(|def| &editor[def]) else {
                continue;
            };
            let inputs = carried_inputs(def).map(|(_, input)| input.reg);
            // A constant is made afresh for each PHI, but an MFMA reads it where it is.
            let placed = inputs.filter(|&input| {
                def.signature().sum_operand().is_some() || !is_bankless(editor, input)
            });
            pending.extend(placed.filter_map(Reg::as_virtual));
        }
    }
}
