//! Recognises LLVM 22's regression: an `av_*` PHI whose inputs are copied out of AGPRs, into VGPRs.

use super::subject::Subject;
use crate::input::Stage;
use crate::measure::{Loops, bank_moves};
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Arch, Bank, Opcode};
use crate::mir::{DefUse, Function, InstId, Reg};

pub const REGRESSED_RULE: &str = "llvm22";
pub const MENDED_RULE: &str = "result-class";

pub struct Regression {
    /// The PHIs' results.
    pub phis: Vec<String>,
}

pub fn has_av_phi(function: &Function) -> bool {
    function.insts().any(|inst| is_av_phi(function, inst))
}

fn is_av_phi(function: &Function, inst: InstId) -> bool {
    let bank = function[inst]
        .result()
        .and_then(|result| shown_bank(function, result));
    function[inst].opcode == Opcode::PHI && bank == Some(Bank::Either)
}

fn shown_bank(function: &Function, reg: Reg) -> Option<Bank> {
    let is_guess = |reg| function.gaps.guessed_classes.contains(&reg);
    if reg.as_virtual().is_some_and(is_guess) {
        None
    } else {
        function.bank(reg)
    }
}

/// `is_output` says that the MIR is known to be from after the pass, so that a copy need not bear the pass's mark.
pub fn afflicted_phis(function: &Function, is_output: bool) -> Vec<String> {
    let lists = DefUse::of(function);
    let is_detour = |input: Reg| {
        let is_shown = |&reg: &_| !function.gaps.undefined.contains(&reg);
        let def = input
            .as_virtual()
            .filter(is_shown)
            .and_then(|reg| lists.def(reg));
        // Instruction selection gives a PHI's inputs the PHI's own class, so the class alone tells.
        let Some(copy) = def.map(|def| &function[def]) else {
            return true;
        };
        let source = copy
            .reg(1)
            .and_then(|source| shown_bank(function, source.reg));
        // A scalar input needs its copy under every sound rule, and one in a VGPR loses nothing by it.
        copy.opcode == Opcode::COPY
            && (is_output || copy.reads(reg::EXEC))
            && !matches!(source, Some(Bank::Sgpr | Bank::Vgpr))
    };
    let mut phis = Vec::new();
    for phi in function.insts().filter(|&inst| is_av_phi(function, inst)) {
        let mut inputs = function[phi].phi_inputs().map(|(_, input, _)| input.reg);
        if inputs.any(|input| shown_bank(function, input) == Some(Bank::Vgpr) && is_detour(input)) {
            phis.extend(
                function[phi]
                    .result()
                    .map(|result| function.reg_name(result)),
            );
        }
    }
    phis
}

impl Regression {
    pub fn of(subject: &Subject) -> Option<Regression> {
        if subject.function.subtarget.arch != Arch::Amdgpu {
            return None;
        }
        let saves_moves =
            subject.run_of(REGRESSED_RULE)?.moves > subject.run_of(MENDED_RULE)?.moves;
        let (phis, is_costly) = match subject.after {
            Some(after) => {
                let is_output = subject.has_input || subject.stage() == Some(Stage::After);
                let has_moves = bank_moves(after, &Loops::of(after)) > 0;
                // A fragment may not show that its PHIs are in a loop.
                let is_costly = after.gaps.lacks_lines || has_moves && saves_moves;
                (afflicted_phis(after, is_output), is_costly)
            }
            None if subject.trace().rule.name == REGRESSED_RULE => (
                afflicted_phis(&subject.trace().function, false),
                saves_moves,
            ),
            None => return None,
        };
        (is_costly && !phis.is_empty()).then_some(Regression { phis })
    }
}
