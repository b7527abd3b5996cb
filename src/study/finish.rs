//! Turns runs of the pass into recipes, and has the compiler finish them.

use crate::compile::{Outcome, PassInstance, Recipe, Session, Stop, halving};
use crate::input::ir_text;
use crate::mir::target::Arch;
use crate::mir::{self, Module, print_module};
use crate::open::{Input, Options, make_loadable};
use crate::passes::Trace;
use crate::pipeline::assembly::Assembly;
use crate::toolchain::{Compiler, Failure};
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The assembly, or why the compiler gave none.
pub type Finished = Result<Assembly, String>;

pub struct Finisher<'a> {
    pub input: &'a Input,
    pub compiler: Compiler,
    pub session: Session,
    pub options: Options,
}

/// Where a compile starts. Only compiles by the same route are comparable: MIR loses a little, such as the scopes of
/// fences, and from Triton 3.9 on it goes to another LLVM.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// From the IR, as the user's own compile does.
    Direct,
    /// From mirstep's output.
    FromMir,
}

/// Whether a run is what the compiler does by itself.
pub fn is_stock(trace: &Trace) -> bool {
    std::ptr::eq(trace.rule, trace.pass.llvm_rule(trace.function.llvm()))
        && !trace.decisions.iter().any(|decision| decision.is_flipped)
}

pub fn names_of<'t>(traces: &[&'t Trace]) -> Vec<&'t str> {
    traces.iter().map(|trace| &*trace.function.name).collect()
}

impl<'a> Finisher<'a> {
    pub fn new(input: &'a Input, options: &Options) -> Result<Finisher<'a>> {
        Ok(Finisher {
            input,
            compiler: input.find_llc(options)?,
            session: options.session(),
            options: options.clone(),
        })
    }

    /// Direct, if the compiler's own pass would do what these runs did.
    pub fn route(&self, traces: &[&Trace]) -> Route {
        let is_direct = self.input.recipe().is_some()
            && self.compiler.major() == Some(self.input.llvm().number())
            && traces.iter().all(|trace| is_stock(trace));
        if is_direct {
            Route::Direct
        } else {
            Route::FromMir
        }
    }

    pub fn compiler_on(&self, route: Route) -> Compiler {
        match route {
            Route::Direct => self.compiler.clone(),
            Route::FromMir => self.compiler.for_mir(),
        }
    }

    /// One for each trace. They are runs of one pass under one rule.
    pub fn finish(&self, traces: &[&Trace], route: Route) -> Vec<Finished> {
        let outcomes = self.compile(traces, route, &Recipe::clone);
        self.assemblies(&names_of(traces), &outcomes)
    }

    /// One for each trace, and one compile for them all if it can be. `adapt` changes each recipe before it runs.
    pub fn compile(
        &self,
        traces: &[&Trace],
        route: Route,
        adapt: &(dyn Fn(&Recipe) -> Recipe + Sync),
    ) -> Vec<Outcome> {
        // Such a compile may never end, so it is not started.
        let (crashing, sound): (Vec<&Trace>, Vec<&Trace>) =
            traces.iter().partition(|trace| trace.crash().is_some());
        let outcomes = match (route, self.input.recipe()) {
            _ if sound.is_empty() => Vec::new(),
            (Route::Direct, Some(recipe)) => {
                let names = names_of(&sound);
                let mut recipe = recipe.clone();
                if !crashing.is_empty() {
                    recipe = recipe.only(&names);
                }
                self.session.each_of(&adapt(&recipe), &names)
            }
            _ => {
                let attempt = |range| self.compile_mir(&sound[range], adapt);
                halving::each(sound.len(), &attempt)
            }
        };
        let mut outcomes = outcomes.into_iter();
        let mut all = Vec::new();
        for trace in traces {
            match trace.crash() {
                Some(_) => all.push(Err(would_crash(trace))),
                None => all.extend(outcomes.next()),
            }
        }
        all
    }

    /// Each text is read once, however many functions it holds.
    pub fn assemblies(&self, names: &[&str], outcomes: &[Outcome]) -> Vec<Finished> {
        let mut read = FxHashMap::default();
        let mut all = Vec::new();
        for (name, outcome) in names.iter().zip(outcomes) {
            let compiled = match outcome {
                Ok(compiled) => compiled,
                Err(failure) => {
                    all.push(Err(failure.to_string()));
                    continue;
                }
            };
            let functions = read
                .entry(Arc::as_ptr(compiled))
                .or_insert_with(|| self.input.read_assembly(&compiled.text));
            let missing = || format!("llc's assembly has no function {name}");
            all.push(functions.remove(*name).ok_or_else(missing));
        }
        all
    }

    /// One recipe for all these runs.
    pub fn recipe(&self, traces: &[&Trace], route: Route) -> Result<Recipe, Failure> {
        match (route, self.input.recipe()) {
            (Route::Direct, Some(recipe)) => Ok(recipe.clone()),
            _ => Ok(self.recipe_of(traces[0], &self.module(traces)?)),
        }
    }

    /// One recipe for these runs, by their own route. llc verifies MIR that it loads, so where that fails the
    /// MIR is marked to be taken as it is: what wrong code computes is still worth knowing.
    pub fn loadable_recipe(&self, traces: &[&Trace]) -> Result<Recipe, Failure> {
        let route = self.route(traces);
        let recipe = self.recipe(traces, route)?;
        let last = recipe.until(Stop::After(PassInstance::last()));
        if route == Route::Direct
            || !self
                .session
                .run(&last)
                .is_err_and(|failure| failure.is_verifiers())
        {
            return Ok(recipe);
        }
        Ok(self.recipe_of(traces[0], &unverified(self.module(traces)?)))
    }

    fn recipe_of(&self, model: &Trace, module: &Module) -> Recipe {
        let mir = print_module(module, &module.functions);
        let flags = self.input.compile_flags();
        Recipe::after(model.pass.name, &self.compiler, &flags, &mir)
    }

    fn compile_mir(&self, traces: &[&Trace], adapt: &dyn Fn(&Recipe) -> Recipe) -> Outcome {
        self.session.run(&self.recipe_from_mir(traces, adapt)?)
    }

    /// It is run, to see whether the compiler loads it. llc verifies MIR that it loads, but not the same code in the
    /// midst of a compile.
    pub fn recipe_from_mir(
        &self,
        traces: &[&Trace],
        adapt: &dyn Fn(&Recipe) -> Recipe,
    ) -> Result<Recipe, Failure> {
        // The module is not held while the compiler runs, since it is as large as the traces.
        let recipe = adapt(&self.recipe_of(traces[0], &self.module(traces)?));
        if let Err(failure) = self.session.run(&recipe)
            && failure.is_verifiers()
            && traces[0].pass.arch == Arch::Amdgpu
        {
            let module = self.module(traces)?;
            // finalize-isel is still to align the tuples that the pass makes.
            if failure.is_about_alignment() || !self.loads_input(&module) {
                return Ok(adapt(&self.recipe_of(traces[0], &unverified(module))));
            }
        }
        Ok(recipe)
    }

    /// If it does not, its complaint about the pass's output is no fault of the pass.
    fn loads_input(&self, output: &Module) -> bool {
        let names: FxHashSet<_> = output.functions.iter().map(|own| &own.name).collect();
        let inputs = self.input.module.functions.iter();
        let mir = print_module(output, inputs.filter(|own| names.contains(&own.name)));
        let recipe = Recipe::of_pass("none", &self.compiler, &self.input.llc_flags(), &mir);
        self.session.run(&recipe).is_ok()
    }

    /// The module after the pass, with just these functions and what they call. llc crashes on a function that the IR
    /// defines and the MIR leaves out.
    fn module(&self, traces: &[&Trace]) -> Result<Module, Failure> {
        if let Some(crashed) = traces.iter().find(|trace| trace.crash().is_some()) {
            return Err(would_crash(crashed));
        }
        let input = self.input;
        let preamble = input
            .whole_preamble
            .as_ref()
            .unwrap_or(&input.module.preamble);
        let names = names_of(traces);
        let mut missing = FxHashSet::from_iter(ir_text::reached_from(preamble, &names));
        for name in &names {
            missing.remove(name);
        }
        let mut functions: Vec<_> = traces.iter().map(|trace| trace.function.clone()).collect();
        if !missing.is_empty() {
            // The input may have dropped some functions, so they are read again.
            let parsed = mir::parse(&input.source.text, &input.target)
                .map_err(|error| Failure::NotRun(error.message))?;
            for callee in parsed.module.functions {
                if missing.contains(callee.name.as_str()) {
                    let run = traces[0].pass.run(traces[0].rule, callee, &input.settings);
                    if run.crash().is_none() {
                        functions.push(run.function);
                    }
                }
            }
        }
        for function in &mut functions {
            make_loadable(function);
        }
        let kept: Vec<_> = functions.iter().map(|own| own.name.as_str()).collect();
        Ok(Module {
            preamble: ir_text::with_only(preamble, &kept),
            functions,
        })
    }
}

fn unverified(mut module: Module) -> Module {
    for function in &mut module.functions {
        function.header = function.header_with("failedISel");
    }
    module
}

fn would_crash(trace: &Trace) -> Failure {
    Failure::NotRun(format!(
        "llc would crash in {} on {}",
        trace.pass.name, trace.function.name
    ))
}
