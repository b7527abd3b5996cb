//! Settles each function's subtarget from what was asked for and what the function says.

use crate::mir::Diagnostic;
use crate::mir::target::{Arch, Cpu, Llvm, Provenance, Subtarget};

/// The `-mtriple`, `-mcpu` and `-mattr` that llc would be given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TargetRequest {
    pub triple: Option<String>,
    pub cpu: Option<(String, Provenance)>,
    pub features: Option<String>,
    /// Which llc. With none, it is `Llvm::DEFAULT`.
    pub llvm: Option<Llvm>,
}

impl TargetRequest {
    /// Adds features, to be applied after those that it has.
    pub fn add_features(&mut self, more: &str) {
        self.features = Some(
            self.features
                .take()
                .map_or(more.to_owned(), |earlier| format!("{earlier},{more}")),
        );
    }

    /// As in llc, a function's own CPU wins, and requested features are applied after its own.
    pub(super) fn resolve(
        &self,
        module_triple: Option<&str>,
        attributes: &[(String, String)],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Subtarget, Diagnostic> {
        let triple = self.triple.as_deref().or(module_triple).unwrap_or("amdgcn");
        let arch = Arch::of_triple(triple).ok_or_else(|| Diagnostic::foreign_triple(triple))?;
        let attribute = |name| {
            attributes
                .iter()
                .find(|(key, _)| key == name)
                .map(|(_, value)| value.as_str())
        };
        let features = [attribute("target-features"), self.features.as_deref()];
        let features = features.into_iter().flatten().collect::<Vec<_>>().join(",");
        if arch != Arch::Amdgpu {
            return Ok(Subtarget::new(
                arch,
                Llvm::DEFAULT,
                triple,
                None,
                Provenance::Nowhere,
                &features,
            ));
        }

        let llvm = self.llvm.unwrap_or(Llvm::DEFAULT);
        let mut warn = |warning: Diagnostic| {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        };
        let implied = Cpu::name_in_triple(triple).map(|name| (name, Provenance::Triple));
        let requested = self
            .cpu
            .as_ref()
            .or(implied.as_ref())
            .map(|(name, provenance)| Ok((cpu_named(name, llvm, *provenance)?, *provenance)))
            .transpose()?;
        let (cpu, provenance) = match attribute("target-cpu") {
            Some(name) => {
                let own = cpu_named(name, llvm, Provenance::Attribute)
                    .map_err(&mut warn)
                    .unwrap_or_default();
                if matches!(requested, Some((cpu, Provenance::CommandLine)) if cpu != own) {
                    warn(Diagnostic::general(format!(
                        "\"target-cpu\"=\"{name}\" overrides --mcpu, as it does in llc"
                    )));
                }
                (own, Provenance::Attribute)
            }
            None => requested.unwrap_or_default(),
        };
        let stated = attribute("target-cpu").or(self
            .cpu
            .as_ref()
            .or(implied.as_ref())
            .map(|(name, _)| name.as_str()));
        let unknown_cpu = stated.filter(|name| cpu.is_some() && Cpu::named(name).is_none());
        if let (Some(name), Some(stand_in)) = (unknown_cpu, cpu) {
            let message = format!(
                "LLVM {llvm} has no CPU `{name}`, so {} stands in for it",
                stand_in.name()
            );
            warn(Diagnostic::general(message).about_unknown(format!("CPU `{name}`")));
        }
        if let Some(cpu) = cpu.filter(|cpu| !cpu.exists_in(llvm)) {
            warn(Diagnostic::general(format!(
                "LLVM {llvm} has no CPU `{}`, so it assumes a generic one, as that llc does",
                cpu.name()
            )));
        }
        let mut subtarget = Subtarget::new(
            arch,
            llvm,
            triple,
            cpu.or(Cpu::named("generic")),
            provenance,
            &features,
        );
        subtarget.unknown_cpu = unknown_cpu.map(str::to_owned);
        Ok(subtarget)
    }
}

fn cpu_named(name: &str, llvm: Llvm, provenance: Provenance) -> Result<Option<Cpu>, Diagnostic> {
    match Cpu::named(name) {
        // LLVM 21 merged these two into gfx942.
        Some(cpu) if matches!(name, "gfx940" | "gfx941") && !cpu.exists_in(llvm) => {
            return Ok(Cpu::named("gfx942"));
        }
        Some(cpu) => return Ok(Some(cpu)),
        // These two are how people ask llc for no CPU in particular.
        None if matches!(name, "" | "unknown") => return Ok(None),
        None => {}
    }
    // A name that a person typed is more likely a slip than a new CPU, unless it is the latest of its family.
    let family = name.get(..name.len().saturating_sub(2)).unwrap_or_default();
    let is_later = |other: Cpu| {
        other.name().len() == name.len() && other.name().starts_with(family) && other.name() > name
    };
    let is_slip = provenance == Provenance::CommandLine && Cpu::all().into_iter().any(is_later);
    if !is_slip && let Some(stand_in) = Cpu::predecessor_of(name, llvm) {
        return Ok(Some(stand_in));
    }
    let mut known: Vec<_> = Cpu::all().into_iter().map(Cpu::name).collect();
    let wanted: String = name.to_lowercase().chars().take(32).collect();
    known.sort_by_key(|other| {
        (
            !other.starts_with(&wanted),
            strsim::damerau_levenshtein(&wanted, other),
        )
    });
    Err(Diagnostic::general(format!(
        "unknown CPU `{name}`; the nearest are {}",
        known[..5].join(", ")
    )))
}
