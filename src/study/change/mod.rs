//! What can be changed about a compile.

mod trial;

pub use trial::{Batch, Check, Job, Trial};

use super::flips::{Certainty, Fix};
use super::scalar::SourceEdit;
use crate::compile::{Edit, Recipe, ScalarValue, Session, Start};
use crate::input::ir_text;
use crate::mir::Function;
use crate::mir::target::{Llvm, MfmaForm, Relation, Trait, amdgpu::feature};
use crate::open::{Input, Options, Producer};
use crate::passes::Rule;
use crate::toolchain::{Compiler, Failure};
use anyhow::{Result, bail};
use std::collections::BTreeMap;

pub const AGPR_ALLOC: &str = "amdgpu-agpr-alloc";
pub const WAVES_PER_EU: &str = "amdgpu-waves-per-eu";
pub const SCHEDULING: &str = "amdgpu-sched-strategy";

#[derive(Clone)]
pub enum Change {
    Flag(String),
    /// One of the input's own flags is dropped.
    NoFlag(String),
    /// With no value, the attribute is removed.
    Attribute {
        key: String,
        value: Option<String>,
    },
    /// That whole compiler, from instruction selection on.
    Compiler(Compiler),
    /// Values are made scalar in the IR, as an edit to the source would.
    Scalar(SourceEdit),
    /// The pass's verdicts are reversed, which only a change to LLVM could ship.
    Flips(Fix),
    Rule(&'static Rule),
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

    /// What it sets. Two changes to one lever cannot be combined.
    pub fn lever(&self) -> &str {
        match self {
            Change::Flag(flag) | Change::NoFlag(flag) => flag.split('=').next().unwrap_or(flag),
            Change::Attribute { key, .. } => key,
            Change::Compiler(_) => "compiler",
            Change::Scalar(_) => "source",
            Change::Flips(_) => "flips",
            Change::Rule(_) => "rule",
        }
    }

    /// Tells it from every other change to the same function.
    pub fn key(&self) -> String {
        let setting = match self {
            Change::Flag(flag) => flag.clone(),
            Change::NoFlag(_) => String::new(),
            Change::Attribute { value, .. } => format!("{value:?}"),
            Change::Compiler(compiler) => format!("{:?}", compiler.version()),
            Change::Scalar(edit) => format!("{:?}", edit.values),
            Change::Flips(fix) => fix.flips.join(" "),
            Change::Rule(rule) => rule.name.to_owned(),
        };
        format!("{} {setting}", self.lever())
    }

    pub fn is_same(&self, other: &Change) -> bool {
        self.key() == other.key()
    }

    /// Whether it changes what mirstep's own pass does, so that the compile must be finished from MIR.
    pub fn is_in_pass(&self) -> bool {
        matches!(self, Change::Flips(_) | Change::Rule(_))
    }

    /// Whether it is never combined with another.
    pub fn stands_alone(&self) -> bool {
        matches!(self, Change::Compiler(_) | Change::Flips(_))
    }

    /// Whether the values that it reads from one lane are uniform. `None` if it reads none.
    pub fn certainty(&self) -> Option<&Certainty> {
        match self {
            Change::Scalar(SourceEdit { fix, .. }) | Change::Flips(fix) => Some(&fix.certainty),
            _ => None,
        }
    }

    pub fn is_doubtful(&self) -> bool {
        matches!(self.certainty(), Some(Certainty::Doubtful(_)))
    }

    /// Whether the input's producer offers its users a way to make it.
    pub fn can_be_set(&self, input: &Input) -> bool {
        let producer = input.producer();
        let is_triton = matches!(producer, Producer::Triton(_));
        let options = input.build().map(|build| &build.options);
        let has_option =
            |name: &str| options.is_none_or(|own| own.is_empty() || own.contains_key(name));
        match self {
            Change::Flag(_) | Change::NoFlag(_) => !is_triton,
            Change::Attribute { .. } if producer == Producer::Unknown => true,
            Change::Attribute { key, .. } if key == WAVES_PER_EU && producer != Producer::Iree => {
                true
            }
            Change::Attribute { value: None, .. } => false,
            Change::Attribute { .. } if is_triton => has_option("llvm_fn_attrs"),
            Change::Attribute { key, .. } => producer != Producer::Clang || key == SCHEDULING,
            Change::Compiler(_) => true,
            Change::Scalar(_) => producer != Producer::Iree,
            Change::Flips(_) | Change::Rule(_) => false,
        }
    }

    fn with_its_flag(&self, mut recipe: Recipe) -> Recipe {
        match self {
            Change::Flag(flag) => recipe.flags = recipe.flags.setting(flag),
            Change::NoFlag(flag) => recipe.flags = recipe.flags.without(flag),
            _ => {}
        }
        recipe
    }
}

/// The same for the same changes in any order.
pub fn keys_of(changes: &[Change]) -> Vec<String> {
    let mut keys: Vec<_> = changes.iter().map(Change::key).collect();
    keys.sort();
    keys
}

/// The input's recipe, with each change made to its function. A rule or a flip is no part of a recipe.
fn applied(
    input: &Input,
    session: &Session,
    changes: &[(&str, &Change)],
) -> Result<Recipe, Failure> {
    let Some(mut recipe) = input.recipe().cloned() else {
        return Err(Failure::NotRun("this change needs LLVM IR".to_owned()));
    };
    let mut attributes: BTreeMap<_, Vec<String>> = BTreeMap::new();
    let mut values = Vec::new();
    let mut other_compiler = None;
    for &(function, change) in changes {
        match change {
            Change::Attribute { key, value } => attributes
                .entry((key, value))
                .or_default()
                .push(function.to_owned()),
            Change::Compiler(other) => other_compiler = Some(other),
            Change::Scalar(edit) => values.extend_from_slice(&edit.values),
            _ => recipe = change.with_its_flag(recipe),
        }
    }
    if !values.is_empty() {
        recipe = with_scalar(recipe, values, input, session)?;
    }
    for ((key, value), functions) in attributes {
        recipe = recipe.with_edit(Edit::Attribute {
            functions,
            key: key.clone(),
            value: value.clone(),
        });
    }
    if let Some(other) = other_compiler {
        // An older compiler cannot read a newer one's bitcode.
        recipe = session.with_text(&recipe).by(other);
        if let Some(cpu) = recipe.missing_cpu() {
            return Err(Failure::NotRun(format!("it has no {}", cpu.name())));
        }
    }
    Ok(recipe)
}

/// Where the optimiser made the recipe's IR, it is run again on the edited source.
fn with_scalar(
    recipe: Recipe,
    values: Vec<ScalarValue>,
    input: &Input,
    session: &Session,
) -> Result<Recipe, Failure> {
    let edit = Edit::Scalar(values);
    let Some(optimiser) = input
        .compilation
        .as_ref()
        .and_then(|own| own.optimiser.as_ref())
    else {
        return Ok(recipe.with_edit(edit));
    };
    let optimised = session.run(&optimiser.with_edit(edit))?;
    let kept = ir_text::defined_names(recipe.start.code().text().unwrap_or_default());
    Ok(Recipe {
        start: Start::Ir(optimised.text.as_str().into()),
        ..recipe.only(&kept)
    })
}

impl Variant {
    /// Instructions are selected again if a change needs that. The variant has the input's functions, in their order.
    pub fn of(input: &Input, changes: &[Change], options: &Options) -> Result<Variant> {
        let mut variant = Variant {
            input: input.clone(),
            rule: None,
            flips: Vec::new(),
        };
        let mut to_recipe = Vec::new();
        for change in changes {
            match change {
                Change::Rule(rule) => variant.rule = Some(rule),
                Change::Flips(fix) => variant.flips.extend_from_slice(&fix.flips),
                _ if input.recipe().is_some() => {
                    let functions = input.module.functions.iter();
                    to_recipe.extend(functions.map(|function| (function.name.as_str(), change)));
                }
                Change::Flag(flag) => variant.input.codegen.add(flag),
                Change::NoFlag(flag) => variant.input.codegen.flags.retain(|own| own != flag),
                Change::Compiler(other) => {
                    let llvm = Llvm::nearest(other.major().unwrap_or_default());
                    variant.input = variant.input.as_llvm(llvm, options)?;
                }
                _ => bail!("instruction selection is over in MIR, so this change needs LLVM IR"),
            }
        }
        if !to_recipe.is_empty() {
            variant.input =
                input.compiled_by(&applied(input, &options.session(), &to_recipe)?, options)?;
        }
        Ok(variant)
    }
}
