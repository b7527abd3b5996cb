//! The first screen for a folder that holds many builds.

use super::app::Next;
use super::explorer::Opening;
use super::loading::Loading;
use super::menu::{Item, Menu, Reply};
use crate::analysis::count;
use crate::open::{Build, Options};
use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::Rect;
use std::path::{Path, PathBuf};

pub struct Builds {
    list: Menu<PathBuf>,
    options: Options,
    opening: Opening,
}

impl Builds {
    /// `builds` have the newest first.
    pub fn new(folder: &Path, builds: &[Build], options: &Options, opening: Opening) -> Builds {
        let item = |build: &Build| {
            let path = build.ir.strip_prefix(folder).unwrap_or(&build.ir);
            Item::verbatim(format!("{}\n    {}", build.title(), path.display()))
                .choosing(build.entry().to_owned())
        };
        let title = format!("{}, newest first", count(builds.len(), "build"));
        Builds {
            list: Menu::new(title, builds.iter().map(item).collect()),
            options: options.clone(),
            opening,
        }
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        match self.list.handle(event) {
            Reply::Chosen(path) => {
                let loading = Loading::new(&path, &self.options, self.opening.clone());
                Next::Load(loading.opened_from("builds"))
            }
            Reply::Closed if event.is_key() => Next::Quit,
            _ => Next::Stay,
        }
    }

    pub fn fit(&mut self, whole: Rect) {
        self.list.fit(whole);
    }

    pub fn draw(&self, frame: &mut Frame) {
        self.list.draw(frame);
    }
}
