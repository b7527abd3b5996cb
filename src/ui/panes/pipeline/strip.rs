//! One side's cost after each pass, as a row of bars.

use crate::pipeline::assembly::Cost;
use crate::study::blame::Blame;
use crate::ui::theme::{ACCENT, ALARM, FAINT, SELECTED};
use ratatui::text::Span;
use std::ops::Range;

/// None is full, so that the two strips stay apart.
const BARS: [char; 6] = ['▁', '▂', '▃', '▄', '▅', '▆'];

/// The figures that a strip is drawn from.
pub struct Strip {
    /// The stages that change the code, and mirstep's own pass, each with the cost that it leaves.
    pub passes: Vec<(usize, u32)>,
    /// In the final code.
    pub at_end: u32,
}

impl Strip {
    pub fn of(blame: &Blame, cost: Cost) -> Strip {
        let mut passes = Vec::new();
        for (place, stage) in blame.pipeline.stages.iter().enumerate() {
            if stage.changes_code || blame.is_own(place) {
                passes.push((place, stage.count(cost)));
            }
        }
        Strip {
            passes,
            at_end: blame.assembly.count(cost),
        }
    }

    pub fn highest(&self) -> u32 {
        self.passes.iter().map(|&(_, cost)| cost).max().unwrap_or(0)
    }

    /// The place of a stage among the passes, or else of the last before it.
    pub fn place_of(&self, stage: usize) -> usize {
        let later = self.passes.partition_point(|&(own, _)| own <= stage);
        later.saturating_sub(1)
    }

    /// How much the pass at this place adds, or takes away.
    pub fn rise(&self, place: usize) -> i64 {
        let before = place
            .checked_sub(1)
            .map_or(0, |earlier| self.passes[earlier].1);
        i64::from(self.passes[place].1) - i64::from(before)
    }

    /// The stage that adds the most.
    pub fn appears_at(&self) -> Option<usize> {
        let places = (0..self.passes.len()).rev();
        let rising = places.filter(|&place| self.rise(place) > 0);
        Some(self.passes[rising.max_by_key(|&place| self.rise(place))?].0)
    }

    /// The passes that fit in `room` columns, and how many columns each gets.
    pub fn window(&self, room: usize, current: Option<usize>) -> (Range<usize>, usize) {
        let length = self.passes.len().min(room);
        let start = current.unwrap_or(0).saturating_sub(length / 2);
        let start = start.min(self.passes.len() - length);
        (start..start + length, (room / length.max(1)).clamp(1, 2))
    }

    /// `scale` is the cost that gets a full bar. A pass that adds to the cost stands out.
    pub fn bars(&self, room: usize, scale: u32, current: Option<usize>) -> Vec<Span<'static>> {
        let (window, columns) = self.window(room, current);
        let mut bars = Vec::new();
        for place in window {
            let cost = self.passes[place].1 as usize;
            let (bar, style) = match (cost, self.rise(place)) {
                (0, _) => ('·', FAINT),
                (_, 1..) => (BARS[(cost * BARS.len() - 1) / scale as usize], ALARM),
                _ => (BARS[(cost * BARS.len() - 1) / scale as usize], FAINT),
            };
            bars.push(if current == Some(place) {
                Span::styled(format!("{:columns$}", '◆'), ACCENT.patch(SELECTED))
            } else {
                Span::styled(bar.to_string().repeat(columns), style)
            });
        }
        bars
    }
}
