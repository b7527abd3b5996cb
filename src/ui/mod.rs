//! The explorer. A key becomes an action, the action changes the state, and the state is drawn.

mod app;
mod explorer;
mod highlight;
mod keys;
mod menu;
mod panes;
mod scroll;
mod start;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod tour;

pub use app::App;
pub use explorer::{Explorer, Opening};
pub use keys::key_named;
pub use terminal::take_over;
