//! The input and both sides, executed on one input, and what each holds in one register.

use crate::analysis::uniformity::is_lane_mask;
use crate::analysis::values::{self, Counterparts, Recording, Runnable, Sides};
use crate::analysis::{PerSide, Side};
use crate::exec::{Keep, Launch, Semantics, Word};
use crate::mir::{DefUse, Module, Reg, VReg};
use crate::open::Options;
use crate::study::values::contract_of;
use crate::ui::model::{Model, Question, Runs, Subject};
use anyhow::{Result, anyhow, bail};

pub struct Played {
    /// Its seed is the first on which a side goes wrong, if one does.
    pub launch: Launch,
    pub sides: PerSide<PlayedSide>,
}

pub struct PlayedSide {
    /// Each side has its own, since another version of LLVM selects other instructions.
    before: Recording,
    pub after: Recording,
    /// The step after the pass, the register's word and the lane of the first wrong value.
    pub first_wrong: Option<(usize, usize, usize)>,
    counterparts: Counterparts,
    lists: DefUse,
}

impl Question for Played {
    const DOING: &'static str = "running a work-group…";

    fn work_out(runs: &Runs, _: &Options) -> Result<Played> {
        check_runnable(runs)?;
        let programs = sides_of(runs);
        let wrong = programs.iter().find_map(|sides| sides.search().1);
        let subject = &runs.left.subject;
        let seeded = |seed| Launch {
            threads: subject.input.threads(subject.function()),
            ..Launch::seeded(seed, values::step_limit(subject.function()))
        };
        let launch = match wrong {
            Some((seed, _)) => seeded(seed),
            None => widest_launch(subject).unwrap_or_else(|| seeded(0)),
        };
        Played::of(programs, launch)
    }
}

/// Of the inputs that the checker would choose for a kernel, the one that runs the most of its code, and longest.
fn widest_launch(subject: &Subject) -> Option<Launch> {
    const MOST_KEPT_STEPS: usize = 50_000;
    let function = subject.function();
    if !function.convention.ends_with("_kernel") {
        return None;
    }
    let module = Module {
        preamble: subject.input.module.preamble.clone(),
        functions: vec![function.clone()],
    };
    let kernel = Runnable::new(module.into(), &function.name, Semantics::Selected, &[])?;
    let mut inputs = values::choose_inputs(&kernel.into(), &contract_of(&subject.input, function));
    inputs.retain(|input| input.is_sound() && input.outcome.run.step_count <= MOST_KEPT_STEPS);
    let widest = inputs.into_iter().min_by_key(|input| {
        let run = &input.outcome.run;
        let missed = function.insts().filter(|&inst| !run.has_run(inst)).count();
        (missed, std::cmp::Reverse(run.step_count))
    });
    Some(widest?.launch)
}

fn check_runnable(runs: &Runs) -> Result<()> {
    for run in runs.iter() {
        if let Some(obstacle) = values::obstacle(run.subject.function()) {
            bail!("The function cannot be run: {obstacle}.");
        } else if run.trace.crash().is_some() {
            bail!("llc would not get through the pass, so there is no output to run.");
        }
    }
    Ok(())
}

fn sides_of(runs: &Runs) -> PerSide<Sides<'_>> {
    runs.as_ref()
        .map(|run| Sides::of(run.subject.function(), &run.trace))
}

impl Played {
    fn of(programs: PerSide<Sides>, launch: Launch) -> Result<Played> {
        let played = programs.map(|sides| PlayedSide::of(&sides, &launch));
        Ok(Played {
            launch,
            sides: PerSide::new(played.left?, played.right?),
        })
    }

    /// On an input that the user has chosen.
    pub fn on(runs: &Runs, launch: &Launch) -> Result<Played> {
        check_runnable(runs)?;
        let subject = &runs.left.subject;
        let launch = Launch {
            threads: launch.threads.or(subject.input.threads(subject.function())),
            step_limit: launch
                .step_limit
                .min(values::step_limit(subject.function())),
            ..launch.clone()
        };
        Played::of(sides_of(runs), launch)
    }

    /// Runs the work-group again, since the steps of all its waves would be too many to keep.
    pub fn watching(&self, wave: usize, runs: &Runs) -> Result<Played> {
        let launch = Launch {
            watched_wave: wave,
            ..self.launch.clone()
        };
        Played::of(sides_of(runs), launch)
    }

    pub fn wave_count(&self) -> usize {
        self.sides.left.after.run.wave_count
    }
}

impl PlayedSide {
    fn of(sides: &Sides, launch: &Launch) -> Result<PlayedSide> {
        let trial = sides
            .run(launch, Keep::Steps)
            .map_err(|problem| anyhow!(problem))?;
        let after = Recording::of(trial.after);
        let first_wrong = trial.difference.and_then(|difference| {
            let lane = difference.lane;
            match trial.root {
                Some(root) => Some((
                    after.trip_of(root.inst, lane, root.trip)?,
                    root.channel,
                    lane,
                )),
                None => Some((difference.after?.1, 0, lane)),
            }
        });
        Ok(PlayedSide {
            before: Recording::of(trial.before),
            after,
            first_wrong,
            counterparts: Counterparts::of(sides.trace),
            lists: DefUse::of(&sides.trace.function),
        })
    }

    /// What has taken a register's place by the end of the pass.
    pub fn heir(&self, reg: Reg) -> Reg {
        reg.as_virtual()
            .map_or(reg, |reg| self.counterparts.after(reg).into())
    }
}

/// One lane of one register. A column is `None` where it has no such register, or no such write.
#[derive(Clone, Copy)]
pub struct Lane {
    pub is_active: bool,
    pub input: Option<Word>,
    pub sides: PerSide<Option<Word>>,
}

/// A register of one side's output, at a step of its run.
#[derive(Clone, Copy)]
pub struct Probe {
    pub side: Side,
    pub reg: Reg,
    pub step: usize,
    pub channel: usize,
}

impl Played {
    /// Whether only each lane's own bit of the register counts.
    pub fn is_mask(&self, model: &Model, Probe { side, reg, .. }: Probe) -> bool {
        let function = &model.trace(side).function;
        match reg {
            Reg::Virtual(reg) => is_lane_mask(function, &self.sides[side].lists, reg),
            Reg::Physical(reg) => reg.name().starts_with("exec") || reg.name().starts_with("vcc"),
        }
    }

    pub fn lanes(&self, model: &Model, probe: Probe) -> Vec<Lane> {
        let Probe {
            side, reg, step, ..
        } = probe;
        let own = &self.sides[side];
        let other = &self.sides[side.other()];
        let original = reg
            .as_virtual()
            .and_then(|reg| self.original(model, side, reg));
        let twin = original
            .or(reg.as_virtual())
            .and_then(|reg| model.pairing.reg(side, reg));
        let twin = twin.map(|twin| other.heir(twin.into()));
        let is_mask = self.is_mask(model, probe);
        let lane = |lane: usize| {
            let channel = if is_mask { lane / 32 } else { probe.channel };
            let shown = |word: Word| {
                if is_mask {
                    word.field(lane as u32 % 32, 1)
                } else {
                    word
                }
            };
            let is_active = own.after.run.steps[step].exec >> lane & 1 != 0;
            let write = own.after.write_seen(reg, step, lane).filter(|_| is_active);
            let in_run = |recording: &Recording, reg: Option<Reg>| {
                recording.written(reg?, write?, lane, channel).map(shown)
            };
            let mut sides = PerSide::default();
            let held = own
                .after
                .value(reg, step)
                .and_then(|channels| channels.get(channel));
            sides[side] = held.map(|channel| shown(channel.lane(lane)));
            sides[side.other()] = in_run(&other.after, twin);
            Lane {
                is_active,
                input: in_run(&own.before, original.map(Reg::from)),
                sides,
            }
        };
        (0..model.input(side).subtarget.wave_size as usize)
            .map(lane)
            .collect()
    }

    /// The register of the input that one of the output stands for. The pass's helpers have none.
    fn original(&self, model: &Model, side: Side, reg: VReg) -> Option<VReg> {
        let played = &self.sides[side];
        let made_for = model.trace(side).origin(played.lists.def(reg)?);
        let results = model.input(side)[made_for].outputs();
        let mut results = results.filter_map(|(_, result)| result.reg.as_virtual());
        results.find(|&result| played.counterparts.after(result) == reg)
    }
}
