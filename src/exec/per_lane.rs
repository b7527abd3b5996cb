//! The SGPRs that, before the pass, stand for a value in each lane.
//!
//! Instruction selection writes `%1:sreg_32 = COPY %0:vgpr_32`, and scalar instructions on `%1`,
//! and leaves it to the pass to make that legal. What it means is that each lane computes with its
//! own value. So everything downstream of such a copy is run as if it were a vector register.

use crate::mir::target::amdgpu::{class, reg};
use crate::mir::target::{Bank, Trait};
use crate::mir::{DefUse, Function, InstId, Reg};

/// A mark for each virtual register.
pub fn per_lane_sgprs(function: &Function) -> Vec<bool> {
    let lists = DefUse::of(function);
    let is_vector = |reg: Reg| {
        let class = function.class(reg);
        class.is_some_and(|class| class.has_vectors() && class != class::VREG_1)
    };
    let reads_vector =
        |&inst: &InstId| function[inst].inputs().any(|(_, read)| is_vector(read.reg));
    let mut pending: Vec<_> = function.insts().filter(reads_vector).collect();
    let mut is_seen = vec![false; function.inst_capacity()];
    let mut marks = vec![false; function.vregs.len()];
    while let Some(inst) = pending.pop() {
        if is_seen[inst.index()] || gives_one_value(function, inst) {
            continue;
        }
        is_seen[inst.index()] = true;
        for (_, output) in function[inst].outputs() {
            match output.reg {
                Reg::Virtual(result) if function.is_in(result, Bank::Sgpr) => {
                    marks[result.index()] = true;
                    pending.extend(lists.uses(result).map(|at| at.inst));
                }
                Reg::Physical(reg::SCC) => pending.extend(scc_readers(function, inst)),
                _ => {}
            }
        }
    }
    marks
}

/// Whether its scalar results are made for the whole wave, as a lane mask or a lane read is.
fn gives_one_value(function: &Function, inst: InstId) -> bool {
    let name = function.opcode_name(inst);
    let is_scalar_arithmetic_on_the_valu = name.starts_with("V_S_");
    let is_valu = function[inst].is(Trait::VALU) && !is_scalar_arithmetic_on_the_valu;
    is_valu
        || ["SI_IF", "SI_ELSE", "INLINEASM", "WAVE_REDUCE"]
            .iter()
            .any(|start| name.starts_with(start))
}

fn scc_readers(function: &Function, writer: InstId) -> Vec<InstId> {
    let mut readers = Vec::new();
    for later in function.following(writer) {
        if function[later].reads(reg::SCC) {
            readers.push(later);
        }
        if function[later].clobbers(reg::SCC) {
            break;
        }
    }
    readers
}
