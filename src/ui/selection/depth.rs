//! The three depths, and the way out of each.

use super::Selection;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Summary,
    Pipeline,
    Decisions,
}

impl Depth {
    pub const ALL: [Depth; 3] = [Depth::Summary, Depth::Pipeline, Depth::Decisions];

    pub fn name(self) -> &'static str {
        match self {
            Depth::Summary => "summary",
            Depth::Pipeline => "pipeline",
            Depth::Decisions => "decisions",
        }
    }
}

impl Selection {
    pub fn depth(&self) -> Depth {
        self.depth
    }

    /// Going to a depth that led here is the same as coming out to it.
    pub fn go_to_depth(&mut self, depth: Depth) {
        if depth == self.depth {
            return;
        }
        if self.depth == Depth::Decisions && !self.way_in.contains(&depth) {
            // The pipeline then opens at the cursor's line.
            self.stop = None;
        }
        self.stamp.step += 1;
        self.way_in.push(self.depth);
        if let Some(place) = self.way_in.iter().position(|&known| known == depth) {
            self.way_in.truncate(place);
        }
        self.depth = depth;
    }

    /// Where Esc leads.
    pub fn way_out(&self) -> Option<Depth> {
        self.way_in.last().copied()
    }

    /// Whether the user is at this depth, or came through it.
    pub fn is_within(&self, depth: Depth) -> bool {
        self.depth == depth || self.way_in.contains(&depth)
    }
}
