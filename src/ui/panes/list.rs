//! Lines of which some lead to a place. Most panes are one of these.

use super::{Canvas, Input, Reply, inside};
use crate::ui::keys::Action;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Place, Selection};
use crate::ui::theme::{self, ACCENT, SELECTED};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub struct Entry {
    pub line: Line<'static>,
    /// Only an entry with a place can be selected.
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct List {
    /// It stays in place while the entries scroll.
    heading: Option<Line<'static>>,
    entries: Vec<Entry>,
    selected: Option<usize>,
    scroll: Scroll,
}

impl List {
    pub fn headed(heading: Line<'static>) -> List {
        List {
            heading: Some(heading),
            ..List::default()
        }
    }

    fn heading_height(&self) -> usize {
        usize::from(self.heading.is_some())
    }

    pub fn push(&mut self, line: Line<'static>, place: Option<Place>) {
        if place.is_some() {
            self.selected.get_or_insert(self.entries.len());
        }
        self.entries.push(Entry { line, place });
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Selects the first entry with such a place, unless the selected one has.
    pub fn select(&mut self, is_wanted: impl Fn(Place) -> bool) {
        let has_it = |entry: &Entry| entry.place.is_some_and(&is_wanted);
        if self.selected.is_some_and(|own| has_it(&self.entries[own])) {
            return;
        }
        if let Some(found) = self.entries.iter().position(has_it) {
            self.selected = Some(found);
            self.scroll.follow();
        }
    }

    /// `area` includes the border.
    pub fn fit(&mut self, area: Rect) {
        // The line above is often a heading.
        let height = usize::from(inside(area).height).saturating_sub(self.heading_height());
        let above = usize::from(height > 1);
        let wanted = self.selected.map(|own| own.saturating_sub(above)..own + 1);
        self.scroll.fit(self.entries.len(), wanted, height);
    }

    pub fn draw(&self, title: &str, canvas: &mut Canvas) {
        let window = self.scroll.window();
        let mut lines = Vec::from_iter(self.heading.clone());
        for place in window.clone() {
            let mut line = self.entries[place].line.clone();
            let is_selected = self.selected == Some(place);
            let pointer = if is_selected { "▸" } else { " " };
            line.spans.insert(0, Span::styled(pointer, ACCENT));
            if is_selected && canvas.has_focus {
                line = Line::styled(line.to_string(), SELECTED);
            }
            lines.push(line);
        }
        let mut border = canvas.border(title);
        if window.end < self.entries.len() {
            border = border.title_bottom(theme::more("more ↓"));
        }
        canvas.paint(border, lines);
    }

    pub fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(distance) => self.move_by(distance),
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                let line = line.checked_sub(self.heading_height());
                return self.open(line.and_then(|line| self.scroll.row_at(line)), selection);
            }
            Input::Action(Action::Open) => return self.open(self.selected, selection),
            Input::Key(_) | Input::Action(_) => return Reply::Passed,
        }
        Reply::Done
    }

    /// To the nearest entry with a place that is at least so far, or else to the last. From there, the text scrolls.
    fn move_by(&mut self, distance: isize) {
        let Some(here) = self.selected else {
            return self.scroll.by(distance);
        };
        let mut reached = here;
        let mut next = here.checked_add_signed(distance.signum());
        while let Some(place) = next.filter(|&place| place < self.entries.len())
            && reached.abs_diff(here) < distance.unsigned_abs()
        {
            if self.entries[place].place.is_some() {
                reached = place;
            }
            next = place.checked_add_signed(distance.signum());
        }
        if reached == here {
            return self.scroll.by(distance);
        }
        self.selected = Some(reached);
        self.scroll.follow();
    }

    fn open(&mut self, entry: Option<usize>, selection: &mut Selection) -> Reply {
        let Some(place) = entry.and_then(|entry| self.entries[entry].place) else {
            return Reply::Done;
        };
        self.selected = entry;
        selection.jump(place);
        Reply::Jumped
    }
}
