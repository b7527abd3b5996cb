//! The record of one run: the function afterwards, every edit, and the decisions that own them.

use super::{Edit, Facts, Kind, Role};
use crate::mir::{Function, InstId, VReg, arena_id};
use crate::passes::{Pass, Rule};
use std::ops::Range;

arena_id!(
    /// A decision's place in its trace. Sub-steps come straight after their parent.
    DecisionId
);

#[derive(Clone, Debug)]
pub struct Decision {
    pub phase: &'static str,
    /// `None` when it is about the whole function.
    pub subject: Option<InstId>,
    pub facts: Facts,
    pub parent: Option<DecisionId>,
    /// The earlier decision that made this one necessary.
    pub cause: Option<DecisionId>,
    pub is_flipped: bool,
    pub(super) can_flip: bool,
    pub(super) occurrence: u32,
    pub(super) edits: Range<u32>,
    pub(super) end: DecisionId,
}

impl Decision {
    /// Its own edits and those of its sub-steps.
    pub fn edits(&self) -> Range<usize> {
        self.edits.start as usize..self.edits.end as usize
    }

    /// The first decision after its sub-steps.
    pub fn end(&self) -> DecisionId {
        self.end
    }
}

/// What a subject is called in the input, which no rule or flip can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Function,
    Result(VReg),
    Inst(InstId),
}

/// Equal for the same decision in two runs on one function.
pub type DecisionKey = (Kind, Anchor, u32);

#[derive(Clone)]
pub struct Trace {
    pub pass: &'static Pass,
    pub rule: &'static Rule,
    /// As the pass left it. Its arenas still hold whatever was erased.
    pub function: Function,
    pub edits: Vec<Edit>,
    pub decisions: Vec<Decision>,
    /// The instructions behind the decision that `Settings::evidence_for` named, each with its role.
    pub evidence: Vec<(Role, InstId)>,
    pub(super) input_anchors: Vec<Anchor>,
    /// For each inserted instruction, the instruction of the input that it was made for.
    pub(super) origins: Vec<InstId>,
}

impl std::ops::Index<DecisionId> for Trace {
    type Output = Decision;

    fn index(&self, id: DecisionId) -> &Decision {
        &self.decisions[id.index()]
    }
}

impl Trace {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = DecisionId> + use<> {
        (0..self.decisions.len()).map(DecisionId::at)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = DecisionId> {
        self.ids().filter(move |&id| self[id].facts.kind() == kind)
    }

    /// The sub-steps of a decision, or the top-level decisions.
    pub fn children(&self, parent: Option<DecisionId>) -> impl Iterator<Item = DecisionId> {
        let (first, end) = parent.map_or((0, self.decisions.len()), |id| {
            (id.index() + 1, self[id].end.index())
        });
        let within = move |id: DecisionId| (id.index() < end).then_some(id);
        std::iter::successors(within(DecisionId::at(first)), move |&id| {
            within(self[id].end)
        })
    }

    /// The decision, then its parent, and so on up.
    pub fn ancestry(&self, id: DecisionId) -> impl Iterator<Item = DecisionId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The decision, then whatever made it necessary or else its parent, and so on back.
    pub fn causes(&self, id: DecisionId) -> impl Iterator<Item = DecisionId> {
        std::iter::successors(Some(id), |&id| self[id].cause.or(self[id].parent))
    }

    /// What a decision and its sub-steps insert.
    pub fn inserted_by(&self, id: DecisionId) -> impl Iterator<Item = InstId> {
        self.edits[self[id].edits()]
            .iter()
            .filter_map(Edit::inserted)
    }

    pub fn outermost(&self, id: DecisionId) -> DecisionId {
        self.ancestry(id).last().unwrap_or(id)
    }

    /// The innermost decision that was open when an edit was made.
    pub fn owner(&self, edit: usize) -> Option<DecisionId> {
        let started = self
            .decisions
            .partition_point(|decision| decision.edits().start <= edit);
        self.ancestry(DecisionId::at(started.checked_sub(1)?))
            .find(|&id| self[id].edits().contains(&edit))
    }

    /// The decision at which llc would crash. Nothing follows it.
    pub fn crash(&self) -> Option<DecisionId> {
        self.ids()
            .next_back()
            .filter(|&last| matches!(self[last].facts, Facts::Crash(_)))
    }

    pub fn can_flip(&self, id: DecisionId) -> bool {
        self[id].can_flip
    }

    pub fn is_inserted(&self, inst: InstId) -> bool {
        inst.index() >= self.input_anchors.len()
    }

    pub fn origin(&self, inst: InstId) -> InstId {
        inst.index()
            .checked_sub(self.input_anchors.len())
            .map_or(inst, |place| self.origins[place])
    }

    pub(super) fn anchor(&self, subject: Option<InstId>) -> Anchor {
        subject.map_or(Anchor::Function, |inst| {
            self.input_anchors[self.origin(inst).index()]
        })
    }

    pub fn key(&self, id: DecisionId) -> DecisionKey {
        (
            self[id].facts.kind(),
            self.anchor(self[id].subject),
            self[id].occurrence,
        )
    }

    /// A register such as `%2`, or `i17` for the input's seventeenth instruction when it has no result.
    pub fn subject_name(&self, id: DecisionId) -> String {
        self.anchor_name(self.anchor(self[id].subject))
    }

    fn anchor_name(&self, anchor: Anchor) -> String {
        match anchor {
            Anchor::Function => "function".to_owned(),
            Anchor::Result(reg) => self.function.reg_name(reg),
            Anchor::Inst(inst) => format!("i{}", inst.index() + 1),
        }
    }

    /// The id that users see: `score:%2`, then `score:%2/2` for the next of that kind on that subject.
    pub fn label(&self, id: DecisionId) -> String {
        self.label_of(self.key(id))
    }

    pub(super) fn label_of(&self, (kind, anchor, occurrence): DecisionKey) -> String {
        let repeat = if occurrence == 0 {
            String::new()
        } else {
            format!("/{}", occurrence + 1)
        };
        format!("{kind}:{}{repeat}", self.anchor_name(anchor))
    }

    pub fn find(&self, label: &str) -> Option<DecisionId> {
        self.ids()
            .find(|&id| label.starts_with(self[id].facts.kind().name()) && self.label(id) == label)
    }
}
