//! A comparison as JSON. `docs/findings.md` lists the fields, and programs rely on them.

use super::{Comparison, Finished, Row};
use crate::analysis::check::Severity;
use crate::llc::assembly::{Measures, VGPR_FORM_FLAG};
use serde_json::{Value as Json, json};

impl Comparison {
    /// An object for each rule, one for llc's flag if it was tried, and last the answer.
    pub fn json(&self) -> Vec<Json> {
        let (llvm, function) = (&self.rows[0], &self.function().name);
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
        let flag = |assembly| json!({ "kind": "flag", "function": function, "flag": VGPR_FORM_FLAG, "assembly": assembly_json(assembly) });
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
            .chain(self.vgpr_form.as_ref().map(flag))
            .chain([answer])
            .collect()
    }
}

fn assembly_json(finished: &Finished) -> Json {
    match finished.as_ref().map(|assembly| assembly.measures) {
        Err(error) => json!({ "error": error }),
        Ok(Measures {
            loop_instructions,
            bank_moves,
            scratch_accesses,
            vgprs,
            agprs,
            occupancy,
        }) => json!({
            "loop_instructions": loop_instructions,
            "bank_moves": bank_moves,
            "scratch_accesses": scratch_accesses,
            "vgprs": vgprs,
            "agprs": agprs,
            "occupancy": occupancy,
        }),
    }
}
