//! Says what is wrong or costly after a pass. It reads and runs the MIR before and after, and shares no logic with any pass.
//!
//! An error is certain, or has a witness: an input on which it shows. A suspicion is a warning.

mod bank_copies;
mod bits;
mod blame;
mod constant_bus;
mod constants;
mod finding;
mod illegal_copies;
mod inline_assembly;
mod lane_reads;
mod lost_subregisters;
mod lost_writes;
mod operands;
mod temporal;
mod uniform_work;
mod vgpr_form;
mod waterfalls;
mod wrong_value;

pub use blame::Blame as Editors;
pub use finding::{Code, Finding, FindingRecord, Severity, Witness, finding_json};

use super::Narrator;
use super::uniformity::{Uniformities, Uniformity};
use super::values::{Coverage, Trial};
use crate::measure::Loops;
use crate::mir::target::Arch;
use crate::mir::{DefUse, Function, InstId, VReg};
use crate::passes::{Crash, DecisionId, Facts, Replay, Trace};
use Method::{Compare, Inspect, Judge};
use Severity::{Error, Note, Warning};
use blame::Blame;
use std::cell::OnceCell;

/// A finding, before it has its check's code and severity.
struct Fault {
    inst: InstId,
    message: String,
    decision: Option<DecisionId>,
}

/// A function with what the checks need to know of it.
struct View<'a> {
    function: &'a Function,
    lists: DefUse,
    loops: Loops,
    uniformities: OnceCell<Uniformities>,
}

impl<'a> View<'a> {
    fn of(function: &'a Function) -> View<'a> {
        View {
            function,
            lists: DefUse::of(function),
            loops: Loops::of(function),
            uniformities: OnceCell::new(),
        }
    }

    fn uniformity(&self, reg: VReg) -> Uniformity {
        self.uniformities
            .get_or_init(|| Uniformities::of(self))
            .of_reg(reg)
    }
}

impl std::ops::Deref for View<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

/// How the function came to be as it is.
struct History<'a> {
    before: View<'a>,
    trace: &'a Trace,
    blame: Blame<'a>,
}

impl<'a> History<'a> {
    fn of(input: &'a Function, trace: &'a Trace) -> History<'a> {
        History {
            before: View::of(input),
            trace,
            blame: Blame::of(trace),
        }
    }
}

#[derive(Clone, Copy)]
enum Method {
    /// Uses the history, if there is one, only to say which decision is at fault.
    Inspect(Severity, fn(&View, Option<&History>) -> Vec<Fault>),
    Compare(Severity, fn(&View, &History) -> Vec<Fault>),
    /// Like `Inspect`, but it chooses each finding's severity itself.
    Judge(fn(&View, Option<&History>) -> Vec<Finding>),
}

const CHECKS: [(Code, Method); 12] = [
    (Code::TemporalDivergence, Judge(temporal::check)),
    (Code::IllegalCopy, Inspect(Error, illegal_copies::check)),
    (Code::InvalidOperand, Inspect(Error, operands::check)),
    (Code::InvalidOperand, Judge(inline_assembly::check)),
    (Code::TruncatedConstant, Inspect(Error, constants::check)),
    (Code::LostWrite, Compare(Error, lost_writes::check)),
    (
        Code::LostSubregister,
        Compare(Warning, lost_subregisters::check),
    ),
    (
        Code::ReadfirstlaneOfDivergent,
        Compare(Warning, lane_reads::check),
    ),
    (Code::BankCopyInLoop, Judge(bank_copies::check)),
    (Code::Waterfall, Inspect(Warning, waterfalls::check)),
    (
        Code::UniformWorkOnValu,
        Compare(Warning, uniform_work::check),
    ),
    (Code::VgprFormMfma, Compare(Note, vgpr_form::check)),
];

/// The findings of a run, worst first, and how far its values were compared.
pub struct Examination {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
}

pub fn examine(trace: &Trace) -> Examination {
    if let Some(crash) = crash(trace) {
        return Examination {
            findings: vec![crash],
            coverage: Coverage::not_run("llc would not get through the pass"),
        };
    }
    let replay = Replay::at_start(trace);
    let history = History::of(replay.function(), trace);
    let mut findings = check(&trace.function, Some(&history));
    let (coverage, wrong_value) = wrong_value::check(&history);
    if let Some(wrong_value) = wrong_value {
        confirm_suspicions(trace, &mut findings, &wrong_value);
        findings.push(wrong_value);
        findings.sort_by_key(|finding| finding.severity);
    }
    Examination { findings, coverage }
}

pub fn check_run(trace: &Trace) -> Vec<Finding> {
    examine(trace).findings
}

/// The findings that need no comparison of values, which takes longer than a first frame may.
pub fn inspect_run(trace: &Trace) -> Vec<Finding> {
    if let Some(crash) = crash(trace) {
        return vec![crash];
    }
    let replay = Replay::at_start(trace);
    check(
        &trace.function,
        Some(&History::of(replay.function(), trace)),
    )
}

/// The `wrong-value` of one trial, if its sides differ.
pub fn judge_trial(input: &Function, trace: &Trace, seed: u64, trial: &Trial) -> Option<Finding> {
    wrong_value::finding(&History::of(input, trace), seed, trial)
}

/// The function is half rewritten, so whatever else is wrong with it means nothing.
fn crash(trace: &Trace) -> Option<Finding> {
    let crash = trace.crash()?;
    Some(Finding {
        code: match trace[crash].facts {
            Facts::Crash(Crash::EndlessScan) => Code::LlcHang,
            _ => Code::LlcCrash,
        },
        severity: Error,
        message: Narrator::new(trace).explain(trace, crash),
        inst: trace[crash].subject,
        decision: Some(crash),
        witness: None,
    })
}

/// A suspicion becomes an error when the wrong value starts at what it suspected.
fn confirm_suspicions(trace: &Trace, findings: &mut [Finding], wrong_value: &Finding) {
    let origin = |finding: &Finding| finding.inst.map(|inst| trace.origin(inst));
    for finding in findings {
        let is_suspicion = matches!(
            finding.code,
            Code::LostSubregister | Code::ReadfirstlaneOfDivergent
        );
        if is_suspicion
            && (origin(finding) == origin(wrong_value) || finding.decision == wrong_value.decision)
        {
            finding.severity = wrong_value.severity;
        }
    }
}

/// The findings in MIR that the pass has been through.
pub fn check_after_only(function: &Function) -> Vec<Finding> {
    check(function, None)
}

/// The codes that `check_after_only` cannot look for, because they need the MIR before the pass as well.
pub fn needing_input(arch: Arch) -> Vec<&'static str> {
    let comparing = checks_for(arch).filter(|(_, method)| matches!(method, Compare(..)));
    let executing = (arch == Arch::Amdgpu).then_some(Code::WrongValue);
    let codes = executing.into_iter().chain(comparing.map(|(code, _)| code));
    codes.map(Code::name).collect()
}

fn checks_for(arch: Arch) -> impl Iterator<Item = (Code, Method)> {
    CHECKS
        .into_iter()
        .filter(move |&(code, _)| arch == Arch::Amdgpu || code == Code::BankCopyInLoop)
}

fn check(function: &Function, history: Option<&History>) -> Vec<Finding> {
    let after = View::of(function);
    let mut findings = Vec::new();
    for (code, method) in checks_for(function.subtarget.arch) {
        let (severity, faults) = match (method, history) {
            (Inspect(severity, inspect), _) => (severity, inspect(&after, history)),
            (Compare(severity, compare), Some(history)) => (severity, compare(&after, history)),
            (Compare(..), None) => continue,
            (Judge(judge), _) => {
                findings.extend(judge(&after, history));
                continue;
            }
        };
        for fault in faults {
            findings.push(Finding {
                code,
                severity,
                message: fault.message,
                inst: Some(fault.inst),
                decision: fault.decision,
                witness: None,
            });
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    findings
}
