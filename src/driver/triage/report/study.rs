//! Runs every rule on one function, and sets each result beside the reporter's.

use super::phi_copies;
use super::rule_match::{self, Depth, Verdict};
use crate::analysis::check::{Finding, Severity, check_after_only, examine};
use crate::analysis::values::Coverage;
use crate::driver::Input;
use crate::input::Stage;
use crate::mir::target::Arch;
use crate::mir::{Function, InstId};
use crate::passes::Trace;
use anyhow::Result;

pub struct Study<'a> {
    pub input: &'a Input,
    pub function: &'a Function,
    /// What the reporter's compiler made. It is `function` itself when there is no input.
    pub after: Option<&'a Function>,
    pub has_input: bool,
    /// One for each rule, with how its result compares with `after`.
    pub runs: Vec<(Trace, Option<Verdict>)>,
    pub depth: Depth,
    /// The run that explains the reporter's output, or else LLVM's own.
    chosen: usize,
    pub findings: Vec<Finding>,
    /// How far values were compared. `None` when there is no input.
    pub coverage: Option<Coverage>,
}

impl<'a> Study<'a> {
    pub fn of(input: &'a Input, function: &'a Function) -> Result<Study<'a>> {
        let origin = input.origin(function);
        let has_input = origin.is_none_or(|origin| match origin.piece.stage {
            Stage::Before => true,
            Stage::Unstated => {
                origin.after.is_some() || phi_copies::find(function, |_| false).is_empty()
            }
            // No other pass sees AMDGPU's MIR between instruction selection and this one.
            Stage::Elsewhere => function.subtarget.arch != Arch::Amdgpu,
            Stage::After => false,
        });
        let after = if has_input {
            origin.and_then(|origin| Some(&origin.after.as_ref()?.1))
        } else {
            Some(function)
        };
        let depth = match after {
            _ if !has_input => Depth::Phis,
            Some(after) if after.gaps.lacks_lines || function.gaps.lacks_lines => Depth::ShownLines,
            _ => Depth::EveryLine,
        };
        let before = if has_input {
            function.clone()
        } else {
            phi_copies::unwind(function)
        };
        let mut runs = Vec::new();
        for rule in input.pass_for(function)?.rules_in(function.llvm()) {
            let trace = input.run(before.clone(), Some(rule.name))?;
            let verdict = after.map(|after| rule_match::judge(&before, &trace, after, depth));
            runs.push((trace, verdict));
        }
        let chosen = runs
            .iter()
            .position(|(_, verdict)| matches!(verdict, Some(Verdict::Fits)))
            .unwrap_or(0);
        let trace = has_input.then(|| &runs[chosen].0);
        let checked = trace.map_or(function, |trace| &trace.function);
        let (findings, coverage) = match trace.map(examine) {
            Some(examination) => (examination.findings, Some(examination.coverage)),
            None => (check_after_only(function), None),
        };
        let mut findings = supported(checked, findings);
        input.add_commands(checked, trace, &mut findings);
        Ok(Study {
            input,
            function,
            after,
            has_input,
            runs,
            depth,
            chosen,
            findings,
            coverage,
        })
    }

    /// Smaller is more urgent.
    pub fn urgency(&self) -> (bool, Severity, bool) {
        let worst = self.findings.iter().map(|finding| finding.severity).min();
        (
            !self.departs(),
            worst.unwrap_or(Severity::Note),
            worst.is_none(),
        )
    }

    pub fn trace(&self) -> &Trace {
        &self.runs[self.chosen].0
    }

    /// Whether no rule gives the reporter's output.
    pub fn departs(&self) -> bool {
        self.runs
            .iter()
            .all(|(_, verdict)| matches!(verdict, Some(Verdict::Departs(_))))
    }
}

/// Drops the findings that may be about a stand-in, and not about what the reporter wrote.
pub fn supported(function: &Function, mut findings: Vec<Finding>) -> Vec<Finding> {
    let is_guess = |inst: InstId| {
        let mut regs = function[inst]
            .operands
            .iter()
            .filter_map(|operand| operand.as_virtual());
        function.gaps.cut.contains(&inst)
            || regs.any(|reg| function.gaps.guessed_classes.contains(&reg))
    };
    findings.retain(|finding| {
        finding.severity != Severity::Error || !finding.inst.is_some_and(is_guess)
    });
    findings
}
