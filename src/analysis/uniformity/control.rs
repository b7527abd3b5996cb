//! Where lanes part and meet again.

use crate::measure::Loops;
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{BlockId, DefUse, Function, InstId, VReg};
use rustc_hash::FxHashSet;

/// The branches that lanes may take differently. Instruction selection has marked each with a pseudo instruction.
pub struct Control<'a> {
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

    pub fn is_join(&self, block: BlockId) -> bool {
        self.joins.contains(&block)
    }

    /// The header of the outermost divergent loop in which the register changes, and which `reader` is outside of.
    pub fn loop_left_behind(&self, reg: VReg, reader: BlockId) -> Option<BlockId> {
        if self.divergent.is_empty() {
            return None;
        }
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
        let mut pending = vec![reg];
        let mut seen = FxHashSet::default();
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
}
