//! Follows one bit of a register back through the instructions that only pass it on.

use super::View;
use crate::mir::target::amdgpu::op;
use crate::mir::{Reg, RegOperand};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bit {
    pub reg: Reg,
    pub offset: u32,
}

impl View<'_> {
    /// The bit, then each bit that it was copied from. The bound is for broken input, where copies can form a cycle.
    pub fn lineage(&self, bit: Bit) -> impl Iterator<Item = Bit> {
        std::iter::successors(Some(bit), |&bit| self.copied_from(bit)).take(self.vregs.len() + 1)
    }

    fn copied_from(&self, Bit { reg, offset }: Bit) -> Option<Bit> {
        let def = &self[self.lists.def(reg.as_virtual()?)?];
        def.reg(0).filter(|result| result.part.is_none())?;
        let placed = |index: usize| {
            Some((
                def.reg(index)?,
                def.operands.get(index + 1)?.as_part()?.bits(),
            ))
        };
        let holding = |(input, bits): (RegOperand, Range<u32>)| {
            bits.contains(&offset).then(|| (input, offset - bits.start))
        };
        let (input, within) = match def.opcode {
            op::COPY | op::V_READFIRSTLANE_B32 => (def.reg(1)?, offset),
            op::REG_SEQUENCE => (1..def.operands.len())
                .step_by(2)
                .filter_map(placed)
                .find_map(holding)?,
            op::INSERT_SUBREG => holding(placed(2)?).or(Some((def.reg(1)?, offset)))?,
            _ => return None,
        };
        let bits = self.named_bits(input);
        Some(Bit {
            reg: input.reg,
            offset: bits.start + within,
        })
        .filter(|bit| bits.contains(&bit.offset))
    }
}
