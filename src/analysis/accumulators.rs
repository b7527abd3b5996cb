//! The path that an accumulator takes through its loop, as a few stages that fit on a screen.

use super::webs::{Webs, sum_operand};
use crate::measure::{Crossing, Loops, crossings_in_loops};
use crate::mir::target::Opcode;
use crate::mir::{DefUse, Function, InstId, Mention, Reg, VReg};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Instructions that are equally far from the start of the path.
#[derive(Clone, PartialEq)]
pub struct Stage {
    /// Each opcode with the class of its result, and how many there are.
    pub kinds: Vec<(String, usize)>,
    /// The bank moves on the way into this stage, by direction.
    pub bank_moves: BTreeMap<String, u32>,
    /// How many such stages follow one another.
    pub repeats: usize,
}

/// Accumulators that all look alike.
pub struct Shape {
    pub stages: Vec<Stage>,
    pub count: usize,
    /// PHIs take it on to the next trip. Otherwise each trip starts it afresh.
    pub is_carried: bool,
    /// The first instruction of each stage, in the first such accumulator.
    pub examples: Vec<InstId>,
    pub members: FxHashSet<InstId>,
}

impl Shape {
    /// Of all its accumulators together.
    pub fn bank_moves(&self) -> u32 {
        let each = self
            .stages
            .iter()
            .flat_map(|stage| stage.bank_moves.values());
        each.sum::<u32>() * self.count as u32
    }
}

/// The accumulators are those of the checker's `bank-copy-in-loop`, with the same bank moves.
pub fn accumulator_shapes(function: &Function, loops: &Loops) -> Vec<Shape> {
    let flow = Flow {
        function,
        loops,
        lists: DefUse::of(function),
    };
    let webs = Webs::of(function, &flow.lists, loops);
    let mut insts_by_web: FxHashMap<VReg, Vec<InstId>> = FxHashMap::default();
    for inst in function.insts().filter(|&inst| flow.is_looped(inst)) {
        if let Some(web) = webs.of_result(function, inst) {
            insts_by_web.entry(web).or_default().push(inst);
        }
    }
    let mut crossings_by_web: FxHashMap<VReg, Vec<Crossing>> = FxHashMap::default();
    for crossing in crossings_in_loops(function, loops) {
        if let Some(web) = webs.of_crossing(function, crossing) {
            crossings_by_web.entry(web).or_default().push(crossing);
        }
    }

    let order = function.listing_order();
    let mut shapes: Vec<Shape> = Vec::new();
    for multiply in function
        .insts()
        .filter(|&inst| sum_operand(function, inst).is_some())
    {
        let Some((web, mut members)) = webs
            .of_result(function, multiply)
            .and_then(|web| insts_by_web.remove_entry(&web))
        else {
            continue;
        };
        let crossings = crossings_by_web.remove(&web).unwrap_or_default();
        let cycle = flow.cycle_through(multiply);
        let is_carried = cycle
            .iter()
            .any(|&inst| function[inst].opcode == Opcode::PHI);
        members.extend(cycle);
        members.extend(crossings.iter().map(|crossing| crossing.inst));
        members.sort_by_key(|inst| order[inst.index()]);
        members.dedup();

        let (stages, examples) = stages(function, flow.layers(&members), &crossings);
        let is_alike =
            |shape: &&mut Shape| shape.stages == stages && shape.is_carried == is_carried;
        match shapes.iter_mut().find(is_alike) {
            Some(shape) => {
                shape.count += 1;
                shape.members.extend(members);
            }
            None => shapes.push(Shape {
                stages,
                count: 1,
                is_carried,
                examples,
                members: members.into_iter().collect(),
            }),
        }
    }
    shapes
}

/// How values flow inside loops, leaving out the factors of matrix multiplies, which are no part of a sum.
struct Flow<'a> {
    function: &'a Function,
    loops: &'a Loops,
    lists: DefUse,
}

impl Flow<'_> {
    fn is_looped(&self, inst: InstId) -> bool {
        self.loops.holds(self.function, inst)
    }

    fn is_factor(&self, at: Mention) -> bool {
        sum_operand(self.function, at.inst).is_some_and(|sum| sum != at.index())
    }

    fn users(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        let result = self.function[inst].result().and_then(Reg::as_virtual);
        let uses = result
            .into_iter()
            .flat_map(|result| self.lists.uses(result));
        uses.filter(|&at| !self.is_factor(at)).map(|at| at.inst)
    }

    fn sources(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        self.function[inst]
            .inputs()
            .filter(move |&(index, _)| !self.is_factor(Mention::new(inst, index)))
            .filter_map(|(_, input)| self.lists.def(input.reg.as_virtual()?))
            .filter(|&source| self.is_looped(source))
    }

    /// What both feeds an instruction and is fed by it goes round the loop with it.
    fn cycle_through(&self, inst: InstId) -> FxHashSet<InstId> {
        let upstream = reach(inst, |inst| self.sources(inst));
        reach(inst, |inst| {
            self.users(inst).filter(|user| upstream.contains(user))
        })
    }

    /// Groups instructions, given in listing order, by the longest path to each from the others before it.
    fn layers(&self, members: &[InstId]) -> Vec<Vec<InstId>> {
        let mut depths: FxHashMap<InstId, usize> = FxHashMap::default();
        let mut layers: Vec<Vec<InstId>> = Vec::new();
        for &inst in members {
            let deepest = self
                .sources(inst)
                .filter_map(|source| depths.get(&source))
                .max();
            let depth = deepest.map_or(0, |deepest| deepest + 1);
            depths.insert(inst, depth);
            if depth == layers.len() {
                layers.push(Vec::new());
            }
            layers[depth].push(inst);
        }
        layers
    }
}

/// With the first instruction of each. Like layers with no bank move between them become one stage.
fn stages(
    function: &Function,
    layers: Vec<Vec<InstId>>,
    crossings: &[Crossing],
) -> (Vec<Stage>, Vec<InstId>) {
    let mut stages: Vec<Stage> = Vec::new();
    let mut examples = Vec::new();
    for layer in layers {
        let kinds = tally(layer.iter().map(|&inst| describe(function, inst)));
        let mut bank_moves = BTreeMap::new();
        for crossing in crossings
            .iter()
            .filter(|crossing| layer.contains(&crossing.inst))
        {
            *bank_moves.entry(crossing.direction()).or_default() += crossing.moves;
        }
        if let Some(last) = stages.last_mut()
            && last.kinds == kinds
            && last.bank_moves.is_empty()
            && bank_moves.is_empty()
        {
            last.repeats += 1;
            continue;
        }
        examples.push(layer[0]);
        stages.push(Stage {
            kinds,
            bank_moves,
            repeats: 1,
        });
    }
    (stages, examples)
}

fn reach<I: Iterator<Item = InstId>>(
    start: InstId,
    next: impl Fn(InstId) -> I,
) -> FxHashSet<InstId> {
    let mut found = FxHashSet::from_iter([start]);
    let mut pending = vec![start];
    while let Some(inst) = pending.pop() {
        for other in next(inst) {
            if found.insert(other) {
                pending.push(other);
            }
        }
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
