//! What each live value is for.

use super::parts::pieces_of;
use super::{Liveness, Loops, forwards};
use crate::mir::target::{OperandName, Trait};
use crate::mir::{BlockId, Cfg, Function, InstId, Mention, Reg};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const ADDRESS_OPERANDS: [OperandName; 6] = [
    OperandName::ADDR,
    OperandName::VADDR,
    OperandName::SADDR,
    OperandName::SBASE,
    OperandName::SRSRC,
    OperandName::SOFFSET,
];

/// A value has the first that fits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It only waits for the loop to end.
    NotUsedInLoop,
    /// A matrix instruction's running sum, or its result.
    Accumulator,
    /// What a matrix instruction multiplies.
    Operand,
    /// An address, or something that one is computed from.
    Address,
    LoopInvariant,
    Other,
}

pub struct Roles<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    loops: &'a Loops,
    cfg: Cfg,
    /// Each with its instruction's place in the listing.
    mentions: FxHashMap<Reg, Vec<(usize, Mention)>>,
    /// Of virtual registers, as far as their uses say.
    by_use: FxHashMap<Reg, Role>,
    /// The first slot of each block, and the one after its last.
    block_slots: FxHashMap<BlockId, Range<usize>>,
}

impl<'a> Roles<'a> {
    pub fn of(function: &'a Function, liveness: &'a Liveness, loops: &'a Loops) -> Roles<'a> {
        let mut roles = Roles {
            function,
            liveness,
            loops,
            cfg: Cfg::of(function),
            mentions: FxHashMap::default(),
            by_use: FxHashMap::default(),
            block_slots: FxHashMap::default(),
        };
        let mut seeds = Vec::new();
        let mut place = 0;
        for &block in &function.layout {
            let start = place;
            for inst in function.insts_of(block) {
                for (index, operand) in function[inst]
                    .regs()
                    .filter(|_| !function[inst].opcode.is_debug())
                {
                    let at = Mention::new(inst, index);
                    for (reg, _) in pieces_of(function, operand) {
                        roles.mentions.entry(reg).or_default().push((place, at));
                        seeds.extend(roles.at_operand(at).map(|role| (role, reg)));
                    }
                }
                place += 1;
            }
            roles.block_slots.insert(block, 2 * start..2 * place);
        }
        seeds.sort_by_key(|&(role, _)| role);
        for (role, reg) in seeds {
            roles.spread(role, reg);
        }
        roles
    }

    fn at_operand(&self, at: Mention) -> Option<Role> {
        let inst = &self.function[at.inst];
        let name = inst.signature().operand_name(at.index());
        let opcode = inst.opcode.name();
        if ["V_MFMA", "V_SMFMAC", "V_WMMA", "V_SWMMAC"]
            .iter()
            .any(|start| opcode.starts_with(start))
        {
            return match name {
                OperandName::UNNAMED => None,
                _ if at.index() == 0 || name == OperandName::SRC2 => Some(Role::Accumulator),
                _ => Some(Role::Operand),
            };
        }
        let is_access = inst.is(Trait::LOAD) || inst.is(Trait::STORE);
        if is_access && ADDRESS_OPERANDS.contains(&name) {
            return Some(Role::Address);
        }
        None
    }

    /// A role passes up through copies, an address's through arithmetic too, and an accumulator's down as well.
    fn spread(&mut self, role: Role, first: Reg) {
        let function = self.function;
        let mut pending = vec![first];
        while let Some(reg) = pending.pop() {
            if !reg.is_virtual() || self.by_use.contains_key(&reg) {
                continue;
            }
            self.by_use.insert(reg, role);
            for &(_, at) in self.mentions.get(&reg).into_iter().flatten() {
                let inst = &function[at.inst];
                let is_copy = forwards(function, at.inst);
                if !self.is_write(at) {
                    if is_copy && role == Role::Accumulator {
                        pending.extend(inst.result());
                    }
                } else if is_copy || role == Role::Address && !inst.is(Trait::LOAD) {
                    // A mask only chooses between addresses.
                    let is_select = inst.opcode.name().starts_with("V_CNDMASK");
                    let is_mask = |index| {
                        is_select && inst.signature().operand_name(index) == OperandName::SRC2
                    };
                    let inputs = inst.inputs().filter(|&(index, _)| !is_mask(index));
                    pending.extend(inputs.map(|(_, input)| input.reg));
                }
            }
        }
    }

    fn is_write(&self, at: Mention) -> bool {
        self.function[at.inst]
            .reg(at.index())
            .is_some_and(|operand| operand.is_def())
    }

    /// The value that a register holds at a slot. If it is not live there, it is seen from no loop.
    pub fn value(&self, reg: Reg, slot: usize) -> Usage {
        let mut mentions = self.mentions.get(&reg).cloned().unwrap_or_default();
        // A physical register holds one value after another.
        if !reg.is_virtual() {
            let life = self.life_around(reg, slot);
            mentions.retain(|&(place, at)| {
                let own = 2 * place + usize::from(self.is_write(at));
                life.iter().any(|slots| slots.contains(&own))
            });
        }
        let is_live = self.liveness.parts_at(reg, slot).registers() > 0;
        let around = if is_live { self.loop_at(slot) } else { None };
        let inside = Vec::from_iter(
            mentions
                .iter()
                .filter(|(_, at)| self.is_inside(at.inst, around)),
        );
        let direct = || {
            mentions
                .iter()
                .filter_map(|&(_, at)| self.at_operand(at))
                .min()
        };
        let role = match self.by_use.get(&reg).copied().or_else(direct) {
            _ if around.is_some() && inside.is_empty() => Role::NotUsedInLoop,
            Some(role) => role,
            None if around.is_some() && !inside.iter().any(|(_, at)| self.is_write(*at)) => {
                Role::LoopInvariant
            }
            None => Role::Other,
        };

        // Those before the slot come first, the latest of them leading.
        mentions.sort_by_key(|&(place, _)| (slot / 2).wrapping_sub(place));
        let (writes, reads): (Vec<_>, Vec<_>) =
            mentions.into_iter().partition(|&(_, at)| self.is_write(at));
        Usage {
            role,
            definitions: writes.into_iter().map(|(_, at)| at.inst).collect(),
            readers: reads.into_iter().map(|(_, at)| at.inst).collect(),
        }
    }

    /// The header of the innermost loop there.
    pub fn loop_at(&self, slot: usize) -> Option<BlockId> {
        self.loops.around(self.block_at(slot)?).next()
    }

    fn block_at(&self, slot: usize) -> Option<BlockId> {
        self.function.block_of(*self.liveness.insts.get(slot / 2)?)
    }

    fn is_inside(&self, inst: InstId, header: Option<BlockId>) -> bool {
        let block = self.function.block_of(inst);
        block.is_some_and(|block| self.loops.around(block).any(|own| Some(own) == header))
    }

    /// The segments that join the one at the slot, within its block or along edges.
    fn life_around(&self, reg: Reg, slot: usize) -> Vec<Range<usize>> {
        let range = self.liveness.range(reg);
        let mut seen = FxHashSet::default();
        let mut pending = vec![slot];
        while let Some(slot) = pending.pop() {
            let place = range.partition_point(|segment| segment.slots.end <= slot);
            let Some(segment) = range
                .get(place)
                .filter(|segment| segment.slots.contains(&slot))
            else {
                continue;
            };
            let Some(block) = self.block_at(slot) else {
                continue;
            };
            if !seen.insert(place) {
                continue;
            }
            let slots_of =
                |block: BlockId| self.block_slots.get(&block).cloned().unwrap_or_default();
            if segment.slots.start == slots_of(block).start {
                let earlier = self.cfg.predecessors(block).iter();
                pending.extend(earlier.filter_map(|&earlier| slots_of(earlier).last()));
            }
            if segment.slots.end == slots_of(block).end {
                pending.extend(
                    self.function
                        .successors(block)
                        .map(|next| slots_of(next).start),
                );
            }
        }
        seen.into_iter()
            .map(|place| range[place].slots.clone())
            .collect()
    }
}

pub struct Usage {
    pub role: Role,
    /// The nearest above the slot is first.
    pub definitions: Vec<InstId>,
    pub readers: Vec<InstId>,
}
