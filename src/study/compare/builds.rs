//! Sets two builds of a kernel side by side, and finds out where the costlier one's cost starts.

use crate::mir::target::{Llvm, MfmaForm};
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::pipeline::assembly::Cost;
use crate::study::blame::{self, Blame};
use crate::study::change::{Change, Trial, vgpr_form_mfmas};
use crate::study::finish::Finisher;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// One function in one build.
pub struct Half<'a> {
    pub input: &'a Input,
    pub trace: Trace,
    pub blame: Blame,
}

pub struct Contrast<'a> {
    pub halves: [Half<'a>; 2],
    /// Each difference, made to the costlier build.
    pub trials: Vec<Trial>,
}

/// Something that is known of both builds. `None` where one does not have it.
pub struct Setting {
    pub name: String,
    pub values: [Option<String>; 2],
}

/// One for each function that both have. Two lone functions are paired whatever their names.
pub fn contrast<'a>(
    inputs: [&'a Input; 2],
    options: &Options,
) -> Result<Vec<Result<Contrast<'a>>>> {
    let mut first = inputs[0].run_all(None)?;
    let mut second = inputs[1].run_all(None)?;
    if first.len() > 1 || second.len() > 1 {
        let place_in = |traces: &[Trace], trace: &Trace| {
            traces
                .iter()
                .position(|other| other.function.name == trace.function.name)
        };
        first.retain(|trace| place_in(&second, trace).is_some());
        second.retain(|trace| place_in(&first, trace).is_some());
        second.sort_by_key(|trace| place_in(&first, trace));
    }
    ensure!(
        !first.is_empty(),
        "the two builds have no function of the same name"
    );
    let (first, second) = rayon::join(
        || halves(inputs[0], first, options),
        || halves(inputs[1], second, options),
    );
    let pair = |(first, second): (Result<Half<'a>>, Result<Half<'a>>)| {
        let mut contrast = Contrast {
            halves: [first?, second?],
            trials: Vec::new(),
        };
        contrast.trials = contrast.try_differences(options);
        Ok(contrast)
    };
    Ok(first?.into_iter().zip(second?).map(pair).collect())
}

fn halves<'a>(
    input: &'a Input,
    traces: Vec<Trace>,
    options: &Options,
) -> Result<Vec<Result<Half<'a>>>> {
    let subjects = Vec::from_iter(&traces);
    let blames = blame::blame(input, &subjects, options)?;
    let half = |(trace, blame): (Trace, Result<Blame>)| {
        let blame = blame.map_err(|error| error.context(trace.function.name.clone()))?;
        Ok(Half {
            input,
            trace,
            blame,
        })
    };
    Ok(traces.into_iter().zip(blames).map(half).collect())
}

impl Half<'_> {
    pub fn major(&self) -> u32 {
        let own = self.input.build().and_then(|build| build.major());
        own.unwrap_or(self.input.llvm().number())
    }

    fn flags(&self) -> Vec<String> {
        self.input.codegen.words()
    }

    fn own_option(&self, name: &str) -> Option<String> {
        Some(self.input.build()?.options.get(name)?.to_string())
    }

    /// As the IR states it, before the back end adds its own.
    fn attribute(&self, key: &str) -> Option<&str> {
        self.trace.function.attribute(key)
    }
}

impl Contrast<'_> {
    /// The place of the build with more overhead in its loops.
    pub fn costlier(&self) -> Option<usize> {
        let [first, second] = self
            .halves
            .each_ref()
            .map(|half| half.blame.measured().overhead());
        (first != second).then_some(usize::from(second > first))
    }

    /// The string attributes that differ. Those that only say which inputs go unused are left out.
    fn differing_attributes(&self) -> Vec<&str> {
        let all = self
            .halves
            .iter()
            .flat_map(|half| &half.trace.function.attributes);
        let keys: BTreeSet<_> = all.map(|(key, _)| key.as_str()).collect();
        let matters = |key: &&str| {
            key.starts_with("amdgpu-")
                && (!key.starts_with("amdgpu-no-") || *key == "amdgpu-no-agpr")
        };
        let differs = |key: &&str| self.halves[0].attribute(key) != self.halves[1].attribute(key);
        keys.into_iter().filter(matters).filter(differs).collect()
    }

    /// The version, the CPU and the flags, and then whatever else differs.
    pub fn settings(&self) -> Vec<Setting> {
        let setting = |name: &str, value: &dyn Fn(&Half) -> Option<String>| Setting {
            name: name.to_owned(),
            values: self.halves.each_ref().map(value),
        };
        let mut settings = vec![
            setting("producer", &|half| half.input.producer().name()),
            setting("LLVM", &|half| Some(half.major().to_string())),
            setting("CPU", &|half| {
                Some(half.trace.function.subtarget.cpu?.name().to_owned())
            }),
            setting("flags", &|half| {
                Some(half.flags().join(" ")).filter(|flags| !flags.is_empty())
            }),
        ];
        let options = self.halves[0]
            .input
            .build()
            .map(|build| build.options.keys());
        for name in options.into_iter().flatten() {
            let option = setting(name, &|half| half.own_option(name));
            if matches!(&option.values, [Some(first), Some(second)] if first != second) {
                settings.push(option);
            }
        }
        for key in self.differing_attributes() {
            settings.push(setting(key, &|half| {
                half.attribute(key).map(|value| format!("\"{value}\""))
            }));
        }
        settings
    }

    fn try_differences(&self, options: &Options) -> Vec<Trial> {
        let Some(place) = self.costlier() else {
            return Vec::new();
        };
        let costlier = &self.halves[place];
        let cheaper = &self.halves[1 - place];
        let Ok(finisher) = Finisher::new(costlier.input, options) else {
            return Vec::new();
        };
        if costlier.input.ir.is_none() || !costlier.blame.has_builds_loops() {
            return Vec::new();
        }
        let mut changes = Vec::from_iter(Change::other_mfma_form(&costlier.trace.function));
        let own_flags = costlier.flags();
        for flag in cheaper.flags() {
            let is_own = own_flags.contains(&flag);
            let change = Change::Flag(flag);
            if !is_own && !changes.iter().any(|known| known.is_same(&change)) {
                changes.push(change);
            }
        }
        for key in self.differing_attributes() {
            // The back end works these out from the code.
            if !matches!(
                key,
                "amdgpu-lds-size" | "amdgpu-memory-bound" | "amdgpu-wave-limiter"
            ) {
                changes.push(Change::attribute(key, cheaper.attribute(key)));
            }
        }
        if let Ok(other) = cheaper.input.find_llc(options)
            && other.major() != finisher.compiler.major()
            && cheaper.blame.has_builds_loops()
        {
            changes.push(Change::Compiler(other));
        }
        let run = |change: &Change| change.try_on(&finisher, &[&costlier.trace]);
        changes.par_iter().flat_map(run).collect()
    }

    /// The first pass from which on the costlier build has more of the cost than the other.
    pub fn first_stage(&self) -> Option<&str> {
        let costlier = self.costlier()?;
        let half = &self.halves[costlier];
        let other = self.halves[1 - costlier].blame.measured();
        if !half.blame.has_builds_loops() {
            return None;
        }
        let history = half.blame.cost_by_pass(Cost::BankMove).into_iter().rev();
        let excess = history.take_while(|&(_, moves)| moves > other.measures.bank_moves);
        if let Some((pass, _)) = excess.last() {
            return Some(pass);
        }
        let mut groups = half.blame.groups(&half.trace).into_iter();
        let group = groups
            .find(|group| half.blame.measured().count(group.cost) > other.count(group.cost))?;
        Some(&group.insertion?.pass)
    }

    /// How many MFMAs of the costlier build have the VGPR form only because that became the default.
    pub fn mfmas_changed_by_default(&self) -> Option<usize> {
        let costlier = self.costlier()?;
        let half = &self.halves[costlier];
        let form = |half: &Half| Llvm::nearest(half.major()).default_mfma_form();
        let is_asked = half
            .flags()
            .iter()
            .any(|flag| flag.starts_with(MfmaForm::FLAG));
        let has_changed =
            form(half) == MfmaForm::Vgpr && form(&self.halves[1 - costlier]) == MfmaForm::Agpr;
        let mfmas = vgpr_form_mfmas(&half.trace.function);
        let is_forced = Change::other_mfma_form(&half.trace.function).is_none();
        (mfmas > 0 && has_changed && !is_asked && !is_forced).then_some(mfmas)
    }
}
