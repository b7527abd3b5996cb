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
    pub fits: bool,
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
        if bank == Bank::Agpr {
            &self.agprs
        } else {
            &self.vgprs
        }
    }

    /// The bank that instruction selection gave its MFMAs, and why it might stay there.
    fn as_selected(
        editor: &Editor,
        loops: &Loops,
        budget: &Budget,
        accumulator: Accumulator,
    ) -> Choice {
        let [agprs, vgprs] = [Bank::Agpr, Bank::Vgpr].map(|bank| Candidate {
            placement: place(editor, loops, &accumulator, bank),
            need: 0,
            budget: budget.of_bank(bank),
            fits: true,
        });
        let is_in_vgprs = |&mfma: &InstId| {
            editor[mfma]
                .result()
                .is_some_and(|sum| editor.is_in(sum, Bank::Vgpr))
        };
        let (width, is_selected_vgpr) = (
            accumulator.width(editor),
            accumulator.mfmas.iter().all(is_in_vgprs),
        );
        let is_vgpr = vgprs.placement.is_native && (is_selected_vgpr || budget.agprs == 0);
        let (bank, here, there) = if is_vgpr {
            (Bank::Vgpr, &vgprs, &agprs)
        } else {
            (Bank::Agpr, &agprs, &vgprs)
        };
        let (here, there) = (&here.placement, &there.placement);
        let repeats = accumulator
            .mfmas
            .iter()
            .any(|&mfma| loops.holds(editor, mfma));
        let reason = if is_vgpr && !is_selected_vgpr {
            BankReason::OverBudget
        } else if repeats && here.loop_moves == 0 {
            BankReason::NoLoopMoves
        } else if !there.is_native {
            BankReason::OnlyForm
        } else if here.cost <= there.cost || (repeats && here.loop_moves <= there.loop_moves) {
            BankReason::NoDearer
        } else {
            // It stays here only if `switch_where_cheaper` finds no room.
            BankReason::OverBudget
        };
        Choice {
            accumulator,
            width,
            bank,
            reason,
            agprs,
            vgprs,
        }
    }

    fn saving_per_register(&self) -> u64 {
        let [here, there] =
            [self.bank, other(self.bank)].map(|bank| self.candidate(bank).placement.cost);
        here.saturating_sub(there) / u64::from(self.width.max(1))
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
    let (loops, budget) = (Loops::of(editor), Budget::of(editor));
    let lives = Lives::of(editor, &loops, &budget, &accumulators);
    let mut choices: Vec<_> = accumulators
        .into_iter()
        .map(|found| Choice::as_selected(editor, &loops, &budget, found))
        .collect();
    let selected = banks(&choices);
    let mut pressure = lives.with(&selected);
    switch_where_cheaper(&mut choices, &mut pressure, &budget);
    relieve_full_banks(&mut choices, &mut pressure, &budget);
    if banks(&choices) != selected {
        protect_occupancy(&mut choices, &selected, &lives, &budget);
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
    waiting.sort_by_key(|(_, choice)| std::cmp::Reverse(choice.saving_per_register()));
    for (index, choice) in waiting {
        let wanted = other(choice.bank);
        if budget.allows(
            wanted,
            pressure.need(index, choice.bank, wanted).max(choice.width),
        ) {
            pressure.transfer(index, choice.bank, wanted);
            (choice.bank, choice.reason) = (wanted, BankReason::Cheaper);
        }
    }
}

/// What overflows a bank is moved out and back on every trip, so an accumulator that is as well off in the other goes there.
fn relieve_full_banks(choices: &mut [Choice], pressure: &mut Pressure, budget: &Budget) {
    for (index, choice) in choices.iter_mut().enumerate().rev() {
        let (full, spare) = (choice.bank, other(choice.bank));
        let [here, there] = [full, spare].map(|bank| &choice.candidate(bank).placement);
        let is_as_good = there.is_native && there.loop_moves <= here.loop_moves;
        if is_as_good
            && (spare == Bank::Vgpr || !budget.reserves_no_agprs)
            && pressure.need(index, full, full) > budget.of_bank(full)
            && pressure.need(index, full, spare) <= budget.of_bank(spare)
        {
            pressure.transfer(index, full, spare);
            (choice.bank, choice.reason) = (spare, BankReason::OverBudget);
        }
    }
}

/// A wave is given each bank's peak, even if the two peaks come at different times. So a split can cost a wave.
fn protect_occupancy(choices: &mut [Choice], selected: &[Bank], lives: &Lives, budget: &Budget) {
    let waves = |pressure: &Pressure| budget.waves(pressure.peaks());
    let united: Vec<_> = choices
        .iter()
        .map(|choice| {
            if choice.vgprs.placement.is_native {
                Bank::Vgpr
            } else {
                choice.bank
            }
        })
        .collect();
    let [before, split, together] =
        [selected, &banks(choices), &united].map(|banks| lives.with(banks));
    let better = if together.peaks()[0] <= budget.vgprs && waves(&together) > waves(&split) {
        &united
    } else if waves(&split) < waves(&before) {
        selected
    } else {
        return;
    };
    for (choice, &bank) in choices
        .iter_mut()
        .zip(better)
        .filter(|(choice, bank)| choice.bank != **bank)
    {
        (choice.bank, choice.reason) = (bank, BankReason::Occupancy);
    }
}
