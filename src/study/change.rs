//! What can be changed about a compile, and how each change is compiled.

use super::finish::{Finished, Finisher, Route, names_of};
use super::flips::{self, Fix};
use crate::compile::{Edit, Recipe, Session};
use crate::mir::Function;
use crate::mir::target::{Llvm, MfmaForm, Relation, Trait, amdgpu::feature};
use crate::open::{Input, Options};
use crate::passes::{Replay, Rule, Trace};
use crate::toolchain::{Compiler, Failure};
use anyhow::{Result, bail};

pub const AGPR_ALLOC: &str = "amdgpu-agpr-alloc";
pub const WAVES_PER_EU: &str = "amdgpu-waves-per-eu";
pub const SCHEDULING: &str = "amdgpu-sched-strategy";

#[derive(Clone)]
pub enum Change {
    Flag(String),
    /// With no value, the attribute is removed.
    Attribute {
        key: String,
        value: Option<String>,
    },
    /// That whole compiler, from instruction selection on.
    Compiler(Compiler),
    /// Values are made scalar in the IR, as an edit to the source would.
    Scalar(Fix),
    /// The pass's verdicts are reversed, which only a change to LLVM could ship.
    Flips(Fix),
    Rule(&'static Rule),
}

/// What a change gives, beside what the same route gives without it.
#[derive(Clone)]
pub struct Trial {
    pub change: Change,
    pub before: Finished,
    pub after: Finished,
}

/// An input with changes made to it, and how to run the pass on that.
pub struct Variant {
    pub input: Input,
    /// `None` for the version's own.
    pub rule: Option<&'static Rule>,
    pub flips: Vec<String>,
}

/// How many MFMAs have the form whose accumulator must be in VGPRs.
pub fn vgpr_form_mfmas(function: &Function) -> usize {
    let signatures = function.insts().map(|inst| function[inst].signature());
    signatures
        .filter(|own| own.related(Relation::AGPR_FORM).is_some())
        .count()
}

/// Whether it has MFMAs, on a CPU that has both forms of them.
pub fn has_choice_of_form(function: &Function) -> bool {
    function.subtarget.has(feature::GFX90A_INSTS)
        && function.insts().any(|inst| function[inst].is(Trait::MAI))
}

impl Change {
    pub fn attribute(key: &str, value: Option<&str>) -> Change {
        Change::Attribute {
            key: key.to_owned(),
            value: value.map(str::to_owned),
        }
    }

    /// The flag that selects the other form of MFMA, where it can. With no AGPRs allowed, it changes nothing.
    pub fn other_mfma_form(function: &Function) -> Option<Change> {
        if !has_choice_of_form(function) || !function.llvm().has_mfma_form_flag() {
            return None;
        }
        let wanted = if vgpr_form_mfmas(function) == 0 {
            MfmaForm::Vgpr
        } else if function.attribute(AGPR_ALLOC) == Some("0") {
            return None;
        } else {
            MfmaForm::Agpr
        };
        Some(Change::Flag(wanted.flag()))
    }

    /// Whether one compile can serve both. Flips belong to one function.
    pub fn is_same(&self, other: &Change) -> bool {
        match (self, other) {
            (Change::Flag(ours), Change::Flag(theirs)) => ours == theirs,
            (
                Change::Attribute { key, value },
                Change::Attribute {
                    key: name,
                    value: theirs,
                },
            ) => key == name && value == theirs,
            (Change::Compiler(ours), Change::Compiler(theirs)) => ours == theirs,
            (Change::Rule(ours), Change::Rule(theirs)) => ours.name == theirs.name,
            _ => false,
        }
    }

    /// The recipe with this change made to these functions. A rule or a flip is no part of a recipe.
    fn applied_to(&self, recipe: &Recipe, functions: &[&str]) -> Recipe {
        match self {
            Change::Flag(flag) => recipe.with_flag(flag),
            Change::Attribute { key, value } => recipe.with_edit(Edit::Attribute {
                functions: functions.iter().map(|&name| name.to_owned()).collect(),
                key: key.clone(),
                value: value.clone(),
            }),
            Change::Compiler(other) => recipe.by(other),
            Change::Scalar(fix) => recipe.with_edit(Edit::Scalar {
                function: fix.function.clone(),
                values: fix.values.iter().map(|value| value.in_ir.clone()).collect(),
            }),
            Change::Flips(_) | Change::Rule(_) => recipe.clone(),
        }
    }

    /// One for each trace.
    pub fn try_on(&self, finisher: &Finisher, traces: &[&Trace]) -> Vec<Trial> {
        let route = match self {
            Change::Flips(_) | Change::Rule(_) => Route::FromMir,
            Change::Flag(_) => finisher.route(traces),
            _ => Route::Direct,
        };
        let (befores, afters) = rayon::join(
            || finisher.finish(traces, route),
            || self.finish(finisher, traces, route),
        );
        let trial = |(before, after)| Trial {
            change: self.clone(),
            before,
            after,
        };
        befores.into_iter().zip(afters).map(trial).collect()
    }

    fn finish(&self, finisher: &Finisher, traces: &[&Trace], route: Route) -> Vec<Finished> {
        let input = finisher.input;
        let names = names_of(traces);
        let rerun = |trace: &&Trace| match self {
            Change::Flips(fix) => Some(flips::run(input, trace, &fix.flips)),
            Change::Rule(rule) => {
                let before = Replay::at_start(trace).function().clone();
                Some(trace.pass.run(rule, before, &input.settings))
            }
            _ => None,
        };
        if let Some(others) = traces.iter().map(rerun).collect::<Option<Vec<_>>>() {
            return finisher.finish(&Vec::from_iter(&others), route);
        }
        let outcomes = match input.recipe() {
            Some(_) if route == Route::Direct => match self.recipe_for(finisher, &names) {
                Ok(recipe) => finisher.session.each_of(&recipe, &names),
                Err(failure) => vec![Err(failure); names.len()],
            },
            _ => finisher.compile(traces, route, &|recipe| self.applied_to(recipe, &names)),
        };
        finisher.assemblies(&names, &outcomes)
    }

    fn recipe_for(&self, finisher: &Finisher, functions: &[&str]) -> Result<Recipe, Failure> {
        let recipe = portable(finisher.input, &finisher.session, self)?;
        checked(self.applied_to(&recipe, functions), self)
    }
}

/// The input's recipe, from IR that the change can take. An older compiler cannot read a newer one's bitcode.
fn portable(input: &Input, session: &Session, change: &Change) -> Result<Recipe, Failure> {
    let Some(recipe) = input.recipe() else {
        return Err(Failure::NotRun("this change needs LLVM IR".to_owned()));
    };
    match change {
        Change::Compiler(_) => Ok(session.with_text(recipe)),
        _ => Ok(recipe.clone()),
    }
}

fn checked(recipe: Recipe, change: &Change) -> Result<Recipe, Failure> {
    match (change, recipe.missing_cpu()) {
        (Change::Compiler(_), Some(cpu)) => {
            Err(Failure::NotRun(format!("it has no {}", cpu.name())))
        }
        _ => Ok(recipe),
    }
}

impl Variant {
    /// Instructions are selected again if a change needs that. The variant has the input's functions, in their order.
    pub fn of(input: &Input, changes: &[Change], options: &Options) -> Result<Variant> {
        let functions = input.module.functions.iter();
        let names: Vec<_> = functions.map(|function| function.name.as_str()).collect();
        let mut variant = Variant {
            input: input.clone(),
            rule: None,
            flips: Vec::new(),
        };
        let mut recipe = input.recipe().map(|own| options.session().with_text(own));
        let mut selects_again = false;
        for change in changes {
            match (change, &mut recipe) {
                (Change::Rule(rule), _) => variant.rule = Some(rule),
                (Change::Flips(fix), _) => variant.flips.extend_from_slice(&fix.flips),
                (_, Some(recipe)) => {
                    *recipe = checked(change.applied_to(recipe, &names), change)?;
                    selects_again = true;
                }
                (Change::Flag(flag), None) => variant.input.codegen.add(flag),
                (Change::Compiler(other), None) => {
                    let llvm = Llvm::nearest(other.major().unwrap_or_default());
                    variant.input = variant.input.as_llvm(llvm, options)?;
                }
                (_, None) => {
                    bail!("instruction selection is over in MIR, so this change needs LLVM IR")
                }
            }
        }
        if let Some(recipe) = recipe
            && selects_again
        {
            variant.input = input.compiled_by(&recipe, options)?;
        }
        Ok(variant)
    }
}
