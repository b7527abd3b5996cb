//! Register pressure: how many 32-bit registers of each bank are live at once. It is counted as LLVM's scheduler does.

use super::Liveness;
use crate::mir::target::Bank;
use crate::mir::{Function, InstId, Reg};
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Pressure {
    pub sgprs: u32,
    /// Of the values whose class allows only VGPRs.
    pub vgprs: u32,
    pub agprs: u32,
    /// VGPRs, AGPRs, and the values that may be in either.
    pub vectors: u32,
}

impl Pressure {
    /// `Bank::Either` stands for all vector registers.
    pub fn of(self, bank: Bank) -> u32 {
        match bank {
            Bank::Sgpr => self.sgprs,
            Bank::Vgpr => self.vgprs,
            Bank::Agpr => self.agprs,
            Bank::Either => self.vectors,
            _ => 0,
        }
    }

    fn combine(self, other: Pressure, operation: impl Fn(u32, u32) -> u32) -> Pressure {
        Pressure {
            sgprs: operation(self.sgprs, other.sgprs),
            vgprs: operation(self.vgprs, other.vgprs),
            agprs: operation(self.agprs, other.agprs),
            vectors: operation(self.vectors, other.vectors),
        }
    }

    /// Bank by bank.
    pub fn max(self, other: Pressure) -> Pressure {
        self.combine(other, u32::max)
    }

    fn of_value(bank: Bank, registers: u32) -> Pressure {
        let within = |banks: &[Bank]| if banks.contains(&bank) { registers } else { 0 };
        Pressure {
            sgprs: within(&[Bank::Sgpr]),
            vgprs: within(&[Bank::Vgpr]),
            agprs: within(&[Bank::Agpr]),
            vectors: within(&[Bank::Vgpr, Bank::Agpr, Bank::Either]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiveValue {
    pub reg: Reg,
    pub bank: Bank,
    /// How many of its 32-bit registers are live.
    pub registers: u32,
}

/// Where a bank is fullest.
#[derive(Clone, Debug, PartialEq)]
pub struct Peak {
    pub registers: u32,
    pub inst: InstId,
    /// As `Liveness` counts them.
    pub slot: usize,
    pub live: Vec<LiveValue>,
}

/// The pressure all along a function.
pub struct Profile {
    pub liveness: Liveness,
    /// The registers that count.
    banks: Vec<(Reg, Bank)>,
    slots: Vec<Pressure>,
}

impl Profile {
    pub fn of(function: &Function) -> Profile {
        let liveness = Liveness::of(function);
        let banks = counted_registers(function, &liveness);
        let mut starting = vec![Pressure::default(); liveness.slot_count() + 1];
        let mut ending = starting.clone();
        for &(reg, bank) in &banks {
            for segment in liveness.range(reg) {
                let value = Pressure::of_value(bank, segment.parts.registers());
                let add = |sum: &mut Pressure| *sum = sum.combine(value, u32::saturating_add);
                add(&mut starting[segment.slots.start]);
                add(&mut ending[segment.slots.end]);
            }
        }
        let mut now = Pressure::default();
        let mut slots = Vec::with_capacity(liveness.slot_count());
        for slot in 0..liveness.slot_count() {
            now = now.combine(starting[slot], u32::saturating_add);
            now = now.combine(ending[slot], u32::saturating_sub);
            slots.push(now);
        }
        Profile {
            liveness,
            banks,
            slots,
        }
    }

    /// Each instruction of the listing, with the most that is live while it runs.
    pub fn along(&self) -> impl Iterator<Item = (InstId, Pressure)> {
        let insts = self.liveness.insts.iter().enumerate();
        insts.map(|(place, &inst)| (inst, self.at(place)))
    }

    /// For the instruction with this place in the listing.
    pub fn at(&self, place: usize) -> Pressure {
        self.slots[2 * place].max(self.slots[2 * place + 1])
    }

    /// Each bank has a peak of its own, and they may be at different places.
    pub fn peaks(&self) -> Pressure {
        self.slots
            .iter()
            .copied()
            .fold(Pressure::default(), Pressure::max)
    }

    /// The first place where the bank is fullest. `None` if it is never used.
    pub fn peak(&self, bank: Bank) -> Option<Peak> {
        self.peak_among(bank, |_| true)
    }

    pub fn peak_among(&self, bank: Bank, counts: impl Fn(InstId) -> bool) -> Option<Peak> {
        let slots = (0..self.slots.len()).filter(|&slot| counts(self.liveness.insts[slot / 2]));
        let slot = slots.min_by_key(|&slot| Reverse(self.slots[slot].of(bank)))?;
        let registers = self.slots[slot].of(bank);
        if registers == 0 {
            return None;
        }
        Some(Peak {
            registers,
            inst: self.liveness.insts[slot / 2],
            slot,
            live: self.live_at(slot, bank),
        })
    }

    pub fn live_at(&self, slot: usize, wanted: Bank) -> Vec<LiveValue> {
        let mut live = Vec::new();
        for &(reg, bank) in &self.banks {
            let registers = self.liveness.parts_at(reg, slot).registers();
            if Pressure::of_value(bank, registers).of(wanted) > 0 {
                live.push(LiveValue {
                    reg,
                    bank,
                    registers,
                });
            }
        }
        live
    }
}

/// Physical registers count once they are all that there is. Before that they only hand over arguments. SGPRs are
/// allocated apart from the vector registers, and earlier.
fn counted_registers(function: &Function, liveness: &Liveness) -> Vec<(Reg, Bank)> {
    let with_bank = |(reg, _)| Some((reg, function.bank(reg)?));
    let mut banks: Vec<(Reg, Bank)> = liveness.ranges().filter_map(with_bank).collect();
    for is_scalar in [true, false] {
        let is_of_kind = |bank: Bank| (bank == Bank::Sgpr) == is_scalar;
        if banks
            .iter()
            .any(|&(reg, bank)| reg.is_virtual() && is_of_kind(bank))
        {
            banks.retain(|&(reg, bank)| reg.is_virtual() || !is_of_kind(bank));
        }
    }
    banks
}
