//! Shows that the rule computes what `llvm22` computes: each 32-bit piece of each operand has the same definition.
//!
//! A PHI counts as a definition, and its inputs are compared edge by edge. That is stricter than looking through it.

use super::{PreserveAgpr, RULE};
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Relation, Trait};
use crate::mir::{DefUse, Function, Inst, InstId, Operand, Reg, RegOperand};
use crate::passes::Kind;
use crate::passes::fix_sgpr_copies::{self, PASS, SgprFacts, Skipped};
use crate::passes::record::{Editor, Step};
use crate::passes::{Rule, Settings};
use crate::testing::{Input, input, seeded};
use proptest::prelude::*;
use rustc_hash::FxHashMap;

#[derive(Debug, PartialEq)]
enum Piece {
    /// The instruction's place among those that compute, which of its operands, and which 32 bits of that.
    Result(usize, usize, u32),
    Constant(u32),
    Undefined,
    Fixed(Operand),
}

struct Values<'a> {
    function: &'a Function,
    lists: DefUse,
    places: FxHashMap<InstId, usize>,
}

fn constant(inst: &Inst) -> Option<i64> {
    let is_constant = inst.is(Trait::MOVE_IMMEDIATE) && inst.result().is_some_and(Reg::is_virtual);
    inst.operands.get(1)?.as_imm().filter(|_| is_constant)
}

/// Otherwise it only passes values on, or makes a constant or an undefined value.
fn computes(inst: &Inst) -> bool {
    match inst.opcode {
        op::COPY | op::V_ACCVGPR_WRITE_B32_e64 | op::V_ACCVGPR_READ_B32_e64
            if inst.reg(1).is_some() =>
        {
            inst.regs().take(2).any(|(_, end)| !end.reg.is_virtual())
        }
        op::REG_SEQUENCE | op::INSERT_SUBREG | op::IMPLICIT_DEF => false,
        _ => constant(inst).is_none(),
    }
}

impl Values<'_> {
    fn piece(&self, read: RegOperand, channel: u32) -> Piece {
        let channel = channel + read.part.map_or(0, |part| part.bits().start / 32);
        let Some(id) = read.reg.as_virtual().and_then(|reg| self.lists.def(reg)) else {
            return Piece::Undefined;
        };
        let def = &self.function[id];
        let placed_at = |index: usize| {
            let bits = def.operands[index + 1].as_part().unwrap().bits();
            bits.contains(&(32 * channel))
                .then(|| self.piece(def.reg(index).unwrap(), channel - bits.start / 32))
        };
        match (self.places.get(&id), constant(def), def.opcode) {
            (Some(&place), ..) => Piece::Result(
                place,
                def.outputs()
                    .position(|(_, result)| result.reg == read.reg)
                    .unwrap(),
                channel,
            ),
            (_, Some(value), _) => Piece::Constant((value >> (32 * channel.min(1))) as u32),
            (.., op::IMPLICIT_DEF) => Piece::Undefined,
            (.., op::REG_SEQUENCE) => (1..def.explicit_count())
                .step_by(2)
                .find_map(placed_at)
                .unwrap_or(Piece::Undefined),
            (.., op::INSERT_SUBREG) => {
                placed_at(2).unwrap_or_else(|| self.piece(def.reg(1).unwrap(), channel))
            }
            _ => self.piece(def.reg(1).unwrap(), channel),
        }
    }

    fn pieces(&self, operand: Operand) -> Vec<Piece> {
        match operand.as_reg() {
            Some(read) if read.reg.is_virtual() && read.is_def() => Vec::new(),
            Some(read) if read.reg.is_virtual() => {
                let bits = read
                    .part
                    .map_or(self.function.class(read.reg).unwrap().bits(), |part| {
                        part.bits().len() as u32
                    });
                (0..bits.div_ceil(32))
                    .map(|channel| self.piece(read, channel))
                    .collect()
            }
            _ => vec![Piece::Fixed(operand)],
        }
    }
}

/// Each instruction that computes, with its opcode in AGPR form and the pieces that it reads.
fn meaning(function: &Function) -> Vec<(InstId, (Opcode, Vec<Piece>))> {
    let insts: Vec<_> = function
        .insts()
        .filter(|&inst| computes(&function[inst]))
        .collect();
    let values = Values {
        function,
        lists: DefUse::of(function),
        places: insts.iter().copied().zip(0..).collect(),
    };
    let read = |inst: &Inst| {
        let opcode = inst
            .signature()
            .related(Relation::AGPR_FORM)
            .unwrap_or(inst.opcode);
        (
            opcode,
            inst.operands
                .iter()
                .flat_map(|&operand| values.pieces(operand))
                .collect(),
        )
    };
    insts
        .iter()
        .map(|&inst| (inst, read(&function[inst])))
        .collect()
}

/// The first instruction that reads other values than under `llvm22`.
fn first_change(input: &Input, rule: &'static Rule, flips: Vec<String>) -> Option<String> {
    let settings = Settings {
        flips,
        ..input.settings.clone()
    };
    input.module.functions.iter().find_map(|function| {
        let [llvm, ours] = [PASS.llvm_rule(function.llvm()), rule]
            .map(|rule| PASS.run(rule, function.clone(), &settings));
        assert_eq!(ours.crash(), None);
        let [expected, found] = [&llvm, &ours].map(|trace| meaning(&trace.function));
        assert_eq!(expected.len(), found.len());
        let (_, (changed, _)) = expected
            .iter()
            .zip(&found)
            .find(|(expected, found)| expected.1 != found.1)?;
        Some(ours.function.inst_text(*changed))
    })
}

static SWAPS_TWO_PIECES: Rule = Rule {
    name: "swaps-two-pieces",
    summary: "",
    is_sound: true,
    run: swap_two_pieces,
};

/// The real rule, and then a fault: the first two copies from different parts of one MFMA's result trade parts.
fn swap_two_pieces(editor: &mut Editor) -> Step {
    fix_sgpr_copies::run(editor, &PreserveAgpr)?;
    let sums = editor
        .insts()
        .filter(|&inst| editor[inst].is(Trait::MAI))
        .filter_map(|mfma| editor[mfma].result());
    let pair = sums.into_iter().find_map(|sum| {
        let mut parts = editor
            .mentions(sum)
            .into_iter()
            .filter(|at| editor[at.inst].reg(at.index()).unwrap().part.is_some());
        parts.next().zip(parts.next())
    });
    let (first, second) = pair.expect("an MFMA's result is taken apart");
    editor.open(
        None,
        SgprFacts::Skip {
            verdict: Skipped::Unoptimised,
        },
    );
    let [left, right] = [first, second].map(|at| editor[at.inst].operands[at.index()]);
    editor.set_operand(first.inst, first.index(), right);
    editor.set_operand(second.inst, second.index(), left);
    editor.close();
    Ok(())
}

const MATMUL: &str = include_str!("../../../../../samples/matmul.mir");
const ATTENTION: &str = include_str!("../../../../../tests/rules/attention.mir");

fn accumulators(input: &Input) -> Vec<String> {
    let trace = PASS.run(&RULE, input.module.functions[0].clone(), &input.settings);
    trace
        .of_kind(Kind::Accumulator)
        .map(|id| trace.label(id))
        .collect()
}

#[test]
fn a_rule_that_swaps_two_pieces_is_caught() {
    let change = first_change(&input(MATMUL), &SWAPS_TWO_PIECES, Vec::new());
    assert!(change.is_some_and(|line| line.starts_with("%10:agpr_32 = PHI")));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_choice_of_banks_changes_a_value(
        text in prop::sample::select(&[MATMUL, ATTENTION][..]),
        cpu in prop::sample::select(&["gfx908", "gfx90a", "gfx950"][..]),
        is_flipped: [bool; 3],
    ) {
        let input = input(&text.replace("gfx942", cpu).replace("gfx950", cpu));
        let labels = accumulators(&input);
        prop_assert!(labels.len() >= 2);
        let flips = labels.into_iter().zip(is_flipped).filter(|(_, is_flipped)| *is_flipped).map(|(label, _)| label);
        prop_assert_eq!(first_change(&input, &RULE, flips.collect()), None);
    }
}

#[cfg(feature = "llc-tests")]
#[test]
fn no_value_changes_in_what_llc_makes_of_the_kernel_corpora() {
    let mut kernels = 0;
    let mut caught = 0;
    for input in crate::testing::kernel_corpora() {
        let name = input.source.name.rsplit('/').next().unwrap();
        assert_eq!(first_change(&input, &RULE, Vec::new()), None, "{name}");
        assert_eq!(
            first_change(&input, &RULE, accumulators(&input)),
            None,
            "{name}, with every bank flipped"
        );
        if name.contains("-split-")
            || name.contains("attention") && !accumulators(&input).is_empty()
        {
            assert!(
                first_change(&input, &SWAPS_TWO_PIECES, Vec::new()).is_some(),
                "{name}"
            );
            caught += 1;
        }
        kernels += 1;
    }
    assert!(
        kernels > 80 && caught > 8,
        "only {kernels} kernels were compared, and {caught} with the faulty rule"
    );
}
