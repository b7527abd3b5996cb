//! Estimates the cycles of one trip round a loop, for a wave that has its SIMD to itself.
//!
//! The wave issues in order. An instruction waits for its unit or for room in a queue, and `s_waitcnt` waits for
//! memory. Whatever happens while the matrix unit is busy is hidden. LLVM has already put an `s_nop` wherever a result
//! would come too late, so operands are not followed. `docs/survey.md` gives the source of each constant.

mod operation;
#[cfg(test)]
mod tests;
mod wave;

pub use operation::{Operation, Processor};
use wave::Wave;

/// In cycles, for a load that hits in the L2 cache and for one that goes to busy HBM.
pub const QUICK_MEMORY: u32 = 400;
pub const SLOW_MEMORY: u32 = 1200;
/// Those before the last fill the queues, as earlier trips would.
const TRIPS: usize = 3;

/// Where a trip's cycles go. All but `matrix` are cycles in which the matrix unit is idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Shares {
    pub matrix: u32,
    pub bank_moves: u32,
    pub vector: u32,
    pub scalar: u32,
    pub nops: u32,
    pub lds: u32,
    pub memory: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// With `QUICK_MEMORY`. The shares add up to it.
    pub cycles: u32,
    pub with_slow_memory: u32,
    /// What the busier of the matrix unit and the VALU takes. Other waves can fill the gaps, but cannot go below this.
    pub least: u32,
    pub shares: Shares,
    /// For each operation, the cycles that the matrix unit does not hide.
    pub exposed: Vec<u32>,
}

impl Estimate {
    pub fn of(trip: &[Operation]) -> Estimate {
        let mut estimate = Estimate::with_latency(trip, QUICK_MEMORY);
        if trip
            .iter()
            .any(|operation| matches!(operation, Operation::Memory { .. }))
        {
            estimate.with_slow_memory = Estimate::with_latency(trip, SLOW_MEMORY).cycles;
        }
        estimate
    }

    fn with_latency(trip: &[Operation], latency: u32) -> Estimate {
        let mut wave = Wave::new(latency);
        let mut exposed = vec![0; trip.len()];
        for _ in 0..TRIPS {
            wave.shares = Shares::default();
            for (operation, exposed) in trip.iter().zip(&mut exposed) {
                *exposed = wave.issue(*operation);
            }
        }
        let shares = wave.shares;
        let on_valu = trip.iter().map(|operation| operation.valu_cycles());
        let cycles = exposed
            .iter()
            .fold(shares.matrix, |sum, &more| sum.saturating_add(more));
        Estimate {
            cycles,
            with_slow_memory: cycles,
            least: shares.matrix.max(on_valu.fold(0, u32::saturating_add)),
            shares,
            exposed,
        }
    }
}
