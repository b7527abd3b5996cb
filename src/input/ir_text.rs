//! Reads and changes the functions in the text of an LLVM IR module, which may be indented as in a `.mir` file.

use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Only a definition may have these.
const LINKAGES: [&str; 7] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
];

/// A `define` line, cut where more attributes may go.
struct Definition<'a> {
    name: &'a str,
    /// Up to the end of the parameters.
    head: &'a str,
    tail: &'a str,
}

impl<'a> Definition<'a> {
    fn of(line: &'a str) -> Option<Definition<'a>> {
        let rest = line.trim_ascii_start().strip_prefix("define ")?;
        let (_, named) = rest.split_once('@')?;
        let (name, after_name) = match named.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => named.split_at(named.find('(')?),
        };
        let open = line.len() - after_name.len() + after_name.find('(')?;
        let mut depth = 0;
        let close = line[open..].find(|next| {
            depth += i32::from(next == '(') - i32::from(next == ')');
            depth == 0
        })?;
        let (head, tail) = line.split_at(open + close + 1);
        Some(Definition { name, head, tail })
    }

    fn attribute(&self, groups: &FxHashMap<&str, &'a str>, key: &str) -> Option<&'a str> {
        let named = self.tail.split(' ').filter_map(|word| groups.get(word));
        let start = format!("\"{key}\"=\"");
        let mut lists = std::iter::once(&self.tail).chain(named);
        lists.find_map(|list| list.split_once(&start)?.1.split('"').next())
    }

    /// Other functions may share its group of attributes, so the group is spelled out in place.
    fn tail_with(
        &self,
        groups: &FxHashMap<&str, &'a str>,
        key: &str,
        value: Option<&str>,
    ) -> String {
        let spelled_out = |word| groups.get(word).copied().unwrap_or(word);
        let words: Vec<_> = self.tail.split(' ').map(spelled_out).collect();
        let mut tail = words.join(" ");
        if let Some(old) = self.attribute(groups, key) {
            tail = tail.replace(&format!(" \"{key}\"=\"{old}\""), "");
        }
        if let Some(value) = value {
            let comes_first =
                |word: &str| word.ends_with("unnamed_addr") || word.starts_with("addrspace(");
            let mut place = 0;
            for word in tail.split_inclusive(' ') {
                if word != " " && !comes_first(word.trim_end()) {
                    break;
                }
                place += word.len();
            }
            tail.insert_str(place, &format!("\"{key}\"=\"{value}\" "));
        }
        tail
    }
}

/// The text between the braces of each `attributes #N`.
fn groups(ir: &str) -> FxHashMap<&str, &str> {
    let group = |line| {
        let rest = str::trim(line).strip_prefix("attributes ")?;
        let (number, list) = rest.split_once('=')?;
        Some((number.trim(), list.trim_matches(['{', '}', ' '])))
    };
    ir.lines().filter_map(group).collect()
}

/// The CPU, if every function names the same one.
pub fn common_cpu(ir: &str) -> Option<&str> {
    let groups = groups(ir);
    let definitions = ir.lines().filter_map(Definition::of);
    let mut cpus = definitions.map(|definition| definition.attribute(&groups, "target-cpu"));
    let first = cpus.next()??;
    cpus.all(|cpu| cpu == Some(first)).then_some(first)
}

/// Gives functions a string attribute, or with `None` takes it away. `None` unless the module defines them all.
pub fn with_attribute(
    ir: &str,
    functions: &[String],
    key: &str,
    value: Option<&str>,
) -> Option<String> {
    let groups = groups(ir);
    let mut waiting: FxHashSet<_> = functions.iter().map(String::as_str).collect();
    let mut text = String::with_capacity(ir.len());
    for line in ir.lines() {
        match Definition::of(line) {
            Some(definition) if waiting.remove(definition.name) => {
                text += definition.head;
                text += &definition.tail_with(&groups, key, value);
            }
            _ => text += line,
        }
        text.push('\n');
    }
    waiting.is_empty().then_some(text)
}

/// Each function's `define` line, and where it stands up to the end of its closing line.
fn definitions(ir: &str) -> Vec<(Definition<'_>, Range<usize>)> {
    let mut found = Vec::new();
    let mut open = None;
    let mut start = 0;
    for line in ir.split_inclusive('\n') {
        let end = start + line.len();
        let code = line.trim_ascii_end();
        if let Some(definition) = Definition::of(code) {
            open = Some((definition, start));
        }
        // A small function may be all on one line.
        let is_one_line =
            open.as_ref().is_some_and(|(_, first)| *first == start) && code.ends_with('}');
        if is_one_line || code.trim_ascii_start() == "}" {
            found.extend(
                open.take()
                    .map(|(definition, first)| (definition, first..end)),
            );
        }
        start = end;
    }
    found
}

pub fn defined_names(ir: &str) -> Vec<&str> {
    definitions(ir)
        .iter()
        .map(|(definition, _)| definition.name)
        .collect()
}

/// Each function's name, and where it stands.
pub fn bodies(ir: &str) -> Vec<(&str, Range<usize>)> {
    let all = definitions(ir).into_iter();
    all.map(|(definition, span)| (definition.name, span))
        .collect()
}

/// The names of its scopes of synchronisation, in the order that LLVM numbers them. One has a fixed number.
pub fn sync_scopes(ir: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in ir.split("syncscope(\"").skip(1) {
        let name = rest.split('"').next().unwrap_or_default();
        if name != "singlethread" && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// These functions, and every defined one that they call or mention.
pub fn reached_from<'a>(ir: &'a str, roots: &[&'a str]) -> Vec<&'a str> {
    let spans = definitions(ir).into_iter();
    let mut unreached: FxHashMap<_, _> = spans
        .map(|(definition, span)| (definition.name, span))
        .collect();
    let mut reached = Vec::new();
    let mut pending = roots.to_vec();
    while let Some(name) = pending.pop() {
        if let Some(span) = unreached.remove(name) {
            reached.push(name);
            let mentions = ir[span].split('@').skip(1);
            pending.extend(mentions.filter_map(|rest| {
                rest.trim_start_matches('"')
                    .split(['"', '(', ',', ' ', ')', '\n'])
                    .next()
            }));
        }
    }
    reached
}

/// With every other function only declared.
pub fn with_only(ir: &str, kept: &[&str]) -> String {
    let kept: FxHashSet<_> = kept.iter().copied().collect();
    let mut text = String::new();
    let mut done = 0;
    for (Definition { name, head, tail }, span) in definitions(ir) {
        // A name with an escape in it is spelled otherwise in MIR, so it may be one of those to keep.
        if kept.contains(name) || name.contains('\\') {
            continue;
        }
        let (indent, signature) = head.split_once("define ").unwrap_or_default();
        let signature = match signature.split_once(' ') {
            Some((first, rest)) if LINKAGES.contains(&first) => rest,
            _ => signature,
        };
        let group = tail
            .split(' ')
            .find(|word| word.starts_with('#'))
            .unwrap_or_default();
        text += &ir[done..span.start];
        text += format!("{indent}declare {signature} {group}").trim_end();
        text.push('\n');
        done = span.end;
    }
    text + &ir[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO: &str = "define void @f(ptr addrspace(1) %p) local_unnamed_addr #0 !dbg !1 {\n}\n\
        define void @g() #0 {\n}\nattributes #0 = { nounwind \"a\"=\"1\" \"target-cpu\"=\"gfx942\" }\n";

    #[test]
    fn an_attribute_changes_for_one_function_of_a_group() {
        let changed = with_attribute(TWO, &["f".to_owned()], "a", Some("2")).unwrap();
        let (first, rest) = changed.split_once('\n').unwrap();
        assert_eq!(
            first,
            "define void @f(ptr addrspace(1) %p) local_unnamed_addr \"a\"=\"2\" nounwind \"target-cpu\"=\"gfx942\" !dbg !1 {"
        );
        assert!(TWO.ends_with(rest));
    }

    #[test]
    fn a_function_alone_keeps_its_callees_and_declares_the_rest() {
        let ir = "define void @a() {\n  call void @b()\n}\ndefine void @b() { ret void }\n\
            define linkonce_odr void @c(i32 %x) #0 comdat !dbg !1 {\n  ret void\n}\n";
        let alone = with_only(ir, &reached_from(ir, &["a"]));
        assert!(
            alone.ends_with("@b() { ret void }\ndeclare void @c(i32 %x) #0\n"),
            "{alone}"
        );
    }

    #[test]
    fn a_quoted_name_may_end_in_any_character() {
        for name in ["café", "f("] {
            let ir = format!("define void @\"{name}\"(i32 %x) unnamed_addr {{\n}}\n");
            assert_eq!(defined_names(&ir), [name]);
            assert_eq!(
                with_attribute(&ir, &[name.to_owned()], "a", Some("1")).unwrap(),
                format!("define void @\"{name}\"(i32 %x) unnamed_addr \"a\"=\"1\" {{\n}}\n")
            );
        }
    }

    #[test]
    fn a_cpu_is_common_only_if_every_function_names_it() {
        assert_eq!(common_cpu(TWO), Some("gfx942"));
        assert_eq!(common_cpu(&TWO.replace("() #0", "()")), None);
    }
}
