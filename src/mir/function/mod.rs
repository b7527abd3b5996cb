//! A function: its arenas of instructions, blocks and registers.

mod layout;

pub use layout::Position;

use super::target::{Bank, Class, Llvm, PhysReg, SubReg, Subtarget};
use super::{Gaps, Inst, InstId, Mention, Reg, RegOperand, VReg, arena_id};
use layout::Link;
use std::ops::{Index, IndexMut, Range};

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
        VRegInfo {
            name,
            constraint,
            value_type: none,
            is_listed: false,
            preferred: none,
            flags: none,
        }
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

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub subtarget: Subtarget,
    /// The YAML keys before and after `registers:`, as they were written.
    pub header: [String; 2],
    /// From the IR function: its calling convention, and its string attributes.
    pub convention: String,
    pub attributes: Vec<(String, String)>,
    /// The IR function's list of parameters, without its parentheses.
    pub parameters: Option<String>,
    /// Its `reqd_work_group_size`.
    pub work_group_size: Option<[u32; 3]>,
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
            parameters: None,
            work_group_size: None,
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

    /// What the IR says of it, and no blocks or registers.
    pub fn without_body(&self) -> Function {
        Function {
            convention: self.convention.clone(),
            attributes: self.attributes.clone(),
            parameters: self.parameters.clone(),
            work_group_size: self.work_group_size,
            ..Function::new(self.name.clone(), self.subtarget.clone())
        }
    }

    pub fn llvm(&self) -> Llvm {
        self.subtarget.llvm
    }

    pub fn keep(&mut self, text: &str) -> Text {
        if text.is_empty() {
            return Text::EMPTY;
        }
        let start = self.texts.len() as u32;
        self.texts.push_str(text);
        Text {
            start,
            end: self.texts.len() as u32,
        }
    }

    pub fn text(&self, text: Text) -> &str {
        &self.texts[text.start as usize..text.end as usize]
    }

    /// The value of a YAML key in the header, at any depth.
    pub fn property(&self, key: &str) -> Option<&str> {
        let mut lines = self.header.iter().flat_map(|part| part.lines());
        lines.find_map(|line| {
            line.trim_start()
                .strip_prefix(key)?
                .trim_start()
                .strip_prefix(':')?
                .split_whitespace()
                .next()
        })
    }

    pub fn has_property(&self, key: &str) -> bool {
        let value = self
            .property(key)
            .unwrap_or_default()
            .trim_matches(['"', '\'']);
        ["true", "yes", "y", "on"]
            .iter()
            .any(|spelling| value.eq_ignore_ascii_case(spelling))
    }

    /// The header with a top-level key made true, whether or not it had the key.
    pub fn header_with(&self, key: &str) -> [String; 2] {
        let is_other = |line: &&str| line.split(':').next().map(str::trim_end) != Some(key);
        let mut header: [String; 2] = self
            .header
            .each_ref()
            .map(|part| part.split_inclusive('\n').filter(is_other).collect());
        header[0].extend([key, ": true\n"]);
        header
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    /// The class of a virtual register, or the usual class of a physical one.
    pub fn class(&self, reg: impl Into<Reg>) -> Option<Class> {
        match reg.into() {
            Reg::Physical(reg) => reg.base_class(self.llvm()),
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
        name.rmatch_indices('_')
            .find_map(|(end, _)| Class::named_in(self.subtarget.arch, self.llvm(), &name[..end]))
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

    /// The bits of its register that an operand names. Empty for a whole register that has no class.
    pub fn named_bits(&self, operand: RegOperand) -> Range<u32> {
        operand.part.map_or_else(
            || 0..self.class(operand.reg).map_or(0, Class::bits),
            SubReg::bits,
        )
    }

    /// Where an operand is read. For a PHI's input, that is the block that it comes from.
    pub fn block_reading(&self, at: Mention) -> Option<BlockId> {
        self[at.inst]
            .operands
            .get(at.index() + 1)
            .and_then(|next| next.as_block())
            .or(self.block_of(at.inst))
    }

    pub fn all_regs(&self) -> impl Iterator<Item = VReg> + use<> {
        (0..self.vregs.len()).map(VReg::at)
    }

    pub fn first_free_number(&self) -> u32 {
        let numbers = self.vregs.iter().map(|info| {
            if let RegName::Number(number) = info.name {
                number + 1
            } else {
                0
            }
        });
        numbers.max().unwrap_or(0)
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
        self.blocks.push(Block {
            number,
            label: Text::EMPTY,
            successors,
            live_ins,
            first: None,
            last: None,
        });
        BlockId::at(self.blocks.len() - 1)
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
