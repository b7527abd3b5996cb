//! The line above the decisions. At the input it has the result, and after that the phases and the position.

use crate::analysis::count;
use crate::ui::model::{INPUT, StepId};
use crate::ui::selection::Selection;
use crate::ui::theme::{ACCENT, FAINT, PLAIN, STRONG, clipped};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

/// The position gets this much, so that the phases stay still as it changes.
const POSITION_WIDTH: usize = 22;
/// The same, with the block.
const WIDE_POSITION_WIDTH: usize = 46;
/// A bar with fewer strokes than this for each phase shows nothing.
const FEWEST_STROKES: usize = 4;

pub fn draw(frame: &mut Frame, area: Rect, selection: &Selection) {
    let width = usize::from(area.width);
    if selection.step() == INPUT {
        let result = format!(" {}", selection.model().result(selection.side()));
        let result = Line::styled(clipped(&result, width), STRONG);
        let position = Line::from(format!(" {} ", position(selection, true)));
        if result.width() + position.width() <= width {
            frame.render_widget(position.right_aligned(), area);
        }
        return frame.render_widget(result, area);
    }
    let timeline = Timeline::of(selection, width);
    let spans = timeline.stretches.into_iter().flat_map(|(_, line)| line);
    frame.render_widget(Line::from_iter(spans), area);
    frame.render_widget(timeline.position.right_aligned(), area);
}

/// The start of the phase that is drawn in a column.
pub fn step_at(selection: &Selection, width: usize, column: usize) -> Option<StepId> {
    if selection.step() == INPUT {
        return None;
    }
    let mut end = 0;
    for (first, line) in Timeline::of(selection, width).stretches {
        end += line.width();
        if column < end {
            return Some(first);
        }
    }
    None
}

struct Timeline {
    /// For each phase, its first step and its drawing.
    stretches: Vec<(StepId, Line<'static>)>,
    position: Line<'static>,
}

impl Timeline {
    fn of(selection: &Selection, width: usize) -> Timeline {
        let mut phases = phases(selection);
        let mut names: usize = phases.iter().map(|phase| phase.name.len() + 2).sum();
        let has_room_for_block = names + WIDE_POSITION_WIDTH <= width;
        let position = Line::from(format!(" {} ", position(selection, has_room_for_block)));
        let reserved = if has_room_for_block {
            WIDE_POSITION_WIDTH
        } else {
            POSITION_WIDTH
        };
        let room = width.saturating_sub(reserved.max(position.width()));
        let mut stretches = Vec::new();
        if names > room
            && let Some(place) = phases.iter().position(|phase| phase.is_current)
        {
            let lead = format!(" phase {} of {} ", place + 1, phases.len());
            phases = vec![phases.swap_remove(place)];
            names = lead.len() + phases[0].name.len() + 2;
            stretches.push((phases[0].first, Line::from(lead)));
        }
        let strokes = room.saturating_sub(names + phases.len());
        let has_bar = strokes >= FEWEST_STROKES * phases.len();
        let total: usize = phases.iter().map(|phase| phase.length).sum();
        for phase in &phases {
            let mut line = Line::from(phase.label());
            if has_bar {
                let share = (strokes - phases.len()) * phase.length / total;
                line.extend(phase.bar(1 + share));
            }
            stretches.push((phase.first, line));
        }
        Timeline {
            stretches,
            position,
        }
    }
}

/// A decision has the number that its own side gives it.
fn position(selection: &Selection, with_block: bool) -> String {
    let model = selection.model();
    let own = selection.side();
    let mut text = match model.steps[selection.step()].numbers.preferring(own) {
        None => format!("input · {}", count(model.totals[own], "decision")),
        Some((side, number)) if side == own => {
            format!("decision {number} of {}", model.totals[side])
        }
        Some((side, number)) => format!(
            "{}'s decision {number} of {}",
            model.title(side),
            model.totals[side]
        ),
    };
    if with_block && let Some((side, inst)) = selection.inst() {
        let function = selection.function(side);
        let whereabouts = &model.runs[side].whereabouts;
        if let Some(block) = function.block_of(inst).or(whereabouts.block(inst)) {
            text += &format!(" · {}", function.block_name(block));
            if let depth @ 1.. = whereabouts.loops.depth(block) {
                text += &format!(", loop depth {depth}");
            }
        }
    }
    text
}

struct Phase {
    name: &'static str,
    first: StepId,
    /// In top-level steps.
    length: usize,
    done: usize,
    is_current: bool,
}

impl Phase {
    fn label(&self) -> Span<'static> {
        let style = match self.done {
            _ if self.is_current => ACCENT.reversed(),
            0 => FAINT,
            _ => PLAIN,
        };
        Span::styled(format!(" {} ", self.name), style)
    }

    fn bar(&self, strokes: usize) -> [Span<'static>; 2] {
        let done = strokes * self.done / self.length;
        let travelled = if self.is_current {
            format!("{}●", "━".repeat(done.saturating_sub(1)))
        } else {
            "━".repeat(done)
        };
        let ahead = "─".repeat(strokes - travelled.chars().count());
        [
            Span::styled(travelled, ACCENT),
            Span::styled(ahead + " ", FAINT),
        ]
    }
}

fn phases(selection: &Selection) -> Vec<Phase> {
    let model = selection.model();
    let current = model.outermost(selection.step());
    let steps: Vec<_> = model.top_level().collect();
    let phases = steps.chunk_by(|&left, &right| model.phase(left) == model.phase(right));
    let phase = |steps: &[usize]| Phase {
        name: model.phase(steps[0]).unwrap_or_default(),
        first: steps[0],
        length: steps.len(),
        done: steps.partition_point(|&step| step <= current),
        is_current: steps.contains(&current),
    };
    phases.map(phase).collect()
}
