//! Where each virtual register is written and read.
//!
//! The order is LLVM's: a new use goes last and a new definition first. Work lists are filled in
//! this order, so it decides what a pass emits.

use super::{Function, InstId, Operand, VReg};
use std::collections::VecDeque;

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub inst: InstId,
    index: u32,
}

impl Mention {
    pub fn new(inst: InstId, index: usize) -> Mention {
        Mention {
            inst,
            index: index as u32,
        }
    }

    pub fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, Default)]
struct Mentions {
    /// The first `def_count` are definitions.
    all: VecDeque<Mention>,
    def_count: usize,
}

impl Mentions {
    /// Searches from both ends, since a pass works through a long list from one or the other.
    fn place_of(&self, mention: Mention) -> Option<usize> {
        let count = self.all.len();
        let mut places = (0..count.div_ceil(2)).flat_map(|step| [step, count - 1 - step]);
        places.find(|&place| self.all[place] == mention)
    }
}

#[derive(Clone, Default)]
pub struct DefUse(Vec<Mentions>);

impl DefUse {
    pub fn of(function: &Function) -> DefUse {
        let mut lists = DefUse(Vec::with_capacity(function.vregs.capacity()));
        lists.0.resize_with(function.vregs.len(), Mentions::default);
        for inst in function.insts() {
            for (index, &operand) in function[inst].operands.iter().enumerate() {
                lists.add(Mention::new(inst, index), operand);
            }
        }
        lists
    }

    pub fn mentions(&self, reg: VReg) -> impl Iterator<Item = Mention> {
        self.0
            .get(reg.index())
            .into_iter()
            .flat_map(|mentions| mentions.all.iter().copied())
    }

    fn def_count(&self, reg: VReg) -> usize {
        self.0
            .get(reg.index())
            .map_or(0, |mentions| mentions.def_count)
    }

    pub fn def(&self, reg: VReg) -> Option<InstId> {
        self.mentions(reg)
            .take(self.def_count(reg))
            .next()
            .map(|def| def.inst)
    }

    pub fn uses(&self, reg: VReg) -> impl Iterator<Item = Mention> {
        self.mentions(reg).skip(self.def_count(reg))
    }

    /// The uses that are not debug information.
    pub fn real_uses(&self, function: &Function, reg: VReg) -> impl Iterator<Item = Mention> {
        self.uses(reg)
            .filter(|mention| !function[mention.inst].opcode.is_debug())
    }

    pub fn add(&mut self, mention: Mention, operand: Operand) {
        let Some((mentions, is_def)) = self.list_of(operand) else {
            return;
        };
        if is_def {
            mentions.all.push_front(mention);
            mentions.def_count += 1;
        } else {
            mentions.all.push_back(mention);
        }
    }

    pub fn remove(&mut self, mention: Mention, operand: Operand) {
        if let Some((mentions, is_def)) = self.list_of(operand)
            && let Some(place) = mentions.place_of(mention)
        {
            mentions.all.remove(place);
            mentions.def_count -= usize::from(is_def);
        }
    }

    /// Follows an operand to another index, keeping its place in the list.
    pub fn shift(&mut self, from: Mention, to: Mention, operand: Operand) {
        if let Some((mentions, _)) = self.list_of(operand)
            && let Some(place) = mentions.place_of(from)
        {
            mentions.all[place] = to;
        }
    }

    fn list_of(&mut self, operand: Operand) -> Option<(&mut Mentions, bool)> {
        let index = operand.as_virtual()?.index();
        if index >= self.0.len() {
            self.0.resize_with(index + 1, Mentions::default);
        }
        Some((&mut self.0[index], operand.as_reg()?.is_def()))
    }
}
