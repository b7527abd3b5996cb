//! What the reporter would have to send for a firmer answer, and the commands that produce it.

use super::markdown::{code, whole_code};
use super::study::Study;
use crate::analysis::doubt;
use crate::driver::Input;
use crate::driver::triage::{shell_word, shell_words, target_options};
use crate::llc::Flags;
use crate::mir::target::{Arch, Provenance};
use crate::passes::{PASSES, Pass};

pub fn of(input: &Input, studies: &[Study]) -> Vec<String> {
    let failure = input.contents.failures.first();
    let (pass, options) = match (studies.first(), failure) {
        (Some(study), _) => (
            study.trace().pass,
            target_options(&study.function.subtarget, input.settings.is_unoptimised),
        ),
        (None, _) => {
            let (target, is_unoptimised) = failure
                .map_or((&input.target, input.settings.is_unoptimised), |failure| {
                    (&failure.flags.target, failure.flags.is_unoptimised)
                });
            let pass = target
                .triple
                .as_deref()
                .and_then(Arch::of_triple)
                .and_then(Pass::for_ir);
            (
                pass.unwrap_or(PASSES[0]),
                Flags::new(target, is_unoptimised).0,
            )
        }
    };
    let options = shell_words(&Flags(options).for_pass(pass.name).0);
    let file = failure
        .and_then(|failure| failure.test.rsplit(['/', '\\']).next())
        .unwrap_or("repro.ll");
    // A name that starts with a dash would be taken for an option.
    let file = shell_word(&if file.starts_with('-') {
        format!("./{file}")
    } else {
        file.to_owned()
    });
    let command = |side: &str| {
        let step = if file.ends_with(".mir") {
            "run-pass".to_owned()
        } else {
            format!("stop-{side}")
        };
        whole_code(
            format!("llc {options} -{step}={} {file} -o {side}.mir", pass.name)
                .replace("llc  ", "llc ")
                .as_str(),
        )
    };

    let any = |test: &dyn Fn(&Study) -> bool| studies.iter().any(test);
    let is_uncertain = |study: &Study| {
        study
            .trace()
            .ids()
            .any(|id| doubt(study.trace(), id).is_some())
    };
    let mut requests = Vec::new();
    if let Some(failure) = failure.filter(|_| studies.is_empty()) {
        let opening = whole_code(&format!("mirstep report LOG --test {file}"));
        requests.push(format!(
            "The test {}, as it was at that commit. Then {opening} opens the failing function.",
            code(&failure.test)
        ));
    } else if studies.is_empty()
        || any(&|study| !study.has_input || study.function.gaps.lacks_lines || is_uncertain(study))
    {
        let by_clang = whole_code(&format!(
            "-mllvm -print-before={0} -mllvm -print-after={0}",
            pass.name
        ));
        requests.push(format!(
            "The whole function before the pass: {}. With clang, add {by_clang} and keep standard error.",
            command("before")
        ));
    }
    if studies.is_empty() || any(&|study| study.after.is_none_or(|after| after.gaps.lacks_lines)) {
        requests.push(format!(
            "What their compiler makes of it, to tell which rule it follows: {}",
            command("after")
        ));
    }
    let is_guessed = |study: &Study| {
        let subtarget = &study.function.subtarget;
        subtarget.arch == Arch::Amdgpu
            && matches!(
                subtarget.provenance,
                Provenance::Opcodes(_) | Provenance::Mention | Provenance::Nowhere
            )
    };
    if any(&is_guessed) || pass.arch == Arch::Amdgpu && !options.contains("-mcpu") {
        requests.push("Their exact command line. The CPU and features are not stated, so any command here needs their own `-mcpu`.".to_owned());
    }
    if !requests.is_empty() || any(&|study| study.departs()) {
        requests.push("Their LLVM version and any local patches: `llc --version`".to_owned());
    }
    requests
}
