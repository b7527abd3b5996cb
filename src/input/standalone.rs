//! Makes a function that llc can load without the IR module that it was compiled from.

use super::pattern;
use crate::mir::target::{Arch, PhysReg};
use crate::mir::{Function, InstId, Operand, Text};
use regex_lite::Regex;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

static METADATA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r", ![\w.]+ (![0-9]+|<0x[0-9a-f]+>|!\{[^}]*\})"));
static UNNAMED_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r" (from|into|on) (%ir\.[0-9]+\b|%ir\.<badref>|`[^`]*`)( [+-] [0-9]+)?")
});
static NAMED_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#" (from|into|on) (%ir\.|@)("[^"]*"|[-\w.$]+)( [+-] [0-9]+)?"#));
static STACK_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(%stack\.[0-9]+)\.("[^"]*"|[-\w.$]+)"#));

/// Drops references to metadata and to unnamed IR, and on request to named blocks and addresses too.
pub fn detach(function: &mut Function, keeps_names: bool) {
    let cleaned =
        |function: &mut Function, text: Text, edits: &[(&str, &LazyLock<Regex>, &str)]| {
            let old = function.text(text);
            let due = edits.iter().filter(|(sign, ..)| old.contains(sign));
            let new = due.fold(old.to_owned(), |text, (_, pattern, with)| {
                pattern.replace_all(&text, *with).into_owned()
            });
            if new == old {
                text
            } else {
                function.keep(&new)
            }
        };
    let stack = ("%stack.", &STACK_NAME, "$1");
    let mut memory = vec![
        stack,
        ("!", &METADATA, ""),
        ("%ir.", &UNNAMED_ADDRESS, ""),
        ("`", &UNNAMED_ADDRESS, ""),
    ];
    if !keeps_names {
        memory.push((" ", &NAMED_ADDRESS, ""));
    }
    for inst in function.insts().collect::<Vec<InstId>>() {
        function[inst].debug_location = Text::EMPTY;
        function[inst].attachments = Text::EMPTY;
        function[inst].memory = cleaned(function, function[inst].memory, &memory);
        let mut operands = std::mem::take(&mut function[inst].operands);
        operands.retain_mut(|operand| {
            let Operand::Other(text) = operand else {
                return true;
            };
            *text = cleaned(function, *text, &[stack]);
            !function.text(*text).starts_with('!') && !function.text(*text).starts_with("<0x")
        });
        function[inst].operands = operands;
    }
    for block in function.layout.clone() {
        let label = function.text(function[block].label);
        let (name, attributes) = label.split_once(" (").unwrap_or((label, ""));
        let attributes = attributes.trim_end_matches(')').split(", ");
        let attributes: Vec<_> = attributes
            .filter(|attribute| !attribute.is_empty() && !attribute.contains("%ir-block."))
            .collect();
        let attributes = if attributes.is_empty() {
            String::new()
        } else {
            format!(" ({})", attributes.join(", "))
        };
        function[block].label = function.keep(&format!(
            "{}{attributes}",
            if keeps_names { name } else { "" }
        ));
    }
}

/// The names that follow a prefix such as `%ir.` in operands, as they are written.
fn names_after<'a>(function: &'a Function, prefix: &'a str) -> BTreeSet<&'a str> {
    let others = function
        .insts()
        .flat_map(|inst| &function[inst].operands)
        .filter_map(|operand| match *operand {
            Operand::Other(text) => Some(text),
            _ => None,
        });
    let texts = others
        .chain(function.insts().map(|inst| function[inst].memory))
        .map(|text| function.text(text));
    let name = |rest: &'a str| match rest.strip_prefix('"') {
        Some(quoted) => rest.get(..quoted.find('"')? + 2),
        None => rest
            .split(|next: char| !next.is_ascii_alphanumeric() && !"-_.$".contains(next))
            .next(),
    };
    let texts = texts.filter(|text| !text.starts_with('&') && !text.starts_with("intrinsic("));
    texts
        .flat_map(|text| text.split(prefix).skip(1).filter_map(name))
        .filter(|name| !name.is_empty())
        .collect()
}

/// The YAML keys of a function. `frame` is the header that it came with, of a dump or a file.
pub fn header<'a>(
    function: &Function,
    properties: &[&str],
    frame: impl Iterator<Item = &'a str>,
) -> [String; 2] {
    let is_plain = function
        .name
        .chars()
        .all(|next| next.is_ascii_alphanumeric() || "_.$".contains(next));
    let name = if is_plain {
        function.name.clone()
    } else {
        format!("'{}'", function.name.replace('\'', "''"))
    };
    let mut first = format!("name:            {name}\n");
    first.extend(
        properties
            .iter()
            .map(|property| format!("{property}: true\n")),
    );

    let sizes = stack_sizes(frame);
    let entries = |prefix: &str, entry: &dyn Fn(u32) -> String| -> String {
        let ids: BTreeSet<u32> = names_after(function, prefix)
            .into_iter()
            .filter_map(|id| id.parse().ok())
            .collect();
        // llc numbers them afresh, so none may be skipped. The bound is for numbers that no real function has.
        let all = ids.last().map(|&last| {
            (0..=last.min(1 << 12))
                .chain(ids.iter().copied())
                .collect::<BTreeSet<_>>()
        });
        all.into_iter()
            .flatten()
            .map(|id| format!("  - {{ id: {id}, {} }}\n", entry(id)))
            .collect()
    };
    let lists = [
        (
            "fixedStack:\n",
            entries("%fixed-stack.", &|_| "size: 4".to_owned()),
        ),
        (
            "stack:\n",
            entries("%stack.", &|id| {
                format!("size: {}", sizes.get(&id).copied().unwrap_or(4).max(1))
            }),
        ),
        ("machineFunctionInfo:\n", reserved_registers(function)),
        (
            "constants:\n",
            entries("%const.", &|id| format!("value: i32 {id}")),
        ),
        (
            "jumpTable:\n  kind: block-address\n  entries:\n",
            entries("%jump-table.", &|_| "blocks: [ ]".to_owned()),
        ),
    ];
    [
        first,
        lists
            .iter()
            .filter(|(_, entries)| !entries.is_empty())
            .flat_map(|(key, entries)| [*key, entries])
            .collect(),
    ]
}

/// AMDGPU's stack registers hold values that no instruction gave them, which llc allows only if it is told.
fn reserved_registers(function: &Function) -> String {
    let mut keys = BTreeMap::new();
    for &block in function
        .layout
        .iter()
        .filter(|_| function.subtarget.arch == Arch::Amdgpu)
    {
        let mut provided: FxHashSet<_> = function[block]
            .live_ins
            .iter()
            .flat_map(|(reg, _)| reg.units())
            .collect();
        for inst in function.insts_of(block).map(|inst| &function[inst]) {
            let read = inst
                .inputs()
                .filter_map(|(_, input)| input.reg.as_physical());
            for reg in read.filter(|reg| {
                reg.name().starts_with("sgpr") && !reg.units().all(|unit| provided.contains(&unit))
            }) {
                match reg.name() {
                    "sgpr32" => keys.insert("stackPtrOffsetReg", reg.name()),
                    "sgpr33" => keys.insert("frameOffsetReg", reg.name()),
                    name if name.matches("sgpr").count() == 4 => {
                        keys.insert("scratchRSrcReg", name)
                    }
                    _ => None,
                };
            }
            provided.extend(
                inst.outputs()
                    .filter_map(|(_, output)| output.reg.as_physical())
                    .flat_map(PhysReg::units),
            );
        }
    }
    keys.iter()
        .map(|(key, reg)| format!("  {key}: '${reg}'\n"))
        .collect()
}

/// From `fi#0: size=16` or `{ id: 0, name: a, size: 16`.
fn stack_sizes<'a>(frame: impl Iterator<Item = &'a str>) -> BTreeMap<u32, u64> {
    static OBJECT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:fi#|id: )([0-9]+)[:,].*?\bsize(?:=|: )([0-9]+)"));
    let objects = frame
        .filter(|line| line.contains("size"))
        .filter_map(|line| OBJECT.captures(line));
    objects
        .filter_map(|object| Some((object[1].parse().ok()?, object[2].parse().ok()?)))
        .collect()
}

/// An IR module that defines only the names that the functions mention. Empty if they need none.
pub fn stub_module(functions: &[&Function]) -> String {
    let mut globals: Vec<_> = functions
        .iter()
        .flat_map(|function| names_after(function, "@"))
        .collect();
    globals.retain(|name| {
        !functions
            .iter()
            .any(|function| function.name == name.trim_matches('"'))
    });
    globals.sort_by_key(|&name| (name.parse::<u32>().ok(), name));
    globals.dedup();
    let mut is_needed = functions
        .iter()
        .any(|function| !names_after(function, "@").is_empty());
    let mut module = String::from("--- |\n");
    module.extend(
        globals
            .iter()
            .map(|name| format!("  @{name} = external global i8\n")),
    );
    for function in functions {
        let labels = function
            .layout
            .iter()
            .filter_map(|&block| function.text(function[block].label).strip_prefix('.'));
        let mut blocks = names_after(function, "%ir-block.");
        blocks.extend(labels.filter_map(|label| label.split(' ').next()));
        let values = names_after(function, "%ir.");
        is_needed |= !blocks.is_empty()
            || !values.is_empty()
            || !function.convention.is_empty()
            || !function.attributes.is_empty();

        let attributes = function
            .attributes
            .iter()
            .map(|(key, value)| format!(" {}={}", quoted(key), quoted(value)));
        let convention = if function.convention.is_empty() {
            String::new()
        } else {
            format!("{} ", function.convention)
        };
        let name = quoted(&function.name);
        let attributes = attributes.collect::<String>();
        module.push_str(&format!(
            "  define {convention}void @{name}(){attributes} {{\n"
        ));
        module.extend(
            values
                .iter()
                .map(|value| format!("    %{value} = freeze ptr poison\n")),
        );
        module.push_str("    unreachable\n");
        module.extend(
            blocks
                .iter()
                .map(|block| format!("  {}:\n    unreachable\n", quoted(block.trim_matches('"')))),
        );
        module.push_str("  }\n");
    }
    if is_needed {
        module + "...\n"
    } else {
        String::new()
    }
}

fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
