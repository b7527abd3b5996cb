//! The lines of each of the pane's lists.

use super::{Shown, Tab};
use crate::mir::InstId;
use crate::render::figures;
use crate::render::registers as words;
use crate::study::registers::{Group, Value};
use crate::ui::theme::{self, ALARM, FAINT, PLAIN, STRONG};
use ratatui::text::{Line, Span};

/// In columns: for a pass, and for a bank.
const PASS_WIDTH: usize = 30;
const COLUMN: usize = 11;

pub struct Row {
    /// Empty for a line of MIR, which is set only when it is on the screen.
    pub line: Line<'static>,
    pub target: Target,
}

#[derive(Clone)]
pub enum Target {
    Nothing,
    /// By its place in the list, with its widest value.
    Group(usize, Value),
    Value(Value),
    Stage(usize),
    /// With its place in the listing.
    Line(usize, InstId),
}

struct Rows<'a> {
    shown: &'a Shown,
    rows: Vec<Row>,
    groups: usize,
    open_group: Option<usize>,
}

pub fn of(shown: &Shown, tab: Tab, open_group: Option<usize>) -> Vec<Row> {
    let mut list = Rows {
        shown,
        rows: Vec::new(),
        groups: 0,
        open_group,
    };
    match tab {
        Tab::Live => list.add_groups(&shown.view.groups),
        Tab::Evicted => list.add_evictions(),
        Tab::Passes => list.add_passes(),
        Tab::Code => list.add_code(),
    }
    list.rows
}

impl Rows<'_> {
    fn add(&mut self, line: impl Into<Line<'static>>, target: Target) {
        self.rows.push(Row {
            line: line.into(),
            target,
        });
    }

    fn add_groups<T: AsRef<Value>>(&mut self, groups: &[Group<T>]) {
        let trace = &self.shown.run.trace;
        let width = words::source_width(groups);
        for of_role in Group::by_role(groups) {
            self.add(
                Line::styled(words::role_line(of_role), STRONG),
                Target::Nothing,
            );
            for group in of_role {
                let Some(widest) = group.members.first() else {
                    continue;
                };
                let target = Target::Group(self.groups, widest.as_ref().clone());
                self.add(words::group_line(group, width, trace), target);
                if self.open_group == Some(self.groups) {
                    for value in group.members.iter().map(AsRef::as_ref) {
                        let line = theme::prose(&words::value_line(value, trace));
                        self.add(line, Target::Value(value.clone()));
                    }
                }
                self.groups += 1;
            }
        }
    }

    fn add_evictions(&mut self) {
        let shown = self.shown;
        let sections = words::evictions(&shown.registers);
        if shown.registers.evictions.is_none() {
            self.add(
                "Spills are known only once a compiler has allocated the registers.",
                Target::Nothing,
            );
        } else if sections.is_empty() {
            self.add(
                "The allocator spilled nothing, and parked nothing in AGPRs.",
                Target::Nothing,
            );
        }
        for (heading, groups) in sections {
            self.add(Line::styled(heading, ALARM), Target::Nothing);
            self.add_groups(&groups);
        }
        let in_final_code = shown
            .blame
            .as_ref()
            .and_then(|blame| figures::in_final_code(&blame.assembly.figures));
        for sentence in in_final_code.into_iter().flatten() {
            self.add(sentence, Target::Nothing);
        }
    }

    fn add_passes(&mut self) {
        let registers = &self.shown.registers;
        let stages = words::telling_stages(registers, self.shown.view.focus.stage);
        let names = stages
            .iter()
            .map(|&stage| registers.passes[stage].pass.chars().count());
        let width = names.max().unwrap_or(0).min(PASS_WIDTH);
        let banks = registers.banks();
        let heads = banks
            .iter()
            .map(|&bank| format!("  {:<COLUMN$}", words::bank_name(bank)));
        let heading = format!("{:width$}{}", "peak after", String::from_iter(heads));
        self.add(Line::styled(heading, STRONG), Target::Nothing);
        for stage in stages {
            let mut line = Line::from(format!(
                "{:width$}",
                theme::clipped(&registers.passes[stage].pass, width)
            ));
            for &bank in &banks {
                let (peak, change) = words::peak_after(registers, stage, bank);
                let style = if peak > registers.budget_of(bank) {
                    ALARM
                } else {
                    PLAIN
                };
                let is_over = if peak > registers.budget_of(bank) {
                    '!'
                } else {
                    ' '
                };
                line.push_span(Span::styled(format!("  {peak:>4}{is_over}"), style));
                line.push_span(Span::styled(format!(" {change:<0$}", COLUMN - 6), FAINT));
            }
            self.add(line, Target::Stage(stage));
        }
    }

    fn add_code(&mut self) {
        let function = &self.shown.view.function;
        let mut place = 0;
        for &block in &function.layout {
            self.add(
                Line::styled(format!("{}:", function.block_name(block)), FAINT),
                Target::Nothing,
            );
            for inst in function.insts_of(block) {
                self.add("", Target::Line(place, inst));
                place += 1;
            }
        }
    }
}
