//! Register pressure: its chart after any pass, what is live at the peak, what was spilled, and live ranges.

mod actions;
mod draw;
mod rows;

use super::{Canvas, Input, Pane, Reply, Spec};
use crate::mir::target::Arch;
use crate::mir::{InstId, Reg};
use crate::open::Options;
use crate::pipeline::Moment;
use crate::study::blame::Blame;
use crate::study::registers::{Focus, Registers, Subject, View};
use crate::ui::keys::{Action, Key};
use crate::ui::model::{Request, Run, RunQuestion};
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Change, Depth, Selection};
use anyhow::{Context, Result};
use ratatui::layout::Rect;
use ratatui::text::Line;
use rows::{Row, Target};
use std::sync::Arc;

pub static SPEC: Spec = Spec {
    name: "Registers",
    opener: Some(Key::new(
        "P",
        "registers",
        "Register pressure after each pass, what is live at its peak, and what was spilled",
    )),
    new: || Box::new(Pressures::default()),
};

static KEYS: [Key; 5] = [
    Key::new(
        "v",
        "view",
        "In the registers, list the live values, the spills, the passes, or the MIR with live ranges",
    ),
    Key::new(
        "→ l",
        "next pass",
        "In the registers, the next pass that changes a peak",
    ),
    Key::new("← h", "previous pass", "In the registers, the previous one"),
    Key::new(
        "f",
        "in loops",
        "In the registers, the peak inside loops, or that of the whole function",
    ),
    Key::new(
        "$",
        "other bank",
        "In the registers, the peak of another bank",
    ),
];

/// It is asked for once the blame is in.
impl RunQuestion for Registers {
    const DOING: &'static str = "counting registers…";

    fn work_out(run: &Run, _: &Options, _: &(dyn Fn(Self) + Sync)) -> Result<Self> {
        let blame = run.blame().context("the compile has not been followed")?;
        Ok(Registers::of(subject(run, Some(&blame))))
    }
}

fn subject<'a>(run: &'a Run, blame: Option<&'a Blame>) -> Subject<'a> {
    Subject {
        trace: &run.trace,
        blame,
        metadata: run.metadata(),
    }
}

#[derive(Clone, Copy, Default, PartialEq, strum::VariantArray)]
enum Tab {
    #[default]
    Live,
    Evicted,
    Passes,
    Code,
}

/// One run's study, at one focus.
struct Shown {
    run: Arc<Run>,
    /// `None` while only mirstep's own pass is known.
    blame: Option<Arc<Blame>>,
    registers: Arc<Registers>,
    view: View,
}

#[derive(Default)]
struct Pressures {
    shown: Option<Shown>,
    /// What the user has asked for since the view was made.
    wanted: Option<Focus>,
    tab: Tab,
    /// The group whose values are listed, by its place in the tab.
    open_group: Option<usize>,
    /// Its live range comes first.
    followed: Option<Reg>,
    /// The line of the MIR to go to, once its rows are made.
    sought: Option<InstId>,
    /// Where the pipeline was when it was last seen.
    seen_stop: Option<(usize, Option<Moment>)>,
    head: Vec<Line<'static>>,
    rows: Vec<Row>,
    are_rows_fresh: bool,
    cursor: usize,
    scroll: Scroll,
}

impl Pressures {
    /// Takes up a new run, or the whole compile once that has been counted.
    fn adopt(&mut self, selection: &Selection) {
        let run = &selection.model().runs[selection.side()];
        if run.trace.pass.arch != Arch::Amdgpu {
            self.shown = None;
            return;
        }
        let counted = run.answers.get::<Registers>();
        if counted.is_none() && run.blame().is_some() && self.shown.is_none() {
            return;
        }
        let whole = counted.and_then(Result::ok).zip(run.blame());
        let is_current = |shown: &Shown| {
            Arc::ptr_eq(&shown.run, run) && shown.blame.is_some() == whole.is_some()
        };
        if self.shown.as_ref().is_some_and(is_current) {
            return;
        }
        let (registers, blame) = match whole {
            Some((registers, blame)) => (registers, Some(blame)),
            None => (Arc::new(Registers::of(subject(run, None))), None),
        };
        let stage = match (&blame, selection.stop_on_show()) {
            (Some(_), Some(stop)) => stop.stage,
            _ => registers.usual_stage,
        };
        let focus = Focus {
            stage,
            ..registers.focus_on(registers.usual_stage)
        };
        let view = View::of(subject(run, blame.as_deref()), focus);
        *self = Pressures {
            shown: Some(Shown {
                run: run.clone(),
                blame,
                registers,
                view,
            }),
            tab: self.tab,
            ..Pressures::default()
        };
    }

    /// In the pipeline it shows the pass, and marks the line, that the pipeline is at.
    fn follow_pipeline(&mut self, selection: &Selection) {
        let Some(shown) = self.shown.as_ref().filter(|shown| shown.blame.is_some()) else {
            return;
        };
        let stop = selection.stop_on_show();
        let now = stop.map(|stop| (stop.stage, stop.line));
        if std::mem::replace(&mut self.seen_stop, now) != now
            && let Some((stage, line)) = now
        {
            self.wanted = Some(Focus {
                stage,
                ..self.wanted.unwrap_or(shown.view.focus)
            });
            self.sought = line
                .filter(|line| line.stage == stage)
                .map(|line| line.inst);
        }
    }

    fn refresh(&mut self) {
        let Some(shown) = &mut self.shown else { return };
        if let Some(focus) = self.wanted.take()
            && focus != shown.view.focus
        {
            shown.view = View::of(subject(&shown.run, shown.blame.as_deref()), focus);
            self.are_rows_fresh = false;
            if self.tab != Tab::Evicted {
                self.open_group = None;
                self.cursor = 0;
            }
        }
        if !std::mem::replace(&mut self.are_rows_fresh, true) {
            self.rows = rows::of(shown, self.tab, self.open_group);
            self.sought = self
                .sought
                .or(shown.view.peak.as_ref().map(|peak| peak.inst));
            let stage = shown.view.focus.stage;
            let is_here = |row: &Row| matches!(row.target, Target::Stage(own) if own == stage);
            let first = self
                .rows
                .iter()
                .position(|row| !matches!(row.target, Target::Nothing));
            let kept = self.cursor.max(first.unwrap_or(0));
            self.cursor = self.rows.iter().position(is_here).unwrap_or(kept);
        }
        if let Some(inst) = self.sought.take()
            && let Some(row) = self
                .rows
                .iter()
                .position(|row| matches!(row.target, Target::Line(_, own) if own == inst))
        {
            self.cursor = row;
            self.scroll = Scroll::from_row(row.saturating_sub(self.scroll.window().len() / 2));
        }
        self.cursor = self.cursor.min(self.rows.len().saturating_sub(1));
    }
}

impl Pane for Pressures {
    fn update(&mut self, selection: &Selection, _: Change, area: Rect) {
        self.adopt(selection);
        self.follow_pipeline(selection);
        self.refresh();
        self.head = self.make_head(selection, super::inside(area));
        let height = usize::from(super::inside(area).height).saturating_sub(self.head.len());
        let wanted = self.cursor.saturating_sub(2.min(height / 3))..self.cursor + 1;
        self.scroll.fit(self.rows.len(), Some(wanted), height);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        self.draw_all(selection, canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Key(key) => self.press(key, selection),
            Input::Move(distance) => {
                self.cursor = self.cursor.saturating_add_signed(distance);
                self.scroll.follow();
            }
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                if let Some(row) = line
                    .checked_sub(self.head.len())
                    .and_then(|line| self.scroll.row_at(line))
                {
                    self.cursor = row;
                    return self.open(selection);
                }
            }
            Input::Action(Action::Open) => return self.open(selection),
            Input::Action(Action::Why | Action::Blame) => return self.go_to_decision(selection),
            Input::Action(_) => return Reply::Passed,
        }
        Reply::Done
    }

    fn keys(&self) -> &'static [Key] {
        &KEYS
    }

    fn requests(&self, selection: &Selection) -> Vec<Request> {
        let side = selection.side();
        let run = &selection.model().runs[side];
        match run.blame() {
            _ if run.trace.pass.arch != Arch::Amdgpu => Vec::new(),
            Some(_) => vec![Request::about::<Registers>(side)],
            None => vec![Request::about::<Blame>(side)],
        }
    }

    fn enter_hint(&self) -> Option<&'static str> {
        match self.rows.get(self.cursor)?.target {
            Target::Nothing => None,
            Target::Group(..) => Some("its values"),
            Target::Value(_) => Some("definition"),
            Target::Stage(_) => Some("this pass"),
            Target::Line(..) => Some("go there"),
        }
    }

    fn suits(&self, _: Depth) -> bool {
        true
    }
}
