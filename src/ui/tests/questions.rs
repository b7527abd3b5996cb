use super::{LARGE, open};
use crate::analysis::Narrator;
use crate::analysis::glossary::{define, words};
use crate::harness::Screen;
use crate::open::{Input, Options, Sample};
use crate::ui::tour::LESSONS;
use crate::ui::{App, Explorer, Opening};

#[test]
fn why_leads_back_to_the_score_and_the_divergent_value() {
    let mut screen = open("short-chain", LARGE);
    screen
        .after("G w")
        .shows("move:%3")
        .shows("score:%2")
        .shows("threshold of 3")
        .shows("divergent")
        .after("↓ ↓ Enter")
        .shows("decision 3 of 5");
}

#[test]
fn the_overview_reaches_the_cause_of_a_loop_copy_in_three_keys() {
    open("matmul", LARGE)
        .after("v")
        .shows("16 bank moves in loops")
        .after("Enter w")
        .shows("phi:%10")
        .shows("V_MFMA_F32_16X16X16F16_e64, which writes AGPRs");
}

#[test]
fn a_line_names_its_author_and_its_former_self() {
    open("short-chain", LARGE)
        .after("G b")
        .shows("SIInstrInfo::moveScalarAddSub")
        .shows("- %3:sreg_32 = S_ADD_I32 %0, %1")
        .shows("at line 13");
}

#[test]
fn a_score_shows_what_it_counted() {
    open("siblings", LARGE)
        .after("G s")
        .shows("1 × copy back, 1 × sibling, 5 × chain")
        .shows("◂ sibling")
        .shows("1 short of");
}

#[test]
fn a_waterfall_names_its_operand_and_where_that_came_from() {
    open("waterfall", LARGE)
        .after("G x")
        .shows("operand srsrc")
        .shows("score:%2")
        .shows("COPY $vgpr0_vgpr1_vgpr2_vgpr3");
}

#[test]
fn definitions_uses_and_the_way_back() {
    let mut screen = open("matmul", LARGE);
    screen
        .enter("/", "global_store")
        .after(". . Enter")
        .shows("· bb.1")
        .after("u u u u u")
        .shows("· bb.2")
        .after("Backspace")
        .shows("· bb.1");
}

#[test]
fn a_flip_in_a_large_function_is_worked_out_beside_the_screen() {
    let padding = "    S_NOP 0\n".repeat(3_000);
    let small = crate::open::Sample::named("short-chain").unwrap().text;
    let large = small.replace("    SI_RETURN", &format!("{padding}    SI_RETURN"));
    let mut screen = crate::harness::Screen::exploring(large.as_bytes(), LARGE).unwrap();
    screen
        .enter(":", "score:%2")
        .after("f")
        .shows("running the pass…");
    screen
        .once_done()
        .shows("What if score:%2 went the other way?");
    screen.after("Esc f").once_done().shows("Undid");
}

#[test]
fn a_flip_shows_its_cost_and_its_danger_and_can_be_undone() {
    let mut screen = open("short-chain", LARGE);
    screen
        .after("G f")
        .shows("UNSAFE: score:%2 reads only the first lane")
        .after("Esc G")
        .shows("V_READFIRSTLANE_B32")
        .shows("llvm22, score:%2 flipped");
    screen
        .after("f")
        .shows("Undid")
        .shows("under llvm22 and preserve-agpr");
    open("readfirstlane-or-valu", LARGE)
        .enter(":", "score:%11")
        .after("f")
        .shows("nothing unsafe");
    open("matmul", LARGE)
        .after("d f")
        .shows("What if accumulator:%21")
        .shows("bank moves in loops                      0             0")
        .after("Esc")
        .shows("vgprcd");
}

#[test]
fn assembly_that_is_not_there_is_not_called_free_of_moves() {
    let text = open("matmul", LARGE).after("A y").text();
    assert!(text.contains("There is no assembly yet"), "{text}");
}

#[test]
fn a_finding_leads_to_its_decision() {
    open("matmul", LARGE)
        .after("! ↓ Enter")
        .shows("decision 9 of 12");
}

#[test]
fn one_key_explains_an_opcode_a_class_and_a_flag() {
    let mut screen = open("short-chain", LARGE);
    screen
        .enter("/", "S_ADD_I32")
        .after("e")
        .shows("scalar unit (SALU)")
        .shows("32 bits in SGPRs")
        .shows("Nothing reads this result");
}

#[test]
fn saving_asks_before_it_overwrites_and_reloading_keeps_the_place() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernel.mir");
    let options = Options::default();
    let text = Sample::named("short-chain").unwrap().text;
    std::fs::write(&path, text).unwrap();
    let opening = Opening {
        path: Some(path.clone()),
        step: Some("score:%2".into()),
        ..Opening::default()
    };
    let explorer = Explorer::new(Input::open(&path, &options).unwrap(), &options, opening).unwrap();
    let mut screen = Screen::of(App::exploring(explorer, &options), LARGE);

    std::fs::write(&path, text.replace("S_ADD_I32", "S_SUB_I32")).unwrap();
    screen
        .after("F5")
        .once_done()
        .shows("S_SUB_I32")
        .shows("score:%2 ");
    screen
        .enter("S ↓ ↓ Enter Ctrl-u", path.to_str().unwrap())
        .shows("exists already");
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .contains("S_SUB_I32")
    );
    screen.after("↓ Enter").shows("Saved");
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .contains("V_SUB_U32_e64")
    );
}

#[test]
fn a_saved_test_expects_the_flips_of_the_cursors_side() {
    let folder = tempfile::tempdir().unwrap();
    let mut screen = open("short-chain", LARGE);
    screen.after("G f Esc");
    let mut saved = |name: &str, keys: &str| {
        let path = folder.path().join(name);
        screen
            .enter(&format!("{keys} S ↓ Enter Ctrl-u"), path.to_str().unwrap())
            .shows("Saved");
        std::fs::read_to_string(path).unwrap()
    };
    assert!(saved("flipped.mir", "").contains("V_READFIRSTLANE_B32"));
    assert!(saved("plain.mir", "Esc Shift-Tab").contains("V_ADD_U32_e64"));
}

/// Jargon is whatever has two capitals or an underscore.
#[test]
fn all_jargon_in_explanations_and_lessons_can_be_explained() {
    let mut unknown = std::collections::BTreeSet::new();
    let mut check = |text: &str, input: &Input| {
        let is_jargon = |word: &&str| {
            word.contains('_') || word.chars().filter(char::is_ascii_uppercase).count() > 1
        };
        let subtarget = &input.module.functions[0].subtarget;
        // LLVM's own functions are named as places to look, not as terms.
        let prose: Vec<_> = text
            .split(' ')
            .filter(|word| !word.contains("::"))
            .collect();
        unknown.extend(
            words(&prose.join(" "))
                .filter(is_jargon)
                .filter(|word| define(word, subtarget).is_none())
                .map(str::to_owned),
        );
    };
    for (input, _) in crate::tests::all_inputs() {
        for rule in input.pass_for(&input.module.functions[0]).unwrap().rules {
            let trace = input
                .run(input.module.functions[0].clone(), Some(rule.name))
                .unwrap();
            let mut narrator = Narrator::new(&trace);
            for id in trace.ids() {
                check(&narrator.explain(&trace, id), &input);
            }
        }
    }
    for lesson in LESSONS {
        let input = Sample::named(lesson.sample)
            .unwrap()
            .open(&Options::default())
            .unwrap();
        for page in lesson.pages.iter() {
            check(page.text, &input);
        }
    }
    assert_eq!(Vec::from_iter(unknown), Vec::<String>::new());
}
