//! What can be changed, and how each change is compiled.

use super::flips::{self, Fix};
use super::scalar;
use crate::input::ir_text;
use crate::mir::target::{Arch, Llvm, Trait, amdgpu::feature};
use crate::open::Input;
use crate::passes::Trace;
use crate::pipeline::assembly::{Assembly, VGPR_FORM_FLAG};
use crate::study::blame::vgpr_form_mfmas;
use crate::study::compare::compilers::Compiled;
use crate::study::compare::{Finished, Finisher, read_assembly};
use crate::toolchain::Compiler;
use anyhow::{Context, Result};

pub const AGPR_ALLOC: &str = "amdgpu-agpr-alloc";
pub const WAVES_PER_EU: &str = "amdgpu-waves-per-eu";
pub const SCHEDULING: &str = "amdgpu-sched-strategy";
const STRATEGIES: [&str; 5] = [
    "iterative-minreg",
    "iterative-maxocc",
    "iterative-ilp",
    "max-ilp",
    "max-memory-clause",
];

#[derive(Clone)]
pub enum Change {
    Flag(String),
    /// With no value, the attribute is removed.
    Attribute {
        key: String,
        value: Option<String>,
    },
    Version(Compiler),
    /// Values are made scalar in the IR, as an edit to the source would.
    Scalar(Fix),
    /// The pass's verdicts are reversed, which only a change to LLVM could ship.
    Flips(Fix),
}

impl Change {
    pub fn attribute(key: &str, value: Option<&str>) -> Change {
        Change::Attribute {
            key: key.to_owned(),
            value: value.map(str::to_owned),
        }
    }

    pub(super) fn worth_trying(
        input: &Input,
        trace: &Trace,
        before: &Assembly,
        others: &[Compiler],
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        if trace.pass.arch == Arch::Amdgpu {
            changes.extend(Change::settings(input, trace, before));
            for fix in flips::search(input, trace) {
                if input.ir.is_some() && !fix.values.is_empty() {
                    changes.push(Change::Scalar(fix.clone()));
                }
                changes.push(Change::Flips(fix));
            }
        }
        changes.extend(others.iter().cloned().map(Change::Version));
        changes
    }

    /// The flag that selects the other form of MFMA, where there is a choice.
    pub fn other_mfma_form(trace: &Trace) -> Option<Change> {
        let function = &trace.function;
        let has_choice = function.subtarget.has(feature::GFX90A_INSTS)
            && function.subtarget.llvm >= Llvm::V22
            && function.insts().any(|inst| function[inst].is(Trait::MAI));
        let value = u8::from(vgpr_form_mfmas(function) == 0);
        has_choice.then(|| Change::Flag(format!("{VGPR_FORM_FLAG}={value}")))
    }

    fn settings(input: &Input, trace: &Trace, before: &Assembly) -> Vec<Change> {
        let function = &trace.function;
        let llvm = function.subtarget.llvm;
        let strategies = STRATEGIES.iter().filter(|_| llvm >= Llvm::V20);
        if input.ir.is_none() {
            // Instruction selection is over, and has read the attributes.
            let flag = |strategy| Change::Flag(format!("-{SCHEDULING}={strategy}"));
            return strategies.map(flag).collect();
        }

        let mut settings: Vec<_> = strategies
            .map(|&name| (SCHEDULING, Some(name.to_owned())))
            .collect();
        let mut changes = Vec::from_iter(Change::other_mfma_form(trace));
        let has_mfmas = function.insts().any(|inst| function[inst].is(Trait::MAI));
        if has_mfmas && function.subtarget.has(feature::GFX90A_INSTS) && llvm >= Llvm::V21 {
            for value in [Some("0"), Some("256"), None] {
                settings.push((AGPR_ALLOC, value.map(str::to_owned)));
            }
        }
        let most_waves = function
            .subtarget
            .register_file()
            .map_or(0, |file| file.most_waves);
        if let Some(occupancy) = before.measures.occupancy {
            // Fewer waves leave each more registers, which helps only where it is short of them.
            let fewer = (before.overhead() > 0 && occupancy > 1).then(|| occupancy - 1);
            let more = (occupancy < most_waves).then_some(occupancy + 1);
            for waves in fewer.into_iter().chain(more) {
                settings.push((WAVES_PER_EU, Some(format!("{waves},{waves}"))));
            }
        }
        for (key, value) in settings {
            if function.attribute(key) != value.as_deref() {
                changes.push(Change::attribute(key, value.as_deref()));
            }
        }
        changes
    }

    /// Whether one compile can serve both. Flips belong to one function.
    pub(super) fn is_same(&self, other: &Change) -> bool {
        !matches!(self, Change::Scalar(_) | Change::Flips(_)) && self.title() == other.title()
    }

    pub(super) fn flips_made_in_source(&self) -> Option<&[String]> {
        match self {
            Change::Scalar(fix) => Some(&fix.flips),
            _ => None,
        }
    }

    /// One outcome for each trace.
    pub fn measure(&self, finisher: &Finisher, traces: &[&Trace]) -> Vec<Finished> {
        let text = self.compile(finisher, traces);
        if text.is_err() && traces.len() > 1 && !matches!(self, Change::Version(_)) {
            return traces
                .iter()
                .flat_map(|trace| self.measure(finisher, &[trace]))
                .collect();
        }
        let pick = |trace: &&Trace| {
            let text = text.as_ref().map_err(|error| format!("{error:#}"))?;
            read_assembly(text, &trace.function.name).map_err(|error| error.to_string())
        };
        traces.iter().map(pick).collect()
    }

    fn compile(&self, finisher: &Finisher, traces: &[&Trace]) -> Result<String> {
        let Finisher { input, llc } = finisher;
        let first = traces.first().context("there is no function to compile")?;
        let flags = input.compile_flags().for_pass(first.pass.name);
        let output = match self {
            Change::Flag(flag) => finisher.compile(traces, &flags.setting(flag))?,
            Change::Attribute { key, value } => {
                let mut ir = input.ir_text(llc)?;
                for trace in traces {
                    let name = &trace.function.name;
                    ir = ir_text::with_attribute(&ir, name, key, value.as_deref())
                        .with_context(|| format!("the IR does not define {name}"))?;
                }
                llc.compile(&flags, ir.as_bytes())?
            }
            Change::Version(other) => {
                let ir = input.ir_text(llc)?;
                return Compiled::by(other, &flags, ir.as_bytes(), false).into_text();
            }
            Change::Scalar(fix) => {
                let ir = scalar::apply(&input.ir_text(llc)?, &first.function.name, &fix.values);
                let ir = ir.context("the value could not be found in the IR")?;
                llc.compile(&flags, ir.as_bytes())?
            }
            Change::Flips(fix) => {
                finisher.compile(&[&flips::run(input, first, &fix.flips)], &flags)?
            }
        };
        Ok(output.stdout)
    }
}
