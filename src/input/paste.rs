//! Chooses the passages of a paste that matter, settles their target, and parses them.

use super::body::Body;
use super::form::triple_in;
use super::guess::{self, Evidence};
use super::piece::{Form, Passage, Piece, introduced_name};
use super::scan::Scan;
use super::stage::Stage;
use super::standalone;
use crate::mir::target::{Arch, Llvm, Provenance};
use crate::mir::{self, Constraint, Diagnostic, Excerpt, Function, Module, TargetRequest};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Where a function came from, and what the reporter's compiler made of it.
#[derive(Clone, Debug)]
pub struct Origin {
    pub piece: Piece,
    pub after: Option<(Piece, Function)>,
}

pub struct Paste {
    pub module: Module,
    /// By the function's name.
    pub origins: FxHashMap<String, Origin>,
    pub target: TargetRequest,
    pub warnings: Vec<Diagnostic>,
}

/// What the user asked for.
pub struct Wishes<'a> {
    /// It may name the CPU.
    pub file_name: &'a str,
    pub target: &'a TargetRequest,
    /// Whether the triple is the user's own, and not from a command that may be about something else.
    pub is_triple_binding: bool,
    pub pass: Option<&'a str>,
    pub function: Option<&'a str>,
}

type Pair<'s, 'a> = (&'s Passage<'a>, Option<&'s Passage<'a>>);

pub fn read(text: &str, scan: &Scan, wishes: &Wishes) -> Result<Paste, Diagnostic> {
    let mut target = wishes.target.clone();
    let stated = target.triple.as_deref().or(triple_in(&scan.module_lines));
    let mut lines = scan
        .passages
        .iter()
        .flat_map(|passage| &passage.body)
        .chain(&scan.late_body)
        .peekable();
    // A clang command names the host as well, so a CPU beside a foreign triple is the better guide.
    let is_binding = wishes.is_triple_binding || lines.peek().is_none() && target.cpu.is_none();
    let arch = match stated.map(|triple| (triple, Arch::of_triple(triple))) {
        Some((_, Some(arch))) if is_binding || lines.peek().is_none() => arch,
        Some((triple, None)) if is_binding => return Err(Diagnostic::foreign_triple(triple)),
        _ => guess::arch(lines.map(|line| &*line.text))?,
    };
    let fitting = stated.filter(|triple| Arch::of_triple(triple) == Some(arch));
    target.triple = Some(
        fitting
            .unwrap_or(if arch == Arch::Amdgpu {
                "amdgcn-amd-amdhsa"
            } else {
                "aarch64"
            })
            .to_owned(),
    );

    let mut pairs = pair_up(&relevant(scan, arch, wishes.pass));
    // If none has the name, all are parsed, so that the error can suggest others.
    let is_wanted = |(input, _): &Pair| {
        wishes.function.is_some() && input.piece.function.as_deref() == wishes.function
    };
    if pairs.iter().any(is_wanted) {
        pairs.retain(is_wanted);
    }
    let mut paste = parse_all(text, scan, &pairs, target.clone())?;
    if arch == Arch::Amdgpu && !paste.module.functions.is_empty() {
        let afters = paste
            .origins
            .values()
            .filter_map(|origin| Some(&origin.after.as_ref()?.1));
        let evidence = Evidence::of(paste.module.functions.iter().chain(afters));
        if paste
            .module
            .functions
            .iter()
            .any(|function| function.subtarget.provenance == Provenance::Nowhere)
            && target.cpu.is_none()
        {
            let mentioned = guess::mentioned_cpus(text);
            let file_name = wishes.file_name.rsplit('/').next().unwrap_or_default();
            let in_name = guess::mentioned_cpus(file_name);
            target.cpu = match evidence.cpu(&in_name) {
                Some((cpu, Provenance::Mention)) if mentioned.is_empty() => {
                    Some((cpu, Provenance::FileName))
                }
                _ => evidence.cpu(&mentioned),
            };
            paste = parse_all(text, scan, &pairs, target.clone())?;
        }
        // Functions that differ in their attributes do not speak for one another.
        let features = evidence.features(&paste.module.functions[0].subtarget);
        let agrees = |function| Evidence::of(std::iter::once(function)).wave_size != Some(32);
        if !features.is_empty() && paste.module.functions.iter().all(agrees) {
            let features = features.join(",");
            target.add_features(&features);
            paste = parse_all(text, scan, &pairs, target)?;
            paste.warnings.push(Diagnostic::general(format!(
                "{features} is assumed, because the code needs it"
            )));
        }
    }
    paste.module.preamble =
        standalone::stub_module(&paste.module.functions.iter().collect::<Vec<_>>());
    Ok(paste)
}

/// The passages beside one pass. Lesser ones count only when there is nothing else.
fn relevant<'s, 'a>(scan: &'s Scan<'a>, arch: Arch, asked: Option<&str>) -> Vec<&'s Passage<'a>> {
    let places = || {
        scan.passages.iter().filter_map(|passage| {
            Some((passage.beside.filter(|place| place.arch == arch)?, passage))
        })
    };
    let first = places()
        .find(|(_, passage)| passage.piece.stage == Stage::Before)
        .or(places().next());
    let pass = asked.or(first.map(|(place, _)| place.pass));
    let rank = |passage: &Passage| match (passage.beside, passage.piece.stage) {
        (Some(place), _) if Some(place.pass) != pass => 2,
        (_, Stage::Elsewhere) => 2,
        (_, Stage::Unstated) if passage.piece.form == Form::CheckLines => 1,
        _ => 0,
    };
    let best = scan.passages.iter().map(rank).min();
    scan.passages
        .iter()
        .filter(|passage| Some(rank(passage)) == best)
        .collect()
}

/// Each passage to run, with the one that shows the result, if there is one.
fn pair_up<'s, 'a>(passages: &[&'s Passage<'a>]) -> Vec<Pair<'s, 'a>> {
    let mut pairs: Vec<Pair> = Vec::new();
    let mut dumped = FxHashSet::default();
    // A log shows one state twice: after one pass, and before the next.
    let is_new = |passage: &&&Passage| {
        let piece = &passage.piece;
        passage.beside.is_none()
            || piece.function.is_none()
            || dumped.insert((piece.function.clone(), piece.stage == Stage::After))
    };
    let (results, inputs): (Vec<&Passage>, Vec<_>) = passages
        .iter()
        .filter(is_new)
        .partition(|passage| passage.piece.stage == Stage::After);
    pairs.extend(inputs.into_iter().map(|passage| (passage, None)));
    let mut unpaired: BTreeSet<_> = pairs
        .iter()
        .enumerate()
        .map(|(place, pair)| (pair.0.piece.line, place))
        .collect();
    for result in results {
        let could_match = |&(_, place): &(usize, usize)| match (
            &pairs[place].0.piece.function,
            &result.piece.function,
        ) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => share_a_name(pairs[place].0, result),
        };
        // The nearest above it, or else the nearest below.
        let here = (result.piece.line, usize::MAX);
        match unpaired
            .range(..here)
            .rev()
            .chain(unpaired.range(here..))
            .copied()
            .find(could_match)
        {
            Some(input) => {
                unpaired.remove(&input);
                pairs[input.1].1 = Some(result);
            }
            None => pairs.push((result, None)),
        }
    }
    pairs
}

fn share_a_name(first: &Passage, second: &Passage) -> bool {
    let names: FxHashSet<_> = first.body.iter().filter_map(introduced_name).collect();
    second
        .body
        .iter()
        .filter_map(introduced_name)
        .any(|name| names.contains(name))
        || (first.piece.stage, second.piece.stage) == (Stage::Before, Stage::After)
}

fn parse_all(
    text: &str,
    scan: &Scan,
    pairs: &[Pair],
    target: TargetRequest,
) -> Result<Paste, Diagnostic> {
    let mut paste = Paste {
        module: Module::default(),
        origins: FxHashMap::default(),
        target,
        warnings: Vec::new(),
    };
    for &(input, result) in pairs {
        let name = input
            .piece
            .function
            .as_ref()
            .or(result.and_then(|result| result.piece.function.as_ref()));
        let name = name
            .map(String::as_str)
            .filter(|name| !name.is_empty())
            .unwrap_or("fragment");
        let mut parse = |passage: &Passage| -> Result<Option<Function>, Diagnostic> {
            let (function, warnings) = parse_one(text, scan, passage, name, &paste.target)?;
            paste.warnings.extend(
                warnings
                    .into_iter()
                    .filter(|new| new.span.is_some() || paste.module.functions.is_empty()),
            );
            Ok(Some(function).filter(|function| function.insts().next().is_some()))
        };
        let Some(mut function) = parse(input)? else {
            continue;
        };
        let after = result
            .map(|result| Ok(parse(result)?.map(|after| (result.piece.clone(), after))))
            .transpose()?
            .flatten();
        if paste.origins.contains_key(name) {
            function.name = format!("{name}.{}", paste.origins.len() + 1);
        }
        let frame = input.header.iter().map(|line| &*line.text);
        function.header = standalone::header(&function, &properties(input, &function), frame);
        let mut piece = input.piece.clone();
        // Every target's verifier prints the same banner after instruction selection.
        let arch = function.subtarget.arch;
        if input.beside.is_some_and(|place| place.arch != arch) {
            piece.stage = Stage::Elsewhere;
        }
        let origin = Origin { piece, after };
        paste.origins.insert(function.name.clone(), origin);
        paste.module.functions.push(function);
    }
    Ok(paste)
}

fn parse_one(
    text: &str,
    scan: &Scan,
    passage: &Passage,
    name: &str,
    target: &TargetRequest,
) -> Result<(Function, Vec<Diagnostic>), Diagnostic> {
    let arch = target
        .triple
        .as_deref()
        .and_then(Arch::of_triple)
        .unwrap_or(Arch::Amdgpu);
    let llvm = target.llvm.filter(|_| arch == Arch::Amdgpu);
    let body = Body::of(passage, arch, llvm.unwrap_or(Llvm::DEFAULT));
    let ir = format!(
        "{}{}",
        scan.module_lines,
        scan.definitions.get(name).map_or("", String::as_str)
    );
    let excerpt = Excerpt {
        name,
        ir: &ir,
        text: &body.text,
        body_start: body.start,
        is_closed: passage.is_closed,
    };
    let in_input = |found: Diagnostic| Diagnostic {
        span: found.span.map(|span| body.locate(span, text)),
        ..found
    };
    let (mut function, warnings) = mir::parse_excerpt(&excerpt, target).map_err(in_input)?;
    for inst in function.insts().collect::<Vec<_>>() {
        function[inst].source_offset = body.origin(function[inst].source_offset as usize).1 as u32;
    }
    // Only the `define` line was read, and that says nothing of the types that are loaded.
    function.gaps.lacks_ir |= function.subtarget.arch == Arch::AArch64;
    standalone::detach(&mut function, true);
    Ok((function, warnings.into_iter().map(in_input).collect()))
}

/// The keys that are true of the function. A fragment states none, but its opcodes show how far GlobalISel has got.
fn properties(passage: &Passage, function: &Function) -> Vec<&'static str> {
    let states = |key: &&str| {
        passage.header.iter().any(|line| match passage.piece.form {
            Form::Dump => line
                .text
                .split([' ', ','])
                .skip(5)
                .any(|word| word.eq_ignore_ascii_case(key)),
            _ => line
                .text
                .strip_prefix(*key)
                .is_some_and(|rest| rest.trim_start_matches([':', ' ']) == "true"),
        })
    };
    let keys = ["legalized", "regBankSelected", "selected"];
    let mut properties: Vec<_> = keys
        .into_iter()
        .chain(["failedISel"])
        .filter(states)
        .collect();
    if passage.header.is_empty() && function.subtarget.arch == Arch::AArch64 {
        let is_generic = function
            .insts()
            .any(|inst| function.opcode_name(inst).starts_with("G_"));
        let has_banks = function
            .vregs
            .iter()
            .any(|info| matches!(info.constraint, Constraint::Bank(_)));
        properties.extend(
            &keys[..if !is_generic {
                3
            } else {
                1 + usize::from(has_banks)
            }],
        );
    }
    properties.push("tracksRegLiveness");
    properties
}
