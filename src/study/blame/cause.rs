//! Finds what caused a cost: it goes when only a rule, or only a decision, changes.

use super::Blame;
use crate::analysis::check::{Editors, Severity, inspect_run};
use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, Side};
use crate::mir::{DefUse, Function, InstId};
use crate::open::Input;
use crate::passes::{DecisionId, Kind, Rule, Trace};
use crate::pipeline::Moment;
use crate::pipeline::assembly::{Assembly, Cost};
use crate::study::finish::{Finisher, Route};
use crate::study::flips;
use crate::study::rivals::{Rival, Rivals, rerun};
use crate::toolchain::Compiler;
use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// In percent. A smaller fall in a cost may be the allocator's luck.
const LEAST_FALL: u32 = 25;
/// How many instructions are looked at, from a move along its registers, for one that a decision touched.
const MOST_RELATIVES: usize = 32;
/// The costs that a rule for PHIs can change.
const OF_RULES: [Cost; 2] = [Cost::BankMove, Cost::Scratch];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cause {
    pub decision: DecisionId,
    /// Its place in `Blame::experiments`.
    pub experiment: usize,
    pub basis: Basis,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Basis {
    /// Every such instruction goes.
    Measured,
    /// Only some of its kind go, or the experiment's compile had another number of them to start with.
    Inferred,
}

/// One cost, with and without one change.
#[derive(Clone)]
pub struct Experiment {
    pub lever: Lever,
    pub cost: Cost,
    pub before: u32,
    pub after: u32,
    /// What finished both. `None` if they were counted after the pass.
    pub compiler: Option<Compiler>,
}

#[derive(Clone)]
pub enum Lever {
    Rule(&'static Rule),
    Flips(Vec<String>),
}

impl Blame {
    /// The decision that causes the most, with how many instructions that is. A waterfall loop outweighs a move.
    pub fn main_cause(&self) -> Option<Cause> {
        let mut weights: FxHashMap<_, (bool, usize, Cause)> = FxHashMap::default();
        for (_, costly) in self.costly() {
            if let Some(cause) = costly.cause {
                let weight = weights.entry(cause.decision).or_insert((false, 0, cause));
                weight.0 |= costly.cost == Cost::Waterfall;
                weight.1 += 1;
            }
        }
        let rank = |&(is_waterfall, count, cause): &(bool, usize, Cause)| {
            (is_waterfall, count, std::cmp::Reverse(cause.decision))
        };
        Some(weights.into_values().max_by_key(rank)?.2)
    }
}

/// `blames` has one entry for each trace.
pub fn find(
    input: &Input,
    finisher: Option<&Finisher>,
    traces: &[&Trace],
    blames: &mut [Result<Blame>],
) {
    let mut subjects = Vec::new();
    for (&trace, blame) in traces.iter().zip(blames) {
        subjects.extend(blame.as_mut().ok().map(|blame| (trace, blame)));
    }
    subjects
        .par_iter_mut()
        .for_each(|(trace, blame)| try_flips(input, trace, blame));

    subjects.retain(|(_, blame)| OF_RULES.iter().any(|&cost| blame.assembly.count(cost) > 0));
    let (Some(finisher), Some((first, _))) = (finisher, subjects.first()) else {
        return;
    };
    let rules = first.pass.rules.iter();
    let rules: Vec<_> = rules
        .filter(|rule| rule.name != first.rule.name && rule.is_sound)
        .collect();
    if rules.is_empty() {
        return;
    }
    let costly: Vec<_> = subjects.iter().map(|&(trace, _)| trace).collect();
    let rivals = Rivals::of(finisher, &costly, &rules);
    let compiler = finisher.compiler_on(Route::FromMir);
    let outcomes = rivals.baselines.into_par_iter().zip(rivals.runs);
    subjects
        .into_par_iter()
        .zip(outcomes)
        .for_each(|((trace, blame), (baseline, runs))| {
            if let Ok(baseline) = baseline
                && let Some((rival, after)) = best(input, trace, &baseline, &runs)
            {
                credit_rule(trace, blame, &baseline, (&rival, after), &compiler);
            }
        });
}

/// A waterfall loop is caused by the choice of the VALU for its operand, if the other choice removes it and is not wrong.
fn try_flips(input: &Input, trace: &Trace, blame: &mut Blame) {
    let waterfalls = |trace: &Trace| trace.of_kind(Kind::Waterfall).count() as u32;
    if blame.assembly.count(Cost::Waterfall) == 0 || waterfalls(trace) == 0 {
        return;
    }
    let mut fixes = flips::search(input, trace);
    fixes.retain(|fix| fix.error.is_none());
    let Some(fix) = fixes.pop() else {
        return;
    };
    let flipped = flips::run(input, trace, &fix.flips);
    let left: FxHashSet<_> = flipped
        .of_kind(Kind::Waterfall)
        .map(|id| flipped.key(id))
        .collect();
    let chosen: Vec<_> = fix
        .flips
        .iter()
        .filter_map(|label| trace.find(label))
        .collect();
    let mut causes = Vec::new();
    for (place, costly) in blame.costly() {
        let Some(waterfall) = costly.insertion.and_then(|own| own.decision) else {
            continue;
        };
        if trace[waterfall].facts.kind() != Kind::Waterfall || left.contains(&trace.key(waterfall))
        {
            continue;
        }
        let on_its_chain = trace.causes(waterfall).find(|id| chosen.contains(id));
        let decision = on_its_chain.or(chosen.first().copied());
        causes.extend(
            decision.map(|decision| (place, decision, on_its_chain.is_some() || chosen.len() == 1)),
        );
    }
    if causes.is_empty() {
        return;
    }
    for (place, decision, is_sure) in causes {
        blame.causes[place] = Some(Cause {
            decision,
            experiment: blame.experiments.len(),
            basis: if is_sure {
                Basis::Measured
            } else {
                Basis::Inferred
            },
        });
    }
    blame.experiments.push(Experiment {
        lever: Lever::Flips(fix.flips),
        cost: Cost::Waterfall,
        before: waterfalls(trace),
        after: waterfalls(&flipped),
        compiler: None,
    });
}

/// The rival that leaves the least cost, and adds no error. Of equals, it is the later rule.
fn best<'a>(
    input: &Input,
    own: &Trace,
    baseline: &Assembly,
    rivals: &'a [Rival],
) -> Option<(Trace, &'a Assembly)> {
    let errors = |trace: &Trace| {
        let findings = inspect_run(trace);
        findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count()
    };
    let mut better = Vec::new();
    for rival in rivals.iter().rev() {
        if let Ok(after) = &rival.finished
            && after.overhead() < baseline.overhead()
        {
            better.push((rival.rule, after));
        }
    }
    better.sort_by_key(|(_, after)| after.overhead());
    for (rule, after) in better {
        let trace = rerun(rule, input, own);
        if errors(&trace) <= errors(own) {
            return Some((trace, after));
        }
    }
    None
}

fn credit_rule(
    trace: &Trace,
    blame: &mut Blame,
    baseline: &Assembly,
    (rival, after): (&Trace, &Assembly),
    compiler: &Compiler,
) {
    let suspects = Suspects::of(trace, rival);
    for cost in OF_RULES {
        let was = baseline.count(cost);
        let is = after.count(cost);
        if was == 0 || is * 100 > was * (100 - LEAST_FALL) {
            continue;
        }
        let own = blame.assembly.count(cost);
        let basis = if is == 0 && was == own {
            Basis::Measured
        } else {
            Basis::Inferred
        };
        let mut found = suspects.near_each(blame, cost);
        // Where only some go, those that lead to a decision are the likeliest to be among them.
        found.sort_by_key(|&(place, near)| (near.is_none(), place));
        if is > 0 {
            found.truncate((was - is) as usize);
        }
        for (place, near) in found {
            blame.causes[place] = near.or(suspects.first).map(|decision| Cause {
                decision,
                experiment: blame.experiments.len(),
                basis,
            });
        }
        blame.experiments.push(Experiment {
            lever: Lever::Rule(rival.rule),
            cost,
            before: was,
            after: is,
            compiler: Some(compiler.clone()),
        });
    }
}

/// The decisions that the other rule makes differently.
struct Suspects<'a> {
    trace: &'a Trace,
    editors: Editors<'a>,
    all: FxHashSet<DecisionId>,
    first: Option<DecisionId>,
}

impl<'a> Suspects<'a> {
    fn of(trace: &'a Trace, rival: &Trace) -> Suspects<'a> {
        let runs = PerSide::new(trace, rival);
        let pairing = Pairing::new(runs);
        let mut all = Vec::new();
        for (side, id) in pairing.differences(runs) {
            let own = match side {
                Side::Left => Some(id),
                Side::Right => pairing.decision(side, runs.right.outermost(id)),
            };
            all.extend(own.map(|id| trace.outermost(id)));
        }
        let is_phi = |id: &&DecisionId| trace[**id].facts.kind() == Kind::Phi;
        Suspects {
            trace,
            editors: Editors::of(trace),
            first: all.iter().find(is_phi).or(all.first()).copied(),
            all: all.into_iter().collect(),
        }
    }

    /// For each instruction with this cost, its place in the assembly and the suspect nearest to it.
    fn near_each(&self, blame: &Blame, cost: Cost) -> Vec<(usize, Option<DecisionId>)> {
        let mut found = Vec::new();
        let mut births_by_stage: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        for (place, costly) in blame.costly() {
            if costly.cost != cost || costly.inst.is_inline {
                continue;
            }
            match costly.insertion {
                Some(own) => {
                    let births = births_by_stage.entry(own.birth.stage).or_default();
                    births.push((place, own.birth));
                }
                None => found.push((place, None)),
            }
        }
        // A stage's function may be large, so only one is held at a time.
        for (stage, births) in births_by_stage {
            let function = blame.pipeline.stages[stage].look();
            let lists = DefUse::of(&function);
            for (place, birth) in births {
                found.push((place, self.near(birth, blame, &function, &lists)));
            }
        }
        found
    }

    /// The one that touched this instruction, or the nearest that shares a register with it.
    fn near(
        &self,
        birth: Moment,
        blame: &Blame,
        function: &Function,
        lists: &DefUse,
    ) -> Option<DecisionId> {
        let mut relatives = vec![birth.inst];
        let mut next = 0;
        while let Some(&inst) = relatives.get(next) {
            if let Some(id) = self.behind(Moment { inst, ..birth }, blame) {
                return Some(id);
            }
            for reg in function[inst]
                .operands
                .iter()
                .filter_map(|own| own.as_virtual())
            {
                for mention in lists.mentions(reg).take(MOST_RELATIVES) {
                    if relatives.len() < MOST_RELATIVES && !relatives.contains(&mention.inst) {
                        relatives.push(mention.inst);
                    }
                }
            }
            next += 1;
        }
        None
    }

    fn behind(&self, at: Moment, blame: &Blame) -> Option<DecisionId> {
        let at_own = blame
            .pipeline
            .past(at)
            .find(|at| at.stage == blame.own_stage)?;
        let inst: InstId = blame.traced[at_own.inst.index()]?;
        let id = self.trace.outermost(self.editors.last_judge(inst)?);
        self.all.contains(&id).then_some(id)
    }
}
