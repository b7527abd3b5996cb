//! The explorer's screen: the selection, the panes that show it, and the menus and jobs that act on it.

mod actions;
mod bars;
mod desk;
mod examiner;
mod footer;
mod jobs;
mod palette;
mod pickers;
mod prompt;
mod questions;
mod running;
mod saving;
mod shipping;
mod sides;
mod timeline;
mod verifying;
mod what_if;

use super::commands::Action;
use super::menu::{Item, Menu};
use super::model::{INPUT, Model, Origin, Runs, Subject};
use super::selection::{Depth, Place, Search, Selection};
use crate::analysis::Side;
use crate::open::{Input, Options, Ranked};
use anyhow::{Context, Result};
pub use bars::tabs;
use desk::Desk;
use jobs::Jobs;
use prompt::Prompt;
pub use prompt::draw_field;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// Where the explorer starts.
#[derive(Clone, Default)]
pub struct Opening {
    /// To reload from.
    pub path: Option<PathBuf>,
    /// The rule on the left.
    pub rule: Option<String>,
    /// What is on the right, as `--beside` spells it.
    pub beside: Option<String>,
    /// Another build, for the right.
    pub second: Option<PathBuf>,
    /// The function to start at, by its symbol.
    pub function: Option<String>,
    /// A decision's id or number.
    pub step: Option<String>,
}

/// What choosing a menu's entry does.
#[derive(Clone)]
enum Choice {
    Jump(Place),
    Function(usize),
    Rule(Side, &'static str),
    Compile(Side, sides::Wish),
    Ask(prompt::Purpose),
    /// Of an instruction of the assembly.
    Cause(Side, usize),
    Define(String),
    AskWhereToSave(saving::Document),
    Overwrite(saving::Document, PathBuf),
}

/// What takes the keys before the panes do.
enum Dialog {
    Menu(Menu<Choice>),
    Prompt(Prompt),
    Palette(palette::Palette),
}

/// The file as it was opened.
struct File {
    path: Option<PathBuf>,
    options: Options,
    /// The function on show, as the file's own version of LLVM reads it.
    subject: Subject,
    /// Its functions, worst first. Worked out when they are first listed.
    ranking: Option<Vec<Ranked>>,
}

pub struct Explorer {
    file: File,
    pub(super) selection: Selection,
    /// What a flip replaced, to go back to.
    before_flip: Option<Runs>,
    desk: Desk,
    timeline_area: Rect,
    dialog: Option<Dialog>,
    /// What shows the open menu again, while that waits for an answer.
    refresh: Option<Action>,
    search: Option<Search>,
    breakpoints: Vec<String>,
    /// The options that exec was last given.
    last_run: String,
    jobs: Jobs,
    verdict: Option<verifying::Verdict>,
    examiner: examiner::Examiner,
    /// What Esc goes back to, for the footer.
    opened_from: Option<&'static str>,
}

/// The parts of the screen, from the top.
struct Areas {
    title: Rect,
    progress: Rect,
    panes: Rect,
    footer: Rect,
}

impl Areas {
    fn of(whole: Rect) -> Areas {
        let heights = [Length(1), Length(1), Fill(1), Length(1)];
        let [title, progress, panes, footer] = Layout::vertical(heights).areas(whole);
        Areas {
            title,
            progress,
            panes,
            footer,
        }
    }
}

/// The slow part of opening, which can be done on another thread.
pub struct Prepared {
    file: File,
    runs: Runs,
    step: Option<String>,
}

impl Prepared {
    pub fn new(input: Input, options: &Options, opening: Opening) -> Result<Prepared> {
        let has_many = input.module.functions.len() > 1;
        let mut ranking = None;
        let mut names = input.module.functions.iter().map(|function| &function.name);
        let named = names.position(|name| Some(name) == opening.function.as_ref());
        let place = match (&opening.step, named) {
            _ if !has_many => 0,
            (None, Some(place)) => place,
            (Some(label), _) => input
                .function_with(label, opening.rule.as_deref())
                .unwrap_or(0),
            (None, None) => ranking.insert(input.functions_worst_first())[0].place,
        };
        let file = File {
            path: opening.path.clone(),
            options: options.clone(),
            subject: Subject {
                input: Arc::new(input),
                place,
                origin: Origin::Own,
            },
            ranking,
        };
        let runs = file.first_runs(&opening)?;
        let traces = Side::BOTH.map(|side| &runs[side].trace);
        file.subject.input.check_flips(traces)?;
        Ok(Prepared {
            file,
            runs,
            step: opening.step,
        })
    }
}

impl Explorer {
    pub fn new(input: Input, options: &Options, opening: Opening) -> Result<Explorer> {
        Explorer::on(Prepared::new(input, options, opening)?)
    }

    /// IR and builds open on the summary. A log in which the pass does nothing, as under GlobalISel, opens on the pipeline.
    pub fn on(Prepared { file, runs, step }: Prepared) -> Result<Explorer> {
        let model = Model::new(runs);
        let wanted = match &step {
            Some(label) => Some(model.step_named(label, Side::Left).with_context(|| {
                format!("--step: there is no decision `{label}`; `mirstep trace` lists the ids")
            })?),
            None => {
                let crash = model.trace(Side::Left).crash();
                crash.and_then(|id| model.step_of(Side::Left, id))
            }
        };
        let left = &model.runs.left;
        let depth = match wanted {
            None if left.subject.input.ir.is_some() => Depth::Summary,
            None if left.is_from_whole_log && left.trace.edits.is_empty() => Depth::Pipeline,
            _ => Depth::Decisions,
        };
        let offers_functions = file.ranking.is_some() && depth == Depth::Decisions;

        let mut explorer = Explorer {
            file,
            selection: Selection::new(model, depth, wanted.unwrap_or(INPUT)),
            before_flip: None,
            desk: Desk::new(depth),
            timeline_area: Rect::default(),
            dialog: None,
            refresh: None,
            search: None,
            breakpoints: Vec::new(),
            last_run: String::new(),
            jobs: Jobs::default(),
            verdict: None,
            examiner: Default::default(),
            opened_from: None,
        };
        if matches!(explorer.model().runs.right.subject.origin, Origin::Build(_))
            && depth == Depth::Summary
        {
            explorer.selection.choose_side(Side::Right);
        }
        if offers_functions {
            explorer.pick_function();
        }
        Ok(explorer)
    }

    /// Settles what goes where, so that drawing need change nothing.
    pub fn fit(&mut self, whole: Rect) {
        let panes = Areas::of(whole).panes;
        self.desk.arrange(&self.selection, panes);
        self.timeline_area = Areas::of(whole).progress;
        match &mut self.dialog {
            Some(Dialog::Menu(menu)) => menu.fit(panes),
            Some(Dialog::Palette(palette)) => palette.fit(panes),
            Some(Dialog::Prompt(_)) | None => {}
        }
    }

    pub fn draw(&self, frame: &mut Frame, whole: Rect) {
        let areas = Areas::of(whole);
        self.draw_title(frame, areas.title);
        match self.selection.depth() {
            Depth::Decisions => timeline::draw(frame, areas.progress, &self.selection),
            Depth::Summary | Depth::Pipeline => self.draw_depths(frame, areas.progress),
        }
        self.desk.draw(&self.selection, frame.buffer_mut());
        match &self.dialog {
            None => self.draw_footer(frame, areas.footer),
            Some(Dialog::Prompt(prompt)) => prompt.draw(frame, areas.footer),
            Some(Dialog::Palette(palette)) => palette.draw(frame, areas.footer, &self.selection),
            Some(Dialog::Menu(menu)) => {
                self.draw_footer(frame, areas.footer);
                menu.draw(frame);
            }
        }
    }

    /// Whether a menu or a prompt is open.
    pub fn is_in_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Prompt(_) | Dialog::Palette(_)))
    }

    /// `hint` says where Esc leads.
    pub fn opened_from(mut self, hint: &'static str) -> Explorer {
        self.opened_from = Some(hint);
        self
    }

    fn model(&self) -> Rc<Model> {
        self.selection.model().clone()
    }

    fn say(&mut self, notice: impl Into<String>) {
        self.selection.say(notice);
    }

    fn show_error(&mut self, error: &anyhow::Error) {
        self.show("That did not work", vec![Item::prose(format!("{error:#}"))]);
    }

    fn show(&mut self, title: impl Into<String>, items: Vec<Item<Choice>>) {
        self.refresh = None;
        self.dialog = Some(Dialog::Menu(Menu::new(title, items)));
    }
}
