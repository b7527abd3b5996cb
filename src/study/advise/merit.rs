//! Whether one assembly of a function is better than another, and by how much.

use crate::pipeline::assembly::{Assembly, Cost, Loop};

/// A smaller change is as likely to be the scheduler's luck.
pub const NOISE: f64 = 0.02;
/// What a change must save if it puts more spills in a loop.
const LEAST_GAIN_FOR_SPILLS: f64 = 0.1;
/// In instructions. These only order changes that have no estimate.
const WEIGHT_OF_SCRATCH_ACCESS: u32 = 10;
const WEIGHT_OF_WATERFALL: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Yardstick {
    Cycles,
    Counts,
}

#[derive(Clone, Copy)]
pub struct Merit {
    pub yardstick: Yardstick,
    /// The cost after, over the cost before.
    pub ratio: f64,
    pub helps: bool,
}

/// The estimate for one trip round each hot loop.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub loops: usize,
    /// For a wave alone on its SIMD.
    pub cycles: u32,
    with_slow_memory: u32,
    least: u32,
    matrix: u32,
    waves: u32,
}

impl Timing {
    /// The hot loops are the innermost ones with matrix instructions, or else all innermost ones. Nothing says how
    /// often a waterfall loop runs, so code that has one has no timing.
    pub fn of(assembly: &Assembly) -> Option<Timing> {
        let figures = &assembly.figures;
        let hottest = figures.hottest_loop()?;
        if hottest.estimate.is_none() || assembly.count(Cost::Waterfall) > 0 {
            return None;
        }
        let is_hot = |found: &&Loop| {
            found.is_innermost
                && (found.matrix_instructions > 0 || hottest.matrix_instructions == 0)
        };
        let mut timing = Timing {
            waves: figures.waves()?.max(1),
            ..Timing::default()
        };
        for found in figures.loops.iter().filter(is_hot) {
            let estimate = found.estimate.as_ref()?;
            timing.loops += 1;
            timing.cycles += estimate.cycles;
            timing.with_slow_memory += estimate.with_slow_memory;
            timing.least += estimate.least;
            timing.matrix += estimate.shares.matrix;
        }
        Some(timing)
    }

    /// Of the SIMD's time. Its waves share out the cycles in which the busiest unit would be idle.
    fn shared(&self, cycles: u32) -> f64 {
        let idle = cycles.saturating_sub(self.least);
        f64::from(self.least) + f64::from(idle) / f64::from(self.waves)
    }
}

impl Merit {
    pub fn of(before: &Assembly, after: &Assembly) -> Merit {
        match (Timing::of(before), Timing::of(after)) {
            (Some(old), Some(new)) if (old.loops, old.matrix) == (new.loops, new.matrix) => {
                let ratio = new.shared(new.cycles) / old.shared(old.cycles).max(1.0);
                let slow_ratio =
                    new.shared(new.with_slow_memory) / old.shared(old.with_slow_memory).max(1.0);
                let [spills_before, spills_after] =
                    [before, after].map(|own| own.measures.scratch_accesses);
                // The estimate was far too low on loops that spill, and on those that wait for memory.
                let spills_safely = spills_after <= spills_before
                    || ratio.max(slow_ratio) < 1.0 - LEAST_GAIN_FOR_SPILLS;
                Merit {
                    yardstick: Yardstick::Cycles,
                    ratio,
                    helps: ratio < 1.0 - NOISE && slow_ratio < 1.0 + NOISE && spills_safely,
                }
            }
            _ => Merit::by_counts(before, after),
        }
    }

    /// A change then helps if it gains something and gives up nothing. A trade is for the user to judge.
    fn by_counts(before: &Assembly, after: &Assembly) -> Merit {
        let weight = |assembly: &Assembly| {
            let measures = assembly.measures;
            let work = measures.loop_instructions
                + WEIGHT_OF_SCRATCH_ACCESS * measures.scratch_accesses
                + WEIGHT_OF_WATERFALL * assembly.count(Cost::Waterfall);
            let waves = f64::from(measures.occupancy.unwrap_or(1).max(1));
            f64::from(work.max(1)) * (1.0 + 1.0 / waves)
        };
        let waterfalls = after
            .count(Cost::Waterfall)
            .cmp(&before.count(Cost::Waterfall));
        let (old, new) = (before.measures, after.measures);
        let margin = (f64::from(old.loop_instructions) * NOISE) as u32;
        let loses = waterfalls.is_gt()
            || new.scratch_accesses > old.scratch_accesses
            || new.occupancy < old.occupancy
            || new.loop_instructions > old.loop_instructions + margin;
        let gains = waterfalls.is_lt()
            || new.scratch_accesses < old.scratch_accesses
            || new.occupancy > old.occupancy
            || new.loop_instructions + margin.max(1) < old.loop_instructions;
        Merit {
            yardstick: Yardstick::Counts,
            ratio: weight(after) / weight(before),
            helps: gains && !loses,
        }
    }
}
