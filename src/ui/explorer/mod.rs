//! The explorer's state, and what each action does to it. `panes` draws it.

mod actions;
mod cursor;
mod drawings;
pub mod folds;
mod jobs;
pub mod listing;
mod lists;
mod mouse;
mod outline;
mod prompt;
mod questions;
mod saving;
mod session;
mod stepping;
pub mod timeline;
mod what_if;

pub use mouse::Drawn;
pub use outline::Outline;
pub use prompt::Prompt;

use super::highlight::Highlighter;
use super::menu::{Item, Menu};
use super::scroll::Scroll;
use crate::driver::{Input, Options, SourceFiles};
use crate::mir::Function;
use crate::passes::{DecisionId, Rule};
use anyhow::{Context, Result};
use jobs::{Finished, Jobs};
use listing::{Cell, Listing};
use session::{Recipe, Run, Session};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// Where the explorer starts.
#[derive(Clone, Default)]
pub struct Opening {
    /// To reload from.
    pub path: Option<PathBuf>,
    pub rules: [Option<String>; 2],
    /// A decision's id or number.
    pub step: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pane {
    Decisions,
    Left,
    Right,
    Why,
    Table,
    Findings,
}

/// Somewhere to jump to. What is left out stays as it is.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub side: usize,
    pub decision: Option<DecisionId>,
    pub line: Option<Cell>,
}

/// What choosing a menu's entry does.
#[derive(Clone)]
pub enum Choice {
    Jump(Place),
    Function(usize),
    Rule(usize, &'static Rule),
    Define(String),
    AskWhereToSave(saving::Document),
    Overwrite(saving::Document, PathBuf),
}

/// A list in a pane, other than the decisions and the MIR.
#[derive(Default)]
pub struct ListState {
    pub selected: usize,
    pub scroll: Scroll,
}

pub struct Explorer {
    pub input: Arc<Input>,
    options: Options,
    path: Option<PathBuf>,
    pub function: usize,
    pub session: Session,
    /// What a flip replaced, to go back to.
    before_flip: Option<[Rc<Run>; 2]>,

    pub current: usize,
    pub outline: Outline,
    pub listing: Listing,
    pub explanation: String,
    /// The side that the cursor is on, and which word of its line.
    pub side: usize,
    pub word: usize,
    pub first_column: usize,
    history: Vec<(usize, usize, Option<Cell>, usize)>,

    pub focus: Pane,
    pub is_zoomed: Option<bool>,
    pub folds_lines: bool,
    pub why_scroll: Scroll,
    pub table: ListState,
    pub findings: ListState,
    pub menu: Option<Menu<Choice>>,
    pub prompt: Option<Prompt>,
    /// Shown in place of the footer until the next key.
    pub notice: Option<String>,
    search: Option<(bool, String)>,
    pub breakpoints: Vec<String>,

    pub jobs: Jobs,
    pub highlighter: Highlighter,
    pub source_files: SourceFiles,
    pub drawn: Drawn,
}

impl Explorer {
    pub fn new(input: Input, options: &Options, opening: Opening) -> Result<Explorer> {
        let has_choice = input.module.functions.len() > 1;
        let function = match (&opening.step, has_choice) {
            (Some(label), true) => input
                .function_with(label, opening.rules[0].as_deref())
                .unwrap_or(0),
            (None, true) => input
                .functions_by_change()
                .first()
                .map_or(0, |busiest| busiest.0),
            (_, false) => 0,
        };
        let session = open_session(&input, function, &opening.rules)?;
        let mut explorer = Explorer {
            source_files: SourceFiles::default(),
            outline: Outline::new(&session),
            input: Arc::new(input),
            options: options.clone(),
            path: opening.path,
            function,
            session,
            before_flip: None,
            current: timeline::INPUT,
            listing: Listing::default(),
            explanation: String::new(),
            side: 0,
            word: 0,
            first_column: 0,
            history: Vec::new(),
            focus: Pane::Left,
            is_zoomed: None,
            folds_lines: true,
            why_scroll: Scroll::default(),
            table: ListState::default(),
            findings: ListState::default(),
            menu: None,
            prompt: None,
            notice: None,
            search: None,
            breakpoints: Vec::new(),
            jobs: Jobs::default(),
            highlighter: Highlighter::new()?,
            drawn: Drawn::default(),
        };
        explorer
            .input
            .check_flips([0, 1].map(|side| explorer.session.trace(side)))?;
        let step = opening.step.as_ref().map(|label| {
            explorer.step_named(label).with_context(|| {
                format!("--step: there is no decision `{label}`; `mirstep trace` lists the ids")
            })
        });
        explorer.go_to_step(
            step.transpose()?
                .unwrap_or(explorer.crash_step().unwrap_or(timeline::INPUT)),
        );
        if has_choice && opening.step.is_none() {
            explorer.pick_function();
        }
        Ok(explorer)
    }

    pub fn input_function(&self) -> &Function {
        &self.input.module.functions[self.function]
    }

    fn run(&self, recipe: Recipe) -> Rc<Run> {
        Run::new(
            self.session.trace(0).pass,
            self.input_function(),
            &self.input.settings,
            recipe,
        )
    }

    /// Shows other runs, at the same decision if they have it.
    fn switch_to(&mut self, session: Session) {
        let labels: Vec<_> = self
            .ancestry(self.current)
            .filter_map(|step| self.label(step))
            .collect();
        let number = self.session.steps[self.current].number;
        self.session = session;
        self.outline.rebuild(&self.session);
        self.history.clear();
        (self.table, self.findings) = Default::default();
        let step = labels
            .iter()
            .find_map(|label| self.step_named(label))
            .or_else(|| self.step_named(&number.to_string()));
        self.go_to_step(step.unwrap_or(timeline::INPUT));
    }

    fn show_runs(&mut self, runs: [Rc<Run>; 2]) {
        self.switch_to(Session::new(self.input_function(), runs));
    }

    fn rule_names(&self) -> [Option<String>; 2] {
        [0, 1].map(|side| Some(self.session.trace(side).rule.name.to_owned()))
    }

    fn show_function(&mut self, function: usize) -> Result<()> {
        // Another function may be at another pass, whose rules have other names.
        let session = open_session(&self.input, function, &self.rule_names())
            .or_else(|_| open_session(&self.input, function, &[None, None]))?;
        self.end_job();
        (self.function, self.before_flip, self.jobs, self.current) =
            (function, None, Jobs::default(), timeline::INPUT);
        self.switch_to(session);
        Ok(())
    }

    fn reload(&mut self) -> Result<()> {
        let path = self
            .path
            .clone()
            .context("This input did not come from a file, so there is nothing to reload")?;
        self.start_job("reloading… Esc stops", move |_, options| {
            Ok(Finished::Reloaded(Input::open(&path, options)?.into()))
        });
        Ok(())
    }

    fn replace_input(&mut self, input: Input) -> Result<()> {
        let function = input
            .module
            .functions
            .iter()
            .position(|function| function.name == self.input_function().name)
            .unwrap_or(0);
        let mut session = open_session(&input, function, &self.rule_names())?;
        if self.before_flip.is_some() {
            let (pass, subject) = (session.trace(0).pass, &input.module.functions[function]);
            self.before_flip = Some(session.runs.clone());
            session = Session::new(
                subject,
                [0, 1].map(|side| {
                    Run::new(
                        pass,
                        subject,
                        &input.settings,
                        self.session.runs[side].recipe.clone(),
                    )
                }),
            );
        }
        let cursor = self.listing.cursor;
        (self.input, self.function, self.jobs, self.source_files) = (
            Arc::new(input),
            function,
            Jobs::default(),
            SourceFiles::default(),
        );
        self.switch_to(session);
        self.listing.cursor = cursor.min(self.listing.rows.len().saturating_sub(1));
        self.say(format!("Reloaded {}", self.input.source.name));
        Ok(())
    }

    fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    pub fn show_error(&mut self, error: &anyhow::Error) {
        self.show("That did not work", vec![Item::prose(format!("{error:#}"))]);
    }

    fn show(&mut self, title: impl Into<String>, items: Vec<Item<Choice>>) {
        self.menu = Some(Menu::new(title, items));
    }
}

/// LLVM's rule beside its rival. With flips, one rule beside the same rule flipped.
fn open_session(input: &Input, function: usize, rules: &[Option<String>; 2]) -> Result<Session> {
    let subject = &input.module.functions[function];
    let (pass, left) = input.rule_for(subject, rules[0].as_deref())?;
    let flips = input.settings.flips.clone();
    let right = match &rules[1] {
        Some(name) => input.rule_for(subject, Some(name))?.1,
        None if !flips.is_empty() => left,
        None if left.name == pass.rival_rule().name => pass.llvm_rule(),
        None => pass.rival_rule(),
    };
    let recipes = [
        Recipe {
            rule: left,
            flips: Vec::new(),
        },
        Recipe { rule: right, flips },
    ];
    Ok(Session::new(
        subject,
        recipes.map(|recipe| Run::new(pass, subject, &input.settings, recipe)),
    ))
}
