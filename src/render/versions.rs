//! What differs between versions of LLVM, in sentences.

use crate::analysis::{describe_behaviour, span};
use crate::input::other_passes;
use crate::passes::fix_sgpr_copies::Behaviours;
use crate::study::compare::compilers::{Attempt, Compilers, Fault, Loss, Mishap};
use crate::study::compare::versions::{Cause, Parting, Versions};
use crate::study::history::{History, Trend};

pub const TOO_FEW_COMPILERS: &str =
    "Fewer than two installed compilers could compile this. Put llc-19, llc-20 and so on on PATH.";

impl History {
    /// Such as "fixed in 23". A version between, which was not tried, may have had the fix already.
    fn fix(&self) -> Option<String> {
        let first = self.fixed_by()?;
        let is_next = self.with.last() == Some(&(first - 1));
        Some(format!(
            "fixed {} {first}",
            if is_next { "in" } else { "by" }
        ))
    }

    /// Such as "in 22, fixed in 23".
    pub fn in_brief(&self) -> String {
        match self.fix() {
            Some(fix) => format!("in {}, {fix}", span(&self.with)),
            None => format!("in {}", span(&self.with)),
        }
    }

    /// `opening` is such as "Given this MIR, it happens".
    pub fn sentence(&self, opening: &str) -> Option<String> {
        let last = self.with.last()?;
        let mut text = format!("{opening} in LLVM {}", span(&self.with));
        let earlier: Vec<_> = self
            .without
            .iter()
            .copied()
            .filter(|major| major < last)
            .collect();
        if !earlier.is_empty() {
            text += &format!(", not in {}", span(&earlier));
        }
        if let Some(fix) = self.fix() {
            text += &format!(", and is {fix}");
        }
        if !self.otherwise_broken.is_empty() {
            text += &format!(
                "; in {} it gives another error",
                span(&self.otherwise_broken)
            );
        }
        Some(text + ".")
    }
}

/// Such as "si-fold-operands (SI Fold Operands)", from a pass's title or its name.
pub fn pass_words(pass: &str) -> String {
    match other_passes::name_of(pass) {
        Some(name) => format!("{name} ({pass})"),
        None => pass.to_owned(),
    }
}

impl Attempt {
    /// For JSON.
    pub fn fault_name(&self) -> Option<&'static str> {
        match self.fault() {
            None if !self.has_answer() => Some("no-answer"),
            fault => fault.map(<&str>::from),
        }
    }

    /// `None` if all went well.
    pub fn trouble(&self) -> Option<String> {
        if let (Some(Fault::Wrong), Some(error)) = (self.fault(), self.error()) {
            return Some(format!("error[{}]: {}", error.code, error.message));
        }
        let (what, word, complaint) = match self.mishap.as_ref()? {
            Mishap::Crash(complaint) => ("crashes", "in", complaint),
            Mishap::Verifier(complaint) => ("fails the verifier", "after", complaint),
            Mishap::Fallback(complaint) => ("falls back from GlobalISel", "in", complaint),
            Mishap::NoAnswer(reason) => return Some(format!("no answer: {reason}")),
        };
        Some(match &complaint.pass {
            Some(pass) => format!("{what} {word} {}: {}", pass_words(pass), complaint.gist()),
            None => format!("{what}: {}", complaint.gist()),
        })
    }
}

impl Compilers {
    /// `None` if fewer than two answered.
    pub fn answer(&self) -> Option<String> {
        let [scratch, occupancy] = [Loss::Scratch, Loss::Occupancy].map(|loss| self.losers(loss));
        Some(match self.trend()? {
            Trend::Broken(history) => format!("The compile is broken {}.", history.in_brief()),
            Trend::Costlier(history) => format!(
                "The final loops have more bank moves, scratch accesses or readfirstlanes {}.",
                history.in_brief()
            ),
            _ if !scratch.with.is_empty() => {
                format!("The final code uses more scratch {}.", scratch.in_brief())
            }
            _ if !occupancy.with.is_empty() => {
                format!("The occupancy is lower {}.", occupancy.in_brief())
            }
            Trend::Different(all) => format!(
                "The final code differs, but not in its costly instructions, scratch or occupancy, in {}.",
                span(&all)
            ),
            Trend::Alike(all) => format!("The final code's figures are alike in {}.", span(&all)),
        })
    }
}

impl Versions {
    pub fn answer(&self) -> String {
        match self.trend() {
            None => "No version's result is certain, so there is no answer.".to_owned(),
            Some(Trend::Broken(history)) => {
                format!("The pass's output is broken {}.", history.in_brief())
            }
            Some(Trend::Costlier(history)) => {
                format!(
                    "The pass leaves more bank moves in loops {}.",
                    history.in_brief()
                )
            }
            Some(Trend::Alike(all)) => format!("The pass gives the same result in {}.", span(&all)),
            Some(Trend::Different(all)) => format!(
                "The pass's results differ, but the checker finds no error in {}.",
                span(&all)
            ),
        }
    }
}

impl Parting {
    pub fn cause_name(&self) -> &'static str {
        match self.cause {
            Cause::Behaviour(behaviour) => behaviour.into(),
            Cause::Rule(rule) => rule.name,
            Cause::Tables => "tables",
        }
    }

    pub fn sentence(&self) -> String {
        let Parting { older, newer, .. } = self;
        let place = self
            .label
            .as_ref()
            .map_or(String::new(), |label| format!(" at {label}"));
        let cause = match self.cause {
            Cause::Behaviour(behaviour) if Behaviours::of(*newer).has(behaviour) => {
                format!("New in {newer}: {}", describe_behaviour(behaviour))
            }
            Cause::Behaviour(behaviour) => {
                format!("No longer so in {newer}: {}", describe_behaviour(behaviour))
            }
            Cause::Rule(rule) => {
                format!(
                    "The PHI rule becomes {}, that of {}",
                    rule.name, rule.summary
                )
            }
            Cause::Tables => "Their opcodes or register classes differ".to_owned(),
        };
        format!("The passes of {older} and {newer} first differ{place}. {cause}.")
    }
}
