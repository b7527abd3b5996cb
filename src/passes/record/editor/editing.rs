//! The changes that a pass can make. Each becomes an `Edit` of the open decision.

use super::Editor;
use crate::mir::target::{Class, Opcode};
use crate::mir::{
    BlockId, Constraint, Inst, InstId, Mention, Operand, Position, Reg, RegFlags, RegName,
    RegOperand, Successors, Text, VReg, VRegInfo, implicit_operands,
};
use crate::passes::Edit;

impl Editor<'_> {
    fn record(&mut self, edit: Edit) {
        debug_assert!(self.open.is_some(), "{edit:?} belongs to no decision");
        edit.apply(&mut self.trace.function);
        if !self.never_killed.is_empty() {
            self.notice_kills(&edit);
        }
        self.trace.edits.push(edit);
    }

    fn notice_kills(&mut self, edit: &Edit) {
        let new_operands = match edit {
            Edit::Insert { inst, .. } => &self.trace.function[*inst].operands[..],
            Edit::Operand { new: operand, .. } | Edit::InsertOperand { operand, .. } => {
                std::slice::from_ref(operand)
            }
            _ => &[],
        };
        for operand in new_operands {
            if let Operand::Reg(read) = operand
                && read.has(RegFlags::KILLED)
            {
                self.never_killed.remove(&read.reg);
            }
        }
    }

    pub fn new_reg(&mut self, class: Class) -> VReg {
        self.add_reg(Constraint::Class(class), Text::EMPTY, None)
    }

    /// `preferred` is a hint to the register allocator.
    pub fn add_reg(
        &mut self,
        constraint: Constraint,
        value_type: Text,
        preferred: Option<VReg>,
    ) -> VReg {
        let hint = preferred.map(|reg| self.reg_name(reg)).unwrap_or_default();
        let function = &mut self.trace.function;
        let info = VRegInfo::new(RegName::Number(self.next_reg_number), constraint);
        let reg = VReg::at(function.vregs.len());
        let preferred = function.keep(&hint);
        function.vregs.push(VRegInfo {
            value_type,
            preferred,
            ..info
        });
        self.next_reg_number += 1;
        self.record(Edit::AddReg {
            reg,
            is_listed: self.lists_registers || !hint.is_empty(),
        });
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
        let narrowed = reg
            .into()
            .as_virtual()
            .and_then(|reg| Some((reg, self.class(reg)?.common_subclass(class, self.llvm())?)));
        narrowed
            .map(|(reg, class)| self.set_class(reg, class))
            .is_some()
    }

    /// An instruction with its implicit operands, and the source location of the open decision's subject.
    pub fn draft(&self, opcode: Opcode, mut operands: Vec<Operand>) -> Inst {
        let signature = opcode.under(self.llvm());
        for (index, operand) in operands.iter_mut().enumerate() {
            if let Operand::Reg(register) = operand {
                register.tied_to = None;
                if signature
                    .slot(index)
                    .is_some_and(|slot| slot.is_early_clobber())
                {
                    register.flags |= RegFlags::EARLY_CLOBBER;
                }
            }
        }
        operands.extend(implicit_operands(signature));
        let mut inst = Inst::new(opcode, self.llvm(), operands);
        if let Some(subject) = self.subject().map(|subject| &self[subject]) {
            inst.debug_location = subject.debug_location;
            inst.source_offset = subject.source_offset;
        }
        inst
    }

    fn subject(&self) -> Option<InstId> {
        self.trace[self.open?].subject
    }

    pub fn insert(&mut self, at: Position, inst: Inst) -> InstId {
        let origin = self
            .subject()
            .map_or(InstId::at(0), |subject| self.trace.origin(subject));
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
    pub fn compute(
        &mut self,
        at: Position,
        class: Class,
        opcode: Opcode,
        mut inputs: Vec<Operand>,
    ) -> VReg {
        let result = self.new_reg(class);
        inputs.insert(0, RegOperand::write(result).into());
        self.build(at, opcode, inputs);
        result
    }

    fn position_of(&self, inst: InstId) -> Option<Position> {
        Some(Position {
            block: self.block_of(inst)?,
            before: self.next(inst),
        })
    }

    pub fn erase(&mut self, inst: InstId) {
        let Some(from) = self.position_of(inst) else {
            return;
        };
        for (index, &operand) in self.trace.function[inst].operands.iter().enumerate() {
            self.lists.remove(Mention::new(inst, index), operand);
        }
        self.record(Edit::Erase { inst, from });
    }

    pub fn move_inst(&mut self, inst: InstId, to: Position) {
        if let Some(from) = self
            .position_of(inst)
            .filter(|&from| from != to && to.before != Some(inst))
        {
            self.record(Edit::Move { inst, from, to });
        }
    }

    pub fn set_opcode(&mut self, inst: InstId, new: Opcode) {
        self.record(Edit::Opcode {
            inst,
            old: self[inst].opcode,
            new,
        });
    }

    /// Naming another register moves the operand to the end of that register's list.
    pub fn set_operand(&mut self, inst: InstId, index: usize, new: impl Into<Operand>) {
        let at = Mention::new(inst, index);
        let old = self[inst].operands[index];
        let new = new.into();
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

    fn insert_operand(&mut self, inst: InstId, index: usize, operand: Operand) {
        for (later, &moved) in self.trace.function[inst]
            .operands
            .iter()
            .enumerate()
            .skip(index)
            .rev()
        {
            self.lists.shift(
                Mention::new(inst, later),
                Mention::new(inst, later + 1),
                moved,
            );
        }
        self.lists.add(Mention::new(inst, index), operand);
        self.record(Edit::InsertOperand {
            at: Mention::new(inst, index),
            operand,
        });
    }

    pub fn append_operands(&mut self, inst: InstId, operands: impl IntoIterator<Item = Operand>) {
        for operand in operands {
            self.insert_operand(inst, self[inst].operands.len(), operand);
        }
    }

    pub fn remove_operand(&mut self, inst: InstId, index: usize) {
        let operand = self[inst].operands[index];
        self.lists.remove(Mention::new(inst, index), operand);
        for (later, &moved) in self.trace.function[inst]
            .operands
            .iter()
            .enumerate()
            .skip(index + 1)
        {
            self.lists.shift(
                Mention::new(inst, later),
                Mention::new(inst, later - 1),
                moved,
            );
        }
        self.record(Edit::RemoveOperand {
            at: Mention::new(inst, index),
            operand,
        });
    }

    pub fn replace_everywhere(&mut self, old: Reg, new: impl Into<Reg>) {
        let new = new.into();
        if let (Reg::Virtual(old), Reg::Virtual(new)) = (old, new) {
            self.record(Edit::Supersede { old, new });
        }
        for mention in self.mentions(old) {
            self.set_reg(mention.inst, mention.index(), new);
        }
    }

    pub fn clear_kills(&mut self, reg: Reg) {
        if !self.never_killed.insert(reg) {
            return;
        }
        for mention in self.mentions(reg) {
            if let Some(read) = self[mention.inst].reg(mention.index())
                && read.has(RegFlags::KILLED)
            {
                self.set_operand(
                    mention.inst,
                    mention.index(),
                    read.without(RegFlags::KILLED),
                );
            }
        }
    }

    /// Makes a top-level YAML key true, adding it if the input left it out.
    pub fn set_property(&mut self, name: &'static str) {
        if !self.has_property(name) {
            self.record(Edit::Property {
                name,
                old: Box::new(self.header.clone()),
                new: Box::new(self.header_with(name)),
            });
        }
    }

    /// Keeps the text of an operand that the pass makes up, such as `i32 7`.
    pub fn keep(&mut self, text: &str) -> Text {
        self.trace.function.keep(text)
    }

    pub fn new_block_after(&mut self, earlier: BlockId) -> BlockId {
        let number = self.next_block_number.unwrap_or_else(|| {
            let successors = self
                .layout
                .iter()
                .map(|&block| self[block].number.wrapping_add(1));
            successors.max().unwrap_or(0)
        });
        self.next_block_number = Some(number.wrapping_add(1));
        let place = self
            .layout
            .iter()
            .rposition(|&block| block == earlier)
            .map_or(self.layout.len(), |place| place + 1);
        let block = self.trace.function.add_block(number);
        self.record(Edit::AddBlock { block, place });
        block
    }

    pub fn set_successors(&mut self, block: BlockId, new: Successors) {
        self.record(Edit::Successors {
            block,
            old: Box::new(self[block].successors.clone()),
            new: Box::new(new),
        });
    }

    /// Moves an instruction and the rest of its block into an empty block.
    pub fn move_tail(&mut self, first: InstId, to: BlockId) {
        if let Some(from) = self.block_of(first) {
            self.record(Edit::MoveTail { first, from, to });
        }
    }
}
