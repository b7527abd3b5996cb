//! Respells a passage as the body of a `.mir` file, and remembers where each line came from.

use super::check_lines::ANY_REGISTER;
use super::inline_asm;
use super::kind::Kind;
use super::lines::Line;
use super::piece::Passage;
use crate::mir::CUT;
use crate::mir::target::{Arch, Llvm};
use std::ops::Range;

pub struct Body {
    /// Entries of the `registers:` list, then from `start` the blocks.
    pub text: String,
    pub start: usize,
    /// For each line, where it starts here and in the input.
    origins: Vec<(usize, usize)>,
}

impl Body {
    pub fn of(passage: &Passage, arch: Arch, llvm: Llvm) -> Body {
        let mut body = Body {
            text: String::new(),
            start: 0,
            origins: Vec::new(),
        };
        for line in passage
            .header
            .iter()
            .filter(|line| line.text.starts_with("{ id:") && line.text.contains("class:"))
        {
            body.push(line, &line.text);
        }
        body.start = body.text.len();
        let mut unnamed = 0..;
        for line in &passage.body {
            let may_skip_lines = line.kind == Kind::Instruction
                && line.directive.is_some_and(|name| !name.ends_with("-NEXT"));
            if line.kind == Kind::Cut || may_skip_lines {
                body.push(line, CUT);
            }
            if line.kind != Kind::Cut {
                let text = respelt(without_note(&line.text), arch, llvm);
                let mut pieces = text.split(ANY_REGISTER);
                let first = pieces.next().unwrap_or_default().to_owned();
                let named = pieces
                    .zip(&mut unnamed)
                    .map(|(rest, number)| format!("%any{number}{rest}"));
                body.push(line, &named.fold(first, |text, piece| text + &piece));
            }
        }
        body
    }

    fn push(&mut self, line: &Line, text: &str) {
        self.origins.push((self.text.len(), line.offset));
        self.text.extend([text, "\n"]);
    }

    /// Where the line that holds this byte starts, here and in the input.
    pub fn origin(&self, offset: usize) -> (usize, usize) {
        self.origins[self
            .origins
            .partition_point(|origin| origin.0 <= offset)
            .saturating_sub(1)]
    }

    /// The same text in the input. Respelling moves it along its line, or may have replaced it.
    pub fn locate(&self, span: Range<usize>, input: &str) -> Range<usize> {
        let (start, origin) = self.origin(span.start);
        let line = input[origin..].lines().next().unwrap_or_default();
        let wanted = &self.text[span.clone()];
        let column = span.start - start;
        match line
            .match_indices(wanted)
            .map(|(at, _)| at)
            .min_by_key(|at| at.abs_diff(column))
        {
            Some(at) => origin + at..origin + at + wanted.len(),
            None => origin..origin + line.len(),
        }
    }
}

/// Drops a comment, or a remark that someone wrote beside the line.
fn without_note(line: &str) -> &str {
    let mut is_quoted = false;
    for (at, next) in line.char_indices() {
        is_quoted ^= next == '"';
        let is_note = |marks: &[&str]| marks.iter().any(|mark| line[at..].starts_with(mark));
        if !is_quoted
            && matches!(next, ';' | '<' | '/' | '#' | '←' | '^')
            && is_note(&[";", "<<", "<-", "<=", "//", "# ", "←", "^^"])
        {
            return line[..at].trim_ascii_end();
        }
    }
    line
}

/// A line of a dump, as a `.mir` file spells it.
pub fn respelt(line: &str, arch: Arch, llvm: Llvm) -> String {
    let mut line = line.to_owned();
    // A dump lists only the first few registers of a mask. Passes ask only whether there is one.
    if let Some(start) = line.find("<regmask") {
        let end = line[start..]
            .find('>')
            .map_or(line.len(), |end| start + end + 1);
        let mask = match arch {
            Arch::Amdgpu if line[start..end].contains("$agpr") => "csr_amdgpu_gfx90ainsts",
            Arch::Amdgpu => "csr_amdgpu",
            Arch::AArch64 => "csr_aarch64_aapcs",
        };
        line.replace_range(start..end, mask);
    }
    if line.starts_with("INLINEASM") {
        line = inline_asm::as_in_mir_file(&line, arch, llvm).unwrap_or(line);
    }
    // No pass needs a memory operand badly enough to lose the line over one that is cut short.
    if let Some(start) = line
        .find(" :: ")
        .filter(|&start| line[start..].matches('(').count() > line[start..].matches(')').count())
    {
        line.truncate(start);
    }
    // Dots that touch a name would be read as part of it.
    if line.contains(CUT) && !line.contains('"') {
        while line.contains("....") {
            line = line.replace("....", CUT);
        }
        line = line
            .replace("[...]", CUT)
            .replace("(...)", CUT)
            .replace(CUT, " ... ")
            .replace(" ... :", ":");
        line = line
            .split(" ::  ...")
            .next()
            .unwrap_or_default()
            .trim_ascii()
            .to_owned();
    }
    line
}
