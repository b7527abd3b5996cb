//! Turns a function into one that llc loads, and that reads as a test does.

use crate::analysis::check::Code;
use crate::analysis::check::check_after_only;
use crate::input::standalone;
use crate::mir::target::{Arch, Opcode, PhysReg};
use crate::mir::{Function, Inst, InstId, Position, RegName, RegOperand, VReg};

const KEPT_PROPERTIES: [&str; 5] = [
    "legalized",
    "regBankSelected",
    "selected",
    "failedISel",
    "tracksRegLiveness",
];

/// Defines a register as having no particular value.
pub fn insert_undefined(function: &mut Function, reg: VReg, at: Position) {
    let is_generic = function.class(reg).is_none() && !function[reg].value_type.is_empty();
    let generic = Opcode::named(function.subtarget.arch, "G_IMPLICIT_DEF").filter(|_| is_generic);
    let inst = function.add_inst(Inst::new(
        generic.unwrap_or(Opcode::IMPLICIT_DEF),
        function.llvm(),
        vec![RegOperand::write(reg).into()],
    ));
    function.link(inst, at);
}

/// Gives a fragment a definition for each register that lacks one, or whose own is cut beyond repair.
pub fn define_missing(function: &mut Function) {
    let is_wrecked =
        |&inst: &InstId| function.gaps.cut.contains(&inst) && function[inst].is_unknown();
    let wrecked: Vec<_> = function.insts().filter(is_wrecked).collect();
    if !wrecked.is_empty() {
        *function = super::shrink::without(function, &wrecked);
    }
    let Some(&block) = function.layout.first() else {
        return;
    };
    let before = function
        .insts_of(block)
        .find(|&inst| !function[inst].opcode.is_phi());
    let mut undefined: Vec<_> = function.gaps.undefined.drain().collect();
    undefined.sort();
    for reg in undefined {
        insert_undefined(function, reg, Position { block, before });
    }
}

/// Numbers blocks and registers as llc will. On request, drops the ties to the IR and the keys that no pass reads.
pub fn tidy(function: &mut Function, detaches: bool) {
    for (number, block) in (0..).zip(function.layout.clone()) {
        function[block].number = number;
    }
    let mut free = function.first_free_number()..;
    for info in &mut function.vregs {
        info.is_listed &= !detaches;
        if let RegName::Word(_) = info.name {
            info.name = RegName::Number(free.next().unwrap_or_default());
        }
    }
    if !detaches {
        return;
    }
    let mut properties: Vec<_> = KEPT_PROPERTIES
        .into_iter()
        .filter(|key| function.has_property(key))
        .collect();
    let is_invalid = || {
        check_after_only(function)
            .iter()
            .any(|finding| finding.code == Code::InvalidOperand)
    };
    // Instruction selection leaves these for a later step to replace.
    let is_placeholder =
        |reg: PhysReg| matches!(reg.name(), "private_rsrc_reg" | "sp_reg" | "fp_reg");
    let has_placeholder = || {
        function
            .insts()
            .flat_map(|inst| function[inst].inputs())
            .any(|(_, input)| input.reg.as_physical().is_some_and(is_placeholder))
    };
    let needs_exemption = function.subtarget.arch == Arch::Amdgpu
        && (function.gaps.lacks_lines || has_placeholder() || is_invalid());
    properties.retain(|&key| key != "failedISel" || !needs_exemption);
    standalone::detach(function, false);
    function.header = standalone::header(function, &properties, function.header[1].clone().lines());
    if needs_exemption {
        function.header[0]
            .push_str("# The verifier would refuse this input. The next key turns it off, and the pass ignores it.\n");
        function.header[0].push_str("failedISel: true\n");
    }
}
