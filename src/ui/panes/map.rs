//! The map of the blocks after the pass: their edges and loops, and what each side puts in them.

use super::list::List;
use super::{Canvas, Input, Pane, Reply, Spec};
use crate::analysis::{PerSide, Side};
use crate::mir::target::Trait;
use crate::mir::{BlockId, Function};
use crate::ui::keys::Key;
use crate::ui::model::{Model, Run};
use crate::ui::selection::{Cell, Change, Place, Selection};
use crate::ui::theme::STRONG;
use ratatui::layout::Rect;
use ratatui::text::Line;

pub static SPEC: Spec = Spec {
    name: "Map",
    opener: Some(Key::new(
        "m",
        "map",
        "Map of the blocks, with loops and copies",
    )),
    new: || Box::new(Map::default()),
};

/// Edges beyond this many at once are named but not drawn.
const MOST_TRACKS: usize = 8;
const MOST_LOOP_MARKS: u32 = 5;

#[derive(Default)]
struct Map {
    /// Whose blocks these are.
    side: Side,
    list: List,
}

impl Pane for Map {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let model = selection.model();
        if change == Change::Model || self.side != selection.side() {
            self.side = selection.side();
            self.list = list_of_blocks(model, self.side);
        }
        if change >= Change::Cursor
            && let Some((side, block)) = selection.block()
            && let Some(block) = twins(model, side, block)[self.side]
        {
            self.list
                .select(|place| place.line == Some(Cell::Label(block)));
        }
        self.list.fit(area);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let PerSide { left, right } = PerSide::from_fn(|side| selection.model().title(side));
        let title = format!("Blocks after the pass · {left} │ {right}");
        self.list.draw(&title, canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        self.list.handle(input, selection)
    }
}

fn twins(model: &Model, side: Side, block: BlockId) -> PerSide<Option<BlockId>> {
    let mut blocks = PerSide::default();
    blocks[side] = Some(block);
    blocks[side.other()] = model.pairing.block(side, block);
    blocks
}

fn list_of_blocks(model: &Model, side: Side) -> List {
    let run = &model.runs[side];
    let function = &run.trace.function;
    let tallies = model.runs.as_ref().map(|run| tallies(run));
    let margins = margins(function);
    let indent = margins.first().map_or(0, |margin| margin.chars().count());

    let heading = format!(
        " {:indent$} {:<12}{:>6}{:>12}{:>21}  goes to",
        "", "block", "lines", "new copies", "bank moves in loops"
    );
    let mut list = List::headed(Line::styled(heading, STRONG));
    for (&block, margin) in function.layout.iter().zip(margins) {
        let depth = run.whereabouts.loops.depth(block).min(MOST_LOOP_MARKS);
        let name = format!(
            "{} {}",
            function.block_name(block),
            "↻".repeat(depth as usize)
        );
        let blocks = twins(model, side, block);
        let own = PerSide::from_fn(|side| Some(tallies[side][blocks[side]?.index()]));
        let copies = pair(own.map(|tally| Some(tally?.copies)));
        let moves = pair(own.map(|tally| Some(tally?.bank_moves)));
        let length = function.insts_of(block).count();
        let targets: Vec<_> = function
            .successors(block)
            .map(|target| function.block_name(target))
            .collect();
        let targets = targets.join(" ");
        let text = format!("{margin} {name:<12}{length:>6}{copies:>12}{moves:>21}  {targets}");
        list.push(Line::raw(text), Some(Place::line(side, Cell::Label(block))));
    }
    list
}

/// A side that has no such block gets a dash.
fn pair(numbers: PerSide<Option<u32>>) -> String {
    if numbers.iter().all(|number| number.unwrap_or(0) == 0) {
        return "·".to_owned();
    }
    let texts = numbers.map(|number| number.map_or("-".to_owned(), |number| number.to_string()));
    format!("{} │ {}", texts.left, texts.right)
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// Those that the pass inserted.
    copies: u32,
    bank_moves: u32,
}

/// By block.
fn tallies(run: &Run) -> Vec<Tally> {
    let function = &run.trace.function;
    let mut tallies = vec![Tally::default(); function.block_capacity()];
    for &block in &function.layout {
        for inst in function.insts_of(block) {
            if run.trace.is_inserted(inst) && function[inst].is(Trait::PLAIN_MOVE) {
                tallies[block.index()].copies += 1;
            }
        }
    }
    for crossing in &run.crossings {
        tallies[crossing.block.index()].bank_moves += crossing.moves;
    }
    tallies
}

// The strokes that leave the middle of a cell. Their sum is the cell's place in `GLYPHS`.
const UP: usize = 1;
const DOWN: usize = 2;
const LEFT: usize = 4;
const RIGHT: usize = 8;
const GLYPHS: [char; 16] = [
    ' ', '│', '│', '│', '─', '┘', '┐', '┤', '─', '└', '┌', '├', '─', '┴', '┬', '┼',
];

/// The drawing in front of one block.
#[derive(Clone, Default)]
struct Margin {
    /// The innermost track comes first.
    strokes: [usize; MOST_TRACKS],
    is_source: bool,
    is_target: bool,
    is_own_target: bool,
}

impl Margin {
    fn text(&self, tracks: usize) -> String {
        let tip = if self.is_own_target {
            '↺'
        } else if self.is_target {
            '▸'
        } else if self.is_source {
            '─'
        } else {
            ' '
        };
        let strokes = self.strokes[..tracks].iter().rev();
        strokes.map(|&cell| GLYPHS[cell]).chain([tip]).collect()
    }

    /// From the block out to a track, and along that.
    fn turn_into(&mut self, track: usize, way: usize) {
        self.strokes[track] |= RIGHT | way;
        for crossed in &mut self.strokes[..track] {
            *crossed |= LEFT | RIGHT;
        }
    }
}

/// A margin for each block, with an arrow for every edge that is not to the next block. Short edges run innermost.
fn margins(function: &Function) -> Vec<String> {
    let mut margins = vec![Margin::default(); function.layout.len()];
    let mut tracks_used = 0;
    for (from, to) in jumps(function) {
        if from == to {
            margins[to].is_own_target = true;
            continue;
        }
        let top = from.min(to);
        let bottom = from.max(to);
        let is_free = |&track: &usize| {
            let mut passed = margins[top..=bottom].iter();
            passed.all(|margin| margin.strokes[track] & (UP | DOWN) == 0)
        };
        let Some(track) = (0..MOST_TRACKS).find(is_free) else {
            continue;
        };
        tracks_used = tracks_used.max(track + 1);
        margins[top].turn_into(track, DOWN);
        margins[bottom].turn_into(track, UP);
        for margin in &mut margins[top + 1..bottom] {
            margin.strokes[track] |= UP | DOWN;
        }
        margins[from].is_source = true;
        margins[to].is_target = true;
    }
    margins
        .iter()
        .map(|margin| margin.text(tracks_used))
        .collect()
}

/// The edges that are not to the next block, as rows, shortest first.
fn jumps(function: &Function) -> Vec<(usize, usize)> {
    let mut rows = vec![0; function.block_capacity()];
    for (row, block) in function.layout.iter().enumerate() {
        rows[block.index()] = row;
    }
    let mut jumps = Vec::new();
    for (from, &block) in function.layout.iter().enumerate() {
        let targets = function
            .successors(block)
            .map(|target| rows[target.index()]);
        jumps.extend(targets.filter(|&to| to != from + 1).map(|to| (from, to)));
    }
    jumps.sort_by_key(|&(from, to)| from.abs_diff(to));
    jumps
}
