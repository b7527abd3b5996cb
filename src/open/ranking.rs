//! Which of an input's functions to look at first.

use super::Input;
use crate::analysis::Standing;
use crate::analysis::check::inspect_run;
use crate::measure::{Loops, crossings_in_loops};
use rayon::prelude::*;
use std::cmp::Reverse;

/// A function under LLVM's own rule.
#[derive(Default)]
pub struct Ranked {
    /// Among the input's functions.
    pub place: usize,
    pub standing: Standing,
    pub edits: usize,
}

impl Input {
    /// By what the checker finds, and then by how much the pass changes.
    pub fn functions_worst_first(&self) -> Vec<Ranked> {
        let places = (0..self.module.functions.len()).into_par_iter();
        let mut ranking: Vec<_> = places.map(|place| self.rank(place)).collect();
        ranking.sort_by_key(|ranked| Reverse((ranked.standing, ranked.edits)));
        ranking
    }

    fn rank(&self, place: usize) -> Ranked {
        // A function that no pass takes comes last, and says why when it is chosen.
        let Ok(trace) = self.run(self.module.functions[place].clone(), None) else {
            return Ranked {
                place,
                ..Ranked::default()
            };
        };
        let crossings = crossings_in_loops(&trace.function, &Loops::of(&trace.function));
        Ranked {
            place,
            standing: Standing::of(&trace, &crossings, &inspect_run(&trace)),
            edits: trace.edits.len(),
        }
    }
}
