//! The last line of the screen: what the last key has to say, or the commands that matter in this place.

use super::Explorer;
use crate::ui::commands::Deed::{Act, Toggle};
use crate::ui::commands::{Action, Command, Deed};
use crate::ui::panes::{assembly, findings, source};
use crate::ui::selection::Depth;
use crate::ui::theme::{self, STRONG, clipped};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

/// Those that apply are shown, as far as they fit.
fn what_matters(depth: Depth) -> Vec<Deed> {
    match depth {
        Depth::Summary => vec![
            Toggle(&source::SPEC),
            Toggle(&assembly::SPEC),
            Act(Action::WriteAdvice),
            Act(Action::PickFunction),
            Act(Action::PickRight),
            Act(Action::Explain),
            Act(Action::Save),
        ],
        Depth::Pipeline => vec![
            Toggle(&source::SPEC),
            Toggle(&assembly::SPEC),
            Act(Action::Search),
            Act(Action::NextPane),
            Act(Action::PickRight),
            Act(Action::Explain),
        ],
        Depth::Decisions => vec![
            Act(Action::Next),
            Act(Action::Previous),
            Act(Action::NextDifference),
            Act(Action::Why),
            Act(Action::Flip),
            Act(Action::Overview),
            Act(Action::StepInto),
            Act(Action::Waterfall),
            Act(Action::Explain),
            Toggle(&source::SPEC),
            Toggle(&assembly::SPEC),
            Act(Action::ShowSummary),
            Act(Action::ShowPipeline),
            Act(Action::JumpBack),
            Act(Action::PickRight),
            Act(Action::PickFunction),
            Act(Action::Search),
            Toggle(&findings::SPEC),
            Act(Action::NextPane),
        ],
    }
}

impl Explorer {
    pub(super) fn draw_footer(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width);
        let line = match &self.selection.notice {
            Some(notice) => Line::styled(clipped(&format!(" {notice}"), width), STRONG),
            None => self.hints(width),
        };
        frame.render_widget(line, area);
    }

    /// As many as fit, and always the way to the other commands and the way out.
    fn hints(&self, width: usize) -> Line<'static> {
        let mut optional = Vec::new();
        if let Some(hint) = self.desk.enter_hint() {
            optional.push((Action::Open.first_key(), hint));
        }
        let way_out = if self.desk.has_guest() {
            Some("close")
        } else {
            let depth = self.selection.way_out();
            depth.map(Depth::name).or(self.opened_from)
        };
        if let Some(hint) = way_out {
            optional.push((Action::Cancel.first_key(), hint));
        }
        optional.extend(self.desk.keys().iter().map(|key| (key.first(), key.hint)));
        let deeds = what_matters(self.selection.depth()).into_iter();
        for command in deeds.filter_map(Command::doing) {
            let key = command.key.first();
            let is_shown = |&(own, hint): &(&str, &str)| own == key || hint == command.key.hint;
            let is_open = command.deed == Toggle(self.desk.focus());
            if !is_open && !optional.iter().any(is_shown) && (command.applies)(&self.selection) {
                optional.push((key, command.key.hint));
            }
        }
        optional.push((Action::Help.first_key(), "help"));
        let always = [
            (Action::Palette.first_key(), "commands"),
            (Action::Quit.first_key(), "quit"),
        ];
        loop {
            let line = theme::hints(optional.iter().copied().chain(always));
            if line.width() <= width || optional.pop().is_none() {
                return line;
            }
        }
    }
}
