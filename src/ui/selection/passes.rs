//! The place in the pipeline: a pass, a line of what it did, and a register on that line.

use super::{Depth, Selection};
use crate::mir::InstId;
use crate::pipeline::{Difference, Fate, Line, Moment};
use crate::study::blame::Blame;
use crate::ui::model::Differences;
use std::sync::Arc;

#[derive(Clone)]
pub struct Stop {
    /// Whose stages these are.
    pub blame: Arc<Blame>,
    pub stage: usize,
    /// At the stage before, if the pass removed it.
    pub line: Option<Moment>,
    /// Among the line's registers.
    pub register: usize,
}

impl Stop {
    pub fn at_stage(blame: &Arc<Blame>, stage: usize) -> Stop {
        Stop {
            blame: blame.clone(),
            stage,
            line: None,
            register: 0,
        }
    }

    pub fn on(blame: &Arc<Blame>, line: Moment) -> Stop {
        Stop {
            line: Some(line),
            ..Stop::at_stage(blame, line.stage)
        }
    }

    /// The same pass in another compile, or else the nearest before it that the other has.
    fn in_other(&self, other: &Arc<Blame>) -> Stop {
        let ours = &self.blame.pipeline.stages;
        for stage in (0..=self.stage).rev() {
            let pass = &ours[stage].pass;
            let earlier_runs = ours[..stage].iter().filter(|own| own.pass == *pass).count();
            let theirs = other.pipeline.stages.iter().enumerate();
            let runs = theirs.filter(|(_, own)| own.pass == *pass);
            if let Some((found, _)) = runs.take(earlier_runs + 1).last() {
                return Stop::at_stage(other, found);
            }
        }
        Stop::at_stage(other, 0)
    }

    /// The first costly line that the pass wrote, or else the first that it touched in a loop, or anywhere.
    fn first_line(&self, difference: &Difference) -> Option<Moment> {
        let interest = |line: &&Line| {
            let step = &self.blame.pipeline[line.at];
            let is_costly =
                step.bank_moves > 0 || step.is_scratch_access || step.is_readfirstlane();
            let is_touched = !matches!(line.fate, Fate::Same | Fate::Former);
            let is_in_loop = step.in_loop.is_some();
            (!is_touched, !(is_costly && is_in_loop), !is_in_loop)
        };
        difference
            .lines
            .iter()
            .min_by_key(interest)
            .map(|line| line.at)
    }
}

impl Selection {
    /// On the cursor's side. `None` until that side's compile has been followed.
    pub fn stop(&self) -> Option<Stop> {
        let run = &self.model.runs[self.side];
        let blame = run.blame()?;
        let mut stop = match &self.stop {
            Some(stop) if Arc::ptr_eq(&stop.blame, &blame) => stop.clone(),
            Some(stop) if stop.blame.has_shape_of(&blame) => Stop {
                blame,
                ..stop.clone()
            },
            Some(stop) if stop.blame.assembly.figures.name == blame.assembly.figures.name => {
                stop.in_other(&blame)
            }
            _ => self.first_stop(&blame),
        };
        if stop.line.is_none()
            && let Some(Ok(differences)) = run.answers.get::<Differences>()
        {
            stop.line = stop.first_line(&differences.0[stop.stage]);
        }
        Some(stop)
    }

    /// From the decisions, the cursor's line after the pass. Otherwise, where the chief cost is inserted.
    fn first_stop(&self, blame: &Arc<Blame>) -> Stop {
        let stage = blame.own_stage;
        if self.is_within(Depth::Decisions) && blame.runs_own_pass {
            let cursor = self.inst().filter(|&(side, _)| side == self.side);
            let line = cursor.and_then(|(_, inst)| blame.moment_of(inst));
            return Stop {
                line,
                ..Stop::at_stage(blame, stage)
            };
        }
        let chief = blame.chief_place(&self.model.runs[self.side]);
        match chief.and_then(|place| blame.insertions[place].as_ref()) {
            Some(insertion) => Stop::on(blame, insertion.birth),
            None if blame.runs_own_pass => Stop::at_stage(blame, stage),
            None => Stop::at_stage(blame, 0),
        }
    }

    /// `None` unless the user is in the pipeline.
    pub fn stop_on_show(&self) -> Option<Stop> {
        if self.depth != Depth::Pipeline {
            return None;
        }
        self.stop()
    }

    pub fn go_to_stop(&mut self, stop: Stop) {
        self.go_to_depth(Depth::Pipeline);
        self.stop = Some(stop);
        self.stamp.cursor += 1;
    }
}

impl Blame {
    /// An instruction of the trace, as the compiler's dump after the pass has it.
    pub fn moment_of(&self, inst: InstId) -> Option<Moment> {
        let place = self.traced.iter().position(|&own| own == Some(inst))?;
        Some(Moment {
            stage: self.own_stage,
            inst: InstId::at(place),
        })
    }

    /// The places in the assembly of what an instruction became.
    pub fn places_of(&self, line: Moment) -> Vec<usize> {
        let is_heir = self.pipeline.heirs_at_end(line);
        let mut places = Vec::new();
        for (place, insertion) in self.insertions.iter().enumerate() {
            if insertion
                .as_ref()
                .is_some_and(|own| is_heir[own.last.inst.index()])
            {
                places.push(place);
            }
        }
        places
    }
}
