//! Where each register is live, part by part, at any point of the pipeline.
//!
//! Time goes in slots, two to an instruction in the order of the listing. In the first it reads, and in the second it
//! has written. Registers are followed one at a time, up from their uses, so the work is that of the answer.

use super::parts::{Parts, pieces_of};
use crate::mir::target::amdgpu::op;
use crate::mir::{BlockId, Cfg, Function, InstId, Reg, RegFlags, RegOperand};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A stretch of slots in one block, all along which the same parts of a register are live.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub slots: Range<usize>,
    pub parts: Parts,
}

pub struct Liveness {
    /// In the order of the listing.
    pub insts: Vec<InstId>,
    /// A virtual register, or a physical one of 32 bits, with its segments in order.
    ranges: Vec<(Reg, Vec<Segment>)>,
    places: FxHashMap<Reg, usize>,
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let mut liveness = Liveness {
            insts: Vec::new(),
            ranges: Vec::new(),
            places: FxHashMap::default(),
        };
        let mut accesses: Vec<Vec<Access>> = Vec::new();
        let mut blocks = vec![BlockState::default(); function.block_capacity()];
        for &block in &function.layout {
            let first_slot = 2 * liveness.insts.len();
            for inst in function.insts_of(block) {
                let slot = 2 * liveness.insts.len();
                liveness.insts.push(inst);
                for_each_access(function, inst, block, slot, |reg, access| {
                    let place = *liveness.places.entry(reg).or_insert(accesses.len());
                    if place == accesses.len() {
                        liveness.ranges.push((reg, Vec::new()));
                        accesses.push(Vec::new());
                    }
                    accesses[place].push(access);
                });
            }
            blocks[block.index()].slots = first_slot..2 * liveness.insts.len();
        }

        let mut walk = Walk {
            cfg: Cfg::of(function),
            stated_live_ins: stated_live_ins(function),
            blocks,
            reached: Vec::new(),
        };
        for ((reg, segments), accesses) in liveness.ranges.iter_mut().zip(&accesses) {
            *segments = walk.segments(*reg, accesses);
        }
        liveness
    }

    pub fn slot_count(&self) -> usize {
        2 * self.insts.len()
    }

    /// In the order of their first mention.
    pub fn ranges(&self) -> impl Iterator<Item = (Reg, &[Segment])> {
        self.ranges.iter().map(|(reg, range)| (*reg, &range[..]))
    }

    pub fn range(&self, reg: impl Into<Reg>) -> &[Segment] {
        match self.places.get(&reg.into()) {
            Some(&place) => &self.ranges[place].1,
            None => &[],
        }
    }

    pub fn parts_at(&self, reg: Reg, slot: usize) -> Parts {
        let range = self.range(reg);
        match range.get(range.partition_point(|segment| segment.slots.end <= slot)) {
            Some(segment) if segment.slots.contains(&slot) => segment.parts,
            _ => Parts::NONE,
        }
    }
}

#[derive(Clone, Copy)]
struct Access {
    kind: Kind,
    block: BlockId,
    slot: usize,
    parts: Parts,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Read,
    /// By a PHI, at the end of this predecessor.
    ReadOnEdge(BlockId),
    /// `ends` are the parts whose earlier value is lost.
    Write {
        ends: Parts,
    },
}

/// Reads come before writes.
fn for_each_access(
    function: &Function,
    id: InstId,
    block: BlockId,
    slot: usize,
    mut visit: impl FnMut(Reg, Access),
) {
    let inst = &function[id];
    // A bundle's header only repeats the operands of its members.
    if inst.opcode.is_debug() || inst.opcode == op::BUNDLE {
        return;
    }
    let mut note = |operand: RegOperand, slot: usize, kind: &dyn Fn(Parts) -> Kind| {
        for (reg, parts) in pieces_of(function, operand) {
            let kind = kind(parts);
            visit(
                reg,
                Access {
                    kind,
                    block,
                    slot,
                    parts,
                },
            );
        }
    };
    for (index, input) in inst.inputs() {
        if input.has(RegFlags::UNDEF) {
            continue;
        }
        match inst
            .operands
            .get(index + 1)
            .and_then(|next| next.as_block())
        {
            Some(from) if inst.opcode.is_phi() => note(input, slot, &|_| Kind::ReadOnEdge(from)),
            _ => note(input, slot, &|_| Kind::Read),
        }
    }
    for (_, output) in inst.outputs() {
        // Writing part of a register as `undef` starts the life of all of it.
        let starts_life = output.has(RegFlags::UNDEF) && output.reg.is_virtual();
        // An early clobber may not share a register with the inputs, so it is live while they are read.
        let start = slot + usize::from(!output.has(RegFlags::EARLY_CLOBBER));
        note(output, start, &|parts| Kind::Write {
            ends: if starts_life { Parts::ALL } else { parts },
        });
    }
}

/// An instruction may name a whole tuple of which only a part has a value. These lists say which part that is.
fn stated_live_ins(function: &Function) -> FxHashMap<(Reg, BlockId), Parts> {
    let mut stated = FxHashMap::default();
    for &block in &function.layout {
        for &(reg, _) in &function[block].live_ins {
            for (piece, parts) in pieces_of(function, RegOperand::read(reg)) {
                *stated.entry((piece, block)).or_insert(Parts::NONE) |= parts;
            }
        }
    }
    stated
}

/// What a block does with the register that is being followed.
#[derive(Clone, Default)]
struct BlockState {
    slots: Range<usize>,
    is_reached: bool,
    /// The places of its accesses, among those of the register.
    accesses: Range<usize>,
    overwritten: Parts,
    live_in: Parts,
    live_out: Parts,
}

struct Walk {
    cfg: Cfg,
    stated_live_ins: FxHashMap<(Reg, BlockId), Parts>,
    blocks: Vec<BlockState>,
    reached: Vec<BlockId>,
}

impl Walk {
    fn state(&mut self, block: BlockId) -> &mut BlockState {
        let state = &mut self.blocks[block.index()];
        if !std::mem::replace(&mut state.is_reached, true) {
            self.reached.push(block);
        }
        state
    }

    fn segments(&mut self, reg: Reg, accesses: &[Access]) -> Vec<Segment> {
        // A part that is never written has no value to keep.
        let mut valued = if reg.is_virtual() {
            Parts::NONE
        } else {
            Parts::ALL
        };
        let mut read_from_above = Vec::new();
        let mut read_below = Vec::new();
        for (place, access) in accesses.iter().enumerate() {
            let state = self.state(access.block);
            if state.accesses.is_empty() {
                state.accesses.start = place;
            }
            state.accesses.end = place + 1;
            match access.kind {
                Kind::Read => {
                    read_from_above.push((access.block, access.parts - state.overwritten))
                }
                Kind::ReadOnEdge(from) => read_below.push((from, access.parts)),
                Kind::Write { ends } => {
                    state.overwritten |= ends;
                    valued |= access.parts;
                }
            }
        }
        for (block, parts) in read_from_above {
            self.make_live_in(reg, block, parts & valued, &mut read_below);
        }
        while let Some((block, parts)) = read_below.pop() {
            let state = self.state(block);
            state.live_out |= parts & valued;
            let passing = state.live_out - state.overwritten;
            self.make_live_in(reg, block, passing, &mut read_below);
        }

        let mut segments = Vec::new();
        for block in self.reached.drain(..) {
            let state = &mut self.blocks[block.index()];
            state.add_segments(&accesses[state.accesses.clone()], valued, &mut segments);
            *state = BlockState {
                slots: state.slots.clone(),
                ..BlockState::default()
            };
        }
        segments.sort_unstable_by_key(|segment| segment.slots.start);
        segments
    }

    fn make_live_in(
        &mut self,
        reg: Reg,
        block: BlockId,
        mut parts: Parts,
        read_below: &mut Vec<(BlockId, Parts)>,
    ) {
        if !reg.is_virtual() {
            let stated = self.stated_live_ins.get(&(reg, block));
            parts = parts & stated.copied().unwrap_or(Parts::NONE);
        }
        let state = self.state(block);
        let added = parts - state.live_in;
        if added != Parts::NONE {
            state.live_in |= added;
            let predecessors = self.cfg.predecessors(block);
            read_below.extend(predecessors.iter().map(|&earlier| (earlier, added)));
        }
    }
}

impl BlockState {
    /// Walks up the block.
    fn add_segments(&self, accesses: &[Access], valued: Parts, segments: &mut Vec<Segment>) {
        let mut live = self.live_out;
        let mut end = self.slots.end;
        let mut reach_back = |start: usize, parts: Parts| {
            if start < end && parts != Parts::NONE {
                match segments.last_mut() {
                    Some(below)
                        if below.parts == parts
                            && below.slots.start == end
                            && end < self.slots.end =>
                    {
                        below.slots.start = start;
                    }
                    _ => segments.push(Segment {
                        slots: start..end,
                        parts,
                    }),
                }
            }
            end = end.min(start);
        };
        for of_inst in accesses
            .chunk_by(|upper, lower| upper.slot / 2 == lower.slot / 2)
            .rev()
        {
            let reading = of_inst[0].slot / 2 * 2;
            // A result takes its register even if nothing reads it.
            let mut while_writing = live;
            let mut above = live;
            let mut early = Parts::NONE;
            let mut read = Parts::NONE;
            for access in of_inst {
                match access.kind {
                    Kind::Read => read |= access.parts & valued,
                    Kind::ReadOnEdge(_) => {}
                    Kind::Write { ends } => {
                        while_writing |= access.parts;
                        above = above - ends;
                        if access.slot == reading {
                            early |= access.parts;
                        }
                    }
                }
            }
            reach_back(reading + 2, live);
            reach_back(reading + 1, while_writing);
            live = above | read;
            reach_back(reading, live | early);
        }
        reach_back(self.slots.start, live & self.live_in);
    }
}
