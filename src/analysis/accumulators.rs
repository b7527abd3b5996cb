//! The path that an accumulator takes round its loop, as a few stages that fit on a screen.

use super::{Crossing, crossings_in_loops};
use crate::mir::target::{Opcode, OperandName, Trait};
use crate::mir::{DefUse, Function, InstId, Loops, Mention, Reg};
use rustc_hash::{FxHashMap, FxHashSet};

/// Instructions that are equally far from the PHIs.
#[derive(Clone, PartialEq)]
pub struct Stage {
    /// Each opcode with the class of its result, and how many there are.
    pub kinds: Vec<(String, usize)>,
    /// The bank crossings on the way into this stage, by direction.
    pub crossings: Vec<(String, usize)>,
    /// How many such stages follow one another.
    pub repeats: usize,
}

/// Accumulators that all look alike.
pub struct Shape {
    pub stages: Vec<Stage>,
    pub count: usize,
    /// The first instruction of each stage, in the first such accumulator.
    pub examples: Vec<InstId>,
    pub members: FxHashSet<InstId>,
}

fn is_multiply(function: &Function, inst: InstId) -> bool {
    let opcode = function[inst].opcode;
    (opcode.is(Trait::MAI) || opcode.is(Trait::WMMA))
        && opcode.position(OperandName::SRC2).is_some()
}

/// The factors of a matrix multiply are not part of its accumulator.
fn carries_accumulator(function: &Function, at: Mention) -> bool {
    !is_multiply(function, at.inst)
        || function[at.inst].opcode.position(OperandName::SRC2) == Some(at.index())
}

pub fn accumulator_shapes(function: &Function, loops: &Loops) -> Vec<Shape> {
    let lists = &DefUse::of(function);
    let mut crossings: FxHashMap<InstId, Vec<Crossing>> = FxHashMap::default();
    crossings_in_loops(function, loops)
        .into_iter()
        .for_each(|crossing| crossings.entry(crossing.inst).or_default().push(crossing));
    let is_looped = |inst: &InstId| loops.holds(function, *inst);
    let users = |inst: InstId| {
        let uses = function[inst]
            .result()
            .and_then(Reg::as_virtual)
            .into_iter()
            .flat_map(|result| lists.uses(result));
        uses.filter(|&at| carries_accumulator(function, at))
            .map(|at| at.inst)
            .filter(is_looped)
    };
    let sources = |inst: InstId| {
        let inputs = function[inst]
            .inputs()
            .filter(move |&(index, _)| carries_accumulator(function, Mention::new(inst, index)));
        inputs.filter_map(|(_, input)| lists.def(input.reg.as_virtual()?))
    };
    let order = function.listing_order();

    let (mut shapes, mut covered) = (Vec::<Shape>::new(), FxHashSet::default());
    for multiply in function
        .insts()
        .filter(|&inst| is_looped(&inst) && is_multiply(function, inst))
    {
        if covered.contains(&multiply) {
            continue;
        }
        // What both feeds the multiply and is fed by it goes round the loop with it.
        let upstream = reach(multiply, |inst| sources(inst).filter(is_looped));
        let cycle = reach(multiply, |inst| {
            users(inst).filter(|user| upstream.contains(user))
        });
        covered.extend(cycle.iter().copied());
        if !cycle
            .iter()
            .any(|&inst| function[inst].opcode == Opcode::PHI)
        {
            continue;
        }
        let mut members: Vec<_> = cycle.iter().copied().collect();
        members.sort_by_key(|inst| order[inst.index()]);
        let (mut depths, mut layers) = (
            FxHashMap::<InstId, usize>::default(),
            Vec::<Vec<InstId>>::new(),
        );
        for inst in members {
            let depth = sources(inst)
                .filter_map(|source| depths.get(&source))
                .map(|depth| depth + 1)
                .max()
                .unwrap_or(0);
            depths.insert(inst, depth);
            layers.resize(layers.len().max(depth + 1), Vec::new());
            layers[depth].push(inst);
        }
        let is_internal = |crossing: &&Crossing| {
            crossing
                .input
                .as_virtual()
                .and_then(|reg| lists.def(reg))
                .is_some_and(|def| cycle.contains(&def))
        };
        let (mut stages, mut examples) = (Vec::<Stage>::new(), Vec::new());
        for layer in layers {
            let kinds = tally(layer.iter().map(|&inst| describe(function, inst)));
            let crossings = tally(
                layer
                    .iter()
                    .filter_map(|inst| crossings.get(inst))
                    .flatten()
                    .filter(is_internal)
                    .map(|crossing| crossing.direction()),
            );
            match stages.last_mut().filter(|last| {
                last.kinds == kinds && last.crossings.is_empty() && crossings.is_empty()
            }) {
                Some(last) => last.repeats += 1,
                None => {
                    stages.push(Stage {
                        kinds,
                        crossings,
                        repeats: 1,
                    });
                    examples.push(layer[0]);
                }
            }
        }
        match shapes.iter_mut().find(|shape| shape.stages == stages) {
            Some(shape) => {
                shape.count += 1;
                shape.members.extend(cycle);
            }
            None => shapes.push(Shape {
                stages,
                count: 1,
                examples,
                members: cycle,
            }),
        }
    }
    shapes
}

fn reach<I: Iterator<Item = InstId>>(
    start: InstId,
    next: impl Fn(InstId) -> I,
) -> FxHashSet<InstId> {
    let (mut found, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
    while let Some(inst) = pending.pop() {
        pending.extend(next(inst).filter(|&other| found.insert(other)));
    }
    found
}

fn describe(function: &Function, inst: InstId) -> String {
    let class = function[inst]
        .result()
        .and_then(|result| function.class(result));
    format!(
        "{} {}",
        function.opcode_name(inst),
        class.map_or("", |class| class.name())
    )
}

/// Counts equal names, keeping the order in which they first appear.
pub fn tally<T: PartialEq>(names: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for name in names {
        match counts.iter_mut().find(|(known, _)| *known == name) {
            Some((_, count)) => *count += 1,
            None => counts.push((name, 1)),
        }
    }
    counts
}
