use crate::harness::Screen;
use crate::open::{Options, SAMPLES};
use crate::ui::commands::COMMANDS;
use crate::ui::{App, key_named};
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::select;

fn size() -> impl Strategy<Value = (u16, u16)> {
    prop_oneof![(1..6_u16, 1..6_u16), (1..220_u16, 1..70_u16)]
}

/// Every key but those that quit, write files or ask llc.
fn event() -> impl Strategy<Value = Event> {
    let keys: Vec<_> = COMMANDS
        .iter()
        .flat_map(|command| command.key.names.split_whitespace())
        .filter(|name| !["q", "S", "V", "K"].contains(name))
        .chain(["1", "2", "%", "é", "Enter", "Enter", "↓"])
        .filter_map(key_named)
        .collect();
    let kinds = vec![
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::ScrollDown,
        MouseEventKind::ScrollUp,
        MouseEventKind::ScrollRight,
    ];
    prop_oneof![
        8 => select(keys).prop_map(Event::Key),
        2 => (select(kinds), size()).prop_map(|(kind, (column, row))| Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })),
        1 => size().prop_map(|(width, height)| Event::Resize(width, height)),
    ]
}

proptest! {
    #![proptest_config(crate::testing::seeded(48))]

    #[test]
    fn no_keys_clicks_or_sizes_can_break_the_screen(start in 0..SAMPLES.len() + 8, size in size(), events in prop::collection::vec(event(), 80)) {
        let mut screen = match SAMPLES.get(start) {
            Some(sample) => super::open(sample.name, size),
            None if start % 2 == 0 => {
                let mut screen = super::open("matmul.log", size);
                screen.after("2").once_done();
                screen
            }
            None => Screen::of(App::on_tour(&Options::default()).unwrap(), size),
        };
        for event in &events {
            screen.send(event);
            screen.app.collect_finished_work();
        }
        screen.send(&Event::Resize(80, 24));
        prop_assert!(screen.text().contains('┌'), "{}", screen.text());
    }
}
