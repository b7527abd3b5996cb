//! From an event to what it does.

use super::prompt::Purpose;
use super::{Choice, Dialog, Explorer, timeline};
use crate::analysis::Side;
use crate::ui::app::Next;
use crate::ui::commands::{Action, Command, Deed};
use crate::ui::keys::key_named;
use crate::ui::menu::{self, Menu};
use crate::ui::model::INPUT;
use crate::ui::panes::{Input, Reply, Spec, decisions, summary};
use crate::ui::selection::Way::{self, Backwards, Forwards};
use crate::ui::selection::{Depth, Errand};
use anyhow::Result;
use crossterm::event::{Event, KeyEvent, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

const ROWS_PER_NOTCH: isize = 3;

impl Explorer {
    pub fn handle(&mut self, event: &Event) -> Next {
        if event.is_key() || event.is_mouse() {
            self.selection.notice = None;
        }
        self.desk.catch_up(&self.selection);
        let outcome = self
            .route(event)
            .and_then(|next| self.run_errand().map(|()| next));
        let next = outcome.unwrap_or_else(|error| {
            self.show_error(&error);
            Next::Stay
        });
        self.desk.catch_up(&self.selection);
        self.start_requests();
        next
    }

    fn run_errand(&mut self) -> Result<()> {
        match self.selection.errand.take() {
            Some(Errand::Beside(changes)) => self.set_beside(changes)?,
            Some(Errand::Function(place)) => self.show_function(place)?,
            Some(Errand::Open(spec)) => self.open_pane(spec),
            None => {}
        }
        Ok(())
    }

    fn route(&mut self, event: &Event) -> Result<Next> {
        match (self.dialog.take(), event) {
            (Some(Dialog::Prompt(prompt)), _) => self.type_into(prompt, event)?,
            (Some(Dialog::Palette(palette)), _) => return self.use_palette(palette, event),
            (Some(Dialog::Menu(menu)), _) => return self.browse(menu, event),
            (None, Event::Mouse(mouse)) => self.point(mouse),
            (None, Event::Key(key)) => return self.press(key),
            (None, _) => {}
        }
        Ok(Next::Stay)
    }

    fn browse(&mut self, mut menu: Menu<Choice>, event: &Event) -> Result<Next> {
        let reply = menu.handle(event);
        if !matches!(reply, menu::Reply::Open) {
            self.refresh = None;
        }
        match reply {
            menu::Reply::Open => self.dialog = Some(Dialog::Menu(menu)),
            menu::Reply::Closed => {}
            menu::Reply::Chosen(choice) => self.choose(choice)?,
            menu::Reply::Passed(key) if Action::of(&key) == Some(Action::Explain) => {
                self.explain_words(None, &menu.text());
            }
            menu::Reply::Passed(key) => return self.press(&key),
        }
        Ok(Next::Stay)
    }

    fn choose(&mut self, choice: Choice) -> Result<()> {
        match choice {
            Choice::Jump(place) => {
                self.selection.jump(place);
                self.desk.show_what_was_jumped_to(&self.selection);
            }
            Choice::Function(place) => self.show_function(place)?,
            Choice::Rule(side, rule) => self.set_rule(side, rule)?,
            Choice::Compile(side, wish) => self.set_side(side, wish)?,
            Choice::Ask(purpose) => self.ask(purpose, ""),
            Choice::Cause(side, place) => {
                self.selection.go_to_cause(side, place);
                self.desk.show_what_was_jumped_to(&self.selection);
            }
            Choice::Define(text) => self.explain_words(None, &text),
            Choice::AskWhereToSave(document) => self.ask_where_to_save(document),
            Choice::Overwrite(document, path) => self.write(document, &path)?,
        }
        Ok(())
    }

    /// The wheel scrolls the pane under the pointer, and a click selects.
    fn point(&mut self, mouse: &MouseEvent) {
        let point = Position::new(mouse.column, mouse.row);
        let selection = &mut self.selection;
        match mouse.kind {
            MouseEventKind::ScrollDown => self.desk.scroll_at(point, ROWS_PER_NOTCH, selection),
            MouseEventKind::ScrollUp => self.desk.scroll_at(point, -ROWS_PER_NOTCH, selection),
            MouseEventKind::ScrollRight => self.send(Input::Action(Action::ScrollRight)),
            MouseEventKind::ScrollLeft => self.send(Input::Action(Action::ScrollLeft)),
            MouseEventKind::Down(_) if self.timeline_area.contains(point) => {
                let area = self.timeline_area;
                let column = usize::from(point.x - area.x);
                if selection.depth() == Depth::Decisions
                    && let Some(step) = timeline::step_at(selection, area.width.into(), column)
                {
                    selection.go_to_step(step);
                }
            }
            MouseEventKind::Down(_) => self.desk.click(point, selection),
            _ => {}
        }
    }

    fn send(&mut self, input: Input) {
        self.desk.send(input, &mut self.selection);
    }

    fn press(&mut self, key: &KeyEvent) -> Result<Next> {
        if self.desk.keys().iter().any(|own| own.is(key)) {
            self.send(Input::Key(key.code));
        } else if let Some(command) = Command::of(key) {
            return self.run(command);
        }
        Ok(Next::Stay)
    }

    pub(super) fn run(&mut self, command: &Command) -> Result<Next> {
        match command.deed {
            Deed::Act(action) => return self.act(action),
            Deed::Toggle(spec) if self.desk.focus() == spec => self.desk.close_guest(),
            Deed::Toggle(spec) => self.open_pane(spec),
            Deed::Press(spec) => {
                if self.desk.focus() != spec {
                    self.open_pane(spec);
                    self.desk.catch_up(&self.selection);
                }
                if let Some(key) = key_named(command.key.first()) {
                    self.send(Input::Key(key.code));
                }
            }
        }
        Ok(Next::Stay)
    }

    pub(super) fn open_pane(&mut self, spec: &'static Spec) {
        self.selection.model().forget_failures();
        self.desk.open(spec, &mut self.selection);
    }

    pub(super) fn act(&mut self, action: Action) -> Result<Next> {
        if action == Action::Zoom && self.desk.zoom_guest() {
            return Ok(Next::Stay);
        }
        let input = match action {
            Action::Down => Input::Move(1),
            Action::Up => Input::Move(-1),
            Action::PageDown => Input::Move(self.desk.page()),
            Action::PageUp => Input::Move(-self.desk.page()),
            _ => Input::Action(action),
        };
        if self.desk.send(input, &mut self.selection) != Reply::Passed {
            return Ok(Next::Stay);
        }

        if let Some(depth) = action.depth(self.selection.depth()) {
            self.selection.go_to_depth(depth);
        }
        let is_in_code = self.selection.depth() == Depth::Decisions;
        let selection = &mut self.selection;
        match action {
            Action::Palette => self.open_palette(),
            Action::ShowSummary | Action::ShowPipeline | Action::ShowDecisions => {
                selection.model().forget_failures();
                self.desk.close_guest();
            }

            Action::NextWord | Action::PreviousWord | Action::Open if !is_in_code => {}
            Action::Next => selection.take_step(Forwards),
            Action::Previous => selection.take_step(Backwards),
            Action::First => selection.go_to_step(INPUT),
            Action::Last => selection.go_to_last(),
            Action::NextPhase => selection.go_to_phase(Forwards),
            Action::PreviousPhase => selection.go_to_phase(Backwards),
            Action::StepInto => selection.step_into(),
            Action::StepOver => selection.step_over(),
            Action::NextDifference => selection.go_to_difference(Forwards),
            Action::PreviousDifference => selection.go_to_difference(Backwards),
            Action::Breakpoint => self.ask(Purpose::Breakpoint, ""),
            Action::Continue => selection.continue_to(&self.breakpoints, Forwards),
            Action::ContinueBackwards => selection.continue_to(&self.breakpoints, Backwards),

            Action::NextWord => selection.move_by_word(Forwards),
            Action::PreviousWord => selection.move_by_word(Backwards),
            Action::NextPane => self.desk.move_focus(Forwards, selection),
            Action::PreviousPane => self.desk.move_focus(Backwards, selection),
            Action::Open => selection.go_to_definition(),
            Action::NextUse => selection.go_to_use(),
            Action::JumpBack => selection.jump_back(),
            Action::Search if self.desk.focus() == &decisions::SPEC => {
                self.ask(Purpose::SearchDecisions, "");
            }
            Action::Search => self.ask(Purpose::SearchMir, ""),
            Action::NextMatch => self.find_match(Forwards),
            Action::PreviousMatch => self.find_match(Backwards),

            Action::Why => self.ask_why(),
            Action::Blame => self.ask_who_wrote(),
            Action::Evidence => self.ask_for_evidence(),
            Action::Waterfall => self.ask_about_waterfall(),
            Action::Explain => self.explain_at_cursor(),
            Action::Flip => self.flip()?,

            Action::Overview => self.show_overview(),
            Action::WholeExplanation => self.show_whole_explanation(),
            Action::Filter => {
                let filter = selection.outline().filter.clone();
                self.ask(Purpose::Filter, &filter);
            }
            Action::FoldRuns => selection.toggle_like_folds(),
            Action::FoldIdle => selection.toggle_idle_folds(),
            Action::ShowDebugInfo => selection.toggle_debug_info(),

            Action::PickFunction => self.pick_function(),
            Action::PickLeft => self.pick_side(Side::Left),
            Action::PickRight => self.pick_side(Side::Right),
            Action::Verify => self.start_verifying(),
            Action::CheckFinal => self.show_final_check(),
            Action::Execute => self.ask_how_to_run(),
            Action::WriteAdvice => self.pick_change_to_write(),
            Action::Save => self.pick_document(),
            Action::Reload => self.reload()?,
            Action::Help => self.show_help(),
            Action::Cancel => return Ok(self.cancel()),
            Action::Quit => return Ok(Next::Quit),

            // These are the panes' own.
            Action::Down
            | Action::Up
            | Action::PageDown
            | Action::PageUp
            | Action::ScrollRight
            | Action::ScrollLeft
            | Action::FoldLines
            | Action::Zoom => {}
        }
        Ok(Next::Stay)
    }

    /// What the summary is waiting for goes on while the user looks further in.
    fn cancel(&mut self) -> Next {
        let mut spared = Vec::new();
        if self.selection.is_within(Depth::Summary) {
            spared = summary::all_requests(&self.selection);
        }
        if self.stop_jobs(&spared) {
            return Next::Stay;
        }
        let is_filtered = !self.selection.outline().filter.is_empty();
        if is_filtered && self.selection.depth() == Depth::Decisions {
            self.selection.set_filter(String::new());
        } else if self.desk.has_guest() || !self.desk.is_focus_at_home() {
            self.desk.close_guest();
        } else if let Some(depth) = self.selection.way_out() {
            self.selection.go_to_depth(depth);
        } else if self.opened_from.is_some() || !self.stop_jobs(&[]) {
            return Next::Back;
        }
        Next::Stay
    }

    pub(super) fn find_match(&mut self, way: Way) {
        match &self.search {
            Some(search) => self.selection.find(search, way),
            None => self.say("There is no search yet; / starts one"),
        }
    }
}
