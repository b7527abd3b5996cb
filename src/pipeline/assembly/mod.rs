//! A function's assembly: its loops, and what in them costs time.

mod cost;
mod loops;
mod read;
#[cfg(test)]
mod tests;

pub use cost::Cost;
pub use read::function_names;

/// The counts cover every loop of the function, and each instruction counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Measures {
    pub loop_instructions: u32,
    /// Moves to, from or between AGPRs. On AArch64, moves between a GPR and an FPR.
    pub bank_moves: u32,
    pub scratch_accesses: u32,
    /// llc states these only for AMDGPU, and occupancy only for a kernel.
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub occupancy: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    pub measures: Measures,
    /// The labels and instructions of the innermost loop with the most MFMAs, or else the deepest and longest.
    pub hot_loop: Vec<String>,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq)]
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
        let mut body = read::function(text, name)?;
        let loops = loops::of(&body);
        for found in &loops {
            for &place in &found.instructions {
                body.instructions[place].depth += 1;
            }
        }
        cost::mark(&mut body, &loops);

        let hot_loop = hot_loop(&body.instructions, &loops);
        let counted = Assembly::of_instructions(body.instructions);
        Some(Assembly {
            measures: Measures {
                vgprs: body.stated.vgprs,
                agprs: body.stated.agprs,
                occupancy: body.stated.occupancy,
                ..counted.measures
            },
            hot_loop,
            ..counted
        })
    }

    pub fn of_every_function(text: &str) -> rustc_hash::FxHashMap<String, Assembly> {
        let read = |name: &str| Some((name.to_owned(), Assembly::of_function(text, name)?));
        function_names(text).filter_map(read).collect()
    }

    /// From instructions whose depths and costs are known.
    pub fn of_instructions(instructions: Vec<Instruction>) -> Assembly {
        let mut assembly = Assembly {
            measures: Measures::default(),
            hot_loop: Vec::new(),
            instructions,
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

fn hot_loop(instructions: &[Instruction], loops: &[loops::Loop]) -> Vec<String> {
    let is_matrix = |place: &&usize| {
        ["v_mfma", "v_smfmac", "v_wmma"]
            .iter()
            .any(|start| instructions[**place].text.starts_with(start))
    };
    let heat = |found: &&loops::Loop| {
        let places = &found.instructions;
        let depth = places.first().map(|&place| instructions[place].depth);
        (places.iter().filter(is_matrix).count(), depth, places.len())
    };
    let innermost = loops.iter().filter(|found| found.is_innermost);
    let Some(hottest) = innermost.max_by_key(heat) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for &place in &hottest.instructions {
        let inst = &instructions[place];
        lines.extend(inst.label.as_ref().map(|label| format!("{label}:")));
        let line = format!("  {} {}", inst.text, inst.comment);
        lines.push(line.trim_end().to_owned());
    }
    lines
}
