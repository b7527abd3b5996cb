//! Lines the assembly up with the last dump, or stands in for it where there is only a log.

use crate::pipeline::assembly::{Assembly, Cost, Instruction};
use crate::pipeline::lineage::{Line, Lineage, Moment, Stage, in_common};

/// These print nothing but a comment.
const SILENT: [&str; 14] = [
    "KILL",
    "IMPLICIT_DEF",
    "CFI_INSTRUCTION",
    "EH_LABEL",
    "WAVE_BARRIER",
    "SCHED_BARRIER",
    "SCHED_GROUP_BARRIER",
    "IGLP_OPT",
    "ASYNCMARK",
    "WAIT_ASYNCMARK",
    "SI_MASKED_UNREACHABLE",
    "SI_RETURN_TO_EPILOG",
    "MEMBARRIER",
    "FAKE_USE",
];
const INLINE: &str = "inlineasm";

/// For each instruction of the assembly, its line in the dump.
pub fn lines_of(assembly: &Assembly, stage: &Stage) -> Vec<Option<usize>> {
    let printed: Vec<_> = printed_lines(stage).collect();
    let instructions = &assembly.instructions;
    // One line of the dump makes a whole run of inline assembly.
    let continues = |place: usize| {
        place > 0 && instructions[place].is_inline && instructions[place - 1].is_inline
    };
    let starts: Vec<_> = (0..instructions.len())
        .filter(|&place| !continues(place))
        .collect();
    let key = |inst: &Instruction| {
        family(if inst.is_inline {
            INLINE
        } else {
            inst.mnemonic()
        })
    };
    let ours: Vec<_> = starts
        .iter()
        .map(|&place| key(&instructions[place]))
        .collect();
    let theirs: Vec<_> = printed
        .iter()
        .map(|&line| family(stage.lines[line].opcode))
        .collect();

    let mut lines = vec![None; instructions.len()];
    let mut next = (0, 0);
    for found in in_common(&ours, &theirs)
        .into_iter()
        .chain([(ours.len(), theirs.len())])
    {
        // Between two matches, equally many lines differ only in their spelling.
        let is_level = found.0 - next.0 == found.1 - next.1;
        let first = if is_level { next } else { found };
        for (&place, &line) in starts[first.0..]
            .iter()
            .zip(&printed[first.1..])
            .take(found.0 - first.0 + 1)
        {
            lines[place] = Some(line);
        }
        next = (found.0 + 1, found.1 + 1);
    }
    for place in (0..instructions.len()).filter(|&place| continues(place)) {
        lines[place] = lines[place - 1];
    }

    // AArch64's opcodes are nothing like its mnemonics, but both list their bank moves in one order.
    let is_move = |&place: &usize| {
        instructions[place].cost == Some(Cost::BankMove) && !instructions[place].is_inline
    };
    let ours: Vec<_> = (0..instructions.len()).filter(is_move).collect();
    let theirs = printed
        .iter()
        .filter(|&&line| stage.bank_moves(&stage.lines[line]) > 0);
    if theirs.clone().count() == ours.len() {
        for (place, &line) in ours.into_iter().zip(theirs) {
            lines[place] = Some(line);
        }
    }
    lines
}

fn printed_lines(stage: &Stage) -> impl Iterator<Item = usize> {
    (0..stage.lines.len()).filter(|&line| !SILENT.contains(&stage.lines[line].opcode))
}

/// What an opcode and its mnemonic have in common.
fn family(name: &str) -> String {
    let name = name.to_lowercase();
    let mut words = name.split('_');
    match (words.next(), words.next(), words.next()) {
        (_, Some("accvgpr"), Some(direction)) => direction.to_owned(),
        (Some(unit), Some(operation), _) => format!("{unit}_{operation}"),
        _ => name.chars().take(3).collect(),
    }
}

/// The last dump as if it were assembly, with the line of each instruction.
pub fn from_dump(lineage: &Lineage) -> (Assembly, Vec<Option<usize>>) {
    let last = lineage.stages.len() - 1;
    let stage = &lineage.stages[last];
    let mut instructions = Vec::new();
    let mut previous_block = None;
    for place in printed_lines(stage) {
        let line = &stage.lines[place];
        let block = &stage.blocks[line.block];
        let starts_block = previous_block.replace(line.block) != Some(line.block);
        let mut past = lineage.past(Moment {
            stage: last,
            line: place,
        });
        let is_waterfall = past.any(|at| lineage.line(at).opcode == "SI_WATERFALL_LOOP");
        instructions.push(Instruction {
            text: as_assembly(line),
            comment: String::new(),
            line: 0,
            label: starts_block.then(|| format!("bb.{}", block.number)),
            depth: block.depth,
            cost: cost_of(stage, line).or(is_waterfall.then_some(Cost::Waterfall)),
            source: line.source(),
            is_inline: false,
        });
    }
    (
        Assembly::of_instructions(instructions),
        printed_lines(stage).map(Some).collect(),
    )
}

fn cost_of(stage: &Stage, line: &Line) -> Option<Cost> {
    let is_private = line.tail.contains("addrspace 5") || line.tail.contains(" %stack.");
    if stage.bank_moves(line) > 0 {
        Some(Cost::BankMove)
    } else if line.opcode.starts_with("SCRATCH_") || is_private {
        Some(Cost::Scratch)
    } else if line.opcode.starts_with("V_READFIRSTLANE") {
        Some(Cost::Readfirstlane)
    } else {
        None
    }
}

/// The opcode in lower case, and then the explicit registers.
fn as_assembly(line: &Line) -> String {
    let explicit = line.text.split(", implicit").next().unwrap_or(line.text);
    let registers = explicit
        .split([' ', ','])
        .filter(|word| word.starts_with(['$', '%']));
    let operands = registers.collect::<Vec<_>>().join(", ");
    let mnemonic = line.opcode.trim_end_matches("_e64").to_lowercase();
    format!("{mnemonic} {operands}").trim_end().to_owned()
}
