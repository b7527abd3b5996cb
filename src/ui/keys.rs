//! Keys by their names.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub use super::commands::Action;

#[derive(Clone, Copy, PartialEq)]
pub struct Key {
    /// Separated by spaces, as `key_named` reads them. Empty for a command that only the palette has.
    pub names: &'static str,
    /// The command's name, in a word or two.
    pub hint: &'static str,
    /// A line for the palette and the help.
    pub effect: &'static str,
}

impl Key {
    pub const fn new(names: &'static str, hint: &'static str, effect: &'static str) -> Key {
        Key {
            names,
            hint,
            effect,
        }
    }

    pub fn first(self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn is(self, pressed: &KeyEvent) -> bool {
        // Shift is part of a capital letter, and of Shift-Tab, however the terminal reports it.
        let modifiers = match pressed.code {
            KeyCode::Char(_) | KeyCode::BackTab => pressed.modifiers - KeyModifiers::SHIFT,
            _ => pressed.modifiers,
        };
        let mut known = self.names.split(' ').filter_map(key_named);
        known.any(|known| known.code == pressed.code && known.modifiers == modifiers)
    }
}

/// The keys that are not characters.
pub const NAMED_KEYS: [(KeyCode, &str); 15] = [
    (KeyCode::Right, "→"),
    (KeyCode::Left, "←"),
    (KeyCode::Down, "↓"),
    (KeyCode::Up, "↑"),
    (KeyCode::Home, "Home"),
    (KeyCode::End, "End"),
    (KeyCode::PageDown, "PgDn"),
    (KeyCode::PageUp, "PgUp"),
    (KeyCode::Char(' '), "Space"),
    (KeyCode::Tab, "Tab"),
    (KeyCode::BackTab, "Shift-Tab"),
    (KeyCode::Enter, "Enter"),
    (KeyCode::Backspace, "Backspace"),
    (KeyCode::Esc, "Esc"),
    (KeyCode::F(5), "F5"),
];

/// The key with a name such as `l`, `Enter` or `Ctrl-r`.
pub fn key_named(name: &str) -> Option<KeyEvent> {
    let code = |name: &str| {
        let named = NAMED_KEYS
            .iter()
            .find(|(_, known)| *known == name)
            .map(|&(code, _)| code);
        named.or_else(|| name.parse().ok().map(KeyCode::Char))
    };
    let modified =
        |prefix, modifiers| Some(KeyEvent::new(code(name.strip_prefix(prefix)?)?, modifiers));
    modified("", KeyModifiers::NONE)
        .or_else(|| modified("Ctrl-", KeyModifiers::CONTROL))
        .or_else(|| modified("Shift-", KeyModifiers::SHIFT))
}
