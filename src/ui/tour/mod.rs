//! The tour: short lessons over the real pass, running on the samples.

mod lanes;
mod lessons;

#[cfg(test)]
pub use lessons::LESSONS;

use super::app::Next;
use super::explorer::timeline::INPUT;
use super::explorer::{Explorer, Opening};
use super::keys::Action;
use super::menu::{Item, Menu, Reply};
use super::panes;
use super::theme::{self, ACCENT, ALARM, STRONG};
use crate::driver::{Options, Sample};
use anyhow::{Context, Result};
use crossterm::event::Event;
use lessons::{Lesson, Moment, Page};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Layout;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

const READING_WIDTH: u16 = 110;
const FAREWELL: &str = "That is the end of the tour. Open a kernel of your own with `mirstep FILE`, and press ? there for the keys. \
    Press x to explore this sample, c for the list of lessons, or q to quit.";

pub struct Tour {
    options: Options,
    /// Each page of the tour, with its lesson's number.
    pages: Vec<(usize, &'static Page)>,
    page: usize,
    stage: Explorer,
    /// The reader's answer, and the right one, as places in the page's list.
    answered: Option<(Option<usize>, Option<usize>)>,
    contents: Option<Menu<usize>>,
}

fn sample_of(lesson: &Lesson) -> Result<&'static Sample> {
    Sample::named(lesson.sample).with_context(|| format!("there is no sample {}", lesson.sample))
}

fn opening(lesson: &Lesson, step: Option<String>) -> Opening {
    Opening {
        path: None,
        rules: [None, lesson.beside.map(str::to_owned)],
        step,
    }
}

fn stage_for(lesson: &Lesson, options: &Options) -> Result<Explorer> {
    Explorer::new(
        sample_of(lesson)?.open(options)?,
        options,
        opening(lesson, None),
    )
}

impl Tour {
    pub fn new(options: &Options) -> Result<Tour> {
        let pages = lessons::LESSONS
            .iter()
            .enumerate()
            .flat_map(|(number, lesson)| lesson.pages.iter().map(move |page| (number, page)));
        let stage = stage_for(&lessons::LESSONS[0], options)?;
        let mut tour = Tour {
            options: options.clone(),
            pages: pages.collect(),
            page: 0,
            stage,
            answered: None,
            contents: None,
        };
        tour.turn_to(0)?;
        Ok(tour)
    }

    fn lesson(&self) -> &'static Lesson {
        &lessons::LESSONS[self.pages[self.page].0]
    }

    fn is_asking(&self) -> bool {
        !self.pages[self.page].1.answers.is_empty() && self.answered.is_none()
    }

    fn turn_to(&mut self, page: usize) -> Result<()> {
        let earlier = self.pages[std::mem::replace(&mut self.page, page)].0;
        if earlier != self.pages[page].0 {
            self.stage = stage_for(self.lesson(), &self.options)?;
        }
        self.answered = None;
        self.set_stage()
    }

    fn set_stage(&mut self) -> Result<()> {
        let is_asking = self.is_asking();
        let stage = &mut self.stage;
        match self.pages[self.page].1.moment {
            Moment::Input => stage.go_to_step(INPUT),
            Moment::End => stage.show_result(),
            Moment::At(id) => {
                let step = stage
                    .step_named(id)
                    .with_context(|| format!("the sample has no decision {id}"))?;
                if is_asking {
                    stage.go_to_eve_of(step)
                } else {
                    stage.go_to_step(step)
                }
                stage
                    .decision()
                    .into_iter()
                    .for_each(|(side, id)| stage.mark_evidence(side, id));
                // A role such as "refused by" would give the answer away.
                let roles = stage
                    .listing
                    .sides
                    .iter_mut()
                    .flat_map(|notes| notes.evidence.values_mut());
                roles
                    .filter(|_| is_asking && !id.starts_with("score"))
                    .for_each(|role| *role = "look here".to_owned());
            }
        }
        Ok(())
    }

    /// `None` asks to be shown the answer.
    fn answer(&mut self, guess: Option<usize>) -> Result<()> {
        let verdict = self
            .stage
            .decision()
            .map(|(side, id)| self.stage.session.trace(side)[id].facts.verdict());
        self.answered = Some((
            guess,
            self.pages[self.page]
                .1
                .answers
                .iter()
                .position(|answer| Some(answer.1) == verdict),
        ));
        self.set_stage()
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        self.route(event).unwrap_or_else(|error| {
            self.stage.show_error(&error);
            Next::Stay
        })
    }

    fn route(&mut self, event: &Event) -> Result<Next> {
        if let Some(mut contents) = self.contents.take() {
            match contents.handle(event) {
                Reply::Open => self.contents = Some(contents),
                Reply::Chosen(page) => self.turn_to(page)?,
                Reply::Closed | Reply::Passed(_) => {}
            }
            return Ok(Next::Stay);
        }
        let action = event.as_key_event().as_ref().and_then(Action::of);
        let is_for_stage = matches!(
            action,
            Some(Action::Down | Action::Up | Action::ScrollLeft | Action::ScrollRight)
        ) || event.is_mouse();
        if self.stage.menu.is_some()
            && !is_for_stage
            && !matches!(
                action,
                Some(Action::Open | Action::PageDown | Action::PageUp)
            )
        {
            self.stage.menu = None;
            return Ok(Next::Stay);
        } else if self.stage.menu.is_some() || is_for_stage {
            return Ok(self.stage.handle(event));
        }

        let typed = event.as_key_event().and_then(|key| key.code.as_char());
        let guess = typed
            .and_then(|digit| digit.to_digit(10)?.checked_sub(1))
            .map(|guess| guess as usize);
        match (action, typed) {
            _ if self.is_asking()
                && guess.is_some_and(|guess| guess < self.pages[self.page].1.answers.len()) =>
            {
                self.answer(guess)?
            }
            (Some(Action::Next | Action::Open | Action::PageDown), _) if self.is_asking() => {
                self.answer(None)?
            }
            (Some(Action::Next | Action::Open | Action::PageDown), _)
                if self.page + 1 < self.pages.len() =>
            {
                self.turn_to(self.page + 1)?
            }
            (Some(Action::Previous | Action::JumpBack | Action::PageUp), _) => {
                self.turn_to(self.page.saturating_sub(1))?
            }
            (Some(Action::Explain), _) => {
                let words = format!(
                    "{}\n{}\n{}",
                    self.prose().join("\n"),
                    self.stage.stops().0,
                    self.stage.input_function().body_text()
                );
                self.stage.explain_words(None, &words);
            }
            (Some(Action::Cancel), _) => return Ok(Next::Back),
            (Some(Action::Quit), _) => return Ok(Next::Quit),
            (_, Some('x')) => {
                return Ok(Next::Explore(
                    sample_of(self.lesson())?,
                    opening(self.lesson(), self.stage.label(self.stage.current)),
                ));
            }
            (_, Some('c' | '?')) => self.contents = Some(self.list_of_lessons()),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn list_of_lessons(&self) -> Menu<usize> {
        let first_page = |number| self.pages.partition_point(|page| page.0 < number);
        let entry = |(number, lesson): (usize, &Lesson)| {
            Item::verbatim(format!("{:>2}  {}", number + 1, lesson.title))
                .choosing(first_page(number))
        };
        let here = first_page(self.pages[self.page].0);
        Menu::new(
            "Lessons",
            lessons::LESSONS.iter().enumerate().map(entry).collect(),
        )
        .starting_on(|&page| page == here)
    }

    /// The page's paragraphs. Once a question is answered, the pass's own explanation takes its place.
    fn prose(&self) -> Vec<String> {
        let page = self.pages[self.page].1;
        let mut paragraphs = match self.answered {
            Some(_) => vec![
                self.stage
                    .explanation
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            ],
            None => vec![page.text.to_owned()],
        };
        if self.is_asking() {
            paragraphs.extend(
                page.answers
                    .iter()
                    .enumerate()
                    .map(|(place, answer)| format!("  {}  {}", place + 1, answer.0)),
            );
        } else if self.page + 1 == self.pages.len() {
            paragraphs.push(FAREWELL.to_owned());
        }
        paragraphs
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let (whole, (number, page)) = (frame.area(), self.pages[self.page]);
        let mut lines = Vec::from_iter(self.answered.map(|(guess, right)| {
            let answer = right.map_or("neither", |right| page.answers[right].0);
            match guess {
                None => Line::styled(format!("The answer: {answer}."), STRONG),
                Some(_) if guess == right => Line::styled(format!("✓ Right: {answer}."), ACCENT),
                Some(_) => Line::styled(format!("✗ Not quite. The answer: {answer}."), ALARM),
            }
        }));
        lines.extend(theme::paragraphs(
            &self.prose().join("\n"),
            whole.width.saturating_sub(2).min(READING_WIDTH),
        ));
        let runs = [0, 1].map(|side| self.stage.session.trace(side));
        lines.extend(
            page.figure
                .into_iter()
                .flat_map(|figure| figure.draw(runs))
                .map(|row| theme::prose(&row)),
        );

        let text_height = (lines.len() as u16 + 2).max(7);
        let listing_height = (self.stage.listing.rows.len() as u16 + 2)
            .min(whole.height.saturating_sub(text_height + 2));
        let [title, listing, text, _, footer] = Layout::vertical([
            Length(1),
            Length(listing_height),
            Length(text_height),
            Fill(1),
            Length(1),
        ])
        .areas(whole);
        frame.render_widget(
            Line::styled(
                format!(
                    " Lesson {} of {}: {}",
                    number + 1,
                    lessons::LESSONS.len(),
                    self.lesson().title
                ),
                STRONG,
            ),
            title,
        );
        self.stage.drawn.panes.clear();
        let is_one_sided = self.lesson().beside.is_none();
        panes::listing::draw(frame, listing, &mut self.stage, is_one_sided);
        let within = self.page - self.pages.partition_point(|page| page.0 < number);
        let heading = if self.is_asking() {
            "Predict".to_owned()
        } else {
            format!("Page {} of {}", within + 1, self.lesson().pages.len())
        };
        frame.render_widget(
            Paragraph::new(lines).block(theme::pane(&heading, self.is_asking())),
            text,
        );

        let onward = if self.is_asking() {
            ("1 2", "answer")
        } else {
            ("→", "next")
        };
        frame.render_widget(
            theme::hints([
                onward,
                ("←", "back"),
                ("↑↓", "scroll"),
                ("e", "explain"),
                ("x", "explore"),
                ("c", "lessons"),
                ("q", "quit"),
            ]),
            footer,
        );
        self.stage
            .menu
            .iter_mut()
            .for_each(|menu| menu.draw(frame, whole));
        self.contents
            .iter_mut()
            .for_each(|menu| menu.draw(frame, whole));
    }
}
