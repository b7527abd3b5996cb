//! What the reporter would have to send for a firmer answer, and the commands that produce it.

use super::history::is_version_guessed;
use super::markdown::{code, whole_code};
use super::study::Study;
use super::verdict::Weight;
use super::{Case, symptoms};
use crate::analysis::doubt;
use crate::input::Form;
use crate::input::lit_log::{CheckFailure, Fault};
use crate::input::symptoms::Language;
use crate::mir::target::{Arch, Provenance};
use crate::open::Producer;
use crate::open::guesses::is_cpu_guessed;
use crate::study::triage::{shell_word, shell_words, target_options};
use crate::toolchain::Flags;

/// Stands in a command for a CPU that the report does not name.
const SOME_CPU: &str = "CPU";

pub fn of(case: &Case, weight: Weight) -> Vec<String> {
    let studies = &case.studies;
    if let Some(failure) = case.input.contents.failures.first() {
        return match studies.is_empty() {
            true => for_log(case, failure),
            false => Vec::new(),
        };
    }
    let mut requests = Vec::new();
    let has_whole_input = studies.first().is_some_and(is_whole);
    let crash = case.symptoms.crash.as_ref();
    let ends_early =
        crash.is_some_and(symptoms::is_in_selection) || symptoms::of_compile_here(case).is_some();
    if !has_whole_input {
        requests.extend(for_ir(case, ends_early));
    }
    if !has_whole_input && !ends_early {
        requests.push(for_input(case));
    }
    // Their output is of use where the run here does not show what they saw.
    let lacks_output = studies.first().is_some_and(|study| study.after.is_none());
    if has_whole_input
        && lacks_output
        && crash.is_none()
        && weight > Weight::Cost
        && case.input.build().is_none()
    {
        let command = llc_command(case, "after");
        requests.push(format!(
            "If their compiler differs, what it makes of this: {command}"
        ));
    }
    if let Some(study) = studies.first()
        && study
            .compiled
            .blame
            .as_ref()
            .is_some_and(|own| !own.is_reproduced())
    {
        let command = whole_code(&case.input.producer().dump_command(case.pass.name));
        requests.push(format!("The dumps of their own compiler: {command}"));
    }

    let lacks_cpu = match studies.first() {
        Some(study) => is_cpu_guessed(&study.function.subtarget),
        None => case.pass.arch == Arch::Amdgpu && case.input.target.cpu.is_none(),
    };
    if lacks_cpu {
        requests.push("Their exact command line, for the CPU and its features".to_owned());
    }
    let lacks_version = match studies.first() {
        Some(study) => is_version_guessed(study.function) || study.departs(),
        None => case.input.target.llvm.is_none(),
    };
    if lacks_version {
        let command = match case.symptoms.language {
            Some(Language::Triton) => "pip show triton",
            Some(Language::Iree) => "iree-compile --version",
            Some(Language::Hip) => "hipcc --version",
            Some(Language::OpenCl) => "clang --version",
            None => "llc --version",
        };
        requests.push(format!(
            "Their version, and any local patches: {}",
            code(command)
        ));
    }
    requests
}

fn is_whole(study: &Study) -> bool {
    let trace = study.trace();
    let is_certain = trace.ids().all(|id| doubt(trace, id).is_none());
    study.has_input && !study.function.gaps.lacks_lines && is_certain
}

fn for_log(case: &Case, failure: &CheckFailure) -> Vec<String> {
    let file = file_word(failure.test.rsplit(['/', '\\']).next().unwrap_or_default());
    let runs_other_passes = failure.flags.as_ref().is_some_and(|flags| {
        let mut passes = flags.only_passes.iter();
        passes.len() > 0 && !passes.any(|own| own.contains(case.pass.name))
    });
    match failure.fault {
        Fault::BadTest | Fault::UnexpectedPass => Vec::new(),
        _ if runs_other_passes || failure.test.is_empty() => Vec::new(),
        Fault::Unexplained if failure.command.is_none() => {
            vec![format!(
                "The whole log: {}",
                whole_code(&format!("llvm-lit -v {file}"))
            )]
        }
        _ => vec![format!(
            "The test {}, as it was at that commit. Then {} opens the failing function.",
            code(&failure.test),
            whole_code(&format!("mirstep report LOG --test {file}"))
        )],
    }
}

/// How their front end gives LLVM IR. `None` if they have that already, and more is asked for next.
fn for_ir(case: &Case, is_last_request: bool) -> Option<String> {
    let command = &case.input.contents.command;
    let cpu = case.cpu.as_deref().unwrap_or(SOME_CPU);
    let source = |usual: &str| {
        let named = command.file.as_deref().filter(|_| command.is_clang);
        file_word(named.unwrap_or(usual))
    };
    let emitting = |start: String, usual: &str| {
        let whole = format!("{start} -O3 -S -emit-llvm {} -o repro.ll", source(usual));
        format!(
            "The kernel's LLVM IR, with their own flags added: {}",
            whole_code(&whole)
        )
    };
    let uses_llc = command.file.is_some() && !command.is_clang;
    let has_ir = case.input.ir.is_some() || case.input.contents.compile_error.is_some();
    match case.symptoms.language {
        _ if has_ir => None,
        _ if uses_llc => is_last_request.then(|| format!("The file {}", code(&input_file(case)))),
        Some(Language::Hip) => {
            let arch = shell_word(&format!("--offload-arch={cpu}"));
            Some(emitting(format!("hipcc {arch} --cuda-device-only"), "kernel.hip"))
        }
        Some(Language::Triton) => Some(
            "The kernel's folder in `~/.triton/cache`, which `mirstep report` opens as it is. Its `.llir` file is the \
             LLVM IR"
                .to_owned(),
        ),
        Some(Language::Iree) => {
            let command = whole_code(&Producer::Iree.dump_command(case.pass.name));
            Some(format!("IREE's dump before the pass: {command}"))
        }
        language if language.is_some() || command.is_clang && case.pass.arch == Arch::Amdgpu => {
            let cpu = shell_word(&format!("-mcpu={cpu}"));
            Some(emitting(format!("clang --target=amdgcn-amd-amdhsa {cpu}"), "kernel.cl"))
        }
        _ => is_last_request.then(|| "The LLVM IR that it fails on".to_owned()),
    }
}

fn for_input(case: &Case) -> String {
    let file = input_file(case);
    if file.ends_with(".mir") {
        return format!("The whole of {}", code(&file));
    }
    let mut request = format!(
        "The whole function before the pass: {}",
        llc_command(case, "before")
    );
    if case.symptoms.language.is_none() && case.input.contents.command.file.is_none() {
        let flag = whole_code(&format!("-mllvm -print-before={}", case.pass.name));
        request += &format!(". With clang, add {flag} and keep standard error");
    }
    request
}

fn input_file(case: &Case) -> String {
    let command = &case.input.contents.command;
    let named = command.file.as_deref().filter(|_| !command.is_clang);
    let is_file = |study: &Study| {
        study
            .piece()
            .is_none_or(|piece| piece.form == Form::MirFile)
    };
    let is_mir_file = case.input.ir.is_none() && case.studies.first().is_some_and(is_file);
    let usual = if is_mir_file { "repro.mir" } else { "repro.ll" };
    named.unwrap_or(usual).to_owned()
}

/// A name that starts with a dash would be taken for an option.
fn file_word(name: &str) -> String {
    match name.starts_with('-') {
        true => shell_word(&format!("./{name}")),
        false => shell_word(name),
    }
}

/// The llc command that writes the MIR on one side of the pass, as Markdown.
fn llc_command(case: &Case, side: &str) -> String {
    let input = case.input;
    let is_unoptimised = input.settings.is_unoptimised;
    let flags = match case.studies.first() {
        Some(study) => Flags(target_options(&study.function.subtarget, is_unoptimised)),
        None => {
            let mut target = input.target.clone();
            if case.pass.arch == Arch::Amdgpu {
                let cpu = case.cpu.as_deref().unwrap_or(SOME_CPU);
                target.cpu = Some((cpu.to_owned(), Provenance::Mention));
            }
            Flags::new(&target, is_unoptimised)
        }
    };
    let pass = case.pass.name;
    let flags = shell_words(&flags.and(&input.codegen.words()).for_pass(pass).0);
    let file = input_file(case);
    let step = match file.ends_with(".mir") {
        true => "run-pass".to_owned(),
        false => format!("stop-{side}"),
    };
    whole_code(&format!(
        "llc {flags} -{step}={pass} {} -o {side}.mir",
        file_word(&file)
    ))
}
