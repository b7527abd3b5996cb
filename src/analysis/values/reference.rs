//! The code whose results are right by definition, and how another run is held to them.
//!
//! A word that differs is not yet wrong, since the IR leaves a compiler some liberty. So the reference
//! runs again with every such choice marked. A word that no mark reaches has one right value. Any other
//! must be within what moving the rounded results can do to it.

use super::outcome::{Outcome, Place};
use super::rounding;
use crate::exec::{
    Caution, GenericProgram, Keep, Launch, Liberty, Program, Race, Semantics, Visits, Word,
    is_generic,
};
use crate::mir::{Function, Module};
use std::sync::{Arc, OnceLock};

/// How many times the rounded results are moved before a word is called wrong.
const NUDGES: usize = 6;

/// A function of any stage, ready to run.
pub struct Runnable {
    pub module: Arc<Module>,
    index: usize,
    program: Decoded,
}

enum Decoded {
    Generic(GenericProgram),
    Machine(Program),
}

impl Runnable {
    /// `semantics` is for machine code, and the compiler's `flags` are for generic MIR. `None` if the
    /// module has no such function.
    pub fn new(
        module: Arc<Module>,
        name: &str,
        semantics: Semantics,
        flags: &[String],
    ) -> Option<Runnable> {
        let index = module
            .functions
            .iter()
            .position(|function| function.name == name)?;
        let function = &module.functions[index];
        let program = if is_generic(function) {
            Decoded::Generic(GenericProgram::new(function, &module, flags))
        } else {
            Decoded::Machine(Program::in_module(function, &module.functions, semantics))
        };
        Some(Runnable {
            module,
            index,
            program,
        })
    }

    pub fn function(&self) -> &Function {
        &self.module.functions[self.index]
    }

    pub fn is_generic(&self) -> bool {
        matches!(self.program, Decoded::Generic(_))
    }

    /// Fails if the launch does not fit the function.
    pub fn run(&self, launch: &Launch, keep: Keep) -> Result<Outcome, String> {
        Ok(self.run_with(launch, keep, Liberty::Plain)?.0)
    }

    fn run_with(
        &self,
        launch: &Launch,
        keep: Keep,
        liberty: Liberty,
    ) -> Result<(Outcome, Visits), String> {
        let (run, visits) = match &self.program {
            Decoded::Generic(program) => program.run(launch, keep, liberty)?,
            Decoded::Machine(program) => (program.run(launch, keep)?, Visits::new()),
        };
        Ok((Outcome::of(self.function(), run), visits))
    }
}

/// What the reference leaves on one input.
pub struct Expectation {
    reference: Arc<Runnable>,
    pub launch: Launch,
    pub outcome: Outcome,
    pub visits: Visits,
    /// Each is `None` if that run was not exact.
    marked: OnceLock<Option<Outcome>>,
    nudged: [OnceLock<Option<Outcome>>; NUDGES],
}

/// How one word of another run stands to the reference's.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Equal,
    WithinRounding,
    Unknown,
    Wrong,
}

#[derive(Default)]
pub struct Comparison {
    pub equal_words: usize,
    pub rounded_words: usize,
    pub unknown_words: usize,
    /// The words after it are not counted.
    pub wrong: Option<Place>,
}

impl Expectation {
    pub fn new(reference: &Arc<Runnable>, launch: Launch) -> Result<Expectation, String> {
        let (outcome, visits) = reference.run_with(&launch, Keep::Outcome, Liberty::Plain)?;
        Ok(Expectation {
            reference: reference.clone(),
            launch,
            outcome,
            visits,
            marked: OnceLock::new(),
            nudged: Default::default(),
        })
    }

    /// Whether the input gives the function one meaning, to which any compile must keep.
    pub fn is_sound(&self) -> bool {
        self.outcome.run.is_exact() && self.outcome.run.races.is_empty()
    }

    /// Both runs must be exact.
    pub fn compare(&self, actual: &Outcome) -> Comparison {
        let mut comparison = Comparison::default();
        for place in self.outcome.places_with(actual) {
            match self.standing(&place, actual.word(&place)) {
                Standing::Equal => comparison.equal_words += 1,
                Standing::WithinRounding => comparison.rounded_words += 1,
                Standing::Unknown => comparison.unknown_words += 1,
                Standing::Wrong => {
                    comparison.wrong = Some(place);
                    break;
                }
            }
        }
        comparison
    }

    /// A race between waves that the reference does not have, with a word that it spoils.
    pub fn new_race(&self, actual: &Outcome) -> Option<(Race, Place)> {
        let race = actual
            .run
            .races
            .iter()
            .find(|race| race.is_between_waves())?;
        // Otherwise the race may be harmless, and the word opaque for another reason.
        if actual
            .run
            .cautions
            .iter()
            .any(|(caution, _)| *caution == Caution::OpaqueInstruction)
        {
            return None;
        }
        let is_spoilt = |place: &Place| {
            let word = actual.word(place);
            let is_lost = word.is_opaque() && self.outcome.word(place).as_known().is_some();
            is_lost || self.standing(place, word) == Standing::Wrong
        };
        Some((
            *race,
            self.outcome
                .places_with(actual)
                .into_iter()
                .find(is_spoilt)?,
        ))
    }

    pub fn standing(&self, place: &Place, actual: Word) -> Standing {
        let expected = self.outcome.word(place);
        let known = known_bits(expected) & known_bits(actual);
        let differing = (expected.bits ^ actual.bits) & known;
        if known == 0 {
            return Standing::Unknown;
        } else if differing == 0 {
            return Standing::Equal;
        } else if !self.reference.is_generic() {
            return Standing::Wrong;
        }

        if let Some(marked) = self.rerun(&self.marked, Liberty::Marked) {
            let marked = marked.word(place);
            // Then it depends on where the stack is.
            if (marked.bits ^ expected.bits) & known_bits(marked) & known != 0 {
                return Standing::Unknown;
            } else if differing & known_bits(marked) != 0 {
                return Standing::Wrong;
            }
        }
        let mut moved = Vec::new();
        for (round, slot) in (0..).zip(&self.nudged) {
            let nudged = self.rerun(slot, Liberty::Nudged { round });
            match nudged.map(|nudged| nudged.word(place)) {
                Some(word) if known & !known_bits(word) == 0 => moved.push(word.bits & known),
                _ => return Standing::Unknown,
            }
            if rounding::explains(expected.bits & known, actual.bits & known, &moved) {
                return Standing::WithinRounding;
            }
        }
        Standing::Wrong
    }

    fn rerun<'a>(
        &self,
        slot: &'a OnceLock<Option<Outcome>>,
        liberty: Liberty,
    ) -> Option<&'a Outcome> {
        let run = || {
            let (outcome, _) = self
                .reference
                .run_with(&self.launch, Keep::Outcome, liberty)
                .ok()?;
            Some(outcome).filter(|outcome| outcome.run.is_exact())
        };
        slot.get_or_init(run).as_ref()
    }
}

fn known_bits(word: Word) -> u32 {
    !(word.undefined | word.opaque)
}
