//! For each costly instruction of the final code: the pass that inserted it, and the decision that caused it.
//!
//! The first comes from following it through the compiler's dumps. The second comes from an experiment.

mod cause;
mod insertion;
mod pressure;
#[cfg(test)]
#[cfg(feature = "llc-tests")]
mod tests;

pub use cause::{Basis, Cause, Experiment, Lever};
pub use insertion::{Insertion, selector};
pub use pressure::Allocation;

use super::finish::{Finisher, Route, is_stock, names_of};
use crate::compile::{Outcome, Recipe, Stop};
use crate::mir::target::Arch;
use crate::mir::{Function, InstId};
use crate::open::{Input, Likeness, Options};
use crate::passes::{DecisionId, Replay, Trace};
use crate::pipeline::assembly::{Assembly, Cost, Instruction};
use crate::pipeline::{Dump, Log, Moment, Pipeline, Stage, final_code, in_common};
use crate::toolchain::Compiler;
use anyhow::{Context, Result, anyhow, ensure};
use insertion::Judge;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

pub struct Blame {
    /// From instruction selection on.
    pub pipeline: Pipeline,
    /// The stage that mirstep's own pass left. There is always one before it.
    pub own_stage: usize,
    /// False under GlobalISel. The trace is then of the code at the end, so `own_stage` is the last.
    pub runs_own_pass: bool,
    /// For each instruction of that stage, what it is in the trace.
    pub traced: Vec<Option<InstId>>,
    /// Whether the compiler's dump after the pass has the opcodes of the trace.
    pub agrees: bool,
    /// What was followed: a compile's assembly, or the last dump of a log.
    pub assembly: Assembly,
    /// One for each of its instructions. `None` for one that no dump shows.
    pub insertions: Vec<Option<Insertion>>,
    /// One for each of its instructions. `None` unless an experiment removes it.
    pub causes: Vec<Option<Cause>>,
    /// The changes of a rule or a decision that lower a cost.
    pub experiments: Vec<Experiment>,
    /// `None` if it is all from a log.
    pub compiler: Option<Compiler>,
    /// The assembly that came with the build, and how near the compile is to it.
    pub shipped: Option<(Assembly, Likeness)>,
    pub allocation: Option<Allocation>,
    /// The later stage that removed an instruction of the trace, for each that one did.
    pub removers: FxHashMap<InstId, usize>,
}

/// A costly instruction in a loop.
#[derive(Clone, Copy)]
pub struct Costly<'a> {
    pub inst: &'a Instruction,
    pub cost: Cost,
    pub insertion: Option<&'a Insertion>,
    pub cause: Option<Cause>,
}

/// Whether the input is a log that follows these functions to the end, so that no compiler is needed.
pub fn is_whole_log(input: &Input, traces: &[&Trace]) -> bool {
    whole_log(input, traces).is_some()
}

fn whole_log<'a>(input: &'a Input, traces: &[&Trace]) -> Option<Log<'a>> {
    if input.ir.is_some() || !traces.iter().all(|trace| is_stock(trace)) {
        return None;
    }
    let log = Log::of_text(&input.source.text);
    let mut names = names_of(traces).into_iter();
    names.all(|name| log.is_whole(name)).then_some(log)
}

/// One for each trace. They are runs of one pass under one rule.
pub fn blame(input: &Input, traces: &[&Trace], options: &Options) -> Result<Vec<Result<Blame>>> {
    let mut all = follow(input, traces, options)?;
    // A log's own compiler is not here, and another's experiments would say little of it.
    let finisher = match all.iter().flatten().next() {
        Some(first) if first.compiler.is_some() => Some(Finisher::new(input, options)?),
        _ => None,
    };
    cause::find(input, finisher.as_ref(), traces, &mut all);
    Ok(all)
}

/// The same without the experiments, and so without causes. It takes one compile.
pub fn follow(input: &Input, traces: &[&Trace], options: &Options) -> Result<Vec<Result<Blame>>> {
    if let Some(log) = whole_log(input, traces) {
        let of_log = |trace: &&Trace| Blame::of(trace, log.dumps(&trace.function.name), None);
        return Ok(traces.par_iter().map(of_log).collect());
    }
    let finisher = Finisher::new(input, options)
        .context("following a compile needs a compiler, or a whole log of -print-after-all")?;
    let Some(first) = traces.first() else {
        return Ok(Vec::new());
    };
    let route = finisher.route(traces);
    let is_one_of_many = input.module.functions.len() > 1 || options.function.is_some();
    let stop = Stop::Dumps {
        pass: first.pass.name,
        function: match traces {
            [only] if is_one_of_many && route == Route::Direct => Some(only.function.name.clone()),
            _ => None,
        },
    };
    let outcomes = finisher.compile(traces, route, &|recipe: &Recipe| recipe.until(stop.clone()));
    let names = names_of(traces);
    let assemblies = finisher.assemblies(&names, &outcomes);
    let dumps = dumps_in(&names, &outcomes)?;
    let shipped = input.shipped().map(|text| input.read_assembly(text));

    let compiler = finisher.compiler_on(route);
    let of_compile = |((trace, dumps), assembly): ((&&Trace, _), Result<_, String>)| {
        let assembly = assembly.map_err(|error| anyhow!(error))?;
        let mut blame = Blame::of(trace, dumps, Some(assembly))?;
        blame.compiler = Some(compiler.clone());
        if let Some(own) = shipped
            .as_ref()
            .and_then(|all| all.get(&trace.function.name))
            && is_stock(trace)
        {
            blame.shipped = Some((own.clone(), Likeness::of(own, &blame.assembly)));
        }
        Ok(blame)
    };
    Ok(traces
        .par_iter()
        .zip(dumps)
        .zip(assemblies)
        .map(of_compile)
        .collect())
}

/// Each log is scanned once, however many functions it holds.
fn dumps_in(names: &[&str], outcomes: &[Outcome]) -> Result<Vec<Vec<Dump>>> {
    let mut logs = FxHashMap::default();
    let mut all = Vec::new();
    for (name, outcome) in names.iter().zip(outcomes) {
        let Some(file) = outcome
            .as_ref()
            .ok()
            .and_then(|compiled| compiled.log.as_ref())
        else {
            all.push(Vec::new());
            continue;
        };
        let log = match logs.entry(Arc::as_ptr(file)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Log::of_file(file)?),
        };
        all.push(log.dumps(name));
    }
    Ok(all)
}

impl Blame {
    /// Whether mirstep's own pass left this stage.
    pub fn is_own(&self, stage: usize) -> bool {
        self.runs_own_pass && stage == self.own_stage
    }

    fn of(trace: &Trace, dumps: Vec<Dump>, assembly: Option<Assembly>) -> Result<Blame> {
        let replay = Replay::at_start(trace);
        let before = replay.function();
        let is_from = |pass: &str| dumps.iter().any(|dump| dump.is_from(pass));
        let runs_own_pass = trace.pass.arch != Arch::Amdgpu
            || is_from(trace.pass.name)
            || !is_from("instruction-select");
        let (dumps, own_stage) = if runs_own_pass {
            around_own_pass(dumps, trace, before)?
        } else {
            without_repeats(dumps)
        };
        let mut pipeline = Pipeline::of(&dumps, before)?;
        let (traced, agrees) = insts_of(&trace.function, &pipeline.stages[own_stage]);
        if runs_own_pass {
            link_by_trace(&mut pipeline, own_stage, &traced, trace, before);
        }

        let last = &pipeline.stages[pipeline.last()];
        let (assembly, lines) = match assembly {
            Some(assembly) => {
                let lines = final_code::lines_of(&assembly, last);
                (assembly, lines)
            }
            None => final_code::from_dump(last),
        };
        let judge = Judge::new(&pipeline, own_stage, &traced, trace, before);
        let mut insertions = Vec::new();
        for (inst, line) in assembly.instructions.iter().zip(lines) {
            let stage = pipeline.last();
            insertions
                .push(line.map(|line| judge.insertion(Moment { stage, inst: line }, inst.cost)));
        }

        let mut removers = FxHashMap::default();
        for (inst, end) in traced.iter().zip(pipeline.ends(own_stage)) {
            removers.extend(inst.zip(end));
        }
        Ok(Blame {
            allocation: Allocation::of(&pipeline, trace, before),
            causes: vec![None; insertions.len()],
            experiments: Vec::new(),
            compiler: None,
            shipped: None,
            pipeline,
            own_stage,
            runs_own_pass,
            traced,
            agrees: agrees || !runs_own_pass,
            assembly,
            insertions,
            removers,
        })
    }

    /// The decision that caused an instruction of the assembly, or else the one that wrote it, or else the one that
    /// raised the pressure on the allocator that inserted it.
    pub fn decision_behind(&self, place: usize) -> Option<DecisionId> {
        let insertion = self.insertions[place].as_ref();
        let raiser = || match (&self.allocation, insertion) {
            (Some(allocation), Some(own)) if own.is_allocators => {
                allocation.raisers.first().copied()
            }
            _ => None,
        };
        let cause = self.causes[place].map(|cause| cause.decision);
        cause
            .or(insertion.and_then(|own| own.writer))
            .or_else(raiser)
    }

    /// The user's own assembly, where there is any.
    pub fn measured(&self) -> &Assembly {
        self.shipped.as_ref().map_or(&self.assembly, |(own, _)| own)
    }

    pub fn likeness(&self) -> Likeness {
        self.shipped
            .as_ref()
            .map_or(Likeness::Same, |&(_, likeness)| likeness)
    }

    /// Whether what was followed is what was measured.
    pub fn is_reproduced(&self) -> bool {
        self.likeness() == Likeness::Same
    }

    /// Whether the compile that was followed says anything of the build's loops.
    pub fn has_builds_loops(&self) -> bool {
        self.likeness() >= Likeness::SameLoops
    }

    /// Those in the loops that were followed, each with its place in the assembly.
    pub fn costly(&self) -> impl Iterator<Item = (usize, Costly<'_>)> {
        let instructions = self.assembly.instructions.iter().enumerate();
        instructions.filter_map(|(place, inst)| {
            let costly = Costly {
                inst,
                cost: inst.cost_in_loop()?,
                insertion: self.insertions[place].as_ref(),
                cause: self.causes[place],
            };
            Some((place, costly))
        })
    }

    /// Those that were measured. Where a compile differs from the build, each takes the account of its counterpart, if
    /// the compile has as many with its mnemonic.
    pub fn measured_costly(&self) -> Vec<Costly<'_>> {
        let mut found = Vec::new();
        let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for inst in self.measured().instructions.iter() {
            if let Some(cost) = inst.cost_in_loop() {
                places.entry(inst.mnemonic()).or_default().push(found.len());
                found.push(Costly {
                    inst,
                    cost,
                    insertion: None,
                    cause: None,
                });
            }
        }
        let mut followed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (_, costly) in self.costly() {
            followed
                .entry(costly.inst.mnemonic())
                .or_default()
                .push(costly);
        }
        for (mnemonic, counterparts) in followed {
            let places = places.remove(mnemonic).unwrap_or_default();
            if places.len() == counterparts.len() {
                for (place, counterpart) in places.into_iter().zip(counterparts) {
                    found[place].insertion = counterpart.insertion;
                    found[place].cause = counterpart.cause;
                }
            }
        }
        found
    }

    /// Costly instructions of one kind from one pass: by their kind of cost, and then the most first.
    pub fn groups(&self, trace: &Trace) -> Vec<Group<'_>> {
        let mut places = FxHashMap::default();
        let mut groups: Vec<Group> = Vec::new();
        for (place, costly) in self.costly() {
            let who = costly.insertion.map(|own| {
                let kind = own.decision.map(|id| trace[id].facts.kind());
                (&own.pass, &own.copied_by, own.was_spill, kind)
            });
            let key = (costly.cost, costly.inst.is_inline, who);
            let group = *places.entry(key).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Group {
                    cost: costly.cost,
                    insertion: costly.insertion,
                    place,
                    members: Vec::new(),
                });
            }
            groups[group].members.push(costly);
        }
        groups.sort_by_key(|group| (group.cost, std::cmp::Reverse(group.members.len())));
        groups
    }

    /// A cost in loops before mirstep's pass, and after each later pass that changes it.
    pub fn cost_by_pass(&self, cost: Cost) -> Vec<(&str, u32)> {
        let mut history: Vec<(&str, u32)> = Vec::new();
        let start = if self.runs_own_pass {
            self.own_stage - 1
        } else {
            0
        };
        for stage in &self.pipeline.stages[start..] {
            let moves = stage.count(cost);
            match history.last_mut() {
                Some(last) if last.1 == moves => {}
                Some(last) if last.0 == stage.author() => last.1 = moves,
                _ => history.push((stage.author(), moves)),
            }
        }
        history.dedup_by_key(|entry| entry.1);
        history
    }

    /// What the allocator was given, if it inserted any of the cost.
    pub fn relevant_allocation(&self) -> Option<&Allocation> {
        let mut insertions = self.costly().filter_map(|(_, costly)| costly.insertion);
        if insertions.any(|own| own.is_allocators) {
            self.allocation.as_ref()
        } else {
            None
        }
    }
}

pub struct Group<'a> {
    pub cost: Cost,
    /// That of the first. The others differ at most in their decision and their source line.
    pub insertion: Option<&'a Insertion>,
    /// That of the first, in the assembly.
    pub place: usize,
    pub members: Vec<Costly<'a>>,
}

/// The dumps that show a change, and the place of the last.
fn without_repeats(mut dumps: Vec<Dump>) -> (Vec<Dump>, usize) {
    dumps.dedup_by(|later, earlier| later.repeats(earlier));
    let last = dumps.len() - 1;
    (dumps, last)
}

/// The dumps that show a change, and the place of the one after mirstep's pass, which is kept regardless.
fn around_own_pass(all: Vec<Dump>, trace: &Trace, before: &Function) -> Result<(Vec<Dump>, usize)> {
    let name = &trace.function.name;
    ensure!(!all.is_empty(), "the compiler printed no dump of {name}");
    // A compile from MIR starts with what the pass left.
    let own = all
        .iter()
        .rposition(|dump| dump.is_from(trace.pass.name))
        .unwrap_or(0);
    let mut dumps: Vec<Dump> = Vec::new();
    let mut own_stage = 0;
    for (place, mut dump) in all.into_iter().enumerate() {
        if place == own {
            if dumps.is_empty() {
                dumps.push(Dump::new(insertion::selector(trace), &before.body_text()));
            }
            own_stage = dumps.len();
            dump.pass = trace.pass.name.to_owned();
        } else if dump.is_from(trace.pass.name)
            || dumps.last().is_some_and(|last| last.repeats(&dump))
        {
            continue;
        }
        dumps.push(dump);
    }
    ensure!(
        dumps.len() > own_stage + 1,
        "the compiler printed no dump of {name} after {}",
        trace.pass.name
    );
    Ok((dumps, own_stage))
}

/// What each instruction of the stage is in the function, and whether the two agree throughout.
fn insts_of(function: &Function, stage: &Stage) -> (Vec<Option<InstId>>, bool) {
    let is_shown = |&inst: &InstId| {
        !function[inst].opcode.is_debug() && function.opcode_name(inst) != "BUNDLE"
    };
    let own: Vec<_> = function.insts().filter(is_shown).collect();
    let ours: Vec<_> = own
        .iter()
        .map(|&inst| function[inst].opcode.name())
        .collect();
    let theirs: Vec<_> = stage.steps.iter().map(|step| step.opcode.name()).collect();
    let mut insts = vec![None; theirs.len()];
    for (place, line) in in_common(&ours, &theirs) {
        insts[line] = Some(own[place]);
    }
    (insts, ours == theirs)
}

/// Across mirstep's own pass nothing need be inferred: the trace says what each instruction was.
fn link_by_trace(
    pipeline: &mut Pipeline,
    own_stage: usize,
    traced: &[Option<InstId>],
    trace: &Trace,
    before: &Function,
) {
    let (given, _) = insts_of(before, &pipeline.stages[own_stage - 1]);
    let mut lines = FxHashMap::default();
    for (line, inst) in given.into_iter().enumerate() {
        lines.extend(inst.map(|inst| (inst, InstId::at(line))));
    }
    for (step, inst) in pipeline.stages[own_stage].steps.iter_mut().zip(traced) {
        if let Some(inst) = *inst {
            // What takes the place of an erased instruction is its heir.
            let origin = trace.origin(inst);
            let is_heir = origin == inst || trace.function.block_of(origin).is_none();
            step.parent = if is_heir {
                lines.get(&origin).copied()
            } else {
                None
            };
        }
    }
}
