//! A finding, with how far the note may rely on it.

use crate::analysis::check::{Code, Finding, Severity};
use crate::analysis::{Metadata, doubt};
use crate::input::symptoms::{Crash, Symptoms};
use crate::mir::{Function, InstId};
use crate::open::Input;
use crate::passes::Trace;

/// Which MIR a finding is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// What mirstep's run of the pass leaves.
    Run,
    /// What the reporter's compiler made.
    Output,
    /// What the verifier refused, though it was to be the pass's input.
    Given,
}

pub struct Claim {
    pub finding: Finding,
    pub basis: Basis,
    pub opcode: Option<String>,
    pub instruction: Option<String>,
    /// Why an error is uncertain. It is then not called one.
    pub doubt: Option<Doubt>,
    /// Whether the reporter's compiler complains of the same thing.
    pub is_confirmed: bool,
}

pub enum Doubt {
    /// Of the CPU or of a decision, as the analysis gives it.
    Given(String),
    /// The finding is that something is missing, and lines are left out.
    CutLines,
    /// The version is a guess, and these lack the fault.
    Version(Vec<u32>),
}

/// Where some findings were made.
pub struct Scene<'a> {
    pub input: &'a Input,
    pub symptoms: &'a Symptoms,
    pub function: &'a Function,
    /// `None` for MIR that was checked as it is.
    pub trace: Option<&'a Trace>,
    pub basis: Basis,
}

impl Scene<'_> {
    pub fn claims(&self, findings: Vec<Finding>) -> Vec<Claim> {
        let Scene {
            input,
            function,
            trace,
            ..
        } = *self;
        let mut findings = supported(function, findings);
        if findings.is_empty() {
            return Vec::new();
        }
        input.add_commands(function, trace, &mut findings);
        let cpu_doubts = input.cpu_doubts(function, trace, &findings);
        let metadata = Metadata::of(&input.module.preamble);
        let mut claims = Vec::new();
        for (mut finding, cpu_doubt) in findings.into_iter().zip(cpu_doubts) {
            finding.message = metadata.in_source_terms(&finding.message);
            let opcode = finding.inst.map(|inst| function.opcode_name(inst));
            let is_confirmed = self.confirms(&finding, opcode);
            let is_open = finding.severity == Severity::Error && !is_confirmed;
            let text = |inst| metadata.in_source_terms(&function.inst_text(inst));
            claims.push(Claim {
                basis: self.basis,
                opcode: opcode.map(str::to_owned),
                instruction: finding.inst.map(text),
                doubt: if is_open {
                    cpu_doubt.map(Doubt::Given).or_else(|| self.gap(&finding))
                } else {
                    None
                },
                is_confirmed,
                finding,
            });
        }
        claims
    }

    fn confirms(&self, finding: &Finding, opcode: Option<&str>) -> bool {
        let complaints = self.input.contents.complaints.iter();
        let mut refused = complaints.filter_map(|complaint| complaint.instruction.as_ref());
        let is_refused = refused.any(|text| text.split(' ').any(|word| Some(word) == opcode));
        let crash = self.symptoms.crash.as_ref();
        match finding.code {
            Code::InvalidOperand => is_refused,
            Code::IllegalCopy => is_refused || self.symptoms.illegal_copy.is_some(),
            Code::LlcCrash => crash.is_some_and(Crash::is_in_own_pass),
            _ => false,
        }
    }

    /// What the text leaves out that the finding depends on.
    fn gap(&self, finding: &Finding) -> Option<Doubt> {
        let of_decision = self
            .trace
            .zip(finding.decision)
            .and_then(|(trace, id)| doubt(trace, id));
        let is_about_absence = matches!(
            finding.code,
            Code::LlcCrash | Code::LlcHang | Code::LostWrite
        );
        match of_decision {
            Some(reason) => Some(Doubt::Given(reason)),
            None if is_about_absence && self.function.gaps.lacks_lines => Some(Doubt::CutLines),
            None => None,
        }
    }
}

impl Claim {
    pub fn is_error(&self) -> bool {
        self.finding.severity == Severity::Error && self.doubt.is_none()
    }

    /// Smaller is graver.
    pub fn rank(&self) -> (Severity, bool, bool) {
        (
            self.finding.severity,
            self.doubt.is_some(),
            !self.is_confirmed,
        )
    }

    /// Whether the two would be said in the same words, but for their registers.
    pub fn is_like(&self, other: &Claim) -> bool {
        self.finding.code == other.finding.code
            && self.rank() == other.rank()
            && self.basis == other.basis
            && self.finding.decision.is_some() == other.finding.decision.is_some()
            && (self.finding.severity != Severity::Error || self.opcode == other.opcode)
    }

    pub fn is_about_speed(&self) -> bool {
        matches!(
            self.finding.code,
            Code::BankCopyInLoop | Code::Waterfall | Code::UniformWorkOnValu | Code::VgprFormMfma
        )
    }
}

/// Drops the errors that may be about a stand-in, and not about what the reporter wrote.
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

/// The errors that a run leaves, each code once.
pub fn error_codes(trace: &Trace, findings: Vec<Finding>) -> Vec<Code> {
    let mut codes = Vec::new();
    for finding in supported(&trace.function, findings) {
        if finding.severity == Severity::Error && !codes.contains(&finding.code) {
            codes.push(finding.code);
        }
    }
    codes
}
