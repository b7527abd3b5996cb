//! LLVM 23 and 24: inputs are copied to the PHI's own class, which leaves the bank to the register allocator.

use super::{InputClass, PhiRule};
use crate::mir::InstId;
use crate::passes::fix_sgpr_copies::Behaviour;
use crate::passes::record::{Editor, Step};
use crate::passes::{Rule, fix_sgpr_copies};

pub const RULE: Rule = Rule {
    name: "result-class",
    summary: "LLVM 23 and 24: copies each input to the PHI's own class",
    is_sound: true,
    run: |editor| fix_sgpr_copies::run(editor, &ResultClass),
};

pub struct ResultClass;

impl PhiRule for ResultClass {
    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass> {
        let own = editor.virtual_class(editor.reg_operand(phi, 0)?.reg)?;
        if editor.does(Behaviour::ResultClassCopiesWhole) {
            Ok(InputClass::OfWholeRegister(own))
        } else {
            Ok(InputClass::OfBitsRead(own))
        }
    }
}
