//! Opens LLVM IR, alone or in a build, by having the matching compiler select its instructions.

use super::{Input, Options, Request, pass_named};
use crate::compile::respell;
use crate::input::version::{self, Clue};
use crate::input::{RunLine, Source, bitcode, form, ir_text};
use crate::mir::target::{Arch, Llvm, Provenance};
use crate::mir::{self, Diagnostic};
use crate::open::build::{Build, Producer};
use crate::passes::{PASSES, Pass};
use crate::pipeline::assembly::{Assembly, function_names};
use crate::toolchain::{Compiler, Failure, Flags, Maker};
use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

/// Finding the function that a compiler fails on takes one run for each.
const MOST_TRIED_ALONE: usize = 200;

/// LLVM IR, and where it is from.
pub struct Ir {
    pub name: String,
    /// Text or bitcode.
    pub bytes: Vec<u8>,
    pub command: RunLine,
    pub build: Option<Build>,
    /// What the text around it says, if it is from a paste.
    pub named_version: Option<Clue>,
}

impl Ir {
    pub fn of_text(source: Source, command: RunLine) -> Ir {
        Ir {
            name: source.name,
            bytes: source.text.as_bytes().to_vec(),
            command,
            build: None,
            named_version: None,
        }
    }

    /// `None` for bitcode.
    fn text(&self) -> Option<&str> {
        str::from_utf8(&self.bytes).ok()
    }

    fn triple(&self) -> Option<String> {
        match self.text() {
            Some(text) => form::triple_in(text).map(str::to_owned).or_else(|| {
                // Left to itself, llc would compile for the machine that it runs on.
                let is_amdgpu = text.contains("amdgpu_") || text.contains("@llvm.amdgcn.");
                is_amdgpu.then(|| "amdgcn".to_owned())
            }),
            None => bitcode::triple(&self.bytes),
        }
    }

    fn clue(&self) -> Option<Clue> {
        let of_build = self.build.as_ref().and_then(|build| build.version.clone());
        let own = || match self.text() {
            Some(text) => version::of_ir(text),
            None => version::of_bitcode(&bitcode::producer(&self.bytes)?),
        };
        // Any compiler reads old IR, so its age says nothing of the back end in question.
        let stated = || own().or(self.named_version.clone());
        of_build.or_else(|| stated().filter(|clue| clue.major >= Llvm::OLDEST.number()))
    }

    fn producer(&self) -> Producer {
        match (&self.build, self.text()) {
            (Some(build), _) => build.producer.clone(),
            (None, Some(text)) if text.contains("producer: \"triton\"") => Producer::Triton(None),
            (None, Some(text)) if version::ident(text).is_some() => Producer::Clang,
            _ => Producer::Unknown,
        }
    }
}

/// How an input's MIR was made from IR, so that it can be done again with one thing changed.
#[derive(Clone)]
pub struct Compilation {
    pub llc: Compiler,
    pub producer: Producer,
    pub build: Option<Build>,
    /// Whether an option asks for other code than the build's.
    pub is_altered: bool,
    /// The functions on which the compiler fails before the pass, and how.
    pub left_out: Vec<(String, String)>,
}

impl Input {
    pub fn from_ir(mut ir: Ir, options: &Options) -> Result<Input> {
        let triple = options.mtriple.clone().or(ir.command.target.triple.clone());
        let mut triple = triple.or_else(|| ir.triple());
        if let Some(arch) = &options.march {
            let own = triple.get_or_insert_default();
            own.replace_range(..own.find('-').unwrap_or(own.len()), arch);
        }
        let arch = triple.as_deref().and_then(Arch::of_triple);
        let clue = ir.clue().filter(|_| arch != Some(Arch::AArch64));
        let mut request = Request::new(ir.command.clone(), clue, options);
        request.target.triple = triple;
        let asked_pass = options.pass.as_deref().map(pass_named).transpose()?;
        let pass = asked_pass.or_else(|| Pass::for_ir(arch?));
        let pass = pass.unwrap_or(PASSES[0]).name;

        let name = ir.name.clone();
        let context = || format!("{name} is LLVM IR, which llc must first compile to MIR");
        let llc = choose_compiler(&ir, pass, &mut request, options).with_context(context)?;
        if ir.producer() == Producer::Clang && ir.build.is_some() {
            optimise(&mut ir, &llc, &mut request).with_context(context)?;
        }
        let selected = select(&mut ir, &llc, pass, &mut request)
            .or_else(|failure| select_the_rest(&mut ir, &llc, pass, &mut request).ok_or(failure));
        let mir = selected.map_err(|failure| {
            let remedy = remedy(&failure, &ir, &llc, pass, &request);
            anyhow!("{failure}{remedy}").context(context())
        })?;
        if !request.codegen.dropped.is_empty() {
            request.warnings.push(Diagnostic::general(format!(
                "not passed to the compiler: {}",
                request.codegen.dropped.join(" ")
            )));
        }
        let is_altered = options.changes_code();
        if !is_altered {
            let difference = difference_from_shipped(&ir, &llc, pass, &request);
            request.warnings.extend(difference);
        }

        let source = Source::new(&format!("{name} (as MIR)"), mir);
        let mut parsed =
            mir::parse(&source.text, &request.target).map_err(|error| source.error(&error))?;
        // The compiler writes the CPU that it was given into each function's attributes.
        if ir
            .text()
            .is_some_and(|text| !text.contains("\"target-cpu\""))
        {
            let given = request
                .target
                .cpu
                .as_ref()
                .map(|&(_, provenance)| provenance);
            for function in &mut parsed.module.functions {
                if function.subtarget.provenance == Provenance::Attribute {
                    function.subtarget.provenance = given.unwrap_or(Provenance::Triple);
                }
            }
        }
        Ok(Input {
            compilation: Some(Compilation {
                llc: llc.sought_for(request.llvm()),
                producer: ir.producer(),
                build: ir.build,
                is_altered,
                left_out: std::mem::take(&mut request.left_out),
            }),
            ir: Some(ir.bytes),
            ..Input::new(source, parsed.module, parsed.warnings, request, options)?
        })
    }
}

/// Failing the right version it takes the nearest, and the pass is then run as that one.
fn choose_compiler(
    ir: &Ir,
    pass: &str,
    request: &mut Request,
    options: &Options,
) -> Result<Compiler> {
    let producer = ir.producer();
    let wanted = request.wanted_major();
    let is_rocm = |text: &str| text.contains("AMD clang version");
    let shipped = ir.build.as_ref().and_then(Build::shipped);
    let maker = match shipped.as_deref().or(ir.text()) {
        Some(text) if is_rocm(text) => Maker::Rocm,
        _ => producer.maker(),
    };
    let search = options.search(request.llvm(), &ir.name).preferring(maker);
    let how = || {
        let first = match &producer {
            Producer::Triton(_) => "run mirstep where python3 imports that Triton, ".to_owned(),
            _ if Llvm::nearest(wanted).is_snapshot() => format!("put llc-{wanted} on PATH, "),
            _ => format!("install it (`apt-get install llvm-{wanted}`), "),
        };
        format!(
            "{first}name its llc with --llc, or open a dump from your own compiler: `{}`",
            producer.dump_command(pass)
        )
    };
    let has_evidence = request.clue.is_some() || options.llvm.is_some();
    let needed = format!("LLVM {wanted} ({})", request.llvm_reason);
    let llc = match &options.llc {
        Some(path) => search.named(path)?,
        None if has_evidence => search.best(wanted).with_context(|| {
            format!("this needs {needed}, and no compiler was found: {}", how())
        })?,
        None => options.find_llc_for(request.llvm(), &ir.name)?,
    };

    let Some(major) = llc.major().filter(|&major| major != wanted) else {
        return Ok(llc);
    };
    let own = llc.name();
    if options.llvm.is_some() {
        request.llvm_reason += &format!(", on MIR from {own}");
    } else {
        let reason = match has_evidence {
            true => format!("{own} stands in for {wanted}"),
            false => format!("from {own}"),
        };
        request.follow(&Clue { major, reason });
    }
    let caution = match has_evidence {
        true => Some(format!(
            "this needs {needed}, but is compiled by {own} (LLVM {major}), so the results may differ. To be exact, {}",
            how()
        )),
        false => llc.clone().sought_for(request.llvm()).version_caution(),
    };
    request.warnings.extend(caution.map(Diagnostic::general));
    Ok(llc)
}

/// `--save-temps` writes the IR before it is optimised.
fn optimise(ir: &mut Ir, llc: &Compiler, request: &mut Request) -> Result<()> {
    let target = Flags::new(&request.target, false);
    let Some(text) = llc.run_opt(&target, &ir.bytes) else {
        request.warnings.push(Diagnostic::general(format!(
            "there is no opt beside {}, so this IR is not optimised as clang would; name an llc that has one with --llc",
            llc.name()
        )));
        return Ok(());
    };
    let text = text?;
    let mut groups = text.lines().filter(|line| line.starts_with("attributes #"));
    if groups.any(|line| line.contains(" optnone ")) && !text.contains("!tbaa") {
        request.settings.is_unoptimised = true;
    }
    // Both marks are left by the optimiser.
    let is_optimised = text.contains(") local_unnamed_addr") || text.contains("tail call ");
    let level = request.codegen.level;
    let Some(level) = level.filter(|_| !is_optimised && !request.settings.is_unoptimised) else {
        return Ok(());
    };
    let mut flags = target.setting(&format!("-O{level}"));
    let for_both = |flag: &&String| flag.starts_with("-amdgpu-");
    flags
        .0
        .extend(request.codegen.flags.iter().filter(for_both).cloned());
    if let Some(optimised) = llc.run_opt(&flags, &ir.bytes) {
        ir.bytes = optimised?.into_bytes();
    }
    Ok(())
}

fn flags_for(ir: &Ir, request: &Request) -> Flags {
    let mut target = request.target.clone();
    // llc takes some limits from -mcpu alone, whatever the function says.
    if let Some(cpu) = ir.text().and_then(ir_text::common_cpu) {
        target.cpu = Some((cpu.to_owned(), Provenance::Attribute));
    }
    Flags::new(&target, request.settings.is_unoptimised).and(&request.codegen.words())
}

/// Drops each flag that the compiler lacks, and respells IR that is too new for it.
fn select(
    ir: &mut Ir,
    llc: &Compiler,
    pass: &str,
    request: &mut Request,
) -> Result<String, Failure> {
    let refusal = loop {
        match llc.compile_up_to(pass, &flags_for(ir, request), &ir.bytes) {
            Err(Failure::Refused(refusal)) if request.codegen.drop_refused(&refusal) => {}
            Err(Failure::Refused(refusal)) => break refusal,
            outcome => return outcome,
        }
    };
    let older = ir.text().zip(llc.major());
    let older = older.map(|(text, major)| respell::ir_for(text, major).into_bytes());
    let Some(older) = older.filter(|older| *older != ir.bytes) else {
        return Err(Failure::Refused(refusal));
    };
    let mir = match llc.compile_up_to(pass, &flags_for(ir, request), &older) {
        Err(Failure::Refused(_)) => return Err(Failure::Refused(refusal)),
        outcome => outcome?,
    };
    ir.bytes = older;
    request.warnings.push(Diagnostic::general(format!(
        "this IR is from a newer LLVM than {}, so some of its attributes and intrinsics were respelled",
        llc.name()
    )));
    Ok(mir)
}

/// Leaves out each function on which the compiler fails, if that saves any.
fn select_the_rest(
    ir: &mut Ir,
    llc: &Compiler,
    pass: &str,
    request: &mut Request,
) -> Option<String> {
    let flags = flags_for(ir, request);
    let text = ir.text()?;
    let names = ir_text::defined_names(text);
    if !(2..=MOST_TRIED_ALONE).contains(&names.len()) {
        return None;
    }
    let compile_only =
        |kept: &[&str]| llc.compile_up_to(pass, &flags, ir_text::with_only(text, kept).as_bytes());
    compile_only(&[]).ok()?;
    let failures: Vec<_> = names
        .par_iter()
        .map(|name| compile_only(&[name]).err())
        .collect();
    let mut sound = Vec::new();
    let mut left_out = Vec::new();
    for (name, failure) in names.into_iter().zip(failures) {
        match failure {
            None => sound.push(name),
            Some(failure) => left_out.push((name.to_owned(), failure.to_string())),
        }
    }
    if sound.is_empty() || left_out.is_empty() {
        return None;
    }
    let mir = compile_only(&sound).ok()?;
    ir.bytes = ir_text::with_only(text, &sound).into_bytes();
    for (name, failure) in &left_out {
        let warning = format!("{name} is left out: {failure}");
        request.warnings.push(Diagnostic::general(warning));
    }
    request.left_out = left_out;
    Some(mir)
}

/// With a line break before it, or empty.
fn remedy(failure: &Failure, ir: &Ir, llc: &Compiler, pass: &str, request: &Request) -> String {
    let says = |signs: &[&str]| match failure {
        Failure::Refused(lines) => signs.iter().any(|sign| lines.contains(sign)),
        _ => false,
    };
    let dump = ir.producer().dump_command(pass);
    let lacks_cpu = flags_for(ir, request).value("-mcpu").is_none()
        && request.target.triple.as_deref().and_then(Arch::of_triple) == Some(Arch::Amdgpu);
    let wanted = request.wanted_major();
    let is_stand_in = request.clue.is_some() && llc.major().is_some_and(|major| major != wanted);
    let remedy = match failure {
        Failure::Refused(_) | Failure::Crashed(_) if is_stand_in => {
            let cautions = request
                .warnings
                .iter()
                .map(|caution| caution.message.as_str());
            format!("Note: {}", cautions.collect::<Vec<_>>().join("\n"))
        }
        Failure::Refused(_) if request.target.triple.is_none() => {
            "The IR names no target: give one with --mtriple.".to_owned()
        }
        _ if says(&["unable to get target", "No available targets"]) => {
            "This llc was built without the target: name another with --llc.".to_owned()
        }
        _ if lacks_cpu && says(&["LLVM ERROR", "in function"]) => {
            "No CPU was named: give one with --mcpu.".to_owned()
        }
        _ if says(&["Cannot select", "not supported", "unable to legalize"]) => {
            "The CPU may lack an instruction that the IR needs: check --mcpu.".to_owned()
        }
        Failure::Refused(_) | Failure::Crashed(_) => format!(
            "The compiler was {}. If the IR is from another LLVM, name that one's llc with --llc, or open a dump \
             from your own compiler: `{dump}`",
            llc.name()
        ),
        _ => return String::new(),
    };
    format!("\n{remedy}")
}

/// Triton and IREE embed snapshots, which a release with the same number may be far from.
fn difference_from_shipped(
    ir: &Ir,
    llc: &Compiler,
    pass: &str,
    request: &Request,
) -> Option<Diagnostic> {
    let build = ir.build.as_ref()?;
    let is_foreign = match &build.producer {
        Producer::Triton(release) => llc.triton_release() != release.as_deref(),
        Producer::Iree => true,
        Producer::Clang | Producer::Unknown => false,
    };
    let shipped = build.shipped().filter(|_| is_foreign)?;
    let ours = llc.compile(&flags_for(ir, request), &ir.bytes).ok()?.stdout;
    let (theirs, ours) = function_names(&shipped).find_map(|name| {
        let theirs = Assembly::of_function(&shipped, name)?;
        let ours = Assembly::of_function(&ours, name)?;
        (!theirs.has_like_loops(&ours)).then_some((theirs.measures, ours.measures))
    })?;
    Some(Diagnostic::general(format!(
        "{} does not reproduce this build: its loops have {} instructions and {} bank moves, where the build's have \
         {} and {}. For what your own compiler did, open its dump: `{}`",
        llc.name(),
        ours.loop_instructions,
        ours.bank_moves,
        theirs.loop_instructions,
        theirs.bank_moves,
        build.producer.dump_command(pass)
    )))
}
