//! The runs of AMDGPU assembly in a paste.

use super::kind::Kind;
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
        let Some(code) = code_of(&line) else {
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

fn code_of(line: &Line) -> Option<String> {
    let code = line.text.split([';', '/', '<']).next()?.trim();
    let is_label = code.ends_with(':') && code.contains("BB") && !code.contains(' ');
    let is_instruction = line.kind == Kind::Assembly && !code.starts_with('.');
    // A sentence may start with a mnemonic too, but its next word is no operand.
    let is_operand = |word: &str| {
        word.contains(|next: char| next.is_ascii_digit() || next == ',')
            || word.starts_with("vcc")
            || word.starts_with("exec")
            || word.contains(['_', '.'])
    };
    let words: Vec<_> = code.split_whitespace().collect();
    let has_operands = words.get(1).is_none_or(|word| is_operand(word));
    (is_label || is_instruction && has_operands).then(|| words.join(" "))
}
