//! Runs the files in `tests/instructions`, whose README gives their form.

use super::result_as;
use crate::exec::Semantics;

#[test]
fn each_case_gives_its_values() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/instructions");
    let mut failures = Vec::new();
    let mut count = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() != "txt" {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let mut target = "";
        for case in text.split("\n\n") {
            if let Some(new) = case.strip_prefix("# RUN: ") {
                target = new;
                continue;
            }
            let (comments, code): (Vec<_>, Vec<_>) =
                case.lines().partition(|line| line.starts_with('#'));
            let checks: Vec<_> = comments
                .iter()
                .filter_map(|line| line.strip_prefix("# lane "))
                .collect();
            assert!(!checks.is_empty(), "nothing is expected of:\n{case}");
            for check in checks {
                let (lane, expected) = check.split_once(": ").unwrap();
                let actual = result_as(
                    Semantics::Hardware,
                    target,
                    &code.join("\n"),
                    lane.parse().unwrap(),
                );
                if actual != expected {
                    failures.push(format!(
                        "{}, {target}:\n{case}\nlane {lane} has {actual}\n",
                        path.display()
                    ));
                }
                count += 1;
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
