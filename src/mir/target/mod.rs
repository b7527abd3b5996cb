//! What LLVM knows about opcodes, classes, registers and CPUs. Every fact comes from `tables/`.

mod class;
mod constants;
mod cpu;
mod defaults;
mod hash;
mod llvm;
mod mapping;
mod opcode;
mod packed;
mod register;
mod signature;
mod subtarget;

// The tables name far more opcodes and classes than any pass mentions.
#[allow(unused, non_upper_case_globals)]
mod tables {
    use super::packed::{Names, Rows};
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub use class::{Bank, Class};
pub use cpu::{Cpu, Provenance, RegisterFile};
pub use defaults::MfmaForm;
pub use llvm::{Llvm, VersionSource};
pub use mapping::UsualBanks;
pub use opcode::Opcode;
pub use register::{PhysReg, SubReg};
pub use signature::Signature;
pub use subtarget::{Feature, Generation, Subtarget};
pub use tables::{FreeConstants, Leaning, OperandName, Relation, Trait, aarch64, amdgpu};

/// In the order in which the build script adds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    Amdgpu,
    AArch64,
}

impl Arch {
    pub fn of_triple(triple: &str) -> Option<Arch> {
        match triple.split('-').next()? {
            // Newer LLVM spells the first one with a version, as in amdgpu12.50.
            name if name == "amdgcn" || name.starts_with("amdgpu") => Some(Arch::Amdgpu),
            name if name.starts_with("aarch64") || name.starts_with("arm64") => Some(Arch::AArch64),
            _ => None,
        }
    }
}
