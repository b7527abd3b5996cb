//! Phase 7: each vector PHI gets inputs of one class. Which class is up to the rule.

use super::phi_rules::Plan;
use super::{AgprTest, Fixer, PhiFate, SgprFacts};
use crate::mir::target::Bank;
use crate::mir::target::amdgpu::op;
use crate::mir::{InstId, Reg, VReg};
use crate::passes::record::{Crash, DecisionId, Editor, Step};
use rustc_hash::FxHashSet;

/// A PHI that is waiting its turn, and the decision that sent it round again, if one did.
struct Waiting {
    phi: InstId,
    cause: Option<DecisionId>,
}

impl Fixer<'_, '_> {
    pub(super) fn settle_phis(&mut self, phis: &[InstId]) -> Step {
        let mut plan = self.rule.plan(self.editor);
        let own_rule = self.rule;
        let mut stack = Vec::new();
        for &phi in phis.iter().rev() {
            stack.push(Waiting { phi, cause: None });
        }
        while let Some(next) = stack.pop() {
            let result = self.editor[next.phi].result().and_then(Reg::as_virtual);
            self.rule = result
                .and_then(|result| plan.rule_for(result))
                .unwrap_or(own_rule);
            self.settle_phi(next, plan.as_mut(), &mut stack)?;
        }
        self.rule = own_rule;
        plan.carry_out_rest(self.editor)
    }

    fn settle_phi(
        &mut self,
        Waiting { phi, cause }: Waiting,
        plan: &mut dyn Plan,
        stack: &mut Vec<Waiting>,
    ) -> Step {
        self.editor.focus_on(phi);
        let result = self.editor.reg_operand(phi, 0)?.reg;
        let result = result.as_virtual().ok_or(Crash::NoClass(result))?;
        let Some(class) = self.editor.class(result) else {
            return Ok(());
        };

        // A rule that has planned this PHI's bank has no use for LLVM's test.
        let test = if plan.covers(result) {
            None
        } else {
            Some(test_for_agpr_uses(self.editor, result))
        };
        let is_made_agpr = matches!(test, Some((AgprTest::MadeAgpr, _)));
        let verdict = if is_made_agpr {
            PhiFate::Legalized
        } else if !class.has_vectors() {
            PhiFate::Scalar
        } else if self.rule.legalizes(class) {
            PhiFate::Legalized
        } else {
            PhiFate::LeftAlone
        };

        let needs_no_agprs = plan.needs_no_agprs();
        let facts = SgprFacts::Phi {
            verdict,
            result,
            class,
            needs_no_agprs,
        };
        self.decide_because(cause, phi, facts, |fixer| {
            match test {
                None => plan.carry_out_for(fixer.editor, result)?,
                Some((verdict, refused_by)) => {
                    let facts = SgprFacts::AgprUses {
                        verdict,
                        result,
                        refused_by,
                    };
                    fixer.decide(phi, facts, |fixer| {
                        if is_made_agpr {
                            fixer.make_agpr(phi, result, stack)?;
                        }
                        Ok(())
                    })?;
                }
            }
            if verdict == PhiFate::Legalized {
                fixer.legalize(phi)?;
            }
            Ok(())
        })
    }

    /// The PHIs that feed this one may pass the test now, so they are next.
    fn make_agpr(&mut self, phi: InstId, result: VReg, stack: &mut Vec<Waiting>) -> Step {
        let editor = &mut *self.editor;
        let in_agprs = editor.equivalent(editor.virtual_class(result)?, Bank::Agpr)?;
        editor.set_class(result, in_agprs);
        for feeder in feeding_phis(editor, phi) {
            stack.push(Waiting {
                phi: feeder,
                cause: editor.open_decision(),
            });
        }
        Ok(())
    }
}

fn feeding_phis(editor: &Editor, phi: InstId) -> Vec<InstId> {
    let mut seen = FxHashSet::default();
    let defs = editor[phi]
        .phi_inputs()
        .filter_map(|(_, input, _)| editor.def(input.reg));
    defs.filter(|&def| editor[def].opcode == op::PHI && seen.insert(def))
        .collect()
}

/// Follows the PHI through copies and REG_SEQUENCEs. Every use must read an AGPR, or be a copy to one.
fn test_for_agpr_uses(editor: &Editor, result: VReg) -> (AgprTest, Option<InstId>) {
    if editor.is_in(result, Bank::Agpr) {
        return (AgprTest::AlreadyAgpr, None);
    }
    let mut verdict = AgprTest::Unused;
    let mut followed = FxHashSet::default();
    let mut pending = vec![Reg::from(result)];
    while let Some(value) = pending.pop() {
        for mention in editor.mentions(value) {
            let user = &editor[mention.inst];
            if user
                .reg(mention.index())
                .is_none_or(|operand| operand.is_def())
            {
                continue;
            }
            let is_copy_to_agpr = user.opcode == op::COPY
                && user
                    .result()
                    .is_some_and(|copy| editor.is_in(copy, Bank::Agpr));
            if !is_copy_to_agpr && !editor.is_in(value, Bank::Agpr) {
                return (AgprTest::Refused, Some(mention.inst));
            }
            verdict = AgprTest::MadeAgpr;
            if matches!(user.opcode, op::COPY | op::REG_SEQUENCE) && followed.insert(mention.inst) {
                pending.extend(user.result());
            }
        }
    }
    (verdict, None)
}
