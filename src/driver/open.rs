//! Turns a path or some bytes into functions that are ready to run.

use super::Options;
use super::files::read_whole;
use crate::input::{RunLine, Source};
use crate::llc::Flags;
use crate::mir::target::{Arch, Provenance};
use crate::mir::{self, Diagnostic, Module, TargetRequest};
use crate::passes::{PASSES, Pass, Settings};
use annotate_snippets::Level;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::path::Path;

const MOST_WARNINGS: usize = 20;
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

pub struct Input {
    /// The MIR that was parsed. For LLVM IR, this is llc's output.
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
}

impl Input {
    pub fn open(path: &Path, options: &Options) -> Result<Input> {
        let name = if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() };
        Input::from_bytes(&name, read_whole(path)?, options)
    }

    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &Options) -> Result<Input> {
        let asked_pass = options.pass.as_deref().map(pass_named).transpose()?;
        let is_bitcode = bytes.starts_with(BITCODE_MAGIC);
        let mut source = Source::new(name, if is_bitcode { &[] } else { &bytes });
        let mut ir = (is_bitcode || name.ends_with(".bc")).then_some(bytes);
        ir = ir.or_else(|| name.ends_with(".ll").then(|| source.text.clone().into_bytes()));
        let (target, settings) = settle_target(RunLine::find(&source.text), options);

        let mut diagnostics = Vec::new();
        if let Some(ir) = &ir {
            let context = || format!("{name} is LLVM IR, which llc must first compile to MIR");
            let llc = options.find_llc().with_context(context)?;
            diagnostics.extend(llc.version_caution().map(Diagnostic::general));
            let flags = Flags::new(&target, settings.is_unoptimised);
            let triple =
                target.triple.as_deref().or_else(|| source.text.split("target triple = \"").nth(1)?.split('"').next());
            let pass = asked_pass.or_else(|| Pass::for_ir(Arch::of_triple(triple?)?)).unwrap_or(PASSES[0]);
            let mir = llc.compile_up_to(pass.name, &flags.0, ir).with_context(context)?;
            source = Source::new(&format!("{name} (as MIR)"), mir.as_bytes());
        }

        let parsed = mir::parse(&source.text, &target)
            .map_err(|error| anyhow!(source.render(Level::ERROR.no_name(), &error)))?;
        diagnostics.extend(parsed.warnings);
        if diagnostics.len() > MOST_WARNINGS {
            let rest = diagnostics.split_off(MOST_WARNINGS).len();
            diagnostics.push(Diagnostic::general(format!("{rest} more warnings are not shown")));
        }
        let warnings = diagnostics.iter().map(|warning| source.render(Level::WARNING, warning)).collect();
        let mut input = Input { source, ir, module: parsed.module, warnings, target, settings, asked_pass };
        ensure!(
            !input.module.functions.is_empty(),
            "{name} holds no machine function: there is no `name:` with a `body:`"
        );
        if let Some(wanted) = &options.function {
            input.keep_only(wanted)?;
        }
        Ok(input)
    }

    fn keep_only(&mut self, wanted: &str) -> Result<()> {
        let functions = &mut self.module.functions;
        if !functions.iter().any(|function| function.name == wanted) {
            let mut names: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
            names.sort_by_cached_key(|name| strsim::levenshtein(name, wanted));
            names.truncate(8);
            bail!("{} has no function `{wanted}`; the nearest are {}", self.source.name, names.join(", "));
        }
        functions.retain(|function| function.name == wanted);
        Ok(())
    }

    /// What makes llc assume the same target as mirstep did.
    pub fn llc_flags(&self) -> Flags {
        let triple = self.module.functions.first().map(|function| function.subtarget.triple.clone());
        Flags::new(&TargetRequest { triple, ..self.target.clone() }, self.settings.is_unoptimised)
    }
}

fn pass_named(name: &str) -> Result<&'static Pass> {
    Pass::named(name)
        .with_context(|| format!("unknown pass `{name}`; mirstep has {}", PASSES.map(|pass| pass.name).join(", ")))
}

/// Each option replaces its counterpart in the RUN line.
fn settle_target(run_line: RunLine, options: &Options) -> (TargetRequest, Settings) {
    let asked = TargetRequest {
        triple: options.mtriple.clone(),
        cpu: options.mcpu.clone().map(|name| (name, Provenance::CommandLine)),
        features: (!options.mattr.is_empty()).then(|| options.mattr.join(",")),
    };
    // Whoever names a target is writing their own llc command, so the RUN line's level is not theirs.
    let is_unoptimised =
        options.level.map_or(run_line.is_unoptimised && asked == TargetRequest::default(), |level| level == 0);
    let target = TargetRequest {
        triple: asked.triple.or(run_line.target.triple),
        cpu: asked.cpu.or(run_line.target.cpu),
        features: asked.features.or(run_line.target.features),
    };
    (target, Settings { is_unoptimised, flips: options.flips.clone(), evidence_for: None })
}
