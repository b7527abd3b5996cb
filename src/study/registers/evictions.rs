//! The values that the register allocator spilled, or parked in AGPRs.
//!
//! It splits a live range into new virtual registers, joined by copies. Following those up leads to an instruction that
//! it was given, and so to the value.

use super::stages::Stages;
use super::{Value, View};
use crate::mir::target::{Bank, Opcode};
use crate::mir::{DefUse, Function, InstId, Operand, Reg, RegOperand};
use crate::pipeline::{Moment, Pipeline};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refuge {
    /// A stack slot. It lies in scratch, unless a later pass finds an AGPR that nothing uses.
    Stack,
    Agprs,
    /// SGPRs are spilled to the lanes of a VGPR.
    Lanes,
}

#[derive(Clone)]
pub struct Eviction {
    /// In the stage that the allocator was given. Its `registers` are those that were moved out.
    pub value: Value,
    pub refuge: Refuge,
    /// The registers that are brought back inside loops, summed over the places that do so.
    pub reloads_in_loops: u32,
}

impl AsRef<Value> for Eviction {
    fn as_ref(&self) -> &Value {
        &self.value
    }
}

#[derive(Default)]
struct Tally {
    /// One bit for each 32-bit register of the value.
    parts: u32,
    reloads_in_loops: u32,
}

/// By where each went, and the index of its virtual register.
type Tallies = BTreeMap<(Refuge, usize), (Reg, Tally)>;

pub fn find(pipeline: &Pipeline, stages: &Stages, given: &View) -> Vec<Eviction> {
    let mut tallies = Tallies::new();
    // The rewriter replaces the virtual registers, so the stage before it is the allocator's last word.
    for rewritten in given.focus.stage + 2..pipeline.stages.len() {
        if pipeline.stages[rewritten].rewrites_registers() {
            let allocation = Allocation::at(pipeline, rewritten - 1, given);
            allocation.add_spills(&mut tallies);
            allocation.add_parked(&pipeline.stages[rewritten].parsed(), &mut tallies);
        }
    }
    let roles = given.roles();
    let mut evictions = Vec::new();
    for ((refuge, _), (reg, tally)) in tallies {
        evictions.push(Eviction {
            value: given.value(stages, &roles, reg, tally.parts.count_ones()),
            refuge,
            reloads_in_loops: tally.reloads_in_loops,
        });
    }
    evictions.sort_by_key(|eviction| Reverse(eviction.value.registers));
    evictions
}

struct Allocation<'a> {
    pipeline: &'a Pipeline,
    stage: usize,
    function: Function,
    lists: DefUse,
    given: &'a View,
}

impl<'a> Allocation<'a> {
    fn at(pipeline: &'a Pipeline, stage: usize, given: &'a View) -> Allocation<'a> {
        let function = pipeline.stages[stage].parsed();
        Allocation {
            pipeline,
            stage,
            lists: DefUse::of(&function),
            function,
            given,
        }
    }

    fn spills(&self, ending: &'a str) -> impl Iterator<Item = (InstId, RegOperand, &str)> {
        let function = &self.function;
        function.insts().filter_map(move |inst| {
            let name = function.opcode_name(inst);
            let is_wanted = name.starts_with("SI_SPILL_") && name.ends_with(ending);
            match function[inst].operands[..] {
                [Operand::Reg(value), Operand::Other(slot), ..]
                    if is_wanted && value.reg.is_virtual() =>
                {
                    Some((inst, value, function.text(slot)))
                }
                _ => None,
            }
        })
    }

    fn add_spills(&self, tallies: &mut Tallies) {
        let mut owners = FxHashMap::default();
        for (_, stored, slot) in self.spills("_SAVE") {
            let refuge = if self.function.is_in(stored.reg, Bank::Sgpr) {
                Refuge::Lanes
            } else {
                Refuge::Stack
            };
            if let Some(reg) = self.origin(stored.reg) {
                tally(tallies, refuge, reg).parts |= self.parts(stored);
                owners.insert(slot, (refuge, reg));
            }
        }
        for (inst, loaded, slot) in self.spills("_RESTORE") {
            if let Some(&(refuge, reg)) = owners.get(slot)
                && self.is_in_loop(inst)
            {
                tally(tallies, refuge, reg).reloads_in_loops += self.parts(loaded).count_ones();
            }
        }
    }

    /// A value is parked if a copy that the allocator inserted takes it out of an AGPR again.
    fn add_parked(&self, rewritten: &Function, tallies: &mut Tallies) {
        let stage = self.stage + 1;
        for inst in rewritten
            .insts()
            .filter(|&inst| rewritten[inst].opcode == Opcode::COPY)
        {
            let bank = |index: usize| rewritten.bank(rewritten[inst].reg(index)?.reg);
            if (bank(0), bank(1)) == (Some(Bank::Vgpr), Some(Bank::Agpr))
                && let Some(copy) = self.pipeline[Moment { stage, inst }].parent
                && let Some(input) = self.function[copy].reg(1)
                && let Some(reg) = self.origin(input.reg)
                && !self.given.function.is_in(reg, Bank::Agpr)
            {
                let tally = tally(tallies, Refuge::Agprs, reg);
                tally.parts |= self.parts(input);
                if self.is_in_loop(copy) {
                    tally.reloads_in_loops += self.parts(input).count_ones();
                }
            }
        }
    }

    fn is_in_loop(&self, inst: InstId) -> bool {
        self.pipeline[Moment {
            stage: self.stage,
            inst,
        }]
        .in_loop
        .is_some()
    }

    fn parts(&self, operand: RegOperand) -> u32 {
        let bits = self.function.named_bits(operand);
        (bits.start / 32..bits.end.div_ceil(32).min(32)).fold(0, |parts, part| parts | 1 << part)
    }

    /// The register of the given stage that this one is a piece of.
    fn origin(&self, reg: Reg) -> Option<Reg> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![reg];
        while let Some(reg) = pending.pop() {
            let Some(reg) = reg.as_virtual().filter(|&reg| seen.insert(reg)) else {
                continue;
            };
            for at in self.lists.mentions(reg) {
                let inst = &self.function[at.inst];
                if !inst.reg(at.index()).is_some_and(RegOperand::is_def) {
                    continue;
                }
                let mut past = self.pipeline.past(Moment {
                    stage: self.stage,
                    inst: at.inst,
                });
                if let Some(then) = past.find(|then| then.stage == self.given.focus.stage) {
                    let original = self.given.function[then.inst].reg(at.index())?;
                    return Some(original.reg);
                }
                if inst.opcode == Opcode::COPY {
                    pending.extend(inst.reg(1).map(|input| input.reg));
                } else if let Some(&Operand::Other(slot)) = inst.operands.get(1) {
                    let stores = self
                        .spills("_SAVE")
                        .filter(|store| store.2 == self.function.text(slot));
                    pending.extend(stores.map(|(_, stored, _)| stored.reg));
                }
            }
        }
        None
    }
}

fn tally(tallies: &mut Tallies, refuge: Refuge, reg: Reg) -> &mut Tally {
    let index = reg.as_virtual().map_or(usize::MAX, |reg| reg.index());
    &mut tallies
        .entry((refuge, index))
        .or_insert((reg, Tally::default()))
        .1
}
