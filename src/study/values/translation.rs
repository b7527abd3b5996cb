//! Has a compiler translate the IR to generic MIR, before any of AMDGPU's passes has touched it.

use super::{Judge, Obstacle};
use crate::analysis::values::Runnable;
use crate::compile::{Code, PassInstance, Recipe, Stop};
use crate::exec::{Semantics, with_visible_assumptions};
use crate::mir::Function;
use crate::mir::target::{Arch, Generation};
use crate::toolchain::{Compiler, Failure};

const TRANSLATOR: &str = "irtranslator";

impl Judge<'_> {
    /// The function as the IR means it. Where the input's own compiler cannot translate it, another
    /// does, and is named.
    pub fn ir(&self, function: &str) -> Result<(Runnable, Option<String>), Obstacle> {
        let recipe = self.input.recipe().ok_or(Obstacle::NoIr)?;
        let ir = self.session.edited(recipe).map_err(Obstacle::Failed)?;
        self.translated(&ir, &recipe.compiler, function)
    }

    pub(super) fn translated(
        &self,
        ir: &Code,
        own: &Compiler,
        function: &str,
    ) -> Result<(Runnable, Option<String>), Obstacle> {
        match self.translated_by(ir, own, function) {
            Ok(runnable) => return Ok((runnable, None)),
            Err(obstacle @ (Obstacle::Unrunnable(_) | Obstacle::Failed(Failure::Cancelled))) => {
                return Err(obstacle);
            }
            Err(_) => {}
        }
        let mut others = self.input.installed_compilers(self.options);
        // An older one translates less, and may not read the IR.
        others.retain(|other| other != own && other.major() >= own.major());
        others.push(own.for_mir());
        for other in others.iter().rev() {
            if let Ok(runnable) = self.translated_by(ir, other, function) {
                return Ok((runnable, Some(other.name())));
            }
        }
        Err(Obstacle::Untranslatable)
    }

    fn translated_by(
        &self,
        ir: &Code,
        compiler: &Compiler,
        function: &str,
    ) -> Result<Runnable, Obstacle> {
        let mut flags = self.input.llc_flags();
        for flag in [
            "-O0",
            "-global-isel",
            "-global-isel-abort=2",
            &format!("-start-before={TRANSLATOR}"),
        ] {
            flags = flags.setting(flag);
        }
        let ir = self.with_assumptions(ir, compiler);
        let stop = Stop::After(PassInstance {
            name: TRANSLATOR.to_owned(),
            earlier_runs: 0,
        });
        let recipe = Recipe::of_ir(compiler, flags, ir).until(stop);
        if recipe.missing_cpu().is_some() {
            return Err(Obstacle::Untranslatable);
        }
        let runnable = self.runnable(
            self.module_with(&recipe, function)?,
            function,
            Semantics::Selected,
        )?;
        match obstacle(runnable.function()) {
            Some(reason) => Err(Obstacle::Unrunnable(reason)),
            None => Ok(runnable),
        }
    }

    fn with_assumptions(&self, ir: &Code, compiler: &Compiler) -> Code {
        self.assuming.get(ir.clone(), || {
            let text = self
                .session
                .as_text(ir, compiler)
                .unwrap_or_else(|_| ir.clone());
            let visible = text.text().and_then(with_visible_assumptions);
            visible.map_or_else(|| ir.clone(), |visible| visible.as_str().into())
        })
    }
}

fn obstacle(function: &Function) -> Option<&'static str> {
    let subtarget = &function.subtarget;
    let parameters = function.parameters.as_deref().unwrap_or_default();
    let takes_halves = parameters.contains("half") || parameters.contains("bfloat");
    if subtarget.arch != Arch::Amdgpu {
        Some("only AMDGPU's code can be run")
    } else if takes_halves
        && subtarget.generation < Generation::Gfx8
        && !function.convention.ends_with("_kernel")
    {
        Some("before gfx8, LLVM's selectors pass 16-bit floats in different ways")
    } else {
        None
    }
}
