use std::ops::Range;

/// The visible part of a list. It follows the selection until the user scrolls away from it.
#[derive(Clone, Copy, Default)]
pub struct Scroll {
    top: usize,
    /// How many rows were visible when it was last fitted.
    length: usize,
    is_detached: bool,
}

impl Scroll {
    pub fn from_row(top: usize) -> Scroll {
        Scroll {
            top,
            ..Scroll::default()
        }
    }

    pub fn by(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows);
        self.is_detached = true;
    }

    pub fn follow(&mut self) {
        self.is_detached = false;
    }

    /// Settles which rows are visible. If `selected` is too tall, its start is.
    pub fn fit(&mut self, length: usize, selected: Option<Range<usize>>, height: usize) {
        if let Some(selected) = selected.filter(|_| !self.is_detached) {
            let highest = selected.end.saturating_sub(height);
            self.top = self.top.max(highest).min(selected.start);
        }
        self.top = self.top.min(length.saturating_sub(height));
        self.length = height.min(length - self.top);
    }

    pub fn window(&self) -> Range<usize> {
        self.top..self.top + self.length
    }

    /// The row on a line of the screen.
    pub fn row_at(&self, line: usize) -> Option<usize> {
        self.window().nth(line)
    }
}
