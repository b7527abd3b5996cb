//! Reads and changes function attributes in the text of an LLVM IR module.

use rustc_hash::FxHashMap;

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
        let name = match named.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => named.split('(').next()?,
        };
        let after_name = line.len() - named.len() + name.len();
        let open = after_name + line[after_name..].find('(')?;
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

/// Gives one function a string attribute, or with `None` takes it away. `None` if the module does not define it.
pub fn with_attribute(ir: &str, function: &str, key: &str, value: Option<&str>) -> Option<String> {
    let groups = groups(ir);
    let is_its = |definition: &Definition| definition.name == function;
    let definition = ir.lines().filter_map(Definition::of).find(is_its)?;

    // Other functions may share its group, so the group is spelled out in place.
    let spelled_out = |word| groups.get(word).copied().unwrap_or(word);
    let words: Vec<_> = definition.tail.split(' ').map(spelled_out).collect();
    let mut tail = words.join(" ");
    if let Some(old) = definition.attribute(&groups, key) {
        tail = tail.replace(&format!(" \"{key}\"=\"{old}\""), "");
    }
    if let Some(value) = value {
        let comes_first =
            |word: &&str| word.ends_with("unnamed_addr") || word.starts_with("addrspace(");
        let leading = tail.split(' ').skip(1).take_while(comes_first);
        let place = leading.map(|word| word.len() + 1).sum();
        tail.insert_str(place, &format!(" \"{key}\"=\"{value}\""));
    }
    let old = format!("{}{}", definition.head, definition.tail);
    Some(ir.replacen(&old, &format!("{}{tail}", definition.head), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO: &str = "define void @f(ptr addrspace(1) %p) local_unnamed_addr #0 !dbg !1 {\n}\n\
        define void @g() #0 {\n}\nattributes #0 = { nounwind \"a\"=\"1\" \"target-cpu\"=\"gfx942\" }\n";

    #[test]
    fn an_attribute_changes_for_one_function_of_a_group() {
        let changed = with_attribute(TWO, "f", "a", Some("2")).unwrap();
        let (first, rest) = changed.split_once('\n').unwrap();
        assert_eq!(
            first,
            "define void @f(ptr addrspace(1) %p) local_unnamed_addr \"a\"=\"2\" nounwind \"target-cpu\"=\"gfx942\" !dbg !1 {"
        );
        assert!(TWO.ends_with(rest));
    }

    #[test]
    fn a_cpu_is_common_only_if_every_function_names_it() {
        assert_eq!(common_cpu(TWO), Some("gfx942"));
        assert_eq!(common_cpu(&TWO.replace("() #0", "()")), None);
    }
}
