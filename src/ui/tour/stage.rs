//! The upper part of a page: the sample at the page's moment, in one pane or in the whole explorer.

use super::page::{Lesson, Moment, Page, View};
use crate::analysis::Side;
use crate::open::{Options, Sample};
use crate::passes::Kind;
use crate::study::blame::Blame;
use crate::ui::explorer::{Explorer, Opening};
use crate::ui::keys::Action;
use crate::ui::model::{Differences, Request};
use crate::ui::panes::code::{Code, Sides};
use crate::ui::panes::{Input, Seat};
use crate::ui::selection::{Cell, Selection, Stop, Tag};
use anyhow::{Context, Result};
use crossterm::event::{Event, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Rect;

pub struct Stage {
    pub explorer: Explorer,
    /// `None` when the whole explorer is on show.
    seat: Option<Seat>,
}

pub fn explorer_at(lesson: &Lesson, page: &Page, options: &Options) -> Result<Explorer> {
    let name = lesson.sample;
    let sample = Sample::named(name).with_context(|| format!("there is no sample {name}"))?;
    let opening = Opening {
        beside: page.beside.map(str::to_owned),
        step: match page.moment {
            Moment::At(id) => Some(id.to_owned()),
            Moment::Input | Moment::End | Moment::After(_) => None,
        },
        ..Opening::default()
    };
    let mut explorer = Explorer::new(sample.open(options)?, options, opening)?;
    if matches!(page.moment, Moment::End) {
        explorer.selection.go_to_last();
    }
    if let Moment::After(pass) = page.moment {
        go_to_pass(&mut explorer.selection, pass, options)?;
    }
    Ok(explorer)
}

/// A sample's log is small, and is read on the spot.
fn go_to_pass(selection: &mut Selection, pass: &str, options: &Options) -> Result<()> {
    let model = selection.model().clone();
    for request in [
        Request::about::<Blame>(Side::Left),
        Request::about::<Differences>(Side::Left),
    ] {
        request
            .slot(&model)
            .fill(Ok(request.work_out(&model.runs, options)?));
    }
    let blame = model.runs.left.blame().context("the sample is no log")?;
    let stage = blame
        .pipeline
        .stages
        .iter()
        .rposition(|stage| stage.pass == pass);
    let stage = stage.with_context(|| format!("the log has no dump after {pass}"))?;
    selection.go_to_stop(Stop::at_stage(&blame, stage));
    Ok(())
}

impl Stage {
    pub fn new(lesson: &Lesson, page: &Page, options: &Options) -> Result<Stage> {
        let seat = match page.view {
            View::Code => Some(Seat::new(Box::new(Code::new(Sides::One, false)))),
            View::BothSides => Some(Seat::new(Box::new(Code::new(Sides::Both, false)))),
            View::Pane(spec) => Some(Seat::new((spec.new)())),
            View::Explorer => None,
        };
        let mut stage = Stage {
            explorer: explorer_at(lesson, page, options)?,
            seat,
        };
        let selection = &mut stage.explorer.selection;
        if !page.answers.is_empty() {
            selection.go_to_eve_of(selection.step());
        } else if matches!(page.moment, Moment::End) && page.view != View::Explorer {
            selection.show_result();
        }
        if page.view != View::Explorer {
            stage.annotate(page, !page.answers.is_empty());
        }
        Ok(stage)
    }

    pub fn selection(&self) -> &Selection {
        &self.explorer.selection
    }

    /// Makes the decision that the page asks about, and gives its verdict.
    pub fn reveal(&mut self, page: &Page) -> Option<&'static str> {
        let selection = &mut self.explorer.selection;
        selection.go_to_step(selection.step());
        self.annotate(page, false);
        let (side, id) = self.selection().decision()?;
        Some(self.selection().model().trace(side)[id].facts.verdict())
    }

    /// The pass's own, under LLVM's rule.
    pub fn reason(&self) -> String {
        let model = self.selection().model();
        let decision = self.selection().decision();
        let reason = decision.map(|(side, id)| model.narrator(side).set_out(model.trace(side), id));
        reason.unwrap_or_default()
    }

    /// A page's own remarks take the place of the decision's evidence.
    fn annotate(&mut self, page: &Page, is_asking: bool) {
        let selection = &mut self.explorer.selection;
        if !page.remarks.is_empty() {
            let function = selection.function(Side::Left);
            let remarked = function.insts().filter_map(|inst| {
                let text = function.inst_text(inst);
                let remark = page
                    .remarks
                    .iter()
                    .find(|remark| text.contains(remark.on))?;
                Some((inst, Tag::Remark(remark.says)))
            });
            let remarked: Vec<_> = remarked.collect();
            // With no decision to point at, the cursor starts where the remarks do.
            let first = remarked.first().filter(|_| selection.decision().is_none());
            if let Some(row) = first
                .and_then(|&(inst, _)| selection.listing().row_of(Side::Left, Cell::Inst(inst)))
            {
                selection.move_to_row(row);
            }
            return selection.replace_tags(Side::Left, remarked.into_iter().collect());
        }
        let Some((side, id)) = selection.decision() else {
            return;
        };
        selection.mark_evidence(side, id);
        // A role such as "refused by" would give the answer away, but a score is to be worked out from its roles.
        if is_asking && selection.model().trace(side)[id].facts.kind() != Kind::Score {
            for side in Side::BOTH {
                let tagged = selection.listing().notes[side].tags.keys();
                let hints = tagged.map(|&inst| (inst, Tag::Remark("look here")));
                selection.replace_tags(side, hints.collect());
            }
        }
    }

    /// The text of the function on show.
    pub fn code(&self) -> String {
        self.selection().function(Side::Left).body_text()
    }

    /// Whether the tour keeps a key from the explorer. An open menu or prompt takes all but those that turn the page.
    pub fn keeps(&self, is_for_tour: bool, turns_page: bool) -> bool {
        match self.explorer.is_in_dialog() {
            true => turns_page && !self.explorer.is_typing(),
            false => is_for_tour,
        }
    }

    /// The keys and the wheel that move within the pane.
    pub fn move_about(&mut self, event: &Event) {
        let action = event.as_key_event().as_ref().and_then(Action::of);
        let input = match (action, event.as_mouse_event().map(|mouse| mouse.kind)) {
            (Some(Action::Down), _) => Input::Move(1),
            (Some(Action::Up), _) => Input::Move(-1),
            (Some(action @ (Action::ScrollLeft | Action::ScrollRight)), _) => Input::Action(action),
            (_, Some(MouseEventKind::ScrollDown)) => Input::Scroll(1),
            (_, Some(MouseEventKind::ScrollUp)) => Input::Scroll(-1),
            _ => return,
        };
        if let Some(seat) = &mut self.seat {
            seat.place(&self.explorer.selection, seat.area);
            seat.pane.handle(input, &mut self.explorer.selection);
        }
    }

    pub fn fit(&mut self, area: Rect) {
        match &mut self.seat {
            Some(seat) => seat.place(&self.explorer.selection, Some(area)),
            None => self.explorer.fit(area),
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        match &self.seat {
            Some(seat) => seat.draw(self.selection(), frame.buffer_mut(), false),
            None => self.explorer.draw(frame, area),
        }
    }
}
