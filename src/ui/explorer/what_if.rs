//! Flipping a verdict: the rest of the pass runs again, and the result goes beside the original.

use super::{Choice, Explorer};
use crate::analysis::{PerSide, Side, costs, flip_dangers};
use crate::passes::DecisionId;
use crate::ui::menu::Item;
use crate::ui::model::{Model, Recipe, Run};
use crate::ui::selection::Place;
use std::sync::Arc;

impl Explorer {
    pub(super) fn flip(&mut self) {
        let Some((side, id)) = self
            .selection
            .nearest_choice()
            .or_else(|| self.last_flipped())
        else {
            return self.say(
                "No choice lies behind this line or decision. Try a score, a fold, or the choice of a bank",
            );
        };
        let on_show = self.selection.model().runs.clone();
        let label = on_show[side].trace.label(id);
        // While a flip is on show, further ones add to it, whichever side the cursor is on.
        let is_adding = !on_show.right.settings.flips.is_empty()
            && Arc::ptr_eq(&on_show.left.subject.input, &on_show.right.subject.input)
            && on_show.left.trace.rule.name == on_show.right.trace.rule.name;
        let (original, mut recipe) = match is_adding {
            true => (on_show.left.clone(), on_show.right.recipe()),
            false => (on_show[side].clone(), on_show[side].recipe()),
        };
        if recipe.flips.contains(&label) {
            recipe.flips.retain(|known| *known != label);
        } else {
            recipe.flips.push(label.clone());
        }

        if recipe.flips.is_empty() {
            let runs = self.before_flip.take().unwrap_or_else(|| {
                let rule = recipe.pass.rival_rule();
                let rival = Run::new(original.subject.clone(), Recipe { rule, ..recipe });
                PerSide::new(original, rival)
            });
            self.show_runs(runs);
            return self.say(format!("Undid the flip of {label}"));
        }

        self.before_flip.get_or_insert(on_show);
        let flipped = Run::new(original.subject.clone(), recipe);
        let runs = PerSide::new(original, flipped);
        self.show_runs(runs.clone());
        self.selection.jump(Place {
            side: Side::Right,
            decision: runs.right.trace.find(&label),
            line: None,
        });
        self.desk.show_what_was_jumped_to(&self.selection);
        let title = format!("What if {label} went the other way?");
        self.show(title, consequences(&self.model(), &label));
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
