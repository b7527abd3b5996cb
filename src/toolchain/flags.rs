//! What a compiler is told about the target and the code to generate.

use crate::mir::TargetRequest;
use crate::mir::target::Cpu;

/// Options in llc's spelling, each one word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub Vec<String>);

impl Flags {
    pub fn new(target: &TargetRequest, is_unoptimised: bool) -> Flags {
        let mut triple = target.triple.clone();
        let implied = triple.as_deref().and_then(Cpu::name_in_triple);
        let cpu = target.cpu.as_ref().map(|(name, _)| name.clone());
        if let (Some(triple), Some(implied), Some(cpu)) = (&mut triple, &implied, &cpu)
            && implied != cpu
        {
            // llc refuses a CPU that its triple rules out.
            triple.replace_range(..triple.find('-').unwrap_or(triple.len()), "amdgcn");
        }

        let mut flags = Vec::new();
        flags.extend(triple.map(|triple| format!("-mtriple={triple}")));
        flags.extend(cpu.or(implied).map(|cpu| format!("-mcpu={cpu}")));
        if let Some(features) = &target.features {
            flags.push(format!("-mattr={features}"));
        }
        if is_unoptimised {
            flags.push("-O0".to_owned());
        }
        Flags(flags)
    }

    /// Adds what llc needs to have this pass in its pipeline, as `-stop-before` and `-start-after` assume.
    pub fn for_pass(&self, pass: &str) -> Flags {
        if matches!(pass, "regbankselect" | "aarch64-post-select-optimize") {
            self.setting("-global-isel").setting("-global-isel-abort=1")
        } else {
            self.clone()
        }
    }

    /// With this option in place of any other value that it had.
    pub fn setting(&self, flag: &str) -> Flags {
        let mut flags = self.without(flag);
        flags.0.push(flag.to_owned());
        flags
    }

    /// Without this option, whatever its value.
    pub fn without(&self, flag: &str) -> Flags {
        let mut flags = self.clone();
        flags.0.retain(|other| name_of(other) != name_of(flag));
        flags
    }

    /// With more options, of which an -O level yields to -O0.
    pub fn and(mut self, more: &[String]) -> Flags {
        let is_unoptimised = self.0.iter().any(|flag| flag == "-O0");
        let is_kept = |flag: &&String| !is_unoptimised || name_of(flag) != "-O";
        self.0.extend(more.iter().filter(is_kept).cloned());
        self
    }

    /// The value of an option such as `-mcpu`. It is empty for a bare switch.
    pub fn value(&self, name: &str) -> Option<&str> {
        let flag = self.0.iter().rfind(|flag| name_of(flag) == name)?;
        Some(flag.split_once('=').map_or("", |(_, value)| value))
    }
}

fn name_of(flag: &str) -> &str {
    if flag.starts_with("-O") {
        return "-O";
    }
    flag.split_once('=').map_or(flag, |(name, _)| name)
}
