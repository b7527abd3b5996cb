//! Two runs on one function, and all that is worked out about them. No key changes it: other runs get a new model.

mod answers;
mod differences;
mod final_code;
mod findings;
mod overview;
mod run;
mod studies;
mod timeline;

pub use answers::{Answer, AnyAnswer, Question, Request, RunQuestion, Slot};
pub use findings::Found;
pub use run::{Origin, Recipe, Run, Subject};
pub use studies::{Advised, Compilers, Differences, FinalCheck};
pub use timeline::{INPUT, Step, StepId};

use crate::analysis::pairing::Pairing;
use crate::analysis::{Narrator, PerSide, Query, Side};
use crate::mir::Function;
use crate::passes::{DecisionId, Trace};
use answers::Answers;
use std::cell::{OnceCell, RefCell, RefMut};
use std::sync::Arc;

/// The word of a query that asks about both runs, where the others ask about one.
const DIFFERS: &str = "differs";

pub type Runs = PerSide<Arc<Run>>;

pub struct Model {
    pub runs: Runs,
    pub pairing: Pairing,
    pub steps: Vec<Step>,
    /// How many top-level decisions each side makes.
    pub totals: PerSide<usize>,
    pub answers: Arc<Answers>,
    narrators: PerSide<OnceCell<RefCell<Narrator>>>,
}

impl Model {
    pub fn new(runs: Runs) -> Model {
        let traces = runs.as_ref().map(|run| &run.trace);
        let texts = runs.as_ref().map(|run| &run.subject.input.source.text);
        let is_one_text = Arc::ptr_eq(&runs.left.subject.input, &runs.right.subject.input)
            || texts.left == texts.right;
        let pairing = if is_one_text {
            Pairing::new(traces)
        } else {
            Pairing::of_different_inputs(traces)
        };
        Model {
            steps: timeline::timeline(traces, &pairing),
            totals: traces.map(|trace| trace.children(None).count()),
            narrators: PerSide::from_fn(|_| OnceCell::new()),
            answers: Arc::default(),
            pairing,
            runs,
        }
    }

    pub fn trace(&self, side: Side) -> &Trace {
        &self.runs[side].trace
    }

    /// The function before the pass.
    pub fn input(&self, side: Side) -> &Function {
        self.runs[side].subject.function()
    }

    /// What tells a side from the other one.
    pub fn title(&self, side: Side) -> String {
        self.runs[side].title_beside(&self.runs[side.other()])
    }

    pub fn narrator(&self, side: Side) -> RefMut<'_, Narrator> {
        let narrator =
            self.narrators[side].get_or_init(|| RefCell::new(Narrator::new(self.trace(side))));
        narrator.borrow_mut()
    }

    /// The text with `file:line` for each debug location.
    pub fn in_source_terms(&self, side: Side, text: &str) -> String {
        self.runs[side].metadata().in_source_terms(text)
    }

    /// The steps that are no sub-steps, without the input.
    pub fn top_level(&self) -> impl Iterator<Item = StepId> {
        (INPUT + 1..self.steps.len()).filter(|&step| self.steps[step].parent.is_none())
    }

    /// The step, then its parent, and so on up.
    pub fn ancestry(&self, step: StepId) -> impl Iterator<Item = StepId> {
        std::iter::successors(Some(step), |&step| self.steps[step].parent)
    }

    pub fn outermost(&self, step: StepId) -> StepId {
        self.ancestry(step).last().unwrap_or(step)
    }

    pub fn step_of(&self, side: Side, id: DecisionId) -> Option<StepId> {
        let mut steps = self.steps.iter();
        steps.position(|step| step.ids[side] == Some(id))
    }

    /// By a decision's id, or by its number. `side` is tried first.
    pub fn step_named(&self, name: &str, side: Side) -> Option<StepId> {
        let on_side = |side| match name.parse() {
            Ok(0) => Some(INPUT),
            Ok(number) => {
                let mut steps = self.steps.iter();
                steps.position(|step| step.numbers[side] == Some(number))
            }
            Err(_) => self.step_of(side, self.trace(side).find(name)?),
        };
        side.first().into_iter().find_map(on_side)
    }

    pub fn label(&self, step: StepId, side: Side) -> Option<String> {
        let (side, id) = self.steps[step].ids.preferring(side)?;
        Some(self.trace(side).label(id))
    }

    pub fn phase(&self, step: StepId) -> Option<&'static str> {
        let (side, id) = self.steps[step].ids.preferring(Side::Left)?;
        Some(self.trace(side)[id].phase)
    }

    /// Whether a step's decision matches a query on either side.
    pub fn matcher(&self, query: &str) -> impl Fn(StepId) -> bool + use<'_> {
        let mut words: Vec<_> = query.split_whitespace().collect();
        let must_differ = words.contains(&DIFFERS);
        words.retain(|&word| word != DIFFERS);
        let runs = self.runs.as_ref();
        let queries = runs.map(|run| Query::new(&words.join(" "), &run.trace, &run.whereabouts));
        move |step| {
            let step = &self.steps[step];
            let matches = |side| step.ids[side].is_some_and(|id| queries[side].matches(id));
            (step.differs || !must_differ) && Side::BOTH.into_iter().any(matches)
        }
    }
}
