//! A comparison as JSON. `docs/findings.md` lists the fields, and programs rely on them.

use super::{Comparison, Finished, Row};
use crate::analysis::check::Severity;
use serde_json::{Value as Json, json};

impl Comparison {
    /// An object for each rule, one for llc's flag if it was tried, one for the build's own assembly, and last the answer.
    pub fn json(&self) -> Vec<Json> {
        let llvm = &self.rows[0];
        let function = &self.function().name;
        let rule = |Row {
                        trace,
                        score,
                        difference,
                        assembly,
                    }: &Row| {
            json!({
                "kind": "rule",
                "function": function,
                "rule": trace.rule.name,
                "copies": score.copies,
                "crossings": score.crossings,
                "errors": score.count(Severity::Error),
                "warnings": score.count(Severity::Warning),
                "notes": score.count(Severity::Note),
                "first_difference": difference.as_ref().map(|difference| &difference.label),
                "assembly": assembly.as_ref().map(assembly_json),
            })
        };
        let flag = self.flagged.as_ref().map(|(flag, assembly)| {
            json!({ "kind": "flag", "function": function, "flag": flag, "assembly": assembly_json(assembly) })
        });
        let shipped = self.shipped.as_ref().map(|shipped| {
            json!({
                "kind": "shipped",
                "function": function,
                "assembly": shipped.measures,
                "reproduced": self.is_reproduced(),
            })
        });
        let answer = json!({
            "kind": "answer",
            "function": function,
            "origin": <&str>::from(self.origin()),
            "crossings_before": llvm.score.crossings_before,
            "crossings_after": llvm.score.crossings,
            "message": self.answer(),
        });
        self.rows
            .iter()
            .map(rule)
            .chain(flag)
            .chain(shipped)
            .chain([answer])
            .collect()
    }
}

fn assembly_json(finished: &Finished) -> Json {
    match finished {
        Err(error) => json!({ "error": error }),
        Ok(assembly) => json!(assembly.measures),
    }
}
