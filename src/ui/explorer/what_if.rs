//! Flipping a verdict: the rest of the pass runs again, and the result goes beside the original.

use super::jobs::sequel;
use super::{Choice, Explorer};
use crate::analysis::{PerSide, Side, costs, flip_dangers};
use crate::passes::DecisionId;
use crate::ui::menu::Item;
use crate::ui::model::{Model, Recipe, Run};
use crate::ui::selection::Place;
use anyhow::Result;
use std::sync::Arc;

impl Explorer {
    pub(super) fn flip(&mut self) -> Result<()> {
        let Some((side, id)) = self
            .selection
            .nearest_choice()
            .or_else(|| self.last_flipped())
        else {
            self.say(
                "No choice lies behind this line or decision. Try a score, a fold, or the choice of a bank",
            );
            return Ok(());
        };
        let on_show = self.selection.model().runs.clone();
        let label = on_show[side].trace.label(id);
        // While a flip is on show, further ones add to it, whichever side the cursor is on.
        let is_adding = !on_show.right.settings.flips.is_empty()
            && Arc::ptr_eq(&on_show.left.subject.input, &on_show.right.subject.input)
            && on_show.left.trace.rule.name == on_show.right.trace.rule.name;
        let (original, mut recipe) = if is_adding {
            (on_show.left.clone(), on_show.right.recipe())
        } else {
            (on_show[side].clone(), on_show[side].recipe())
        };
        if recipe.flips.contains(&label) {
            recipe.flips.retain(|known| *known != label);
        } else {
            recipe.flips.push(label.clone());
        }

        if recipe.flips.is_empty() {
            return self.undo_flip(original, recipe, label);
        }
        self.run_pass(move |_| {
            let flipped = Run::new(original.subject.clone(), recipe);
            let decision = flipped.trace.find(&label);
            let model = Model::new(PerSide::new(original, flipped));
            let items = consequences(&model, &label);
            sequel(move |explorer| {
                explorer.before_flip.get_or_insert(on_show);
                explorer.show_model(model);
                explorer.selection.jump(Place {
                    side: Side::Right,
                    decision,
                    line: None,
                });
                explorer.desk.show_what_was_jumped_to(&explorer.selection);
                explorer.show(format!("What if {label} went the other way?"), items);
                Ok(())
            })
        })
    }

    /// Back to the runs that the first flip replaced. If it came from the command line, to the usual rival.
    fn undo_flip(&mut self, original: Arc<Run>, recipe: Recipe, label: String) -> Result<()> {
        let put_aside = self.before_flip.clone();
        self.run_pass(move |_| {
            let runs = put_aside.unwrap_or_else(|| {
                let rule = recipe.pass.rival_rule();
                let rival = Run::new(original.subject.clone(), Recipe { rule, ..recipe });
                PerSide::new(original, rival)
            });
            let model = Model::new(runs);
            sequel(move |explorer| {
                explorer.before_flip = None;
                explorer.show_model(model);
                explorer.say(format!("Undid the flip of {label}"));
                Ok(())
            })
        })
    }

    fn last_flipped(&self) -> Option<(Side, DecisionId)> {
        let run = &self.selection.model().runs.right;
        Some((Side::Right, run.trace.find(run.settings.flips.last()?)?))
    }
}

/// The original is on the left, and the flipped run on the right.
fn consequences(model: &Model, label: &str) -> Vec<Item<Choice>> {
    let runs = &model.runs;
    let row = |name: &str, old: &str, new: &str, change: &str| {
        format!("{name:<28}{old:>14}{new:>14}{change:>8}")
    };
    let verdicts = runs.as_ref().map(|run| match run.trace.find(label) {
        Some(id) => run.trace[id].facts.verdict(),
        None => "-",
    });
    let mut items = vec![
        Item::heading(row("", "original", "flipped", "change")),
        Item::verbatim(row("verdict", verdicts.left, verdicts.right, "")),
    ];
    let costs = runs
        .as_ref()
        .map(|run| costs(&run.trace.function, &run.whereabouts.loops));
    for (before, after) in costs.left.into_iter().zip(costs.right) {
        let old = before.count;
        let new = after.count;
        if before.is_chief || old + new > 0 {
            let change = format!("{:+}", new as i64 - old as i64);
            items.push(Item::verbatim(row(
                before.name,
                &old.to_string(),
                &new.to_string(),
                &change,
            )));
        }
    }
    items.push(Item::gap());

    let findings = [runs.left.findings(), runs.right.findings()];
    let dangers = flip_dangers(model.input(Side::Left), &runs.right.trace, findings);
    if dangers.is_empty() {
        items.push(Item::prose("mirstep finds nothing unsafe in this flip."));
    }
    for danger in dangers {
        items.push(Item::prose(format!(
            "UNSAFE: {}",
            model.in_source_terms(Side::Right, &danger)
        )));
    }
    items.push(Item::prose(
        "The flipped run is now on the right. d finds where it differs, G shows the result, and f here undoes it.",
    ));
    items
}
