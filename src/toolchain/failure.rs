//! Why a compiler gave no result, read from what it printed.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

const MOST_ERROR_LINES: usize = 6;
/// In characters.
const LONGEST_ERROR_LINE: usize = 300;

#[derive(Clone, Debug)]
pub enum Failure {
    /// It was never started, or its output was lost, for this reason. That says nothing of the compiler.
    NotRun(String),
    /// It reported an error.
    Refused(Complaint),
    /// It died of a signal.
    Crashed(Complaint),
    TimedOut(Duration),
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Complaint {
    pub objection: Objection,
    /// The first error with the lines that show its place, and without dumps or a stack trace.
    pub lines: String,
    /// As the compiler's own banner names it, such as "SI Fold Operands".
    pub pass: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    /// It could not read the input or the flags.
    Unreadable,
    /// The machine verifier's first complaint.
    Verifier(String),
    /// It gave up on code that it had read.
    Fatal,
}

impl Failure {
    pub(super) fn of(status: ExitStatus, errors: &str) -> Failure {
        let complaint = |objection, lines| Complaint {
            objection,
            lines,
            pass: pass_in(errors),
        };
        if let Some(lines) = telling_lines(errors) {
            return Failure::Refused(complaint(objection_in(&lines), lines));
        }
        if status.code().is_some() {
            let last = errors.lines().last().map_or(status.to_string(), clipped);
            return Failure::Refused(complaint(Objection::Unreadable, last));
        }
        let lines = match assertion_in(errors) {
            Some(assertion) => format!("{status}; assertion {}", clipped(assertion)),
            None => status.to_string(),
        };
        Failure::Crashed(complaint(Objection::Fatal, lines))
    }

    pub fn complaint(&self) -> Option<&Complaint> {
        match self {
            Failure::Refused(complaint) | Failure::Crashed(complaint) => Some(complaint),
            _ => None,
        }
    }

    /// Whether it failed on code that it could read. One function may be the cause, and the others sound.
    pub fn is_compilers_fault(&self) -> bool {
        self.complaint()
            .is_some_and(|complaint| complaint.objection != Objection::Unreadable)
    }

    /// Whether the verifier found a tuple of vector registers that starts at an odd one.
    pub fn is_about_alignment(&self) -> bool {
        let objection = self.complaint().map(|complaint| &complaint.objection);
        matches!(objection, Some(Objection::Verifier(words)) if words.contains("even aligned"))
    }

    pub fn is_verifiers(&self) -> bool {
        self.complaint()
            .is_some_and(|complaint| matches!(complaint.objection, Objection::Verifier(_)))
    }
}

impl Complaint {
    /// Why GlobalISel gave this function up, if a compile's remarks say that it did.
    pub fn of_fallback(remarks: &str, function: &str) -> Option<Complaint> {
        let warning = format!("used fallback path for {function}\n");
        let (before, _) = remarks.split_once(&warning)?;
        let remark = before
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("remark: "));
        // It starts with a place in the source.
        let reason = remark.and_then(|remark| Some(remark.split_once(": ")?.1));
        let reason = reason.unwrap_or("Instruction selection used fallback path");
        Some(Complaint {
            objection: Objection::Fatal,
            lines: clipped(reason),
            pass: global_isel_pass(reason),
        })
    }

    /// As when the CPU has no instruction for it.
    pub fn is_about_intrinsic(&self) -> bool {
        self.lines.contains("Cannot select: intrinsic")
            || self.lines.contains("not supported on subtarget")
    }

    /// The verifier and the pass that expands copies word it differently.
    pub fn is_about_illegal_copy(&self) -> bool {
        self.lines.contains("illegal VGPR to SGPR copy")
            || self.gist().contains("illegal copy from vector register")
    }

    /// Whether the compiler reported an error in the ordinary way, and did not abort.
    pub fn is_diagnostic(&self) -> bool {
        self.lines.starts_with("error: ")
    }

    /// What it says, in one line.
    pub fn gist(&self) -> &str {
        let first = self.lines.lines().next().unwrap_or_default();
        match &self.objection {
            Objection::Verifier(message) => message,
            Objection::Fatal => first,
            // It starts with the compiler's own path.
            Objection::Unreadable => {
                let message = first.rsplit_once("error: ").or(first.split_once(": "));
                let message = message.map_or(first, |(_, rest)| rest);
                message.split("  Try: ").next().unwrap_or(message)
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::NotRun(reason) => write!(out, "{reason}"),
            Failure::Refused(complaint) => write!(out, "llc failed: {}", complaint.lines),
            Failure::Crashed(complaint) => write!(out, "llc crashed ({})", complaint.lines),
            Failure::TimedOut(limit) => write!(
                out,
                "llc was stopped after {} s; --llc-timeout allows longer",
                limit.as_secs()
            ),
            Failure::Cancelled => write!(out, "llc was cancelled"),
        }
    }
}

impl std::error::Error for Failure {}

/// Only a build with assertions has these. `llvm_unreachable` prints its message on the line before.
fn assertion_in(errors: &str) -> Option<&str> {
    if let Some((_, rest)) = errors.split_once(": Assertion ") {
        return rest.lines().next();
    }
    let (before, _) = errors.split_once("UNREACHABLE executed")?;
    Some(before.lines().last().unwrap_or("unreachable"))
}

fn objection_in(lines: &str) -> Objection {
    let first = lines.lines().next().unwrap_or_default();
    if let Some((_, complaint)) = first.split_once("Bad machine code: ") {
        Objection::Verifier(complaint.trim_end_matches([' ', '*']).to_owned())
    } else if first.contains("LLVM ERROR") || first.contains("in function") {
        Objection::Fatal
    } else {
        Objection::Unreadable
    }
}

/// The verifier's banner names the pass that it ran after. Otherwise the innermost pass of the stack dump is the one.
fn pass_in(errors: &str) -> Option<String> {
    if let Some((before, _)) = errors.split_once("*** Bad machine code") {
        let mut lines = before.lines().rev();
        return lines.find_map(|line| line.strip_prefix("# After ").map(str::to_owned));
    }
    match errors.rsplit_once("Running pass '") {
        Some((_, rest)) => Some(rest.split('\'').next()?.to_owned()),
        None => global_isel_pass(errors),
    }
}

/// These passes give up with no stack dump, but each in its own words.
fn global_isel_pass(message: &str) -> Option<String> {
    let signs = [
        ("unable to translate", "IRTranslator"),
        ("unable to lower", "IRTranslator"),
        ("unable to legalize", "Legalizer"),
        ("unable to map", "RegBankSelect"),
        ("RegBankLegalize", "AMDGPU Register Bank Legalize"),
        ("cannot select: ", "InstructionSelect"),
    ];
    let (_, pass) = signs.iter().find(|(sign, _)| message.contains(sign))?;
    Some((*pass).to_owned())
}

fn telling_lines(errors: &str) -> Option<String> {
    let lines: Vec<_> = errors.lines().collect();
    let signs = [
        "error:",
        "Bad machine code",
        "LLVM ERROR",
        "Unknown command line",
        " option: ",
    ];
    // A dump's lines are indented, and may hold any text.
    let is_error =
        |line: &&str| !line.starts_with(' ') && signs.iter().any(|sign| line.contains(sign));
    let mut first = lines.iter().position(is_error)?;
    // The IR verifier says what is wrong first, and only then that there was an error.
    if ["Broken module", "cannot be verified", "is broken"]
        .iter()
        .any(|sign| lines[first].contains(sign))
    {
        first = 0;
    }
    let is_useful = |line: &&&str| {
        !line.is_empty() && !line.starts_with("PLEASE") && !line.starts_with("Stack dump")
    };
    let kept: Vec<_> = lines[first..]
        .iter()
        .take_while(is_useful)
        .filter(|line| !line.starts_with("; Function Attrs"))
        .take(MOST_ERROR_LINES)
        .map(|line| clipped(line))
        .collect();
    Some(kept.join("\n  "))
}

fn clipped(line: &str) -> String {
    line.chars().take(LONGEST_ERROR_LINE).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_keeps_its_place_and_loses_its_stack_trace() {
        let parse =
            "warning: x\nllc: <stdin>:3:9: error: expected type\n  declare odd\n        ^\n";
        assert_eq!(
            telling_lines(parse).unwrap(),
            "llc: <stdin>:3:9: error: expected type\n    declare odd\n          ^"
        );
        let verifier = "Intrinsic has incorrect argument type!\nptr @llvm.x\nLLVM ERROR: Broken module found\nPLEASE submit\n#0 0x1\n";
        assert_eq!(
            telling_lines(verifier).unwrap(),
            "Intrinsic has incorrect argument type!\n  ptr @llvm.x\n  LLVM ERROR: Broken module found"
        );
        assert_eq!(telling_lines("Stack dump:\n0. Program arguments\n"), None);
    }

    #[test]
    fn the_banner_names_the_pass() {
        let crash = "Stack dump:\n1.\tRunning pass 'CallGraph Pass Manager' on module '<stdin>'.\n\
            2.\tRunning pass 'SI Fold Operands' on function '@second'\n";
        assert_eq!(pass_in(crash).unwrap(), "SI Fold Operands");

        let verifier = "# After Machine code sinking\n# Machine code for function f\n\n\
            *** Bad machine code: Odd ***\n- function:    f\n\
            2.\tRunning pass 'Verify generated machine code' on function '@f'\n";
        assert_eq!(pass_in(verifier).unwrap(), "Machine code sinking");
    }
}
