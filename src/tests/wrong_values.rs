//! Moves every scalar instruction to the VALU, and runs both sides. Then breaks what was made, to
//! show that the comparison can fail.

use crate::analysis::check::{Code, Severity, examine};
use crate::mir::target::Llvm;
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Arch, Class, Opcode, OperandName, Subtarget, Trait};
use crate::mir::{Operand, Reg};
use crate::open::{Input, Options};
use crate::passes::fix_sgpr_copies::Lowering;
use crate::passes::{Kind, Trace};
use crate::testing::{input, trace};
use std::collections::BTreeSet;
use strum::VariantNames;

const TARGETS: [&str; 4] = [
    "-mcpu=gfx600",
    "-mcpu=gfx900",
    "-mcpu=gfx1200 -mattr=-real-true16",
    "-mcpu=gfx1200 -mattr=+real-true16",
];

/// `%1` and `%2` are 32-bit scalars with a value for each lane, and `%3` and `%4` are 64-bit ones.
fn function(target: &str, lines: &str) -> String {
    let lines = lines.replace("; ", "\n    ");
    format!(
        "# RUN: llc -mtriple=amdgcn {target}
name: f
body: |
  bb.0:
    %10:vgpr_32 = COPY $vgpr0
    %11:vgpr_32 = COPY $vgpr1
    %12:vreg_64 = COPY $vgpr2_vgpr3
    %13:vreg_64 = COPY $vgpr4_vgpr5
    %1:sreg_32 = COPY %10
    %2:sreg_32 = COPY %11
    %3:sreg_64 = COPY %12
    %4:sreg_64 = COPY %13
    {lines}
    S_ENDPGM 0, implicit %0
"
    )
}

/// Lines that give `%0` the result of an opcode whose operands are all plain registers.
fn plain_use(subtarget: &Subtarget, opcode: Opcode) -> Option<String> {
    let signature = opcode.under(subtarget.llvm);
    let is_other = [Trait::BRANCH, Trait::TERMINATOR, Trait::SIDE_EFFECTS]
        .into_iter()
        .any(|other| signature.is(other));
    let reads_scc = signature.implicit_inputs().any(|input| input == reg::SCC);
    if !signature.is(Trait::SALU) || is_other || signature.result_count() > 1 || reads_scc {
        return None;
    }
    let mut operands = Vec::new();
    for index in 0..signature.slots().len() {
        let is_wide = subtarget.operand_class(opcode, index).map(Class::bits)? == 64;
        operands.push(
            match (is_wide, signature.operand_name(index) == OperandName::SRC0) {
                (true, _) if index < signature.result_count() => "%0:sreg_64 = ",
                (false, _) if index < signature.result_count() => "%0:sreg_32 = ",
                (false, true) => "%1",
                (false, false) => "%2",
                (true, true) => "%3",
                (true, false) => "%4",
            },
        );
    }
    let (result, inputs) = operands.split_at(signature.result_count());
    let line = format!("{}{} {}", result.concat(), opcode.name(), inputs.join(", "));
    let sets_scc = signature
        .implicit_results()
        .any(|result| result == reg::SCC);
    match (result.is_empty(), sets_scc) {
        _ if inputs.is_empty() => None,
        (true, true) => Some(format!(
            "{line}, implicit-def $scc; %0:sreg_32 = S_CSELECT_B32 7, 9, implicit $scc"
        )),
        (true, false) => None,
        (false, true) => Some(format!("{line}, implicit-def dead $scc")),
        (false, false) => Some(line),
    }
}

/// The lowerings that take more than one instruction, or a constant, to reach.
const BY_HAND: [&str; 9] = [
    "%0:sreg_32 = S_BFE_U32 %1, 524292, implicit-def dead $scc",
    "%0:sreg_32 = S_BFE_I32 %1, 196610, implicit-def dead $scc",
    "%0:sreg_64 = S_BFE_I64 %3, 524288, implicit-def dead $scc",
    "%5:sreg_32, %6:LANES = S_UADDO_PSEUDO %1, %2, implicit-def dead $scc; %0:sreg_32, %7:LANES = S_ADD_CO_PSEUDO %5, %2, %6, implicit-def dead $scc",
    "%5:sreg_32, %6:LANES = S_USUBO_PSEUDO %1, %2, implicit-def dead $scc; %0:sreg_32, %7:LANES = S_SUB_CO_PSEUDO %5, %2, %6, implicit-def dead $scc",
    "S_CMP_LT_U32 %1, %2, implicit-def $scc; %5:LANES = SELECT -1, 0, implicit $scc; %0:vgpr_32 = V_CNDMASK_B32_e64 0, 7, 0, 9, %5, implicit $exec",
    "%5:sreg_32 = S_NOT_B32 %1, implicit-def dead $scc; $m0 = COPY %5; %0:vgpr_32 = DS_READ_ADDTID_B32 0, 0, implicit $m0, implicit $exec",
    "%0:sreg_64 = REG_SEQUENCE %1, %subreg.sub0, %2, %subreg.sub1",
    "S_CMP_LT_U32 %1, %2, implicit-def $scc; S_CBRANCH_SCC1 %bb.2, implicit $scc; bb.1:; S_NOP 0; bb.2:; %0:sreg_32 = PHI %1, %bb.0, %2, %bb.1",
];

const WITH_TRUE16: [&str; 2] = [
    "%5:vgpr_16 = COPY %10.hi16; %6:sreg_32 = COPY %5; %0:sreg_32 = S_NOT_B32 %6, implicit-def dead $scc",
    "%0:sgpr_lo16 = COPY %10",
];

/// Each run that moves an instruction, with the lines that it was made from.
fn moves() -> Vec<(String, Trace)> {
    let mut all = Vec::new();
    for target in TARGETS {
        let subtarget = input(&function(target, "%0:sreg_32 = COPY %1"))
            .module
            .functions
            .remove(0)
            .subtarget;
        let is_real = |opcode: &Opcode| {
            opcode
                .under(subtarget.llvm)
                .exists_on(subtarget.cpu.unwrap())
        };
        let scalars = Opcode::all(Arch::Amdgpu)
            .filter(|opcode| opcode.name().starts_with("S_") && opcode.exists_in(subtarget.llvm));
        let plain = scalars
            .filter(is_real)
            .filter_map(|opcode| plain_use(&subtarget, opcode));
        let by_hand = BY_HAND.map(|lines| {
            let size = subtarget.wave_size;
            lines
                .replace("LANES", subtarget.lane_mask_class().name())
                .replace("SELECT", &format!("S_CSELECT_B{size}"))
        });
        let halves = WITH_TRUE16.into_iter().filter(|_| subtarget.uses_true16());
        for lines in plain.chain(by_hand).chain(halves.map(str::to_owned)) {
            let trace = trace(&function(target, &lines), "llvm22");
            if trace.crash().is_none() && !lowerings(&trace).contains("no-vector-form") {
                all.push((format!("{target}: {lines}"), trace));
            }
        }
    }
    all
}

fn lowerings(trace: &Trace) -> BTreeSet<&'static str> {
    trace
        .of_kind(Kind::Move)
        .map(|id| trace[id].facts.verdict())
        .collect()
}

fn has_wrong_value(trace: &Trace) -> bool {
    let mut findings = examine(trace).findings.into_iter();
    findings.any(|finding| (finding.code, finding.severity) == (Code::WrongValue, Severity::Error))
}

#[test]
fn all_that_the_pass_moves_or_emits_has_a_meaning_and_keeps_its_value() {
    let moves = moves();
    assert!(moves.len() > 300, "only {} moves", moves.len());
    let mut failures = Vec::new();
    for (lines, trace) in moves {
        let coverage = examine(&trace).coverage;
        if !coverage.opaque.is_empty() || coverage.has_difference || !coverage.has_effects {
            failures.push(format!("{lines}: {}", coverage.sentence("")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Makes an instruction that the lowering wrote read another register, until that is caught.
fn catch_fault(trace: &Trace, lowering: &str) -> Option<()> {
    let decision = trace
        .of_kind(Kind::Move)
        .filter(|&id| trace[id].facts.verdict() == lowering)
        .last()?;
    let mut broken = trace.clone();
    let edited = trace.edits[trace[decision].edits()]
        .iter()
        .filter_map(|edit| edit.inst());
    let named = |name| crate::analysis::register_named(&trace.function, name);
    for inst in edited
        .rev()
        .filter(|&inst| trace.function.block_of(inst).is_some())
    {
        for (index, read) in trace.function[inst]
            .inputs()
            .filter(|(_, read)| read.reg.is_virtual())
        {
            let is_wide = trace.function.class(read.reg)?.bits() == 64;
            let others = if is_wide {
                ["%13", "%12"]
            } else {
                ["%11", "%10"]
            };
            let other: Reg = others
                .into_iter()
                .filter_map(named)
                .find(|&other| other != read.reg)?;
            broken.function[inst].operands[index] = Operand::Reg(read.renamed(other));
            if has_wrong_value(&broken) {
                return Some(());
            }
            broken.function[inst].operands[index] = Operand::Reg(read);
        }
    }
    None
}

#[test]
fn a_fault_planted_in_each_family_of_lowering_is_a_wrong_value() {
    let mut uncaught: BTreeSet<_> = Lowering::VARIANTS.iter().copied().collect();
    // The first two change nothing, and the third has the test below.
    for lowering in ["no-vector-form", "copy-left-illegal", "copy-to-call"] {
        uncaught.remove(lowering);
    }
    for (_, trace) in moves() {
        for lowering in lowerings(&trace) {
            if uncaught.contains(lowering)
                && !has_wrong_value(&trace)
                && catch_fault(&trace, lowering).is_some()
            {
                uncaught.remove(lowering);
            }
        }
    }
    assert_eq!(uncaught, BTreeSet::new());
}

#[test]
fn a_fault_planted_in_the_loop_around_a_call_is_a_wrong_value() {
    let lines = "%0:sreg_32 = S_MOV_B32 0; %5:sreg_64 = COPY $sgpr4_sgpr5; \
        ADJCALLSTACKUP 0, 0, implicit-def dead $scc; $sgpr0 = COPY %10; \
        SI_CALL_ISEL %5, 0, csr_amdgpu, implicit $sgpr0; ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc";
    let options = Options {
        llvm: Some(Llvm::V24),
        ..Options::default()
    };
    let text = function("-mcpu=gfx900", lines);
    let mut input = Input::from_bytes("test.mir", text.as_bytes(), &options).unwrap();
    let mut trace = input.drain_and_run(None).unwrap().remove(0);
    assert!(lowerings(&trace).contains("copy-to-call"));
    assert!(!has_wrong_value(&trace));

    let function = &mut trace.function;
    let [right, wrong] =
        ["%10", "%11"].map(|name| crate::analysis::register_named(function, name).unwrap());
    let in_loop: Vec<_> = function.layout[1..]
        .iter()
        .flat_map(|&block| function.insts_of(block))
        .collect();
    for inst in in_loop {
        for operand in &mut function[inst].operands {
            if let Operand::Reg(read) = operand
                && read.reg == right
            {
                read.reg = wrong;
            }
        }
    }
    assert!(has_wrong_value(&trace));
}
