//! Writing a change's finished kernel to a folder, as `advise --write` does.

use super::jobs::sequel;
use super::prompt::Purpose;
use super::{Choice, Explorer};
use crate::analysis::Side;
use crate::render::shipment;
use crate::study::advise::Reach;
use crate::study::change::Trial;
use crate::ui::commands::Action;
use crate::ui::menu::Item;
use crate::ui::model::{Advised, Request};
use anyhow::{Context, Result};
use std::path::PathBuf;

const TITLE: &str = "Write a change's kernel to a folder";

impl Explorer {
    /// The search must be over, since only then is each change checked.
    pub(super) fn pick_change_to_write(&mut self) {
        let model = self.model();
        let left = &model.runs.left;
        let advised = match left.answers.get::<Advised>() {
            Some(Ok(advised)) => advised,
            Some(Err(why)) => return self.show(TITLE, vec![Item::prose(why)]),
            None => {
                self.start_request(Request::about::<Advised>(Side::Left));
                self.show(
                    TITLE,
                    vec![Item::prose("Trying changes, and checking those that help…")],
                );
                self.refresh = Some(Action::WriteAdvice);
                return;
            }
        };
        let advice = &advised.advice;
        let is_best = |trial: &Trial| advice.best().is_some_and(|best| std::ptr::eq(best, trial));
        let mut offered = Vec::new();
        for (place, trial) in advice.trials.iter().enumerate() {
            let is_advised = advice.helpful().any(|own| std::ptr::eq(own, trial));
            let is_helpful_rule = advice.helps(trial)
                && !trial.is_rejected()
                && model.runs.right.has_changes(&trial.changes);
            let is_own_compiler =
                Reach::of(&trial.changes, &left.subject.input) != Reach::OtherCompiler;
            if (is_advised || is_helpful_rule || is_best(trial)) && is_own_compiler {
                offered.push((place, trial));
            }
        }
        offered.sort_by_key(|&(_, trial)| !is_best(trial));
        let mut items = Vec::new();
        for (place, trial) in offered {
            let mut text = trial.title();
            if is_best(trial) {
                text += " (the best)";
            }
            if model.runs.right.has_changes(&trial.changes) {
                text += " (on the right)";
            }
            for line in trial
                .gain()
                .into_iter()
                .chain(trial.costs())
                .chain(trial.condition())
            {
                text += &format!("\n    {line}");
            }
            items.push(Item::prose(text).choosing(Choice::Ask(Purpose::Ship(place))));
        }
        if items.is_empty() {
            items.push(Item::prose(
                "No change that was tried with this compiler helps.",
            ));
        }
        self.show(TITLE, items);
    }

    /// `place` is among the advice's trials.
    pub(super) fn ship(&mut self, place: usize, folder: PathBuf) -> Result<()> {
        let left = self.model().runs.left.clone();
        let advised = left
            .answers
            .so_far::<Advised>()
            .context("the advice is for another function")?;
        self.start_saving("writing… Esc stops", &folder.clone(), move |options| {
            let advice = &advised.advice;
            let trial = advice.trials.get(place);
            let outcome = shipment::write(&left.subject.input, advice, trial, &folder, options)?;
            sequel(move |explorer| {
                explorer.show(TITLE, vec![Item::prose(outcome)]);
                Ok(())
            })
        });
        Ok(())
    }
}
