//! A function's instructions in the terms that they are matched by.

use crate::mir::target::{Arch, Opcode, PhysReg};
use crate::mir::{Function, InstId, Operand, Reg, RegFlags, RegName, RegOperand};
use crate::pipeline::stage::{is_frame_index, is_spill};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use std::hash::{BuildHasher, Hash, Hasher};

/// A virtual register by the name that it is printed with, or one of the files of physical registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Virtual(u64),
    Physical(&'static str),
}

/// A run of 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    pub home: Home,
    pub first: u32,
    pub width: u32,
}

impl Run {
    pub fn overlaps(self, other: Run) -> bool {
        self.home == other.home
            && self.first < other.first + other.width
            && other.first < self.first + self.width
    }

    fn of_physical(reg: PhysReg) -> Run {
        let name = reg.name();
        let is_digit = |next: char| next.is_ascii_digit();
        let (file, numbers) = name.split_at(name.find(is_digit).unwrap_or(name.len()));
        let first = numbers.split(|next| !is_digit(next)).next();
        Run {
            home: Home::Physical(file),
            first: first.and_then(|digits| digits.parse().ok()).unwrap_or(0),
            width: name.matches(file).count().max(1) as u32,
        }
    }
}

pub struct Line<'a> {
    pub opcode: &'a str,
    /// Its place in `Listing::blocks`.
    pub block: usize,
    /// The explicit register operands, with the results first.
    pub runs: Box<[Run]>,
    pub results: usize,
    /// A digest of the explicit operands that are no registers.
    pub constants: u64,
    /// A digest of the classes of its virtual registers.
    pub classes: u64,
    /// Such as `!12`, or empty.
    pub location: &'a str,
    pub is_copy: bool,
    pub is_spill: bool,
    pub is_branch: bool,
}

impl Line<'_> {
    pub fn outputs(&self) -> &[Run] {
        &self.runs[..self.results]
    }

    pub fn inputs(&self) -> &[Run] {
        &self.runs[self.results..]
    }
}

/// A line's place is its instruction's `InstId`.
pub struct Listing<'a> {
    pub lines: Vec<Line<'a>>,
    /// Their numbers, in order.
    pub blocks: Vec<u32>,
}

impl<'a> Listing<'a> {
    pub fn of(function: &'a Function) -> Listing<'a> {
        let mut listing = Listing {
            lines: Vec::with_capacity(function.inst_capacity()),
            blocks: Vec::new(),
        };
        let mut physical = FxHashMap::default();
        for &block in &function.layout {
            for inst in function.insts_of(block) {
                let line = line_of(function, inst, listing.blocks.len(), &mut physical);
                listing.lines.push(line);
            }
            listing.blocks.push(function[block].number);
        }
        listing
    }
}

fn line_of<'a>(
    function: &'a Function,
    id: InstId,
    block: usize,
    physical: &mut FxHashMap<PhysReg, Run>,
) -> Line<'a> {
    let inst = &function[id];
    let mut runs = Vec::new();
    let mut results = 0;
    let mut constants = FxHasher::default();
    let mut classes = FxHasher::default();
    let mut names_block = false;
    for &operand in &inst.operands {
        match operand {
            Operand::Reg(register) if register.has(RegFlags::IMPLICIT) => {}
            Operand::Reg(register) => {
                results += usize::from(register.is_def() && results == runs.len());
                if let Some(reg) = register.reg.as_virtual() {
                    function
                        .constraint_name(function[reg].constraint)
                        .hash(&mut classes);
                }
                runs.push(run_of(function, register, physical));
            }
            Operand::Imm(number) => number.hash(&mut constants),
            Operand::Part(part) => part.hash(&mut constants),
            Operand::Block(target) => {
                names_block = true;
                function[target].number.hash(&mut constants);
            }
            // Stack slots are renumbered, and then turned into offsets.
            Operand::Other(_) if is_frame_index(function, operand) => {}
            Operand::RegMask(text) | Operand::Other(text) => {
                function.text(text).hash(&mut constants)
            }
        }
    }
    Line {
        opcode: function.opcode_name(id),
        block,
        runs: runs.as_slice().into(),
        results,
        constants: constants.finish(),
        classes: classes.finish(),
        location: function.text(inst.debug_location),
        is_copy: inst.opcode == Opcode::COPY,
        is_spill: is_spill(function, id),
        is_branch: names_block && !inst.opcode.is_phi(),
    }
}

fn run_of(function: &Function, operand: RegOperand, physical: &mut FxHashMap<PhysReg, Run>) -> Run {
    let reg = match operand.reg {
        Reg::Physical(reg) => return *physical.entry(reg).or_insert_with(|| Run::of_physical(reg)),
        Reg::Virtual(reg) => reg,
    };
    let name = match function[reg].name {
        RegName::Number(number) => u64::from(number),
        RegName::Word(word) => FxBuildHasher.hash_one(function.text(word)),
    };
    let bits = function.named_bits(operand);
    let width = match function.subtarget.arch {
        Arch::Amdgpu => (bits.len() as u32).div_ceil(32).max(1),
        Arch::AArch64 => 1,
    };
    Run {
        home: Home::Virtual(name),
        first: bits.start / 32,
        width,
    }
}
