//! One function's instructions as they stand in a text. Nothing is copied, since a survey reads thousands of these.

use super::Resources;

#[derive(Default)]
pub struct Code<'a> {
    pub name: &'a str,
    pub lines: Vec<Line<'a>>,
    /// From the place of a branch to that of a target, in the order of the branches.
    pub jumps: Vec<(usize, usize)>,
    pub resources: Resources,
    /// The text ends in the middle of the function.
    pub is_cut_off: bool,
    /// The disassembler could not decode all of it.
    pub has_unknown_words: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Line<'a> {
    pub mnemonic: &'a str,
    pub operands: &'a str,
    pub comment: &'a str,
    /// In the text, from the function's label, which is 0.
    pub number: u32,
    /// Of the block that it starts.
    pub label: &'a str,
    /// The operands of the `.loc` that it follows.
    pub location: &'a str,
    pub is_inline: bool,
}

impl<'a> Line<'a> {
    /// `code` has no comment, and no blanks at its ends.
    pub fn of(code: &'a str, comment: &'a str, number: u32) -> Line<'a> {
        let end = memchr::memchr2(b' ', b'\t', code.as_bytes()).unwrap_or(code.len());
        Line {
            mnemonic: &code[..end],
            operands: code[end..].trim_ascii_start(),
            comment,
            number,
            ..Line::default()
        }
    }

    pub fn is_branch(&self) -> bool {
        matches!(
            self.mnemonic,
            "s_branch" | "b" | "cbz" | "cbnz" | "tbz" | "tbnz"
        ) || self.mnemonic.starts_with("s_cbranch")
            || self.mnemonic.starts_with("b.")
    }

    pub fn never_falls_through(&self) -> bool {
        matches!(
            self.mnemonic,
            "s_branch"
                | "s_endpgm"
                | "s_setpc_b64"
                | "s_set_pc_i64"
                | "s_add_pc_i64"
                | "b"
                | "br"
                | "brk"
                | "ret"
        )
    }

    pub fn is_matrix(&self) -> bool {
        let starts = ["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"];
        starts.iter().any(|start| self.mnemonic.starts_with(start))
    }
}

/// As `str::lines`, but faster, and with each line's offset. A line keeps its `\r`.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| {
        let line = (start, &text[start..end]);
        start = end + 1;
        line
    })
}

/// The whole line around each place where the word stands, with the line's offset.
pub fn lines_with<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let bytes = text.as_bytes();
    let mut taken = 0;
    memchr::memmem::find_iter(bytes, word).filter_map(move |at| {
        if at < taken {
            return None;
        }
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
        taken = memchr::memchr(b'\n', &bytes[at..]).map_or(text.len(), |end| at + end);
        Some((start, text[start..taken].trim_ascii()))
    })
}

/// Each half has no blanks at its ends.
pub fn split_comment(line: &str) -> (&str, &str) {
    let bytes = line.as_bytes();
    let is_start = |&at: &usize| bytes[at] == b';' || bytes.get(at + 1) == Some(&b'/');
    let start = memchr::memchr2_iter(b';', b'/', bytes).find(is_start);
    let (code, comment) = line.split_at(start.unwrap_or(line.len()));
    (code.trim_ascii(), comment.trim_ascii_end())
}
