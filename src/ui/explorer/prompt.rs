//! The line at the foot of the screen where the user types.

use super::Explorer;
use super::saving::Document;
use super::stepping::Way;
use crate::analysis::{QUERY_HINT, count};
use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use tui_input::backend::crossterm::EventHandler;

#[derive(Clone, Copy)]
pub enum Purpose {
    SearchMir,
    SearchDecisions,
    Filter,
    Breakpoint,
    GoTo,
    Save(Document),
}

pub struct Prompt {
    purpose: Purpose,
    pub field: tui_input::Input,
}

impl Prompt {
    /// The question, and an example to show until something is typed.
    pub fn wording(&self) -> (&'static str, &'static str) {
        match self.purpose {
            Purpose::SearchMir => (
                "Search the MIR",
                "any text; Tab searches the decisions instead",
            ),
            Purpose::SearchDecisions => ("Search the decisions", QUERY_HINT),
            Purpose::Filter => ("Filter", QUERY_HINT),
            Purpose::Breakpoint => ("Break on", QUERY_HINT),
            Purpose::GoTo => ("Go to", "an id such as score:%2, or a number"),
            Purpose::Save(_) => ("Save as", "a path"),
        }
    }
}

impl Explorer {
    pub(super) fn ask(&mut self, purpose: Purpose, suggestion: &str) {
        self.prompt = Some(Prompt {
            purpose,
            field: suggestion.into(),
        });
    }

    pub(super) fn type_into_prompt(&mut self, event: &Event) -> Result<()> {
        let Some(mut prompt) = self.prompt.take() else {
            return Ok(());
        };
        match (event.as_key_event().map(|key| key.code), prompt.purpose) {
            (Some(KeyCode::Esc), _) => return Ok(()),
            (Some(KeyCode::Enter), purpose) => {
                return self.submit(purpose, prompt.field.value().trim().to_owned());
            }
            (Some(KeyCode::Tab), Purpose::SearchMir) => prompt.purpose = Purpose::SearchDecisions,
            (Some(KeyCode::Tab), Purpose::SearchDecisions) => prompt.purpose = Purpose::SearchMir,
            _ => _ = prompt.field.handle_event(event),
        }
        self.prompt = Some(prompt);
        Ok(())
    }

    fn submit(&mut self, purpose: Purpose, text: String) -> Result<()> {
        match purpose {
            Purpose::Filter => self.set_filter(text),
            _ if text.is_empty() => {}
            Purpose::SearchMir | Purpose::SearchDecisions => {
                self.search = Some((matches!(purpose, Purpose::SearchDecisions), text));
                self.find_match(Way::Forwards);
            }
            Purpose::Breakpoint => self.toggle_breakpoint(text),
            Purpose::GoTo => {
                self.remember_place();
                self.go_or_say(
                    self.step_named(&text),
                    &format!("There is no decision {text}"),
                );
            }
            Purpose::Save(document) => self.save(document, text.into())?,
        }
        Ok(())
    }

    pub(super) fn set_filter(&mut self, filter: String) {
        self.outline.filter = filter;
        self.outline.rebuild(&self.session);
        if self.outline.filter.is_empty() {
            return;
        }
        let rows = &self.outline.rows;
        let matching: usize = rows.iter().skip(1).map(|row| row.1).sum();
        let nearest = rows
            .iter()
            .skip(1)
            .find(|row| row.0 >= self.outermost())
            .or(rows.last())
            .map(|row| row.0);
        nearest.into_iter().for_each(|step| self.go_to_step(step));
        self.say(format!(
            "The filter leaves {}; Esc clears it",
            count(matching, "decision")
        ));
    }

    fn toggle_breakpoint(&mut self, query: String) {
        if let Some(place) = self.breakpoints.iter().position(|known| *known == query) {
            self.breakpoints.remove(place);
            return self.say(format!("Removed the breakpoint on {query}"));
        }
        let matches = self.session.matcher(&query);
        let hits = (0..self.session.steps.len())
            .filter(|&step| matches(step))
            .count();
        drop(matches);
        self.say(format!(
            "The breakpoint on {query} has {}; c continues, and C goes back",
            count(hits, "hit")
        ));
        self.breakpoints.push(query);
    }
}
