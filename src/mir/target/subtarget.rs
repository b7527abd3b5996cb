//! A CPU with its features, resolved as llc resolves `-mcpu` and `-mattr`.

use super::amdgpu::{class, feature};
use super::packed::Row;
use super::tables::{
    CLASS_MAPS, ClassMap, FEATURE_COUNT, FEATURE_LISTS, FEATURE_NAMES, FEATURES, MODE_FEATURES,
};
use super::{Arch, Bank, Class, Cpu, Llvm, Opcode, Provenance, RegisterFile, Trait, VersionSource};

/// Three bits choose among the classes that depend on the subtarget: MFMAs, aligned VGPRs, and wave32.
const MODES: u16 = 8;
const ALIGNS_VGPRS: u16 = 1 << 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub(super) u16);

impl Feature {
    /// The feature in one request of `-mattr`, such as `+xnack`.
    pub fn requested_by(arch: Arch, llvm: Llvm, request: &str) -> Option<Feature> {
        let name = request.trim_start_matches(['+', '-']);
        let feature = Feature(FEATURE_NAMES.find(arch, name)?);
        feature.implied(llvm).map(|_| feature)
    }

    /// `None` if the version lacks the feature.
    fn implied(self, llvm: Llvm) -> Option<Row> {
        Some(FEATURE_LISTS.row(FEATURES.row(self.0).under(llvm)?))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    /// And later.
    Gfx12,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subtarget {
    pub arch: Arch,
    pub llvm: Llvm,
    pub version_source: VersionSource,
    pub triple: String,
    pub cpu: Option<Cpu>,
    /// The name that the input gives, where no version has such a CPU and `cpu` only stands in for it.
    pub unknown_cpu: Option<String>,
    pub provenance: Provenance,
    /// As in `-mattr`.
    pub requested_features: String,
    pub generation: Generation,
    pub wave_size: u32,
    features: [bool; FEATURE_COUNT],
    mode: u16,
}

impl Subtarget {
    pub fn new(
        arch: Arch,
        llvm: Llvm,
        triple: &str,
        cpu: Option<Cpu>,
        provenance: Provenance,
        features: &str,
    ) -> Subtarget {
        let mut subtarget = Subtarget {
            arch,
            llvm,
            version_source: VersionSource::Unstated,
            triple: triple.to_owned(),
            cpu,
            unknown_cpu: None,
            provenance,
            requested_features: features.to_owned(),
            generation: Generation::Gfx6,
            wave_size: 64,
            features: [false; FEATURE_COUNT],
            mode: 0,
        };
        if let Some(own) = cpu.and_then(|cpu| cpu.features(llvm)) {
            subtarget.enable_all(own);
        }
        subtarget.apply_requests(features);
        if arch == Arch::Amdgpu {
            subtarget.settle_generation_and_wave_size();
            subtarget.settle_mode();
        }
        subtarget
    }

    fn apply_requests(&mut self, requests: &str) {
        // Asking for one wave size withdraws the sizes that the requests do not mention.
        if requests.contains("+wavefrontsize") {
            if !requests.contains("wavefrontsize32") {
                self.disable(feature::WAVEFRONTSIZE32);
            }
            if !requests.contains("wavefrontsize64") {
                self.disable(feature::WAVEFRONTSIZE64);
            }
        }
        for request in requests.split(',') {
            match Feature::requested_by(self.arch, self.llvm, request) {
                Some(feature) if request.starts_with('-') => self.disable(feature),
                Some(feature) => self.enable(feature),
                None => {}
            }
        }
    }

    fn enable(&mut self, feature: Feature) {
        self.features[usize::from(feature.0)] = true;
        if let Some(implied) = feature.implied(self.llvm) {
            self.enable_all(implied);
        }
    }

    fn enable_all(&mut self, features: Row) {
        for id in features.cells() {
            self.enable(Feature(id));
        }
    }

    /// Whatever implies the feature goes with it, even a whole generation. What it implies stays.
    fn disable(&mut self, feature: Feature) {
        if !self.has(feature) {
            return;
        }
        self.features[usize::from(feature.0)] = false;
        for other in FEATURE_NAMES.ids(self.arch).map(Feature) {
            if let Some(implied) = other.implied(self.llvm)
                && implied.cells().any(|id| id == feature.0)
            {
                self.disable(other);
            }
        }
    }

    fn settle_generation_and_wave_size(&mut self) {
        let newest_first = [
            (feature::GFX13, Generation::Gfx12),
            (feature::GFX12, Generation::Gfx12),
            (feature::GFX11, Generation::Gfx11),
            (feature::GFX10, Generation::Gfx10),
            (feature::GFX9, Generation::Gfx9),
            (feature::VOLCANIC_ISLANDS, Generation::Gfx8),
            (feature::SEA_ISLANDS, Generation::Gfx7),
            (feature::SOUTHERN_ISLANDS, Generation::Gfx6),
        ];
        let stated = newest_first
            .into_iter()
            .find(|&(marker, _)| self.has(marker));
        self.generation = match stated {
            Some((_, generation)) => generation,
            None if self.is_hsa() => Generation::Gfx7,
            None => Generation::Gfx6,
        };

        // LLVM 19 falls back on wave32 even where it knows no generation.
        let defaults_to_wave32 = stated.is_some() || self.llvm == Llvm::V19;
        if !self.has(feature::WAVEFRONTSIZE64)
            && (defaults_to_wave32 || self.has(feature::WAVEFRONTSIZE32))
        {
            self.enable(feature::WAVEFRONTSIZE32);
            self.wave_size = 32;
        }
    }

    fn settle_mode(&mut self) {
        for (bit, group) in MODE_FEATURES.row(self.llvm as u16).cells().enumerate() {
            if FEATURE_LISTS
                .row(group)
                .cells()
                .any(|id| self.has(Feature(id)))
            {
                self.mode |= 1 << bit;
            }
        }
    }

    /// Whether a tuple of vector registers must start at an even one.
    pub fn aligns_vgprs(&self) -> bool {
        self.mode & ALIGNS_VGPRS != 0
    }

    /// Whether the CPU's instruction set has the opcode.
    pub fn can_encode(&self, opcode: Opcode) -> bool {
        let known = self.cpu.filter(|cpu| cpu.exists_in(self.llvm));
        let cpu = known.or_else(|| Cpu::named("generic"));
        cpu.is_some_and(|cpu| opcode.under(self.llvm).exists_on(cpu))
    }

    pub fn register_file(&self) -> Option<RegisterFile> {
        self.cpu?.register_file(self.llvm)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features[usize::from(feature.0)]
    }

    pub fn is_hsa(&self) -> bool {
        self.triple.split('-').nth(2) == Some("amdhsa")
    }

    /// Whether 16-bit values live in halves of VGPRs.
    pub fn uses_true16(&self) -> bool {
        self.has(feature::TRUE16) && self.has(feature::REAL_TRUE16)
    }

    /// How many different SGPRs and literals one vector instruction may read.
    pub fn constant_bus_limit(&self, opcode: Opcode) -> u32 {
        if self.generation < Generation::Gfx10 || opcode.under(self.llvm).is(Trait::NARROW_BUS) {
            1
        } else {
            2
        }
    }

    /// The class of a value with one bit for each lane.
    pub fn lane_mask_class(&self) -> Class {
        if self.wave_size == 32 {
            class::SREG_32_XM0_XEXEC
        } else {
            class::SREG_64_XEXEC
        }
    }

    fn mapped(&self, map: ClassMap, class: Class) -> Option<Class> {
        let mode = self.llvm as u16 * MODES + self.mode;
        let results = CLASS_MAPS.row(mode * ClassMap::NAMES.len() as u16 + map.0);
        results.get(class.0.into()).map(Class)
    }

    /// The class that an opcode demands of an operand, if it demands one.
    pub fn operand_class(&self, opcode: Opcode, index: usize) -> Option<Class> {
        opcode.under(self.llvm).slot(index)?.class(self.mode)
    }

    /// The class of the same width in another bank.
    pub fn equivalent(&self, class: Class, bank: Bank) -> Option<Class> {
        let map = match bank {
            Bank::Sgpr => ClassMap::SGPR,
            Bank::Vgpr => ClassMap::VGPR,
            Bank::Agpr => ClassMap::AGPR,
            Bank::Either => ClassMap::EITHER,
            _ => return None,
        };
        self.mapped(map, class)
    }

    /// The widest class that the register allocator could relax this one to.
    pub fn widest(&self, class: Class) -> Class {
        self.mapped(ClassMap::WIDEST, class).unwrap_or(class)
    }
}
