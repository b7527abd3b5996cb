//! What the screen says of a decision is so, at every decision.

use crate::analysis::Side;
use crate::mir::{Function, InstId};
use crate::open::{Input, Options};
use crate::passes::Replay;
use crate::ui::panes::Seat;
use crate::ui::panes::code::{Code, Sides};
use crate::ui::selection::{Cell, Selection};
use crate::ui::{Explorer, Opening};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

/// Wide enough for every count to be written out.
const SIDE_WIDTH: u16 = 40;

/// The lines that read differently after the step, found from their text and not from the edits.
fn rewritten(selection: &Selection, side: Side) -> Vec<InstId> {
    let trace = selection.model().trace(side);
    let edits = &selection.model().steps[selection.step()].edits[side];
    let mut replay = Replay::at_end(trace);
    let before = replay.seek(trace, edits.start);
    let after = selection.function(side);
    let text =
        |function: &Function, inst| function.block_of(inst).map(|_| function.inst_text(inst));
    let all = (0..after.inst_capacity()).map(InstId::at);
    all.filter(|&inst| text(before, inst) != text(after, inst))
        .collect()
}

/// One side's box, row by row, borders included.
fn drawn(selection: &Selection, side: Side, height: u16) -> Vec<String> {
    let area = Rect::new(0, 0, 2 * SIDE_WIDTH, height);
    let mut buffer = Buffer::empty(area);
    let mut seat = Seat::new(Box::new(Code::new(Sides::Both, false)));
    seat.place(selection, Some(area));
    seat.draw(selection, &mut buffer, true);
    let start = if side == Side::Left { 0 } else { SIDE_WIDTH };
    let row = |y| {
        (start..start + SIDE_WIDTH)
            .map(|x| buffer[(x, y)].symbol())
            .collect()
    };
    (0..height).map(row).collect()
}

/// How many changed lines a row of the screen stands for.
fn accounted_for(row: &str) -> usize {
    if row.starts_with("│+") || row.starts_with("│-") || row.starts_with("│~") {
        return 1;
    }
    let count = row
        .split_once(" changed")
        .and_then(|(before, _)| before.rsplit(' ').next());
    count.map_or(0, |count| count.parse().unwrap())
}

/// At every `stride`th step.
pub fn assert_no_edit_is_hidden(input: Input, height: u16, stride: usize) {
    let explorer = Explorer::new(input, &Options::default(), Opening::default()).unwrap();
    let mut selection = explorer.selection;
    selection.toggle_debug_info();
    for step in (0..selection.model().steps.len()).step_by(stride) {
        selection.go_to_step(step);
        for side in Side::BOTH {
            let marks = &selection.listing().notes[side].marks;
            for inst in rewritten(&selection, side) {
                let mark = marks.get(&Cell::Inst(inst));
                assert!(
                    mark.is_some_and(|mark| mark.is_edit()),
                    "{:?}",
                    selection.label()
                );
            }
            let edited = marks.values().filter(|mark| mark.is_edit()).count();
            let rows = drawn(&selection, side, height);
            // Leaving out the borders shows that nothing edited is scrolled away.
            let inside = &rows[1..rows.len() - 1];
            let told: usize = inside.iter().map(|row| accounted_for(row)).sum();
            assert_eq!(told, edited, "{:?}\n{}", selection.label(), rows.join("\n"));
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(24))]

    #[test]
    fn each_edited_line_is_visible_or_counted_in_a_fold(text in crate::tests::generated::function(), height in 5..24_u16) {
        assert_no_edit_is_hidden(crate::testing::input(&text), height, 1);
    }
}

#[test]
fn so_is_each_in_the_samples_and_the_file_tests() {
    for (input, _) in crate::tests::all_inputs() {
        assert_no_edit_is_hidden(input, 7, 1);
    }
}

#[cfg(feature = "llc-tests")]
mod on_kernels_from_llc {
    use super::assert_no_edit_is_hidden;
    use crate::analysis::check::Code;
    use crate::analysis::{Shape, Side, accumulator_shapes};
    use crate::open::{Input, Options};
    use crate::render::note;
    use crate::study::compare::Comparison;
    use crate::study::triage;
    use crate::ui::{Explorer, Opening};

    /// Steps to look at in each kernel, which has up to thousands.
    const SAMPLED_STEPS: usize = 6;

    /// Unoptimised, the whole corpora take many minutes. `ALL_KERNELS=1` asks for them.
    fn is_chosen(input: &Input) -> bool {
        const MOST_LINES: usize = 150;
        let ir = input.ir.as_deref().into_iter().flatten();
        let lines = ir.filter(|&&byte| byte == b'\n').count();
        lines <= MOST_LINES || std::env::var_os("ALL_KERNELS").is_some()
    }

    fn number_before(text: &str, words: &str) -> Option<u32> {
        let (before, _) = text.split_once(words)?;
        before.rsplit(' ').next()?.parse().ok()
    }

    fn assert_same_counts(input: &Input) -> (u32, usize) {
        let comparison = Comparison::of(input, &input.module.functions[0]).unwrap();
        let options = Options::default();
        let report = triage::investigate(
            input,
            Some(0),
            &triage::Means::without_llc(&options),
            note::write,
        )
        .unwrap();
        let explorer = Explorer::new(input.clone(), &Options::default(), Opening::default());
        let mut selection = explorer.unwrap().selection;
        selection.go_to_last();
        let model = selection.model();
        let name = &input.source.name;
        for side in Side::BOTH {
            let run = &model.runs[side];
            let rule = run.trace.rule.name;
            let compared = comparison
                .rows
                .iter()
                .find(|row| row.trace.rule.name == rule);
            let score = &compared.unwrap().score;
            let moves = score.crossings;

            let headline = {
                let result = model.result(side);
                let (own, _) = result.split_once(';').unwrap();
                number_before(own, " bank move").unwrap_or(0)
            };
            assert_eq!(headline, moves, "the first screen of {name}");
            assert_eq!(
                selection.listing().notes[side].bank_moves,
                moves,
                "the listing of {name}"
            );
            let findings = run
                .findings()
                .iter()
                .filter(|own| own.code == Code::BankCopyInLoop);
            let checked: Vec<_> = findings
                .map(|finding| number_before(&finding.message, " bank move").unwrap())
                .collect();
            assert_eq!(checked.iter().sum::<u32>(), moves, "check on {name}");
            let row = format!("{rule}` | {} | {moves} |", score.copies);
            let is_reported = report.contains(&row) || report.contains(&row.replace('`', ""));
            assert!(
                is_reported || moves == 0,
                "the report on {name} lacks {row}:\n{report}"
            );

            let shapes = accumulator_shapes(&run.trace.function, &run.whereabouts.loops);
            let moving = shapes.iter().filter(|shape| shape.bank_moves() > 0);
            let about_accumulators = run
                .findings()
                .iter()
                .filter(|own| own.message.starts_with("The accumulator"));
            assert_eq!(
                moving.map(|shape| shape.count).sum::<usize>(),
                about_accumulators.count(),
                "{name}"
            );
            assert!(
                shapes.iter().map(Shape::bank_moves).sum::<u32>() <= moves,
                "{name}"
            );
        }
        (model.runs.left.standing().bank_moves, model.steps.len())
    }

    #[test]
    fn every_command_gives_the_same_counts_and_no_edit_is_hidden() {
        let mut with_moves = 0;
        for input in crate::testing::kernel_corpora().filter(is_chosen) {
            let (moves, steps) = assert_same_counts(&input);
            with_moves += usize::from(moves > 0);
            assert_no_edit_is_hidden(input, 10, steps.div_ceil(SAMPLED_STEPS));
        }
        assert!(
            with_moves >= 4,
            "only {with_moves} kernels have bank moves to count"
        );
    }
}
