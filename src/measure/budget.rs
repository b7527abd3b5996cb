//! How many vector registers of each bank the function may use, and how many waves a given use allows.

use super::compute_unit::{AGPR_ALIGNMENT, ComputeUnit, LARGEST_WORK_GROUP, has_feature};
use crate::mir::Function;
use crate::mir::target::{Bank, Generation, Llvm};

/// An instruction can name this many registers of each bank.
const ADDRESSABLE: u32 = 256;
/// The first of each bank that a call preserves.
const FIRST_KEPT_VGPR: u32 = 40;
const FIRST_KEPT_AGPR: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    pub vgprs: u32,
    pub agprs: u32,
    /// Those that an instruction can name. There are fewer if the function asks for many waves.
    pub sgprs: u32,
    /// The fewest waves that must fit on a SIMD, which is what the budget follows from.
    pub fewest_waves: u32,
    most_waves: u32,
    pub unit: ComputeUnit,
}

impl Budget {
    pub fn of(function: &Function) -> Budget {
        let unit = ComputeUnit::of(&function.subtarget);
        let (file, granule, cpu_waves) =
            (unit.file.registers, unit.file.granule, unit.file.most_waves);
        let is_shared = unit.shares_file;
        let (fewest_waves, most_waves) = wave_range(function, &unit);
        let for_waves = |waves: u32| file / waves / granule * granule;
        let most = for_waves(fewest_waves);
        // With fewer than this, more waves would fit than the function wants.
        let least = if most_waves < cpu_waves {
            most.min(for_waves(most_waves + 1) + 1)
        } else {
            0
        };
        let asked = numbers(function, "amdgpu-num-vgpr")
            .map(|(count, _)| count.saturating_mul(1 + u32::from(is_shared)));
        let total = match asked {
            Some(asked) if function.llvm() >= Llvm::V21 => asked.clamp(least, most),
            Some(asked) if (least.max(1)..=most).contains(&asked) => asked,
            _ => most,
        };

        let (vgprs, agprs) = match agpr_range(function) {
            _ if !is_shared => (total.min(addressable(function)), total.min(ADDRESSABLE)),
            None => (total / 2, total / 2),
            Some((reserved, allowed)) => {
                let reserved = reserved
                    .min(ADDRESSABLE)
                    .next_multiple_of(AGPR_ALIGNMENT)
                    .min(total);
                let vgprs = (total - reserved).min(ADDRESSABLE);
                (vgprs, (total - vgprs).min(allowed.max(reserved)))
            }
        };
        Budget {
            vgprs,
            agprs,
            sgprs: sgprs(function, fewest_waves),
            fewest_waves,
            most_waves,
            unit,
        }
    }

    pub fn of_bank(&self, bank: Bank) -> u32 {
        if bank == Bank::Agpr {
            self.agprs
        } else {
            self.vgprs
        }
    }

    /// The registers of a bank's budget that a called function may overwrite.
    pub fn lost_to_call(&self, bank: Bank) -> u32 {
        let is_kept = |&number: &u32| match bank {
            Bank::Agpr => self.unit.shares_file && number >= FIRST_KEPT_AGPR,
            // Runs of 8 that are kept alternate with runs of 8 that are not.
            _ => number >= FIRST_KEPT_VGPR && (number - FIRST_KEPT_VGPR) % 16 < 8,
        };
        (0..self.of_bank(bank))
            .filter(|number| !is_kept(number))
            .count() as u32
    }

    /// A need is estimated before scheduling, which ends some lives sooner. So it may be a little over.
    pub fn allows(&self, bank: Bank, need: u32) -> bool {
        need <= self.of_bank(bank) + self.of_bank(bank) / 32
    }

    /// The waves that fit on a SIMD when each uses this many registers.
    pub fn waves(&self, [vgprs, agprs]: [u32; 2]) -> u32 {
        let used = self.unit.vector_registers(vgprs, agprs);
        self.unit
            .waves_with_registers(used)
            .clamp(1, self.most_waves)
    }
}

/// The AGPRs that are set aside, and the most that may be used. `None` if the file is split in halves.
fn agpr_range(function: &Function) -> Option<(u32, u32)> {
    if function.llvm() >= Llvm::V21 {
        let (reserved, allowed) = numbers(function, "amdgpu-agpr-alloc")?;
        return Some((reserved, allowed.unwrap_or(ADDRESSABLE)));
    }
    // Before that attribute, LLVM looked at the code.
    let has_agprs = function
        .all_regs()
        .any(|reg| function.is_in(reg, Bank::Agpr));
    (!has_agprs).then_some((0, ADDRESSABLE))
}

fn addressable(function: &Function) -> u32 {
    if has_feature(&function.subtarget, "1024-addressable-vgprs") {
        4 * ADDRESSABLE
    } else {
        ADDRESSABLE
    }
}

/// The waves share 800 SGPRs, or 512 before gfx8. The trap handler takes 16 of each wave's, and VCC and its like 6.
fn sgprs(function: &Function, waves: u32) -> u32 {
    let (file, granule, addressable) = match function.subtarget.generation {
        Generation::Gfx6 | Generation::Gfx7 => (512, 8, 104),
        Generation::Gfx8 | Generation::Gfx9 => (800, 16, 102),
        _ => return 106,
    };
    let trap = if function.subtarget.is_hsa() { 16 } else { 0 };
    ((file / waves - trap) / granule * granule - 6).min(addressable)
}

/// How many waves a SIMD can hold, given the LDS that each work group takes. LLVM minds that from 21 on.
fn waves_within_lds(function: &Function, unit: &ComputeUnit, waves_per_group: u32) -> Option<u32> {
    let (used, _) =
        numbers(function, "amdgpu-lds-size").filter(|_| function.llvm() >= Llvm::V21)?;
    let groups = unit.lds_bytes.checked_div(used)?;
    Some((groups * waves_per_group).div_ceil(unit.simds).max(1))
}

/// A whole work group must fit on one compute unit. LLVM ignores a request for waves that contradicts that.
fn wave_range(function: &Function, unit: &ComputeUnit) -> (u32, u32) {
    let cpu_waves = unit.file.most_waves;
    let is_graphics = ["vs", "ls", "hs", "es", "gs", "ps"]
        .iter()
        .any(|stage| function.convention == format!("amdgpu_{stage}"));
    let usual = if is_graphics {
        function.subtarget.wave_size
    } else {
        LARGEST_WORK_GROUP
    };
    let asked = numbers(function, "amdgpu-flat-work-group-size").and_then(|(_, most)| most);
    let work_group = asked
        .filter(|size| (1..=LARGEST_WORK_GROUP).contains(size))
        .unwrap_or(usual);
    let waves_per_group = work_group.div_ceil(function.subtarget.wave_size);
    let possible = waves_within_lds(function, unit, waves_per_group)
        .map_or(cpu_waves, |waves| waves.min(cpu_waves));
    let implied = waves_per_group.div_ceil(unit.simds).min(possible);
    let request = numbers(function, "amdgpu-waves-per-eu")
        .map(|(fewest, most)| (fewest, most.unwrap_or(cpu_waves)));
    let is_sound = |&(fewest, most): &(u32, u32)| {
        (implied..=possible).contains(&fewest) && (fewest..=cpu_waves).contains(&most)
    };
    let (fewest, most) = request.filter(is_sound).unwrap_or((implied, cpu_waves));
    (fewest, most.min(possible))
}

/// An attribute of the form `"4"` or `"4,8"`.
fn numbers(function: &Function, attribute: &str) -> Option<(u32, Option<u32>)> {
    let mut parts = function
        .attribute(attribute)?
        .split(',')
        .map(|part| part.trim().parse().ok());
    Some((parts.next()??, parts.next().flatten()))
}
