//! How many waves a SIMD holds, what limits that, and what would raise it.
//!
//! A compute unit takes whole work-groups, and gives out LDS in granules. llc's `; Occupancy` minds neither, and knows
//! nothing of the LDS that is given at launch, so it can be higher.

use super::compute_unit::{ComputeUnit, LARGEST_WORK_GROUP};

/// What a kernel asks of the hardware.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demand {
    /// VGPRs and AGPRs together, as they lie in the register file.
    pub registers: u32,
    /// LLVM asks for more than the code uses, to keep to the upper bound of `amdgpu-waves-per-eu`.
    pub reserved_registers: u32,
    pub sgprs: u32,
    pub static_lds_bytes: u32,
    pub dynamic_lds_bytes: u32,
    pub work_group: WorkGroup,
}

/// In work-items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WorkGroup {
    Exactly(u32),
    AtMost(u32),
}

/// Where several give the same occupancy, the earlier is named first.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resource {
    Lds,
    Registers,
    Sgprs,
    WavesPerEu,
    WorkGroup,
    /// A SIMD has room for no more waves.
    Hardware,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Limit {
    pub resource: Resource,
    /// In bytes of LDS, in registers, or in work-items.
    pub used: Option<u32>,
    /// The most with which this alone would allow more waves.
    pub needed: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Occupancy {
    /// On the fullest SIMD. With 0, not even one work-group fits.
    pub waves: u32,
    /// Never empty.
    pub limits: Vec<Limit>,
    /// With every limit lifted as far as it needs.
    pub next_waves: Option<u32>,
}

impl Occupancy {
    /// Where the work-group's size is open, this is for the best size.
    pub fn of(unit: &ComputeUnit, demand: Demand) -> Occupancy {
        let demand = demand.without_idle_reservation(unit);
        let waves = demand.waves(unit);
        let ceiling = demand.only(&[]).waves(unit);
        if waves == ceiling {
            let limit = match demand.work_group {
                WorkGroup::Exactly(size) | WorkGroup::AtMost(size)
                    if ceiling < unit.file.most_waves =>
                {
                    Limit {
                        resource: Resource::WorkGroup,
                        used: Some(size),
                        needed: None,
                    }
                }
                _ => Limit::unmeasured(Resource::Hardware),
            };
            return Occupancy {
                waves,
                limits: vec![limit],
                next_waves: None,
            };
        }

        let mut binding = Demand::RESOURCES.to_vec();
        binding.retain(|&resource| demand.only(&[resource]).waves(unit) <= waves);
        // Each may allow more with a work-group of some size, and yet no size suit both.
        if binding.is_empty() {
            binding = vec![Resource::Lds, Resource::Registers];
        }
        let mut lifted = demand;
        let mut limits = Vec::new();
        for resource in binding {
            let needed = demand.most_for_more_than(waves, resource, unit);
            lifted = lifted.with(resource, needed);
            limits.push(match resource {
                Resource::WavesPerEu => Limit::unmeasured(resource),
                _ if needed >= demand.amount(resource) => Limit {
                    used: Some(demand.amount(resource)),
                    ..Limit::unmeasured(resource)
                },
                _ => Limit {
                    resource,
                    used: Some(demand.amount(resource)),
                    needed: Some(needed),
                },
            });
        }
        let next_waves = lifted.waves(unit);
        Occupancy {
            waves,
            limits,
            next_waves: if next_waves > waves {
                Some(next_waves)
            } else {
                None
            },
        }
    }
}

impl Limit {
    fn unmeasured(resource: Resource) -> Limit {
        Limit {
            resource,
            used: None,
            needed: None,
        }
    }
}

impl Demand {
    const RESOURCES: [Resource; 4] = [
        Resource::Lds,
        Resource::Registers,
        Resource::Sgprs,
        Resource::WavesPerEu,
    ];

    /// LLVM also reserves the registers that the static LDS would leave idle anyway. That limits nothing.
    fn without_idle_reservation(self, unit: &ComputeUnit) -> Demand {
        let as_compiled = Demand {
            dynamic_lds_bytes: 0,
            ..self
        };
        let allowed = unit.waves_with_registers(self.reserved_registers);
        if allowed >= unit.waves_with_registers(self.registers)
            || allowed >= as_compiled.only(&[Resource::Lds]).waves(unit)
        {
            return self.with(Resource::WavesPerEu, 0);
        }
        self
    }

    fn amount(&self, resource: Resource) -> u32 {
        match resource {
            Resource::Lds => self.static_lds_bytes.saturating_add(self.dynamic_lds_bytes),
            Resource::Registers => self.registers,
            Resource::Sgprs => self.sgprs,
            Resource::WavesPerEu => self.reserved_registers,
            Resource::WorkGroup | Resource::Hardware => 0,
        }
    }

    fn with(mut self, resource: Resource, amount: u32) -> Demand {
        match resource {
            Resource::Lds => (self.static_lds_bytes, self.dynamic_lds_bytes) = (amount, 0),
            Resource::Registers => self.registers = amount,
            Resource::Sgprs => self.sgprs = amount,
            Resource::WavesPerEu => self.reserved_registers = amount,
            Resource::WorkGroup | Resource::Hardware => {}
        }
        self
    }

    fn only(mut self, kept: &[Resource]) -> Demand {
        for resource in Demand::RESOURCES {
            if !kept.contains(&resource) {
                self = self.with(resource, 0);
            }
        }
        self
    }

    /// A search by halves, since less of a resource never gives fewer waves.
    fn most_for_more_than(&self, waves: u32, resource: Resource, unit: &ComputeUnit) -> u32 {
        let alone = self.only(&[resource]);
        let (mut enough, mut too_much) = (0, self.amount(resource).saturating_add(1));
        while too_much - enough > 1 {
            let middle = enough.midpoint(too_much);
            if alone.with(resource, middle).waves(unit) > waves {
                enough = middle;
            } else {
                too_much = middle;
            }
        }
        enough
    }

    fn waves(&self, unit: &ComputeUnit) -> u32 {
        let in_waves = |size: u32| size.clamp(1, LARGEST_WORK_GROUP).div_ceil(unit.wave_size);
        let sizes = match self.work_group {
            WorkGroup::Exactly(size) => in_waves(size)..=in_waves(size),
            WorkGroup::AtMost(size) => 1..=in_waves(size),
        };
        sizes
            .map(|size| self.waves_in_groups_of(size, unit))
            .max()
            .unwrap_or(0)
    }

    fn waves_in_groups_of(&self, group_waves: u32, unit: &ComputeUnit) -> u32 {
        let by_registers = unit.waves_with_registers(self.registers.max(self.reserved_registers));
        let per_simd = by_registers.min(unit.waves_with_sgprs(self.sgprs));
        let mut groups = per_simd * unit.simds / group_waves;
        if group_waves > 1 {
            groups = groups.min(unit.barriers);
        }
        let lds_bytes = self.amount(Resource::Lds);
        if lds_bytes > unit.lds_bytes_per_group {
            return 0;
        }
        if lds_bytes > 0 {
            groups = groups.min(unit.lds_bytes / lds_bytes.next_multiple_of(unit.lds_granule));
        }
        (groups * group_waves).div_ceil(unit.simds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::target::{Arch, Cpu, Llvm, Provenance, Subtarget};

    fn occupancy(cpu: &str, registers: u32, lds_bytes: u32, work_group: WorkGroup) -> Occupancy {
        let cpu = Cpu::named(cpu);
        let triple = "amdgcn-amd-amdhsa";
        let subtarget = Subtarget::new(Arch::Amdgpu, Llvm::V22, triple, cpu, Provenance::Build, "");
        let demand = Demand {
            registers,
            reserved_registers: registers,
            sgprs: 40,
            static_lds_bytes: 0,
            dynamic_lds_bytes: lds_bytes,
            work_group,
        };
        Occupancy::of(&ComputeUnit::of(&subtarget), demand)
    }

    type Needs = Vec<(Resource, Option<u32>)>;

    fn brief(occupancy: Occupancy) -> (u32, Needs, Option<u32>) {
        let limits = occupancy
            .limits
            .iter()
            .map(|limit| (limit.resource, limit.needed));
        (occupancy.waves, limits.collect(), occupancy.next_waves)
    }

    #[test]
    fn lds_comes_in_granules() {
        // A third of 163,840 is 54,613, and the granule is 1,280.
        let found = occupancy("gfx950", 100, 75_936, WorkGroup::Exactly(256));
        assert_eq!(
            brief(found),
            (2, vec![(Resource::Lds, Some(53_760))], Some(3))
        );
        assert_eq!(
            occupancy("gfx950", 100, 53_761, WorkGroup::Exactly(256)).waves,
            2
        );
    }

    #[test]
    fn a_compute_unit_takes_whole_work_groups() {
        // 512 / 96 is 5, but 16 waves need 4 on each SIMD.
        let found = occupancy("gfx942", 96, 0, WorkGroup::Exactly(1024));
        assert_eq!(
            brief(found),
            (4, vec![(Resource::Registers, Some(64))], Some(8))
        );
        assert_eq!(occupancy("gfx942", 96, 0, WorkGroup::AtMost(1024)).waves, 5);
        let found = occupancy("gfx942", 8, 0, WorkGroup::Exactly(768));
        assert_eq!(brief(found), (6, vec![(Resource::WorkGroup, None)], None));
    }

    #[test]
    fn two_limits_must_both_be_lifted() {
        let found = occupancy("gfx942", 300, 40_000, WorkGroup::Exactly(256));
        let limits = vec![
            (Resource::Lds, Some(32_768)),
            (Resource::Registers, Some(256)),
        ];
        assert_eq!(brief(found), (1, limits, Some(2)));
    }

    #[test]
    fn more_lds_than_a_work_group_can_address_does_not_fit() {
        let found = occupancy("gfx1100", 32, 70_000, WorkGroup::Exactly(128));
        assert_eq!(
            brief(found),
            (0, vec![(Resource::Lds, Some(65_536))], Some(2))
        );
    }
}
