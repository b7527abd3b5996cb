//! Makes values scalar in LLVM IR, in the way that the advice tells the user to in the source.

use crate::input::ir_body::Statement;
use crate::input::ir_text;
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScalarValue {
    pub function: String,
    /// With its `%`.
    pub name: String,
    /// Whether LLVM can tell that it is the same in all lanes, and so would delete a plain readfirstlane.
    pub needs_hiding: bool,
}

/// `None` unless every value is found, with a type that can be read from one lane.
pub fn apply(ir: &str, values: &[ScalarValue]) -> Option<String> {
    let mut waiting = rustc_hash::FxHashMap::default();
    for value in values {
        waiting.insert(
            (value.function.as_str(), value.name.as_str()),
            value.needs_hiding,
        );
    }
    let mut text = String::with_capacity(ir.len());
    let mut types = BTreeSet::new();
    let mut done = 0;
    for (function, span) in ir_text::bodies(ir) {
        text += &ir[done..span.start];
        done = span.end;
        for (number, line) in ir[span].split_inclusive('\n').enumerate() {
            let statement = Statement::of(line);
            let result = statement.result.unwrap_or_default();
            let Some(needs_hiding) = waiting.remove(&(function, result)) else {
                text += line;
                continue;
            };
            let kind = statement.result_type()?;
            text += &read_one_lane(line, kind, number, needs_hiding)?;
            types.insert(kind);
        }
    }
    text += &ir[done..];
    for kind in types {
        let name = intrinsic(kind);
        if !ir.contains(&format!("{name}(")) {
            text += &format!("\ndeclare {kind} {name}({kind})\n");
        }
    }
    if waiting.is_empty() { Some(text) } else { None }
}

/// The instruction itself must never be in inline assembly: LLVM would leave out the wait states around it.
fn read_one_lane(line: &str, kind: &str, number: usize, needs_hiding: bool) -> Option<String> {
    let (result, operation) = line.trim_ascii_end().split_once(" = ")?;
    let mut vector = format!("%vector.{number}");
    let mut lines = format!("  {vector} = {operation}\n");
    if needs_hiding {
        let hidden = format!("%hidden.{number}");
        lines += &format!(
            "  {hidden} = call {kind} asm \"\", \"=v,0\"({kind} {vector}) convergent nounwind memory(none)\n"
        );
        vector = hidden;
    }
    lines += &format!(
        "{result} = call {kind} {}({kind} {vector})\n",
        intrinsic(kind)
    );
    Some(lines)
}

fn intrinsic(kind: &str) -> String {
    let suffix = match kind {
        "ptr" => "p0".to_owned(),
        "float" => "f32".to_owned(),
        "double" => "f64".to_owned(),
        _ => kind.replace("ptr addrspace(", "p").replace(')', ""),
    };
    format!("@llvm.amdgcn.readfirstlane.{suffix}")
}
