//! The file tests that run under every version of LLVM. See `tests/files/README.md`.

use crate::analysis::first_mismatch;
use crate::mir::target::Llvm;
use crate::mir::{Function, parse};
use crate::open::{Input, Options};
use crate::passes::fix_sgpr_copies::{Behaviour, Behaviours, PASS};
use crate::passes::{Settings, Trace};
use std::path::{Path, PathBuf};
use strum::VariantArray;

fn files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/versions");
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "mir") {
            paths.push(path);
        }
    }
    assert!(paths.len() > 5, "the test files are missing");
    paths
}

fn open(path: &Path, llvm: Llvm) -> Input {
    Input::open(
        path,
        &Options {
            llvm: Some(llvm),
            ..Options::default()
        },
    )
    .unwrap()
}

fn expectation_path(path: &Path, llvm: Llvm) -> PathBuf {
    path.with_extension(format!("{llvm}.expected"))
}

/// A version's file has only the functions that come out otherwise than in the version before.
fn expectation(path: &Path, llvm: Llvm, name: &str) -> Option<String> {
    for earlier in Llvm::ALL
        .into_iter()
        .rev()
        .filter(|&earlier| earlier <= llvm)
    {
        let text = std::fs::read_to_string(expectation_path(path, earlier)).unwrap_or_default();
        let is_wanted = |document: &&str| document.split_whitespace().nth(1) == Some(name);
        if let Some(document) = text.split("---\n").find(is_wanted) {
            return Some(format!("---\n{document}"));
        }
    }
    None
}

/// The functions that llc can run the pass on, each with what it makes of them. That is `None` if it crashes.
fn cases() -> Vec<(Function, Option<Function>)> {
    let mut cases = Vec::new();
    for path in files() {
        for llvm in Llvm::ALL {
            let input = open(&path, llvm);
            for function in &input.module.functions {
                let text = expectation(&path, llvm, &function.name).expect("an expectation");
                if text.contains("# llc crashes") {
                    cases.push((function.clone(), None));
                } else if !text.contains("# llc refuses") {
                    let mut expected = parse(&text, &input.target).unwrap().module.functions;
                    cases.push((function.clone(), expected.pop()));
                }
            }
        }
    }
    cases
}

fn run(function: &Function, behaviours: Option<Behaviours>) -> Trace {
    let settings = Settings {
        behaviours,
        ..Settings::default()
    };
    PASS.run(PASS.llvm_rule(function.llvm()), function.clone(), &settings)
}

fn fault(trace: &Trace, expected: Option<&Function>) -> Option<String> {
    match (trace.crash(), expected) {
        (None, Some(expected)) => {
            first_mismatch(&trace.function, expected).map(|found| format!("{found:?}"))
        }
        (None, None) => Some("llc crashes".to_owned()),
        (Some(_), Some(_)) => Some("llc does not crash".to_owned()),
        (Some(_), None) => None,
    }
}

pub fn traces() -> Vec<Trace> {
    cases()
        .iter()
        .map(|(function, _)| run(function, None))
        .collect()
}

#[test]
fn every_version_makes_what_its_llc_made() {
    let mut faults = Vec::new();
    for (function, expected) in cases() {
        if let Some(fault) = fault(&run(&function, None), expected.as_ref()) {
            faults.push(format!(
                "{} in LLVM {}: {fault}",
                function.name,
                function.llvm()
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn switching_any_behaviour_breaks_a_test() {
    let cases = cases();
    let mut untested = Vec::new();
    for &behaviour in Behaviour::VARIANTS {
        let is_broken = |(function, expected): &(Function, Option<Function>)| {
            let own = Behaviours::of(function.llvm());
            let switched = own.with(behaviour, !own.has(behaviour));
            fault(&run(function, Some(switched)), expected.as_ref()).is_some()
        };
        if !cases.iter().any(is_broken) {
            untested.push(behaviour);
        }
    }
    assert_eq!(untested, []);
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;
    use crate::compile::Recipe;
    use crate::mir::print_module;
    use crate::study::verify::{Agreement, Verifier};
    use crate::toolchain::{Compiler, Failure};
    use rayon::prelude::*;

    fn llc_of(llvm: Llvm) -> Compiler {
        let finder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tools/get-llc");
        let found = std::process::Command::new(finder)
            .arg(llvm.to_string())
            .output()
            .unwrap();
        let path = String::from_utf8(found.stdout).unwrap().trim().into();
        let options = Options {
            llc: Some(path),
            llvm: Some(llvm),
            ..Options::default()
        };
        options.find_llc().unwrap()
    }

    fn llc_output(llc: &Compiler, input: &Input, function: &Function) -> String {
        let mut alone = function.clone();
        alone.header = alone.header_with("failedISel");
        let text = print_module(&input.module, &[alone]);
        let mut flags = input.llc_flags();
        flags.0.push("-simplify-mir".to_owned());
        let note = |what| format!("---\nname: {}\n# llc {what}.\n", function.name);
        // A version that lacks the CPU compiles for another, on which the test means nothing.
        if function
            .subtarget
            .cpu
            .is_some_and(|cpu| !cpu.exists_in(function.llvm()))
        {
            return note("refuses");
        }
        let recipe = Recipe::of_pass(PASS.name, llc, &flags, &text);
        match Options::default().session().run(&recipe) {
            Ok(output) => crate::tests::files::names_and_bodies(&output.text),
            Err(Failure::Crashed(_)) => note("crashes"),
            Err(Failure::Refused(_)) => note("refuses"),
            Err(failure) => panic!("{failure}"),
        }
    }

    #[test]
    fn version_expectations_come_from_llc() {
        let compilers = Llvm::ALL.map(llc_of);
        files().par_iter().for_each(|path| {
            let mut before: Vec<String> = Vec::new();
            for (llvm, llc) in Llvm::ALL.into_iter().zip(&compilers) {
                let input = open(path, llvm);
                let outputs: Vec<_> = input
                    .module
                    .functions
                    .iter()
                    .map(|function| llc_output(llc, &input, function))
                    .collect();
                let changed: String = outputs
                    .iter()
                    .filter(|output| !before.contains(output))
                    .cloned()
                    .collect();
                let stored = expectation_path(path, llvm);
                if std::env::var_os("UPDATE_EXPECTED").is_some() {
                    std::fs::write(&stored, &changed).unwrap();
                    if changed.is_empty() {
                        std::fs::remove_file(&stored).unwrap();
                    }
                }
                assert_eq!(
                    std::fs::read_to_string(&stored).unwrap_or_default(),
                    changed,
                    "{}",
                    stored.display()
                );
                before = outputs;
            }
        });
    }

    #[test]
    fn each_feature_is_applied_as_llc_applies_it() {
        let features = "wavefrontsize32 wavefrontsize64 add-no-carry-insts dl-insts dpp-src1-sgpr flat-gvs-mode gfx90a-insts \
            gfx1250-insts inv-2pi-inline-imm mai-insts no-sdst-cmpx real-true16 true16 vgpr-align2 vop3-literal";
        let mut trials = Vec::new();
        for feature in features.split(' ') {
            for sign in ['+', '-'] {
                for cpu in ["gfx900", "gfx1200"] {
                    trials.push((cpu, format!("{sign}{feature}")));
                }
            }
        }
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/features.mir");
        let text = std::fs::read(path).unwrap();
        let llc = llc_of(Llvm::DEFAULT);
        trials.par_iter().for_each(|(cpu, request)| {
            let options = Options {
                mcpu: Some((*cpu).to_owned()),
                mattr: vec![request.clone()],
                ..Options::default()
            };
            let input = Input::from_bytes("features", &text, &options).unwrap();
            for answer in Verifier::new(&input, &input.module.functions, &llc, &options)
                .unwrap()
                .run()
            {
                assert_eq!(answer, Agreement::Same, "{cpu} {request}");
            }
        });
    }
}
