//! Where the selection is in the kernel's own source.

use super::{Depth, Selection};
use crate::analysis::{Side, SourceLine};
use crate::mir::InstId;
use crate::pipeline::{Frame, Location, Moment};
use crate::study::blame::Blame;
use crate::ui::model::Run;

impl Selection {
    /// The line, and then each call that it was inlined at.
    pub fn source_frames(&self) -> Vec<SourceLine> {
        let frames = match self.depth {
            Depth::Summary => self.final_line().and_then(|(side, place)| {
                let run = &self.model.runs[side];
                Some(run.frames_of_final_line(&*run.blame()?, place))
            }),
            Depth::Pipeline => self.stop().and_then(|stop| {
                let run = &self.model.runs[self.side];
                Some(run.frames_at(&stop.blame, stop.line?))
            }),
            Depth::Decisions => self.inst().map(|(side, inst)| self.frames_near(side, inst)),
        };
        frames.unwrap_or_default()
    }

    /// A copy often has no place of its own, and then takes that of its first reader.
    fn frames_near(&self, side: Side, inst: InstId) -> Vec<SourceLine> {
        let run = &self.model.runs[side];
        let frames = run.frames_of(inst);
        if !frames.is_empty() {
            return frames;
        }
        let function = self.function(side);
        let Some(result) = function[inst].result() else {
            return frames;
        };
        let reads_it = |&other: &InstId| {
            function[other]
                .inputs()
                .any(|(_, input)| input.reg == result)
        };
        let reader = function.insts().find(reads_it);
        reader
            .map(|reader| run.frames_of(reader))
            .unwrap_or_default()
    }
}

impl Run {
    pub fn frames_of(&self, inst: InstId) -> Vec<SourceLine> {
        let function = &self.trace.function;
        match function.text(function[inst].debug_location) {
            "" => Vec::new(),
            location => self.metadata().frames(location),
        }
    }

    /// Those that it has at that stage, or else those that it had last.
    pub fn frames_at(&self, blame: &Blame, line: Moment) -> Vec<SourceLine> {
        let pipeline = &blame.pipeline;
        let mut locations = pipeline
            .past(line)
            .filter_map(|at| pipeline[at].location.as_ref());
        let location = locations.find(|own| own.0.first().is_some_and(|frame| frame.line > 0));
        self.frames_in(location.map(AsRef::as_ref))
    }

    /// The first instruction of a stage that comes from a line, or from what was inlined at it.
    pub fn first_of_line(&self, blame: &Blame, stage: usize, place: &SourceLine) -> Option<Moment> {
        let is_it = |frame: &Frame| frame.line as usize == place.line && frame.path == place.file;
        let mut steps = blame.pipeline.stages[stage].steps.iter();
        let found = steps.position(|step| {
            step.location
                .as_ref()
                .is_some_and(|own| own.0.iter().any(is_it))
        })?;
        Some(Moment {
            stage,
            inst: InstId::at(found),
        })
    }

    pub fn frames_of_final_line(&self, blame: &Blame, place: usize) -> Vec<SourceLine> {
        let insertion = blame.insertions[place].as_ref();
        self.frames_in(insertion.and_then(|own| own.location.as_deref()))
    }

    fn frames_in(&self, location: Option<&Location>) -> Vec<SourceLine> {
        let frames = location.into_iter().flat_map(|location| &location.0);
        let known = frames.filter(|frame| frame.line > 0);
        known
            .map(|frame| self.metadata().line_in(&frame.path, frame.line as usize))
            .collect()
    }
}
