//! Two builds side by side, in sentences and as JSON.

use crate::analysis::count;
use crate::study::compare::builds::Contrast;
use serde_json::{Map, Value as Json, json};

impl Contrast<'_> {
    pub const NAMES: [&'static str; 2] = ["A", "B"];

    /// The build that the trials change.
    pub fn costlier_name(&self) -> &'static str {
        Contrast::NAMES[self.costlier().unwrap_or(0)]
    }

    /// Paragraphs.
    pub fn explanation(&self) -> Vec<String> {
        let mut paragraphs = Vec::new();
        for (name, half) in Contrast::NAMES.iter().zip(&self.halves) {
            paragraphs.push(format!("{name}: {}", half.blame.basis()));
        }
        let Some(costlier) = self.costlier() else {
            paragraphs.push("Their final loops have equally many costly instructions.".to_owned());
            return paragraphs;
        };
        let name = Contrast::NAMES[costlier];
        let half = &self.halves[costlier];
        if !half.blame.has_builds_loops() {
            paragraphs.push(format!(
                "{name} costs more, but no compiler here reproduces it, so where that starts is unknown."
            ));
            return paragraphs;
        }
        if let Some(stage) = self.first_stage() {
            paragraphs.push(format!("The cost of {name} first appears in {stage}."));
        }
        let groups = half.blame.groups(&half.trace);
        let titles: Vec<_> = groups
            .iter()
            .map(|group| group.title(&half.trace))
            .collect();
        paragraphs.push(format!("{name} has {}.", titles.join("; ")));
        paragraphs.extend(half.blame.cause_sentence(&half.trace));
        let allocation = half.blame.relevant_allocation();
        paragraphs.extend(allocation.map(|own| own.describe(&half.trace)));
        if let Some(mfmas) = self.mfmas_changed_by_default() {
            paragraphs.push(format!(
                "Nothing in {name} asks for the VGPR form of its {}: that is the default in LLVM {}, and not in {}.",
                count(mfmas, "MFMA"),
                half.major(),
                self.halves[1 - costlier].major()
            ));
        }

        let mut gains = Vec::new();
        for trial in &self.trials {
            if let (Ok(before), Ok(after)) = (&trial.before, &trial.after)
                && after.overhead() < before.overhead()
            {
                let title = trial.title();
                gains.push(format!("With {title}, {name} has {}.", after.summary()));
            }
        }
        paragraphs.push(if self.trials.is_empty() {
            "There was no difference in the settings to try.".to_owned()
        } else if gains.is_empty() {
            format!("No single difference that was tried makes {name} cheaper, so the cause may be in the IR.")
        } else {
            gains.join(" ")
        });
        paragraphs
    }

    /// An object for each build, and last the answer.
    pub fn json(&self) -> Vec<Json> {
        let settings = self.settings();
        let mut objects = Vec::new();
        for (place, half) in self.halves.iter().enumerate() {
            let mut own = Map::new();
            for setting in &settings {
                own.insert(setting.name.clone(), json!(setting.values[place]));
            }
            objects.push(json!({
                "kind": "build",
                "name": Contrast::NAMES[place],
                "function": half.trace.function.name,
                "llvm": half.major(),
                "settings": own,
                "assembly": half.blame.measured().measures,
                "reproduced": half.blame.has_builds_loops(),
                "cause": half.blame.cause_label(&half.trace),
            }));
        }
        objects.push(json!({
            "kind": "answer",
            "function": self.halves[0].trace.function.name,
            "first_stage": self.first_stage(),
            "message": self.explanation().join(" "),
        }));
        objects
    }
}
