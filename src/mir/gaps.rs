//! What the text of a function left out, and what was assumed in its place.

use super::target::{Bank, Opcode, amdgpu::reg};
use super::{BlockId, Constraint, DefUse, Function, InstId, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    /// Some instructions are not shown, so any register may have more users.
    pub lacks_lines: bool,
    /// The IR function is not shown, and so neither are its attributes and calling convention.
    pub lacks_ir: bool,
    /// Registers that are defined in the lines that are not shown.
    pub undefined: FxHashSet<VReg>,
    pub guessed_classes: FxHashSet<VReg>,
    /// Blocks that are only referred to. They are in the layout, and empty.
    pub missing_blocks: Vec<BlockId>,
    /// Instructions whose operands are not all shown. Stand-ins take their places.
    pub cut: FxHashSet<InstId>,
    /// Instructions with more operands than this version of LLVM gives them.
    pub overlong: FxHashSet<InstId>,
    /// For each register that a pass could follow to an unclear instruction, that instruction.
    pub leads_to_unclear: FxHashMap<VReg, InstId>,
    pub has_unclear: bool,
}

impl Function {
    /// Whether its opcode or one of its classes is unknown, or its operands are too few or too many.
    fn is_unclear(&self, inst: InstId) -> bool {
        let has_unknown_class = |reg: VReg| matches!(self[reg].constraint, Constraint::Unknown(_));
        let mut regs = self[inst]
            .operands
            .iter()
            .filter_map(|operand| operand.as_virtual());
        self[inst].is_unknown()
            || self.gaps.cut.contains(&inst)
            || self.gaps.overlong.contains(&inst)
            || regs.any(has_unknown_class)
    }

    /// Walks back from each unclear instruction, along the paths on which passes follow a value forwards.
    pub(super) fn trace_unclear_instructions(&mut self) {
        let mut pending: Vec<_> = self
            .insts()
            .filter(|&inst| self.is_unclear(inst))
            .map(|inst| (inst, inst))
            .collect();
        self.gaps.has_unclear = !pending.is_empty();
        if pending.is_empty() {
            return;
        }
        let lists = DefUse::of(self);
        let mut leads = FxHashMap::default();
        let mut seen = FxHashSet::default();
        let scc_writers = self.scc_writers();
        while let Some((inst, unclear)) = pending.pop() {
            if !seen.insert(inst) {
                continue;
            }
            for input in self[inst]
                .inputs()
                .filter_map(|(_, input)| input.reg.as_virtual())
            {
                leads.entry(input).or_insert(unclear);
                let passes_on = |&def: &InstId| {
                    self.is_in(input, Bank::Sgpr)
                        || matches!(self[def].opcode, Opcode::COPY | Opcode::REG_SEQUENCE)
                };
                pending.extend(lists.def(input).filter(passes_on).map(|def| (def, unclear)));
            }
            pending.extend(scc_writers.get(&inst).map(|&writer| (writer, unclear)));
        }
        self.gaps.leads_to_unclear = leads;
    }

    /// For each instruction that reads SCC, the one above it that set it.
    fn scc_writers(&self) -> FxHashMap<InstId, InstId> {
        let mut writers = FxHashMap::default();
        for &block in &self.layout {
            let mut last = None;
            for inst in self.insts_of(block) {
                writers.extend(
                    last.filter(|_| self[inst].reads(reg::SCC))
                        .map(|writer| (inst, writer)),
                );
                last = self[inst].writes(reg::SCC).then_some(inst).or(last);
            }
        }
        writers
    }
}
