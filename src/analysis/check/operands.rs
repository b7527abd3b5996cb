//! `invalid-operand`: a register of the wrong class or size, or more than the constant bus carries.

use super::illegal_copies::is_vector;
use super::{Fault, History, View, constant_bus};
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Class, Opcode, PhysReg};
use crate::mir::{Function, InstId, Reg, RegOperand};

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let fault = |inst: InstId| {
        let message = complaint(after, inst)?;
        let is_new = |History { before, trace, .. }: &&History| {
            trace.is_inserted(inst) || complaint(before, inst).is_none()
        };
        Some(Fault {
            inst,
            message,
            decision: history
                .filter(is_new)
                .and_then(|history| history.blame.last_editor(inst)),
        })
    };
    after
        .insts()
        .filter(|&inst| !after[inst].opcode.is_debug())
        .filter_map(fault)
        .collect()
}

fn complaint(function: &Function, inst: InstId) -> Option<String> {
    let of_operand = |(index, operand)| {
        missing_part(function, operand).or_else(|| wrong_class(function, inst, index, operand))
    };
    let wrong_operand = function[inst].regs().find_map(of_operand);
    wrong_operand
        .or_else(|| unequal_copy(function, inst))
        .or_else(|| constant_bus::complaint(function, inst))
}

fn missing_part(function: &Function, operand: RegOperand) -> Option<String> {
    let (part, class) = (operand.part?, function.class(operand.reg.as_virtual()?)?);
    let name = || function.reg_name(operand.reg);
    class
        .having(Some(part), function.llvm())
        .is_none()
        .then(|| {
            format!(
                "{} is {}, which has no {}.",
                name(),
                class.name(),
                part.name()
            )
        })
}

fn wrong_class(
    function: &Function,
    inst: InstId,
    index: usize,
    operand: RegOperand,
) -> Option<String> {
    let opcode = function[inst].opcode;
    let wanted = function
        .subtarget
        .operand_class(opcode, index)
        .filter(|_| !function[inst].operands[index].is_implicit())?;
    let class = function.class(operand.reg)?;
    if fits(function, operand, class, wanted) {
        return None;
    }
    let slot = opcode.under(function.llvm()).operand_label(index);
    let (name, held) = (function.reg_name(operand.reg), class.name());
    let part = operand
        .part
        .map(|part| format!("{} of ", part.name()))
        .unwrap_or_default();
    Some(format!(
        "{} takes {} as {slot}, but is given {part}{name}, which is {held}.",
        opcode.name(),
        wanted.name()
    ))
}

fn fits(function: &Function, operand: RegOperand, class: Class, wanted: Class) -> bool {
    match operand.reg {
        // These stand for SGPRs that are chosen later.
        Reg::Physical(PhysReg::NONE | reg::PRIVATE_RSRC_REG | reg::SP_REG | reg::FP_REG) => true,
        Reg::Physical(reg) => reg.is_in(wanted, function.llvm()),
        Reg::Virtual(_)
            if class
                .part(operand.part, function.llvm())
                .is_some_and(|read| wanted.includes(read, function.llvm())) =>
        {
            true
        }
        Reg::Virtual(_) => function
            .subtarget
            .widest(class)
            .with_part_in(operand.part, wanted, function.llvm())
            .is_some_and(|fit| fit.includes(class, function.llvm())),
    }
}

/// Copies of lane masks and of 16-bit halves change size on purpose.
fn unequal_copy(function: &Function, inst: InstId) -> Option<String> {
    let copy = Some(&function[inst]).filter(|copy| copy.opcode == Opcode::COPY)?;
    let ends = [copy.reg(1)?, copy.reg(0)?];
    let [from, to] = ends.map(|end| function.named_bits(end).len());
    let is_wrong =
        from != to && from.min(to) >= 32 && ends.iter().any(|end| is_vector(function, end.reg));
    is_wrong.then(|| format!("This copies {from} bits into a register of {to}."))
}
