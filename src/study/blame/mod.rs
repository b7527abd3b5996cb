//! Who made each costly instruction of the final code.
//!
//! The compiler prints the function after each pass, and `analysis::lineage` follows every instruction through those
//! dumps. The dump after mirstep's own pass lines up with the trace, which gives the decisions.

mod describe;
mod final_code;
mod maker;
mod pressure;
#[cfg(test)]
#[cfg(feature = "llc-tests")]
mod tests;

pub use maker::Maker;
pub use pressure::{Pressure, vgpr_form_mfmas};

use crate::input::dumps::{self, Dump};
use crate::mir::{Function, InstId};
use crate::open::{Input, Options};
use crate::passes::{DecisionId, Replay, Trace};
use crate::pipeline::assembly::{Assembly, Instruction};
use crate::pipeline::lineage::{Lineage, Moment, Stage, in_common};
use crate::study::compare::{Finisher, read_assembly};
use crate::toolchain::Compiler;
use anyhow::{Context, Result, ensure};
use maker::Judge;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Fewer dumps than this are a selection, and would lay one pass's work at another's door.
const FEWEST_DUMPS: usize = 10;

pub struct Blame {
    /// What was followed: a compile's assembly, or the last dump of a log.
    pub assembly: Assembly,
    /// One for each of its instructions. `None` for one that no dump shows.
    pub makers: Vec<Option<Maker>>,
    /// `None` if it is all from a log.
    pub compiler: Option<String>,
    /// The assembly that came with the build.
    pub shipped: Option<Assembly>,
    /// The bank moves in loops before the pass, and after each pass that changes their number.
    pub history: Vec<(String, u32)>,
    pub pressure: Option<Pressure>,
    /// The later pass that removed an instruction of the trace, for each that one did.
    pub removers: FxHashMap<InstId, String>,
    /// Whether the compiler's dump after the pass has the opcodes of the trace.
    pub agrees: bool,
}

/// `None` if the input is a log that follows these functions to the end.
pub fn compiler_for(
    input: &Input,
    traces: &[&Trace],
    options: &Options,
) -> Result<Option<Compiler>> {
    if has_whole_log(input, traces) {
        return Ok(None);
    }
    let found = input.find_llc(options).map(Some);
    found.context("following a compile needs a compiler, or a whole log of -print-after-all")
}

fn has_whole_log(input: &Input, traces: &[&Trace]) -> bool {
    let is_whole = |trace: &&Trace| {
        let dumps = dumps::of_function(&input.source.text, &trace.function.name);
        let is_final = |dump: &Dump| dump.text.contains("NoVRegs") && !dump.text.contains(" COPY ");
        super::compare::is_stock(trace)
            && dumps.len() >= FEWEST_DUMPS
            && dumps.last().is_some_and(is_final)
    };
    input.ir.is_none() && traces.iter().all(is_whole)
}

/// One for each trace. With no compiler, the input must be a whole log.
pub fn blame(input: &Input, traces: &[&Trace], llc: Option<&Compiler>) -> Vec<Result<Blame>> {
    let Some(llc) = llc else {
        let of_log = |trace: &&Trace| Blame::of(trace, &input.source.text, None);
        return traces.par_iter().map(of_log).collect();
    };
    let finisher = Finisher { input, llc };
    let Some(first) = traces.first() else {
        return Vec::new();
    };
    let names: Vec<_> = traces.iter().map(|trace| &*trace.function.name).collect();
    let is_from_ir = finisher.starts_from_ir(traces);
    let flags = input
        .compile_flags()
        .with_dumps(first.pass.name, is_from_ir, &names);
    let output = match finisher.compile(traces, &flags) {
        Ok(output) => output,
        Err(error) if traces.len() == 1 => return vec![Err(error)],
        Err(_) => {
            let alone = |trace: &&Trace| blame(input, &[trace], Some(llc));
            return traces.par_iter().flat_map(alone).collect();
        }
    };
    let shipped = input.shipped();
    let of_compile = |trace: &&Trace| {
        let name = &trace.function.name;
        let assembly = read_assembly(&output.stdout, name)?;
        let shipped = shipped.as_ref().filter(|_| super::compare::is_stock(trace));
        Ok(Blame {
            compiler: Some(llc.name()),
            shipped: shipped.and_then(|text| Assembly::of_function(text, name)),
            ..Blame::of(trace, &output.stderr, Some(assembly))?
        })
    };
    traces.par_iter().map(of_compile).collect()
}

impl Blame {
    fn of(trace: &Trace, log: &str, assembly: Option<Assembly>) -> Result<Blame> {
        let lineage = lineage_in(log, trace)?;
        let (insts, agrees) = insts_of(&trace.function, &lineage.stages[0]);
        let last = lineage.stages.len() - 1;
        let (assembly, lines) = match assembly {
            Some(assembly) => {
                let lines = final_code::lines_of(&assembly, &lineage.stages[last]);
                (assembly, lines)
            }
            None => final_code::from_dump(&lineage),
        };

        let mut replay = Replay::at_end(trace);
        let before = replay.seek(trace, 0);
        let judge = Judge::new(&lineage, trace, before, &insts);
        let judge_line = |(inst, line): (&Instruction, Option<usize>)| {
            Some(judge.maker(
                Moment {
                    stage: last,
                    line: line?,
                },
                inst.cost,
            ))
        };
        let makers: Vec<_> = assembly
            .instructions
            .iter()
            .zip(lines)
            .map(judge_line)
            .collect();

        let before_text = before.body_text();
        let before_stage = Stage::read(maker::selector(trace), &before_text, trace.pass.arch);
        let mut history = vec![(
            before_stage.pass.to_owned(),
            before_stage.bank_moves_in_loops(),
        )];
        for stage in &lineage.stages {
            let moves = stage.bank_moves_in_loops();
            if history.last().is_some_and(|last| last.1 != moves) {
                // The rewriter only shows what the allocator chose.
                let pass = stage.pass.replace("virtregrewriter", "greedy");
                match history.last_mut().filter(|last| last.0 == pass) {
                    Some(last) => last.1 = moves,
                    None => history.push((pass, moves)),
                }
            }
        }

        let removal = |(inst, end): (&Option<InstId>, Option<usize>)| {
            Some(((*inst)?, lineage.stages[end?].pass.to_owned()))
        };
        Ok(Blame {
            pressure: Pressure::of(&lineage, trace, &before_stage),
            removers: insts
                .iter()
                .zip(lineage.ends())
                .filter_map(removal)
                .collect(),
            assembly,
            makers,
            compiler: None,
            shipped: None,
            history,
            agrees,
        })
    }

    /// The decision that wrote an instruction, or else the one that pressed the allocator into it.
    pub fn decision_behind(&self, maker: &Maker) -> Option<DecisionId> {
        let pressure = self.pressure.as_ref().filter(|_| maker.is_allocator());
        maker.writer.or_else(|| pressure?.raisers.first().copied())
    }

    /// The user's own assembly, where there is any.
    pub fn measured(&self) -> &Assembly {
        self.shipped.as_ref().unwrap_or(&self.assembly)
    }

    /// Whether what was followed is what was measured.
    pub fn is_reproduced(&self) -> bool {
        let shipped = self.shipped.as_ref();
        shipped.is_none_or(|shipped| shipped.has_same_code(&self.assembly))
    }

    /// The costly instructions in the loops that were followed.
    pub fn costly(&self) -> impl Iterator<Item = (&Instruction, Option<&Maker>)> {
        let makers = self.makers.iter().map(Option::as_ref);
        let all = self.assembly.instructions.iter().zip(makers);
        all.filter(|(inst, _)| inst.cost_in_loop().is_some())
    }

    /// The costly instructions that were measured. Where a compile differs from the build, each takes the maker of
    /// its counterpart, if the compile has as many with its mnemonic.
    pub fn measured_costly(&self) -> Vec<(&Instruction, Option<&Maker>)> {
        let measured = self.measured().instructions.iter();
        let costly = measured.filter(|inst| inst.cost_in_loop().is_some());
        let mut found: Vec<_> = costly.map(|inst| (inst, None)).collect();
        let mut followed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (inst, maker) in self.costly() {
            followed.entry(inst.mnemonic()).or_default().push(maker);
        }
        for (mnemonic, makers) in followed {
            let alike = found
                .iter_mut()
                .filter(|(inst, _)| inst.mnemonic() == mnemonic);
            let alike: Vec<_> = alike.collect();
            if alike.len() == makers.len() {
                for (entry, maker) in alike.into_iter().zip(makers) {
                    entry.1 = maker;
                }
            }
        }
        found
    }
}

/// From the dump that follows the pass, to the last.
fn lineage_in<'a>(log: &'a str, trace: &Trace) -> Result<Lineage<'a>> {
    let name = &trace.function.name;
    let mut dumps = dumps::of_function(log, name);
    let plain = |pass: &str| pass.replace('-', "").to_lowercase();
    let is_own = |dump: &Dump| plain(dump.pass).starts_with(&plain(trace.pass.name));
    dumps.drain(..dumps.iter().rposition(is_own).unwrap_or(0));
    dumps.dedup_by_key(|dump| dump.text);
    let first = dumps.first_mut();
    first
        .with_context(|| format!("the compiler printed no dump of {name}"))?
        .pass = trace.pass.name;
    ensure!(
        dumps.len() > 1,
        "the compiler printed only one dump of {name}"
    );
    let read = |dump: &Dump<'a>| Stage::read(dump.pass, dump.text, trace.pass.arch);
    Ok(Lineage::of(dumps.iter().map(read).collect()))
}

/// The instruction of the function that each line shows, and whether the two agree throughout.
fn insts_of(function: &Function, stage: &Stage) -> (Vec<Option<InstId>>, bool) {
    let is_shown = |&inst: &InstId| Stage::shows(function.opcode_name(inst));
    let own: Vec<_> = function.insts().filter(is_shown).collect();
    let ours: Vec<_> = own.iter().map(|&inst| function.opcode_name(inst)).collect();
    let theirs: Vec<_> = stage.lines.iter().map(|line| line.opcode).collect();
    let mut insts = vec![None; theirs.len()];
    for (place, line) in in_common(&ours, &theirs) {
        insts[line] = Some(own[place]);
    }
    (insts, ours == theirs)
}
