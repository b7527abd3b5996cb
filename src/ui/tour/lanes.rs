//! Drawings of four lanes and their values, worked out by playing the instructions through.

use crate::mir::Loops;
use crate::mir::target::Opcode;
use crate::passes::Trace;

const LANES: usize = 4;

#[derive(Clone, Copy)]
pub enum Figure {
    Banks,
    FirstLane,
    Waterfall,
    LoopExit,
}

fn row<T: std::fmt::Display>(label: &str, values: [T; LANES], remark: &str) -> String {
    format!(
        "{label:<26}{}  {remark}",
        values.map(|value| format!("{value:>7}")).concat()
    )
}

fn judged(label: &str, values: [u32; LANES], right: [u32; LANES]) -> String {
    let marked: [_; LANES] = std::array::from_fn(|lane| {
        format!(
            "{}{}",
            if values[lane] == right[lane] {
                ""
            } else {
                "✗ "
            },
            values[lane]
        )
    });
    row(
        label,
        marked,
        if values == right { "right" } else { "WRONG" },
    )
}

impl Figure {
    /// `runs` are those on show, which a drawing may take its facts from.
    pub fn draw(self, runs: [&Trace; 2]) -> Vec<String> {
        let mut rows = vec![row(
            "",
            std::array::from_fn(|lane| format!("lane {lane}")),
            "",
        )];
        match self {
            Figure::Banks => {
                rows.push(row("%0, a VGPR", [3, 8, 5, 1], "divergent"));
                rows.push(row("another VGPR", [7; LANES], "uniform"));
                rows.push(format!("{:<28}{:─^26}  one for all", "%1, an SGPR", " 7 "));
            }
            Figure::FirstLane => {
                for (label, values) in [
                    ("a uniform VGPR", [7; LANES]),
                    ("a divergent VGPR", [3, 8, 5, 1]),
                ] {
                    rows.extend([
                        row(label, values, ""),
                        judged("  after a readfirstlane", [values[0]; LANES], values),
                    ]);
                }
            }
            Figure::Waterfall => {
                let descriptors = ["A", "B", "A", "C"];
                let mut waiting = [true; LANES];
                rows.push(row("descriptor", descriptors, ""));
                while let Some(first) = waiting.iter().position(|&waits| waits) {
                    let runs: [_; LANES] = std::array::from_fn(|lane| {
                        waiting[lane] && descriptors[lane] == descriptors[first]
                    });
                    rows.push(row(
                        &format!("trip {}, with {}", rows.len() - 1, descriptors[first]),
                        runs.map(|runs| if runs { "loads" } else { "·" }),
                        "",
                    ));
                    waiting = std::array::from_fn(|lane| waiting[lane] && !runs[lane]);
                }
            }
            Figure::LoopExit => {
                let last_trips = [1, 2, 3, 4];
                rows.push(row("leaves the loop on trip", last_trips, ""));
                rows.extend(runs.map(|run| {
                    judged(
                        &format!("stores, under {}", run.rule.name),
                        stored_counters(run, last_trips),
                        last_trips,
                    )
                }));
            }
        }
        rows
    }
}

/// What each lane is left with, given whether this run copies the counter inside the loop.
fn stored_counters(run: &Trace, last_trips: [u32; LANES]) -> [u32; LANES] {
    let (function, loops) = (&run.function, Loops::of(&run.function));
    let mut copies = function
        .insts()
        .filter(|&inst| run.is_inserted(inst) && function[inst].opcode == Opcode::COPY);
    let copies_in_loop = copies.any(|inst| loops.holds(function, inst));
    let (mut counter, mut vector) = (0, [0; LANES]);
    while last_trips.iter().any(|&last| last > counter) {
        counter += 1;
        (0..LANES)
            .filter(|&lane| copies_in_loop && last_trips[lane] >= counter)
            .for_each(|lane| vector[lane] = counter);
    }
    if copies_in_loop {
        vector
    } else {
        [counter; LANES]
    }
}
