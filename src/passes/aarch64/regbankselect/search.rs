//! LLVM's search for a sign that a value is floating point. It looks through PHIs, but only so far.

use super::mapping::{is_hint, is_wide_lane_sum, usual_banks};
use super::value_type::ValueType;
use crate::mir::target::aarch64::op;
use crate::mir::target::{Bank, Leaning};
use crate::mir::{InstId, Reg};
use crate::passes::record::Editor;
use rustc_hash::FxHashSet;

/// The search looks past this many PHIs in a row.
const MOST_PHIS: u32 = 3;

#[derive(Default)]
pub struct Search {
    /// Each instruction that it looked at, once.
    pub seen: Vec<InstId>,
    /// The first PHI that was too deep to look past.
    pub stopped_at: Option<InstId>,
    is_seen: FxHashSet<InstId>,
    /// The PHIs already expanded, each with its depth and direction. Webs of PHIs would otherwise take ages.
    expanded: FxHashSet<(InstId, u32, bool)>,
}

/// Each question is answered with the instruction that settles it.
impl Search {
    pub fn see(&mut self, inst: InstId) {
        if self.is_seen.insert(inst) {
            self.seen.push(inst);
        }
    }

    /// Whether the instruction takes its inputs in FPRs.
    pub fn reads_fp(&mut self, editor: &Editor, inst: InstId) -> Option<InstId> {
        self.leans(editor, inst, Leaning::READS_FPR, 0)
    }

    /// Whether the value is made in an FPR.
    pub fn made_as_fp(&mut self, editor: &Editor, value: impl Into<Reg>) -> Option<InstId> {
        self.leans(editor, editor.def(value.into())?, Leaning::WRITES_FPR, 0)
    }

    /// Whether a user needs an FPR, or at least does as well with one because its own result is there.
    pub fn welcomes_fp(&mut self, editor: &Editor, user: InstId) -> Option<InstId> {
        let bits_at = |index| Some(ValueType::of(editor, editor[user].reg(index)?.reg)?.bits());
        self.reads_fp(editor, user)
            .or_else(|| match editor[user].opcode {
                op::G_SITOFP | op::G_UITOFP => (bits_at(0) == bits_at(1)).then_some(user),
                _ => self.leans(editor, user, Leaning::WRITES_FPR, 0),
            })
    }

    /// Whether anything behind this PHI reads floating point.
    pub fn fp_use_behind(&mut self, editor: &Editor, phi: InstId, depth: u32) -> Option<InstId> {
        self.see(phi);
        if !editor[phi].opcode.is_phi() || !self.may_expand(phi, depth, true) {
            return None;
        }
        users(editor, phi).find_map(|user| {
            self.leans(editor, user, Leaning::READS_FPR, depth + 1)
                .or_else(|| self.fp_use_behind(editor, user, depth + 1))
        })
    }

    /// The first user, looking through PHIs, that is not floating point. A PHI too deep to look past is one.
    pub fn other_use(&mut self, editor: &Editor, def: InstId, depth: u32) -> Option<InstId> {
        users(editor, def).find_map(|user| {
            if !editor[user].opcode.is_phi() {
                return self.welcomes_fp(editor, user).is_none().then_some(user);
            } else if self.is_seen.contains(&user) {
                return None;
            }
            self.see(user);
            if self.may_expand(user, depth, true) {
                self.other_use(editor, user, depth + 1)
            } else {
                Some(user)
            }
        })
    }

    fn leans(
        &mut self,
        editor: &Editor,
        inst: InstId,
        leaning: Leaning,
        depth: u32,
    ) -> Option<InstId> {
        self.see(inst);
        let opcode = editor[inst].opcode;
        if opcode != op::COPY && !opcode.is_phi() && !is_hint(opcode) {
            return (usual_banks(editor, inst).has(leaning) || is_wide_lane_sum(editor, inst))
                .then_some(inst);
        }
        // What only passes a value on has no leaning of its own. Its bank tells, or else a PHI's inputs do.
        match editor.bank(editor[inst].result()?) {
            Some(Bank::Fpr) => Some(inst),
            None if opcode.is_phi() && self.may_expand(inst, depth, false) => {
                let mut sources = editor[inst]
                    .phi_inputs()
                    .filter_map(|(_, input, _)| editor.def(input.reg));
                sources
                    .find_map(|source| self.leans(editor, source, Leaning::WRITES_FPR, depth + 1))
            }
            _ => None,
        }
    }

    fn may_expand(&mut self, phi: InstId, depth: u32, is_towards_users: bool) -> bool {
        if depth >= MOST_PHIS
            && is_towards_users
            && !(0..MOST_PHIS).any(|at| self.expanded.contains(&(phi, at, true)))
        {
            self.stopped_at.get_or_insert(phi);
        }
        depth < MOST_PHIS && self.expanded.insert((phi, depth, is_towards_users))
    }
}

/// The instructions that read the first result of this one.
pub fn users<'e>(editor: &'e Editor, def: InstId) -> impl Iterator<Item = InstId> + 'e {
    let result = editor[def].result().and_then(Reg::as_virtual);
    result
        .into_iter()
        .flat_map(|result| editor.lists().real_uses(editor, result))
        .map(|mention| mention.inst)
}
