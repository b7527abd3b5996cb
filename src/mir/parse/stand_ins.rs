//! Classes and operands that a fragment does not show. A pass needs something in their place.

use super::excerpt::is_cut;
use crate::mir::target::amdgpu::class;
use crate::mir::target::{Arch, Bank, Class, Opcode, Trait};
use crate::mir::{
    Constraint, Function, Inst, InstId, Operand, RegName, VReg, VRegInfo, implicit_operands,
};

/// A register with no class gets the one that an instruction demands, or else that of a register that it is copied with.
pub fn guess_classes(function: &mut Function) {
    let is_generic = function.subtarget.arch != Arch::Amdgpu;
    let unstated: Vec<_> = function
        .all_regs()
        .filter(|&reg| function[reg].constraint == Constraint::Unstated)
        .collect();
    for reg in unstated {
        if is_generic || !function[reg].value_type.is_empty() {
            function[reg].constraint = Constraint::Generic;
        } else {
            function.gaps.guessed_classes.insert(reg);
        }
    }
    if function.gaps.guessed_classes.is_empty() {
        return;
    }
    let insts: Vec<_> = function.insts().collect();
    for guess in [demanded_class, partner_class, partner_class] {
        for &inst in &insts {
            for (index, operand) in function[inst].regs().collect::<Vec<_>>() {
                if let Some(reg) = operand.reg.as_virtual().filter(|_| operand.part.is_none())
                    && function[reg].constraint == Constraint::Unstated
                    && let Some(class) = guess(function, inst, index)
                {
                    function[reg].constraint = Constraint::Class(class);
                }
            }
        }
    }
    for info in function
        .vregs
        .iter_mut()
        .filter(|info| info.constraint == Constraint::Unstated)
    {
        info.constraint = Constraint::Class(class::VGPR_32);
    }
}

fn demanded_class(function: &Function, inst: InstId, index: usize) -> Option<Class> {
    // Past a cut, an operand's place is not known.
    let is_placed = !function[inst].operands[..index]
        .iter()
        .any(|&operand| is_cut(function, operand));
    slot_class(function, function[inst].opcode, index).filter(|_| is_placed)
}

/// A class that a register can have, for an operand that may take several banks.
fn slot_class(function: &Function, opcode: Opcode, index: usize) -> Option<Class> {
    let class = function.subtarget.operand_class(opcode, index)?;
    match class.bank() {
        None if class.has_vectors() => function.subtarget.equivalent(class, Bank::Vgpr),
        Some(Bank::Sgpr) if class.bits() == 1 => Some(function.subtarget.lane_mask_class()),
        _ => Some(class),
    }
}

fn partner_class(function: &Function, id: InstId, index: usize) -> Option<Class> {
    let inst = &function[id];
    let class_at = |index| {
        inst.reg(index)
            .and_then(|other| function.class(other.reg)?.part(other.part, function.llvm()))
    };
    match inst.opcode {
        Opcode::PHI | Opcode::COPY => (0..inst.explicit_count()).find_map(class_at),
        Opcode::REG_SEQUENCE if index > 0 => class_at(0)?.part(
            Some(inst.operands.get(index + 1)?.as_part()?),
            function.llvm(),
        ),
        _ => None,
    }
}

/// Gives each cut instruction operands of the number and kinds that its opcode takes.
pub fn supply_operands(function: &mut Function) {
    let mut cut: Vec<_> = function.gaps.cut.iter().copied().collect();
    cut.sort();
    for id in cut {
        let inst = function[id].clone();
        let (implicit, mut explicit): (Vec<_>, Vec<_>) = inst
            .operands
            .iter()
            .partition(|operand| operand.is_implicit());
        let gap = explicit
            .iter()
            .position(|&operand| is_cut(function, operand))
            .unwrap_or(explicit.len());
        explicit.retain(|&operand| !is_cut(function, operand));
        if inst.is_unknown() {
            // It takes whatever it is given.
        } else if inst.opcode == Opcode::REG_SEQUENCE || inst.opcode.is_phi() {
            explicit = whole_pairs(&inst, &explicit);
        } else if !inst.is(Trait::VARIADIC) {
            let wanted = inst.signature().slots().len();
            for index in gap..gap + wanted.saturating_sub(explicit.len()) {
                explicit.insert(index, stand_in(function, &inst, index));
            }
            explicit.truncate(wanted);
        }
        let is_shown = |operand: &Operand| {
            let role = |operand: &Operand| operand.as_reg().map(|reg| (reg.reg, reg.is_def()));
            implicit.iter().any(|shown| role(shown) == role(operand))
        };
        explicit.extend(
            implicit_operands(inst.signature())
                .filter(|operand| !is_shown(operand))
                .chain(implicit.clone()),
        );
        function[id].operands = explicit;
        if super::shape::check_operands(&function[id]).is_err() {
            function[id].unknown_opcode = function.keep(inst.opcode.name());
            function[id].opcode = Opcode::UNKNOWN;
        }
    }
}

/// The result, and each register that still has its block or subregister index.
fn whole_pairs(inst: &Inst, explicit: &[Operand]) -> Vec<Operand> {
    let is_second = |operand: Operand| match inst.opcode {
        Opcode::REG_SEQUENCE => operand.as_part().is_some(),
        _ => operand.as_block().is_some(),
    };
    let pairs = explicit
        .windows(2)
        .skip(1)
        .filter(|pair| pair[0].as_reg().is_some() && is_second(pair[1]));
    explicit
        .first()
        .into_iter()
        .chain(pairs.flatten())
        .copied()
        .collect()
}

fn stand_in(function: &mut Function, inst: &Inst, index: usize) -> Operand {
    let copied = inst
        .result()
        .filter(|_| inst.opcode == Opcode::COPY)
        .and_then(|result| function.class(result));
    let Some(class) = slot_class(function, inst.opcode, index).or(copied) else {
        return Operand::Imm(0);
    };
    let reg = VReg::at(function.vregs.len());
    let name = function.keep(&format!("cut{}", reg.index()));
    function
        .vregs
        .push(VRegInfo::new(RegName::Word(name), Constraint::Class(class)));
    function.gaps.guessed_classes.insert(reg);
    reg.into()
}
