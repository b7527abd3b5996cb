//! Every way in which a function can change, as values that can be applied and undone.

use crate::mir::target::Opcode;
use crate::mir::{
    BlockId, Constraint, Function, InstId, Mention, Operand, Position, Successors, VReg,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Insert {
        inst: InstId,
        at: Position,
    },
    Erase {
        inst: InstId,
        from: Position,
    },
    Move {
        inst: InstId,
        from: Position,
        to: Position,
    },
    Opcode {
        inst: InstId,
        old: Opcode,
        new: Opcode,
    },
    Operand {
        at: Mention,
        old: Operand,
        new: Operand,
    },
    InsertOperand {
        at: Mention,
        operand: Operand,
    },
    RemoveOperand {
        at: Mention,
        operand: Operand,
    },
    AddReg {
        reg: VReg,
        is_listed: bool,
    },
    Constrain {
        reg: VReg,
        old: Constraint,
        new: Constraint,
    },
    /// Says that `new` takes over from `old`. The edits to each operand follow it.
    Supersede {
        old: VReg,
        new: VReg,
    },
    AddBlock {
        block: BlockId,
        place: usize,
    },
    Successors {
        block: BlockId,
        old: Box<Successors>,
        new: Box<Successors>,
    },
    /// Moves `first` and the rest of its block into an empty block.
    MoveTail {
        first: InstId,
        from: BlockId,
        to: BlockId,
    },
    /// Sets one of the function's properties to true. `old` and `new` are its whole header.
    Property {
        name: &'static str,
        old: Box<[String; 2]>,
        new: Box<[String; 2]>,
    },
}

impl Edit {
    pub fn apply(&self, function: &mut Function) {
        self.play(function, true);
    }

    pub fn undo(&self, function: &mut Function) {
        self.play(function, false);
    }

    fn play(&self, function: &mut Function, forwards: bool) {
        fn pick<T>(forwards: bool, old: T, new: T) -> T {
            if forwards { new } else { old }
        }
        match (self, forwards) {
            (&Edit::Insert { inst, at }, true) | (&Edit::Erase { inst, from: at }, false) => {
                function.link(inst, at)
            }
            (&(Edit::Insert { inst, .. } | Edit::Erase { inst, .. }), _) => function.unlink(inst),
            (&Edit::Move { inst, from, to }, _) => {
                function.unlink(inst);
                function.link(inst, pick(forwards, from, to));
            }
            (&Edit::Opcode { inst, old, new }, _) => {
                function[inst].opcode = pick(forwards, old, new)
            }
            (&Edit::Operand { at, old, new }, _) => {
                function[at.inst].operands[at.index()] = pick(forwards, old, new)
            }
            (&Edit::InsertOperand { at, operand }, true)
            | (&Edit::RemoveOperand { at, operand }, false) => {
                function[at.inst].operands.insert(at.index(), operand);
            }
            (&(Edit::InsertOperand { at, .. } | Edit::RemoveOperand { at, .. }), _) => {
                function[at.inst].operands.remove(at.index());
            }
            (&Edit::AddReg { reg, is_listed }, _) => {
                function[reg].is_listed = is_listed && forwards
            }
            (&Edit::Constrain { reg, old, new }, _) => {
                function[reg].constraint = pick(forwards, old, new)
            }
            (Edit::Supersede { .. }, _) => {}
            (Edit::Property { old, new, .. }, _) => {
                function.header.clone_from(pick(forwards, old, new))
            }
            (&Edit::AddBlock { block, place }, true) => function.layout.insert(place, block),
            (&Edit::AddBlock { place, .. }, false) => drop(function.layout.remove(place)),
            (Edit::Successors { block, old, new }, _) => function[*block]
                .successors
                .clone_from(pick(forwards, old, new)),
            (&Edit::MoveTail { first, from, to }, _) => {
                let mut next = Some(first);
                while let Some(inst) = next {
                    next = function.next(inst);
                    function.unlink(inst);
                    function.link(
                        inst,
                        Position {
                            block: pick(forwards, from, to),
                            before: None,
                        },
                    );
                }
            }
        }
    }

    pub fn inserted(&self) -> Option<InstId> {
        if let Edit::Insert { inst, .. } = *self {
            Some(inst)
        } else {
            None
        }
    }

    /// The instruction that the edit writes, if it writes one.
    pub fn inst(&self) -> Option<InstId> {
        match *self {
            Edit::Insert { inst, .. } | Edit::Erase { inst, .. } | Edit::Move { inst, .. } => {
                Some(inst)
            }
            Edit::Opcode { inst, .. } => Some(inst),
            Edit::Operand { at, .. }
            | Edit::InsertOperand { at, .. }
            | Edit::RemoveOperand { at, .. } => Some(at.inst),
            _ => None,
        }
    }
}
