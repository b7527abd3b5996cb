//! Advice is an experiment: change one thing that the user can change, compile, and show what was measured.

use super::blame::{self, Blame};
use super::change::{AGPR_ALLOC, Change, SCHEDULING, Trial, WAVES_PER_EU, has_choice_of_form};
use super::finish::Finisher;
use super::flips::{self, Fix};
use crate::mir::Function;
use crate::mir::target::Arch;
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::pipeline::assembly::{Assembly, Cost};
use anyhow::Result;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};

/// A smaller change in the number of instructions, in percent, is as likely to be the scheduler's luck.
const NOISE: u32 = 2;
const STRATEGIES: [&str; 5] = [
    "iterative-minreg",
    "iterative-maxocc",
    "iterative-ilp",
    "max-ilp",
    "max-memory-clause",
];

/// Everything that was tried on one function.
#[derive(Clone)]
pub struct Advice {
    pub trace: Arc<Trace>,
    /// The compile as it is, with the cause of its cost, or why there is none.
    pub blame: Result<Arc<Blame>, String>,
    /// Those that help come first, the best of them leading.
    pub trials: Vec<Trial>,
    /// Flips that would help, but give wrong values. They are not tried.
    pub wrong: Vec<Fix>,
}

/// The advice so far.
pub struct Progress<'a> {
    pub advice: &'a [Advice],
    pub done: usize,
    pub total: usize,
}

/// One change, made to several functions in one compile.
struct Experiment {
    change: Change,
    functions: Vec<usize>,
}

/// One for each function. `report` is called each time that a compile ends.
pub fn advise(
    input: &Input,
    options: &Options,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Advice>> {
    advise_on(input, input.run_all(None)?, options, report)
}

/// One for each trace.
pub fn advise_on(
    input: &Input,
    traces: Vec<Trace>,
    options: &Options,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Advice>> {
    let finisher = Finisher::new(input, options)?;
    let traces: Vec<_> = traces.into_iter().map(Arc::new).collect();
    let subjects: Vec<_> = traces.iter().map(Arc::as_ref).collect();
    let (blames, mut others) = rayon::join(
        || blame::blame(input, &subjects, options),
        || input.installed_compilers(options),
    );
    others.retain(|other| other.major() != finisher.compiler.major() && input.ir.is_some());

    let mut all = Vec::new();
    let mut experiments: Vec<Experiment> = Vec::new();
    for (place, (trace, blame)) in traces.iter().zip(blames?).enumerate() {
        let mut advice = Advice {
            trace: trace.clone(),
            blame: blame.map(Arc::new).map_err(|error| format!("{error:#}")),
            trials: Vec::new(),
            wrong: Vec::new(),
        };
        let mut changes = advice.changes_worth_trying(input);
        if advice.has_loops() {
            changes.extend(others.iter().cloned().map(Change::Compiler));
        }
        for change in changes {
            match experiments
                .iter_mut()
                .find(|known| known.change.is_same(&change))
            {
                Some(known) => known.functions.push(place),
                None => experiments.push(Experiment {
                    change,
                    functions: vec![place],
                }),
            }
        }
        all.push(advice);
    }

    let state = Mutex::new((all, 0));
    let run = |experiment: &Experiment| {
        let chosen: Vec<_> = experiment
            .functions
            .iter()
            .map(|&place| subjects[place])
            .collect();
        let trials = experiment.change.try_on(&finisher, &chosen);
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        let (all, done) = &mut *state;
        for (&place, trial) in experiment.functions.iter().zip(trials) {
            all[place].add(trial);
        }
        *done += 1;
        report(Progress {
            advice: all,
            done: *done,
            total: experiments.len(),
        });
    };
    experiments.par_iter().with_max_len(1).for_each(run);
    Ok(state.into_inner().unwrap_or_else(PoisonError::into_inner).0)
}

impl Trial {
    /// A change helps if it gains something and gives up nothing. A trade is for the user to judge.
    pub fn helps(&self) -> bool {
        let (Ok(before), Ok(after)) = (&self.before, &self.after) else {
            return false;
        };
        let has_fewer_waterfalls = after.count(Cost::Waterfall) < before.count(Cost::Waterfall);
        let before = before.measures;
        let after = after.measures;
        let margin = before.loop_instructions * NOISE / 100;
        let loses = after.scratch_accesses > before.scratch_accesses
            || after.occupancy < before.occupancy
            || after.loop_instructions > before.loop_instructions + margin;
        let gains = has_fewer_waterfalls
            || after.scratch_accesses < before.scratch_accesses
            || after.occupancy > before.occupancy
            || after.loop_instructions + margin.max(1) < before.loop_instructions;
        gains && !loses
    }
}

impl Advice {
    /// The function's assembly with nothing changed.
    pub fn before(&self) -> Option<&Assembly> {
        Some(&self.blame.as_ref().ok()?.assembly)
    }

    pub fn has_loops(&self) -> bool {
        self.before()
            .is_some_and(|own| own.measures.loop_instructions > 0)
    }

    pub fn helpful(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.helps())
    }

    fn changes_worth_trying(&mut self, input: &Input) -> Vec<Change> {
        let trace = &self.trace;
        let Some(before) = self.before() else {
            return Vec::new();
        };
        if !self.has_loops() || trace.pass.arch != Arch::Amdgpu {
            return Vec::new();
        }
        let mut changes = settings(input, &trace.function, before);
        for fix in flips::search(input, trace) {
            if fix.error.is_some() {
                self.wrong.push(fix);
                continue;
            }
            if input.ir.is_some() && !fix.values.is_empty() {
                changes.push(Change::Scalar(fix.clone()));
            }
            changes.push(Change::Flips(fix));
        }
        changes
    }

    fn add(&mut self, trial: Trial) {
        self.trials.push(trial);
        // A flip is only worth showing where the same cannot be done in the source.
        let mut in_source = Vec::new();
        for trial in self.helpful() {
            if let Change::Scalar(fix) = &trial.change {
                in_source.push(fix.flips.clone());
            }
        }
        self.trials.retain(|trial| match &trial.change {
            Change::Flips(fix) => !in_source.contains(&fix.flips),
            _ => true,
        });
        self.trials.sort_by_cached_key(|trial| {
            let after = trial.after.as_ref().ok().map(|after| after.measures);
            let figures = after.map(|own| {
                (
                    own.scratch_accesses,
                    own.loop_instructions,
                    Reverse(own.occupancy),
                )
            });
            (
                !trial.helps(),
                after.is_none(),
                figures,
                trial.change.rank(),
            )
        });
    }
}

impl Change {
    /// Orders changes that give the same, whichever compile ended first.
    fn rank(&self) -> (u8, String) {
        match self {
            Change::Scalar(fix) => (0, fix.flips.concat()),
            Change::Attribute { key, value } => (2, format!("{key}{value:?}")),
            Change::Flag(flag) => (1, flag.clone()),
            Change::Rule(rule) => (3, rule.name.to_owned()),
            Change::Flips(fix) => (4, fix.flips.concat()),
            Change::Compiler(compiler) => (5, format!("{:?}", compiler.major())),
        }
    }
}

fn settings(input: &Input, function: &Function, before: &Assembly) -> Vec<Change> {
    let llvm = function.llvm();
    let strategies: &[&str] = if llvm.has_scheduling_strategies() {
        &STRATEGIES
    } else {
        &[]
    };
    if input.ir.is_none() {
        // Instruction selection is over, and has read the attributes.
        let flag = |strategy| Change::Flag(format!("-{SCHEDULING}={strategy}"));
        return strategies.iter().map(flag).collect();
    }

    let mut attributes = Vec::new();
    for &strategy in strategies {
        attributes.push((SCHEDULING, Some(strategy.to_owned())));
    }
    if has_choice_of_form(function) && llvm.has_agpr_alloc() {
        for value in [Some("0"), Some("256"), None] {
            attributes.push((AGPR_ALLOC, value.map(str::to_owned)));
        }
    }
    let file = function.subtarget.register_file();
    if let (Some(occupancy), Some(file)) = (before.measures.occupancy, file) {
        // Fewer waves leave each more registers, which helps only where it is short of them.
        let fewer = (before.overhead() > 0 && occupancy > 1).then(|| occupancy - 1);
        let more = (occupancy < file.most_waves).then_some(occupancy + 1);
        for waves in fewer.into_iter().chain(more) {
            attributes.push((WAVES_PER_EU, Some(format!("{waves},{waves}"))));
        }
    }
    let mut changes = Vec::from_iter(Change::other_mfma_form(function));
    for (key, value) in attributes {
        if function.attribute(key) != value.as_deref() {
            changes.push(Change::attribute(key, value.as_deref()));
        }
    }
    changes
}
