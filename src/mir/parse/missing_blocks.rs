//! Gives a fragment the blocks and edges that its PHIs and branches speak of, so that its loops can be found.

use crate::mir::{BlockId, DefUse, Function, InstId, Position, RegOperand};
use rustc_hash::FxHashSet;

/// A PHI's claim that control passes from one block to another.
#[derive(Clone, Copy)]
struct Arrival {
    from: BlockId,
    to: BlockId,
    /// Where the incoming value is defined, if that is shown.
    defined_in: Option<BlockId>,
}

/// `unlabelled` holds the instructions that came before the first label.
pub fn supply(function: &mut Function, mut missing: Vec<BlockId>, unlabelled: Option<BlockId>) {
    missing.sort_by_key(|&block| function[block].number);
    if let Some(block) = unlabelled {
        identify(function, block, &mut missing);
    }
    super::body::infer_successors(function);
    let Some((&first, &last)) = function.layout.first().zip(function.layout.last()) else {
        return;
    };

    let arrivals = arrivals(function);
    let edges = |&from: &BlockId| function.successors(from).map(move |to| (from, to));
    let mut edges: FxHashSet<_> = function.layout.iter().flat_map(edges).collect();
    let targets: FxHashSet<_> = edges.iter().map(|&(_, to)| to).collect();
    // A missing block closes a loop if it brings a value from inside, or is numbered after the PHI's own.
    let closes_loop = |&&Arrival {
                           from,
                           to,
                           defined_in,
                       }: &&Arrival| {
        defined_in == Some(to) || function[from].number > function[to].number
    };
    let latches: FxHashSet<_> = arrivals
        .iter()
        .filter(closes_loop)
        .map(|arrival| arrival.from)
        .collect();
    let (later, earlier): (Vec<_>, Vec<_>) = missing
        .iter()
        .partition(|&block| targets.contains(block) || latches.contains(block));

    let mut made_up: Vec<_> = later
        .iter()
        .filter(|&block| !targets.contains(block))
        .map(|&latch| (last, latch))
        .collect();
    if let Some((&entry, others)) = earlier.split_first() {
        made_up.extend(others.iter().map(|&other| (entry, other)));
        let into_first: FxHashSet<_> = arrivals
            .iter()
            .filter(|arrival| arrival.to == first)
            .map(|arrival| arrival.from)
            .collect();
        if !earlier.iter().any(|block| into_first.contains(block)) {
            made_up.push((entry, first));
        }
    }
    for &(from, _) in made_up.iter() {
        function[from].successors.are_stated = true;
    }
    let is_missing: FxHashSet<_> = missing.iter().copied().collect();
    let is_open = |&(from, _): &(BlockId, BlockId)| {
        !function[from].successors.are_stated || is_missing.contains(&from)
    };
    made_up.extend(
        arrivals
            .iter()
            .map(|arrival| (arrival.from, arrival.to))
            .filter(is_open),
    );
    for (from, to) in made_up.into_iter().filter(|&edge| edges.insert(edge)) {
        function[from].successors.edges.push((to, None));
    }
    for &block in missing.iter() {
        function[block].successors.are_stated = true;
    }
    function.layout = [earlier, std::mem::take(&mut function.layout), later].concat();
    function.gaps.missing_blocks = missing;
}

fn arrivals(function: &Function) -> Vec<Arrival> {
    let lists = DefUse::of(function);
    let is_phi = |&inst: &InstId| function[inst].opcode.is_phi();
    let inputs = function
        .insts()
        .filter(is_phi)
        .flat_map(|phi| function[phi].phi_inputs().map(move |input| (phi, input)));
    let arrival = |(phi, (_, input, from)): (InstId, (usize, RegOperand, BlockId))| {
        let defined_in = input
            .reg
            .as_virtual()
            .and_then(|reg| function.block_of(lists.def(reg)?));
        Some(Arrival {
            from,
            to: function.block_of(phi)?,
            defined_in,
        })
    };
    inputs.filter_map(arrival).collect()
}

/// Works out which block the unlabelled instructions are in, or else gives them a number that is free.
fn identify(function: &mut Function, unlabelled: BlockId, missing: &mut Vec<BlockId>) {
    let arrivals = arrivals(function);
    let is_missing: FxHashSet<_> = missing.iter().copied().collect();
    let from_missing = || {
        arrivals
            .iter()
            .filter(|arrival| is_missing.contains(&arrival.from))
    };
    let by_value = from_missing().find(|arrival| arrival.defined_in == Some(unlabelled));
    let next = function.layout.get(1).copied();
    let by_place = from_missing()
        .filter(|arrival| {
            Some(arrival.to) == next && function[arrival.from].number < function[arrival.to].number
        })
        .max_by_key(|arrival| function[arrival.from].number);
    let Some(block) = by_value.or(by_place).map(|arrival| arrival.from) else {
        let others = (0..function.block_capacity())
            .map(BlockId::at)
            .filter(|&block| block != unlabelled);
        function[unlabelled].number = others
            .map(|block| function[block].number.saturating_add(1))
            .max()
            .unwrap_or(0);
        return;
    };
    for inst in function.insts_of(unlabelled).collect::<Vec<_>>() {
        function.unlink(inst);
        function.link(
            inst,
            Position {
                block,
                before: None,
            },
        );
    }
    function[block].successors = std::mem::take(&mut function[unlabelled].successors);
    function[block].live_ins = std::mem::take(&mut function[unlabelled].live_ins);
    function.layout[0] = block;
    missing.retain(|&other| other != block);
}
