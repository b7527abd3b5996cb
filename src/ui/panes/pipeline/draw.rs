//! Lays out and draws the pipeline: the strips, a line on the pass, its code beside the list of passes, and a history.

use super::listing::Painter;
use super::{Passes, View};
use crate::analysis::{PerSide, Side};
use crate::pipeline::Fate;
use crate::ui::model::Differences;
use crate::ui::panes::{Canvas, inside};
use crate::ui::selection::Selection;
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG, clipped};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};

/// The list of passes is shown from this width on.
const WIDE: u16 = 110;
const LIST_WIDTH: u16 = 36;
const LONGEST_TITLE: usize = 32;
/// For the figure at a strip's end, and the pass at which it appears.
const TAIL: usize = 5;
const WIDE_TAIL: usize = 48;

#[derive(Clone, Copy, Default)]
pub struct Areas {
    pub strips: Rect,
    heading: Rect,
    pub list: Rect,
    pub code: Rect,
    history: Rect,
}

impl Areas {
    pub fn of(area: Rect) -> Areas {
        let heights = [Length(2), Length(1), Fill(1), Length(1)];
        let [strips, heading, body, history] = Layout::vertical(heights).areas(inside(area));
        let list_width = if body.width >= WIDE { LIST_WIDTH } else { 0 };
        let [list, code] = Layout::horizontal([Length(list_width), Fill(1)]).areas(body);
        Areas {
            strips,
            heading,
            list,
            code,
            history,
        }
    }
}

impl Passes {
    pub(super) fn draw_all(&self, selection: &Selection, canvas: &mut Canvas) {
        let title = match self.cost {
            Some(cost) => format!("Pipeline · {} after each pass", cost.in_loops()),
            None => "Pipeline".to_owned(),
        };
        let mut border = canvas.border(&title);
        let model = selection.model();
        let mut sides = selection.side().first().into_iter();
        if let Some(side) = sides.find(|&side| model.runs[side].is_unreproduced()) {
            let caution = format!(
                " {}: this compile does not reproduce the build ",
                model.title(side)
            );
            border = border.title_bottom(Span::styled(caution, ALARM));
        }
        canvas.paint(border, Vec::new());
        let areas = self.areas;
        let mut paint =
            |lines: Vec<Line>, area: Rect| Paragraph::new(lines).render(area, canvas.buffer);
        paint(
            Side::BOTH
                .map(|side| self.strip_line(selection, side))
                .into(),
            areas.strips,
        );
        let Some(view) = &self.view else {
            let area = areas.code.union(areas.list);
            return paint(theme::paragraphs(&absence(selection), area.width), area);
        };
        paint(vec![self.heading(view, selection)], areas.heading);
        paint(self.list(view, selection), areas.list);
        let painter = Painter {
            functions: &view.functions,
            difference: &view.differences.0[view.stop.stage],
            stop: &view.stop,
            with_debug_info: selection.shows_debug_info(),
            first_column: self.first_column,
            width: areas.code.width.into(),
        };
        let rows = view.rows[self.scroll.window()].iter();
        paint(rows.map(|&row| painter.row(row)).collect(), areas.code);
        paint(
            vec![history(view, areas.history.width.into())],
            areas.history,
        );
    }

    /// The columns for a side's title, and for its bars.
    fn strip_columns(&self, selection: &Selection) -> (usize, usize) {
        let width = usize::from(self.areas.strips.width);
        let titles = PerSide::from_fn(|side| selection.model().title(side).chars().count());
        let title = titles
            .left
            .max(titles.right)
            .min(LONGEST_TITLE)
            .min(width / 5)
            + 2;
        let tail = if self.areas.list.is_empty() {
            TAIL
        } else {
            WIDE_TAIL
        };
        (title, width.saturating_sub(title + tail))
    }

    fn current_place(&self, selection: &Selection, side: Side) -> Option<usize> {
        if side != selection.side() {
            return None;
        }
        Some(
            self.strips[side]
                .as_ref()?
                .place_of(self.view.as_ref()?.stop.stage),
        )
    }

    pub(super) fn stage_in_strip(
        &self,
        selection: &Selection,
        side: Side,
        column: usize,
    ) -> Option<usize> {
        let (title, room) = self.strip_columns(selection);
        let strip = self.strips[side].as_ref()?;
        let (mut window, columns) = strip.window(room, self.current_place(selection, side));
        Some(strip.passes[window.nth(column.checked_sub(title)? / columns)?].0)
    }

    fn strip_line(&self, selection: &Selection, side: Side) -> Line<'static> {
        let model = selection.model();
        let (title_width, room) = self.strip_columns(selection);
        let (pointer, style) = if side == selection.side() {
            ('▸', ACCENT)
        } else {
            (' ', PLAIN)
        };
        let title = format!("{pointer}{}", clipped(&model.title(side), title_width - 2));
        let mut line = Line::from(Span::styled(format!("{title:title_width$}"), style));
        let (Some(strip), Some(blame)) = (&self.strips[side], model.runs[side].blame()) else {
            let state = match model.blame(side) {
                Some(Err(why)) => why,
                _ if side == Side::Right && model.are_sides_alike() => {
                    "makes the same decisions".to_owned()
                }
                _ => "compiling…".to_owned(),
            };
            line.push_span(Span::styled(clipped(&state, room), FAINT));
            return line;
        };
        let scale = self
            .strips
            .iter()
            .flatten()
            .map(|own| own.highest())
            .max()
            .unwrap_or(0);
        line.extend(strip.bars(room, scale, self.current_place(selection, side)));
        line.push_span(Span::styled(format!(" {}", strip.at_end), STRONG));
        if !self.areas.list.is_empty() {
            line.push_span(" at the end");
            if let Some(stage) = strip.appears_at() {
                line.push_span(format!(
                    ", most from {}",
                    blame.pipeline.stages[stage].author()
                ));
            }
        }
        line
    }

    /// Such as "greedy · 0 → 320 bank moves · 40 inserted, 2 changed".
    fn heading(&self, view: &View, selection: &Selection) -> Line<'static> {
        let stages = &view.stop.blame.pipeline.stages;
        let stage = view.stop.stage;
        let mut line = Line::from(Span::styled(
            format!(" {} ", stages[stage].pass),
            ACCENT.reversed(),
        ));
        if let Some(cost) = self.cost {
            let after = stages[stage].count(cost);
            let before = stage
                .checked_sub(1)
                .map_or(after, |earlier| stages[earlier].count(cost));
            line.push_span(if before == after {
                Span::raw(format!(" {} ·", cost.counted(after)))
            } else {
                let style = if after > before { ALARM } else { STRONG };
                Span::styled(format!(" {before} → {} ·", cost.counted(after)), style)
            });
        }
        if let Some(header) = view.scope.only_loop {
            let name = header.map(|header| view.functions.at_stage(stage).block_name(header));
            let words = name.map_or("the loop is not here".to_owned(), |name| {
                format!("loop {name} only")
            });
            line.push_span(Span::styled(format!(" {words} ·"), ACCENT));
        }
        line.push_span(format!(" {}", deeds(view)));
        if view.stop.blame.is_own(stage) && !view.stop.blame.agrees {
            line.push_span(Span::styled(" · differs from mirstep's run", ALARM));
        } else if let Some(strip) = &self.strips[selection.side()] {
            let position = format!(
                " · pass {} of {}",
                strip.place_of(stage) + 1,
                strip.passes.len()
            );
            line.push_span(Span::styled(position, FAINT));
        }
        line
    }

    fn list(&self, view: &View, selection: &Selection) -> Vec<Line<'static>> {
        let Some(strip) = &self.strips[selection.side()] else {
            return Vec::new();
        };
        let blame = &view.stop.blame;
        let name_width = usize::from(LIST_WIDTH) - 9;
        let mut lines = Vec::new();
        for place in self.list_scroll.window() {
            let (stage, cost) = strip.passes[place];
            let mark = if blame.is_own(stage) { '▸' } else { ' ' };
            let name = clipped(&blame.pipeline.stages[stage].pass, name_width);
            let figure = if strip.rise(place) == 0 {
                String::new()
            } else {
                cost.to_string()
            };
            let style = match strip.rise(place) {
                _ if stage == view.stop.stage => SELECTED,
                1.. => ALARM,
                0 => PLAIN,
                _ => STRONG,
            };
            lines.push(Line::from(vec![
                Span::styled(format!("{mark}{name:name_width$}{figure:>6}"), style),
                Span::styled(" │", FAINT),
            ]));
        }
        let rule = Line::styled(format!("{:>1$}", '│', LIST_WIDTH.into()), FAINT);
        lines.resize(self.areas.list.height.into(), rule);
        lines
    }
}

/// Such as "40 inserted, 2 changed".
fn deeds(view: &View) -> String {
    let difference = &view.differences.0[view.stop.stage];
    let mut deeds = Vec::new();
    for (fate, word) in [
        (Fate::Inserted, "inserted"),
        (Fate::Removed, "removed"),
        (Fate::Former, "changed"),
        (Fate::Moved, "moved"),
    ] {
        let lines = view.scope.lines(difference);
        if let number @ 1.. = lines.filter(|line| line.fate == fate).count() {
            deeds.push(format!("{number} {word}"));
        }
    }
    match view.stop.stage {
        0 => "the first dump".to_owned(),
        _ if deeds.is_empty() => "changes nothing".to_owned(),
        _ => deeds.join(", "),
    }
}

/// Where there is no room, the passes in the middle give way.
fn history(view: &View, width: usize) -> Line<'static> {
    let mut passes = view.history.clone();
    let text = |passes: &[String]| format!(" This line: {}", passes.join(" → "));
    if text(&passes).chars().count() > width && passes.len() > 2 {
        passes[1] = "…".to_owned();
    }
    while text(&passes).chars().count() > width && passes.len() > 3 {
        passes.remove(2);
    }
    Line::styled(clipped(&text(&passes), width), FAINT)
}

/// Why there is no pass to show.
fn absence(selection: &Selection) -> String {
    let run = &selection.model().runs[selection.side()];
    match (
        selection.model().blame(selection.side()),
        run.answers.get::<Differences>(),
    ) {
        (Some(Err(why)), _) | (_, Some(Err(why))) => format!("The passes cannot be shown: {why}"),
        (None, _) => "Waiting for the compiler.".to_owned(),
        (Some(Ok(_)), _) => "Comparing the passes.".to_owned(),
    }
}
