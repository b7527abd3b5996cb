//! Names the pass, and the decision, that an instruction is owed to.

use crate::analysis::check::Editors;
use crate::mir::target::{Arch, Opcode};
use crate::mir::{Function, InstId};
use crate::passes::{DecisionId, Trace};
use crate::pipeline::assembly::Cost;
use crate::pipeline::lineage::{Line, Lineage, Moment};

/// In lines. A move's purpose is no further from it than this.
const NEIGHBOURHOOD: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub struct Maker {
    pub pass: String,
    /// Set if `pass` is the one that mirstep runs.
    pub decision: Option<DecisionId>,
    /// For a copy that was cheap until `pass` chose its registers: the pass that inserted it.
    pub copied_by: Option<String>,
    /// Whether it is a bank move that the allocator meant as a spill, and that found a free register.
    pub was_spill: bool,
    /// What it was when mirstep's pass ended, and the decision that wrote that.
    pub inst: Option<InstId>,
    pub writer: Option<DecisionId>,
    /// Its own source line, or else that of the instruction that it serves.
    pub source: Option<String>,
}

impl Maker {
    pub fn is_allocator(&self) -> bool {
        allocates(&self.pass)
    }
}

/// Whether a pass chooses physical registers or their banks.
pub fn allocates(pass: &str) -> bool {
    let pass = pass.replace('-', "").to_lowercase();
    ["greedy", "virtregrewriter", "regalloc", "rewriteagprcopy"]
        .iter()
        .any(|name| pass.contains(name))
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
    lineage: &'a Lineage<'a>,
    trace: &'a Trace,
    before: &'a Function,
    /// For each line of the first stage.
    insts: &'a [Option<InstId>],
    editors: Editors<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(
        lineage: &'a Lineage,
        trace: &'a Trace,
        before: &'a Function,
        insts: &'a [Option<InstId>],
    ) -> Judge<'a> {
        Judge {
            lineage,
            trace,
            before,
            insts,
            editors: Editors::of(trace),
        }
    }

    pub fn maker(&self, last: Moment, cost: Option<Cost>) -> Maker {
        let lineage = self.lineage;
        let past: Vec<_> = lineage.past(last).collect();
        let does_same_work = |&&at: &&Moment| self.does_work_of(at, cost);
        let same_work = past.iter().take_while(does_same_work);
        let birth = *same_work.last().unwrap_or(&past[past.len() - 1]);
        let first = past.last().filter(|at| at.stage == 0);
        let inst = first.and_then(|at| self.insts[at.line]);
        let writer = inst.and_then(|inst| self.writer(inst));

        let decision = writer.filter(|_| birth.stage == 0);
        let inserter = match (birth.stage, inst, decision) {
            (0, Some(_), None) => selector(self.trace),
            _ => lineage.stages[birth.stage].pass,
        };
        let mut maker = Maker {
            pass: inserter.to_owned(),
            decision,
            copied_by: None,
            was_spill: cost == Some(Cost::BankMove) && lineage.line(birth).is_spill(),
            inst,
            writer,
            source: past.iter().find_map(|&at| lineage.line(at).source()),
        };
        if cost.is_some() && maker.source.is_none() {
            maker.source = self.source_served_by(last);
        }
        if cost == Some(Cost::BankMove)
            && !maker.is_allocator()
            && let Some(chooser) = self.chooser_of_banks(&past, birth)
        {
            maker.copied_by = Some(std::mem::replace(&mut maker.pass, chooser.to_owned()));
            maker.decision = None;
        }
        maker
    }

    /// A PHI is no copy, so the copy that it becomes is the work of the pass that lowers it.
    fn does_work_of(&self, at: Moment, cost: Option<Cost>) -> bool {
        let line = self.lineage.line(at);
        match cost {
            Some(Cost::BankMove) => {
                let stage = &self.lineage.stages[at.stage];
                line.is_copy() || line.is_spill() || stage.bank_moves(line) > 0
            }
            Some(Cost::Scratch) => !line.is_copy(),
            Some(Cost::Readfirstlane) => line.opcode.contains("READFIRSTLANE"),
            Some(Cost::Waterfall) | None => true,
        }
    }

    /// The allocator, if the copy could still have stayed within one bank when it started.
    fn chooser_of_banks(&self, past: &[Moment], birth: Moment) -> Option<&'a str> {
        let stages = &self.lineage.stages;
        let crosses = |&&at: &&Moment| {
            let line = self.lineage.line(at);
            line.is_spill() || stages[at.stage].bank_moves(line) > 0
        };
        let since = past
            .iter()
            .take_while(|at| at.stage >= birth.stage)
            .filter(crosses)
            .last()?;
        let pass = stages[since.stage].pass;
        // The rewriter only shows what the allocator chose.
        let is_rewriter = pass.to_lowercase().contains("virtregrewriter");
        let chooser = if is_rewriter { "greedy" } else { pass };
        (since.stage > birth.stage && allocates(pass)).then_some(chooser)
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
        let is_changed = self.before[inst].opcode != opcode || has_other_banks;
        self.editors.last_editor(inst).filter(|_| is_changed)
    }

    /// Of the next reader of its result, or else of what wrote its input.
    fn source_served_by(&self, at: Moment) -> Option<String> {
        let lines = &self.lineage.stages[at.stage].lines;
        let own = &lines[at.line];
        let reads_result = |line: &&Line| line.reads_result_of(own);
        let writes_input = |line: &&Line| own.reads_result_of(line);
        let reader = lines[at.line + 1..]
            .iter()
            .take(NEIGHBOURHOOD)
            .find(reads_result);
        let writer = || {
            lines[..at.line]
                .iter()
                .rev()
                .take(NEIGHBOURHOOD)
                .find(writes_input)
        };
        reader.and_then(Line::source).or_else(|| writer()?.source())
    }
}
