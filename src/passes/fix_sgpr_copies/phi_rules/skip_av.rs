//! LLVM 19 to 21: a PHI that may be in either bank is left alone.
//!
//! Those versions never select such a PHI, so there the rule does no harm. On the MIR of later ones it keeps
//! accumulators in AGPRs, but also skips the copy of an SGPR input. The move then lands after the loop, and lanes that
//! left the loop early see a later value.

use super::llvm22::Llvm22;
use super::{InputClass, PhiRule};
use crate::mir::InstId;
use crate::mir::target::{Bank, Class};
use crate::passes::record::{Editor, Step};
use crate::passes::{Rule, fix_sgpr_copies};

pub const RULE: Rule = Rule {
    name: "skip-av",
    summary: "LLVM 19 to 21: leaves av_* PHIs alone, which can miscompile the MIR of later versions",
    is_sound: false,
    run: |editor| fix_sgpr_copies::run(editor, &SkipAv),
};

struct SkipAv;

impl PhiRule for SkipAv {
    fn legalizes(&self, class: Class) -> bool {
        !class.is(Bank::Either)
    }

    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass> {
        Llvm22.input_class(editor, phi)
    }
}
