//! The instructions whose results may differ between lanes even if their inputs do not.

use super::{Cause, Control, Source};
use crate::exec::uniform_vgpr_arguments;
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, PhysReg, Trait};
use crate::mir::{BlockId, DefUse, Function, InstId, Reg, RegFlags};
use rustc_hash::{FxHashMap, FxHashSet};

/// LLVM knows these as intrinsics, and its tables give their instructions no common trait.
const LANE_OPERATIONS: &str =
    "MBCNT INTERP PARAM_LOAD PERMLANE PERMUTE SWIZZLE WRITELANE SET_INACTIVE _dpp _DPP BVH";
const LANE_MASKS: &str = "INVERSE_BALLOT PS_LIVE LIVE_MASK";
/// Loads that add the lane's number to the address, or deal what they read out among the lanes.
const LANE_ADDRESSED: &str = "ADDTID _TR SCRATCH_ ORDERED_COUNT";

/// What an opcode's name says. Searching names is slow, so it is done once for each opcode.
#[derive(Clone, Copy)]
struct Named {
    is_lane_operation: bool,
    is_lane_mask: bool,
    is_lane_addressed: bool,
}

impl Named {
    fn of(opcode: Opcode) -> Named {
        let is_among = |words: &str| words.split(' ').any(|word| opcode.name().contains(word));
        Named {
            is_lane_operation: is_among(LANE_OPERATIONS),
            is_lane_mask: is_among(LANE_MASKS),
            is_lane_addressed: is_among(LANE_ADDRESSED),
        }
    }
}

struct Finder<'a> {
    function: &'a Function,
    lists: &'a DefUse,
    control: &'a Control<'a>,
    uniform_arguments: Vec<String>,
}

pub fn find(function: &Function, lists: &DefUse, control: &Control) -> Vec<Source> {
    let numbers = uniform_vgpr_arguments(function).into_iter();
    let finder = Finder {
        function,
        lists,
        control,
        uniform_arguments: numbers.map(|number| format!("vgpr{number}")).collect(),
    };
    let mut names = FxHashMap::default();
    let mut sources = Vec::new();
    for inst in function.insts() {
        let opcode = function[inst].opcode;
        let named = *names.entry(opcode).or_insert_with(|| Named::of(opcode));
        if let Some(cause) = finder.cause(inst, named) {
            sources.push(Source { inst, cause });
        }
    }
    sources
}

impl Finder<'_> {
    fn is_vector(&self, reg: Reg) -> bool {
        self.function
            .class(reg)
            .is_some_and(|class| class.has_vectors())
    }

    fn cause(&self, id: InstId, named: Named) -> Option<Cause> {
        let function = self.function;
        let inst = &self.function[id];
        let name = function.opcode_name(id);
        if inst.is_unknown() || inst.is(Trait::PRE_ISEL) || function.gaps.cut.contains(&id) {
            return Some(Cause::UnknownInstruction);
        }
        if let Some(cause) = self.cause_among_inputs(id) {
            return Some(cause);
        }
        if !inst.outputs().any(|(_, output)| self.is_vector(output.reg)) {
            return named.is_lane_mask.then_some(Cause::LaneOperation);
        }
        if inst.opcode == op::PHI {
            return self.joins_lanes(id).then_some(Cause::Join);
        }
        let is_matrix = inst.is(Trait::WMMA) || (inst.is(Trait::MAI) && !name.contains("ACCVGPR"));
        let memory = function.text(inst.memory);
        let is_generic =
            inst.is(Trait::FLAT) && !inst.is(Trait::SEGMENT) && !memory.contains("addrspace");
        let may_be_private = is_generic || memory.contains("addrspace 5");
        let is_atomic = inst.is(Trait::STORE) && !matches!(name, "DS_APPEND" | "DS_CONSUME");
        if name.starts_with("INLINEASM") {
            Some(Cause::OtherCode)
        } else if is_matrix || named.is_lane_operation {
            Some(Cause::LaneOperation)
        } else {
            let is_lane_memory =
                inst.is(Trait::LOAD) && (is_atomic || may_be_private || named.is_lane_addressed);
            is_lane_memory.then_some(Cause::LaneMemory)
        }
    }

    fn cause_among_inputs(&self, id: InstId) -> Option<Cause> {
        let function = self.function;
        let inst = &self.function[id];
        let block = function.block_of(id)?;
        let gives_vector = inst.outputs().any(|(_, output)| self.is_vector(output.reg));
        let mut inputs = inst
            .inputs()
            .filter(|(_, input)| !input.has(RegFlags::UNDEF));
        inputs.find_map(|(_, input)| match input.reg {
            Reg::Physical(reg) if self.is_vector(input.reg) => self.physical_cause(id, block, reg),
            Reg::Physical(_) => None,
            Reg::Virtual(reg) => {
                // An SGPR holds only the last trip's value, unless a PHI copies it on each trip.
                let is_kept_by_lane =
                    self.is_vector(input.reg) || (gives_vector && inst.opcode == op::PHI);
                let is_missing =
                    function.gaps.undefined.contains(&reg) || self.lists.def(reg).is_none();
                if is_missing && self.is_vector(input.reg) {
                    Some(Cause::MissingDefinition)
                } else {
                    let is_after_loop =
                        is_kept_by_lane && self.control.loop_left_behind(reg, block).is_some();
                    is_after_loop.then_some(Cause::LoopExit)
                }
            }
        })
    }

    /// A physical vector register holds an argument, until something writes it.
    fn physical_cause(&self, reader: InstId, block: BlockId, reg: PhysReg) -> Option<Cause> {
        let function = self.function;
        if function[reader].is(Trait::CALL) || function[reader].is(Trait::RETURN) {
            return None;
        }
        if function
            .preceding(reader)
            .any(|earlier| function[earlier].writes(reg))
        {
            return Some(Cause::OtherCode);
        }
        let is_inreg = function.layout.first() == Some(&block)
            && self.uniform_arguments.iter().any(|name| name == reg.name());
        (!is_inreg).then_some(Cause::LaneInput)
    }

    /// Lanes that arrive with an undefined value may as well have the others'.
    fn joins_lanes(&self, phi: InstId) -> bool {
        let function = self.function;
        let is_defined = |reg: &Reg| {
            let def = reg.as_virtual().and_then(|reg| self.lists.def(reg));
            def.is_none_or(|def| function[def].opcode != op::IMPLICIT_DEF)
        };
        let inputs = function[phi].phi_inputs().map(|(_, input, _)| input.reg);
        function
            .block_of(phi)
            .is_some_and(|block| self.control.is_join(block))
            && inputs.filter(is_defined).collect::<FxHashSet<_>>().len() > 1
    }
}
