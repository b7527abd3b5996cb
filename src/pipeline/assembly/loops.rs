//! Finds loops from the branches, since not every compiler comments on them.

use super::Instruction;
use super::read::Body;
use crate::mir::LoopForest;
use std::collections::BTreeMap;

pub struct Loop {
    /// Their places in order, with those of the loops inside it.
    pub instructions: Vec<usize>,
    pub is_innermost: bool,
}

pub fn of(body: &Body) -> Vec<Loop> {
    let starts = block_starts(body);
    let end_of = |block: usize| {
        let next = starts.get(block + 1);
        next.copied().unwrap_or(body.instructions.len())
    };
    let blocks_named_in = |text: &str| -> Vec<usize> {
        text.split([' ', '\t', ',', '(', ')', '-'])
            .filter_map(|word| starts.binary_search(body.labels.get(word)?).ok())
            .collect()
    };

    let mut successors = Vec::new();
    for (block, &start) in starts.iter().enumerate() {
        let instructions = &body.instructions[start..end_of(block)];
        let mut targets = Vec::new();
        for inst in instructions {
            // A long branch adds its target to the program counter, some instructions before it jumps.
            if is_branch(inst) || inst.text.contains("post_getpc") {
                targets.extend(blocks_named_in(&inst.text));
            }
            if inst.mnemonic() == "br" {
                targets.extend(body.tables.iter().flat_map(|line| blocks_named_in(line)));
            }
        }
        if block + 1 < starts.len() && !instructions.last().is_some_and(never_falls_through) {
            targets.push(block + 1);
        }
        successors.push(targets);
    }

    // A block may be reached in a way that the text does not show, so each is a root.
    let forest = LoopForest::of(&successors, 0..starts.len());
    let mut loops = BTreeMap::new();
    for (block, &start) in starts.iter().enumerate() {
        for (level, header) in forest.around(block).enumerate() {
            let found = loops.entry(header).or_insert(Loop {
                instructions: Vec::new(),
                is_innermost: true,
            });
            found.instructions.extend(start..end_of(block));
            found.is_innermost &= level == 0;
        }
    }
    loops.into_values().collect()
}

/// A block ends at a label, or after the last of its branches.
fn block_starts(body: &Body) -> Vec<usize> {
    let instructions = &body.instructions;
    let mut starts = vec![0];
    for (place, inst) in instructions.iter().enumerate().skip(1) {
        let previous = &instructions[place - 1];
        let follows_branch = is_branch(previous) && !is_branch(inst);
        if inst.label.is_some() || follows_branch || never_falls_through(previous) {
            starts.push(place);
        }
    }
    let written_by_hand = |place: &&usize| {
        let inst = instructions.get(**place);
        inst.is_some_and(|inst| inst.is_inline)
    };
    starts.extend(body.labels.values().filter(written_by_hand));
    starts.sort_unstable();
    starts.dedup();
    starts
}

fn is_branch(inst: &Instruction) -> bool {
    let mnemonic = inst.mnemonic();
    matches!(mnemonic, "s_branch" | "b" | "cbz" | "cbnz" | "tbz" | "tbnz")
        || mnemonic.starts_with("s_cbranch")
        || mnemonic.starts_with("b.")
}

fn never_falls_through(inst: &Instruction) -> bool {
    matches!(
        inst.mnemonic(),
        "s_branch"
            | "s_endpgm"
            | "s_setpc_b64"
            | "s_set_pc_i64"
            | "s_add_pc_i64"
            | "b"
            | "br"
            | "brk"
            | "ret"
    )
}
