//! What to ask the reporter for, with the commands that produce it.

use super::markdown::{code, whole_code};
use crate::input::Form;
use crate::input::lit_log::CheckFailure;
use crate::input::symptoms::Language;
use crate::mir::target::{Arch, Provenance};
use crate::open::Producer;
use crate::study::triage::{Case, Request, Subject, shell_word, shell_words, target_options};
use crate::toolchain::Flags;

/// Stands in a command for a CPU that the report does not name.
const SOME_CPU: &str = "CPU";

pub fn of(case: &Case) -> Vec<String> {
    let requests = case.requests();
    let asks_for_mir = requests.iter().any(|own| matches!(own, Request::Input));
    let test_file = |failure: &CheckFailure| {
        file_word(failure.test.rsplit(['/', '\\']).next().unwrap_or_default())
    };
    let words = |request: &Request| {
        Some(match request {
            Request::Ir => for_ir(case, !asks_for_mir)?,
            Request::Input => for_input(case),
            Request::Output => format!("If their compiler differs, what it makes of this: {}", llc_command(case, "after")),
            Request::Dumps => {
                let command = case.input.producer().dump_command(case.pass.name);
                format!("The dumps of their own compiler: {}", whole_code(&command))
            }
            Request::Verification => {
                "The same compile with `-verify-machineinstrs` (through `-mllvm`), which stops at the pass that made the fault".to_owned()
            }
            Request::CommandLine => "Their exact command line, for the CPU and its features".to_owned(),
            Request::Version => format!("Their version, and any local patches: {}", code(version_command(case))),
            Request::WholeLog(failure) => {
                format!("The whole log: {}", whole_code(&format!("llvm-lit -v {}", test_file(failure))))
            }
            Request::Test(failure) => format!(
                "The test {}, as it was at that commit. Then {} opens the failing function.",
                code(&failure.test),
                whole_code(&format!("mirstep report LOG --test {}", test_file(failure)))
            ),
        })
    };
    requests.iter().filter_map(words).collect()
}

fn version_command(case: &Case) -> &'static str {
    match case.symptoms.language {
        Some(Language::Triton) => "pip show triton",
        Some(Language::Iree) => "iree-compile --version",
        Some(Language::Hip) => "hipcc --version",
        Some(Language::OpenCl) => "clang --version",
        None => "llc --version",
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
    match case.symptoms.language {
        _ if uses_llc && is_last_request && !input_file(case).ends_with(".mir") => Some(format!("The file {}", code(&input_file(case)))),
        _ if uses_llc => None,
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
        _ if is_last_request => Some("The LLVM IR that it was compiled from, if there is any".to_owned()),
        _ => None,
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
    let is_file = |subject: &Subject| {
        subject
            .piece()
            .is_none_or(|piece| piece.form == Form::MirFile)
    };
    let is_mir_file = case.input.ir.is_none() && case.lead().is_some_and(is_file);
    let usual = if is_mir_file { "repro.mir" } else { "repro.ll" };
    named.unwrap_or(usual).to_owned()
}

/// A name that starts with a dash would be taken for an option.
fn file_word(name: &str) -> String {
    let folder = if name.starts_with('-') { "./" } else { "" };
    shell_word(&format!("{folder}{name}"))
}

/// The llc command that writes the MIR on one side of the pass, as Markdown.
fn llc_command(case: &Case, side: &str) -> String {
    let input = case.input;
    let is_unoptimised = input.settings.is_unoptimised;
    let flags = match case.lead() {
        Some(subject) => Flags(target_options(&subject.function.subtarget, is_unoptimised)),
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
    let step = if file.ends_with(".mir") {
        "run-pass".to_owned()
    } else {
        format!("stop-{side}")
    };
    whole_code(&format!(
        "llc {flags} -{step}={pass} {} -o {side}.mir",
        file_word(&file)
    ))
}
