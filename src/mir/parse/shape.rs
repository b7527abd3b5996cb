//! Catches MIR that parses but is broken, while there is still a line to point at.

use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{DefUse, Diagnostic, Function, Inst, InstId, LoopForest, Operand, RegFlags, VReg};

/// For loops. The checker asks about each one around a value, so its work grows with their depth.
const DEEPEST_NESTING: u32 = 256;

/// Newer versions of LLVM add operands to the end of a target's instructions.
pub fn extra_operands(inst: &Inst) -> Option<String> {
    let signature = inst.signature();
    let wanted = signature.slots().len();
    if inst.operands.len() <= wanted
        || signature.is(Trait::VARIADIC)
        || signature.is(Trait::GENERIC)
    {
        return None;
    }
    let found = inst.explicit_count();
    (found > wanted && has_results(inst)).then(|| {
        format!("in LLVM {}, {} takes {wanted} explicit operands, counting results, but this has {found}", inst.llvm, inst.opcode.name())
    })
}

fn has_results(inst: &Inst) -> bool {
    (0..inst.signature().result_count())
        .all(|index| inst.reg(index).is_some_and(|reg| reg.is_def()))
}

pub fn check_operands(inst: &Inst) -> Result<(), String> {
    let explicit = &inst.operands[..inst.explicit_count()];
    let is_input = |operand: &Operand| operand.as_reg().is_some_and(|reg| !reg.is_def());
    let has_pairs = |is_second: fn(Operand) -> bool| {
        inst.result().is_some()
            && explicit[1..].chunks(2).all(
                |pair| matches!(pair, [first, second] if is_input(first) && is_second(*second)),
            )
    };
    let name = || inst.opcode.name();
    let wanted = inst.signature().slots().len();
    match inst.opcode {
        Opcode::PHI if !has_pairs(|second| second.as_block().is_some()) => {
            Err("a PHI takes a result, then pairs of a register and a block".into())
        }
        Opcode::REG_SEQUENCE if !has_pairs(|second| second.as_part().is_some()) => Err(
            "a REG_SEQUENCE takes a result, then pairs of a register and a subregister index"
                .into(),
        ),
        // Its one operand is written with commas.
        op::CFI_INSTRUCTION => Ok(()),
        _ if inst.is(Trait::VARIADIC) => Ok(()),
        _ if explicit.len() != wanted => Err(format!(
            "{} takes {wanted} explicit operands, counting results, but has {}",
            name(),
            explicit.len()
        )),
        _ if !has_results(inst) => Err(format!("{} needs its results in front of `=`", name())),
        Opcode::COPY if !is_input(&explicit[1]) => Err("a COPY reads a register".into()),
        _ => Ok(()),
    }
}

fn at_line_of(source: &str, inst: &Inst, message: String) -> Diagnostic {
    Diagnostic::at(
        source,
        source[inst.source_offset as usize..]
            .lines()
            .next()
            .unwrap_or_default(),
        message,
    )
}

pub fn check_nesting(source: &str, function: &Function) -> Result<(), Diagnostic> {
    // Each loop has a header of its own, so most functions are too small to need the search.
    if function.layout.len() <= DEEPEST_NESTING as usize {
        return Ok(());
    }
    let loops = LoopForest::of_function(function);
    let Some(&deep) = function
        .layout
        .iter()
        .find(|&&block| loops.depth(block.index()) > DEEPEST_NESTING)
    else {
        return Ok(());
    };
    let message = format!(
        "{} is nested past the limit of {DEEPEST_NESTING} loops",
        function.block_name(deep)
    );
    let onwards = function.layout.iter().skip_while(|&&block| block != deep);
    Err(
        match onwards.flat_map(|&block| function.insts_of(block)).next() {
            Some(first) => at_line_of(source, &function[first], message),
            None => Diagnostic::general(message),
        },
    )
}

/// Looks for registers that have two definitions, none, or no value behind them.
pub fn check_values(
    source: &str,
    function: &Function,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let diagnose = |inst: InstId, reg: VReg, complaint: &str| {
        at_line_of(
            source,
            &function[inst],
            format!("{} {complaint}", function.reg_name(reg)),
        )
    };
    let mut is_defined = vec![false; function.vregs.len()];
    for inst in function.insts() {
        for reg in function[inst]
            .outputs()
            .filter_map(|(_, output)| output.reg.as_virtual())
        {
            if std::mem::replace(&mut is_defined[reg.index()], true) {
                let redefinition = diagnose(
                    inst,
                    reg,
                    "is defined a second time, but the pass expects SSA form",
                );
                // llc accepts such a function unless it claims to be in SSA form.
                if function.has_property("isSSA") {
                    return Err(redefinition);
                }
                warnings.push(redefinition);
            }
        }
    }
    for inst in function
        .insts()
        .filter(|&inst| !function[inst].opcode.is_debug())
    {
        let inputs = function[inst]
            .inputs()
            .filter(|(_, input)| !input.has(RegFlags::UNDEF));
        for reg in inputs.filter_map(|(_, input)| input.reg.as_virtual()) {
            if !std::mem::replace(&mut is_defined[reg.index()], true) {
                warnings.push(diagnose(inst, reg, "is read but never defined"));
            }
        }
    }
    if let Some((inst, reg)) = first_valueless(function) {
        warnings.push(diagnose(
            inst,
            reg,
            "has no value: it comes from a cycle of PHIs and copies that nothing enters",
        ));
    }
    Ok(())
}

fn first_valueless(function: &Function) -> Option<(InstId, VReg)> {
    let forwarded = |inst: InstId| {
        let result = function[inst].result()?.as_virtual()?;
        (matches!(function[inst].opcode, Opcode::PHI | Opcode::COPY)
            && function[inst].operands.len() > 1)
            .then_some((inst, result))
    };
    let mut pending: Vec<_> = function.insts().filter_map(forwarded).collect();
    let mut has_value = vec![true; function.vregs.len()];
    for (_, result) in &pending {
        has_value[result.index()] = false;
    }
    let mut settle = |(inst, result): (InstId, VReg)| {
        let mut inputs = function[inst]
            .inputs()
            .filter(|(_, input)| !input.has(RegFlags::IMPLICIT));
        let gains = !has_value[result.index()]
            && inputs.any(|(_, input)| {
                input
                    .reg
                    .as_virtual()
                    .is_none_or(|reg| has_value[reg.index()])
            });
        has_value[result.index()] |= gains;
        gains
    };

    // One sweep settles nearly every function, without the cost of def-use lists.
    pending.retain(|&entry| !settle(entry));
    if pending.is_empty() {
        return None;
    }
    let lists = DefUse::of(function);
    let mut work = pending.clone();
    while let Some(entry) = work.pop() {
        if settle(entry) {
            work.extend(
                lists
                    .uses(entry.1)
                    .filter_map(|mention| forwarded(mention.inst)),
            );
        }
    }
    pending
        .into_iter()
        .find(|(_, result)| !has_value[result.index()])
}
