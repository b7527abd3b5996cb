//! The pipeline: each side's cost after each pass, and what one pass did to the function.

mod draw;
mod follow;
mod listing;
mod strip;

use super::{Canvas, Input, Pane, Reply, Spec, assembly};
use crate::analysis::{PerSide, Side, last_writer};
use crate::mir::BlockId;
use crate::pipeline::assembly::Cost;
use crate::pipeline::{Fate, Moment};
use crate::study::blame::Blame;
use crate::ui::keys::{Action, Key};
use crate::ui::model::{Differences, Request};
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Cell, Change, Depth, Errand, Place, Selection, Stop, Way};
use crossterm::event::KeyCode;
use draw::Areas;
use follow::Lead;
use listing::{Functions, Row, Scope};
use ratatui::layout::Rect;
use std::sync::Arc;
use strip::Strip;

pub static SPEC: Spec = Spec {
    name: "Pipeline",
    opener: None,
    new: || Box::new(Passes::default()),
};

static KEYS: [Key; 8] = [
    Key::new("→ l", "next pass", "Next pass that changes something"),
    Key::new(
        ">",
        "follow",
        "Follow the line, or its register, forwards through the passes to the assembly",
    ),
    Key::new("]", "next cost", "Next pass that changes the cost"),
    Key::new(
        "f",
        "one loop",
        "Show only the cursor's loop, or the whole function again",
    ),
    Key::new(
        "← h",
        "previous pass",
        "Previous pass that changes something",
    ),
    Key::new(
        "<",
        "follow back",
        "Follow the line, or its register, backwards through the passes",
    ),
    Key::new("[", "previous cost", "Previous pass that changes the cost"),
    Key::new(
        "$",
        "other cost",
        "Draw the strips for another kind of cost",
    ),
];

const COLUMNS_PER_SCROLL: usize = 8;

#[derive(Default)]
struct Passes {
    /// Among the costs that there are to show.
    cost_choice: usize,
    cost: Option<Cost>,
    strips: PerSide<Option<Strip>>,
    /// The model's news, when the strips were made.
    news: Option<u64>,
    /// The header of the chosen loop at each stage of a compile.
    only_loop: Option<(Arc<Blame>, Vec<Option<BlockId>>)>,
    is_unfolded: bool,
    first_column: usize,
    view: Option<View>,
    areas: Areas,
    scroll: Scroll,
    list_scroll: Scroll,
}

/// The pass that is on show.
struct View {
    stop: Stop,
    differences: Arc<Differences>,
    functions: Functions,
    scope: Scope,
    rows: Vec<Row>,
    history: Vec<String>,
}

impl View {
    fn cursor_row(&self) -> Option<usize> {
        let line = self.stop.line?;
        self.rows.iter().position(|row| row.moment() == Some(line))
    }
}

impl Passes {
    fn scope(&self, stop: &Stop, stage: usize) -> Scope {
        let chosen = self.only_loop.as_ref();
        let headers = chosen.filter(|(blame, _)| Arc::ptr_eq(blame, &stop.blame));
        Scope {
            only_loop: headers.map(|(_, headers)| headers[stage]),
            folds: !self.is_unfolded,
        }
    }

    fn make_strips(&mut self, selection: &Selection) {
        let model = selection.model();
        let costs = model.costs_to_show();
        self.cost = costs.get(self.cost_choice % costs.len().max(1)).copied();
        let cost = self.cost.unwrap_or(Cost::BankMove);
        self.strips = model
            .runs
            .as_ref()
            .map(|run| Some(Strip::of(&*run.blame()?, cost)));
        self.news = Some(model.news());
    }

    fn look(&mut self, selection: &Selection) -> Option<View> {
        let stop = selection.stop()?;
        let run = &selection.model().runs[selection.side()];
        let differences: Arc<Differences> = run.answers.get()?.ok()?;
        let scope = self.scope(&stop, stop.stage);
        let old = self.view.take();
        let functions = Functions::around(&stop, old.as_ref().map(|view| &view.functions));
        let is_same_pass =
            |old: &View| Arc::ptr_eq(&old.stop.blame, &stop.blame) && old.stop.stage == stop.stage;
        let mut view = match old {
            Some(old) if is_same_pass(&old) && old.scope == scope && old.stop.line == stop.line => {
                return Some(View { stop, ..old });
            }
            Some(old) if is_same_pass(&old) && old.scope == scope => View { stop, ..old },
            _ => View {
                stop,
                differences,
                functions,
                scope,
                rows: Vec::new(),
                history: Vec::new(),
            },
        };
        view.history = follow::history(&view.stop, &view.differences.0);
        if view.cursor_row().is_none() {
            view.rows = listing::rows(&view.differences.0[view.stop.stage], scope, view.stop.line);
            let above = usize::from(self.areas.code.height) / 3;
            self.scroll = Scroll::from_row(view.cursor_row().unwrap_or(0).saturating_sub(above));
        }
        self.scroll.follow();
        self.list_scroll.follow();
        Some(view)
    }

    /// On the first line that the pass touches in the chosen loop, if there is one.
    fn go_to_stage(&self, view: &View, stage: usize, selection: &mut Selection) {
        let mut stop = Stop::at_stage(&view.stop.blame, stage);
        let scope = self.scope(&stop, stage);
        if scope.only_loop.is_some() {
            let lines = scope.lines(&view.differences.0[stage]);
            let first = lines.min_by_key(|line| matches!(line.fate, Fate::Same | Fate::Former));
            stop.line = first.map(|line| line.at);
        }
        selection.go_to_stop(stop);
    }

    fn step(&self, view: &View, way: Way, selection: &mut Selection) {
        let differences = &view.differences.0;
        let is_a_stop = |&stage: &usize| {
            let scope = self.scope(&view.stop, stage);
            let is_landmark =
                stage == 0 || (view.stop.blame.is_own(stage) && scope.only_loop.is_none());
            is_landmark
                || scope
                    .lines(&differences[stage])
                    .any(|line| line.fate != Fate::Same)
        };
        match (
            way.beyond(view.stop.stage, differences.len())
                .find(is_a_stop),
            way,
        ) {
            (Some(stage), _) => self.go_to_stage(view, stage, selection),
            (None, Way::Forwards) => {
                selection.say("No later pass changes this. A shows the assembly")
            }
            (None, Way::Backwards) => selection.say("This is the first pass"),
        }
    }

    fn go_to_other_cost(&self, view: &View, way: Way, selection: &mut Selection) {
        let Some(strip) = &self.strips[selection.side()] else {
            return;
        };
        let mut places = way.beyond(strip.place_of(view.stop.stage), strip.passes.len());
        match places.find(|&place| strip.rise(place) != 0) {
            Some(place) => self.go_to_stage(view, strip.passes[place].0, selection),
            None => selection.say("No pass in that direction changes the cost"),
        }
    }

    fn toggle_loop(&mut self, stop: &Stop, selection: &mut Selection) {
        if self.scope(stop, stop.stage).only_loop.is_some() {
            self.only_loop = None;
            return;
        }
        let pipeline = &stop.blame.pipeline;
        match stop
            .line
            .and_then(|line| Some((line.stage, pipeline[line].in_loop?)))
        {
            Some((stage, header)) => {
                self.only_loop = Some((stop.blame.clone(), pipeline.follow_loop(stage, header)))
            }
            None => selection.say("Put the cursor on a line in a loop first"),
        }
    }

    fn press(&mut self, key: KeyCode, selection: &mut Selection) {
        let Some(view) = &self.view else {
            return selection.say("The pipeline is not there yet");
        };
        let differences = &view.differences.0;
        match key {
            KeyCode::Right | KeyCode::Char('l') => self.step(view, Way::Forwards, selection),
            KeyCode::Left | KeyCode::Char('h') => self.step(view, Way::Backwards, selection),
            KeyCode::Char(']') => self.go_to_other_cost(view, Way::Forwards, selection),
            KeyCode::Char('[') => self.go_to_other_cost(view, Way::Backwards, selection),
            KeyCode::Char('>') => take(
                follow::forwards(&view.stop, differences, &view.functions),
                selection,
            ),
            KeyCode::Char('<') => take(
                follow::backwards(&view.stop, differences, &view.functions),
                selection,
            ),
            KeyCode::Char('f') => self.toggle_loop(&view.stop.clone(), selection),
            _ => {
                self.cost_choice += 1;
                self.news = None;
            }
        }
    }

    fn click(&self, view: &View, column: usize, line: usize, selection: &mut Selection) {
        let Areas {
            strips, list, code, ..
        } = self.areas;
        let point = ((strips.x + column as u16), (strips.y + line as u16)).into();
        let side = selection.side();
        if strips.contains(point) {
            let side = Side::BOTH[line];
            let blame = selection.model().runs[side].blame();
            if let Some((blame, stage)) = blame.zip(self.stage_in_strip(selection, side, column)) {
                selection.choose_side(side);
                selection.go_to_stop(Stop::at_stage(&blame, stage));
            }
        } else if list.contains(point) {
            let place = self.list_scroll.row_at((point.y - list.y).into());
            if let Some((strip, place)) = self.strips[side].as_ref().zip(place) {
                self.go_to_stage(view, strip.passes[place].0, selection);
            }
        } else if code.contains(point) {
            let row = self.scroll.row_at((point.y - code.y).into());
            if let Some(line) = row.and_then(|row| view.rows[row].moment()) {
                move_to(view, line, selection);
            }
        }
    }
}

fn take(lead: Lead, selection: &mut Selection) {
    match lead {
        Lead::To(stop, notice) => {
            selection.go_to_stop(stop);
            selection.say(notice);
        }
        Lead::Assembly(stop) => {
            selection.go_to_stop(stop);
            selection.errand = Some(Errand::Open(&assembly::SPEC));
        }
        Lead::Nowhere(why) => selection.say(why),
    }
}

fn move_to(view: &View, line: Moment, selection: &mut Selection) {
    selection.go_to_stop(Stop {
        line: Some(line),
        register: 0,
        ..view.stop.clone()
    });
}

fn move_by(view: &View, distance: isize, selection: &mut Selection) {
    let way = if distance < 0 {
        Way::Backwards
    } else {
        Way::Forwards
    };
    let rows = way.beyond(view.cursor_row().unwrap_or(0), view.rows.len());
    let lines = rows.filter_map(|row| view.rows[row].moment());
    if let Some(line) = lines.take(distance.unsigned_abs()).last() {
        move_to(view, line, selection);
    }
}

fn move_along(view: &View, way: Way, selection: &mut Selection) {
    let Some(line) = view.stop.line else { return };
    let registers = view.functions.at_stage(line.stage)[line.inst]
        .regs()
        .count();
    let register = way.round(view.stop.register, registers).next().unwrap_or(0);
    selection.go_to_stop(Stop {
        register,
        ..view.stop.clone()
    });
}

/// Mirstep's own pass opens into its decisions. At another, the line leads to the decision behind it, if any is.
fn open(stop: &Stop, selection: &mut Selection) {
    let side = selection.side();
    let blame = &stop.blame;
    let line = stop
        .line
        .into_iter()
        .flat_map(|line| blame.pipeline.past(line));
    let after_own_pass = line.into_iter().find(|at| at.stage == blame.own_stage);
    let traced = after_own_pass.and_then(|at| blame.traced[at.inst.index()]);
    let places = stop
        .line
        .map(|line| blame.places_of(line))
        .unwrap_or_default();
    let caused = places
        .into_iter()
        .find(|&place| blame.decision_behind(place).is_some());
    let trace = selection.model().trace(side);
    match (traced, caused) {
        _ if !blame.runs_own_pass => {
            selection.say("GlobalISel runs no pass that mirstep can open. < follows this line back")
        }
        (_, Some(place)) if !blame.is_own(stop.stage) => selection.go_to_cause(side, place),
        (Some(inst), _) => {
            let decision = last_writer(trace, inst, trace.edits.len());
            let line = Some(Cell::Inst(inst));
            selection.jump(Place {
                side,
                decision,
                line,
            });
        }
        _ if blame.is_own(stop.stage) => selection.go_to_depth(Depth::Decisions),
        _ => {
            let pass = trace.pass.name;
            selection.say(format!(
                "No decision of {pass} is known to be behind this line. < follows it back"
            ));
        }
    }
}

impl Pane for Passes {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        if change == Change::Model || self.news != Some(selection.model().news()) {
            self.make_strips(selection);
        }
        self.areas = Areas::of(area);
        self.view = self.look(selection);
        if let Some(view) = &self.view {
            let wanted = view.cursor_row().map(|row| row.saturating_sub(1)..row + 2);
            let height = self.areas.code.height.into();
            self.scroll.fit(view.rows.len(), wanted, height);
            if let Some(strip) = &self.strips[selection.side()] {
                let place = strip.place_of(view.stop.stage);
                let wanted = place.saturating_sub(2)..place + 3;
                let height = self.areas.list.height.into();
                self.list_scroll
                    .fit(strip.passes.len(), Some(wanted), height);
            }
        }
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        self.draw_all(selection, canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        if let Input::Key(key) = input {
            self.press(key, selection);
            return Reply::Done;
        }
        let Some(view) = &self.view else {
            return Reply::Passed;
        };
        match input {
            Input::Move(rows) => move_by(view, rows, selection),
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { column, line } => self.click(view, column, line, selection),
            Input::Action(Action::Open | Action::Why | Action::Blame) => {
                open(&view.stop, selection)
            }
            Input::Action(Action::First) => self.go_to_stage(view, 0, selection),
            Input::Action(Action::Last) => {
                self.go_to_stage(view, view.stop.blame.pipeline.last(), selection)
            }
            Input::Action(Action::NextWord) => move_along(view, Way::Forwards, selection),
            Input::Action(Action::PreviousWord) => move_along(view, Way::Backwards, selection),
            Input::Action(Action::FoldLines) => self.is_unfolded = !self.is_unfolded,
            Input::Action(Action::ScrollRight) => self.first_column += COLUMNS_PER_SCROLL,
            Input::Action(Action::ScrollLeft) => {
                self.first_column = self.first_column.saturating_sub(COLUMNS_PER_SCROLL);
            }
            Input::Key(_) | Input::Action(_) => return Reply::Passed,
        }
        Reply::Done
    }

    fn keys(&self) -> &'static [Key] {
        &KEYS
    }

    fn requests(&self, selection: &Selection) -> Vec<Request> {
        let model = selection.model();
        let mut requests = model.blame_requests(selection.side());
        if model.runs[selection.side()].blame().is_some() {
            requests.push(Request::about::<Differences>(selection.side()));
        }
        requests
    }

    fn enter_hint(&self) -> Option<&'static str> {
        let stop = &self.view.as_ref()?.stop;
        if !stop.blame.runs_own_pass {
            return None;
        }
        Some(if stop.blame.is_own(stop.stage) {
            "decisions"
        } else {
            "cause"
        })
    }

    fn text(&self) -> Option<String> {
        let view = self.view.as_ref()?;
        let pass = &view.stop.blame.pipeline.stages[view.stop.stage].pass;
        Some(format!(
            "{pass} {}",
            view.functions.text(view.stop.line?, false)
        ))
    }

    fn suits(&self, depth: Depth) -> bool {
        depth == Depth::Pipeline
    }
}
