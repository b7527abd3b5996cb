//! Gives a fragment the blocks and edges that its PHIs and branches speak of, so that its loops can be found.

use crate::mir::{BlockId, DefUse, Function, InstId, Position, RegOperand};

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
    let Some((&first, &last)) = function.layout.first().zip(function.layout.last()) else { return };

    let arrivals = arrivals(function);
    let is_target = |block| function.layout.iter().any(|&shown| function.successors(shown).any(|next| next == block));
    // A missing block closes a loop if it brings a value from inside, or is numbered after the PHI's own.
    let is_latch = |block| {
        arrivals.iter().filter(|arrival| arrival.from == block).any(|arrival| {
            arrival.defined_in == Some(arrival.to) || function[block].number > function[arrival.to].number
        })
    };
    let (later, earlier): (Vec<_>, Vec<_>) = missing.iter().partition(|&&block| is_target(block) || is_latch(block));
    let unreached: Vec<_> = later.iter().copied().filter(|&block| !is_target(block)).collect();

    unreached.into_iter().for_each(|latch| connect(function, last, latch));
    if let Some((&entry, others)) = earlier.split_first() {
        others.iter().for_each(|&other| connect(function, entry, other));
        if !arrivals.iter().any(|arrival| arrival.to == first && earlier.contains(&arrival.from)) {
            connect(function, entry, first);
        }
    }
    for arrival in &arrivals {
        if !function[arrival.from].successors.are_stated || missing.contains(&arrival.from) {
            add_edge(function, arrival.from, arrival.to);
        }
    }
    missing.iter().for_each(|&block| function[block].successors.are_stated = true);
    function.layout = [earlier, std::mem::take(&mut function.layout), later].concat();
    function.gaps.missing_blocks = missing;
}

fn connect(function: &mut Function, from: BlockId, to: BlockId) {
    add_edge(function, from, to);
    function[from].successors.are_stated = true;
}

fn add_edge(function: &mut Function, from: BlockId, to: BlockId) {
    if !function.successors(from).any(|known| known == to) {
        function[from].successors.edges.push((to, None));
    }
}

fn arrivals(function: &Function) -> Vec<Arrival> {
    let lists = DefUse::of(function);
    let is_phi = |&inst: &InstId| function.opcode_name(inst).ends_with("PHI");
    let inputs =
        function.insts().filter(is_phi).flat_map(|phi| function[phi].phi_inputs().map(move |input| (phi, input)));
    let arrival = |(phi, (_, input, from)): (InstId, (usize, RegOperand, BlockId))| {
        let defined_in = input.reg.as_virtual().and_then(|reg| function.block_of(lists.def(reg)?));
        Some(Arrival { from, to: function.block_of(phi)?, defined_in })
    };
    inputs.filter_map(arrival).collect()
}

/// Works out which block the unlabelled instructions are in, or else gives them a number that is free.
fn identify(function: &mut Function, unlabelled: BlockId, missing: &mut Vec<BlockId>) {
    let arrivals = arrivals(function);
    let from_missing = || arrivals.iter().filter(|arrival| missing.contains(&arrival.from));
    let by_value = from_missing().find(|arrival| arrival.defined_in == Some(unlabelled));
    let next = function.layout.get(1).copied();
    let by_place = from_missing()
        .filter(|arrival| Some(arrival.to) == next && function[arrival.from].number < function[arrival.to].number)
        .max_by_key(|arrival| function[arrival.from].number);
    let Some(block) = by_value.or(by_place).map(|arrival| arrival.from) else {
        let others = (0..function.block_capacity()).map(BlockId::at).filter(|&block| block != unlabelled);
        function[unlabelled].number = others.map(|block| function[block].number.saturating_add(1)).max().unwrap_or(0);
        return;
    };
    for inst in function.insts_of(unlabelled).collect::<Vec<_>>() {
        function.unlink(inst);
        function.link(inst, Position { block, before: None });
    }
    function[block].successors = std::mem::take(&mut function[unlabelled].successors);
    function[block].live_ins = std::mem::take(&mut function[unlabelled].live_ins);
    function.layout[0] = block;
    missing.retain(|&other| other != block);
}
