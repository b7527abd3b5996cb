//! The choices of `preserve-agpr`, through the command line.

#![cfg(test)]

mod common;

use common::mirstep;
use serde_json::Value;

const ATTENTION: &str = include_str!("rules/attention.mir");
const MATMUL: &str = include_str!("../samples/matmul.mir");
const RULE: [&str; 3] = ["-", "--rule", "preserve-agpr"];

fn stdout(command: &str, more: &[&str], input: &str) -> String {
    let finished = mirstep(&[&[command], &RULE[..], more].concat(), input);
    assert_eq!(finished.status, 0, "{}{}", finished.stdout, finished.stderr);
    finished.stdout
}

fn decisions(kind: &str, more: &[&str], input: &str) -> Vec<Value> {
    let trace = stdout("trace", &[&["--json"], more].concat(), input);
    trace
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|found| found["kind"] == kind)
        .collect()
}

/// Each accumulator as `subject verdict reason`, sorted.
fn banks(input: &str) -> Vec<String> {
    let line = |found: &Value| {
        [
            &found["subject"],
            &found["verdict"],
            &found["facts"]["reason"],
        ]
        .map(|word| word.as_str().unwrap())
        .join(" ")
    };
    let mut lines: Vec<_> = decisions("accumulator", &[], input)
        .iter()
        .map(line)
        .collect();
    lines.sort();
    lines
}

fn with_attribute(attribute: &str) -> String {
    ATTENTION.replace(
        "attributes #0 = {",
        &format!("attributes #0 = {{ {attribute}"),
    )
}

#[test]
fn only_what_the_valu_touches_in_the_loop_leaves_the_agprs() {
    // %31 and %40 start from one loaded value, which must not join them.
    assert_eq!(
        banks(ATTENTION),
        [
            "%22 vgpr cheaper",
            "%31 vgpr cheaper",
            "%40 agpr no-loop-moves"
        ]
    );
    assert_eq!(stdout("run", &[], ATTENTION).matches("_vgprcd_").count(), 2);
    assert_eq!(stdout("check", &["--json"], ATTENTION), "");
}

#[test]
fn a_shared_zero_joins_no_accumulators() {
    assert_eq!(
        banks(MATMUL),
        ["%21 agpr no-loop-moves", "%23 agpr no-loop-moves"]
    );
}

#[test]
fn a_crossing_for_a_use_after_the_loop_leaves_the_loop() {
    let output = stdout("run", &[], ATTENTION);
    let (body, exit) = output.split_once("  bb.2:").unwrap();
    assert!(
        body.contains("%42:agpr_32 = COPY %40.sub1") && exit.contains(":vgpr_32 = COPY %42"),
        "{output}"
    );
}

#[test]
fn gfx908_has_no_vgpr_form() {
    let input = ATTENTION.replace("gfx942", "gfx908");
    assert_eq!(
        banks(&input),
        [
            "%22 agpr only-form",
            "%31 agpr only-form",
            "%40 agpr no-loop-moves"
        ]
    );
    assert!(!stdout("run", &[], &input).contains("_vgprcd_"));
}

#[test]
fn a_function_that_promises_no_agprs_gets_none() {
    let output = stdout("run", &[], &with_attribute(r#""amdgpu-agpr-alloc"="0,0""#));
    assert!(
        !output.contains(":areg_") && !output.contains(":agpr_"),
        "{output}"
    );
}

#[test]
fn a_full_bank_refuses_an_accumulator() {
    // That is 24 registers, of which 16 are set aside as AGPRs.
    let input = with_attribute(
        r#""amdgpu-num-vgpr"="12" "amdgpu-agpr-alloc"="16" "amdgpu-waves-per-eu"="1,8""#,
    );
    let refused = decisions("accumulator", &[], &input)
        .into_iter()
        .find(|found| found["facts"]["reason"] == "over-budget");
    let refused = refused.expect("one accumulator does not fit");
    assert_eq!(
        (&refused["verdict"], &refused["facts"]["vgpr_budget"]),
        (&"agpr".into(), &8.into())
    );
    assert!(refused["facts"]["vgpr_need"].as_u64() > Some(8));
}

#[test]
fn an_accumulator_that_overflows_the_agprs_goes_to_vgprs() {
    assert_eq!(
        banks(&matmul_with(r#""amdgpu-agpr-alloc"="4,4""#)),
        ["%21 agpr no-loop-moves", "%23 vgpr over-budget"]
    );
}

/// They are written before the loop.
fn with_288_vgprs_read_before(line: &str, input: &str) -> String {
    let mut writes = String::new();
    let mut reads = String::new();
    for reg in 100..109 {
        writes += &format!("    INLINEASM &\"\", 1, 10, def %{reg}:vreg_1024_align2\n");
        reads += &format!("    S_NOP 0, implicit %{reg}\n");
    }
    input
        .replace("\n  bb.1:", &format!("{writes}\n  bb.1:"))
        .replace(line, &format!("{reads}{line}"))
}

/// The matmul sample, with a function attribute.
fn matmul_with(attribute: &str) -> String {
    let ir = format!(
        "--- |\n  define void @matmul() #0 {{\n    ret void\n  }}\n  attributes #0 = {{ {attribute} }}\n...\n---\n"
    );
    MATMUL.replacen("---\n", &ir, 1)
}

#[test]
fn an_accumulator_that_overflows_the_vgprs_goes_to_agprs_that_were_not_set_aside() {
    let in_vgpr_form = |input: String| {
        input
            .replace("areg_128", "vreg_128")
            .replace("F16_e64", "F16_vgprcd_e64")
    };
    let roomy = in_vgpr_form(matmul_with(
        r#""amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256""#,
    ));
    assert_eq!(
        banks(&roomy),
        ["%21 vgpr no-loop-moves", "%23 vgpr no-loop-moves"]
    );

    let full = with_288_vgprs_read_before("    S_CMP_LG", &roomy);
    assert_eq!(
        banks(&full),
        ["%21 agpr over-budget", "%23 agpr over-budget"]
    );
}

#[test]
fn with_both_banks_full_the_allocator_gets_the_form_that_it_can_rewrite() {
    let input = matmul_with(
        r#""amdgpu-num-vgpr"="4" "amdgpu-agpr-alloc"="4,4" "amdgpu-waves-per-eu"="1,8""#,
    );
    assert_eq!(
        banks(&input),
        ["%21 vgpr nothing-fits", "%23 vgpr nothing-fits"]
    );
}

#[test]
fn accumulators_that_trade_places_go_to_vgprs() {
    let swapped = MATMUL
        .replace("COPY %21.", "COPY %swap.")
        .replace("COPY %23.", "COPY %21.")
        .replace("COPY %swap.", "COPY %23.");
    assert_eq!(banks(&swapped), ["%21 vgpr rotates"]);
}

#[test]
fn an_accumulator_that_a_loop_feeds_from_agprs_and_reads_as_vgprs_is_left_open() {
    let through_assembly = "%35:vreg_128_align2 = COPY %31\n    \
        INLINEASM &\"\", 1, 10, def %36:areg_128_align2, 9, %35\n    \
        %32:av_128_align2 = COPY %36";
    let input = ATTENTION.replace("%32:av_128_align2 = COPY %31", through_assembly);
    assert!(banks(&input).contains(&"%31 open unsure".to_owned()));
    let own_mfma = |output: String| {
        let line = output.lines().find(|line| line.contains("%31:"));
        line.unwrap().to_owned()
    };
    assert!(!own_mfma(stdout("run", &[], &input)).contains("vgprcd"));
    let flipped = stdout("run", &["--flip", "accumulator:%31"], &input);
    assert!(own_mfma(flipped).contains("vgprcd"));
}

#[test]
fn what_only_waits_for_the_end_of_the_loop_crowds_out_nothing() {
    let is_in_vgprs = |input: String| {
        banks(&input)
            .iter()
            .any(|line| line.starts_with("%31 vgpr"))
    };
    assert!(!is_in_vgprs(with_288_vgprs_read_before(
        "    S_CMP_LG",
        ATTENTION
    )));
    assert!(is_in_vgprs(with_288_vgprs_read_before(
        "    S_ENDPGM",
        ATTENTION
    )));
}

#[test]
fn what_lives_across_a_call_needs_registers_that_the_call_keeps() {
    let need = |input: &str| decisions("accumulator", &[], input)[0]["facts"]["agpr_need"].as_u64();
    let call =
        "    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu_gfx90ainsts\n    S_CMP_LG";
    // A call may overwrite a0 to a31.
    assert_eq!(need(MATMUL), Some(8));
    assert_eq!(need(&MATMUL.replace("    S_CMP_LG", call)), Some(40));
}

#[test]
fn the_budget_follows_the_waves_that_are_asked_for() {
    let budget =
        |input: &str| decisions("accumulator", &[], input)[0]["facts"]["vgpr_budget"].clone();
    assert_eq!(budget(ATTENTION), 256);
    assert_eq!(budget(&ATTENTION.replace("\"1,1\"", "\"4,8\"")), 64);
    assert_eq!(budget(&ATTENTION.replace("256,256", "1,512")), 128);
}

#[test]
fn the_budget_is_the_allocators_whatever_is_asked_for() {
    let budgets = |attributes: &str| {
        let found = decisions("accumulator", &[], &with_attribute(attributes));
        ["vgpr_budget", "agpr_budget"].map(|name| found[0]["facts"][name].clone())
    };
    assert_eq!(budgets(r#""amdgpu-agpr-alloc"="0""#), [256, 256]);
    assert_eq!(budgets(r#""amdgpu-num-vgpr"="64""#), [128, 128]);
    assert_eq!(budgets(r#""amdgpu-waves-per-eu"="2""#), [128, 128]);
    let with_lds = r#""amdgpu-waves-per-eu"="2" "amdgpu-lds-size"="150000""#;
    assert_eq!(budgets(with_lds), [256, 256]);
}

#[test]
fn a_flip_reverses_one_bank_and_says_if_that_is_over_budget() {
    let input = with_attribute(r#""amdgpu-agpr-alloc"="0,0""#);
    let all = decisions("accumulator", &["--flip", "accumulator:%40"], &input);
    let (flipped, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|found| found["flipped"] == true);
    assert_eq!(
        (
            flipped.len(),
            &flipped[0]["verdict"],
            &flipped[0]["facts"]["fits"]
        ),
        (1, &"agpr".into(), &false.into())
    );
    assert!(
        flipped[0]["explanation"]
            .as_str()
            .unwrap()
            .contains("over the budget for AGPRs")
    );
    assert!(
        others
            .iter()
            .all(|found| found["verdict"] == "vgpr" && found["facts"]["fits"] == true)
    );
}

#[test]
fn the_first_phi_owns_the_decision_and_later_ones_point_at_it() {
    assert_eq!(
        decisions("accumulator", &[], MATMUL)[0]["parent"],
        "phi:%10"
    );
    let later = decisions("phi", &[], MATMUL)
        .into_iter()
        .find(|phi| phi["id"] == "phi:%11")
        .unwrap();
    assert_eq!(later["cause"], "accumulator:%21");
    assert!(
        later["explanation"]
            .as_str()
            .unwrap()
            .contains("accumulator %21, which goes in AGPRs, because")
    );
}

#[test]
fn an_sgpr_input_of_an_accumulator_keeps_its_copy() {
    let output = stdout(
        "run",
        &[],
        &MATMUL.replace("%5, %bb.0, %24, %bb.1", "%5, %bb.0, %33, %bb.1"),
    );
    let (body, _) = output.split_once("  bb.2:").unwrap();
    assert!(
        body.contains(":agpr_32 = COPY %33, implicit $exec"),
        "{output}"
    );
}

#[test]
fn outside_loops_the_cheaper_bank_wins() {
    let once = MATMUL.replace("    S_CBRANCH_SCC1 %bb.1, implicit $scc\n", "");
    let once: String = once.split_inclusive('\n').map(without_back_edge).collect();
    assert_eq!(banks(&once), ["%21 agpr no-dearer", "%23 agpr no-dearer"]);
    let read_by_valu = once.replace(
        "    SI_RETURN",
        "    %40:vgpr_32 = COPY %23.sub0\n    SI_RETURN implicit %40",
    );
    assert_eq!(
        banks(&read_by_valu),
        ["%21 agpr no-dearer", "%23 vgpr cheaper"]
    );
}

fn without_back_edge(line: &str) -> String {
    line.split_once(", %bb.0,")
        .map_or(line.to_owned(), |(entry, _)| format!("{entry}, %bb.0\n"))
}

#[test]
fn the_banks_are_not_split_where_that_costs_a_wave() {
    let input = include_str!("rules/two-loops.mir");
    assert_eq!(
        banks(input),
        [
            "%11 vgpr occupancy",
            "%13 vgpr occupancy",
            "%21 vgpr cheaper",
            "%25 vgpr cheaper"
        ]
    );
    // A start in AGPRs would make a later pass move the PHIs back there.
    assert!(stdout("run", &[], input).contains("%2:av_1024_align2 = IMPLICIT_DEF"));
    let one_wave = input.replace("\"1,8\"", "\"1,1\"");
    assert_eq!(banks(&one_wave)[0], "%11 agpr no-loop-moves");
}

#[test]
fn a_fragment_need_not_define_the_sum_that_it_adds_to() {
    let fragment = "# RUN: llc -mtriple=amdgcn -mcpu=gfx942\n\
                    %2:areg_128_align2 = V_MFMA_F32_4X4X1F32_e64 %0, %0, %1, 0, 0, 0, implicit $mode, implicit $exec\n";
    assert_eq!(banks(fragment), ["%2 agpr no-dearer"]);
}
