//! The fewest flips that remove a waterfall loop, or keep a loop's uniform work off the VALU.

use crate::analysis::check::{Finding, Severity, check_run};
use crate::analysis::uniformity::{Uniformities, Uniformity};
use crate::measure::Loops;
use crate::mir::target::amdgpu::op;
use crate::mir::target::{Opcode, Trait};
use crate::mir::{DefUse, Function, InstId, VReg};
use crate::open::Input;
use crate::passes::fix_sgpr_copies::Choice;
use crate::passes::{DecisionId, Kind, Replay, Settings, Trace};
use rustc_hash::FxHashSet;

/// One flip can bring up a choice that was not there before, but not for ever.
const MOST_ROUNDS: usize = 8;
/// Among this many flips, every subset is tried. Of more, each is left out in turn.
const MOST_FOR_EVERY_SUBSET: usize = 6;
const MOST_FLIPS: usize = 64;

#[derive(Clone)]
pub struct Fix {
    pub function: String,
    pub flips: Vec<String>,
    pub removes_every_waterfall: bool,
    /// The debug locations of what the flips read from one lane. Each is empty if there is none.
    pub values: Vec<String>,
    /// The same for the vector loads that those depend on.
    pub loads: Vec<String>,
    pub certainty: Certainty,
    /// An error that the flips add. They are then known to be wrong.
    pub error: Option<Finding>,
}

/// Whether the values are uniform. The surest is the least.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Uniform,
    /// See `Uniformities::in_whole_rows`.
    InWholeRows {
        wave_size: u32,
    },
    /// With why one may differ between lanes.
    Doubtful(String),
}

/// Waterfall loops, and then vector instructions in loops.
type Burden = (usize, usize);

struct Search<'a> {
    input: &'a Input,
    original: &'a Trace,
    before: &'a Function,
    in_any_group: Uniformities,
    in_whole_rows: Uniformities,
}

pub fn run(input: &Input, original: &Trace, flips: &[String]) -> Trace {
    let before = Replay::at_end(original).seek(original, 0).clone();
    let mut settings: Settings = input.settings.clone();
    settings.flips.extend_from_slice(flips);
    original.pass.run(original.rule, before, &settings)
}

/// One fix that flips only uniform values, and another if more can be had by assuming that others are.
pub fn search(input: &Input, original: &Trace) -> Vec<Fix> {
    if culprits(original).is_empty() {
        return Vec::new();
    }
    let replay = Replay::at_start(original);
    let before = replay.function();
    let in_any_group = Uniformities::of(before);
    let search = Search {
        input,
        original,
        before,
        in_whole_rows: in_any_group.in_whole_rows(before),
        in_any_group,
    };
    let mut least = burden(original);
    let mut fixes = Vec::new();
    for allows_doubt in [false, true] {
        let (flips, reached) = search.flip_all(allows_doubt);
        if reached < least {
            fixes.push(search.fix(search.fewest(flips, reached)));
            least = reached;
        }
    }
    fixes
}

fn burden(trace: &Trace) -> Burden {
    let function = &trace.function;
    if trace.crash().is_some() {
        return (usize::MAX, 0);
    }
    let loops = Loops::of(function);
    let is_vector_work =
        |&inst: &InstId| function[inst].is(Trait::VALU) && loops.holds(function, inst);
    (
        trace.of_kind(Kind::Waterfall).count(),
        function.insts().filter(is_vector_work).count(),
    )
}

/// The scores that led to a waterfall loop, or to a move to the VALU inside a loop.
fn culprits(trace: &Trace) -> Vec<DecisionId> {
    let function = &trace.function;
    let loops = Loops::of(function);
    let is_in_loop = |inst: InstId| function[inst].is(Trait::VALU) && loops.holds(function, inst);
    let moves = trace
        .of_kind(Kind::Move)
        .filter(|&id| trace.inserted_by(id).any(is_in_loop));
    let chose_valu = |&id: &DecisionId| {
        let score = trace[id].facts.score();
        trace.can_flip(id)
            && !trace[id].is_flipped
            && score.is_some_and(|score| score.verdict == Choice::Valu)
    };
    let effects = trace.of_kind(Kind::Waterfall).chain(moves);
    let mut culprits: Vec<_> = effects
        .filter_map(|id| trace.causes(id).find(chose_valu))
        .collect();
    culprits.sort();
    culprits.dedup();
    culprits
}

impl Search<'_> {
    fn run(&self, flips: &[String]) -> Trace {
        run(self.input, self.original, flips)
    }

    fn flip_all(&self, allows_doubt: bool) -> (Vec<String>, Burden) {
        let mut flips = Vec::new();
        let mut trace = self.original.clone();
        let mut best = (Vec::new(), burden(&trace));
        for _ in 0..MOST_ROUNDS {
            let is_allowed = |&id: &DecisionId| {
                allows_doubt || !matches!(self.certainty(&trace, id), Certainty::Doubtful(_))
            };
            let more = culprits(&trace).into_iter().filter(is_allowed);
            let known = flips.len();
            flips.extend(more.map(|id| trace.label(id)));
            if flips.len() == known || flips.len() > MOST_FLIPS {
                break;
            }
            trace = self.run(&flips);
            if burden(&trace) < best.1 {
                best = (flips.clone(), burden(&trace));
            }
        }
        best
    }

    fn fewest(&self, mut flips: Vec<String>, goal: Burden) -> Vec<String> {
        let suffices = |flips: &Vec<String>| burden(&self.run(flips)) <= goal;
        for place in (0..flips.len()).rev() {
            if flips.len() <= MOST_FOR_EVERY_SUBSET {
                break;
            }
            let mut fewer = flips.clone();
            fewer.remove(place);
            if suffices(&fewer) {
                flips = fewer;
            }
        }
        if flips.len() > MOST_FOR_EVERY_SUBSET {
            return flips;
        }
        let mut subsets: Vec<u32> = (1..1 << flips.len()).collect();
        subsets.sort_by_key(|subset| subset.count_ones());
        let members = |subset: u32| {
            let places = (0..flips.len()).filter(|place| subset >> place & 1 == 1);
            places.map(|place| flips[place].clone()).collect()
        };
        subsets
            .into_iter()
            .map(members)
            .find(suffices)
            .unwrap_or(flips)
    }

    /// The register of the input that a score is about.
    fn source(&self, trace: &Trace, id: DecisionId) -> Option<VReg> {
        let source = trace[id].facts.score()?.source.as_virtual();
        source.filter(|source| source.index() < self.before.vregs.len())
    }

    fn certainty(&self, trace: &Trace, id: DecisionId) -> Certainty {
        let Some(source) = self.source(trace, id) else {
            return Certainty::Doubtful("it is made by the pass".to_owned());
        };
        if self.in_any_group.of_reg(source) == Uniformity::Uniform {
            return Certainty::Uniform;
        }
        let (Uniformity::Divergent(origin) | Uniformity::Unknown(origin)) =
            self.in_whole_rows.of_reg(source)
        else {
            return Certainty::InWholeRows {
                wave_size: self.before.subtarget.wave_size,
            };
        };
        let text = self.before.inst_text(origin.inst);
        let text = text.split(", debug-location").next().unwrap_or(&text);
        Certainty::Doubtful(format!(
            "it depends on `{text}`, which {}",
            origin.cause.words()
        ))
    }

    /// The checker runs both, so it finds a value that does differ between lanes.
    fn new_error(&self, flipped: &Trace) -> Option<Finding> {
        let errors = |trace: &Trace| {
            let mut findings = check_run(trace);
            findings.retain(|finding| finding.severity == Severity::Error);
            findings
        };
        let mut new = errors(flipped);
        if !new.is_empty() {
            let old = errors(self.original);
            new.retain(|finding| old.iter().all(|known| known.code != finding.code));
        }
        new.into_iter().next()
    }

    fn fix(&self, flips: Vec<String>) -> Fix {
        let trace = self.run(&flips);
        let ids: Vec<_> = flips.iter().filter_map(|label| trace.find(label)).collect();
        let sources: Vec<_> = ids
            .iter()
            .filter_map(|&id| self.source(&trace, id))
            .collect();
        // These only put a descriptor together, and have no counterpart in the source.
        let assembles = |def: InstId| {
            matches!(
                self.before[def].opcode,
                Opcode::COPY | Opcode::REG_SEQUENCE | op::V_AND_B32_e64 | op::V_OR_B32_e64
            )
        };
        let is_load = |def: InstId| self.before[def].is(Trait::LOAD);
        let certainties = ids.iter().map(|&id| self.certainty(&trace, id));
        let waterfalls = |trace: &Trace| trace.of_kind(Kind::Waterfall).count();
        Fix {
            function: self.before.name.clone(),
            removes_every_waterfall: waterfalls(self.original) > 0 && waterfalls(&trace) == 0,
            values: self.nearest(&sources, &|def| !assembles(def)),
            loads: self.nearest(&sources, &is_load),
            certainty: certainties.max().unwrap_or(Certainty::Uniform),
            error: self.new_error(&trace),
            flips,
        }
    }

    /// Going back from these registers through vector registers, the locations of the first instructions of a sort.
    fn nearest(&self, sources: &[VReg], is_wanted: &dyn Fn(InstId) -> bool) -> Vec<String> {
        let function = self.before;
        let lists = DefUse::of(function);
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = sources.to_vec();
        while let Some(reg) = pending.pop() {
            let is_vector = function.class(reg).is_some_and(|class| class.has_vectors());
            let Some(def) = lists.def(reg) else {
                continue;
            };
            if !is_vector || !seen.insert(reg) {
                continue;
            }
            if is_wanted(def) {
                found.push(function.text(function[def].debug_location).to_owned());
            } else {
                pending.extend(
                    function[def]
                        .inputs()
                        .filter_map(|(_, input)| input.reg.as_virtual()),
                );
            }
        }
        found
    }
}
