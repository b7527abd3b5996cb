//! The kernel's own source, with each line's cost in the margin. It follows the selection, and moves it.

mod ledger;

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::{Side, SourceLine};
use crate::open::SourceFile;
use crate::study::blame::Blame;
use crate::ui::keys::{Action, Key};
use crate::ui::model::{Request, Run};
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Cell, Change, Depth, Place, Selection, Stop, Way};
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG, clipped};
use crossterm::event::KeyCode;
use ledger::{Account, Ledger};
use ratatui::layout::{Rect, Size};
use ratatui::text::{Line, Span};
use std::sync::Arc;

pub static SPEC: Spec = Spec {
    name: "Source",
    opener: Some(Key::new(
        "O",
        "source",
        "The kernel's own source, with what each line costs",
    )),
    new: || Box::new(Source::default()),
};

static KEYS: [Key; 4] = [
    Key::new(
        "y",
        "next costly",
        "In the source, the next line with a cost",
    ),
    Key::new(
        "<",
        "caller",
        "In the source, out to the call that this line was inlined at",
    ),
    Key::new(">", "callee", "In the source, back in to the inlined line"),
    Key::new(
        "Y",
        "previous costly",
        "In the source, the previous line with a cost",
    ),
];

const MOST_CALLERS: usize = 4;
/// A narrower pane has no column for cycles.
const WIDE: u16 = 100;
const COLUMNS_PER_SCROLL: usize = 8;

#[derive(Default)]
struct Source {
    side: Side,
    /// Whether the ledger is of the final code.
    is_final: bool,
    ledger: Ledger,
    /// The selection's line and its callers.
    frames: Vec<SourceLine>,
    /// `None` if the function has no debug locations.
    here: Option<SourceLine>,
    file: Option<Arc<SourceFile>>,
    /// The numbers of the lines on show: all of the file's, or without the file those that have code.
    numbers: Vec<usize>,
    scroll: Scroll,
    /// Inside the border.
    size: Size,
    first_column: usize,
}

impl Source {
    fn go_to(&mut self, run: &Run, place: SourceLine) {
        let is_other_file = self
            .here
            .as_ref()
            .is_none_or(|here| here.file != place.file);
        if is_other_file {
            let lines = self
                .ledger
                .files
                .get(&place.file)
                .into_iter()
                .flat_map(|lines| lines.keys());
            self.numbers = lines.copied().collect();
            // A file that is too short for its lines is some other file.
            let last = self
                .numbers
                .last()
                .map_or(place.line, |&last| last.max(place.line));
            self.file = run
                .source_files
                .file_of(&place)
                .filter(|file| file.lines.len() >= last);
            if let Some(file) = &self.file {
                self.numbers = (1..=file.lines.len()).collect();
            }
        }
        self.here = Some(place);
        let row = self.row();
        if is_other_file || !self.scroll.window().contains(&row) {
            self.scroll = Scroll::from_row(row.saturating_sub(usize::from(self.size.height) / 2));
        }
        self.scroll.follow();
    }

    fn row(&self) -> usize {
        let line = self.here.as_ref().map_or(0, |here| here.line);
        self.numbers.partition_point(|&number| number < line)
    }

    fn account(&self) -> Option<&Account> {
        self.ledger.account(self.here.as_ref()?)
    }

    /// The innermost line whose file is here, unless the line on show is one of them already.
    fn follow(&mut self, selection: &Selection, run: &Run) {
        let frames = selection.source_frames();
        let is_on_show = self.here.as_ref().is_some_and(|here| frames.contains(here));
        let readable = frames
            .iter()
            .find(|frame| run.source_files.file_of(frame).is_some());
        let busiest = || {
            let (file, line, _) = self
                .ledger
                .lines()
                .max_by_key(|(_, _, own)| (own.costs.len(), own.instructions))?;
            Some(run.metadata().line_in(file, line))
        };
        let mut place = readable.or(frames.first()).cloned();
        if self.here.is_none() {
            place = place.or_else(busiest);
        }
        if let Some(place) = place
            && !is_on_show
        {
            self.go_to(run, place);
        }
        self.frames = frames;
    }

    /// The calls that the line on show was inlined at, the nearest first.
    fn callers(&self) -> &[SourceLine] {
        let own = self
            .frames
            .iter()
            .position(|frame| Some(frame) == self.here.as_ref());
        own.map_or(&[], |own| &self.frames[own + 1..])
    }

    /// Moves the selection to the first instruction of the line on show. False if it has none there.
    fn lead(&mut self, selection: &mut Selection) -> bool {
        let side = self.side;
        let run = selection.model().runs[side].clone();
        let (Some(here), Some(account)) = (&self.here, self.account()) else {
            return false;
        };
        match selection.depth() {
            Depth::Summary => {
                let Some(place) = account.costly else {
                    return false;
                };
                selection.point_at_final_line(side, place);
            }
            Depth::Pipeline => {
                let Some(stop) = selection.stop() else {
                    return false;
                };
                let Some(line) = run.first_of_line(&stop.blame, stop.stage, here) else {
                    return false;
                };
                selection.go_to_stop(Stop::on(&stop.blame, line));
            }
            Depth::Decisions => {
                let is_its = |cell: Option<Cell>| {
                    cell.and_then(Cell::inst)
                        .is_some_and(|inst| account.insts.binary_search(&inst).is_ok())
                };
                let Some(row) = selection
                    .listing()
                    .rows
                    .iter()
                    .position(|row| is_its(row[side]))
                else {
                    return false;
                };
                selection.move_to_row(row);
            }
        }
        self.frames = selection.source_frames();
        true
    }

    fn go_to_row(&mut self, row: usize, selection: &mut Selection) {
        let number = self.numbers.get(row).or(self.numbers.last());
        if let (Some(here), Some(&number)) = (&mut self.here, number) {
            here.line = number;
            self.scroll.follow();
            self.lead(selection);
        }
    }

    fn go_to_costly(&mut self, way: Way, selection: &mut Selection) {
        let run = selection.model().runs[self.side].clone();
        let costly = self
            .ledger
            .lines()
            .filter(|(_, _, account)| !account.costs.is_empty());
        let places: Vec<_> = costly.map(|(file, line, _)| (file, line)).collect();
        let here = self
            .here
            .as_ref()
            .map_or(("", 0), |here| (here.file.as_str(), here.line));
        let found = match way {
            Way::Forwards => places
                .iter()
                .find(|&&place| place > here)
                .or(places.first()),
            Way::Backwards => places
                .iter()
                .rfind(|&&place| place < here)
                .or(places.last()),
        };
        let Some(&(file, line)) = found else {
            return selection.say("No line has a move, a spill or a waterfall in a loop");
        };
        self.go_to(&run, run.metadata().line_in(file, line));
        self.lead(selection);
    }

    fn go_along_calls(&mut self, way: Way, selection: &mut Selection) {
        let own = self
            .frames
            .iter()
            .position(|frame| Some(frame) == self.here.as_ref());
        match own.and_then(|own| way.beyond(own, self.frames.len()).next()) {
            Some(next) => self.go_to(
                &selection.model().runs[self.side],
                self.frames[next].clone(),
            ),
            None if way == Way::Forwards => selection.say("This line was not inlined"),
            None => selection.say("Nothing of the selected instruction was inlined here"),
        }
    }

    fn open(&mut self, selection: &mut Selection) -> Reply {
        let first = self.account().and_then(|account| account.insts.first());
        match (self.account().and_then(|account| account.costly), first) {
            (Some(place), _) => selection.go_to_cause(self.side, place),
            (None, Some(&inst)) => selection.jump(Place::line(self.side, Cell::Inst(inst))),
            (None, None) => {
                selection.say("No instruction comes from this line");
                return Reply::Done;
            }
        }
        Reply::Jumped
    }

    /// The width of the costs in the margin.
    fn costs_width(&self, width: usize) -> usize {
        let file = self
            .here
            .as_ref()
            .and_then(|here| self.ledger.files.get(&here.file));
        let accounts = file.into_iter().flat_map(|lines| lines.values());
        let longest = accounts.map(|account| account.cost_in_brief().len()).max();
        longest.unwrap_or(0).min(width / 3)
    }

    fn margin(
        &self,
        costs: &str,
        costs_width: usize,
        instructions: &str,
        cycles: &str,
    ) -> [Span<'static>; 2] {
        let mut figures = format!("{instructions:>6}");
        if self.ledger.has_cycles && self.size.width >= WIDE {
            figures += &format!("{cycles:>7}");
        }
        [
            Span::styled(
                format!("{:costs_width$}", clipped(costs, costs_width)),
                ALARM,
            ),
            Span::raw(figures),
        ]
    }

    fn line(
        &self,
        here: &SourceLine,
        number: usize,
        costs_width: usize,
        has_focus: bool,
    ) -> Line<'static> {
        let account = self
            .ledger
            .files
            .get(&here.file)
            .and_then(|lines| lines.get(&number));
        let figure = |figure: Option<u32>| {
            figure
                .filter(|&own| own > 0)
                .map(|own| own.to_string())
                .unwrap_or_default()
        };
        let mut line = Line::from_iter(self.margin(
            &account.map(Account::cost_in_brief).unwrap_or_default(),
            costs_width,
            &figure(account.map(|own| own.instructions)),
            &figure(account.map(|own| own.cycles)),
        ));
        let is_frame = self
            .frames
            .iter()
            .any(|frame| frame.file == here.file && frame.line == number);
        let (mark, style) = match account {
            _ if number == here.line && has_focus => ('▸', SELECTED),
            _ if number == here.line => ('▸', STRONG),
            _ if is_frame => ('◆', STRONG),
            Some(_) => (' ', PLAIN),
            None => (' ', FAINT),
        };
        let text = self
            .file
            .as_ref()
            .map_or("", |file| &file.lines[number - 1]);
        let text: String = text.chars().skip(self.first_column).collect();
        line.push_span(Span::styled(format!(" │{number:>4}"), FAINT));
        line.push_span(Span::styled(mark.to_string(), ACCENT));
        line.push_span(Span::styled(format!(" {text}"), style));
        line
    }

    /// Under the file.
    fn notes(&self, run: &Run) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(account) = self.account().filter(|account| account.costs.len() > 1) {
            notes.push(format!(
                "This line: {}",
                account.costs_in_words().join(", ")
            ));
        }
        let callers = self.callers().iter().take(MOST_CALLERS);
        notes.extend(
            callers.map(|caller| format!("called at {}", run.source_files.describe(caller))),
        );
        notes
    }

    fn height_for_file(&self, run: &Run, area: Rect) -> usize {
        let height = usize::from(inside(area).height).saturating_sub(1);
        height - self.notes(run).len().min(height / 2)
    }
}

impl Pane for Source {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let run = &selection.model().runs[selection.side()];
        let blame = run.blame();
        let is_stale = change == Change::Model
            || self.side != selection.side()
            || self.is_final != blame.is_some();
        if is_stale {
            *self = Source {
                side: selection.side(),
                is_final: blame.is_some(),
                ledger: Ledger::of(run, blame.as_deref()),
                ..Source::default()
            };
        }
        self.size = inside(area).as_size();
        if is_stale || change >= Change::Cursor {
            self.follow(selection, run);
        }
        let row = self.row();
        let height = self.height_for_file(run, area);
        self.scroll
            .fit(self.numbers.len(), Some(row..row + 1), height);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let run = &selection.model().runs[self.side];
        let width = canvas.width();
        let Some(here) = &self.here else {
            let text = "This function has no debug locations, so its source lines are not known. clang writes them with \
                        -gline-tables-only.";
            return canvas.paint(
                canvas.border("Source"),
                theme::paragraphs(text, width as u16),
            );
        };
        let costs_width = self.costs_width(width);
        let stage = if run.is_unreproduced() {
            "of a compile that does not reproduce the build"
        } else if self.is_final {
            "of the final code"
        } else {
            "after the pass"
        };
        let mut heading: String = self
            .margin("", costs_width, "instrs", "cycles")
            .map(|span| span.content)
            .concat();
        heading += &format!(" │ in loops {stage}");
        if !self.ledger.unplaced.costs.is_empty() {
            heading += &format!(
                "; on no line: {}",
                self.ledger.unplaced.costs_in_words().join(", ")
            );
        }
        let mut lines = vec![Line::styled(heading, FAINT)];
        let numbers = self.numbers[self.scroll.window()].iter();
        lines.extend(numbers.map(|&number| self.line(here, number, costs_width, canvas.has_focus)));
        lines.resize(1 + self.height_for_file(run, canvas.area), Line::default());
        lines.extend(
            self.notes(run)
                .iter()
                .map(|note| Line::styled(clipped(note, width), STRONG)),
        );

        let title = format!("{} · {}", here.file, selection.model().title(self.side));
        let whereabouts = match &self.file {
            Some(file) => file.path.display().to_string(),
            None => "the file was not found, so only its lines' numbers are shown".to_owned(),
        };
        let foot = Span::styled(
            format!(" {} ", clipped(&whereabouts, width.saturating_sub(2))),
            FAINT,
        );
        canvas.paint(canvas.border(&title).title_bottom(foot), lines);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(rows) => self.go_to_row(self.row().saturating_add_signed(rows), selection),
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                if let Some(row) = line
                    .checked_sub(1)
                    .and_then(|line| self.scroll.row_at(line))
                {
                    self.go_to_row(row, selection);
                }
            }
            Input::Key(KeyCode::Char('y')) => self.go_to_costly(Way::Forwards, selection),
            Input::Key(KeyCode::Char('Y')) => self.go_to_costly(Way::Backwards, selection),
            Input::Key(KeyCode::Char('<')) => self.go_along_calls(Way::Forwards, selection),
            Input::Key(_) => self.go_along_calls(Way::Backwards, selection),
            Input::Action(Action::Open) => return self.open(selection),
            Input::Action(Action::ScrollRight) => self.first_column += COLUMNS_PER_SCROLL,
            Input::Action(Action::ScrollLeft) => {
                self.first_column = self.first_column.saturating_sub(COLUMNS_PER_SCROLL);
            }
            Input::Action(_) => return Reply::Passed,
        }
        Reply::Done
    }

    fn keys(&self) -> &'static [Key] {
        &KEYS
    }

    fn requests(&self, selection: &Selection) -> Vec<Request> {
        let side = selection.side();
        if !selection.model().runs[side].has_final_code() {
            return Vec::new();
        }
        vec![Request::about::<Blame>(side)]
    }

    fn enter_hint(&self) -> Option<&'static str> {
        Some(if self.account()?.costly.is_some() {
            "cause"
        } else {
            "its MIR"
        })
    }

    fn suits(&self, _: Depth) -> bool {
        true
    }
}
