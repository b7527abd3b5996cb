use super::{LARGE, open};
use crate::harness::Screen;
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

#[test]
fn steps_by_decision_sub_step_and_phase() {
    let mut screen = open("matmul", LARGE);
    screen
        .after("l l h")
        .shows("decision 1 of 12")
        .after("]")
        .shows("phi:%6 ")
        .after("G")
        .shows("decision 12 of 12");
    screen
        .after("g d i")
        .shows("agpr-uses:%10 ")
        .after("l l")
        .shows("input:%10 ")
        .after("o")
        .shows("phi:%11 ");
    screen
        .after("D")
        .shows("phi:%10 ")
        .after("D")
        .shows("do not differ before this");
}

#[test]
fn stepping_back_undoes_a_block_split() {
    open("waterfall", LARGE)
        .after("G")
        .shows("SI_WATERFALL_LOOP")
        .shows("bb.3:")
        .after("h")
        .lacks("SI_WATERFALL_LOOP")
        .lacks("bb.1:");
}

#[test]
fn either_rule_can_be_changed_in_place() {
    let mut screen = open("matmul", LARGE);
    screen
        .after("d R ↑ Enter")
        .shows("┌ result-class")
        .shows("phi:%10 ")
        .after("r ↓ Enter")
        .shows("under skip-av and result-class")
        .shows("left alone");
}

#[test]
fn a_filter_limits_the_steps() {
    let mut screen = open("readfirstlane-or-valu", LARGE);
    screen
        .enter("F", "score")
        .shows("leaves 2 decisions")
        .shows("score:%3 ")
        .after("l")
        .shows("score:%11 ")
        .after("l")
        .shows("the last decision");
    screen.after("Esc l").shows("move:%11 ");
    open("matmul", LARGE)
        .enter("F", "changed in a loop")
        .shows("leaves 8 decisions");
}

#[test]
fn like_decisions_fold_into_one_row() {
    open("matmul", LARGE)
        .after("z")
        .shows("8 × phi legalized")
        .lacks("PHI %12");
}

#[test]
fn breakpoints_stop_both_ways() {
    let mut screen = open("readfirstlane-or-valu", LARGE);
    screen
        .enter("B", "S_AND_B32")
        .after("c")
        .shows("move:%13 ")
        .enter("B", "%3")
        .after("C")
        .shows("score:%3 ");
    screen
        .enter("B", "%3")
        .shows("Removed")
        .after("C")
        .shows("No breakpoint is hit");
}

#[test]
fn searches_the_mir_and_the_decisions() {
    let mut screen = open("matmul", LARGE);
    screen
        .enter("/", "global_store")
        .shows("· bb.2")
        .enter("/ Tab", "accumulator")
        .shows("decision 5 of 12")
        .after("n")
        .shows("decision 9 of 12");
    screen
        .enter(":", "phi:%7")
        .shows("decision 4 of 12")
        .after("Backspace")
        .shows("decision 9 of 12");
}

#[test]
fn the_mouse_selects_and_scrolls() {
    let mouse = |screen: &mut Screen, kind, column, row| {
        screen.send(&Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    };
    let mut screen = open("matmul", (200, 30));
    mouse(&mut screen, MouseEventKind::Down(MouseButton::Left), 10, 7);
    screen
        .shows("decision 4 of 12")
        .after("g")
        .shows("%0:vgpr_32");
    mouse(&mut screen, MouseEventKind::ScrollDown, 60, 7);
    screen.lacks("%0:vgpr_32");
}

#[test]
fn a_crash_in_llc_is_where_the_explorer_opens() {
    let text = include_bytes!("../../../tests/files/llc-bugs/crash-undef-source.mir");
    Screen::exploring(text, LARGE)
        .unwrap()
        .shows("llc crashes here")
        .shows("crash:%2");
}
