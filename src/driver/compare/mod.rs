//! Sets the runs of several rules side by side.

mod answer;
pub mod compilers;
mod finish;
mod json;
mod score;

pub use finish::Finisher;
pub use score::Score;

use super::Input;
use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, Side, headline};
use crate::llc::assembly::Assembly;
use crate::mir::Function;
use crate::mir::target::Trait;
use crate::passes::Trace;
use anyhow::Result;
use rayon::prelude::*;

/// The assembly, or why llc gave none.
pub type Finished = Result<Assembly, String>;

/// One function under every rule of its pass.
pub struct Comparison {
    /// LLVM's own rule comes first.
    pub rows: Vec<Row>,
    /// Stock llc with every MFMA in VGPR form. It takes LLVM IR with MFMAs, and `finish`.
    pub vgpr_form: Option<Finished>,
}

pub struct Row {
    pub trace: Trace,
    pub score: Score,
    pub difference: Option<Difference>,
    /// `None` until `finish`.
    pub assembly: Option<Finished>,
}

/// The first decision at which a rule parts from LLVM's.
pub struct Difference {
    pub label: String,
    /// Under LLVM's rule and under this one. `None` where that run has no such decision.
    pub headlines: [Option<String>; 2],
}

impl Difference {
    fn between(runs: PerSide<&Trace>) -> Option<Difference> {
        let pairing = Pairing::new(runs);
        let (found_on, id) = pairing.differences(runs).next()?;
        let twin = |side| {
            if side == found_on {
                Some(id)
            } else {
                pairing.decision(found_on, id)
            }
        };
        Some(Difference {
            label: runs[found_on].label(id),
            headlines: Side::BOTH.map(|side| Some(headline(runs[side], twin(side)?))),
        })
    }
}

impl Comparison {
    pub fn of(input: &Input, function: &Function) -> Result<Comparison> {
        let mut rows: Vec<Row> = Vec::new();
        for rule in input.pass_for(function)?.rules {
            let trace = input.run(function.clone(), Some(rule.name))?;
            let difference = rows
                .first()
                .and_then(|llvm| Difference::between(PerSide::new(&llvm.trace, &trace)));
            rows.push(Row {
                score: Score::of(&trace),
                trace,
                difference,
                assembly: None,
            });
        }
        Ok(Comparison {
            rows,
            vgpr_form: None,
        })
    }

    pub fn function(&self) -> &Function {
        &self.rows[0].trace.function
    }
}

/// Every function of the input.
pub fn compare(input: &Input) -> Result<Vec<Comparison>> {
    let comparisons: Vec<_> = input
        .module
        .functions
        .iter()
        .map(|function| Comparison::of(input, function))
        .collect::<Result<_>>()?;
    input.check_flips(
        comparisons
            .iter()
            .flat_map(|comparison| &comparison.rows)
            .map(|row| &row.trace),
    )?;
    Ok(comparisons)
}

/// Adds the assembly. One run of llc serves all the functions under one rule.
pub fn finish(comparisons: &mut [Comparison], finisher: &Finisher) {
    let has_mfmas =
        |function: &Function| function.insts().any(|inst| function[inst].is(Trait::MAI));
    let wants_flag = comparisons
        .iter()
        .any(|comparison| has_mfmas(comparison.function()));
    let mut rows: Vec<_> = comparisons
        .iter_mut()
        .flat_map(|comparison| &mut comparison.rows)
        .collect();
    let run_of = |row: &Row| (row.trace.pass.name, row.trace.rule.name);
    rows.sort_by_key(|row| run_of(row));
    let finish_batch = |batch: &mut [&mut Row]| {
        let text = finisher.compile(&batch.iter().map(|row| &row.trace).collect::<Vec<_>>());
        batch
            .iter_mut()
            .for_each(|row| row.assembly = Some(pick(&text, &row.trace.function)));
    };
    let ((), flagged) = rayon::join(
        || {
            rows.par_chunk_by_mut(|left, right| run_of(left) == run_of(right))
                .for_each(finish_batch)
        },
        || {
            wants_flag
                .then(|| finisher.compile_in_vgpr_form())
                .flatten()
        },
    );
    for comparison in comparisons
        .iter_mut()
        .filter(|comparison| has_mfmas(comparison.function()))
    {
        comparison.vgpr_form = flagged
            .as_ref()
            .map(|text| pick(text, comparison.function()));
    }
}

fn pick(text: &Result<String>, function: &Function) -> Finished {
    let text = text.as_ref().map_err(ToString::to_string)?;
    finish::read(text, &function.name).map_err(|error| error.to_string())
}
