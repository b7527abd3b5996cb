//! Runs a function before and after the pass, and finds where the two runs part.
//!
//! Only effects are judged: stores, calls, messages and returned values. Registers on the way may
//! rightly differ, as a condition does when it moves from SCC to a lane mask.

mod effects;
mod inputs;
mod outcome;
mod recording;
mod reference;
mod root;
mod rounding;
mod words;

pub use effects::{Difference, Mismatch};
pub use inputs::{Contract, Hint, choose_inputs};
pub use outcome::{Outcome, Place, first_changed_register, returned_registers};
pub use recording::Recording;
pub use reference::{Comparison, Expectation, Runnable, Standing};
pub use root::{Counterparts, Root, slice};
pub use words::{Coverage, Halt, caution_words, listed, opcode_names, stop_words};

use crate::exec::{Keep, Launch, Program, Run, Semantics};
use crate::mir::Function;
use crate::mir::target::Arch;
use crate::passes::Trace;

/// One of each style.
pub const SEEDS: std::ops::Range<u64> = 0..4;

/// Enough for a few trips of a large loop, or many of a small one.
pub fn step_limit(function: &Function) -> usize {
    10_000 + 3 * function.insts().count()
}

/// Why running the function would prove nothing.
pub fn obstacle(function: &Function) -> Option<&'static str> {
    let gaps = &function.gaps;
    if function.subtarget.arch != Arch::Amdgpu {
        Some("only AMDGPU's MIR can be run")
    } else if gaps.lacks_lines || !gaps.missing_blocks.is_empty() || !gaps.undefined.is_empty() {
        Some("some of the function is not shown")
    } else if !gaps.guessed_classes.is_empty() {
        Some("the classes of some registers are guesses")
    } else {
        None
    }
}

/// The input and the output of one run of the pass, ready to be executed.
pub struct Sides<'a> {
    pub input: &'a Function,
    pub trace: &'a Trace,
    before: Program,
    after: Program,
}

/// Both sides, executed on one input.
pub struct Trial {
    pub before: Run,
    pub after: Run,
    pub difference: Option<Difference>,
    /// Where the difference starts. It is sought only if the steps were kept.
    pub root: Option<Root>,
}

impl<'a> Sides<'a> {
    pub fn of(input: &'a Function, trace: &'a Trace) -> Sides<'a> {
        Sides {
            input,
            trace,
            before: Program::new(input, Semantics::Selected),
            after: Program::new(&trace.function, Semantics::Hardware),
        }
    }

    pub fn run(&self, launch: &Launch, keep: Keep) -> Result<Trial, String> {
        let before = self.before.run(launch, keep)?;
        let after = self.after.run(launch, keep)?;
        let difference = effects::first_difference(self.trace, &before, &after);
        let root =
            difference.and_then(|difference| root::find(self, [&before, &after], difference));
        Ok(Trial {
            before,
            after,
            difference,
            root,
        })
    }

    /// Tries each seed until the sides differ. That trial keeps its steps.
    pub fn search(&self) -> (Coverage, Option<(u64, Trial)>) {
        let mut coverage = Coverage::default();
        for seed in SEEDS {
            let launch = Launch::seeded(seed, step_limit(self.input));
            let Ok(trial) = self.run(&launch, Keep::Effects) else {
                continue;
            };
            coverage.add([
                (self.input, &trial.before),
                (&self.trace.function, &trial.after),
            ]);
            if trial.difference.is_some() {
                coverage.has_difference = true;
                let trial = self.run(&launch, Keep::Steps).ok();
                return (coverage, trial.map(|trial| (seed, trial)));
            }
        }
        (coverage, None)
    }
}
