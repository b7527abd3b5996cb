//! `aarch64-post-select-optimize`.
//!
//! GlobalISel selects one instruction at a time, so it leaves flags that nobody reads and copies that do nothing.
//! This pass takes each block in turn: backwards for the flags, then forwards for the copies.

mod class_copies;
pub mod facts;
mod flags;
mod lane_fold;

use super::{Abandoned, is_abandoned};
use crate::mir::target::{Arch, Opcode};
use crate::passes::record::{Editor, Step};
use crate::passes::{Pass, Rule};
use facts::SelectedFacts;
use lane_fold::FoldRule;

pub static PASS: Pass = Pass {
    name: "aarch64-post-select-optimize",
    arch: Arch::AArch64,
    phases: &["tidy"],
    rule_of: |_| "llvm22",
    rules: &[
        Rule {
            name: "llvm22",
            summary: "Folds a lane DUP and its copy into UMOV, unless the value is copied back to an FPR",
            is_sound: true,
            run: |editor| run(editor, FoldRule::UnlessCopiedOn),
        },
        Rule {
            name: "never-fold",
            summary: "Keeps every lane DUP and its copy",
            is_sound: true,
            run: |editor| run(editor, FoldRule::Never),
        },
        Rule {
            name: "always-fold",
            summary: "Folds a lane DUP and its copy into UMOV, whatever uses the value",
            is_sound: true,
            run: |editor| run(editor, FoldRule::Always),
        },
    ],
};

fn run(editor: &mut Editor, rule: FoldRule) -> Step {
    if is_abandoned(editor) {
        editor.note(
            None,
            SelectedFacts::Skip {
                verdict: Abandoned::FailedIsel,
            },
        );
        return Ok(());
    }
    for block in editor.layout.clone() {
        flags::drop_dead_flags(editor, block)?;
        let copies: Vec<_> = editor
            .insts_of(block)
            .filter(|&inst| editor[inst].opcode == Opcode::COPY)
            .collect();
        for copy in copies {
            editor.focus_on(copy);
            if !lane_fold::consider(editor, copy, rule)? {
                class_copies::consider(editor, copy)?;
            }
        }
    }
    Ok(())
}
