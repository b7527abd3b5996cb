//! What a flipped verdict costs, and whether it is safe.

use super::check::divergence::Divergence;
use super::check::{Finding, Severity};
use super::crossings_in_loops;
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{Function, Inst, Loops};
use crate::passes::{Trace, Value};

/// Named counts of what a function holds, for setting one run beside another.
pub fn costs(function: &Function, loops: &Loops) -> Vec<(&'static str, usize)> {
    let number_of = |is_wanted: fn(&Inst) -> bool| {
        function
            .insts()
            .filter(|&inst| is_wanted(&function[inst]))
            .count()
    };
    let looped = function
        .layout
        .iter()
        .filter(|&&block| loops.depth(block) > 0);
    vec![
        ("instructions", function.insts().count()),
        (
            "instructions in loops",
            looped.map(|&block| function.insts_of(block).count()).sum(),
        ),
        (
            "scalar instructions",
            number_of(|inst| inst.is(Trait::SALU)),
        ),
        (
            "vector instructions",
            number_of(|inst| inst.is(Trait::VALU)),
        ),
        (
            "readfirstlanes",
            number_of(|inst| inst.opcode == op::V_READFIRSTLANE_B32),
        ),
        ("copies", number_of(|inst| inst.opcode == Opcode::COPY)),
        (
            "bank copies in loops",
            crossings_in_loops(function, loops).len(),
        ),
        (
            "waterfall loops",
            number_of(|inst| inst.opcode == op::SI_WATERFALL_LOOP),
        ),
    ]
}

/// Why the flips of a run may give wrong code, or none. `findings` are those without and with the flips.
pub fn flip_dangers(
    input: &Function,
    flipped: &Trace,
    [before, after]: [&[Finding]; 2],
) -> Vec<String> {
    let mut dangers = Vec::new();
    let divergence = std::cell::LazyCell::new(|| Divergence::of(input));
    for id in flipped.ids().filter(|&id| flipped[id].is_flipped) {
        let (facts, label) = (&flipped[id].facts, flipped.label(id));
        for fact in facts.values() {
            match fact {
                ("source", Value::Reg(source)) if facts.verdict() == "readfirstlane" => {
                    let known = source
                        .as_virtual()
                        .filter(|reg| reg.index() < input.vregs.len());
                    dangers.extend(known.and_then(|reg| divergence.source(reg)).map(|origin| {
                        format!(
                            "{label} reads only the first lane of {}, which may differ between lanes: it depends on `{}`, which {}.",
                            input.reg_name(source),
                            input.inst_text(origin.inst),
                            origin.cause.words()
                        )
                    }));
                }
                ("fits", Value::Flag(false)) => dangers.push(format!(
                    "{label} is over its register budget, so llc may spill or fail."
                )),
                _ => {}
            }
        }
    }
    let errors = |findings: &[Finding], code| {
        findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error && finding.code == code)
            .count()
    };
    let mut new: Vec<_> = after
        .iter()
        .filter(|finding| errors(after, finding.code) > errors(before, finding.code))
        .collect();
    new.dedup_by_key(|finding| finding.code);
    dangers.extend(
        new.into_iter()
            .map(|finding| format!("it adds the error {}: {}", finding.code, finding.message)),
    );
    dangers
}
