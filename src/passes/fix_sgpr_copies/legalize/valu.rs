//! Vector ALU operands. SGPRs and literals share one narrow path into the VALU: the constant bus.

use super::legality::implicit_sgpr;
use crate::mir::target::amdgpu::{class, feature, op, sub};
use crate::mir::target::{Bank, Class, Opcode, OperandName, Relation, Trait};
use crate::mir::{InstId, Operand, Reg, RegFlags, RegOperand};
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, OperandFix};
use crate::passes::record::{Crash, Step, operands};

impl Fixer<'_, '_> {
    /// In the short encodings the first source may be anything, and the second must be a VGPR.
    pub(super) fn legalize_vop2(&mut self, inst: InstId) -> Step {
        let opcode = self.editor[inst].opcode;
        let [Some(first), Some(second)] = [OperandName::SRC0, OperandName::SRC1]
            .map(|name| self.editor[inst].signature().position(name))
        else {
            return Err(Crash::UnexpectedOperand);
        };
        let reads_implicit_sgpr = implicit_sgpr(&self.editor[inst]).is_some();
        if reads_implicit_sgpr
            && self.editor.subtarget.constant_bus_limit(opcode) == 1
            && self.holds(inst, first, Bank::Sgpr)
        {
            self.move_into_vgpr(inst, first, OperandFix::ConstantBus)?;
        }
        if opcode == op::V_WRITELANE_B32 {
            for index in [first, second] {
                if self.holds(inst, index, Bank::Vgpr) {
                    self.read_operand_lane(inst, index)?;
                }
            }
            return Ok(());
        }
        for index in [first, second] {
            if self.holds(inst, index, Bank::Agpr)
                && !self.editor.does(Behaviour::LeavesAgprSources)
            {
                self.move_into_vgpr(inst, index, OperandFix::NeedsVgpr)?;
            }
        }
        match opcode {
            op::V_READLANE_B32 if self.holds(inst, second, Bank::Vgpr) => {
                self.read_operand_lane(inst, second)?
            }
            op::V_FMAC_F32_e32 | op::V_FMAC_F16_e32 => self.put_addend_in_vgpr(inst)?,
            _ => {}
        }

        let left = self.editor.operand(inst, first)?;
        let right = self.editor.operand(inst, second)?;
        if self.editor.fits(opcode, second, right) {
            return Ok(());
        }
        let can_swap = !reads_implicit_sgpr
            && matches!(right, Operand::Reg(_) | Operand::Imm(_))
            && self.editor.fits(opcode, second, left);
        let Some(commuted) = self.commuted(opcode).filter(|_| can_swap) else {
            return self.move_into_vgpr(inst, second, OperandFix::NeedsVgpr);
        };
        self.fix_operand(inst, second, OperandFix::Commuted, |fixer| {
            if commuted != opcode {
                fixer.editor.set_opcode(inst, commuted);
            }
            let only_killed = |read: RegOperand| {
                RegOperand {
                    flags: read.flags & RegFlags::KILLED,
                    ..read
                }
                .into()
            };
            for (index, operand) in [(first, right), (second, left)] {
                fixer.editor.set_operand(
                    inst,
                    index,
                    operand.as_reg().map_or(operand, only_killed),
                );
            }
            Ok(())
        })
    }

    /// The opcode that does the same with its sources swapped, if this CPU has it.
    fn commuted(&self, opcode: Opcode) -> Option<Opcode> {
        let signature = opcode.under(self.editor.llvm());
        match signature.related(Relation::COMMUTED) {
            _ if !signature.is(Trait::COMMUTABLE) => None,
            Some(reversed) if !self.editor.subtarget.can_encode(reversed) => None,
            Some(reversed) => Some(reversed),
            None => Some(opcode),
        }
    }

    /// In the long encoding any source may be scalar, as far as the constant bus reaches.
    pub(super) fn legalize_vop3(&mut self, inst: InstId) -> Step {
        let opcode = self.editor[inst].opcode;
        let names = [OperandName::SRC0, OperandName::SRC1, OperandName::SRC2];
        let sources: Vec<_> = names
            .into_iter()
            .map_while(|name| self.editor[inst].signature().position(name))
            .collect();
        if takes_scalar_lane_selectors(opcode) {
            for &index in sources.iter().skip(1) {
                if self.editor[inst].reg(index).is_some() && !self.holds(inst, index, Bank::Sgpr) {
                    self.read_operand_lane(inst, index)?;
                }
            }
        }

        let mut on_bus = Vec::from_iter(self.sgpr_with_first_claim(inst, &sources));
        let mut room =
            self.editor.subtarget.constant_bus_limit(opcode) as i32 - on_bus.len() as i32;
        let mut may_have_literal = self.editor.subtarget.has(feature::VOP3_LITERAL);
        for &index in &sources {
            match self
                .editor
                .operand(inst, index)?
                .as_reg()
                .map(|read| read.reg)
            {
                None if self.editor.is_literal(inst, index)
                    || self.editor[inst].operands[index].as_imm().is_none() =>
                {
                    if !std::mem::take(&mut may_have_literal) {
                        self.move_into_vgpr(inst, index, OperandFix::Literal)?;
                    } else if room <= 0 {
                        self.move_into_vgpr(inst, index, OperandFix::ConstantBus)?;
                    }
                    // LLVM charges the bus even for a literal that it has just moved off it.
                    room -= 1;
                }
                Some(_) if self.refuses_agprs(inst, index) => {
                    self.move_into_vgpr(inst, index, OperandFix::NeedsVgpr)?
                }
                Some(read) if self.editor.is_in(read, Bank::Sgpr) && !on_bus.contains(&read) => {
                    if room > 0 {
                        on_bus.push(read);
                        room -= 1;
                    } else {
                        self.move_into_vgpr(inst, index, OperandFix::ConstantBus)?;
                    }
                }
                _ => {}
            }
        }

        if matches!(opcode, op::V_FMAC_F32_e64 | op::V_FMAC_F16_e64) {
            self.put_addend_in_vgpr(inst)?;
        }
        for index in sources {
            if self.holds(inst, index, Bank::Sgpr) && self.editor.selects_high_scalar(inst, index) {
                self.move_into_vgpr(inst, index, OperandFix::NeedsVgpr)?;
            }
        }
        Ok(())
    }

    /// Newer versions leave it to the class of the register to keep an AGPR out of such an operand.
    fn refuses_agprs(&self, inst: InstId, index: usize) -> bool {
        let editor = &*self.editor;
        let operand = editor[inst].operands[index];
        let class = operand.as_reg().and_then(|read| editor.class(read.reg));
        !editor.does(Behaviour::LeavesAgprSources)
            && class.is_some_and(Class::has_agprs)
            && !editor.fits(editor[inst].opcode, index, operand)
    }

    /// An SGPR that cannot be moved, or else one that is read twice and so is worth keeping.
    fn sgpr_with_first_claim(&self, inst: InstId, sources: &[usize]) -> Option<Reg> {
        let editor = &*self.editor;
        let reads = || {
            sources
                .iter()
                .filter_map(|&index| Some((index, editor[inst].reg(index)?.reg)))
        };
        let must_be_scalar = |index| {
            editor
                .subtarget
                .operand_class(editor[inst].opcode, index)
                .is_some_and(|class| class.is(Bank::Sgpr))
        };
        let is_repeated = |read| {
            editor.is_in(read, Bank::Sgpr)
                && reads().filter(|&(_, other)| other == read).count() > 1
        };
        let named = reads()
            .find(|&(index, _)| must_be_scalar(index))
            .or_else(|| reads().find(|&(_, read)| is_repeated(read)));
        implicit_sgpr(&editor[inst]).or(named.map(|(_, read)| read))
    }

    /// An FMAC writes its result over its addend.
    fn put_addend_in_vgpr(&mut self, inst: InstId) -> Step {
        match self.editor[inst].signature().position(OperandName::SRC2) {
            Some(addend) if !self.holds(inst, addend, Bank::Vgpr) => {
                self.move_into_vgpr(inst, addend, OperandFix::NeedsVgpr)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn holds(&self, inst: InstId, index: usize, bank: Bank) -> bool {
        self.editor[inst]
            .reg(index)
            .is_some_and(|read| self.editor.is_in(read.reg, bank))
    }

    fn move_into_vgpr(&mut self, inst: InstId, index: usize, why: OperandFix) -> Step {
        self.fix_operand(inst, index, why, |Fixer { editor, .. }| {
            let operand = editor.operand(inst, index)?;
            let wanted = editor
                .subtarget
                .operand_class(editor[inst].opcode, index)
                .ok_or(Crash::UnexpectedOperand)?;
            let at = editor.before(inst)?;
            let vector_class = editor.equivalent(wanted, Bank::Vgpr)?;
            // Such an instruction reads the low half of a scalar twice, and both halves of a vector.
            if wanted.bits() == 128
                && editor[inst].is(Trait::PACKED_64_BIT)
                && !editor.selects_high_scalar(inst, index)
                && let Some(read) = operand.as_reg()
            {
                let low_half = RegOperand::read(read.reg).with_part(sub::SUB0_SUB1);
                let low = editor.compute(
                    at,
                    editor.equivalent(class::SREG_64, Bank::Vgpr)?,
                    op::COPY,
                    operands![low_half],
                );
                let both = operands![low, sub::SUB0_SUB1, low, sub::SUB2_SUB3];
                let vgpr = editor.compute(at, vector_class, op::REG_SEQUENCE, both);
                editor.set_operand(inst, index, vgpr);
                return Ok(());
            }
            let mov = match (operand, wanted.is(Bank::Sgpr), wanted.bits()) {
                (Operand::Reg(_), ..) => op::COPY,
                (_, true, 64) => op::S_MOV_B64,
                (_, true, _) => op::S_MOV_B32,
                (_, false, 64) => op::V_MOV_B64_PSEUDO,
                (_, false, 16) if editor.does(Behaviour::LowersTrue16Halves) => {
                    op::V_MOV_B16_t16_e64
                }
                (_, false, _) => op::V_MOV_B32_e32,
            };
            let vgpr = editor.compute(at, vector_class, mov, vec![operand]);
            editor.set_operand(inst, index, vgpr);
            Ok(())
        })
    }

    /// For a 32-bit operand that must be scalar, and whose value LLVM takes to be the same in every lane.
    pub(super) fn read_operand_lane(&mut self, inst: InstId, index: usize) -> Step {
        self.fix_operand(
            inst,
            index,
            OperandFix::Readfirstlane,
            |Fixer { editor, .. }| {
                let operand = editor.operand(inst, index)?;
                let scalar = editor.compute(
                    editor.before(inst)?,
                    class::SREG_32_XM0,
                    op::V_READFIRSTLANE_B32,
                    vec![operand],
                );
                editor.set_operand(inst, index, scalar);
                Ok(())
            },
        )
    }
}

fn takes_scalar_lane_selectors(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::V_PERMLANE16_B32_e64
            | op::V_PERMLANEX16_B32_e64
            | op::V_PERMLANE_BCAST_B32_e64
            | op::V_PERMLANE_UP_B32_e64
            | op::V_PERMLANE_DOWN_B32_e64
            | op::V_PERMLANE_XOR_B32_e64
            | op::V_PERMLANE_IDX_GEN_B32_e64
    )
}
