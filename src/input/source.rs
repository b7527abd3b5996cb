//! An input as clean text, and diagnostics drawn on it.

use super::pattern;
use crate::mir::Diagnostic;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use regex_lite::Regex;
use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

#[derive(Clone, Debug)]
pub struct Source {
    /// What to call it in messages.
    pub name: String,
    /// With `\n` line ends, spaces for indentation, no colours, and nothing that a terminal would act on.
    /// It is shared, since a log may be most of the memory in use.
    pub text: Arc<String>,
}

impl Source {
    pub fn new(name: &str, text: String) -> Source {
        Source {
            name: printable(name).into_owned(),
            text: Arc::new(cleaned(text)),
        }
    }

    /// A warning at the first character that the decoder had to replace.
    pub fn lost_character(&self) -> Option<Diagnostic> {
        const REPLACEMENT: &str = "\u{fffd}";
        let at = memchr::memmem::find(self.text.as_bytes(), REPLACEMENT.as_bytes())?;
        let message =
            "this character is not valid UTF-8, and is lost; save the file as UTF-8 to keep it";
        Some(Diagnostic::at(
            &self.text,
            &self.text[at..at + REPLACEMENT.len()],
            message,
        ))
    }

    pub fn line_number(&self, offset: usize) -> usize {
        1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count()
    }

    pub fn error(&self, diagnostic: &Diagnostic) -> anyhow::Error {
        anyhow::anyhow!(self.render(Level::ERROR.no_name(), diagnostic))
    }

    /// The message, then the line at fault with its column marked.
    pub fn render(&self, level: Level, diagnostic: &Diagnostic) -> String {
        let title = level.primary_title(&diagnostic.message);
        let report = match diagnostic.span.clone() {
            None => annotate_snippets::Group::with_title(title),
            Some(span) => {
                let start = self.text[..span.start].rfind('\n').map_or(0, |end| end + 1);
                let line = self.text[start..].lines().next().unwrap_or_default();
                let marked = AnnotationKind::Primary
                    .span(span.start - start..line.len().min(span.end - start));
                title.element(
                    Snippet::source(line)
                        .path(&self.name)
                        .line_start(self.line_number(start))
                        .annotation(marked),
                )
            }
        };
        Renderer::plain().render(&[report])
    }
}

const TAB: &str = "        ";

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern("\x1b\\[[0-9;]*[mK]"));

fn cleaned(text: String) -> String {
    // Unlike `all`, a fold lets the compiler use vector instructions.
    let is_plain = |text: &str| {
        text.bytes()
            .fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n'))
    };
    if text.ends_with('\n') && is_plain(&text) {
        return text;
    }
    let tabs = memchr::memchr_iter(b'\t', text.as_bytes()).count();
    let mut clean = String::with_capacity(text.len() + tabs * TAB.len() + 1);
    for line in text.lines() {
        if is_plain(line) {
            clean.extend([line, "\n"]);
            continue;
        }
        let line = if line.contains('\x1b') {
            COLOUR.replace_all(line, "")
        } else {
            line.into()
        };
        for line in line
            .replace('\u{a0}', " ")
            .trim_end_matches('\r')
            .split('\r')
        {
            let content = line.trim_start_matches([' ', '\t']);
            // YAML forbids tabs in indentation.
            clean.push_str(&line[..line.len() - content.len()].replace('\t', TAB));
            clean.extend([&printable(content), "\n"]);
        }
    }
    clean
}

/// Spells control characters as LLVM does inside strings, so that `ESC` becomes `\1B` and means the same.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match is_active(c) {
            true => escaped.extend(c.to_string().bytes().map(|byte| format!("\\{byte:02X}"))),
            false => escaped.push(c),
        }
    }
    escaped.into()
}
