//! The file tests. See `tests/files/README.md`.

use super::all_inputs;
use crate::analysis::first_mismatch;
use crate::mir::{parse, print_module};
use crate::passes::Kind;
use crate::passes::fix_sgpr_copies::{Lowering, M0Fate, OperandFix, SccFix};
use strum::VariantNames;

#[test]
fn the_native_pass_makes_what_llc_made() {
    for (mut input, path) in all_inputs() {
        let text = std::fs::read_to_string(&path)
            .unwrap_or_else(|_| panic!("{} is missing", path.display()));
        let expected = parse(&text, &input.target).unwrap().module.functions;
        for trace in input.drain_and_run(None).unwrap() {
            let place = format!("{} in {}", trace.function.name, input.source.name);
            match expected
                .iter()
                .find(|function| function.name == trace.function.name)
            {
                Some(theirs) => {
                    assert_eq!(
                        (trace.crash(), first_mismatch(&trace.function, theirs)),
                        (None, None),
                        "{place}"
                    )
                }
                None => assert!(trace.crash().is_some(), "llc crashes on {place}"),
            }
        }
    }
}

#[test]
fn the_files_reach_every_lowering_and_operand_fix() {
    let traces = all_inputs()
        .into_iter()
        .flat_map(|(mut input, _)| input.drain_and_run(None).unwrap());
    let reached: Vec<_> = traces
        .chain(super::versions::traces())
        .flat_map(|trace| trace.decisions)
        .map(|decision| (decision.facts.kind(), decision.facts.verdict()))
        .collect();
    let kinds = [
        (Kind::Move, Lowering::VARIANTS),
        (Kind::Legalize, OperandFix::VARIANTS),
        (Kind::SccLink, SccFix::VARIANTS),
        (Kind::M0, M0Fate::VARIANTS),
    ];
    let all = kinds
        .into_iter()
        .flat_map(|(kind, verdicts)| verdicts.iter().map(move |&verdict| (kind, verdict)));
    assert_eq!(
        all.filter(|verdict| !reached.contains(verdict))
            .collect::<Vec<_>>(),
        []
    );
}

#[test]
fn printing_then_parsing_changes_nothing() {
    for (input, _) in all_inputs() {
        let printed = print_module(&input.module, &input.module.functions);
        let again = parse(&printed, &input.target).unwrap().module;
        assert_eq!(print_module(&again, &again.functions), printed);
        assert_eq!(again.functions.len(), input.module.functions.len());
        for (new, old) in again.functions.iter().zip(&input.module.functions) {
            assert_eq!(first_mismatch(new, old), None);
        }
    }
}

#[cfg(feature = "llc-tests")]
#[test]
fn expectations_come_from_llc() {
    use crate::compile::Recipe;
    use crate::toolchain::Failure;

    let llc = crate::open::Options {
        llc: Some("llc-22".into()),
        ..Default::default()
    }
    .find_llc()
    .unwrap();
    let session = crate::open::Options::default().session();
    for (input, path) in all_inputs() {
        let pass = input.pass_for(&input.module.functions[0]).unwrap();
        let mut flags = input.llc_flags();
        // Some inputs break llc's verifier once the pass has run, which is their point.
        let marked = input.source.text.replace(
            "\ntracksRegLiveness:",
            "\nfailedISel: true\ntracksRegLiveness:",
        );
        let text = if pass.arch == crate::mir::target::Arch::Amdgpu {
            &marked
        } else {
            &input.source.text
        };
        flags.0.push("-simplify-mir".to_owned());
        let expected = match session.run(&Recipe::of_pass(pass.name, &llc, &flags, text)) {
            Ok(output) => names_and_bodies(&output.text),
            Err(Failure::Crashed(_)) => "# llc crashes.\n".to_owned(),
            Err(failure) => panic!("{}: {failure}", input.source.name),
        };
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, &expected).unwrap();
        }
        assert_eq!(
            std::fs::read_to_string(&path).unwrap(),
            expected,
            "{}",
            path.display()
        );
    }
}

#[cfg(feature = "llc-tests")]
pub fn names_and_bodies(output: &str) -> String {
    let mut is_kept = false;
    let keeps = |line: &&str| {
        if !line.starts_with(' ') {
            is_kept = ["name:", "body:", "..."]
                .iter()
                .any(|key| line.starts_with(key))
                || *line == "---";
        }
        is_kept
    };
    let lines = output
        .lines()
        .skip_while(|line| *line != "---")
        .filter(keeps);
    lines.flat_map(|line| [line.trim_end(), "\n"]).collect()
}
