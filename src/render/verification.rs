//! What `verify` found, in words.

use crate::analysis::count;
use crate::study::verify::Agreement;
use crate::study::verify::files::{Tally, Verified};

impl Verified {
    /// One for each thing that differs or is left out.
    pub fn problems(&self) -> Vec<String> {
        let answers = match self {
            Verified::Functions { answers, .. } => answers,
            Verified::LeftOut(error) => return vec![format!("left out: {error:#}")],
            Verified::Unreadable(error) => return vec![format!("unreadable: {error:#}")],
        };
        let mut problems = Vec::new();
        for answer in answers {
            let name = &answer.function;
            match &answer.agreement {
                Agreement::Same | Agreement::BothCrash => {}
                Agreement::Differs(how) => problems.push(format!("{name} differs\n{how}")),
                Agreement::NoAnswer(why) => problems.push(format!("{name} is left out: {why}")),
            }
        }
        problems
    }
}

impl Tally {
    pub fn summary(&self) -> String {
        let mut summary = format!("{}/{} functions match llc", self.matched, self.compared);
        let asides = [
            (self.functions_left_out, "function", "left out"),
            (self.files_left_out, "file", "left out"),
            (self.unreadable, "file", "unreadable"),
        ];
        for (number, thing, fate) in asides {
            if number > 0 {
                summary += &format!("; {} {fate}", count(number, thing));
            }
        }
        summary
    }
}
