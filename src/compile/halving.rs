//! Finds which functions of a batch a compiler fails on, so that one function spoils no other.

use super::Outcome;
use crate::toolchain::Failure;
use rayon::prelude::*;
use std::ops::Range;

/// Compiles a range of the functions together.
pub type Attempt<'a> = &'a (dyn Fn(Range<usize>) -> Outcome + Sync);

/// One outcome for each of `count` functions. Where the compiler fails on a range, it is halved.
pub fn each(count: usize, attempt: Attempt) -> Vec<Outcome> {
    each_within(count, usize::MAX, attempt)
}

/// The same, but halving stops once more than `most_failures` ranges fail. Their functions count as not run.
pub fn each_within(count: usize, most_failures: usize, attempt: Attempt) -> Vec<Outcome> {
    let given_up =
        "the compiler fails on many of the file's functions, so this one was not tried alone";
    let mut all = vec![Err(Failure::NotRun(given_up.to_owned())); count];
    let mut ranges = Vec::new();
    if count > 0 {
        ranges.push(0..count);
    }
    while !ranges.is_empty() {
        let outcomes: Vec<_> = ranges.par_iter().cloned().map(attempt).collect();
        let mut failed = Vec::new();
        for (range, outcome) in ranges.drain(..).zip(outcomes) {
            if range.len() > 1 && outcome.as_ref().is_err_and(Failure::is_compilers_fault) {
                failed.push(range);
            } else {
                all[range].fill(outcome);
            }
        }
        if failed.len() > most_failures {
            break;
        }
        for range in failed {
            let middle = range.start.midpoint(range.end);
            ranges.push(range.start..middle);
            ranges.push(middle..range.end);
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchain::{Complaint, Objection};
    use std::sync::atomic::{AtomicUsize, Ordering};

    /// Which functions the compiler is found to fail on, and how many compiles that took.
    fn search(most_failures: usize, is_bad: fn(usize) -> bool) -> (Vec<usize>, usize) {
        let compiles = AtomicUsize::new(0);
        let outcomes = each_within(500, most_failures, &|mut range| {
            compiles.fetch_add(1, Ordering::Relaxed);
            if !range.any(is_bad) {
                return Err(Failure::NotRun("sound".to_owned()));
            }
            Err(Failure::Crashed(Complaint {
                objection: Objection::Fatal,
                lines: String::new(),
                pass: None,
            }))
        });
        let is_blamed = |&place: &usize| matches!(outcomes[place], Err(Failure::Crashed(_)));
        ((0..500).filter(is_blamed).collect(), compiles.into_inner())
    }

    #[test]
    fn a_few_failures_are_each_found() {
        assert_eq!(search(8, |place| place % 200 == 7).0, [7, 207, 407]);
    }

    #[test]
    fn past_the_limit_no_function_is_blamed_untried() {
        assert_eq!(search(8, |_| true), (Vec::new(), 1 + 2 + 4 + 8 + 16));
        assert_eq!(search(usize::MAX, |_| true).0.len(), 500);
    }
}
