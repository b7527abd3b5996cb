use super::target::{Llvm, Opcode, OperandName, PhysReg, Signature, Trait};
use super::{BlockId, Operand, Reg, RegFlags, RegOperand, Text, arena_id};

arena_id!(InstId);

/// What an instruction is. Where it sits is the function's business.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub opcode: Opcode,
    /// That of its function. It decides which operands the opcode has.
    pub llvm: Llvm,
    pub operands: Vec<Operand>,
    /// The opcode as written, when the tables lack it.
    pub unknown_opcode: Text,
    /// Words such as `nuw` and `nofpexcept`.
    pub flags: Text,
    /// Symbols and numbers that follow the operands.
    pub attachments: Text,
    pub debug_location: Text,
    pub memory: Text,
    pub opens_bundle: bool,
    pub closes_bundle: bool,
    /// Where it starts in the parsed text. Inserted instructions take that of their origin.
    pub source_offset: u32,
}

impl Inst {
    pub fn new(opcode: Opcode, llvm: Llvm, operands: Vec<Operand>) -> Inst {
        Inst {
            opcode,
            llvm,
            operands,
            unknown_opcode: Text::EMPTY,
            flags: Text::EMPTY,
            attachments: Text::EMPTY,
            debug_location: Text::EMPTY,
            memory: Text::EMPTY,
            opens_bundle: false,
            closes_bundle: false,
            source_offset: 0,
        }
    }

    #[inline]
    pub fn signature(&self) -> Signature {
        self.opcode.under(self.llvm)
    }

    #[inline]
    pub fn is(&self, wanted: Trait) -> bool {
        self.signature().is(wanted)
    }

    pub fn is_unknown(&self) -> bool {
        !self.unknown_opcode.is_empty()
    }

    pub fn reg(&self, index: usize) -> Option<RegOperand> {
        self.operands.get(index)?.as_reg()
    }

    pub fn named(&self, name: OperandName) -> Option<Operand> {
        self.operands.get(self.signature().position(name)?).copied()
    }

    /// The first explicit result.
    pub fn result(&self) -> Option<Reg> {
        self.reg(0)
            .filter(|first| first.is_def() && !first.has(RegFlags::IMPLICIT))
            .map(|first| first.reg)
    }

    pub fn explicit_count(&self) -> usize {
        let is_extra =
            |operand: &Operand| operand.is_implicit() || matches!(operand, Operand::RegMask(_));
        self.operands
            .iter()
            .position(is_extra)
            .unwrap_or(self.operands.len())
    }

    /// Every register operand, with its index.
    pub fn regs(&self) -> impl Iterator<Item = (usize, RegOperand)> {
        self.operands
            .iter()
            .enumerate()
            .filter_map(|(index, operand)| Some((index, operand.as_reg()?)))
    }

    pub fn inputs(&self) -> impl Iterator<Item = (usize, RegOperand)> {
        self.regs().filter(|(_, operand)| !operand.is_def())
    }

    pub fn outputs(&self) -> impl Iterator<Item = (usize, RegOperand)> {
        self.regs().filter(|(_, operand)| operand.is_def())
    }

    /// Each input of a PHI: its index, the register, and the block that it comes from.
    pub fn phi_inputs(&self) -> impl Iterator<Item = (usize, RegOperand, BlockId)> {
        self.inputs().filter_map(|(index, input)| {
            Some((index, input, self.operands.get(index + 1)?.as_block()?))
        })
    }

    pub fn reads(&self, reg: PhysReg) -> bool {
        self.inputs().any(|(_, input)| input.reg.overlaps(reg))
    }

    pub fn writes(&self, reg: PhysReg) -> bool {
        self.outputs().any(|(_, output)| output.reg.overlaps(reg))
    }

    /// For status registers such as SCC, VCC and EXEC, which no calling convention preserves.
    pub fn clobbers(&self, reg: PhysReg) -> bool {
        self.writes(reg)
            || self
                .operands
                .iter()
                .any(|operand| matches!(operand, Operand::RegMask(_)))
    }
}

/// The operands that an opcode always has after its explicit ones.
pub fn implicit_operands(signature: Signature) -> impl Iterator<Item = Operand> {
    let all = signature
        .implicit_results()
        .map(RegOperand::write)
        .chain(signature.implicit_inputs().map(RegOperand::read));
    all.map(|operand| operand.with(RegFlags::IMPLICIT).into())
}
