//! Runs the pass of every version on the same MIR, and finds the behaviours that set their results apart.

use super::{Difference, Score};
use crate::analysis::check::Severity;
use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, doubt, first_mismatch};
use crate::mir::Function;
use crate::mir::target::Llvm;
use crate::open::{Input, Options};
use crate::passes::fix_sgpr_copies::{Behaviour, Behaviours};
use crate::passes::{Pass, Rule, Settings, Trace};
use crate::study::history::{Standing, Trend};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use strum::VariantArray;

/// One function under every version.
pub struct Versions {
    pub function: String,
    /// In the order of their oldest versions.
    pub groups: Vec<Group>,
    pub partings: Vec<Parting>,
    /// The versions that cannot read the input, and why.
    pub refusals: Vec<(Llvm, String)>,
}

/// Versions that give the same result, but for harmless behaviours.
pub struct Group {
    pub versions: Vec<Llvm>,
    pub trace: Trace,
    pub score: Score,
    /// Why the result is uncertain, if it is.
    pub doubt: Option<String>,
}

/// Where the results of two neighbouring versions first differ.
pub struct Parting {
    pub older: Llvm,
    pub newer: Llvm,
    pub cause: Cause,
    /// The id of the decision.
    pub label: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Behaviour(Behaviour),
    /// The newer version's rule.
    Rule(&'static Rule),
    /// No behaviour makes the difference by itself.
    Tables,
}

/// All that decides a run.
#[derive(Clone, Copy)]
struct Setup<'a> {
    function: &'a Function,
    pass: &'static Pass,
    rule: &'static Rule,
    behaviours: Behaviours,
    settings: &'a Settings,
}

impl<'a> Setup<'a> {
    fn of(input: &'a Input, function: &'a Function) -> Result<Setup<'a>> {
        let (pass, rule) = input.rule_for(function, None)?;
        // Every version gets the same harmless behaviours, so that they set none apart.
        let mut behaviours = Behaviours::of(function.llvm());
        for &behaviour in Behaviour::VARIANTS {
            if behaviour.is_harmless() {
                behaviours = behaviours.with(behaviour, true);
            }
        }
        Ok(Setup {
            function,
            pass,
            rule,
            behaviours,
            settings: &input.settings,
        })
    }

    fn run(self) -> Trace {
        let settings = Settings {
            behaviours: Some(self.behaviours),
            ..self.settings.clone()
        };
        self.pass.run(self.rule, self.function.clone(), &settings)
    }

    /// This setup with one thing taken from the other, for each thing in which they differ.
    fn experiments(self, other: Setup, newer_rule: &'static Rule) -> Vec<(Cause, Setup<'a>)> {
        let mut all = Vec::new();
        if self.rule.name != other.rule.name {
            all.push((
                Cause::Rule(newer_rule),
                Setup {
                    rule: other.rule,
                    ..self
                },
            ));
        }
        for &behaviour in Behaviour::VARIANTS {
            let behaviours = self
                .behaviours
                .with(behaviour, other.behaviours.has(behaviour));
            if behaviours != self.behaviours {
                all.push((Cause::Behaviour(behaviour), Setup { behaviours, ..self }));
            }
        }
        all
    }
}

fn is_same_result(left: &Trace, right: &Trace) -> bool {
    match (left.crash(), right.crash()) {
        (None, None) => first_mismatch(&left.function, &right.function).is_none(),
        (Some(ours), Some(theirs)) => left.label(ours) == right.label(theirs),
        _ => false,
    }
}

pub fn compare_versions(input: &Input, options: &Options) -> Result<Vec<Versions>> {
    ensure!(
        input.has_other_versions(),
        "for AArch64, mirstep follows only LLVM {}",
        Llvm::DEFAULT
    );
    let readings: Vec<_> = Llvm::ALL
        .par_iter()
        .map(|&llvm| (llvm, input.as_llvm(llvm, options)))
        .collect();
    let places = 0..input.module.functions.len();
    places
        .into_par_iter()
        .map(|place| Versions::of(input, place, &readings))
        .collect()
}

impl Versions {
    fn of(input: &Input, place: usize, readings: &[(Llvm, Result<Input>)]) -> Result<Versions> {
        let mut all = Versions {
            function: input.module.functions[place].name.clone(),
            groups: Vec::new(),
            partings: Vec::new(),
            refusals: Vec::new(),
        };
        let mut previous: Option<(Setup, usize)> = None;
        for (llvm, reading) in readings {
            let input = match reading {
                Ok(input) => input,
                Err(error) => {
                    let cause = error.root_cause().to_string();
                    let reason = cause
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ");
                    all.refusals.push((*llvm, reason.to_owned()));
                    continue;
                }
            };
            let setup = Setup::of(input, &input.module.functions[place])?;
            let group = all.add(*llvm, setup.run());
            if let Some((older, older_group)) = previous
                && older_group != group
                && all.groups[older_group].doubt.is_none()
                && all.groups[group].doubt.is_none()
            {
                all.partings.push(Parting::between(older, setup));
            }
            previous = Some((setup, group));
        }
        Ok(all)
    }

    /// Returns the place of its group.
    fn add(&mut self, llvm: Llvm, trace: Trace) -> usize {
        let subtarget = &trace.function.subtarget;
        let doubt = match subtarget.cpu {
            Some(cpu) if !cpu.exists_in(llvm) => Some(format!("it has no CPU {}", cpu.name())),
            _ => trace.ids().find_map(|id| doubt(&trace, id)),
        };
        let is_alike = |group: &Group| {
            group.doubt.is_some() == doubt.is_some() && is_same_result(&group.trace, &trace)
        };
        if let Some(place) = self.groups.iter().position(is_alike) {
            self.groups[place].versions.push(llvm);
            return place;
        }
        self.groups.push(Group {
            versions: vec![llvm],
            score: Score::of(&trace),
            trace,
            doubt,
        });
        self.groups.len() - 1
    }

    /// Uncertain results have no say. `None` if all are.
    pub fn trend(&self) -> Option<Trend> {
        let mut standings = Vec::new();
        for group in self.groups.iter().filter(|group| group.doubt.is_none()) {
            standings.push(Standing {
                majors: group.numbers(),
                is_broken: group.is_broken(),
                cost: Some(group.score.crossings),
            });
        }
        standings.first()?;
        Some(Trend::of(&standings))
    }
}

impl Group {
    pub fn numbers(&self) -> Vec<u32> {
        self.versions.iter().map(|llvm| llvm.number()).collect()
    }

    pub fn is_broken(&self) -> bool {
        self.score.count(Severity::Error) > 0
    }
}

impl Parting {
    /// Switches one thing at a time, and names the one that changes the result soonest.
    fn between(older: Setup, newer: Setup) -> Parting {
        let mut parting = Parting {
            older: older.function.llvm(),
            newer: newer.function.llvm(),
            cause: Cause::Tables,
            label: None,
        };
        // A behaviour may show only together with another, and then it is found from the other side.
        for (start, other) in [(older, newer), (newer, older)] {
            let usual = start.run();
            let mut soonest = usize::MAX;
            for (cause, experiment) in start.experiments(other, newer.rule) {
                let changed = experiment.run();
                if is_same_result(&usual, &changed) {
                    continue;
                }
                let runs = PerSide::new(&usual, &changed);
                let Some((side, id)) = Pairing::new(runs).differences(runs).next() else {
                    continue;
                };
                if id.index() < soonest {
                    soonest = id.index();
                    parting.cause = cause;
                    parting.label = Some(runs[side].label(id));
                }
            }
            if parting.label.is_some() {
                return parting;
            }
        }
        parting.label =
            Difference::between(PerSide::new(&older.run(), &newer.run())).map(|found| found.label);
        parting
    }
}
