//! LLVM 22.1: inputs go to VGPRs unless the PHI is already in AGPRs, even if it could be in either bank.

use super::{InputClass, PhiRule};
use crate::mir::InstId;
use crate::mir::target::Bank;
use crate::mir::target::amdgpu::class;
use crate::passes::record::{Editor, Step};
use crate::passes::{Rule, fix_sgpr_copies};

pub const RULE: Rule = Rule {
    name: "llvm22",
    summary: "LLVM 22.1: copies the inputs of every av_* PHI to VGPRs",
    is_sound: true,
    run: |editor| fix_sgpr_copies::run(editor, &Llvm22),
};

pub struct Llvm22;

impl PhiRule for Llvm22 {
    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass> {
        let own = editor.virtual_class(editor.reg_operand(phi, 0)?.reg)?;
        let inputs = || {
            editor[phi]
                .phi_inputs()
                .filter_map(|(_, input, _)| editor.virtual_class(input.reg).ok())
        };
        // The width comes from the last vector input, or else from the last scalar one.
        let model = match inputs().filter(|class| class.has_vectors()).last() {
            Some(vector) => vector,
            None if own == class::VREG_1 => own,
            None => inputs().last().unwrap_or(own),
        };
        let bank = if own.is(Bank::Agpr) {
            Bank::Agpr
        } else {
            Bank::Vgpr
        };
        Ok(InputClass::OfWholeRegister(editor.equivalent(model, bank)?))
    }
}
