//! AArch64's two banks: GPRs for integers and addresses, FPRs for floating point and vectors.
//!
//! A copy between them is a real and slowish instruction. Two GlobalISel passes decide where such copies go:
//! `regbankselect` before instruction selection, and `aarch64-post-select-optimize` after it.

mod post_select;
mod regbankselect;

pub use post_select::{PASS as POST_SELECT, facts::*};
pub use regbankselect::{PASS as REGBANKSELECT, facts::*};

use super::record::verdicts;
use crate::mir::Function;
use crate::mir::target::Trait;

verdicts! {
    /// GlobalISel gave the function up earlier, so its passes leave it alone.
    Abandoned { FailedIsel }
}

/// Whether instruction selection is behind it. A paste may have no properties, and then its opcodes tell.
pub(super) fn is_selected(function: &Function) -> bool {
    match function.property("selected") {
        Some(_) => function.has_property("selected"),
        None if function.has_property("legalized") => false,
        None => !function
            .insts()
            .any(|inst| function[inst].is(Trait::PRE_ISEL)),
    }
}

fn is_abandoned(function: &Function) -> bool {
    function.has_property("failedISel")
}

#[cfg(test)]
mod tests {
    use crate::testing::trace;

    #[test]
    fn properties_choose_the_pass_and_opcodes_stand_in_for_them() {
        let pass = |properties: &str, line: &str| {
            let text = format!(
                "# RUN: llc -mtriple=aarch64\n---\nname: f\n{properties}body: |\n  bb.0:\n    {line}\n"
            );
            trace(&text, "llvm22").pass.name
        };
        assert_eq!(
            pass("legalized: true\n", "%0:_(s32) = COPY $w0"),
            "regbankselect"
        );
        assert_eq!(
            pass("legalized: true\nselected: true\n", "RET_ReallyLR"),
            "aarch64-post-select-optimize"
        );
        assert_eq!(pass("", "%0:_(s32) = G_IMPLICIT_DEF"), "regbankselect");
        assert_eq!(
            pass("", "%0:gpr32 = MOVi32imm 1"),
            "aarch64-post-select-optimize"
        );
    }
}
