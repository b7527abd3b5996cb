//! A function's assembly: its loops, and what in them costs time.

mod code;
mod cost;
mod disassembly;
mod figures;
mod flow;
mod listing;
mod loops;
mod read;
mod resources;
#[cfg(test)]
mod tests;

pub use cost::Cost;
pub use figures::{Basis, Dispatch, Figures};
pub use listing::{Flaw, Listing, Target};
pub use loops::Loop;
pub use read::function_names;
pub use resources::Resources;

use code::Code;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The counts cover every loop of the function, and each instruction counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Measures {
    pub loop_instructions: u32,
    /// Moves to, from or between AGPRs. On AArch64, moves between a GPR and an FPR.
    pub bank_moves: u32,
    pub scratch_accesses: u32,
    /// These are known only for AMDGPU, and occupancy only for a kernel.
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub occupancy: Option<u32>,
    /// For each lane, whether or not a loop touches it.
    pub scratch_bytes: Option<u32>,
    /// Of a trip round the hottest loop, where a wave has its SIMD to itself.
    pub cycles: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    pub measures: Measures,
    pub figures: Figures,
    /// The labels and instructions of the hottest loop.
    pub hot_loop: Vec<String>,
    /// Shared, since every change that leaves the code as it is has a copy.
    pub instructions: Arc<[Instruction]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instruction {
    /// With single spaces, and no comment.
    pub text: String,
    pub comment: String,
    /// In the assembly file, from 1.
    pub line: usize,
    /// Of the block that it starts.
    pub label: Option<String>,
    /// How many loops it is in.
    pub depth: u32,
    /// Set outside loops too.
    pub cost: Option<Cost>,
    /// Such as `kernel.py:12`.
    pub source: Option<String>,
    /// Whether it is from inline assembly.
    pub is_inline: bool,
    /// The innermost loop that it is in, among `Figures::loops`.
    pub in_loop: Option<usize>,
    /// The cycles of a trip for which the matrix unit does not hide it. `None` where there is no estimate.
    pub exposed_cycles: Option<u32>,
}

impl Instruction {
    pub fn mnemonic(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    pub fn cost_in_loop(&self) -> Option<Cost> {
        self.cost.filter(|_| self.depth > 0)
    }

    /// Labels are numbered by the function's place in its file, so they are left out.
    fn code(&self) -> &str {
        self.text.split("LBB").next().unwrap_or_default()
    }
}

impl Assembly {
    /// `None` if the text has no such function.
    pub fn of_function(text: &str, name: &str) -> Option<Assembly> {
        let listing = Listing::of(text);
        let (code, start) = listing.function(name)?;
        let label_line = 1 + line_ends(&text[..start]);
        Some(Assembly::of_code(
            &code,
            &listing.target,
            &read::files(text),
            label_line,
        ))
    }

    /// By name, in one pass over the text.
    pub fn of_every_function(text: &str) -> FxHashMap<String, Assembly> {
        let listing = Listing::of(text);
        let files = read::files(text);
        let mut all = FxHashMap::default();
        let (mut counted, mut label_line) = (0, 1);
        listing.for_each_function(|code, start| {
            if start < counted {
                (counted, label_line) = (0, 1);
            }
            label_line += line_ends(&text[counted..start]);
            counted = start;
            let assembly = Assembly::of_code(&code, &listing.target, &files, label_line);
            all.insert(code.name.to_owned(), assembly);
        });
        all
    }

    fn of_code(
        code: &Code,
        target: &Target,
        files: &FxHashMap<&str, &str>,
        label_line: usize,
    ) -> Assembly {
        let (figures, marks) = Figures::of(code, target, Dispatch::default());
        let mut instructions = Vec::with_capacity(code.lines.len());
        for (line, mark) in code.lines.iter().zip(marks) {
            let mut words = vec![line.mnemonic];
            words.extend(line.operands.split_whitespace());
            instructions.push(Instruction {
                text: words.join(" "),
                comment: line.comment.to_owned(),
                line: label_line + line.number as usize,
                label: Some(line.label.to_owned()).filter(|label| !label.is_empty()),
                depth: mark.in_loop.map_or(0, |index| figures.loops[index].depth),
                cost: mark.cost,
                source: read::source_line(line.location, files),
                is_inline: line.is_inline,
                in_loop: mark.in_loop,
                exposed_cycles: mark.exposed_cycles,
            });
        }
        let mut assembly = Assembly {
            hot_loop: hot_loop(&instructions, &figures),
            figures,
            ..Assembly::of_instructions(instructions)
        };
        assembly.launch_with(Dispatch::default());
        assembly
    }

    /// Sets the occupancy, and all that rests on it, to what they are for this launch.
    pub fn launch_with(&mut self, dispatch: Dispatch) {
        let figures = &mut self.figures;
        figures.settle(dispatch);
        self.measures = Measures {
            vgprs: figures.resources.vgprs,
            agprs: figures.resources.agprs,
            occupancy: figures.waves(),
            scratch_bytes: figures.resources.scratch_bytes,
            cycles: figures
                .hottest_loop()
                .and_then(|found| figures.cycles(found)),
            ..self.measures
        };
    }

    /// From instructions whose depths and costs are known.
    pub fn of_instructions(instructions: Vec<Instruction>) -> Assembly {
        let mut assembly = Assembly {
            measures: Measures::default(),
            figures: Figures::default(),
            hot_loop: Vec::new(),
            instructions: instructions.into(),
        };
        let in_loops = assembly.instructions.iter().filter(|inst| inst.depth > 0);
        assembly.measures.loop_instructions = in_loops.count() as u32;
        assembly.measures.bank_moves = assembly.count(Cost::BankMove);
        assembly.measures.scratch_accesses = assembly.count(Cost::Scratch);
        assembly
    }

    /// In loops.
    pub fn count(&self, cost: Cost) -> u32 {
        let has_it = |inst: &&Instruction| inst.cost_in_loop() == Some(cost);
        self.instructions.iter().filter(has_it).count() as u32
    }

    /// How many instructions in loops have a cost.
    pub fn overhead(&self) -> u32 {
        Cost::ALL.map(|cost| self.count(cost)).iter().sum()
    }

    pub fn has_same_code(&self, other: &Assembly) -> bool {
        let ours = self.instructions.iter().map(Instruction::code);
        ours.eq(other.instructions.iter().map(Instruction::code))
    }

    /// Whether the loops have the same opcodes, whatever their order and registers.
    pub fn has_like_loops(&self, other: &Assembly) -> bool {
        self.loop_mnemonics() == other.loop_mnemonics()
    }

    fn loop_mnemonics(&self) -> Vec<&str> {
        let in_loops = self.instructions.iter().filter(|inst| inst.depth > 0);
        let mut mnemonics: Vec<_> = in_loops.map(Instruction::mnemonic).collect();
        mnemonics.sort_unstable();
        mnemonics
    }
}

fn line_ends(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

fn hot_loop(instructions: &[Instruction], figures: &Figures) -> Vec<String> {
    let Some(hottest) = figures.hottest() else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for inst in instructions
        .iter()
        .filter(|inst| inst.in_loop == Some(hottest))
    {
        lines.extend(inst.label.as_ref().map(|label| format!("{label}:")));
        let line = format!("  {} {}", inst.text, inst.comment);
        lines.push(line.trim_end().to_owned());
    }
    lines
}
