//! The sentence and the charts at the top of the pane, and the list under them.

use super::rows::Target;
use super::{Pressures, Shown, Tab};
use crate::mir::Reg;
use crate::mir::target::{Arch, Bank};
use crate::render::registers as words;
use crate::render::registers::chart::{self, Band};
use crate::ui::panes::Canvas;
use crate::ui::selection::Selection;
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use strum::VariantArray;

/// In rows. The charts take no more than leaves this for the list.
const LEAST_LIST: usize = 5;
/// The live ranges take one column in this many.
const RANGES_SHARE: usize = 6;

impl Tab {
    fn name(self) -> &'static str {
        match self {
            Tab::Live => "live at the peak",
            Tab::Evicted => "spilled",
            Tab::Passes => "by pass",
            Tab::Code => "live ranges",
        }
    }
}

impl Pressures {
    pub(super) fn make_head(&self, selection: &Selection, area: Rect) -> Vec<Line<'static>> {
        let Some(shown) = &self.shown else {
            let text = match selection.model().trace(selection.side()).pass.arch {
                Arch::Amdgpu => "Counting the registers after each pass…",
                _ => "Register pressure is shown for AMDGPU only.",
            };
            return theme::paragraphs(text, area.width);
        };
        let height = usize::from(area.height);
        let mut text = words::peak(&shown.registers, &shown.view);
        if let (None, Some(Err(why))) = (&shown.blame, selection.model().blame(selection.side())) {
            text += &format!(" The later passes are not shown: {why}");
        }
        if let Some(blame) = shown.blame.as_ref().filter(|blame| !blame.is_reproduced()) {
            text += &format!(" {}", blame.basis());
        }
        let mut head = theme::paragraphs(&text, area.width);
        // The charts should not jump when the sentence gets shorter.
        head.resize(head.len().max(2).min(height / 3), Line::default());

        let room = (height * 3 / 5)
            .min(height.saturating_sub(LEAST_LIST))
            .saturating_sub(head.len());
        let own = [shown.view.focus.bank];
        let all = chart::banks(&shown.view);
        let choices = [
            (&all[..], 4),
            (&all[..], 2),
            (&own[..], 4),
            (&own[..], 2),
            (&own[..], 1),
        ];
        let mut charts = choices
            .into_iter()
            .map(|(banks, rows)| self.charts(shown, banks, rows, area.width.into()));
        head.extend(charts.find(|lines| lines.len() <= room).unwrap_or_default());

        let mut tabs = Line::default();
        for &tab in Tab::VARIANTS {
            let style = if tab == self.tab {
                ACCENT.reversed()
            } else {
                FAINT
            };
            tabs.push_span(Span::styled(format!(" {} ", tab.name()), style));
        }
        if self.tab == Tab::Code {
            let banks = Vec::from_iter(shown.registers.banks().into_iter().map(words::bank_name));
            let names = self
                .ranges(shown, area.width.into())
                .into_iter()
                .map(|reg| shown.view.function.reg_name(reg));
            let legend = format!(
                " {} · {}",
                banks.join(", "),
                Vec::from_iter(names).join(" ")
            );
            tabs.push_span(Span::styled(legend, FAINT));
        }
        head.push(tabs);
        head
    }

    fn charts(&self, shown: &Shown, banks: &[Bank], rows: u32, width: usize) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        for &bank in banks {
            for (band, text) in chart::bank(
                &shown.view,
                bank,
                shown.registers.budget_of(bank),
                width,
                rows,
            ) {
                let style = match band {
                    Band::OverBudget => ALARM,
                    Band::Budget if bank == shown.view.focus.bank => STRONG,
                    Band::Budget => FAINT,
                    Band::WithinBudget => theme::bank(Some(bank)),
                };
                lines.push(Line::styled(text, style));
            }
        }
        lines.push(Line::from(chart::axis(
            &shown.view,
            width,
            self.marked_place(shown),
        )));
        lines
    }

    /// The cursor's line of MIR, or else the pipeline's.
    fn marked_place(&self, shown: &Shown) -> Option<usize> {
        if let Some(&Target::Line(place, _)) = self.rows.get(self.cursor).map(|row| &row.target) {
            return Some(place);
        }
        let line = self
            .seen_stop?
            .1
            .filter(|line| line.stage == shown.view.focus.stage)?;
        shown
            .view
            .profile
            .liveness
            .insts
            .iter()
            .position(|&inst| inst == line.inst)
    }

    /// The followed value, and then the widest at the peak.
    fn ranges(&self, shown: &Shown, width: usize) -> Vec<Reg> {
        let mut regs = Vec::from_iter(self.followed);
        let widest = shown
            .view
            .widest_values()
            .into_iter()
            .map(|value| value.reg);
        regs.extend(widest.filter(|&reg| Some(reg) != self.followed));
        regs.truncate(width / RANGES_SHARE);
        regs
    }

    pub(super) fn draw_all(&self, selection: &Selection, canvas: &mut Canvas) {
        let mut lines = self.head.clone();
        let mut title = format!(
            "Registers under {}",
            selection.model().title(selection.side())
        );
        if let Some(shown) = &self.shown {
            title += &format!(
                ", {}",
                words::stage_name(&shown.registers, shown.view.focus.stage)
            );
            let regs = self.ranges(shown, canvas.width());
            for place in self.scroll.window() {
                let row = &self.rows[place];
                let mut line = match row.target {
                    Target::Line(place, _) => theme::prose(&chart::mir_line(
                        &shown.registers,
                        &shown.view,
                        &regs,
                        place,
                    )),
                    _ => row.line.clone(),
                };
                let is_selected = place == self.cursor;
                line.spans
                    .insert(0, Span::styled(if is_selected { "▸" } else { " " }, PLAIN));
                if is_selected && canvas.has_focus {
                    line = Line::styled(line.to_string(), SELECTED);
                }
                lines.push(line);
            }
        }
        let mut border = canvas.border(&title);
        if self.scroll.window().end < self.rows.len() {
            border = border.title_bottom(theme::more("more ↓"));
        }
        canvas.paint(border, lines);
    }
}
