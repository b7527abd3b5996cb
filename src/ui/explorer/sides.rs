//! Choosing what the two sides are: the function, and for each side a compile and a rule.

use super::jobs::sequel;
use super::{Explorer, File, Opening};
use crate::analysis::{PerSide, Side, short_name};
use crate::input::codegen::Codegen;
use crate::open::{Input, Options};
use crate::study::change::{Change, Variant};
use crate::ui::model::{INPUT, Model, Origin, Recipe, Run, Runs, Subject};
use crate::ui::panes::assembly;
use crate::ui::selection::Depth;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::sync::Arc;

/// What one side is to be, apart from the function.
#[derive(Clone)]
pub struct Wish {
    origin: Origin,
    /// `None` for the version's own.
    rule: Option<String>,
    flips: Vec<String>,
}

impl Wish {
    pub fn plain(origin: Origin) -> Wish {
        Wish {
            origin,
            rule: None,
            flips: Vec::new(),
        }
    }

    fn of(run: &Run) -> Wish {
        let mut wish = Wish::plain(run.subject.origin.clone());
        if !run.follows_llvm() {
            wish.rule = Some(run.trace.rule.name.to_owned());
        }
        wish.flips.clone_from(&run.settings.flips);
        wish
    }

    pub fn for_changes(changes: Vec<Change>) -> Wish {
        let mut wish = Wish::plain(Origin::Own);
        let mut to_the_compile = Vec::new();
        for change in changes {
            match change {
                Change::Rule(rule) => wish.rule = Some(rule.name.to_owned()),
                Change::Flips(fix) => wish.flips.extend(fix.flips),
                other => to_the_compile.push(other),
            }
        }
        if !to_the_compile.is_empty() {
            wish.origin = Origin::Changed(to_the_compile);
        }
        wish
    }

    /// Flags such as `-amdgpu-mfma-vgpr-form=0`, and attributes such as `amdgpu-waves-per-eu=2`.
    pub fn for_settings(text: &str) -> Result<Wish> {
        let mut changes = Vec::new();
        for word in text.split_whitespace() {
            let mut harmless = Codegen::default();
            harmless.add(word);
            match (
                word.starts_with('-'),
                harmless.flags.pop(),
                word.split_once('='),
            ) {
                (true, Some(flag), _) => changes.push(Change::Flag(flag)),
                (true, None, _) => {
                    bail!("{word} is not among the flags that only steer code generation")
                }
                (false, _, Some((key, ""))) => changes.push(Change::attribute(key, None)),
                (false, _, Some((key, value))) => changes.push(Change::attribute(key, Some(value))),
                (false, _, None) => bail!(
                    "`{word}` is neither a flag, which starts with -, nor an attribute, which has a ="
                ),
            }
        }
        Ok(Wish::for_changes(changes))
    }

    /// Whether a compiler may have to run for it.
    fn is_slow(&self) -> bool {
        matches!(self.origin, Origin::Changed(_) | Origin::Build(_))
    }

    /// `own` is the function as the file has it.
    fn grant(self, own: &Subject, options: &Options) -> Result<Arc<Run>> {
        let input = match &self.origin {
            Origin::OtherPass(llvm) if *llvm != own.function().llvm() => {
                Arc::new(own.input.as_llvm(*llvm, options)?)
            }
            Origin::Own | Origin::OtherPass(_) => own.input.clone(),
            Origin::Changed(changes) => Arc::new(Variant::of(&own.input, changes, options)?.input),
            Origin::Build(path) => Arc::new(Input::open(path, options)?),
        };
        self.run_on(input, own)
    }

    /// `input` is what its origin gives.
    fn run_on(self, input: Arc<Input>, own: &Subject) -> Result<Arc<Run>> {
        let Wish {
            origin,
            rule,
            flips,
        } = self;
        let subject = Subject {
            place: counterpart(&input, own)?,
            input,
            origin,
        };
        let (pass, rule) = subject
            .input
            .rule_for(subject.function(), rule.as_deref())?;
        Ok(Run::new(subject, Recipe { pass, rule, flips }))
    }
}

/// A paste may hold several functions of one name, and two builds of one kernel may name it differently.
fn counterpart(input: &Input, own: &Subject) -> Result<usize> {
    let name = &own.function().name;
    let functions = &input.module.functions;
    if functions
        .get(own.place)
        .is_some_and(|function| function.name == *name)
    {
        return Ok(own.place);
    }
    if let Some(place) = functions.iter().position(|function| function.name == *name) {
        return Ok(place);
    }
    let is_only_one = functions.len() == 1 && own.input.module.functions.len() == 1;
    ensure!(
        is_only_one,
        "{} has no function {}",
        input.source.name,
        short_name(name, 60)
    );
    Ok(0)
}

fn grant_both(wishes: PerSide<Wish>, own: &Subject, options: &Options) -> Result<Runs> {
    let PerSide { left, right } = wishes;
    let (left, right) = rayon::join(|| left.grant(own, options), || right.grant(own, options));
    Ok(PerSide::new(left?, right?))
}

impl File {
    /// LLVM's rule beside its rival. With flips, one rule beside the same rule flipped.
    pub(super) fn first_runs(&self, opening: &Opening) -> Result<Runs> {
        let input = &self.subject.input;
        let left = Wish {
            rule: opening.rule.clone(),
            ..Wish::plain(Origin::Own)
        };
        let mut right = Wish {
            flips: input.settings.flips.clone(),
            ..left.clone()
        };
        let rival = input.pass_for(self.subject.function())?.rival_rule().name;
        match (&opening.second, &opening.beside) {
            (Some(path), _) => right.origin = Origin::Build(path.clone()),
            (_, Some(number)) if number.starts_with(|first: char| first.is_ascii_digit()) => {
                let llvm = number
                    .parse()
                    .map_err(|why| anyhow!("--beside {number}: {why}"))?;
                right.origin = Origin::OtherPass(llvm);
            }
            (_, Some(settings)) if settings.starts_with('-') || settings.contains('=') => {
                right.origin = Wish::for_settings(settings).context("--beside")?.origin;
            }
            (_, Some(rule)) => right.rule = Some(rule.clone()),
            _ if !right.flips.is_empty() => {}
            _ if left.rule.as_deref() == Some(rival) => right.rule = None,
            _ => right.rule = Some(rival.to_owned()),
        }
        grant_both(PerSide::new(left, right), &self.subject, &self.options)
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

impl Explorer {
    pub(super) fn show_model(&mut self, model: Model) {
        self.selection.switch_to(model);
        self.drop_stale_enquiries();
    }

    /// The runs on show, or those that a flip has put aside.
    fn unflipped_runs(&self) -> Runs {
        let on_show = &self.selection.model().runs;
        self.before_flip.as_ref().unwrap_or(on_show).clone()
    }

    fn show_on(
        &mut self,
        side: Side,
        make: impl FnOnce(&Options) -> Result<Arc<Run>> + Send + 'static,
        then: fn(&mut Explorer),
    ) -> Result<()> {
        let mut runs = self.unflipped_runs();
        let on_show = self.selection.model().runs[side].clone();
        self.run_pass(move |options| {
            runs[side] = make(options)?;
            // What is known of the run on show is kept if that is the one wished for.
            let mut model = None;
            if !runs[side].is_same_as(&on_show) {
                model = Some(Model::new(runs));
            }
            sequel(move |explorer| {
                if let Some(model) = model {
                    explorer.before_flip = None;
                    explorer.show_model(model);
                }
                then(explorer);
                Ok(())
            })
        })
    }

    /// The side keeps its compile.
    pub(super) fn set_rule(&mut self, side: Side, name: &str) -> Result<()> {
        let subject = self.unflipped_runs()[side].subject.clone();
        let wish = Wish {
            rule: Some(name.to_owned()),
            ..Wish::plain(subject.origin)
        };
        let own = self.file.subject.clone();
        self.show_on(side, move |_| wish.run_on(subject.input, &own), |_| {})
    }

    pub(super) fn set_side(&mut self, side: Side, wish: Wish) -> Result<()> {
        self.set_side_then(side, wish, |_| {})
    }

    /// From the summary, the two are then shown as assembly.
    pub(super) fn set_beside(&mut self, changes: Vec<Change>) -> Result<()> {
        self.set_side_then(Side::Right, Wish::for_changes(changes), |explorer| {
            if explorer.selection.depth() == Depth::Summary && explorer.dialog.is_none() {
                explorer.open_pane(&assembly::LOOPS_SPEC);
            }
        })
    }

    fn set_side_then(&mut self, side: Side, wish: Wish, then: fn(&mut Explorer)) -> Result<()> {
        let own = self.file.subject.clone();
        if !wish.is_slow() {
            return self.show_on(side, move |options| wish.grant(&own, options), then);
        }
        self.start_task("compiling the other side… Esc stops", move |options| {
            let run = wish.grant(&own, options)?;
            sequel(move |explorer| explorer.show_on(side, |_| Ok(run), then))
        });
        Ok(())
    }

    pub(super) fn show_function(&mut self, place: usize) -> Result<()> {
        if place == self.file.subject.place {
            return Ok(());
        }
        let file = self.file.with(Subject {
            place,
            ..self.file.subject.clone()
        });
        let earlier = self.unflipped_runs();
        let again = |side: Side| {
            let mut wish = Wish::of(&earlier[side]);
            wish.flips = match side {
                Side::Left => Vec::new(),
                Side::Right => file.subject.input.settings.flips.clone(),
            };
            wish.run_on(earlier[side].subject.input.clone(), &file.subject)
        };
        let runs = match (again(Side::Left), again(Side::Right)) {
            (Ok(left), Ok(right)) => PerSide::new(left, right),
            // Another function may be at another pass, whose rules have other names, or be in only one build.
            (Err(error), _) | (_, Err(error)) => {
                self.say(format!("Both sides are set afresh: {error:#}"));
                file.first_runs(&Opening::default())?
            }
        };
        self.file.subject = file.subject;
        self.before_flip = None;
        self.selection.go_to_step(INPUT);
        self.show_other_function(runs);
        Ok(())
    }

    fn show_other_function(&mut self, runs: Runs) {
        self.drop_tasks();
        self.verdict = None;
        self.show_model(Model::new(runs));
    }

    pub(super) fn reload(&mut self) -> Result<()> {
        let path = self.file.path.clone();
        let path =
            path.context("This input did not come from a file, so there is nothing to reload")?;
        let name = self.file.subject.function().name.clone();
        let wishes = |runs: &Runs| runs.as_ref().map(|run| Wish::of(run));
        let on_show = wishes(&self.selection.model().runs);
        let put_aside = self.before_flip.as_ref().map(wishes);
        self.start_task("reloading… Esc stops", move |options| {
            let input = Input::open(&path, options)?;
            let mut functions = input.module.functions.iter();
            let own = Subject {
                place: functions
                    .position(|function| function.name == name)
                    .unwrap_or(0),
                input: Arc::new(input),
                origin: Origin::Own,
            };
            let runs = grant_both(on_show, &own, options)?;
            let put_aside = put_aside
                .map(|wishes| grant_both(wishes, &own, options))
                .transpose()?;
            sequel(move |explorer| {
                let row = explorer.selection.row();
                explorer.say(format!("Reloaded {}", own.input.source.name));
                explorer.file = explorer.file.with(own);
                explorer.before_flip = put_aside;
                explorer.show_other_function(runs);
                explorer.selection.move_to_row(row);
                Ok(())
            })
        });
        Ok(())
    }
}
