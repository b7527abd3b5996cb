//! A box of text over the screen, some of whose entries can be chosen.

use super::keys::Action;
use super::scroll::Scroll;
use super::theme;
use crossterm::event::{Event, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};

/// The widest that prose is set.
const READING_WIDTH: u16 = 100;
const MARGIN: u16 = 2;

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
}

pub enum Reply<C> {
    Open,
    Closed,
    Chosen(C),
    /// A key that means nothing here, for the screen underneath.
    Passed(Action),
}

pub struct Menu<C> {
    title: String,
    items: Vec<Item<C>>,
    selected: Option<usize>,
    scroll: Scroll,
    /// From the last draw: where the text was, and the item on each of its lines.
    drawn: (Rect, Vec<usize>),
    /// The lines of the items at one width, each with its item.
    set_lines: (u16, Vec<(usize, String)>),
}

impl<C: Clone> Menu<C> {
    pub fn new(title: impl Into<String>, items: Vec<Item<C>>) -> Menu<C> {
        let selected = items.iter().position(|item| item.choice.is_some());
        // However far down the first choice is, reading starts at the top.
        let mut scroll = Scroll::default();
        scroll.by(0);
        Menu {
            title: title.into(),
            items,
            selected,
            scroll,
            drawn: Default::default(),
            set_lines: Default::default(),
        }
    }

    pub fn starting_on(mut self, is_wanted: impl Fn(&C) -> bool) -> Menu<C> {
        if let Some(place) = self
            .items
            .iter()
            .position(|item| item.choice.as_ref().is_some_and(&is_wanted))
        {
            self.selected = Some(place);
            self.scroll.follow();
        }
        self
    }

    /// Every word in the menu.
    pub fn text(&self) -> String {
        self.items
            .iter()
            .flat_map(|item| [&item.text, "\n"])
            .collect()
    }

    pub fn handle(&mut self, event: &Event) -> Reply<C> {
        let page = self.drawn.0.height.max(2) as isize - 1;
        match event {
            Event::Key(key) => match Action::of(key) {
                Some(Action::Down) => self.select(1),
                Some(Action::Up) => self.select(-1),
                Some(Action::PageDown) => self.scroll.by(page),
                Some(Action::PageUp) => self.scroll.by(-page),
                Some(Action::Open) => return self.chosen(self.selected).unwrap_or(Reply::Closed),
                Some(Action::Cancel | Action::Quit) => return Reply::Closed,
                Some(action) => return Reply::Passed(action),
                None => {}
            },
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollDown => self.scroll.by(3),
                MouseEventKind::ScrollUp => self.scroll.by(-3),
                MouseEventKind::Down(_)
                    if self
                        .drawn
                        .0
                        .contains(Position::new(mouse.column, mouse.row)) =>
                {
                    return self
                        .chosen(
                            self.drawn
                                .1
                                .get(usize::from(mouse.row - self.drawn.0.y))
                                .copied(),
                        )
                        .unwrap_or(Reply::Open);
                }
                MouseEventKind::Down(_) => return Reply::Closed,
                _ => {}
            },
            _ => {}
        }
        Reply::Open
    }

    fn chosen(&self, item: Option<usize>) -> Option<Reply<C>> {
        self.items[item?].choice.clone().map(Reply::Chosen)
    }

    /// Past the last choice, the text scrolls instead.
    fn select(&mut self, direction: isize) {
        let places = std::iter::successors(self.selected, |place| {
            place
                .checked_add_signed(direction)
                .filter(|&next| next < self.items.len())
        });
        match places
            .skip(1)
            .find(|&place| self.items[place].choice.is_some())
        {
            Some(place) => {
                self.selected = Some(place);
                self.scroll.follow();
            }
            None => self.scroll.by(direction),
        }
    }

    /// In the middle of `area`, and no larger than the text needs.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let natural = |item: &Item<C>| {
            let widest = item
                .text
                .lines()
                .map(|line| textwrap::core::display_width(line).min(1000) as u16)
                .max()
                .unwrap_or(0);
            if item.setting == Setting::Verbatim {
                widest
            } else {
                widest.min(READING_WIDTH)
            }
        };
        let least = self.title.len().clamp(44, READING_WIDTH.into()) as u16;
        let width = self
            .items
            .iter()
            .map(natural)
            .fold(least, u16::max)
            .min(area.width.saturating_sub(2 + MARGIN + 1));
        self.set_to(width);
        let lines = &self.set_lines.1;
        let outer = area.centered(
            Constraint::Length(width + 2 + MARGIN + 1),
            Constraint::Length(lines.len().min(1000) as u16 + 2),
        );

        let hints = [("↑↓", "move"), ("Enter", "choose"), ("Esc", "close")];
        let mut border = theme::pane(&self.title, true).title_bottom(theme::hints(
            hints
                .into_iter()
                .filter(|hint| self.selected.is_some() || hint.0 != "Enter"),
        ));
        let inner = border.inner(outer);
        let selected = self.selected.map(|selected| {
            lines.partition_point(|line| line.0 < selected)
                ..lines.partition_point(|line| line.0 <= selected)
        });
        let window = self
            .scroll
            .window(lines.len(), selected.clone(), inner.height.into());
        if window.end < lines.len() {
            border = border.title_bottom(Line::from(" more ↓ ").right_aligned());
        }
        let styled = window.clone().map(|place| {
            let (item, text) = &lines[place];
            let is_first_selected = selected
                .as_ref()
                .is_some_and(|selected| selected.start == place);
            let mut line = theme::prose(text);
            line.spans.insert(
                0,
                Span::styled(if is_first_selected { "▸ " } else { "  " }, theme::ACCENT),
            );
            match self.items[*item].setting {
                _ if is_first_selected => Line::styled(line.to_string(), theme::SELECTED),
                Setting::Heading => line.patch_style(theme::STRONG),
                _ => line,
            }
        });
        frame
            .buffer_mut()
            .set_style(area, Style::reset().patch(theme::FAINT));
        frame.render_widget(Clear, outer);
        frame.render_widget(Paragraph::new(Vec::from_iter(styled)).block(border), outer);
        self.drawn = (inner, lines[window].iter().map(|line| line.0).collect());
    }

    fn set_to(&mut self, width: u16) {
        if self.set_lines.0 == width && !self.set_lines.1.is_empty() {
            return;
        }
        let lines_of = |item: &Item<C>| match item.setting {
            Setting::Verbatim => item.text.split('\n').map(str::to_owned).collect(),
            _ => theme::wrap(&item.text, width),
        };
        let lines =
            self.items.iter().enumerate().flat_map(|(place, item)| {
                lines_of(item).into_iter().map(move |line| (place, line))
            });
        self.set_lines = (width, lines.collect());
    }
}
