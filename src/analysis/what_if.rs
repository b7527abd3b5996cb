//! What a flipped verdict costs, and whether it is safe.

use super::check::{Finding, Severity};
use super::uniformity::{Uniformities, Uniformity};
use crate::measure::{Loops, bank_moves};
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{Function, InstId};
use crate::passes::fix_sgpr_copies::{Choice, SgprFacts};
use crate::passes::{Facts, Trace};

/// One count of what a function holds, for setting one run beside another.
pub struct Cost {
    pub name: &'static str,
    pub count: usize,
    /// Even a count of 0 is worth saying.
    pub is_chief: bool,
}

pub fn costs(function: &Function, loops: &Loops) -> Vec<Cost> {
    let cost = |name, is_counted: &dyn Fn(InstId) -> bool| Cost {
        name,
        count: function.insts().filter(|&inst| is_counted(inst)).count(),
        is_chief: false,
    };
    let has = |inst: InstId, opcode: Opcode| function[inst].opcode == opcode;
    vec![
        Cost {
            name: "bank moves in loops",
            count: bank_moves(function, loops) as usize,
            is_chief: !loops.is_empty(),
        },
        cost("waterfall loops", &|inst| has(inst, op::SI_WATERFALL_LOOP)),
        cost("instructions", &|_| true),
        cost("instructions in loops", &|inst| loops.holds(function, inst)),
        cost("scalar instructions", &|inst| {
            function[inst].is(Trait::SALU)
        }),
        cost("vector instructions", &|inst| {
            function[inst].is(Trait::VALU)
        }),
        cost("readfirstlanes", &|inst| has(inst, op::V_READFIRSTLANE_B32)),
        cost("copies", &|inst| has(inst, Opcode::COPY)),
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
