//! The explorer: a read-only model, one selection in it, and panes that each show something about that.

mod app;
mod builds;
mod buttons;
mod commands;
mod explorer;
mod highlight;
mod job;
mod keys;
mod layout;
mod loading;
mod menu;
mod model;
mod panes;
mod scroll;
mod selection;
mod start;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod tour;
mod words;

pub use app::App;
pub use explorer::{Explorer, Opening};
pub use keys::key_named;
pub use loading::Loading;
pub use terminal::take_over;
