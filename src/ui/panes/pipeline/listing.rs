//! What one pass did to the function, as rows to draw.

use crate::analysis::count;
use crate::mir::{BlockId, Function, Reg, with_short_tuples};
use crate::pipeline::{Difference, Fate, Line as DiffLine, Moment};
use crate::study::blame::Blame;
use crate::ui::highlight::{self, Token};
use crate::ui::panes::code::excerpt::Excerpt;
use crate::ui::panes::code::line::{colours, end_to_style, glyphs_of, line_of};
use crate::ui::selection::{Cell, Stop};
use crate::ui::theme::{ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG};
use ratatui::text::Line;
use std::sync::Arc;

/// How many untouched lines stand on each side of a touched one.
const CONTEXT: usize = 2;
const MARGIN: usize = 2;

#[derive(Clone, Copy)]
pub enum Row {
    Label(BlockId),
    Line(DiffLine),
    /// So many untouched lines.
    Fold(usize),
}

impl Row {
    pub fn moment(&self) -> Option<Moment> {
        match self {
            Row::Line(line) => Some(line.at),
            Row::Label(_) | Row::Fold(_) => None,
        }
    }
}

/// Which lines to show.
#[derive(Clone, Copy, PartialEq)]
pub struct Scope {
    /// The header of the one loop, if it is only one. The inner `None` is for a stage that lacks the loop.
    pub only_loop: Option<Option<BlockId>>,
    pub folds: bool,
}

impl Scope {
    pub fn lines<'a>(&self, difference: &'a Difference) -> impl Iterator<Item = &'a DiffLine> {
        difference.lines.iter().filter(|line| match self.only_loop {
            Some(header) => header.is_some_and(|header| difference.is_within(line, header)),
            None => true,
        })
    }
}

/// The cursor's line is never folded.
pub fn rows(difference: &Difference, scope: Scope, cursor: Option<Moment>) -> Vec<Row> {
    let lines: Vec<_> = scope.lines(difference).copied().collect();
    let is_untouched = lines.iter().all(|line| line.fate == Fate::Same);
    let mut is_shown = vec![!scope.folds || is_untouched; lines.len()];
    for (place, line) in lines.iter().enumerate() {
        if line.fate != Fate::Same || Some(line.at) == cursor {
            let end = lines.len().min(place + CONTEXT + 1);
            is_shown[place.saturating_sub(CONTEXT)..end].fill(true);
        }
    }
    let mut rows = Vec::new();
    let mut block = None;
    for (line, is_shown) in lines.into_iter().zip(is_shown) {
        match rows.last_mut() {
            _ if is_shown => {
                if block.replace(line.block) != Some(line.block) {
                    rows.push(Row::Label(line.block));
                }
                rows.push(Row::Line(line));
            }
            Some(Row::Fold(length)) => *length += 1,
            _ => rows.push(Row::Fold(1)),
        }
    }
    rows
}

/// The function on both sides of a pass.
pub struct Functions {
    pub blame: Arc<Blame>,
    pub stage: usize,
    before: Option<Arc<Function>>,
    after: Arc<Function>,
}

impl Functions {
    pub fn around(stop: &Stop, known: Option<&Functions>) -> Functions {
        let known = known.filter(|known| Arc::ptr_eq(&known.blame, &stop.blame));
        let function = |stage: usize| match known {
            Some(known) if stage == known.stage || stage + 1 == known.stage => {
                known.at_stage(stage).clone()
            }
            _ => stop.blame.pipeline.stages[stage].look(),
        };
        Functions {
            blame: stop.blame.clone(),
            stage: stop.stage,
            before: stop.stage.checked_sub(1).map(function),
            after: function(stop.stage),
        }
    }

    pub fn at_stage(&self, stage: usize) -> &Arc<Function> {
        match &self.before {
            Some(before) if stage < self.stage => before,
            _ => &self.after,
        }
    }

    /// The register with this place among those of a line.
    pub fn register(&self, line: Moment, place: usize) -> Option<Reg> {
        let mut registers = self.at_stage(line.stage)[line.inst].regs();
        registers.nth(place).map(|(_, operand)| operand.reg)
    }

    pub fn text(&self, line: Moment, with_debug_info: bool) -> String {
        let function = self.at_stage(line.stage);
        with_short_tuples(&Cell::Inst(line.inst).text(function, with_debug_info))
    }
}

pub struct Painter<'a> {
    pub functions: &'a Functions,
    pub difference: &'a Difference,
    pub stop: &'a Stop,
    pub with_debug_info: bool,
    pub first_column: usize,
    pub width: usize,
}

impl Painter<'_> {
    pub fn row(&self, row: Row) -> Line<'static> {
        match row {
            Row::Fold(lines) => {
                Line::styled(format!("  ⋯ {} unchanged", count(lines, "line")), FAINT)
            }
            Row::Label(block) => {
                let mark = if self.difference.loops.depth(block) > 0 {
                    '↻'
                } else {
                    ' '
                };
                let mut glyphs = vec![(' ', PLAIN), (mark, ACCENT)];
                let label = self.functions.after.block_label(block);
                glyphs.extend(label.chars().map(|letter| (letter, STRONG)));
                line_of(&glyphs)
            }
            Row::Line(line) => self.line(line),
        }
    }

    fn line(&self, line: DiffLine) -> Line<'static> {
        let step = &self.functions.blame.pipeline[line.at];
        let (mark, emphasis) = match line.fate {
            Fate::Same => ((' ', PLAIN), PLAIN),
            Fate::Moved => (('↕', ACCENT), PLAIN),
            Fate::Changed => (('~', ACCENT), STRONG),
            Fate::Inserted => (('+', ACCENT), STRONG),
            Fate::Former => (('‹', FAINT), FAINT),
            Fate::Removed => (('-', ALARM), FAINT.crossed_out()),
        };
        let loop_mark = match step.in_loop {
            Some(_) if step.bank_moves > 0 => ('⇄', ALARM),
            Some(_) if step.is_scratch_access || step.is_readfirstlane() => ('!', ALARM),
            Some(_) => ('┊', FAINT),
            None => (' ', PLAIN),
        };

        let function = self.functions.at_stage(line.at.stage);
        let text = self.functions.text(line.at, self.with_debug_info);
        let room = self.width.saturating_sub(MARGIN);
        let cursor = self.cursor_in(line.at, &text);
        let mut excerpt = match self.first_column {
            0 => Excerpt::of(&text, room),
            first => Excerpt::scrolled(&text, first, room),
        };
        if let Some(cursor) = &cursor
            && self.first_column == 0
            && !excerpt.shows(&text, cursor)
        {
            excerpt = Excerpt::around(&text, cursor, room);
        }
        let end = end_to_style(&text, &excerpt);
        let mut styles = colours(function, line.at.inst, &text[..end], emphasis);
        for style in cursor
            .and_then(|cursor| styles.get_mut(cursor))
            .unwrap_or_default()
        {
            *style = style.patch(SELECTED);
        }
        let mut glyphs = vec![mark, loop_mark];
        glyphs.extend(glyphs_of(&text, &excerpt, &styles));
        line_of(&glyphs)
    }

    /// The bytes of the cursor's register, or else of the line's first word.
    fn cursor_in(&self, line: Moment, text: &str) -> Option<std::ops::Range<usize>> {
        if self.stop.line != Some(line) {
            return None;
        }
        let words = highlight::words(text);
        let mut registers = words.iter().filter(|word| word.token == Token::Register);
        let word = registers.nth(self.stop.register).or(words.first())?;
        Some(word.bytes.clone())
    }
}
