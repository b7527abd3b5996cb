use std::ops::Range;

/// The visible part of a list. It follows the selection until the user scrolls away from it.
#[derive(Clone, Copy, Default)]
pub struct Scroll {
    pub top: usize,
    is_detached: bool,
}

impl Scroll {
    pub fn by(&mut self, rows: isize) {
        (self.top, self.is_detached) = (self.top.saturating_add_signed(rows), true);
    }

    pub fn follow(&mut self) {
        self.is_detached = false;
    }

    /// The rows to draw. If `selected` is too tall, its start is shown.
    pub fn window(
        &mut self,
        length: usize,
        selected: Option<Range<usize>>,
        height: usize,
    ) -> Range<usize> {
        if let Some(selected) = selected.filter(|_| !self.is_detached) {
            self.top = self
                .top
                .max(selected.end.saturating_sub(height))
                .min(selected.start);
        }
        self.top = self.top.min(length.saturating_sub(height));
        self.top..length.min(self.top + height)
    }
}
