//! What is wrong or costly after a run, in a few numbers and in one line.

use super::check::{Code, Finding, Severity};
use super::{count, doubt};
use crate::measure::Crossing;
use crate::passes::{Kind, Trace};
use std::fmt;

/// Greater is worse: the fields are in order of weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    /// The function is then half rewritten, so nothing else is counted.
    pub crashes: bool,
    pub errors: usize,
    pub waterfalls: usize,
    /// In loops.
    pub bank_moves: u32,
    /// Those that are not about waterfalls or bank moves.
    pub other_warnings: usize,
    /// Some decision rests on text that is missing or unknown.
    pub is_uncertain: bool,
}

impl Standing {
    pub fn of(trace: &Trace, crossings: &[Crossing], findings: &[Finding]) -> Standing {
        let mut standing = Standing {
            crashes: trace.crash().is_some(),
            is_uncertain: trace.ids().any(|id| doubt(trace, id).is_some()),
            ..Standing::default()
        };
        if standing.crashes {
            return standing;
        }
        standing.waterfalls = trace.of_kind(Kind::Waterfall).count();
        standing.bank_moves = crossings.iter().map(|crossing| crossing.moves).sum();
        for finding in findings {
            match (finding.severity, finding.code) {
                (Severity::Error, _) => standing.errors += 1,
                (_, Code::Waterfall | Code::BankCopyInLoop) | (Severity::Note, _) => {}
                (Severity::Warning, _) => standing.other_warnings += 1,
            }
        }
        standing
    }

    pub fn has_errors(self) -> bool {
        self.crashes || self.errors > 0
    }

    pub fn is_clean(self) -> bool {
        self.phrases().is_empty()
    }

    fn phrases(self) -> Vec<String> {
        let mut phrases = Vec::new();
        if self.crashes {
            phrases.push("a crash in llc".to_owned());
        }
        if self.errors > 0 {
            phrases.push(count(self.errors, "error"));
        }
        if self.waterfalls > 0 {
            phrases.push(count(self.waterfalls, "waterfall loop"));
        }
        if self.bank_moves > 0 {
            phrases.push(format!("{} in loops", count(self.bank_moves, "bank move")));
        }
        if self.other_warnings > 0 {
            let noun = if phrases.is_empty() {
                "warning"
            } else {
                "other warning"
            };
            phrases.push(count(self.other_warnings, noun));
        }
        phrases
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.is_clean() {
            true => out.write_str("no error or warning"),
            false => out.write_str(&self.phrases().join(", ")),
        }
    }
}

/// Such as "80 bank moves in loops; preserve-agpr leaves 0".
pub fn result_of(own: Standing, other: Standing, other_title: &str) -> String {
    let without_moves = |standing| Standing {
        bank_moves: 0,
        ..standing
    };
    let opening = match own {
        Standing {
            is_uncertain: true, ..
        } => format!("Uncertain: {own}"),
        _ if own.is_clean() => "No error or warning after this pass".to_owned(),
        _ => format!("After this pass, {own}"),
    };
    if own.phrases() == other.phrases() {
        format!("{opening}; the same under {other_title}")
    } else if own.bank_moves > 0 && without_moves(own).is_clean() && without_moves(other).is_clean()
    {
        format!("{opening}; {other_title} leaves {}", other.bank_moves)
    } else {
        format!("{opening}; {other_title} leaves {other}")
    }
}
