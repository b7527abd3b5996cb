//! An assembly's figures in words.

use super::figures::in_a_series;
use crate::pipeline::assembly::{Assembly, Cost};

impl Assembly {
    /// Such as "482 instructions in loops, with 288 bank moves".
    pub fn summary(&self) -> String {
        let none = || "no bank moves, scratch accesses or readfirstlanes".to_owned();
        let costs = self.costs().unwrap_or_else(none);
        match self.measures.loop_instructions {
            0 => "no loops".to_owned(),
            1 => format!("1 instruction in loops, with {costs}"),
            number => format!("{number} instructions in loops, with {costs}"),
        }
    }

    /// Such as "4 readfirstlanes and 1 waterfall loop". `None` if the loops have no cost.
    pub fn costs(&self) -> Option<String> {
        let present = Cost::ALL.into_iter().filter(|&cost| self.count(cost) > 0);
        let costs = present.map(|cost| cost.counted(self.count(cost)));
        in_a_series(&Vec::from_iter(costs), "and")
    }

    /// Each figure that differs, as in "loop instructions 35 → 20".
    pub fn changes_from(&self, before: &Assembly) -> String {
        let figures = |assembly: &Assembly| {
            let measures = assembly.measures;
            [
                ("loop instructions", Some(measures.loop_instructions)),
                ("bank moves", Some(measures.bank_moves)),
                ("scratch accesses", Some(measures.scratch_accesses)),
                ("readfirstlanes", Some(assembly.count(Cost::Readfirstlane))),
                ("waterfall loops", Some(assembly.count(Cost::Waterfall))),
                ("occupancy", measures.occupancy),
                ("scratch bytes", measures.scratch_bytes),
            ]
        };
        let mut changes = Vec::new();
        for ((name, old), (_, new)) in figures(before).into_iter().zip(figures(self)) {
            if let (Some(old), Some(new)) = (old, new)
                && old != new
            {
                changes.push(format!("{name} {old} → {new}"));
            }
        }
        changes.join(", ")
    }
}
