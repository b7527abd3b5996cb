//! An input as clean text, and diagnostics drawn on it.

use crate::mir::Diagnostic;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::borrow::Cow;

/// In bytes. Offsets into an input are 32 bits wide, and escaping can triple its length.
pub const LARGEST_INPUT: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Source {
    /// What to call it in messages.
    pub name: String,
    /// With `\n` line ends, spaces for indentation, and nothing that a terminal would act on.
    pub text: String,
}

impl Source {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Source {
        let bytes = bytes.into();
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n');
        // Checking whole chunks lets the compiler use vector instructions.
        let is_clean = bytes.chunks(256).all(|chunk| chunk.iter().fold(true, |all, &byte| all & is_plain(byte)));
        let mut text = match is_clean {
            true => String::from_utf8(bytes).expect("it is ASCII"),
            false => cleaned(&encoding_rs::UTF_8.decode(&bytes).0),
        };
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Source { name: printable(name).into_owned(), text }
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
                let marked = AnnotationKind::Primary.span(span.start - start..line.len().min(span.end - start));
                title.element(
                    Snippet::source(line).path(&self.name).line_start(self.line_number(start)).annotation(marked),
                )
            }
        };
        Renderer::plain().render(&[report])
    }
}

fn cleaned(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    for line in text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')) {
        let line = line.replace('\u{a0}', " ");
        let content = line.trim_start_matches([' ', '\t']);
        // YAML forbids tabs in indentation.
        clean.push_str(&line[..line.len() - content.len()].replace('\t', "        "));
        clean.extend([&printable(content), "\n"]);
    }
    clean
}

/// Spells control characters as LLVM does inside strings, so that `ESC` becomes `\1B` and means the same.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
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
