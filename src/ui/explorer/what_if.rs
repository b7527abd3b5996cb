//! Flipping a verdict: the rest of the pass runs again, and the result goes beside the original.

use super::session::Recipe;
use super::{Explorer, Place};
use crate::analysis::{costs, flip_dangers};
use crate::ui::menu::Item;

impl Explorer {
    pub(super) fn flip(&mut self) {
        let nearest = self.nearest_decision(|side, id| self.session.trace(side).can_flip(id));
        let last_flipped = || {
            Some((
                1,
                self.session
                    .trace(1)
                    .find(self.session.runs[1].recipe.flips.last()?)?,
            ))
        };
        let Some((side, id)) = nearest.or_else(last_flipped) else {
            return self
                .say("No choice lies behind this line or decision. Try a score, a fold, or the choice of a bank");
        };
        let (label, run) = (
            self.session.trace(side).label(id),
            self.session.runs[side].clone(),
        );
        // While a flip is on show, further ones add to it, whichever side the cursor is on.
        let is_adding = !self.session.runs[1].recipe.flips.is_empty()
            && self.session.trace(0).rule.name == self.session.trace(1).rule.name;
        let original = if is_adding {
            self.session.runs[0].clone()
        } else {
            run.clone()
        };
        let Recipe { rule, mut flips } = if is_adding {
            self.session.runs[1].recipe.clone()
        } else {
            run.recipe.clone()
        };
        match flips.iter().position(|known| *known == label) {
            Some(place) => _ = flips.remove(place),
            None => flips.push(label.clone()),
        }
        if flips.is_empty() {
            let runs = self.before_flip.take().unwrap_or_else(|| {
                [
                    original.clone(),
                    self.run(Recipe {
                        rule: original.trace.pass.rival_rule(),
                        flips,
                    }),
                ]
            });
            self.show_runs(runs);
            return self.say(format!("Undid the flip of {label}"));
        }

        self.before_flip
            .get_or_insert_with(|| self.session.runs.clone());
        let flipped = self.run(Recipe { rule, flips });
        self.show_runs([original.clone(), flipped.clone()]);
        self.jump(Place {
            side: 1,
            decision: flipped.trace.find(&label),
            line: None,
        });

        let verdicts = [&original, &flipped].map(|run| {
            run.trace
                .find(&label)
                .map_or("-", |id| run.trace[id].facts.verdict())
        });
        let mut items = vec![Item::heading(format!(
            "{:<28}{:>14}{:>14}{:>8}",
            "", "original", "flipped", "change"
        ))];
        items.push(Item::verbatim(format!(
            "{:<28}{:>14}{:>14}",
            "verdict", verdicts[0], verdicts[1]
        )));
        let [before, after] =
            [&original, &flipped].map(|run| costs(&run.trace.function, &run.whereabouts.loops));
        for ((name, old), (_, new)) in before
            .into_iter()
            .zip(after)
            .filter(|(old, new)| old.1 + new.1 > 0)
        {
            items.push(Item::verbatim(format!(
                "{name:<28}{old:>14}{new:>14}{:>+8}",
                new as i64 - old as i64
            )));
        }
        items.push(Item::gap());
        let dangers = flip_dangers(
            self.input_function(),
            &flipped.trace,
            [&original.findings, &flipped.findings],
        );
        items.extend(
            dangers
                .iter()
                .map(|danger| Item::prose(format!("UNSAFE: {danger}"))),
        );
        items.extend(
            dangers
                .is_empty()
                .then(|| Item::prose("mirstep finds nothing unsafe in this flip.")),
        );
        items.push(Item::prose(
            "The flipped run is now on the right. d finds where it differs, G shows the result, and f here undoes it.",
        ));
        self.show(format!("What if {label} went the other way?"), items);
    }
}
