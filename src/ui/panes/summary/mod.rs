//! The summary: what the final loops cost, why, and what helps. It fills in as the compiles end.

mod sections;

use super::{Canvas, Input, Pane, Reply, Spec, assembly, inside};
use crate::analysis::Side;
use crate::study::blame::Blame;
use crate::study::change::Change as Alteration;
use crate::ui::keys::Action;
use crate::ui::model::{Advised, FinalCheck, Request};
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Change, Depth, Errand, Place, Selection, Way};
use crate::ui::theme::{self, ACCENT, SELECTED};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use std::ops::Range;

pub static SPEC: Spec = Spec {
    name: "Summary",
    opener: None,
    new: || Box::new(Summary::default()),
};

/// The widest that its prose is set.
const READING_WIDTH: u16 = 130;
/// For the pointer.
const MARGIN: u16 = 2;
/// More at once would only make each take longer, and the first matter most.
const MOST_AT_ONCE: usize = 2;

/// Where Enter leads.
#[derive(Clone)]
enum Target {
    /// The chief cost, which is not known yet.
    Awaited,
    /// An instruction of the assembly.
    Cause(usize),
    Finding(Place),
    Beside(Vec<Alteration>),
    Pipeline(Side),
    Loops,
    Function(usize),
}

impl Target {
    fn is(&self, other: &Target) -> bool {
        match (self, other) {
            (Target::Cause(ours), Target::Cause(theirs))
            | (Target::Function(ours), Target::Function(theirs)) => ours == theirs,
            (Target::Finding(ours), Target::Finding(theirs)) => ours == theirs,
            (Target::Beside(ours), Target::Beside(theirs)) => {
                ours.len() == theirs.len()
                    && ours
                        .iter()
                        .zip(theirs)
                        .all(|(ours, theirs)| ours.is_same(theirs))
            }
            (Target::Pipeline(ours), Target::Pipeline(theirs)) => ours == theirs,
            (Target::Loops, Target::Loops) => true,
            _ => false,
        }
    }

    fn hint(&self) -> &'static str {
        match self {
            Target::Awaited | Target::Cause(_) | Target::Finding(_) => "cause",
            Target::Beside(_) => "set beside",
            Target::Pipeline(_) => "pipeline",
            Target::Loops => "loops",
            Target::Function(_) => "open",
        }
    }
}

struct Entry {
    lines: Vec<Line<'static>>,
    /// Shown only while it is selected.
    details: Vec<Line<'static>>,
    target: Option<Target>,
}

#[derive(Default)]
struct Summary {
    entries: Vec<Entry>,
    /// `None` if nothing leads anywhere.
    selected: Option<usize>,
    /// Until then the first entry is selected, whichever that becomes.
    has_moved: bool,
    /// The side, the width and the model's news that the entries were made for.
    made_for: (Side, u16, u64),
    scroll: Scroll,
}

/// In the order in which they are wanted.
pub fn all_requests(selection: &Selection) -> Vec<Request> {
    let model = selection.model();
    let side = selection.side();
    let mut requests = vec![Request::about::<Blame>(side)];
    if model.runs[side]
        .blame()
        .is_some_and(|blame| blame.compiler.is_some())
    {
        if model.is_advised(side) {
            requests.push(Request::about::<Advised>(side));
        }
        if !model.are_sides_alike() {
            requests.push(Request::about::<Blame>(side.other()));
        }
        requests.push(Request::about::<FinalCheck>(side));
    }
    requests
}

impl Summary {
    fn target(&self) -> Option<&Target> {
        self.entries[self.selected?].target.as_ref()
    }

    fn fill(&mut self, selection: &Selection, width: u16) {
        let chosen = self.target().cloned();
        let rank = self.entries[..self.selected.unwrap_or(0)].iter();
        let rank = rank.filter(|entry| entry.target.is_some()).count();
        self.entries = sections::entries(selection, width);
        let targets = self.entries.iter().enumerate();
        let targets: Vec<_> = targets
            .filter_map(|(place, entry)| Some((place, entry.target.as_ref()?)))
            .collect();
        let same = targets
            .iter()
            .find(|(_, target)| chosen.as_ref().is_some_and(|chosen| chosen.is(target)));
        let kept = if self.has_moved {
            same.or(targets.get(rank))
        } else {
            None
        };
        self.selected = kept.or(targets.first()).map(|&(place, _)| place);
    }

    fn height_of(&self, place: usize) -> usize {
        let entry = &self.entries[place];
        entry.lines.len()
            + if self.selected == Some(place) {
                entry.details.len()
            } else {
                0
            }
    }

    fn rows_of(&self, place: usize) -> Range<usize> {
        let start = (0..place).map(|earlier| self.height_of(earlier)).sum();
        start..start + self.height_of(place)
    }

    /// Past the last entry that leads anywhere, the text scrolls.
    fn move_by(&mut self, distance: isize) {
        let way = if distance < 0 {
            Way::Backwards
        } else {
            Way::Forwards
        };
        let mut places = way.beyond(self.selected.unwrap_or(0), self.entries.len());
        match places.find(|&place| self.entries[place].target.is_some()) {
            Some(place) if distance.abs() == 1 => {
                self.selected = Some(place);
                self.has_moved = true;
                self.scroll.follow();
            }
            _ => self.scroll.by(distance),
        }
    }

    fn open(&self, selection: &mut Selection) {
        match self.target().cloned() {
            None => {}
            Some(Target::Awaited) => selection.say("The compiler is still at work"),
            Some(Target::Cause(place)) => selection.go_to_cause(selection.side(), place),
            Some(Target::Finding(place)) => selection.jump(place),
            Some(Target::Beside(changes)) => selection.errand = Some(Errand::Beside(changes)),
            Some(Target::Pipeline(side)) => {
                selection.choose_side(side);
                selection.go_to_depth(Depth::Pipeline);
            }
            Some(Target::Loops) => selection.errand = Some(Errand::Open(&assembly::LOOPS_SPEC)),
            Some(Target::Function(place)) => selection.errand = Some(Errand::Function(place)),
        }
    }

    fn point(&self, selection: &mut Selection) {
        if let Some(&Target::Cause(place)) = self.target() {
            selection.point_at_final_line(selection.side(), place);
        }
    }
}

impl Pane for Summary {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let inner = inside(area);
        let width = inner.width.saturating_sub(MARGIN).min(READING_WIDTH);
        let wanted = (selection.side(), width, selection.model().news());
        if change == Change::Model || self.made_for != wanted {
            self.has_moved &= self.made_for.0 == selection.side();
            self.made_for = wanted;
            self.fill(selection, width);
        }
        let length = (0..self.entries.len())
            .map(|place| self.height_of(place))
            .sum();
        let selected = self.selected.map(|place| self.rows_of(place));
        // The line above is often a heading.
        let wanted = selected.map(|rows| rows.start.saturating_sub(1)..rows.end);
        self.scroll.fit(length, wanted, inner.height.into());
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let mut lines = Vec::new();
        for (place, entry) in self.entries.iter().enumerate() {
            let all = entry.lines.iter().chain(&entry.details);
            for (row, line) in all.take(self.height_of(place)).enumerate() {
                let mut line = line.clone();
                let mut pointer = "  ";
                if row == 0 && self.selected == Some(place) {
                    line = Line::from(Span::styled(line.to_string(), SELECTED));
                    pointer = "▸ ";
                } else if row == 0 && entry.target.is_some() {
                    pointer = "› ";
                }
                line.spans.insert(0, Span::styled(pointer, ACCENT));
                lines.push(line);
            }
        }
        let mut border = canvas.border(&format!(
            "Summary · {}",
            selection.model().title(selection.side())
        ));
        if !selection.model().are_sides_alike() {
            let other = selection.model().title(selection.side().other());
            border = border.title_bottom(theme::hints([(
                "Tab",
                &*theme::clipped(&other, canvas.width() / 2),
            )]));
        }
        if self.scroll.window().end < lines.len() {
            border = border.title_bottom(theme::more_by("PgDn", "more ↓"));
        }
        canvas.paint(border, lines[self.scroll.window()].to_vec());
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(rows) => self.move_by(rows),
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                let row = self.scroll.row_at(line);
                let holds_it =
                    |&place: &usize| row.is_some_and(|row| self.rows_of(place).contains(&row));
                if let Some(place) = (0..self.entries.len()).find(holds_it)
                    && self.entries[place].target.is_some()
                {
                    self.selected = Some(place);
                    self.has_moved = true;
                    self.open(selection);
                }
            }
            Input::Action(Action::Open | Action::Why) => self.open(selection),
            Input::Key(_) | Input::Action(_) => return Reply::Passed,
        }
        self.point(selection);
        Reply::Done
    }

    fn requests(&self, selection: &Selection) -> Vec<Request> {
        let mut requests = all_requests(selection);
        requests.retain(|request| !request.slot(selection.model()).is_filled());
        requests.truncate(MOST_AT_ONCE);
        requests
    }

    fn enter_hint(&self) -> Option<&'static str> {
        self.target().map(Target::hint)
    }

    fn text(&self) -> Option<String> {
        let lines = self.entries.iter().flat_map(|entry| &entry.lines);
        Some(lines.map(|line| format!("{line}\n")).collect())
    }

    fn suits(&self, depth: Depth) -> bool {
        depth == Depth::Summary
    }
}
