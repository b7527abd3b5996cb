//! Where a value passes between two banks that could both have held it. Each such place costs a move.
//!
//! It serves any point of the pipeline, from SSA form to physical registers.

use super::Loops;
use crate::mir::target::{Arch, Bank, Opcode, PhysReg, Trait};
use crate::mir::{BlockId, Cfg, Function, InstId, Mention, Reg, RegOperand};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    pub inst: InstId,
    /// `$noreg` for a constant.
    pub input: Reg,
    pub from: Bank,
    pub to: Bank,
    /// Where the move runs. For a PHI, that is the predecessor.
    pub block: BlockId,
    /// AMDGPU moves 32 bits at a time. On AArch64 it is always one.
    pub moves: u32,
}

impl Crossing {
    /// Such as `AGPR→VGPR`.
    pub fn direction(self) -> String {
        format!("{}→{}", self.from.name(), self.to.name()).to_uppercase()
    }
}

fn are_rivals(from: Bank, to: Bank) -> bool {
    use Bank::*;
    matches!(
        (from, to),
        (Vgpr, Agpr) | (Agpr, Vgpr) | (Gpr, Fpr) | (Fpr, Gpr)
    )
}

/// Whether the instruction only passes values on.
pub fn forwards(function: &Function, inst: InstId) -> bool {
    let opcode = function[inst].opcode;
    opcode.is_phi()
        || matches!(opcode, Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG)
        || opcode.is(Trait::PLAIN_MOVE)
        || function.subtarget.arch == Arch::AArch64 && is_lane_move(opcode)
}

fn is_lane_move(opcode: Opcode) -> bool {
    let starts = ["SMOVvi", "INSvi", "DUPv"];
    starts.iter().any(|start| opcode.name().starts_with(start))
}

/// The inputs of an instruction that only passes values on, each with the block in which it is read.
fn forwarded_inputs(
    function: &Function,
    inst: InstId,
) -> impl Iterator<Item = (RegOperand, BlockId)> {
    let explicit = function[inst].explicit_count();
    let inputs = function[inst]
        .inputs()
        .filter(move |&(index, _)| index < explicit);
    inputs.filter_map(move |(index, input)| {
        Some((input, function.block_reading(Mention::new(inst, index))?))
    })
}

/// The bank in which each register will sit. One that may be in either is taken to stay where its value was.
struct Homes(Vec<Option<Bank>>);

impl Homes {
    fn of(function: &Function, loops: &Loops) -> Homes {
        let mut homes = Homes(function.all_regs().map(|reg| function.bank(reg)).collect());
        let is_open = |&inst: &InstId| {
            function[inst]
                .result()
                .is_some_and(|result| function.is_in(result, Bank::Either))
                && forwards(function, inst)
        };
        let order = Cfg::of(function).reverse_postorder;
        let open: Vec<_> = order
            .iter()
            .flat_map(|&block| function.insts_of(block))
            .filter(is_open)
            .collect();
        // Each sweep carries banks round one more level of back edges.
        let deepest = order
            .iter()
            .map(|&block| loops.depth(block))
            .max()
            .unwrap_or(0);
        // Past SSA form a register has several definitions, and the deepest decides.
        let mut decided_at = vec![0; homes.0.len()];
        for _ in 0..deepest.min(4) + 2 {
            for &inst in &open {
                let placed = forwarded_inputs(function, inst).filter_map(|(input, block)| {
                    Some((homes.bank(function, input.reg)?, loops.depth(block)))
                });
                let hottest = placed
                    .filter(|(bank, _)| matches!(bank, Bank::Vgpr | Bank::Agpr))
                    .max_by_key(|&(_, depth)| depth);
                if let (Some(Reg::Virtual(result)), Some((bank, depth))) =
                    (function[inst].result(), hottest)
                    && depth >= decided_at[result.index()]
                {
                    decided_at[result.index()] = depth;
                    homes.0[result.index()] = Some(bank);
                }
            }
        }
        homes
    }

    fn bank(&self, function: &Function, reg: Reg) -> Option<Bank> {
        reg.as_virtual()
            .map_or_else(|| function.bank(reg), |reg| self.0[reg.index()])
    }
}

/// The crossings that are paid for on every trip of some loop.
pub fn crossings_in_loops(function: &Function, loops: &Loops) -> Vec<Crossing> {
    let homes = Homes::of(function, loops);
    let mut found = Vec::new();
    // A PHI outside the loop reads its input once, on the way out.
    for inst in function.insts().filter(|&inst| loops.holds(function, inst)) {
        found.extend(crossings_at(function, inst, |reg| {
            homes.bank(function, reg)
        }));
    }
    found.retain(|crossing| loops.depth(crossing.block) > 0);
    found
}

fn crossings_at(
    function: &Function,
    inst: InstId,
    bank: impl Fn(Reg) -> Option<Bank>,
) -> Vec<Crossing> {
    if !forwards(function, inst) {
        return Vec::new();
    }
    let Some(to) = function[inst].result().and_then(&bank) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (input, block) in forwarded_inputs(function, inst) {
        if let Some(from) = bank(input.reg)
            && are_rivals(from, to)
        {
            let moves = moves(function, input);
            found.push(Crossing {
                inst,
                input: input.reg,
                from,
                to,
                block,
                moves,
            });
        }
    }
    // Until registers are allocated, such a write may still be folded, hoisted or coalesced.
    if found.is_empty()
        && function[inst]
            .result()
            .is_some_and(|result| !result.is_virtual())
    {
        found.extend(agpr_write(function, inst));
    }
    found
}

/// Only a bank move can write an AGPR, even with a constant, a scalar or another AGPR.
fn agpr_write(function: &Function, inst: InstId) -> Option<Crossing> {
    let result = function[inst].reg(0)?;
    let is_move = function[inst].opcode.is(Trait::PLAIN_MOVE);
    if !is_move || !function.is_in(result.reg, Bank::Agpr) {
        return None;
    }
    let (input, from) = match function[inst].reg(1) {
        Some(input) => (input.reg, function.bank(input.reg)?),
        None => (PhysReg::NONE.into(), Bank::Sgpr),
    };
    let may_be_coalesced = from != Bank::Sgpr && input.is_virtual();
    if input == result.reg || may_be_coalesced {
        return None;
    }
    Some(Crossing {
        inst,
        input,
        from,
        to: Bank::Agpr,
        block: function.block_of(inst)?,
        moves: moves(function, result),
    })
}

/// The bank moves that each instruction stands for, on a trip of its loop.
pub struct BankMoves(FxHashMap<InstId, u32>);

impl BankMoves {
    pub fn of(function: &Function, loops: &Loops) -> BankMoves {
        let mut by_inst = FxHashMap::default();
        for crossing in crossings_in_loops(function, loops) {
            *by_inst.entry(crossing.inst).or_default() += crossing.moves;
        }
        BankMoves(by_inst)
    }

    /// These add up to `bank_moves`.
    pub fn at(&self, inst: InstId) -> u32 {
        self.0.get(&inst).copied().unwrap_or(0)
    }

    /// The moves that its classes or registers leave no way round if it stays, whether or not it is in a loop.
    pub fn forced(function: &Function, inst: InstId) -> u32 {
        let mut crossings = crossings_at(function, inst, |reg| function.bank(reg));
        if crossings.is_empty() {
            crossings.extend(agpr_write(function, inst));
        }
        crossings.iter().map(|crossing| crossing.moves).sum()
    }
}

/// What the loops pay on each trip. A bank move carries 32 bits on AMDGPU, and a whole value on AArch64.
pub fn bank_moves(function: &Function, loops: &Loops) -> u32 {
    let crossings = crossings_in_loops(function, loops);
    crossings.iter().map(|crossing| crossing.moves).sum()
}

fn moves(function: &Function, input: RegOperand) -> u32 {
    if function.subtarget.arch == Arch::Amdgpu {
        function.named_bits(input).len().div_ceil(32).max(1) as u32
    } else {
        1
    }
}
