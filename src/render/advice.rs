//! Advice in sentences, and as JSON. `docs/assembly.md` lists the fields, and programs rely on them.

use crate::open::Input;
use crate::study::advise::Advice;
use crate::study::change::Trial;
use crate::study::finish::Finished;
use serde_json::{Value as Json, json};

impl Trial {
    /// Such as "loop instructions 35 → 20". `None` unless both compiles ended.
    pub fn gain(&self) -> Option<String> {
        Some(
            self.after
                .as_ref()
                .ok()?
                .changes_from(self.before.as_ref().ok()?),
        )
    }
}

impl Advice {
    /// The figures as they stand, and their cause.
    pub fn standing(&self) -> String {
        let blame = match &self.blame {
            Ok(blame) => blame,
            Err(error) => {
                return format!("It could not be compiled, so nothing was tried: {error}");
            }
        };
        let mut text = blame.basis();
        if !blame.has_builds_loops() {
            text += " The figures below are that compile's, and may not hold for your compiler.";
        } else if let Some(cause) = blame.cause_sentence(&self.trace) {
            text += &format!(" {cause}");
        }
        text
    }

    /// Why there is no advice, and what is held back.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.blame.is_ok() && !self.has_loops() {
            remarks.push("It has no loops, so nothing was tried.".to_owned());
        } else if self.blame.is_ok() && self.helpful().next().is_none() {
            remarks.push("Nothing that was tried helps.".to_owned());
        }
        if let Some(error) = self.wrong.iter().find_map(|fix| fix.error.as_ref()) {
            remarks.push(format!(
                "Keeping a value scalar would save work, but is wrong here, so it is not advised. {}",
                error.message
            ));
        }
        remarks
    }

    /// One object for each change that helps.
    pub fn json(&self, input: &Input) -> Vec<Json> {
        let Ok(blame) = &self.blame else {
            return Vec::new();
        };
        let measures = |finished: &Finished| finished.as_ref().ok().map(|own| own.measures);
        let object = |trial: &Trial| {
            let how = trial.change.how(input);
            json!({
                "kind": "advice",
                "function": self.trace.function.name,
                "change": trial.change.title(),
                "how": how.text,
                "can_be_set": how.can_be_set,
                "condition": trial.change.condition(),
                "before": measures(&trial.before),
                "after": measures(&trial.after),
                "reproduced": blame.has_builds_loops(),
                "cause": blame.cause_label(&self.trace),
            })
        };
        self.helpful().map(object).collect()
    }
}
