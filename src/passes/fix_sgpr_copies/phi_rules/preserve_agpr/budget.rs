//! How many vector registers of each bank the function may use, and how many waves a given use allows.

use crate::mir::Function;
use crate::mir::target::amdgpu::feature;
use crate::mir::target::{Bank, RegisterFile};

/// An instruction can name this many registers of each bank.
const ADDRESSABLE: u32 = 256;
/// In a shared file, the AGPRs start at a multiple of this.
const AGPR_ALIGNMENT: u32 = 4;
const SIMDS_PER_UNIT: u32 = 4;
const LARGEST_WORK_GROUP: u32 = 1024;

pub struct Budget {
    pub vgprs: u32,
    pub agprs: u32,
    file: u32,
    granule: u32,
    most_waves: u32,
    /// From gfx90a on, both banks come out of one register file.
    is_shared: bool,
}

const GENERIC_FILE: RegisterFile = RegisterFile {
    registers: ADDRESSABLE,
    granule: 4,
    most_waves: 10,
};

impl Budget {
    pub fn of(function: &Function) -> Budget {
        let RegisterFile {
            registers: file,
            granule,
            most_waves: cpu_waves,
        } = function.subtarget.register_file().unwrap_or(GENERIC_FILE);
        let is_shared = function.subtarget.has(feature::GFX90A_INSTS);
        let (fewest_waves, most_waves) = wave_range(function, cpu_waves);
        let allowed = file / fewest_waves / granule * granule;
        let asked = numbers(function, "amdgpu-num-vgpr")
            .map(|(count, _)| count.saturating_mul(1 + u32::from(is_shared)));
        let total = asked
            .filter(|asked| (1..=allowed).contains(asked))
            .unwrap_or(allowed);

        let (vgprs, agprs) = match numbers(function, "amdgpu-agpr-alloc") {
            _ if !is_shared => (total, total),
            None => (total / 2, total / 2),
            // The function promises not to require more AGPRs than the first number, whatever the allocator may borrow.
            Some((promised, _)) => {
                let agprs = promised
                    .min(ADDRESSABLE)
                    .next_multiple_of(AGPR_ALIGNMENT)
                    .min(total);
                ((total - agprs).min(ADDRESSABLE), agprs)
            }
        };
        Budget {
            vgprs,
            agprs,
            file,
            granule,
            most_waves,
            is_shared,
        }
    }

    pub fn of_bank(&self, bank: Bank) -> u32 {
        if bank == Bank::Agpr {
            self.agprs
        } else {
            self.vgprs
        }
    }

    /// A need is estimated before scheduling, which ends some lives sooner. So it may be a little over.
    pub fn allows(&self, bank: Bank, need: u32) -> bool {
        need <= self.of_bank(bank) + self.of_bank(bank) / 32
    }

    /// The waves that fit on a SIMD when each uses this many registers.
    pub fn waves(&self, [vgprs, agprs]: [u32; 2]) -> u32 {
        let used = if self.is_shared {
            vgprs.next_multiple_of(AGPR_ALIGNMENT) + agprs
        } else {
            vgprs.max(agprs)
        };
        (self.file / used.max(1).next_multiple_of(self.granule)).clamp(1, self.most_waves)
    }
}

/// A whole work group must fit on one compute unit. LLVM ignores a request for waves that contradicts that.
fn wave_range(function: &Function, cpu_waves: u32) -> (u32, u32) {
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
    let implied = work_group.div_ceil(function.subtarget.wave_size * SIMDS_PER_UNIT);
    let request = numbers(function, "amdgpu-waves-per-eu")
        .map(|(fewest, most)| (fewest, most.unwrap_or(cpu_waves)));
    request
        .filter(|&(fewest, most)| implied <= fewest && fewest <= most && most <= cpu_waves)
        .unwrap_or((implied, cpu_waves))
}

/// An attribute of the form `"4"` or `"4,8"`.
fn numbers(function: &Function, attribute: &str) -> Option<(u32, Option<u32>)> {
    let mut parts = function
        .attribute(attribute)?
        .split(',')
        .map(|part| part.trim().parse().ok());
    Some((parts.next()??, parts.next().flatten()))
}
