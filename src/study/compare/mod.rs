//! Sets the runs of several rules side by side.

mod answer;
pub mod builds;
pub mod compilers;
mod finish;
mod json;
mod score;
pub mod versions;

pub use finish::{Finisher, is_stock, read as read_assembly};
pub use score::Score;

use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, Side, headline};
use crate::mir::Function;
use crate::mir::target::{Llvm, Trait};
use crate::open::Input;
use crate::passes::Trace;
use crate::pipeline::assembly::{Assembly, VGPR_FORM_FLAG};
use anyhow::Result;
use rayon::prelude::*;

/// The assembly, or why llc gave none.
pub type Finished = Result<Assembly, String>;

/// One function under every rule of its pass.
pub struct Comparison {
    /// LLVM's own rule comes first.
    pub rows: Vec<Row>,
    /// The flag that selects the other form of MFMA, and what stock llc gives with it. It takes LLVM IR, and `finish`.
    pub flagged: Option<(String, Finished)>,
    /// The assembly that came with the build. `None` until `finish`.
    pub shipped: Option<Assembly>,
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
        for rule in input.pass_for(function)?.rules_in(function.llvm()) {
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
            flagged: None,
            shipped: None,
        })
    }

    /// False if the build's own assembly has other loops than the compile under LLVM's rule.
    pub fn is_reproduced(&self) -> bool {
        match (&self.shipped, &self.rows[0].assembly) {
            (Some(shipped), Some(Ok(compiled))) => shipped.has_like_loops(compiled),
            (shipped, _) => shipped.is_none(),
        }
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
    // A rule that does just what LLVM's does needs no compile of its own.
    let is_own = |place: usize, row: &Row| place == 0 || row.difference.is_some();
    let mut rows = Vec::new();
    for comparison in comparisons.iter_mut() {
        let all = comparison.rows.iter_mut().enumerate();
        rows.extend(
            all.filter(|(place, row)| is_own(*place, row))
                .map(|(_, row)| row),
        );
    }
    let run_of = |row: &Row| {
        (
            row.trace.pass.name,
            row.trace.rule.name,
            is_stock(&row.trace),
        )
    };
    rows.sort_by_key(|row| run_of(row));
    let finish_batch = |batch: &mut [&mut Row]| {
        let traces: Vec<_> = batch.iter().map(|row| &row.trace).collect();
        let outcomes = finisher.finish_all(&traces);
        for (row, outcome) in batch.iter_mut().zip(outcomes) {
            row.assembly = Some(outcome.map_err(|error| error.to_string()));
        }
    };
    rows.par_chunk_by_mut(|left, right| run_of(left) == run_of(right))
        .for_each(finish_batch);

    let shipped = finisher.input.shipped();
    for comparison in comparisons.iter_mut() {
        let own = comparison.rows[0].assembly.clone();
        for row in comparison
            .rows
            .iter_mut()
            .filter(|row| row.assembly.is_none())
        {
            row.assembly.clone_from(&own);
        }
        let text = shipped
            .as_ref()
            .filter(|_| is_stock(&comparison.rows[0].trace));
        comparison.shipped =
            text.and_then(|text| Assembly::of_function(text, &comparison.function().name));
    }
    add_flagged(comparisons, finisher);
}

fn add_flagged(comparisons: &mut [Comparison], finisher: &Finisher) {
    let llvm = finisher.input.llvm();
    if llvm < Llvm::V22 {
        return;
    }
    let flag = match llvm >= Llvm::V23 {
        true => format!("{VGPR_FORM_FLAG}=0"),
        false => VGPR_FORM_FLAG.to_owned(),
    };
    let has_mfmas = |comparison: &&mut Comparison| {
        let function = comparison.function();
        function.insts().any(|inst| function[inst].is(Trait::MAI))
    };
    let subjects: Vec<_> = comparisons.iter_mut().filter(has_mfmas).collect();
    let Some(ir) = finisher.input.ir.as_ref().filter(|_| !subjects.is_empty()) else {
        return;
    };
    let output = finisher
        .llc
        .compile(&finisher.input.compile_flags().setting(&flag), ir);
    for comparison in subjects {
        let finished = output
            .as_ref()
            .map_err(ToString::to_string)
            .and_then(|output| {
                read_assembly(&output.stdout, &comparison.function().name)
                    .map_err(|error| error.to_string())
            });
        comparison.flagged = Some((flag.clone(), finished));
    }
}
