//! AMDGPU's CPUs, and how mirstep came to assume one.

use super::Arch;
use super::tables::{CPU_NAMES, CPUS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cpu(pub(super) u16);

impl Cpu {
    pub fn named(name: &str) -> Option<Cpu> {
        CPU_NAMES.find(Arch::Amdgpu, name).map(Cpu)
    }

    /// Also takes the two CPUs that LLVM has merged into gfx942.
    pub fn or_successor(name: &str) -> Option<Cpu> {
        Cpu::named(if matches!(name, "gfx940" | "gfx941") {
            "gfx942"
        } else {
            name
        })
    }

    /// `gfx90a` for `amdgpu9.0a-amd-amdhsa`. A triple such as `amdgpu9` names a family, and so none.
    pub fn name_in_triple(triple: &str) -> Option<String> {
        let version = triple.split('-').next()?.strip_prefix("amdgpu")?;
        let (major, rest) = version.split_once('.')?;
        (rest.len() == 2).then(|| format!("gfx{major}{rest}"))
    }

    pub fn all() -> Vec<Cpu> {
        let mut all: Vec<_> = CPU_NAMES.ids(Arch::Amdgpu).map(Cpu).collect();
        all.sort();
        all
    }

    pub fn name(self) -> &'static str {
        CPU_NAMES.name(self.0)
    }

    /// The vector registers of one lane, which the waves on a SIMD share.
    pub fn vector_registers(self) -> u32 {
        CPUS.row(self.0).at(0).into()
    }

    /// A wave gets vector registers in multiples of this.
    pub fn register_granule(self) -> u32 {
        CPUS.row(self.0).at(1).into()
    }

    pub fn most_waves(self) -> u32 {
        CPUS.row(self.0).at(2).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuSet(u128);

impl CpuSet {
    pub fn members(self) -> impl Iterator<Item = Cpu> {
        Cpu::all()
            .into_iter()
            .filter(move |cpu| self.0 >> cpu.0 & 1 == 1)
    }
}

/// Where the name of the CPU came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    CommandLine,
    Attribute,
    /// A triple such as `amdgpu9.42`.
    Triple,
    /// The files that a compiler left beside the IR.
    Build,
    FileName,
    RunLine,
    /// An llc or clang command in a paste.
    PastedCommand,
    /// The RUN line that a lit log shows failing.
    FailedRun,
    /// A paste names it outside any command.
    Mention,
    /// A guess among the CPUs that fit the opcodes and classes.
    Opcodes(CpuSet),
    #[default]
    Nowhere,
}

impl Provenance {
    pub fn guess_among(cpus: &[Cpu]) -> Provenance {
        Provenance::Opcodes(CpuSet(cpus.iter().fold(0, |set, cpu| set | 1 << cpu.0)))
    }
}
