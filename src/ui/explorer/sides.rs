//! Choosing what the two sides run: the function, and for each side a rule and a version of LLVM.

use super::jobs::Finished;
use super::{Explorer, File, Opening};
use crate::analysis::{PerSide, Side};
use crate::mir::target::Llvm;
use crate::open::Input;
use crate::open::Options;
use crate::ui::model::{INPUT, Model, Recipe, Run, Runs, Subject};
use anyhow::{Context, Result, anyhow};
use std::sync::Arc;

/// What one side is to run, apart from the function.
#[derive(Clone)]
struct Wish {
    llvm: Llvm,
    /// `None` for the version's own.
    rule: Option<String>,
    flips: Vec<String>,
}

impl Wish {
    fn of(run: &Run) -> Wish {
        Wish {
            llvm: run.llvm(),
            rule: (!run.follows_llvm()).then(|| run.trace.rule.name.to_owned()),
            flips: run.settings.flips.clone(),
        }
    }

    fn unflipped(run: &Run) -> Wish {
        Wish {
            flips: Vec::new(),
            ..Wish::of(run)
        }
    }
}

impl File {
    /// LLVM's rule beside its rival. With flips, one rule beside the same rule flipped.
    pub(super) fn first_runs(&self, opening: &Opening) -> Result<Runs> {
        let input = &self.subject.input;
        let left = Wish {
            llvm: self.subject.function().subtarget.llvm,
            rule: opening.rule.clone(),
            flips: Vec::new(),
        };
        let mut right = Wish {
            flips: input.settings.flips.clone(),
            ..left.clone()
        };
        let rival = input.pass_for(self.subject.function())?.rival_rule().name;
        match &opening.beside {
            Some(number) if number.starts_with(|first: char| first.is_ascii_digit()) => {
                right.llvm = number
                    .parse()
                    .map_err(|why| anyhow!("--beside {number}: {why}"))?;
            }
            Some(rule) => right.rule = Some(rule.clone()),
            None if !right.flips.is_empty() => {}
            None if left.rule.as_deref() == Some(rival) => right.rule = None,
            None => right.rule = Some(rival.to_owned()),
        }
        self.runs(PerSide::new(left, right))
    }

    fn runs(&self, wishes: PerSide<Wish>) -> Result<Runs> {
        let Self {
            subject, options, ..
        } = self;
        let (left, right) = rayon::join(
            || wishes.left.run(subject, options),
            || wishes.right.run(subject, options),
        );
        Ok(PerSide::new(left?, right?))
    }

    fn with(&self, subject: Subject) -> File {
        File {
            path: self.path.clone(),
            options: self.options.clone(),
            subject,
            ranking: None,
        }
    }
}

impl Wish {
    fn run(self, subject: &Subject, options: &Options) -> Result<Arc<Run>> {
        let Wish { llvm, rule, flips } = self;
        let mut subject = subject.clone();
        if llvm != subject.function().subtarget.llvm {
            subject.input = Arc::new(subject.input.as_llvm(llvm, options)?);
        }
        let (pass, rule) = subject
            .input
            .rule_for(subject.function(), rule.as_deref())?;
        Ok(Run::new(subject, Recipe { pass, rule, flips }))
    }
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

    pub(super) fn set_rule(&mut self, side: Side, name: &str) -> Result<()> {
        self.change_side(side, |wish| wish.rule = Some(name.to_owned()))
    }

    /// With that version's own rule.
    pub(super) fn set_version(&mut self, side: Side, llvm: Llvm) -> Result<()> {
        self.change_side(side, |wish| {
            wish.llvm = llvm;
            wish.rule = None;
        })
    }

    fn change_side(&mut self, side: Side, change: impl FnOnce(&mut Wish)) -> Result<()> {
        let mut runs = self.unflipped_runs();
        let mut wish = Wish::unflipped(&runs[side]);
        change(&mut wish);
        runs[side] = wish.run(&self.file.subject, &self.file.options)?;
        self.before_flip = None;
        self.show_runs(runs);
        Ok(())
    }

    pub(super) fn show_function(&mut self, place: usize) -> Result<()> {
        if place == self.file.subject.place {
            return Ok(());
        }
        let input = self.file.subject.input.clone();
        let mut wishes = self.unflipped_runs().map(|run| Wish::unflipped(&run));
        wishes.right.flips.clone_from(&input.settings.flips);
        let file = self.file.with(Subject { input, place });
        // Another function may be at another pass, whose rules have other names.
        let runs = file
            .runs(wishes)
            .or_else(|_| file.first_runs(&Opening::default()))?;
        self.forget_jobs();
        self.file.subject = file.subject;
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
        let earlier = self.file.subject.function();
        let mut functions = input.module.functions.iter();
        let place = functions.position(|function| function.name == earlier.name);
        let file = self.file.with(Subject {
            input: Arc::new(input),
            place: place.unwrap_or(0),
        });
        // A side that followed the file's own version goes on doing so, whichever that now is.
        let wish_of = |run: &Arc<Run>| {
            let mut wish = Wish::of(run);
            if wish.llvm == earlier.subtarget.llvm {
                wish.llvm = file.subject.function().subtarget.llvm;
            }
            wish
        };
        let again = |runs: &Runs| file.runs(runs.as_ref().map(wish_of));
        let runs = again(&self.selection.model().runs)?;
        self.before_flip = self.before_flip.as_ref().map(again).transpose()?;

        let row = self.selection.row();
        self.forget_jobs();
        self.say(format!("Reloaded {}", file.subject.input.source.name));
        self.file = file;
        self.show_runs(runs);
        self.selection.move_to_row(row);
        Ok(())
    }
}
