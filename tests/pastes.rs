//! One function, in the forms that people paste, gives the decisions of its `.mir` file.

mod common;

use common::mirstep;
use serde_json::Value;

const DUMP: &str = include_str!("pastes/dump.txt");
const CLEAN: &str = include_str!("pastes/clean.mir");

fn decisions(text: &str) -> Vec<Value> {
    let finished = mirstep(&["trace", "-", "--json", "--mcpu", "gfx942"], text);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).expect("each line is JSON"))
        .collect()
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/pastes/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .expect("the fixture exists")
}

fn each_line(text: &str, dress: impl Fn(usize, &str) -> String) -> String {
    text.lines()
        .enumerate()
        .map(|(number, line)| dress(number + 1, line) + "\n")
        .collect()
}

fn header(arguments: &[&str], text: &str) -> String {
    let finished = mirstep(&[&["trace", "-"], arguments].concat(), text);
    finished
        .stdout
        .lines()
        .next()
        .unwrap_or(&finished.stderr)
        .to_owned()
}

fn doubt_of(all: &[Value], id: &str) -> Option<String> {
    let decision = all
        .iter()
        .find(|decision| decision["id"] == id)
        .expect("the decision was made");
    let doubt = decision["explanation"]
        .as_str()?
        .split_once("This is uncertain: ")
        .map(|(_, doubt)| doubt.to_owned());
    assert_eq!(decision["certain"], doubt.is_none());
    doubt
}

#[test]
fn whole_function_pastes_give_the_decisions_of_the_file() {
    let expected = decisions(CLEAN);
    assert!(expected.len() > 30);
    for name in [
        "dump.txt",
        "before-and-after.log",
        "check-lines.mir",
        "issue.md",
        "numbered.txt",
        "quoted.txt",
    ] {
        assert_eq!(decisions(&fixture(name)), expected, "{name}");
    }
}

#[test]
fn what_is_put_around_the_lines_changes_nothing() {
    let wrapped = |_, line: &str| {
        line.replace(", implicit $exec", ",\nimplicit $exec")
            .replace(" :: ", "\n:: ")
    };
    let forms = [
        (
            "CRLF and a BOM",
            format!("\u{feff}{}", DUMP.replace('\n', "\r\n")),
        ),
        (
            "nested quotes",
            each_line(DUMP, |_, line| format!(">> > {line}")),
        ),
        (
            "grep -n",
            each_line(DUMP, |number, line| format!("{number}:{line}")),
        ),
        (
            "a gutter",
            each_line(DUMP, |number, line| format!("{number:4} | {line}")),
        ),
        (
            "slot indexes",
            each_line(DUMP, |number, line| format!("{}B\t{line}", number * 16)),
        ),
        (
            "an added file",
            each_line(DUMP, |_, line| format!("+{line}")),
        ),
        (
            "a CI log",
            each_line(DUMP, |_, line| {
                format!("2026-01-02T03:04:05.678Z \u{1b}[32m{line}\u{1b}[0m")
            }),
        ),
        (
            "bare time stamps",
            each_line(DUMP, |_, line| format!("2026-01-02T03:04:05.678Z {line}")),
        ),
        (
            "HTML",
            format!("<pre>{}</pre>", DUMP.replace('\n', "<br>\n")),
        ),
        (
            "notes",
            DUMP.replace("%bb.1\n  %3", "%bb.1  <<< here\n  %3")
                .replace("%25:av_32\n", "%25:av_32 // bad\n"),
        ),
        ("wrapped mail", each_line(DUMP, wrapped)),
        ("blank lines", DUMP.replace('\n', "\n\n")),
        (
            "the new pass manager",
            DUMP.replace(
                "# *** IR Dump Before SI Fix",
                "; *** IR Dump Before SIFixSGPRCopiesPass on",
            ),
        ),
        (
            "a fenced file",
            format!("It fails on:\n\n```yaml\n{CLEAN}```\nThanks\n"),
        ),
        (
            "a file that lost its indentation",
            each_line(CLEAN, |_, line| line.trim().to_owned()),
        ),
    ];
    let expected = decisions(CLEAN);
    for (name, text) in forms {
        assert_eq!(decisions(&text), expected, "{name}");
    }
}

#[test]
fn a_log_of_every_pass_gives_the_dump_that_precedes_this_one() {
    let log = fixture("before-and-after.log");
    let dumps: Vec<_> = log
        .split_inclusive("# End machine code for function accumulate.\n")
        .collect();
    assert_eq!(
        decisions(&[dumps[0], dumps[2], dumps[3]].concat()),
        decisions(CLEAN)
    );
}

#[test]
fn a_fragment_doubts_only_what_rests_on_missing_text() {
    let all = decisions(&fixture("fragment.txt"));
    assert_eq!(
        doubt_of(&all, "phi:%1").as_deref(),
        Some("the definition of %0 is not shown.")
    );
    assert_eq!(
        doubt_of(&all, "input:%2").as_deref(),
        Some("the definition of %24 is not shown.")
    );
    assert_eq!(doubt_of(&all, "input:%2/2"), None);
    assert_eq!(doubt_of(&all, "agpr-uses:%2"), None);
}

#[test]
fn doubt_passes_from_a_chain_to_what_it_moves() {
    let all = decisions(&fixture("check-only.txt"));
    let reason = "it follows from chain:%COPY5, where %COPY5 may have users that are not shown.";
    assert_eq!(doubt_of(&all, "move:%S_SUB_I32_").as_deref(), Some(reason));
    assert_eq!(doubt_of(&all, "sgpr-copy:%COPY3"), None);
}

#[test]
fn a_missing_definition_and_cut_operands_are_no_crash() {
    let all = decisions(
        "%1:sreg_32 = COPY %0:vgpr_32\n%2:sreg_32 = S_ADD_I32 %1, ...\n%3:sreg_32 = S_MUL_I32 ..., %2\n",
    );
    assert_eq!(
        doubt_of(&all, "chain:%1").as_deref(),
        Some("the definition of %0 is not shown.")
    );
    assert_eq!(
        doubt_of(&all, "move:%2").as_deref(),
        Some("some operands are cut from an instruction that it depends on.")
    );
}

#[test]
fn names_from_another_llvm_are_doubted_along_the_chain() {
    let all = decisions(&CLEAN.replace("S_CMP_GT_I32", "S_CMP_NEW_I32"));
    assert!(
        doubt_of(&all, "score:%0")
            .is_some_and(|doubt| doubt.contains("has no opcode S_CMP_NEW_I32"))
    );
    assert_eq!(doubt_of(&all, "phi:%2"), None);

    let all = decisions(&DUMP.replace("%8:av_32", "%8:av_32_lo512"));
    assert!(
        doubt_of(&all, "phi:%2").is_some_and(|doubt| doubt.contains("has no class av_32_lo512"))
    );
}

#[test]
fn a_dump_doubts_what_needs_the_calling_convention() {
    let body = "bb.0:\n%0:vreg_128 = IMPLICIT_DEF\n%1:vgpr_32 = IMPLICIT_DEF\n%2:sgpr_128 = COPY %0\n%3:sreg_32 = COPY %1\n\
        %4:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %2, %3, 0, 0, 0, implicit $exec\nS_ENDPGM 0\n";
    let is_doubted = |text: &str| {
        decisions(text)
            .iter()
            .any(|decision| decision["certain"] == false)
    };
    assert!(is_doubted(body));
    assert!(!is_doubted(&format!(
        "define amdgpu_kernel void @fragment() {{\n}}\n\n{body}"
    )));
}

#[test]
fn the_header_says_why_the_target_was_chosen() {
    assert!(header(&[], DUMP).contains("gfx942 (a guess: the opcodes fit gfx90a, gfx942, gfx950)"));
    assert!(
        header(&[], &format!("Seen on gfx950.\n{DUMP}")).contains("gfx950 (the text mentions it)")
    );
    let command = format!("clang -x hip \\\n  --offload-arch=gfx90a k.hip\n{DUMP}");
    assert!(header(&[], &command).contains("gfx90a (from a command in the text)"));
    assert!(header(&["--mcpu", "gfx950"], &command).contains("gfx950 (from --mcpu)"));
    let wave64 = "%1:sreg_64 = V_CMP_EQ_U32_e64 %0:vgpr_32, 0, implicit $exec\n";
    assert!(header(&["--mcpu", "gfx1100"], wave64).contains("gfx1100 +wavefrontsize64"));
}

#[test]
fn a_warning_points_into_the_text_as_it_was_pasted() {
    let finished = mirstep(
        &["trace", "-"],
        fixture("quoted.txt").replace("COPY $sgpr0", "COPY $sgprX"),
    );
    assert!(
        finished.stderr.contains("<stdin>:9:25"),
        "{}",
        finished.stderr
    );
    assert!(finished.stdout.contains(" ?"));
}

#[test]
fn a_broken_file_is_not_taken_for_a_paste() {
    let finished = mirstep(&["trace", "-"], CLEAN.replace("COPY $sgpr0", "COPY $sgprX"));
    assert_eq!((finished.status, finished.stdout.as_str()), (2, ""));
    assert!(finished.stderr.contains("unknown register `$sgprX`"));
}

#[test]
fn what_cannot_be_run_is_refused_with_the_reason() {
    let refusals = [
        ("It crashes.\nPlease help!\n", "looked for"),
        (
            "bb.0:\n%0:gr32 = COPY $edi\n%1:gr32 = ADD32rr %0, %0\nRET 0, $eax\n",
            "another target",
        ),
        (
            "bb.0:\n%0:gpr = COPY $x10\n%1:gpr = ADDI %0, 1\n$x11 = COPY %1\nPseudoRET implicit $x11\n",
            "another target",
        ),
        (
            "---\nname: f\nbody: |\n  bb.0:\n    %0:r600_reg32 = COPY $t0_x\n    RETURN\n",
            "another target",
        ),
        ("define void @f() {\n  ret void\n}\n", "is LLVM IR"),
        (include_str!("pastes/filecheck-failure.log"), "--test FILE"),
    ];
    for (text, reason) in refusals {
        let finished = mirstep(&["trace", "-"], text);
        assert!(
            finished.status == 2 && finished.stderr.contains(reason),
            "{text}\n{}",
            finished.stderr
        );
    }
}

#[test]
fn calls_inline_assembly_and_debug_locations_read_as_in_the_file() {
    let outline = |name| -> Vec<_> {
        let finished = mirstep(&["trace", "-", "--mcpu", "gfx900"], fixture(name));
        assert_eq!(finished.stderr, "");
        finished
            .stdout
            .lines()
            .skip(1)
            .map(|line| line.split_whitespace().take(2).collect::<String>())
            .collect()
    };
    assert!(
        outline("calls.mir")
            .iter()
            .any(|line| line.contains("waterfall"))
    );
    assert_eq!(outline("calls.dump"), outline("calls.mir"));

    let assembly = |text: &str| {
        text.lines()
            .find(|line| line.contains("INLINEASM"))
            .map(|line| {
                line.split(", !")
                    .next()
                    .unwrap_or(line)
                    .replace(":vgpr_32", "")
                    .replace(":sreg_32", "")
            })
    };
    assert_eq!(
        assembly(&mirstep(&["run", "-"], fixture("calls.dump")).stdout),
        assembly(&fixture("calls.mir"))
    );
}

#[test]
fn aarch64_is_recognised_and_gets_the_pass_that_comes_next() {
    let generic = "bb.1:\n%0:_(p0) = COPY $x0\n%1:_(s32) = G_LOAD %0:_(p0) :: (load (s32))\n$s0 = COPY %1:_(s32)\nRET_ReallyLR implicit $s0\n";
    let selected = "bb.1:\n%0:gpr32 = COPY $w0\n%1:gpr32 = ADDSWrr %0:gpr32, %0:gpr32, implicit-def $nzcv\nRET_ReallyLR\n";
    let dump = |properties: &str, body: &str| {
        format!("# Machine code for function f: IsSSA, {properties}\n{body}")
    };
    assert!(header(&[], generic).contains("regbankselect"));
    assert!(header(&[], selected).contains("aarch64-post-select-optimize"));
    assert!(
        header(&[], &dump("Legalized, RegBankSelected, Selected", selected))
            .contains("aarch64-post-select-optimize")
    );
    let after = mirstep(&["run", "-"], dump("Legalized", generic)).stdout;
    assert!(
        after.contains("legalized: true") && after.contains("%1:fpr(s32) = G_LOAD"),
        "{after}"
    );
}

#[test]
fn an_archive_or_a_compressed_file_is_named() {
    let xz = include_bytes!("../benches/matmul-bf16-256x256x64-w4.gfx1100.ll.xz");
    let tar = [&[0; 257][..], b"ustar  "].concat();
    let files: [(&[u8], _); 4] = [
        (xz, "compressed with xz"),
        (b"\x1f\x8b\x08\0", "compressed with gzip"),
        (b"PK\x03\x04\x14\0", "a zip archive"),
        (&tar, "a tar archive"),
    ];
    for (bytes, kind) in files {
        let finished = mirstep(&["report", "-"], bytes);
        assert_eq!(finished.status, 2);
        assert!(finished.stderr.contains(kind), "{}", finished.stderr);
    }
}

#[test]
fn run_prints_only_what_its_version_of_llc_reads() {
    let newer = "--- |\n  declare nofreeobj ptr @g()\n  define void @f() {\n    ret void\n  }\n...\n---\nname: f\n\
        machineFunctionInfo:\n  hasNoWWMPoolSGPRSpillFallback: false\n  minNumAGPRs: 4\n\
        body: |\n  bb.0:\n    CFI_INSTRUCTION escape 0x0f, 0x04, 0xe9\n    SI_RETURN\n...\n";
    for (version, has_key) in [("24", true), ("22", false)] {
        let mir = mirstep(&["run", "-", "--mcpu=gfx942", "--llvm", version], newer).stdout;
        assert!(mir.contains("escape 0x0f, 0x04, 0xe9\n"), "{mir}");
        assert!(!mir.contains("nofreeobj") && !mir.contains("WWM"), "{mir}");
        assert_eq!(mir.contains("minNumAGPRs"), has_key, "{mir}");
    }
}
