//! Takes off what mail, chat, logs, diffs and Markdown put around each line.

use super::kind::Kind;
use nom::Offset;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Context,
    Added,
    Removed,
}

#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub text: Cow<'a, str>,
    pub kind: Kind,
    /// Where the text starts in the input.
    pub offset: usize,
    pub number: usize,
    pub mark: Mark,
    /// The FileCheck directive that it came under, such as `GCN-NEXT`.
    pub directive: Option<&'a str>,
}

/// The lines of a text. A Markdown table is read one column after another.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let is_row = |line: &str| {
        let row = unquoted(line);
        row.starts_with('|') && row.ends_with('|') && row.len() > 2
    };
    let mut raw = (1..).zip(text.lines()).peekable();
    let mut cells = Vec::new();
    std::iter::from_fn(move || {
        if cells.is_empty() {
            while let Some((number, row)) = raw.next_if(|(_, line)| is_row(line)) {
                let row = unquoted(row);
                let row = row[1..row.len() - 1].split('|').enumerate();
                let row = row.filter(|(_, cell)| !cell.trim_matches([' ', '-', ':']).is_empty());
                cells.extend(row.map(|(column, cell)| (column, number, cell)));
            }
            cells.sort_by_key(|&(column, number, _)| std::cmp::Reverse((column, number)));
        }
        let (number, line) = cells
            .pop()
            .map(|(_, number, cell)| (number, cell))
            .or_else(|| raw.next())?;
        Some(undress(text, number, line))
    })
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches([' ', '>']).trim_ascii_end()
}

fn undress<'a>(source: &'a str, number: usize, raw: &'a str) -> Line<'a> {
    let mut rest = raw.trim_ascii();
    let mut mark = Mark::Context;
    loop {
        let is_rule = rest.starts_with("--") || rest.starts_with("++") || rest.starts_with("->");
        let shorter = match rest.as_bytes().first() {
            Some(b'+' | b'-') if !is_rule => {
                if mark == Mark::Context {
                    mark = if rest.starts_with('+') {
                        Mark::Added
                    } else {
                        Mark::Removed
                    };
                }
                Some(&rest[1..])
            }
            _ => past_margin(rest),
        };
        let Some(shorter) = shorter else { break };
        rest = shorter.trim_ascii_start();
    }
    let directive = directive(rest);
    if let Some((_, pattern)) = directive {
        rest = pattern.trim_ascii_start();
    }

    let text = without_markup(rest);
    let text = if directive.is_some() {
        super::check_lines::to_mir(&text).into()
    } else {
        text
    };
    let kind = match (Kind::of(&text), directive) {
        (_, Some((name, _))) if name.ends_with("-NOT") => Kind::Comment,
        (Kind::Prose | Kind::Assembly | Kind::Ir, Some(_)) => Kind::Comment,
        (kind, _) => kind,
    };
    Line {
        text,
        kind,
        offset: source.offset(rest),
        number,
        mark,
        directive: directive.map(|(name, _)| name),
    }
}

/// What follows one quote mark, line number, slot index or time stamp.
pub fn past_margin(line: &str) -> Option<&str> {
    match line.as_bytes().first()? {
        b'>' | b'|' => Some(&line[1..]),
        b'<' => ["< ", "<pre>", "<code>", "<p>"]
            .iter()
            .find_map(|tag| line.strip_prefix(tag)),
        b'#' => line.strip_prefix("# |"),
        b'[' if !line.starts_with("[[") => {
            let (inside, rest) = line.split_once(']')?;
            inside
                .contains(|next: char| next.is_ascii_digit())
                .then(|| rest.trim_start_matches(':'))
                .filter(|_| !inside.contains(".."))
        }
        b'0'..=b'9' => {
            let rest = line.trim_start_matches(|next: char| next.is_ascii_digit());
            if line.len() - rest.len() == 4
                && rest.starts_with('-')
                && line.get(10..11) == Some("T")
            {
                return Some(&line[line.find(' ').unwrap_or(line.len())..]);
            }
            let rest = rest.strip_prefix('B').unwrap_or(rest);
            let is_apart = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']);
            let after_stop = || {
                rest.strip_prefix(['.', '-'])
                    .filter(|rest| is_apart(rest) || rest.starts_with(['b', '#', ';']))
            };
            rest.strip_prefix([':', '|'])
                .or_else(after_stop)
                .or(is_apart(rest).then_some(rest))
        }
        _ => None,
    }
}

fn directive(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches([';', '#', '/', ' ']);
    let length = line
        .bytes()
        .position(|byte| !matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_'))?;
    let name = &line[..length];
    let pattern = line[length..].strip_prefix(':')?;
    let is_remark = matches!(
        name,
        "RUN"
            | "NOTE"
            | "FIXME"
            | "TODO"
            | "FAIL"
            | "MIR"
            | "BEFORE"
            | "AFTER"
            | "INPUT"
            | "OUTPUT"
    );
    (name.starts_with(|first: char| first.is_ascii_uppercase()) && !is_remark)
        .then_some((name, pattern))
}

const MARKUP: [(&str, &str); 15] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&nbsp;", " "),
    ("&amp;", "&"),
    ("<br>", ""),
    ("<br/>", ""),
    ("<b>", ""),
    ("</b>", ""),
    ("</code>", ""),
    ("</pre>", ""),
    ("…", "..."),
    ("“", "\""),
    ("”", "\""),
    ("\u{200b}", ""),
];

pub fn without_markup(line: &str) -> Cow<'_, str> {
    let is_code_span = line.len() > 2 && line.starts_with('`') && line.ends_with('`');
    let inside = line.trim_matches('`');
    let mut text = Cow::from(
        if is_code_span && !inside.is_empty() && !inside.contains('`') {
            inside
        } else {
            line
        },
    );
    if line.is_ascii() && !line.bytes().any(|byte| matches!(byte, b'&' | b'<' | b'*')) {
        return text;
    }
    for (markup, plain) in MARKUP {
        if text.contains(markup) {
            text = text.replace(markup, plain).into();
        }
    }
    if text.contains("**") && !text.contains("***") {
        text = text.replace("**", "").into();
    }
    text
}
