//! Chooses every accumulator's bank. They compete for registers, so they are chosen together.

use super::accumulators::Accumulator;
use super::budget::Budget;
use super::placement::{Placement, other, place};
use super::pressure::{Lives, Pressure};
use crate::mir::target::Bank;
use crate::mir::{InstId, Loops};
use crate::passes::fix_sgpr_copies::BankReason;
use crate::passes::record::Editor;

/// One of the two banks that an accumulator could have.
pub struct Candidate {
    pub placement: Placement,
    /// The registers of this bank that would be live at once, with the other accumulators where they were put.
    pub need: u32,
    pub budget: u32,
}

pub struct Choice {
    pub accumulator: Accumulator,
    pub width: u32,
    pub bank: Bank,
    pub reason: BankReason,
    agprs: Candidate,
    vgprs: Candidate,
}

impl Choice {
    pub fn candidate(&self, bank: Bank) -> &Candidate {
        if bank == Bank::Agpr { &self.agprs } else { &self.vgprs }
    }

    /// The bank that instruction selection gave its MFMAs, and why it might stay there.
    fn as_selected(editor: &Editor, loops: &Loops, budget: &Budget, accumulator: Accumulator) -> Choice {
        let [agprs, vgprs] = [(Bank::Agpr, budget.agprs), (Bank::Vgpr, budget.vgprs)].map(|(bank, budget)| Candidate {
            placement: place(editor, loops, &accumulator, bank),
            need: 0,
            budget,
        });
        let is_in_vgprs = |&mfma: &InstId| editor[mfma].result().is_some_and(|sum| editor.is_in(sum, Bank::Vgpr));
        let (width, has_no_agprs) = (accumulator.width(editor), budget.agprs < accumulator.width(editor));
        let is_vgpr = vgprs.placement.is_native && (has_no_agprs || accumulator.mfmas.iter().all(is_in_vgprs));
        let (bank, here, there) = if is_vgpr { (Bank::Vgpr, &vgprs, &agprs) } else { (Bank::Agpr, &agprs, &vgprs) };
        let (here, there) = (&here.placement, &there.placement);
        let reason = if !there.is_native {
            BankReason::OnlyForm
        } else if here.loop_moves == 0 {
            BankReason::NoLoopMoves
        } else if here.cost <= there.cost || here.loop_moves <= there.loop_moves {
            BankReason::NoDearer
        } else {
            BankReason::OverBudget
        };
        Choice { accumulator, width, bank, reason, agprs, vgprs }
    }

    fn saving_per_register(&self) -> u64 {
        let [here, there] = [self.bank, other(self.bank)].map(|bank| self.candidate(bank).placement.cost);
        here.saturating_sub(there) / u64::from(self.width.max(1))
    }
}

pub fn choose(editor: &Editor, accumulators: Vec<Accumulator>) -> Vec<Choice> {
    if accumulators.is_empty() {
        return Vec::new();
    }
    let (loops, budget) = (Loops::of(editor), Budget::of(editor));
    let lives = Lives::of(editor, &loops, &accumulators);
    let mut choices: Vec<_> =
        accumulators.into_iter().map(|found| Choice::as_selected(editor, &loops, &budget, found)).collect();
    let selected = banks(&choices);
    switch_where_cheaper(&mut choices, lives.with(&selected));
    if banks(&choices) != selected {
        protect_occupancy(&mut choices, &selected, &lives, &budget);
    }
    let pressure = lives.with(&banks(&choices));
    for (index, choice) in choices.iter_mut().enumerate() {
        choice.agprs.need = pressure.need(index, choice.bank, Bank::Agpr);
        choice.vgprs.need = pressure.need(index, choice.bank, Bank::Vgpr);
    }
    choices
}

fn banks(choices: &[Choice]) -> Vec<Bank> {
    choices.iter().map(|choice| choice.bank).collect()
}

/// Those that gain the most from each register get the first pick.
fn switch_where_cheaper(choices: &mut [Choice], mut pressure: Pressure) {
    let mut waiting: Vec<_> =
        choices.iter_mut().enumerate().filter(|(_, choice)| choice.reason == BankReason::OverBudget).collect();
    waiting.sort_by_key(|(_, choice)| std::cmp::Reverse(choice.saving_per_register()));
    for (index, choice) in waiting {
        let wanted = other(choice.bank);
        if pressure.need(index, choice.bank, wanted) <= choice.candidate(wanted).budget {
            pressure.transfer(index, choice.bank, wanted);
            (choice.bank, choice.reason) = (wanted, BankReason::Cheaper);
        }
    }
}

/// A wave is given each bank's peak, even if the two peaks come at different times. So a split can cost a wave.
fn protect_occupancy(choices: &mut [Choice], selected: &[Bank], lives: &Lives, budget: &Budget) {
    let waves = |pressure: &Pressure| budget.waves(pressure.peak(Bank::Vgpr), pressure.peak(Bank::Agpr));
    let united: Vec<_> =
        choices.iter().map(|choice| if choice.vgprs.placement.is_native { Bank::Vgpr } else { choice.bank }).collect();
    let [before, split, together] = [selected, &banks(choices), &united].map(|banks| lives.with(banks));
    let better = if together.peak(Bank::Vgpr) <= budget.vgprs && waves(&together) > waves(&split) {
        &united
    } else if waves(&split) < waves(&before) {
        selected
    } else {
        return;
    };
    for (choice, &bank) in choices.iter_mut().zip(better).filter(|(choice, bank)| choice.bank != **bank) {
        (choice.bank, choice.reason) = (bank, BankReason::Occupancy);
    }
}
