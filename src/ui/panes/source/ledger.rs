//! What each line of the source costs. A call counts all that was inlined at it.

use crate::analysis::SourceLine;
use crate::measure::BankMoves;
use crate::mir::InstId;
use crate::pipeline::assembly::Cost;
use crate::study::blame::Blame;
use crate::ui::model::Run;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// In loops.
#[derive(Default)]
pub struct Account {
    pub instructions: u32,
    pub cycles: u32,
    pub costs: BTreeMap<Cost, u32>,
    /// The place in the assembly of its weightiest costly instruction.
    pub costly: Option<usize>,
    /// Its instructions in the trace, in loops or not.
    pub insts: Vec<InstId>,
}

impl Account {
    /// Such as "288 bank moves", with the weightiest first.
    pub fn costs_in_words(&self) -> Vec<String> {
        let mut costs: Vec<_> = self.costs.iter().collect();
        costs.sort_by_key(|&(&cost, _)| cost != Cost::Waterfall);
        costs
            .into_iter()
            .map(|(cost, &number)| cost.counted(number))
            .collect()
    }

    /// The weightiest, with a plus if there are others.
    pub fn cost_in_brief(&self) -> String {
        match self.costs_in_words().as_slice() {
            [] => String::new(),
            [only] => only.clone(),
            [first, ..] => format!("{first}+"),
        }
    }
}

/// By file, and then by line.
#[derive(Default)]
pub struct Ledger {
    pub files: BTreeMap<String, BTreeMap<usize, Account>>,
    pub has_cycles: bool,
    /// Of the instructions that name no line.
    pub unplaced: Account,
}

impl Ledger {
    /// The figures are of the final code if there is a blame, and otherwise of the code after the pass.
    pub fn of(run: &Run, blame: Option<&Blame>) -> Ledger {
        let mut ledger = Ledger::default();
        let function = &run.trace.function;
        let moves = BankMoves::of(function, &run.whereabouts.loops);
        let mut known: FxHashMap<&str, Vec<SourceLine>> = FxHashMap::default();
        for inst in (0..function.inst_capacity()).map(InstId::at) {
            if function[inst].opcode.is_debug() {
                continue;
            }
            let location = function.text(function[inst].debug_location);
            let frames = known.entry(location).or_insert_with(|| run.frames_of(inst));
            let is_counted = blame.is_none() && run.whereabouts.loops.holds(function, inst);
            ledger.charge(frames, |account| {
                account.insts.push(inst);
                if is_counted {
                    account.instructions += 1;
                    if let number @ 1.. = moves.at(inst) {
                        *account.costs.entry(Cost::BankMove).or_default() += number;
                    }
                }
            });
        }
        if let Some(blame) = blame {
            ledger.add_final_code(run, blame);
        }
        ledger
    }

    fn add_final_code(&mut self, run: &Run, blame: &Blame) {
        for (place, inst) in blame.assembly.instructions.iter().enumerate() {
            if inst.depth == 0 {
                continue;
            }
            self.has_cycles |= inst.exposed_cycles.is_some();
            self.charge(&run.frames_of_final_line(blame, place), |account| {
                account.instructions += 1;
                account.cycles += inst.exposed_cycles.unwrap_or(0);
                if let Some(cost) = inst.cost {
                    *account.costs.entry(cost).or_default() += 1;
                    if account.costly.is_none() || cost == Cost::Waterfall {
                        account.costly = Some(place);
                    }
                }
            });
        }
    }

    fn charge(&mut self, frames: &[SourceLine], mut enter: impl FnMut(&mut Account)) {
        if frames.is_empty() {
            enter(&mut self.unplaced);
        }
        for (place, frame) in frames.iter().enumerate() {
            if !frames[..place].contains(frame) {
                let file = self.files.entry(frame.file.clone()).or_default();
                enter(file.entry(frame.line).or_default());
            }
        }
    }

    pub fn account(&self, place: &SourceLine) -> Option<&Account> {
        self.files.get(&place.file)?.get(&place.line)
    }

    /// Each as a file and a line.
    pub fn lines(&self) -> impl Iterator<Item = (&str, usize, &Account)> {
        let files = self.files.iter();
        files.flat_map(|(file, lines)| {
            lines
                .iter()
                .map(move |(&line, account)| (file.as_str(), line, account))
        })
    }
}
