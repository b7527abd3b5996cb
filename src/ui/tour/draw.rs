//! Lays out and draws a page of the tour.

use super::lessons::LESSONS;
use super::page::View;
use super::{Answered, Tour};
use crate::analysis::Side;
use crate::ui::theme::{self, ACCENT, ALARM, STRONG};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

const READING_WIDTH: u16 = 110;
const BORDERS: u16 = 2;
/// The height of a pane other than the code, where there is room.
const PANE_HEIGHT: u16 = 26;

/// From the top.
struct Areas {
    title: Rect,
    stage: Rect,
    text: Rect,
    footer: Rect,
}

impl Tour {
    pub fn fit(&mut self, whole: Rect) {
        self.stage.fit(self.areas(whole).stage);
        if let Some(menu) = &mut self.menu {
            menu.fit(whole);
        }
    }

    pub fn draw(&self, frame: &mut Frame) {
        let areas = self.areas(frame.area());
        let lesson = self.bookmark.lesson();
        let number = self.bookmark.lesson + 1;
        let title = format!(" Lesson {number} of {}: {}", LESSONS.len(), lesson.title);
        frame.render_widget(Line::styled(title, STRONG), areas.title);
        self.stage.draw(frame, areas.stage);

        let (heading, onward) = match self.is_asking() {
            true => ("Predict".to_owned(), ("1 2", "answer")),
            false => {
                let heading = format!("Page {} of {}", self.bookmark.page + 1, lesson.pages.len());
                (heading, ("→", "next"))
            }
        };
        let text = Paragraph::new(self.lines(areas.text.width));
        frame.render_widget(
            text.block(theme::pane(&heading, self.is_asking())),
            areas.text,
        );
        let hints = [
            onward,
            ("←", "back"),
            ("e", "explain"),
            ("x", "explore"),
            ("c", "lessons"),
            ("?", "help"),
            ("q", "quit"),
        ];
        frame.render_widget(theme::hints(hints), areas.footer);
        if let Some(menu) = &self.menu {
            menu.draw(frame);
        }
    }

    /// The text gets all that it needs, and the stage what it wants of the rest.
    fn areas(&self, whole: Rect) -> Areas {
        let text_height = self.lines(whole.width).len() as u16 + BORDERS;
        let wanted = match self.page().view {
            View::Code | View::BothSides => {
                self.stage.selection().listing().rows.len() as u16 + BORDERS
            }
            View::Pane(_) => PANE_HEIGHT,
            View::Explorer => whole.height,
        };
        let stage_height = wanted.min(whole.height.saturating_sub(text_height + 2));
        let heights = [
            Length(1),
            Length(stage_height),
            Length(text_height),
            Fill(1),
            Length(1),
        ];
        let [title, stage, text, _, footer] = Layout::vertical(heights).areas(whole);
        Areas {
            title,
            stage,
            text,
            footer,
        }
    }

    fn lines(&self, width: u16) -> Vec<Line<'static>> {
        let mut lines = Vec::from_iter(self.answered.map(|answered| self.judgement(answered)));
        let width = width.saturating_sub(BORDERS).min(READING_WIDTH);
        lines.extend(theme::paragraphs(&self.prose(), width));
        if let Some(figure) = self.page().figure {
            let model = self.stage.selection().model();
            let rows = figure.draw(Side::BOTH.map(|side| model.trace(side)));
            lines.extend(rows.iter().map(|row| theme::prose(row)));
        }
        lines
    }

    fn judgement(&self, Answered { guess, right }: Answered) -> Line<'static> {
        let answer = right.map_or("neither", |right| self.page().answers[right].words);
        match guess {
            None => Line::styled(format!("The answer: {answer}."), STRONG),
            Some(_) if guess == right => Line::styled(format!("✓ Right: {answer}."), ACCENT),
            Some(_) => Line::styled(format!("✗ Not quite. The answer: {answer}."), ALARM),
        }
    }
}
