//! What the waves of a work-group share. The sizes are those of LLVM's `AMDGPUBaseInfo.cpp`.

use crate::mir::target::amdgpu::feature;
use crate::mir::target::{Arch, Feature, Generation, Llvm, RegisterFile, Subtarget};

/// In a shared file, the AGPRs start at a multiple of this.
pub const AGPR_ALIGNMENT: u32 = 4;
pub const LARGEST_WORK_GROUP: u32 = 1024;
/// The bytes of LDS that a work-group can address, each with the multiple in which they are given out.
const LDS_SIZES: [(u32, u32); 4] = [(65536, 512), (32768, 256), (163840, 1280), (327680, 2048)];
const GENERIC_FILE: RegisterFile = RegisterFile {
    registers: 256,
    granule: 4,
    most_waves: 10,
};
/// The most SGPRs with which 10 waves fit, then 9, and so on.
const SGPR_STEPS_FROM_GFX8: [u32; 3] = [80, 88, 100];
const SGPR_STEPS_BEFORE_GFX8: [u32; 5] = [48, 56, 64, 72, 80];
/// From this version on, LLVM counts the granule of SGPRs and those of the trap handler.
pub const FIRST_TO_COUNT_TRAP_SGPRS: Llvm = Llvm::V24;
const TRAP_SGPRS: u32 = 16;

/// A compute unit, or on RDNA a pair of them unless the function asks for CU mode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ComputeUnit {
    pub wave_size: u32,
    pub simds: u32,
    pub file: RegisterFile,
    /// A kernel's descriptor counts registers in blocks of this many.
    pub register_block: u32,
    /// From gfx90a on, both banks come out of one register file.
    pub shares_file: bool,
    pub lds_bytes: u32,
    pub lds_bytes_per_group: u32,
    pub lds_granule: u32,
    /// Each work-group of several waves takes one.
    pub barriers: u32,
    generation: Generation,
    /// `None` where LLVM goes by a table of steps.
    trap_sgprs: Option<u32>,
}

impl ComputeUnit {
    pub fn of(subtarget: &Subtarget) -> ComputeUnit {
        let is_rdna = subtarget.generation >= Generation::Gfx10;
        let has_size = |&(size, _): &(u32, u32)| {
            has_feature(subtarget, &format!("addressablelocalmemorysize{size}"))
        };
        let (lds_bytes_per_group, lds_granule) =
            LDS_SIZES.into_iter().find(has_size).unwrap_or(LDS_SIZES[0]);
        let is_pair = is_rdna && !has_feature(subtarget, "cumode");
        let is_half = is_rdna && !is_pair && !has_feature(subtarget, "gfx1250-insts");
        let units = if is_pair { 2 } else { 1 };

        let mut file = subtarget.register_file().unwrap_or(GENERIC_FILE);
        // The tables count RDNA's registers for waves of 32.
        if is_rdna && subtarget.wave_size == 64 {
            file.registers /= 2;
            file.granule /= 2;
        }
        let trap_sgprs = if subtarget.llvm < FIRST_TO_COUNT_TRAP_SGPRS {
            None
        } else if subtarget.is_hsa() {
            Some(TRAP_SGPRS)
        } else {
            Some(0)
        };
        let shares_file = !is_rdna && subtarget.has(feature::GFX90A_INSTS);
        let mut register_block = if shares_file || subtarget.wave_size == 32 {
            8
        } else {
            4
        };
        if has_feature(subtarget, "1024-addressable-vgprs") {
            register_block = 16;
        }
        ComputeUnit {
            wave_size: subtarget.wave_size,
            simds: if is_half { 2 } else { 4 },
            file,
            register_block,
            shares_file,
            lds_bytes: lds_bytes_per_group * units,
            lds_bytes_per_group,
            lds_granule,
            barriers: 16 * units,
            generation: subtarget.generation,
            trap_sgprs,
        }
    }

    /// What a wave takes of the register file.
    pub fn vector_registers(&self, vgprs: u32, agprs: u32) -> u32 {
        if self.shares_file && agprs > 0 {
            vgprs.next_multiple_of(AGPR_ALIGNMENT) + agprs
        } else {
            vgprs.max(agprs)
        }
    }

    /// The waves that fit on a SIMD when each takes this much of the register file.
    pub fn waves_with_registers(&self, registers: u32) -> u32 {
        let granules = registers.div_ceil(self.file.granule).max(1);
        (self.file.registers / self.file.granule / granules).min(self.file.most_waves)
    }

    pub fn waves_with_sgprs(&self, sgprs: u32) -> u32 {
        let (steps, file, granule) = match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => (&SGPR_STEPS_BEFORE_GFX8[..], 512, 8),
            Generation::Gfx8 | Generation::Gfx9 => (&SGPR_STEPS_FROM_GFX8[..], 800, 16),
            _ => return self.file.most_waves,
        };
        let waves = match self.trap_sgprs {
            Some(trap) => file / (sgprs.clamp(1, file).next_multiple_of(granule) + trap),
            None => 10 - steps.iter().filter(|&&most| sgprs > most).count() as u32,
        };
        waves.min(self.file.most_waves)
    }
}

pub fn has_feature(subtarget: &Subtarget, name: &str) -> bool {
    let feature = Feature::requested_by(Arch::Amdgpu, subtarget.llvm, name);
    feature.is_some_and(|feature| subtarget.has(feature))
}
