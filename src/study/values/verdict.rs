//! What came of holding one compile to its reference.

use super::Trials;
use crate::analysis::values::{Comparison, Expectation, Halt, Outcome, Place};
use crate::exec::{Caution, End, Race, Run, Space, Word};
use crate::mir::target::Trait;
use crate::mir::{BlockId, Function, InstId, LoopForest, Operand};
use crate::toolchain::Failure;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone)]
pub enum Verdict {
    /// At least one word was compared.
    Same(Extent),
    Differs(Box<Difference>),
    NotCompared(Obstacle),
}

/// What the final code was held to.
#[derive(Clone, Debug)]
pub enum Basis {
    /// With the compiler that translated it, if that is not the input's own.
    Ir { translator: Option<String> },
    /// So selection was not judged. With what kept the IR from being the reference.
    PassInput(Box<Obstacle>),
}

#[derive(Clone, Debug)]
pub enum Obstacle {
    NoIr,
    Untranslatable,
    /// The translated IR takes its arguments or returns its results in other bits than the final code.
    OtherConvention,
    Unrunnable(&'static str),
    Failed(Failure),
    /// The compiler's MIR could not be parsed, for this reason.
    Unreadable(String),
    NoFunction,
    NothingCompared(Box<Extent>),
}

/// How far a comparison got.
#[derive(Clone, Debug)]
pub struct Extent {
    pub basis: Basis,
    /// Those on which some word was compared.
    pub inputs: usize,
    pub set_aside: Vec<SetAside>,
    pub equal_words: usize,
    /// These differ by no more than the rounding that the IR allows.
    pub rounded_words: usize,
    pub unknown_words: usize,
    /// Of the final code, and those of them that ran on the inputs that count.
    pub instruction_count: usize,
    ran: FxHashSet<InstId>,
    /// The first instruction of each of its loops.
    loop_starts: Vec<InstId>,
    /// The opcodes and intrinsics that were run with no meaning.
    pub opaque: BTreeSet<String>,
}

/// Why an input proves nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum SetAside {
    Race,
    Stopped {
        is_reference: bool,
        halt: Halt,
    },
    /// A branch or a store depends on an opaque value.
    Opaque,
    AtomicOrder,
    NothingKnown,
}

impl SetAside {
    /// Of a run that is not exact, or that has a race.
    pub(super) fn of(function: &Function, run: &Run, is_reference: bool) -> SetAside {
        let has = |wanted| run.cautions.iter().any(|&(caution, _)| caution == wanted);
        match run.end {
            _ if has(Caution::OpaqueCondition) || has(Caution::UnknownStore) => SetAside::Opaque,
            _ if !run.races.is_empty() => SetAside::Race,
            End::Stopped(stop, inst) => SetAside::Stopped {
                is_reference,
                halt: Halt::at(function, stop, inst),
            },
            End::Finished if has(Caution::AtomicOrder) => SetAside::AtomicOrder,
            End::Finished => SetAside::Opaque,
        }
    }
}

fn is_counted(function: &Function, inst: InstId) -> bool {
    !function[inst].opcode.is_debug() && !function[inst].is(Trait::META)
}

fn loop_starts(function: &Function) -> Vec<InstId> {
    let start = |header| {
        function
            .insts_of(BlockId::at(header))
            .find(|&inst| is_counted(function, inst))
    };
    LoopForest::of_function(function)
        .headers()
        .filter_map(start)
        .collect()
}

impl Extent {
    pub(super) fn new(basis: Basis, code: &Function) -> Extent {
        Extent {
            basis,
            inputs: 0,
            set_aside: Vec::new(),
            equal_words: 0,
            rounded_words: 0,
            unknown_words: 0,
            instruction_count: code.insts().filter(|&inst| is_counted(code, inst)).count(),
            ran: FxHashSet::default(),
            loop_starts: loop_starts(code),
            opaque: BTreeSet::new(),
        }
    }

    pub fn instructions_run(&self) -> usize {
        self.ran.len()
    }

    /// How many of the final code's loops no input entered.
    pub fn loops_not_run(&self) -> usize {
        self.loop_starts
            .iter()
            .filter(|start| !self.ran.contains(start))
            .count()
    }

    pub(super) fn note_opaque(&mut self, function: &Function, run: &Run) {
        self.opaque.extend(crate::analysis::values::opcode_names(
            function,
            run,
            Caution::OpaqueInstruction,
        ));
    }

    pub(super) fn add(&mut self, comparison: &Comparison, code: &Function, run: &Run) {
        self.unknown_words += comparison.unknown_words;
        if comparison.equal_words + comparison.rounded_words == 0 {
            self.set_aside.push(SetAside::NothingKnown);
            return;
        }
        self.inputs += 1;
        self.equal_words += comparison.equal_words;
        self.rounded_words += comparison.rounded_words;
        self.ran.extend(
            code.insts()
                .filter(|&inst| run.has_run(inst) && is_counted(code, inst)),
        );
    }
}

/// Where a wrong word is, in the user's terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Spot {
    /// With the offset in bytes.
    InArgument(usize, u64),
    AtAddress(u64),
    Returned(String),
}

/// Two waves reach one word with no barrier between, though they do not in the reference.
#[derive(Clone)]
pub struct NewRace {
    pub space: Space,
    /// Each access's wave and opcode.
    pub sides: [(u8, String); 2],
}

#[derive(Clone)]
pub struct Difference {
    pub function: String,
    pub basis: Basis,
    pub spot: Spot,
    /// The work-item that stored or returned the word, in the reference if it did so there.
    pub wave: usize,
    pub lane: Option<usize>,
    pub has_several_waves: bool,
    pub expected: Word,
    pub actual: Word,
    pub race: Option<NewRace>,
    /// Against the pass's input, a result may rightly change with where the stack's objects are put.
    pub may_be_harmless: bool,
    /// The store, where the reference is the pass's input.
    pub writer: Option<InstId>,
    pub expectation: Arc<Expectation>,
    pub(super) place: Place,
}

impl Difference {
    pub(super) fn new(
        trials: &Trials,
        expectation: &Arc<Expectation>,
        (code, actual): (&Function, &Outcome),
        place: Place,
        race: Option<Race>,
    ) -> Difference {
        let run = &expectation.outcome.run;
        let is_against_ir = trials.reference.is_generic();
        let (spot, wave, lane, writer) = match place {
            Place::Memory(address) => {
                let spot = run
                    .locate(address)
                    .map_or(Spot::AtAddress(address), |(argument, offset)| {
                        Spot::InArgument(argument, offset)
                    });
                let writer = run.writer(address);
                let item = writer.or(actual.run.writer(address));
                let wave = item.map_or(0, |item| item.wave.into());
                (
                    spot,
                    wave,
                    item.map(|item| item.lane.into()),
                    writer.map(|writer| writer.inst),
                )
            }
            Place::Returned {
                ref register, lane, ..
            } => {
                let end = run.returned().map(|end| end.inst);
                (
                    Spot::Returned(register.clone()),
                    expectation.launch.watched_wave,
                    Some(lane),
                    end,
                )
            }
        };
        Difference {
            function: code.name.clone(),
            basis: trials.basis.clone(),
            spot,
            wave,
            lane,
            has_several_waves: run.wave_count > 1,
            expected: expectation.outcome.word(&place),
            actual: actual.word(&place),
            race: race.map(|race| NewRace {
                space: race.space,
                sides: [race.first, race.second]
                    .map(|side| (side.wave, code.opcode_name(side.inst).to_owned())),
            }),
            may_be_harmless: !is_against_ir
                && computes_with_stack_addresses(trials.reference.function()),
            writer: if is_against_ir { None } else { writer },
            expectation: expectation.clone(),
            place,
        }
    }
}

fn computes_with_stack_addresses(function: &Function) -> bool {
    let is_stack = |operand: &Operand| matches!(operand, Operand::Other(text) if function.text(*text).contains("stack."));
    let mut insts = function.insts().map(|inst| &function[inst]);
    insts.any(|inst| {
        let is_access = inst.is(Trait::LOAD) || inst.is(Trait::STORE) || inst.is(Trait::META);
        !is_access && inst.operands.iter().any(is_stack)
    })
}
