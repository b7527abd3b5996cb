//! One generic instruction, with what decoding asks of it.

use super::super::alu::Type;
use super::super::launch::Interface;
use super::super::memory::Space;
use super::super::opaque::may_store;
use super::super::product::Multiplications;
use super::super::registers::Layout;
use super::super::run::Caution;
use super::super::word::{Channel, Word};
use super::machine::Action;
use super::objects::LdsObjects;
use super::promises::Promises;
use super::register::{Kind, Register};
use super::{access, buffer, cross_lane, float, integer, intrinsics, moves, pointer};
use crate::mir::{DefUse, Function, Inst, InstId, Operand};

/// What the functions of a program share.
pub struct Surroundings<'a> {
    pub functions: &'a [&'a Function],
    pub ir: &'a str,
    pub flags: &'a [String],
    pub interface: &'a Interface,
    pub lds: &'a LdsObjects,
    pub multiplications: Multiplications,
}

pub struct Decoder<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub layout: &'a Layout<'a>,
    pub promises: &'a Promises,
    pub function: &'a Function,
    pub uses: &'a DefUse,
    pub id: InstId,
    pub inst: &'a Inst,
    /// The intrinsic's, or else the opcode's.
    pub name: &'a str,
    /// The virtual registers, in order.
    pub results: Vec<Register>,
    pub inputs: Vec<Register>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        surroundings: &'a Surroundings<'a>,
        layout: &'a Layout<'a>,
        promises: &'a Promises,
        uses: &'a DefUse,
        registers: &[Register],
        id: InstId,
    ) -> Decoder<'a> {
        let function = layout.function;
        let inst = &function[id];
        let register = |(_, operand): (usize, crate::mir::RegOperand)| {
            Some(registers[operand.reg.as_virtual()?.index()])
        };
        let mut decoder = Decoder {
            surroundings,
            layout,
            promises,
            function,
            uses,
            id,
            inst,
            name: function.opcode_name(id),
            results: inst.outputs().filter_map(register).collect(),
            inputs: inst.inputs().filter_map(register).collect(),
        };
        if let Some(intrinsic) = decoder.call_like("intrinsic") {
            decoder.name = intrinsic.trim_start_matches('@');
        }
        decoder
    }

    /// The only one.
    pub fn result(&self) -> Option<Register> {
        match self.results[..] {
            [result] => Some(result),
            _ => None,
        }
    }

    pub fn is_result_used(&self) -> bool {
        let mut results = self
            .inst
            .outputs()
            .filter_map(|(_, output)| output.reg.as_virtual());
        results.any(|reg| self.uses.uses(reg).next().is_some())
    }

    /// Counting only the immediates.
    pub fn immediate(&self, index: usize) -> Option<i64> {
        self.inst
            .operands
            .iter()
            .filter_map(|operand| operand.as_imm())
            .nth(index)
    }

    fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let function = self.function;
        self.inst
            .operands
            .iter()
            .filter_map(move |operand| match *operand {
                Operand::Other(text) => Some(function.text(text)),
                _ => None,
            })
    }

    /// Counting only the operands that are kept as text.
    pub fn text(&self, index: usize) -> Option<&'a str> {
        self.texts().nth(index)
    }

    /// What stands in the parentheses of an operand such as `intpred(eq)`.
    pub fn call_like(&self, name: &str) -> Option<&'a str> {
        self.texts().find_map(|text| {
            text.strip_prefix(name)?
                .strip_prefix('(')?
                .strip_suffix(')')
        })
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.function
            .text(self.inst.flags)
            .split(' ')
            .any(|own| own == flag)
    }

    pub fn memory_operands(&self) -> &'a str {
        self.function.text(self.inst.memory)
    }

    /// The name of an AMDGPU intrinsic, without `llvm.amdgcn.`.
    pub fn intrinsic(&self) -> Option<&'a str> {
        self.name.strip_prefix("llvm.amdgcn.")
    }

    /// Of a register that the instruction takes for a float.
    pub fn format(&self, register: Register) -> Option<Type> {
        match (register.kind, register.bits) {
            (Kind::Float(format), _) => Some(format),
            (Kind::Bits, 16) if self.promises.may_hide_bfloat => None,
            (Kind::Bits, 16 | 32 | 64) => Some(Type::Float(register.bits)),
            _ => None,
        }
    }

    pub fn action(&self) -> Action {
        let families = [
            moves::decode,
            integer::decode,
            float::decode,
            pointer::decode,
            access::decode,
            buffer::decode,
            cross_lane::decode,
            intrinsics::decode,
        ];
        let known = families.iter().find_map(|decode| decode(self));
        known.unwrap_or_else(|| self.opaque())
    }

    /// An instruction with no meaning here gives opaque results, and spoils what it may write.
    fn opaque(&self) -> Action {
        let results = self.results.clone();
        let outputs = self
            .inst
            .outputs()
            .filter_map(|(_, output)| output.reg.as_physical());
        let physical: Vec<_> = outputs
            .filter_map(|reg| self.layout.named(reg.name()))
            .collect();
        let spoils = self.may_write();
        Box::new(move |machine| {
            let unknown = Channel::Same(Word::known(0).opaque_if(true));
            for &result in &results {
                machine.write(result, std::iter::repeat(unknown.clone()));
            }
            for &place in &physical {
                for index in 0..place.channels() {
                    machine
                        .wave
                        .write_lanes(place, index, machine.lanes(), unknown.clone());
                }
            }
            machine.wave.caution(Caution::OpaqueInstruction);
            if spoils {
                machine.wave.caution(Caution::UnknownStore);
                for space in [Space::Global, Space::Lds, Space::Scratch] {
                    machine.memory.spoil(space);
                }
            }
            Ok(())
        })
    }

    fn may_write(&self) -> bool {
        const SENDERS: [&str; 4] = ["exp", "s.sendmsg", "s.mem", "s.getreg"];
        let memory = self.memory_operands();
        if !memory.is_empty() {
            return memory.contains("store ");
        }
        if self.name.starts_with("INLINEASM") {
            return may_store(self.function, self.inst);
        }
        let only_sends = self
            .intrinsic()
            .is_some_and(|name| SENDERS.iter().any(|start| name.starts_with(start)));
        let opcode = self.inst.opcode.name();
        !only_sends
            && (opcode.ends_with("_W_SIDE_EFFECTS")
                || opcode.contains("CALL")
                || self.results.is_empty())
    }
}
