//! The final assembly of both sides. Each line leads to its cause, and the selection leads to its lines.

mod column;

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::{PerSide, Side};
use crate::pipeline::assembly::Assembly;
use crate::study::blame::Blame;
use crate::ui::keys::{Action, Key};
use crate::ui::model::{Model, Request, Run};
use crate::ui::selection::{Change, Depth, Selection, Way};
use crate::ui::theme::{self, FAINT};
use column::{Column, Form};
use crossterm::event::KeyCode;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Paragraph, Widget};
use std::sync::Arc;

pub static SPEC: Spec = Spec {
    name: "Assembly",
    opener: Some(Key::new(
        "A",
        "assembly",
        "The final assembly of both sides, with the pass or decision behind each line",
    )),
    new: || Box::new(View::new(false)),
};

pub static LOOPS_SPEC: Spec = Spec {
    name: "Loops",
    opener: Some(Key::new("I", "loops", "The same, but only the loops")),
    new: || Box::new(View::new(true)),
};

static KEYS: [Key; 4] = [
    Key::new(
        "y",
        "next costly",
        "In the assembly, the next move, spill or waterfall in a loop",
    ),
    Key::new(
        "<",
        "inserted by",
        "From a line of assembly to the pass that inserted it",
    ),
    Key::new("Tab", "other side", "In the assembly, the other side"),
    Key::new("Y", "previous costly", "In the assembly, the previous one"),
];

const CAPTION_ROWS: u16 = 2;
const BORDERS: usize = 2;
/// From this height on, sides that do not fit beside each other go above each other.
const TALL: u16 = 16;

struct View {
    form: Form,
    columns: PerSide<Option<Column>>,
    /// Each side on the screen, with its border.
    boxes: Vec<(Side, Rect)>,
    area: Rect,
    caption_area: Rect,
    /// Who inserted the selected line, or what became of the selected decision.
    caption: String,
    side: Side,
}

/// Where a side starts: at its chief cost, or else at its hottest loop.
fn starting_place(run: &Run, blame: &Blame) -> usize {
    let assembly = &blame.assembly;
    let hottest = assembly.figures.hottest();
    let mut instructions = assembly.instructions.iter();
    let in_hottest = instructions.position(|inst| inst.depth > 0 && inst.in_loop == hottest);
    blame.chief_place(run).or(in_hottest).unwrap_or(0)
}

/// A long title gives way to the figures.
fn with_figures(title: &str, assembly: &Assembly, width: usize) -> String {
    const SHORTEST_TITLE: usize = 16;
    let room =
        |figures: &str| width.saturating_sub(figures.len() + " · ".chars().count() + BORDERS);
    let mut figures = assembly.summary();
    if room(&figures) < title.len().min(SHORTEST_TITLE) {
        let costs = assembly
            .costs()
            .unwrap_or("no costly instruction".to_owned());
        figures = format!("{costs} in loops");
    }
    let title = theme::clipped(title, room(&figures).max(SHORTEST_TITLE));
    format!("{title} · {figures}")
}

/// What the selection has become in a side's assembly.
fn place_of_selection(selection: &Selection, blame: &Blame) -> Option<usize> {
    let side = selection.side();
    match selection.depth() {
        Depth::Summary => selection
            .final_line()
            .filter(|&(own, _)| own == side)
            .map(|(_, place)| place),
        Depth::Pipeline => blame.places_of(selection.stop()?.line?).first().copied(),
        Depth::Decisions => {
            let decision = selection
                .decision()
                .filter(|&(own, _)| own == side)
                .map(|(_, id)| id);
            let is_caused = |place: &usize| {
                blame.causes[*place].is_some_and(|cause| Some(cause.decision) == decision)
            };
            let cursor = selection
                .inst()
                .filter(|&(own, _)| own == side)
                .map(|(_, inst)| inst);
            let inserted = decision
                .into_iter()
                .flat_map(|id| selection.model().trace(side).inserted_by(id));
            let mut wanted = cursor.into_iter().chain(inserted);
            let found = wanted.find_map(|inst| {
                let mut insertions = blame.insertions.iter();
                insertions.position(|own| own.as_ref().is_some_and(|own| own.inst == Some(inst)))
            });
            found.or_else(|| (0..blame.causes.len()).find(is_caused))
        }
    }
}

impl View {
    fn new(is_only_loops: bool) -> View {
        View {
            form: Form {
                is_only_loops,
                folds: true,
            },
            columns: PerSide::default(),
            boxes: Vec::new(),
            area: Rect::default(),
            caption_area: Rect::default(),
            caption: String::new(),
            side: Side::Left,
        }
    }

    /// True if the side has a new assembly.
    fn renew(&mut self, run: &Run, side: Side) -> bool {
        let Some(blame) = run.blame() else {
            self.columns[side] = None;
            return false;
        };
        let known = self.columns[side].as_ref().filter(|column| {
            Arc::ptr_eq(&column.blame, &blame) || column.blame.has_shape_of(&blame)
        });
        let is_new = known.is_none();
        if known
            .is_none_or(|column| column.form != self.form || !Arc::ptr_eq(&column.blame, &blame))
        {
            let cursor = known.map_or_else(|| starting_place(run, &blame), |column| column.cursor);
            self.columns[side] = Some(Column::new(blame, self.form, cursor));
        }
        is_new
    }

    /// Side by side if that cuts no operand. Otherwise one above the other, or only the cursor's.
    fn arrange(&mut self, model: &Model, area: Rect) {
        let caption_rows = if area.height > 3 * CAPTION_ROWS {
            CAPTION_ROWS
        } else {
            0
        };
        let [body, caption] = Layout::vertical([Fill(1), Length(caption_rows)]).areas(area);
        self.area = area;
        self.caption_area = caption;
        let widest = self
            .columns
            .iter()
            .flatten()
            .map(|column| column.width)
            .max();
        let fits_twice = 2 * (widest.unwrap_or(0) + BORDERS) <= body.width.into();
        let halves = if fits_twice {
            Layout::horizontal([Fill(1); 2])
        } else {
            Layout::vertical([Fill(1); 2])
        };
        self.boxes = if model.are_sides_alike() || (!fits_twice && body.height < TALL) {
            vec![(self.side, body)]
        } else {
            Side::BOTH
                .into_iter()
                .zip(halves.areas::<2>(body))
                .collect()
        };
        for &(side, area) in &self.boxes {
            if let Some(column) = &mut self.columns[side] {
                column.fit(inside(area).height.into());
            }
        }
    }

    fn describe_cursor(&mut self, model: &Model) {
        self.caption.clear();
        let Some(Column { blame, cursor, .. }) = &self.columns[self.side] else {
            return;
        };
        let trace = model.trace(self.side);
        let Some(Some(insertion)) = blame.insertions.get(*cursor) else {
            return self.caption.push_str("No dump shows this line.");
        };
        self.caption = format!("From {}", insertion.who(trace));
        if let Some(source) = &insertion.source {
            self.caption += &format!(", for {source}");
        }
        self.caption.push('.');
        if let Some(cause) = blame.causes[*cursor] {
            self.caption += &format!(" It leads back to {}.", trace.label(cause.decision));
        } else if let Some(allocation) = &blame.allocation
            && insertion.is_allocators
        {
            self.caption += &format!(" {}", allocation.in_brief());
        }
        if let Some(caution) = model.unlike_compilers() {
            self.caption += &format!(" {caution}");
        }
    }

    fn draw_side(&self, model: &Model, side: Side, canvas: &mut Canvas) {
        let mut title = model.title(side);
        if model.are_sides_alike() {
            title = "Assembly".to_owned();
        }
        let width = canvas.width();
        let Some(column) = &self.columns[side] else {
            let text = match model.blame(side) {
                Some(Err(why)) => why,
                _ => "Waiting for the compiler.".to_owned(),
            };
            return canvas.paint(
                canvas.border(&title),
                theme::paragraphs(&text, width as u16),
            );
        };
        let blame = &column.blame;
        let mut border = canvas.border(&with_figures(&title, &blame.assembly, width));
        let source = match &blame.compiler {
            _ if !blame.is_reproduced() => "not the build's own code".to_owned(),
            Some(compiler) => compiler.name(),
            None => "the log's last dump".to_owned(),
        };
        let mut foot = format!(" {source} ");
        if column.has_cycles {
            foot += "· the margin has each line's exposed cycles ";
        }
        border = border.title_bottom(Span::styled(foot, FAINT));
        if self.boxes.len() == 1 && !model.are_sides_alike() {
            let other = theme::clipped(&model.title(side.other()), width / 3);
            border = border.title_bottom(theme::more_by("Tab", &format!("Tab {other}")));
        }
        let mut lines = column.lines(model.trace(side), width, side == self.side);
        if column.is_empty() {
            lines.push("There is no loop.".into());
        }
        canvas.paint(border, lines);
    }

    fn click(&mut self, column: usize, line: usize, selection: &mut Selection) {
        let inner = inside(self.area);
        let point = Position::new(inner.x + column as u16, inner.y + line as u16);
        let clicked = self
            .boxes
            .iter()
            .find(|(_, area)| inside(*area).contains(point));
        if let Some(&(side, area)) = clicked
            && let Some(column) = &mut self.columns[side]
            && column.click((point.y - inside(area).y).into())
            && side != self.side
        {
            selection.choose_side(side);
        }
    }
}

impl Pane for View {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let model = selection.model();
        let is_new = PerSide::from_fn(|side| self.renew(&model.runs[side], side));
        let has_changed_side =
            std::mem::replace(&mut self.side, selection.side()) != selection.side();
        let side = self.side;
        // At the input the cursor is on nothing in particular.
        let is_aimless =
            selection.depth() == Depth::Decisions && selection.decision().is_none() && is_new[side];
        if (is_new[side] || change >= Change::Cursor)
            && let Some(column) = &mut self.columns[side]
        {
            if !is_aimless
                && (is_new[side] || !has_changed_side)
                && let Some(place) = place_of_selection(selection, &column.blame)
            {
                column.go_to(place);
            }
            let blame = column.blame.clone();
            self.describe_cursor(model);
            if let (Depth::Decisions, Some((own, id))) = (selection.depth(), selection.decision())
                && own == side
            {
                self.caption = model
                    .consequence(side, id)
                    .unwrap_or_else(|| model.fate(side, &blame, id));
            }
        }
        self.arrange(model, area);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        for &(side, area) in &self.boxes {
            let mut own = Canvas {
                buffer: canvas.buffer,
                area,
                has_focus: canvas.has_focus && side == self.side,
            };
            self.draw_side(selection.model(), side, &mut own);
        }
        let lines = theme::paragraphs(&self.caption, self.caption_area.width);
        Paragraph::new(lines).render(self.caption_area, canvas.buffer);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        let side = self.side;
        match (input, &mut self.columns[side]) {
            (Input::Key(KeyCode::Tab), _) => selection.choose_side(side.other()),
            (Input::Click { column, line }, _) => self.click(column, line, selection),
            (Input::Action(Action::FoldRuns), _) => self.form.folds = !self.form.folds,
            (Input::Key(_), None) => selection.say("There is no assembly yet"),
            (Input::Key(KeyCode::Char('<')), Some(column)) => {
                selection.go_to_insertion(side, column.cursor);
                return Reply::Jumped;
            }
            (Input::Action(Action::Open | Action::Why), Some(column)) => {
                selection.go_to_cause(side, column.cursor);
                return Reply::Jumped;
            }
            (Input::Key(key), Some(column)) => {
                let way = if key == KeyCode::Char('y') {
                    Way::Forwards
                } else {
                    Way::Backwards
                };
                if !column.go_to_costly(way) {
                    selection.say("No loop has a bank move, a scratch access or a readfirstlane");
                }
            }
            (Input::Move(rows), Some(column)) => column.move_by(rows),
            (Input::Scroll(rows), Some(column)) => column.scroll.by(rows),
            (Input::Action(_), _) => return Reply::Passed,
            (Input::Move(_) | Input::Scroll(_), None) => {}
        }
        if let Some(column) = &self.columns[side] {
            selection.point_at_final_line(side, column.cursor);
        }
        self.describe_cursor(selection.model());
        Reply::Done
    }

    fn keys(&self) -> &'static [Key] {
        &KEYS
    }

    fn requests(&self, selection: &Selection) -> Vec<Request> {
        selection.model().blame_requests(selection.side())
    }

    fn enter_hint(&self) -> Option<&'static str> {
        Some("cause")
    }

    fn suits(&self, _: Depth) -> bool {
        true
    }
}
