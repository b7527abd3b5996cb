//! The drawings of the control-flow graph and of the accumulators. Both show the function after the pass.

use super::listing::Cell;
use super::session::Run;
use super::{Choice, Explorer, Place};
use crate::analysis::{Shape, accumulator_shapes, count, crossings_in_loops};
use crate::mir::target::Trait;
use crate::mir::{BlockId, Function};
use crate::ui::menu::{Item, Menu};

/// Edges beyond this many at once are named but not drawn.
const MOST_LANES: usize = 8;

impl Explorer {
    pub(super) fn show_map(&mut self) {
        let (side, run) = (self.side, &self.session.runs[self.side]);
        let function = &run.trace.function;
        let tallies = self.session.runs.each_ref().map(|run| copies_by_block(run));
        let (edges, [left, right]) = (
            edge_drawing(function),
            self.session.runs.each_ref().map(|run| run.recipe.title()),
        );
        let indent = edges.first().map_or(0, |edges| edges.chars().count());
        let mut items = vec![
            Item::prose(format!(
                "Inserted copies, and bank crossings in loops: {left} │ {right}"
            )),
            Item::heading(format!(
                "{:indent$} {:<14}{:>6}{:>14}{:>14}  goes to",
                "", "block", "lines", "copies", "crossings"
            )),
        ];
        for (&block, edges) in function.layout.iter().zip(edges) {
            let name = format!(
                "{} {}",
                function.block_name(block),
                "↻".repeat(run.whereabouts.loops.depth(block).min(5) as usize)
            );
            let [copies, crossings] = [0, 1].map(|column| {
                match tallies
                    .each_ref()
                    .map(|tally| tally.get(block.index()).map_or(0, |pair| pair[column]))
                {
                    [0, 0] => "·".to_owned(),
                    [left, right] => format!("{left} │ {right}"),
                }
            });
            let targets: Vec<_> = function
                .successors(block)
                .map(|target| function.block_name(target))
                .collect();
            let text = format!(
                "{edges} {name:<14}{:>6}{copies:>14}{crossings:>14}  {}",
                function.insts_of(block).count(),
                targets.join(" ")
            );
            items.push(Item::verbatim(text).choosing(Choice::Jump(Place {
                side,
                decision: None,
                line: Some(Cell::Label(block)),
            })));
        }
        let here = self.block().map(Cell::Label);
        self.menu = Some(
            Menu::new("Blocks after the pass", items)
                .starting_on(|choice| matches!(choice, Choice::Jump(place) if place.line == here)),
        );
    }

    pub(super) fn show_accumulators(&mut self) {
        let mut items = Vec::new();
        for side in [self.side, 1 - self.side] {
            let run = &self.session.runs[side];
            let mut shapes = accumulator_shapes(&run.trace.function, &run.whereabouts.loops);
            let line = self
                .listing
                .rows
                .get(self.listing.cursor)
                .and_then(|row| row[side]?.inst());
            shapes.sort_by_key(|shape| !line.is_some_and(|inst| shape.members.contains(&inst)));
            for shape in shapes {
                items.push(Item::heading(format!(
                    "{}: {} like this",
                    run.recipe.title(),
                    count(shape.count, "accumulator")
                )));
                items.extend(cycle_drawing(side, &shape));
                items.push(Item::gap());
            }
        }
        match items.pop() {
            Some(_) => self.show("Accumulators after the pass", items),
            None => {
                self.say("No matrix multiply in this function carries an accumulator round a loop")
            }
        }
    }
}

/// For each block: the copies inserted in it, and its crossings.
fn copies_by_block(run: &Run) -> Vec<[usize; 2]> {
    let function = &run.trace.function;
    let mut tallies = vec![[0; 2]; function.block_capacity()];
    let copies = function
        .insts()
        .filter(|&inst| run.trace.is_inserted(inst) && function[inst].is(Trait::PLAIN_MOVE));
    copies
        .filter_map(|inst| function.block_of(inst))
        .for_each(|block| tallies[block.index()][0] += 1);
    crossings_in_loops(function, &run.whereabouts.loops)
        .iter()
        .for_each(|crossing| tallies[crossing.block.index()][1] += 1);
    tallies
}

/// A margin for each block, with an arrow for every edge that is not to the next block. Short edges run innermost.
fn edge_drawing(function: &Function) -> Vec<String> {
    const UP: u8 = 1;
    const DOWN: u8 = 2;
    const LEFT: u8 = 4;
    const RIGHT: u8 = 8;
    let glyphs: Vec<_> = " │││─┘┐┤─└┌├─┴┬┼".chars().collect();
    let mut rows = vec![0; function.block_capacity()];
    function
        .layout
        .iter()
        .enumerate()
        .for_each(|(row, block)| rows[block.index()] = row);
    let row_of = |block: BlockId| rows[block.index()];
    let all = function.layout.iter().flat_map(|&from| {
        function
            .successors(from)
            .map(move |to| (row_of(from), row_of(to)))
    });
    let mut edges: Vec<_> = all.filter(|&(from, to)| to != from + 1).collect();
    edges.sort_by_key(|&(from, to)| from.abs_diff(to));

    let mut strokes = vec![[0_u8; MOST_LANES]; function.layout.len()];
    let mut tips = vec![' '; function.layout.len()];
    let mut lanes_used = 0;
    for (from, to) in edges {
        let (top, bottom) = (from.min(to), from.max(to));
        if from == to {
            tips[to] = '↺';
        } else if let Some(lane) = (0..MOST_LANES).find(|&lane| {
            strokes[top..=bottom]
                .iter()
                .all(|row| row[lane] & (UP | DOWN) == 0)
        }) {
            lanes_used = lanes_used.max(lane + 1);
            for (row, cells) in strokes.iter_mut().enumerate().take(bottom + 1).skip(top) {
                cells[lane] |= if row > top { UP } else { 0 } | if row < bottom { DOWN } else { 0 };
                if row == top || row == bottom {
                    cells[lane] |= RIGHT;
                    cells[..lane]
                        .iter_mut()
                        .for_each(|cell| *cell |= LEFT | RIGHT);
                }
            }
            tips[from] = if tips[from] == ' ' { '─' } else { tips[from] };
            tips[to] = if tips[to] == '↺' { '↺' } else { '▸' };
        }
    }
    let margin = |(cells, tip): (&[u8; MOST_LANES], char)| {
        cells[..lanes_used]
            .iter()
            .rev()
            .map(|&cell| glyphs[usize::from(cell)])
            .chain([tip])
            .collect()
    };
    strokes.iter().zip(tips).map(margin).collect()
}

fn cycle_drawing(side: usize, shape: &Shape) -> Vec<Item<Choice>> {
    let crossing_line = |(direction, number): &(String, usize)| {
        Item::verbatim(format!("│    ↓ ✗ {number} × {direction}"))
    };
    let mut items = Vec::new();
    for (place, (stage, &example)) in shape.stages.iter().zip(&shape.examples).enumerate() {
        if place > 0 {
            items.extend(stage.crossings.iter().map(crossing_line));
        }
        let kinds: Vec<_> = stage
            .kinds
            .iter()
            .map(|(kind, number)| format!("{number} × {kind}"))
            .collect();
        let repeats = if stage.repeats > 1 {
            format!(", {} in a row", stage.repeats)
        } else {
            String::new()
        };
        let text = format!(
            "{} {}{repeats}",
            if place == 0 { "┌▸" } else { "│↓" },
            kinds.join(", ")
        );
        items.push(Item::verbatim(text).choosing(Choice::Jump(Place {
            side,
            decision: None,
            line: Some(Cell::Inst(example)),
        })));
    }
    items.extend(
        shape
            .stages
            .iter()
            .take(1)
            .flat_map(|phis| &phis.crossings)
            .map(crossing_line),
    );
    items.push(Item::verbatim("└─ the next trip"));
    items
}
