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
        Some(stated) => stated == "true",
        None => !function.insts().any(|inst| function[inst].is(Trait::PRE_ISEL)),
    }
}

fn is_abandoned(function: &Function) -> bool {
    function.property("failedISel") == Some("true")
}
