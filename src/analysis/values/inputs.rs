//! Chooses the inputs on which a function is held to its reference.
//!
//! Plain seeds come first, for their edge values. A kernel then gets sizes that grow until every block
//! has run and every loop has made a few trips. A size is kept only if it reaches something new.
//! Budgets count instructions, so the choice is the same on every machine.

use super::reference::{Expectation, Runnable};
use crate::exec::{
    Argument, Caution, End, Filling, Launch, Parameter, Scalar, Stop, parameters, stated_range,
};
use crate::mir::{BlockId, Function, LoopForest};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A short function gets more seeds than the first four.
const SEEDS: std::ops::Range<u64> = 0..12;
const SEED_BUDGET: usize = 20_000;
const LEAST_SIZE: i128 = 16;
/// Each is a multiple of 16, and just past a power of two so that the last tile is not full.
const SIZES: [i128; 7] = [48, 144, 400, 1040, 4112, 16_400, 131_088];
/// For all the sizes together.
const SIZE_BUDGET: usize = 600_000;
/// For a function that has a barrier, and does not say how large its work-group is.
const USUAL_THREADS: u32 = 256;
/// Some blocks no input reaches, so the search ends after this many tries that reach nothing new.
const MOST_FRUITLESS: usize = 5;
const ENOUGH_TRIPS: u32 = 3;

/// What a build says of one argument, beyond its type in the IR.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hint {
    pub multiple_of: Option<i128>,
    pub filling: Option<Filling>,
}

/// What a build says of how a kernel is launched.
#[derive(Default)]
pub struct Contract {
    /// One for each of the first arguments.
    pub hints: Vec<Hint>,
    pub threads: Option<[u32; 3]>,
}

struct Chooser<'a> {
    reference: &'a Arc<Runnable>,
    contract: &'a Contract,
    threads: Option<[u32; 3]>,
    parameters: Vec<Parameter>,
    /// For a buffer whose type the build does not give.
    filling: Filling,
    /// The blocks that head loops.
    headers: Vec<usize>,
    chosen: Vec<Expectation>,
    /// Each block that has run, with each count of trips that it has reached.
    reached: FxHashSet<(usize, u32)>,
    spent: usize,
}

/// Those that are not sound are there too, so that they can be accounted for.
pub fn choose_inputs(reference: &Arc<Runnable>, contract: &Contract) -> Vec<Expectation> {
    let mut chooser = Chooser {
        reference,
        contract,
        threads: contract.threads,
        parameters: parameters(reference.function()),
        filling: usual_filling(reference.function()),
        headers: LoopForest::of_function(reference.function())
            .headers()
            .collect(),
        chosen: Vec::new(),
        reached: FxHashSet::default(),
        spent: 0,
    };
    if contract.hints.is_empty() {
        chooser.add_seeds();
    }
    if reference.function().convention.ends_with("_kernel") {
        chooser.add_sizes();
    }
    chooser.chosen
}

/// Small integers suit indices and counts, but are denormal as floats.
fn usual_filling(function: &Function) -> Filling {
    const FLOAT_OPERATIONS: [&str; 6] = ["G_FADD", "G_FSUB", "G_FMUL", "G_FMA", "G_FDIV", "G_FCMP"];
    let widths = function.insts().filter_map(|inst| {
        let (_, input) = function[inst].inputs().next()?;
        let ty = function.text(function[input.reg.as_virtual()?].value_type);
        FLOAT_OPERATIONS
            .contains(&function.opcode_name(inst))
            .then_some(ty.trim_end_matches('>'))
    });
    match widths.last() {
        Some(ty) if ty.ends_with("64") => Filling::F64,
        // Pairs of these are moderate as floats and as halves too.
        Some(_) => Filling::Bf16,
        None => Filling::I32,
    }
}

impl Chooser<'_> {
    fn add_seeds(&mut self) {
        let step_limit = 3 * super::step_limit(self.reference.function());
        for seed in SEEDS {
            let budget = if super::SEEDS.contains(&seed) {
                SIZE_BUDGET / 2
            } else {
                SEED_BUDGET
            };
            if self.spent > budget {
                break;
            }
            if let Some(expectation) = self.expect(Launch::seeded(seed, step_limit)) {
                self.reaches_more(&expectation);
                self.chosen.push(expectation);
            }
        }
    }

    fn add_sizes(&mut self) {
        self.spent = 0;
        // This one is an edge, and may be all that a kernel with a long loop can afford.
        let Some(least) = self.expect(self.sized(LEAST_SIZE, SIZES.len() as u64, [0; 3])) else {
            return;
        };
        self.reaches_more(&least);
        self.chosen.push(least);
        if !self.parameters.iter().any(is_size) {
            return;
        }

        let mut has_any = false;
        let mut unsound = None;
        let mut fruitless = 0;
        // What the first work-group cost at the last two sizes.
        let mut costs = [0, 0];
        'sizes: for (rung, size) in (0..).zip(SIZES) {
            // Most kernels find their tile by one of two ids, and a later tile may have more to do.
            let groups = [[0, 0, 0], [0, rung, 0], [rung, 0, 0]];
            for (index, group) in groups
                .into_iter()
                .take(if rung == 0 { 1 } else { 3 })
                .enumerate()
            {
                let [earlier, last] = costs;
                let growth = if index == 0 {
                    (last / earlier.max(1)).clamp(1, 3)
                } else {
                    1
                };
                let is_done = self.has_run_each_loop()
                    && (self.has_run_each_block() || fruitless >= MOST_FRUITLESS);
                if self.spent + growth * last > SIZE_BUDGET || has_any && is_done {
                    break 'sizes;
                }
                let Some(expectation) = self.expect(self.sized(size, rung.into(), group)) else {
                    break 'sizes;
                };
                let end = expectation.outcome.run.end;
                if index == 0 {
                    costs = [last, cost(&expectation)];
                }
                fruitless += 1;
                if !expectation.is_sound() {
                    unsound.get_or_insert(expectation);
                } else if self.reaches_more(&expectation) || !has_any {
                    has_any = true;
                    fruitless = 0;
                    self.chosen.push(expectation);
                }
                if matches!(end, End::Stopped(Stop::StepLimit | Stop::MemoryLimit, _)) {
                    break 'sizes;
                }
            }
        }
        self.chosen.extend(unsound);
    }

    /// Every integer is about `size`, so that a stride is never less than a width. It is odd if it may be.
    fn sized(&self, size: i128, seed: u64, group: [u32; 3]) -> Launch {
        let mut arguments = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let hint = self.contract.hints.get(index).copied().unwrap_or_default();
            let number = hint
                .multiple_of
                .map_or(size - 13, |step| size + (-size).rem_euclid(step));
            arguments.push(match parameter.element {
                _ if is_size(parameter) => Argument::Integer(number),
                _ if parameter.count > 1 => Argument::Seeded,
                Scalar::Pointer => Argument::Filled(hint.filling.unwrap_or(self.filling)),
                Scalar::Float(_) => Argument::Float(0.125),
                Scalar::Integer(_) => Argument::Seeded,
            });
        }
        Launch {
            arguments,
            group,
            // Seeds of this style keep the rest of memory small.
            ..Launch::seeded(4 * seed, SIZE_BUDGET / 4)
        }
    }

    /// `None` if the launch does not fit the function.
    fn expect(&mut self, mut launch: Launch) -> Option<Expectation> {
        launch.threads = self.threads;
        let expectation = Expectation::new(self.reference, launch).ok()?;
        let run = &expectation.outcome.run;
        self.spent += cost(&expectation);
        if self.threads.is_none()
            && run
                .cautions
                .iter()
                .any(|(caution, _)| *caution == Caution::MissingWaves)
        {
            let (least, most) =
                stated_range(self.reference.function()).unwrap_or((1, USUAL_THREADS));
            self.threads = Some([most.min(USUAL_THREADS).max(least), 1, 1]);
            return self.expect(expectation.launch);
        }
        Some(expectation)
    }

    fn reaches_more(&mut self, expectation: &Expectation) -> bool {
        let known = self.reached.len();
        if expectation.is_sound() {
            for (block, &visits) in expectation.visits.iter().enumerate() {
                self.reached
                    .extend((1..=visits.min(ENOUGH_TRIPS)).map(|trips| (block, trips)));
            }
        }
        self.reached.len() > known
    }

    fn has_run_each_block(&self) -> bool {
        let has_run = |block: &BlockId| self.reached.contains(&(block.index(), 1));
        !self.reference.is_generic() || self.reference.function().layout.iter().all(has_run)
    }

    fn has_run_each_loop(&self) -> bool {
        let has_run = |header: &usize| self.reached.contains(&(*header, ENOUGH_TRIPS));
        !self.reference.is_generic() || self.headers.iter().all(has_run)
    }
}

fn is_size(parameter: &Parameter) -> bool {
    let is_plain = parameter.count == 1 && parameter.range.is_none() && !parameter.is_address;
    is_plain && matches!(parameter.element, Scalar::Integer(32 | 64))
}

/// In instructions. Remembering two words that were stored takes about as long as running one.
fn cost(expectation: &Expectation) -> usize {
    let run = &expectation.outcome.run;
    run.instruction_count + run.written_addresses().len() / 2
}
