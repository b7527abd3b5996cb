//! Styles. The colours are mid-tones, which read on light and dark backgrounds, and no background is ever set.
//! Whatever has a colour also has a name, a mark or a weight.

use super::buttons::pressing;
use crate::analysis::glossary::{Hue, hue_of_bank, hue_of_word};
use crate::mir::target::Bank;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Block;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().fg(Color::Indexed(244));
pub const SELECTED: Style = Style::new().reversed();
pub const ALARM: Style = Style::new().fg(Color::Indexed(197)).bold();
pub const ACCENT: Style = Style::new().fg(Color::Indexed(37)).bold();

pub fn style_of(hue: Option<Hue>) -> Style {
    match hue {
        Some(Hue::Scalar) => PLAIN.fg(Color::Indexed(32)),
        Some(Hue::Vector) => PLAIN.fg(Color::Indexed(34)),
        Some(Hue::Matrix) => PLAIN.fg(Color::Indexed(166)),
        Some(Hue::Undecided) => PLAIN.fg(Color::Indexed(134)),
        None => PLAIN,
    }
}

pub fn bank(bank: Option<Bank>) -> Style {
    style_of(bank.and_then(hue_of_bank))
}

/// A line of prose, with each bank and class in its colour.
pub fn prose(text: &str) -> Line<'static> {
    let is_break = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-');
    let mut line = Line::default();
    for piece in text.split_inclusive(is_break) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_break).len());
        line.push_span(Span::styled(word.to_owned(), style_of(hue_of_word(word))));
        line.push_span(rest.to_owned());
    }
    line
}

/// Lines after the first of a paragraph keep its indentation, and clear its bullet.
pub fn wrap(text: &str, width: u16) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.split('\n') {
        let lead = paragraph.chars().take_while(|&c| c == ' ' || c == '•');
        let indent = " ".repeat(lead.count());
        let options = textwrap::Options::new(width.max(1).into())
            .subsequent_indent(&indent)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .word_separator(textwrap::WordSeparator::AsciiSpace);
        lines.extend(
            textwrap::wrap(paragraph, options)
                .into_iter()
                .map(String::from),
        );
    }
    lines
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

/// For the right end of a border, to say that there is more beyond it.
pub fn more(text: &str) -> Line<'static> {
    Line::styled(format!(" {text} "), ACCENT).right_aligned()
}

/// The same, where a key shows the rest.
pub fn more_by(key: &str, text: &str) -> Line<'static> {
    Line::from(Span::styled(format!(" {text} "), pressing(key, ACCENT))).right_aligned()
}

/// Keys and what they do, for the foot of a screen. Each is a button.
pub fn hints<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Line<'static> {
    let mut line = Line::default();
    for (key, effect) in pairs {
        line.push_span(Span::styled(format!(" {key}"), pressing(key, ACCENT)));
        line.push_span(Span::styled(format!(" {effect} "), pressing(key, PLAIN)));
    }
    line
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
