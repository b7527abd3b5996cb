//! Has a compiler translate the IR to generic MIR, before any of AMDGPU's passes has touched it.

use super::{Judge, Obstacle};
use crate::analysis::values::Runnable;
use crate::compile::{Code, PassInstance, Recipe, Stop};
use crate::exec::{Semantics, with_visible_assumptions};
use crate::mir::target::Generation;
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
            Err(obstacle @ Obstacle::Failed(Failure::Cancelled)) => {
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
        let translated = self.runnable(
            self.module_with(&recipe, function)?,
            function,
            Semantics::Selected,
        )?;
        if translated.function().has_property("failedISel") {
            return Err(Obstacle::Untranslatable);
        }
        Ok(translated)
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

/// Whether the translated IR takes its arguments, or returns its results, in other bits than the final code.
pub fn has_other_convention(ir: &Runnable) -> bool {
    let function = ir.function();
    if function.convention.ends_with("_kernel") {
        return false;
    }
    let heading = heading_of(ir);
    let mut words = heading.split([' ', ',', '(', ')', '>', ']', '}']);
    // Before gfx8, SelectionDAG passes a 16-bit float as a float, and the translator passes its bits.
    let has_widened_float = function.subtarget.generation < Generation::Gfx8
        && words.any(|word| matches!(word, "half" | "bfloat"));
    // Before LLVM 24, the translator gives each element of a vector of `bfloat` a register of its own.
    let has_split_vector = function.llvm().number() < 24 && heading.contains("x bfloat>");
    // A fat pointer is lowered to a pair that has its offset last, where the translator has it first.
    let has_fat_pointer = heading.contains("addrspace(7)");
    has_widened_float || has_split_vector || has_fat_pointer
}

/// The line that starts its definition.
fn heading_of(ir: &Runnable) -> &str {
    let name = &ir.function().name;
    let names = [format!("@{name}("), format!("@\"{name}\"(")];
    let lines = ir.module.preamble.lines();
    let mut headings = lines.filter(|line| line.trim_start().starts_with("define "));
    let heading = headings.find(|line| names.iter().any(|name| line.contains(name)));
    heading.unwrap_or_default()
}
