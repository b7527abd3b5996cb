//! Ways to make a function smaller that leave it well formed.

use super::loadable::insert_undefined;
use crate::mir::target::{Arch, Opcode, PhysReg, Trait};
use crate::mir::{
    BlockId, Cfg, DefUse, Function, Inst, InstId, Operand, Position, Reg, RegFlags, RegName,
    Successors,
};
use rustc_hash::FxHashSet;

fn is_undefined_value(function: &Function, inst: InstId) -> bool {
    function.opcode_name(inst).ends_with("IMPLICIT_DEF")
        && function[inst].result().is_some_and(Reg::is_virtual)
}

fn is_frame_mark(function: &Function, inst: InstId) -> bool {
    function.opcode_name(inst).starts_with("ADJCALLSTACK")
}

/// A call's opening mark stands for the whole call.
pub fn removable(function: &Function) -> Vec<InstId> {
    let mut in_call = false;
    let mut is_removable = |&inst: &InstId| {
        in_call ^= is_frame_mark(function, inst);
        let is_closing_mark = is_frame_mark(function, inst) && !in_call;
        !function[inst].is(Trait::TERMINATOR)
            && !is_undefined_value(function, inst)
            && !is_closing_mark
    };
    function.insts().filter(&mut is_removable).collect()
}

pub fn without(function: &Function, doomed: &[InstId]) -> Function {
    let mut smaller = function.clone();
    for &inst in doomed {
        let is_call = is_frame_mark(function, inst);
        let end = smaller
            .following(inst)
            .position(|later| is_frame_mark(&smaller, later))
            .filter(|_| is_call);
        let call: Vec<_> = smaller
            .following(inst)
            .take(end.map_or(0, |end| end + 1))
            .collect();
        for inst in [inst].into_iter().chain(call) {
            remove(&mut smaller, inst);
        }
    }
    sweep(&mut smaller);
    smaller
}

/// Its virtual results become undefined values, and its physical ones are read as `undef`.
fn remove(function: &mut Function, inst: InstId) {
    let Some(block) = function.block_of(inst) else {
        return;
    };
    let before = function
        .following(inst)
        .find(|&later| !function[later].opcode.is_phi());
    for (_, output) in function[inst].outputs().collect::<Vec<_>>() {
        match output.reg {
            Reg::Virtual(reg) => insert_undefined(function, reg, Position { block, before }),
            Reg::Physical(reg) if !output.has(RegFlags::DEAD) => {
                undefine_readers(function, inst, reg)
            }
            Reg::Physical(_) => {}
        }
    }
    function.unlink(inst);
}

fn undefine_readers(function: &mut Function, writer: InstId, reg: PhysReg) {
    if matches!(reg.name(), "exec" | "exec_lo" | "mode" | "sp") {
        return;
    }
    let mut next = function.next(writer);
    while let Some(later) = next {
        for operand in &mut function[later].operands {
            if let Some(read) = operand
                .as_reg()
                .filter(|read| !read.is_def() && read.reg.overlaps(reg))
            {
                *operand = read.with(RegFlags::UNDEF).without(RegFlags::KILLED).into();
            }
        }
        next = function
            .next(later)
            .filter(|_| !function[later].writes(reg));
    }
}

/// Drops the undefined values and live-ins that nothing reads.
fn sweep(function: &mut Function) {
    let lists = DefUse::of(function);
    let is_unread = |&inst: &InstId| {
        is_undefined_value(function, inst)
            && function[inst].operands[0]
                .as_virtual()
                .is_some_and(|reg| lists.uses(reg).next().is_none())
    };
    for inst in function.insts().filter(is_unread).collect::<Vec<_>>() {
        function.unlink(inst);
    }
    let inputs = function.insts().flat_map(|inst| function[inst].inputs());
    let read: FxHashSet<_> = inputs
        .filter_map(|(_, input)| input.reg.as_physical())
        .collect();
    for block in function.layout.clone() {
        function[block]
            .live_ins
            .retain(|(live, _)| read.iter().any(|reg| reg.overlaps(*live)));
    }
}

fn remove_terminators(function: &mut Function, block: BlockId) {
    let terminators = function
        .insts_of(block)
        .filter(|&inst| function[inst].is(Trait::TERMINATOR));
    for inst in terminators.collect::<Vec<_>>() {
        remove(function, inst);
    }
}

/// The block always goes one way, and whatever that leaves unreachable is dropped.
pub fn with_one_successor(
    function: &Function,
    block: BlockId,
    successor: BlockId,
) -> Option<Function> {
    let jump = match function.subtarget.arch {
        Arch::Amdgpu => "S_BRANCH",
        Arch::AArch64 if function.has_property("selected") => "B",
        Arch::AArch64 => "G_BR",
    };
    let has_choice = function.layout.contains(&block) && function.successors(block).count() > 1;
    let jump = Opcode::named(function.subtarget.arch, jump).filter(|_| has_choice)?;
    let mut smaller = function.clone();
    remove_terminators(&mut smaller, block);
    let jump = smaller.add_inst(Inst::new(jump, function.llvm(), vec![successor.into()]));
    smaller.link(
        jump,
        Position {
            block,
            before: None,
        },
    );
    smaller[block].successors = Successors {
        edges: vec![(successor, None)],
        are_stated: true,
    };

    let reachable: FxHashSet<_> = Cfg::of(&smaller).reverse_postorder.into_iter().collect();
    smaller.layout.retain(|block| reachable.contains(block));
    let cfg = Cfg::of(&smaller);
    for phi in smaller
        .insts()
        .filter(|&inst| smaller[inst].opcode.is_phi())
        .collect::<Vec<_>>()
    {
        let predecessors = cfg.predecessors(smaller.block_of(phi)?);
        let pairs = smaller[phi].operands[1..].chunks(2).filter(|pair| {
            pair.last()
                .and_then(|from| from.as_block())
                .is_some_and(|from| predecessors.contains(&from))
        });
        smaller[phi].operands = smaller[phi].operands[..1]
            .iter()
            .chain(pairs.flatten())
            .copied()
            .collect();
    }
    sweep(&mut smaller);
    Some(smaller)
}

/// Joins a block to the next, if control always passes from the one to the other and in no other way.
pub fn merged_with_next(function: &Function, block: BlockId) -> Option<Function> {
    let next = *function
        .layout
        .iter()
        .skip_while(|&&other| other != block)
        .nth(1)?;
    let is_straight =
        function.successors(block).eq([next]) && Cfg::of(function).predecessors(next) == [block];
    if !is_straight
        || !function[next].live_ins.is_empty()
        || function
            .insts_of(next)
            .any(|inst| function[inst].opcode.is_phi())
    {
        return None;
    }
    let mut smaller = function.clone();
    remove_terminators(&mut smaller, block);
    for inst in function.insts_of(next) {
        smaller.unlink(inst);
        smaller.link(
            inst,
            Position {
                block,
                before: None,
            },
        );
    }
    smaller[block].successors = function[next].successors.clone();
    smaller.layout.retain(|&other| other != next);
    for inst in smaller.insts().collect::<Vec<_>>() {
        for from in smaller[inst]
            .operands
            .iter_mut()
            .filter(|operand| **operand == Operand::Block(next))
        {
            *from = block.into();
        }
    }
    sweep(&mut smaller);
    Some(smaller)
}

/// From 0, in the order of their definitions, and with none listed that is no longer mentioned.
pub fn renumber(function: &mut Function) {
    let outputs = function.insts().flat_map(|inst| function[inst].outputs());
    let defined: Vec<_> = outputs
        .filter_map(|(_, output)| output.reg.as_virtual())
        .collect();
    let mut seen = FxHashSet::default();
    let all = defined
        .into_iter()
        .chain(function.all_regs())
        .filter(|&reg| seen.insert(reg));
    for (number, reg) in (0..).zip(all) {
        function[reg].name = RegName::Number(number);
        function[reg].is_listed = false;
    }
}
