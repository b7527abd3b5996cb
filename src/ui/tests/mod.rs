//! Keys in, screen out, with no terminal.

mod builds;
mod commands;
mod depths;
mod first_things;
mod lanes;
mod monkey;
mod questions;
mod registers;
mod screens;
mod stepping;
mod truth;

use crate::harness::Screen;
use crate::open::Sample;
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (200, 60);

fn open(sample: &str, size: (u16, u16)) -> Screen {
    let mut screen =
        Screen::exploring(Sample::named(sample).unwrap().text.as_bytes(), size).unwrap();
    screen.app.is_monochrome = false;
    screen
}

impl Screen {
    fn text(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let rows = buffer.content.chunks(buffer.area.width.into());
        rows.map(|row| {
            row.iter()
                .map(|cell| cell.symbol())
                .collect::<String>()
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
    }

    fn enter(&mut self, key: &str, text: &str) -> &mut Screen {
        let letters: Vec<_> = text
            .chars()
            .map(|letter| {
                if letter == ' ' {
                    "Space".to_owned()
                } else {
                    letter.to_string()
                }
            })
            .collect();
        self.after(&format!("{key} {} Enter", letters.join(" ")))
    }

    fn after(&mut self, keys: &str) -> &mut Screen {
        self.press(keys);
        self
    }

    /// On the first letter of a text.
    #[track_caller]
    fn click(&mut self, wanted: &str) -> &mut Screen {
        self.shows(wanted);
        let text = self.text();
        let (row, line) = text
            .lines()
            .enumerate()
            .find(|(_, line)| line.contains(wanted))
            .unwrap();
        let (before, _) = line.split_once(wanted).unwrap();
        self.send(&Event::Mouse(MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column: before.chars().count() as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        }));
        self
    }

    #[track_caller]
    fn shows(&mut self, wanted: &str) -> &mut Screen {
        assert!(
            self.text().contains(wanted),
            "`{wanted}` is not on the screen:\n{}",
            self.text()
        );
        self
    }

    #[track_caller]
    fn lacks(&mut self, unwanted: &str) -> &mut Screen {
        assert!(
            !self.text().contains(unwanted),
            "`{unwanted}` is on the screen:\n{}",
            self.text()
        );
        self
    }
}
