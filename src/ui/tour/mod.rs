//! The tour: short lessons over the real pass, running on the samples.

mod draw;
mod lanes;
mod lessons;
mod page;
mod stage;

#[cfg(test)]
pub use lessons::LESSONS;

use super::app::Next;
use super::keys::Action;
use super::menu::{Item, Menu, Reply};
use super::words;
use crate::open::Options;
use anyhow::Result;
use crossterm::event::Event;
use page::{Lesson, Page, View};
use stage::Stage;

const FAREWELL: &str =
    "That is the end of the tour. Open a kernel of your own with `mirstep FILE`.";

const KEYS: [(&str, &str); 9] = [
    ("→ Enter", "Next page, or show the answer"),
    ("←", "Previous page"),
    ("1 2", "Answer a question"),
    ("↑ ↓", "Move through the code"),
    ("e", "Explain the words on the page"),
    (
        "x",
        "Open this very place in the explorer; Esc there comes back",
    ),
    ("c", "List the lessons"),
    ("?", "Help"),
    ("q", "Quit"),
];

/// A page, by its lesson's place in the tour and its own in the lesson.
#[derive(Clone, Copy, PartialEq)]
struct Bookmark {
    lesson: usize,
    page: usize,
}

impl Bookmark {
    fn all() -> impl DoubleEndedIterator<Item = Bookmark> {
        let lessons = lessons::LESSONS.iter().enumerate();
        lessons.flat_map(|(lesson, own)| {
            (0..own.pages.len()).map(move |page| Bookmark { lesson, page })
        })
    }

    fn next(self) -> Option<Bookmark> {
        Bookmark::all().skip_while(|&other| other != self).nth(1)
    }

    fn previous(self) -> Option<Bookmark> {
        Bookmark::all().take_while(|&other| other != self).last()
    }

    fn lesson(self) -> &'static Lesson {
        &lessons::LESSONS[self.lesson]
    }

    fn page(self) -> &'static Page {
        &self.lesson().pages[self.page]
    }
}

/// Places in a page's list of answers.
#[derive(Clone, Copy)]
struct Answered {
    /// `None` if the reader asked to be shown.
    guess: Option<usize>,
    right: Option<usize>,
}

#[derive(Clone)]
enum Choice {
    Page(Bookmark),
    Define(String),
}

pub struct Tour {
    options: Options,
    bookmark: Bookmark,
    stage: Stage,
    answered: Option<Answered>,
    menu: Option<Menu<Choice>>,
}

impl Tour {
    pub fn new(options: &Options) -> Result<Tour> {
        let bookmark = Bookmark { lesson: 0, page: 0 };
        Ok(Tour {
            stage: Stage::new(bookmark.lesson(), bookmark.page(), options)?,
            options: options.clone(),
            bookmark,
            answered: None,
            menu: None,
        })
    }

    fn page(&self) -> &'static Page {
        self.bookmark.page()
    }

    fn is_asking(&self) -> bool {
        !self.page().answers.is_empty() && self.answered.is_none()
    }

    fn turn_to(&mut self, bookmark: Option<Bookmark>) -> Result<()> {
        if let Some(bookmark) = bookmark {
            self.stage = Stage::new(bookmark.lesson(), bookmark.page(), &self.options)?;
            self.bookmark = bookmark;
            self.answered = None;
        }
        Ok(())
    }

    fn answer(&mut self, guess: Option<usize>) {
        let verdict = self.stage.reveal(self.page());
        let mut answers = self.page().answers.iter();
        let right = answers.position(|answer| Some(answer.verdict) == verdict);
        self.answered = Some(Answered { guess, right });
    }

    pub fn is_in_dialog(&self) -> bool {
        self.menu.is_some() || self.stage.explorer.is_in_dialog()
    }

    pub fn collect_finished_work(&mut self) -> bool {
        self.stage.explorer.collect_finished_work()
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        self.route(event).unwrap_or_else(|error| {
            let items = vec![Item::prose(format!("{error:#}"))];
            self.menu = Some(Menu::new("That did not work", items));
            Next::Stay
        })
    }

    fn route(&mut self, event: &Event) -> Result<Next> {
        if let Some(mut menu) = self.menu.take() {
            match menu.handle(event) {
                Reply::Open => self.menu = Some(menu),
                Reply::Chosen(Choice::Page(bookmark)) => self.turn_to(Some(bookmark))?,
                Reply::Chosen(Choice::Define(text)) => self.explain(&text),
                Reply::Closed | Reply::Passed(_) => {}
            }
            return Ok(Next::Stay);
        }
        let key = event.as_key_event();
        let typed = key.and_then(|key| key.code.as_char());
        let action = key.as_ref().and_then(Action::of);
        let turns_page = matches!(action, Some(Action::Next | Action::Previous));
        let is_for_tour = turns_page || matches!(typed, Some('c' | 'x' | '?'));
        if self.page().view == View::Explorer && !self.stage.keeps(is_for_tour, turns_page) {
            return Ok(self.stage.explorer.handle(event));
        }

        let digit = typed.and_then(|typed| typed.to_digit(10));
        let guess = digit.and_then(|digit| (digit as usize).checked_sub(1));
        let guess = guess.filter(|&guess| self.is_asking() && guess < self.page().answers.len());
        match (action, typed) {
            _ if guess.is_some() => self.answer(guess),
            (_, Some('c')) => self.menu = Some(self.list_of_lessons()),
            (_, Some('x')) => {
                let explorer =
                    stage::explorer_at(self.bookmark.lesson(), self.page(), &self.options)?;
                return Ok(Next::Open(Box::new(
                    explorer.opened_from("back to the lesson"),
                )));
            }
            (Some(Action::Next | Action::Open | Action::PageDown), _) => match self.is_asking() {
                true => self.answer(None),
                false => self.turn_to(self.bookmark.next())?,
            },
            (Some(Action::Previous | Action::JumpBack | Action::PageUp), _) => {
                self.turn_to(self.bookmark.previous())?;
            }
            (Some(Action::Explain), _) => {
                self.explain(&format!("{}\n{}", self.prose(), self.stage.code()));
            }
            (Some(Action::Help), _) => {
                let keys = KEYS.map(|(key, effect)| Item::verbatim(format!("{key:<9}{effect}")));
                self.menu = Some(Menu::new("Keys of the tour", keys.into()));
            }
            (Some(Action::Cancel), _) => return Ok(Next::Back),
            (Some(Action::Quit), _) => return Ok(Next::Quit),
            _ => self.stage.move_about(event),
        }
        Ok(Next::Stay)
    }

    fn explain(&mut self, text: &str) {
        let selection = self.stage.selection();
        let subtarget = &selection.function(selection.side()).subtarget;
        self.menu = words::menu(None, text, subtarget, Choice::Define);
    }

    fn list_of_lessons(&self) -> Menu<Choice> {
        let mut items = Vec::new();
        for bookmark in Bookmark::all().filter(|bookmark| bookmark.page == 0) {
            let text = format!("{:>2}  {}", bookmark.lesson + 1, bookmark.lesson().title);
            items.push(Item::verbatim(text).choosing(Choice::Page(bookmark)));
        }
        let here = self.bookmark.lesson;
        let is_here = |choice: &Choice| matches!(choice, Choice::Page(own) if own.lesson == here);
        Menu::new("Lessons", items).starting_on(is_here)
    }

    /// Once a question is answered, the reason takes its place.
    fn prose(&self) -> String {
        let page = self.page();
        let mut text = match self.answered {
            Some(_) => page
                .reason
                .map_or_else(|| self.stage.reason(), str::to_owned),
            None => page.text.to_owned(),
        };
        if self.is_asking() {
            for (place, answer) in page.answers.iter().enumerate() {
                text += &format!("\n  {}  {}", place + 1, answer.words);
            }
        } else if self.bookmark.next().is_none() {
            text += &format!("\n{FAREWELL}");
        }
        text
    }
}
