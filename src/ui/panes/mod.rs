//! A pane is one file here, and one line in `PANES`. It owns its state, and shares only the selection.

pub mod accumulators;
pub mod assembly;
pub mod code;
pub mod decisions;
pub mod findings;
pub mod lanes;
mod list;
mod map;
pub mod pipeline;
pub mod registers;
pub mod source;
pub mod summary;
pub mod table;
pub mod why;

use super::keys::{Action, Key};
use super::model::Request;
use super::selection::{Change, Depth, Selection, Stamp};
use super::theme;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Paragraph, Widget};

/// In the order in which Tab goes through them. `layout` gives some a place, and the rest open as its guest.
pub static PANES: &[&Spec] = &[
    &summary::SPEC,
    &pipeline::SPEC,
    &code::SPEC,
    &why::SPEC,
    &table::SPEC,
    &findings::SPEC,
    &map::SPEC,
    &accumulators::SPEC,
    &registers::SPEC,
    &source::SPEC,
    &assembly::SPEC,
    &assembly::LOOPS_SPEC,
    &lanes::SPEC,
    &decisions::SPEC,
];

/// What is known of a pane before it is made.
pub struct Spec {
    pub name: &'static str,
    /// The key that opens and closes it, from any pane.
    pub opener: Option<Key>,
    pub new: fn() -> Box<dyn Pane>,
}

impl PartialEq for Spec {
    fn eq(&self, other: &Spec) -> bool {
        self.name == other.name
    }
}

pub trait Pane {
    /// Catches up with the selection, and fits itself to `area`, border included. It comes before every `draw` and `handle`.
    fn update(&mut self, selection: &Selection, change: Change, area: Rect);

    fn draw(&self, selection: &Selection, canvas: &mut Canvas);

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply;

    /// Its own keys, which go before all others while it has the focus. The footer and the help list them.
    fn keys(&self) -> &'static [Key] {
        &[]
    }

    /// Something slow that it wants in the model's answers. It is worked out while the pane is on screen.
    fn request(&self) -> Option<Request> {
        None
    }

    /// For a pane that wants several things, or whose wants depend on the selection.
    fn requests(&self, _: &Selection) -> Vec<Request> {
        Vec::from_iter(self.request())
    }

    /// What Enter does here, for the footer.
    fn enter_hint(&self) -> Option<&'static str> {
        None
    }

    /// The words for `e` to explain, if they are not those of the current decision.
    fn text(&self) -> Option<String> {
        None
    }

    /// Whether it can be shown at a depth. Opening it elsewhere goes to the deepest that it suits.
    fn suits(&self, depth: Depth) -> bool {
        depth == Depth::Decisions
    }
}

#[derive(Clone, Copy)]
pub enum Input {
    /// Up or down, by a line or a page.
    Move(isize),
    /// The wheel.
    Scroll(isize),
    /// Counted from the first cell inside the border.
    Click { column: usize, line: usize },
    /// One of the pane's own keys.
    Key(KeyCode),
    /// Any other key of the explorer, such as `Action::Open` for Enter.
    Action(Action),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reply {
    Done,
    /// The selection has gone to something that the user will want to read, so the focus goes to the code.
    Jumped,
    /// It means nothing here.
    Passed,
}

/// Where a pane draws.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub area: Rect,
    pub has_focus: bool,
}

impl Canvas<'_> {
    /// The columns inside the border.
    pub fn width(&self) -> usize {
        inside(self.area).width.into()
    }

    pub fn border(&self, title: &str) -> Block<'static> {
        let title = theme::clipped(title, self.width().saturating_sub(2));
        theme::pane(&title, self.has_focus)
    }

    pub fn paint(&mut self, border: Block, lines: Vec<Line>) {
        let paragraph = Paragraph::new(lines).block(border);
        paragraph.render(self.area, self.buffer);
    }
}

/// The part of a pane's area that its border leaves.
pub fn inside(area: Rect) -> Rect {
    Block::bordered().inner(area)
}

/// A pane, with what it has seen of the selection and where it is.
pub struct Seat {
    pub pane: Box<dyn Pane>,
    seen: Option<Stamp>,
    /// `None` while it is not on the screen.
    pub area: Option<Rect>,
}

impl Seat {
    pub fn new(pane: Box<dyn Pane>) -> Seat {
        Seat {
            pane,
            seen: None,
            area: None,
        }
    }

    pub fn place(&mut self, selection: &Selection, area: Option<Rect>) {
        self.area = area;
        let Some(area) = area else { return };
        let stamp = selection.stamp();
        let change = match self.seen.replace(stamp) {
            Some(seen) => stamp.since(seen),
            None => Change::Model,
        };
        self.pane.update(selection, change, area);
    }

    pub fn draw(&self, selection: &Selection, buffer: &mut Buffer, has_focus: bool) {
        if let Some(area) = self.area {
            let mut canvas = Canvas {
                buffer,
                area,
                has_focus,
            };
            self.pane.draw(selection, &mut canvas);
        }
    }

    /// The click at a point of the screen, if that is inside this pane's border.
    pub fn click_at(&self, point: Position) -> Option<Input> {
        let inner = inside(self.area?);
        inner.contains(point).then(|| Input::Click {
            column: (point.x - inner.x).into(),
            line: (point.y - inner.y).into(),
        })
    }
}
