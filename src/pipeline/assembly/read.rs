//! Cuts functions out of an assembly file, with or without llc's comments.

use super::code::{Code, Line, lines, lines_with, split_comment};
use rustc_hash::FxHashMap;

/// The functions that an ELF assembly file defines.
pub fn function_names(text: &str) -> impl Iterator<Item = &str> {
    declarations(text).map(|(_, name)| name)
}

/// Each with the offset of its `.type`.
pub fn declarations(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines_with(text, "@function").filter_map(|(start, line)| {
        let name = line.strip_prefix(".type")?.strip_suffix("@function")?;
        Some((start, name.trim_matches([' ', '\t', ',', '"'])))
    })
}

/// The offset of the function's label.
pub fn start_of(text: &str, name: &str) -> Option<usize> {
    // Apple's symbols start with an underscore, and a private function's is local.
    ["", "_", ".L"].iter().find_map(|prefix| {
        let is_its = |(_, line): &(usize, &str)| {
            label(split_comment(line).0).and_then(|label| label.strip_prefix(prefix)) == Some(name)
        };
        Some(lines_with(text, name).find(is_its)?.0)
    })
}

/// `text` starts at the function's label.
pub fn function<'a>(text: &'a str, name: &'a str) -> Code<'a> {
    let mut code = Code {
        name,
        is_cut_off: true,
        ..Code::default()
    };
    let mut labels = FxHashMap::default();
    let mut rest = "";
    let mut pending_label = "";
    let mut location = "";
    let mut is_inline = false;
    for (number, (start, line)) in (0..).zip(lines(text)).skip(1) {
        let (words, comment) = split_comment(line);
        if let Some(label) = label(words) {
            if label.starts_with(".Lfunc_end") {
                (rest, code.is_cut_off) = (&text[start..], false);
                break;
            }
            let is_block = label.trim_start_matches('.').starts_with("LBB");
            if is_block || pending_label.is_empty() && !label.starts_with(['.', 'L']) {
                pending_label = label;
            }
            // Debug information has thousands of these, and nothing jumps to them.
            if !label.starts_with(".Ltmp") {
                labels.insert(label, code.lines.len());
            }
        } else if words.starts_with(|first: char| first.is_ascii_lowercase()) {
            code.lines.push(Line {
                label: std::mem::take(&mut pending_label),
                location,
                is_inline,
                ..Line::of(words, comment, number)
            });
        } else if let Some(operands) = words.strip_prefix(".loc") {
            location = operands;
        } else if ends_code(words, comment) {
            (rest, code.is_cut_off) = (&text[start..], false);
            break;
        } else if words.is_empty() {
            match comment.trim_start_matches([';', '/', ' ']) {
                "#ASMSTART" | "APP" | "InlineAsm Start" => is_inline = true,
                "#ASMEND" | "NO_APP" | "InlineAsm End" => is_inline = false,
                remark if remark.starts_with("%bb.") => {
                    pending_label = remark.split(':').next().unwrap_or(remark);
                }
                _ => {}
            }
        }
    }
    code.is_cut_off &= !code
        .lines
        .last()
        .is_some_and(|last| last.never_falls_through() && !last.is_branch());
    let tables = read_trailer(rest, &mut code);
    code.jumps = jumps(&code.lines, &labels, &tables);
    code
}

fn ends_code(words: &str, comment: &str) -> bool {
    words.starts_with(".amdhsa_kernel")
        || comment.ends_with("-- End function")
        || starts_function(words, comment)
}

fn starts_function(words: &str, comment: &str) -> bool {
    words.ends_with("@function")
        || comment
            .trim_start_matches([';', '/', ' '])
            .starts_with("-- Begin function")
}

/// Returns the directives that name blocks, as the entries of a jump table do.
fn read_trailer<'a>(text: &'a str, code: &mut Code) -> Vec<&'a str> {
    let mut tables = Vec::new();
    for (_, line) in lines(text) {
        let (words, comment) = split_comment(line);
        let is_debug_section = words.starts_with(".section") && words.contains(".debug_");
        if starts_function(words, comment) || is_debug_section || words == ".amdgpu_metadata" {
            break;
        }
        if words.starts_with(".amdhsa_") || words.is_empty() || words.starts_with(".set") {
            code.resources
                .read_statement(if words.is_empty() { comment } else { words });
        } else if words.contains("LBB") {
            tables.push(words);
        }
    }
    tables
}

fn jumps(lines: &[Line], labels: &FxHashMap<&str, usize>, tables: &[&str]) -> Vec<(usize, usize)> {
    let mut jumps = Vec::new();
    let mut far_target = None;
    let places_in = |text: &str| -> Vec<usize> {
        let words = text.split([' ', '\t', ',', '(', ')', '-']);
        words.filter_map(|word| labels.get(word).copied()).collect()
    };
    for (place, line) in lines.iter().enumerate() {
        let mut targets = Vec::new();
        if line.is_branch() || line.mnemonic == "s_add_pc_i64" {
            targets = places_in(line.operands);
        } else if line.mnemonic == "br" {
            targets.extend(tables.iter().flat_map(|entry| places_in(entry)));
        } else if line.mnemonic.starts_with("s_add_") && line.operands.contains("post_getpc") {
            // A long branch adds its target to the program counter, some instructions before it jumps.
            far_target = places_in(line.operands).first().copied();
        } else if line.never_falls_through() {
            targets.extend(far_target.take());
        }
        targets.retain(|&target| target < lines.len());
        jumps.extend(targets.into_iter().map(|target| (place, target)));
    }
    jumps
}

fn label(words: &str) -> Option<&str> {
    Some(words.strip_suffix(':')?.trim_matches('"'))
}

/// The name of each source file, by its number in `.loc`.
pub fn files(text: &str) -> FxHashMap<&str, &str> {
    let mut files = FxHashMap::default();
    for (_, line) in lines_with(text, ".file") {
        let Some(operands) = line.strip_prefix(".file") else {
            continue;
        };
        let number = operands.split_whitespace().next();
        // The folder may come first, as a string of its own.
        let path = operands.split('"').skip(1).step_by(2).take(2).last();
        if let (Some(number), Some(path)) = (number, path) {
            files.insert(number, path.rsplit('/').next().unwrap_or(path));
        }
    }
    files
}

pub fn source_line(location: &str, files: &FxHashMap<&str, &str>) -> Option<String> {
    let mut words = location.split_whitespace();
    let file = files.get(words.next()?)?;
    let line = words.next().filter(|&line| line != "0")?;
    Some(format!("{file}:{line}"))
}
