//! Whether a register holds the same value in every lane. `why`, flips and the checker all ask here.
//!
//! Divergence starts at a few instructions (`sources.rs`), and spreads to whatever reads their
//! results. It holds before the pass as well as after it.

mod control;
mod sources;
mod work_items;

pub use control::Control;

use crate::measure::Loops;
use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::target::{Bank, OperandName, Trait};
use crate::mir::{DefUse, Function, InstId, Mention, Reg, VReg};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniformity {
    Uniform,
    /// The lanes may differ. A lane mask counts if its bits may.
    Divergent(Source),
    Unknown(Source),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub inst: InstId,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It reads a work-item id or an argument.
    LaneInput,
    /// Its result depends on the lane's number or on other lanes.
    LaneOperation,
    /// An atomic, or a load whose address depends on the lane.
    LaneMemory,
    /// A PHI where lanes meet again after a divergent branch.
    Join,
    /// It reads a value after a loop that lanes leave on different trips.
    LoopExit,
    /// Its opcode is not in the tables, or its operands are cut.
    UnknownInstruction,
    /// Inline assembly, or the result of a call.
    OtherCode,
    /// It reads a register whose definition is not shown.
    MissingDefinition,
}

impl Cause {
    /// Completes "This instruction…".
    pub fn words(self) -> &'static str {
        match self {
            Cause::LaneInput => "reads a value that each lane was given for itself",
            Cause::LaneOperation => "computes a result of its own for each lane",
            Cause::LaneMemory => "reads memory that gives each lane its own value",
            Cause::Join => "joins lanes that took different branches",
            Cause::LoopExit => "collects lanes that left a loop on different trips",
            Cause::UnknownInstruction => "does something that mirstep does not know",
            Cause::OtherCode => "takes its result from code that mirstep cannot see",
            Cause::MissingDefinition => "reads a register whose definition is not shown",
        }
    }

    fn is_unknown(self) -> bool {
        matches!(
            self,
            Cause::UnknownInstruction | Cause::OtherCode | Cause::MissingDefinition
        )
    }
}

/// The shapes of work-group for which `Uniformities::in_whole_rows` holds. It completes "…is uniform".
pub fn whole_rows(wave_size: u32) -> String {
    format!("if the work-group has one dimension, or its size in x is a multiple of {wave_size}")
}

pub struct Uniformities(Vec<Option<Source>>);

/// How a register that is not uniform differs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// It has a value for each lane.
    Values,
    /// It has a bit for each lane. As a number, it is the same for all.
    Mask,
}

impl Uniformities {
    /// In a work-group of any shape.
    pub fn of(function: &Function) -> Uniformities {
        Uniformities::sparing(function, &DefUse::of(function), &mut |_| false)
    }

    /// In a work-group that has one dimension, or whose size in x is a multiple of the wave size.
    pub fn in_whole_rows(&self, function: &Function) -> Uniformities {
        let lists = DefUse::of(function);
        let mut evaluator = work_items::Evaluator::new(function, &lists, self);
        Uniformities::sparing(function, &lists, &mut |reg| {
            evaluator.is_same_in_each_wave(reg)
        })
    }

    /// What comes from a work-item id stops at a register that `is_spared`.
    fn sparing(
        function: &Function,
        lists: &DefUse,
        is_spared: &mut dyn FnMut(VReg) -> bool,
    ) -> Uniformities {
        let loops = Loops::of(function);
        let starts = sources::find(function, lists, &Control::of(function, lists, &loops));
        let (unknown, divergent) = starts
            .into_iter()
            .partition(|start| start.cause.is_unknown());
        let mut found = Uniformities(vec![None; function.vregs.len()]);
        found.spread(function, lists, divergent, is_spared);
        found.spread(function, lists, unknown, is_spared);
        found
    }

    pub fn of_reg(&self, reg: VReg) -> Uniformity {
        match self.source(reg) {
            None => Uniformity::Uniform,
            Some(source) if source.cause.is_unknown() => Uniformity::Unknown(source),
            Some(source) => Uniformity::Divergent(source),
        }
    }

    fn source(&self, reg: VReg) -> Option<Source> {
        *self.0.get(reg.index())?
    }

    /// Breadth first, so that each register gets its nearest source.
    fn spread(
        &mut self,
        function: &Function,
        lists: &DefUse,
        starts: Vec<Source>,
        is_spared: &mut dyn FnMut(VReg) -> bool,
    ) {
        let start = |source: Source| (source.inst, Form::Values, source);
        let mut pending: VecDeque<_> = starts.into_iter().map(start).collect();
        let mut reached = FxHashSet::default();
        while let Some((inst, form, source)) = pending.pop_front() {
            let result = function[inst].result().and_then(Reg::as_virtual);
            if source.cause == Cause::LaneInput && result.is_some_and(&mut *is_spared) {
                continue;
            }
            if reads_one_lane(function, inst) || !reached.insert((inst, form)) {
                continue;
            }
            for (_, output) in function[inst].outputs() {
                let readers = match output.reg {
                    Reg::Virtual(result) => {
                        self.0[result.index()].get_or_insert(source);
                        lists.uses(result).collect()
                    }
                    // A scalar test of a mask, such as whether any lane is set, has one answer.
                    Reg::Physical(reg::SCC) if form == Form::Mask => continue,
                    Reg::Physical(_) => physical_readers(function, inst, output.reg),
                };
                let is_mask = form == Form::Mask || makes_mask(function, inst, output.reg);
                for at in readers {
                    let form = if is_mask {
                        use_of_mask(function, at)
                    } else {
                        Some(Form::Values)
                    };
                    pending.extend(form.map(|form| (at.inst, form, source)));
                }
            }
        }
    }
}

fn reads_one_lane(function: &Function, inst: InstId) -> bool {
    let name = function.opcode_name(inst);
    matches!(
        function[inst].opcode,
        op::V_READFIRSTLANE_B32 | op::V_READLANE_B32
    ) || name.starts_with("WAVE_REDUCE")
}

fn makes_mask(function: &Function, inst: InstId, result: Reg) -> bool {
    let name = function.opcode_name(inst);
    let is_vector_test = function[inst].is(Trait::VALU) && !name.starts_with("V_S_");
    let copies_booleans = function[inst]
        .inputs()
        .any(|(_, input)| function.class(input.reg) == Some(class::VREG_1));
    function.is_in(result, Bank::Sgpr)
        && (is_vector_test || copies_booleans || name.starts_with("SI_"))
}

/// What an instruction makes of a mask whose bits differ. `None` if it takes it as a number.
fn use_of_mask(function: &Function, at: Mention) -> Option<Form> {
    const LOGIC: [&str; 10] = [
        "S_AND",
        "S_OR",
        "S_XOR",
        "S_NAND",
        "S_NOR",
        "S_XNOR",
        "S_NOT",
        "S_MOV",
        "S_CSELECT",
        "SI_",
    ];
    let inst = &function[at.inst];
    let name = function.opcode_name(at.inst);
    let result = inst.result();
    let takes_condition = name.contains("CNDMASK")
        || ["V_ADDC", "V_SUBB", "S_ADD_CO", "S_SUB_CO", "V_DIV_FMAS"]
            .iter()
            .any(|start| name.starts_with(start));
    let is_data = [OperandName::SRC0, OperandName::SRC1]
        .into_iter()
        .any(|data| inst.named(data) == Some(inst.operands[at.index()]));
    let makes_booleans = result.is_some_and(|result| {
        result == Reg::Physical(reg::SCC) || function.class(result) == Some(class::VREG_1)
    });
    if makes_booleans || (takes_condition && !is_data) {
        Some(Form::Values)
    } else if inst.opcode.takes_any_bank() || LOGIC.iter().any(|start| name.starts_with(start)) {
        result
            .filter(|&result| function.is_in(result, Bank::Sgpr))
            .map(|_| Form::Mask)
    } else {
        None
    }
}

/// Of SCC and VCC, in the rest of the block.
fn physical_readers(function: &Function, writer: InstId, written: Reg) -> Vec<Mention> {
    let Reg::Physical(flag @ (reg::SCC | reg::VCC | reg::VCC_LO)) = written else {
        return Vec::new();
    };
    let mut readers = Vec::new();
    for later in function.following(writer) {
        let reads = function[later]
            .inputs()
            .filter(|(_, input)| input.reg.overlaps(flag));
        readers.extend(reads.map(|(index, _)| Mention::new(later, index)));
        if function[later].clobbers(flag) {
            break;
        }
    }
    readers
}

/// Whether an SGPR holds a bit for each lane, as far as the instructions that made it show.
pub fn is_lane_mask(function: &Function, lists: &DefUse, reg: VReg) -> bool {
    let mut pending = vec![reg];
    let mut seen = FxHashSet::from_iter([reg]);
    while let Some(reg) = pending.pop() {
        let Some(def) = lists.def(reg).filter(|_| function.is_in(reg, Bank::Sgpr)) else {
            continue;
        };
        if reads_one_lane(function, def) {
            continue;
        }
        if makes_mask(function, def, reg.into()) {
            return true;
        }
        for (index, input) in function[def].inputs() {
            if use_of_mask(function, Mention::new(def, index)) == Some(Form::Mask) {
                pending.extend(input.reg.as_virtual().filter(|&input| seen.insert(input)));
            }
        }
    }
    false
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
        let Source { inst, cause } = Uniformities::of(function).source(reg)?;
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
    fn an_id_divided_by_a_multiple_of_the_wave_size_is_uniform_in_whole_rows() {
        let is_uniform = |cpu: &str, steps: &[&str]| {
            let mut text = format!(
                "# RUN: llc -mtriple=amdgcn -mcpu={cpu}\nname: f\nmachineFunctionInfo:\n  argumentInfo:\n    \
                 workItemIDX: {{ reg: '$vgpr0', mask: 1023 }}\n    workItemIDY: {{ reg: '$vgpr0', mask: 1047552 }}\n\
                 body: |\n  bb.0:\n    %20:sgpr_32 = COPY $sgpr0\n    %0:vgpr_32 = COPY $vgpr0\n"
            );
            for (number, step) in (1..).zip(steps) {
                text += &format!("    %{number}:vgpr_32 = {step}, implicit $exec\n");
            }
            let function = &crate::testing::input(&text).module.functions[0];
            let last = function.insts().last().unwrap();
            let result = function[last].result().unwrap().as_virtual().unwrap();
            let in_any_group = Uniformities::of(function);
            assert_ne!(in_any_group.of_reg(result), Uniformity::Uniform);
            in_any_group.in_whole_rows(function).of_reg(result) == Uniformity::Uniform
        };
        let x = "V_AND_B32_e64 1023, %0";
        assert!(is_uniform(
            "gfx942",
            &[x, "V_LSHRREV_B32_e64 6, %1", "V_MUL_LO_U32_e64 %2, %20"]
        ));
        assert!(is_uniform("gfx1100", &[x, "V_LSHRREV_B32_e64 5, %1"]));
        assert!(!is_uniform("gfx942", &[x, "V_LSHRREV_B32_e64 5, %1"]));
        assert!(is_uniform("gfx942", &["V_BFE_U32_e64 %0, 10, 10"]));
        assert!(is_uniform(
            "gfx942",
            &[
                x,
                "V_LSHL_OR_B32_e64 %20, 10, %1",
                "V_LSHRREV_B32_e64 6, %2"
            ]
        ));
        assert!(!is_uniform(
            "gfx942",
            &[x, "V_ADD_U32_e64 %20, %1, 0", "V_LSHRREV_B32_e64 6, %2"]
        ));
        assert!(!is_uniform(
            "gfx942",
            &[x, "V_ADD_U32_e64 1, %1, 0", "V_LSHRREV_B32_e64 6, %2"]
        ));
        // These divide by 192 and by 96.
        assert!(is_uniform(
            "gfx942",
            &[
                x,
                "V_MUL_U32_U24_e64 43691, %1, 0",
                "V_LSHRREV_B32_e64 23, %2"
            ]
        ));
        assert!(!is_uniform(
            "gfx942",
            &[
                x,
                "V_MUL_U32_U24_e64 43691, %1, 0",
                "V_LSHRREV_B32_e64 22, %2"
            ]
        ));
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

    #[test]
    fn an_unknown_opcode_is_neither_uniform_nor_divergent() {
        let text = BRANCH.replace("V_MOV_B32_e32 2,", "V_NEW_B32 %1,");
        assert_eq!(
            source(&text, "%8"),
            Some(("%8".to_owned(), Cause::UnknownInstruction))
        );
        // What is divergent whatever the unknown instruction gives is still called so.
        assert_eq!(source(&text, "%9"), Some(("%9".to_owned(), Cause::Join)));
    }

    #[test]
    fn a_load_that_adds_the_lane_number_is_divergent() {
        let text = BRANCH.replace("V_MOV_B32_e32 2,", "DS_READ_ADDTID_B32 0, 0, implicit $m0,");
        assert_eq!(
            source(&text, "%8"),
            Some(("%8".to_owned(), Cause::LaneMemory))
        );
    }

    #[test]
    fn a_mask_is_divergent_as_a_condition_and_uniform_as_a_number() {
        let reading = |line| BRANCH.replace("V_MOV_B32_e32 2,", line);
        assert_eq!(source(&reading("V_MOV_B32_e32 %5.sub0,"), "%8"), None);
        assert_eq!(
            source(&reading("V_CNDMASK_B32_e64 0, 1, 0, 2, %5,"), "%8"),
            Some(("%0".to_owned(), Cause::LaneInput))
        );
    }
}
