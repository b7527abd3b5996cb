//! Lines the assembly up with the last dump, or stands in for it where there is only a log.

use super::assembly::{Assembly, Cost, Instruction};
use super::{Stage, Step, in_common};
use crate::measure::Loops;
use crate::mir::{Function, InstId, Operand, RegFlags, with_short_tuples};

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

/// For each instruction of the assembly, what it is in the last dump.
pub fn lines_of(assembly: &Assembly, stage: &Stage) -> Vec<Option<InstId>> {
    let function = stage.function();
    let printed: Vec<_> = printed(function).collect();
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
        .map(|&line| family(function.opcode_name(line)))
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
        .filter(|&&line| stage.steps[line.index()].must_cross);
    if theirs.clone().count() == ours.len() {
        for (place, &line) in ours.into_iter().zip(theirs) {
            lines[place] = Some(line);
        }
    }
    lines
}

fn printed(function: &Function) -> impl Iterator<Item = InstId> {
    let insts = function.insts();
    insts.filter(|&inst| !SILENT.contains(&function.opcode_name(inst)))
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

/// The last dump as if it were assembly, with what each instruction is in the dump.
pub fn from_dump(stage: &Stage) -> (Assembly, Vec<Option<InstId>>) {
    let function = stage.function();
    let loops = Loops::of(function);
    let mut waterfalls = stage.waterfall_loops();
    let mut instructions = Vec::new();
    let mut previous_block = None;
    for inst in printed(function) {
        let step = &stage.steps[inst.index()];
        let block = function.block_of(inst);
        let starts_block = std::mem::replace(&mut previous_block, block) != block;
        let closes_waterfall = function.opcode_name(inst).starts_with("S_CBRANCH_EXEC")
            && step
                .in_loop
                .is_some_and(|header| waterfalls.remove(&header));
        instructions.push(Instruction {
            text: as_assembly(function, inst),
            comment: String::new(),
            line: 0,
            label: match block {
                Some(block) if starts_block => Some(format!("bb.{}", function[block].number)),
                _ => None,
            },
            depth: block.map_or(0, |block| loops.depth(block)),
            cost: cost_of(step).or(closes_waterfall.then_some(Cost::Waterfall)),
            source: step.location.as_ref().and_then(|own| own.source()),
            ..Instruction::default()
        });
    }
    let insts = printed(function).map(Some).collect();
    (Assembly::of_instructions(instructions), insts)
}

fn cost_of(step: &Step) -> Option<Cost> {
    if step.must_cross {
        Some(Cost::BankMove)
    } else if step.is_scratch_access {
        Some(Cost::Scratch)
    } else if step.is_readfirstlane() {
        Some(Cost::Readfirstlane)
    } else {
        None
    }
}

/// The opcode in lower case, and then the explicit operands.
fn as_assembly(function: &Function, inst: InstId) -> String {
    let mut operands = Vec::new();
    for &operand in &function[inst].operands {
        match operand {
            Operand::Reg(own) if own.has(RegFlags::IMPLICIT) => {}
            Operand::Reg(own) => operands.push(with_short_tuples(&function.reg_name(own.reg))),
            Operand::RegMask(_) => {}
            _ => operands.push(function.operand_text(operand)),
        }
    }
    let mnemonic = function.opcode_name(inst).trim_end_matches("_e64");
    let text = format!("{} {}", mnemonic.to_lowercase(), operands.join(", "));
    text.trim_end().to_owned()
}
