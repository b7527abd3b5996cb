//! A function's figures: what it takes of the hardware, its occupancy, and each of its loops.

use super::code::Code;
use super::cost::{self, Mark};
use super::{Loop, Resources, Target};
use crate::measure::{
    ComputeUnit, Demand, FIRST_TO_COUNT_TRAP_SGPRS, LARGEST_WORK_GROUP, Occupancy, WorkGroup,
};
use crate::mir::target::{Arch, Cpu, Llvm, Provenance, Subtarget};

/// What is settled only when a kernel is launched. Triton records both beside its assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dispatch {
    pub dynamic_lds_bytes: Option<u32>,
    /// In work-items.
    pub work_group_size: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    pub name: String,
    pub target: Target,
    pub resources: Resources,
    pub dispatch: Dispatch,
    /// `None` for a function that is no kernel, and where the CPU or the registers are not stated.
    pub occupancy: Option<Occupancy>,
    /// A code object that could not be disassembled has none, and then its loops are not known.
    pub has_code: bool,
    /// It has an instruction that may reach the LDS.
    may_use_lds: bool,
    /// In the order of the text.
    pub loops: Vec<Loop>,
}

/// How far an estimate of cycles can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// Like the loops that it was checked on: MFMAs on gfx950, with one wave to a SIMD.
    Checked,
    /// One wave to a SIMD, but another CPU or another kind of loop.
    Unchecked,
    /// Other waves may share the SIMD, and then a trip takes it between `least` and `cycles`.
    SeveralWaves,
}

impl Figures {
    pub(super) fn of(code: &Code, target: &Target, dispatch: Dispatch) -> (Figures, Vec<Mark>) {
        let mut marks = cost::marks(code);
        let loops = Loop::all_of(code, target.processor(), &mut marks);
        let mut figures = Figures {
            name: code.name.to_owned(),
            target: target.clone(),
            resources: code.resources,
            dispatch,
            occupancy: None,
            has_code: !code.lines.is_empty(),
            may_use_lds: code.lines.is_empty()
                || code.lines.iter().any(|line| may_reach_lds(line.mnemonic)),
            loops,
        };
        figures.settle(dispatch);
        (figures, marks)
    }

    /// For a kernel whose code is not there.
    pub fn unknown(name: String, cpu: Option<String>) -> Figures {
        Figures {
            name,
            target: Target {
                cpu,
                ..Target::default()
            },
            resources: Resources::of_kernel(),
            ..Figures::default()
        }
    }

    /// Works out what follows from the resources, for a launch.
    pub(super) fn settle(&mut self, dispatch: Dispatch) {
        self.dispatch = dispatch;
        let Some(unit) = self.compute_unit() else {
            return;
        };
        let resources = &mut self.resources;
        if let (None, Some(both)) = (resources.vgprs, resources.vector_registers) {
            let agprs = if unit.shares_file {
                resources.agprs.unwrap_or(0)
            } else {
                0
            };
            resources.vgprs = Some(both.saturating_sub(agprs));
        }
        let counted = resources
            .vgprs
            .map(|vgprs| unit.vector_registers(vgprs, resources.agprs.unwrap_or(0)));
        let Some(registers) = resources
            .vector_registers
            .or(counted)
            .or(resources.reserved_registers)
        else {
            return;
        };
        let in_blocks = resources
            .register_blocks
            .map(|blocks| blocks * unit.register_block);
        let demand = Demand {
            registers,
            reserved_registers: resources.reserved_registers.or(in_blocks).unwrap_or(0),
            sgprs: resources.sgprs.unwrap_or(0),
            static_lds_bytes: resources.static_lds_bytes.unwrap_or(0),
            dynamic_lds_bytes: dispatch.dynamic_lds_bytes.unwrap_or(0),
            work_group: self.work_group(),
        };
        if self.resources.is_kernel {
            self.occupancy = Some(Occupancy::of(&unit, demand));
        }
    }

    fn compute_unit(&self) -> Option<ComputeUnit> {
        let cpu = Cpu::named(self.target.cpu.as_ref()?)?;
        let resources = &self.resources;
        let mut features = Vec::new();
        features.extend(
            resources
                .wave_size
                .map(|size| format!("+wavefrontsize{size}")),
        );
        if resources.is_cu_mode {
            features.push("+cumode".to_owned());
        }
        let under = |llvm: Llvm| {
            let triple = &self.target.triple;
            let features = features.join(",");
            ComputeUnit::of(&Subtarget::new(
                Arch::Amdgpu,
                llvm,
                triple,
                Some(cpu),
                Provenance::Build,
                &features,
            ))
        };
        // The text names no version, but the newer count of SGPRs shows in the triple or in llc's own figure.
        let mut versions = Llvm::ALL
            .into_iter()
            .rev()
            .filter(|&llvm| cpu.exists_in(llvm));
        let newest = under(versions.clone().next()?);
        let by_sgprs = resources.sgprs.map(|sgprs| newest.waves_with_sgprs(sgprs));
        let is_newest = self.target.triple.starts_with("amdgpu")
            || resources.stated_occupancy.is_some() && resources.stated_occupancy == by_sgprs;
        match versions.find(|&llvm| llvm < FIRST_TO_COUNT_TRAP_SGPRS) {
            Some(older) if !is_newest => Some(under(older)),
            _ => Some(newest),
        }
    }

    pub fn work_group(&self) -> WorkGroup {
        match self
            .dispatch
            .work_group_size
            .or(self.resources.required_work_group)
        {
            Some(size) => WorkGroup::Exactly(size),
            None => WorkGroup::AtMost(
                self.resources
                    .largest_work_group
                    .unwrap_or(LARGEST_WORK_GROUP),
            ),
        }
    }

    /// Where the CPU is not named, this is llc's own figure.
    pub fn waves(&self) -> Option<u32> {
        let real = self.occupancy.as_ref().map(|occupancy| occupancy.waves);
        real.or(self.resources.stated_occupancy)
    }

    /// Whether the launch may add LDS that is not counted, and so lower the occupancy.
    pub fn lacks_dynamic_lds(&self) -> bool {
        self.resources.is_kernel && self.may_use_lds && self.dispatch.dynamic_lds_bytes.is_none()
    }

    /// For a work-group. `None` if all of it is given at launch, and that is not known.
    pub fn lds_bytes(&self) -> Option<u32> {
        let fixed = self.resources.static_lds_bytes?;
        if fixed == 0 && self.lacks_dynamic_lds() {
            return None;
        }
        Some(fixed.saturating_add(self.dispatch.dynamic_lds_bytes.unwrap_or(0)))
    }

    /// The place in `loops` of the one with the most MFMAs, or else of the deepest and longest. A waterfall loop
    /// mostly runs once, so it comes last.
    pub fn hottest(&self) -> Option<usize> {
        (0..self.loops.len()).max_by_key(|&index| {
            let found = &self.loops[index];
            (
                found.matrix_instructions,
                !found.is_waterfall,
                found.depth,
                found.instructions,
            )
        })
    }

    /// A sum over all its loops. `None` if its code was not seen.
    pub fn in_loops(&self, count: impl Fn(&Loop) -> u32) -> Option<u32> {
        if !self.has_code {
            return None;
        }
        Some(self.loops.iter().map(count).sum())
    }

    pub fn hottest_loop(&self) -> Option<&Loop> {
        self.loops.get(self.hottest()?)
    }

    pub fn basis(&self, found: &Loop) -> Basis {
        let is_gfx950 = self.target.cpu.as_deref() == Some("gfx950");
        match self.waves() {
            Some(1) if is_gfx950 && found.matrix_instructions > 0 => Basis::Checked,
            Some(1) => Basis::Unchecked,
            _ => Basis::SeveralWaves,
        }
    }

    /// A trip's cycles, where one number can be defended.
    pub fn cycles(&self, found: &Loop) -> Option<u32> {
        match self.basis(found) {
            Basis::SeveralWaves => None,
            Basis::Checked | Basis::Unchecked => Some(found.estimate.as_ref()?.cycles),
        }
    }
}

fn may_reach_lds(mnemonic: &str) -> bool {
    match mnemonic.strip_prefix("ds_") {
        Some(name) => !name.contains("permute") && !name.starts_with("swizzle"),
        None => mnemonic.starts_with("flat_") || mnemonic == "s_swappc_b64",
    }
}
