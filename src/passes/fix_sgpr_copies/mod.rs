//! `si-fix-sgpr-copies`.
//!
//! Instruction selection leaves copies from VGPRs, which hold a value for each lane, to SGPRs, which
//! hold one for the whole wave. No instruction does that. For each such copy the pass either reads the
//! first lane, or moves the scalar code behind the copy to the vector unit. Then it tidies up.
//! `run` lists the phases, and each has a file.

mod behaviour;
mod chain;
mod classes;
mod facts;
mod fold;
mod legalize;
mod limit;
mod m0;
mod move_to_valu;
mod phi_rules;
mod phis;
mod readfirstlane;
mod scalar_copies;
mod scan;
mod scc;
mod score;
mod special_copies;
mod writelane;

pub use behaviour::{Behaviour, Behaviours};
pub use facts::*;
pub use limit::{LONGEST_CHAINS, has_too_long_chains};

use super::Pass;
use super::record::{DecisionId, Editor, Step};
use crate::mir::target::Arch;
use crate::mir::{Cfg, Dominators, InstId};
use phi_rules::PhiRule;

const SCAN: &str = "scan";
const SCORE: &str = "score";
const MOVE_TO_VALU: &str = "move-to-valu";
const READFIRSTLANE: &str = "readfirstlane";
const SCC: &str = "scc";
const FOLD: &str = "fold";
const PHIS: &str = "phis";
const M0: &str = "m0";

pub static PASS: Pass = Pass {
    name: "si-fix-sgpr-copies",
    arch: Arch::Amdgpu,
    phases: &[
        SCAN,
        SCORE,
        MOVE_TO_VALU,
        READFIRSTLANE,
        SCC,
        FOLD,
        PHIS,
        M0,
    ],
    rules: &phi_rules::RULES,
    rule_of: phi_rules::name_in,
};

/// What every phase works with.
struct Fixer<'e, 'a> {
    editor: &'e mut Editor<'a>,
    rule: &'e dyn PhiRule,
    /// Built once and patched when a block is split, as LLVM does.
    dominators: Dominators,
    to_move: move_to_valu::Worklist,
}

fn run(editor: &mut Editor, rule: &dyn PhiRule) -> Step {
    if editor.has_property("selected") {
        editor.note(
            None,
            SgprFacts::Skip {
                verdict: Skipped::GlobalIsel,
            },
        );
        return Ok(());
    }
    let dominators = Dominators::of(editor, &Cfg::of(editor));
    let mut fixer = Fixer {
        editor,
        rule,
        dominators,
        to_move: Default::default(),
    };

    let found = fixer.scan()?;

    fixer.editor.begin_phase(SCORE);
    let lane_reads = fixer.score(found.chains)?;

    fixer.editor.begin_phase(MOVE_TO_VALU);
    fixer.move_queued_to_valu()?;

    fixer.editor.begin_phase(READFIRSTLANE);
    for (copy, score) in lane_reads {
        fixer.read_first_lane(copy, score)?;
    }

    fixer.editor.begin_phase(SCC);
    fixer.lower_scc_copies()?;

    fixer.editor.begin_phase(FOLD);
    for copy in found.copies_to_vgprs {
        fixer.retry_scalar_copy(copy)?;
    }
    for sequence in found.sequences {
        fixer.fold_copy_into_sequence(sequence)?;
    }

    fixer.editor.begin_phase(PHIS);
    fixer.settle_phis(&found.phis)?;
    for &wmma in found.scaled_wmmas.iter().rev() {
        fixer.legalize(wmma)?;
    }

    fixer.editor.begin_phase(M0);
    fixer.merge_m0_writes()
}

impl Fixer<'_, '_> {
    /// Makes a decision, and carries it out.
    fn decide<T>(
        &mut self,
        subject: InstId,
        facts: SgprFacts,
        act: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        self.decide_because(None, subject, facts, act)
    }

    fn decide_because<T>(
        &mut self,
        cause: Option<DecisionId>,
        subject: InstId,
        facts: SgprFacts,
        act: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        let decision = self.editor.open(Some(subject), facts);
        self.editor.set_cause(decision, cause);
        let outcome = act(self)?;
        self.editor.close();
        Ok(outcome)
    }
}
