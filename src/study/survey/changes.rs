//! What differs between two builds of a kernel, and whether that is for the worse.

use crate::measure::Resource;
use crate::pipeline::assembly::{Basis, Figures};
use std::cmp::Ordering;
use strum::VariantArray;

/// In percent. The estimate of cycles was checked to order loops that differ by more than this.
const LEAST_CHECKED_CHANGE: u64 = 2;
/// For loops unlike those. Even there, most estimates were only this near.
const LEAST_UNCHECKED_CHANGE: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Occupancy,
    Cycles,
    ScratchBytes,
    ScratchAccesses,
    BankMoves,
    WaterfallLoops,
    LoopInstructions,
    Vgprs,
    Agprs,
    Sgprs,
    LdsBytes,
}

/// A kernel has the first that any of its figures has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Worse,
    Better,
    Changed,
    Same,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Change {
    pub figure: Figure,
    pub old: u32,
    pub new: u32,
    pub verdict: Verdict,
}

impl Figure {
    fn of(self, figures: &Figures) -> Option<u32> {
        match self {
            Figure::Occupancy => figures.waves(),
            Figure::Cycles => figures.cycles(figures.hottest_loop()?),
            Figure::ScratchBytes => figures.resources.scratch_bytes,
            Figure::ScratchAccesses => figures.in_loops(|found| found.scratch_accesses),
            Figure::BankMoves => figures.in_loops(|found| found.bank_moves),
            Figure::WaterfallLoops => figures.in_loops(|found| found.is_waterfall.into()),
            Figure::LoopInstructions => figures.in_loops(|found| found.instructions),
            Figure::Vgprs => figures.resources.vgprs,
            Figure::Agprs => figures.resources.agprs,
            Figure::Sgprs => figures.resources.sgprs,
            Figure::LdsBytes => figures.lds_bytes(),
        }
    }
}

pub fn all_figures(figures: &Figures) -> Vec<Option<u32>> {
    Figure::VARIANTS
        .iter()
        .map(|figure| figure.of(figures))
        .collect()
}

pub fn between(before: &Figures, after: &Figures) -> Vec<Change> {
    let both = [before, after];
    let cycles = cycles_verdict(both);
    let mut changes = Vec::new();
    for &figure in Figure::VARIANTS {
        let (Some(old), Some(new)) = (figure.of(before), figure.of(after)) else {
            continue;
        };
        let verdict = match figure {
            _ if old == new => continue,
            Figure::Occupancy if only_counting_differs(both) => Verdict::Changed,
            Figure::Occupancy => rise(new.into(), old.into()),
            Figure::Cycles => cycles,
            // These do no harm to a kernel whose loop is quicker for all that.
            Figure::BankMoves | Figure::ScratchBytes if new > old && cycles == Verdict::Better => {
                Verdict::Changed
            }
            Figure::ScratchBytes | Figure::WaterfallLoops => rise(old.into(), new.into()),
            Figure::BankMoves | Figure::ScratchAccesses => {
                let work = both.map(|figures| {
                    figures
                        .in_loops(|found| found.matrix_instructions)
                        .unwrap_or(0)
                });
                let [old, new] = for_equal_work([old, new], work);
                rise(old, new)
            }
            _ => Verdict::Changed,
        };
        changes.push(Change {
            figure,
            old,
            new,
            verdict,
        });
    }
    changes
}

fn rise(old: u64, new: u64) -> Verdict {
    match new.cmp(&old) {
        Ordering::Greater => Verdict::Worse,
        Ordering::Less => Verdict::Better,
        Ordering::Equal => Verdict::Changed,
    }
}

/// One compiler may unroll a loop further than the other, so a figure counts against the matrix work beside it.
fn for_equal_work(figures: [u32; 2], work: [u32; 2]) -> [u64; 2] {
    let work = if work.contains(&0) {
        [1, 1]
    } else {
        work.map(u64::from)
    };
    [
        u64::from(figures[0]) * work[1],
        u64::from(figures[1]) * work[0],
    ]
}

fn cycles_verdict(both: [&Figures; 2]) -> Verdict {
    let timed = |figures: &Figures| {
        let hottest = figures.hottest_loop()?;
        Some((
            figures.cycles(hottest)?,
            hottest.estimate.as_ref()?.shares.matrix,
        ))
    };
    // With no MFMAs, nothing shows whether two trips do the same work.
    let [Some((old, old_work @ 1..)), Some((new, new_work @ 1..))] = both.map(timed) else {
        return Verdict::Changed;
    };
    let [old, new] = for_equal_work([old, new], [old_work, new_work]);
    let is_checked = |figures: &&Figures| {
        figures
            .hottest_loop()
            .is_some_and(|found| figures.basis(found) == Basis::Checked)
    };
    let least = if both.iter().all(is_checked) {
        LEAST_CHECKED_CHANGE
    } else {
        LEAST_UNCHECKED_CHANGE
    };
    if old.abs_diff(new) <= old / 100 * least {
        return Verdict::Changed;
    }
    rise(old, new)
}

/// One side lacks the LDS given at launch, or has an LLVM that counts the same SGPRs more strictly.
fn only_counting_differs([old, new]: [&Figures; 2]) -> bool {
    let (lower, higher) = if old.waves() < new.waves() {
        (old, new)
    } else {
        (new, old)
    };
    let mut limits = lower
        .occupancy
        .iter()
        .flat_map(|occupancy| &occupancy.limits);
    let is_explained = limits.all(|limit| match limit.resource {
        Resource::Sgprs => lower.resources.sgprs <= higher.resources.sgprs,
        Resource::Lds => higher.lacks_dynamic_lds() && !lower.lacks_dynamic_lds(),
        _ => false,
    });
    is_explained && lower.occupancy.is_some()
}
