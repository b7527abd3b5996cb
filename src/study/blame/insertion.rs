//! Names the pass, and the decision, that inserted an instruction.

use crate::analysis::check::Editors;
use crate::mir::target::{Arch, Opcode};
use crate::mir::{BlockId, Function, InstId, RegFlags};
use crate::passes::{DecisionId, Trace};
use crate::pipeline::assembly::Cost;
use crate::pipeline::{Location, Moment, Pipeline};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// In instructions. A move's purpose is no further from it than this.
const NEIGHBOURHOOD: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub struct Insertion {
    pub pass: String,
    /// The instruction in the last dump, and where it first did the work that it does there.
    pub last: Moment,
    pub birth: Moment,
    /// Set if `pass` is the one that mirstep runs.
    pub decision: Option<DecisionId>,
    /// For a copy that was cheap until `pass` chose its registers: the pass that inserted it.
    pub copied_by: Option<String>,
    pub is_allocators: bool,
    /// Whether `pass` ran before mirstep's own.
    pub is_earlier: bool,
    /// Whether it is a bank move that the allocator meant as a spill, and that found a free register.
    pub was_spill: bool,
    /// What it was when mirstep's pass ended, and the decision that wrote that.
    pub inst: Option<InstId>,
    pub writer: Option<DecisionId>,
    /// Its own source line, or else that of the instruction that it serves.
    pub source: Option<String>,
    /// The same, with the calls that it was inlined at.
    pub location: Option<Arc<Location>>,
}

/// The pass that made the input.
pub fn selector(trace: &Trace) -> &'static str {
    match trace.pass.arch {
        _ if trace.pass.name == "regbankselect" => "legalizer",
        Arch::Amdgpu if !trace.function.has_property("selected") => "amdgpu-isel",
        _ => "instruction-select",
    }
}

pub struct Judge<'a> {
    pipeline: &'a Pipeline,
    own_stage: usize,
    /// For each instruction of that stage.
    traced: &'a [Option<InstId>],
    trace: &'a Trace,
    before: &'a Function,
    editors: Editors<'a>,
    /// The first readfirstlane of each loop in the last dump.
    lane_reads: FxHashMap<BlockId, InstId>,
}

impl<'a> Judge<'a> {
    pub fn new(
        pipeline: &'a Pipeline,
        own_stage: usize,
        traced: &'a [Option<InstId>],
        trace: &'a Trace,
        before: &'a Function,
    ) -> Judge<'a> {
        let mut lane_reads = FxHashMap::default();
        for (place, step) in pipeline.stages[pipeline.last()].steps.iter().enumerate() {
            if let Some(header) = step.in_loop
                && step.is_readfirstlane()
            {
                lane_reads.entry(header).or_insert(InstId::at(place));
            }
        }
        Judge {
            pipeline,
            own_stage,
            traced,
            trace,
            before,
            editors: Editors::of(trace),
            lane_reads,
        }
    }

    pub fn insertion(&self, last: Moment, cost: Option<Cost>) -> Insertion {
        let own = self.of_instruction(last, cost);
        if cost != Some(Cost::Waterfall) {
            return own;
        }
        // Later passes turn the loop round and merge its branches. Its readfirstlane shows who made it.
        let header = self.pipeline[last].in_loop;
        let Some(&inst) = header.and_then(|header| self.lane_reads.get(&header)) else {
            return own;
        };
        let read = self.of_instruction(Moment { inst, ..last }, Some(Cost::Readfirstlane));
        Insertion {
            last,
            source: own.source.or(read.source.clone()),
            location: own.location.or(read.location.clone()),
            ..read
        }
    }

    fn of_instruction(&self, last: Moment, cost: Option<Cost>) -> Insertion {
        let pipeline = self.pipeline;
        let past: Vec<_> = pipeline.past(last).collect();
        let same_work = past.iter().take_while(|&&at| self.does_work_of(at, cost));
        let mut birth = *same_work.last().unwrap_or(&past[past.len() - 1]);
        let at_own = past.iter().find(|at| at.stage == self.own_stage);
        let inst = at_own.and_then(|at| self.traced[at.inst.index()]);
        let writer = inst.and_then(|inst| self.writer(inst));

        let mut decision = None;
        if let Some(&at_own) = at_own
            && birth.stage <= self.own_stage
            && writer.is_some()
        {
            decision = writer;
            birth = at_own;
        }
        let mut location = past.iter().find_map(|&at| self.location(at));
        if cost.is_some() && location.is_none() {
            location = self.location_served_by(last);
        }
        let stage = &pipeline.stages[birth.stage];
        let mut insertion = Insertion {
            pass: stage.author().to_owned(),
            last,
            birth,
            decision,
            copied_by: None,
            is_allocators: stage.allocates(),
            is_earlier: birth.stage < self.own_stage,
            was_spill: cost == Some(Cost::BankMove) && pipeline[birth].is_spill,
            inst,
            writer,
            source: location.as_ref().and_then(|own| own.source()),
            location,
        };
        if cost == Some(Cost::BankMove)
            && !insertion.is_allocators
            && let Some(chooser) = self.chooser_of_banks(&past, birth)
        {
            let chooser = pipeline.stages[chooser].author().to_owned();
            insertion.copied_by = Some(std::mem::replace(&mut insertion.pass, chooser));
            insertion.decision = None;
            insertion.is_allocators = true;
            insertion.is_earlier = false;
        }
        insertion
    }

    /// A PHI is no copy, so the copy that it becomes is the work of the pass that lowers it.
    fn does_work_of(&self, at: Moment, cost: Option<Cost>) -> bool {
        let step = &self.pipeline[at];
        let is_copy = step.opcode == Opcode::COPY;
        match cost {
            Some(Cost::BankMove) => is_copy || step.is_spill || step.must_cross,
            Some(Cost::Scratch) => !is_copy,
            Some(Cost::Readfirstlane) => {
                step.is_readfirstlane() || step.opcode.name().starts_with("G_")
            }
            Some(Cost::Waterfall) | None => true,
        }
    }

    /// The allocator's stage, if the copy could still have stayed within one bank when that started.
    fn chooser_of_banks(&self, past: &[Moment], birth: Moment) -> Option<usize> {
        let crosses = |at: &&Moment| self.pipeline[**at].is_spill || self.pipeline[**at].must_cross;
        let since_birth = past.iter().take_while(|at| at.stage >= birth.stage);
        let since = since_birth.filter(crosses).last()?.stage;
        (since > birth.stage && self.pipeline.stages[since].allocates()).then_some(since)
    }

    /// `None` if the pass left the instruction doing what it did.
    fn writer(&self, inst: InstId) -> Option<DecisionId> {
        if self.trace.is_inserted(inst) {
            return self.editors.first_editor(inst);
        }
        let banks = |function: &'a Function| {
            let explicit = function[inst].regs().take(2);
            explicit.map(|(_, operand)| function.bank(operand.reg))
        };
        let after = &self.trace.function;
        let opcode = after[inst].opcode;
        let has_other_banks = opcode == Opcode::COPY && !banks(self.before).eq(banks(after));
        if self.before[inst].opcode == opcode && !has_other_banks {
            return None;
        }
        self.editors.last_editor(inst)
    }

    /// If it names a line.
    fn location(&self, at: Moment) -> Option<Arc<Location>> {
        let location = self.pipeline[at].location.clone();
        location.filter(|own| own.source().is_some())
    }

    /// Of the next reader of its result, or else of what wrote its input.
    fn location_served_by(&self, at: Moment) -> Option<Arc<Location>> {
        let stage = &self.pipeline.stages[at.stage];
        let function = stage.function();
        let source = |inst: InstId| self.location(Moment { inst, ..at });
        let own = at.inst.index();
        let mut later = (own + 1..stage.steps.len())
            .take(NEIGHBOURHOOD)
            .map(InstId::at);
        let mut earlier = (0..own).rev().take(NEIGHBOURHOOD).map(InstId::at);
        let reader = later.find(|&other| feeds(function, at.inst, other));
        reader
            .and_then(source)
            .or_else(|| source(earlier.find(|&other| feeds(function, other, at.inst))?))
    }
}

/// Whether the second reads a physical register that the first writes, going by their explicit operands.
fn feeds(function: &Function, writer: InstId, reader: InstId) -> bool {
    let Some(result) = function[writer].result().and_then(|reg| reg.as_physical()) else {
        return false;
    };
    let mut inputs = function[reader].inputs();
    inputs.any(|(_, input)| !input.has(RegFlags::IMPLICIT) && input.reg.overlaps(result))
}
