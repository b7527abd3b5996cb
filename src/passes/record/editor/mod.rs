//! The only way for a pass to change a function. It reads like the function itself.

mod editing;

use super::trace::{Anchor, DecisionKey};
use super::{Crash, Decision, DecisionId, Facts, Kind, Role, Trace};
use crate::mir::target::Class;
use crate::mir::{DefUse, Function, InstId, Mention, Operand, Position, Reg, RegOperand};
use crate::passes::fix_sgpr_copies::Behaviours;
use crate::passes::{Pass, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

pub type Step<T = ()> = Result<T, Crash>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// As under `-O0`.
    pub is_unoptimised: bool,
    /// The labels of decisions whose verdicts are to be reversed.
    pub flips: Vec<String>,
    /// For an experiment: these take the place of the behaviours of the function's version.
    pub behaviours: Option<Behaviours>,
    /// Facts hold only counts. Running again with this set finds what one decision counted.
    pub evidence_for: Option<DecisionId>,
}

pub struct Editor<'a> {
    pub settings: &'a Settings,
    trace: Trace,
    lists: DefUse,
    phase: &'static str,
    open: Option<DecisionId>,
    /// The instruction being looked at, which a crash is blamed on.
    focus: Option<InstId>,
    occurrences: FxHashMap<(Kind, Anchor), u32>,
    /// Registers that no operand kills, as far as has been found. Finding out takes a walk over all their mentions.
    never_killed: FxHashSet<Reg>,
    next_reg_number: u32,
    /// Worked out when the first block is added.
    next_block_number: Option<u32>,
    lists_registers: bool,
}

impl std::ops::Deref for Editor<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.trace.function
    }
}

/// Recording decisions.
impl<'a> Editor<'a> {
    pub fn new(
        pass: &'static Pass,
        rule: &'static Rule,
        function: Function,
        settings: &'a Settings,
    ) -> Self {
        let anchor = |inst: InstId| {
            function[inst]
                .result()
                .and_then(Reg::as_virtual)
                .map_or(Anchor::Inst(inst), Anchor::Result)
        };
        let input_anchors = (0..function.inst_capacity())
            .map(InstId::at)
            .map(anchor)
            .collect();
        let (edits, decisions, evidence, origins) = Default::default();
        Editor {
            settings,
            lists: DefUse::of(&function),
            phase: pass.phases[0],
            open: None,
            focus: None,
            occurrences: FxHashMap::default(),
            never_killed: FxHashSet::default(),
            next_block_number: None,
            next_reg_number: function.first_free_number(),
            lists_registers: function.vregs.iter().any(|info| info.is_listed),
            trace: Trace {
                pass,
                rule,
                function,
                edits,
                decisions,
                evidence,
                input_anchors,
                origins,
            },
        }
    }

    pub fn finish(mut self, outcome: Step) -> Trace {
        if let Err(crash) = outcome {
            self.open(self.focus, Facts::Crash(crash));
            while self.open.is_some() {
                self.close();
            }
        }
        self.trace
    }

    pub fn begin_phase(&mut self, phase: &'static str) {
        self.phase = phase;
    }

    pub fn focus_on(&mut self, inst: InstId) {
        self.focus = Some(inst);
    }

    /// Edits belong to this decision until it is closed, and so do the decisions opened meanwhile.
    pub fn open(&mut self, subject: Option<InstId>, facts: impl Into<Facts>) -> DecisionId {
        let (id, facts, first_edit) = (
            self.next_decision(),
            facts.into(),
            self.trace.edits.len() as u32,
        );
        let count = self
            .occurrences
            .entry((facts.kind(), self.trace.anchor(subject)))
            .or_default();
        let occurrence = std::mem::replace(count, *count + 1);
        let (phase, parent, edits) = (self.phase, self.open.replace(id), first_edit..first_edit);
        self.trace.decisions.push(Decision {
            phase,
            subject,
            facts,
            parent,
            cause: None,
            is_flipped: false,
            can_flip: false,
            occurrence,
            edits,
            end: id,
        });
        self.focus = subject;
        id
    }

    pub fn close(&mut self) {
        let (end, last_edit) = (self.next_decision(), self.trace.edits.len() as u32);
        if let Some(decision) = self.open.map(|id| &mut self.trace.decisions[id.index()]) {
            (decision.end, decision.edits.end, self.open) = (end, last_edit, decision.parent);
        }
    }

    /// Records a decision that edits nothing.
    pub fn note(
        &mut self,
        subject: impl Into<Option<InstId>>,
        facts: impl Into<Facts>,
    ) -> DecisionId {
        let id = self.open(subject.into(), facts);
        self.close();
        id
    }

    pub fn open_decision(&self) -> Option<DecisionId> {
        self.open
    }

    pub fn next_decision(&self) -> DecisionId {
        DecisionId::at(self.trace.decisions.len())
    }

    pub fn set_cause(&mut self, decision: DecisionId, cause: Option<DecisionId>) {
        self.trace.decisions[decision.index()].cause = cause;
    }

    /// Whether the user reversed the next decision of this kind on this subject.
    pub fn is_to_flip(&self, kind: Kind, subject: InstId) -> bool {
        let anchor = self.trace.anchor(Some(subject));
        let key = || -> DecisionKey {
            (
                kind,
                anchor,
                self.occurrences.get(&(kind, anchor)).copied().unwrap_or(0),
            )
        };
        !self.settings.flips.is_empty() && self.settings.flips.contains(&self.trace.label_of(key()))
    }

    /// Marks a decision as a free choice, which the user may flip or has flipped.
    pub fn offer_flip(&mut self, decision: DecisionId, is_flipped: bool) {
        let decision = &mut self.trace.decisions[decision.index()];
        (decision.can_flip, decision.is_flipped) = (true, is_flipped);
    }

    /// `insts` is walked only if someone asked about this decision.
    pub fn give_evidence(
        &mut self,
        decision: DecisionId,
        role: Role,
        insts: impl IntoIterator<Item = InstId>,
    ) {
        if self.settings.evidence_for == Some(decision) {
            self.trace
                .evidence
                .extend(insts.into_iter().map(|inst| (role, inst)));
        }
    }
}

/// Reading, where LLVM would crash if the answer were missing.
impl Editor<'_> {
    pub fn lists(&self) -> &DefUse {
        &self.lists
    }

    pub fn def(&self, reg: Reg) -> Option<InstId> {
        self.lists.def(reg.as_virtual()?)
    }

    pub fn operand(&self, inst: InstId, index: usize) -> Step<Operand> {
        self[inst]
            .operands
            .get(index)
            .copied()
            .ok_or(Crash::UnexpectedOperand)
    }

    pub fn reg_operand(&self, inst: InstId, index: usize) -> Step<RegOperand> {
        self[inst].reg(index).ok_or(Crash::UnexpectedOperand)
    }

    pub fn virtual_class(&self, reg: impl Into<Reg>) -> Step<Class> {
        let reg = reg.into();
        self.class(reg)
            .filter(|_| reg.is_virtual())
            .ok_or(Crash::NoClass(reg))
    }

    pub fn before(&self, inst: InstId) -> Step<Position> {
        Ok(Position {
            block: self.block_of(inst).ok_or(Crash::UnexpectedOperand)?,
            before: Some(inst),
        })
    }

    /// Every operand that names the register. Physical registers have no lists, so they take a search.
    pub fn mentions(&self, reg: Reg) -> Vec<Mention> {
        let of_inst = |inst: InstId| {
            self[inst]
                .regs()
                .filter(move |(_, operand)| operand.reg == reg)
                .map(move |(index, _)| Mention::new(inst, index))
        };
        match reg {
            Reg::Virtual(reg) => self.lists.mentions(reg).collect(),
            Reg::Physical(_) => self.insts().flat_map(of_inst).collect(),
        }
    }
}
