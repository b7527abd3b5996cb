//! One function, decoded into blocks of operations.

use super::super::call::Call;
use super::super::launch::{StackObject, stack_objects};
use super::super::registers::{Layout, Place};
use super::super::run::Stop;
use super::decode::{Decoder, Surroundings};
use super::machine::Action;
use super::order::Order;
use super::promises::Promises;
use super::register::Register;
use crate::mir::{BlockId, DefUse, Function, InstId, Reg};

pub struct Routine {
    /// By the index of a block's id.
    pub blocks: Vec<Block>,
    pub entry: Option<BlockId>,
    /// For each channel, whether it is read outside the block that writes it.
    pub outlasts_block: Vec<bool>,
    pub stack_objects: Vec<StackObject>,
}

#[derive(Default)]
pub struct Block {
    pub lines: Vec<Line>,
    /// Taken by the lanes that no branch took. With none, the block ends in `unreachable`.
    pub fall_through: Option<Edge>,
}

pub struct Line {
    pub inst: InstId,
    pub operation: Operation,
    pub results: Vec<(Reg, Register)>,
}

pub enum Operation {
    /// A PHI is this too, since its edges have given it its value.
    Nothing,
    Act(Action),
    /// With no condition, every lane takes it.
    Branch(Option<Register>, Edge),
    Barrier,
    Call(Call),
    /// With each register that is returned, and its index among the operands.
    Return(Vec<(usize, Place)>),
    Stop(Stop),
}

pub struct Edge {
    pub to: BlockId,
    pub rank: usize,
    /// Each PHI's result, and what it takes along this edge.
    pub hand_overs: Vec<(Register, Register)>,
}

impl Routine {
    pub fn of(function: &Function, surroundings: &Surroundings) -> Routine {
        let builder = Builder {
            function,
            registers: registers(function),
            order: Order::of(function),
        };
        let layout = Layout::of(function, None);
        let promises = Promises::of(function, surroundings.ir, surroundings.flags);
        let uses = DefUse::of(function);
        let mut blocks = Vec::new();
        blocks.resize_with(function.block_capacity(), Block::default);
        for (place, &id) in function.layout.iter().enumerate() {
            let block = &mut blocks[id.index()];
            for inst in function.insts_of(id) {
                if !function[inst].opcode.is_debug() {
                    let decoder = Decoder::new(
                        surroundings,
                        &layout,
                        &promises,
                        &uses,
                        &builder.registers,
                        inst,
                    );
                    let outputs = function[inst].outputs().map(|(_, output)| output.reg);
                    block.lines.push(Line {
                        inst,
                        operation: builder.operation(id, &decoder),
                        results: outputs
                            .filter(|reg| reg.is_virtual())
                            .zip(decoder.results)
                            .collect(),
                    });
                }
            }
            if let Some(&next) = function.layout.get(place + 1)
                && function.successors(id).any(|own| own == next)
            {
                block.fall_through = Some(builder.edge(id, next));
            }
        }
        Routine {
            blocks,
            entry: function.layout.first().copied(),
            outlasts_block: builder.outlasts_block(),
            stack_objects: stack_objects(function),
        }
    }
}

/// By the index of a virtual register. One that has a class and no type is as wide as its class.
fn registers(function: &Function) -> Vec<Register> {
    let mut registers = Vec::new();
    let mut next = 0;
    for reg in function.all_regs() {
        let typed = Register::of_type(next, function.text(function[reg].value_type));
        let class_bits = function.class(reg).map_or(32, |class| class.bits().max(1));
        let register = typed.unwrap_or(Register::of_bits(next, class_bits));
        next = register.channels().end;
        registers.push(register);
    }
    registers
}

struct Builder<'a> {
    function: &'a Function,
    registers: Vec<Register>,
    order: Order,
}

impl Builder<'_> {
    fn operation(&self, block: BlockId, inst: &Decoder) -> Operation {
        let target = inst
            .inst
            .operands
            .iter()
            .find_map(|operand| operand.as_block());
        let call = Call::of(self.function, inst.id, inst.surroundings.functions);
        match (inst.intrinsic().unwrap_or(inst.name), target, call) {
            ("G_PHI" | "PHI", ..) => Operation::Nothing,
            ("G_BR" | "G_BRCOND", Some(to), _) => {
                Operation::Branch(inst.inputs.first().copied(), self.edge(block, to))
            }
            (_, _, Some(call)) => Operation::Call(call),
            ("SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_ENDPGM", ..) => {
                let place = |(index, input): (usize, crate::mir::RegOperand)| {
                    Some((index, inst.layout.named(input.reg.as_physical()?.name())?))
                };
                Operation::Return(inst.inst.inputs().filter_map(place).collect())
            }
            ("s.barrier", ..) => Operation::Barrier,
            ("s.barrier.wait", ..) if inst.immediate(0) == Some(-1) => Operation::Barrier,
            ("G_TRAP" | "G_UBSANTRAP", ..) => Operation::Stop(Stop::Trap),
            (name, ..) if target.is_some() || steers(name) => Operation::Stop(Stop::UnknownControl),
            (name, ..) if is_marker(name) => Operation::Nothing,
            _ => Operation::Act(inst.action()),
        }
    }

    fn edge(&self, from: BlockId, to: BlockId) -> Edge {
        let register = |reg: Reg| Some(self.registers[reg.as_virtual()?.index()]);
        let mut hand_overs = Vec::new();
        let insts = self.function.insts_of(to).map(|inst| &self.function[inst]);
        for phi in insts.take_while(|inst| inst.opcode.is_phi()) {
            let input = phi.phi_inputs().find(|&(_, _, block)| block == from);
            let input = input.and_then(|(_, input, _)| register(input.reg));
            hand_overs.extend(phi.result().and_then(register).zip(input));
        }
        Edge {
            to,
            rank: self.order.rank(from, to),
            hand_overs,
        }
    }

    fn outlasts_block(&self) -> Vec<bool> {
        let function = self.function;
        let count = self.registers.last().map_or(0, |last| last.channels().end);
        let mut outlasts = vec![false; count];
        let mut homes = vec![None; self.registers.len()];
        for inst in function.insts() {
            let block = function.block_of(inst);
            for (_, operand) in function[inst].regs() {
                let Some(reg) = operand.reg.as_virtual() else {
                    continue;
                };
                let home = *homes[reg.index()].get_or_insert(block);
                if home != block || function[inst].opcode.is_phi() {
                    outlasts[self.registers[reg.index()].channels()].fill(true);
                }
            }
        }
        outlasts
    }
}

/// These decide what runs next, which lanes run, or how floats are rounded, in ways that are not followed.
fn steers(name: &str) -> bool {
    const STARTS: &str = "G_BRINDIRECT G_BRJT G_SET_ G_RESET_ G_WRITE_REGISTER SI_TCRETURN SI_CS_CHAIN \
        G_AMDGPU_WHOLE_WAVE endpgm init.exec init.whole.wave s.setreg s.barrier.wait wqm.demote";
    STARTS
        .split_ascii_whitespace()
        .any(|start| name.starts_with(start))
}

/// Waits, hints and markers.
fn is_marker(name: &str) -> bool {
    const STARTS: &str = "ADJCALLSTACK CONVERGENCECTRL FAKE_USE G_PREFETCH G_STACKRESTORE LIFETIME_ \
        asyncmark end.cf iglp.opt s.nop s.setprio s.sleep s.wait sched. wait.asyncmark";
    name == "s.barrier.signal"
        || STARTS
            .split_ascii_whitespace()
            .any(|start| name.starts_with(start))
}
