//! The stack of screens: the samples or the builds, the tour, and the explorer.

use super::builds::Builds;
use super::buttons::Buttons;
use super::explorer::{Explorer, Opening};
use super::loading::Loading;
use super::start::Start;
use super::tour::Tour;
use crate::open::{Build, Options, Sample};
use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Position;
use ratatui::style::Color;
use std::path::Path;

enum Screen {
    Start(Start),
    Builds(Box<Builds>),
    Loading(Box<Loading>),
    Tour(Box<Tour>),
    Explorer(Box<Explorer>),
}

/// What a screen asks for after an event.
pub enum Next {
    Stay,
    /// To the screen that opened this one, if any did.
    Back,
    Quit,
    Explore(&'static Sample),
    /// An explorer that is ready, over the screen that made it.
    Open(Box<Explorer>),
    /// An input that is still being compiled. Its explorer then takes its place.
    Load(Box<Loading>),
    Tour,
}

pub struct App {
    screens: Vec<Screen>,
    options: Options,
    buttons: Buttons,
    has_quit: bool,
    /// Why the input did not open, if there was no screen to go back to.
    pub failure: Option<anyhow::Error>,
    pub is_monochrome: bool,
}

impl App {
    fn showing(screen: Screen, options: &Options) -> App {
        let is_monochrome = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        App {
            screens: vec![screen],
            options: options.clone(),
            buttons: Buttons::default(),
            has_quit: false,
            failure: None,
            is_monochrome,
        }
    }

    pub fn on_samples(options: &Options) -> App {
        App::showing(Screen::Start(Start::new()), options)
    }

    pub fn on_builds(folder: &Path, builds: &[Build], options: &Options, opening: Opening) -> App {
        let builds = Builds::new(folder, builds, options, opening);
        App::showing(Screen::Builds(Box::new(builds)), options)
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

    pub fn loading(loading: Box<Loading>, options: &Options) -> App {
        App::showing(Screen::Loading(loading), options)
    }

    /// Whether a menu or a prompt takes the keys.
    pub fn is_in_dialog(&self) -> bool {
        match self.screens.last() {
            Some(Screen::Explorer(explorer)) => explorer.is_in_dialog(),
            Some(Screen::Tour(tour)) => tour.is_in_dialog(),
            Some(Screen::Builds(_)) => true,
            _ => false,
        }
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// True if the screen needs drawing again.
    pub fn handle(&mut self, event: &Event) -> bool {
        if let Event::Mouse(mouse) = event
            && matches!(mouse.kind, MouseEventKind::Down(_))
            && let Some(key) = self.buttons.key_at(Position::new(mouse.column, mouse.row))
        {
            return self.handle(&Event::Key(key));
        }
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
            (_, Some(Screen::Builds(builds))) => builds.handle(event),
            (_, Some(Screen::Loading(loading))) => loading.handle(event),
            (_, Some(Screen::Tour(tour))) => tour.handle(event),
            (_, Some(Screen::Explorer(explorer))) => explorer.handle(event),
            (_, None) => Next::Quit,
        };
        if let Err(error) = self.go(next) {
            self.screens
                .push(Screen::Start(Start::after_failure(&error)));
        }
        true
    }

    fn go(&mut self, next: Next) -> Result<()> {
        match next {
            Next::Stay => {}
            Next::Back if self.screens.len() == 1 => {}
            Next::Back => self.screens.truncate(self.screens.len() - 1),
            Next::Quit => self.has_quit = true,
            Next::Load(loading) => self.screens.push(Screen::Loading(loading)),
            Next::Explore(sample) => {
                let input = sample.open(&self.options)?;
                let explorer = Explorer::new(input, &self.options, Opening::default())?;
                self.screens.push(Screen::Explorer(Box::new(explorer)));
            }
            Next::Open(explorer) => self.screens.push(Screen::Explorer(explorer)),
            Next::Tour => {
                let tour = Tour::new(&self.options)?;
                self.screens.push(Screen::Tour(Box::new(tour)));
            }
        }
        Ok(())
    }

    pub fn collect_finished_work(&mut self) -> bool {
        match self.screens.last_mut() {
            Some(Screen::Explorer(explorer)) => explorer.collect_finished_work(),
            Some(Screen::Tour(tour)) => tour.collect_finished_work(),
            Some(Screen::Loading(loading)) => match loading.take_explorer() {
                Some(outcome) => {
                    self.finish_loading(outcome);
                    true
                }
                None => loading.collect_figures(),
            },
            _ => false,
        }
    }

    fn finish_loading(&mut self, outcome: Result<Explorer>) {
        let is_alone = self.screens.len() == 1;
        match (outcome, self.screens.last_mut()) {
            (Ok(explorer), Some(screen)) => *screen = Screen::Explorer(Box::new(explorer)),
            (Err(error), Some(Screen::Loading(loading))) if !is_alone => loading.fail(&error),
            (outcome, _) => {
                self.failure = outcome.err();
                self.has_quit = true;
            }
        }
    }

    /// Whether work is going on that will change the screen.
    pub fn is_busy(&self) -> bool {
        match self.screens.last() {
            Some(Screen::Explorer(explorer)) => explorer.is_busy(),
            Some(Screen::Loading(loading)) => loading.is_busy(),
            _ => false,
        }
    }

    /// Fits the screen to the frame, and then draws it.
    pub fn draw(&mut self, frame: &mut Frame) {
        let whole = frame.area();
        match self.screens.last_mut() {
            Some(Screen::Start(start)) => {
                start.fit(whole);
                start.draw(frame);
            }
            Some(Screen::Builds(builds)) => {
                builds.fit(whole);
                builds.draw(frame);
            }
            Some(Screen::Loading(loading)) => loading.draw(frame),
            Some(Screen::Tour(tour)) => {
                tour.fit(whole);
                tour.draw(frame);
            }
            Some(Screen::Explorer(explorer)) => {
                explorer.fit(whole);
                explorer.draw(frame, whole);
            }
            None => {}
        }
        self.buttons = Buttons::take_from(frame.buffer_mut());
        if self.is_monochrome {
            for cell in &mut frame.buffer_mut().content {
                cell.fg = Color::Reset;
            }
        }
    }
}
