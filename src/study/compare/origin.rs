//! The question that a bug report starts from: where do the loop's bank moves come from?

use super::{Comparison, Row};
use crate::analysis::check::Severity;
use crate::pipeline::assembly::Cost;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    /// llc would crash in the pass, or the compile is not the build's.
    Unknown,
    NoCopies,
    AddedByPass,
    ThereBefore,
    RemovedByPass,
    RemovedLater,
    AddedLater,
}

impl Origin {
    /// From the moves in loops before the pass, after it, and in the assembly if there is any.
    fn of(before: u32, after: u32, finally: Option<u32>) -> Origin {
        match (after, finally) {
            (0, Some(1..)) => Origin::AddedLater,
            (0, _) if before > 0 => Origin::RemovedByPass,
            (0, _) => Origin::NoCopies,
            (_, Some(0)) => Origin::RemovedLater,
            _ if after > before => Origin::AddedByPass,
            _ => Origin::ThereBefore,
        }
    }
}

impl Comparison {
    /// Under LLVM's own rule.
    pub fn origin(&self) -> Origin {
        let llvm = &self.rows[0];
        let finally = self.final_code().map(|own| own.measures.bank_moves);
        if llvm.trace.crash().is_some() {
            return Origin::Unknown;
        } else if !self.is_reproduced() {
            return if finally == Some(0) {
                Origin::NoCopies
            } else {
                Origin::Unknown
            };
        }
        match Origin::of(llvm.score.crossings_before, llvm.score.crossings, finally) {
            Origin::AddedByPass if !self.are_final_moves_its_own() => Origin::AddedLater,
            origin => origin,
        }
    }

    /// The moves that the pass adds may all be removed, and others be inserted later.
    fn are_final_moves_its_own(&self) -> bool {
        let Some(blame) = self.blame() else {
            return true;
        };
        let mut moves = blame
            .costly()
            .filter(|(_, costly)| costly.cost == Cost::BankMove);
        moves.any(|(_, own)| {
            own.cause.is_some() || own.insertion.is_some_and(|own| own.writer.is_some())
        })
    }

    /// The rule that leaves the fewest moves after the pass, if it beats LLVM's and adds no error. Of equals, it is
    /// the later one.
    pub fn best_after_pass(&self) -> Option<&Row> {
        let llvm = &self.rows[0].score;
        let is_better = |row: &&Row| {
            row.score.count(Severity::Error) <= llvm.count(Severity::Error)
                && row.score.crossings < llvm.crossings
        };
        let better = self.rows.iter().rev().filter(is_better);
        better.min_by_key(|row| row.score.crossings)
    }
}

#[cfg(test)]
mod tests {
    use super::Origin;

    #[test]
    fn the_assembly_has_the_last_word() {
        assert_eq!(Origin::of(0, 16, None), Origin::AddedByPass);
        assert_eq!(Origin::of(0, 16, Some(12)), Origin::AddedByPass);
        assert_eq!(Origin::of(0, 16, Some(0)), Origin::RemovedLater);
        assert_eq!(Origin::of(16, 16, Some(16)), Origin::ThereBefore);
        assert_eq!(Origin::of(16, 0, None), Origin::RemovedByPass);
        assert_eq!(Origin::of(0, 0, Some(4)), Origin::AddedLater);
        assert_eq!(Origin::of(0, 0, Some(0)), Origin::NoCopies);
    }
}
