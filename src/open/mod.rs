//! Turns a path or some bytes into functions that are ready to run.

mod build;
mod compiled;
mod compiler;
mod dispatch;
pub mod files;
mod folder;
pub mod guesses;
mod ir;
mod options;
mod other_version;
mod pasted;
mod ranking;
mod reproduce;
mod request;
mod runs;
mod samples;
mod select;
mod source_files;

pub use build::{Build, Producer, builds_in};
pub use compiled::Compilation;
pub use dispatch::triton_dispatch;
pub use files::write_whole;
pub use folder::{check_writable, write_folder};
pub use options::{Foresight, Options};
pub use ranking::Ranked;
pub use reproduce::{Likeness, Settled};
pub use runs::make_loadable;
#[cfg(test)]
pub use samples::SAMPLES;
pub use samples::Sample;
pub use source_files::{SourceFile, SourceFiles};

use crate::analysis::{answers_to, readable_name};
use crate::compile::{Code, Recipe};
use crate::input::codegen::Codegen;
use crate::input::{RunLine, Source, form, guess, ir_text, version};
use crate::mir::target::{Arch, Cpu, Feature, Llvm, Provenance, VersionSource};
use crate::mir::{self, Diagnostic, Function, Module, Parsed, TargetRequest};
use crate::passes::fix_sgpr_copies::{LONGEST_CHAINS, has_too_long_chains};
use crate::passes::{PASSES, Pass, Settings};
use crate::pipeline::assembly::Assembly;
use crate::toolchain::{Compiler, Flags, Vendor};
use annotate_snippets::Level;
use anyhow::{Context, Result, bail, ensure};
use build::only_build_in;
use files::Content;
use ir::Ir;
use pasted::Contents;
pub use pasted::NoDefinition;
use request::Request;
use rustc_hash::FxHashMap;
pub use select::Unselected;
use std::path::Path;

const MOST_WARNINGS: usize = 20;

#[derive(Clone)]
pub struct Input {
    /// The text that was read. For LLVM IR, this is llc's output.
    pub source: Source,
    /// The LLVM IR that it was compiled from, if it was.
    pub ir: Option<Code>,
    pub module: Module,
    /// Ready to print.
    pub warnings: Vec<String>,
    /// The messages of those that a note lists among its assumptions.
    pub remarks: Vec<String>,
    pub target: TargetRequest,
    pub settings: Settings,
    /// The flags that steer code generation.
    pub codegen: Codegen,
    /// `None` unless the input was LLVM IR.
    pub compilation: Option<Compilation>,
    /// The IR module from before `--function` cut it down.
    pub whole_preamble: Option<String>,
    /// The functions that `--function` left out, and that the chosen ones call.
    pub callees: Vec<Function>,
    /// Otherwise each function chooses its own.
    pub asked_pass: Option<&'static Pass>,
    pub contents: Contents,
    /// The file and the options, as arguments for another command.
    pub reopening: Vec<String>,
}

impl Input {
    /// Fails unless there is a function to run.
    pub fn open(path: &Path, options: &Options) -> Result<Input> {
        Input::open_for_report(path, options)?.if_runnable()
    }

    /// Also accepts a text that has something to report on but no function, such as a lit log.
    pub fn open_for_report(path: &Path, options: &Options) -> Result<Input> {
        options.toolbox().distrust(path);
        let build = if path.is_dir() {
            Some(only_build_in(path, options.function.as_deref())?)
        } else {
            Build::around(path)
        };
        if let Some(build) = &build {
            build.distrust(options.toolbox());
        }
        let reopening = options.to_reopen(path);
        let path = build.as_ref().map_or(path, |build| &build.ir).to_owned();
        let input = Input::read(&name_of(&path), Content::at(&path)?, build, options)?;
        Ok(Input { reopening, ..input })
    }

    pub fn from_bytes(name: &str, bytes: &[u8], options: &Options) -> Result<Input> {
        Input::from_bytes_for_report(name, bytes, options)?.if_runnable()
    }

    pub fn from_bytes_for_report(name: &str, bytes: &[u8], options: &Options) -> Result<Input> {
        let content = Content::of(bytes, bytes.len() as u64)?;
        Input::read(name, content, None, options)
    }

    fn read(
        name: &str,
        content: Content,
        build: Option<Build>,
        options: &Options,
    ) -> Result<Input> {
        let ir = |bytes: Vec<u8>, build: Option<Build>| Ir {
            name: name.to_owned(),
            code: bytes.as_slice().into(),
            command: build
                .as_ref()
                .map(|build| build.command.clone())
                .unwrap_or_default(),
            build,
            named_version: None,
            optimiser: None,
        };
        let mut input = match content {
            Content::Bitcode(bytes) => Input::from_ir(ir(bytes, build), options)?,
            Content::Text(text) if build.is_some() => {
                Input::from_ir(ir(text.into_bytes(), build), options)?
            }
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
        if let Some(wanted) = &options.function
            && !input.function_names().is_empty()
        {
            input.keep_only(wanted)?;
        }
        for function in &input.module.functions {
            ensure!(
                !has_too_long_chains(function),
                "in {}, the chains of the VGPR-to-SGPR copies add up to more than the limit of {} million instructions",
                function.name,
                LONGEST_CHAINS / 1_000_000
            );
        }
        Ok(input)
    }

    fn from_text(source: Source, options: &Options) -> Result<Input> {
        let name = &source.name;
        let text = &source.text;
        ensure!(
            !form::is_late_triton_mir(text),
            "{name} is from TRITON_DUMP_MIR, which stops just before scheduling, long after this pass. Open the \
             kernel's folder in Triton's cache instead: `mirstep ~/.triton/cache`"
        );
        if !name.ends_with(".ll") && form::may_be_mir_file(name, text) {
            let clue = version::of_mir_file(text);
            let mut request = Request::new(RunLine::find(text), clue, options);
            if options.march.is_some()
                && request.target.triple.is_none()
                && form::triple_in(text).is_none()
            {
                request.target.triple.clone_from(&options.march);
            }
            match parse_file(text, &mut request.target) {
                Ok(Parsed { module, warnings }) if !module.functions.is_empty() => {
                    return Input::new(source, module, warnings, request, options);
                }
                Err(error) => {
                    if let Some(restyled) = restyled(&source)
                        && let Ok(Parsed { module, warnings }) =
                            parse_file(&restyled.text, &mut request.target)
                        && !module.functions.is_empty()
                    {
                        return Input::new(restyled, module, warnings, request, options);
                    }
                    if !form::shows_pasting(name, text) {
                        return Err(source.error(&error));
                    }
                }
                Ok(_) => {}
            }
        } else if form::is_ir(name, text) {
            return Input::from_ir_text(source, options);
        }
        Input::from_paste(source, options)
    }

    fn new(
        source: Source,
        mut module: Module,
        parser_warnings: Vec<Diagnostic>,
        request: Request,
        options: &Options,
    ) -> Result<Input> {
        for Function { subtarget, .. } in &mut module.functions {
            subtarget.version_source = match request.target.llvm {
                Some(asked) if asked != subtarget.llvm => VersionSource::OnlyOneForTarget,
                _ => request.version_source.clone(),
            };
        }
        let mut diagnostics = Vec::from_iter(source.lost_character());
        diagnostics.extend(unknown_features(&module, options));
        diagnostics.extend(request.unknown_version());
        diagnostics.extend(request.warnings);
        diagnostics.extend(Diagnostic::merge_unknown(parser_warnings));
        if diagnostics.len() > MOST_WARNINGS {
            let rest = diagnostics.split_off(MOST_WARNINGS).len();
            diagnostics.push(Diagnostic::general(format!(
                "{rest} more warnings are not shown"
            )));
        }
        let remarks = diagnostics.iter().map(|own| own.message.clone()).collect();
        diagnostics.extend(
            request
                .departures
                .into_iter()
                .take(MOST_WARNINGS)
                .map(Diagnostic::general),
        );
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
            remarks,
            target: request.target,
            settings: request.settings,
            codegen: request.codegen,
            compilation: None,
            whole_preamble: None,
            callees: Vec::new(),
            asked_pass,
            contents: Contents::default(),
            reopening: Vec::new(),
        })
    }

    pub fn keep_only(&mut self, wanted: &str) -> Result<()> {
        let chosen = functions_named(wanted, &self.function_names(), &self.source.name)?;
        self.keep(&chosen);
        if let ([], [(name, failure), ..]) = (&*self.module.functions, self.left_out()) {
            self.contents.compile_error =
                Some(format!("{name} does not get as far as the pass: {failure}"));
        }
        Ok(())
    }

    pub fn keep(&mut self, chosen: &[String]) {
        if let Some(compilation) = &mut self.compilation {
            compilation
                .left_out
                .retain(|(name, _)| chosen.contains(name));
        }
        let functions = &mut self.module.functions;
        let (kept, mut others): (Vec<_>, Vec<_>) = functions
            .drain(..)
            .partition(|function| chosen.contains(&function.name));
        others.append(&mut self.callees);
        self.callees = mir::callees_among(&kept, &others)
            .into_iter()
            .cloned()
            .collect();
        *functions = kept;
        // llc crashes on a function that the IR defines and the MIR leaves out.
        let kept: Vec<_> = functions
            .iter()
            .map(|function| function.name.as_str())
            .collect();
        let alone = ir_text::with_only(&self.module.preamble, &kept);
        self.whole_preamble
            .get_or_insert(std::mem::replace(&mut self.module.preamble, alone));
    }

    /// What makes llc assume the same target as mirstep did.
    pub fn llc_flags(&self) -> Flags {
        let mut target = self.target.clone();
        let subtargets = || {
            self.module
                .functions
                .iter()
                .map(|function| &function.subtarget)
        };
        if let Some(first) = subtargets().next() {
            target.triple = Some(first.triple.clone());
            // llc takes some limits, such as the occupancy, from -mcpu alone.
            let is_common = subtargets().all(|other| other.cpu == first.cpu);
            let is_own = first.provenance == Provenance::Attribute;
            if let Some(cpu) = first.cpu.filter(|_| is_common && is_own) {
                target.cpu = Some((cpu.name().to_owned(), first.provenance));
            }
        }
        Flags::new(&target, self.settings.is_unoptimised)
    }

    /// What makes llc generate the code that the input's own command or build asks for.
    pub fn compile_flags(&self) -> Flags {
        self.llc_flags().and(&self.codegen.words())
    }

    /// The version that the pass is run as.
    pub fn llvm(&self) -> Llvm {
        match self.module.functions.first() {
            Some(function) => function.subtarget.llvm,
            None => self.target.llvm.unwrap_or(Llvm::DEFAULT),
        }
    }

    pub fn build(&self) -> Option<&Build> {
        self.compilation.as_ref()?.build.as_ref()
    }

    /// The assembly that came with the build, unless an option asks for other code.
    pub fn shipped(&self) -> Option<&str> {
        self.compilation.as_ref()?.shipped.as_deref()
    }

    /// Each function in the assembly of one of its compiles.
    pub fn read_assembly(&self, text: &str) -> FxHashMap<String, Assembly> {
        let mut all = Assembly::of_every_function(text);
        // Apple's assembly does not mark its functions, and a private function's symbol is local.
        let may_hide_some = all.is_empty() || all.keys().any(|name| name.starts_with(".L"));
        for function in &self.module.functions {
            if may_hide_some
                && !all.contains_key(&function.name)
                && let Some(assembly) = Assembly::of_function(text, &function.name)
            {
                all.insert(function.name.clone(), assembly);
            }
        }
        if let Some(build) = self.build() {
            for assembly in all.values_mut() {
                assembly.launch_with(triton_dispatch(&build.options));
            }
        }
        all
    }

    /// How its IR is compiled to assembly.
    pub fn recipe(&self) -> Option<&Recipe> {
        Some(&self.compilation.as_ref()?.recipe)
    }

    pub fn producer(&self) -> Producer {
        let compilation = self.compilation.as_ref();
        compilation.map_or(Producer::Unknown, |compilation| {
            compilation.producer.clone()
        })
    }

    /// The compiler that made its MIR, or else the best one for its version.
    pub fn find_llc(&self, options: &Options) -> Result<Compiler> {
        match self.recipe() {
            Some(recipe) => Ok(recipe.compiler.clone()),
            None => options.find_llc_for(self.llvm()),
        }
    }

    /// For a command that works without llc. It is still an error to name one that is not there.
    pub fn llc_if_any(&self, options: &Options) -> Result<Option<Compiler>> {
        match self.find_llc(options) {
            Err(_) if options.llc.is_none() => Ok(None),
            found => found.map(Some),
        }
    }

    /// One for each version, the oldest first, with the input's own in its place.
    pub fn installed_compilers(&self, options: &Options) -> Vec<Compiler> {
        let mut all = Vec::from_iter(self.find_llc(options).ok());
        all.extend(options.toolbox().installed(&Vendor::Other));
        all.sort_by_key(Compiler::major);
        all.dedup_by_key(|llc| llc.major());
        all
    }
}

/// The symbols that `--function` stands for.
fn functions_named(wanted: &str, symbols: &[&str], file: &str) -> Result<Vec<String>> {
    if symbols.contains(&wanted) {
        return Ok(vec![wanted.to_owned()]);
    }
    let answering = symbols.iter().filter(|symbol| answers_to(symbol, wanted));
    let chosen: Vec<_> = answering.map(|&symbol| symbol.to_owned()).collect();
    if chosen.is_empty() {
        let mut names: Vec<_> = symbols.iter().map(|symbol| readable_name(symbol)).collect();
        names.sort_by_cached_key(|name| strsim::levenshtein(name, wanted));
        names.truncate(8);
        bail!(
            "{file} has no function `{wanted}`; the nearest are {}",
            names.join(", ")
        );
    }
    Ok(chosen)
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    if path == Path::new("-") {
        "<stdin>".into()
    } else {
        path.to_string_lossy()
    }
}

/// Its lines are no longer the file's, so it gets another name.
fn restyled(source: &Source) -> Option<Source> {
    let name = format!("{} (in llc's style)", source.name);
    Some(Source::new(&name, mir::in_llc_style(&source.text)?))
}

/// A file that names no triple is taken for AMDGPU, unless that goes badly and its opcodes say otherwise.
fn parse_file(text: &str, target: &mut TargetRequest) -> Result<Parsed, Diagnostic> {
    let mut parsed = mir::parse(text, target);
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
            parsed = mir::parse(text, target);
        }
    }
    parsed
}

fn unknown_features(module: &Module, options: &Options) -> Vec<Diagnostic> {
    let Some(subtarget) = module.functions.first().map(|function| &function.subtarget) else {
        return Vec::new();
    };
    let requests = options.mattr.iter().flat_map(|list| list.split(','));
    let unknown = requests.filter(|request| {
        !request.is_empty()
            && Feature::requested_by(subtarget.arch, subtarget.llvm, request).is_none()
    });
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
