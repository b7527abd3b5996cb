//! `mirstep export`. With llc, each test that it writes is run as lit would run it.

mod common;

use common::mirstep;

const DUMP: &str = include_str!("pastes/dump.txt");

fn export(arguments: &[&str], text: &str) -> String {
    let finished = mirstep(&[&["export", "-"], arguments].concat(), text);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

#[test]
fn a_dump_becomes_a_file_with_a_run_line_and_checks() {
    let test = export(&["--mcpu", "gfx950"], DUMP);
    let run = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -run-pass=si-fix-sgpr-copies -o - %s | FileCheck %s\n";
    assert!(
        test.contains(run)
            && test.contains("; CHECK-NEXT:   [[PHI1:%[0-9]+]]:av_32 = PHI [[COPY5]], %bb.0"),
        "{test}"
    );
    assert!(!test.contains("--- |") && !test.contains("%ir."));
}

#[test]
fn a_reduction_keeps_the_finding_and_its_accumulator() {
    let test = export(&["--reduce", "bank-copy-in-loop"], DUMP);
    assert!(
        test.lines()
            .filter(|line| line.starts_with("    %"))
            .count()
            <= 8,
        "{test}"
    );
    assert!(
        mirstep(&["check", "-"], &test)
            .stdout
            .contains("[bank-copy-in-loop]: The accumulator of the MFMA")
    );
    assert!(
        !mirstep(&["check", "-", "--rule", "preserve-agpr"], &test)
            .stdout
            .contains("bank-copy-in-loop")
    );
}

#[test]
fn a_finding_that_is_not_there_cannot_be_reduced_on() {
    let finished = mirstep(&["export", "-", "--reduce", "waterfall"], DUMP);
    assert_eq!((finished.status, finished.stdout.as_str()), (2, ""));
    assert!(finished.stderr.contains("only bank-copy-in-loop"));
}

#[test]
fn nothing_from_the_input_becomes_a_command() {
    let hostile = DUMP.replace(
        "  SI_RETURN",
        "  INLINEASM &\"RUN: touch x ; CHECK: no\" [sideeffect] [attdialect]\n  SI_RETURN",
    );
    let test = export(&["--mattr", "+a; touch %t"], &hostile);
    assert!(
        test.contains("'-mattr=+a; touch %%t'") && test.contains("-check-prefix=MIR1"),
        "{test}"
    );
    assert!(
        test.find("# END.\n")
            .zip(test.find("RUN: touch"))
            .is_some_and(|(end, stray)| end < stray)
    );
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;
    use std::process::{Command, Stdio};

    fn passes(test: &str) -> bool {
        let file = tempfile::NamedTempFile::with_suffix(".mir").expect("a scratch file");
        std::fs::write(&file, test).expect("it can be written");
        let run = test
            .lines()
            .find_map(|line| line.strip_prefix("# RUN: llc "))
            .expect("there is a RUN line");
        let arguments = run
            .split(" %s | ")
            .next()
            .expect("it starts with llc")
            .split(' ');
        let mut llc = Command::new("llc-22")
            .args(arguments)
            .arg(file.path())
            .stdout(Stdio::piped())
            .spawn()
            .expect("llc-22 starts");
        let output = llc.stdout.take().expect("its output is piped");
        let check = Command::new("FileCheck-22")
            .arg(file.path())
            .stdin(output)
            .status()
            .expect("FileCheck-22 starts");
        llc.wait().expect("llc ends").success() && check.success()
    }

    #[test]
    fn tests_from_pastes_and_samples_pass() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let samples = std::fs::read_dir(root.join("samples"))
            .expect("the samples are there")
            .map(|entry| entry.expect("it is listed").path())
            .filter(|path| path.extension().is_some_and(|kind| kind == "mir"));
        let pastes = [
            "clean.mir",
            "llvm19.mir",
            "issue.md",
            "fragment.txt",
            "check-only.txt",
            "fragments-issue.md",
            "calls.dump",
        ];
        for path in samples.chain(pastes.map(|name| root.join("tests/pastes").join(name))) {
            let text = std::fs::read_to_string(&path).expect("it can be read");
            let test = export(&["--llvm", "22"], &text);
            assert!(passes(&test), "{}", path.display());
        }
    }

    #[test]
    fn a_reduced_test_passes_and_tells_the_rules_apart() {
        assert!(passes(&export(&["--reduce", "bank-copy-in-loop"], DUMP)));
        assert!(!passes(&export(&["--rule", "result-class"], DUMP)));
    }
}
