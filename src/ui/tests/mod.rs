//! Keys in, screen out, with no terminal.

mod first_things;
mod lanes;
mod monkey;
mod questions;
mod screens;
mod stepping;
mod truth;

use crate::harness::Screen;
use crate::open::Sample;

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

    /// Waits for the job that a key started.
    fn once_done(&mut self) -> &mut Screen {
        while !self.app.collect_finished_work() {
            std::thread::yield_now();
        }
        self.send(&crossterm::event::Event::FocusGained);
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
