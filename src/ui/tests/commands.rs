//! Finding a command without the manual, and reading what it says.

use super::{LARGE, SMALL, open};
use crate::harness::Screen;
use crate::open::{Options, Sample};
use crate::ui::App;
use regex_lite::Regex;

#[test]
fn the_palette_finds_a_command_by_its_name_or_its_description() {
    open("matmul", SMALL)
        .after(": a c c u")
        .shows("a  accumulators")
        .after("Enter")
        .shows("Accumulators after the pass");
    open("matmul", SMALL)
        .enter(":", "class changes")
        .shows("PHIs and classes");
    open("matmul", SMALL)
        .enter(":", "qqq")
        .shows("No command matches qqq");
    open("matmul", SMALL)
        .enter(":", "score:%99")
        .shows("There is no decision score:%99");
}

#[test]
fn the_palette_runs_a_panes_own_key_from_outside_the_pane() {
    open("matmul", LARGE)
        .enter(":", "inserted by")
        .shows("Waiting for the compiler")
        .shows("There is no assembly yet");
}

#[test]
fn the_footer_offers_only_what_applies() {
    open("matmul", LARGE)
        .shows("d difference")
        .lacks("x waterfall");
    open("waterfall", LARGE)
        .lacks("d difference")
        .shows("x waterfall");
}

#[test]
fn a_key_that_is_shown_can_be_clicked() {
    let mut screen = open("matmul", SMALL);
    screen.click("difference  ").shows("phi:%10");
    screen.click("more: W").shows("The cursor's line");
    screen.click("Esc close").lacks("The cursor's line");
    screen.click(" fold ").shows("decision 1 of");
    screen.click("2 findings").shows("Findings (2)");
}

#[test]
fn a_finding_that_both_sides_have_is_one() {
    open("lost-lanes", LARGE)
        .once_done()
        .after("!")
        .shows("readfirstlane-of-divergent · both sides")
        .shows("Findings (2)")
        .shows("! 2 errors");
}

#[test]
fn a_copy_has_one_name_in_the_list_the_explanation_and_the_code() {
    open("scalar-phi", LARGE)
        .enter(":", "score:%2")
        .shows("%4 scores 0")
        .shows("The copy %4")
        .shows("%4:sgpr_32 = COPY %3");
}

#[test]
fn a_long_name_leaves_room_for_the_rest_of_the_title() {
    let name = "kernel_".repeat(30) + "end";
    let text = Sample::named("lost-lanes")
        .unwrap()
        .text
        .replace("name: hash", &format!("name: {name}"));
    Screen::exploring(text.as_bytes(), SMALL)
        .unwrap()
        .once_done()
        .shows("kernel_end · gfx900")
        .shows("! 2 errors");
}

#[test]
fn exec_runs_with_the_users_arguments() {
    open("short-chain", LARGE)
        .enter(":", "exec")
        .enter("", "--arg 30 --arg 12")
        .once_done()
        .shows("0000002a")
        .after("Esc G E")
        .shows("0000002a");
    open("short-chain", LARGE)
        .enter(":", "exec")
        .enter("", "--sead 3")
        .shows("--seed");
}

#[test]
fn a_reduced_test_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.mir");
    open("lost-lanes", LARGE)
        .enter("S ↓ ↓ ↓ Enter Ctrl-u", path.to_str().unwrap())
        .once_done()
        .shows("Saved");
    assert!(
        std::fs::read_to_string(path)
            .unwrap()
            .contains("Reduced from 11 instructions")
    );
}

#[test]
fn no_page_of_the_tour_speaks_of_a_register_that_it_does_not_show() {
    let register = Regex::new(r"%\d+").unwrap();
    let mut screen = Screen::of(App::on_tour(&Options::default()).unwrap(), LARGE);
    loop {
        let text = screen.text();
        let (stage, prose) = text
            .split_once("┌ Page ")
            .or(text.split_once("┌ Predict"))
            .unwrap();
        let shown: Vec<_> = register
            .find_iter(stage)
            .map(|found| found.as_str())
            .collect();
        for named in register.find_iter(prose) {
            assert!(
                shown.contains(&named.as_str()),
                "{} in\n{text}",
                named.as_str()
            );
        }
        if text.contains("the end of the tour") {
            break;
        }
        screen.press("→");
    }
}
