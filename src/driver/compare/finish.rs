//! Has llc finish the compile from where a run left it.

use crate::driver::Input;
use crate::llc::Llc;
use crate::llc::assembly::{Assembly, VGPR_FORM_FLAG};
use crate::mir::{self, Function, print_module};
use crate::passes::Trace;
use anyhow::{Context, Result, anyhow, bail};

pub struct Finisher<'a> {
    pub input: &'a Input,
    pub llc: &'a Llc,
}

impl Finisher<'_> {
    pub fn finish(&self, trace: &Trace) -> Result<Assembly> {
        read(&self.compile(&[trace])?, &trace.function.name)
    }

    /// The assembly of runs of one pass under one rule.
    pub(super) fn compile(&self, traces: &[&Trace]) -> Result<String> {
        let Some(first) = traces.first() else {
            return Ok(String::new());
        };
        let flags = self.input.compile_flags();
        let mir = self.module_text(traces)?;
        Ok(self.llc.finish_after(first.pass.name, &flags, &mir)?)
    }

    /// The whole module after the pass, as llc loads it.
    pub fn module_text(&self, traces: &[&Trace]) -> Result<String> {
        let first = traces.first().context("there is no function")?;
        let others = self.run_the_others(first, traces)?;
        let all = || traces.iter().copied().chain(&others);
        if let Some(crashed) = all().find(|trace| trace.crash().is_some()) {
            bail!(
                "llc would crash in {} on {}",
                crashed.pass.name,
                crashed.function.name
            );
        }
        Ok(print_module(
            &self.input.module,
            all().map(|trace| &trace.function),
        ))
    }

    /// llc crashes on a function that the IR defines and the MIR leaves out.
    fn run_the_others(&self, model: &Trace, traces: &[&Trace]) -> Result<Vec<Trace>> {
        let defined = self
            .input
            .module
            .preamble
            .lines()
            .filter(|line| line.trim_start().starts_with("define "));
        if defined.count() <= traces.len() {
            return Ok(Vec::new());
        }
        // The input may have dropped some functions, so they are read again.
        let parsed = mir::parse(&self.input.source.text, &self.input.target)
            .map_err(|error| anyhow!(error.message))?;
        let is_other = |function: &Function| {
            traces
                .iter()
                .all(|trace| trace.function.name != function.name)
        };
        let others = parsed.module.functions.into_iter().filter(is_other);
        Ok(others
            .map(|function| model.pass.run(model.rule, function, &self.input.settings))
            .collect())
    }

    /// What stock llc makes of the IR with every MFMA in VGPR form. `None` if the input was MIR.
    pub(super) fn compile_in_vgpr_form(&self) -> Option<Result<String>> {
        let flags = self.input.compile_flags().setting(VGPR_FORM_FLAG);
        Some(
            self.llc
                .compile(&flags, self.input.ir.as_ref()?)
                .map_err(Into::into),
        )
    }
}

pub(super) fn read(assembly: &str, name: &str) -> Result<Assembly> {
    Assembly::of_function(assembly, name)
        .with_context(|| format!("llc's assembly has no function {name}"))
}
