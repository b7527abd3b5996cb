//! MIR from the middle of the pipeline, or from its end.

use super::{Compiler, Failure, Flags, Output};

/// Where a compile begins.
pub enum Start<'a> {
    Ir(&'a [u8]),
    /// MIR that this pass has been through.
    After(&'a str, String),
}

/// A pass, and how many times it has run before. Several run more than once.
#[derive(Clone, PartialEq)]
pub struct PassInstance {
    pub name: String,
    pub earlier_runs: usize,
}

impl PassInstance {
    /// The last that changes what AMDGPU code computes.
    pub fn last() -> PassInstance {
        PassInstance {
            name: "branch-relaxation".to_owned(),
            earlier_runs: 0,
        }
    }
}

impl Compiler {
    pub fn mir_after(
        &self,
        start: &Start,
        flags: &Flags,
        pass: &PassInstance,
    ) -> Result<String, Failure> {
        let stop = format!("-stop-after={},{}", pass.name, pass.earlier_runs);
        Ok(self.run_from(start, flags, &[&stop])?.stdout)
    }

    /// The passes that follow `first`, up to the last. `function` names any function of the input.
    pub fn passes_after(
        &self,
        first: &str,
        start: &Start,
        flags: &Flags,
        function: &str,
    ) -> Result<Vec<PassInstance>, Failure> {
        let filter = format!("-filter-print-funcs={function}");
        let log = self
            .run_from(start, flags, &["-print-after-all", &filter])?
            .stderr;
        let mut passes: Vec<PassInstance> = Vec::new();
        for banner in log
            .lines()
            .filter_map(|line| line.strip_prefix("# *** IR Dump After "))
        {
            if let Some((_, name)) = banner.trim_end_matches(") ***:").rsplit_once('(') {
                passes.push(PassInstance {
                    name: name.to_owned(),
                    earlier_runs: passes.iter().filter(|pass| pass.name == name).count(),
                });
            }
        }
        if let Some(last) = passes.iter().position(|pass| *pass == PassInstance::last()) {
            passes.truncate(last + 1);
        }
        let skipped = passes.iter().position(|pass| pass.name == first);
        Ok(passes.split_off(skipped.map_or(0, |place| place + 1)))
    }

    fn run_from(&self, start: &Start, flags: &Flags, more: &[&str]) -> Result<Output, Failure> {
        match start {
            Start::Ir(ir) => self.run(&flags.with(&[more, &["-o", "-"]].concat()), ir),
            Start::After(pass, mir) => {
                let start = format!("-start-after={pass}");
                self.run_on_mir(flags.with(&[more, &[&start]].concat()), mir)
            }
        }
    }
}
