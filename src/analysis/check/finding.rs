//! What the checker says.

use crate::analysis::Metadata;
use crate::exec::Word;
use crate::mir::{Function, InstId};
use crate::passes::{DecisionId, Trace};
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
    LlcHang,
    WrongValue,
    ReadfirstlaneOfDivergent,
    TemporalDivergence,
    IllegalCopy,
    InvalidOperand,
    LostSubregister,
    LostWrite,
    TruncatedConstant,
    BankCopyInLoop,
    Waterfall,
    UniformWorkOnValu,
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
    pub witness: Option<Witness>,
}

impl Finding {
    /// For a finding of a run that no decision is blamed for: whether the input had it too.
    pub fn is_in_input(&self) -> bool {
        self.decision.is_none()
            && !matches!(self.code, Code::WrongValue | Code::LlcCrash | Code::LlcHang)
    }
}

/// An input on which the fault shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Witness {
    pub seed: u64,
    pub lane: Option<usize>,
    pub expected: Option<u32>,
    pub actual: Option<u32>,
    /// Under `--final`, the pass after which the values first differ. A selector counts as one.
    pub pass: Option<String>,
    /// Whether it takes the compiler's final code to show it.
    #[serde(skip)]
    pub is_final: bool,
    /// The rest of the launch, as options of `exec`.
    #[serde(skip)]
    pub launch_options: Vec<String>,
    /// The register to look at, where no effect differs.
    #[serde(skip)]
    pub register: Option<String>,
    /// Only a front end knows what the user called the input.
    pub command: Option<String>,
}

impl Witness {
    pub fn new(seed: u64, lane: impl Into<Option<usize>>, values: Option<[Word; 2]>) -> Witness {
        Witness {
            seed,
            lane: lane.into(),
            expected: values.map(|[expected, _]| expected.bits),
            actual: values.map(|[_, actual]| actual.bits),
            pass: None,
            is_final: false,
            launch_options: Vec::new(),
            register: None,
            command: None,
        }
    }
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
    source: Option<String>,
    witness: Option<Witness>,
}

pub fn finding_json(
    function: &Function,
    trace: Option<&Trace>,
    finding: &Finding,
    metadata: &Metadata,
) -> FindingRecord {
    let block = finding.inst.and_then(|inst| function.block_of(inst));
    let location = finding
        .inst
        .map(|inst| function.text(function[inst].debug_location));
    FindingRecord {
        code: finding.code,
        severity: finding.severity.name(),
        function: function.name.clone(),
        rule: trace.map(|trace| trace.rule.name),
        message: metadata.in_source_terms(&finding.message),
        instruction: finding.inst.map(|inst| function.inst_text(inst)),
        block: block.map(|block| function.block_name(block)),
        decision: trace
            .zip(finding.decision)
            .map(|(trace, id)| trace.label(id)),
        source: location
            .and_then(|location| metadata.source_line(location))
            .map(|line| line.to_string()),
        witness: finding.witness.clone(),
    }
}
