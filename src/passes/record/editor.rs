//! The only way for a pass to change a function. It reads like the function itself.

use super::trace::{Anchor, DecisionKey};
use super::{Crash, Decision, DecisionId, Edit, Facts, Trace};
use crate::mir::target::{Class, Opcode};
use crate::mir::{
    BlockId, Constraint, DefUse, Function, Inst, InstId, Mention, Operand, Position, Reg, RegFlags, RegName,
    RegOperand, Successors, Text, VReg, VRegInfo, implicit_operands,
};
use crate::passes::{Pass, Rule};
use rustc_hash::FxHashMap;

pub type Step<T = ()> = Result<T, Crash>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// As under `-O0`.
    pub is_unoptimised: bool,
    /// The labels of decisions whose verdicts are to be reversed.
    pub flips: Vec<String>,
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
    occurrences: FxHashMap<(&'static str, Anchor), u32>,
    next_reg_number: u32,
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
    pub fn new(pass: &'static Pass, rule: &'static Rule, function: Function, settings: &'a Settings) -> Self {
        let anchor =
            |inst: InstId| function[inst].result().and_then(Reg::as_virtual).map_or(Anchor::Inst(inst), Anchor::Result);
        let input_anchors = (0..function.inst_capacity()).map(InstId::at).map(anchor).collect();
        let numbers =
            function.vregs.iter().map(|info| if let RegName::Number(number) = info.name { number + 1 } else { 0 });
        let (edits, decisions, evidence, origins) = Default::default();
        Editor {
            settings,
            lists: DefUse::of(&function),
            phase: pass.phases[0],
            open: None,
            focus: None,
            occurrences: FxHashMap::default(),
            next_reg_number: numbers.max().unwrap_or(0),
            lists_registers: function.vregs.iter().any(|info| info.is_listed),
            trace: Trace { pass, rule, function, edits, decisions, evidence, input_anchors, origins },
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
        let (id, facts, first_edit) = (self.next_decision(), facts.into(), self.trace.edits.len() as u32);
        let count = self.occurrences.entry((facts.kind(), self.trace.anchor(subject))).or_default();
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
    pub fn note(&mut self, subject: impl Into<Option<InstId>>, facts: impl Into<Facts>) -> DecisionId {
        let id = self.open(subject.into(), facts);
        self.close();
        id
    }

    pub fn open_decision(&self) -> Option<DecisionId> {
        self.open
    }

    fn next_decision(&self) -> DecisionId {
        DecisionId::at(self.trace.decisions.len())
    }

    pub fn set_cause(&mut self, decision: DecisionId, cause: Option<DecisionId>) {
        self.trace.decisions[decision.index()].cause = cause;
    }

    /// Whether the user reversed the next decision of this kind on this subject.
    pub fn is_to_flip(&self, kind: &'static str, subject: InstId) -> bool {
        let anchor = self.trace.anchor(Some(subject));
        let key = || -> DecisionKey { (kind, anchor, self.occurrences.get(&(kind, anchor)).copied().unwrap_or(0)) };
        !self.settings.flips.is_empty() && self.settings.flips.contains(&self.trace.label_of(key()))
    }

    /// Marks a decision as a free choice, which the user may flip or has flipped.
    pub fn offer_flip(&mut self, decision: DecisionId, is_flipped: bool) {
        let decision = &mut self.trace.decisions[decision.index()];
        (decision.can_flip, decision.is_flipped) = (true, is_flipped);
    }

    /// `insts` is walked only if someone asked about this decision.
    pub fn give_evidence(&mut self, decision: DecisionId, role: &'static str, insts: impl IntoIterator<Item = InstId>) {
        if self.settings.evidence_for == Some(decision) {
            self.trace.evidence.extend(insts.into_iter().map(|inst| (role, inst)));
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
        self[inst].operands.get(index).copied().ok_or(Crash::UnexpectedOperand)
    }

    pub fn reg_operand(&self, inst: InstId, index: usize) -> Step<RegOperand> {
        self[inst].reg(index).ok_or(Crash::UnexpectedOperand)
    }

    pub fn virtual_class(&self, reg: impl Into<Reg>) -> Step<Class> {
        let reg = reg.into();
        self.class(reg).filter(|_| reg.is_virtual()).ok_or(Crash::NoClass(reg))
    }

    pub fn before(&self, inst: InstId) -> Step<Position> {
        Ok(Position { block: self.block_of(inst).ok_or(Crash::UnexpectedOperand)?, before: Some(inst) })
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

/// Editing.
impl Editor<'_> {
    fn record(&mut self, edit: Edit) {
        debug_assert!(self.open.is_some(), "{edit:?} belongs to no decision");
        edit.apply(&mut self.trace.function);
        self.trace.edits.push(edit);
    }

    pub fn new_reg(&mut self, class: Class) -> VReg {
        self.add_reg(Constraint::Class(class), Text::EMPTY, None)
    }

    /// `preferred` is a hint to the register allocator.
    pub fn add_reg(&mut self, constraint: Constraint, value_type: Text, preferred: Option<VReg>) -> VReg {
        let hint = preferred.map(|reg| self.reg_name(reg)).unwrap_or_default();
        let function = &mut self.trace.function;
        let info = VRegInfo::new(RegName::Number(self.next_reg_number), constraint);
        let (reg, preferred) = (VReg::at(function.vregs.len()), function.keep(&hint));
        function.vregs.push(VRegInfo { value_type, preferred, ..info });
        self.next_reg_number += 1;
        self.record(Edit::AddReg { reg, is_listed: self.lists_registers || !hint.is_empty() });
        reg
    }

    pub fn set_constraint(&mut self, reg: VReg, new: Constraint) {
        let old = self[reg].constraint;
        if old != new {
            self.record(Edit::Constrain { reg, old, new });
        }
    }

    pub fn set_class(&mut self, reg: VReg, class: Class) {
        self.set_constraint(reg, Constraint::Class(class));
    }

    /// Narrows a virtual register's class to fit another. False, with no change, if the two share nothing.
    pub fn constrain(&mut self, reg: impl Into<Reg>, class: Class) -> bool {
        let narrowed = reg.into().as_virtual().and_then(|reg| Some((reg, self.class(reg)?.common_subclass(class)?)));
        narrowed.map(|(reg, class)| self.set_class(reg, class)).is_some()
    }

    /// An instruction with its implicit operands, and the source location of the open decision's subject.
    pub fn draft(&self, opcode: Opcode, mut operands: Vec<Operand>) -> Inst {
        for (index, operand) in operands.iter_mut().enumerate() {
            if let Operand::Reg(register) = operand {
                register.tied_to = None;
                if opcode.slot(index).is_some_and(|slot| slot.is_early_clobber()) {
                    register.flags |= RegFlags::EARLY_CLOBBER;
                }
            }
        }
        operands.extend(implicit_operands(opcode));
        let mut inst = Inst::new(opcode, operands);
        if let Some(subject) = self.subject().map(|subject| &self[subject]) {
            (inst.debug_location, inst.source_offset) = (subject.debug_location, subject.source_offset);
        }
        inst
    }

    fn subject(&self) -> Option<InstId> {
        self.trace[self.open?].subject
    }

    pub fn insert(&mut self, at: Position, inst: Inst) -> InstId {
        let origin = self.subject().map_or(InstId::at(0), |subject| self.trace.origin(subject));
        self.trace.origins.push(origin);
        let inst = self.trace.function.add_inst(inst);
        self.record(Edit::Insert { inst, at });
        for (index, &operand) in self.trace.function[inst].operands.iter().enumerate() {
            self.lists.add(Mention::new(inst, index), operand);
        }
        inst
    }

    pub fn build(&mut self, at: Position, opcode: Opcode, operands: Vec<Operand>) -> InstId {
        self.insert(at, self.draft(opcode, operands))
    }

    /// Builds an instruction whose result is a new register of this class.
    pub fn compute(&mut self, at: Position, class: Class, opcode: Opcode, mut inputs: Vec<Operand>) -> VReg {
        let result = self.new_reg(class);
        inputs.insert(0, RegOperand::write(result).into());
        self.build(at, opcode, inputs);
        result
    }

    fn position_of(&self, inst: InstId) -> Option<Position> {
        Some(Position { block: self.block_of(inst)?, before: self.next(inst) })
    }

    pub fn erase(&mut self, inst: InstId) {
        let Some(from) = self.position_of(inst) else { return };
        for (index, &operand) in self.trace.function[inst].operands.iter().enumerate() {
            self.lists.remove(Mention::new(inst, index), operand);
        }
        self.record(Edit::Erase { inst, from });
    }

    pub fn move_inst(&mut self, inst: InstId, to: Position) {
        if let Some(from) = self.position_of(inst).filter(|&from| from != to && to.before != Some(inst)) {
            self.record(Edit::Move { inst, from, to });
        }
    }

    pub fn set_opcode(&mut self, inst: InstId, new: Opcode) {
        self.record(Edit::Opcode { inst, old: self[inst].opcode, new });
    }

    /// Naming another register moves the operand to the end of that register's list.
    pub fn set_operand(&mut self, inst: InstId, index: usize, new: impl Into<Operand>) {
        let (at, old, new) = (Mention::new(inst, index), self[inst].operands[index], new.into());
        if old.as_virtual() != new.as_virtual() {
            self.lists.remove(at, old);
            self.lists.add(at, new);
        }
        if old != new {
            self.record(Edit::Operand { at, old, new });
        }
    }

    /// Changes only which register an operand names.
    pub fn set_reg(&mut self, inst: InstId, index: usize, reg: impl Into<Reg>) {
        if let Some(operand) = self[inst].reg(index) {
            self.set_operand(inst, index, operand.renamed(reg));
        }
    }

    pub fn insert_operand(&mut self, inst: InstId, index: usize, operand: Operand) {
        for (later, &moved) in self.trace.function[inst].operands.iter().enumerate().skip(index).rev() {
            self.lists.shift(Mention::new(inst, later), Mention::new(inst, later + 1), moved);
        }
        self.lists.add(Mention::new(inst, index), operand);
        self.record(Edit::InsertOperand { at: Mention::new(inst, index), operand });
    }

    pub fn append_operands(&mut self, inst: InstId, operands: impl IntoIterator<Item = Operand>) {
        operands.into_iter().for_each(|operand| self.insert_operand(inst, self[inst].operands.len(), operand));
    }

    pub fn remove_operand(&mut self, inst: InstId, index: usize) {
        let operand = self[inst].operands[index];
        self.lists.remove(Mention::new(inst, index), operand);
        for (later, &moved) in self.trace.function[inst].operands.iter().enumerate().skip(index + 1) {
            self.lists.shift(Mention::new(inst, later), Mention::new(inst, later - 1), moved);
        }
        self.record(Edit::RemoveOperand { at: Mention::new(inst, index), operand });
    }

    pub fn replace_everywhere(&mut self, old: Reg, new: impl Into<Reg>) {
        let new = new.into();
        if let (Reg::Virtual(old), Reg::Virtual(new)) = (old, new) {
            self.record(Edit::Supersede { old, new });
        }
        self.mentions(old).into_iter().for_each(|mention| self.set_reg(mention.inst, mention.index(), new));
    }

    pub fn clear_kills(&mut self, reg: Reg) {
        for mention in self.mentions(reg) {
            if let Some(operand) = self[mention.inst].reg(mention.index()) {
                self.set_operand(mention.inst, mention.index(), operand.without(RegFlags::KILLED));
            }
        }
    }

    /// Makes a top-level YAML key true, adding it if the input left it out.
    pub fn set_property(&mut self, name: &'static str) {
        if self.property(name) == Some("true") {
            return;
        }
        let is_other = |line: &&str| line.split(':').next() != Some(name);
        let mut new: [String; 2] =
            self.header.each_ref().map(|part| part.split_inclusive('\n').filter(is_other).collect());
        new[0].extend([name, ": true\n"]);
        self.record(Edit::Property { name, old: Box::new(self.header.clone()), new: Box::new(new) });
    }

    /// Keeps the text of an operand that the pass makes up, such as `i32 7`.
    pub fn keep(&mut self, text: &str) -> Text {
        self.trace.function.keep(text)
    }

    pub fn new_block_after(&mut self, earlier: BlockId) -> BlockId {
        let number = self.layout.iter().map(|&block| self[block].number.wrapping_add(1)).max().unwrap_or(0);
        let place = self.layout.iter().position(|&block| block == earlier).map_or(self.layout.len(), |place| place + 1);
        let block = self.trace.function.add_block(number);
        self.record(Edit::AddBlock { block, place });
        block
    }

    pub fn set_successors(&mut self, block: BlockId, new: Successors) {
        self.record(Edit::Successors { block, old: Box::new(self[block].successors.clone()), new: Box::new(new) });
    }

    /// Moves an instruction and the rest of its block into an empty block.
    pub fn move_tail(&mut self, first: InstId, to: BlockId) {
        if let Some(from) = self.block_of(first) {
            self.record(Edit::MoveTail { first, from, to });
        }
    }
}
