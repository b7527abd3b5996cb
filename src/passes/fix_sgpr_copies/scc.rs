//! Phase 5: SCC is one bit, and the registers that it is copied to and from are lane masks.

use super::{Fixer, SccDirection, SgprFacts};
use crate::mir::target::amdgpu::{op, reg};
use crate::mir::{InstId, Reg, RegOperand};
use crate::passes::record::{Step, operands};

const SCC: Reg = Reg::Physical(reg::SCC);

impl Fixer<'_, '_> {
    pub(super) fn lower_scc_copies(&mut self) -> Step {
        let editor = &*self.editor;
        let touches_scc = |&inst: &InstId| {
            editor[inst].opcode == op::COPY
                && editor[inst].regs().take(2).any(|(_, end)| end.reg == SCC)
        };
        let copies: Vec<_> = editor.insts().filter(touches_scc).collect();
        copies
            .into_iter()
            .try_for_each(|copy| self.lower_scc_copy(copy))
    }

    fn lower_scc_copy(&mut self, copy: InstId) -> Step {
        let result = self.editor.reg_operand(copy, 0)?.reg;
        let source = self.editor.reg_operand(copy, 1)?.reg;
        let (verdict, other) = if source == SCC {
            (SccDirection::FromScc, result)
        } else {
            (SccDirection::ToScc, source)
        };
        self.decide(
            copy,
            SgprFacts::SccCopy { verdict, other },
            |Fixer { editor, .. }| {
                let at = editor.before(copy)?;
                let masks = editor.lane_masks();
                match verdict {
                    SccDirection::FromScc => {
                        let all_or_none = editor.compute(
                            at,
                            editor.subtarget.lane_mask_class(),
                            masks.select,
                            operands![-1, 0],
                        );
                        editor.build(
                            at,
                            op::COPY,
                            operands![RegOperand::write(result), all_or_none],
                        );
                    }
                    // The AND is there for its side effect: SCC says whether any active lane is set.
                    SccDirection::ToScc => {
                        editor.compute(
                            at,
                            masks.any_class,
                            masks.and,
                            operands![source, masks.exec],
                        );
                    }
                }
                editor.erase(copy);
                Ok(())
            },
        )
    }
}
