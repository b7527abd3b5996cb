//! Compares functions as llc's own tests would: up to the numbers of their registers and blocks.

use crate::mir::{Function, InstId, RegFlags, RegName};

/// The first line on which two functions disagree.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    /// How many instructions of `ours` come before it.
    pub place: usize,
    /// As each function spells it. `None` where one has ended.
    pub ours: Option<String>,
    pub theirs: Option<String>,
}

pub fn first_mismatch(ours: &Function, theirs: &Function) -> Option<Mismatch> {
    let [our_lines, their_lines] = [ours, theirs].map(canonical_lines);
    let text = |lines: &[Line], at: usize| lines.get(at).map(|line| line.text.clone());
    let at = (0..our_lines.len().max(their_lines.len()))
        .find(|&at| text(&our_lines, at) != text(&their_lines, at))?;
    let spelling = |function: &Function, lines: &[Line]| {
        lines.get(at).map(|line| {
            line.inst
                .map_or(line.text.clone(), |inst| function.inst_text(inst))
        })
    };
    let place = our_lines
        .iter()
        .take(at)
        .filter(|line| line.inst.is_some())
        .count();
    Some(Mismatch {
        place,
        ours: spelling(ours, &our_lines),
        theirs: spelling(theirs, &their_lines),
    })
}

struct Line {
    inst: Option<InstId>,
    text: String,
}

fn canonical_lines(original: &Function) -> Vec<Line> {
    let mut function = original.clone();
    let mut is_numbered = vec![false; function.vregs.len()];
    let mut count = 0;
    for inst in original.insts() {
        for (index, operand) in original[inst].regs() {
            function[inst].operands[index] = operand.without(RegFlags::SHOWS_TYPE).into();
            if let Some(reg) = operand
                .reg
                .as_virtual()
                .filter(|reg| !std::mem::replace(&mut is_numbered[reg.index()], true))
            {
                function[reg].name = RegName::Number(count);
                count += 1;
            }
        }
    }
    for (number, &block) in (0..).zip(&original.layout) {
        function[block].number = number;
    }

    let mut lines = Vec::new();
    for &block in &function.layout {
        let successors: Vec<_> = function
            .successors(block)
            .map(|successor| function.block_name(successor))
            .collect();
        lines.push(Line {
            inst: None,
            text: format!(
                "{}, with successors [{}]",
                function.block_name(block),
                successors.join(", ")
            ),
        });
        lines.extend(function.insts_of(block).map(|inst| Line {
            inst: Some(inst),
            text: function.inst_text(inst),
        }));
    }
    lines
}
