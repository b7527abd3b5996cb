//! The palette: every command, found by a few letters of its name or its description.

use super::prompt::draw_field;
use super::{Dialog, Explorer};
use crate::analysis::headline;
use crate::ui::app::Next;
use crate::ui::commands::{Action, COMMANDS, Command, Deed};
use crate::ui::model::StepId;
use crate::ui::panes::inside;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Depth, Selection};
use crate::ui::theme::{self, ACCENT, FAINT, PLAIN, SELECTED, STRONG, clipped};
use anyhow::Result;
use crossterm::event::{Event, KeyCode, MouseEventKind};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};
use std::cmp::Reverse;
use tui_input::backend::crossterm::EventHandler;

const MOST_ROWS: u16 = 14;
const WIDEST: u16 = 120;
const KEY_WIDTH: usize = 9;
const NAME_WIDTH: usize = 20;

#[derive(Clone, Copy)]
enum Entry {
    Decision(StepId),
    Command(&'static Command),
}

#[derive(Default)]
pub struct Palette {
    field: tui_input::Input,
    entries: Vec<Entry>,
    selected: usize,
    scroll: Scroll,
    area: Rect,
}

/// Those that match, the best first. A match in a name beats one in a description.
fn commands_matching(text: &str, selection: &Selection) -> Vec<&'static Command> {
    let pattern = Pattern::new(
        text,
        CaseMatching::Ignore,
        Normalization::Smart,
        AtomKind::Fuzzy,
    );
    let mut matcher = Matcher::default();
    let mut buffer = Vec::new();
    let mut score = |words: &str| pattern.score(Utf32Str::new(words, &mut buffer), &mut matcher);
    let mut scored = Vec::new();
    for command in COMMANDS.iter() {
        let key = command.key;
        let by_name = score(key.hint).map(|points| points + points / 4);
        let best = by_name.max(score(&format!("{} {}", key.hint, key.effect)));
        if best.is_some() && command.deed != Deed::Act(Action::Palette) {
            let rank = (key.hint == text, best, (command.applies)(selection));
            scored.push((Reverse(rank), command));
        }
    }
    scored.sort_by_key(|&(rank, _)| rank);
    scored.into_iter().map(|(_, command)| command).collect()
}

impl Palette {
    fn text(&self) -> &str {
        self.field.value().trim()
    }

    fn is_about_decision(&self) -> bool {
        let text = self.text();
        text.contains(':') || text.parse::<usize>().is_ok()
    }

    fn search(&mut self, selection: &Selection) {
        self.entries = if self.is_about_decision() {
            let step = selection.model().step_named(self.text(), selection.side());
            Vec::from_iter(step.map(Entry::Decision))
        } else {
            let commands = commands_matching(self.text(), selection);
            commands.into_iter().map(Entry::Command).collect()
        };
        self.selected = 0;
        self.scroll = Scroll::default();
    }

    fn move_by(&mut self, rows: isize) {
        let last = self.entries.len().saturating_sub(1);
        self.selected = self.selected.saturating_add_signed(rows).min(last);
        self.scroll.follow();
    }

    /// At the foot of `area`, above the line that is typed on.
    pub fn fit(&mut self, area: Rect) {
        let rows = self.entries.len().clamp(1, MOST_ROWS.into()) as u16;
        let height = area.height.min(rows + 2);
        self.area = Rect::new(
            area.x,
            area.bottom() - height,
            area.width.min(WIDEST),
            height,
        );
        let wanted = self.selected..self.selected + 1;
        let height = inside(self.area).height.into();
        self.scroll.fit(self.entries.len(), Some(wanted), height);
    }

    pub fn draw(&self, frame: &mut Frame, footer: Rect, selection: &Selection) {
        let mut lines: Vec<_> = (self.scroll.window())
            .map(|row| self.line(row, selection))
            .collect();
        if lines.is_empty() {
            lines.push(Line::styled(format!(" {}", self.nothing_found()), FAINT));
        }
        let hints = theme::hints([("↑↓", "move"), ("Enter", "run"), ("Esc", "close")]);
        let border = theme::pane("Commands", true).title_bottom(hints);
        frame.render_widget(Clear, self.area);
        frame.render_widget(Paragraph::new(lines).block(border), self.area);
        let example = "a few letters, or a decision such as score:%2 or 12";
        draw_field(frame, footer, "Command", example, &self.field);
    }

    fn nothing_found(&self) -> String {
        if self.is_about_decision() {
            format!("There is no decision {}", self.text())
        } else {
            format!("No command matches {}", self.text())
        }
    }

    fn line(&self, row: usize, selection: &Selection) -> Line<'static> {
        let model = selection.model();
        let (key, name, effect, applies) = match self.entries[row] {
            Entry::Command(Command { key, applies, .. }) => (
                key.first(),
                key.hint,
                key.effect.to_owned(),
                applies(selection),
            ),
            Entry::Decision(step) => match model.steps[step].ids.preferring(selection.side()) {
                Some((side, id)) => ("", "go to", headline(model.trace(side), id), true),
                None => ("", "go to", "the input".to_owned(), true),
            },
        };
        let room = usize::from(inside(self.area).width).saturating_sub(KEY_WIDTH + NAME_WIDTH + 3);
        let line = Line::from(vec![
            Span::styled(format!(" {key:>KEY_WIDTH$}  "), ACCENT),
            Span::styled(format!("{name:NAME_WIDTH$}"), STRONG),
            Span::styled(format!("{:room$}", clipped(&effect, room)), PLAIN),
        ]);
        if row == self.selected {
            Line::styled(line.to_string(), SELECTED)
        } else if applies {
            line
        } else {
            Line::styled(line.to_string(), FAINT)
        }
    }
}

impl Explorer {
    pub(super) fn open_palette(&mut self) {
        let mut palette = Palette::default();
        palette.search(&self.selection);
        self.dialog = Some(Dialog::Palette(palette));
    }

    pub(super) fn use_palette(&mut self, mut palette: Palette, event: &Event) -> Result<Next> {
        let page = MOST_ROWS as isize - 1;
        match event {
            Event::Key(key) => match key.code {
                KeyCode::Esc => return Ok(Next::Stay),
                KeyCode::Enter => return self.run_entry(&palette, palette.selected),
                KeyCode::Down | KeyCode::Tab => palette.move_by(1),
                KeyCode::Up | KeyCode::BackTab => palette.move_by(-1),
                KeyCode::PageDown => palette.move_by(page),
                KeyCode::PageUp => palette.move_by(-page),
                _ => {
                    palette.field.handle_event(event);
                    palette.search(&self.selection);
                }
            },
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollDown => palette.move_by(1),
                MouseEventKind::ScrollUp => palette.move_by(-1),
                MouseEventKind::Down(_) => {
                    let inner = inside(palette.area);
                    if !inner.contains(Position::new(mouse.column, mouse.row)) {
                        return Ok(Next::Stay);
                    }
                    if let Some(row) = palette.scroll.row_at((mouse.row - inner.y).into()) {
                        return self.run_entry(&palette, row);
                    }
                }
                _ => {}
            },
            _ => {}
        }
        self.dialog = Some(Dialog::Palette(palette));
        Ok(Next::Stay)
    }

    fn run_entry(&mut self, palette: &Palette, row: usize) -> Result<Next> {
        match palette.entries.get(row) {
            Some(Entry::Command(command)) => return self.run(command),
            Some(&Entry::Decision(step)) => {
                self.selection.remember_place();
                self.selection.go_to_depth(Depth::Decisions);
                self.selection.go_to_step(step);
            }
            None => self.say(palette.nothing_found()),
        }
        Ok(Next::Stay)
    }
}
