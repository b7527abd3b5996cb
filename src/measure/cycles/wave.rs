//! One wave, as it issues instruction after instruction.

use super::Shares;
use super::operation::{ISSUE, Operation};

const LDS_LATENCY: u64 = 60;
const LDS_QUEUE: usize = 8;
/// A compute unit queues twelve requests, and four waves share them.
const MEMORY_QUEUE: usize = 3;
const SCALAR_LOAD_LATENCY: u64 = 20;

/// Every time is in cycles from the start.
#[derive(Default)]
pub struct Wave {
    pub shares: Shares,
    memory_latency: u64,
    now: u64,
    matrix_free: u64,
    vector_free: u64,
    packed_free: u64,
    lds: Queue,
    memory: Queue,
    /// When each access that `lgkmcnt` counts is complete, in the order of issue.
    lgkm_done: Vec<u64>,
    vm_done: Vec<u64>,
}

/// A unit that serves requests in turn.
#[derive(Default)]
struct Queue {
    served: Vec<u64>,
}

impl Queue {
    /// When there is room for one more.
    fn room(&self, depth: usize) -> u64 {
        all_but(&self.served, depth as u32 - 1)
    }

    /// Returns when its turn comes.
    fn serve(&mut self, asked: u64, cycles: u32) -> u64 {
        let start = asked.max(all_but(&self.served, 0));
        self.served.push(start + u64::from(cycles));
        start
    }
}

/// When all but this many of the latest are over.
fn all_but(times: &[u64], outstanding: u32) -> u64 {
    times
        .iter()
        .rev()
        .nth(outstanding as usize)
        .copied()
        .unwrap_or(0)
}

/// Accesses complete in order.
fn complete(times: &mut Vec<u64>, earliest: u64) {
    times.push(earliest.max(all_but(times, 0)));
}

impl Wave {
    pub fn new(memory_latency: u32) -> Wave {
        Wave {
            memory_latency: memory_latency.into(),
            ..Wave::default()
        }
    }

    /// Returns the cycles that pass with the matrix unit idle.
    pub fn issue(&mut self, operation: Operation) -> u32 {
        let before = self.now;
        let (start, cycles, share) = match operation {
            Operation::Matrix {
                busy,
                blocks_issue,
                blocks_vector,
                blocks_packed,
            } => {
                let start = before.max(self.matrix_free);
                self.now = start + u64::from(blocks_issue);
                self.matrix_free = start + u64::from(busy);
                self.vector_free = start + u64::from(blocks_vector);
                self.packed_free = start + u64::from(blocks_packed);
                self.shares.matrix = self.shares.matrix.saturating_add(busy);
                return 0;
            }
            Operation::BankMove => (self.vector_free, ISSUE, &mut self.shares.bank_moves),
            Operation::Vector { cycles } => (self.vector_free, cycles, &mut self.shares.vector),
            Operation::Packed => (self.packed_free, ISSUE, &mut self.shares.vector),
            Operation::Scalar => (before, ISSUE, &mut self.shares.scalar),
            Operation::ScalarLoad => {
                complete(&mut self.lgkm_done, before + SCALAR_LOAD_LATENCY);
                (before, ISSUE, &mut self.shares.scalar)
            }
            Operation::Nop { cycles } => (before, cycles, &mut self.shares.nops),
            Operation::Lds { service } => {
                let start = before.max(self.lds.room(LDS_QUEUE));
                let turn = self.lds.serve(start, service);
                complete(&mut self.lgkm_done, turn + LDS_LATENCY);
                (start, ISSUE, &mut self.shares.lds)
            }
            Operation::Memory { service, is_flat } => {
                let start = before.max(self.memory.room(MEMORY_QUEUE));
                let done = self.memory.serve(start, service) + self.memory_latency;
                complete(&mut self.vm_done, done);
                if is_flat {
                    complete(&mut self.lgkm_done, done);
                }
                (start, ISSUE, &mut self.shares.memory)
            }
            Operation::Wait { vm, lgkm } => {
                let memory = vm.map_or(0, |count| all_but(&self.vm_done, count));
                let lds = lgkm.map_or(0, |count| all_but(&self.lgkm_done, count));
                if lgkm.is_none() || memory >= lds.max(before) {
                    (memory, ISSUE, &mut self.shares.memory)
                } else {
                    (lds, ISSUE, &mut self.shares.lds)
                }
            }
        };
        self.now = before.max(start) + u64::from(cycles);
        let exposed = self.now.saturating_sub(before.max(self.matrix_free)) as u32;
        *share = share.saturating_add(exposed);
        exposed
    }
}
