//! Phase 7: each vector PHI gets inputs of one class. Which class is up to the rule.

use super::{AgprTest, Fixer, PhiFate, SgprFacts};
use crate::mir::target::Bank;
use crate::mir::target::amdgpu::op;
use crate::mir::{InstId, Reg, VReg};
use crate::passes::record::{Crash, Editor, Step};
use rustc_hash::FxHashSet;

impl Fixer<'_, '_> {
    pub(super) fn settle_phis(&mut self, phis: &[InstId]) -> Step {
        let mut plan = self.rule.plan(self.editor);
        self.rule = plan.successor().unwrap_or(self.rule);
        let mut pending: Vec<_> = phis.iter().rev().map(|&phi| (phi, None)).collect();
        while let Some((phi, cause)) = pending.pop() {
            self.editor.focus_on(phi);
            let result = self.editor.reg_operand(phi, 0)?.reg;
            let result = result.as_virtual().ok_or(Crash::NoClass(result))?;
            let Some(class) = self.editor.class(result) else {
                continue;
            };
            let is_planned = plan.covers(result);
            let test = (!is_planned).then(|| test_for_agpr_uses(self.editor, result));
            let is_made_agpr = matches!(test, Some((AgprTest::MadeAgpr, _)));
            let verdict = match class.has_vectors() {
                _ if is_made_agpr => PhiFate::Legalized,
                true if self.rule.legalizes(class) => PhiFate::Legalized,
                true => PhiFate::LeftAlone,
                false => PhiFate::Scalar,
            };

            self.decide_because(
                cause,
                phi,
                SgprFacts::Phi {
                    verdict,
                    result,
                    class,
                    needs_no_agprs: plan.needs_no_agprs(),
                },
                |fixer| {
                    match test {
                        None => plan.carry_out_for(fixer.editor, result)?,
                        Some((verdict, refused_by)) => {
                            fixer.decide(
                                phi,
                                SgprFacts::AgprUses {
                                    verdict,
                                    result,
                                    refused_by,
                                },
                                |fixer| {
                                    if is_made_agpr {
                                        let editor = &mut *fixer.editor;
                                        editor.set_class(
                                            result,
                                            editor.equivalent(class, Bank::Agpr)?,
                                        );
                                        // The PHIs that feed this one may pass the test now, so they are next.
                                        pending.extend(
                                            feeding_phis(editor, phi)
                                                .into_iter()
                                                .map(|feeder| (feeder, editor.open_decision())),
                                        );
                                    }
                                    Ok(())
                                },
                            )?
                        }
                    }
                    if verdict == PhiFate::Legalized {
                        fixer.legalize(phi)
                    } else {
                        Ok(())
                    }
                },
            )?;
        }
        plan.carry_out_rest(self.editor)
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
