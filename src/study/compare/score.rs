//! What one run cost, as far as the MIR shows.

use crate::analysis::check::{Finding, Severity, check_run};
use crate::measure::{Loops, bank_moves};
use crate::mir::Function;
use crate::mir::target::Opcode;
use crate::passes::{Replay, Trace};

pub struct Score {
    /// The COPYs that the pass inserted and that still stand.
    pub copies: u32,
    /// The moves between banks inside loops, in the input and after the pass.
    pub crossings_before: u32,
    pub crossings: u32,
    pub findings: Vec<Finding>,
}

impl Score {
    pub fn of(trace: &Trace) -> Score {
        let after = &trace.function;
        let copies = after
            .insts()
            .filter(|&inst| trace.is_inserted(inst) && after[inst].opcode == Opcode::COPY);
        Score {
            copies: copies.count() as u32,
            crossings_before: moves_in_loops(Replay::at_end(trace).seek(trace, 0)),
            crossings: moves_in_loops(after),
            findings: check_run(trace),
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}

fn moves_in_loops(function: &Function) -> u32 {
    bank_moves(function, &Loops::of(function))
}
