use crate::harness::Screen;
use crate::open::{Options, SAMPLES};
use crate::ui::keys::groups;
use crate::ui::{App, key_named};
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::select;

fn size() -> impl Strategy<Value = (u16, u16)> {
    prop_oneof![(1..6_u16, 1..6_u16), (1..220_u16, 1..70_u16)]
}

/// Every key but those that quit, write files or start llc.
fn event() -> impl Strategy<Value = Event> {
    let keys: Vec<_> = groups()
        .into_iter()
        .flat_map(|(_, keys)| keys)
        .flat_map(|key| key.names.split(' '))
        .filter(|name| !["q", "S", "V", "A"].contains(name))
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
    fn no_keys_clicks_or_sizes_can_break_the_screen(start in 0..SAMPLES.len() + 4, size in size(), events in prop::collection::vec(event(), 80)) {
        let mut screen = match SAMPLES.get(start) {
            Some(sample) => super::open(sample.name, size),
            None => Screen::of(App::on_tour(&Options::default()).unwrap(), size),
        };
        for event in events.iter() {screen.send(event);}
        screen.send(&Event::Resize(80, 24));
        prop_assert!(screen.text().contains('┌'));
    }
}
