//! Races and accesses outside a buffer, in words.

use crate::analysis::count;
use crate::exec::{Accessor, Overrun, Race, RaceKind, Space};
use crate::study::execute::Execution;

impl Execution {
    pub fn race_sentence(&self, race: &Race) -> String {
        let place = match (race.space, self.run.locate(race.address)) {
            (Space::Global, Some((argument, offset))) => {
                format!("byte {offset} of argument {argument}")
            }
            (Space::Global, None) => format!("address {:#x}", race.address),
            _ => format!("byte {} of LDS", race.address),
        };
        let (first, second) = match race.kind {
            RaceKind::ReadAfterWrite => ("writes", "reads it"),
            RaceKind::WriteAfterRead => ("reads", "changes it"),
            RaceKind::WriteAfterWrite => ("writes", "writes another value there"),
        };
        let between = if race.is_between_waves() {
            "with no barrier between"
        } else if race.is_one_store {
            "in the same instruction"
        } else {
            "with no fence between, so the compiler may swap the two"
        };
        format!(
            "Race: {} {first} {place}, and {} {second}, {between}.",
            self.work_item(race.first),
            self.work_item(race.second)
        )
    }

    pub fn overrun_sentence(&self, overrun: &Overrun) -> String {
        format!(
            "Outside a buffer: {} {} at byte {} of argument {}, which has {}.",
            self.work_item(overrun.accessor),
            if overrun.is_write { "writes" } else { "reads" },
            overrun.offset,
            overrun.argument,
            count(overrun.buffer_bytes, "byte")
        )
    }

    fn work_item(&self, Accessor { wave, lane, .. }: Accessor) -> String {
        match self.run.wave_count {
            1 => format!("lane {lane}"),
            _ => format!("lane {lane} of wave {wave}"),
        }
    }

    /// The opcode, and its source line or else its block.
    pub(super) fn origin(&self, accessor: Accessor) -> String {
        let function = &self.function;
        let opcode = function.opcode_name(accessor.inst);
        let block = function
            .block_of(accessor.inst)
            .map(|block| function.block_name(block));
        match self.source_lines.get(&accessor.inst) {
            Some(source) => format!("    {opcode} at {source}\n"),
            None => format!("    {opcode} in {}\n", block.unwrap_or_default()),
        }
    }
}
