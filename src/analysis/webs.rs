//! The sets of registers that pass one value through a loop. A web that holds a matrix multiply is an accumulator.

use crate::measure::{Crossing, Loops, forwards};
use crate::mir::target::{Opcode, OperandName, Trait};
use crate::mir::{DefUse, Function, InstId, Reg, VReg};

/// For each register, the one that stands for its web.
pub struct Webs(Vec<VReg>);

impl Webs {
    pub fn of(function: &Function, lists: &DefUse, loops: &Loops) -> Webs {
        let is_constant = |def: InstId| {
            let mut inputs = function[def].inputs();
            function[def].opcode == Opcode::IMPLICIT_DEF
                || inputs.all(|(_, input)| !input.reg.is_virtual())
        };
        // Starting values and constants are often shared, and would join every accumulator into one.
        let varies = |reg: VReg| {
            let def = lists.def(reg);
            def.is_some_and(|def| loops.holds(function, def) && !is_constant(def))
        };

        // A union-find forest in which a parent always comes before its children.
        let mut parents: Vec<_> = function.all_regs().collect();
        for inst in function.insts().filter(|&inst| loops.holds(function, inst)) {
            let Some(Reg::Virtual(result)) = function[inst].result() else {
                continue;
            };
            let sum = sum_operand(function, inst);
            let is_move = forwards(function, inst);
            for (index, input) in function[inst].inputs() {
                if let Reg::Virtual(input) = input.reg
                    && (is_move || sum == Some(index))
                    && varies(input)
                {
                    let left = root(&mut parents, result);
                    let right = root(&mut parents, input);
                    parents[left.max(right).index()] = left.min(right);
                }
            }
        }
        for place in 0..parents.len() {
            parents[place] = parents[parents[place].index()];
        }
        Webs(parents)
    }

    pub fn of_reg(&self, reg: VReg) -> VReg {
        self.0[reg.index()]
    }

    pub fn of_result(&self, function: &Function, inst: InstId) -> Option<VReg> {
        Some(self.of_reg(function[inst].result()?.as_virtual()?))
    }

    pub fn of_crossing(&self, function: &Function, crossing: Crossing) -> Option<VReg> {
        let of_input = || Some(self.of_reg(crossing.input.as_virtual()?));
        self.of_result(function, crossing.inst).or_else(of_input)
    }
}

/// The operand that a matrix multiply adds its product to. `None` for any other instruction.
pub fn sum_operand(function: &Function, inst: InstId) -> Option<usize> {
    let opcode = function[inst].opcode;
    let is_matrix = opcode.is(Trait::MAI) || opcode.is(Trait::WMMA);
    function[inst]
        .signature()
        .position(OperandName::SRC2)
        .filter(|_| is_matrix)
}

/// Halves the path on the way.
fn root(parents: &mut [VReg], mut reg: VReg) -> VReg {
    while parents[reg.index()] != reg {
        parents[reg.index()] = parents[parents[reg.index()].index()];
        reg = parents[reg.index()];
    }
    reg
}
