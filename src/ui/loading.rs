//! The summary's first frames: what a build's own assembly shows, while its IR is compiled as far as the pass.

use super::app::Next;
use super::commands::Action;
use super::explorer::{Explorer, Opening, Prepared, tabs};
use super::job::Job;
use super::selection::Depth;
use super::theme::{self, ACCENT, STRONG};
use crate::analysis::short_name;
use crate::open::{Build, Input, Options, builds_in};
use crate::pipeline::assembly::{Assembly, function_names};
use anyhow::Result;
use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Layout;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use std::path::Path;

const MOST_FUNCTIONS: usize = 12;
const LONGEST_NAME: usize = 60;

pub struct Loading {
    title: String,
    job: Option<Job<Prepared>>,
    reading: Option<Job<Vec<String>>>,
    /// What is known so far, or why the input did not open.
    paragraphs: Vec<String>,
    /// What Esc goes back to.
    opened_from: Option<&'static str>,
}

/// A sentence on each function of the assembly that came with a build.
fn shipped_figures(path: &Path) -> Vec<String> {
    let build = Build::around(path).or_else(|| builds_in(path).pop());
    let text = build.and_then(|build| build.shipped()).unwrap_or_default();
    let mut sentences = Vec::new();
    for name in function_names(&text).take(MOST_FUNCTIONS) {
        if let Some(assembly) = Assembly::of_function(&text, name) {
            let name = short_name(name, LONGEST_NAME);
            sentences.push(format!(
                "In the build's assembly, {name} has {}.",
                assembly.summary()
            ));
        }
    }
    sentences
}

impl Loading {
    pub fn new(path: &Path, options: &Options, mut opening: Opening) -> Box<Loading> {
        opening.path = Some(path.to_owned());
        let [to_open, to_read] = [path.to_owned(), path.to_owned()];
        let open = move |options: &Options| {
            Prepared::new(Input::open(&to_open, options)?, options, opening)
        };
        Box::new(Loading {
            title: path.display().to_string(),
            job: Some(Job::start(options, open)),
            reading: Some(Job::start(options, move |_| Ok(shipped_figures(&to_read)))),
            paragraphs: Vec::new(),
            opened_from: None,
        })
    }

    pub fn opened_from(mut self: Box<Self>, screen: &'static str) -> Box<Loading> {
        self.opened_from = Some(screen);
        self
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        match event.as_key_event().as_ref().and_then(Action::of) {
            Some(Action::Quit) => Next::Quit,
            Some(Action::Cancel) => Next::Back,
            _ => Next::Stay,
        }
    }

    /// True if there is something new to draw.
    pub fn collect_figures(&mut self) -> bool {
        let Some(job) = self.reading.take_if(|job| job.is_finished()) else {
            return false;
        };
        self.paragraphs = job.wait().unwrap_or_default();
        true
    }

    /// `None` until the input is open, or has failed to.
    pub fn take_explorer(&mut self) -> Option<Result<Explorer>> {
        let job = self.job.take_if(|job| job.is_finished())?;
        let explorer = job.wait().and_then(Explorer::on);
        Some(explorer.map(|explorer| match self.opened_from {
            Some(screen) => explorer.opened_from(screen),
            None => explorer,
        }))
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        self.reading = None;
        self.paragraphs = vec![format!("It does not open: {error:#}")];
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub fn draw(&self, frame: &mut Frame) {
        let heights = [Length(1), Length(1), Fill(1), Length(1)];
        let [title, depths, body, footer] = Layout::vertical(heights).areas(frame.area());
        frame.render_widget(Line::styled(format!(" {}", self.title), STRONG), title);
        frame.render_widget(tabs(Depth::Summary), depths);
        let mut lines =
            theme::paragraphs(&self.paragraphs.join("\n"), body.width.saturating_sub(2));
        if self.is_busy() {
            lines.push(Line::styled("Opening…", ACCENT));
        }
        let text = Paragraph::new(lines).block(theme::pane("Summary", true));
        frame.render_widget(text, body);
        let mut hints = Vec::from_iter(self.opened_from.map(|screen| ("Esc", screen)));
        hints.push(("q", "quit"));
        frame.render_widget(theme::hints(hints), footer);
    }
}
