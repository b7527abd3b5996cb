//! From an event to what it does.

use super::prompt::Purpose;
use super::stepping::Way::{Backwards, Forwards};
use super::timeline::INPUT;
use super::{Choice, Explorer, Pane};
use crate::ui::app::Next;
use crate::ui::keys::Action;
use crate::ui::menu::{Item, Reply};
use anyhow::Result;
use crossterm::event::Event;

const COLUMNS_PER_SCROLL: usize = 8;
const PANES: [Pane; 6] = [
    Pane::Left,
    Pane::Right,
    Pane::Why,
    Pane::Table,
    Pane::Findings,
    Pane::Decisions,
];

impl Explorer {
    pub fn handle(&mut self, event: &Event) -> Next {
        if matches!(event, Event::Key(_) | Event::Mouse(_)) {
            self.notice = None;
        }
        self.route(event).unwrap_or_else(|error| {
            self.show_error(&error);
            Next::Stay
        })
    }

    fn route(&mut self, event: &Event) -> Result<Next> {
        if self.prompt.is_some() {
            self.type_into_prompt(event)?;
        } else if let Some(mut menu) = self.menu.take() {
            match menu.handle(event) {
                Reply::Open => self.menu = Some(menu),
                Reply::Closed => {}
                Reply::Chosen(choice) => return self.choose(choice),
                Reply::Passed(Action::Explain) => self.explain_words(None, &menu.text()),
                Reply::Passed(action) => return self.act(action),
            }
        } else if let Event::Mouse(mouse) = event {
            self.point(mouse);
        } else if let Some(action) = event.as_key_event().as_ref().and_then(Action::of) {
            return self.act(action);
        }
        Ok(Next::Stay)
    }

    fn choose(&mut self, choice: Choice) -> Result<Next> {
        match choice {
            Choice::Jump(place) => self.jump(place),
            Choice::Function(function) => self.show_function(function)?,
            Choice::Rule(side, rule) => self.set_rule(side, rule),
            Choice::Define(text) => self.explain_words(None, &text),
            Choice::AskWhereToSave(document) => self.ask_where_to_save(document),
            Choice::Overwrite(document, path) => self.write(document, &path)?,
        }
        Ok(Next::Stay)
    }

    pub fn act(&mut self, action: Action) -> Result<Next> {
        let page = self.drawn.height(self.focus).max(2) as isize - 1;
        match action {
            Action::Next => self.step(Forwards),
            Action::Previous => self.step(Backwards),
            Action::First => self.go_to_step(INPUT),
            Action::Last => self.go_to_last(),
            Action::NextPhase => self.go_to_phase(Forwards),
            Action::PreviousPhase => self.go_to_phase(Backwards),
            Action::StepInto => self.step_into(),
            Action::StepOver => self.step_over(),
            Action::NextDifference => self.go_to_difference(Forwards),
            Action::PreviousDifference => self.go_to_difference(Backwards),
            Action::GoTo => self.ask(Purpose::GoTo, ""),
            Action::Breakpoint => self.ask(Purpose::Breakpoint, ""),
            Action::Continue => self.continue_to_breakpoint(Forwards),
            Action::ContinueBackwards => self.continue_to_breakpoint(Backwards),

            Action::Down => self.move_in_pane(1),
            Action::Up => self.move_in_pane(-1),
            Action::PageDown => self.move_in_pane(page),
            Action::PageUp => self.move_in_pane(-page),
            Action::ScrollRight => self.first_column += COLUMNS_PER_SCROLL,
            Action::ScrollLeft => {
                self.first_column = self.first_column.saturating_sub(COLUMNS_PER_SCROLL)
            }
            Action::NextWord => self.move_by_word(Forwards),
            Action::PreviousWord => self.move_by_word(Backwards),
            Action::NextPane | Action::PreviousPane => {
                let way = if action == Action::NextPane {
                    Forwards
                } else {
                    Backwards
                };
                let here = PANES
                    .iter()
                    .position(|&pane| pane == self.focus)
                    .unwrap_or(0);
                way.round(here, PANES.len())
                    .take(1)
                    .for_each(|next| self.focus_on(PANES[next]));
            }
            Action::Open => match self.focus {
                Pane::Table => self.open_table_row(),
                Pane::Findings => self.open_finding(),
                Pane::Decisions => self.step_into(),
                _ => self.go_to_definition(),
            },
            Action::NextUse => self.go_to_mention(false),
            Action::JumpBack => self.jump_back(),
            Action::Search => self.ask(
                if self.focus == Pane::Decisions {
                    Purpose::SearchDecisions
                } else {
                    Purpose::SearchMir
                },
                "",
            ),
            Action::NextMatch => self.find_match(Forwards),
            Action::PreviousMatch => self.find_match(Backwards),

            Action::Why => self.ask_why(),
            Action::Blame => self.ask_who_wrote(),
            Action::Evidence => self.ask_for_evidence(),
            Action::Waterfall => self.ask_about_waterfall(),
            Action::Explain => self.explain_at_cursor(),
            Action::Flip => self.flip(),

            Action::Overview => self.show_overview(),
            Action::Table => self.toggle_focus(Pane::Table),
            Action::Findings => self.toggle_focus(Pane::Findings),
            Action::WholeExplanation => self.show("Why", vec![Item::prose(&self.explanation)]),
            Action::Map => self.show_map(),
            Action::Accumulators => self.show_accumulators(),
            Action::Filter => self.ask(Purpose::Filter, &self.outline.filter.clone()),
            Action::FoldRuns => {
                self.outline.folds_runs ^= true;
                self.outline.rebuild(&self.session);
            }
            Action::FoldLines => {
                self.folds_lines ^= true;
                self.listing.refit();
            }
            Action::Zoom => self.is_zoomed = Some(!self.drawn.is_zoomed),

            Action::PickFunction => self.pick_function(),
            Action::PickLeftRule => self.pick_rule(0),
            Action::PickRightRule => self.pick_rule(1),
            Action::Verify => self.start_verifying(),
            Action::Assembly => self.start_assembling(),
            Action::Save => self.pick_document(),
            Action::Reload => self.reload()?,
            Action::Help => self.show_help(),
            Action::Cancel if self.jobs.is_running() => self.stop_job(),
            Action::Cancel if !self.outline.filter.is_empty() => self.set_filter(String::new()),
            Action::Cancel if !matches!(self.focus, Pane::Left | Pane::Right) => {
                self.put_cursor_on_side(self.side)
            }
            Action::Cancel => return Ok(Next::Back),
            Action::Quit => return Ok(Next::Quit),
        }
        Ok(Next::Stay)
    }

    pub(super) fn focus_on(&mut self, pane: Pane) {
        match pane {
            Pane::Left | Pane::Right => self.put_cursor_on_side(usize::from(pane == Pane::Right)),
            _ => self.focus = pane,
        }
    }

    fn toggle_focus(&mut self, pane: Pane) {
        if self.focus == pane {
            self.put_cursor_on_side(self.side)
        } else {
            self.focus = pane
        }
    }

    fn move_in_pane(&mut self, rows: isize) {
        match self.focus {
            Pane::Left | Pane::Right => self.move_by_lines(rows),
            Pane::Why => self.why_scroll.by(rows),
            Pane::Table => self.table.move_by(rows, self.session.tracked.len()),
            Pane::Findings => self.findings.move_by(rows, self.session.findings().len()),
            Pane::Decisions if rows.abs() == 1 => {
                self.step(if rows > 0 { Forwards } else { Backwards })
            }
            Pane::Decisions => {
                let row = self
                    .outline
                    .row_of(self.current)
                    .saturating_add_signed(rows)
                    .min(self.outline.rows.len() - 1);
                self.go_to_step(self.outline.rows[row].0);
            }
        }
    }
}
