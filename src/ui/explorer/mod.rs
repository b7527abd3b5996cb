//! The explorer's screen: the selection, the panes that show it, and the menus and jobs that act on it.

mod actions;
mod bars;
mod desk;
mod examiner;
mod jobs;
mod pickers;
mod prompt;
mod questions;
mod saving;
mod sides;
mod what_if;

use super::menu::{Item, Menu};
use super::model::{INPUT, Model, Runs, Subject};
use super::selection::{Place, Search, Selection};
use crate::analysis::Side;
use crate::mir::target::Llvm;
use crate::open::{Input, Options, Ranked};
use anyhow::{Context, Result};
use desk::Desk;
use jobs::Jobs;
use prompt::Prompt;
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
    /// A decision's id or number.
    pub step: Option<String>,
}

/// What choosing a menu's entry does.
#[derive(Clone)]
enum Choice {
    Jump(Place),
    Function(usize),
    Rule(Side, &'static str),
    Version(Side, Llvm),
    Define(String),
    AskWhereToSave(saving::Document),
    Overwrite(saving::Document, PathBuf),
}

/// What takes the keys before the panes do.
enum Dialog {
    Menu(Menu<Choice>),
    Prompt(Prompt),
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
    dialog: Option<Dialog>,
    search: Option<Search>,
    breakpoints: Vec<String>,
    jobs: Jobs,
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

impl Explorer {
    pub fn new(input: Input, options: &Options, opening: Opening) -> Result<Explorer> {
        let offers_functions = input.module.functions.len() > 1 && opening.step.is_none();
        let ranking = offers_functions.then(|| input.functions_worst_first());
        let place = match (&ranking, &opening.step) {
            (Some(ranking), _) => ranking[0].place,
            (None, Some(label)) if input.module.functions.len() > 1 => input
                .function_with(label, opening.rule.as_deref())
                .unwrap_or(0),
            (None, _) => 0,
        };
        let file = File {
            path: opening.path.clone(),
            options: options.clone(),
            subject: Subject {
                input: Arc::new(input),
                place,
            },
            ranking,
        };
        let model = Model::new(file.first_runs(&opening)?);
        file.subject
            .input
            .check_flips(Side::BOTH.map(|side| model.trace(side)))?;
        let step = match &opening.step {
            Some(label) => model.step_named(label, Side::Left).with_context(|| {
                format!("--step: there is no decision `{label}`; `mirstep trace` lists the ids")
            })?,
            None => {
                let crash = model.trace(Side::Left).crash();
                crash
                    .and_then(|id| model.step_of(Side::Left, id))
                    .unwrap_or(INPUT)
            }
        };

        let mut explorer = Explorer {
            file,
            selection: Selection::new(model, step),
            before_flip: None,
            desk: Desk::new(),
            dialog: None,
            search: None,
            breakpoints: Vec::new(),
            jobs: Jobs::default(),
            examiner: Default::default(),
            opened_from: None,
        };
        if offers_functions {
            explorer.pick_function();
        }
        Ok(explorer)
    }

    /// Settles what goes where, so that drawing need change nothing.
    pub fn fit(&mut self, whole: Rect) {
        let panes = Areas::of(whole).panes;
        self.desk.arrange(&self.selection, panes);
        if let Some(Dialog::Menu(menu)) = &mut self.dialog {
            menu.fit(panes);
        }
    }

    pub fn draw(&self, frame: &mut Frame, whole: Rect) {
        let areas = Areas::of(whole);
        self.draw_title(frame, areas.title);
        bars::draw_progress(frame, areas.progress, &self.selection);
        self.desk.draw(&self.selection, frame.buffer_mut());
        self.draw_footer(frame, areas.footer);
        if let Some(Dialog::Menu(menu)) = &self.dialog {
            menu.draw(frame);
        }
    }

    /// Whether a menu or a prompt is open.
    pub fn is_in_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Prompt(_)))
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
        self.dialog = Some(Dialog::Menu(Menu::new(title, items)));
    }
}
