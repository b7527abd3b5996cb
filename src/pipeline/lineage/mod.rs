//! Follows every instruction of a function through the dumps of later passes.
//!
//! It only reads what the compiler prints, so following an instruction cannot change the code.

mod matching;
pub mod need;
mod stage;
#[cfg(test)]
mod tests;

pub use matching::in_common;
pub use stage::{Home, Line, Stage};

use crate::mir::target::Bank;

pub struct Lineage<'a> {
    pub stages: Vec<Stage<'a>>,
    /// For each line of each stage, its place in the stage before.
    parents: Vec<Vec<Option<usize>>>,
}

/// An instruction at one stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub stage: usize,
    pub line: usize,
}

impl<'a> Lineage<'a> {
    pub fn of(stages: Vec<Stage<'a>>) -> Lineage<'a> {
        let first = stages.first().map(|stage| vec![None; stage.lines.len()]);
        let later = stages
            .windows(2)
            .map(|pair| matching::parents(&pair[0], &pair[1]));
        Lineage {
            parents: first.into_iter().chain(later).collect(),
            stages,
        }
    }

    pub fn line(&self, at: Moment) -> &Line<'a> {
        &self.stages[at.stage].lines[at.line]
    }

    /// The instruction, then what it was at each earlier stage.
    pub fn past(&self, from: Moment) -> impl Iterator<Item = Moment> {
        std::iter::successors(Some(from), |at| {
            Some(Moment {
                line: self.parents[at.stage][at.line]?,
                stage: at.stage - 1,
            })
        })
    }

    /// For each line of the first stage, the stage at which nothing is left of it, if there is one.
    pub fn ends(&self) -> Vec<Option<usize>> {
        let count = self.parents.first().map_or(0, Vec::len);
        let mut ends = vec![Some(1); count];
        let mut roots: Vec<_> = (0..count).map(Some).collect();
        for (stage, parents) in self.parents.iter().enumerate().skip(1) {
            roots = parents.iter().map(|&parent| roots[parent?]).collect();
            for &root in roots.iter().flatten() {
                ends[root] = Some(stage + 1);
            }
        }
        let is_reached = |end: &usize| *end < self.stages.len();
        ends.into_iter().map(|end| end.filter(is_reached)).collect()
    }
}

impl Stage<'_> {
    /// How many bank moves a line stands for. A copy counts once its classes or registers leave no other way.
    pub fn bank_moves(&self, line: &Line) -> u32 {
        if line.opcode.starts_with("V_ACCVGPR_") {
            return 1;
        }
        let moves = ["COPY", "FMOV", "UMOV", "SMOV", "INSvi", "DUPv"];
        let (true, [to, .., from]) = (
            moves.iter().any(|start| line.opcode.starts_with(start)),
            &line.places[..],
        ) else {
            return 0;
        };
        let is_physical = matches!(to.home, Home::Physical(_));
        match (self.bank(to.home), self.bank(from.home)) {
            (Some(Bank::Agpr), Some(Bank::Vgpr | Bank::Sgpr)) => to.width,
            (Some(Bank::Vgpr), Some(Bank::Agpr)) => to.width,
            (Some(Bank::Agpr), Some(Bank::Agpr)) if is_physical && to != from => to.width,
            (Some(Bank::Gpr), Some(Bank::Fpr)) | (Some(Bank::Fpr), Some(Bank::Gpr)) => 1,
            _ => 0,
        }
    }

    pub fn bank_moves_in_loops(&self) -> u32 {
        let in_loops = self.lines.iter().filter(|line| self.is_in_loop(line));
        in_loops.map(|line| self.bank_moves(line)).sum()
    }
}
