//! From an instruction of the final code to its cause.

use super::{Cell, Place, Selection, Stop};
use crate::analysis::Side;

impl Selection {
    /// The instruction of the assembly that the selection stands for: the one last pointed at, or else the chief cost.
    pub fn final_line(&self) -> Option<(Side, usize)> {
        let run = &self.model.runs[self.side];
        let chief = || Some((self.side, run.blame()?.chief_place(run)?));
        let pointed_at = self.final_line.filter(|&(side, _)| side == self.side);
        pointed_at.or_else(chief)
    }

    pub fn point_at_final_line(&mut self, side: Side, place: usize) {
        self.final_line = Some((side, place));
    }

    /// To the decision behind an instruction of the assembly, or else to the pass that inserted it.
    pub fn go_to_cause(&mut self, side: Side, place: usize) {
        let Some(blame) = self.model.runs[side].blame() else {
            return;
        };
        if self.model.blame(side).is_none() {
            return self.say("The search for the cause is still going on");
        }
        let Some(decision) = blame.decision_behind(place) else {
            return self.go_to_insertion(side, place);
        };
        self.jump(Place::decision(side, decision));
        let written = blame.insertions[place].as_ref().and_then(|own| own.inst);
        if blame.causes[place].is_none()
            && let Some(row) = written.and_then(|inst| self.listing.row_of(side, Cell::Inst(inst)))
        {
            self.move_to_row(row);
        }
    }

    pub fn go_to_insertion(&mut self, side: Side, place: usize) {
        let Some(blame) = self.model.runs[side].blame() else {
            return;
        };
        let Some(insertion) = &blame.insertions[place] else {
            return self
                .say("No dump shows this instruction, so the pass that inserted it is not known");
        };
        self.remember_place();
        self.choose_side(side);
        self.go_to_stop(Stop::on(&blame, insertion.birth));
        let mut notice = format!("Inserted by {}.", insertion.who(self.model.trace(side)));
        if let Some(allocation) = &blame.allocation
            && insertion.is_allocators
        {
            notice = allocation.in_brief();
        }
        self.say(notice);
    }
}
