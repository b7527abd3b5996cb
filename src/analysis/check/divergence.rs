//! Which registers may hold different values in different lanes, and where that starts.

use crate::mir::target::amdgpu::{op, reg};
use crate::mir::target::{Opcode, Trait};
use crate::mir::{BlockId, DefUse, Function, Inst, InstId, Loops, Reg, VReg};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It reads a physical vector register: a work-item id, an argument, or the result of a call.
    LaneInput,
    /// Its result depends on the lane's number or on other lanes, or is inline assembly's.
    LaneOperation,
    /// An atomic, or a load that may read a lane's private memory.
    LaneMemory,
    /// A PHI where lanes meet again after a divergent branch.
    Join,
    /// A PHI after a loop that lanes leave on different trips.
    LoopExit,
}

impl Cause {
    /// Completes "The value differs between lanes because this instruction…".
    pub fn words(self) -> &'static str {
        match self {
            Cause::LaneInput => "reads a value that each lane was given for itself",
            Cause::LaneOperation => "computes a result of its own for each lane",
            Cause::LaneMemory => "reads memory that gives each lane its own value",
            Cause::Join => "joins lanes that took different branches",
            Cause::LoopExit => "collects lanes that left a loop on different trips",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub inst: InstId,
    pub cause: Cause,
}

/// Holds before the pass as well as after it. A lane mask counts as divergent if its bits may differ.
pub struct Divergence(Vec<Option<Source>>);

impl Divergence {
    pub fn of(function: &Function) -> Divergence {
        let (lists, loops) = (DefUse::of(function), Loops::of(function));
        let control = Control::of(function, &lists, &loops);
        let own_source = |inst| {
            Some((
                inst,
                Source {
                    inst,
                    cause: control.cause(inst)?,
                },
            ))
        };
        // Breadth first, so that each register gets its nearest source.
        let mut pending: VecDeque<_> = function.insts().filter_map(own_source).collect();
        let (mut sources, mut reached) = (vec![None; function.vregs.len()], FxHashSet::default());
        while let Some((inst, source)) = pending.pop_front() {
            if matches!(
                function[inst].opcode,
                op::V_READFIRSTLANE_B32 | op::V_READLANE_B32
            ) || !reached.insert(inst)
            {
                continue;
            }
            for (_, output) in function[inst].outputs() {
                match output.reg {
                    Reg::Virtual(result) => {
                        sources[result.index()].get_or_insert(source);
                        pending.extend(lists.uses(result).map(|at| (at.inst, source)));
                    }
                    Reg::Physical(flag @ (reg::SCC | reg::VCC | reg::VCC_LO)) => {
                        for later in function.following(inst) {
                            pending.extend(function[later].reads(flag).then_some((later, source)));
                            if function[later].clobbers(flag) {
                                break;
                            }
                        }
                    }
                    Reg::Physical(_) => {}
                }
            }
        }
        Divergence(sources)
    }

    /// `None` if every lane holds the same value.
    pub fn source(&self, reg: VReg) -> Option<Source> {
        *self.0.get(reg.index())?
    }
}

/// The branches that lanes may take differently. Instruction selection has marked each with a pseudo instruction.
pub(super) struct Control<'a> {
    function: &'a Function,
    lists: &'a DefUse,
    joins: FxHashSet<BlockId>,
    loops: &'a Loops,
    /// The headers of the loops that lanes leave on different trips.
    divergent: FxHashSet<BlockId>,
}

impl<'a> Control<'a> {
    pub fn of(function: &'a Function, lists: &'a DefUse, loops: &'a Loops) -> Control<'a> {
        let targets = |opcodes: &[Opcode]| -> FxHashSet<_> {
            let is_terminator = |&inst: &InstId| function[inst].is(Trait::TERMINATOR);
            let ends = function
                .layout
                .iter()
                .flat_map(|&block| function.insts_backwards(block).take_while(is_terminator));
            let marked = ends
                .map(|inst| &function[inst])
                .filter(|branch| opcodes.contains(&branch.opcode));
            marked
                .flat_map(|branch| &branch.operands)
                .filter_map(|operand| operand.as_block())
                .collect()
        };
        let divergent = targets(&[op::SI_LOOP, op::SI_WATERFALL_LOOP, op::S_CBRANCH_EXECNZ]);
        Control {
            function,
            lists,
            joins: targets(&[op::SI_IF, op::SI_ELSE]),
            loops,
            divergent,
        }
    }

    /// The header of the outermost divergent loop in which the register changes, and which `reader` is outside of.
    pub fn loop_left_behind(&self, reg: VReg, reader: BlockId) -> Option<BlockId> {
        let around = self
            .loops
            .around(self.function.block_of(self.lists.def(reg)?)?);
        let left = around
            .filter(|&header| self.divergent.contains(&header) && !self.is_in(reader, header));
        left.filter(|&header| self.changes_in(reg, header)).last()
    }

    fn is_in(&self, block: BlockId, header: BlockId) -> bool {
        self.loops.around(block).any(|own| own == header)
    }

    fn changes_in(&self, reg: VReg, header: BlockId) -> bool {
        let is_inside = |&def: &InstId| {
            self.function
                .block_of(def)
                .is_some_and(|block| self.is_in(block, header))
        };
        let (mut pending, mut seen) = (vec![reg], FxHashSet::default());
        while let Some(reg) = pending.pop() {
            let Some(def) = self
                .lists
                .def(reg)
                .filter(|def| is_inside(def) && seen.insert(*def))
            else {
                continue;
            };
            let def = &self.function[def];
            let reads_state = def.inputs().any(|(_, input)| !input.reg.is_virtual());
            if def.opcode == op::PHI
                || def.is(Trait::LOAD)
                || def.is(Trait::SIDE_EFFECTS)
                || reads_state
            {
                return true;
            }
            pending.extend(def.inputs().filter_map(|(_, input)| input.reg.as_virtual()));
        }
        false
    }

    /// Why the instruction's result may differ between lanes even if its inputs do not.
    fn cause(&self, id: InstId) -> Option<Cause> {
        let (function, inst) = (self.function, &self.function[id]);
        let is_vector = |reg: Reg| function.class(reg).is_some_and(|class| class.has_vectors());
        if inst
            .inputs()
            .any(|(_, input)| !input.reg.is_virtual() && is_vector(input.reg))
        {
            return Some(Cause::LaneInput);
        }
        inst.outputs().find(|(_, output)| is_vector(output.reg))?;
        if inst.opcode == op::PHI {
            return self.phi_cause(inst, function.block_of(id)?);
        }
        let may_be_private = function.text(inst.memory).contains("addrspace 5")
            || (inst.is(Trait::FLAT) && !inst.is(Trait::SEGMENT));
        let is_lane_memory = inst.is(Trait::LOAD) && (inst.is(Trait::STORE) || may_be_private);
        if is_lane_operation(inst.opcode) {
            Some(Cause::LaneOperation)
        } else {
            is_lane_memory.then_some(Cause::LaneMemory)
        }
    }

    fn phi_cause(&self, phi: &Inst, block: BlockId) -> Option<Cause> {
        let inputs: FxHashSet<_> = phi
            .phi_inputs()
            .filter_map(|(_, input, _)| input.reg.as_virtual())
            .collect();
        if inputs.len() > 1 && self.joins.contains(&block) {
            return Some(Cause::Join);
        }
        inputs
            .iter()
            .any(|&input| self.loop_left_behind(input, block).is_some())
            .then_some(Cause::LoopExit)
    }
}

/// LLVM knows these as intrinsics, and its tables give their instructions no common trait.
fn is_lane_operation(opcode: Opcode) -> bool {
    const FAMILIES: [&str; 10] = [
        "MBCNT",
        "INTERP",
        "PARAM_LOAD",
        "PERMLANE",
        "PERMUTE",
        "SWIZZLE",
        "WRITELANE",
        "SET_INACTIVE",
        "_dpp",
        "INLINEASM",
    ];
    let is_matrix = opcode.is(Trait::WMMA)
        || (opcode.is(Trait::MAI)
            && opcode
                .under(crate::mir::target::Llvm::DEFAULT)
                .sum_operand()
                .is_some());
    is_matrix || FAMILIES.iter().any(|family| opcode.name().contains(family))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BRANCH: &str = "# RUN: llc -mtriple=amdgcn -mcpu=gfx942
name: f
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %2:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec
    %3:sreg_32 = COPY %0
    S_CMP_EQ_U32 %3, 0, implicit-def $scc
    %4:sreg_32 = S_CSELECT_B32 1, 2, implicit $scc
    %5:sreg_64 = V_CMP_EQ_U32_e64 %0, 0, implicit $exec
    %6:sreg_64 = SI_IF %5, %bb.2, implicit-def $exec, implicit-def $scc, implicit $exec
  bb.1:
    %7:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec
    %8:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
  bb.2:
    %9:vgpr_32 = PHI %1, %bb.0, %8, %bb.1
";

    /// The register that the source defines, and the cause.
    fn source(text: &str, name: &str) -> Option<(String, Cause)> {
        let function = &crate::testing::input(text).module.functions[0];
        let reg = function
            .all_regs()
            .find(|&reg| function.reg_name(reg) == name)
            .unwrap();
        let Source { inst, cause } = Divergence::of(function).source(reg)?;
        Some((function.reg_name(function[inst].result().unwrap()), cause))
    }

    #[test]
    fn divergence_passes_through_scc_and_stops_at_a_lane_read() {
        assert_eq!(
            source(BRANCH, "%4"),
            Some(("%0".to_owned(), Cause::LaneInput))
        );
        assert_eq!(source(BRANCH, "%2"), None);
        assert_eq!(source(BRANCH, "%1"), None);
    }

    #[test]
    fn uniform_inputs_can_give_a_divergent_result() {
        assert_eq!(
            source(BRANCH, "%7"),
            Some(("%7".to_owned(), Cause::LaneOperation))
        );
        assert_eq!(source(BRANCH, "%9"), Some(("%9".to_owned(), Cause::Join)));
        let after_loop = source(include_str!("../../../samples/divergent-loop.mir"), "%9");
        assert_eq!(after_loop, Some(("%9".to_owned(), Cause::LoopExit)));
    }
}
