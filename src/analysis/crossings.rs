//! Where a value passes between two banks that could both have held it. Each such place costs a move.

use crate::mir::target::{Arch, Bank, Opcode, Trait};
use crate::mir::{BlockId, Cfg, Function, InstId, Loops, Mention, Reg, RegOperand};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    pub inst: InstId,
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

pub(super) fn forwards(function: &Function, inst: InstId) -> bool {
    let opcode = function[inst].opcode;
    opcode.is_phi()
        || matches!(opcode, Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG)
        || opcode.is(Trait::PLAIN_MOVE)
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
pub struct Homes(Vec<Option<Bank>>);

impl Homes {
    pub fn of(function: &Function, loops: &Loops) -> Homes {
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
        for _ in 0..deepest.min(4) + 2 {
            for &inst in &open {
                let placed = forwarded_inputs(function, inst).filter_map(|(input, block)| {
                    Some((homes.bank(function, input.reg)?, loops.depth(block)))
                });
                let hottest = placed
                    .filter(|(bank, _)| matches!(bank, Bank::Vgpr | Bank::Agpr))
                    .max_by_key(|&(_, depth)| depth);
                if let (Some(Reg::Virtual(result)), Some((bank, _))) =
                    (function[inst].result(), hottest)
                {
                    homes.0[result.index()] = Some(bank);
                }
            }
        }
        homes
    }

    pub fn bank(&self, function: &Function, reg: Reg) -> Option<Bank> {
        reg.as_virtual()
            .map_or_else(|| function.bank(reg), |reg| self.0[reg.index()])
    }
}

/// The crossings that are paid for on every trip of some loop.
pub fn crossings_in_loops(function: &Function, loops: &Loops) -> Vec<Crossing> {
    let homes = Homes::of(function, loops);
    let mut found = Vec::new();
    for inst in function.insts().filter(|&inst| forwards(function, inst)) {
        let Some(to) = function[inst]
            .result()
            .and_then(|result| homes.bank(function, result))
        else {
            continue;
        };
        for (input, block) in
            forwarded_inputs(function, inst).filter(|&(_, block)| loops.depth(block) > 0)
        {
            // A PHI outside the loop reads its input once, on the way out.
            let repeats = loops.holds(function, inst);
            if let Some(from) = homes
                .bank(function, input.reg)
                .filter(|&from| repeats && are_rivals(from, to))
            {
                found.push(Crossing {
                    inst,
                    input: input.reg,
                    from,
                    to,
                    block,
                    moves: moves(function, input),
                });
            }
        }
    }
    found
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
