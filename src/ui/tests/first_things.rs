//! What matters comes first, and what is left out can be reached.

use super::{LARGE, SMALL, open};
use crate::harness::Screen;
use crate::open::{Options, Sample};
use crate::ui::{App, Explorer, Opening};

fn sample(name: &str) -> &'static str {
    Sample::named(name).unwrap().text
}

fn beside(text: &str, other: &str) -> anyhow::Result<Screen> {
    let options = Options::default();
    let opening = Opening {
        beside: Some(other.to_owned()),
        ..Opening::default()
    };
    let explorer = Explorer::new(crate::testing::input(text), &options, opening)?;
    Ok(Screen::of(App::exploring(explorer, &options), LARGE))
}

#[test]
fn the_first_screen_leads_with_the_result() {
    open("matmul", SMALL).shows("16 bank moves in loops; preserve-agpr leaves 0");
    open("waterfall", SMALL)
        .shows("1 waterfall loop; the same under preserve-agpr")
        .shows("│• waterfall:");
}

#[test]
fn an_error_on_the_other_side_is_in_the_overview() {
    beside(sample("divergent-loop"), "skip-av")
        .unwrap()
        .shows("skip-av leaves 1 error")
        .after("v")
        .shows("▸ • Under skip-av, temporal-divergence")
        .after("Enter")
        .shows("Decisions · skip-av");
}

#[test]
fn functions_are_listed_worst_first_and_by_their_own_names() {
    let busy = sample("siblings");
    let costly = sample("waterfall").replace("waterfall_descriptor", "_Z6gatherPf");
    let text = format!("{busy}{}", &costly[costly.find("---").unwrap()..]);
    let mut screen = Screen::exploring(text.as_bytes(), SMALL).unwrap();
    screen.shows("▸ !").shows("1 waterfall loop");
    screen.after("Enter").shows(" gather(float*) · gfx942");
}

#[test]
fn decisions_that_change_nothing_start_folded_in_a_long_list() {
    let idle: String = (20..50)
        .map(|reg| format!("    %{reg}:vgpr_32 = COPY %1\n    S_NOP 0, implicit %{reg}\n"))
        .collect();
    let text = sample("short-chain").replace("    $vgpr0 =", &format!("{idle}    $vgpr0 ="));
    let mut screen = Screen::exploring(text.as_bytes(), LARGE).unwrap();
    screen
        .shows("change nothing")
        .after("l l")
        .shows("score:%2 ");
    screen.after("U").lacks("change nothing");
    screen.after("U g l").shows("⋯ 32 change nothing");
    screen.after("i").lacks("⋯ 32").shows("⋯ 30 change nothing");
}

#[test]
fn like_differences_are_one_stop_and_a_filter_has_them_all() {
    let mut screen = open("matmul", LARGE);
    screen.after("d").shows("the first of 2 like it");
    screen.after("d").shows("the first of 6 like it");
    screen.after("d").shows("are like earlier ones");
    screen.enter("F", "differs").shows("leaves 8 decisions");
}

#[test]
fn a_fold_counts_the_changes_in_it() {
    open("matmul", SMALL)
        .after("d")
        .shows(" changed")
        .lacks("24 unchanged");
}

#[test]
fn a_changed_opcode_is_shown_before_a_changed_class() {
    open("matmul", SMALL)
        .after("d f Esc")
        .shows("~┊%21:vreg_128_align2 = V_MFMA");
}

#[test]
fn a_search_shows_its_match_however_far_along_and_counts() {
    open("matmul", (60, 24))
        .enter("/", "%17, %subreg.sub3")
        .shows("Match 1 of 1")
        .shows("%17, %subreg.sub3")
        .enter("/", "mfma")
        .shows("Match 2 of 2");
}

#[test]
fn a_score_is_a_table() {
    open("siblings", SMALL)
        .enter(":", "score:%2")
        .shows("  −  1  siblings")
        .shows("  =  2  score");
}

#[test]
fn an_opened_pane_stays_while_stepping_and_follows_the_cursor() {
    let mut screen = open("matmul", LARGE);
    screen
        .after("m")
        .shows("▸  bb.0")
        .after("d")
        .shows("▸↺ bb.1");
    screen
        .after("=")
        .lacks("Decisions")
        .after("Esc")
        .lacks("Blocks after");
}

#[test]
fn a_side_can_be_another_version() {
    let mut screen = beside(sample("matmul"), "21").unwrap();
    screen
        .shows("LLVM 21")
        .after("Tab")
        .shows("as LLVM 21.1.8 (only its pass, on 22's MIR)");
    screen
        .after("R ↑ ↑ ↑ ↑ ↑ ↑ ↑ ↑")
        .shows("A rule, in LLVM 21");
    screen
        .after("↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ ↓ Enter")
        .shows("Decisions · LLVM 24's pass");

    beside(sample("short-chain"), "21")
        .unwrap()
        .after("d")
        .shows("LLVM 22's pass: The COPY")
        .shows("IMPLICIT_DEF that");

    let refusal = |text, other| format!("{:#}", beside(text, other).err().unwrap());
    assert!(refusal(sample("matmul"), "18").contains("follows LLVM 19 to 24"));
    assert!(refusal(sample("aarch64-umov-fold"), "21").contains("only LLVM 22"));
}

#[test]
fn a_lesson_and_the_explorer_keep_each_others_place() {
    let mut screen = Screen::of(App::on_tour(&Options::default()).unwrap(), SMALL);
    screen.after("c ↓ ↓ ↓ Enter → →").shows("Page 2 of 2");
    screen
        .after("x")
        .shows("move:%3")
        .shows("Esc back to the lesson");
    screen.after("Esc").shows("Lesson 4").shows("Page 2 of 2");
    screen.after("?").shows("Keys of the tour");
}
