//! Asks a real llc whether it agrees with the native pass.

pub mod files;

use crate::analysis::{Mismatch, first_mismatch, headline, last_writer};
use crate::compile::{Recipe, Session};
use crate::input::ir_text;
use crate::mir::target::Arch;
use crate::mir::{self, Function, Module, print_module};
use crate::open::{Input, Options};
use crate::passes::{Pass, Settings, Trace};
use crate::toolchain::{Compiler, Failure};
use anyhow::{Result, anyhow};
use std::ops::Range;

#[derive(Debug, PartialEq)]
pub enum Agreement {
    Same,
    /// mirstep said that llc would crash, and it did.
    BothCrash,
    Differs(String),
    /// llc refused the input, so there is nothing to compare with.
    NoAnswer(String),
}

pub struct Verifier<'a> {
    input: &'a Input,
    functions: &'a [Function],
    llc: &'a Compiler,
    session: Session,
    /// One for each function.
    traces: Vec<Trace>,
}

impl<'a> Verifier<'a> {
    /// Under LLVM's own rule, with no flips.
    pub fn new(
        input: &'a Input,
        functions: &'a [Function],
        llc: &'a Compiler,
        options: &Options,
    ) -> Result<Verifier<'a>> {
        Verifier::with_rule(input, functions, llc, options, None)
    }

    /// For an llc that has been patched to follow another rule.
    pub fn with_rule(
        input: &'a Input,
        functions: &'a [Function],
        llc: &'a Compiler,
        options: &Options,
        rule: Option<&str>,
    ) -> Result<Verifier<'a>> {
        let settings = Settings {
            flips: Vec::new(),
            ..input.settings.clone()
        };
        let run = |function: &Function| {
            let (pass, rule) = input.rule_for(function, rule)?;
            Ok(pass.run(rule, function.clone(), &settings))
        };
        Ok(Verifier {
            input,
            functions,
            llc,
            session: options.session(),
            traces: functions.iter().map(run).collect::<Result<_>>()?,
        })
    }

    /// One answer for each function.
    pub fn run(&self) -> Vec<Agreement> {
        self.compare_range(0..self.traces.len())
    }

    /// Whether the pass changes each function.
    pub fn changes(&self) -> impl Iterator<Item = bool> {
        self.traces.iter().map(|trace| !trace.edits.is_empty())
    }

    /// One run of llc serves them all, unless some function spoils it for the rest.
    fn compare_range(&self, places: Range<usize>) -> Vec<Agreement> {
        if places.len() < 2 {
            return places.map(|place| self.compare_alone(place)).collect();
        }
        let traces = &self.traces[places.clone()];
        let is_plain =
            |trace: &Trace| trace.crash().is_none() && trace.pass.name == traces[0].pass.name;
        if traces.iter().all(is_plain)
            && let Ok(answers) = self.compare(&Vec::from_iter(places.clone()))
        {
            return answers;
        }
        let middle = places.start.midpoint(places.end);
        let mut answers = self.compare_range(places.start..middle);
        answers.extend(self.compare_range(middle..places.end));
        answers
    }

    fn compare_alone(&self, place: usize) -> Agreement {
        let predicts_crash = self.traces[place].crash().is_some();
        match self.compare(&[place]) {
            Ok(_) if predicts_crash => {
                Agreement::Differs("mirstep expects llc to crash, but it did not".to_owned())
            }
            Ok(mut answers) => answers.remove(0),
            Err(error) => match error.downcast_ref() {
                Some(Failure::Crashed(_) | Failure::TimedOut(_)) if predicts_crash => {
                    Agreement::BothCrash
                }
                Some(Failure::Crashed(_) | Failure::TimedOut(_)) if self.is_loaded(place) => {
                    Agreement::Differs(format!("{error}, which mirstep did not foresee"))
                }
                _ => Agreement::NoAnswer(error.to_string()),
            },
        }
    }

    /// A crash is the pass's own only if llc gets as far as the pass.
    fn is_loaded(&self, place: usize) -> bool {
        self.through_llc(None, [&self.functions[place]].into_iter())
            .is_ok()
    }

    fn compare(&self, places: &[usize]) -> Result<Vec<Agreement>> {
        let Some(pass) = places.first().map(|&place| self.traces[place].pass) else {
            return Ok(Vec::new());
        };
        let traces = || places.iter().map(|&place| &self.traces[place]);
        let expected = self.through_llc(
            Some(pass),
            places.iter().map(|&place| &self.functions[place]),
        )?;
        let mut mismatches: Vec<_> = traces()
            .zip(&expected)
            .map(|(trace, theirs)| first_mismatch(&trace.function, theirs))
            .collect();
        if mismatches.iter().any(Option::is_some) {
            // llc respells some of what it loads, such as stack slots and memory operands.
            let respelt = self.through_llc(None, traces().map(|trace| &trace.function))?;
            mismatches = respelt
                .iter()
                .zip(&expected)
                .map(|(ours, theirs)| first_mismatch(ours, theirs))
                .collect();
        }
        Ok(traces()
            .zip(mismatches)
            .map(|(trace, found)| {
                found.map_or(Agreement::Same, |found| {
                    Agreement::Differs(describe(trace, found))
                })
            })
            .collect())
    }

    fn through_llc<'f>(
        &self,
        pass: Option<&Pass>,
        functions: impl Iterator<Item = &'f Function>,
    ) -> Result<Vec<Function>> {
        let mut functions: Vec<_> = functions.cloned().collect();
        if pass.is_none_or(|pass| pass.arch == Arch::Amdgpu) {
            // llc's verifier rejects some MIR that llc itself makes. It skips a function with this mark.
            for function in functions.iter_mut() {
                function.header = function.header_with("failedISel");
            }
        }
        // Given IR that defines a function with no MIR, llc may crash, or take all the memory there is.
        let names: Vec<_> = functions.iter().map(|own| own.name.as_str()).collect();
        let module = Module {
            preamble: ir_text::with_only(&self.input.module.preamble, &names),
            functions: Vec::new(),
        };
        let recipe = Recipe::of_pass(
            pass.map_or("none", |pass| pass.name),
            self.llc,
            &self.input.llc_flags(),
            &print_module(&module, &functions),
        );
        let compiled = self.session.run(&recipe)?;
        let parsed = mir::parse(&compiled.text, &self.input.target)
            .map_err(|error| anyhow!("llc's output cannot be read: {}", error.message))?;
        let mut printed = parsed.module.functions;
        let mut take = |name: &str| {
            Some(printed.swap_remove(printed.iter().position(|function| function.name == name)?))
        };
        functions
            .iter()
            .map(|function| {
                take(&function.name).ok_or_else(|| anyhow!("llc's output lacks {}", function.name))
            })
            .collect()
    }
}

fn describe(trace: &Trace, mismatch: Mismatch) -> String {
    let inst = trace.function.insts().nth(mismatch.place);
    let author = match inst.and_then(|inst| last_writer(trace, inst, trace.edits.len())) {
        Some(id) => format!("written by {} ({})", trace.label(id), headline(trace, id)),
        None => "no decision touched this line".to_owned(),
    };
    let [ours, theirs] = [mismatch.ours, mismatch.theirs]
        .map(|line| line.unwrap_or_else(|| "(the function ends)".to_owned()));
    format!("llc:     {theirs}\nmirstep: {ours}\n{author}")
}
