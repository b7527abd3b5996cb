//! Counts the copies between banks that a finished function pays for. The rules are compared by this count.
//!
//! A PHI's input gets no repair, but if it is in another bank a copy appears later, in the predecessor.

use super::facts::{BankFacts, Counted, Crosses};
use crate::measure::Loops;
use crate::mir::target::{Bank, Opcode};
use crate::mir::{BlockId, Function, InstId, Reg, VReg};
use crate::passes::record::{DecisionId, Editor};
use rustc_hash::FxHashMap;

pub struct Tally {
    repairs: u32,
    other_copies: u32,
    /// Each PHI with an input from the other bank, that input, and the predecessor.
    phi_inputs: Vec<(InstId, VReg, [Bank; 2], BlockId)>,
    pub weighted: u64,
}

impl Tally {
    /// `input_size` is the number of instructions that the pass began with. Any later copy is a repair.
    pub fn of(function: &Function, input_size: usize) -> Tally {
        let loops = Loops::of(function);
        let mut tally = Tally {
            repairs: 0,
            other_copies: 0,
            phi_inputs: Vec::new(),
            weighted: 0,
        };
        for (block, inst) in function
            .layout
            .iter()
            .flat_map(|&block| function.insts_of(block).map(move |inst| (block, inst)))
        {
            let crossing = |input: Reg| {
                let banks = [
                    function.bank(input)?,
                    function.bank(function[inst].result()?)?,
                ];
                (banks[0] != banks[1]).then_some(banks)
            };
            if function[inst].opcode.is_phi() {
                for (_, input, predecessor) in function[inst].phi_inputs() {
                    if let (Some(value), Some(banks)) =
                        (input.reg.as_virtual(), crossing(input.reg))
                    {
                        tally.phi_inputs.push((inst, value, banks, predecessor));
                        tally.weighted += loops.weight(predecessor);
                    }
                }
            } else if function[inst].opcode == Opcode::COPY
                && function[inst]
                    .reg(1)
                    .and_then(|input| crossing(input.reg))
                    .is_some()
            {
                if inst.index() < input_size {
                    tally.other_copies += 1;
                } else {
                    tally.repairs += 1;
                    tally.weighted += loops.weight(block);
                }
            }
        }
        tally
    }
}

/// Opens the last decision of the pass.
pub fn open(editor: &mut Editor, input_size: usize, given_by: &FxHashMap<VReg, DecisionId>) {
    let Tally {
        repairs,
        other_copies,
        phi_inputs,
        weighted,
    } = Tally::of(editor, input_size);
    let count = phi_inputs.len() as u32;
    editor.open(
        None,
        BankFacts::Tally {
            verdict: Counted::Counted,
            repairs,
            phi_inputs: count,
            weighted,
            other_copies,
        },
    );
    for (phi, value, [from, to], block) in phi_inputs {
        let decision = editor.note(
            phi,
            BankFacts::PhiInput {
                verdict: Crosses::Crosses,
                value,
                from,
                to,
                block,
            },
        );
        editor.set_cause(decision, given_by.get(&value).copied());
    }
}
