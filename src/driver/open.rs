//! Turns a path or some bytes into functions that are ready to run.

mod pasted;

use super::Options;
use super::files::Content;
use crate::input::{RunLine, Source, form, guess};
use crate::llc::Flags;
use crate::mir::target::{Arch, Cpu, Feature, Provenance};
use crate::mir::{self, Diagnostic, Module, Parsed, TargetRequest};
use crate::passes::{PASSES, Pass, Settings};
use annotate_snippets::Level;
use anyhow::{Context, Result, bail, ensure};
use pasted::Contents;
use std::path::Path;

const MOST_WARNINGS: usize = 20;

#[derive(Clone)]
pub struct Input {
    /// The text that was read. For LLVM IR, this is llc's output.
    pub source: Source,
    /// The LLVM IR that it was compiled from, if it was.
    pub ir: Option<Vec<u8>>,
    pub module: Module,
    /// Ready to print.
    pub warnings: Vec<String>,
    pub target: TargetRequest,
    pub settings: Settings,
    /// Otherwise each function chooses its own.
    pub(super) asked_pass: Option<&'static Pass>,
    pub(super) contents: Contents,
}

impl Input {
    /// Fails unless there is a function to run.
    pub fn open(path: &Path, options: &Options) -> Result<Input> {
        Input::open_for_report(path, options)?.if_runnable()
    }

    /// Also accepts a text that has something to report on but no function, such as a lit log.
    pub fn open_for_report(path: &Path, options: &Options) -> Result<Input> {
        Input::read(&name_of(path), Content::at(path)?, options)
    }

    pub fn from_bytes(name: &str, bytes: &[u8], options: &Options) -> Result<Input> {
        Input::read(name, Content::of(bytes, bytes.len() as u64)?, options)?.if_runnable()
    }

    fn read(name: &str, content: Content, options: &Options) -> Result<Input> {
        let mut input = match content {
            Content::Bitcode(bytes) => Input::from_ir(
                Source::new(name, String::new()),
                Some(bytes),
                RunLine::default(),
                options,
            )?,
            Content::Text(text) => {
                let source = Source::new(name, text);
                ensure!(
                    u32::try_from(source.text.len()).is_ok(),
                    "{name} is over 4 GiB once its tabs are expanded"
                );
                Input::from_text(source, options)?
            }
        };
        ensure!(
            options.test.is_none() || !input.contents.failures.is_empty(),
            "--test goes with the log of a failed test, and {name} is not one"
        );
        input.check_usable()?;
        if let Some(wanted) = options
            .function
            .as_ref()
            .filter(|_| !input.module.functions.is_empty())
        {
            input.keep_only(wanted)?;
        }
        Ok(input)
    }

    fn from_text(source: Source, options: &Options) -> Result<Input> {
        let (name, text) = (&source.name, &source.text);
        if !name.ends_with(".ll") && form::may_be_mir_file(name, text) {
            let (target, settings) = settle_target(RunLine::find(text), options);
            match parse_file(text, target) {
                Ok((parsed, target)) if !parsed.module.functions.is_empty() => {
                    return Input::new(
                        source,
                        parsed.module,
                        parsed.warnings,
                        (target, settings),
                        options,
                    );
                }
                Err(error) if !form::shows_pasting(name, text) => return Err(source.error(&error)),
                _ => {}
            }
        } else if form::is_ir(name, text) {
            let run_line = RunLine::find(text);
            return Input::from_ir(source, None, run_line, options);
        }
        Input::from_paste(source, options)
    }

    fn from_ir(
        source: Source,
        bitcode: Option<Vec<u8>>,
        run_line: RunLine,
        options: &Options,
    ) -> Result<Input> {
        let (name, (target, settings)) = (&source.name, settle_target(run_line, options));
        let context = || format!("{name} is LLVM IR, which llc must first compile to MIR");
        let llc = options.find_llc().with_context(context)?;
        let flags = Flags::new(&target, settings.is_unoptimised);
        let triple = target
            .triple
            .as_deref()
            .or_else(|| form::triple_in(&source.text));
        let asked_pass = options.pass.as_deref().map(pass_named).transpose()?;
        let pass = asked_pass
            .or_else(|| Pass::for_ir(Arch::of_triple(triple?)?))
            .unwrap_or(PASSES[0]);
        let ir = bitcode.unwrap_or_else(|| source.text.clone().into_bytes());
        let mir = llc
            .compile_up_to(pass.name, &flags, &ir)
            .with_context(context)?;

        let source = Source::new(&format!("{name} (as MIR)"), mir);
        let parsed = mir::parse(&source.text, &target).map_err(|error| source.error(&error))?;
        let diagnostics = llc
            .version_caution()
            .map(Diagnostic::general)
            .into_iter()
            .chain(parsed.warnings)
            .collect();
        Ok(Input {
            ir: Some(ir),
            ..Input::new(
                source,
                parsed.module,
                diagnostics,
                (target, settings),
                options,
            )?
        })
    }

    fn new(
        source: Source,
        module: Module,
        mut diagnostics: Vec<Diagnostic>,
        (target, settings): (TargetRequest, Settings),
        options: &Options,
    ) -> Result<Input> {
        diagnostics.splice(
            ..0,
            source
                .lost_character()
                .into_iter()
                .chain(unknown_features(&module, options)),
        );
        if diagnostics.len() > MOST_WARNINGS {
            let rest = diagnostics.split_off(MOST_WARNINGS).len();
            diagnostics.push(Diagnostic::general(format!(
                "{rest} more warnings are not shown"
            )));
        }
        let warnings = diagnostics
            .iter()
            .map(|warning| source.render(Level::WARNING, warning))
            .collect();
        let asked_pass = options.pass.as_deref().map(pass_named).transpose()?;
        Ok(Input {
            source,
            ir: None,
            module,
            warnings,
            target,
            settings,
            asked_pass,
            contents: Contents::default(),
        })
    }

    fn keep_only(&mut self, wanted: &str) -> Result<()> {
        let functions = &mut self.module.functions;
        if !functions.iter().any(|function| function.name == wanted) {
            let mut names: Vec<_> = functions
                .iter()
                .map(|function| function.name.as_str())
                .collect();
            names.sort_by_cached_key(|name| strsim::levenshtein(name, wanted));
            names.truncate(8);
            bail!(
                "{} has no function `{wanted}`; the nearest are {}",
                self.source.name,
                names.join(", ")
            );
        }
        functions.retain(|function| function.name == wanted);
        Ok(())
    }

    /// What makes llc assume the same target as mirstep did.
    pub fn llc_flags(&self) -> Flags {
        let triple = self
            .module
            .functions
            .first()
            .map(|function| function.subtarget.triple.clone());
        Flags::new(
            &TargetRequest {
                triple,
                ..self.target.clone()
            },
            self.settings.is_unoptimised,
        )
    }
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    if path == Path::new("-") {
        "<stdin>".into()
    } else {
        path.to_string_lossy()
    }
}

/// A file that names no triple is taken for AMDGPU, unless that goes badly and its opcodes say otherwise.
fn parse_file(
    text: &str,
    mut target: TargetRequest,
) -> Result<(Parsed, TargetRequest), Diagnostic> {
    let mut parsed = mir::parse(text, &target);
    let went_badly = !parsed
        .as_ref()
        .is_ok_and(|parsed| parsed.warnings.is_empty());
    if went_badly && target.triple.is_none() && !text.contains("target triple") {
        let is_named = target
            .cpu
            .as_ref()
            .is_some_and(|(name, _)| Cpu::named(name).is_some());
        if !is_named && guess::arch(text.lines().map(str::trim))? == Arch::AArch64 {
            target.triple = Some("aarch64".to_owned());
            parsed = mir::parse(text, &target);
        }
    }
    Ok((parsed?, target))
}

fn unknown_features(module: &Module, options: &Options) -> Vec<Diagnostic> {
    let Some(arch) = module
        .functions
        .first()
        .map(|function| function.subtarget.arch)
    else {
        return Vec::new();
    };
    let requests = options.mattr.iter().flat_map(|list| list.split(','));
    let unknown = requests
        .filter(|request| !request.is_empty() && Feature::requested_by(arch, request).is_none());
    unknown
        .map(|request| {
            Diagnostic::general(format!(
                "--mattr: the target has no feature `{request}`, so it is ignored"
            ))
        })
        .collect()
}

fn pass_named(name: &str) -> Result<&'static Pass> {
    Pass::named(name).with_context(|| {
        format!(
            "unknown pass `{name}`; mirstep has {}",
            PASSES.map(|pass| pass.name).join(", ")
        )
    })
}

/// Each option replaces its counterpart in the RUN line.
fn settle_target(run_line: RunLine, options: &Options) -> (TargetRequest, Settings) {
    let asked = TargetRequest {
        triple: options.mtriple.clone(),
        cpu: options
            .mcpu
            .clone()
            .map(|name| (name, Provenance::CommandLine)),
        features: (!options.mattr.is_empty()).then(|| options.mattr.join(",")),
        llvm: None,
    };
    // Whoever names a target is writing their own llc command, so the RUN line's level is not theirs.
    let is_unoptimised = options.level.map_or(
        run_line.is_unoptimised && asked == TargetRequest::default(),
        |level| level == 0,
    );
    let target = TargetRequest {
        triple: asked.triple.or(run_line.target.triple),
        cpu: asked.cpu.or(run_line.target.cpu),
        features: asked.features.or(run_line.target.features),
        llvm: options.llvm.or(run_line.target.llvm),
    };
    (
        target,
        Settings {
            is_unoptimised,
            flips: options.flips.clone(),
            evidence_for: None,
        },
    )
}
