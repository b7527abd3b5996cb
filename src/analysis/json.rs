//! Decisions as JSON. `docs/reference.md` lists the fields, and programs rely on them.

use super::{Change, Narrator, doubt, headline};
use crate::mir::Function;
use crate::passes::{DecisionId, Trace, Value};
use serde_json::{Map, Value as Json, json};

pub fn decision_json(
    narrator: &mut Narrator,
    trace: &Trace,
    id: DecisionId,
    changes: &[Change],
) -> Json {
    let decision = &trace[id];
    let explanation = narrator.explain(trace, id);
    let function = narrator.function_before(trace, id);
    let facts: Map<_, _> = decision
        .facts
        .values()
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value_json(function, value)))
        .collect();
    json!({
        "id": trace.label(id),
        "function": function.name,
        "pass": trace.pass.name,
        "rule": trace.rule.name,
        "phase": decision.phase,
        "kind": decision.facts.kind(),
        "subject": trace.subject_name(id),
        "instruction": decision.subject.map(|inst| function.inst_text(inst)),
        "block": decision.subject.and_then(|inst| function.block_of(inst)).map(|block| function.block_name(block)),
        "verdict": decision.facts.verdict(),
        "facts": facts,
        "edits": changes.iter().map(change_json).collect::<Vec<_>>(),
        "parent": decision.parent.map(|parent| trace.label(parent)),
        "cause": decision.cause.map(|cause| trace.label(cause)),
        "certain": doubt(trace, id).is_none(),
        "flipped": decision.is_flipped,
        "llvm_function": Some(decision.facts.llvm_function()).filter(|name| !name.is_empty()),
        "summary": headline(trace, id),
        "explanation": explanation,
    })
}

fn value_json(function: &Function, value: Value) -> Json {
    match value {
        Value::Absent => Json::Null,
        Value::Flag(flag) => flag.into(),
        Value::Number(number) => number.into(),
        Value::Name(name) => name.into(),
        Value::Reg(reg) => function.reg_name(reg).into(),
        Value::Inst(inst) => function.inst_text(inst).into(),
        Value::Block(block) => function.block_name(block).into(),
    }
}

fn change_json(change: &Change) -> Json {
    let kind: &str = change.into();
    match change {
        Change::Insert { block, text }
        | Change::Erase { block, text }
        | Change::Move { block, text } => {
            json!({ "kind": kind, "block": block, "text": text })
        }
        Change::Rewrite { before, after } | Change::Replace { before, after } => {
            json!({ "kind": kind, "before": before, "after": after })
        }
        Change::Class {
            register,
            before,
            after,
        } => {
            json!({ "kind": kind, "register": register, "before": before, "after": after })
        }
        Change::AddBlock { block } => json!({ "kind": kind, "block": block }),
    }
}
