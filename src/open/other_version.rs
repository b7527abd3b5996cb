//! The same text, as another version of LLVM reads it.

use super::{Input, Options};
use crate::mir::target::{Arch, Llvm, VersionSource};
use crate::mir::{self, TargetRequest};
use annotate_snippets::Level;
use anyhow::{Context, Result, ensure};

impl Input {
    pub fn has_other_versions(&self) -> bool {
        let mut functions = self.module.functions.iter();
        functions.all(|function| function.subtarget.arch == Arch::Amdgpu)
    }

    /// It has the same functions in the same order. LLVM IR is not compiled again, so only the pass differs.
    pub fn as_llvm(&self, llvm: Llvm, options: &Options) -> Result<Input> {
        let mut other = match self.module.functions.first() {
            Some(function) if self.origin(function).is_some() => self.paste_again(llvm, options),
            _ => self.parse_again(llvm),
        }
        .with_context(|| format!("LLVM {llvm} cannot read this input"))?;

        let names = || self.module.functions.iter().map(|function| &function.name);
        let functions = &mut other.module.functions;
        functions.retain(|function| names().any(|name| *name == function.name));
        ensure!(
            functions.iter().map(|function| &function.name).eq(names()),
            "LLVM {llvm} does not find the same functions in this input"
        );
        for function in functions {
            let subtarget = &mut function.subtarget;
            ensure!(
                subtarget.llvm == llvm,
                "for {}, mirstep follows only LLVM {}",
                subtarget.triple,
                subtarget.llvm
            );
            subtarget.version_source = VersionSource::PassBeside(self.llvm());
        }
        Ok(other)
    }

    fn paste_again(&self, llvm: Llvm, options: &Options) -> Result<Input> {
        let options = Options {
            llvm: Some(llvm),
            ..options.clone()
        };
        Input::from_pasted_mir(self.source.clone(), &options)
    }

    fn parse_again(&self, llvm: Llvm) -> Result<Input> {
        let source = &self.source;
        let target = TargetRequest {
            llvm: Some(llvm),
            ..self.target.clone()
        };
        let parsed = mir::parse(&source.text, &target).map_err(|error| source.error(&error))?;
        let warnings = parsed.warnings.iter().take(super::MOST_WARNINGS);
        Ok(Input {
            warnings: warnings
                .map(|warning| source.render(Level::WARNING, warning))
                .collect(),
            module: parsed.module,
            target,
            // The compiler that made the MIR is not the one that finishes it.
            ir: None,
            compilation: None,
            ..self.clone()
        })
    }
}
