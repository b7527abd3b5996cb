//! What a flipped verdict costs, and whether it is safe.

use super::bank_moves;
use super::check::{Finding, Severity};
use super::uniformity::{Uniformities, Uniformity};
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{Function, Inst, Loops};
use crate::passes::fix_sgpr_copies::{Choice, SgprFacts};
use crate::passes::{Facts, Trace};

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
        ("bank moves in loops", bank_moves(function, loops) as usize),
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
    let uniformities = std::cell::LazyCell::new(|| Uniformities::of(input));
    for id in flipped.ids().filter(|&id| flipped[id].is_flipped) {
        let label = flipped.label(id);
        let facts = &flipped[id].facts;
        if let Facts::Sgpr(SgprFacts::Accumulator { fits: false, .. }) = facts {
            dangers.push(format!(
                "{label} is over its register budget, so llc may spill or fail."
            ));
        }
        if let Some(score) = facts.score()
            && score.verdict == Choice::Readfirstlane
            && let Some(source) = score.source.as_virtual()
            && source.index() < input.vregs.len()
        {
            let (doubt, origin) = match uniformities.of_reg(source) {
                Uniformity::Uniform => continue,
                Uniformity::Divergent(origin) => ("may differ between lanes", origin),
                Uniformity::Unknown(origin) => ("is not known to be uniform", origin),
            };
            dangers.push(format!(
                "{label} reads only the first lane of {}, which {doubt}: it depends on `{}`, which {}.",
                input.reg_name(source),
                input.inst_text(origin.inst),
                origin.cause.words()
            ));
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
