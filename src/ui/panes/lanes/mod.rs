//! The register under the cursor, lane by lane, as the input and both sides compute it.

mod matrix;
mod played;
mod table;

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::values::stop_words;
use crate::analysis::{PerSide, Side, count};
use crate::exec::{End, shape_of};
use crate::mir::InstId;
use crate::study::execute::launch_options;
use crate::ui::keys::Key;
use crate::ui::model::{Answer, Request};
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Cell, Change, Place, Selection};
use crate::ui::theme::{self, ALARM, FAINT, PLAIN, clipped};
use crossterm::event::KeyCode;
use matrix::{Grid, Term};
pub use played::Played;
use played::Probe;
use ratatui::layout::Rect;
use ratatui::text::Line;
use table::{Table, groups_in};

pub static SPEC: Spec = Spec {
    name: "Lanes",
    opener: Some(Key::new(
        "E",
        "lanes",
        "Execute a work-group, and show the register under the cursor in each lane",
    )),
    new: || Box::new(Lanes::default()),
};

static KEYS: [Key; 9] = [
    Key::new("→", "run on", "Execute the next instruction"),
    Key::new("←", "run back", "Back to the instruction that ran before"),
    Key::new("]", "next trip", "The next time that this line runs"),
    Key::new("[", "previous trip", "The previous time that this line ran"),
    Key::new("X", "wrong value", "Go to the first wrong value"),
    Key::new(
        "+",
        "word",
        "The next 32 bits of a wide register, or the next columns of a matrix",
    ),
    Key::new(
        "*",
        "matrix",
        "Show A, B, C and then D of an MFMA or WMMA as a matrix",
    ),
    Key::new(")", "next wave", "The next wave of the work-group"),
    Key::new("(", "previous wave", "The previous wave of the work-group"),
];

/// The summary and the table's heading.
const FIXED_LINES: usize = 2;

enum View {
    Lanes(Table),
    Matrix(Grid),
}

#[derive(Default)]
struct Lanes {
    /// The run as another wave saw it, once one has been chosen.
    chosen_wave: Option<Answer<Played>>,
    /// What to show on the line of a matrix instruction.
    term: Option<Term>,
    /// The step of the run that is on show, and whose run that is.
    moment: Option<(Side, usize)>,
    channel: usize,
    title: String,
    summary: Line<'static>,
    /// `Err` says why there is nothing to show.
    view: Option<Result<View, String>>,
    /// A lane to bring into view.
    wanted_lane: Option<usize>,
    scroll: Scroll,
}

impl Lanes {
    /// The steps that ran the cursor's line, or what the pass made of it.
    fn executions<'a>(
        played: &'a Played,
        selection: &Selection,
        side: Side,
        inst: InstId,
    ) -> &'a [usize] {
        let trace = selection.model().trace(side);
        let recording = &played.sides[side].after;
        if trace.function.block_of(inst).is_some() {
            return recording.executions(inst);
        }
        let result = selection.function(side)[inst].result();
        let heir = result.map(|result| played.sides[side].heir(result));
        let standing = trace.function.insts();
        let heirs = standing.filter(|&own| match heir {
            Some(_) => trace.function[own].result() == heir,
            None => trace.origin(own) == trace.origin(inst),
        });
        heirs.last().map_or(&[], |heir| recording.executions(heir))
    }

    fn look(&mut self, played: &Played, selection: &Selection) -> Result<View, String> {
        let model = selection.model();
        let (side, inst) = instruction_at_cursor(selection).ok_or("This block is empty.")?;
        let function = &model.trace(side).function;
        let recording = &played.sides[side].after;
        let steps = Lanes::executions(played, selection, side, inst);
        // On another line, the trip stays as near as it can.
        let now = self.moment.map_or(0, |(_, step)| step);
        let nearest = (0..steps.len()).min_by_key(|&trip| steps[trip].abs_diff(now));
        let trip = nearest.ok_or_else(|| match recording.run.end {
            End::Finished => "On this input, the wave does not run this line.".to_owned(),
            End::Stopped(stop, at) => format!(
                "The wave has not run this line: it stopped {}.",
                stop_words(function, stop, at)
            ),
        })?;
        let step = steps[trip];
        self.moment = Some((side, step));

        let wave = match played.wave_count() {
            1 => String::new(),
            waves => format!(
                " · wave {} of 0 to {}",
                played.launch.watched_wave,
                waves - 1
            ),
        };
        let inputs = if played.launch.arguments.is_empty() {
            format!("seed {}", played.launch.seed)
        } else {
            launch_options(&played.launch).join(" ")
        };
        let when = format!("{wave} · trip {} of {} · {inputs}", trip + 1, steps.len());
        if let Some(grid) = self
            .term
            .and_then(|term| Grid::of(function, recording, step, term))
        {
            self.title = format!("{}{when}", grid.title);
            let steps = recording.run.steps.len();
            self.summary = Line::raw(format!(
                "D = A × B + C · {} · step {} of {steps}",
                model.title(side),
                step + 1
            ));
            return Ok(View::Matrix(grid));
        }

        let first = selection.function(side)[inst]
            .regs()
            .next()
            .map(|(_, first)| first.reg);
        let named = selection
            .register()
            .map(|(_, named)| named)
            .or(first)
            .ok_or("There is no register on this line.")?;
        let reg = played.sides[side].heir(named);
        let name = function.reg_name(reg);
        let width = recording
            .value(reg, step)
            .ok_or_else(|| format!("No instruction has written {name} by this point."))?
            .len();
        let probe = Probe {
            side,
            reg,
            step,
            channel: self.channel % width.max(1),
        };
        let table = Table {
            lanes: played.lanes(model, probe),
            titles: PerSide::from_fn(|side| model.title(side)),
            is_mask: played.is_mask(model, probe),
        };
        let part = match (table.is_mask, width) {
            (true, _) => ", each lane's bit".to_owned(),
            (false, 1) => String::new(),
            (false, _) => format!(", word {} of 0 to {}", probe.channel, width - 1),
        };
        self.title = format!("Lanes of {name}{part}{when}");
        self.summary = summary(
            &table,
            recording.run.steps[step].exec,
            step,
            recording.run.steps.len(),
        );
        Ok(View::Lanes(table))
    }

    fn go_to(&mut self, played: &Played, selection: &mut Selection, side: Side, step: usize) {
        let Some(ran) = played.sides[side].after.run.steps.get(step) else {
            return selection.say("The run ends here");
        };
        if selection.replay(side).applied() != selection.model().trace(side).edits.len() {
            selection.show_result();
        }
        selection.go_to(Place::line(side, Cell::Inst(ran.inst)));
        self.moment = Some((side, step));
    }

    fn played(&self, selection: &Selection) -> Option<Answer<Played>> {
        self.chosen_wave
            .clone()
            .or_else(|| selection.model().answers.get::<Played>())
    }

    fn go_to_wave(&mut self, played: &Played, selection: &mut Selection, onwards: usize) {
        if played.wave_count() == 1 {
            return selection.say("The work-group has one wave");
        }
        let wave = (played.launch.watched_wave + onwards) % played.wave_count();
        match played.watching(wave, &selection.model().runs) {
            Ok(played) => self.chosen_wave = Some(Ok(played.into())),
            Err(error) => selection.say(error.to_string()),
        }
    }

    /// From any other line, it goes on to the next matrix instruction that runs.
    fn show_next_term(&mut self, played: &Played, selection: &mut Selection) {
        let (side, now) = self.moment.unwrap_or((selection.side(), 0));
        let function = &selection.model().trace(side).function;
        let steps = &played.sides[side].after.run.steps;
        let multiplies =
            |&step: &usize| shape_of(&function[steps[step].inst], &function.subtarget).is_some();
        let Some(step) = (now..steps.len()).chain(0..now).find(multiplies) else {
            return selection.say("On this input, the wave runs no MFMA or WMMA");
        };
        self.channel = 0;
        if step == now && matches!(self.view, Some(Ok(_))) {
            self.term = Term::after(self.term);
        } else {
            self.term = self.term.or(Some(Term::A));
            self.go_to(played, selection, side, step);
        }
    }

    fn press(&mut self, key: KeyCode, played: &Played, selection: &mut Selection) {
        match key {
            KeyCode::Char('X') => return self.go_to_first_wrong(played, selection),
            KeyCode::Char('*') => return self.show_next_term(played, selection),
            KeyCode::Char(')') => return self.go_to_wave(played, selection, 1),
            KeyCode::Char('(') => {
                return self.go_to_wave(played, selection, played.wave_count() - 1);
            }
            _ => {}
        }
        let is_in_run =
            |&(side, step): &(Side, usize)| step < played.sides[side].after.run.steps.len();
        let Some((side, step)) = self.moment.filter(is_in_run) else {
            return self.go_to(played, selection, selection.side(), 0);
        };
        let recording = &played.sides[side].after;
        let mut trips = recording.executions(recording.run.steps[step].inst).iter();
        match key {
            KeyCode::Right => self.go_to(played, selection, side, step + 1),
            KeyCode::Left if step == 0 => selection.say("The run starts here"),
            KeyCode::Left => self.go_to(played, selection, side, step - 1),
            KeyCode::Char(']') => match trips.find(|&&trip| trip > step) {
                Some(&trip) => self.moment = Some((side, trip)),
                None => selection.say("This is the last time that the line runs"),
            },
            KeyCode::Char('[') => match trips.rfind(|&&trip| trip < step) {
                Some(&trip) => self.moment = Some((side, trip)),
                None => selection.say("This is the first time that the line runs"),
            },
            _ => self.channel += 1,
        }
    }

    fn go_to_first_wrong(&mut self, played: &Played, selection: &mut Selection) {
        let wrong = |side: Side| Some((side, played.sides[side].first_wrong?));
        let Some((side, (step, channel, lane))) =
            selection.side().first().into_iter().find_map(wrong)
        else {
            return selection.say(
                "On the inputs that were tried, neither side stores or returns a wrong value",
            );
        };
        selection.remember_place();
        self.go_to(played, selection, side, step);
        self.channel = channel;
        self.term = None;
        self.wanted_lane = Some(lane);
        self.scroll.follow();
    }
}

/// On a block's label, that is its first.
fn instruction_at_cursor(selection: &Selection) -> Option<(Side, InstId)> {
    match selection.line()? {
        (side, Cell::Inst(inst)) => Some((side, inst)),
        (side, Cell::Label(block)) => {
            Some((side, selection.function(side).insts_of(block).next()?))
        }
    }
}

fn summary(table: &Table, exec: u64, step: usize, steps: usize) -> Line<'static> {
    let differing = table
        .lanes
        .iter()
        .filter(|lane| Side::BOTH.iter().any(|&side| lane.differs(side)))
        .count();
    let (verdict, style) = match differing {
        0 => ("no lane differs".to_owned(), PLAIN),
        _ => (format!("✗ {} different", count(differing, "lane")), ALARM),
    };
    let digits = table.lanes.len() / 4;
    let text = format!(
        "EXEC {exec:0digits$x} ({} ●) · {verdict} · step {} of {steps}",
        exec.count_ones(),
        step + 1
    );
    Line::styled(text, style)
}

impl Pane for Lanes {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        if change == Change::Model {
            *self = Lanes::default();
        }
        self.title = "Lanes".to_owned();
        self.view = self
            .played(selection)
            .map(|answer| self.look(&*answer?, selection));
        let inner = inside(area);
        let groups = groups_in(inner.width.into());
        let rows = match &self.view {
            Some(Ok(View::Lanes(table))) => table.lanes.len().div_ceil(groups),
            Some(Ok(View::Matrix(grid))) => grid.row_count(),
            _ => 0,
        };
        let wanted = self
            .wanted_lane
            .take()
            .map(|lane| lane / groups..lane / groups + 1);
        self.scroll.fit(
            rows,
            wanted,
            usize::from(inner.height).saturating_sub(FIXED_LINES),
        );
    }

    fn draw(&self, _: &Selection, canvas: &mut Canvas) {
        let mut border = canvas.border(&self.title);
        let width = canvas.width();
        let summary = Line::styled(
            clipped(&self.summary.to_string(), width),
            self.summary.style,
        );
        let lines = match &self.view {
            None => vec![Line::styled("Running a work-group…", FAINT)],
            Some(Err(why)) => theme::paragraphs(why, width as u16),
            Some(Ok(View::Matrix(grid))) => {
                let columns = grid.columns(self.channel, width);
                let mut lines = vec![summary, grid.heading(columns.clone())];
                lines.extend(
                    self.scroll
                        .window()
                        .map(|row| grid.row(row, columns.clone())),
                );
                let mut hints = Vec::new();
                if self.scroll.window().end < grid.row_count() {
                    hints.push("PgDn for more rows");
                }
                if grid.has_pages(width) {
                    hints.push("+ for more columns");
                }
                if !hints.is_empty() {
                    border = border.title_bottom(theme::more(&hints.join(" · ")));
                }
                lines
            }
            Some(Ok(View::Lanes(table))) => {
                let groups = groups_in(width);
                let mut lines = vec![summary, table.heading(groups)];
                lines.extend(self.scroll.window().map(|row| table.row(row, groups)));
                if self.scroll.window().end * groups < table.lanes.len() {
                    border = border.title_bottom(theme::more("PgDn for more lanes"));
                }
                lines
            }
        };
        canvas.paint(border, lines);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match (input, self.played(selection)) {
            // One line at a time is for the cursor in the code.
            (Input::Move(-1 | 1) | Input::Action(_), _) => return Reply::Passed,
            (Input::Move(rows), _) => self.scroll.by(rows - rows.signum()),
            (Input::Scroll(rows), _) => self.scroll.by(rows),
            (Input::Key(key), Some(Ok(played))) => self.press(key, &played, selection),
            (Input::Key(_) | Input::Click { .. }, _) => {}
        }
        Reply::Done
    }

    fn keys(&self) -> &'static [Key] {
        &KEYS
    }

    fn request(&self) -> Option<Request> {
        Some(Request::of::<Played>())
    }
}
