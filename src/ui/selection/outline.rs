//! Which top-level decisions are listed and stepped through: those that pass the filter, some folded into one row.

use crate::analysis::Side;
use crate::passes::Kind;
use crate::ui::model::{INPUT, Model, StepId};
use rustc_hash::FxHashSet;

/// A list this short is read whole, so nothing in it starts folded.
const SHORT_LIST: usize = 20;
const SHORTEST_IDLE_FOLD: usize = 2;
/// Shorter runs of like decisions read better as they are.
const SHORTEST_LIKE_FOLD: usize = 3;

/// What the decisions in a fold have in common.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    /// They change nothing, and none is a choice that could be flipped.
    Idle,
    Like {
        kind: Kind,
        verdict: &'static str,
        differs: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Row {
    pub first: StepId,
    /// How many top-level decisions it stands for.
    pub count: usize,
    pub fold: Option<Fold>,
}

impl Row {
    pub fn of(step: StepId) -> Row {
        Row {
            first: step,
            count: 1,
            fold: None,
        }
    }
}

#[derive(Default)]
pub struct Outline {
    pub filter: String,
    pub(super) folds_like: bool,
    pub(super) folds_idle: bool,
    /// The first step of each fold that the user has opened.
    pub(super) opened: FxHashSet<StepId>,
    /// The top-level steps that pass the filter.
    pub kept: Vec<StepId>,
    pub rows: Vec<Row>,
}

impl Outline {
    pub(super) fn new(model: &Model) -> Outline {
        let mut outline = Outline {
            folds_idle: true,
            ..Outline::default()
        };
        outline.rebuild(model);
        outline
    }

    pub(super) fn reset(&mut self, model: &Model) {
        self.opened.clear();
        self.rebuild(model);
    }

    pub(super) fn rebuild(&mut self, model: &Model) {
        let matches = model.matcher(&self.filter);
        self.kept = model
            .top_level()
            .filter(|&step| (step..model.steps[step].end).any(&matches))
            .collect();
        let folds: Vec<_> = self
            .kept
            .iter()
            .map(|&step| (step, self.fold_for(model, step)))
            .collect();

        self.rows = vec![Row::of(INPUT)];
        for run in folds.chunk_by(|left, right| left.1 == right.1) {
            let (first, fold) = run[0];
            let is_long_enough = match fold {
                None => false,
                Some(Fold::Idle) => run.len() >= SHORTEST_IDLE_FOLD,
                Some(Fold::Like { .. }) => run.len() >= SHORTEST_LIKE_FOLD,
            };
            if is_long_enough && !self.opened.contains(&first) {
                let count = run.len();
                self.rows.push(Row { first, count, fold });
            } else {
                self.rows.extend(run.iter().map(|&(step, _)| Row::of(step)));
            }
        }
    }

    /// Whoever filters has asked for every match, so a filter leaves no idle decision folded.
    pub(super) fn can_fold_idle(&self) -> bool {
        self.filter.is_empty() && self.kept.len() > SHORT_LIST
    }

    fn fold_for(&self, model: &Model, step: StepId) -> Option<Fold> {
        let step = &model.steps[step];
        let (side, id) = step.ids.preferring(Side::Left)?;
        let trace = model.trace(side);
        let facts = &trace[id].facts;
        let is_telling = step.differs || trace.can_flip(id) || facts.kind() == Kind::Crash;
        if self.folds_idle && self.can_fold_idle() && !step.changes_something() && !is_telling {
            return Some(Fold::Idle);
        }
        self.folds_like.then(|| Fold::Like {
            kind: facts.kind(),
            verdict: facts.verdict(),
            differs: step.differs,
        })
    }

    /// The row that holds a step, or else the last row before it.
    pub fn row_of(&self, step: StepId) -> usize {
        self.rows.partition_point(|row| row.first <= step) - 1
    }
}
