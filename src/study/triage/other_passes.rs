//! MIR whose command runs other passes than mirstep's. All that can be done is to have each version run them.

use super::case::Means;
use crate::analysis::tally;
use crate::compile::Recipe;
use crate::input::{Form, RunLine, other_passes};
use crate::mir::target::Llvm;
use crate::mir::{self, Function, TargetRequest, print_module};
use crate::open::Input;
use crate::passes::Pass;
use crate::toolchain::{Compiler, Failure};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub struct OtherPasses {
    pub names: Vec<String>,
    /// For each version that could read the MIR, the oldest first.
    pub outcomes: Vec<(u32, Result<Effect, Failure>)>,
}

/// The opcodes of which the passes leave more, and fewer, than there were, each with how many.
#[derive(Default, PartialEq)]
pub struct Effect {
    pub added: Vec<(String, usize)>,
    pub removed: Vec<(String, usize)>,
}

impl OtherPasses {
    /// `None` unless the input is a `.mir` file, pasted or not, for other passes than this one.
    pub fn of(input: &Input, own: &Pass, means: &Means) -> Option<OtherPasses> {
        let origin = input.origin(input.module.functions.first()?);
        let command = match origin {
            _ if input.ir.is_some() || input.asked_pass.is_some() => return None,
            Some(origin) if origin.piece.form == Form::MirFile => input.contents.command.clone(),
            Some(_) => return None,
            None => RunLine::find(&input.source.text),
        };
        if !command.runs_only_others_than(own.name) || command.only_passes == ["none"] {
            return None;
        }
        let names = command.only_passes;
        let known: Option<Vec<_>> = names
            .iter()
            .map(|name| other_passes::in_pipeline(name))
            .collect();
        let mut outcomes = Vec::new();
        if let (Some(passes), Some(_), false) = (known, means.llc, means.is_quick) {
            let compilers = input.installed_compilers(means.options);
            let run = |compiler| run(input, compiler, &passes, means);
            outcomes = compilers.par_iter().filter_map(run).collect();
        }
        Some(OtherPasses { names, outcomes })
    }
}

/// `None` if that version cannot read the MIR, or lacks its CPU.
fn run(
    input: &Input,
    compiler: &Compiler,
    passes: &[&'static str],
    means: &Means,
) -> Option<(u32, Result<Effect, Failure>)> {
    let major = compiler.major()?;
    let session = means.options.session();
    let mut text = print_module(&input.module, &input.module.functions);
    let loading = Recipe::of_pass("none", compiler, &input.llc_flags(), &text);
    if loading.missing_cpu().is_some() || session.run(&loading).is_err() {
        return None;
    }
    for pass in passes {
        match session.run(&Recipe::of_pass(pass, compiler, &input.llc_flags(), &text)) {
            Ok(compiled) => text.clone_from(&compiled.text),
            Err(failure) if failure.is_compilers_fault() => return Some((major, Err(failure))),
            Err(_) => return None,
        }
    }
    let target = TargetRequest {
        llvm: Some(Llvm::nearest(major)),
        ..input.target.clone()
    };
    let after = mir::parse(&text, &target).ok()?.module.functions;
    let [before, after] = [&input.module.functions, &after].map(|functions| opcodes_in(functions));
    let effect = Effect {
        added: surplus(&after, &before),
        removed: surplus(&before, &after),
    };
    Some((major, Ok(effect)))
}

fn opcodes_in(functions: &[Function]) -> BTreeMap<&str, usize> {
    let opcodes = functions
        .iter()
        .flat_map(|own| own.insts().map(|inst| own.opcode_name(inst)));
    tally(opcodes).into_iter().collect()
}

fn surplus(more: &BTreeMap<&str, usize>, fewer: &BTreeMap<&str, usize>) -> Vec<(String, usize)> {
    let mut all = Vec::new();
    for (&opcode, &number) in more {
        let other = fewer.get(opcode).copied().unwrap_or(0);
        if number > other {
            all.push((opcode.to_owned(), number - other));
        }
    }
    all
}
