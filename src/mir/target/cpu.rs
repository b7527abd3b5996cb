//! AMDGPU's CPUs, and how mirstep came to assume one.

use super::packed::Row;
use super::tables::{CPU_FACTS, CPU_NAMES, CPUS, FEATURE_LISTS};
use super::{Arch, Llvm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cpu(pub(super) u16);

/// The vector registers of one SIMD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RegisterFile {
    /// For one lane. The waves on the SIMD share them.
    pub registers: u32,
    /// A wave gets registers in multiples of this.
    pub granule: u32,
    pub most_waves: u32,
}

impl Cpu {
    /// In any version.
    pub fn named(name: &str) -> Option<Cpu> {
        CPU_NAMES.find(Arch::Amdgpu, name).map(Cpu)
    }

    pub fn exists_in(self, llvm: Llvm) -> bool {
        self.facts(llvm).is_some()
    }

    /// `gfx90a` for `amdgpu9.0a-amd-amdhsa`. A triple such as `amdgpu9` names a family, and so none.
    pub fn name_in_triple(triple: &str) -> Option<String> {
        let version = triple.split('-').next()?.strip_prefix("amdgpu")?;
        let (major, rest) = version.split_once('.')?;
        (rest.len() == 2).then(|| format!("gfx{major}{rest}"))
    }

    /// For the name of a CPU that may be newer than the tables: the latest one before it.
    pub fn predecessor_of(name: &str, llvm: Llvm) -> Option<Cpu> {
        let model = |name: &str| {
            let digits = name
                .strip_prefix("gfx")
                .filter(|digits| (3..=4).contains(&digits.len()))?;
            u32::from_str_radix(digits, 16).ok()
        };
        let wanted = model(name).filter(|&model| model >= 0x900)?;
        let known = Cpu::all().into_iter().filter(|cpu| cpu.exists_in(llvm));
        known
            .filter(|cpu| model(cpu.name()).is_some_and(|model| model < wanted))
            .max_by_key(|cpu| model(cpu.name()))
    }

    /// Those of every version.
    pub fn all() -> Vec<Cpu> {
        let mut all: Vec<_> = CPU_NAMES.ids(Arch::Amdgpu).map(Cpu).collect();
        all.sort();
        all
    }

    pub fn name(self) -> &'static str {
        CPU_NAMES.name(self.0)
    }

    fn facts(self, llvm: Llvm) -> Option<Row> {
        Some(CPU_FACTS.row(CPUS.row(self.0).under(llvm)?))
    }

    pub fn register_file(self, llvm: Llvm) -> Option<RegisterFile> {
        let facts = self.facts(llvm)?;
        Some(RegisterFile {
            registers: facts.at(0).into(),
            granule: facts.at(1).into(),
            most_waves: facts.at(2).into(),
        })
    }

    pub(super) fn features(self, llvm: Llvm) -> Option<Row> {
        Some(FEATURE_LISTS.row(self.facts(llvm)?.at(3)))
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
