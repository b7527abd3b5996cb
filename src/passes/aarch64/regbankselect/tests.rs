use super::PASS;
use super::facts::{BankFacts, Ground, Side};
use crate::mir::InstId;
use crate::passes::Kind;
use crate::passes::{Facts, Settings, Trace};
use crate::testing::{input, seeded, trace};
use proptest::prelude::*;

const SAMPLE: &str = include_str!("../../../../samples/aarch64-load-bank.mir");
const TOO_DEEP: &str =
    include_str!("../../../../tests/files/aarch64/regbank-phi-chain-too-deep.mir");

fn run(text: &str, rule: &str, settings: Settings) -> Trace {
    PASS.run(
        PASS.rule(rule).unwrap(),
        input(text).module.functions.remove(0),
        &settings,
    )
}

fn facts(trace: &Trace, label: &str) -> BankFacts {
    let Facts::Bank(facts) = trace[trace.find(label).unwrap()].facts else {
        panic!("{label} is a crash")
    };
    facts
}

fn weighted_copies(trace: &Trace) -> u64 {
    let BankFacts::Tally { weighted, .. } = facts(trace, "tally:function") else {
        unreachable!()
    };
    weighted
}

#[test]
fn each_heuristic_misplaces_one_load_of_the_sample() {
    // llvm22 pays for the hash twice a trip, and all-uses for the factor once. Both are cheaper outside the loop.
    let copies = ["llvm22", "all-uses", "global"].map(|rule| weighted_copies(&trace(SAMPLE, rule)));
    assert_eq!(copies, [10 + 10 + 2, 10 + 1, 1 + 2]);
}

#[test]
fn a_repair_is_caused_by_the_choice_of_its_value() {
    let trace = trace(SAMPLE, "llvm22");
    let causes = std::iter::successors(trace.find("repair:%8"), |&id| trace[id].cause);
    assert_eq!(
        causes.map(|id| trace.label(id)).collect::<Vec<_>>(),
        ["repair:%8", "bank:%6", "bank:%3"]
    );
}

#[test]
fn the_search_says_where_the_depth_limit_stopped_it() {
    let load = trace(TOO_DEEP, "llvm22").find("bank:%1");
    let trace = run(
        TOO_DEEP,
        "llvm22",
        Settings {
            evidence_for: load,
            ..Settings::default()
        },
    );
    assert!(matches!(
        facts(&trace, "bank:%1"),
        BankFacts::Choose {
            verdict: Side::Gpr,
            ground: Ground::NoFpUse,
            ..
        }
    ));
    let name = |inst: InstId| {
        trace
            .function
            .reg_name(trace.function[inst].result().unwrap())
    };
    let evidence = trace
        .evidence
        .iter()
        .map(|&(role, inst)| format!("{role} {}", name(inst)));
    assert_eq!(
        evidence.collect::<Vec<_>>(),
        ["seen %2", "seen %3", "seen %4", "depth limit %5"]
    );
}

#[test]
fn global_plans_around_a_flip() {
    let trace = run(
        SAMPLE,
        "global",
        Settings {
            flips: vec!["bank:%6".into()],
            ..Settings::default()
        },
    );
    assert!(trace[trace.find("bank:%6").unwrap()].is_flipped);
    assert!(matches!(
        facts(&trace, "bank:%3"),
        BankFacts::Choose {
            verdict: Side::Fpr,
            ..
        }
    ));
}

#[test]
fn global_parts_no_narrow_phi_from_its_input() {
    let phi_bank = |bits: u32| {
        let text = format!(
            "# RUN: llc -mtriple=aarch64\n---\nname: f\nbody: |\n  bb.0:\n    %0:_(s{bits}) = G_IMPLICIT_DEF\n    \
             %1:_(s{bits}) = G_FNEG %0\n  bb.1:\n    %2:_(s{bits}) = G_PHI %1, %bb.0\n    %3:_(s{bits}) = G_ADD %2, %2\n"
        );
        let trace = trace(&text, "global");
        trace[trace.find("bank:%2").unwrap()].facts.verdict()
    };
    assert_eq!([16, 32].map(phi_bank), ["fpr", "gpr"]);
}

/// A preheader, a loop with two PHIs and an exit. Each step is a kind, a block, and the values that it reads.
fn random_function(steps: &[(usize, usize, usize, usize)], carried: [usize; 4]) -> String {
    let mut blocks = [
        String::from("    %0:_(s32) = COPY $w1\n    %1:_(s32) = COPY $s0\n"),
        String::new(),
        String::new(),
    ];
    let mut values = 2;
    let mut ends = [0; 3];
    for (block, text) in blocks.iter_mut().enumerate() {
        values += if block == 1 { 2 } else { 0 };
        for &(kind, _, left, right) in steps.iter().filter(|step| step.1 == block) {
            let left = left % values;
            let right = right % values;
            let computed = match kind {
                0 => "G_LOAD %p(p0) :: (load (s32))".to_owned(),
                1 => format!("G_ADD %{left}, %{right}"),
                2 => format!("G_FMUL %{left}, %{right}"),
                3 => format!("G_SELECT %0(s32), %{left}, %{right}"),
                4 => format!("G_FPTOSI %{left}"),
                5 => format!("G_ASSERT_ZEXT %{left}, 8"),
                _ => format!("G_SITOFP %{left}"),
            };
            *text += &format!("    %{values}:_(s32) = {computed}\n");
            values += 1;
        }
        ends[block] = values;
    }
    let phi = |at: usize| {
        let first = carried[2 * at] % ends[0];
        let next = carried[2 * at + 1] % ends[1];
        format!(
            "    %{}:_(s32) = G_PHI %{first}, %bb.0, %{next}, %bb.1\n",
            ends[0] + at
        )
    };
    let [before, inside, after] = blocks;
    format!(
        "# RUN: llc -mtriple=aarch64\n---\nname: f\nbody: |\n  bb.0:\n    %p:_(p0) = COPY $x0\n{before}  bb.1:\n{}{}{inside}    \
         G_BRCOND %0, %bb.1\n  bb.2:\n{after}    RET_ReallyLR\n...\n",
        phi(0),
        phi(1)
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Flipping each subset of llvm22's choices reaches every assignment, without the cut's model of them.
    #[test]
    fn no_assignment_beats_global(
        steps in prop::collection::vec((0..7_usize, 0..3_usize, 0..20_usize, 0..20_usize), 1..8),
        carried in prop::array::uniform4(0..20_usize),
    ) {
        let text = random_function(&steps, carried);
        let function = input(&text).module.functions.remove(0);
        let llvm22 = trace(&text, "llvm22");
        let choices: Vec<_> = llvm22.of_kind(Kind::Bank).map(|id| llvm22.label(id)).collect();
        let cheapest = (0..1 << choices.len()).map(|subset| {
            let flips = (0..).zip(&choices).filter(|(at, _)| subset >> at & 1 == 1).map(|(_, label)| label.clone()).collect();
            weighted_copies(&PASS.run(PASS.llvm_rule(function.llvm()), function.clone(), &Settings { flips, ..Settings::default() }))
        });
        let global = trace(&text, "global");
        prop_assert_eq!(Some(weighted_copies(&global)), cheapest.min());
        let BankFacts::Plan { copies, .. } = facts(&global, "plan:function") else { unreachable!() };
        prop_assert_eq!(copies, weighted_copies(&global));
    }
}
