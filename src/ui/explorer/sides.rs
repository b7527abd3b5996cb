//! Choosing what the two sides run: the function, and for each side a rule.

use super::jobs::Finished;
use super::{Explorer, Opening};
use crate::analysis::{PerSide, Side};
use crate::driver::Input;
use crate::passes::Rule;
use crate::ui::model::{INPUT, Model, Recipe, Run, Runs, Subject};
use anyhow::{Context, Result};
use std::sync::Arc;

/// LLVM's rule beside its rival. With flips, one rule beside the same rule flipped.
pub(super) fn first_runs(subject: &Subject, opening: &Opening) -> Result<Runs> {
    let input = &subject.input;
    let (pass, left) = input.rule_for(subject.function(), opening.rule.as_deref())?;
    let flips = input.settings.flips.clone();
    let right = match &opening.beside {
        Some(name) => input.rule_for(subject.function(), Some(name))?.1,
        None if !flips.is_empty() => left,
        None if left.name == pass.rival_rule().name => input.rule_for(subject.function(), None)?.1,
        None => pass.rival_rule(),
    };
    let run = |rule, flips| Run::new(subject.clone(), Recipe { pass, rule, flips });
    Ok(PerSide::new(run(left, Vec::new()), run(right, flips)))
}

/// The same rules on another function, or on the function as it now is.
fn runs_like(runs: &Runs, subject: &Subject, keeps_flips: bool) -> Result<Runs> {
    let run_like = |run: &Run| -> Result<Arc<Run>> {
        let name = run.trace.rule.name;
        let (pass, rule) = subject.input.rule_for(subject.function(), Some(name))?;
        let mut flips = run.settings.flips.clone();
        flips.retain(|flip| keeps_flips || subject.input.settings.flips.contains(flip));
        Ok(Run::new(subject.clone(), Recipe { pass, rule, flips }))
    };
    Ok(PerSide::new(run_like(&runs.left)?, run_like(&runs.right)?))
}

impl Explorer {
    pub(super) fn show_runs(&mut self, runs: Runs) {
        self.end_request();
        self.selection.switch_to(Model::new(runs));
    }

    /// The runs on show, or those that a flip has put aside.
    fn unflipped_runs(&self) -> Runs {
        let on_show = &self.selection.model().runs;
        self.before_flip.as_ref().unwrap_or(on_show).clone()
    }

    pub(super) fn set_rule(&mut self, side: Side, rule: &'static Rule) {
        let mut runs = self.unflipped_runs();
        let recipe = Recipe {
            rule,
            flips: Vec::new(),
            ..runs[side].recipe()
        };
        runs[side] = Run::new(runs[side].subject.clone(), recipe);
        self.before_flip = None;
        self.show_runs(runs);
    }

    pub(super) fn show_function(&mut self, place: usize) -> Result<()> {
        if place == self.file.subject.place {
            return Ok(());
        }
        let subject = Subject {
            input: self.file.subject.input.clone(),
            place,
        };
        // Another function may be at another pass, whose rules have other names.
        let runs = runs_like(&self.unflipped_runs(), &subject, false)
            .or_else(|_| first_runs(&subject, &Opening::default()))?;
        self.forget_jobs();
        self.file.subject = subject;
        self.before_flip = None;
        self.selection.go_to_step(INPUT);
        self.show_runs(runs);
        Ok(())
    }

    pub(super) fn reload(&mut self) -> Result<()> {
        let path = self.file.path.clone();
        let path =
            path.context("This input did not come from a file, so there is nothing to reload")?;
        self.start_job("reloading… Esc stops", move |options| {
            Ok(Finished::Reloaded(Input::open(&path, options)?.into()))
        });
        Ok(())
    }

    pub(super) fn replace_input(&mut self, input: Input) -> Result<()> {
        let name = &self.file.subject.function().name;
        let mut functions = input.module.functions.iter();
        let subject = Subject {
            place: functions
                .position(|function| function.name == *name)
                .unwrap_or(0),
            input: Arc::new(input),
        };
        let runs = runs_like(&self.selection.model().runs, &subject, true)?;
        if let Some(earlier) = &self.before_flip {
            self.before_flip = Some(runs_like(earlier, &subject, true)?);
        }
        let row = self.selection.row();
        self.forget_jobs();
        self.say(format!("Reloaded {}", subject.input.source.name));
        self.file.subject = subject;
        self.file.ranking = None;
        self.show_runs(runs);
        self.selection.move_to_row(row);
        Ok(())
    }
}
