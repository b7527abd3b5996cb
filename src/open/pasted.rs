//! Opens what is neither a `.mir` file nor LLVM IR: a dump, an issue, a mail or a log.

use super::{Input, Ir, Options, Request, Unselected};
use crate::analysis::check::{Severity, inspect_run};
use crate::input::lit_log::{self, CheckFailure};
use crate::input::paste::{self, Origin, Wishes};
use crate::input::pasted_ir::{self, PastedIr};
use crate::input::{Complaint, Form, Piece, RunLine, Source, Stage, form, guess, scan, version};
use crate::mir::target::{Arch, Cpu};
use crate::mir::{Diagnostic, Function};
use crate::open::files::read_text;
use crate::toolchain::Failure;
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A report may hold its first reproducer and several reductions of it.
const MOST_MODULES: usize = 4;

/// What a paste holds besides the functions to run. For a file, it is empty.
#[derive(Clone, Default)]
pub struct Contents {
    pieces: Vec<Piece>,
    /// By the function's name.
    origins: FxHashMap<String, Origin>,
    /// The llc or clang command in the text, or the one that a lit log shows failing.
    pub command: RunLine,
    pub complaints: Vec<Complaint>,
    pub failures: Vec<CheckFailure>,
    /// Why the LLVM IR in it gave no MIR.
    pub compile_error: Option<String>,
    /// Set if the functions were compiled from LLVM IR in it.
    pub compiled: Option<CompiledPaste>,
}

#[derive(Clone)]
pub struct CompiledPaste {
    /// Where the module that was compiled starts.
    pub line: usize,
    /// How many other whole modules the text has.
    pub others: usize,
    /// The text itself, and whatever MIR it shows.
    pub as_pasted: Box<Input>,
}

const LOOKED_FOR: &str = "a .mir function (`name:` and `body:`), a dump (`# Machine code for function`), lines such \
    as `%1:vgpr_32 = COPY %0`, and LLVM IR";

impl Input {
    pub fn from_paste(source: Source, options: &Options) -> Result<Input> {
        if let Some(test) = &options.test {
            let failures = lit_log::failures(&source.text);
            return Input::from_failing_test(&source, failures, test, options);
        }
        let mut pasted = Input::from_pasted_mir(source, options)?;
        let mut functions = pasted.module.functions.iter();
        if functions.any(|function| pasted.is_whole_input(function)) {
            return Ok(pasted);
        }
        // Whole IR gives all of the pass's input, which a fragment or a later dump does not.
        let mut modules = pasted_ir::modules(&pasted.source.text);
        modules.retain(|module| !is_quoted(&pasted.contents.failures, module.line));
        match pasted.compile_best(&modules, options) {
            Ok(None) => {}
            Ok(Some((line, mut input))) => {
                input.contents = Contents {
                    origins: FxHashMap::default(),
                    compile_error: input.contents.compile_error.take(),
                    ..pasted.contents.clone()
                };
                input.contents.compiled = Some(CompiledPaste {
                    line,
                    others: modules.len() - 1,
                    as_pasted: Box::new(pasted),
                });
                return Ok(input);
            }
            Err(error) => pasted.contents.compile_error = Some(format!("{error:#}")),
        }
        Ok(pasted)
    }

    /// For a text that starts as LLVM IR. Someone may have written beside it or below it.
    pub fn from_ir_text(source: Source, options: &Options) -> Result<Input> {
        let command = RunLine::find(&source.text);
        let error = match Input::from_ir(Ir::of_text(source.clone(), command), options) {
            Ok(input) => return Ok(input),
            Err(error) => error,
        };
        let is_unreadable = |own: &Unselected| matches!(own.failure, Failure::Refused(_));
        if source.name.ends_with(".ll") || !error.downcast_ref().is_some_and(is_unreadable) {
            return Err(error);
        }
        match Input::from_paste(source, options)? {
            pasted if pasted.function_names().is_empty() => Err(error),
            pasted => Ok(pasted),
        }
    }

    /// Reads only the MIR in a paste, and starts no compiler.
    pub fn from_pasted_mir(source: Source, options: &Options) -> Result<Input> {
        let mut diagnostics = Vec::new();
        let failures = lit_log::failures(&source.text);
        let logged = failures.first().and_then(|first| first.flags.clone());
        let command = match logged {
            Some(command) if command.arch().is_some() => command,
            _ => command_in(&source.text, &mut diagnostics),
        };
        let clue = version::of_paste(&source.name, &source.text);
        let mut request = Request::new(command.clone(), clue, options);

        let mut found = scan(&source.text);
        // What FileCheck quotes is part of its failure. A dump is the compiler's own doing.
        let is_own = |piece: &Piece| {
            matches!(piece.form, Form::Dump | Form::VerifierReport)
                || !is_quoted(&failures, piece.line)
        };
        found.passages.retain(|passage| is_own(&passage.piece));
        found.other_pieces.retain(is_own);
        let wishes = Wishes {
            file_name: &source.name,
            target: &request.target,
            is_triple_binding: options.mtriple.is_some(),
            pass: options.pass.as_deref(),
            function: options.function.as_deref(),
        };
        let paste =
            paste::read(&source.text, &found, &wishes).map_err(|error| source.error(&error))?;
        let mut pieces = std::mem::take(&mut found.other_pieces);
        pieces.extend(found.passages.iter().map(|passage| passage.piece.clone()));
        pieces.extend(failures.iter().map(piece_of));
        pieces.sort_by_key(|piece| piece.line);

        let complaints = found.complaints;
        diagnostics.extend(once_each(paste.warnings));
        request.target = paste.target;
        if paste.module.functions.is_empty() {
            // No pass is run, so it is no matter if mirstep lacks the version.
            request.clue = None;
        }
        let mut input = Input::new(source, paste.module, diagnostics, request, options)?;
        input.contents = Contents {
            pieces,
            origins: paste.origins,
            command,
            complaints,
            failures,
            ..Contents::default()
        };
        Ok(input)
    }

    fn is_whole_input(&self, function: &Function) -> bool {
        let is_input = self
            .origin(function)
            .is_some_and(|origin| matches!(origin.piece.stage, Stage::Before | Stage::Unstated));
        is_input && !function.gaps.lacks_lines
    }

    /// The first module that shows a fault, or else the first that compiles, with its line.
    fn compile_best(
        &self,
        modules: &[PastedIr],
        options: &Options,
    ) -> Result<Option<(usize, Input)>> {
        let mut sound = None;
        let mut refusal = None;
        for module in modules.iter().take(MOST_MODULES) {
            match self.compile_module(module, options) {
                Ok(input) if modules.len() == 1 || input.has_error() => {
                    return Ok(Some((module.line, input)));
                }
                Ok(input) => sound = sound.or(Some((module.line, input))),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match (sound, refusal) {
            (None, Some(refusal)) => Err(refusal),
            (sound, _) => Ok(sound),
        }
    }

    fn compile_module(&self, module: &PastedIr, options: &Options) -> Result<Input> {
        let Source { name, text } = &self.source;
        let mut command = self.contents.command.clone().with_system_of(&module.text);
        let own_triple = form::triple_in(&module.text);
        // Left to itself, llc would compile for the machine that it runs on. HSA would rule out shaders.
        if own_triple.is_none() && command.target.triple.is_none() {
            let assumed = self.target.triple.as_deref().unwrap_or("amdgcn");
            command.target.triple = assumed.split('-').next().map(str::to_owned);
        }
        let arch = command.arch().or(own_triple.and_then(Arch::of_triple));
        if command.target.cpu.is_none() && arch == Some(Arch::Amdgpu) {
            command.target.cpu = guess::cpu_for_ir(&module.text, text);
        }
        let mut ir = Ir::of_text(Source::new(name, module.text.clone()), command);
        ir.named_version = version::of_paste(name, text);
        Input::from_ir(ir, options)
    }

    fn has_error(&self) -> bool {
        !self.left_out().is_empty()
            || self.module.functions.iter().any(|function| {
                let trace = self.run(function.clone(), None);
                let findings = trace.map(|trace| inspect_run(&trace)).unwrap_or_default();
                findings
                    .iter()
                    .any(|finding| finding.severity == Severity::Error)
            })
    }

    /// The function that a lit log shows failing, with the flags of the RUN line that failed.
    fn from_failing_test(
        log: &Source,
        mut failures: Vec<CheckFailure>,
        path: &Path,
        options: &Options,
    ) -> Result<Input> {
        let is_own =
            |failure: &CheckFailure| Path::new(&failure.test).file_name() == path.file_name();
        // A log of one test serves even if the file has been renamed since.
        if failures
            .iter()
            .any(|failure| failure.test != failures[0].test)
        {
            failures.retain(is_own);
        }
        let Some(failure) = failures.first() else {
            bail!(
                "--test: {} shows no FileCheck failure in {}",
                log.name,
                path.display()
            );
        };
        let test = Source::new(&path.to_string_lossy(), read_text(path)?);
        let text = test.text.clone();
        let by_prefix = || RunLine::find_for_prefix(&text, failure.prefix.as_deref()?);
        let logged = failure
            .flags
            .clone()
            .map(|flags| flags.with_system_of(&text));
        let flags = logged
            .or_else(by_prefix)
            .unwrap_or_else(|| RunLine::find(&text));
        let command = flags.clone();
        let mut input = match form::may_be_mir_file(&test.name, &text) {
            true => {
                let mut request = Request::new(flags, version::of_mir_file(&text), options);
                let parsed = super::parse_file(&test.text, &mut request.target)
                    .map_err(|error| test.error(&error))?;
                Input::new(test, parsed.module, parsed.warnings, request, options)?
            }
            false => Input::from_ir(Ir::of_text(test, flags), options)?,
        };
        let names: Vec<_> = input
            .module
            .functions
            .iter()
            .map(|function| function.name.as_str())
            .collect();
        let crashed = failure
            .crash
            .as_ref()
            .and_then(|crash| crash.function.as_deref());
        if let Some(name) = failure
            .function_in(&text, &names)
            .or(crashed.filter(|name| names.contains(name)))
            .filter(|_| options.function.is_none())
            .map(str::to_owned)
        {
            input.keep_only(&name)?;
        }
        input.contents.pieces = failures.iter().map(piece_of).collect();
        input.contents.command = command;
        input.contents.failures = failures;
        Ok(input)
    }

    /// A report has something to say of any text, but not of none.
    pub fn check_usable(&self) -> Result<()> {
        let name = &self.source.name;
        let has_function = !self.function_names().is_empty();
        ensure!(
            has_function || self.ir.is_none(),
            NoDefinition(name.clone())
        );
        ensure!(
            has_function || !self.source.text.trim().is_empty(),
            "{name} is empty"
        );
        Ok(())
    }

    pub fn if_runnable(mut self) -> Result<Input> {
        // Its IR does not get as far as the pass, but the MIR that it shows can be run.
        if self.module.functions.is_empty()
            && let Some(paste) = &self.contents.compiled
            && !paste.as_pasted.module.functions.is_empty()
        {
            let reopening = self.reopening;
            return Input {
                reopening,
                ..*paste.as_pasted.clone()
            }
            .if_runnable();
        }
        let name = &self.source.name;
        let contents = &self.contents;
        let has_dump = contents.pieces.iter().any(|piece| piece.form == Form::Dump);
        if !self.module.functions.is_empty() {
            self.warnings.extend(self.late_warning());
            Ok(self)
        } else if let Some(failure) = contents.failures.first() {
            let test = &failure.test;
            bail!(
                "{name} is the log of a failure in {test}, and holds no MIR. `mirstep report` sums it up, and \
                 `--test FILE` opens the failing function from your copy of the test"
            )
        } else if let Some(error) = &contents.compile_error {
            bail!("{error}")
        } else if has_dump || !contents.complaints.is_empty() {
            bail!(
                "{name} holds no MIR in SSA form, so the pass cannot run on it. `mirstep report` says what to ask for"
            )
        } else {
            bail!(
                "{name} holds no machine function. mirstep looked for {LOOKED_FOR}. For a bug report, \
                 `mirstep report` says what to ask for"
            )
        }
    }

    /// One warning for all the functions that are shown only after the pass, or at another.
    fn late_warning(&self) -> Option<String> {
        let mut late = self.module.functions.iter().filter_map(|function| {
            let piece = &self.origin(function)?.piece;
            matches!(piece.stage, Stage::After | Stage::Elsewhere).then_some((function, piece))
        });
        let (function, piece) = late.next()?;
        let others = match late.count() {
            0 => String::new(),
            more => format!(", and likewise for {more} more"),
        };
        Some(format!(
            "warning: the only MIR of {} is the {}{others}. A run on that does not show what the pass did at the \
             time; `mirstep report` says what can be told",
            function.name,
            piece.describe()
        ))
    }

    /// Every piece that was found in a paste, in order. A file is not made of pieces.
    pub fn pieces(&self) -> &[Piece] {
        &self.contents.pieces
    }

    /// `None` for a function from a file.
    pub fn origin(&self, function: &Function) -> Option<&Origin> {
        self.contents.origins.get(&function.name)
    }

    /// Where function number `index` came from, in a few words.
    pub fn describe_origin(&self, index: usize) -> String {
        match self
            .module
            .functions
            .get(index)
            .and_then(|function| self.origin(function))
        {
            Some(origin) => origin.piece.describe(),
            None if self.ir.is_some() => "compiled from LLVM IR".to_owned(),
            None => Form::MirFile.name().to_owned(),
        }
    }
}

/// The error for a module of IR that only declares things. It has the input's name.
#[derive(Debug)]
pub struct NoDefinition(String);

impl std::fmt::Display for NoDefinition {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{} holds no machine function: its LLVM IR defines none",
            self.0
        )
    }
}

fn is_quoted(failures: &[CheckFailure], line: usize) -> bool {
    failures
        .iter()
        .any(|failure| failure.extent.contains(&line))
}

fn piece_of(failure: &CheckFailure) -> Piece {
    Piece::new(failure.line, Form::CheckFailure)
}

/// Without what it says of another machine than the GPU that the text is about.
fn command_in(text: &str, diagnostics: &mut Vec<Diagnostic>) -> RunLine {
    let mut command = RunLine::find_in_paste(text);
    if command.is_clang && command.arch().is_none() && text.contains("amdgcn") {
        command.target.triple = None;
    }
    let is_amdgpu = command.arch() != Some(Arch::AArch64);
    let is_unknown = |(name, _): &mut (String, _)| is_amdgpu && Cpu::named(name).is_none();
    if let Some((name, _)) = command.target.cpu.take_if(is_unknown) {
        diagnostics.push(Diagnostic::general(format!(
            "the text's command names `{name}`, which is no CPU that mirstep knows"
        )));
    }
    command
}

/// A paste shows the same lines several times over, as before and after a pass.
fn once_each(warnings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let mut firsts = Vec::new();
    for warning in Diagnostic::merge_unknown(warnings) {
        let count = counts.entry(warning.message.clone()).or_default();
        *count += 1;
        if *count == 1 {
            firsts.push(warning);
        }
    }
    for warning in firsts.iter_mut().filter(|warning| warning.span.is_some()) {
        let count = counts[&warning.message];
        if count > 1 {
            warning.message += &format!(" ({count} times)");
        }
    }
    firsts
}
