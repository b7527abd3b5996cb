//! Has llc finish the compile from where a run left it.

use crate::input::ir_text;
use crate::mir::target::Arch;
use crate::mir::{self, Module, print_module};
use crate::open::{Input, make_loadable};
use crate::passes::Trace;
use crate::pipeline::assembly::Assembly;
use crate::toolchain::{Compiler, Failure, Flags, Output};
use anyhow::{Context, Result, anyhow, bail};
use rayon::prelude::*;

pub struct Finisher<'a> {
    pub input: &'a Input,
    pub llc: &'a Compiler,
}

/// Whether a run is what the compiler does by itself.
pub fn is_stock(trace: &Trace) -> bool {
    std::ptr::eq(trace.rule, trace.pass.llvm_rule(trace.function.llvm()))
        && !trace.decisions.iter().any(|decision| decision.is_flipped)
}

impl Finisher<'_> {
    pub fn finish(&self, trace: &Trace) -> Result<Assembly> {
        let output = self.compile(&[trace], &self.input.compile_flags())?;
        read(&output.stdout, &trace.function.name)
    }

    /// For runs of one pass under one rule. One compile serves them all, unless a function spoils it for the rest.
    pub fn finish_all(&self, traces: &[&Trace]) -> Vec<Result<Assembly>> {
        match self.compile(traces, &self.input.compile_flags()) {
            Ok(output) => {
                let pick = |trace: &&Trace| read(&output.stdout, &trace.function.name);
                traces.iter().map(pick).collect()
            }
            Err(error) if traces.len() == 1 => vec![Err(error)],
            Err(_) => traces.par_iter().map(|trace| self.finish(trace)).collect(),
        }
    }

    /// Whether these runs are measured by compiling the IR. MIR loses a little, such as the scopes of fences.
    pub fn starts_from_ir(&self, traces: &[&Trace]) -> bool {
        self.input.ir.is_some()
            && self.llc.major() == Some(self.input.llvm().number())
            && traces.iter().all(|trace| is_stock(trace))
    }

    pub fn compile(&self, traces: &[&Trace], flags: &Flags) -> Result<Output> {
        let first = first_if_none_crashes(traces)?;
        let names: Vec<_> = traces.iter().map(|trace| &*trace.function.name).collect();
        let flags = flags.for_pass(first.pass.name);
        if let Some(ir) = self
            .input
            .ir
            .as_ref()
            .filter(|_| self.starts_from_ir(traces))
        {
            let whole = self.llc.compile(&flags, ir);
            let (Err(Failure::Refused(_) | Failure::Crashed(_)), Ok(text)) =
                (&whole, str::from_utf8(ir))
            else {
                return Ok(whole?);
            };
            let alone = ir_text::with_only(text, &ir_text::reached_from(text, &names));
            return Ok(if alone == text {
                whole?
            } else {
                self.llc.compile(&flags, alone.as_bytes())?
            });
        }

        let mut module = self.module(traces)?;
        let finish = |module: &Module| {
            let mir = print_module(module, &module.functions);
            self.llc.finish_after(first.pass.name, &flags, &mir)
        };
        let outcome = finish(&module);
        // llc verifies MIR that it loads, but not the same code in the midst of a compile.
        let is_rejected =
            matches!(&outcome, Err(Failure::Refused(lines)) if lines.contains("Bad machine code"));
        if is_rejected
            && first.pass.arch == Arch::Amdgpu
            && !self.loads_input(&module.preamble, &names)
        {
            for function in &mut module.functions {
                function.header = function.header_with("failedISel");
            }
            return Ok(finish(&module)?);
        }
        Ok(outcome?)
    }

    /// The module after the pass, as llc loads it.
    pub fn module_text(&self, traces: &[&Trace]) -> Result<String> {
        let module = self.module(traces)?;
        Ok(print_module(&module, &module.functions))
    }

    fn module(&self, traces: &[&Trace]) -> Result<Module> {
        let first = first_if_none_crashes(traces)?;
        let names: Vec<_> = traces.iter().map(|trace| &*trace.function.name).collect();
        // llc crashes on a function that the IR defines and the MIR leaves out.
        let (preamble, callees) = self.with_callees(first, &names)?;
        let all = traces.iter().copied().chain(&callees);
        let mut module = Module {
            preamble,
            functions: all.map(|trace| trace.function.clone()).collect(),
        };
        module.functions.iter_mut().for_each(make_loadable);
        Ok(module)
    }

    /// If it does not, its complaint about the pass's output is no fault of the pass.
    fn loads_input(&self, preamble: &str, names: &[&str]) -> bool {
        let functions = self.input.module.functions.iter();
        let module = Module {
            preamble: preamble.to_owned(),
            functions: Vec::new(),
        };
        let mir = print_module(
            &module,
            functions.filter(|function| names.contains(&&*function.name)),
        );
        self.llc
            .run_pass("none", &self.input.llc_flags(), &mir)
            .is_ok()
    }

    /// The IR module with just these functions and what they call, and a run of each callee.
    fn with_callees(&self, model: &Trace, names: &[&str]) -> Result<(String, Vec<Trace>)> {
        let preamble = self
            .input
            .whole_preamble
            .as_ref()
            .unwrap_or(&self.input.module.preamble);
        let mut needed = ir_text::reached_from(preamble, names);
        let mut callees = Vec::new();
        if needed.iter().any(|name| !names.contains(name)) {
            // The input may have dropped some functions, so they are read again.
            let parsed = mir::parse(&self.input.source.text, &self.input.target)
                .map_err(|error| anyhow!(error.message))?;
            for function in parsed.module.functions {
                let name = function.name.as_str();
                if needed.contains(&name) && !names.contains(&name) {
                    callees.push(self.input.run(function, Some(model.rule.name))?);
                }
            }
            callees.retain(|callee| callee.crash().is_none());
            let has_body = |name: &&str| callees.iter().any(|callee| callee.function.name == *name);
            needed.retain(|name| names.contains(name) || has_body(name));
        }
        Ok((ir_text::with_only(preamble, &needed), callees))
    }
}

fn first_if_none_crashes<'a>(traces: &[&'a Trace]) -> Result<&'a Trace> {
    if let Some(crashed) = traces.iter().find(|trace| trace.crash().is_some()) {
        bail!(
            "llc would crash in {} on {}",
            crashed.pass.name,
            crashed.function.name
        );
    }
    traces
        .first()
        .copied()
        .context("there is no function to compile")
}

pub fn read(assembly: &str, name: &str) -> Result<Assembly> {
    Assembly::of_function(assembly, name)
        .with_context(|| format!("llc's assembly has no function {name}"))
}
