//! A vector instruction gets its SGPRs and literals over the constant bus, which carries only one or two.

use crate::mir::target::amdgpu::{class, feature, op, reg};
use crate::mir::target::{Bank, OperandName, Trait};
use crate::mir::{Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand};

pub fn complaint(function: &Function, id: InstId) -> Option<String> {
    let inst = Some(&function[id]).filter(|inst| inst.is(Trait::VALU))?;
    // Instruction selection leaves these for finalize-isel, which moves the SGPR to a VGPR.
    if matches!(
        inst.opcode,
        op::V_ADDC_U32_e32 | op::V_SUBB_U32_e32 | op::V_SUBBREV_U32_e32
    ) {
        return None;
    }
    let mut reads: Vec<Operand> = Vec::new();
    for read in sources(function, inst).chain(implied_sgpr(inst)) {
        let is_same = |known: &Operand| match (known.as_reg(), read.as_reg()) {
            (Some(known), Some(read)) => {
                known.reg == read.reg
                    || read
                        .reg
                        .as_physical()
                        .is_some_and(|reg| known.reg.overlaps(reg))
            }
            _ => *known == read,
        };
        // V_WRITELANE_B32 gets M0 by another path.
        let is_free = inst.opcode == op::V_WRITELANE_B32
            && read.as_reg().is_some_and(|read| read.reg == reg::M0.into());
        if !is_free && !reads.iter().any(is_same) {
            reads.push(read);
        }
    }
    let (name, limit) = (
        inst.opcode.name(),
        function.subtarget.constant_bus_limit(inst.opcode) as usize,
    );
    let literals = reads.iter().filter(|read| read.as_imm().is_some()).count();
    let most_literals =
        usize::from(!inst.is(Trait::VOP3) || function.subtarget.has(feature::VOP3_LITERAL));
    if reads.len() > limit {
        let listed: Vec<_> = reads
            .iter()
            .map(|&read| function.operand_text(read))
            .collect();
        Some(format!(
            "{name} reads {} over the constant bus, which carries {limit} on this CPU.",
            listed.join(" and ")
        ))
    } else {
        (literals > most_literals).then(|| {
            format!("{name} has room for {most_literals} literals on this CPU, but has {literals}.")
        })
    }
}

/// The sources that are SGPRs, or numbers that the instruction cannot encode for free.
fn sources<'a>(function: &'a Function, inst: &'a Inst) -> impl Iterator<Item = Operand> + 'a {
    let named = inst.signature().slots().zip(&inst.operands);
    let sources = named.filter(|(slot, _)| {
        matches!(
            slot.name(),
            OperandName::SRC0 | OperandName::SRC1 | OperandName::SRC2
        )
    });
    sources.filter_map(|(slot, &source)| match source {
        Operand::Reg(read) => {
            is_sgpr(function, read.reg).then(|| RegOperand::read(read.reg).into())
        }
        Operand::Imm(value) => (!function
            .subtarget
            .is_inline_constant(value, slot.free_constants()))
        .then_some(source),
        _ => None,
    })
}

fn is_sgpr(function: &Function, read: Reg) -> bool {
    match read {
        Reg::Virtual(_) => function.is_in(read, Bank::Sgpr),
        Reg::Physical(reg::SGPR_NULL | reg::SGPR_NULL64) => false,
        Reg::Physical(reg) => {
            reg.is_in(class::SREG_32, function.llvm()) || reg.is_in(class::SREG_64, function.llvm())
        }
    }
}

fn implied_sgpr(inst: &Inst) -> Option<Operand> {
    let implied = inst
        .inputs()
        .filter(|(_, read)| read.has(RegFlags::IMPLICIT));
    let mut physical = implied.filter_map(|(_, read)| read.reg.as_physical());
    physical
        .find(|&read| {
            [reg::VCC, reg::M0, reg::FLAT_SCR]
                .into_iter()
                .any(|bus| read.overlaps(bus))
        })
        .map(Operand::from)
}
