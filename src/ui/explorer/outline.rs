//! Which top-level decisions are listed and stepped through: those that pass the filter, perhaps folded into runs.

use super::session::Session;
use super::timeline::INPUT;
use crate::analysis::Query;
use crate::ui::scroll::Scroll;

/// Shorter runs read better as they are.
const SHORTEST_RUN: usize = 3;

#[derive(Default)]
pub struct Outline {
    pub filter: String,
    pub folds_runs: bool,
    /// Each row's first step, and how many like steps it stands for.
    pub rows: Vec<(usize, usize)>,
    pub scroll: Scroll,
}

impl Outline {
    pub fn new(session: &Session) -> Outline {
        let mut outline = Outline::default();
        outline.rebuild(session);
        outline
    }

    pub fn rebuild(&mut self, session: &Session) {
        let steps = &session.steps;
        let matches = session.matcher(&self.filter);
        let top_level = (INPUT + 1..steps.len()).filter(|&step| steps[step].parent.is_none());
        let kept: Vec<_> = top_level
            .filter(|&step| (step..steps[step].end).any(&matches))
            .collect();
        let likeness = |step: usize| {
            let facts = steps[step]
                .decision(0)
                .map(|(side, id)| &session.trace(side)[id].facts);
            (
                facts.map(|facts| (facts.kind(), facts.verdict())),
                steps[step].differs,
            )
        };
        self.rows = vec![(INPUT, 1)];
        for run in
            kept.chunk_by(|&left, &right| self.folds_runs && likeness(left) == likeness(right))
        {
            match run.len() {
                ..SHORTEST_RUN => self.rows.extend(run.iter().map(|&step| (step, 1))),
                length => self.rows.push((run[0], length)),
            }
        }
    }

    /// The row that holds a step, or else the last row before it.
    pub fn row_of(&self, step: usize) -> usize {
        self.rows.partition_point(|row| row.0 <= step) - 1
    }
}

impl Session {
    /// Whether a step's decision matches a query on either side.
    pub fn matcher(&self, query: &str) -> impl Fn(usize) -> bool + use<'_> {
        let queries = self
            .runs
            .each_ref()
            .map(|run| Query::new(query, &run.trace, &run.whereabouts));
        move |step| {
            (0..2)
                .any(|side| self.steps[step].ids[side].is_some_and(|id| queries[side].matches(id)))
        }
    }
}
