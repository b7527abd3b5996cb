//! The register under the cursor, lane by lane, as the input and both sides compute it.

mod played;
mod table;

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::values::stop_words;
use crate::analysis::{PerSide, Side, count};
use crate::exec::End;
use crate::mir::InstId;
use crate::ui::keys::Key;
use crate::ui::model::Request;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Cell, Change, Place, Selection};
use crate::ui::theme::{self, ALARM, FAINT, PLAIN, clipped};
use crossterm::event::KeyCode;
use played::{Played, Probe};
use ratatui::layout::Rect;
use ratatui::text::Line;
use table::{Table, groups_in};

pub static SPEC: Spec = Spec {
    name: "Lanes",
    opener: Some(Key::new(
        "E",
        "lanes",
        "Execute one wave, and show the register under the cursor in each lane",
    )),
    new: || Box::new(Lanes::default()),
};

static KEYS: [Key; 6] = [
    Key::new("→", "run on", "Execute the next instruction"),
    Key::new("←", "run back", "Back to the instruction that ran before"),
    Key::new("]", "next trip", "The next time that this line runs"),
    Key::new("[", "previous trip", "The previous time that this line ran"),
    Key::new("X", "wrong value", "Go to the first wrong value"),
    Key::new("+", "word", "The next 32 bits of a wide register"),
];

/// The summary and the table's heading.
const FIXED_LINES: usize = 2;

#[derive(Default)]
struct Lanes {
    /// The step of the run that is on show, and whose run that is.
    moment: Option<(Side, usize)>,
    channel: usize,
    title: String,
    summary: Line<'static>,
    /// `Err` says why there is nothing to show.
    table: Option<Result<Table, String>>,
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

    fn look(&mut self, played: &Played, selection: &Selection) -> Result<Table, String> {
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
        self.title = format!(
            "Lanes of {name}{part} · trip {} of {} · seed {}",
            trip + 1,
            steps.len(),
            played.seed
        );
        self.summary = summary(
            &table,
            recording.run.steps[step].exec,
            step,
            recording.run.steps.len(),
        );
        Ok(table)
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

    fn press(&mut self, key: KeyCode, played: &Played, selection: &mut Selection) {
        if key == KeyCode::Char('X') {
            return self.go_to_first_wrong(played, selection);
        }
        let Some((side, step)) = self.moment else {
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
        self.table = selection
            .model()
            .answers
            .get::<Played>()
            .map(|answer| self.look(&*answer?, selection));
        let inner = inside(area);
        let groups = groups_in(inner.width.into());
        let lanes = self
            .table
            .iter()
            .flatten()
            .map(|table| table.lanes.len())
            .sum::<usize>();
        let wanted = self
            .wanted_lane
            .take()
            .map(|lane| lane / groups..lane / groups + 1);
        self.scroll.fit(
            lanes.div_ceil(groups),
            wanted,
            usize::from(inner.height).saturating_sub(FIXED_LINES),
        );
    }

    fn draw(&self, _: &Selection, canvas: &mut Canvas) {
        let mut border = canvas.border(&self.title);
        let width = canvas.width();
        let lines = match &self.table {
            None => vec![Line::styled("Running a wave…", FAINT)],
            Some(Err(why)) => theme::paragraphs(why, width as u16),
            Some(Ok(table)) => {
                let groups = groups_in(width);
                let summary = Line::styled(
                    clipped(&self.summary.to_string(), width),
                    self.summary.style,
                );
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
        match (input, selection.model().answers.get::<Played>()) {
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
