//! The first screen when no file is given: the samples and the tour.

use super::app::Next;
use super::menu::{Item, Menu, Reply};
use crate::open::Sample;
use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::Rect;

/// A sample, or else the tour.
pub struct Start(Menu<Option<&'static Sample>>);

impl Start {
    pub fn new() -> Start {
        Start::introduced_by(
            "Step through the decisions of an LLVM machine pass. Open your own kernel with `mirstep FILE`, or start here.",
        )
    }

    pub fn after_failure(error: &anyhow::Error) -> Start {
        Start::introduced_by(&format!("{error:#}"))
    }

    fn introduced_by(introduction: &str) -> Start {
        let tour = Item::verbatim("New to the back end? Press t for a tour in short lessons")
            .choosing(Some(None));
        let mut items = vec![
            Item::prose(introduction),
            Item::gap(),
            tour,
            Item::gap(),
            Item::heading("Samples"),
        ];
        items.extend(
            Sample::all().map(|sample| Item::verbatim(sample.title()).choosing(Some(Some(sample)))),
        );
        Start(Menu::new("mirstep", items).starting_on(Option::is_some))
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        if event
            .as_key_event()
            .is_some_and(|key| key.code == KeyCode::Char('t'))
        {
            return Next::Tour;
        }
        match self.0.handle(event) {
            Reply::Chosen(Some(sample)) => Next::Explore(sample),
            Reply::Chosen(None) => Next::Tour,
            Reply::Closed if event.is_key() => Next::Quit,
            _ => Next::Stay,
        }
    }

    pub fn fit(&mut self, whole: Rect) {
        self.0.fit(whole);
    }

    pub fn draw(&self, frame: &mut Frame) {
        self.0.draw(frame);
    }
}
