//! What the pane's keys do.

use super::rows::{self, Row, Target};
use super::{Pressures, Tab};
use crate::analysis::Side;
use crate::pipeline::Moment;
use crate::render::registers as words;
use crate::study::registers::{Focus, Value};
use crate::ui::panes::Reply;
use crate::ui::selection::{Cell, Depth, Place, Selection, Stop, Way};
use crossterm::event::KeyCode;
use strum::VariantArray;

impl Pressures {
    fn show(&mut self, tab: Tab) {
        self.tab = tab;
        self.open_group = None;
        self.cursor = 0;
        self.are_rows_fresh = false;
        self.scroll.follow();
    }

    fn go_to_stage(&mut self, stage: usize, selection: &mut Selection) {
        let Some(shown) = &self.shown else { return };
        self.wanted = Some(Focus {
            stage,
            ..shown.view.focus
        });
        if stage != shown.view.focus.stage {
            self.followed = None;
        }
        if let (Depth::Pipeline, Some(blame)) = (selection.depth(), &shown.blame) {
            selection.go_to_stop(Stop::at_stage(blame, stage));
            self.seen_stop = selection.stop().map(|stop| (stop.stage, stop.line));
        }
    }

    pub(super) fn press(&mut self, key: KeyCode, selection: &mut Selection) {
        let Some(shown) = &self.shown else { return };
        let focus = shown.view.focus;
        match key {
            KeyCode::Char('v') => self.show(after(self.tab, Tab::VARIANTS)),
            KeyCode::Char('f') => {
                self.wanted = Some(Focus {
                    is_in_loops: !focus.is_in_loops,
                    ..focus
                })
            }
            KeyCode::Char('$') => {
                self.wanted = Some(Focus {
                    bank: after(focus.bank, &shown.registers.banks()),
                    ..focus
                })
            }
            KeyCode::Right | KeyCode::Char('l') => self.step(Way::Forwards, selection),
            _ => self.step(Way::Backwards, selection),
        }
    }

    fn step(&mut self, way: Way, selection: &mut Selection) {
        let Some(shown) = &self.shown else { return };
        let telling = words::telling_stages(&shown.registers, shown.registers.usual_stage);
        let mut beyond = way.beyond(shown.view.focus.stage, shown.registers.passes.len());
        match beyond.find(|stage| telling.contains(stage)) {
            Some(stage) => self.go_to_stage(stage, selection),
            None => selection.say("No pass in that direction changes a peak"),
        }
    }

    pub(super) fn open(&mut self, selection: &mut Selection) -> Reply {
        let (Some(shown), Some(row)) = (&self.shown, self.rows.get(self.cursor)) else {
            return Reply::Done;
        };
        match row.target.clone() {
            Target::Nothing => {}
            Target::Group(group, _) => {
                self.open_group = if self.open_group == Some(group) {
                    None
                } else {
                    Some(group)
                };
                self.rows = rows::of(shown, self.tab, self.open_group);
                let is_it = |row: &Row| matches!(row.target, Target::Group(own, _) if own == group);
                self.cursor = self.rows.iter().position(is_it).unwrap_or(0);
            }
            Target::Value(value) => {
                let stage = match self.tab {
                    Tab::Evicted => shown.registers.usual_stage,
                    _ => shown.view.focus.stage,
                };
                self.go_to_stage(stage, selection);
                self.show(Tab::Code);
                self.followed = Some(value.reg);
                self.sought = value.definition.map(|definition| definition.inst);
            }
            Target::Stage(stage) => {
                self.go_to_stage(stage, selection);
                self.show(Tab::Live);
            }
            Target::Line(_, inst) => {
                match &shown.blame {
                    Some(blame) => {
                        selection.remember_place();
                        selection.go_to_stop(Stop::on(
                            blame,
                            Moment {
                                stage: shown.view.focus.stage,
                                inst,
                            },
                        ));
                    }
                    None => selection.jump(Place::line(selection.side(), Cell::Inst(inst))),
                }
                return Reply::Jumped;
            }
        }
        Reply::Done
    }

    pub(super) fn go_to_decision(&self, selection: &mut Selection) -> Reply {
        match self.rows.get(self.cursor).map(|row| &row.target) {
            Some(Target::Value(value) | Target::Group(_, value)) => {
                match place_of(value, selection.side()) {
                    Some(place) => {
                        selection.jump(place);
                        return Reply::Jumped;
                    }
                    None => selection.say(format!(
                        "{} was made after the pass, so no decision is about it",
                        value.name
                    )),
                }
            }
            _ => selection.say("Put the cursor on a value first"),
        }
        Reply::Done
    }
}

/// Its first decision, or else just its definition.
fn place_of(value: &Value, side: Side) -> Option<Place> {
    Some(Place {
        side,
        decision: value.decisions.first().copied(),
        line: Some(Cell::Inst(value.traced?)),
    })
}

/// It goes round at the end.
fn after<T: Copy + PartialEq>(current: T, all: &[T]) -> T {
    let mut later = all.iter().skip_while(|&&own| own != current).skip(1);
    later.next().or(all.first()).copied().unwrap_or(current)
}
