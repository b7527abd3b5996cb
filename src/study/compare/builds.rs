//! Sets two builds of a kernel side by side, and finds out where the dearer one's cost starts.

use super::Finisher;
use crate::analysis::count;
use crate::mir::target::Llvm;
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::pipeline::assembly::{Assembly, VGPR_FORM_FLAG};
use crate::study::advise::{Change, Trial};
use crate::study::blame::{self, Blame, vgpr_form_mfmas};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;

pub const NAMES: [&str; 2] = ["A", "B"];

/// One function in one build.
pub struct Half<'a> {
    pub input: &'a Input,
    pub trace: Trace,
    pub blame: Blame,
}

pub struct Contrast<'a> {
    pub halves: [Half<'a>; 2],
    /// Each difference, made to the dearer build.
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
    let llc = blame::compiler_for(input, &subjects, options)?;
    let blames = blame::blame(input, &subjects, llc.as_ref());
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
    /// Whether the compile that was followed says anything of this build.
    pub fn is_followed(&self) -> bool {
        self.blame.measured().has_like_loops(&self.blame.assembly)
    }

    fn major(&self) -> u32 {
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
    /// The places of the build with more overhead in its loops, and of the other.
    fn dearer_and_cheaper(&self) -> Option<(usize, usize)> {
        let [first, second] = self
            .halves
            .each_ref()
            .map(|half| half.blame.measured().overhead());
        (first != second).then_some(if first > second { (0, 1) } else { (1, 0) })
    }

    /// The build that the trials change.
    pub fn dearer_name(&self) -> &'static str {
        NAMES[self.dearer_and_cheaper().map_or(0, |(dearer, _)| dearer)]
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
        let Some((dearer, cheaper)) = self.dearer_and_cheaper() else {
            return Vec::new();
        };
        let dearer = &self.halves[dearer];
        let cheaper = &self.halves[cheaper];
        let llc = dearer.input.find_llc(options).ok();
        let Some(llc) = llc.filter(|_| dearer.input.ir.is_some() && dearer.is_followed()) else {
            return Vec::new();
        };
        let mut changes = Vec::from_iter(Change::other_mfma_form(&dearer.trace));
        let own_flags = dearer.flags();
        for flag in cheaper
            .flags()
            .into_iter()
            .filter(|flag| !own_flags.contains(flag))
        {
            if changes.iter().all(|change| change.title() != flag) {
                changes.push(Change::Flag(flag));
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
        let other = cheaper.input.find_llc(options).ok();
        let other = other.filter(|other| other.major() != llc.major() && cheaper.is_followed());
        changes.extend(other.map(Change::Version));

        let finisher = Finisher {
            input: dearer.input,
            llc: &llc,
        };
        let run = |change: Change| Trial {
            after: change.measure(&finisher, &[&dearer.trace]).remove(0),
            change,
        };
        changes.into_par_iter().map(run).collect()
    }

    /// Paragraphs.
    pub fn explanation(&self) -> Vec<String> {
        let mut paragraphs = Vec::new();
        for (name, half) in NAMES.iter().zip(&self.halves) {
            paragraphs.push(format!("{name}: {}", half.blame.basis()));
        }
        let Some((dearer, cheaper)) = self.dearer_and_cheaper() else {
            paragraphs.push("Their loops have equally many costly instructions.".to_owned());
            return paragraphs;
        };
        let name = NAMES[dearer];
        let other_name = NAMES[cheaper];
        let half = &self.halves[dearer];
        let other = &self.halves[cheaper];
        if !half.is_followed() {
            paragraphs.push(format!(
                "{name} costs more, but no compiler here reproduces it, so where that starts is unknown."
            ));
            return paragraphs;
        }
        paragraphs.extend(
            self.first_stage()
                .map(|stage| format!("The cost of {name} first appears in {stage}.")),
        );
        let titles: Vec<_> = (half.blame.groups(&half.trace).iter())
            .map(|group| group.describe(&half.trace).remove(0))
            .collect();
        paragraphs.push(format!("{name} has {}.", titles.join("; ")));
        let pressure = half.blame.relevant_pressure();
        paragraphs.extend(pressure.map(|pressure| pressure.describe(&half.trace)));
        paragraphs.extend(default_form(half, other, [name, other_name]));

        let before = half.blame.measured();
        let gain = |trial: &Trial| {
            let after: &Assembly = trial.after.as_ref().ok()?;
            let title = trial.change.title();
            (after.overhead() < before.overhead())
                .then(|| format!("With {title}, {name} has {}.", after.summary()))
        };
        let gains: Vec<_> = self.trials.iter().filter_map(gain).collect();
        paragraphs.push(match gains.is_empty() {
            true if self.trials.is_empty() => "There was no difference in the settings to try.".to_owned(),
            true => format!("No single difference that was tried makes {name} cheaper, so the cause may be in the IR."),
            false => gains.join(" "),
        });
        paragraphs
    }

    /// The first pass from which on the dearer build has more of the cost than the other.
    pub fn first_stage(&self) -> Option<&str> {
        let (dearer, cheaper) = self.dearer_and_cheaper()?;
        let half = &self.halves[dearer];
        let other = &self.halves[cheaper];
        let allowed = other.blame.measured().measures.bank_moves;
        let is_followed = half.is_followed();
        let excess = half
            .blame
            .history
            .iter()
            .rev()
            .take_while(|&&(_, moves)| moves > allowed);
        let by_moves = excess.last().map(|(pass, _)| pass.as_str());
        let by_maker = || {
            let is_dearer =
                |cost| half.blame.measured().count(cost) > other.blame.measured().count(cost);
            let groups = half.blame.groups(&half.trace);
            Some(
                groups
                    .iter()
                    .find(|group| is_dearer(group.cost))?
                    .maker?
                    .pass
                    .as_str(),
            )
        };
        by_moves.or_else(by_maker).filter(|_| is_followed)
    }

    /// An object for each build, and last the answer.
    pub fn json(&self) -> Vec<Json> {
        let settings = self.settings();
        let build = |place: usize| {
            let half = &self.halves[place];
            let pairs = settings
                .iter()
                .map(|setting| (setting.name.clone(), json!(setting.values[place])));
            json!({
                "kind": "build",
                "name": NAMES[place],
                "function": half.trace.function.name,
                "llvm": half.major(),
                "settings": Json::Object(pairs.collect()),
                "assembly": half.blame.measured().measures,
                "reproduced": half.is_followed(),
            })
        };
        let answer = json!({
            "kind": "answer",
            "function": self.halves[0].trace.function.name,
            "first_stage": self.first_stage(),
            "message": self.explanation().join(" "),
        });
        vec![build(0), build(1), answer]
    }
}

/// Why MFMAs have the VGPR form where no one asked for it.
fn default_form(half: &Half, other: &Half, [name, other_name]: [&str; 2]) -> Option<String> {
    let mfmas = vgpr_form_mfmas(&half.trace.function);
    let is_asked = half
        .flags()
        .iter()
        .any(|flag| flag.starts_with(VGPR_FORM_FLAG));
    let since = Llvm::V23.number();
    (mfmas > 0 && !is_asked && half.major() >= since && other.major() < since).then(|| {
        format!(
            "Nothing in {name} asks for the VGPR form of its {}: that is the default from LLVM {since} on, and \
             {other_name} is from LLVM {}.",
            count(mfmas, "MFMA"),
            other.major()
        )
    })
}
