//! The instructions of a function in the text of LLVM IR, as LLVM prints it: one to a line.

use rustc_hash::FxHashMap;

/// In the text, these may come before `call`.
const CALL_MARKERS: [&str; 3] = ["tail", "musttail", "notail"];
/// The bound is for broken input, where scopes and callers can form a cycle.
const DEEPEST: usize = 64;

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    /// With its `%`.
    pub result: Option<&'a str>,
    pub opcode: &'a str,
    /// From the opcode up to the metadata.
    pub operation: &'a str,
    /// Such as `!12`.
    pub location: Option<&'a str>,
}

impl<'a> Statement<'a> {
    pub fn of(line: &'a str) -> Statement<'a> {
        let line = line.trim_ascii();
        let (result, rest) = match line.split_once(" = ") {
            Some((result, rest)) if result.starts_with('%') => (Some(result), rest),
            _ => (None, line),
        };
        let rest = match rest.split_once(' ') {
            Some((first, call)) if CALL_MARKERS.contains(&first) => call,
            _ => rest,
        };
        let operation = rest.split(", !").next().unwrap_or(rest);
        let location = rest.split_once(", !dbg ").map(|(_, location)| location);
        Statement {
            result,
            opcode: operation.split(' ').next().unwrap_or_default(),
            operation,
            location: location.and_then(|rest| rest.split([',', ' ']).next()),
        }
    }

    /// The local names that it mentions.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names_in(self.operation)
    }

    pub fn callee(&self) -> Option<&'a str> {
        if self.opcode != "call" {
            return None;
        }
        self.operation.split_once('@')?.1.split('(').next()
    }

    /// Of a call, each with its type. An argument that holds a comma comes in pieces.
    pub fn arguments(&self) -> Vec<&'a str> {
        let named = self.operation.split_once('@');
        let Some((_, list)) = named.and_then(|(_, rest)| rest.split_once('(')) else {
            return Vec::new();
        };
        let list = list.rsplit_once(')').map_or(list, |(list, _)| list);
        list.split(", ").collect()
    }

    /// The second operand of a binary operator, if that is a number.
    pub fn constant(&self) -> Option<i64> {
        self.operation.rsplit_once(", ")?.1.parse().ok()
    }

    /// `None` unless the result is an integer or a float of 32 or 64 bits, or a pointer.
    pub fn result_type(&self) -> Option<&'a str> {
        let operation = self.operation;
        let typed = match self.opcode {
            "icmp" | "fcmp" | "alloca" | "extractvalue" | "cmpxchg" => return None,
            "getelementptr" | "select" | "atomicrmw" => operation.split_once(", ")?.1,
            "extractelement" => operation.split_once(" x ")?.1,
            "call" => operation.split(['@', '"']).next()?,
            _ => operation
                .rsplit_once(" to ")
                .map_or(operation, |(_, to)| to),
        };
        let mut start = 0;
        for word in typed.split([' ', ',', '>']) {
            let end = start + word.len();
            let is_integer = word
                .strip_prefix('i')
                .is_some_and(|bits| bits.parse::<u32>().is_ok());
            match word {
                "i32" | "i64" | "float" | "double" => return Some(word),
                "ptr" if typed[end..].starts_with(" addrspace(") => {
                    return Some(&typed[start..=end + typed[end..].find(')')?]);
                }
                "ptr" => return Some(word),
                "half" | "bfloat" | "void" => return None,
                _ if is_integer || word.starts_with(['<', '[', '{', '%']) => return None,
                _ => start = end + 1,
            }
        }
        None
    }
}

pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split([' ', ',', '(', ')']);
    words.filter(|word| word.starts_with('%'))
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// One step of an inlined instruction's way out to its kernel.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub location: &'a str,
    pub position: Position,
    pub function: &'a str,
}

/// A module's debug locations.
pub struct Locations<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> Locations<'a> {
    pub fn of(ir: &'a str) -> Locations<'a> {
        let lines = ir.lines().map(str::trim_ascii_start);
        let nodes = lines.filter(|line| line.starts_with('!'));
        Locations(nodes.filter_map(|line| line.split_once(" = ")).collect())
    }

    /// `location` is a name such as `!12`, or a `!DILocation(...)` written in place.
    fn field(&self, location: &'a str, name: &str) -> Option<&'a str> {
        let node = self.0.get(location).copied().unwrap_or(location);
        let (_, value) = node.split_once(name)?;
        value.split([',', ')']).next()
    }

    pub fn position(&self, location: &'a str) -> Option<Position> {
        let line = self.field(location, "(line: ")?.parse().ok()?;
        let column = self
            .field(location, " column: ")
            .unwrap_or("0")
            .parse()
            .ok()?;
        if line == 0 {
            None
        } else {
            Some(Position { line, column })
        }
    }

    /// The innermost first.
    pub fn frames(&self, location: &'a str) -> Vec<Frame<'a>> {
        let callers = std::iter::successors(Some(location), |own| self.field(own, "inlinedAt: "));
        let mut frames = Vec::new();
        for location in callers.take(DEEPEST) {
            let scopes = std::iter::successors(Some(location), |own| self.field(own, "scope: "));
            let function = scopes
                .take(DEEPEST)
                .find_map(|scope| self.field(scope, "(name: "));
            if let Some(position) = self.position(location) {
                frames.push(Frame {
                    location,
                    position,
                    function: function.unwrap_or_default().trim_matches('"'),
                });
            }
        }
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_is_that_of_the_result() {
        for (line, expected) in [
            (
                "%a = getelementptr inbounds float, ptr addrspace(1) %p, i64 %i, !dbg !3",
                Some("ptr addrspace(1)"),
            ),
            (
                "%a = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y()",
                Some("i32"),
            ),
            ("%a = fptosi float %f to i64", Some("i64")),
            ("%a = load i8, ptr %p", None),
            ("%a = load <2 x i32>, ptr %p", None),
            ("%a = select i1 %c, float %x, float %y", Some("float")),
            ("%a = extractelement <4 x i32> %v, i64 0", Some("i32")),
            ("%a = icmp eq i32 %x, 0", None),
        ] {
            assert_eq!(Statement::of(line).result_type(), expected, "{line}");
        }
    }
}
