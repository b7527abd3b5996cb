//! The line at the foot of the screen where the user types.

use super::saving::Document;
use super::sides::Wish;
use super::{Dialog, Explorer};
use crate::analysis::{QUERY_HINT, Side, count};
use crate::ui::model::Origin;
use crate::ui::selection::{Search, Way};
use crate::ui::theme::{ACCENT, FAINT};
use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_input::backend::crossterm::EventHandler;

#[derive(Clone, Copy)]
pub enum Purpose {
    SearchMir,
    SearchDecisions,
    Filter,
    Breakpoint,
    Save(Document),
    Settings(Side),
    Build(Side),
    Execute,
    /// The trial with this place in the advice.
    Ship(usize),
}

pub struct Prompt {
    purpose: Purpose,
    field: tui_input::Input,
}

impl Prompt {
    /// The question, and an example to show until something is typed.
    fn wording(&self) -> (&'static str, &'static str) {
        match self.purpose {
            Purpose::SearchMir => (
                "Search the MIR",
                "any text; Tab searches the decisions instead",
            ),
            Purpose::SearchDecisions => ("Search the decisions", QUERY_HINT),
            Purpose::Filter => ("Filter", QUERY_HINT),
            Purpose::Breakpoint => ("Break on", QUERY_HINT),
            Purpose::Settings(_) => (
                "Compile with",
                "-amdgpu-mfma-vgpr-form=0, or amdgpu-waves-per-eu=2",
            ),
            Purpose::Build(_) => ("Open", "the path of a build's folder, or of a file"),
            Purpose::Execute => (
                "exec",
                "--seed 3 --arg 64 --arg @a.npy --stage final, or --help",
            ),
            Purpose::Ship(_) => ("Write to", "the path of a folder"),
            Purpose::Save(_) => ("Save as", "a path"),
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let (question, example) = self.wording();
        draw_field(frame, area, question, example, &self.field);
    }
}

pub fn draw_field(
    frame: &mut Frame,
    area: Rect,
    question: &str,
    example: &str,
    field: &tui_input::Input,
) {
    let label = Span::styled(format!(" {question}: "), ACCENT);
    let room = usize::from(area.width).saturating_sub(label.width() + 1);
    let hidden = field.visual_scroll(room);
    let column = label.width() + field.visual_cursor().saturating_sub(hidden);
    let typed = match field.value() {
        "" => Span::styled(example, FAINT),
        value => Span::raw(value.chars().skip(hidden).collect::<String>()),
    };
    frame.render_widget(Line::from(vec![label, typed]), area);
    let column = column.min(area.width.saturating_sub(1).into()) as u16;
    frame.set_cursor_position((area.x + column, area.y));
}

impl Explorer {
    pub(super) fn ask(&mut self, purpose: Purpose, suggestion: &str) {
        let field = suggestion.into();
        self.dialog = Some(Dialog::Prompt(Prompt { purpose, field }));
    }

    pub(super) fn type_into(&mut self, mut prompt: Prompt, event: &Event) -> Result<()> {
        match (event.as_key_event().map(|key| key.code), prompt.purpose) {
            (Some(KeyCode::Esc), _) => return Ok(()),
            (Some(KeyCode::Enter), purpose) => {
                return self.submit(purpose, prompt.field.value().trim().to_owned());
            }
            (Some(KeyCode::Tab), Purpose::SearchMir) => prompt.purpose = Purpose::SearchDecisions,
            (Some(KeyCode::Tab), Purpose::SearchDecisions) => prompt.purpose = Purpose::SearchMir,
            _ => {
                prompt.field.handle_event(event);
            }
        }
        self.dialog = Some(Dialog::Prompt(prompt));
        Ok(())
    }

    fn submit(&mut self, purpose: Purpose, text: String) -> Result<()> {
        match purpose {
            Purpose::Filter => self.selection.set_filter(text),
            Purpose::Execute => self.start_running(text)?,
            _ if text.is_empty() => {}
            Purpose::Settings(side) => self.set_side(side, Wish::for_settings(&text)?)?,
            Purpose::Build(side) => self.set_side(side, Wish::plain(Origin::Build(text.into())))?,
            Purpose::SearchMir => self.start_search(Search::Mir(text)),
            Purpose::SearchDecisions => self.start_search(Search::Decisions(text)),
            Purpose::Breakpoint => self.toggle_breakpoint(text),
            Purpose::Ship(place) => self.ship(place, text.into())?,
            Purpose::Save(document) => self.save(document, text.into())?,
        }
        Ok(())
    }

    fn start_search(&mut self, search: Search) {
        self.search = Some(search);
        self.find_match(Way::Forwards);
    }

    fn toggle_breakpoint(&mut self, query: String) {
        if let Some(place) = self.breakpoints.iter().position(|known| *known == query) {
            self.breakpoints.remove(place);
            return self.say(format!("Removed the breakpoint on {query}"));
        }
        let model = self.model();
        let matches = model.matcher(&query);
        let hits = (0..model.steps.len()).filter(|&step| matches(step)).count();
        self.say(format!(
            "The breakpoint on {query} has {}; c continues, and C goes back",
            count(hits, "hit")
        ));
        self.breakpoints.push(query);
    }
}
