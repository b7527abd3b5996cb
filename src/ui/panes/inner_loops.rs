//! The inner loops of both sides, as llc finishes them.

use super::list::List;
use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::{PerSide, Side};
use crate::open::Options;
use crate::pipeline::assembly::Assembly;
use crate::study::finish::{Finished, Finisher, Route};
use crate::ui::keys::Key;
use crate::ui::model::{Answer, Model, Question, Request, Runs};
use crate::ui::selection::{Change, Selection};
use crate::ui::theme::{self, clipped};
use anyhow::Result;
use ratatui::layout::Rect;
use ratatui::text::Line;

pub static SPEC: Spec = Spec {
    name: "Inner loops",
    opener: Some(Key::new(
        "I",
        "loops",
        "Finish both compiles with llc, and show the inner loops",
    )),
    new: || Box::new(InnerLoops::default()),
};

struct Compiled {
    sides: PerSide<Finished>,
    /// If the llc is of another version.
    caution: Option<String>,
}

impl Question for Compiled {
    const DOING: &'static str = "compiling… Esc stops";

    fn work_out(runs: &Runs, options: &Options) -> Result<Compiled> {
        let finishers = PerSide::new(
            Finisher::new(&runs.left.subject.input, options)?,
            Finisher::new(&runs.right.subject.input, options)?,
        );
        // Both sides take one route, so that only what the user chose sets them apart.
        let is_direct = |side: Side| finishers[side].route(&[&runs[side].trace]) == Route::Direct;
        let route = if Side::BOTH.into_iter().all(is_direct) {
            Route::Direct
        } else {
            Route::FromMir
        };
        let finish = |side: Side| {
            finishers[side]
                .finish(&[&runs[side].trace], route)
                .remove(0)
        };
        let (left, right) = rayon::join(|| finish(Side::Left), || finish(Side::Right));
        let caution = |side: Side| finishers[side].compiler.version_caution(runs[side].llvm());
        Ok(Compiled {
            sides: PerSide::new(left, right),
            caution: Side::BOTH.into_iter().find_map(caution),
        })
    }
}

#[derive(Default)]
struct InnerLoops {
    list: List,
    /// The width that the list was set for, and whether the answer was in by then.
    set_for: (u16, bool),
}

impl Pane for InnerLoops {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let model = selection.model();
        let answer = model.answers.get::<Compiled>();
        let width = inside(area).width.saturating_sub(1);
        let wanted = (width, answer.is_some());
        if change == Change::Model || self.set_for != wanted {
            self.set_for = wanted;
            self.list = List::default();
            for line in lines(model, answer, width) {
                self.list.push(line, None);
            }
        }
        self.list.fit(area);
    }

    fn draw(&self, _: &Selection, canvas: &mut Canvas) {
        self.list
            .draw("The inner loops, as llc finishes them", canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        self.list.handle(input, selection)
    }

    fn request(&self) -> Option<Request> {
        Some(Request::of::<Compiled>())
    }
}

fn lines(model: &Model, answer: Option<Answer<Compiled>>, width: u16) -> Vec<Line<'static>> {
    let compiled = match answer {
        None => return theme::paragraphs("Waiting for llc.", width),
        Some(Err(why)) => return theme::paragraphs(&why, width),
        Some(Ok(compiled)) => compiled,
    };
    let half = (width.saturating_sub(3) / 2).min(70);
    let columns = PerSide::from_fn(|side| {
        let mut column = vec![model.title(side)];
        match &compiled.sides[side] {
            Ok(assembly) => column.extend(describe(assembly)),
            Err(error) => column.extend(theme::wrap(&format!("{error:#}"), half)),
        }
        column
    });
    let mut lines = match &compiled.caution {
        Some(caution) => theme::paragraphs(caution, width),
        None => Vec::new(),
    };
    let half = usize::from(half);
    for row in 0..columns.left.len().max(columns.right.len()) {
        let PerSide { left, right } = columns
            .as_ref()
            .map(|column| clipped(column.get(row).map_or("", String::as_str), half));
        lines.push(Line::raw(format!("{left:half$} │ {right}")));
    }
    lines
}

fn describe(assembly: &Assembly) -> Vec<String> {
    let measures = assembly.measures;
    let mut lines = vec![
        format!("{:>5} instructions in loops", measures.loop_instructions),
        format!("{:>5} bank moves in loops", measures.bank_moves),
        format!("{:>5} scratch accesses in loops", measures.scratch_accesses),
    ];
    if let Some(waves) = measures.occupancy {
        lines.push(format!("{waves:>5} waves of occupancy"));
    }
    lines.push(String::new());
    if assembly.hot_loop.is_empty() {
        lines.push("There is no loop.".to_owned());
    }
    let code = assembly.hot_loop.iter();
    lines.extend(code.map(|line| line.trim().replace('\t', " ")));
    lines
}
