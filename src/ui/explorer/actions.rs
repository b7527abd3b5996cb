//! From an event to what it does.

use super::prompt::Purpose;
use super::{Choice, Dialog, Explorer};
use crate::analysis::Side;
use crate::ui::app::Next;
use crate::ui::keys::Action;
use crate::ui::menu::{self, Menu};
use crate::ui::model::INPUT;
use crate::ui::panes::{Input, PANES, Reply, decisions};
use crate::ui::selection::Way::{self, Backwards, Forwards};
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
        let next = self.route(event).unwrap_or_else(|error| {
            self.show_error(&error);
            Next::Stay
        });
        self.desk.catch_up(&self.selection);
        self.start_request();
        next
    }

    fn route(&mut self, event: &Event) -> Result<Next> {
        match (self.dialog.take(), event) {
            (Some(Dialog::Prompt(prompt)), _) => self.type_into(prompt, event)?,
            (Some(Dialog::Menu(menu)), _) => return self.browse(menu, event),
            (None, Event::Mouse(mouse)) => self.point(mouse),
            (None, Event::Key(key)) => return self.press(key),
            (None, _) => {}
        }
        Ok(Next::Stay)
    }

    fn browse(&mut self, mut menu: Menu<Choice>, event: &Event) -> Result<Next> {
        match menu.handle(event) {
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
                self.desk.show_what_was_jumped_to();
            }
            Choice::Function(place) => self.show_function(place)?,
            Choice::Rule(side, rule) => self.set_rule(side, rule)?,
            Choice::Version(side, llvm) => self.set_version(side, llvm)?,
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
            MouseEventKind::Down(_) => self.desk.click(point, selection),
            _ => {}
        }
    }

    fn send(&mut self, input: Input) {
        self.desk.send(input, &mut self.selection);
    }

    fn press(&mut self, key: &KeyEvent) -> Result<Next> {
        let opened = PANES
            .iter()
            .find(|spec| spec.opener.is_some_and(|opener| opener.is(key)));
        if self.desk.keys().iter().any(|own| own.is(key)) {
            self.send(Input::Key(key.code));
        } else if let Some(spec) = opened {
            self.selection.model().answers.forget_failures();
            self.desk.toggle(spec);
        } else if let Some(action) = Action::of(key) {
            return self.act(action);
        }
        Ok(Next::Stay)
    }

    fn act(&mut self, action: Action) -> Result<Next> {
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

        let selection = &mut self.selection;
        match action {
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
            Action::GoTo => self.ask(Purpose::GoTo, ""),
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
            Action::Flip => self.flip(),

            Action::Overview => self.show_overview(),
            Action::WholeExplanation => self.show_whole_explanation(),
            Action::Filter => {
                let filter = selection.outline().filter.clone();
                self.ask(Purpose::Filter, &filter);
            }
            Action::FoldRuns => selection.toggle_like_folds(),
            Action::FoldIdle => selection.toggle_idle_folds(),

            Action::PickFunction => self.pick_function(),
            Action::PickLeft => self.pick_side(Side::Left),
            Action::PickRight => self.pick_side(Side::Right),
            Action::Verify => self.start_verifying(),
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

    fn cancel(&mut self) -> Next {
        if self.jobs.is_running() {
            self.stop_job();
        } else if !self.selection.outline().filter.is_empty() {
            self.selection.set_filter(String::new());
        } else if !self.desk.back_to_code() {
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
