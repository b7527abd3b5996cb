//! 16-bit registers that instruction selection uses for 32 bits.
//!
//! With true16, half of a 64-bit value can get a 16-bit class on its way to a 32-bit operand:
//!
//! ```text
//! %1:vgpr_16 = COPY %0.sub1
//! %2:vgpr_32 = COPY %1
//! ```
//!
//! All 32 bits are meant, and with optimisation a later pass joins the two copies. So `%1` is run
//! as 32 bits wide. Without optimisation the final code loses the top half, and then differs.

use crate::mir::target::Opcode;
use crate::mir::{DefUse, Function, InstId, VReg};
use rustc_hash::FxHashSet;

pub fn wide_halves(function: &Function) -> FxHashSet<VReg> {
    let copied_to = |inst: InstId, bits: u32| {
        let copy = Some(&function[inst]).filter(|copy| copy.opcode == Opcode::COPY)?;
        let result = copy.result()?.as_virtual()?;
        (function.class(result)?.bits() == bits).then_some(result)
    };
    let reads_a_word = |&inst: &InstId| {
        let part = function[inst].reg(1).and_then(|source| source.part);
        part.is_some_and(|part| part.bits().len() == 32)
    };
    let narrowing = function.insts().filter(reads_a_word);
    let mut halves: FxHashSet<_> = narrowing.filter_map(|inst| copied_to(inst, 16)).collect();
    if !halves.is_empty() {
        let lists = DefUse::of(function);
        halves.retain(|&half| {
            lists
                .real_uses(function, half)
                .all(|at| copied_to(at.inst, 32).is_some())
        });
    }
    halves
}
