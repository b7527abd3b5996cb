//! Reads a body that may be damaged or incomplete. What is missing gets a stand-in, and is noted in `Gaps`.

use super::body::Reader;
use super::tokens::{Cursor, Fault};
use super::{TargetRequest, ir, missing_blocks, stand_ins};
use crate::mir::target::Trait;
use crate::mir::{Diagnostic, Function, InstId, Operand, RegFlags, VReg};

/// What stands for lines or operands that are left out.
pub const CUT: &str = "...";

pub(super) fn is_cut(function: &Function, operand: Operand) -> bool {
    matches!(operand, Operand::Other(text) if function.text(text) == CUT)
}

pub struct Excerpt<'a> {
    pub name: &'a str,
    /// Any lines of the IR module.
    pub ir: &'a str,
    /// Entries of the `registers:` list, then the body.
    pub text: &'a str,
    pub body_start: usize,
    /// Whether something after the body shows that it ends there.
    pub is_closed: bool,
}

/// Fails only for the target, or past a limit. A line that cannot be read gets a warning, and counts as cut.
pub fn parse_excerpt(
    excerpt: &Excerpt,
    request: &TargetRequest,
) -> Result<(Function, Vec<Diagnostic>), Diagnostic> {
    let mut warnings = Vec::new();
    let ir = ir::IrModule::read(excerpt.ir);
    let mut function = super::declare(excerpt.name.to_owned(), &ir, request, &mut warnings)?;
    function.gaps.lacks_ir = !ir.defines(excerpt.name);

    let (registers, body) = excerpt.text.split_at(excerpt.body_start);
    let mut reader = Reader::new(excerpt.text, function, &mut warnings);
    reader.is_lenient = true;
    if let Err(fault) = reader.read_register_list(registers) {
        reader.warnings.push(fault);
    }
    let mut unlabelled = None;
    for line in body.lines() {
        if line == CUT {
            reader.function.gaps.lacks_lines = true;
            continue;
        } else if reader.function.layout.is_empty() && !line.starts_with("bb.") {
            let block = reader.function.add_block(0);
            reader.function.layout.push(block);
            unlabelled = Some(block);
        }
        if let Err(Fault(piece, message)) = reader.line(Cursor(line)) {
            reader.warnings.push(Diagnostic::at(
                excerpt.text,
                piece,
                format!("this line is left out: {message}"),
            ));
            reader.function.gaps.lacks_lines = true;
        }
    }

    let awaited = reader.awaited_blocks.keys().copied().collect();
    let mut function = reader.function;
    let last = function
        .layout
        .last()
        .and_then(|&block| function.insts_backwards(block).next());
    let ends_properly =
        excerpt.is_closed || last.is_some_and(|last| function[last].is(Trait::TERMINATOR));
    missing_blocks::supply(&mut function, awaited, unlabelled);
    super::shape::check_nesting(excerpt.text, &function)?;
    stand_ins::guess_classes(&mut function);
    stand_ins::supply_operands(&mut function);
    drop_implied_ties(&mut function);
    function.gaps.undefined = undefined_registers(&function).collect();
    let gaps = &mut function.gaps;
    gaps.lacks_lines |=
        !ends_properly || !gaps.undefined.is_empty() || !gaps.missing_blocks.is_empty();
    gaps.lacks_lines |= unlabelled.is_some() || !gaps.cut.is_empty();
    function.trace_unclear_instructions();
    Ok((function, warnings))
}

fn undefined_registers(function: &Function) -> impl Iterator<Item = VReg> {
    let mut is_defined = vec![false; function.vregs.len()];
    let results = function.insts().flat_map(|inst| function[inst].outputs());
    for reg in results.filter_map(|(_, result)| result.reg.as_virtual()) {
        is_defined[reg.index()] = true;
    }
    let inputs = function
        .insts()
        .filter(|&inst| !function[inst].opcode.is_debug());
    let inputs = inputs
        .flat_map(|inst| function[inst].inputs())
        .filter(|(_, input)| !input.has(RegFlags::UNDEF));
    inputs
        .filter_map(|(_, input)| input.reg.as_virtual())
        .filter(move |reg| !is_defined[reg.index()])
}

/// A dump spells out every tie, and a `.mir` file only those that the opcode does not imply.
pub(super) fn drop_implied_ties(function: &mut Function) {
    for inst in (0..function.inst_capacity()).map(InstId::at) {
        let signature = function[inst].signature();
        for (operand, slot) in function[inst].operands.iter_mut().zip(signature.slots()) {
            if let Operand::Reg(register) = operand {
                register.tied_to = register.tied_to.filter(|_| slot.tied_to().is_none());
            }
        }
    }
}
