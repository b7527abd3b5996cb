//! One side's final assembly. Each line leads to its decision, and the selection leads to its lines.

use super::list::List;
use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::Side;
use crate::pipeline::assembly::Instruction;
use crate::study::blame::{Blame, Insertion};
use crate::ui::keys::{Action, Key};
use crate::ui::model::{Model, Request, Survivors};
use crate::ui::selection::{Cell, Change, Place, Selection, Way};
use crate::ui::theme::{self, ALARM, FAINT, PLAIN, clipped};
use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};

pub static SPEC: Spec = Spec {
    name: "Assembly",
    opener: Some(Key::new(
        "A",
        "assembly",
        "The final assembly, with the pass or decision behind each line",
    )),
    new: || Box::new(Listing::default()),
};

static KEYS: [Key; 2] = [
    Key::new(
        "y",
        "next costly",
        "In the assembly, the next move, spill or waterfall in a loop",
    ),
    Key::new("Y", "previous", "In the assembly, the previous one"),
];

const CAPTION_ROWS: u16 = 2;
/// In columns.
const WIDEST_CODE: usize = 52;

#[derive(Default)]
struct Listing {
    side: Side,
    list: List,
    /// For each entry of the list, the place of its instruction in the assembly.
    instructions: Vec<Option<usize>>,
    /// The width that the list was set for, and whether the answer was in by then.
    set_for: (u16, bool),
    /// Under the list: who made the selected line, or what became of the selected decision.
    caption: String,
}

fn split(area: Rect) -> (Rect, Rect) {
    let rows = if area.height > 3 * CAPTION_ROWS {
        CAPTION_ROWS
    } else {
        0
    };
    let list = Rect {
        height: area.height - rows,
        ..area
    };
    let caption = Rect {
        y: list.bottom(),
        height: rows,
        ..area
    };
    (list, caption)
}

/// Calls `work` if the side has been followed.
fn with_blame<T>(model: &Model, side: Side, work: impl FnOnce(&Blame) -> T) -> Option<T> {
    let survivors = model.answers.get::<Survivors>()?.ok()?;
    survivors.0[side].as_ref().ok().map(work)
}

impl Pane for Listing {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let model = selection.model();
        let width = inside(area).width.saturating_sub(1);
        let wanted = (width, model.answers.get::<Survivors>().is_some());
        let is_stale =
            change == Change::Model || self.set_for != wanted || self.side != selection.side();
        if is_stale {
            self.set_for = wanted;
            self.side = selection.side();
            self.fill(model, width);
            self.go_to_costly(Way::Forwards, model);
        }
        if is_stale || change >= Change::Cursor {
            with_blame(model, self.side, |blame| {
                self.follow(selection, blame, is_stale)
            });
        }
        self.list.fit(split(area).0);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let model = selection.model();
        let summary = with_blame(model, self.side, |blame| {
            format!(": {}", blame.assembly.summary())
        });
        let title = format!(
            "Assembly under {}{}",
            model.title(self.side),
            summary.unwrap_or_default()
        );
        let (list, caption) = split(canvas.area);
        let lines = theme::paragraphs(&self.caption, caption.width);
        Paragraph::new(lines).render(caption, canvas.buffer);
        let mut canvas = Canvas {
            buffer: canvas.buffer,
            area: list,
            has_focus: canvas.has_focus,
        };
        self.list.draw(&title, &mut canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        let model = selection.model().clone();
        let leads_nowhere = |place: Place| place.decision.is_none() && place.line.is_none();
        match input {
            Input::Key(key) => {
                let way = if key == KeyCode::Char('y') {
                    Way::Forwards
                } else {
                    Way::Backwards
                };
                if with_blame(&model, self.side, |_| ()).is_none() {
                    selection.say("There is no assembly yet");
                } else if !self.go_to_costly(way, &model) {
                    selection.say("No loop has a bank move, a scratch access or a readfirstlane");
                }
                Reply::Done
            }
            Input::Action(Action::Open)
                if self.list.selected_place().is_some_and(leads_nowhere) =>
            {
                selection.say("This line was made after the pass, so no decision is behind it");
                Reply::Done
            }
            _ => {
                let reply = self.list.handle(input, selection);
                if reply == Reply::Done {
                    self.describe_selected(&model);
                }
                reply
            }
        }
    }

    fn keys(&self) -> &'static [Key] {
        &KEYS
    }

    fn request(&self) -> Option<Request> {
        Some(Request::of::<Survivors>())
    }
}

impl Listing {
    fn fill(&mut self, model: &Model, width: u16) {
        self.list = List::default();
        self.instructions.clear();
        self.caption.clear();
        let survivors = match model.answers.get::<Survivors>() {
            None => return self.add_text("Waiting for the compiler.", width),
            Some(Err(why)) => return self.add_text(&why, width),
            Some(Ok(survivors)) => survivors,
        };
        let blame = match &survivors.0[self.side] {
            Err(why) => return self.add_text(why, width),
            Ok(blame) => blame,
        };
        self.add_text(&blame.basis(), width);
        let code_width = WIDEST_CODE.min(usize::from(width) * 2 / 3);
        for (place, inst) in blame.assembly.instructions.iter().enumerate() {
            if let Some(label) = &inst.label {
                self.list
                    .push(Line::styled(format!("{label}:"), FAINT), None);
                self.instructions.push(None);
            }
            let maker = blame.insertions[place].as_ref();
            let target = Place {
                side: self.side,
                decision: blame.decision_behind(place),
                line: maker.and_then(|maker| maker.inst).map(Cell::Inst),
            };
            let note = maker.and_then(|maker| self.note(model, inst, maker));
            let is_costly = inst.cost_in_loop().is_some();
            let line = Line::from(vec![
                Span::styled(if inst.depth > 0 { "↻" } else { " " }, FAINT),
                Span::styled(if is_costly { "! " } else { "  " }, ALARM),
                Span::raw(format!("{:code_width$} ", clipped(&inst.text, code_width))),
                Span::styled(
                    note.unwrap_or_default(),
                    if is_costly { PLAIN } else { FAINT },
                ),
            ]);
            self.list.push(line, Some(target));
            self.instructions.push(Some(place));
        }
    }

    fn add_text(&mut self, text: &str, width: u16) {
        for line in theme::paragraphs(text, width) {
            self.list.push(line, None);
            self.instructions.push(None);
        }
    }

    /// The decision, or for a costly line the pass.
    fn note(&self, model: &Model, inst: &Instruction, maker: &Insertion) -> Option<String> {
        match maker.decision {
            Some(id) => Some(model.trace(self.side).label(id)),
            None => inst.cost_in_loop().map(|_| maker.pass.clone()),
        }
    }

    fn selected_instruction(&self) -> Option<usize> {
        self.instructions[self.list.selected()?]
    }

    /// It goes round at the end. False if there is no such line.
    fn go_to_costly(&mut self, way: Way, model: &Model) -> bool {
        let find = |blame: &Blame| {
            let is_costly = |&entry: &usize| {
                let inst =
                    self.instructions[entry].map(|place| &blame.assembly.instructions[place]);
                inst.is_some_and(|inst| inst.cost_in_loop().is_some())
            };
            way.round(self.list.selected()?, self.instructions.len())
                .find(is_costly)
        };
        let Some(entry) = with_blame(model, self.side, find).flatten() else {
            return false;
        };
        self.list.select_entry(entry);
        self.describe_selected(model);
        true
    }

    fn describe_selected(&mut self, model: &Model) {
        let describe = |blame: &Blame| {
            let maker = blame.insertions[self.selected_instruction()?].as_ref();
            let Some(maker) = maker else {
                return Some("No dump shows this line.".to_owned());
            };
            let trace = model.trace(self.side);
            let mut text = format!("From {}", maker.who(trace));
            if let Some(source) = &maker.source {
                text += &format!(", for {source}");
            }
            text.push('.');
            if let Some(pressure) = blame.allocation.as_ref().filter(|_| maker.is_allocators) {
                text += &format!(" {}", pressure.in_brief());
            }
            Some(text)
        };
        self.caption = with_blame(model, self.side, describe)
            .flatten()
            .unwrap_or_default();
    }

    /// To what is left of the cursor's line, or else of the decision.
    fn follow(&mut self, selection: &Selection, blame: &Blame, keeps_costly: bool) {
        let model = selection.model();
        let trace = model.trace(self.side);
        let decision = selection.decision().filter(|&(side, _)| side == self.side);
        let cursor = selection.inst().filter(|&(side, _)| side == self.side);
        let mut wanted = Vec::from_iter(
            cursor
                .filter(|_| decision.is_some() || !keeps_costly)
                .map(|(_, inst)| inst),
        );
        if let Some((_, id)) = decision {
            wanted.extend(trace.inserted_by(id));
            self.caption = model.fate(self.side, blame, id);
        }
        let is_left = |inst: &&_| {
            blame
                .insertions
                .iter()
                .flatten()
                .any(|maker| maker.inst == Some(**inst))
        };
        if let Some(&inst) = wanted.iter().find(is_left) {
            self.list
                .select(|place| place.line == Some(Cell::Inst(inst)));
            if decision.is_none() {
                self.describe_selected(model);
            }
        }
    }
}
