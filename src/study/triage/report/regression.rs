//! Recognises LLVM 22's regression: an `av_*` PHI whose inputs are copied out of AGPRs, into VGPRs.

use super::history::is_version_guessed;
use super::markdown::{code, names};
use super::study::{Run, Study, UNSOUND_RULE};
use super::verdict::{Verdict, Weight};
use crate::analysis::count;
use crate::input::Stage;
use crate::measure::{Loops, bank_moves};
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Arch, Bank, Llvm, Opcode};
use crate::mir::{DefUse, Function, InstId, Reg};

pub const REGRESSED_RULE: &str = "llvm22";
pub const MENDED_RULE: &str = "result-class";

pub struct Regression {
    /// The PHIs' results.
    phis: Vec<String>,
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
    match reg.as_virtual().is_some_and(is_guess) {
        true => None,
        false => function.bank(reg),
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
    pub fn of(study: &Study) -> Option<Regression> {
        if study.function.subtarget.arch != Arch::Amdgpu {
            return None;
        }
        let saves_moves = study.run_of(REGRESSED_RULE)?.moves > study.run_of(MENDED_RULE)?.moves;
        let (phis, is_costly) = match study.after {
            Some(after) => {
                let is_output = study.has_input || study.stage() == Some(Stage::After);
                let has_moves = bank_moves(after, &Loops::of(after)) > 0;
                // A fragment may not show that its PHIs are in a loop.
                let is_costly = after.gaps.lacks_lines || has_moves && saves_moves;
                (afflicted_phis(after, is_output), is_costly)
            }
            None if study.trace().rule.name == REGRESSED_RULE => {
                (afflicted_phis(&study.trace().function, false), saves_moves)
            }
            None => return None,
        };
        (is_costly && !phis.is_empty()).then_some(Regression { phis })
    }

    pub fn verdict(&self, study: &Study) -> Verdict {
        let headline = match study.after {
            Some(_) => "This is LLVM 22's accumulator regression (LLVM issue 169552), fixed in 23.",
            None => {
                "Under LLVM 22 this meets the accumulator regression (LLVM issue 169552), fixed in 23."
            }
        };
        let mut verdict = Verdict::new(Weight::Regression, headline.to_owned());
        verdict.say(format!(
            "In {}, {} copies the inputs of the `av_*` {} {} to VGPRs, so a value in AGPRs leaves them and comes back.",
            study.name(),
            code(study.trace().pass.name),
            if self.phis.len() == 1 { "PHI" } else { "PHIs" },
            names(&self.phis, 3)
        ));
        verdict.say("LLVM 21 and earlier select no such PHI.".to_owned());
        let llvm = study.function.llvm();
        if llvm != Llvm::V22 && !is_version_guessed(study.function) {
            verdict.say(format!("The report points to LLVM {llvm}, so theirs is a snapshot or a fork with 22's rule."));
        }
        verdict.say(under_each_rule(study));
        verdict.say(study.advice_in_brief());
        verdict
    }
}

fn under_each_rule(study: &Study) -> Option<String> {
    let own = study.run_of(REGRESSED_RULE)?;
    let rival = study.run_of(study.trace().pass.rival_rule().name)?;
    let [regressed, mended, unsound] = [REGRESSED_RULE, MENDED_RULE, UNSOUND_RULE].map(code);
    let rival_name = code(rival.trace.rule.name);
    if let Some((ours, mended_code)) = study.compiled.ends_of_regression() {
        return Some(format!(
            "The final loops have {} under 22's rule {regressed}, and {} under 23's {mended}.",
            ours.costs()?,
            mended_code.costs().unwrap_or_else(|| "none".to_owned())
        ));
    }
    if own.moves == 0 {
        return Some(format!(
            "23's rule {mended} would copy them to the PHI's own class, and mirstep's {rival_name} would choose one \
             bank for the accumulator. {unsound} would make no copies, but can miscompile."
        ));
    }
    let moves = |rule| study.run_of(rule).map(|run: &Run| run.moves);
    let extent = match study.function.gaps.lacks_lines {
        true => "On the lines shown",
        false => "After the pass",
    };
    Some(format!(
        "{extent}, 22's rule {regressed} leaves {} in loops, 23's {mended} leaves {}, and mirstep's {rival_name} {}. \
         {unsound} leaves {}, but can miscompile.",
        count(own.moves, "bank move"),
        moves(MENDED_RULE)?,
        rival.moves,
        moves(UNSOUND_RULE)?
    ))
}
