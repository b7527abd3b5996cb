//! A dump from any point of the pipeline, read only as far as following its instructions needs.
//!
//! `mir::parse` is for functions in SSA form that a pass will run on. This reads any dump of any version.

use crate::mir::LoopForest;
use crate::mir::target::{Arch, Bank, Class};
use rustc_hash::FxHashMap;

/// A virtual register, or one of the files of physical registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home<'a> {
    Virtual(&'a str),
    Physical(&'a str),
}

/// A run of 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    pub home: Home<'a>,
    pub first: u32,
    pub width: u32,
}

impl Place<'_> {
    pub fn overlaps(self, other: Place) -> bool {
        self.home == other.home
            && self.first < other.first + other.width
            && other.first < self.first + self.width
    }
}

pub struct Line<'a> {
    /// Without its debug location and what follows that.
    pub text: &'a str,
    pub opcode: &'a str,
    /// Its place in `Stage::blocks`.
    pub block: usize,
    /// The explicit register operands, with the results first.
    pub places: Vec<Place<'a>>,
    pub results: usize,
    /// The explicit operands that are no registers.
    pub constants: Vec<&'a str>,
    /// The debug location and the memory operands.
    pub tail: &'a str,
}

impl<'a> Line<'a> {
    pub fn outputs(&self) -> &[Place<'a>] {
        &self.places[..self.results]
    }

    pub fn inputs(&self) -> &[Place<'a>] {
        &self.places[self.results..]
    }

    pub fn reads_result_of(&self, other: &Line) -> bool {
        let is_written =
            |input: &Place| other.outputs().iter().any(|output| output.overlaps(*input));
        self.inputs().iter().any(is_written)
    }

    pub fn is_copy(&self) -> bool {
        self.opcode == "COPY"
    }

    pub fn is_spill(&self) -> bool {
        self.opcode.starts_with("SI_SPILL_") || self.tail.contains(" %stack.")
    }

    /// Such as `!12`, or empty.
    pub fn location(&self) -> &'a str {
        let rest = self
            .tail
            .split_once("debug-location ")
            .map_or("", |(_, rest)| rest);
        rest.split([' ', ';']).next().unwrap_or_default()
    }

    /// Such as `kernel.py:12`, from the comment that follows a debug location.
    pub fn source(&self) -> Option<String> {
        let (_, comment) = self.tail.rsplit_once("; ")?;
        // Inlined code lists its callers too. A line of a library is of less use than the user's own.
        let is_library = |place: &&str| {
            ["site-packages/", "/include/"]
                .iter()
                .any(|sign| place.contains(sign))
        };
        let mut places = comment
            .split(" @[ ")
            .map(|place| place.trim_end_matches([' ', ']', '{']));
        let first = places.clone().next()?;
        let mut parts = places
            .find(|place| !is_library(place))
            .unwrap_or(first)
            .split(':');
        let file = parts.next()?.rsplit('/').next()?;
        let line = parts.next().filter(|&line| line != "0")?;
        Some(format!("{file}:{line}"))
    }
}

#[derive(Default)]
pub struct Block<'a> {
    pub number: &'a str,
    /// Places in `Stage::blocks`.
    pub successors: Vec<usize>,
    pub depth: u32,
}

pub struct Stage<'a> {
    /// The pass that left it.
    pub pass: &'a str,
    pub lines: Vec<Line<'a>>,
    pub blocks: Vec<Block<'a>>,
    /// The bank and the width of each virtual register that has a class.
    classes: FxHashMap<&'a str, (Option<Bank>, u32)>,
}

impl<'a> Stage<'a> {
    pub fn read(pass: &'a str, text: &'a str, arch: Arch) -> Stage<'a> {
        let mut stage = Stage {
            pass,
            lines: Vec::new(),
            blocks: Vec::new(),
            classes: FxHashMap::default(),
        };
        let mut successor_lists = Vec::new();
        for line in text.lines().map(without_slot_index) {
            if let Some(label) = line.strip_prefix("bb.") {
                let number = leading_digits(label);
                stage.blocks.push(Block {
                    number,
                    ..Block::default()
                });
            } else if stage.blocks.is_empty() {
                continue;
            } else if let Some(list) = line.strip_prefix("successors:") {
                successor_lists.push((stage.blocks.len() - 1, list));
            } else if let Some(line) = stage.read_line(line, arch) {
                stage.lines.push(line);
            }
        }
        stage.settle_widths();
        stage.link_blocks(&successor_lists);
        stage
    }

    /// Whether an instruction gets a line. The rest are no code.
    pub fn shows(opcode: &str) -> bool {
        opcode != "BUNDLE" && !opcode.starts_with("DBG_")
    }

    fn read_line(&mut self, line: &'a str, arch: Arch) -> Option<Line<'a>> {
        if line.starts_with([';', '#', '}']) || line.starts_with("liveins:") {
            return None;
        }
        let ends = [line.find(" debug-location "), line.find(" :: ")];
        let (text, tail) = line.split_at(ends.into_iter().flatten().min().unwrap_or(line.len()));
        let text = text.trim_end_matches([',', '{', ' ']);
        let assignment = text
            .split_once(" = ")
            .filter(|(results, _)| !results.contains('"'));
        let (results, operation) = assignment.unwrap_or(("", text));
        let start = operation.find(|next: char| next.is_ascii_uppercase())?;
        let operation = &operation[start..];
        let (opcode, operands) = operation.split_once(' ').unwrap_or((operation, ""));
        if !Stage::shows(opcode) {
            return None;
        }

        let mut places: Vec<_> = (results.split(", "))
            .filter_map(|operand| self.read_place(operand, arch))
            .collect();
        let results = places.len();
        let mut constants = Vec::new();
        for operand in operands
            .split(", ")
            .filter(|operand| !operand.starts_with("implicit"))
        {
            match self.read_place(operand, arch) {
                Some(place) => places.push(place),
                // Stack slots are renumbered, and then turned into offsets.
                None if operand.starts_with("%stack.") => {}
                None => constants.push(operand),
            }
        }
        Some(Line {
            text,
            opcode,
            block: self.blocks.len() - 1,
            places,
            results,
            constants,
            tail,
        })
    }

    /// A whole virtual register gets the width 0, until its class is known.
    fn read_place(&mut self, operand: &'a str, arch: Arch) -> Option<Place<'a>> {
        let start = operand.find(['%', '$'])?;
        let word = operand[start + 1..].split(['(', ' ']).next()?;
        if operand[start..].starts_with('$') {
            let file = word.split(|next: char| next.is_ascii_digit()).next()?;
            return Some(Place {
                home: Home::Physical(file),
                first: leading_digits(&word[file.len()..]).parse().unwrap_or(0),
                width: word.matches(file).count().max(1) as u32,
            });
        }
        let (register, class) = word.split_once(':').unwrap_or((word, ""));
        let (name, part) = register.split_once('.').unwrap_or((register, ""));
        let others = [
            "bb",
            "stack",
            "fixed-stack",
            "subreg",
            "const",
            "jump-table",
            "ir",
            "ir-block",
        ];
        if others.contains(&name) {
            return None;
        }
        if !class.is_empty() {
            self.classes
                .entry(name)
                .or_insert_with(|| read_class(class, arch));
        }
        let first = part.strip_prefix("sub").map(leading_digits);
        Some(Place {
            home: Home::Virtual(name),
            first: first.and_then(|digits| digits.parse().ok()).unwrap_or(0),
            width: match part {
                "" => 0,
                _ => part.matches("sub").count().max(1) as u32,
            },
        })
    }

    fn settle_widths(&mut self) {
        for place in self.lines.iter_mut().flat_map(|line| &mut line.places) {
            if let (Home::Virtual(name), 0) = (place.home, place.width) {
                place.width = self.classes.get(name).map_or(1, |&(_, width)| width);
            }
        }
    }

    fn link_blocks(&mut self, successor_lists: &[(usize, &str)]) {
        let numbers = self.blocks.iter().map(|block| block.number);
        let places: FxHashMap<_, _> = numbers.zip(0..).collect();
        let mut successors = vec![Vec::new(); self.blocks.len()];
        for &(block, list) in successor_lists {
            let names = list.split(';').next().unwrap_or(list).split("%bb.").skip(1);
            successors[block].extend(names.filter_map(|name| places.get(leading_digits(name))));
        }
        let forest = LoopForest::of(&successors, 0..successors.len());
        for (place, block) in self.blocks.iter_mut().enumerate() {
            block.depth = forest.depth(place);
        }
        for (block, successors) in self.blocks.iter_mut().zip(successors) {
            block.successors = successors;
        }
    }

    pub fn bank(&self, home: Home) -> Option<Bank> {
        match home {
            Home::Virtual(name) => self.classes.get(name)?.0,
            Home::Physical("vgpr") => Some(Bank::Vgpr),
            Home::Physical("agpr") => Some(Bank::Agpr),
            Home::Physical("w" | "x" | "wzr" | "xzr") => Some(Bank::Gpr),
            Home::Physical("b" | "h" | "s" | "d" | "q") => Some(Bank::Fpr),
            Home::Physical(_) => Some(Bank::Sgpr),
        }
    }

    pub fn is_in_loop(&self, line: &Line) -> bool {
        self.blocks[line.block].depth > 0
    }
}

fn read_class(name: &str, arch: Arch) -> (Option<Bank>, u32) {
    let starts = [
        ("av_", Bank::Either),
        ("a", Bank::Agpr),
        ("vg", Bank::Vgpr),
        ("vreg", Bank::Vgpr),
        ("s", Bank::Sgpr),
        ("gpr", Bank::Gpr),
        ("fpr", Bank::Fpr),
    ];
    let bank = starts.iter().find(|(start, _)| name.starts_with(start));
    // A class that only a newer LLVM has still states its width.
    let stated = || name.split('_').nth(1)?.parse().ok();
    let bits = Class::named(arch, name).map(Class::bits).or_else(stated);
    let width = match arch {
        Arch::Amdgpu => bits.unwrap_or(32).div_ceil(32).max(1),
        Arch::AArch64 => 1,
    };
    (bank.map(|&(_, bank)| bank), width)
}

fn leading_digits(text: &str) -> &str {
    let end = text.find(|next: char| !next.is_ascii_digit());
    &text[..end.unwrap_or(text.len())]
}

/// Around register allocation, each line starts with a number such as `48B`.
fn without_slot_index(line: &str) -> &str {
    let digits = leading_digits(line);
    let rest = line[digits.len()..].strip_prefix('B');
    rest.filter(|_| !digits.is_empty())
        .unwrap_or(line)
        .trim_ascii()
}
