//! Each loop's own figures.

use super::code::Code;
use super::cost::{self, Cost, Mark};
use super::flow::{Flow, LoopBlocks};
use crate::measure::cycles::{Estimate, Operation, Processor};

/// The counts are of its own instructions, without those of the loops inside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loop {
    pub label: String,
    /// From 1.
    pub depth: u32,
    pub is_innermost: bool,
    pub instructions: u32,
    pub matrix_instructions: u32,
    pub bank_moves: u32,
    pub scratch_accesses: u32,
    pub readfirstlanes: u32,
    pub is_waterfall: bool,
    /// For the longest way round, with one wave on the SIMD. `None` on a CPU that has no model, and for a loop that
    /// holds another or a call. Its `exposed` is empty: each `Instruction` has that.
    pub estimate: Option<Estimate>,
}

impl Loop {
    /// In the order of the text. It completes the marks of their instructions.
    pub(super) fn all_of(
        code: &Code,
        processor: Option<Processor>,
        marks: &mut [Mark],
    ) -> Vec<Loop> {
        let flow = Flow::of(code);
        let mut loops = Vec::new();
        for (index, found) in flow.loops.iter().enumerate() {
            let mut counted = Loop::count(code, &flow, found, index, marks);
            if let Some(processor) = processor
                && found.is_innermost
            {
                counted.estimate = estimate(code, &flow.longest_trip(found), processor, marks);
            }
            loops.push(counted);
        }
        loops
    }

    fn count(
        code: &Code,
        flow: &Flow,
        found: &LoopBlocks,
        index: usize,
        marks: &mut [Mark],
    ) -> Loop {
        let places = flow.places(found);
        let start = &code.lines[flow.start(found)];
        let mut counted = Loop {
            label: start.label.to_owned(),
            depth: found.depth,
            is_innermost: found.is_innermost,
            instructions: places.len() as u32,
            ..Loop::default()
        };
        if found.is_innermost
            && let Some(branch) = cost::waterfall_branch(&code.lines, &places)
        {
            marks[branch].cost = Some(Cost::Waterfall);
        }
        for place in places {
            marks[place].in_loop = Some(index);
            counted.matrix_instructions += u32::from(code.lines[place].is_matrix());
            match marks[place].cost {
                Some(Cost::BankMove) => counted.bank_moves += 1,
                Some(Cost::Scratch) => counted.scratch_accesses += 1,
                Some(Cost::Readfirstlane) => counted.readfirstlanes += 1,
                Some(Cost::Waterfall) => counted.is_waterfall = true,
                None => {}
            }
        }
        counted
    }
}

fn estimate(
    code: &Code,
    trip: &[usize],
    processor: Processor,
    marks: &mut [Mark],
) -> Option<Estimate> {
    let mut operations = Vec::with_capacity(trip.len());
    for &place in trip {
        let line = &code.lines[place];
        operations.push(Operation::of(processor, line.mnemonic, line.operands)?);
    }
    let mut estimate = Estimate::of(&operations);
    for (&place, cycles) in trip.iter().zip(std::mem::take(&mut estimate.exposed)) {
        marks[place].exposed_cycles = Some(cycles);
    }
    Some(estimate)
}
