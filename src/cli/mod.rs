//! The command line. This module owns standard output, standard error and the exit status.

mod advise;
mod blame;
mod check;
mod compare;
mod completions;
mod exec;
mod explore;
mod export;
mod output;
mod registers;
mod report;
mod run;
mod survey;
mod table;
mod trace;
mod verify;
mod versions;
mod why;

use crate::mir::target::Llvm;
use crate::open::{Foresight, Input, Options};
use crate::passes::Trace;
use crate::toolchain::Compiler;
use anyhow::{Result, ensure};
use clap::{CommandFactory, FromArgMatches};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Step through the decisions that an LLVM machine pass makes on your MIR
#[derive(clap::Parser)]
#[command(
    name = "mirstep",
    args_conflicts_with_subcommands = true,
    max_term_width = 110
)]
#[command(
    after_help = "With no command, mirstep opens the explorer.\n\nExamples:\n  mirstep ~/.triton/cache\n  mirstep old-build new-build\n  mirstep kernel.mir --step score:%2"
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    explore: explore::Explore,
}

// Building the options of every command would be most of a short run.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    Run(run::Run),
    Trace(trace::Trace),
    Why(why::Why),
    Blame(blame::Blame),
    Advise(advise::Advise),
    Compare(compare::Compare),
    Registers(registers::Registers),
    Survey(survey::Survey),
    Check(check::Check),
    Exec(exec::Exec),
    Verify(verify::Verify),
    Report(report::Report),
    Export(export::Export),
    Tour(explore::Tour),
    Completions(completions::Completions),
}

impl Command {
    fn execute(self) -> Result<Outcome> {
        match self {
            Command::Run(command) => command.execute(),
            Command::Trace(command) => command.execute(),
            Command::Why(command) => command.execute(),
            Command::Blame(command) => command.execute(),
            Command::Advise(command) => command.execute(),
            Command::Compare(command) => command.execute(),
            Command::Registers(command) => command.execute(),
            Command::Survey(command) => command.execute(),
            Command::Check(command) => command.execute(),
            Command::Exec(command) => command.execute(),
            Command::Verify(command) => command.execute(),
            Command::Report(command) => command.execute(),
            Command::Export(command) => command.execute(),
            Command::Tour(command) => command.execute(),
            Command::Completions(command) => command.execute(),
        }
    }
}

/// The input of a command.
#[derive(clap::Args)]
struct FileArguments {
    /// A build's folder, MIR, LLVM IR, bitcode, or a text that holds some, such as an issue or a log; - is standard input
    file: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl FileArguments {
    fn open(&self) -> Result<Input> {
        self.open_with(Foresight::Assembly)
    }

    /// For a command that follows the compile. The dumps can be had early only if the pass runs as the compiler's does.
    fn open_to_follow(&self, rule: &RuleArgument) -> Result<Input> {
        if rule.rule.is_none() && self.options.flips.is_empty() {
            self.open_with(Foresight::Dumps)
        } else {
            self.open()
        }
    }

    fn open_with(&self, foresight: Foresight) -> Result<Input> {
        let options = Options {
            foresight,
            ..self.options.clone()
        };
        let input = Input::open(&self.file, &options)?;
        for warning in input.warnings.iter() {
            output::to_stderr(warning);
        }
        Ok(input)
    }

    /// Runs one rule on every function, and warns of any flip that is unsafe.
    fn run(&self, rule: &RuleArgument) -> Result<(Input, Vec<Trace>)> {
        let mut input = self.open()?;
        let rule = rule.rule.as_deref();
        for danger in input.flip_dangers(rule)?.iter() {
            output::warn(format!("unsafe flip: {danger}"));
        }
        let traces = input.drain_and_run(rule)?;
        Ok((input, traces))
    }
}

/// An input that llc compiled has given this warning already.
fn warn_of_other_version(llc: &Compiler, input: &Input) {
    if input.ir.is_none()
        && let Some(caution) = llc.version_caution(input.llvm())
    {
        output::warn(caution);
    }
}

#[derive(clap::Args)]
struct RuleArgument {
    /// The rule to follow, such as llvm22, skip-av, result-class or preserve-agpr [default: the version's own]
    #[arg(long, value_name = "NAME", help_heading = None)]
    rule: Option<String>,
}

/// How a command that ran to its end came out. Bad input and bad usage are errors instead.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Fine = 0,
    /// An error finding, a mismatch, or a crash in LLVM.
    FoundFault = 1,
}

const BAD_INPUT: u8 = 2;

/// Runs the `mirstep` command with the process's arguments.
pub fn main() -> ExitCode {
    let words = std::env::args_os().map(with_two_dashes).collect();
    match execute(with_named_flags(words)) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::to_stderr(&format!("error: {error:#}"));
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn execute(words: Vec<OsString>) -> Result<Outcome> {
    let version = format!(
        "{} (follows LLVM {} by default, and {} to {})",
        env!("CARGO_PKG_VERSION"),
        Llvm::DEFAULT.build(),
        Llvm::OLDEST,
        Llvm::NEWEST
    );
    let mut parser = Arguments::command().version(&*version.leak());
    if matches!(
        words.last().and_then(|word| word.to_str()),
        Some("--help" | "-h" | "help")
    ) {
        // A command has no description until it is built.
        parser.build();
    }
    // clap takes any unknown word for a file, and so suggests nothing.
    let is_stray = |word: &&str| {
        word.chars().all(char::is_alphabetic) && *word != "help" && !Path::new(word).exists()
    };
    if let Some(word) = words.get(1).and_then(|word| word.to_str()).filter(is_stray) {
        let commands: Vec<_> = parser
            .get_subcommands()
            .map(clap::Command::get_name)
            .collect();
        ensure!(
            commands.contains(&word),
            "there is no file or command `{word}`; the commands are {}",
            commands.join(", ")
        );
    }
    let arguments = Arguments::from_arg_matches(&parser.get_matches_from(words))
        .unwrap_or_else(|error| error.exit());
    match arguments.command {
        Some(command) => command.execute(),
        None => arguments.explore.execute(),
    }
}

/// Lets options be pasted from an llc command.
fn with_two_dashes(argument: OsString) -> OsString {
    let Some(text) = argument.to_str() else {
        return argument;
    };
    let (name, value) = text.split_at(text.find('=').unwrap_or(text.len()));
    match name {
        "-mtriple" | "-mcpu" | "-mattr" | "-march" => format!("-{text}").into(),
        "-mllvm" => format!("--llc-flag{value}").into(),
        _ => argument,
    }
}

/// Takes a bare code-generation flag for `--llc-flag`.
fn with_named_flags(mut words: Vec<OsString>) -> Vec<OsString> {
    for place in 1..words.len() {
        let word = words[place].to_string_lossy();
        let option = word
            .strip_prefix('-')
            .unwrap_or_default()
            .trim_start_matches('-');
        let is_flag = option.starts_with("amdgpu-") || option.starts_with("global-isel");
        if is_flag && words[place - 1] != "--llc-flag" && words[place - 1] != "--beside" {
            words[place] = format!("--llc-flag={word}").into();
        }
    }
    words
}
