//! Chooses a pass and a rule for each function, and runs them.

use super::Input;
use crate::analysis::check::check_run;
use crate::analysis::flip_dangers;
use crate::mir::target::Arch;
use crate::mir::target::amdgpu::reg;
use crate::mir::{Function, InstId};
use crate::passes::{Pass, Rule, Settings, Trace};
use anyhow::{Context, Result, bail, ensure};

/// llc's verifier rejects the stand-in for the stack's descriptor, which llc itself prints. It skips a marked function.
pub fn make_loadable(function: &mut Function) {
    let names_stand_in = |inst: InstId| {
        let mut inputs = function[inst].inputs();
        inputs.any(|(_, input)| input.reg == reg::PRIVATE_RSRC_REG.into())
    };
    if function.subtarget.arch == Arch::Amdgpu && function.insts().any(names_stand_in) {
        function.header = function.header_with("failedISel");
    }
}

impl Input {
    pub fn pass_for(&self, function: &Function) -> Result<&'static Pass> {
        let pass = self.asked_pass.or_else(|| Pass::for_function(function));
        let pass =
            pass.with_context(|| format!("mirstep has no pass for {}", function.subtarget.triple))?;
        ensure!(
            pass.arch == function.subtarget.arch,
            "{} is not a pass of {}",
            pass.name,
            function.subtarget.triple
        );
        Ok(pass)
    }

    /// LLVM's own rule, unless another is named.
    pub fn rule_for(
        &self,
        function: &Function,
        name: Option<&str>,
    ) -> Result<(&'static Pass, &'static Rule)> {
        let pass = self.pass_for(function)?;
        let Some(name) = name else {
            return Ok((pass, pass.llvm_rule(function.llvm())));
        };
        let names = || {
            pass.rules
                .iter()
                .map(|rule| rule.name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        Ok((
            pass,
            pass.rule(name).with_context(|| {
                format!("{} has no rule `{name}`; it has {}", pass.name, names())
            })?,
        ))
    }

    pub fn run(&self, function: Function, rule: Option<&str>) -> Result<Trace> {
        let (pass, rule) = self.rule_for(&function, rule)?;
        Ok(pass.run(rule, function, &self.settings))
    }

    pub fn run_all(&self, rule: Option<&str>) -> Result<Vec<Trace>> {
        let functions = self.module.functions.iter().cloned();
        let traces = functions
            .map(|function| self.run(function, rule))
            .collect::<Result<Vec<_>>>()?;
        self.check_flips(&traces)?;
        Ok(traces)
    }

    /// Runs every function in place, which saves copying them but leaves the module empty.
    pub fn drain_and_run(&mut self, rule: Option<&str>) -> Result<Vec<Trace>> {
        let functions = std::mem::take(&mut self.module.functions);
        let traces = functions
            .into_iter()
            .map(|function| self.run(function, rule))
            .collect::<Result<Vec<_>>>()?;
        self.check_flips(&traces)?;
        Ok(traces)
    }

    /// Every flip must have reversed a verdict in at least one of these traces.
    pub fn check_flips<'a>(
        &self,
        traces: impl IntoIterator<Item = &'a Trace> + Clone,
    ) -> Result<()> {
        for label in &self.settings.flips {
            let found: Vec<_> = traces
                .clone()
                .into_iter()
                .filter_map(|trace| Some(&trace[trace.find(label)?]))
                .collect();
            if found.is_empty() {
                bail!("--flip: this run has no decision `{label}`; `mirstep trace` lists the ids");
            } else if !found.iter().any(|decision| decision.is_flipped) {
                bail!(
                    "--flip: `{label}` has no other verdict; only choices such as a score or an accumulator's bank do"
                );
            }
        }
        Ok(())
    }

    /// The place of the first function whose run has a decision with this id.
    pub fn function_with(&self, label: &str, rule: Option<&str>) -> Option<usize> {
        let has_it = |function: &Function| {
            self.run(function.clone(), rule)
                .is_ok_and(|trace| trace.find(label).is_some())
        };
        self.module.functions.iter().position(has_it)
    }

    /// Why the flips may give wrong code, if they may.
    pub fn flip_dangers(&self, rule: Option<&str>) -> Result<Vec<String>> {
        let unflipped = Settings {
            flips: Vec::new(),
            ..self.settings.clone()
        };
        let mut dangers = Vec::new();
        for function in self
            .module
            .functions
            .iter()
            .filter(|_| !self.settings.flips.is_empty())
        {
            let flipped = self.run(function.clone(), rule)?;
            let original = flipped.pass.run(flipped.rule, function.clone(), &unflipped);
            dangers.extend(flip_dangers(
                function,
                &flipped,
                [&check_run(&original), &check_run(&flipped)],
            ));
        }
        Ok(dangers)
    }
}
