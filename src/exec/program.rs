//! A function, decoded into operations on places.

use super::alu::{Arithmetic, Dpp};
use super::call::{self, Call};
use super::control::{Control, Flow};
use super::cross_lane::CrossLane;
use super::cursor::Cursor;
use super::group;
use super::launch::{Interface, Launch};
use super::memory::{Access, Memory};
use super::mode::SetMode;
use super::moves::{Move, Phi};
use super::opaque::Opaque;
use super::per_lane::per_lane_sgprs;
use super::product::{Multiplications, Product};
use super::registers::{Kind, Layout, Place, Source};
use super::run::{Keep, Run, Stop};
use super::wave::Wave;
use crate::mir::target::{Class, Generation, OperandName, Trait};
use crate::mir::{BlockId, Function, Inst, InstId, Operand, Reg, RegFlags};

/// What an SGPR holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantics {
    /// Before the pass: a copy from a vector register to an SGPR leaves each lane its own value.
    Selected,
    /// After it: an SGPR holds one value for the wave.
    Hardware,
}

pub struct Program {
    /// The function, and then those that it calls.
    pub(super) codes: Vec<Code>,
    interface: Interface,
}

/// One function.
pub(super) struct Code {
    /// By the index of a block's id.
    pub blocks: Vec<Block>,
    pub entry: Option<BlockId>,
    pub channel_count: usize,
    /// Whether it keeps its caller's registers by itself.
    pub saves_registers: bool,
    /// Its objects on the stack have fixed addresses, which a recursive call would share.
    pub has_one_frame: bool,
}

#[derive(Default)]
pub(super) struct Block {
    pub phis: Vec<(Phi, Line)>,
    /// The parts of later instructions that LLVM moves to the top of the block.
    pub prologue: Vec<(Control, InstId)>,
    pub lines: Vec<(Operation, Line)>,
    /// The number of lines, if it has no terminator.
    pub first_terminator: usize,
    /// What the vector PHIs of its successors take from it. These copies run before its terminators.
    pub vector_hand_overs: Vec<Move>,
    /// What the scalar PHIs take. These run after the terminators, which may define their sources.
    pub scalar_hand_overs: Vec<Move>,
    pub next: Option<BlockId>,
}

/// An instruction, with the whole of each register that it writes.
pub(super) struct Line {
    pub inst: InstId,
    pub results: Vec<(Reg, Place)>,
    pub writes_exec: bool,
}

pub(super) enum Operation {
    Nothing,
    Move(Move),
    Arithmetic(Arithmetic),
    Dpp(Box<Dpp>),
    Product(Product),
    SetMode(SetMode),
    CrossLane(CrossLane),
    Memory(Box<Access>),
    Control(Control),
    Call(Call),
    Opaque(Opaque),
}

impl Operation {
    fn decode(inst: &Decoder) -> Operation {
        if has_no_meaning(inst) {
            return Operation::Nothing;
        }
        let known = || {
            Move::decode(inst)
                .map(Operation::Move)
                .or_else(|| Control::decode(inst).map(Operation::Control))
                .or_else(|| Call::decode(inst).map(Operation::Call))
                .or_else(|| CrossLane::decode(inst).map(Operation::CrossLane))
                .or_else(|| Access::decode(inst).map(|access| Operation::Memory(access.into())))
                .or_else(|| SetMode::decode(inst).map(Operation::SetMode))
                .or_else(|| Product::decode(inst).map(Operation::Product))
                .or_else(|| Dpp::decode(inst).map(|dpp| Operation::Dpp(dpp.into())))
                .or_else(|| Arithmetic::decode(inst).map(Operation::Arithmetic))
        };
        let operation = if inst.inst.is_unknown() {
            None
        } else {
            known()
        };
        operation.unwrap_or_else(|| match Opaque::decode(inst) {
            Some(opaque) => Operation::Opaque(opaque),
            None => Operation::Control(Control::Stop(Stop::UnknownControl)),
        })
    }

    #[inline]
    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<Flow, Stop> {
        match self {
            Operation::Nothing | Operation::Call(_) => {}
            Operation::Move(moves) => moves.run(wave),
            Operation::Arithmetic(arithmetic) => arithmetic.run(wave),
            Operation::Dpp(dpp) => dpp.run(wave),
            Operation::Product(product) => product.run(wave),
            Operation::SetMode(setter) => setter.run(wave),
            Operation::CrossLane(operation) => operation.run(wave),
            Operation::Memory(access) => access.run(wave, memory)?,
            Operation::Control(control) => return control.run(wave),
            Operation::Opaque(opaque) => return Ok(opaque.run(wave, memory)),
        }
        Ok(Flow::Next)
    }
}

/// Waits, hints and markers. A wave that finishes each instruction before the next needs none of them.
fn has_no_meaning(inst: &Decoder) -> bool {
    const FAMILIES: &str = "ADJCALLSTACK ASYNCMARK BUFFER_GL BUFFER_INV BUFFER_WB BUNDLE \
        CFI_INSTRUCTION CONVERGENCECTRL DBG_ DS_NOP FAKE_USE GLOBAL_INV GLOBAL_WB IGLP_OPT KILL \
        LIFETIME_ SCHED_ SI_MASKED_UNREACHABLE S_CLAUSE S_DCACHE_ S_DELAY_ALU S_INST_PREFETCH \
        S_NOP S_SETPRIO S_SET_VGPR_MSB S_SLEEP S_WAIT V_NOP WAIT_ASYNCMARK";
    let is_listed = FAMILIES
        .split_ascii_whitespace()
        .any(|start| inst.name.starts_with(start));
    // A KILL of one register into another is how a copy looks once it has been coalesced.
    let is_virtual_copy = inst.inst.result().is_some_and(Reg::is_virtual);
    (is_listed && !is_virtual_copy) || releases_vgprs(inst)
}

/// From gfx11 on, a kernel ends with this message.
fn releases_vgprs(inst: &Decoder) -> bool {
    const DEALLOC_VGPRS: Operand = Operand::Imm(3);
    inst.name == "S_SENDMSG"
        && inst.layout.function.subtarget.generation >= Generation::Gfx11
        && inst.inst.operands.first() == Some(&DEALLOC_VGPRS)
}

impl Program {
    /// Its calls are opaque.
    pub fn new(function: &Function, semantics: Semantics) -> Program {
        Program::in_module(function, &[], semantics)
    }

    /// Calls are followed into the module's functions.
    pub fn in_module(function: &Function, module: &[Function], semantics: Semantics) -> Program {
        let functions = call::reachable(function, module);
        let mut layout = layout_of(function, semantics);
        let mut codes = vec![Code::of(&mut layout, &functions, semantics)];
        let mut top_of_stack = layout.frame.end;
        for callee in &functions[1..] {
            let mut layout = layout_of(callee, semantics);
            layout.frame.move_above(top_of_stack);
            top_of_stack = layout.frame.end;
            codes.push(Code::of(&mut layout, &functions, semantics));
        }
        Program {
            codes,
            interface: Interface::of(&layout),
        }
    }

    pub(super) fn main(&self) -> &Code {
        &self.codes[0]
    }

    /// Fails if the launch does not fit the function.
    pub fn run(&self, launch: &Launch, keep: Keep) -> Result<Run, String> {
        let channel_count = self.main().channel_count;
        group::run(&self.interface, channel_count, launch, keep, || {
            Cursor::new(self)
        })
    }
}

fn layout_of(function: &Function, semantics: Semantics) -> Layout<'_> {
    match semantics {
        Semantics::Selected => Layout::of(function, Some(&per_lane_sgprs(function))),
        Semantics::Hardware => Layout::of(function, None),
    }
}

impl Code {
    fn of(layout: &mut Layout, functions: &[&Function], semantics: Semantics) -> Code {
        let function = layout.function;
        let multiplications = Multiplications::default();
        let mut blocks: Vec<Block> = Vec::new();
        blocks.resize_with(function.block_capacity(), Block::default);
        for (place, &block) in function.layout.iter().enumerate() {
            let next = function.layout.get(place + 1).copied();
            let is_successor = |next: &BlockId| function.successors(block).any(|own| own == *next);
            blocks[block.index()].next = next.filter(is_successor);
            for inst in function.insts_of(block) {
                if function[inst].opcode.is_phi() {
                    add_phi(layout, &mut blocks, block, inst);
                } else {
                    blocks[block.index()].add(&Decoder {
                        layout,
                        functions,
                        multiplications: &multiplications,
                        id: inst,
                        inst: &function[inst],
                        name: function.opcode_name(inst),
                        semantics,
                    });
                }
            }
        }
        let saves_registers = call::has_prologue(function);
        Code {
            blocks,
            entry: function.layout.first().copied(),
            channel_count: layout.channel_count,
            saves_registers,
            has_one_frame: !saves_registers && !layout.frame.is_empty(),
        }
    }
}

impl Block {
    fn add(&mut self, inst: &Decoder) {
        let mut operation = Operation::decode(inst);
        if let Operation::Control(control) = &operation
            && let Some(early) = control.prologue(|mask| self.writes(mask))
        {
            self.prologue.push((early, inst.id));
        }
        if matches!(operation, Operation::Nothing) && inst.inst.opcode.is_debug() {
            return;
        }
        if inst.layout.function.gaps.cut.contains(&inst.id) {
            operation = Operation::Control(Control::Stop(Stop::CutInstruction));
        }
        let line = Line::of(inst.layout, inst.id);
        if self.first_terminator == self.lines.len() && !inst.inst.is(Trait::TERMINATOR) {
            self.first_terminator += 1;
        }
        self.lines.push((operation, line));
    }

    fn writes(&self, place: Place) -> bool {
        let body = &self.lines[..self.first_terminator];
        let mut results = body.iter().flat_map(|(_, line)| &line.results);
        results.any(|(_, written)| written.first == place.first)
    }
}

impl Line {
    fn of(layout: &Layout, inst: InstId) -> Line {
        let outputs = layout.function[inst].outputs();
        let results: Vec<_> = outputs
            .filter_map(|(_, output)| Some((output.reg, layout.whole(output.reg)?)))
            .collect();
        Line {
            inst,
            writes_exec: results.iter().any(|(_, place)| place.is_exec()),
            results,
        }
    }
}

/// A PHI is run as LLVM lowers it: each predecessor copies its value into one register, under its
/// own EXEC, and the PHI reads that register.
fn add_phi(layout: &mut Layout, blocks: &mut [Block], block: BlockId, inst: InstId) {
    let phi = &layout.function[inst];
    let Some(result) = phi.reg(0).map(|result| layout.target(result)) else {
        return;
    };
    let incoming = layout.fresh_like(result);
    for (_, input, from) in phi.phi_inputs() {
        let copy = Move::copy(incoming, layout.source(input.into()));
        let from = &mut blocks[from.index()];
        match result.kind {
            Kind::Vector | Kind::Boolean => from.vector_hand_overs.push(copy),
            Kind::Scalar | Kind::Either => from.scalar_hand_overs.push(copy),
        }
    }
    let line = Line::of(layout, inst);
    blocks[block.index()]
        .phis
        .push((Phi { result, incoming }, line));
}

/// An instruction, with what decoding asks of it.
pub(super) struct Decoder<'a> {
    pub layout: &'a Layout<'a>,
    /// Those of the program.
    pub functions: &'a [&'a Function],
    pub multiplications: &'a Multiplications,
    pub id: InstId,
    pub inst: &'a Inst,
    pub name: &'a str,
    pub semantics: Semantics,
}

impl Decoder<'_> {
    pub fn operand_name(&self, index: usize) -> OperandName {
        let slot = self.inst.signature().slot(index);
        slot.map_or(OperandName::UNNAMED, |slot| slot.name())
    }

    pub fn operand_class(&self, index: usize) -> Option<Class> {
        let subtarget = &self.layout.function.subtarget;
        subtarget.operand_class(self.inst.opcode, index)
    }

    pub fn source(&self, index: usize) -> Option<Source> {
        Some(self.layout.source(*self.inst.operands.get(index)?))
    }

    pub fn named(&self, name: OperandName) -> Option<Source> {
        Some(self.layout.source(self.inst.named(name)?))
    }

    /// Zero if the instruction has no such operand.
    pub fn number(&self, name: OperandName) -> i64 {
        let operand = self.inst.named(name);
        operand.and_then(Operand::as_imm).unwrap_or(0)
    }

    /// The explicit result at this index.
    pub fn target(&self, index: usize) -> Option<Place> {
        let operand = self.inst.reg(index)?;
        let is_explicit_result = operand.is_def() && !operand.has(RegFlags::IMPLICIT);
        is_explicit_result.then(|| self.layout.target(operand))
    }

    pub fn block(&self) -> Option<BlockId> {
        self.inst
            .operands
            .iter()
            .find_map(|operand| operand.as_block())
    }
}
