//! The YAML around the bodies.
//!
//! Only `name`, `registers` and `body` matter to a pass, and every other key must be printed back as
//! it came. So documents are cut at their top-level keys instead of being loaded as trees. A style that would
//! be misread that way is an error here, and `restyle.rs` rewrites it.

use super::tokens::{Cursor, digits, word};
use crate::mir::Diagnostic;
use nom::branch::alt;
use nom::bytes::complete::{is_not, take_till};
use nom::character::complete::{char, space0};
use nom::sequence::{delimited, terminated};
use nom::{IResult, Offset};

/// The keys of a function in the versions of LLVM that mirstep follows, but for `name`, `registers` and `body`.
const KEYS: &str = "alignment callSites calledGlobals callsEHReturn callsUnwindInit constants debugInstrRef debugValueSubstitutions \
    entry_values exposesReturnsTwice failedISel failsVerification fixedStack frameInfo hasEHCatchret hasEHContTarget hasEHFunclets \
    hasEHScopes hasFakeUses hasWinCFI isOutlined isSSA jumpTable legalized liveins calleeSavedRegisters machineFunctionInfo \
    machineMetadataNodes noPhis noVRegs prefetch-targets regBankSelected selected stack tracksDebugUserValues tracksRegLiveness";

pub struct File<'a> {
    pub preamble: &'a str,
    pub functions: Vec<Document<'a>>,
}

pub struct Document<'a> {
    pub name: String,
    /// The name as it is written.
    pub name_line: &'a str,
    pub header: [String; 2],
    pub unknown_keys: Vec<&'a str>,
    pub registers: &'a str,
    pub body: &'a str,
}

/// Each line that starts in the first column, together with the indented lines and comments under it.
fn sections(source: &str) -> impl Iterator<Item = &str> {
    let bytes = source.as_bytes();
    let opens_section = move |&start: &usize| {
        !matches!(
            bytes[start..],
            [] | [b' ' | b'\t' | b'\n' | b'#' | b';', ..] | [b'-', b' ', ..]
        )
    };
    let ends = memchr::memchr_iter(b'\n', bytes)
        .map(|end| end + 1)
        .filter(opens_section)
        .chain([source.len()]);
    ends.scan(0, |start, end| {
        Some(&source[std::mem::replace(start, end)..end])
    })
}

pub fn split(source: &str) -> Result<File<'_>, Diagnostic> {
    let mut file = File {
        preamble: &source[..0],
        functions: Vec::new(),
    };
    let mut keys = Vec::new();
    for section in sections(source).chain(["---"]) {
        let is_marker = section.starts_with("---") || section.starts_with("...");
        if is_marker && !keys.is_empty() {
            file.functions
                .push(document(source, &std::mem::take(&mut keys))?);
        }
        if let Some(stray) = section.strip_prefix("...").and_then(first_instruction) {
            return Err(Diagnostic::at(
                source,
                stray,
                "this line is in no function: the `...` above it ends one",
            ));
        }
        if let Some(line) = section
            .strip_prefix("---")
            .and_then(|rest| rest.lines().next())
            && !matches!(line.trim_start().as_bytes(), [] | [b'|' | b'#' | b'-', ..])
        {
            return Err(Diagnostic::at(
                source,
                line.trim_start(),
                "expected `|` or a new line after `---`",
            ));
        }
        let opens_module = is_marker && section[3..].trim_start_matches(' ').starts_with('|');
        if !is_marker
            && section.starts_with(|first| !matches!(first, ' ' | '\t' | '\n' | '#' | ';'))
        {
            keys.push(section);
        } else if file.functions.is_empty() && (opens_module || !section.starts_with("---")) {
            file.preamble = &source[..source.offset(section) + section.len()];
        } else if opens_module {
            return Err(Diagnostic::at(
                source,
                &section[..3],
                "the IR module must come before the functions",
            ));
        }
    }
    Ok(file)
}

fn first_instruction(text: &str) -> Option<&str> {
    text.lines()
        .skip(1)
        .map(str::trim)
        .find(|line| line.starts_with("bb.") || line.starts_with('%'))
}

fn document<'a>(source: &str, sections: &[&'a str]) -> Result<Document<'a>, Diagnostic> {
    let mut document = Document {
        name: String::new(),
        name_line: "",
        header: Default::default(),
        unknown_keys: Vec::new(),
        registers: "",
        body: "",
    };
    let mut keys = rustc_hash::FxHashSet::default();
    let mut half = 0;
    for &section in sections {
        let mut value = Cursor(section);
        let Some(key) = value.accept(terminated(word, (space0, char(':')))) else {
            let line = section.lines().next().unwrap_or(section);
            return Err(Diagnostic::at(
                source,
                line,
                "expected a key such as `name:` or `body:`, or an indented line",
            ));
        };
        if !keys.insert(key) {
            return Err(Diagnostic::at(
                source,
                key,
                format!("a second `{key}:`; put `---` between functions"),
            ));
        }
        if !is_in_llc_style(key, value.0) {
            let message = format!("the value of `{key}:` is not written as llc writes it");
            return Err(Diagnostic::at(source, key, message));
        }
        match key {
            "registers" => (document.registers, half) = (value.0, 1),
            "body" => document.body = value.0.split_once('\n').map_or("", |(_, body)| body),
            _ => document.header[half].extend([section.trim_end(), "\n"]),
        }
        if !matches!(key, "name" | "registers" | "body")
            && !KEYS.split(' ').any(|known| known == key)
        {
            document.unknown_keys.push(key);
        }
        if key == "name" {
            value.skip_blanks();
            document.name_line = value.0.lines().next().unwrap_or_default();
            document.name = scalar_name(document.name_line);
        }
    }
    if !keys.contains("name") || document.name_line.trim().is_empty() {
        let first_key = sections[0].split(':').next().unwrap_or(sections[0]);
        return Err(Diagnostic::at(
            source,
            first_key,
            "this function has no `name:`",
        ));
    }
    Ok(document)
}

fn is_in_llc_style(key: &str, value: &str) -> bool {
    let (line, below) = value.split_once('\n').unwrap_or((value, ""));
    let line = line.split(" #").next().unwrap_or(line).trim();
    if key == "body" {
        return line.starts_with('|')
            || line.is_empty() && !below.trim_start().starts_with(['|', '>', '"', '\'']);
    }
    if line.is_empty() {
        let first = below.trim_start().lines().next().unwrap_or_default();
        return first.is_empty() || first.contains(':') || first.starts_with(['-', '[', '#']);
    }
    let has_escape = line.starts_with('"') && line.contains('\\');
    let has_fields = line.starts_with('{') && line.contains(':');
    !(line.starts_with(['!', '&', '|', '>']) || has_escape || has_fields)
}

fn scalar_name(line: &str) -> String {
    let line = line.split(" #").next().unwrap_or(line).trim();
    let between = |quote| line.strip_prefix(quote)?.strip_suffix(quote);
    between('\'')
        .map(|name| name.replace("''", "'"))
        .unwrap_or_else(|| between('"').unwrap_or(line).to_owned())
}

/// The id and the class in an entry as llc writes nearly all of them, which is much quicker to read than YAML is.
pub fn plain_register(list: &str) -> IResult<&str, (&str, &str), ()> {
    let (rest, id) = digits(after(list, "\n  - { id: ")?)?;
    let (rest, class) = word(after(rest, ", class: ")?)?;
    let rest = after(rest, ", preferred-register: ''").unwrap_or(rest);
    let rest = after(rest, ", flags: [  ]").unwrap_or(rest);
    Ok((after(rest, " }")?, (id, class)))
}

#[inline]
fn after<'a>(text: &'a str, expected: &str) -> Result<&'a str, nom::Err<()>> {
    text.strip_prefix(expected).ok_or(nom::Err::Error(()))
}

/// The next `key: value` in a list of mappings, in flow or block style, and whether it opens a mapping.
pub fn next_field<'a>(list: &mut Cursor<'a>) -> Option<(bool, &'a str, &'a str)> {
    let mut opens_entry = false;
    while let Some(first) = list.0.bytes().next() {
        match first {
            b'#' => list.0 = list.0.split_once('\n').map_or("", |(_, rest)| rest),
            b' ' | b'\n' | b',' | b'}' | b'[' | b']' | b'-' | b'{' => list.0 = &list.0[1..],
            _ => break,
        }
        opens_entry |= matches!(first, b'-' | b'{');
    }
    let key = list.accept(terminated(word, (space0, char(':'))))?;
    list.0 = list.0.trim_start_matches(' ');
    // Only `flags` has a list for its value, and in block style its entry is on the next line.
    let mut next_line = Cursor(list.0.trim_ascii_start());
    if key == "flags"
        && next_line.eat("- ")
        && let Some(flag) = next_line.accept(word)
        && !next_line.eat(":")
    {
        *list = next_line;
        return Some((opens_entry, key, flag));
    }
    let enclosed = |open, close| {
        delimited(
            char(open),
            take_till(move |next| next == close),
            char(close),
        )
    };
    let value = list.accept(alt((
        word,
        enclosed('\'', '\''),
        enclosed('[', ']'),
        enclosed('"', '"'),
        is_not(",}\n!&"),
    )));
    Some((opens_entry, key, value.unwrap_or(&list.0[..0]).trim_ascii()))
}
