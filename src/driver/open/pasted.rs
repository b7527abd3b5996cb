//! Opens what is neither a `.mir` file nor LLVM IR: a dump, an issue, a mail or a log.

use super::{Input, Ir, Options, Request};
use crate::driver::files::read_text;
use crate::input::lit_log::{self, CheckFailure};
use crate::input::paste::{self, Origin, Wishes};
use crate::input::{Complaint, Form, Piece, RunLine, Source, Stage, form, scan, version};
use crate::mir::target::{Arch, Cpu};
use crate::mir::{Diagnostic, Function};
use anyhow::{Result, bail};
use rustc_hash::FxHashMap;
use std::path::Path;

/// What a paste holds besides the functions to run. For a file, it is empty.
#[derive(Clone, Default)]
pub struct Contents {
    pieces: Vec<Piece>,
    /// By the function's name.
    origins: FxHashMap<String, Origin>,
    pub complaints: Vec<Complaint>,
    pub failures: Vec<CheckFailure>,
    /// Why the LLVM IR in it gave no MIR.
    pub compile_error: Option<String>,
}

const LOOKED_FOR: &str = "a .mir function (`name:` and `body:`), a dump (`# Machine code for function`), lines such \
    as `%1:vgpr_32 = COPY %0`, LLVM IR, `*** Bad machine code`, or a lit or FileCheck failure";

impl Input {
    pub(super) fn from_paste(source: Source, options: &Options) -> Result<Input> {
        let mut diagnostics = Vec::new();
        let failures = lit_log::failures(&source.text);
        if let Some(test) = &options.test {
            return Input::from_failing_test(&source, failures, test, options);
        }
        let mut command = RunLine::find_in_paste(&source.text);
        let is_amdgpu = command
            .target
            .triple
            .as_deref()
            .is_none_or(|triple| Arch::of_triple(triple) != Some(Arch::AArch64));
        if let Some((name, _)) = command
            .target
            .cpu
            .take_if(|(name, _)| is_amdgpu && Cpu::named(name).is_none())
        {
            diagnostics.push(Diagnostic::general(format!(
                "the text's command names `{name}`, which is no CPU that mirstep knows"
            )));
        }
        let clue = version::of_paste(&source.name, &source.text);
        let mut request = Request::new(command.clone(), clue, options);

        let mut found = scan(&source.text);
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
        // What follows a FileCheck error is part of it.
        pieces.retain(|piece| {
            piece.form != Form::Assembly
                || failures.first().is_none_or(|first| piece.line < first.line)
        });
        pieces.extend(found.passages.iter().map(|passage| passage.piece.clone()));
        pieces.extend(
            failures
                .iter()
                .map(|failure| Piece::new(failure.line, Form::CheckFailure)),
        );
        pieces.sort_by_key(|piece| piece.line);
        let mut contents = Contents {
            pieces,
            origins: paste.origins,
            complaints: found.complaints,
            failures,
            compile_error: None,
        };

        if let Some(ir) = paste
            .module
            .functions
            .is_empty()
            .then(|| form::fenced_ir(&source.text))
            .flatten()
        {
            // Left to itself, llc would compile for the machine that it runs on.
            if !ir.contains("target triple") {
                command
                    .target
                    .triple
                    .get_or_insert_with(|| "amdgcn".to_owned());
            }
            match Input::from_ir(Ir::of_text(Source::new(&source.name, ir), command), options) {
                Ok(input) => return Ok(Input { contents, ..input }),
                Err(error) => contents.compile_error = Some(format!("{error:#}")),
            }
        }
        diagnostics.extend(paste.warnings);
        let late = paste
            .module
            .functions
            .iter()
            .filter_map(|function| late_warning(function, &contents));
        diagnostics.extend(late.collect::<Vec<_>>());
        request.target = paste.target;
        let input = Input::new(source, paste.module, diagnostics, request, options)?;
        Ok(Input { contents, ..input })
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
        let flags = if failure.command.is_some() {
            failure.flags.clone()
        } else {
            RunLine::find(&text)
        };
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
        if let Some(name) = failure
            .function_in(&text, &names)
            .filter(|_| options.function.is_none())
            .map(str::to_owned)
        {
            input.keep_only(&name)?;
        }
        input.contents.pieces = failures
            .iter()
            .map(|failure| Piece::new(failure.line, Form::CheckFailure))
            .collect();
        input.contents.failures = failures;
        Ok(input)
    }

    /// Whether a report would have anything to say.
    pub(super) fn check_usable(&self) -> Result<()> {
        let Contents {
            pieces,
            complaints,
            failures,
            compile_error,
            ..
        } = &self.contents;
        let has_mir = !self.module.functions.is_empty()
            || pieces.iter().any(|piece| piece.form == Form::Dump);
        match compile_error {
            _ if has_mir || !complaints.is_empty() || !failures.is_empty() => Ok(()),
            Some(error) => bail!("{error}"),
            None if self.ir.is_none() && self.source.text.trim().is_empty() => {
                bail!("{} is empty", self.source.name)
            }
            None => bail!(
                "{} holds no machine function, nor anything else to read. mirstep looked for {LOOKED_FOR}",
                self.source.name
            ),
        }
    }

    pub(super) fn if_runnable(self) -> Result<Input> {
        let name = &self.source.name;
        let contents = &self.contents;
        if !self.module.functions.is_empty() {
            Ok(self)
        } else if let Some(failure) = contents.failures.first() {
            let test = &failure.test;
            bail!(
                "{name} is the log of a failure in {test}, and holds no MIR. `mirstep report` sums it up, and \
                 `--test FILE` opens the failing function from your copy of the test"
            )
        } else if let Some(error) = &contents.compile_error {
            bail!("{error}")
        } else {
            bail!(
                "{name} holds no MIR in SSA form, so the pass cannot run on it. `mirstep report` says what to ask for"
            )
        }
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

fn late_warning(function: &Function, contents: &Contents) -> Option<Diagnostic> {
    let piece = &contents.origins.get(&function.name)?.piece;
    let is_late = matches!(piece.stage, Stage::After | Stage::Elsewhere);
    is_late.then(|| {
        Diagnostic::general(format!(
            "the only MIR of {} is the {}. A run on that does not show what the pass did at the time; \
             `mirstep report` says what can be told",
            function.name,
            piece.describe()
        ))
    })
}
