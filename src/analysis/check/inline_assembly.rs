//! `invalid-operand`, for a vector register in a scalar operand of inline assembly.

use super::illegal_copies::is_vector;
use super::{Code, Finding, History, Severity, View};
use crate::mir::{Function, InstId, Operand, Reg};

pub fn check(after: &View, history: Option<&History>) -> Vec<Finding> {
    let finding = |inst: InstId| {
        let (number, given) = vector_in_scalar_operand(after, inst)?;
        let (severity, consequence) = match is_given_to_scalar_instruction(after, inst, number) {
            true => (
                Severity::Error,
                "A scalar instruction reads it, so it will not assemble.",
            ),
            false => (
                Severity::Warning,
                "Whether that matters depends on the assembly.",
            ),
        };
        let is_new = |history: &&History| vector_in_scalar_operand(&history.before, inst).is_none();
        Some(Finding {
            code: Code::InvalidOperand,
            severity,
            message: format!(
                "Operand ${number} of the inline assembly is scalar (\"s\"), but is given {}, which is a vector register. {consequence}",
                after.reg_name(given)
            ),
            inst: Some(inst),
            decision: history
                .filter(is_new)
                .and_then(|history| history.blame.last_editor(inst)),
            witness: None,
        })
    };
    let is_assembly = |&inst: &InstId| after[inst].opcode.name().starts_with("INLINEASM");
    after
        .insts()
        .filter(is_assembly)
        .filter_map(finding)
        .collect()
}

/// Its number in the assembly, and the register. Each follows a description, such as `reguse:SReg_32`.
fn vector_in_scalar_operand(function: &Function, inst: InstId) -> Option<(usize, Reg)> {
    let mut descriptions = 0;
    let mut wants_scalar = false;
    for &operand in function[inst].operands.iter().skip(2) {
        match operand {
            Operand::Reg(given)
                if wants_scalar && !operand.is_implicit() && is_vector(function, given.reg) =>
            {
                return Some((descriptions - 1, given.reg));
            }
            Operand::Other(text) => {
                let text = function.text(text);
                descriptions += usize::from(
                    ["reg", "imm", "mem", "clobber"]
                        .iter()
                        .any(|kind| text.contains(kind)),
                );
                wants_scalar = descriptions > 0
                    && [":SReg_", ":SGPR_"]
                        .iter()
                        .any(|class| text.contains(class));
            }
            _ => {}
        }
    }
    None
}

fn is_given_to_scalar_instruction(function: &Function, inst: InstId, number: usize) -> bool {
    let Some(&text) = function[inst].operands.first() else {
        return false;
    };
    let text = function.operand_text(text).replace("\\09", " ");
    let mut lines = text.trim_start_matches(['&', '"']).split("\\0A");
    lines.any(|line| {
        let code = line.split(';').next().unwrap_or_default().trim();
        let mut words = code.split([' ', ',', '"']);
        code.starts_with("s_") && words.any(|word| word == format!("${number}"))
    })
}
