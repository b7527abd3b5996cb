//! Opens LLVM IR, alone or in a build, by having the matching compiler select its instructions.

use super::build::{Build, Producer};
use super::reproduce::{Likeness, Reproducer, Settled};
use super::select::{Selected, Selector};
use super::{Foresight, Input, Ir, Options, Request, compiler, functions_named, pass_named};
use crate::compile::{Code, Edit, Recipe, Session, Stop};
use crate::input::{RunLine, Source, ir_text};
use crate::mir;
use crate::mir::target::{Arch, Llvm, Provenance, VersionSource};
use crate::passes::{PASSES, Pass};
use crate::pipeline::assembly::function_names;
use crate::toolchain::{Compiler, Failure};
use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// With more functions than this, `--function` has the compiler leave the others out. That can change where LDS lies.
const MOST_COMPILED_NEEDLESSLY: usize = 8;

/// How an input's MIR was made from IR, so that it can be done again with one thing changed.
#[derive(Clone)]
pub struct Compilation {
    /// From the IR to assembly.
    pub recipe: Recipe,
    /// The run of `opt` that gave that IR, if one did.
    pub optimiser: Option<Recipe>,
    pub settled: Settled,
    pub producer: Producer,
    pub build: Option<Build>,
    /// The build's own assembly, unless an option asks for other code.
    pub shipped: Option<Arc<str>>,
    /// The functions on which the compiler fails before the pass.
    pub left_out: Vec<(String, Failure)>,
    /// The IR with those functions in it.
    pub whole_ir: Code,
    /// The pass that it was compiled up to.
    pub pass: &'static str,
    pub version_source: VersionSource,
}

/// IR on its way to the pass.
struct Opening<'a> {
    ir: Ir,
    request: Request,
    compiler: Compiler,
    pass: &'static str,
    shipped: Option<Arc<str>>,
    settled: Settled,
    options: &'a Options,
    session: Session,
}

impl Input {
    pub fn from_ir(ir: Ir, options: &Options) -> Result<Input> {
        let name = ir.name.clone();
        let context = || format!("{name} is LLVM IR, which llc must first compile to MIR");
        let mut opening = Opening::of(ir, options).with_context(context)?;
        opening.settle_how_it_was_built().with_context(context)?;
        opening.cut_down()?;
        let whole_ir = opening.ir.code.clone();
        let mut selected = opening.select().with_context(context)?;
        let total_failure = selected.total_failure.take();
        let mut input = opening.into_input(selected, whole_ir)?;
        // A report has much to say of that.
        input.contents.compile_error = total_failure.map(|why| format!("{}: {why}", context()));
        Ok(input)
    }

    /// The same functions, selected by another recipe: with another flag, attribute or compiler.
    pub fn compiled_by(&self, recipe: &Recipe, options: &Options) -> Result<Input> {
        let session = options.session();
        let first = self.module.functions.first();
        let pass = match (first, &self.compilation) {
            (None, Some(compilation)) => compilation.pass,
            _ => self.pass_for(first.context("there is no function")?)?.name,
        };
        let mut request = Request::new(RunLine::default(), None, &Options::default());
        request.target = self.target.clone();
        request.settings = self.settings.clone();
        request.settings.flips.clear();
        request.version_source = first
            .map(|own| own.subtarget.version_source.clone())
            .unwrap_or_default();
        if let Some(major) = recipe.compiler.major()
            && self
                .recipe()
                .is_none_or(|own| own.compiler != recipe.compiler)
        {
            request.target.llvm = Some(Llvm::nearest(major));
            request.version_source =
                VersionSource::Evidence(format!("from {}", recipe.compiler.name()));
        }
        let target_flags = self.llc_flags();
        for flag in recipe
            .flags
            .0
            .iter()
            .filter(|flag| !target_flags.0.contains(flag))
        {
            match flag.strip_prefix("-O").and_then(|level| level.parse().ok()) {
                Some(level) => request.codegen.level = Some(level),
                None if flag.starts_with("-mcpu") || flag.starts_with("-mtriple") => {}
                None => request.codegen.add(flag),
            }
        }
        let name = self.source.name.trim_end_matches(" (as MIR)");
        let mut opening = Opening {
            ir: Ir {
                name: name.to_owned(),
                code: session.edited(recipe)?,
                command: RunLine::default(),
                build: self.build().cloned(),
                named_version: None,
                optimiser: None,
            },
            request,
            compiler: recipe.compiler.clone(),
            pass,
            shipped: None,
            settled: Settled::Stated,
            options,
            session,
        };
        let whole_ir = opening.ir.code.clone();
        let selected = opening.select()?;
        if let Some(failure) = selected.total_failure {
            return Err(failure.into());
        }
        let mut other = opening.into_input(selected, whole_ir)?;
        let own: FxHashSet<_> = self.function_names().into_iter().collect();
        let functions = &mut other.module.functions;
        functions.retain(|function| own.contains(function.name.as_str()));
        other.reopening.clone_from(&self.reopening);
        Ok(other)
    }

    /// The version of the compiler that made its MIR, which may not be the one that the pass is run as.
    pub fn major(&self) -> u32 {
        let of_compiler = self.recipe().and_then(|recipe| recipe.compiler.major());
        of_compiler.unwrap_or(self.llvm().number())
    }

    /// The functions on which the compiler fails before the pass.
    pub fn left_out(&self) -> &[(String, Failure)] {
        self.compilation.as_ref().map_or(&[], |own| &own.left_out)
    }

    /// Those that were left out come last.
    pub fn function_names(&self) -> Vec<&str> {
        let selected = self.module.functions.iter().map(|own| own.name.as_str());
        let left_out = self.left_out().iter().map(|(name, _)| name.as_str());
        selected.chain(left_out).collect()
    }
}

impl<'a> Opening<'a> {
    fn of(ir: Ir, options: &'a Options) -> Result<Opening<'a>> {
        let triple = options.mtriple.clone().or(ir.command.target.triple.clone());
        let mut triple = triple.or_else(|| ir.triple());
        if let Some(arch) = &options.march {
            let own = triple.get_or_insert_default();
            own.replace_range(..own.find('-').unwrap_or(own.len()), arch);
        }
        // Left to itself, llc would compile for the machine that it runs on.
        let is_unnamed = triple.is_none();
        triple.get_or_insert_with(|| "amdgcn".to_owned());
        let arch = triple.as_deref().and_then(Arch::of_triple);
        let clue = match arch {
            Some(Arch::AArch64) => None,
            _ => ir.clue(),
        };
        let mut request = Request::new(ir.command.clone(), clue, options);
        request.target.triple = triple;
        if is_unnamed && request.target.cpu.is_none() {
            request.warn(
                "the IR names no target, so amdgcn is assumed; --mtriple and --mcpu say otherwise"
                    .to_owned(),
            );
        }
        for damage in ir.build.iter().flat_map(|build| &build.damage) {
            request.warn(damage.clone());
        }
        let asked_pass = options.pass.as_deref().map(pass_named).transpose()?;
        let pass = asked_pass.or_else(|| Pass::for_ir(arch?));
        let pass = pass.unwrap_or(PASSES[0]).name;
        let shipped = ir.build.as_ref().and_then(Build::shipped).map(Arc::from);
        Ok(Opening {
            compiler: compiler::choose(&ir, shipped.as_deref(), pass, &mut request, options)?,
            ir,
            request,
            pass,
            shipped,
            settled: Settled::Stated,
            options,
            session: options.session(),
        })
    }

    /// An option may say how the build was made, or ask for other code. Only compiling tells which.
    fn settle_how_it_was_built(&mut self) -> Result<(), Failure> {
        let Some(build) = &self.ir.build else {
            return Ok(());
        };
        let options = self.options;
        let own_cpu = build.command.target.cpu.as_ref().map(|(name, _)| name);
        let is_other_target = !options.mattr.is_empty()
            || options
                .mcpu
                .as_ref()
                .is_some_and(|cpu| Some(cpu) != own_cpu)
            || options
                .llvm
                .is_some_and(|llvm| Some(llvm.number()) != build.major());
        let has_options = !options.llc_flags.is_empty() || options.level.is_some();
        if build.is_recorded {
            let is_other_level =
                options.level.is_some() && options.level != build.command.codegen.level;
            if is_other_target || is_other_level || !options.llc_flags.is_empty() {
                self.shipped = None;
            }
            return Ok(());
        }

        let mut as_built = self.request.clone();
        as_built.codegen = build.command.codegen.clone();
        let reproducer = Reproducer {
            session: &self.session,
            compiler: &self.compiler,
            pass: self.pass,
            ir: &self.ir,
            shipped: self.shipped.as_deref().filter(|_| !is_other_target),
        };
        let (found, mut settled) = reproducer.find(&as_built);
        let way = found.at(options.level.unwrap_or(found.level));
        let mut is_altered = is_other_target;
        if has_options && reproducer.reproduces(&way, &self.request) {
            settled = Settled::Reproduced;
        } else if has_options {
            is_altered |= settled == Settled::Reproduced || !options.llc_flags.is_empty();
        }
        let is_triton = matches!(build.producer, Producer::Triton(_));
        if settled == Settled::Assumed && (options.level.is_some() || is_triton) {
            settled = Settled::Stated;
        }
        if build.producer == Producer::Clang && !self.compiler.has_opt() {
            self.request.warn(format!(
                "there is no opt beside {}, so this IR is not optimised as clang would; name an llc that has one with --llc",
                self.compiler.name()
            ));
        }
        if settled == Settled::Assumed {
            self.request.warn(format!(
                "the build does not record its level, so -O{} is assumed; -O and --llc-flag say otherwise",
                way.level
            ));
        }
        self.ir = reproducer.follow(&way, &mut self.request)?;
        self.settled = settled;
        if is_altered {
            self.shipped = None;
        }
        Ok(())
    }

    /// One function of thousands then takes about as long as it would alone.
    fn cut_down(&mut self) -> Result<()> {
        let Some(wanted) = &self.options.function else {
            return Ok(());
        };
        let Ok(code) = self.session.as_text(&self.ir.code, &self.compiler) else {
            return Ok(());
        };
        let names = ir_text::defined_names(code.text().unwrap_or_default());
        if names.len() > MOST_COMPILED_NEEDLESSLY {
            let chosen = functions_named(wanted, &names, &self.ir.name)?;
            self.ir.code = self
                .session
                .edited(&self.recipe().with_edit(Edit::Only(chosen)))?;
        }
        Ok(())
    }

    fn recipe(&self) -> Recipe {
        self.ir.recipe(&self.compiler, &self.request, self.pass)
    }

    fn select(&mut self) -> Result<Selected> {
        let selector = Selector {
            session: &self.session,
            compiler: &self.compiler,
            pass: self.pass,
        };
        let dumps = Stop::Dumps {
            pass: self.pass,
            function: None,
        };
        let foreseen = match self.options.foresight {
            Foresight::Assembly if self.shipped.is_some() => Some(self.recipe()),
            Foresight::QuietAssembly => Some(self.recipe()),
            Foresight::Dumps if self.options.function.is_none() => Some(self.recipe().until(dumps)),
            _ => None,
        };
        let (ir, request) = (&mut self.ir, &mut self.request);
        let selected = match foreseen {
            Some(recipe) => {
                let compile = || selector.session.run(&recipe);
                rayon::join(|| selector.select(ir, request), compile).0
            }
            None => selector.select(ir, request),
        };
        Ok(selected?)
    }

    fn into_input(mut self, selected: Selected, whole_ir: Code) -> Result<Input> {
        if self.options.foresight == Foresight::Assembly
            && let Some(warning) = self.difference_from_shipped()
        {
            self.request.departures.push(warning);
        }
        let name = format!("{} (as MIR)", self.ir.name);
        let source = Source::new(&name, selected.mir.text.clone());
        let target = &self.request.target;
        let mut parsed = mir::parse(&source.text, target).map_err(|error| source.error(&error))?;
        let functions = &mut parsed.module.functions;
        // The compiler writes the CPU that it was given into each function's attributes.
        if self
            .ir
            .text()
            .is_some_and(|text| !text.contains("\"target-cpu\""))
        {
            let given = target.cpu.as_ref().map(|&(_, provenance)| provenance);
            for function in functions.iter_mut() {
                if function.subtarget.provenance == Provenance::Attribute {
                    function.subtarget.provenance = given.unwrap_or(Provenance::Triple);
                }
            }
        }
        // A library's functions are in the IR whether or not the build kept them.
        let kept: FxHashSet<_> = self
            .shipped
            .iter()
            .flat_map(|text| function_names(text))
            .collect();
        let is_kept = |function: &mir::Function| kept.contains(function.name.as_str());
        if functions.iter().any(is_kept) {
            functions.retain(is_kept);
        }

        let compilation = Compilation {
            recipe: self.recipe(),
            optimiser: self.ir.optimiser.clone(),
            settled: self.settled,
            producer: self.ir.producer(),
            build: self.ir.build,
            shipped: self.shipped,
            left_out: selected.left_out,
            whole_ir,
            pass: self.pass,
            version_source: self.request.version_source.clone(),
        };
        let input = Input::new(
            source,
            parsed.module,
            parsed.warnings,
            self.request,
            self.options,
        )?;
        Ok(Input {
            compilation: Some(compilation),
            ir: Some(self.ir.code),
            ..input
        })
    }

    /// Triton and IREE embed snapshots, which a release with the same number may be far from.
    fn difference_from_shipped(&self) -> Option<String> {
        let shipped = self.shipped.as_deref()?;
        let how = match self.session.run(&self.recipe()) {
            Err(failure) => format!("it does not finish the compile ({failure})"),
            Ok(compiled) => match Likeness::of_each(shipped, &compiled.text).into_iter().min() {
                Some(Likeness::Same) => return None,
                Some(Likeness::SameLoops) => {
                    "its loops have the same opcodes, but the code differs".to_owned()
                }
                Some(Likeness::Different) => "its loops differ".to_owned(),
                None => "the IR and the assembly have no function in common".to_owned(),
            },
        };
        Some(format!(
            "{} does not reproduce this build: {how}. For what your own compiler did, open its dump: `{}`",
            self.compiler.name(),
            self.ir.producer().dump_command(self.pass)
        ))
    }
}
