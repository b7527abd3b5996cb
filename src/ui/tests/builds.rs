use super::{LARGE, SMALL};
use crate::harness::Screen;
use crate::open::Options;
use crate::ui::{App, Opening};

const NESTED: &str = include_str!("../../../tests/survey/nested.s");

fn list(size: (u16, u16)) -> Screen {
    let folder = tempfile::tempdir().unwrap();
    let spilling = NESTED.replace(
        "private_segment_fixed_size: 0",
        "private_segment_fixed_size: 64",
    );
    let wide = NESTED.replace(" 96", " 200");
    for (name, text) in [("plain", NESTED), ("spilling", &spilling), ("wide", &wide)] {
        std::fs::write(
            folder.path().join(format!("{name}.s")),
            text.replace("nested", name),
        )
        .unwrap();
    }
    std::fs::write(folder.path().join("empty.hsaco"), "").unwrap();
    Screen::of(
        App::on_builds(folder.path(), &[], &Options::default(), Opening::default()),
        size,
    )
}

#[test]
fn the_list_sorts_and_filters() {
    for size in [SMALL, LARGE] {
        let mut screen = list(size);
        screen.shows("3 kernels, worst first").shows("▸spilling");
        screen.after("→ → → →").shows("by VGPRs").shows("▸wide");
        screen.after("r").shows("▸plain");
        screen
            .enter("/", "vgprs<100 scratch=0")
            .shows("1 of 3 kernels")
            .lacks("spilling");
        screen.after("Esc").shows("spilling");
    }
}

#[test]
fn code_with_no_ir_is_described_and_an_unread_file_is_named() {
    let mut screen = list(LARGE);
    screen
        .after("Enter")
        .shows("no passes to explore")
        .shows("limited by registers: 96");
    screen.after("Esc !").shows("it is empty");
    screen
        .after("Esc")
        .enter("/", "nothing")
        .after("j Enter i")
        .shows("0 of 3 kernels");
}
