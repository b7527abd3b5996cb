//! What a compiler is told about the target and the code to generate.

use crate::mir::TargetRequest;
use crate::mir::target::Cpu;

/// Options in llc's spelling, each one word.
#[derive(Clone, Debug, Default, PartialEq)]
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

    /// Has the function printed as `pass` leaves it, and after each later pass that changes it.
    /// -print-after-all would say the same, but takes ten times as long, since it writes a word at a time.
    pub fn with_dumps(&self, pass: &str, runs_pass: bool, functions: &[&str]) -> Flags {
        let first = match pass {
            _ if runs_pass => format!("-print-after={pass}"),
            "si-fix-sgpr-copies" => "-print-before=si-i1-copies".to_owned(),
            "regbankselect" => "-print-before=instruction-select".to_owned(),
            _ => "-print-before=finalize-isel".to_owned(),
        };
        let flags = self.setting("-print-changed=quiet").setting(&first);
        match functions {
            [only] if !only.contains(',') => flags.setting(&format!("-filter-print-funcs={only}")),
            _ => flags,
        }
    }

    /// With this option in place of any other value that it had.
    pub fn setting(&self, flag: &str) -> Flags {
        let mut flags = self.clone();
        flags.0.retain(|other| name_of(other) != name_of(flag));
        flags.0.push(flag.to_owned());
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

    pub fn with(&self, more: &[&str]) -> Vec<String> {
        let mut words = self.0.clone();
        words.extend(more.iter().map(|&flag| flag.to_owned()));
        words
    }
}

fn name_of(flag: &str) -> &str {
    if flag.starts_with("-O") {
        return "-O";
    }
    flag.split_once('=').map_or(flag, |(name, _)| name)
}
