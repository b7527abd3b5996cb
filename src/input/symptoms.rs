//! What a report says went wrong, and what it was compiled from, apart from any MIR or IR in it.

use super::{other_passes, pattern};
use regex_lite::Regex;
use std::sync::LazyLock;

/// In lines. What a compiler says of one crash lies this close to its `Stack dump:`.
const CRASH_SPAN: usize = 80;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Symptoms {
    pub crash: Option<Crash>,
    pub illegal_copy: Option<IllegalCopy>,
    pub language: Option<Language>,
    /// Whether one sentence speaks of PHIs, of an `av_*` class and of VGPRs.
    pub tells_of_av_phis: bool,
}

/// The first crash that the text shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crash {
    /// A failed assertion or a fatal error.
    pub reason: Option<String>,
    /// As the backtrace names it, such as `SI Fix SGPR copies`.
    pub pass: Option<String>,
    pub function: Option<String>,
}

/// llc's error for a copy that no instruction can make.
#[derive(Clone, Debug, PartialEq)]
pub struct IllegalCopy {
    pub function: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Hip,
    OpenCl,
    Triton,
    Iree,
}

const LANGUAGE_SIGNS: [(&str, Language); 11] = [
    ("@triton.jit", Language::Triton),
    ("import triton", Language::Triton),
    ("iree-compile", Language::Iree),
    ("__global__", Language::Hip),
    ("hip_runtime", Language::Hip),
    ("hipcc", Language::Hip),
    ("--offload-arch", Language::Hip),
    ("__kernel ", Language::OpenCl),
    ("get_global_id(", Language::OpenCl),
    ("Triton", Language::Triton),
    ("HIP", Language::Hip),
];
const REASON_SIGNS: [&str; 5] = [
    "LLVM ERROR:",
    "error in backend:",
    "Assertion `",
    "Assertion failed",
    "UNREACHABLE executed",
];

impl Symptoms {
    pub fn of(text: &str) -> Symptoms {
        let language = LANGUAGE_SIGNS.iter().find(|(sign, _)| text.contains(sign));
        Symptoms {
            crash: Crash::first_in(text),
            illegal_copy: IllegalCopy::first_in(text),
            language: language.map(|&(_, language)| language),
            tells_of_av_phis: text.lines().any(tells_of_av_phis),
        }
    }
}

fn tells_of_av_phis(line: &str) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| line.contains(word));
    has_any(&["av_", "AV_"]) && has_any(&["PHI", "phi"]) && has_any(&["vreg", "VGPR", "vgpr"])
}

/// The lines that a compiler may have printed, as against those in which a test expects it to.
fn is_output(line: &&str) -> bool {
    static CHECK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[+> ]*[;#] *[A-Z][A-Z0-9_-]*:"));
    !CHECK.is_match(line)
}

impl Crash {
    pub fn first_in(text: &str) -> Option<Crash> {
        let is_sign = |line: &&str| {
            let is_trace = line.contains("Stack dump")
                || line.contains("PrintStackTrace")
                || line.contains("Running pass ") && Crash::running(line).is_some();
            // The reporter's own program may fail an assertion too.
            let is_llvms = |reason: &str| {
                !reason.starts_with("Assertion")
                    || ["llvm", "LLVM", "llc:", "clang"]
                        .iter()
                        .any(|name| line.contains(name))
            };
            (is_trace || reason_in(line).is_some_and(is_llvms) || is_frame_of_pass(line))
                && is_output(line)
        };
        let mut crash: Option<Crash> = None;
        let mut dumps = 0;
        for line in text
            .lines()
            .skip_while(|line| !is_sign(line))
            .take(CRASH_SPAN)
        {
            dumps += usize::from(line.contains("Stack dump:"));
            if dumps > 1 {
                break;
            }
            let crash = crash.get_or_insert_default();
            if crash.reason.is_none() {
                crash.reason = reason_in(line).map(str::to_owned);
            }
            // Passes nest, and the innermost is named last.
            if let Some(running) = Crash::running(line) {
                crash.pass = running.pass;
                crash.function = running.function;
            } else if crash.pass.is_none() && is_frame_of_pass(line) {
                crash.pass = Some("SIFixSGPRCopies".to_owned());
            }
        }
        crash
    }

    pub fn is_in_own_pass(&self) -> bool {
        let name = self.pass.as_deref().unwrap_or_default();
        name.replace([' ', '-'], "")
            .to_lowercase()
            .contains("sifixsgprcopies")
    }

    /// Whether it is in either instruction selector.
    pub fn is_in_selection(&self) -> bool {
        let pass = self.pass.as_deref().unwrap_or_default();
        let name = other_passes::name_of(pass).unwrap_or(pass);
        let reason = self.reason.as_deref().unwrap_or_default();
        let selectors = [
            "amdgpu-isel",
            "irtranslator",
            "legalizer",
            "amdgpu-regbank",
            "instruction-select",
        ];
        selectors.iter().any(|own| name.starts_with(own)) || reason.contains("Cannot select")
    }

    /// From `Running pass 'NAME' on function '@NAME'`. The new pass manager writes double quotes.
    fn running(line: &str) -> Option<Crash> {
        static RUNNING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"Running pass ['"](.+?)['"] on (?:machine )?(\w+) ['"]@?(.*)['"]"#)
        });
        let found = RUNNING.captures(&line[line.find("Running pass ")?..])?;
        let is_manager = found[1].contains("Pass Manager") || found[1].contains('(');
        Some(Crash {
            reason: None,
            pass: (!is_manager).then(|| found[1].to_owned()),
            function: (&found[2] == "function").then(|| found[3].trim_matches('"').to_owned()),
        })
    }
}

fn reason_in(line: &str) -> Option<&str> {
    let start = REASON_SIGNS.iter().find_map(|sign| line.find(sign))?;
    Some(line[start..].trim())
}

fn is_frame_of_pass(line: &str) -> bool {
    line.contains("SIFixSGPRCopies") && (line.contains(" 0x") || line.contains("Assertion"))
}

impl IllegalCopy {
    fn first_in(text: &str) -> Option<IllegalCopy> {
        let mut errors = text
            .lines()
            .filter(|line| line.contains("illegal VGPR to SGPR copy"))
            .filter(is_output)
            .peekable();
        errors.peek()?;
        let function = errors.find_map(|line| line.split_once("in function ")?.1.split(' ').next());
        Some(IllegalCopy {
            function: function.map(str::to_owned),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_pass_of_the_first_crash_is_named() {
        let text = "llc: a.cpp:1: Assertion `RC' failed.\nStack dump:\n\
            1. Running pass 'CallGraph Pass Manager' on module 'a'.\n\
            2. Running pass \"si-fix-sgpr-copies\" on function \"f\"\n\
            Stack dump:\n1. Running pass 'Other' on function '@g'\n";
        let crash = Crash::first_in(text).unwrap();
        assert_eq!(crash.reason.as_deref(), Some("Assertion `RC' failed."));
        assert_eq!(crash.pass.as_deref(), Some("si-fix-sgpr-copies"));
        assert_eq!(crash.function.as_deref(), Some("f"));
    }

    #[test]
    fn what_a_test_expects_is_no_symptom() {
        let test = "; ERR: LLVM ERROR: no\n; ERR: illegal VGPR to SGPR copy\n";
        assert_eq!(Symptoms::of(test), Symptoms::default());
    }
}
