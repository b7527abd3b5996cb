//! The first screen for a folder that holds many builds.

use super::app::Next;
use super::explorer::{Explorer, Opening};
use super::job::Job;
use super::menu::{Item, Menu, Reply};
use crate::analysis::count;
use crate::open::{Build, Input, Options};
use anyhow::Result;
use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::Rect;
use std::path::{Path, PathBuf};

pub struct Builds {
    list: Menu<PathBuf>,
    options: Options,
    opening: Opening,
    /// Compiling the chosen build as far as the pass.
    job: Option<Job<Input>>,
    /// In place of the list: that work is going on, or why it failed.
    message: Option<Menu<()>>,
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
            job: None,
            message: None,
        }
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        if let Some(message) = &mut self.message {
            if matches!(message.handle(event), Reply::Closed) {
                self.message = None;
                self.job.take().map(Job::stop);
            }
            return Next::Stay;
        }
        match self.list.handle(event) {
            Reply::Chosen(path) => self.open(path),
            Reply::Closed if event.is_key() => return Next::Quit,
            _ => {}
        }
        Next::Stay
    }

    fn open(&mut self, path: PathBuf) {
        let text = format!("Compiling {} as far as the pass.", path.display());
        self.message = Some(Menu::new("Opening…", vec![Item::prose(text)]));
        self.opening.path = Some(path.clone());
        self.job = Some(Job::start(&self.options, move |options| {
            Input::open(&path, options)
        }));
    }

    /// `None` while there is nothing new.
    pub fn collect_finished_work(&mut self) -> Option<Next> {
        let job = self.job.take_if(|job| job.is_finished())?;
        self.message = None;
        Some(self.explore(job).unwrap_or_else(|error| {
            let items = vec![Item::prose(format!("{error:#}"))];
            self.message = Some(Menu::new("That build does not open", items));
            Next::Stay
        }))
    }

    fn explore(&self, job: Job<Input>) -> Result<Next> {
        let explorer = Explorer::new(job.wait()?, &self.options, self.opening.clone())?;
        Ok(Next::Open(Box::new(explorer.opened_from("builds"))))
    }

    pub fn fit(&mut self, whole: Rect) {
        match &mut self.message {
            Some(message) => message.fit(whole),
            None => self.list.fit(whole),
        }
    }

    pub fn draw(&self, frame: &mut Frame) {
        match &self.message {
            Some(message) => message.draw(frame),
            None => self.list.draw(frame),
        }
    }
}

impl Drop for Builds {
    fn drop(&mut self) {
        self.job.take().map(Job::stop);
    }
}
