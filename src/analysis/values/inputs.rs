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
/// Each is a multiple of 16, and just past a power of two so that the last tile is not full.
const SIZES: [i128; 7] = [48, 144, 400, 1040, 4112, 16_400, 131_088];
/// For all the sizes together.
const SIZE_BUDGET: usize = 600_000;
/// For a function that has a barrier, and does not say how large its work-group is.
const USUAL_THREADS: u32 = 256;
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
            if !super::SEEDS.contains(&seed) && self.spent > SEED_BUDGET {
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
        let mut has_any = false;
        let mut unsound = None;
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
                let foreseen = if index == 0 {
                    last * last / earlier.max(last / 3).max(1)
                } else {
                    last
                };
                if self.spent + foreseen > SIZE_BUDGET || has_any && self.has_reached_all() {
                    break 'sizes;
                }
                let Some(expectation) = self.expect(self.sized(size, rung.into(), group)) else {
                    break 'sizes;
                };
                let run = &expectation.outcome.run;
                let is_too_long = matches!(
                    run.end,
                    End::Stopped(Stop::StepLimit | Stop::MemoryLimit, _)
                );
                if index == 0 {
                    costs = [last, run.instruction_count];
                }
                if !expectation.is_sound() {
                    unsound.get_or_insert(expectation);
                } else if self.reaches_more(&expectation) || !has_any {
                    has_any = true;
                    self.chosen.push(expectation);
                }
                if is_too_long {
                    break 'sizes;
                }
            }
        }
        self.chosen.extend(unsound);
        // The least size is an edge that the seeds would have given.
        if !self.contract.hints.is_empty() {
            let least = self.expect(self.sized(16, SIZES.len() as u64, [0; 3]));
            self.chosen.extend(least);
        }
    }

    /// Every integer is about `size`, so that a stride is never less than a width.
    fn sized(&self, size: i128, seed: u64, group: [u32; 3]) -> Launch {
        let mut arguments = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let hint = self.contract.hints.get(index).copied().unwrap_or_default();
            let number = hint
                .multiple_of
                .map_or(size - 15, |step| size + (-size).rem_euclid(step));
            arguments.push(match parameter.element {
                _ if parameter.count > 1 || parameter.range.is_some() => Argument::Seeded,
                Scalar::Pointer => Argument::Filled(hint.filling.unwrap_or(self.filling)),
                Scalar::Integer(32 | 64) if !parameter.is_address => Argument::Integer(number),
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
        self.spent += run.instruction_count;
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

    fn has_reached_all(&self) -> bool {
        let function = self.reference.function();
        let has_run = |block: &BlockId| self.reached.contains(&(block.index(), 1));
        let loops = LoopForest::of_function(function);
        !self.reference.is_generic()
            || function.layout.iter().all(has_run)
                && loops
                    .headers()
                    .all(|header| self.reached.contains(&(header, ENOUGH_TRIPS)))
    }
}
