//! The runs of AMDGPU assembly in a paste.

use super::kind::{Kind, starts_with_mnemonic};
use super::lines::{Line, Mark, lines};

pub struct Listing {
    /// Of its first instruction or label, in the paste.
    pub line: usize,
    /// Labels and instructions, one to a line, without comments.
    pub code: Vec<String>,
}

pub fn listings(text: &str) -> Vec<Listing> {
    let mut all: Vec<Listing> = Vec::new();
    let mut is_open = false;
    for line in lines(text) {
        // CHECK lines say what should be, and removed lines what was.
        if line.directive.is_some() || line.mark == Mark::Removed {
            continue;
        }
        let Some(code) = code_of(&line, is_open) else {
            is_open &= matches!(line.kind, Kind::Blank | Kind::Comment | Kind::Cut)
                || line.text.starts_with('.');
            continue;
        };
        match all.last_mut().filter(|_| is_open) {
            Some(open) => open.code.push(code),
            None => all.push(Listing {
                line: line.number,
                code: vec![code],
            }),
        }
        is_open = true;
    }
    all.retain(|listing| listing.code.iter().any(|code| !code.ends_with(':')));
    all
}

/// An instruction with no operand but numbers counts only among others.
fn code_of(line: &Line, is_open: bool) -> Option<String> {
    let code = line.text.split([';', '/', '<']).next()?.trim();
    let words: Vec<_> = code.split_whitespace().collect();
    let is_label = code.ends_with(':') && code.contains("BB") && words.len() == 1;
    let is_instruction = line.kind == Kind::Assembly && !code.starts_with('.');
    let is_short = words
        .get(1)
        .is_none_or(|word| word.contains(|next: char| next.is_ascii_digit() || next == '_'));
    if is_label || is_instruction || is_open && is_short && starts_with_mnemonic(code) {
        Some(words.join(" "))
    } else {
        None
    }
}
