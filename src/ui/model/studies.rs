//! The studies that the commands make, as questions about one run. The explorer shows their figures and adds none.

use super::{Answer, Model, Origin, Request, Run, RunQuestion};
use crate::analysis::Side;
use crate::open::Options;
use crate::pipeline::Difference;
use crate::pipeline::assembly::{Assembly, Cost};
use crate::study::advise::{self, Advice, Progress};
use crate::study::blame::{self, Blame};
use crate::study::check;
use crate::toolchain::Compiler;
use anyhow::{Context, Result};
use std::sync::Arc;

/// From the most to the least that one of them is likely to cost.
const COSTS_BY_WEIGHT: [Cost; 4] = [
    Cost::Waterfall,
    Cost::BankMove,
    Cost::Scratch,
    Cost::Readfirstlane,
];

impl RunQuestion for Blame {
    const DOING: &'static str = "compiling…";

    /// One compile gives all but the causes, which take several more.
    fn work_out(run: &Run, options: &Options, so_far: &(dyn Fn(Blame) + Sync)) -> Result<Blame> {
        let followed = blame::follow(&run.subject.input, &[&run.trace], options)?.remove(0)?;
        if followed.assembly.overhead() == 0 {
            return Ok(followed);
        }
        so_far(followed);
        blame::blame(&run.subject.input, &[&run.trace], options)?.remove(0)
    }
}

/// One for each stage of the run's pipeline. It is asked for once the blame is in.
pub struct Differences(pub Vec<Difference>);

impl RunQuestion for Differences {
    const DOING: &'static str = "comparing the passes…";

    fn work_out(run: &Run, _: &Options, _: &(dyn Fn(Self) + Sync)) -> Result<Self> {
        let blame = run.blame().context("the compile has not been followed")?;
        Ok(Differences(blame.pipeline.differences()))
    }
}

pub struct Advised {
    pub advice: Advice,
    /// How many compiles have ended. `None` once all have.
    pub progress: Option<usize>,
}

impl RunQuestion for Advised {
    const DOING: &'static str = "trying changes…";

    fn work_out(run: &Run, options: &Options, so_far: &(dyn Fn(Self) + Sync)) -> Result<Self> {
        let report = |progress: Progress| {
            so_far(Advised {
                advice: progress.advice[0].clone(),
                progress: Some(progress.done),
            });
        };
        let input = &run.subject.input;
        let traces = vec![input.run(run.subject.function().clone(), None)?];
        Ok(Advised {
            advice: advise::advise_on(input, traces, options, &report)?.remove(0),
            progress: None,
        })
    }
}

/// What `check --final` says of how far it got. Its findings join the run's.
pub struct FinalCheck(pub Vec<String>);

impl RunQuestion for FinalCheck {
    const DOING: &'static str = "running the final code…";

    fn work_out(run: &Run, options: &Options, _: &(dyn Fn(Self) + Sync)) -> Result<Self> {
        let mut input = run.input_alone()?;
        let request = check::Request {
            rule: Some(run.trace.rule.name),
            is_after: false,
            runs_final_code: true,
        };
        let checked = check::check(&mut input, options, &request)?.remove(0);
        if !options.cancel.is_cancelled() {
            run.final_findings.get_or_init(|| checked.findings);
        }
        Ok(FinalCheck(checked.extent))
    }
}

/// Those that are installed, but for the run's own.
pub struct Compilers(pub Vec<Compiler>);

impl RunQuestion for Compilers {
    const DOING: &'static str = "looking for compilers…";

    fn work_out(run: &Run, options: &Options, _: &(dyn Fn(Self) + Sync)) -> Result<Self> {
        let input = &run.subject.input;
        let own = input.find_llc(options).ok();
        let mut all = input.installed_compilers(options);
        all.retain(|compiler| Some(compiler) != own.as_ref());
        Ok(Compilers(all))
    }
}

impl Run {
    /// `None` until the compile has been followed. It has no causes until `Model::blame` has it too.
    pub fn blame(&self) -> Option<Arc<Blame>> {
        self.answers.so_far()
    }

    /// Whether the compile that was followed gives other code than the build has.
    pub fn is_unreproduced(&self) -> bool {
        self.blame().is_some_and(|blame| !blame.is_reproduced())
    }

    /// Whether its final code can be had without being asked for: it is from IR, or from a whole log.
    pub fn has_final_code(&self) -> bool {
        self.subject.input.ir.is_some() || self.is_from_whole_log
    }

    /// Calls `read` with the build's own assembly, or else with the compile's.
    pub fn with_final_code<T>(&self, read: impl FnOnce(&Assembly) -> T) -> Option<T> {
        match self.blame() {
            Some(blame) => Some(read(blame.measured())),
            None => self.shipped.as_ref().map(read),
        }
    }
}

impl Model {
    pub fn blame(&self, side: Side) -> Option<Answer<Blame>> {
        self.runs[side].answers.get()
    }

    /// Whether the right side would compile to what the left does, so that compiling it would show nothing.
    pub fn are_sides_alike(&self) -> bool {
        let inputs = self.runs.as_ref().map(|run| &run.subject.input);
        Arc::ptr_eq(inputs.left, inputs.right) && !self.differs_anywhere()
    }

    /// Advice is about the input as it was opened, and puts its changes on the right.
    pub fn is_advised(&self, side: Side) -> bool {
        let left = &self.runs.left;
        let is_compiled = left.blame().is_some_and(|blame| blame.compiler.is_some());
        side == Side::Left && matches!(left.subject.origin, Origin::Own) && is_compiled
    }

    /// For the left, and for the right if that differs or has the cursor.
    pub fn blame_requests(&self, cursor: Side) -> Vec<Request> {
        let mut requests = vec![Request::about::<Blame>(Side::Left)];
        if cursor == Side::Right || !self.are_sides_alike() {
            requests.push(Request::about::<Blame>(Side::Right));
        }
        requests
    }

    /// The costs that either side has in its final loops, and then those that it has only on the way.
    pub fn costs_to_show(&self) -> Vec<Cost> {
        let blames: Vec<_> = self.runs.iter().filter_map(|run| run.blame()).collect();
        let mut costs = COSTS_BY_WEIGHT.to_vec();
        costs.retain(|&cost| {
            let mut stages = blames.iter().flat_map(|blame| &blame.pipeline.stages);
            stages.any(|stage| stage.count(cost) > 0)
        });
        costs.sort_by_key(|&cost| blames.iter().all(|blame| blame.assembly.count(cost) == 0));
        costs
    }

    /// Why the sides' final figures may differ for more than the one reason, if they may.
    pub fn unlike_compilers(&self) -> Option<String> {
        let left = self.runs.left.blame()?.compiler.clone()?;
        let right = self.runs.right.blame()?.compiler.clone()?;
        let inputs = self.runs.as_ref().map(|run| &run.subject.input);
        if left == right || !Arc::ptr_eq(inputs.left, inputs.right) {
            return None;
        }
        Some(format!(
            "The left is finished by {} and the right by {}, so they may differ for that reason too.",
            left.name(),
            right.name()
        ))
    }
}

impl Blame {
    /// Whether a place in its pipeline or its assembly is one in the other's too, as it is before and after the causes are found.
    pub fn has_shape_of(&self, other: &Blame) -> bool {
        let sizes = |blame: &Blame| {
            Vec::from_iter(blame.pipeline.stages.iter().map(|stage| stage.steps.len()))
        };
        sizes(self) == sizes(other) && self.assembly.has_same_code(&other.assembly)
    }

    /// The place in the assembly of the instruction to look at first: one with the main cause, or else the weightiest.
    pub fn chief_place(&self, run: &Run) -> Option<usize> {
        let weight = |cost: Cost| COSTS_BY_WEIGHT.iter().position(|&own| own == cost);
        if let Some(main) = self.main_cause() {
            let caused = self
                .costly()
                .filter(|(_, costly)| costly.cause == Some(main));
            return caused
                .min_by_key(|(_, costly)| weight(costly.cost))
                .map(|(place, _)| place);
        }
        let groups = self.groups(&run.trace);
        let chief = groups.iter().min_by_key(|group| weight(group.cost))?;
        Some(chief.place)
    }
}
