//! Styles. The colours are mid-tones, which read on light and dark backgrounds, and no background is ever set.
//! Whatever has a colour also has a name, a mark or a weight.

use crate::mir::target::{Arch, Bank, Class};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Block;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().fg(Color::Indexed(244));
pub const SELECTED: Style = Style::new().reversed();
pub const ALARM: Style = Style::new().fg(Color::Indexed(197)).bold();
pub const ACCENT: Style = Style::new().fg(Color::Indexed(30)).bold();

pub fn bank(bank: Option<Bank>) -> Style {
    match bank {
        Some(Bank::Sgpr | Bank::Gpr) => PLAIN.fg(Color::Indexed(32)),
        Some(Bank::Vgpr | Bank::Fpr) => PLAIN.fg(Color::Indexed(28)),
        Some(Bank::Agpr) => PLAIN.fg(Color::Indexed(166)),
        Some(Bank::Either) => PLAIN.fg(Color::Indexed(134)),
        _ => PLAIN,
    }
}

/// A line of prose, with each bank and class in its colour.
pub fn prose(text: &str) -> Line<'static> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let spans = text.split_inclusive(|c| !is_word(c)).flat_map(|piece| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        let named = word
            .strip_suffix('s')
            .unwrap_or(word)
            .to_lowercase()
            .parse()
            .ok()
            .filter(|_| word.len() > 2);
        let style = bank(named.or_else(|| Class::named(Arch::Amdgpu, word)?.bank()));
        [
            Span::styled(word.to_owned(), style),
            Span::raw(rest.to_owned()),
        ]
    });
    Line::from_iter(spans)
}

/// Lines after the first of a paragraph keep its indentation.
pub fn wrap(text: &str, width: u16) -> Vec<String> {
    let lines = text.split('\n').flat_map(|paragraph| {
        let indent = &paragraph[..paragraph.len() - paragraph.trim_start().len()];
        let options = textwrap::Options::new(width.max(1).into()).subsequent_indent(indent);
        let options = options
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .word_separator(textwrap::WordSeparator::AsciiSpace);
        textwrap::wrap(paragraph, options)
    });
    lines.map(String::from).collect()
}

pub fn paragraphs(text: &str, width: u16) -> Vec<Line<'static>> {
    wrap(text, width).iter().map(|line| prose(line)).collect()
}

pub fn pane(title: &str, has_focus: bool) -> Block<'static> {
    let title = Span::styled(
        format!(" {title} "),
        if has_focus {
            ACCENT.reversed()
        } else {
            STRONG.fg(Color::Reset)
        },
    );
    Block::bordered()
        .border_style(if has_focus { ACCENT } else { FAINT })
        .title(title)
}

/// Keys and what they do, for the foot of a screen.
pub fn hints<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Line<'static> {
    Line::from_iter(pairs.into_iter().flat_map(|(key, effect)| {
        [
            Span::styled(format!(" {key}"), ACCENT),
            Span::raw(format!(" {effect} ")),
        ]
    }))
}

/// At most `width` characters, ending in an ellipsis if some were cut.
pub fn clipped(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        None => text.to_owned(),
        Some(_) => text
            .chars()
            .take(width.saturating_sub(1))
            .chain((width > 0).then_some('…'))
            .collect(),
    }
}
