use super::{LARGE, SMALL, open};
use crate::harness::Screen;
use crate::open::Options;
use crate::ui::App;
use crate::ui::commands::COMMANDS;
use insta::{assert_debug_snapshot, assert_snapshot};
use ratatui::style::Color;

#[test]
fn the_first_difference_at_both_sizes() {
    assert_snapshot!("difference-small", open("matmul", SMALL).after("d").text());
    assert_snapshot!("difference-large", open("matmul", LARGE).after("d").text());
}

#[test]
fn a_move_to_the_valu_with_its_styles() {
    assert_debug_snapshot!(
        "styles",
        open("short-chain", SMALL)
            .after("G")
            .terminal
            .backend()
            .buffer()
    );
}

#[test]
fn the_drawings() {
    assert_snapshot!("accumulators", open("matmul", SMALL).after("a").text());
    assert_snapshot!("map", open("waterfall", SMALL).after("m").text());
}

#[test]
fn the_map_opens_from_a_line_that_only_the_other_side_has() {
    open("matmul", SMALL)
        .enter("G /", "%49")
        .after("Tab m")
        .shows("Blocks after the pass");
}

#[test]
fn the_start_screen_leads_to_the_matmul_sample_and_back() {
    let mut screen = Screen::of(App::on_samples(&Options::default()), SMALL);
    screen
        .shows("tour")
        .after("Enter d")
        .shows("matmul · gfx950")
        .shows("phi:%10")
        .after("Esc")
        .shows("Samples");
}

#[test]
fn no_colour_leaves_the_marks() {
    let mut screen = open("matmul", LARGE);
    let has_colour = |screen: &Screen| {
        screen
            .terminal
            .backend()
            .buffer()
            .content
            .iter()
            .any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset))
    };
    assert!(has_colour(screen.after("d")));
    screen.app.is_monochrome = true;
    assert!(!has_colour(screen.after("→").shows("AGPR→VGPR").shows("≠")));
}

#[test]
fn the_reference_lists_every_key_once() {
    let reference = include_str!("../../../docs/keys.md");
    for command in COMMANDS.iter() {
        let keys = match command.key.names {
            "" => command.spelling(),
            names => names.replace(' ', "` `"),
        };
        let row = format!("| `{keys}` | {} |", command.key.effect);
        assert!(reference.contains(&row), "docs/keys.md lacks {row}");
    }
    let common = COMMANDS.iter().filter(|command| command.is_common());
    let mut keys: Vec<_> = common
        .flat_map(|command| command.key.names.split_whitespace())
        .collect();
    keys.sort_unstable();
    assert_eq!(keys.windows(2).find(|pair| pair[0] == pair[1]), None);
}
