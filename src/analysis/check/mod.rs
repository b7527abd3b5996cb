//! Says what is wrong or costly after a pass. It reads the MIR before and after, and shares no logic with any pass.

mod bank_copies;
mod bits;
mod blame;
mod constant_bus;
pub mod divergence;
mod illegal_copies;
mod lost_subregisters;
mod lost_writes;
mod operands;
mod temporal;
mod vgpr_form;
mod waterfalls;

use super::Narrator;
use crate::mir::target::Arch;
use crate::mir::{DefUse, Function, InstId, Loops};
use crate::passes::{DecisionId, Replay, Trace};
use blame::Blame;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// `docs/findings.md` says what each one means.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    LlcCrash,
    TemporalDivergence,
    IllegalCopy,
    InvalidOperand,
    LostSubregister,
    LostWrite,
    BankCopyInLoop,
    Waterfall,
    VgprFormMfma,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// In the function after the pass. It has been erased if the finding is that it went missing.
    pub inst: Option<InstId>,
    /// `None` if the input had the same fault, or if there was no run to look at.
    pub decision: Option<DecisionId>,
}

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
}

impl<'a> View<'a> {
    fn of(function: &'a Function) -> View<'a> {
        View {
            function,
            lists: DefUse::of(function),
            loops: Loops::of(function),
        }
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

#[derive(Clone, Copy)]
enum Method {
    /// Uses the history, if there is one, only to say which decision is at fault.
    Inspect(fn(&View, Option<&History>) -> Vec<Fault>),
    Compare(fn(&View, &History) -> Vec<Fault>),
}

/// The most severe come first, and so do their findings.
const CHECKS: [(Code, Severity, Method); 8] = [
    (
        Code::TemporalDivergence,
        Severity::Error,
        Method::Inspect(temporal::check),
    ),
    (
        Code::IllegalCopy,
        Severity::Error,
        Method::Inspect(illegal_copies::check),
    ),
    (
        Code::InvalidOperand,
        Severity::Error,
        Method::Inspect(operands::check),
    ),
    (
        Code::LostSubregister,
        Severity::Error,
        Method::Compare(lost_subregisters::check),
    ),
    (
        Code::LostWrite,
        Severity::Error,
        Method::Compare(lost_writes::check),
    ),
    (
        Code::BankCopyInLoop,
        Severity::Warning,
        Method::Inspect(bank_copies::check),
    ),
    (
        Code::Waterfall,
        Severity::Warning,
        Method::Inspect(waterfalls::check),
    ),
    (
        Code::VgprFormMfma,
        Severity::Note,
        Method::Compare(vgpr_form::check),
    ),
];

pub fn check_run(trace: &Trace) -> Vec<Finding> {
    // The function is half rewritten, so whatever else is wrong with it means nothing.
    if let Some(crash) = trace.crash() {
        let (message, inst) = (
            Narrator::new(trace).explain(trace, crash),
            trace[crash].subject,
        );
        return vec![Finding {
            code: Code::LlcCrash,
            severity: Severity::Error,
            message,
            inst,
            decision: Some(crash),
        }];
    }
    let mut replay = Replay::at_end(trace);
    let history = History {
        before: View::of(replay.seek(trace, 0)),
        trace,
        blame: Blame::of(trace),
    };
    check(&trace.function, Some(&history))
}

/// The findings in MIR that the pass has been through.
pub fn check_after_only(function: &Function) -> Vec<Finding> {
    check(function, None)
}

/// The codes that `check_after_only` cannot look for, because they need the MIR before the pass as well.
pub fn needing_input(arch: Arch) -> Vec<&'static str> {
    checks_for(arch)
        .filter(|(.., method)| matches!(method, Method::Compare(_)))
        .map(|(code, ..)| code.name())
        .collect()
}

fn checks_for(arch: Arch) -> impl Iterator<Item = (Code, Severity, Method)> {
    CHECKS
        .into_iter()
        .filter(move |&(code, ..)| arch == Arch::Amdgpu || code == Code::BankCopyInLoop)
}

fn check(function: &Function, history: Option<&History>) -> Vec<Finding> {
    let (after, mut findings) = (View::of(function), Vec::new());
    for (code, severity, method) in checks_for(function.subtarget.arch) {
        let faults = match method {
            Method::Inspect(inspect) => inspect(&after, history),
            Method::Compare(compare) => history
                .map(|history| compare(&after, history))
                .unwrap_or_default(),
        };
        let finding = |Fault {
                           inst,
                           message,
                           decision,
                       }| Finding {
            code,
            severity,
            message,
            inst: Some(inst),
            decision,
        };
        findings.extend(faults.into_iter().map(finding));
    }
    findings
}

/// `docs/findings.md` lists the fields, and programs rely on them.
#[derive(Serialize)]
pub struct FindingRecord {
    code: Code,
    severity: &'static str,
    function: String,
    rule: Option<&'static str>,
    message: String,
    instruction: Option<String>,
    block: Option<String>,
    decision: Option<String>,
}

pub fn finding_json(
    function: &Function,
    trace: Option<&Trace>,
    finding: &Finding,
) -> FindingRecord {
    let block = finding.inst.and_then(|inst| function.block_of(inst));
    FindingRecord {
        code: finding.code,
        severity: finding.severity.name(),
        function: function.name.clone(),
        rule: trace.map(|trace| trace.rule.name),
        message: finding.message.clone(),
        instruction: finding.inst.map(|inst| function.inst_text(inst)),
        block: block.map(|block| function.block_name(block)),
        decision: trace
            .zip(finding.decision)
            .map(|(trace, id)| trace.label(id)),
    }
}
