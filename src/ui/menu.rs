//! A box of text over the screen, some of whose entries can be chosen.

use super::commands::{Action, Command};
use super::panes::inside;
use super::scroll::Scroll;
use super::selection::Way;
use super::theme;
use crossterm::event::{Event, KeyEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};
use std::ops::Range;

/// The widest that prose is set.
const READING_WIDTH: u16 = 100;
const NARROWEST: u16 = 44;
/// The borders, the pointer, and a space at each side of the text.
const FRAME: u16 = 5;
/// More rows or columns than any screen has.
const LARGEST: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Prose,
    Heading,
    /// Never wrapped, as in a table or a drawing.
    Verbatim,
}

pub struct Item<C> {
    text: String,
    setting: Setting,
    choice: Option<C>,
}

impl<C> Item<C> {
    pub fn prose(text: impl Into<String>) -> Item<C> {
        Item {
            text: text.into(),
            setting: Setting::Prose,
            choice: None,
        }
    }

    pub fn heading(text: impl Into<String>) -> Item<C> {
        Item {
            setting: Setting::Heading,
            ..Item::prose(text)
        }
    }

    pub fn verbatim(text: impl Into<String>) -> Item<C> {
        Item {
            setting: Setting::Verbatim,
            ..Item::prose(text)
        }
    }

    pub fn gap() -> Item<C> {
        Item::verbatim("")
    }

    pub fn choosing(self, choice: impl Into<Option<C>>) -> Item<C> {
        Item {
            choice: choice.into(),
            ..self
        }
    }

    /// The width that it would like.
    fn width(&self) -> u16 {
        let widths = self.text.lines().map(textwrap::core::display_width);
        let widest = widths.max().unwrap_or(0).min(LARGEST) as u16;
        match self.setting {
            Setting::Verbatim => widest,
            _ => widest.min(READING_WIDTH),
        }
    }

    fn lines(&self, width: u16) -> Vec<String> {
        match self.setting {
            Setting::Verbatim => {
                let lines = self.text.split('\n');
                lines
                    .map(|line| theme::clipped(line, usize::from(width) + 1))
                    .collect()
            }
            _ => theme::wrap(&self.text, width),
        }
    }
}

pub enum Reply<C> {
    Open,
    Closed,
    Chosen(C),
    /// A key that means nothing here, for the screen underneath.
    Passed(KeyEvent),
}

/// One line of an item, once it is wrapped.
struct SetLine {
    item: usize,
    text: String,
}

pub struct Menu<C> {
    title: String,
    items: Vec<Item<C>>,
    selected: Option<usize>,
    scroll: Scroll,
    /// The part of the screen that it was last fitted to, and its own box in that.
    backdrop: Rect,
    outer: Rect,
    lines: Vec<SetLine>,
}

impl<C: Clone> Menu<C> {
    pub fn new(title: impl Into<String>, items: Vec<Item<C>>) -> Menu<C> {
        // However far down the first choice is, reading starts at the top.
        let mut scroll = Scroll::default();
        scroll.by(0);
        Menu {
            title: title.into(),
            selected: items.iter().position(|item| item.choice.is_some()),
            items,
            scroll,
            backdrop: Rect::default(),
            outer: Rect::default(),
            lines: Vec::new(),
        }
    }

    pub fn starting_on(mut self, is_wanted: impl Fn(&C) -> bool) -> Menu<C> {
        let has_it = |item: &Item<C>| item.choice.as_ref().is_some_and(&is_wanted);
        if let Some(place) = self.items.iter().position(has_it) {
            self.selected = Some(place);
            self.scroll.follow();
        }
        self
    }

    pub fn place(&self) -> (Option<usize>, Scroll) {
        (self.selected, self.scroll)
    }

    /// For a menu that starts with the same items as the one whose place this is.
    pub fn go_back_to(&mut self, (selected, scroll): (Option<usize>, Scroll)) {
        self.selected = selected
            .filter(|&place| place < self.items.len())
            .or(self.selected);
        self.scroll = scroll;
    }

    /// Every word in the menu.
    pub fn text(&self) -> String {
        self.items
            .iter()
            .flat_map(|item| [&item.text, "\n"])
            .collect()
    }

    pub fn handle(&mut self, event: &Event) -> Reply<C> {
        let page = inside(self.outer).height.max(2) as isize - 1;
        match event {
            Event::Key(key) => match Action::of(key) {
                Some(Action::Down) => self.select(Way::Forwards),
                Some(Action::Up) => self.select(Way::Backwards),
                Some(Action::PageDown) => self.scroll.by(page),
                Some(Action::PageUp) => self.scroll.by(-page),
                Some(Action::Open) => return self.chosen(self.selected).unwrap_or(Reply::Closed),
                Some(Action::Cancel | Action::Quit) => return Reply::Closed,
                _ if Command::of(key).is_some() => return Reply::Passed(*key),
                _ => {}
            },
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollDown => self.scroll.by(3),
                MouseEventKind::ScrollUp => self.scroll.by(-3),
                MouseEventKind::Down(_) => {
                    return self.click(Position::new(mouse.column, mouse.row));
                }
                _ => {}
            },
            _ => {}
        }
        Reply::Open
    }

    fn click(&self, point: Position) -> Reply<C> {
        let inner = inside(self.outer);
        if !inner.contains(point) {
            return Reply::Closed;
        }
        let row = self.scroll.row_at((point.y - inner.y).into());
        let item = row
            .and_then(|row| self.lines.get(row))
            .map(|line| line.item);
        self.chosen(item).unwrap_or(Reply::Open)
    }

    fn chosen(&self, item: Option<usize>) -> Option<Reply<C>> {
        self.items[item?].choice.clone().map(Reply::Chosen)
    }

    /// Past the last choice, the text scrolls instead.
    fn select(&mut self, way: Way) {
        let next = self.selected.and_then(|selected| {
            let mut places = way.beyond(selected, self.items.len());
            places.find(|&place| self.items[place].choice.is_some())
        });
        match (next, way) {
            (None, Way::Forwards) => self.scroll.by(1),
            (None, Way::Backwards) => self.scroll.by(-1),
            (Some(_), _) => {
                self.selected = next;
                self.scroll.follow();
            }
        }
    }

    /// In the middle of `area`, and no larger than the text needs.
    pub fn fit(&mut self, area: Rect) {
        if area != self.backdrop {
            let least = self
                .title
                .len()
                .clamp(NARROWEST.into(), READING_WIDTH.into()) as u16;
            let wanted = self.items.iter().map(Item::width).fold(least, u16::max);
            let width = wanted.min(area.width.saturating_sub(FRAME));
            self.lines.clear();
            for (place, item) in self.items.iter().enumerate() {
                let texts = item.lines(width).into_iter();
                self.lines
                    .extend(texts.map(|text| SetLine { item: place, text }));
            }
            let height = self.lines.len().min(LARGEST) as u16 + 2;
            self.outer = area.centered(
                Constraint::Length(width + FRAME),
                Constraint::Length(height),
            );
            self.backdrop = area;
        }
        let height = inside(self.outer).height.into();
        self.scroll
            .fit(self.lines.len(), self.selected_lines(), height);
    }

    fn selected_lines(&self) -> Option<Range<usize>> {
        let selected = self.selected?;
        let start = self.lines.partition_point(|line| line.item < selected);
        Some(start..self.lines.partition_point(|line| line.item <= selected))
    }

    pub fn draw(&self, frame: &mut Frame) {
        let mut hints = vec![("↑↓", "move"), ("Esc", "close")];
        if self.selected.is_some() {
            hints.insert(1, ("Enter", "choose"));
        }
        let mut border = theme::pane(&self.title, true).title_bottom(theme::hints(hints));
        let window = self.scroll.window();
        if window.end < self.lines.len() {
            border = border.title_bottom(theme::more_by("PgDn", "more ↓"));
        }
        let lines: Vec<_> = window.map(|row| self.styled(row)).collect();
        let dimmed = Style::reset().patch(theme::FAINT);
        frame.buffer_mut().set_style(self.backdrop, dimmed);
        frame.render_widget(Clear, self.outer);
        frame.render_widget(Paragraph::new(lines).block(border), self.outer);
    }

    fn styled(&self, row: usize) -> Line<'static> {
        let SetLine { item, text } = &self.lines[row];
        if self
            .selected_lines()
            .is_some_and(|lines| lines.start == row)
        {
            return Line::styled(format!("▸ {text}"), theme::SELECTED);
        }
        let line = theme::prose(&format!("  {text}"));
        match self.items[*item].setting {
            Setting::Heading => line.patch_style(theme::STRONG),
            _ => line,
        }
    }
}
