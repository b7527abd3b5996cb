//! Drawings of the path that each accumulator takes after the pass, with the bank moves on the way.

use super::list::List;
use super::{Canvas, Input, Pane, Reply, Spec};
use crate::analysis::{PerSide, Shape, Side, Stage, accumulator_shapes, count};
use crate::ui::keys::Key;
use crate::ui::selection::{Cell, Change, Place, Selection};
use crate::ui::theme::{self, FAINT, STRONG};
use ratatui::layout::Rect;
use ratatui::text::Line;

pub static SPEC: Spec = Spec {
    name: "Accumulators",
    opener: Some(Key::new("a", "accumulators", "Drawing of the accumulators")),
    new: || Box::new(Accumulators::default()),
};

#[derive(Default)]
struct Accumulators {
    shapes: PerSide<Vec<Shape>>,
    list: List,
}

impl Accumulators {
    /// Selects the drawing of the accumulator that the cursor's line is part of.
    fn follow_cursor(&mut self, selection: &Selection) {
        let Some((side, inst)) = selection.inst() else {
            return;
        };
        let mut shapes = self.shapes[side].iter();
        if let Some(shape) = shapes.find(|shape| shape.members.contains(&inst)) {
            self.list.select(|place| {
                let example = place.line.and_then(Cell::inst);
                place.side == side && example.is_some_and(|inst| shape.members.contains(&inst))
            });
        }
    }
}

impl Pane for Accumulators {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        if change == Change::Model {
            let model = selection.model();
            self.shapes = PerSide::from_fn(|side| {
                let run = &model.runs[side];
                accumulator_shapes(&run.trace.function, &run.whereabouts.loops)
            });
            self.list = List::default();
            for side in Side::BOTH {
                let title = model.title(side);
                for shape in &self.shapes[side] {
                    add_drawing(&mut self.list, side, &title, shape);
                }
                let drawn: u32 = self.shapes[side].iter().map(Shape::bank_moves).sum();
                let all: u32 = model.runs[side].crossings.iter().map(|own| own.moves).sum();
                if all > drawn {
                    let moves = count(all - drawn, "bank move");
                    let text = format!("{title}: {moves} in loops, outside any accumulator");
                    self.list.push(Line::styled(text, STRONG), None);
                }
            }
            if self.list.is_empty() {
                let none = "No matrix multiply in this function is in a loop.";
                self.list.push(Line::styled(none, FAINT), None);
            }
        }
        if change >= Change::Cursor {
            self.follow_cursor(selection);
        }
        self.list.fit(area);
    }

    fn draw(&self, _: &Selection, canvas: &mut Canvas) {
        self.list.draw("Accumulators after the pass", canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        self.list.handle(input, selection)
    }
}

fn add_drawing(list: &mut List, side: Side, title: &str, shape: &Shape) {
    if !list.is_empty() {
        list.push(Line::default(), None);
    }
    let heading = format!(
        "{title}: {} like this, {} in all",
        count(shape.count, "accumulator"),
        count(shape.bank_moves(), "bank move")
    );
    list.push(Line::styled(heading, STRONG), None);
    for (place, (stage, &example)) in shape.stages.iter().zip(&shape.examples).enumerate() {
        // The way into the PHIs is at the end of the trip.
        let is_head = place == 0 && shape.is_carried;
        if !is_head {
            add_bank_moves(list, stage);
        }
        let margin = if is_head { "┌▸" } else { "│↓" };
        let line = theme::prose(&format!("{margin} {}", describe(stage)));
        list.push(line, Some(Place::line(side, Cell::Inst(example))));
    }
    if shape.is_carried {
        add_bank_moves(list, &shape.stages[0]);
        list.push(Line::raw("└─ the next trip"), None);
    } else {
        list.push(Line::raw("╵ each trip starts it afresh"), None);
    }
}

fn add_bank_moves(list: &mut List, stage: &Stage) {
    for (direction, moves) in &stage.bank_moves {
        let text = format!("│    ↓ ✗ {}, {direction}", count(*moves, "bank move"));
        list.push(theme::prose(&text), None);
    }
}

fn describe(stage: &Stage) -> String {
    let kinds = stage.kinds.iter();
    let kinds: Vec<_> = kinds
        .map(|(kind, number)| format!("{number} × {kind}"))
        .collect();
    match stage.repeats {
        1 => kinds.join(", "),
        repeats => format!("{}, {repeats} in a row", kinds.join(", ")),
    }
}
