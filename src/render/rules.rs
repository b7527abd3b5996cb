//! A comparison of rules in sentences, and as JSON. `docs/compare.md` lists the fields, and programs rely on them.

use crate::analysis::check::Severity;
use crate::analysis::count;
use crate::study::change::Change;
use crate::study::compare::{Comparison, Difference, Origin, Row};
use crate::study::finish::Finished;
use serde_json::{Value as Json, json};

impl Comparison {
    /// Where the loops' bank moves come from, and what would remove them.
    pub fn answer(&self) -> String {
        if let Some((shipped, _)) = &self.shipped
            && !self.is_reproduced()
        {
            return format!(
                "The build's final code has {}. This compile does not reproduce it, so the other figures are not about \
                 your compiler.",
                shipped.summary()
            );
        }
        let llvm = &self.rows[0];
        let pass = llvm.trace.pass.name;
        let before = llvm.score.crossings_before;
        let after = llvm.score.crossings;
        let finally = self.final_code().map(|own| own.measures.bank_moves);
        let verdict = match self.origin() {
            Origin::Unknown => {
                return format!(
                    "llc crashes in {pass}, so there is no answer. `mirstep check` says where."
                );
            }
            Origin::NoCopies if finally.is_none() => "The pass leaves no bank moves in loops",
            Origin::NoCopies => "There are no bank moves in loops",
            Origin::AddedByPass if before == 0 => "This pass added the loop's bank moves",
            Origin::AddedByPass => {
                "This pass added some of the loop's bank moves, and the rest were there before it"
            }
            Origin::ThereBefore if finally > Some(after) => {
                "Some of the loop's bank moves were there before this pass, and later passes inserted more"
            }
            Origin::ThereBefore => "The loop's bank moves were there before this pass",
            Origin::RemovedByPass => "This pass removed the loop's bank moves",
            Origin::RemovedLater => "Later passes removed the loop's bank moves",
            Origin::AddedLater => "Later passes inserted the loop's bank moves",
        };
        let mut text = format!("{verdict}: {before} before {pass}, {after} after it");
        if let Some(moves) = finally {
            text += &format!(", {moves} in the final code");
        }
        let mut sentences = vec![text + "."];
        match self.blame() {
            Some(blame) => sentences.extend(blame.cause_sentence(&llvm.trace)),
            None => sentences.extend(self.best_after_pass().map(|best| {
                let moves = count(best.score.crossings, "bank move");
                format!("{} leaves {moves} after the pass.", best.trace.rule.name)
            })),
        }
        sentences.extend(self.next_step(finally).map(str::to_owned));
        sentences.join(" ")
    }

    fn next_step(&self, finally: Option<u32>) -> Option<&'static str> {
        match (&self.finish, finally) {
            (None, None) => {
                Some("Later passes may add or remove some: --asm shows the final code.")
            }
            (None, Some(1..)) => {
                Some("--asm finishes the compile under each rule, and names the cause.")
            }
            (Some(_), Some(1..)) => Some(
                "`mirstep blame` names the pass that inserted each, and `mirstep advise` tries remedies.",
            ),
            _ => None,
        }
    }

    /// The flag for the other form of MFMA, as a user would write it, and what it gives.
    pub fn flagged(&self) -> Option<(&str, &Finished)> {
        let trial = self.finish.as_ref()?.flagged.as_ref()?;
        match trial.changes.first()? {
            Change::Flag(flag) => Some((flag.trim_end_matches("=1"), &trial.after)),
            _ => None,
        }
    }

    /// An object for each rule, one for llc's flag if it was tried, one for the build's own assembly, and last the answer.
    pub fn json(&self) -> Vec<Json> {
        let llvm = &self.rows[0];
        let function = &self.function().name;
        let mut objects = Vec::new();
        for row in &self.rows {
            objects.push(json!({
                "kind": "rule",
                "function": function,
                "rule": row.trace.rule.name,
                "copies": row.score.copies,
                "crossings": row.score.crossings,
                "errors": row.score.count(Severity::Error),
                "warnings": row.score.count(Severity::Warning),
                "notes": row.score.count(Severity::Note),
                "first_difference": row.difference.as_ref().map(|difference| &difference.label),
                "assembly": row.assembly.as_ref().map(assembly_json),
                "compiler": self.finish.as_ref().map(|finish| finish.compiler.name()),
            }));
        }
        if let Some((flag, assembly)) = self.flagged() {
            objects.push(json!({
                "kind": "flag",
                "function": function,
                "flag": flag,
                "assembly": assembly_json(assembly),
                "compiler": self.blame().and_then(|own| Some(own.compiler.as_ref()?.name())),
            }));
        }
        if let Some((shipped, _)) = &self.shipped {
            objects.push(json!({
                "kind": "shipped",
                "function": function,
                "assembly": shipped.measures,
                "reproduced": self.is_reproduced(),
            }));
        }
        objects.push(json!({
            "kind": "answer",
            "function": function,
            "origin": <&str>::from(self.origin()),
            "crossings_before": llvm.score.crossings_before,
            "crossings_after": llvm.score.crossings,
            "assembly": self.final_code().map(|own| own.measures),
            "cause": self.blame().and_then(|blame| blame.cause_label(&llvm.trace)),
            "message": self.answer(),
        }));
        objects
    }
}

impl Row {
    /// Where it first differs from the rule of that name.
    pub fn difference_from(&self, llvm: &str) -> String {
        let rule = self.trace.rule.name;
        let Some(Difference { label, headlines }) = &self.difference else {
            return format!("{rule} does just what {llvm} does.");
        };
        let [theirs, ours] = headlines
            .each_ref()
            .map(|headline| headline.as_deref().unwrap_or("no such decision"));
        let contrast = if theirs == ours {
            format!("\"{ours}\" in both, with other edits")
        } else {
            format!("\"{theirs}\" becomes \"{ours}\"")
        };
        format!("{rule} first differs from {llvm} at {label}: {contrast}.")
    }
}

fn assembly_json(finished: &Finished) -> Json {
    match finished {
        Err(error) => json!({ "error": error }),
        Ok(assembly) => json!(assembly.measures),
    }
}
