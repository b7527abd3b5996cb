//! `run`, `trace`, `why` and `verify`, and what they do with bad input.

mod common;

use common::mirstep;
use serde_json::Value;

const SHORT_CHAIN: &str = include_str!("../samples/short-chain.mir");

fn decisions(arguments: &[&str]) -> Vec<Value> {
    let finished = mirstep(&[&["trace", "--json"], arguments].concat(), "");
    finished
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).expect("each line is JSON"))
        .collect()
}

#[track_caller]
fn refuses(arguments: &[&str], input: &str, wanted: &[&str]) {
    let finished = mirstep(arguments, input);
    assert_eq!(
        (finished.status, finished.stdout.as_str()),
        (2, ""),
        "{}",
        finished.stderr
    );
    for text in wanted.iter() {
        assert!(
            finished.stderr.contains(text),
            "`{text}` is not in:\n{}",
            finished.stderr
        );
    }
}

#[test]
fn a_score_has_its_numbers_in_json() {
    let all = decisions(&["samples/short-chain.mir"]);
    let score = all
        .iter()
        .find(|decision| decision["id"] == "score:%2")
        .unwrap();
    let fields = ["function", "phase", "kind", "subject", "verdict"]
        .map(|name| score[name].as_str().unwrap());
    assert_eq!(fields, ["short_chain", "score", "score", "%2", "valu"]);
    let facts = [
        "chain",
        "copies_back",
        "siblings",
        "readfirstlanes",
        "score",
        "threshold",
    ]
    .map(|name| score["facts"][name].as_u64().unwrap());
    assert_eq!(facts, [1, 1, 0, 1, 0, 3]);
    assert_eq!(
        (&score["certain"], &score["parent"]),
        (&Value::Bool(true), &Value::Null)
    );
    let moved = all
        .iter()
        .find(|decision| decision["id"] == "move:%3")
        .unwrap();
    assert_eq!(
        (moved["cause"].as_str(), moved["edits"][0]["kind"].as_str()),
        (Some("move:%2"), Some("rewrite"))
    );
}

#[test]
fn the_test_for_agpr_uses_names_the_use_that_refused() {
    let all = decisions(&["samples/matmul.mir"]);
    let test = all
        .iter()
        .find(|decision| decision["id"] == "agpr-uses:%10")
        .unwrap();
    assert_eq!(test["parent"], "phi:%10");
    assert!(
        test["facts"]["refused_by"]
            .as_str()
            .unwrap()
            .starts_with("%20:areg_128_align2 = REG_SEQUENCE")
    );
}

#[test]
fn a_global_isel_function_is_skipped_and_says_why() {
    let selected = SHORT_CHAIN.replace("tracksRegLiveness", "selected: true\ntracksRegLiveness");
    assert!(
        mirstep(&["trace", "-"], &selected)
            .stdout
            .contains("GlobalISel")
    );
    assert!(
        mirstep(&["run", "-"], &selected)
            .stdout
            .contains("%2:sreg_32 = COPY %0")
    );
}

#[test]
fn target_options_replace_the_run_line() {
    assert!(
        mirstep(&["run", "-", "-mcpu=gfx803"], SHORT_CHAIN)
            .stdout
            .contains("V_ADD_CO_U32_e32")
    );
    assert!(
        mirstep(
            &["trace", "-", "--mcpu", "gfx803", "-mattr=-xnack"],
            SHORT_CHAIN
        )
        .stdout
        .contains("gfx803 -xnack (from --mcpu)")
    );
}

#[test]
fn level_zero_skips_the_m0_phase() {
    let writes = |level| {
        mirstep(
            &["run", "tests/files/amdgpu/m0-inits-merged.mir", level],
            "",
        )
        .stdout
        .matches("SI_INIT_M0")
        .count()
    };
    assert!(writes("-O2") < writes("-O0"));
}

#[test]
fn why_names_the_copy_its_score_and_the_threshold() {
    for register in ["%3", "%4"] {
        let answer = mirstep(&["why", "-", register], SHORT_CHAIN)
            .stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            answer.contains("score:%2: %2 scores 0") && answer.contains("threshold of 3"),
            "{answer}"
        );
    }
    refuses(
        &["why", "-", "%99"],
        SHORT_CHAIN,
        &["no virtual register %99"],
    );
}

#[test]
fn a_flip_reverses_a_verdict_and_warns_when_that_is_unsafe() {
    let to_valu = mirstep(
        &[
            "run",
            "tests/files/amdgpu/long-chain.mir",
            "--flip",
            "score:%2",
        ],
        "",
    );
    assert!(
        to_valu.stdout.contains("V_MUL_LO_U32")
            && !to_valu.stdout.contains("V_READFIRSTLANE_B32 %")
            && to_valu.stderr.is_empty()
    );
    let to_lane_read = mirstep(&["run", "-", "--flip", "score:%2"], SHORT_CHAIN);
    assert!(
        to_lane_read.stdout.contains("V_READFIRSTLANE_B32 %0")
            && to_lane_read.stderr.contains("unsafe")
    );
    refuses(
        &["run", "-", "--flip", "move:%3"],
        SHORT_CHAIN,
        &["no other verdict"],
    );
    refuses(
        &["run", "-", "--flip", "score:%9"],
        SHORT_CHAIN,
        &["no decision `score:%9`"],
    );
}

#[test]
fn where_llc_crashes_run_says_so_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.mir");
    let finished = mirstep(
        &[
            "run",
            "tests/files/llc-bugs/crash-physical-result.mir",
            "-o",
            output.to_str().unwrap(),
        ],
        "",
    );
    assert!(
        finished.status == 1 && finished.stderr.contains("getRegClass") && !output.exists(),
        "{}",
        finished.stderr
    );
}

#[test]
fn output_goes_whole_to_a_file_with_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("après la passe.mir");
    assert_eq!(
        mirstep(&["run", "-", "-o", output.to_str().unwrap()], SHORT_CHAIN).status,
        0
    );
    assert_eq!(
        std::fs::read_to_string(&output).unwrap(),
        mirstep(&["run", "-"], SHORT_CHAIN).stdout
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn broken_mir_gets_its_line_and_column() {
    let cases = [
        (
            "%2, %1, implicit",
            "%2 %1, implicit",
            "expected `,`",
            ":13:31",
        ),
        (
            "S_ADD_I32 %2, %1,",
            "S_ADD_I32 %2,",
            "takes 3 explicit operands",
            ":13:18",
        ),
        (
            "%2:sreg_32 =",
            "%4000000000:sreg_32 =",
            "at most 2147483647",
            ":12:6",
        ),
        (
            "SI_RETURN implicit $vgpr0",
            "S_BRANCH %bb.7",
            "no block %bb.7",
            ":15:14",
        ),
        (
            "COPY $sgpr4",
            "COPY $sgpr4000",
            "unknown register",
            ":11:24",
        ),
    ];
    for (good, bad, message, place) in cases {
        refuses(
            &["run", "-"],
            &SHORT_CHAIN.replace(good, bad),
            &[message, place, "^"],
        );
    }
}

#[test]
fn mir_that_llc_accepts_but_that_is_not_ssa_gets_a_diagnostic() {
    let twice = SHORT_CHAIN.replace("    $vgpr0 = COPY %3", "    %3:sreg_32 = COPY %1");
    assert!(
        mirstep(&["run", "-"], &twice)
            .stderr
            .contains("%3 is defined a second time")
    );
    refuses(
        &["run", "-"],
        &twice.replace("tracksRegLiveness", "isSSA: true\ntracksRegLiveness"),
        &["a second time"],
    );
    let cycle = SHORT_CHAIN.replace(
        "    SI_RETURN",
        "  bb.1:\n    %5:av_32 = PHI %6, %bb.0\n    %6:av_32 = PHI %5, %bb.0\n    SI_RETURN",
    );
    assert!(
        mirstep(&["run", "-"], cycle)
            .stderr
            .contains("cycle of PHIs")
    );
}

#[test]
fn an_unknown_feature_and_a_repeated_name_get_warnings() {
    let warnings = mirstep(
        &["run", "-", "-mattr=-xnack,+wavefrontsize46"],
        SHORT_CHAIN.repeat(2),
    )
    .stderr;
    assert!(
        warnings.contains("no feature `+wavefrontsize46`") && !warnings.contains("xnack"),
        "{warnings}"
    );
    assert_eq!(
        warnings
            .matches("an earlier function has this name")
            .count(),
        1,
        "{warnings}"
    );
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut permissions = file.as_file().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    file.as_file().set_permissions(permissions).unwrap();
    refuses(
        &["run", "-", "-o", file.path().to_str().unwrap()],
        SHORT_CHAIN,
        &["read-only"],
    );
    assert_eq!(std::fs::read(file.path()).unwrap(), b"");
}

#[test]
fn bad_usage_says_what_would_work() {
    refuses(
        &["run", "-", "--mcpu", "gfx924"],
        SHORT_CHAIN,
        &["unknown CPU", "gfx942"],
    );
    refuses(
        &["run", "-", "--rule", "best"],
        SHORT_CHAIN,
        &["preserve-agpr"],
    );
    refuses(
        &["run", "-", "--function", "short"],
        SHORT_CHAIN,
        &["short_chain"],
    );
    refuses(
        &["trcae", "kernel.mir"],
        "",
        &["no file or command `trcae`", "trace"],
    );
    refuses(&["report", "-"], "\n", &["<stdin> is empty"]);
    refuses(&["run", "missing.mir"], "", &["cannot read missing.mir"]);
    refuses(
        &["samples/matmul.mir"],
        "",
        &["needs a terminal", "mirstep trace"],
    );
    refuses(&["verify", "samples"], "", &["Install LLVM 22"]);
    refuses(
        &["run", "-"],
        "define void @f() {\n  ret void\n}\n",
        &["Install LLVM 22"],
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(2 << 30).unwrap();
    refuses(
        &["run", file.path().to_str().unwrap()],
        "",
        &["limit of 1024 MiB"],
    );
}

#[test]
fn loops_nest_up_to_the_limit_and_no_further() {
    let nest = |depth: usize| {
        let headers = (1..=depth).map(|block| format!("  bb.{block}:\n    S_NOP 0\n"));
        let latch = |out| {
            format!(
                "  bb.{}:\n    S_CBRANCH_SCC1 %bb.{}, implicit $scc\n",
                depth + 1 + out,
                depth - out
            )
        };
        format!(
            "  bb.0:\n{}",
            headers.chain((0..depth).map(latch)).collect::<String>()
        )
    };
    let file = |depth| format!("name: f\nbody: |\n{}", nest(depth));
    assert_eq!(mirstep(&["check", "-"], file(256)).status, 0);
    refuses(
        &["check", "-"],
        &file(257),
        &["bb.257 is nested past the limit of 256", ":517:5"],
    );
    refuses(
        &["report", "-"],
        &format!("```\n{}```\n", nest(300)),
        &["bb.257 is nested past", ":516:5"],
    );
}

#[test]
fn chains_past_the_limit_are_refused() {
    let chain = |copies: usize| {
        let mut text = "name: f\nbody: |\n  bb.0:\n    %v:vgpr_32 = COPY $vgpr0\n    %s0:sreg_32 = COPY $sgpr4\n".to_owned();
        for link in 1..=copies {
            let last = link - 1;
            text += &format!("    %c{link}:sreg_32 = COPY %v\n");
            text += &format!(
                "    %s{link}:sreg_32 = S_XOR_B32 %c{link}, %s{last}, implicit-def $scc\n"
            );
        }
        text
    };
    assert_eq!(mirstep(&["run", "-"], chain(100)).status, 0);
    refuses(&["run", "-"], &chain(4500), &["limit of 10 million"]);
}

#[test]
fn a_character_in_another_encoding_gets_a_warning() {
    let latin1 = SHORT_CHAIN
        .replace("short_chain", "chaîne")
        .chars()
        .map(|letter| letter as u8)
        .collect::<Vec<_>>();
    let finished = mirstep(&["trace", "-"], latin1);
    assert!(
        finished.status == 0 && finished.stderr.contains("not valid UTF-8"),
        "{}",
        finished.stderr
    );
    assert!(
        finished.stderr.contains("<stdin>:5:"),
        "{}",
        finished.stderr
    );
}

#[test]
fn a_file_gives_the_same_decisions_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{SHORT_CHAIN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        SHORT_CHAIN.replace('\n', "\r\n"),
        format!("\u{feff}{SHORT_CHAIN}"),
        SHORT_CHAIN.replace("  ", "\t"),
        SHORT_CHAIN.trim_end().to_owned(),
        SHORT_CHAIN
            .replace("COPY", "\x1b[1;34mCOPY\x1b[0m")
            .replace("name:", "\x1b[32mname\x1b[m\x1b[K:"),
    ];
    let clean = mirstep(&["trace", "-v", "-"], SHORT_CHAIN).stdout;
    for saved in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(mirstep(&["trace", "-v", "-"], saved).stdout, clean);
    }
    assert!(
        mirstep(
            &["trace", "-"],
            SHORT_CHAIN.replace("short_chain", "chaîne")
        )
        .stdout
        .starts_with("chaîne")
    );
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    let hostile = SHORT_CHAIN
        .replace("short_chain", "a\x1b[2Jb")
        .replace("# One", "# \x1b]0;title\x07\u{9b}");
    for (command, input) in [
        ("run", &hostile),
        ("trace", &hostile),
        ("run", &hostile.replace("COPY %3", "COPY \x1b[2J")),
    ] {
        let finished = mirstep(&[command, "-"], input);
        let printed = finished.stdout + &finished.stderr;
        assert!(
            printed.contains("\\1B") && !printed.contains(['\x1b', '\x07', '\u{9b}']),
            "{printed:?}"
        );
    }
}

#[test]
fn every_command_has_an_example_and_the_version_names_llvm() {
    for command in [
        "run",
        "trace",
        "why",
        "compare",
        "check",
        "verify",
        "report",
        "export",
        "tour",
        "completions",
    ] {
        assert!(
            mirstep(&[command, "--help"], "")
                .stdout
                .contains(&format!("mirstep {command}")),
            "{command}"
        );
        assert!(
            mirstep(&[command, "--help"], "").stdout.contains("Example"),
            "{command}"
        );
        assert_eq!(
            mirstep(&[command, "--help"], "")
                .stdout
                .matches("Options:")
                .count(),
            1,
            "{command}"
        );
    }
    assert!(mirstep(&["--version"], "").stdout.contains("LLVM 22.1.8"));
    assert!(
        mirstep(&["completions", "bash"], "")
            .stdout
            .contains("--flip")
    );
}

#[cfg(unix)]
mod with_a_stand_in_for_llc {
    use super::*;
    use std::os::unix::fs::PermissionsExt;

    fn run_with(command: &[&str], script: &str) -> common::Finished {
        let folder = tempfile::tempdir().expect("a folder is made");
        let llc = folder.path().join("llc");
        let version = "[ \"$1\" = --version ] && echo 'LLVM version 19.1.0' && exit";
        std::fs::write(&llc, format!("#!/bin/sh\n{version}\n{script}\n"))
            .expect("the script is written");
        std::fs::set_permissions(&llc, std::fs::Permissions::from_mode(0o755))
            .expect("the script may run");
        let llc = llc.to_string_lossy();
        mirstep(
            &[
                command,
                &[
                    "samples/short-chain.mir",
                    "--llc-timeout",
                    "1",
                    "--llc",
                    &llc,
                ],
            ]
            .concat(),
            "",
        )
    }

    fn verify_with(script: &str) -> common::Finished {
        run_with(&["verify", "--llvm", "22"], script)
    }

    #[test]
    fn every_command_that_asks_llc_names_another_version() {
        for command in [&["compare", "--asm"][..], &["export"], &["report"]] {
            let finished = run_with(command, "exec /bin/cat");
            assert!(
                (finished.stdout + &finished.stderr).contains("19.1.0"),
                "{command:?}"
            );
        }
    }

    #[test]
    fn a_mismatch_shows_the_line_and_the_decision_that_wrote_it() {
        let finished = verify_with("exec /bin/cat");
        assert!(
            finished.status == 1 && finished.stderr.contains("is LLVM 19.1.0"),
            "{}",
            finished.stderr
        );
        for wanted in [
            "llc:     %2:sreg_32 = COPY %0",
            "written by move:%3",
            "0/1 functions",
        ] {
            assert!(finished.stdout.contains(wanted), "{}", finished.stdout);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_time_out_ends_the_children_too() {
        let note = tempfile::NamedTempFile::new().unwrap();
        let path = note.path().display();
        let finished = verify_with(&format!("/bin/sleep 600 & echo $! >> {path}; wait"));
        assert!(
            finished.stdout.contains("stopped after 1 s"),
            "{}",
            finished.stdout
        );
        let children = std::fs::read_to_string(note.path()).unwrap();
        assert!(!children.is_empty());
        for child in children.lines() {
            // One that has been killed is gone, or a zombie.
            let state = std::fs::read_to_string(format!("/proc/{child}/stat")).unwrap_or_default();
            assert!(!state.contains("(sleep) S"), "{state}");
        }
    }

    #[test]
    fn a_crash_and_a_hang_are_told_apart() {
        assert!(verify_with("kill -SEGV $$").stdout.contains("llc crashed"));
        assert!(
            verify_with("exec /bin/sleep 600")
                .stdout
                .contains("stopped after 1 s")
        );
    }
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;
    use std::process::Command;

    fn llc() -> String {
        which::which("llc-22")
            .expect("llc-22 is installed")
            .to_string_lossy()
            .into_owned()
    }

    #[test]
    fn llc_agrees_on_the_samples_and_on_its_own_bugs() {
        let finished = mirstep(
            &["verify", "samples", "tests/files/llc-bugs", "--llc", &llc()],
            "",
        );
        assert_eq!(
            (finished.status, finished.stdout.as_str()),
            (0, "30/30 functions match llc\n")
        );
    }

    #[test]
    fn llvm_ir_is_compiled_up_to_the_pass() {
        let ir =
            "target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n";
        assert!(
            mirstep(&["run", "-", "--mcpu", "gfx942", "--llc", &llc()], ir)
                .stdout
                .contains("SI_RETURN")
        );
    }

    #[test]
    fn llc_compiles_bitcode_with_or_without_a_wrapper() {
        for (triple, wanted) in [
            ("amdgcn-amd-amdhsa", "SI_RETURN"),
            ("arm64-apple-macosx", "RET_ReallyLR"),
        ] {
            let ir = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(
                &ir,
                format!("target triple = \"{triple}\"\ndefine void @f() {{\n  ret void\n}}\n"),
            )
            .unwrap();
            let bitcode = Command::new("llvm-as-22")
                .arg(ir.path())
                .args(["-o", "-"])
                .output()
                .unwrap()
                .stdout;
            let finished = mirstep(&["run", "-", "--mtriple", triple, "--llc", &llc()], bitcode);
            assert!(finished.stdout.contains(wanted), "{}", finished.stderr);
        }
    }

    #[test]
    fn llc_finishes_what_mirstep_prints() {
        let runs = [
            ("samples/matmul.mir", "--rule=preserve-agpr"),
            ("samples/waterfall.mir", "-O2"),
            ("tests/files/amdgpu/long-chain.mir", "--flip=score:%2"),
        ];
        for (file, option) in runs {
            let after = tempfile::NamedTempFile::with_suffix(".mir").unwrap();
            assert_eq!(
                mirstep(
                    &["run", file, option, "-o", &after.path().to_string_lossy()],
                    ""
                )
                .status,
                0
            );
            let flags = [
                "-mtriple=amdgcn-amd-amdhsa",
                "-mcpu=gfx950",
                "-start-after=si-fix-sgpr-copies",
                "-verify-machineinstrs",
                "-o",
                "-",
            ];
            let compiled = Command::new(llc())
                .args(flags)
                .arg(after.path())
                .output()
                .unwrap();
            assert!(
                compiled.status.success(),
                "{file}: {}",
                String::from_utf8_lossy(&compiled.stderr)
            );
        }
    }
}

#[test]
fn the_help_describes_every_command() {
    let help = mirstep(&["--help"], "").stdout;
    let (_, commands) = help.split_once("Commands:\n").unwrap();
    let (commands, _) = commands.split_once("\n\n").unwrap();
    assert!(commands.lines().count() > 10);
    for line in commands.lines().filter(|line| !line.starts_with("   ")) {
        assert!(line.split_whitespace().count() > 1, "{line}");
    }
}
