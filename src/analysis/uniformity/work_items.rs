//! Values that come from the work-item id, and yet are the same in a whole wave, such as `threadIdx.x / 64`.
//!
//! That takes a work-group of whole rows: it has one dimension, or its size in x is a multiple of the wave size. A
//! wave then holds one aligned run of x, and one y and z. Each value is worked out for every x.

use super::{Uniformities, Uniformity};
use crate::exec::special;
use crate::mir::target::{Opcode, OperandName};
use crate::mir::{DefUse, Function, InstId, Operand, Reg, VReg};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The id in x takes this many bits. Where the ids share a register, y and z lie above them.
const ID_BITS: u32 = 10;
/// In instructions. A quotient is a few steps from its id.
const FURTHEST: usize = 12;
const LOW_24: u32 = (1 << 24) - 1;

#[derive(Clone)]
struct Bits {
    /// For each x, with the unknown bits clear.
    known: Rc<[u32]>,
    /// These are the same in all lanes of a wave.
    unknown: u32,
}

impl Bits {
    fn new(unknown: u32, known: impl Fn(usize) -> u32) -> Bits {
        Bits {
            known: (0..1 << ID_BITS).map(known).collect(),
            unknown,
        }
    }

    fn constant(&self) -> Option<u32> {
        let first = self.known[0];
        if self.unknown == 0 && self.known.iter().all(|&other| other == first) {
            Some(first)
        } else {
            None
        }
    }

    fn may_be_set(&self) -> u32 {
        self.known.iter().fold(self.unknown, |all, more| all | more)
    }

    /// For an operation that moves or clears bits, each apart from the others.
    fn rearranged(&self, by: &Bits, operation: fn(u32, u32) -> u32) -> Option<Bits> {
        let by = by.constant()?;
        Some(Bits::new(operation(self.unknown, by), |x| {
            operation(self.known[x], by)
        }))
    }

    fn computed(&self, other: &Bits, operation: fn(u32, u32) -> u32) -> Option<Bits> {
        if self.unknown | other.unknown != 0 {
            return None;
        }
        Some(Bits::new(0, |x| operation(self.known[x], other.known[x])))
    }

    /// A sum or an OR. With no bit in common, the two are the same, and nothing carries.
    fn joined(&self, other: &Bits, operation: fn(u32, u32) -> u32) -> Option<Bits> {
        if self.may_be_set() & other.may_be_set() != 0 {
            return self.computed(other, operation);
        }
        Some(Bits::new(self.unknown | other.unknown, |x| {
            self.known[x] | other.known[x]
        }))
    }

    fn masked(&self, other: &Bits) -> Option<Bits> {
        let and = |bits, mask| bits & mask;
        self.rearranged(other, and)
            .or_else(|| other.rearranged(self, and))
    }
}

pub struct Evaluator<'a> {
    function: &'a Function,
    lists: &'a DefUse,
    in_any_group: &'a Uniformities,
    ids: Vec<(&'a str, Bits)>,
    known: FxHashMap<VReg, Option<Bits>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        function: &'a Function,
        lists: &'a DefUse,
        in_any_group: &'a Uniformities,
    ) -> Evaluator<'a> {
        let [x, y, z] =
            ["workItemIDX", "workItemIDY", "workItemIDZ"].map(|key| special(function, key));
        let others: Vec<_> = y.into_iter().chain(z).map(|id| id.register).collect();
        let mut ids = Vec::new();
        if let Some(x) = x {
            let is_shared = x.mask.is_some() || others.contains(&x.register);
            let above = if is_shared { u32::MAX << ID_BITS } else { 0 };
            ids.push((x.register, Bits::new(above, |x| x as u32)));
        }
        for register in others {
            ids.push((register, Bits::new(u32::MAX, |_| 0)));
        }
        Evaluator {
            function,
            lists,
            in_any_group,
            ids,
            known: FxHashMap::default(),
        }
    }

    pub fn is_same_in_each_wave(&mut self, reg: VReg) -> bool {
        let wave_size = self.function.subtarget.wave_size as usize;
        self.register(reg, FURTHEST).is_some_and(|bits| {
            let mut waves = bits.known.chunks(wave_size);
            waves.all(|wave| wave.iter().all(|&lane| lane == wave[0]))
        })
    }

    fn register(&mut self, reg: VReg, steps: usize) -> Option<Bits> {
        if let Some(known) = self.known.get(&reg) {
            return known.clone();
        }
        let def = self.lists.def(reg)?;
        let mut bits = self.result(def, steps.checked_sub(1)?);
        if self.function[def].result() != Some(reg.into()) {
            bits = None;
        }
        if bits.is_none() && self.in_any_group.of_reg(reg) == Uniformity::Uniform {
            bits = Some(Bits::new(u32::MAX, |_| 0));
        }
        self.known.insert(reg, bits.clone());
        bits
    }

    fn operand(&mut self, inst: InstId, operand: Operand, steps: usize) -> Option<Bits> {
        let read = match operand {
            Operand::Imm(value) => return Some(Bits::new(0, |_| value as u32)),
            Operand::Reg(read) if read.part.is_none() => read,
            _ => return None,
        };
        let function = self.function;
        match read.reg {
            Reg::Virtual(reg) => self.register(reg, steps),
            Reg::Physical(reg) => {
                let (_, bits) = self.ids.iter().find(|(name, _)| *name == reg.name())?;
                let is_as_given = function.block_of(inst) == function.layout.first().copied()
                    && !function
                        .preceding(inst)
                        .any(|earlier| function[earlier].clobbers(reg));
                if is_as_given {
                    Some(bits.clone())
                } else {
                    None
                }
            }
        }
    }

    fn result(&mut self, id: InstId, steps: usize) -> Option<Bits> {
        let function = self.function;
        let inst = &function[id];
        if inst.opcode == Opcode::COPY {
            return self.operand(id, *inst.operands.get(1)?, steps);
        }
        let modifiers = [
            OperandName::CLAMP,
            OperandName::SRC0_MODIFIERS,
            OperandName::SRC1_MODIFIERS,
        ];
        if modifiers
            .into_iter()
            .filter_map(|name| inst.named(name))
            .any(|set| set != Operand::Imm(0))
        {
            return None;
        }
        let names = [OperandName::SRC0, OperandName::SRC1, OperandName::SRC2];
        let mut source = |place: usize| self.operand(id, inst.named(names[place])?, steps);
        let name = function.opcode_name(id);
        let left = u32::wrapping_shl;
        let right = u32::wrapping_shr;
        let sum = u32::wrapping_add;
        let or = |left, right| left | right;
        match name.trim_end_matches("_e32").trim_end_matches("_e64") {
            "S_MOV_B32" | "V_MOV_B32" => source(0),
            "S_LSHL_B32" => source(0)?.rearranged(&source(1)?, left),
            "V_LSHLREV_B32" => source(1)?.rearranged(&source(0)?, left),
            "V_LSHRREV_B32" => source(1)?.rearranged(&source(0)?, right),
            "V_ASHRREV_I32" => source(1)?.rearranged(&source(0)?, |bits, by| {
                (bits as i32).wrapping_shr(by) as u32
            }),
            "V_LSHRREV_B16" => {
                source(1)?.rearranged(&source(0)?, |bits, by| (bits & 0xffff) >> (by & 15))
            }
            "V_AND_B32" => source(0)?.masked(&source(1)?),
            "V_BFE_U32" => {
                let shifted = source(0)?.rearranged(&source(1)?, right)?;
                shifted.rearranged(&source(2)?, |bits, width| {
                    bits & !u32::MAX.wrapping_shl(width)
                })
            }
            "V_OR_B32" => source(0)?.joined(&source(1)?, or),
            "V_ADD_U32" | "V_ADD_CO_U32" => source(0)?.joined(&source(1)?, sum),
            "V_LSHL_OR_B32" => source(0)?
                .rearranged(&source(1)?, left)?
                .joined(&source(2)?, or),
            "V_LSHL_ADD_U32" => source(0)?
                .rearranged(&source(1)?, left)?
                .joined(&source(2)?, sum),
            "V_MUL_LO_U32" => source(0)?.computed(&source(1)?, u32::wrapping_mul),
            "V_MUL_HI_U32" => source(0)?.computed(&source(1)?, high_product),
            "V_MUL_U32_U24" => {
                source(0)?.computed(&source(1)?, |a, b| (a & LOW_24).wrapping_mul(b & LOW_24))
            }
            "V_MUL_HI_U32_U24" => {
                source(0)?.computed(&source(1)?, |a, b| high_product(a & LOW_24, b & LOW_24))
            }
            _ => None,
        }
    }
}

fn high_product(left: u32, right: u32) -> u32 {
    ((u64::from(left) * u64::from(right)) >> 32) as u32
}
