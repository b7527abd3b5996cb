//! Has the compiler finish, runs what it made, and finds the pass after which the values differ.

use crate::analysis::check::{Code, Finding, Severity, Witness};
use crate::analysis::values::{self, Coverage, WrongWord, first_wrong_word};
use crate::compile::{PassInstance, Recipe, Session, Stop};
use crate::exec::{Keep, Launch, Program, Run, Semantics};
use crate::mir::target::Trait;
use crate::mir::{self, Function, Operand};
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::pipeline::Log;
use crate::study::finish::Finisher;
use anyhow::{Context, Result, anyhow};

pub struct FinalCode<'a> {
    input: &'a Input,
    session: Session,
    recipe: Recipe,
    functions: Vec<Function>,
}

/// The pass after which the values first differ.
struct Culprit {
    pass: String,
    /// Whether the code before it ran to the end, and agreed.
    is_exact: bool,
    /// A sentence on the first register that it changed.
    change: Option<String>,
}

impl<'a> FinalCode<'a> {
    /// Under LLVM's own rule the compiler starts from the IR, if there is any, as it does for the user.
    pub fn compile(input: &'a Input, options: &Options, traces: &[Trace]) -> Result<FinalCode<'a>> {
        let finisher = Finisher::new(input, options)?;
        let traces = Vec::from_iter(traces);
        let mut code = FinalCode {
            input,
            recipe: finisher.recipe(&traces, finisher.route(&traces))?,
            session: finisher.session,
            functions: Vec::new(),
        };
        code.functions = code.functions_after(&PassInstance::last())?;
        Ok(code)
    }

    fn functions_after(&self, pass: &PassInstance) -> Result<Vec<Function>> {
        let compiled = self
            .session
            .run(&self.recipe.until(Stop::After(pass.clone())))?;
        let parsed = mir::parse(&compiled.text, &self.input.target).map_err(|error| {
            anyhow!(
                "the MIR after {} cannot be read: {}",
                pass.name,
                error.message
            )
        })?;
        Ok(parsed.module.functions)
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn function(&self, name: &str) -> Result<&Function> {
        let found = self.functions.iter().find(|function| function.name == name);
        found.with_context(|| format!("llc's output has no function {name}"))
    }

    /// Runs the pass's input and the final code on each launch, until they differ.
    pub fn compare(
        &self,
        before: &Function,
        trace: &Trace,
        launches: &[Launch],
    ) -> Result<(Coverage, Option<Finding>)> {
        let last = self.function(&before.name)?;
        let programs = [
            Program::new(before, Semantics::Selected),
            Program::new(last, Semantics::Hardware),
        ];
        let mut coverage = Coverage::default();
        for launch in launches {
            let expected = programs[0]
                .run(launch, Keep::Effects)
                .map_err(super::refusal)?;
            let actual = programs[1]
                .run(launch, Keep::Outcome)
                .map_err(super::refusal)?;
            coverage.add_outcomes((before, &expected), (last, &actual));
            if let Some(wrong) = first_wrong_word((before, &expected), (last, &actual)) {
                coverage.has_difference = true;
                let culprit = self.culprit(trace, (before, &expected), launch, &wrong);
                return Ok((
                    coverage,
                    Some(finding(before, trace, launch, &wrong, culprit)),
                ));
            }
        }
        Ok((coverage, None))
    }

    /// The passes that follow `first`, up to the last.
    fn passes_after(&self, first: &str, function: &str) -> Option<Vec<PassInstance>> {
        let recipe = self.recipe.until(Stop::EveryPass(function.to_owned()));
        let log = Log::of_file(self.session.run(&recipe).ok()?.log.as_ref()?).ok()?;
        let mut passes: Vec<PassInstance> = Vec::new();
        for dump in log.dumps(function) {
            passes.push(PassInstance {
                earlier_runs: passes.iter().filter(|pass| pass.name == dump.pass).count(),
                name: dump.pass,
            });
        }
        if let Some(last) = passes.iter().position(|pass| *pass == PassInstance::last()) {
            passes.truncate(last + 1);
        }
        let skipped = passes.iter().position(|pass| pass.name == first);
        Some(passes.split_off(skipped.map_or(0, |place| place + 1)))
    }

    /// Bisects the pipeline. `None` if the compiler cannot list or stop after its passes.
    fn culprit(
        &self,
        trace: &Trace,
        expected: (&Function, &Run),
        launch: &Launch,
        wrong: &WrongWord,
    ) -> Option<Culprit> {
        let name = &trace.function.name;
        // `None` if the code did not run to the end.
        let differs = |function: &Function| {
            let run = Program::new(function, Semantics::Hardware).run(launch, Keep::Outcome);
            let run = run.ok().filter(Run::is_exact)?;
            Some(first_wrong_word(expected, (function, &run)).is_some())
        };
        let mut last_right = match differs(&trace.function) {
            Some(true) => {
                let pass = trace.pass.name.to_owned();
                return Some(Culprit {
                    pass,
                    is_exact: true,
                    change: None,
                });
            }
            verdict => verdict.map(|_| trace.function.clone()),
        };
        let mut first_wrong = None;
        let passes = self.passes_after(trace.pass.name, name)?;
        let mut suspects = 0..passes.len().checked_sub(1)?;
        while !suspects.is_empty() {
            let middle = suspects.start.midpoint(suspects.end);
            let functions = self.functions_after(&passes[middle]).unwrap_or_default();
            let function = functions
                .into_iter()
                .find(|function| function.name == *name);
            match function.as_ref().and_then(differs) {
                Some(true) => {
                    suspects.end = middle;
                    first_wrong = function;
                }
                verdict => {
                    suspects.start = middle + 1;
                    last_right = verdict.and(function);
                }
            }
        }
        // llc numbers the registers anew when it reads mirstep's output.
        let sides = last_right
            .as_ref()
            .zip(first_wrong.as_ref())
            .filter(|_| suspects.end > 0);
        Some(Culprit {
            pass: passes[suspects.end].name.clone(),
            is_exact: last_right.is_some(),
            change: sides.and_then(|(old, new)| change(old, new, launch, wrong.writer?.0)),
        })
    }
}

fn change(old: &Function, new: &Function, launch: &Launch, lane: usize) -> Option<String> {
    let run = |function| {
        Program::new(function, Semantics::Hardware)
            .run(launch, Keep::Steps)
            .ok()
    };
    let [(old_inst, expected), (new_inst, actual)] =
        values::first_changed_register((old, &run(old)?), (new, &run(new)?), lane)?;
    Some(format!(
        " The first register that it changes is in `{}`, which gives {actual} where `{}` gave {expected}.",
        new.inst_text(new_inst),
        old.inst_text(old_inst)
    ))
}

fn finding(
    before: &Function,
    trace: &Trace,
    launch: &Launch,
    wrong: &WrongWord,
    culprit: Option<Culprit>,
) -> Finding {
    let lane = wrong.writer.map(|(lane, _)| lane);
    let opening = lane.map_or("In the final code".to_owned(), |lane| {
        format!("In lane {lane} of the final code")
    });
    let mut message = format!(
        "{opening}, {} is {}, where before the pass it was {}.",
        wrong.place, wrong.actual, wrong.expected
    );
    message += &match &culprit {
        Some(Culprit {
            pass,
            is_exact: true,
            ..
        }) => format!(" The values first differ after {pass}."),
        Some(Culprit { pass, .. }) => {
            format!(" They differ after {pass}; the code before that could not be run to the end.")
        }
        None => {
            " The compiler could not be stopped after each pass, so which one did it is not known."
                .to_owned()
        }
    };
    message.extend(culprit.as_ref().and_then(|culprit| culprit.change.clone()));
    let is_sure = !computes_with_stack_addresses(before);
    if !is_sure {
        message += " The function computes with addresses on the stack, which move, so this may be harmless.";
    }
    let writer = wrong.writer.map(|(_, inst)| inst);
    Finding {
        code: Code::WrongValue,
        severity: if is_sure {
            Severity::Error
        } else {
            Severity::Warning
        },
        message,
        inst: writer.filter(|&inst| trace.function.block_of(inst).is_some()),
        decision: None,
        witness: Some(Witness {
            pass: culprit.map(|culprit| culprit.pass),
            is_final: true,
            ..Witness::new(launch.seed, lane, Some([wrong.expected, wrong.actual]))
        }),
    }
}

fn computes_with_stack_addresses(function: &Function) -> bool {
    let is_stack = |operand: &Operand| matches!(operand, Operand::Other(text) if function.text(*text).contains("stack."));
    let mut insts = function.insts().map(|inst| &function[inst]);
    insts.any(|inst| {
        let is_access = inst.is(Trait::LOAD) || inst.is(Trait::STORE) || inst.is(Trait::META);
        !is_access && inst.operands.iter().any(is_stack)
    })
}
