//! `invalid-operand`: a register of the wrong class or size, one that is not defined yet, or more than the constant bus carries.

use super::illegal_copies::is_vector;
use super::{Fault, History, View, constant_bus};
use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::target::{Arch, Bank, Class, Opcode, PhysReg};
use crate::mir::{Cfg, Dominators, Function, InstId, Reg, RegOperand};
use std::cell::LazyCell;

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let dominators = LazyCell::new(|| Dominators::of(after, &Cfg::of(after)));
    let fault = |inst: InstId| {
        let Some(message) = complaint(after, inst) else {
            let history = history?;
            return new_oversized_piece(after, history, inst)
                .or_else(|| read_too_early(after, history, &dominators, inst));
        };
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
    let aligned = aligned_later(function, operand, class);
    let mut classes = [class].into_iter().chain(aligned);
    if classes.any(|class| fits(function, operand, class, wanted)) {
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

/// The class that `finalize-isel` gives a tuple, on a CPU that wants tuples aligned. It overlooks some sizes of AGPRs.
fn aligned_later(function: &Function, operand: RegOperand, class: Class) -> Option<Class> {
    let is_overlooked = class.is(Bank::Agpr) && matches!(class.bits(), 224 | 288..=384);
    let is_realigned = class.is(Bank::Vgpr) || class.is(Bank::Agpr) && !is_overlooked;
    if !is_realigned || !operand.reg.is_virtual() || !function.subtarget.aligns_vgprs() {
        return None;
    }
    Class::named(Arch::Amdgpu, &format!("{}_align2", class.name()))
}

fn fits(function: &Function, operand: RegOperand, class: Class, wanted: Class) -> bool {
    // The next pass makes it a lane mask.
    let class = match class {
        class::VREG_1 if wanted.is(Bank::Sgpr) => function.subtarget.lane_mask_class(),
        _ => class,
    };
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

/// Instruction selection makes such pieces too, in code that compiles, so only the pass's own are reported.
fn new_oversized_piece(after: &View, history: &History, inst: InstId) -> Option<Fault> {
    let message = oversized_piece(after, inst)?;
    let was_so = oversized_piece(&history.before, history.trace.origin(inst)).is_some();
    (!was_so).then(|| Fault {
        inst,
        message,
        decision: history.blame.last_editor(inst),
    })
}

/// An SGPR has no halves, so a whole one may fill a 16-bit slot. A VGPR has.
fn oversized_piece(function: &Function, inst: InstId) -> Option<String> {
    let sequence = Some(&function[inst]).filter(|inst| inst.opcode == Opcode::REG_SEQUENCE)?;
    sequence.inputs().find_map(|(index, piece)| {
        let slot = sequence.operands.get(index + 1)?.as_part()?;
        let (given, wanted) = (function.named_bits(piece).len(), slot.bits().len());
        (is_vector(function, piece.reg) && given != wanted).then(|| {
            format!(
                "{} has {given} bits, and fills {}, which has {wanted}. llc's verifier accepts this.",
                function.reg_name(piece.reg),
                slot.name()
            )
        })
    })
}

/// A waterfall loop takes in the instructions of a call's sequence, even one that its own header reads.
fn read_too_early(
    after: &View,
    History { trace, blame, .. }: &History,
    dominators: &LazyCell<Dominators, impl FnOnce() -> Dominators>,
    inst: InstId,
) -> Option<Fault> {
    let is_lane_read = trace.is_inserted(inst) && after[inst].opcode == op::V_READFIRSTLANE_B32;
    let read = after[inst]
        .reg(1)
        .filter(|_| is_lane_read)?
        .reg
        .as_virtual()?;
    let (reader, writer) = (
        after.block_of(inst)?,
        after.block_of(after.lists.def(read)?)?,
    );
    let follows = after.successors(reader).any(|next| next == writer);
    (follows && !dominators.dominates(writer, reader)).then(|| Fault {
        inst,
        message: format!(
            "{} is read here, but is not defined until {}.",
            after.reg_name(read),
            after.block_name(writer)
        ),
        decision: blame.first_editor(inst),
    })
}
