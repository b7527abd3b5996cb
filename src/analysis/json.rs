//! Decisions as JSON. `docs/reference.md` lists the fields, and programs rely on them.

use super::{Change, Narrator, doubt, headline};
use crate::mir::Function;
use crate::passes::{DecisionId, Trace, Value};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub struct DecisionRecord<'a> {
    id: String,
    function: &'a str,
    pass: &'static str,
    rule: &'static str,
    llvm: u32,
    phase: &'static str,
    kind: &'static str,
    subject: String,
    instruction: Option<String>,
    block: Option<String>,
    verdict: &'static str,
    #[serde(serialize_with = "as_object")]
    facts: Vec<(&'static str, Fact)>,
    edits: &'a [Change],
    parent: Option<String>,
    cause: Option<String>,
    certain: bool,
    flipped: bool,
    llvm_function: Option<&'static str>,
    summary: String,
    explanation: String,
}

/// A fact, with registers, instructions and blocks spelled as in the MIR.
#[derive(Serialize)]
#[serde(untagged)]
enum Fact {
    Absent,
    Flag(bool),
    Number(i64),
    Text(String),
}

impl Fact {
    fn of(function: &Function, value: Value) -> Fact {
        match value {
            Value::Absent => Fact::Absent,
            Value::Flag(flag) => Fact::Flag(flag),
            Value::Number(number) => Fact::Number(number),
            Value::Name(name) => Fact::Text(name.to_owned()),
            Value::Reg(reg) => Fact::Text(function.reg_name(reg)),
            Value::Inst(inst) => Fact::Text(function.inst_text(inst)),
            Value::Block(block) => Fact::Text(function.block_name(block)),
        }
    }
}

fn as_object<S: Serializer>(facts: &[(&str, Fact)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(facts.iter().map(|(name, fact)| (name, fact)))
}

pub fn decision_json<'a>(
    narrator: &mut Narrator,
    trace: &'a Trace,
    id: DecisionId,
    changes: &'a [Change],
) -> DecisionRecord<'a> {
    let decision = &trace[id];
    let explanation = narrator.explain(trace, id);
    let function = narrator.function_before(trace, id);
    let block = decision.subject.and_then(|inst| function.block_of(inst));
    let facts = decision.facts.values().into_iter();
    DecisionRecord {
        id: trace.label(id),
        function: &trace.function.name,
        pass: trace.pass.name,
        rule: trace.rule.name,
        llvm: trace.function.subtarget.llvm.number(),
        phase: decision.phase,
        kind: decision.facts.kind().name(),
        subject: trace.subject_name(id),
        instruction: decision.subject.map(|inst| function.inst_text(inst)),
        block: block.map(|block| function.block_name(block)),
        verdict: decision.facts.verdict(),
        facts: facts
            .map(|(name, value)| (name, Fact::of(function, value)))
            .collect(),
        edits: changes,
        parent: decision.parent.map(|parent| trace.label(parent)),
        cause: decision.cause.map(|cause| trace.label(cause)),
        certain: doubt(trace, id).is_none(),
        flipped: decision.is_flipped,
        llvm_function: Some(decision.facts.llvm_function()).filter(|name| !name.is_empty()),
        summary: headline(trace, id),
        explanation,
    }
}
