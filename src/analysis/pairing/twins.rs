//! Which instruction, register and block of one run is which in the other.

use crate::analysis::{PerSide, Side};
use crate::mir::{BlockId, Constraint, Function, InstId, Operand, Reg, RegName, VReg};
use crate::passes::{Anchor, Edit};
use rustc_hash::FxHashMap;
use similar::{Algorithm, capture_diff_slices_deadline};
use std::hash::Hash;
use std::time::{Duration, Instant};

/// After this, a diff settles for fewer pairs.
const LONGEST_DIFF: Duration = Duration::from_secs(2);

/// A pairing of some of the left run's ids with some of the right run's.
pub struct Links<T>(PerSide<FxHashMap<T, T>>);

impl<T> Default for Links<T> {
    fn default() -> Self {
        Links(PerSide::default())
    }
}

impl<T: Copy + Eq + Hash> Links<T> {
    pub fn get(&self, side: Side, item: T) -> Option<T> {
        self.0[side].get(&item).copied()
    }

    pub fn link(&mut self, left: T, right: T) {
        self.0.left.insert(left, right);
        self.0.right.insert(right, left);
    }

    fn link_if_free(&mut self, pair: PerSide<Option<T>>) {
        if let (Some(left), Some(right)) = (pair.left, pair.right)
            && self.get(Side::Left, left).is_none()
            && self.get(Side::Right, right).is_none()
        {
            self.link(left, right);
        }
    }

    fn are_twins(&self, left: T, right: T) -> bool {
        self.get(Side::Left, left) == Some(right)
    }

    /// Lists of one length pair in order. Otherwise each item takes the next one that is like it.
    fn align(&mut self, lists: PerSide<Vec<T>>, is_like: impl Fn(T, T) -> bool) {
        let is_even = lists.left.len() == lists.right.len();
        let mut rest = lists.right.as_slice();
        for left in lists.left {
            if let Some(place) = rest
                .iter()
                .position(|&right| is_even || is_like(left, right))
            {
                self.link(left, rest[place]);
                rest = &rest[place + 1..];
            }
        }
    }

    /// Pairs the items that have one key, in order where several share it.
    fn by_key<K: Eq + Hash>(lists: PerSide<Vec<(K, T)>>) -> Links<T> {
        let mut links = Links::default();
        // Two parses of one text nearly always agree throughout.
        let mut pairs = lists.left.iter().zip(&lists.right);
        if lists.left.len() == lists.right.len() && pairs.all(|(left, right)| left.0 == right.0) {
            for (left, right) in lists.left.iter().zip(&lists.right) {
                links.link(left.1, right.1);
            }
            return links;
        }
        let mut waiting: FxHashMap<K, Vec<T>> = FxHashMap::default();
        for (key, right) in lists.right.into_iter().rev() {
            waiting.entry(key).or_default().push(right);
        }
        for (key, left) in lists.left {
            if let Some(right) = waiting.get_mut(&key).and_then(Vec::pop) {
                links.link(left, right);
            }
        }
        links
    }
}

/// Each side's function before its first edit. What a run adds later is in the arenas, as it was first made.
pub type Starts<'a> = PerSide<&'a Function>;

pub struct Twins {
    pub insts: Links<InstId>,
    pub regs: Links<VReg>,
    pub blocks: Links<BlockId>,
}

impl Twins {
    /// Pairs the inputs by their place in the text, so they need not come from one parse.
    pub fn of_inputs(starts: Starts, edits: PerSide<&[Edit]>) -> Twins {
        let insts = starts.map(|function| {
            let placed = function
                .insts()
                .map(|inst| (function[inst].source_offset, inst));
            placed.collect()
        });
        let blocks = starts.map(|function| {
            let numbered = function
                .layout
                .iter()
                .map(|&block| (function[block].number, block));
            numbered.collect()
        });
        let regs = PerSide::from_fn(|side| {
            let function = starts[side];
            let first_added = edits[side].iter().find_map(added_reg);
            let of_input = function
                .all_regs()
                .take_while(|&reg| Some(reg) != first_added);
            of_input.map(|reg| (name_of(function, reg), reg)).collect()
        });
        Twins {
            insts: Links::by_key(insts),
            regs: Links::by_key(regs),
            blocks: Links::by_key(blocks),
        }
    }

    /// Pairs instructions as a diff of their opcodes does, and then their blocks and their results.
    pub fn of_different_inputs(starts: Starts) -> Twins {
        let insts: PerSide<Vec<_>> = starts.map(|function| function.insts().collect());
        let opcodes: PerSide<Vec<_>> = PerSide::from_fn(|side| {
            let names = insts[side].iter();
            names.map(|&inst| starts[side].opcode_name(inst)).collect()
        });
        let deadline = Some(Instant::now() + LONGEST_DIFF);
        let diff =
            capture_diff_slices_deadline(Algorithm::Myers, &opcodes.left, &opcodes.right, deadline);
        let mut twins = Twins {
            insts: Links::default(),
            regs: Links::default(),
            blocks: Links::default(),
        };
        for stretch in diff {
            let (lefts, rights) = (stretch.old_range(), stretch.new_range());
            // As many in the same place are the same instructions in another form.
            if lefts.len() == rights.len() {
                for (&left, &right) in insts.left[lefts].iter().zip(&insts.right[rights]) {
                    twins.link_with_surroundings(starts, PerSide::new(left, right));
                }
            }
        }
        twins
    }

    fn link_with_surroundings(&mut self, starts: Starts, insts: PerSide<InstId>) {
        self.insts.link(insts.left, insts.right);
        let blocks = PerSide::from_fn(|side| starts[side].block_of(insts[side]));
        self.blocks.link_if_free(blocks);
        let results = PerSide::from_fn(|side| starts[side][insts[side]].result()?.as_virtual());
        self.regs.link_if_free(results);
    }

    /// Pairs what two twin decisions add.
    pub fn add(&mut self, starts: Starts, edits: PerSide<&[&Edit]>) {
        let insts = edits.map(|edits| edits.iter().filter_map(|edit| edit.inserted()).collect());
        self.insts.align(insts, |left, right| {
            starts.left[left].opcode == starts.right[right].opcode
        });
        let regs = edits.map(|edits| edits.iter().copied().filter_map(added_reg).collect());
        self.regs.align(regs, |left, right| {
            is_same_class(
                starts,
                starts.left[left].constraint,
                starts.right[right].constraint,
            )
        });
        let blocks = edits.map(|edits| edits.iter().copied().filter_map(added_block).collect());
        self.blocks.align(blocks, |_, _| true);
    }

    /// What the right run calls a subject of the left run.
    pub fn anchor(&self, left: Anchor) -> Option<Anchor> {
        match left {
            Anchor::Function => Some(Anchor::Function),
            Anchor::Result(reg) => self.regs.get(Side::Left, reg).map(Anchor::Result),
            Anchor::Inst(inst) => self.insts.get(Side::Left, inst).map(Anchor::Inst),
        }
    }

    pub fn is_same_edit(&self, starts: Starts, left: &Edit, right: &Edit) -> bool {
        if let (Some(left), Some(right)) = (left.inst(), right.inst())
            && !self.insts.are_twins(left, right)
        {
            return false;
        }
        match (left, right) {
            (
                &Edit::Insert { inst: left, at },
                &Edit::Insert {
                    inst: right,
                    at: right_at,
                },
            ) => {
                self.blocks.are_twins(at.block, right_at.block)
                    && self.is_same_inst(starts, left, right)
            }
            (Edit::Move { to: left, .. }, Edit::Move { to: right, .. }) => {
                self.blocks.are_twins(left.block, right.block)
            }
            (Edit::Opcode { new: left, .. }, Edit::Opcode { new: right, .. }) => left == right,
            (&Edit::Operand { new: left, .. }, &Edit::Operand { new: right, .. })
            | (
                &Edit::InsertOperand { operand: left, .. },
                &Edit::InsertOperand { operand: right, .. },
            ) => self.is_same_operand(starts, left, right),
            (&Edit::AddReg { reg: left, .. }, &Edit::AddReg { reg: right, .. }) => is_same_class(
                starts,
                starts.left[left].constraint,
                starts.right[right].constraint,
            ),
            (
                &Edit::Constrain { reg, new: left, .. },
                &Edit::Constrain {
                    reg: right_reg,
                    new: right,
                    ..
                },
            ) => self.regs.are_twins(reg, right_reg) && is_same_class(starts, left, right),
            _ => std::mem::discriminant(left) == std::mem::discriminant(right),
        }
    }

    fn is_same_inst(&self, starts: Starts, left: InstId, right: InstId) -> bool {
        let left = &starts.left[left];
        let right = &starts.right[right];
        let mut operands = left.operands.iter().zip(&right.operands);
        left.opcode == right.opcode
            && left.operands.len() == right.operands.len()
            && operands.all(|(&left, &right)| self.is_same_operand(starts, left, right))
    }

    fn is_same_operand(&self, starts: Starts, left: Operand, right: Operand) -> bool {
        match (left, right) {
            (Operand::Reg(left), Operand::Reg(right)) => {
                let is_same_reg = match (left.reg, right.reg) {
                    (Reg::Virtual(left), Reg::Virtual(right)) => self.regs.are_twins(left, right),
                    (left, right) => left == right,
                };
                is_same_reg && left.part == right.part && left.flags == right.flags
            }
            (Operand::Block(left), Operand::Block(right)) => self.blocks.are_twins(left, right),
            (Operand::Other(left), Operand::Other(right))
            | (Operand::RegMask(left), Operand::RegMask(right)) => {
                starts.left.text(left) == starts.right.text(right)
            }
            _ => left == right,
        }
    }
}

fn is_same_class(starts: Starts, left: Constraint, right: Constraint) -> bool {
    starts.left.constraint_name(left) == starts.right.constraint_name(right)
}

/// `%7` and `%sum`, without the cost of printing them.
#[derive(PartialEq, Eq, Hash)]
enum Name<'a> {
    Number(u32),
    Word(&'a str),
}

fn name_of(function: &Function, reg: VReg) -> Name<'_> {
    match function[reg].name {
        RegName::Number(number) => Name::Number(number),
        RegName::Word(word) => Name::Word(function.text(word)),
    }
}

fn added_reg(edit: &Edit) -> Option<VReg> {
    match *edit {
        Edit::AddReg { reg, .. } => Some(reg),
        _ => None,
    }
}

fn added_block(edit: &Edit) -> Option<BlockId> {
    match *edit {
        Edit::AddBlock { block, .. } => Some(block),
        _ => None,
    }
}
