use super::{LARGE, SMALL, open};

#[test]
fn a_value_at_the_peak_leads_to_its_definition_and_its_decision() {
    let mut screen = open("register-pressure", LARGE);
    screen
        .after("P")
        .shows("71 VGPRs of 64, in the loop at bb.1")
        .shows("32  not used in the loop");
    screen
        .after("Enter")
        .shows("%10  %10:vreg_128_align2 = GLOBAL_LOAD");
    screen
        .after("j Enter")
        .shows("▸   5   3   ┬")
        .shows("┼ %3:vreg_128_align2 = GLOBAL_LOAD");
    screen.after("v j j w").shows("phi:%14");
}

#[test]
fn the_pane_steps_through_passes_and_banks_on_a_small_screen() {
    let mut screen = open("register-pressure", SMALL);
    screen.after("P $").shows("3 SGPRs of 74");
    screen.after("←").shows("after amdgpu-isel");
    screen.after("←").shows("No pass in that direction");
    screen.after("v").shows("Spills are known only once");
}

#[test]
fn aarch64_has_no_pressure_to_show() {
    open("aarch64-umov-fold", SMALL)
        .after("P v j Enter")
        .shows("for AMDGPU only");
}
