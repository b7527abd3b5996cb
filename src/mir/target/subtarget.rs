//! A CPU with its features, resolved as llc resolves `-mcpu` and `-mattr`.

use super::amdgpu::{class, feature};
use super::tables::{
    BY_MODE, CLASS_MAPS, CPU_FEATURES, ClassMap, FEATURE_COUNT, FEATURE_NAMES, IMPLIED_FEATURES,
};
use super::{Arch, Bank, Class, Cpu, Llvm, Opcode, Provenance, Trait};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub(super) u16);

impl Feature {
    /// The feature in one request of `-mattr`, such as `+xnack`.
    pub fn requested_by(arch: Arch, request: &str) -> Option<Feature> {
        FEATURE_NAMES
            .find(arch, request.trim_start_matches(['+', '-']))
            .map(Feature)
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
    Gfx12,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subtarget {
    pub arch: Arch,
    pub llvm: Llvm,
    /// Why it is that version, as in "from Triton 3.9.0". Whoever opens an input sets it.
    pub llvm_reason: String,
    pub triple: String,
    pub cpu: Option<Cpu>,
    pub provenance: Provenance,
    /// As in `-mattr`.
    pub requested_features: String,
    pub generation: Generation,
    pub wave_size: u32,
    features: [bool; FEATURE_COUNT],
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
            llvm_reason: String::new(),
            triple: triple.to_owned(),
            cpu,
            provenance,
            requested_features: features.to_owned(),
            generation: Generation::Gfx6,
            wave_size: 64,
            features: [false; FEATURE_COUNT],
        };
        cpu.into_iter()
            .flat_map(|cpu| CPU_FEATURES.row(cpu.0).cells())
            .for_each(|id| subtarget.enable(id));
        if features.contains("+wavefrontsize") {
            // Asking for one wave size withdraws the CPU's own.
            subtarget.disable(feature::WAVEFRONTSIZE32.0);
            subtarget.disable(feature::WAVEFRONTSIZE64.0);
        }
        for request in features.split(',') {
            match (
                Feature::requested_by(arch, request),
                request.starts_with('-'),
            ) {
                (Some(Feature(id)), false) => subtarget.enable(id),
                (Some(Feature(id)), true) => subtarget.disable(id),
                (None, _) => {}
            }
        }
        subtarget.settle_generation_and_wave_size();
        subtarget
    }

    fn enable(&mut self, id: u16) {
        self.features[usize::from(id)] = true;
        IMPLIED_FEATURES
            .row(id)
            .cells()
            .for_each(|implied| self.enable(implied));
    }

    fn disable(&mut self, id: u16) {
        if std::mem::take(&mut self.features[usize::from(id)]) {
            let dependants = FEATURE_NAMES.ids(self.arch).filter(|&other| {
                IMPLIED_FEATURES
                    .row(other)
                    .cells()
                    .any(|implied| implied == id)
            });
            dependants.for_each(|dependant| self.disable(dependant));
        }
    }

    fn settle_generation_and_wave_size(&mut self) {
        let newest_first = [
            (feature::GFX12, Generation::Gfx12),
            (feature::GFX11, Generation::Gfx11),
            (feature::GFX10, Generation::Gfx10),
            (feature::GFX9, Generation::Gfx9),
            (feature::VOLCANIC_ISLANDS, Generation::Gfx8),
            (feature::SEA_ISLANDS, Generation::Gfx7),
            (feature::SOUTHERN_ISLANDS, Generation::Gfx6),
        ];
        let generic = if self.is_hsa() {
            Generation::Gfx7
        } else {
            Generation::Gfx6
        };
        self.generation = newest_first
            .iter()
            .find(|(marker, _)| self.has(*marker))
            .map_or(generic, |found| found.1);
        if !self.has(feature::WAVEFRONTSIZE64)
            && (self.generation >= Generation::Gfx10 || self.has(feature::WAVEFRONTSIZE32))
        {
            self.enable(feature::WAVEFRONTSIZE32.0);
            self.wave_size = 32;
        }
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
        if self.generation < Generation::Gfx10 || opcode.is(Trait::NARROW_BUS) {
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

    fn mapped(&self, map: ClassMap, argument: u16) -> Option<Class> {
        let mode_bits = [
            feature::WAVEFRONTSIZE32,
            feature::VGPR_ALIGN2,
            feature::MAI_INSTS,
        ];
        let mode = mode_bits
            .into_iter()
            .fold(0, |mode, bit| 2 * mode + u16::from(self.has(bit)));
        CLASS_MAPS
            .row(mode * ClassMap::NAMES.len() as u16 + map.0)
            .get(argument.into())
            .map(Class)
    }

    /// The class that an opcode demands of an operand, if it demands one.
    pub fn operand_class(&self, opcode: Opcode, index: usize) -> Option<Class> {
        match opcode.slot(index)?.0.get(1)? {
            column @ BY_MODE.. => self.mapped(ClassMap::OPERAND, column - BY_MODE),
            id => Some(Class(id)),
        }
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
        self.mapped(map, class.0)
    }

    /// The widest class that the register allocator could relax this one to.
    pub fn widest(&self, class: Class) -> Class {
        self.mapped(ClassMap::WIDEST, class.0).unwrap_or(class)
    }
}
