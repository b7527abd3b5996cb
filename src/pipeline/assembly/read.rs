//! Cuts one function out of an assembly file, with or without llc's comments.

use super::{Instruction, Measures};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Body<'a> {
    pub instructions: Vec<Instruction>,
    /// The place of the instruction that each label stands before.
    pub labels: FxHashMap<&'a str, usize>,
    /// The directives that name blocks, as the entries of a jump table do.
    pub tables: Vec<&'a str>,
    /// The registers and the occupancy.
    pub stated: Measures,
    pub has_stack: bool,
    pub is_kernel: bool,
}

/// The functions that an ELF assembly file defines.
pub fn function_names(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let rest = line.trim_ascii_start().strip_prefix(".type")?;
        Some(rest.strip_suffix(",@function")?.trim().trim_matches('"'))
    })
}

pub fn function<'a>(text: &'a str, name: &str) -> Option<Body<'a>> {
    // Apple's symbols start with an underscore, and a private function's is local.
    let start = ["", "_", ".L"].iter().find_map(|prefix| {
        let is_its = |line| label(line).and_then(|label| label.strip_prefix(prefix)) == Some(name);
        text.lines().position(is_its)
    })?;
    let files = files(text);
    let mut body = Body::default();
    let mut lines = (1..).zip(text.lines()).skip(start + 1).peekable();
    let mut pending_label = None;
    let mut source = None;
    let mut is_inline = false;

    while let Some((number, line)) = lines.next_if(|(_, line)| !ends_code(line)) {
        let (code, comment) = split_comment(line);
        if let Some(label) = label(line) {
            body.labels.insert(label, body.instructions.len());
            if label.contains("LBB") {
                pending_label = Some(label);
            }
        } else if let Some(operands) = code.strip_prefix(".loc") {
            source = source_line(operands, &files);
        } else if code.starts_with(|first: char| first.is_ascii_lowercase()) {
            body.instructions.push(Instruction {
                text: code.split_whitespace().collect::<Vec<_>>().join(" "),
                comment: comment.to_owned(),
                line: number,
                label: pending_label.take().map(str::to_owned),
                depth: 0,
                cost: None,
                source: source.clone(),
                is_inline,
            });
        } else if code.is_empty() {
            match comment.trim_start_matches([';', '/', ' ']) {
                "#ASMSTART" | "APP" | "InlineAsm Start" => is_inline = true,
                "#ASMEND" | "NO_APP" | "InlineAsm End" => is_inline = false,
                remark if remark.starts_with("%bb.") => pending_label = remark.split(':').next(),
                _ => {}
            }
        }
    }
    let trailer = lines.map(|(_, line)| line.trim());
    for line in trailer.take_while(|line| !starts_function(line)) {
        read_trailer(line, &mut body);
    }
    Some(body)
}

fn ends_code(line: &str) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with(".Lfunc_end")
        || line.starts_with(".amdhsa_kernel")
        || line.ends_with("-- End function")
        || starts_function(line)
}

fn starts_function(line: &str) -> bool {
    line.contains("-- Begin function") || line.ends_with(",@function")
}

fn read_trailer<'a>(line: &'a str, body: &mut Body<'a>) {
    if line.contains("LBB") {
        body.tables.push(line);
    }
    body.is_kernel |= line.starts_with(".amdhsa_kernel") || line == "; Kernel info:";
    let Some((key, value)) = line.rsplit_once(' ') else {
        return;
    };
    let Ok(value) = value.parse() else {
        return;
    };
    // Without comments, the symbols that `.set` defines say the same.
    let key = key.rsplit_once('.').map_or(key, |(_, last)| last);
    match key {
        "; NumVgprs:" | "num_vgpr," => body.stated.vgprs = Some(value),
        "; NumAgprs:" => body.stated.agprs = Some(value),
        "num_agpr," if value > 0 => body.stated.agprs = Some(value),
        "; Occupancy:" => body.stated.occupancy = Some(value),
        "; ScratchSize:" | "private_seg_size," => body.has_stack |= value > 0,
        _ => {}
    }
}

fn split_comment(line: &str) -> (&str, &str) {
    let starts = [line.find(';'), line.find("//")];
    let start = starts.into_iter().flatten().min().unwrap_or(line.len());
    (line[..start].trim(), line[start..].trim())
}

fn label(line: &str) -> Option<&str> {
    let (code, _) = split_comment(line);
    Some(code.strip_suffix(':')?.trim_matches('"'))
}

/// The name of each source file, by its number in `.loc`.
fn files(text: &str) -> FxHashMap<&str, &str> {
    let mut files = FxHashMap::default();
    for line in text.lines() {
        let Some(operands) = line.trim_ascii_start().strip_prefix(".file") else {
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

fn source_line(operands: &str, files: &FxHashMap<&str, &str>) -> Option<String> {
    let mut words = operands.split_whitespace();
    let file = files.get(words.next()?)?;
    let line = words.next().filter(|&line| line != "0")?;
    Some(format!("{file}:{line}"))
}
