//! Bisects a compile for the first stage whose code gets a word wrong.

use super::{Basis, Difference, Judge, allowing_more};
use crate::analysis::values::{Runnable, Standing, first_changed_register};
use crate::compile::{Code, PassInstance, Recipe, Start, Stop};
use crate::exec::{Keep, Launch, Semantics, Word};
use crate::pipeline::Log;
use std::io::{Read, Seek};
use std::sync::PoisonError;

const THE_PASS: &str = "si-fix-sgpr-copies";
const DAG_SELECTOR: &str = "amdgpu-isel";
const GLOBAL_SELECTOR: &str = "instruction-select";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    IrPass,
    /// SelectionDAG, or one of GlobalISel's passes.
    Selection,
    ThePass,
    LaterPass,
}

/// The first stage after which the values are known to differ. It is always one that changes the code.
#[derive(Clone, Debug)]
pub struct Culprit {
    pub stage: Stage,
    /// As llc's options spell it.
    pub pass: String,
    /// Whether the code that it was given could be run, and was right. Otherwise the fault may be earlier.
    pub is_exact: bool,
    /// Where it is not exact, the last pass whose code was right.
    pub last_right: Option<String>,
    pub change: Option<Change>,
}

/// The first register whose value a pass changed: the instruction and the value, before and after.
#[derive(Clone, Debug)]
pub struct Change {
    pub old: (String, Word),
    pub new: (String, Word),
}

#[derive(Clone, Copy, PartialEq)]
enum Probe {
    Right,
    Wrong,
    Unknown,
}

/// Where the wrong stages start, in a list whose last is wrong.
struct Boundary {
    last_right: Option<usize>,
    first_wrong: usize,
}

impl Boundary {
    /// A stage that cannot be judged is stepped over.
    fn find(count: usize, judge: impl Fn(usize) -> Probe) -> Option<Boundary> {
        let mut boundary = Boundary {
            last_right: None,
            first_wrong: count.checked_sub(1)?,
        };
        let mut suspects: Vec<_> = (0..boundary.first_wrong).collect();
        while !suspects.is_empty() {
            let middle = suspects.remove(suspects.len() / 2);
            match judge(middle) {
                Probe::Wrong => {
                    boundary.first_wrong = middle;
                    suspects.retain(|&stage| stage < middle);
                }
                Probe::Right => {
                    boundary.last_right = Some(middle);
                    suspects.retain(|&stage| stage > middle);
                }
                Probe::Unknown => {}
            }
        }
        Some(boundary)
    }

    fn is_exact(&self) -> bool {
        self.last_right == self.first_wrong.checked_sub(1)
    }
}

impl Judge<'_> {
    /// `None` if the compiler cannot list its passes.
    pub fn culprit(&self, recipe: &Recipe, difference: &Difference) -> Option<Culprit> {
        let function = &*difference.function;
        let recipe = &self.narrowed(recipe, function);
        let mut starts_right = true;
        if let Start::After(..) = recipe.start {
            let output = self
                .read(recipe, recipe.start.code().text().unwrap_or_default())
                .ok();
            let output =
                output.and_then(|module| self.runnable(module, function, Semantics::Hardware).ok());
            match probe(output.as_ref(), difference) {
                Probe::Wrong => return self.up_to_the_pass(difference),
                found => starts_right = found == Probe::Right,
            }
        }

        let passes = self.changing_passes(recipe, function)?;
        let selector = passes
            .iter()
            .rposition(|pass| [DAG_SELECTOR, GLOBAL_SELECTOR].contains(&&*pass.name));
        let code_after = |index: usize| {
            let semantics = if passes[index].name == DAG_SELECTOR {
                Semantics::Selected
            } else {
                Semantics::Hardware
            };
            let module = self
                .module(&recipe.until(Stop::After(passes[index].clone())))
                .ok()?;
            self.runnable(module, function, semantics).ok()
        };
        let boundary = Boundary::find(passes.len(), |index| {
            probe(code_after(index).as_ref(), difference)
        })?;
        let pass = &passes[boundary.first_wrong].name;
        let mut culprit = Culprit {
            stage: match selector {
                Some(selector) if boundary.first_wrong <= selector => Stage::Selection,
                _ if pass == THE_PASS => Stage::ThePass,
                _ => Stage::LaterPass,
            },
            pass: pass.clone(),
            is_exact: boundary.is_exact() && (starts_right || boundary.last_right.is_some()),
            last_right: boundary.last_right.map(|index| passes[index].name.clone()),
            change: None,
        };
        match boundary.last_right {
            Some(index) if culprit.is_exact && culprit.stage == Stage::LaterPass => {
                let sides = code_after(index).zip(code_after(boundary.first_wrong));
                culprit.change = sides.and_then(|(old, new)| change(&old, &new, difference));
            }
            None if selector.is_some() => {
                return Some(self.among_ir_passes(recipe, difference, culprit));
            }
            _ => {}
        }
        Some(culprit)
    }

    /// The recipe for this function alone, if the compiler fails on the whole.
    fn narrowed(&self, recipe: &Recipe, function: &str) -> Recipe {
        if self.finishes(recipe) {
            recipe.clone()
        } else {
            recipe.only(&[function])
        }
    }

    /// The pass's output is wrong already.
    fn up_to_the_pass(&self, difference: &Difference) -> Option<Culprit> {
        let found = match difference.basis {
            Basis::Ir { .. } => probe(self.pass_input(&difference.function).as_ref(), difference),
            Basis::PassInput(_) => Probe::Right,
        };
        if found == Probe::Wrong {
            return self.culprit(self.input.recipe()?, difference);
        }
        Some(Culprit {
            stage: Stage::ThePass,
            pass: THE_PASS.to_owned(),
            is_exact: found == Probe::Right,
            last_right: None,
            change: None,
        })
    }

    /// The machine passes that change the function, up to the last that matters.
    fn changing_passes(&self, recipe: &Recipe, function: &str) -> Option<Vec<PassInstance>> {
        let compiled = self
            .session
            .run(&recipe.until(Stop::EveryPass(function.to_owned())))
            .ok()?;
        let dumps = Log::of_file(compiled.log.as_ref()?).ok()?.dumps(function);
        let mut passes = Vec::new();
        let mut code = String::new();
        for (index, dump) in dumps.iter().enumerate() {
            let earlier = &dumps[..index];
            let pass = PassInstance {
                name: dump.pass.clone(),
                earlier_runs: earlier
                    .iter()
                    .filter(|other| other.pass == dump.pass)
                    .count(),
            };
            let is_last = pass == PassInstance::last();
            if !earlier
                .last()
                .is_some_and(|previous| previous.repeats(dump))
            {
                let new = instructions_in(&dump.text().ok()?);
                if new != code {
                    passes.push(pass);
                    code = new;
                }
            }
            if is_last {
                break;
            }
        }
        Some(passes)
    }

    /// The first machine code that can be judged is wrong, so an IR pass may have been. Each module that
    /// they leave is translated, and run as the reference was.
    fn among_ir_passes(&self, recipe: &Recipe, difference: &Difference, later: Culprit) -> Culprit {
        let modules = self
            .ir_after_each_pass(recipe, &difference.function)
            .unwrap_or_default();
        let judge = |index: usize| {
            let translated =
                self.translated(&modules[index].1, &recipe.compiler, &difference.function);
            probe(translated.ok().map(|(code, _)| code).as_ref(), difference)
        };
        // One more stage stands for the machine code.
        let Some(boundary) = Boundary::find(modules.len() + 1, judge) else {
            return later;
        };
        let last_right = boundary.last_right.map(|index| modules[index].0.clone());
        match modules.get(boundary.first_wrong) {
            Some((pass, _)) => Culprit {
                stage: Stage::IrPass,
                pass: pass.clone(),
                is_exact: boundary.is_exact(),
                last_right,
                change: None,
            },
            None => Culprit {
                is_exact: later.is_exact && boundary.is_exact() && !modules.is_empty(),
                last_right,
                ..later
            },
        }
    }

    /// Each IR pass that changes the module, with what it leaves.
    fn ir_after_each_pass(&self, recipe: &Recipe, function: &str) -> Option<Vec<(String, Code)>> {
        let recipe = recipe.only(&[function]).with_flag("-print-module-scope");
        // A module pass prints the whole module only if `*` is among the names.
        let compiled = self
            .session
            .run(&recipe.until(Stop::EveryPass(format!("{function},*"))))
            .ok()?;
        let mut file = compiled
            .log
            .as_ref()?
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut log = String::new();
        file.rewind().ok()?;
        file.read_to_string(&mut log).ok()?;
        let (log, _) = log.split_once("# *** IR Dump After ")?;
        let mut modules: Vec<(String, Code)> = Vec::new();
        for dump in log.split("*** IR Dump After ").skip(1) {
            let (banner, text) = dump.split_once('\n')?;
            let (_, pass) = banner.split_once(") ***")?.0.rsplit_once('(')?;
            let code = Code::from(text.trim_end_matches([';', ' ', '\n']));
            if modules.last().is_none_or(|(_, last)| *last != code) {
                modules.push((pass.to_owned(), code));
            }
        }
        Some(modules)
    }
}

/// A dump without what analyses add to it: slot indexes, live-ins and flags of liveness.
fn instructions_in(dump: &str) -> String {
    let mut code = String::new();
    for line in dump.lines().skip(1) {
        let line = line
            .split_once('\t')
            .map_or(line, |(_, rest)| rest)
            .trim_start();
        if !line.starts_with("liveins:") {
            code.extend(
                line.split(' ')
                    .filter(|word| !matches!(*word, "killed" | "dead" | "renamable")),
            );
        }
    }
    code
}

/// Whether the code gets the difference's own word wrong.
fn probe(code: Option<&Runnable>, difference: &Difference) -> Probe {
    let expectation = &difference.expectation;
    let Some(actual) = code.and_then(|code| {
        code.run(&allowing_more(&expectation.launch), Keep::Outcome)
            .ok()
    }) else {
        return Probe::Unknown;
    };
    if expectation.new_race(&actual).is_some() {
        return Probe::Wrong;
    } else if !actual.run.is_exact() {
        return Probe::Unknown;
    }
    match expectation.standing(&difference.place, actual.word(&difference.place)) {
        Standing::Equal | Standing::WithinRounding => Probe::Right,
        Standing::Wrong => Probe::Wrong,
        Standing::Unknown => Probe::Unknown,
    }
}

fn change(old: &Runnable, new: &Runnable, difference: &Difference) -> Option<Change> {
    const MOST_STEPS_KEPT: usize = 200_000;
    let launch = Launch {
        watched_wave: difference.wave,
        step_limit: MOST_STEPS_KEPT,
        ..difference.expectation.launch.clone()
    };
    let (old_run, new_run) = (
        old.run(&launch, Keep::Steps).ok()?.run,
        new.run(&launch, Keep::Steps).ok()?.run,
    );
    let [(old_inst, expected), (new_inst, actual)] = first_changed_register(
        (old.function(), &old_run),
        (new.function(), &new_run),
        difference.lane?,
    )?;
    Some(Change {
        old: (old.function().inst_text(old_inst), expected),
        new: (new.function().inst_text(new_inst), actual),
    })
}
