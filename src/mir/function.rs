//! A function: arenas of instructions, blocks and registers, and the order in which they stand.

use super::target::{Bank, Class, PhysReg, Subtarget, Trait};
use super::{Gaps, Inst, InstId, Reg, VReg, arena_id};
use std::ops::{Index, IndexMut};

arena_id!(BlockId);

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The leading comments and the IR module, as they were written.
    pub preamble: String,
    pub functions: Vec<Function>,
}

/// A piece of the input that is kept only to be printed again. `Function::text` reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text {
    start: u32,
    end: u32,
}

impl Text {
    pub const EMPTY: Text = Text { start: 0, end: 0 };

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RegName {
    Number(u32),
    Word(Text),
}

/// What follows the colon in `%0:vgpr_32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    Class(Class),
    Bank(Bank),
    /// `_`: a generic register that has no bank yet.
    Generic,
    /// A class that the tables lack.
    Unknown(Text),
    Unstated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VRegInfo {
    pub name: RegName,
    pub constraint: Constraint,
    /// The generic type, such as `s32`.
    pub value_type: Text,
    /// Whether it has an entry under `registers:`.
    pub is_listed: bool,
    pub preferred: Text,
    pub flags: Text,
}

impl VRegInfo {
    pub fn new(name: RegName, constraint: Constraint) -> VRegInfo {
        let none = Text::EMPTY;
        VRegInfo { name, constraint, value_type: none, is_listed: false, preferred: none, flags: none }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Successors {
    /// Each with its probability, if it has one.
    pub edges: Vec<(BlockId, Option<u32>)>,
    /// Otherwise they were inferred from the branches, and are not printed.
    pub are_stated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub number: u32,
    /// The name and attributes between the number and the colon.
    pub label: Text,
    pub successors: Successors,
    /// Each with its lane mask, as written.
    pub live_ins: Vec<(PhysReg, Text)>,
    first: Option<InstId>,
    last: Option<InstId>,
}

/// A gap between instructions: in front of `before`, or at the end of the block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub block: BlockId,
    pub before: Option<InstId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Link {
    block: Option<BlockId>,
    previous: Option<InstId>,
    next: Option<InstId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub subtarget: Subtarget,
    /// The YAML keys before and after `registers:`, as they were written.
    pub header: [String; 2],
    /// From the IR function: its calling convention, and its string attributes.
    pub convention: String,
    pub attributes: Vec<(String, String)>,
    /// The loads whose address the IR accesses as floating point.
    pub float_accesses: rustc_hash::FxHashSet<InstId>,
    pub gaps: Gaps,
    pub layout: Vec<BlockId>,
    pub vregs: Vec<VRegInfo>,
    /// Erased instructions and blocks stay in their arenas, so that a step can be undone.
    insts: Vec<Inst>,
    links: Vec<Link>,
    blocks: Vec<Block>,
    texts: String,
}

impl Function {
    pub fn new(name: String, subtarget: Subtarget) -> Function {
        Function {
            name,
            subtarget,
            header: Default::default(),
            convention: String::new(),
            attributes: Vec::new(),
            float_accesses: Default::default(),
            gaps: Gaps::default(),
            layout: Vec::new(),
            vregs: Vec::new(),
            insts: Vec::new(),
            links: Vec::new(),
            blocks: Vec::new(),
            texts: String::new(),
        }
    }

    pub fn keep(&mut self, text: &str) -> Text {
        if text.is_empty() {
            return Text::EMPTY;
        }
        let start = self.texts.len() as u32;
        self.texts.push_str(text);
        Text { start, end: self.texts.len() as u32 }
    }

    pub fn text(&self, text: Text) -> &str {
        &self.texts[text.start as usize..text.end as usize]
    }

    /// The value of a YAML key in the header, at any depth.
    pub fn property(&self, key: &str) -> Option<&str> {
        let mut lines = self.header.iter().flat_map(|part| part.lines());
        lines.find_map(|line| line.trim_start().strip_prefix(key)?.strip_prefix(':')?.split_whitespace().next())
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The class of a virtual register, or the usual class of a physical one.
    pub fn class(&self, reg: impl Into<Reg>) -> Option<Class> {
        match reg.into() {
            Reg::Physical(reg) => reg.base_class(),
            Reg::Virtual(reg) => match self[reg].constraint {
                Constraint::Class(class) => Some(class),
                Constraint::Unknown(name) => self.nearest_class(name),
                _ => None,
            },
        }
    }

    /// Other LLVM versions name a new class by adding to an old one, as in `vreg_64_lo512`.
    #[cold]
    fn nearest_class(&self, name: Text) -> Option<Class> {
        let name = self.text(name);
        name.rmatch_indices('_').find_map(|(end, _)| Class::named(self.subtarget.arch, &name[..end]))
    }

    pub fn bank(&self, reg: impl Into<Reg>) -> Option<Bank> {
        let reg = reg.into();
        match reg.as_virtual().map(|reg| self[reg].constraint) {
            Some(Constraint::Bank(bank)) => Some(bank),
            _ => self.class(reg)?.bank(),
        }
    }

    pub fn is_in(&self, reg: impl Into<Reg>, bank: Bank) -> bool {
        self.bank(reg) == Some(bank)
    }

    /// The sizes of the arenas, for tables indexed by id.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// Adds an instruction that is in no block yet.
    pub fn add_inst(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst);
        self.links.push(Link::default());
        InstId::at(self.insts.len() - 1)
    }

    /// Adds a block that is not in the layout yet.
    pub fn add_block(&mut self, number: u32) -> BlockId {
        let (successors, live_ins) = Default::default();
        self.blocks.push(Block { number, label: Text::EMPTY, successors, live_ins, first: None, last: None });
        BlockId::at(self.blocks.len() - 1)
    }

    pub fn link(&mut self, inst: InstId, Position { block, before: next }: Position) {
        let previous = self.backward_pointer(block, next).replace(inst);
        *self.forward_pointer(block, previous) = Some(inst);
        self.links[inst.index()] = Link { block: Some(block), previous, next };
    }

    pub fn unlink(&mut self, inst: InstId) {
        if let Link { block: Some(block), previous, next } = std::mem::take(&mut self.links[inst.index()]) {
            *self.forward_pointer(block, previous) = next;
            *self.backward_pointer(block, next) = previous;
        }
    }

    fn forward_pointer(&mut self, block: BlockId, from: Option<InstId>) -> &mut Option<InstId> {
        match from {
            Some(inst) => &mut self.links[inst.index()].next,
            None => &mut self.blocks[block.index()].first,
        }
    }

    fn backward_pointer(&mut self, block: BlockId, from: Option<InstId>) -> &mut Option<InstId> {
        match from {
            Some(inst) => &mut self.links[inst.index()].previous,
            None => &mut self.blocks[block.index()].last,
        }
    }

    /// `None` for an instruction that is erased, or not inserted yet.
    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.links[inst.index()].block
    }

    pub fn next(&self, inst: InstId) -> Option<InstId> {
        self.links[inst.index()].next
    }

    pub fn previous(&self, inst: InstId) -> Option<InstId> {
        self.links[inst.index()].previous
    }

    /// The rest of the instruction's block.
    pub fn following(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.next(inst), |&inst| self.next(inst))
    }

    /// The instructions above it in its block, nearest first.
    pub fn preceding(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.previous(inst), |&inst| self.previous(inst))
    }

    pub fn insts_of(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self[block].first, |&inst| self.next(inst))
    }

    pub fn insts_backwards(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self[block].last, |&inst| self.previous(inst))
    }

    /// Every instruction, in the order of the listing.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.layout.iter().flat_map(|&block| self.insts_of(block))
    }

    /// For each instruction, its place in the listing.
    pub fn listing_order(&self) -> Vec<usize> {
        let mut order = vec![0; self.inst_capacity()];
        self.insts().enumerate().for_each(|(place, inst)| order[inst.index()] = place);
        order
    }

    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self[block].successors.edges.iter().map(|edge| edge.0)
    }

    /// The last place in a block where an ordinary instruction may go.
    pub fn before_terminators(&self, block: BlockId) -> Position {
        let is_terminator = |inst: &InstId| self[*inst].is(Trait::TERMINATOR);
        let tail = self.insts_backwards(block).take_while(|inst| is_terminator(inst) || self[*inst].opcode.is_debug());
        Position { block, before: tail.filter(is_terminator).last() }
    }
}

macro_rules! arenas {
    ($($id:ty => $field:ident: $item:ty;)*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

arenas! {
    InstId => insts: Inst;
    BlockId => blocks: Block;
    VReg => vregs: VRegInfo;
}
