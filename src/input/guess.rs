//! The target of MIR that names none, from the opcodes, registers and classes in it.

use super::kind::opcode_of;
use crate::mir::target::amdgpu::{feature, reg};
use crate::mir::target::{
    Arch, Bank, Class, Cpu, Generation, Llvm, Opcode, PhysReg, Provenance, Subtarget, Trait,
};
use crate::mir::{Diagnostic, Function, Reg, VReg};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Where several fit, the first of these is taken: reports about this pass are mostly about them.
const USUAL_CPUS: [&str; 9] = [
    "gfx942", "gfx950", "gfx90a", "gfx908", "gfx900", "gfx1100", "gfx1201", "gfx1030", "gfx1250",
];
/// A sample of this many instructions tells targets apart.
const ENOUGH_LINES: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name<'a> {
    Opcode(&'a str),
    Register(&'a str),
    Class(&'a str),
}

impl Name<'_> {
    fn is_of(self, arch: Arch) -> bool {
        match self {
            Name::Opcode(name) => Opcode::named(arch, name).is_some(),
            Name::Register(name) => PhysReg::named(arch, name).is_some(),
            Name::Class(name) => match name.parse() {
                Ok(bank) => {
                    matches!(bank, Bank::Gpr | Bank::Fpr | Bank::Cc) == (arch == Arch::AArch64)
                }
                Err(_) => name == "_" || Class::named(arch, name).is_some(),
            },
        }
    }
}

pub fn arch<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Arch, Diagnostic> {
    let mut names = BTreeSet::new();
    for (line, opcode) in lines
        .filter_map(|line| Some((line, opcode_of(line)?)))
        .take(ENOUGH_LINES)
    {
        let word = |text: &'a str| {
            text.split(|next: char| !next.is_ascii_alphanumeric() && next != '_')
                .next()
        };
        names.insert(Name::Opcode(opcode));
        for operand in line.split(['"', ';']).next().unwrap_or(line).split(' ') {
            names.extend(operand.strip_prefix('$').and_then(word).map(Name::Register));
            names.extend(
                operand
                    .strip_prefix('%')
                    .and_then(|reg| word(reg.split_once(':')?.1))
                    .map(Name::Class),
            );
        }
    }
    let those = |amdgpu: bool, aarch64: bool| -> Vec<Name> {
        names
            .iter()
            .copied()
            .filter(|name| {
                (name.is_of(Arch::Amdgpu), name.is_of(Arch::AArch64)) == (amdgpu, aarch64)
            })
            .collect()
    };
    let amdgpu = those(true, false);
    let aarch64 = those(false, true);
    let foreign = those(false, false);
    let opcodes = |names: &[Name]| {
        names
            .iter()
            .filter(|name| matches!(name, Name::Opcode(_)))
            .count()
    };
    // Other targets have registers such as $x10 too, so AArch64 takes more to prove.
    let is_aarch64 =
        foreign.len() * 4 <= aarch64.len() && opcodes(&foreign) * 2 <= opcodes(&aarch64);
    let is_generic = names
        .iter()
        .any(|name| matches!(name, Name::Opcode(name) if name.starts_with("G_")));
    let is_like_amdgpu = |name: &Name| matches!(name, Name::Opcode(name) if name.starts_with("V_") || name.starts_with("S_"));
    if amdgpu.len() > aarch64.len() || foreign.iter().any(is_like_amdgpu) {
        Ok(Arch::Amdgpu)
    } else if is_aarch64 {
        Ok(if aarch64.is_empty() && !is_generic {
            Arch::Amdgpu
        } else {
            Arch::AArch64
        })
    } else {
        let spell = |name: &Name| match *name {
            Name::Register(name) => format!("${name}"),
            Name::Opcode(name) | Name::Class(name) => name.to_owned(),
        };
        let examples = foreign
            .iter()
            .take(3)
            .map(spell)
            .collect::<Vec<_>>()
            .join(", ");
        Err(Diagnostic::general(format!(
            "this is MIR for another target: mirstep models AMDGPU (amdgcn) and AArch64, and neither has {examples}"
        )))
    }
}

/// What AMDGPU functions show of their subtarget.
#[derive(Default)]
pub struct Evidence {
    llvm: Option<Llvm>,
    opcodes: FxHashSet<Opcode>,
    has_agprs: bool,
    is_aligned: Option<bool>,
    pub wave_size: Option<u32>,
}

impl Evidence {
    pub fn of<'a>(functions: impl Iterator<Item = &'a Function>) -> Evidence {
        let mut seen = Evidence::default();
        for function in functions {
            seen.llvm = Some(function.llvm());
            let shown_class = |reg: VReg| {
                function
                    .class(reg)
                    .filter(|_| !function.gaps.guessed_classes.contains(&reg))
            };
            for class in function.all_regs().filter_map(shown_class) {
                seen.has_agprs |= class.is(Bank::Agpr) || class.is(Bank::Either);
                if class.has_vectors() && class.bits() > 32 {
                    seen.is_aligned = seen.is_aligned.max(Some(class.name().contains("align2")));
                }
            }
            for inst in function.insts().map(|inst| &function[inst]) {
                seen.opcodes.insert(inst.opcode);
                let name = inst.opcode.name();
                let makes_mask = name.starts_with("V_CMP_")
                    || matches!(name, "SI_IF" | "SI_IF_BREAK" | "SI_ELSE");
                let takes_mask = name.starts_with("V_CNDMASK_") && name.ends_with("_e64");
                let mask = match (makes_mask, takes_mask) {
                    (true, _) => inst.result(),
                    (_, true) => inst
                        .inputs()
                        .map(|(_, input)| input)
                        .take_while(|input| input.reg.is_virtual())
                        .last()
                        .map(|input| input.reg),
                    _ => None,
                };
                let width = mask
                    .and_then(Reg::as_virtual)
                    .and_then(shown_class)
                    .filter(|class| class.is(Bank::Sgpr))
                    .map(Class::bits);
                let by_exec = inst
                    .regs()
                    .any(|(_, operand)| operand.reg == reg::EXEC_LO.into())
                    .then_some(32);
                seen.wave_size = width
                    .filter(|width| matches!(width, 32 | 64))
                    .or(seen.wave_size)
                    .or(by_exec);
            }
        }
        seen
    }

    /// How many of the things seen the CPU lacks.
    fn misfits(&self, cpu: Cpu) -> usize {
        let subtarget = Subtarget::new(
            Arch::Amdgpu,
            self.llvm.unwrap_or(Llvm::DEFAULT),
            "amdgcn",
            Some(cpu),
            Provenance::Nowhere,
            "",
        );
        let needs_matrix_unit = self.has_agprs
            || self
                .opcodes
                .iter()
                .any(|opcode| opcode.name().starts_with("V_MFMA"));
        let lacks = [
            needs_matrix_unit && !subtarget.has(feature::MAI_INSTS),
            self.is_aligned
                .is_some_and(|is_aligned| is_aligned != subtarget.aligns_vgprs()),
            self.wave_size == Some(32) && subtarget.generation < Generation::Gfx10,
        ];
        let is_absent =
            |opcode: &&Opcode| !subtarget.can_encode(**opcode) && !opcode.is(Trait::GENERIC);
        self.opcodes.iter().filter(is_absent).count()
            + lacks.into_iter().filter(|&lacks| lacks).count()
    }

    /// The CPUs that lack the fewest of the things seen.
    pub fn fitting(&self) -> Vec<Cpu> {
        let is_chip = |cpu: &Cpu| cpu.name().starts_with("gfx") && !cpu.name().ends_with("generic");
        let scored: Vec<_> = Cpu::all()
            .into_iter()
            .filter(|cpu| cpu.exists_in(self.llvm.unwrap_or(Llvm::DEFAULT)))
            .filter(is_chip)
            .map(|cpu| (self.misfits(cpu), cpu))
            .collect();
        let fewest = scored.iter().map(|&(misfits, _)| misfits).min();
        scored
            .iter()
            .filter(|(misfits, _)| Some(*misfits) == fewest)
            .map(|&(_, cpu)| cpu)
            .collect()
    }

    /// `mentioned` are the CPUs that the text names.
    pub fn cpu(&self, mentioned: &[Cpu]) -> Option<(String, Provenance)> {
        let fitting = self.fitting();
        if let Some(cpu) = mentioned.iter().find(|cpu| fitting.contains(cpu)) {
            return Some((cpu.name().to_owned(), Provenance::Mention));
        }
        let usual = USUAL_CPUS
            .into_iter()
            .filter_map(Cpu::named)
            .find(|cpu| fitting.contains(cpu));
        Some((
            usual.or(fitting.first().copied())?.name().to_owned(),
            Provenance::guess_among(&fitting),
        ))
    }

    /// The features that the code must have been compiled with, where the subtarget has them otherwise.
    pub fn features(&self, subtarget: &Subtarget) -> Vec<&'static str> {
        let uses = |suffix: &str| {
            self.opcodes
                .iter()
                .any(|opcode| opcode.name().contains(suffix))
        };
        let is_open = |feature: &str| !subtarget.requested_features.contains(feature);
        let has_choice = subtarget.generation >= Generation::Gfx10 && is_open("wavefrontsize");
        let wave = (has_choice && self.wave_size == Some(64)).then_some("+wavefrontsize64");
        let true16 = match (uses("_t16"), uses("_fake16"), subtarget.uses_true16()) {
            (true, false, false) if subtarget.has(feature::TRUE16) => Some("+real-true16"),
            (false, true, true) => Some("-real-true16"),
            _ => None,
        };
        wave.into_iter()
            .chain(true16.filter(|_| is_open("real-true16")))
            .collect()
    }
}

/// The CPUs that a text names, in order.
pub fn mentioned_cpus(text: &str) -> Vec<Cpu> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), "gfx")
        .filter(|&start| !text[..start].ends_with('_'));
    let names = starts.filter_map(|start| {
        text[start..]
            .split(|next: char| !next.is_ascii_alphanumeric())
            .next()
    });
    names.filter_map(Cpu::named).take(ENOUGH_LINES).collect()
}

/// For a text with no MIR to go by: the first CPU that it names, by its own name or by its product's.
pub fn named_cpu(text: &str) -> Option<Cpu> {
    let products = [
        ("MI100", "gfx908"),
        ("MI200", "gfx90a"),
        ("MI210", "gfx90a"),
        ("MI250", "gfx90a"),
        ("MI300", "gfx942"),
        ("MI325", "gfx942"),
        ("MI350", "gfx950"),
        ("MI355", "gfx950"),
    ];
    let of_product = || {
        let (_, cpu) = products.iter().find(|(name, _)| text.contains(name))?;
        Cpu::named(cpu)
    };
    mentioned_cpus(text).first().copied().or_else(of_product)
}

/// For pasted IR whose command names no CPU: one that the report names, or one that has its matrix instructions.
pub fn cpu_for_ir(ir: &str, report: &str) -> Option<(String, Provenance)> {
    if let Some(cpu) = named_cpu(report) {
        return Some((cpu.name().to_owned(), Provenance::Mention));
    }
    let fitting: &[&str] = if ir.contains("@llvm.amdgcn.mfma.") {
        &["gfx950", "gfx942", "gfx90a", "gfx908"]
    } else if ir.contains("@llvm.amdgcn.wmma.") {
        &["gfx1201", "gfx1100"]
    } else {
        return None;
    };
    let cpus: Vec<_> = fitting.iter().filter_map(|name| Cpu::named(name)).collect();
    Some((fitting[0].to_owned(), Provenance::guess_among(&cpus)))
}
