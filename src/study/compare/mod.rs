//! Sets the runs of several rules side by side.

pub mod builds;
pub mod compilers;
mod origin;
mod score;
pub mod versions;

pub use origin::Origin;
pub use score::Score;

use super::blame::{self, Blame};
use super::change::{Change, Trial};
use super::finish::{Finished, Finisher, Route, is_stock};
use super::rivals::Rivals;
use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, Side, headline};
use crate::mir::Function;
use crate::open::{Input, Likeness, Options};
use crate::passes::Trace;
use crate::pipeline::assembly::Assembly;
use crate::toolchain::Compiler;
use anyhow::Result;

/// One function under every rule of its pass.
pub struct Comparison {
    /// LLVM's own rule comes first.
    pub rows: Vec<Row>,
    /// The assembly that came with the build, and how near a compile here is to it.
    pub shipped: Option<(Assembly, Likeness)>,
    /// `None` until `finish`.
    pub finish: Option<Finish>,
}

pub struct Row {
    pub trace: Trace,
    pub score: Score,
    pub difference: Option<Difference>,
    /// `None` until `finish`. Every rule is finished from MIR, LLVM's own too.
    pub assembly: Option<Finished>,
}

pub struct Finish {
    /// What finished the rules.
    pub compiler: Compiler,
    /// The compile as the user's would go, and the cause of its cost.
    pub blame: Result<Blame, String>,
    /// The other form of MFMA, by the flag that selects it. It takes LLVM IR.
    pub flagged: Option<Trial>,
}

/// The first decision at which a rule differs from LLVM's.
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
            shipped: None,
            finish: None,
        })
    }

    /// False if the build's own assembly has other loops than the compile under LLVM's rule.
    pub fn is_reproduced(&self) -> bool {
        let likeness = self.shipped.as_ref().map(|&(_, likeness)| likeness);
        likeness != Some(Likeness::Different)
    }

    pub fn function(&self) -> &Function {
        &self.rows[0].trace.function
    }

    pub fn blame(&self) -> Option<&Blame> {
        self.finish.as_ref()?.blame.as_ref().ok()
    }

    /// Under LLVM's own rule: the build's, or else the compile's if there was one.
    pub fn final_code(&self) -> Option<&Assembly> {
        let shipped = self.shipped.as_ref().map(|(own, _)| own);
        shipped.or(self.blame().map(Blame::measured))
    }
}

/// Every function of the input.
pub fn compare(input: &Input, options: &Options) -> Result<Vec<Comparison>> {
    let mut comparisons = Vec::new();
    for function in &input.module.functions {
        comparisons.push(Comparison::of(input, function)?);
    }
    let rows = comparisons.iter().flat_map(|comparison| &comparison.rows);
    input.check_flips(rows.map(|row| &row.trace))?;

    // A build has its final code already, and no conclusion may leave that out.
    if let Some(text) = input.shipped() {
        let mut shipped = input.read_assembly(text);
        let mut stock: Vec<_> = comparisons
            .iter_mut()
            .filter(|own| is_stock(&own.rows[0].trace))
            .collect();
        let traces: Vec<_> = stock.iter().map(|own| &own.rows[0].trace).collect();
        let finisher = Finisher::new(input, options)?;
        let compiled = finisher.finish(&traces, finisher.route(&traces));
        for (comparison, compiled) in stock.iter_mut().zip(compiled) {
            comparison.shipped = shipped.remove(&comparison.function().name).map(|own| {
                let likeness =
                    compiled.map_or(Likeness::Different, |ours| Likeness::of(&own, &ours));
                (own, likeness)
            });
        }
    }
    Ok(comparisons)
}

/// Adds the final code. One compile serves all the functions under one rule.
pub fn finish(comparisons: &mut [Comparison], input: &Input, options: &Options) -> Result<()> {
    let finisher = Finisher::new(input, options)?;
    let has_same_pass = |left: &Comparison, right: &Comparison| {
        left.rows[0].trace.pass.name == right.rows[0].trace.pass.name
    };
    for batch in comparisons.chunk_by_mut(has_same_pass) {
        let traces: Vec<_> = batch.iter().map(|own| &own.rows[0].trace).collect();
        let rules: Vec<_> = batch[0].rows[1..]
            .iter()
            .map(|row| row.trace.rule)
            .collect();
        let (blames, (rivals, flagged)) = rayon::join(
            || blame::blame(input, &traces, options),
            || {
                (
                    Rivals::of(&finisher, &traces, &rules),
                    with_other_form(&finisher, &traces),
                )
            },
        );
        let of_rules = rivals.baselines.into_iter().zip(rivals.runs);
        let of_compile = blames?.into_iter().zip(flagged);
        for (comparison, ((baseline, runs), (blame, flagged))) in
            batch.iter_mut().zip(of_rules.zip(of_compile))
        {
            comparison.rows[0].assembly = Some(baseline);
            for (row, rival) in comparison.rows[1..].iter_mut().zip(runs) {
                row.assembly = Some(rival.finished);
            }
            comparison.finish = Some(Finish {
                compiler: finisher.compiler_on(Route::FromMir),
                blame: blame.map_err(|error| format!("{error:#}")),
                flagged,
            });
        }
    }
    Ok(())
}

/// One for each trace.
fn with_other_form(finisher: &Finisher, traces: &[&Trace]) -> Vec<Option<Trial>> {
    let mut all = vec![None; traces.len()];
    if finisher.route(traces) != Route::Direct {
        return all;
    }
    let changes: Vec<_> = traces
        .iter()
        .map(|trace| Change::other_mfma_form(&trace.function))
        .collect();
    for (first, change) in changes.iter().enumerate() {
        let (Some(change), None) = (change, &all[first]) else {
            continue;
        };
        let is_alike = |&place: &usize| {
            changes[place]
                .as_ref()
                .is_some_and(|other| other.is_same(change))
        };
        let places: Vec<_> = (first..traces.len()).filter(is_alike).collect();
        let chosen: Vec<_> = places.iter().map(|&place| traces[place]).collect();
        for (place, trial) in places.into_iter().zip(change.try_on(finisher, &chosen)) {
            all[place] = Some(trial);
        }
    }
    all
}
