//! The stack of screens: the samples, the tour, and the explorer.

use super::explorer::{Explorer, Opening};
use super::start::Start;
use super::tour::Tour;
use crate::driver::{Options, Sample};
use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind};
use ratatui::Frame;
use ratatui::style::Color;

enum Screen {
    Start(Start),
    Tour(Box<Tour>),
    Explorer(Box<Explorer>),
}

/// What a screen asks for after an event.
pub enum Next {
    Stay,
    /// To the screen that opened this one, if any did.
    Back,
    Quit,
    Explore(&'static Sample, Opening),
    Tour,
}

pub struct App {
    screens: Vec<Screen>,
    options: Options,
    pub is_monochrome: bool,
}

impl App {
    fn showing(screen: Screen, options: &Options) -> App {
        let is_monochrome = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        App {
            screens: vec![screen],
            options: options.clone(),
            is_monochrome,
        }
    }

    pub fn on_samples(options: &Options) -> App {
        App::showing(Screen::Start(Start::new()), options)
    }

    pub fn on_tour(options: &Options) -> Result<App> {
        Ok(App::showing(
            Screen::Tour(Box::new(Tour::new(options)?)),
            options,
        ))
    }

    pub fn exploring(explorer: Explorer, options: &Options) -> App {
        App::showing(Screen::Explorer(Box::new(explorer)), options)
    }

    pub fn has_quit(&self) -> bool {
        self.screens.is_empty()
    }

    /// True if the screen needs drawing again.
    pub fn handle(&mut self, event: &Event) -> bool {
        let next = match (event, self.screens.last_mut()) {
            (Event::Key(key), _) if key.kind == KeyEventKind::Release => return false,
            (Event::Mouse(mouse), _)
                if matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Up(_)) =>
            {
                return false;
            }
            (Event::Key(key), _)
                if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL =>
            {
                Next::Quit
            }
            (_, Some(Screen::Start(start))) => start.handle(event),
            (_, Some(Screen::Tour(tour))) => tour.handle(event),
            (_, Some(Screen::Explorer(explorer))) => explorer.handle(event),
            (_, None) => Next::Quit,
        };
        let opened = match next {
            Next::Explore(sample, opening) => sample
                .open(&self.options)
                .and_then(|input| Explorer::new(input, &self.options, opening))
                .map(|explorer| Screen::Explorer(Box::new(explorer))),
            Next::Tour => Tour::new(&self.options).map(|tour| Screen::Tour(Box::new(tour))),
            Next::Back | Next::Quit | Next::Stay => {
                let kept = match next {
                    Next::Back => self.screens.len().saturating_sub(1).max(1),
                    Next::Quit => 0,
                    _ => self.screens.len(),
                };
                self.screens.truncate(kept);
                return true;
            }
        };
        self.screens
            .push(opened.unwrap_or_else(|error| Screen::Start(Start::after_failure(&error))));
        true
    }

    pub fn collect_finished_work(&mut self) -> bool {
        match self.screens.last_mut() {
            Some(Screen::Explorer(explorer)) => explorer.collect_finished_work(),
            _ => false,
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        match self.screens.last_mut() {
            Some(Screen::Start(start)) => start.draw(frame),
            Some(Screen::Tour(tour)) => tour.draw(frame),
            Some(Screen::Explorer(explorer)) => super::panes::draw(frame, explorer),
            None => {}
        }
        if self.is_monochrome {
            frame
                .buffer_mut()
                .content
                .iter_mut()
                .for_each(|cell| cell.fg = Color::Reset);
        }
    }
}
