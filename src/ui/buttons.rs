//! Text that stands for a key, and presses it when it is clicked.
//!
//! A button's cells carry its key in their underline colour, which nothing else uses. So a button is wherever its text
//! ends up after clipping and alignment, and is gone under a menu. The colour is taken off before the frame is shown.

use super::keys::{NAMED_KEYS, key_named};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use ratatui::style::{Color, Style};

const CHARACTER: u8 = 0;
const NAMED: u8 = 1;

/// `style`, for text that presses the key with this name. A name such as `↑↓` makes no button.
pub fn pressing(name: &str, style: Style) -> Style {
    let Some(key) = key_named(name).filter(|key| key.modifiers.is_empty()) else {
        return style;
    };
    if let Some(place) = NAMED_KEYS.iter().position(|&(code, _)| code == key.code) {
        return style.underline_color(Color::Rgb(NAMED, place as u8, 0));
    }
    match key.code.as_char().map(u8::try_from) {
        Some(Ok(byte)) => style.underline_color(Color::Rgb(CHARACTER, byte, 0)),
        _ => style,
    }
}

/// Those of the last frame.
#[derive(Default)]
pub struct Buttons(Vec<(Position, KeyCode)>);

impl Buttons {
    pub fn take_from(buffer: &mut Buffer) -> Buttons {
        let mut buttons = Vec::new();
        for point in buffer.area.positions() {
            match std::mem::take(&mut buffer[point].underline_color) {
                Color::Rgb(CHARACTER, byte, _) => buttons.push((point, KeyCode::Char(byte.into()))),
                Color::Rgb(NAMED, place, _) => {
                    buttons.push((point, NAMED_KEYS[usize::from(place)].0));
                }
                _ => {}
            }
        }
        Buttons(buttons)
    }

    pub fn key_at(&self, point: Position) -> Option<KeyEvent> {
        let &(_, code) = self.0.iter().find(|(own, _)| *own == point)?;
        Some(code.into())
    }
}
