//! The question that a bug report starts from: where do the loop's bank moves come from?

use super::{Comparison, Row};
use crate::analysis::check::Severity;
use crate::analysis::count;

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

fn final_moves(row: &Row) -> Option<u32> {
    Some(row.assembly.as_ref()?.as_ref().ok()?.measures.bank_moves)
}

impl Comparison {
    /// Under LLVM's own rule.
    pub fn origin(&self) -> Origin {
        let llvm = &self.rows[0];
        match llvm.trace.crash() {
            Some(_) => Origin::Unknown,
            None if !self.is_reproduced() => match &self.shipped {
                Some(shipped) if shipped.measures.bank_moves == 0 => Origin::NoCopies,
                _ => Origin::Unknown,
            },
            None => Origin::of(
                llvm.score.crossings_before,
                llvm.score.crossings,
                final_moves(llvm),
            ),
        }
    }

    pub fn answer(&self) -> String {
        if let Some(shipped) = self.shipped.as_ref().filter(|_| !self.is_reproduced()) {
            return format!(
                "The build's assembly has {}. This compile does not reproduce it, so the other figures are not about \
                 your compiler.",
                shipped.summary()
            );
        }
        let llvm = &self.rows[0];
        let pass = llvm.trace.pass.name;
        let before = llvm.score.crossings_before;
        let after = llvm.score.crossings;
        let counts = format!("{before} before {pass}, {after} after it");
        let counts = final_moves(llvm).map_or(counts.clone(), |moves| {
            format!("{counts}, {moves} in the assembly")
        });
        let verdict = match self.origin() {
            Origin::Unknown => {
                return format!(
                    "llc crashes in {pass}, so there is no answer. `mirstep check` says where."
                );
            }
            Origin::NoCopies => "There are no bank moves in loops",
            Origin::AddedByPass if before == 0 => "This pass added the loop's bank moves",
            Origin::AddedByPass => {
                "This pass added some of the loop's bank moves, and the rest were there before it"
            }
            Origin::ThereBefore => "The loop's bank moves were there before this pass",
            Origin::RemovedByPass => "This pass removed the loop's bank moves",
            Origin::RemovedLater => "Later passes removed the loop's bank moves",
            Origin::AddedLater => "Later passes added the loop's bank moves",
        };
        let hint = match final_moves(llvm) {
            _ if llvm.assembly.is_none() => Some("--asm shows what later passes make of that."),
            Some(1..) => Some(
                "`mirstep blame` names the maker of each, and `mirstep advise` tries remedies.",
            ),
            _ => None,
        };
        let hint = hint.map(str::to_owned);
        let sentences = [Some(format!("{verdict}: {counts}.")), self.remedy(), hint];
        sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The sound rule that leaves the fewest moves, if it beats LLVM's. Of equals, it is the later one.
    fn remedy(&self) -> Option<String> {
        let llvm = &self.rows[0];
        let is_finished = final_moves(&self.rows[0]).is_some();
        let moves = |row: &Row| {
            if is_finished {
                final_moves(row)
            } else {
                Some(row.score.crossings)
            }
        };
        let sound =
            self.rows.iter().rev().filter(|row| {
                row.score.count(Severity::Error) <= llvm.score.count(Severity::Error)
            });
        let (fewest, best) = sound
            .filter_map(|row| Some((moves(row)?, row)))
            .min_by_key(|&(moves, _)| moves)?;
        let place = if is_finished {
            "in the assembly"
        } else {
            "after the pass"
        };
        (fewest < moves(llvm)?).then(|| {
            format!(
                "{} leaves {} {place}.",
                best.trace.rule.name,
                count(fewest, "bank move")
            )
        })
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
