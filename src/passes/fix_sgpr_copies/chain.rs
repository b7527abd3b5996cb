//! The chain of a VGPR-to-SGPR copy: the scalar instructions that depend on it, which must all move if it does.

use super::classes::Direction;
use super::{Behaviour, Collected, Fixer, SgprFacts};
use crate::mir::target::amdgpu::{op, reg};
use crate::mir::target::{Bank, Trait};
use crate::mir::{InstId, Reg, RegFlags, RegOperand};
use crate::passes::Role;
use crate::passes::record::{DecisionId, Editor, Step};
use rustc_hash::FxHashSet;

pub struct Chain {
    pub copy: InstId,
    /// What it read when it was collected. A special case may remove it before it is scored.
    pub source: RegOperand,
    pub members: Vec<InstId>,
    /// Where a value of the chain goes back to a VGPR.
    pub copies_back: Vec<InstId>,
    pub collected_by: Option<DecisionId>,
}

#[derive(Default)]
pub struct Chains {
    pub all: Vec<Chain>,
    /// For each instruction, the chains that reach it, as places in `all`.
    pub reaching: Vec<Vec<u32>>,
    collected: FxHashSet<InstId>,
    /// For each instruction, one more than the last chain that met it, and than the last that counted it.
    marks: Vec<[u32; 2]>,
}

const MET: usize = 0;
const COUNTED: usize = 1;

impl Chains {
    /// True the first time for the chain being collected.
    fn mark(&mut self, inst: InstId, how: usize) -> bool {
        let stamp = self.all.len() as u32 + 1;
        std::mem::replace(&mut self.marks[inst.index()][how], stamp) != stamp
    }
}

impl Fixer<'_, '_> {
    pub(super) fn collect_chain(&mut self, copy: InstId, chains: &mut Chains) -> Step {
        // A copy made for a PHI is met again when the scan reaches its block.
        let is_new =
            chains.collected.insert(copy) || !self.editor.does(Behaviour::CollectsCopiesOnce);
        let verdict = if is_new {
            Collected::Collected
        } else {
            Collected::AlreadyCollected
        };
        let result = self.editor.reg_operand(copy, 0)?.reg;
        let source = self.editor.reg_operand(copy, 1)?.reg;
        self.decide(
            copy,
            SgprFacts::Chain {
                verdict,
                source,
                result,
            },
            |fixer| {
                if is_new {
                    fixer.follow_users(copy, chains)
                } else {
                    Ok(())
                }
            },
        )
    }

    fn follow_users(&mut self, copy: InstId, chains: &mut Chains) -> Step {
        chains.marks.resize(self.editor.inst_capacity(), [0; 2]);
        chains
            .reaching
            .resize(self.editor.inst_capacity(), Vec::new());
        let mut chain = Chain {
            copy,
            source: self.editor.reg_operand(copy, 1)?,
            members: Vec::new(),
            copies_back: Vec::new(),
            collected_by: self.editor.open_decision(),
        };
        let mut pending = vec![copy];
        while let Some(inst) = pending.pop() {
            if !chains.mark(inst, MET) {
                continue;
            }
            if self.returns_to_vgprs(inst)? {
                chain.copies_back.push(inst);
                continue;
            }
            chains.reaching[inst.index()].push(chains.all.len() as u32);
            let first_user = pending.len();
            push_scalar_users(self.editor, inst, &mut pending);
            // Copies, PHIs and REG_SEQUENCEs are followed, but cost nothing and so do not count.
            let counts =
                |&user: &InstId| self.editor[user].is(Trait::SALU) && chains.mark(user, COUNTED);
            chain
                .members
                .extend(pending[first_user..].iter().copied().filter(counts));
        }
        if let Some(decision) = chain.collected_by {
            self.editor
                .give_evidence(decision, Role::Chain, chain.members.iter().copied());
            self.editor
                .give_evidence(decision, Role::CopyBack, chain.copies_back.iter().copied());
        }
        chain.members.shrink_to_fit();
        chains.all.push(chain);
        Ok(())
    }

    fn returns_to_vgprs(&mut self, inst: InstId) -> Step<bool> {
        let opcode = self.editor[inst].opcode;
        if !matches!(opcode, op::COPY | op::REG_SEQUENCE) {
            return Ok(false);
        }
        let writes_vgpr = self
            .editor
            .is_in(self.editor.reg_operand(inst, 0)?.reg, Bank::Vgpr);
        if opcode == op::REG_SEQUENCE {
            return Ok(writes_vgpr);
        }
        let leaves_sgprs = if self.editor.does(Behaviour::CountsAllCopiesBack) {
            self.editor.direction(inst) == Direction::ScalarToVector
        } else {
            writes_vgpr
        };
        Ok(leaves_sgprs && !self.make_copy_scalar(inst)?)
    }
}

fn push_scalar_users(editor: &Editor, id: InstId, users: &mut Vec<InstId>) {
    let inst = &editor[id];
    let sets_scc = (inst.is(Trait::SALU) && inst.is(Trait::COMPARE))
        || (inst.opcode == op::COPY && inst.result() == Some(Reg::Physical(reg::SCC)));
    if sets_scc {
        let until_next_write = editor
            .following(id)
            .take_while(|&later| !editor[later].writes(reg::SCC));
        users.extend(until_next_write.filter(|&later| editor[later].reads(reg::SCC)));
        return;
    }
    let Some(result) = inst.result() else { return };
    if !editor.is_in(result, Bank::Sgpr) || inst.is(Trait::VALU) {
        return;
    }
    match result {
        Reg::Virtual(result) => {
            users.extend(editor.lists().uses(result).map(|mention| mention.inst))
        }
        Reg::Physical(_) if editor.does(Behaviour::ChainsEndAtPhysicals) => {}
        // Every read in the function counts, whichever write it sees.
        Reg::Physical(written) => {
            for user in editor.insts() {
                let mut inputs = editor[user].inputs();
                if inputs.any(|(_, input)| register_read(editor, input) == written.into()) {
                    users.push(user);
                }
            }
        }
    }
}

/// In wave32 an implicit `$vcc` is how MIR spells `$vcc_lo`.
fn register_read(editor: &Editor, input: RegOperand) -> Reg {
    let is_implicit_vcc = input.reg == reg::VCC.into() && input.has(RegFlags::IMPLICIT);
    if is_implicit_vcc && editor.subtarget.wave_size == 32 {
        reg::VCC_LO.into()
    } else {
        input.reg
    }
}
