//! Makes values scalar in LLVM IR, in the way that the advice tells the user to in the source.

use crate::input::ir_text::{self, Position};

/// A value of the IR, found by its place in the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ScalarValue {
    pub position: Position,
    pub is_loaded: bool,
    /// Whether LLVM can tell that it is the same in all lanes.
    pub is_uniform: bool,
}

/// `None` unless every value is found, with a type that can be read from one lane.
pub fn apply(ir: &str, function: &str, values: &[ScalarValue]) -> Option<String> {
    let body = ir_text::body_of(ir, function)?;
    let mut lines: Vec<_> = ir[body.clone()].lines().map(str::to_owned).collect();
    let mut declarations = String::new();
    for value in values {
        let locations = ir_text::locations_at(ir, value.position);
        let is_candidate = |&place: &usize| {
            let line = &lines[place];
            let location = line
                .split_once("!dbg ")
                .and_then(|(_, rest)| rest.split(',').next());
            let is_right_sort = opcode(line).is_some_and(|opcode| {
                (opcode == "load") == value.is_loaded && !matches!(opcode, "phi" | "icmp" | "fcmp")
            });
            is_right_sort && location.is_some_and(|location| locations.contains(&location))
        };
        let mut places: Vec<_> = (0..lines.len()).filter(is_candidate).collect();
        // One expression may take several instructions, and its value is the last. Unrolling repeats them.
        let last = opcode(&lines[*places.last()?])?.to_owned();
        places.retain(|&place| opcode(&lines[place]) == Some(&last));
        for place in places {
            let (edited, declaration) = read_one_lane(&lines[place], place, value.is_uniform)?;
            lines[place] = edited;
            let name = declaration.split_once('@')?.1.split_inclusive('(').next()?;
            if !ir.contains(name) && !declarations.contains(name) {
                declarations += &declaration;
            }
        }
    }
    let start = &ir[..body.start];
    let end = &ir[body.end..];
    Some(format!(
        "{start}{}\n{end}\n{declarations}",
        lines.join("\n")
    ))
}

fn opcode(line: &str) -> Option<&str> {
    line.split_once(" = ")?.1.split(' ').next()
}

/// The line with its result passed through a readfirstlane, and the declaration that this needs.
///
/// The instruction itself must never be in inline assembly: LLVM would leave out the wait states around it.
fn read_one_lane(line: &str, number: usize, is_uniform: bool) -> Option<(String, String)> {
    let (result, operation) = line.split_once(" = ")?;
    let (kind, suffix) = result_type(operation)?;
    let mut vector = format!("%vector.{number}");
    let mut lines = format!("  {vector} = {operation}\n");
    // LLVM deletes the intrinsic where it can tell that the value is uniform. An empty asm hides that.
    if is_uniform {
        let hidden = format!("%hidden.{number}");
        lines += &format!(
            "  {hidden} = call {kind} asm \"\", \"=v,0\"({kind} {vector}) convergent nounwind memory(none)\n"
        );
        vector = hidden;
    }
    let name = format!("@llvm.amdgcn.readfirstlane.{suffix}");
    lines += &format!("{result} = call {kind} {name}({kind} {vector})");
    Some((lines, format!("declare {kind} {name}({kind})\n")))
}

/// The type, and its spelling in an intrinsic's name.
fn result_type(operation: &str) -> Option<(String, String)> {
    let typed = operation
        .rsplit_once(" to ")
        .map_or(operation, |(_, to)| to);
    let mut words = typed.split([' ', ',']);
    let kind = words.find(|word| {
        matches!(*word, "i32" | "i64" | "float" | "double" | "ptr") || word.starts_with('<')
    })?;
    let space = words
        .next()
        .and_then(|word| word.strip_prefix("addrspace(")?.strip_suffix(')'));
    Some(match (kind, space) {
        ("ptr", Some(space)) => (format!("ptr addrspace({space})"), format!("p{space}")),
        ("ptr", None) => (kind.to_owned(), "p0".to_owned()),
        ("float", _) => (kind.to_owned(), "f32".to_owned()),
        ("double", _) => (kind.to_owned(), "f64".to_owned()),
        ("i32" | "i64", _) => (kind.to_owned(), kind.to_owned()),
        _ => return None,
    })
}
