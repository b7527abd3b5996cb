//! Phase 8: instruction selection sets M0 before every instruction that reads it. Equal writes are merged.

mod paths;

use super::{Fixer, M0Fate, SgprFacts, Skipped};
use crate::mir::target::Trait;
use crate::mir::target::amdgpu::{op, reg};
use crate::mir::{BlockId, Function, Inst, InstId, Operand, Reg};
use crate::passes::record::Step;
use paths::Paths;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const M0: Reg = Reg::Physical(reg::M0);
/// How many instructions a write may be moved up past.
const FARTHEST_RISE: usize = 50;

/// For each write that became needless, the one that does its work.
type Merged = FxHashMap<InstId, InstId>;

impl Fixer<'_, '_> {
    pub(super) fn merge_m0_writes(&mut self) -> Step {
        let editor = &*self.editor;
        let mut writes: Vec<_> = editor
            .insts()
            .filter(|&inst| editor[inst].outputs().any(|(_, def)| def.reg == M0))
            .collect();
        writes.sort();
        let mut by_value = BTreeMap::<u32, Vec<InstId>>::new();
        for &write in &writes {
            if let Some(value) = constant_written(&editor[write]) {
                by_value.entry(value).or_default().push(write);
            }
        }
        if by_value.is_empty() {
            return Ok(());
        } else if editor.settings.is_unoptimised {
            self.editor.note(
                None,
                SgprFacts::Skip {
                    verdict: Skipped::Unoptimised,
                },
            );
            return Ok(());
        }

        let mut paths = Paths::new(editor, &self.dominators);
        let mut merged = Merged::default();
        for (&value, equal) in by_value.iter().filter(|(_, equal)| equal.len() > 1) {
            let mut others = writes.clone();
            others.retain(|write| equal.binary_search(write).is_err());
            paths.forget_obstacle();
            self.pair_off(value, equal, &others, &mut paths, &mut merged)?;
        }

        let all = || {
            by_value.iter().flat_map(|(&value, equal)| {
                equal
                    .iter()
                    .map(move |&write| (i64::from(value as i32), write))
            })
        };
        for (value, write) in all().filter(|(_, write)| merged.contains_key(write)) {
            self.decide(
                write,
                SgprFacts::M0Write {
                    verdict: M0Fate::Merged,
                    value,
                    other: merged.get(&write).copied(),
                },
                |fixer| {
                    fixer.editor.erase(write);
                    fixer.editor.clear_kills(M0);
                    Ok(())
                },
            )?;
        }
        all()
            .filter(|(_, write)| !merged.contains_key(write))
            .try_for_each(|(value, write)| self.raise(value, write))
    }

    /// Compares writes of one value in pairs. `others` are the writes of anything else.
    fn pair_off(
        &mut self,
        value: u32,
        equal: &[InstId],
        others: &[InstId],
        paths: &mut Paths,
        merged: &mut Merged,
    ) -> Step {
        let mut place = 0;
        while let Some(&first) = equal.get(place) {
            place += 1;
            let mut blocked_top = None;
            for &second in &equal[place..] {
                let function: &Function = self.editor;
                if paths.dominates(function, first, second) {
                    if !merged.contains_key(&second)
                        && paths.is_clear(function, first, second, others)
                    {
                        merged.insert(second, first);
                    }
                    continue;
                }
                if paths.dominates(function, second, first) {
                    if !paths.is_clear(function, second, first, others) {
                        continue;
                    }
                } else {
                    // Neither dominates the other, so one write above both has to serve.
                    let Some(top) = paths.common_top(function, &self.dominators, first, second)
                    else {
                        continue;
                    };
                    if blocked_top == Some(top) || !paths.is_clear(function, top, second, others) {
                        continue;
                    }
                    if !paths.is_clear(function, top, first, others) {
                        blocked_top = Some(top);
                        continue;
                    }
                    let facts = SgprFacts::M0Write {
                        verdict: M0Fate::Hoisted,
                        value: (value as i32).into(),
                        other: Some(first),
                    };
                    self.decide(second, facts, |fixer| {
                        fixer.editor.move_inst(second, fixer.editor.before(top)?);
                        Ok(())
                    })?;
                    paths.reorder(self.editor);
                }
                merged.entry(first).or_insert(second);
                // LLVM advances twice here, so the next write never gets its turn to be first.
                place += 1;
                break;
            }
        }
        Ok(())
    }

    /// Moves a write as early in its block as it can go.
    fn raise(&mut self, value: i64, write: InstId) -> Step {
        let editor = &*self.editor;
        let top = editor
            .block_of(write)
            .and_then(|block| first_ordinary(editor, block));
        let mut destination = write;
        let mut obstacle = None;
        for above in editor.preceding(write).take(FARTHEST_RISE) {
            if Some(destination) == top {
                break;
            } else if editor[above].reads(reg::M0)
                || editor[above].writes(reg::M0)
                || is_boundary(&editor[above])
            {
                obstacle = Some(above);
                break;
            }
            destination = above;
        }
        let verdict = if destination == write {
            M0Fate::Stays
        } else {
            M0Fate::Raised
        };
        self.decide(
            write,
            SgprFacts::M0Write {
                verdict,
                value,
                other: obstacle,
            },
            |fixer| {
                fixer
                    .editor
                    .move_inst(write, fixer.editor.before(destination)?);
                Ok(())
            },
        )
    }
}

fn constant_written(inst: &Inst) -> Option<u32> {
    let is_m0_def = |operand: &&Operand| {
        operand
            .as_reg()
            .is_some_and(|def| def.is_def() && def.reg == M0)
    };
    let mut rest = inst.operands.iter().filter(|operand| !is_m0_def(operand));
    match (rest.next(), rest.next()) {
        (Some(&Operand::Imm(value)), None) => Some(value as u32),
        _ => None,
    }
}

fn is_boundary(inst: &Inst) -> bool {
    let bars_everything =
        inst.opcode == op::SCHED_BARRIER && inst.operands.first() == Some(&Operand::Imm(0));
    inst.is(Trait::BOUNDARY) || bars_everything || inst.clobbers(reg::EXEC)
}

/// The first instruction after the block's PHIs and the code that sets up its EXEC mask.
fn first_ordinary(function: &Function, block: BlockId) -> Option<InstId> {
    let sets_up = |inst: &Inst| {
        inst.is(Trait::SPILL)
            || (inst.clobbers(reg::EXEC) && !inst.is(Trait::TERMINATOR) && inst.opcode != op::COPY)
    };
    function
        .insts_of(block)
        .find(|&inst| function[inst].opcode != op::PHI && !sets_up(&function[inst]))
}
