use super::{LARGE, SMALL, open};

#[test]
fn the_pane_goes_to_the_first_wrong_value_and_marks_its_lanes() {
    let mut screen = open("lost-lanes", SMALL);
    screen
        .after("E")
        .once_done()
        .shows("Lanes of %0")
        .shows("no lane differs");
    screen
        .after("X")
        .shows("Lanes of %2")
        .shows("V_READFIRSTLANE_B32")
        .shows("lanes different")
        .shows("✗");
    screen
        .after("←")
        .shows("Lanes of %1")
        .shows("no lane differs");
    screen.after("→ →").shows("Lanes of %3");
}

#[test]
fn each_trip_of_a_loop_has_its_own_exec() {
    let mut screen = open("divergent-loop", LARGE);
    screen.after("E").once_done().after("→ → → → → →");
    screen
        .shows("Lanes of %6 · trip 1 of")
        .shows("(64 ●)")
        .shows("00000001")
        .lacks("○");
    screen
        .after("] ] ] ]")
        .shows("trip 5 of")
        .shows("00000005")
        .shows("○");
    screen.after("[").shows("trip 4 of");
    screen
        .after("X")
        .shows("neither side stores or returns a wrong value");
}

#[test]
fn a_wrong_value_joins_the_findings_after_the_first_frame() {
    let mut screen = open("lost-lanes", LARGE);
    screen
        .lacks("wrong-value")
        .once_done()
        .shows("error wrong-value");
}

#[test]
fn an_mfma_shows_its_operands_as_matrices() {
    let mut screen = open("matmul", LARGE);
    screen.after("E").once_done();
    screen
        .after("*")
        .shows("A is %8, 16 × 16 f16")
        .shows("trip 1 of");
    screen.after("*").shows("B is %9, 16 × 16 f16");
    screen.after("*").shows("16 × 16 f32").shows("  0  0  0  0");
    screen.after("* *").shows("Lanes of");
    screen.after(")").shows("The work-group has one wave");
}
