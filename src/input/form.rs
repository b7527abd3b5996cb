//! Tells a `.mir` file and LLVM IR from everything else, which is read as a paste.

use super::kind::{DUMP_START, opcode_of};

fn first_statement(text: &str) -> &str {
    text.lines()
        .find(|line| !matches!(line.trim_ascii_start().as_bytes(), [] | [b'#' | b';', ..]))
        .unwrap_or_default()
}

fn has_key(text: &str, key: &str) -> bool {
    text.starts_with(key) || text.contains(&format!("\n{key}"))
}

/// Whether to try the strict parser. It looks only at the first lines of a file that llc wrote.
pub fn may_be_mir_file(name: &str, text: &str) -> bool {
    let first = first_statement(text).trim_ascii_end();
    let opens_document = first
        .strip_prefix("---")
        .is_some_and(|rest| matches!(rest.trim_ascii_start().as_bytes(), [] | [b'|' | b'#', ..]));
    opens_document
        || first.starts_with("name:")
        || first.starts_with("%YAML")
        || name.ends_with(".mir")
            && (first.starts_with("---") || has_key(text, "name:") || has_key(text, "body:"))
}

/// For a text that the strict parser refused: is it something else, and not a `.mir` file with a mistake in it?
pub fn shows_pasting(name: &str, text: &str) -> bool {
    let has_cut = || {
        let lines: Vec<_> = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        lines.windows(2).any(|pair| {
            pair[0].trim() == "..." && pair[1].trim_start().starts_with(['%', 'b', 'S'])
        })
    };
    let is_damaged = || {
        !has_key(text, "name:") && !has_key(text, "body:") || text.contains("\nbb.") || has_cut()
    };
    text.contains("```") || text.contains(DUMP_START) || !name.ends_with(".mir") && is_damaged()
}

pub fn is_ir(name: &str, text: &str) -> bool {
    let first = first_statement(text).trim_ascii_start();
    let keywords = [
        "target triple",
        "target datalayout",
        "source_filename",
        "define ",
        "declare ",
        "module asm",
        "attributes #",
    ];
    let is_definition =
        first.starts_with(['@', '%', '$', '!']) && first.split(' ').nth(1) == Some("=");
    let has_function = || {
        text.lines()
            .any(|line| line.trim_ascii_start().starts_with("define ") && line.contains('@'))
    };
    let has_mir = || text.lines().any(|line| opcode_of(line.trim()).is_some());
    let opens_module = keywords.iter().any(|keyword| first.starts_with(keyword)) || is_definition;
    (name.ends_with(".ll") || name.ends_with(".bc") || opens_module && has_function() && !has_mir())
        && !["```", DUMP_START, "*** IR Dump"]
            .iter()
            .any(|sign| text.contains(sign))
}

/// Whether this is what `TRITON_DUMP_MIR` writes.
pub fn is_late_triton_mir(text: &str) -> bool {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    let top = text.lines().take(3);
    top.into_iter()
        .any(|line| line.contains("LLVMDialectModule"))
        && (has("= SCHEDULING DAG =") || has("\nisSSA:           false"))
}

/// The triple that LLVM IR states.
pub fn triple_in(ir: &str) -> Option<&str> {
    ir.split_once("target triple = \"")?.1.split('"').next()
}
