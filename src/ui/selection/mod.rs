//! Where the user is in the model: a step, a side, a line and a word. Every pane shows it, and any pane may move it.

mod causes;
mod choices;
mod cursor;
mod depth;
mod jumps;
mod listing;
mod outline;
mod passes;
mod search;
mod source;
mod stepping;
mod way;

pub use depth::Depth;
pub use listing::{Cell, Listing, Mark, Tag};
pub use outline::{Fold, Outline, Row};
pub use passes::Stop;
pub use search::Search;
pub use way::Way;

use super::model::{INPUT, Model, StepId};
use super::panes::Spec;
use crate::analysis::{PerSide, Side, summarise};
use crate::mir::{Function, InstId};
use crate::passes::{DecisionId, Replay, Settings};
use crate::study::change::Change as Alteration;
use cursor::Cursor;
use jumps::Visit;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// Somewhere to jump to. What is left out stays as it is.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub side: Side,
    pub decision: Option<DecisionId>,
    pub line: Option<Cell>,
}

/// What a pane cannot do by moving the selection.
#[derive(Clone)]
pub enum Errand {
    /// Put this compile on the right.
    Beside(Vec<Alteration>),
    Function(usize),
    Open(&'static Spec),
}

/// How much is new since a pane last looked. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    /// The line, the word or the side.
    Cursor,
    /// The step or what is marked at it, or the cursor has jumped.
    Step,
    Model,
}

/// Counts the changes of each size.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    cursor: u64,
    step: u64,
    model: u64,
}

impl Stamp {
    pub fn since(self, earlier: Stamp) -> Change {
        if self.model != earlier.model {
            Change::Model
        } else if self.step != earlier.step {
            Change::Step
        } else if self.cursor != earlier.cursor {
            Change::Cursor
        } else {
            Change::Nothing
        }
    }
}

pub struct Selection {
    model: Rc<Model>,
    depth: Depth,
    /// The depths that led here, for Esc to go back through.
    way_in: Vec<Depth>,
    step: StepId,
    side: Side,
    cursor: Cursor,
    /// Each side's function at the step.
    replays: PerSide<Replay>,
    listing: Listing,
    outline: Outline,
    history: Vec<Visit>,
    /// The place in the pipeline. `None` until the user has chosen one.
    stop: Option<Stop>,
    /// The instruction of the assembly that a pane has pointed at, for others to follow.
    final_line: Option<(Side, usize)>,
    shows_debug_info: bool,
    stamp: Stamp,
    /// What the last key has to say. It is shown in place of the footer.
    pub notice: Option<String>,
    /// What a pane asks the explorer to do.
    pub errand: Option<Errand>,
}

impl Selection {
    pub fn new(model: Model, depth: Depth, step: StepId) -> Selection {
        let mut selection = Selection {
            depth,
            way_in: Vec::new(),
            stop: None,
            final_line: None,
            shows_debug_info: false,
            step: INPUT,
            side: Side::Left,
            cursor: Cursor::default(),
            replays: PerSide::from_fn(|side| Replay::at_end(model.trace(side))),
            listing: Listing::default(),
            outline: Outline::new(&model),
            history: Vec::new(),
            stamp: Stamp::default(),
            notice: None,
            errand: None,
            model: Rc::new(model),
        };
        selection.go_to_step(step);
        selection
    }

    /// Shows other runs, at the same decision if they have it.
    pub fn switch_to(&mut self, model: Model) {
        let ancestry = self.model.ancestry(self.step);
        let mut names: Vec<_> = ancestry
            .filter_map(|step| self.model.label(step, self.side))
            .collect();
        let number = self.model.steps[self.step].numbers.preferring(self.side);
        names.extend(number.map(|(_, number)| number.to_string()));
        let step = names
            .iter()
            .find_map(|name| model.step_named(name, self.side));

        self.replays = PerSide::from_fn(|side| Replay::at_end(model.trace(side)));
        self.outline.reset(&model);
        self.history.clear();
        self.final_line = None;
        self.model = Rc::new(model);
        self.stamp.model += 1;
        self.go_to_step(step.unwrap_or(INPUT));
    }

    /// For when the model has learnt something, such as a finding.
    pub fn mark_all_as_new(&mut self) {
        self.stamp.model += 1;
    }

    pub fn model(&self) -> &Rc<Model> {
        &self.model
    }

    pub fn step(&self) -> StepId {
        self.step
    }

    pub fn side(&self) -> Side {
        self.side
    }

    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// A side's function as it is at the step.
    pub fn function(&self, side: Side) -> &Function {
        self.replays[side].function()
    }

    pub fn replay(&self, side: Side) -> &Replay {
        &self.replays[side]
    }

    /// The current decision, on the cursor's side if that side has one.
    pub fn decision(&self) -> Option<(Side, DecisionId)> {
        self.model.steps[self.step].ids.preferring(self.side)
    }

    pub fn label(&self) -> Option<String> {
        self.model.label(self.step, self.side)
    }

    pub fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    pub fn shows_debug_info(&self) -> bool {
        self.shows_debug_info
    }

    pub fn toggle_debug_info(&mut self) {
        let line = self.line();
        self.shows_debug_info = !self.shows_debug_info;
        self.go_to_step(self.step);
        if let Some(row) = line.and_then(|(side, cell)| self.listing.row_of(side, cell)) {
            self.cursor = Cursor::on(row);
        }
        self.stamp.model += 1;
    }

    /// A line as it is shown.
    pub fn text_of(&self, side: Side, cell: Cell) -> String {
        cell.text(self.function(side), self.shows_debug_info)
    }

    pub fn choose_side(&mut self, side: Side) {
        self.side = side;
        self.stamp.cursor += 1;
    }

    pub fn go_to_step(&mut self, step: StepId) {
        self.show(step, self.model.steps[step].edits.clone());
    }

    /// With the step's subject marked, but its edits not yet made.
    pub fn go_to_eve_of(&mut self, step: StepId) {
        let edits = self.model.steps[step].edits.as_ref();
        self.show(step, edits.map(|edits| edits.start..edits.start));
    }

    /// The function after the pass with nothing marked, and the cursor on the last line that the pass inserted.
    pub fn show_result(&mut self) {
        let ends = PerSide::from_fn(|side| self.model.trace(side).edits.len());
        self.show(INPUT, ends.map(|end| end..end));
        let trace = self.model.trace(Side::Left);
        let last_new = self.listing.rows.iter().rposition(|row| {
            let inst = row.left.and_then(Cell::inst);
            inst.is_some_and(|inst| trace.is_inserted(inst))
        });
        self.cursor = Cursor::on(last_new.unwrap_or(0));
    }

    fn show(&mut self, step: StepId, edits: PerSide<Range<usize>>) {
        self.step = step;
        for side in Side::BOTH {
            self.replays[side].seek(self.model.trace(side), edits[side].end);
        }
        let functions = self.replays.as_ref().map(Replay::function);
        self.listing = Listing::at(&self.model, functions, step, edits, self.shows_debug_info);
        let subject_row = self.decision().and_then(|(side, id)| {
            let subject = self.model.trace(side)[id].subject?;
            self.listing.row_of(side, Cell::Inst(subject))
        });
        self.cursor = Cursor::on(subject_row.unwrap_or(0));
        self.stamp.step += 1;
    }

    /// Marks the instructions that a decision counted, which takes another run of the pass.
    pub fn mark_evidence(&mut self, side: Side, id: DecisionId) {
        let run = &self.model.runs[side];
        let settings = Settings {
            evidence_for: Some(id),
            ..run.settings.clone()
        };
        let input = run.subject.function().clone();
        let again = run.trace.pass.run(run.trace.rule, input, &settings);
        for (role, inst) in again.evidence {
            self.listing.notes[side].tags.insert(inst, Tag::Role(role));
        }
        self.stamp.step += 1;
    }

    pub fn replace_tags(&mut self, side: Side, tags: FxHashMap<InstId, Tag>) {
        self.listing.notes[side].tags = tags;
        self.stamp.step += 1;
    }

    /// The cursor's side first, then the other if it has something else to say. At the input, the overview.
    pub fn explanation(&self) -> String {
        let model = &self.model;
        let step = &model.steps[self.step];
        let is_one_sided = step.ids.iter().any(Option::is_none);
        let mut accounts = Vec::new();
        for side in self.side.first() {
            let Some(id) = step.ids[side] else { continue };
            let mut account = model.narrator(side).set_out(model.trace(side), id);
            if let Some(consequence) = model.consequence(side, id) {
                account = format!("{consequence}\n{account}");
            }
            if !step.differs && !is_one_sided {
                return account;
            }
            accounts.push(format!("{}: {account}", model.title(side)));
        }
        if accounts.is_empty() {
            return self.overview();
        }
        accounts.join("\n\n")
    }

    fn overview(&self) -> String {
        let highlights = self.model.worth_a_look(self.side);
        let mut lines: Vec<_> = highlights
            .iter()
            .map(|(_, highlight)| format!("• {}", highlight.text))
            .collect();
        lines.push(summarise(self.model.trace(self.side)));
        lines.push(
            "Press → to step, d for where the sides differ, or v to go to what is worth a look."
                .to_owned(),
        );
        lines.join("\n")
    }
}
