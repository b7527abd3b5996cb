//! One side's assembly as rows, with a cursor in them.

use crate::analysis::glossary::hue_of_register;
use crate::mir::target::Arch;
use crate::passes::Trace;
use crate::pipeline::assembly::Instruction;
use crate::render::figures;
use crate::study::blame::Blame;
use crate::ui::scroll::Scroll;
use crate::ui::selection::Way;
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG, clipped};
use ratatui::text::{Line, Span};
use std::ops::Range;
use std::sync::Arc;

/// Shorter runs of like moves read better as they are.
const SHORTEST_FOLD: usize = 3;
/// For the loop's mark, the cost's mark, and a space.
const MARGIN: usize = 3;
const CYCLES_WIDTH: usize = 4;
/// Notes line up in this column, unless an instruction reaches past it.
const NOTE_COLUMN: usize = 44;

#[derive(Clone)]
enum Row {
    /// Of the block that starts at this place.
    Label(usize),
    /// One instruction, or a run of like moves.
    Code(Range<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Form {
    pub is_only_loops: bool,
    pub folds: bool,
}

pub struct Column {
    pub blame: Arc<Blame>,
    pub form: Form,
    rows: Vec<Row>,
    /// A place in the assembly.
    pub cursor: usize,
    pub scroll: Scroll,
    pub has_cycles: bool,
    /// How many columns its loops take with nothing cut, but without notes.
    pub width: usize,
}

fn is_like(first: &Instruction, next: &Instruction) -> bool {
    let is_move = first.cost.is_some() || first.mnemonic().contains("mov");
    is_move
        && next.label.is_none()
        && first.mnemonic() == next.mnemonic()
        && first.cost == next.cost
}

impl Column {
    pub fn new(blame: Arc<Blame>, form: Form, cursor: usize) -> Column {
        let instructions = &blame.assembly.instructions;
        let mut rows = Vec::new();
        let mut start = 0;
        for run in instructions.chunk_by(is_like) {
            let places = start..start + run.len();
            start = places.end;
            if form.is_only_loops && run[0].depth == 0 {
                continue;
            }
            if run[0].label.is_some() {
                rows.push(Row::Label(places.start));
            }
            if form.folds && run.len() >= SHORTEST_FOLD {
                rows.push(Row::Code(places));
            } else {
                rows.extend(places.map(|place| Row::Code(place..place + 1)));
            }
        }
        let has_cycles = instructions
            .iter()
            .any(|inst| inst.exposed_cycles.is_some());
        let has_loops = blame.assembly.measures.loop_instructions > 0;
        let measured = instructions
            .iter()
            .filter(|inst| inst.depth > 0 || !has_loops);
        let longest = measured.map(|inst| inst.text.len()).max().unwrap_or(0);
        let mut column = Column {
            width: MARGIN + longest + if has_cycles { CYCLES_WIDTH } else { 0 },
            blame,
            form,
            rows,
            cursor,
            scroll: Scroll::default(),
            has_cycles,
        };
        column.go_to(cursor);
        column
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn places_in(&self, row: usize) -> Option<Range<usize>> {
        match self.rows.get(row)? {
            Row::Code(places) => Some(places.clone()),
            Row::Label(_) => None,
        }
    }

    /// The row of the cursor's instruction, or else of the next that is shown.
    fn cursor_row(&self) -> usize {
        let is_before = |row: &Row| match row {
            Row::Label(place) => *place <= self.cursor,
            Row::Code(places) => places.end <= self.cursor,
        };
        self.rows
            .partition_point(is_before)
            .min(self.rows.len().saturating_sub(1))
    }

    /// With a few lines above it, if it is not on the screen.
    pub fn go_to(&mut self, place: usize) {
        self.cursor = place;
        let row = self.cursor_row();
        if !self.scroll.window().contains(&row) {
            self.scroll = Scroll::from_row(row.saturating_sub(2));
        }
        self.scroll.follow();
    }

    pub fn move_by(&mut self, distance: isize) {
        let way = if distance < 0 {
            Way::Backwards
        } else {
            Way::Forwards
        };
        let rows = way.beyond(self.cursor_row(), self.rows.len());
        match rows
            .filter_map(|row| self.places_in(row))
            .take(distance.unsigned_abs())
            .last()
        {
            Some(places) => {
                self.cursor = places.start;
                self.scroll.follow();
            }
            None => self.scroll.by(distance),
        }
    }

    /// False if no line is there.
    pub fn click(&mut self, line: usize) -> bool {
        let places = self.scroll.row_at(line).and_then(|row| self.places_in(row));
        self.cursor = places.as_ref().map_or(self.cursor, |places| places.start);
        places.is_some()
    }

    /// It goes round at the end. False if there is no such line.
    pub fn go_to_costly(&mut self, way: Way) -> bool {
        let instructions = &self.blame.assembly.instructions;
        let rows = way.round(self.cursor_row(), self.rows.len());
        let mut starts = rows.filter_map(|row| Some(self.places_in(row)?.start));
        let found = starts.find(|&place| instructions[place].cost_in_loop().is_some());
        if let Some(place) = found {
            self.go_to(place);
        }
        found.is_some()
    }

    pub fn fit(&mut self, height: usize) {
        let row = self.cursor_row();
        self.scroll.fit(self.rows.len(), Some(row..row + 1), height);
    }

    pub fn lines(&self, trace: &Trace, width: usize, is_active: bool) -> Vec<Line<'static>> {
        let cursor = self.cursor_row();
        let line = |row: usize| match &self.rows[row] {
            Row::Label(place) => self.label(*place, width),
            Row::Code(places) => {
                self.code(places.clone(), trace, width, is_active && row == cursor)
            }
        };
        self.scroll.window().map(line).collect()
    }

    /// A loop's first block has the loop's figures.
    fn label(&self, place: usize, width: usize) -> Line<'static> {
        let assembly = &self.blame.assembly;
        let inst = &assembly.instructions[place];
        let label = inst.label.clone().unwrap_or_default();
        let found = inst.in_loop.map(|index| &assembly.figures.loops[index]);
        let Some(found) = found.filter(|found| found.label == label) else {
            let mark = if inst.depth > 0 { '┊' } else { ' ' };
            return Line::styled(format!("{mark}{label}:"), FAINT);
        };
        let mut text = format!("↻{label}: ");
        if let Some(estimate) = &found.estimate {
            text += &format!(
                "about {} cycles for a wave alone, ",
                figures::thousands(estimate.cycles)
            );
        }
        Line::styled(
            clipped(&(text + &figures::loop_counts(found)), width),
            ACCENT,
        )
    }

    fn code(
        &self,
        places: Range<usize>,
        trace: &Trace,
        width: usize,
        is_selected: bool,
    ) -> Line<'static> {
        let run = &self.blame.assembly.instructions[places.clone()];
        let inst = &run[0];
        let is_costly = inst.cost_in_loop().is_some();
        let mut line = Line::from(vec![
            Span::styled(if inst.depth > 0 { "┊" } else { " " }, FAINT),
            Span::styled(if is_costly { "!" } else { " " }, ALARM),
        ]);
        if self.has_cycles {
            let cycles = match run.iter().filter_map(|inst| inst.exposed_cycles).sum() {
                0_u32 => String::new(),
                cycles => cycles.to_string(),
            };
            line.push_span(Span::styled(format!("{cycles:>CYCLES_WIDTH$}"), FAINT));
        }
        line.push_span(" ");
        let start = line.width();
        if run.len() > 1 {
            line.push_span(Span::styled(format!("{} × ", run.len()), STRONG));
        }
        let mut text = clipped(&inst.text, width.saturating_sub(line.width()));
        if run.len() > 1 {
            text += " …";
        }
        line.extend(coloured(&text, trace.pass.arch, is_selected));
        if let Some(note) = self.note(places.start, trace) {
            let gap = (start + NOTE_COLUMN).saturating_sub(line.width());
            let room = width.saturating_sub(line.width() + note.chars().count());
            if room >= 2 {
                let style = if is_costly { PLAIN } else { FAINT };
                line.push_span(Span::styled(" ".repeat(gap.clamp(2, room)) + &note, style));
            }
        }
        line
    }

    /// The decision that wrote it, or for a costly line the pass that inserted it.
    fn note(&self, place: usize, trace: &Trace) -> Option<String> {
        let insertion = self.blame.insertions[place].as_ref()?;
        if let Some(id) = insertion.decision {
            return Some(trace.label(id));
        }
        self.blame.assembly.instructions[place].cost_in_loop()?;
        Some(insertion.pass.clone())
    }
}

/// With each register in the colour of its bank.
fn coloured(text: &str, arch: Arch, is_selected: bool) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    for (place, piece) in text.split_inclusive([' ', ',']).enumerate() {
        let word = piece.trim_matches([' ', ',', '-', '|', '[', '{']);
        let style = match place {
            0 if is_selected => SELECTED,
            0 => PLAIN,
            _ => theme::style_of(hue_of_register(arch, word)),
        };
        spans.push(Span::styled(piece.to_owned(), style));
    }
    spans
}
