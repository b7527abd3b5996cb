//! Advice is an experiment: change one thing that the user can change, compile, and show what was measured.

mod change;
mod flips;
mod scalar;
mod wording;

pub use change::Change;

use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::pipeline::assembly::{Assembly, Cost, Measures};
use crate::study::compare::{Finished, Finisher};
use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value as Json, json};
use std::cmp::Reverse;

/// A smaller change in the number of instructions, in percent, is as likely to be the scheduler's luck.
const NOISE: u32 = 2;

pub struct Trial {
    pub change: Change,
    pub after: Finished,
}

/// Everything that was tried on one function.
pub struct Advice {
    pub trace: Trace,
    pub before: Finished,
    /// The assembly that came with the build, if `before` has other loops.
    pub unreproduced: Option<Assembly>,
    /// Those that help come first, the best of them leading.
    pub trials: Vec<Trial>,
}

/// One change, made to several functions in one compile.
struct Experiment {
    change: Change,
    functions: Vec<usize>,
}

/// `progress` is told how many compiles there are, each time that one ends.
pub fn advise(
    input: &Input,
    options: &Options,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<Advice>> {
    let llc = input.find_llc(options)?;
    let finisher = Finisher { input, llc: &llc };
    let traces = input.run_all(None)?;
    let (befores, mut others) = rayon::join(
        || finisher.finish_all(&Vec::from_iter(&traces)),
        || input.installed_compilers(options),
    );
    others.retain(|other| other.major() != llc.major() && input.ir.is_some());

    let mut experiments: Vec<Experiment> = Vec::new();
    for (place, (trace, before)) in traces.iter().zip(&befores).enumerate() {
        let Some(before) = before
            .as_ref()
            .ok()
            .filter(|before| before.measures.loop_instructions > 0)
        else {
            continue;
        };
        for change in Change::worth_trying(input, trace, before, &others) {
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
    }
    let run = |Experiment { change, functions }: &Experiment| {
        let subjects: Vec<_> = functions.iter().map(|&place| &traces[place]).collect();
        let outcomes = change.measure(&finisher, &subjects);
        progress(experiments.len());
        outcomes
    };
    let outcomes: Vec<_> = experiments.par_iter().with_max_len(1).map(run).collect();

    let shipped = input.shipped();
    let start = |(trace, before): (Trace, Result<Assembly>)| {
        let own = shipped
            .as_ref()
            .and_then(|text| Assembly::of_function(text, &trace.function.name));
        let differs = |own: &Assembly| {
            before
                .as_ref()
                .is_ok_and(|before| !own.has_like_loops(before))
        };
        Advice {
            unreproduced: own.filter(differs),
            before: before.map_err(|error| format!("{error:#}")),
            trace,
            trials: Vec::new(),
        }
    };
    let mut all: Vec<_> = traces.into_iter().zip(befores).map(start).collect();
    for (experiment, outcomes) in experiments.iter().zip(outcomes) {
        for (&place, after) in experiment.functions.iter().zip(outcomes) {
            let change = experiment.change.clone();
            all[place].trials.push(Trial { change, after });
        }
    }
    all.iter_mut().for_each(Advice::rank);
    Ok(all)
}

impl Advice {
    /// A change helps if it gains something and gives up nothing. A trade is for the user to judge.
    pub fn helps(&self, trial: &Trial) -> bool {
        let (Ok(before), Ok(after)) = (&self.before, &trial.after) else {
            return false;
        };
        let waterfalls = |assembly: &Assembly| assembly.count(Cost::Waterfall);
        let has_fewer_waterfalls = waterfalls(after) < waterfalls(before);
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

    pub fn helpful(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| self.helps(trial))
    }

    fn rank(&mut self) {
        let mut trials = std::mem::take(&mut self.trials);
        // A flip is only worth showing where the same cannot be done in the source.
        let in_source: Vec<_> = (trials.iter().filter(|trial| self.helps(trial)))
            .filter_map(|trial| trial.change.flips_made_in_source().map(<[String]>::to_vec))
            .collect();
        trials.retain(|trial| match &trial.change {
            Change::Flips(fix) => !in_source.contains(&fix.flips),
            _ => true,
        });
        let figures =
            |Measures {
                 scratch_accesses,
                 loop_instructions,
                 occupancy,
                 ..
             }| { (scratch_accesses, loop_instructions, Reverse(occupancy)) };
        trials.sort_by_key(|trial| {
            let after = trial.after.as_ref().ok();
            (
                !self.helps(trial),
                after.is_none(),
                after.map(|after| figures(after.measures)),
            )
        });
        self.trials = trials;
    }

    /// One object for each change that helps.
    pub fn json(&self, input: &Input) -> Vec<Json> {
        let measures =
            |finished: &Finished| finished.as_ref().ok().map(|assembly| assembly.measures);
        let object = |trial: &Trial| {
            let how = trial.change.how(input);
            json!({
                "kind": "advice",
                "function": self.trace.function.name,
                "change": trial.change.title(),
                "how": how.text,
                "can_be_set": how.can_be_set,
                "condition": trial.change.condition(),
                "before": measures(&self.before),
                "after": measures(&trial.after),
                "reproduced": self.unreproduced.is_none(),
            })
        };
        self.helpful().map(object).collect()
    }
}
