//! Properties of generated functions: a loop whose body is a random mix of scalar, vector and matrix code.

use crate::analysis::check::{Severity, check_run};
use crate::analysis::first_mismatch;
use crate::mir::{parse, print_module};
use crate::testing::{input, trace};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// A class, with instructions that make a value of it. `{class}` stands for any earlier value of that class.
const RECIPES: [(&str, &[&str]); 5] = [
    (
        "sreg_32",
        &[
            "COPY {vgpr_32}",
            "COPY {av_32}",
            "S_MUL_I32 {sreg_32}, {sreg_32}",
            "S_XNOR_B32 {sreg_32}, {sreg_32}, implicit-def dead $scc",
            "S_MOV_B32 999",
        ],
    ),
    (
        "vgpr_32",
        &[
            "COPY {sreg_32}",
            "COPY {av_32}",
            "V_AND_B32_e64 {sreg_32}, {vgpr_32}, implicit $exec",
            "V_MOV_B32_e32 0, implicit $exec",
        ],
    ),
    (
        "av_32",
        &[
            "COPY {vgpr_32}",
            "COPY {sreg_32}",
            "COPY {areg_128_align2}.sub0",
            "COPY {av_128_align2}.sub3",
        ],
    ),
    ("av_128_align2", &["COPY {areg_128_align2}"]),
    (
        "areg_128_align2",
        &[
            "COPY {av_128_align2}",
            "REG_SEQUENCE {av_32}, %subreg.sub0, {av_32}, %subreg.sub1, {vgpr_32}, %subreg.sub2, {av_32}, %subreg.sub3",
            "V_MFMA_F32_4X4X1F32_e64 {vgpr_32}, {av_32}, {areg_128_align2}, 0, 0, 0, implicit $mode, implicit $exec",
        ],
    ),
];
const ENDINGS: [&str; 2] = [
    "S_CMP_LG_U32 %sreg_32_0, 0, implicit-def $scc\n    S_CBRANCH_SCC1 %bb.1, implicit $scc",
    "%leaving:sreg_64 = V_CMP_EQ_U32_e64 0, %vgpr_32_0, implicit $exec\n    SI_LOOP %leaving, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec",
];

pub fn function() -> impl Strategy<Value = String> {
    let instruction = (0..RECIPES.len(), any::<Index>(), any::<[Index; 4]>());
    (select(&["gfx90a", "gfx942", "gfx950"][..]), select(&ENDINGS[..]), prop::collection::vec(instruction, 4..30)).prop_map(|(cpu, ending, choices)| {
        // Value 0 of each class is made before the loop, and value 1 is its PHI.
        let mut counts = [2; RECIPES.len()];
        let mut body = String::new();
        for (kind, recipe, picks) in choices {
            let (class, recipes) = RECIPES[kind];
            let mut text = recipe.get(recipes).to_string();
            for (pick, (other, count)) in picks.iter().flat_map(|pick| RECIPES.iter().zip(counts).map(move |pair| (pick, pair))) {
                text = text.replacen(&format!("{{{}}}", other.0), &format!("%{}_{}", other.0, count - 1 - pick.index(count.min(3))), 1);
            }
            body += &format!("    %{class}_{}:{class} = {text}\n", counts[kind]);
            counts[kind] += 1;
        }
        let each = |line: &dyn Fn(&str, usize) -> String| RECIPES.iter().zip(counts).map(|(&(class, _), count)| line(class, count - 1)).collect::<String>();
        format!(
            "# RUN: llc -mtriple=amdgcn -mcpu={cpu}\n---\nname: generated\nbody: |\n  bb.0:\n{}  bb.1:\n{}{body}    {ending}\n  bb.2:\n{}    SI_RETURN{}\n",
            each(&|class, _| format!("    %{class}_0:{class} = {}\n", if class == "vgpr_32" { "COPY $vgpr0" } else { "IMPLICIT_DEF" })),
            each(&|class, last| format!("    %{class}_1:{class} = PHI %{class}_0, %bb.0, %{class}_{last}, %bb.1\n")),
            each(&|class, last| format!("    %{class}_out:{class} = PHI %{class}_{last}, %bb.1\n")),
            each(&|class, _| format!(" implicit %{class}_out,")).trim_end_matches(','),
        )
    })
}

fn errors(text: &str, rule: &str) -> Vec<String> {
    let findings = check_run(&trace(text, rule)).into_iter();
    findings
        .filter(|finding| finding.severity == Severity::Error)
        .map(|finding| finding.message)
        .collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    #[test]
    fn preserve_agpr_passes_the_checker_whenever_llvm22_does(text in function()) {
        prop_assume!(errors(&text, "llvm22").is_empty());
        prop_assert_eq!(errors(&text, "preserve-agpr"), Vec::<String>::new(), "{}", text);
    }

    #[test]
    fn printing_then_parsing_is_the_identity(text in function()) {
        let input = input(&text);
let after = trace(&text, "llvm22");
        for function in [&input.module.functions[0], &after.function] {
            let printed = print_module(&input.module, [function]);
            let again = parse(&printed, &input.target).unwrap().module;
            prop_assert_eq!(first_mismatch(&again.functions[0], function), None);
            prop_assert_eq!(print_module(&again, &again.functions), printed);
        }
    }
}
