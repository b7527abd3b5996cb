//! The table of PHIs and class changes: each register's class in the input, and on each side at the current step.

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::{LedgerEntry, PerSide, Side};
use crate::mir::VReg;
use crate::ui::keys::{Action, Key};
use crate::ui::model::Model;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Change, Place, Selection};
use crate::ui::theme::{self, FAINT, PLAIN, SELECTED, STRONG, clipped};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub static SPEC: Spec = Spec {
    name: "PHIs and classes",
    opener: Some(Key::new(
        "T",
        "PHIs",
        "Table of PHIs, class changes and copies",
    )),
    new: || Box::new(Table::default()),
};

/// The columns for the pointer, the register and the copies.
const FIXED_WIDTH: usize = 16;
const WIDEST_CLASS: usize = 24;

#[derive(Default)]
struct Table {
    /// As the left side numbers them.
    regs: Vec<VReg>,
    selected: usize,
    scroll: Scroll,
}

fn entries(model: &Model, left: VReg) -> PerSide<Option<&LedgerEntry>> {
    let regs = PerSide::new(Some(left), model.pairing.reg(Side::Left, left));
    PerSide::from_fn(|side| model.runs[side].ledger.0.get(&regs[side]?))
}

/// The register of the input that the current decision is about.
fn subject_reg(selection: &Selection) -> Option<VReg> {
    let model = selection.model();
    let (side, id) = selection.decision()?;
    let trace = model.trace(side);
    let origin = trace.origin(trace[id].subject?);
    let reg = model.input(side)[origin].result()?.as_virtual()?;
    match side {
        Side::Left => Some(reg),
        Side::Right => model.pairing.reg(side, reg),
    }
}

fn cell(text: &str, width: usize) -> String {
    format!("{:width$}", clipped(text, width.saturating_sub(1)))
}

impl Table {
    fn line(&self, selection: &Selection, row: usize, column: usize) -> Line<'static> {
        let model = selection.model();
        let input = model.input(Side::Left);
        let reg = self.regs[row];
        let original = cell(input.constraint_name(input[reg].constraint), column);
        let pointer = if row == self.selected { "▸" } else { " " };
        let mut spans = vec![Span::raw(format!(
            "{pointer}{}",
            cell(&input.reg_name(reg), 8)
        ))];
        spans.extend(theme::prose(&original).spans);

        let entries = entries(model, reg);
        let moments = PerSide::from_fn(|side| selection.replay(side).applied());
        for side in Side::BOTH {
            let Some(class) = entries[side].and_then(|entry| entry.class_at(moments[side])) else {
                spans.push(Span::styled(original.clone(), FAINT));
                continue;
            };
            let name = cell(model.input(side).constraint_name(class), column);
            let coloured = theme::prose(&name).spans.into_iter();
            spans.extend(coloured.map(|span| span.patch_style(STRONG)));
        }
        let PerSide { left, right } = PerSide::from_fn(|side| {
            entries[side].map_or(0, |entry| entry.copies_at(moments[side]))
        });
        let style = if left + right > 0 { PLAIN } else { FAINT };
        spans.push(Span::styled(format!("{left} │ {right}"), style));
        Line::from(spans)
    }

    fn open(&self, selection: &mut Selection) -> Reply {
        let Some(&reg) = self.regs.get(self.selected) else {
            return Reply::Done;
        };
        let decisions = entries(selection.model(), reg).map(|entry| entry?.decision);
        let Some((side, decision)) = decisions.preferring(selection.side()) else {
            return Reply::Done;
        };
        selection.jump(Place::decision(side, decision));
        Reply::Jumped
    }
}

impl Pane for Table {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        if change == Change::Model {
            let model = selection.model();
            let input = model.input(Side::Left);
            let regs = input
                .insts()
                .filter_map(|inst| input[inst].result()?.as_virtual())
                .filter(|&reg| entries(model, reg).iter().any(Option::is_some));
            *self = Table {
                regs: regs.collect(),
                ..Table::default()
            };
        }
        if change >= Change::Step
            && let Some(subject) = subject_reg(selection)
            && let Some(row) = self.regs.iter().position(|&reg| reg == subject)
        {
            self.selected = row;
            self.scroll.follow();
        }
        let below_heading = usize::from(inside(area).height).saturating_sub(1);
        let wanted = self.selected..self.selected + 1;
        self.scroll
            .fit(self.regs.len(), Some(wanted), below_heading);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let column = (canvas.width().saturating_sub(FIXED_WIDTH) / 3).min(WIDEST_CLASS);
        let PerSide { left, right } =
            PerSide::from_fn(|side| cell(&selection.model().title(side), column));
        let heading = format!(" {:8}{}{left}{right}copies", "value", cell("input", column));
        let mut lines = vec![Line::styled(heading, STRONG)];
        for row in self.scroll.window() {
            let mut line = self.line(selection, row, column);
            if row == self.selected && canvas.has_focus {
                line = Line::styled(line.to_string(), SELECTED);
            }
            lines.push(line);
        }
        if self.regs.is_empty() {
            lines.push(Line::styled(
                " There is no PHI, and no class changes.",
                FAINT,
            ));
        }
        canvas.paint(canvas.border(SPEC.name), lines);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(rows) => {
                let last = self.regs.len().saturating_sub(1);
                self.selected = self.selected.saturating_add_signed(rows).min(last);
                self.scroll.follow();
            }
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                let below_heading = line.checked_sub(1);
                if let Some(row) = below_heading.and_then(|line| self.scroll.row_at(line)) {
                    self.selected = row;
                    return self.open(selection);
                }
            }
            Input::Action(Action::Open) => return self.open(selection),
            _ => return Reply::Passed,
        }
        Reply::Done
    }
}
