//! Chooses every accumulator's bank. They compete for registers, so they are chosen together.

use super::accumulators::Accumulator;
use super::placement::{Placement, other, place};
use super::pressure::{Lives, Pressure};
use super::rotation::rotates;
use crate::measure::{Budget, Loops};
use crate::mir::InstId;
use crate::mir::target::{Bank, Llvm};
use crate::passes::fix_sgpr_copies::BankReason;
use crate::passes::record::Editor;
use std::cmp::Reverse;

/// From this version on, a pass after the register allocator gives an MFMA in VGPR form the AGPR form if it got AGPRs.
const FIRST_TO_REWRITE_MFMAS: Llvm = Llvm::V22;

/// One of the two banks that an accumulator could have.
pub struct Candidate {
    pub placement: Placement,
    /// The registers of this bank that would be live at once, with the other accumulators where they were put.
    pub need: u32,
    pub budget: u32,
    pub fits: bool,
}

pub struct Choice {
    pub accumulator: Accumulator,
    pub width: u32,
    /// For one that is left open, the bank that it is counted in.
    pub bank: Bank,
    pub reason: BankReason,
    /// The rule leaves it as it is, for the register allocator to place.
    pub is_left_open: bool,
    rotates: bool,
    /// Its MFMAs have one opcode for both banks, so instruction selection has chosen neither.
    takes_either_bank: bool,
    agprs: Candidate,
    vgprs: Candidate,
}

impl Choice {
    pub fn candidate(&self, bank: Bank) -> &Candidate {
        match bank {
            Bank::Agpr => &self.agprs,
            _ => &self.vgprs,
        }
    }

    /// The bank that instruction selection gave its MFMAs, and why it might stay there.
    fn as_selected(
        editor: &Editor,
        loops: &Loops,
        budget: &Budget,
        accumulator: Accumulator,
    ) -> Choice {
        let candidate = |bank| Candidate {
            placement: place(editor, loops, &accumulator, bank),
            need: 0,
            budget: budget.of_bank(bank),
            fits: true,
        };
        let are_sums_in = |bank| {
            let is_in = |&mfma: &InstId| {
                editor[mfma]
                    .result()
                    .is_some_and(|sum| editor.is_in(sum, bank))
            };
            accumulator.mfmas.iter().all(is_in)
        };
        let is_selected_vgpr = are_sums_in(Bank::Vgpr);
        let repeats = accumulator
            .mfmas
            .iter()
            .any(|&mfma| loops.holds(editor, mfma));
        let mut choice = Choice {
            width: accumulator.width(editor),
            bank: Bank::Agpr,
            reason: BankReason::OverBudget,
            is_left_open: false,
            rotates: rotates(editor, loops, &accumulator),
            takes_either_bank: are_sums_in(Bank::Either),
            agprs: candidate(Bank::Agpr),
            vgprs: candidate(Bank::Vgpr),
            accumulator,
        };
        if choice.vgprs.placement.is_native && (is_selected_vgpr || budget.agprs == 0) {
            choice.bank = Bank::Vgpr;
        }
        if choice.bank == Bank::Agpr || is_selected_vgpr {
            // One with no reason to stay does so only if `switch_where_cheaper` finds no room.
            choice.reason = choice
                .reason_to_stay(repeats)
                .unwrap_or(BankReason::OverBudget);
        }
        choice.is_left_open = choice.reason == BankReason::Unsure;
        choice
    }

    /// `repeats` says that its MFMAs are in a loop.
    fn reason_to_stay(&self, repeats: bool) -> Option<BankReason> {
        let here = &self.candidate(self.bank).placement;
        let there = &self.candidate(other(self.bank)).placement;
        if !here.is_steady {
            Some(BankReason::Unsure)
        } else if self.bank == Bank::Agpr && self.rotates_better_in_vgprs() {
            None
        } else if repeats && here.loop_moves == 0 {
            Some(BankReason::NoLoopMoves)
        } else if !there.is_native {
            Some(BankReason::OnlyForm)
        } else if here.cost <= there.cost || (repeats && here.loop_moves <= there.loop_moves) {
            Some(BankReason::NoDearer)
        } else if !there.is_steady {
            Some(BankReason::Unsure)
        } else {
            None
        }
    }

    /// Wherever an MFMA has a VGPR form, one instruction moves two VGPRs, but only one AGPR.
    fn rotates_better_in_vgprs(&self) -> bool {
        let vgprs = &self.vgprs.placement;
        self.rotates
            && vgprs.is_native
            && vgprs.is_steady
            && vgprs.loop_moves <= self.agprs.placement.loop_moves
    }

    fn saving_per_register(&self) -> u64 {
        let here = self.candidate(self.bank).placement.cost;
        let there = self.candidate(other(self.bank)).placement.cost;
        here.saturating_sub(there) / u64::from(self.width.max(1))
    }

    fn put_in(&mut self, bank: Bank, reason: BankReason) {
        self.bank = bank;
        self.reason = reason;
        self.is_left_open = false;
    }

    fn leave_open(&mut self, reason: BankReason) {
        self.reason = reason;
        self.is_left_open = true;
    }
}

#[derive(Default)]
pub struct Choices {
    pub choices: Vec<Choice>,
    /// There are accumulators, and they fit in VGPRs along with everything else.
    pub needs_no_agprs: bool,
}

pub fn choose(editor: &Editor, accumulators: Vec<Accumulator>) -> Choices {
    if accumulators.is_empty() {
        return Choices::default();
    }
    let loops = Loops::of(editor);
    let budget = Budget::of(editor);
    let lives = Lives::of(editor, &loops, &budget, &accumulators);
    let mut choices: Vec<_> = accumulators
        .into_iter()
        .map(|found| Choice::as_selected(editor, &loops, &budget, found))
        .collect();
    let selected = banks(&choices);
    let mut pressure = lives.with(&selected);
    switch_where_cheaper(&mut choices, &mut pressure, &budget);
    let scheduled = lives.when_scheduled();
    let mut least = scheduled.with(&banks(&choices));
    relieve_full_banks(&mut choices, &mut pressure, &mut least, &budget);
    if banks(&choices) != selected {
        protect_occupancy(&mut choices, &selected, &lives, &budget);
    }
    let [_, agprs] = scheduled.with(&banks(&choices)).peaks();
    if !budget.allows(Bank::Agpr, agprs) {
        yield_to_allocator(&mut choices, editor.llvm());
    }

    let pressure = lives.with(&banks(&choices));
    for (index, choice) in choices.iter_mut().enumerate() {
        for (bank, candidate) in [
            (Bank::Agpr, &mut choice.agprs),
            (Bank::Vgpr, &mut choice.vgprs),
        ] {
            candidate.need = pressure.need(index, choice.bank, bank);
            candidate.fits = budget.allows(bank, candidate.need);
        }
    }
    let [vgprs, agprs] = pressure.peaks();
    Choices {
        choices,
        needs_no_agprs: agprs == 0 && vgprs <= budget.vgprs,
    }
}

fn banks(choices: &[Choice]) -> Vec<Bank> {
    choices.iter().map(|choice| choice.bank).collect()
}

/// Those that gain the most from each register get the first pick.
fn switch_where_cheaper(choices: &mut [Choice], pressure: &mut Pressure, budget: &Budget) {
    let mut waiting: Vec<_> = choices
        .iter_mut()
        .enumerate()
        .filter(|(_, choice)| choice.reason == BankReason::OverBudget)
        .collect();
    waiting.sort_by_key(|(_, choice)| Reverse(choice.saving_per_register()));
    for (index, choice) in waiting {
        let wanted = other(choice.bank);
        let need = pressure.need(index, choice.bank, wanted).max(choice.width);
        let is_cheaper =
            choice.candidate(wanted).placement.cost < choice.candidate(choice.bank).placement.cost;
        if budget.allows(wanted, need) {
            pressure.transfer(index, choice.bank, wanted);
            let reason = match choice.rotates && !is_cheaper {
                true => BankReason::Rotates,
                false => BankReason::Cheaper,
            };
            choice.put_in(wanted, reason);
        } else if choice.rotates && choice.takes_either_bank {
            choice.leave_open(BankReason::Rotates);
        }
    }
}

/// What overflows a bank is moved out and back on every trip, so an accumulator that is as well off in the other goes there.
/// It goes if the bank may be full, and the other has room at least once the code is scheduled.
fn relieve_full_banks(
    choices: &mut [Choice],
    pressure: &mut Pressure,
    least: &mut Pressure,
    budget: &Budget,
) {
    for (index, choice) in choices.iter_mut().enumerate().rev() {
        let full = choice.bank;
        let spare = other(full);
        let here = &choice.candidate(full).placement;
        let there = &choice.candidate(spare).placement;
        let is_as_good = there.is_native && there.is_steady && there.loop_moves <= here.loop_moves;
        if is_as_good
            && pressure.need(index, full, full) > budget.of_bank(full)
            && least.need(index, full, spare) <= budget.of_bank(spare)
        {
            pressure.transfer(index, full, spare);
            least.transfer(index, full, spare);
            choice.put_in(spare, BankReason::OverBudget);
        }
    }
}

/// A wave is given each bank's peak, even if the two peaks come at different times. So a split can cost a wave.
fn protect_occupancy(choices: &mut [Choice], selected: &[Bank], lives: &Lives, budget: &Budget) {
    let waves = |banks: &[Bank]| budget.waves(lives.with(banks).peaks());
    let in_vgprs_if_it_can =
        |choice: &Choice| match choice.vgprs.placement.is_native && !choice.is_left_open {
            true => Bank::Vgpr,
            false => choice.bank,
        };
    let united: Vec<_> = choices.iter().map(in_vgprs_if_it_can).collect();
    let split = waves(&banks(choices));
    let [united_vgprs, _] = lives.with(&united).peaks();
    if united_vgprs <= budget.vgprs && waves(&united) > split {
        for (choice, &bank) in choices.iter_mut().zip(&united) {
            if choice.bank != bank {
                choice.put_in(bank, BankReason::Occupancy);
            }
        }
    } else if split < waves(selected) {
        for (choice, &bank) in choices.iter_mut().zip(selected) {
            if choice.bank != bank {
                choice.put_in(bank, BankReason::Occupancy);
                choice.is_left_open = choice.takes_either_bank;
            }
        }
    }
}

/// With both banks full, something is spilled, and the allocator chooses what. It does best where it may use either bank.
fn yield_to_allocator(choices: &mut [Choice], llvm: Llvm) {
    for choice in choices {
        let vgprs = &choice.vgprs.placement;
        let can_be_rewritten = llvm >= FIRST_TO_REWRITE_MFMAS && vgprs.is_native && vgprs.is_steady;
        if can_be_rewritten && !choice.takes_either_bank {
            choice.put_in(Bank::Vgpr, BankReason::NothingFits);
        } else if choice.takes_either_bank || choice.bank == Bank::Agpr {
            choice.leave_open(BankReason::NothingFits);
        }
    }
}
