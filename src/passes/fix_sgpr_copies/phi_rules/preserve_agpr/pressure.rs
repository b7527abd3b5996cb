//! Estimates how many registers of each bank are in use at each instruction, for any choice of banks.

use super::accumulators::{Accumulator, carried_inputs};
use super::placement::other;
use super::stretches::{Numbering, Profile};
use crate::measure::{Budget, Loops};
use crate::mir::VReg;
use crate::mir::target::Bank;
use crate::passes::record::Editor;

/// What is live, before any accumulator has a bank.
pub struct Lives<'a> {
    budget: &'a Budget,
    /// One for each accumulator.
    profiles: Vec<Profile>,
    /// Everything else, at each instruction.
    others: Vec<Live>,
}

#[derive(Clone, Copy, Default)]
struct Live {
    vgprs: u32,
    agprs: u32,
    /// Values that can go wherever there is room, such as loads that only feed MFMAs.
    either: u32,
    /// Those of `either` that are made before they are needed. The scheduler can close that gap.
    early: u32,
}

impl Live {
    fn of(&mut self, bank: Bank) -> &mut u32 {
        match bank {
            Bank::Agpr => &mut self.agprs,
            Bank::Either => &mut self.either,
            _ => &mut self.vgprs,
        }
    }

    /// The least that a bank must hold, when the other bank takes all that it can.
    fn need(mut self, bank: Bank, budget: &Budget) -> u32 {
        let room = budget
            .of_bank(other(bank))
            .saturating_sub(*self.of(other(bank)));
        *self.of(bank) + self.either.saturating_sub(room)
    }

    fn when_scheduled(self) -> Live {
        Live {
            either: self.either.saturating_sub(self.early),
            early: 0,
            ..self
        }
    }

    fn transfer(&mut self, count: u32, from: Bank, to: Bank) {
        *self.of(from) -= count;
        *self.of(to) += count;
    }
}

impl<'a> Lives<'a> {
    pub fn of(
        editor: &Editor,
        loops: &Loops,
        budget: &'a Budget,
        accumulators: &[Accumulator],
    ) -> Lives<'a> {
        let numbering = Numbering::of(editor, loops, accumulators);
        let profile = |accumulator: &Accumulator| {
            // Members that are live together mostly hold the same bits, and will share a register.
            let width = accumulator.width(editor);
            let members = accumulator.members.iter().map(|member| member.0);
            numbering
                .profile(editor, members)
                .into_iter()
                .map(|(stretch, live)| (stretch, live.min(width)))
                .collect()
        };
        let mut banks = banks_of_others(editor, accumulators);
        // What only waits for the end of a loop can do so in either bank, at no cost inside it.
        for reg in editor.all_regs() {
            if banks[reg.index()] == Some(Bank::Vgpr) && !numbering.touches(editor, reg) {
                banks[reg.index()] = Some(Bank::Either);
            }
        }
        let mut others = vec![Live::default(); numbering.count];
        for bank in [Bank::Vgpr, Bank::Agpr, Bank::Either] {
            let regs = (0..banks.len())
                .filter(|&place| banks[place] == Some(bank))
                .map(VReg::at);
            for (stretch, count) in numbering.profile(editor, regs) {
                for live in others[stretch].iter_mut() {
                    *live.of(bank) = count;
                }
            }
        }
        let operands = editor
            .all_regs()
            .filter(|reg| banks[reg.index()] == Some(Bank::Either));
        for (stretch, count) in numbering.profile_before_use(editor, operands) {
            for live in others[stretch].iter_mut() {
                live.early = count;
            }
        }
        // What lives across a call has only the registers that the call preserves.
        for call in numbering.calls(editor) {
            others[call].vgprs += budget.lost_to_call(Bank::Vgpr);
            others[call].agprs += budget.lost_to_call(Bank::Agpr);
        }
        Lives {
            budget,
            profiles: accumulators.iter().map(profile).collect(),
            others,
        }
    }

    /// The same if the scheduler leaves each operand's load until just before its use.
    pub fn when_scheduled(&self) -> Lives<'a> {
        Lives {
            budget: self.budget,
            profiles: self.profiles.clone(),
            others: self
                .others
                .iter()
                .map(|live| live.when_scheduled())
                .collect(),
        }
    }

    /// The pressure with each accumulator in the given bank.
    pub fn with(&self, banks: &[Bank]) -> Pressure<'_> {
        let mut points = self.others.clone();
        for (profile, &bank) in self.profiles.iter().zip(banks) {
            for (stretch, count) in profile {
                for live in points[stretch.clone()].iter_mut() {
                    *live.of(bank) += count;
                }
            }
        }
        Pressure {
            lives: self,
            points,
        }
    }
}

/// For each register outside the accumulators. One of either bank that is copied to or from a VGPR will join it.
fn banks_of_others(editor: &Editor, accumulators: &[Accumulator]) -> Vec<Option<Bank>> {
    let mut banks: Vec<_> = editor.all_regs().map(|reg| editor.bank(reg)).collect();
    for member in accumulators.iter().flat_map(|found| &found.members) {
        banks[member.0.index()] = None;
    }
    let mut pending: Vec<_> = editor
        .all_regs()
        .filter(|reg| banks[reg.index()] == Some(Bank::Vgpr))
        .collect();
    while let Some(reg) = pending.pop() {
        for at in editor
            .lists()
            .mentions(reg)
            .filter(|at| editor[at.inst].opcode.takes_any_bank())
        {
            let copy = &editor[at.inst];
            let mut partners = Vec::from_iter(copy.result());
            if at.index() == 0 {
                partners.extend(carried_inputs(copy).map(|(_, input)| input.reg));
            }
            for partner in partners
                .into_iter()
                .filter_map(|partner| partner.as_virtual())
            {
                if banks[partner.index()] == Some(Bank::Either) {
                    banks[partner.index()] = Some(Bank::Vgpr);
                    pending.push(partner);
                }
            }
        }
    }
    banks
}

pub struct Pressure<'a> {
    lives: &'a Lives<'a>,
    points: Vec<Live>,
}

impl Pressure<'_> {
    pub fn transfer(&mut self, accumulator: usize, from: Bank, to: Bank) {
        for (stretch, count) in &self.lives.profiles[accumulator] {
            for live in self.points[stretch.clone()].iter_mut() {
                live.transfer(*count, from, to);
            }
        }
    }

    /// The most VGPRs and the most AGPRs. The register allocator fills the VGPRs first.
    pub fn peaks(&self) -> [u32; 2] {
        self.points.iter().fold([0, 0], |[vgprs, agprs], live| {
            let in_agprs = live.need(Bank::Agpr, self.lives.budget);
            [
                vgprs.max(live.vgprs + live.agprs + live.either - in_agprs),
                agprs.max(in_agprs),
            ]
        })
    }

    /// The most that `bank` must hold during the life of an accumulator, if that moved there from `current`.
    pub fn need(&self, accumulator: usize, current: Bank, bank: Bank) -> u32 {
        let needs = self.lives.profiles[accumulator]
            .iter()
            .flat_map(|(stretch, count)| {
                self.points[stretch.clone()]
                    .iter()
                    .copied()
                    .map(|mut live| {
                        live.transfer(*count, current, bank);
                        live.need(bank, self.lives.budget)
                    })
            });
        needs.max().unwrap_or(0)
    }
}
