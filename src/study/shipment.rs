//! Finishes one advised change as assembly that can stand in for the build's.

use super::advise::{Advice, Checker, Merit};
use super::change::{Batch, Job, Trial};
use super::finish::{Finisher, Route};
use crate::open::{Input, Options, Producer};
use crate::pipeline::assembly::Assembly;
use crate::toolchain::series;
use anyhow::{Context, Result, anyhow, bail, ensure};

/// Triton's hook for its stages has been part of the key of its cache since this release, as far as was checked.
const FIRST_TRITON_TO_LOAD: (u32, u32) = (3, 8);
/// The lines of a kernel's descriptor that say what the hardware hands to its code. MIR must lose none of them.
const INTERFACE: [&str; 7] = [
    ".amdhsa_kernarg_size",
    ".amdhsa_user_sgpr_kernarg",
    ".amdhsa_user_sgpr_dispatch",
    ".amdhsa_system_sgpr_workgroup",
    ".amdhsa_system_vgpr",
    ".amdhsa_float_",
    ".amdhsa_wavefront_size32",
];

pub struct Shipment {
    pub function: String,
    /// Of this very assembly, and checked.
    pub trial: Trial,
    /// What the user has now.
    pub original: Assembly,
    /// It holds the function and what that calls.
    pub text: String,
    /// The IR of a build that Triton can be made to load it for.
    pub triton_ir: Option<String>,
}

impl Shipment {
    /// `None` if nothing beats the build.
    pub fn of_best(input: &Input, advice: &Advice, options: &Options) -> Result<Option<Shipment>> {
        let (Ok(blame), Some(best)) = (&advice.blame, advice.best()) else {
            return Ok(None);
        };
        if !best
            .after
            .as_ref()
            .is_ok_and(|after| Merit::of(blame.measured(), after).helps)
        {
            return Ok(None);
        }
        Shipment::of(input, advice, best, options).map(Some)
    }

    pub fn of(
        input: &Input,
        advice: &Advice,
        trial: &Trial,
        options: &Options,
    ) -> Result<Shipment> {
        let blame = advice.blame.as_ref().map_err(|error| anyhow!("{error}"))?;
        let finisher = Finisher::new(input, options)?;
        let function = advice.trace.function.name.clone();
        let job = Job {
            trace: &advice.trace,
            changes: trial.changes.clone(),
        };
        let batch = Batch::pack(&finisher, [job]).remove(0);
        let text = finisher
            .session
            .run(&batch.recipe(&finisher)?)?
            .text
            .clone();
        let assembly = input.read_assembly(&text).remove(&function);
        let assembly =
            assembly.with_context(|| format!("the assembly has no function {function}"))?;

        let mut trial = trial.clone();
        if trial.check.is_none()
            || !trial
                .after
                .as_ref()
                .is_ok_and(|after| after.has_same_code(&assembly))
        {
            trial.check = Checker::new(&finisher).check(&batch).pop();
        }
        ensure!(
            !finisher.session.is_cancelled(),
            "cancelled, so nothing was written"
        );
        ensure!(
            !trial.is_rejected(),
            "this change to {function} fails its check, so it is not written"
        );
        if let (Route::FromMir, Some(recipe)) = (batch.route(), input.recipe()) {
            let direct = finisher.session.each_of(recipe, &[&function]).remove(0)?;
            let own = interface(&text, &function);
            if let Some(lost) = interface(&direct.text, &function)
                .into_iter()
                .find(|line| !own.contains(line))
            {
                bail!("finished from MIR, {function} loses `{lost}`, so it is not written");
            }
        }
        trial.after = Ok(assembly);
        let is_kernel = blame.measured().figures.resources.is_kernel;
        Ok(Shipment {
            function,
            trial,
            original: blame.measured().clone(),
            text,
            triton_ir: if is_kernel { triton_ir(input)? } else { None },
        })
    }
}

fn interface<'a>(assembly: &'a str, kernel: &str) -> Vec<&'a str> {
    let start = format!(".amdhsa_kernel {kernel}");
    let lines = assembly
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != start);
    let descriptor = lines.take_while(|line| *line != ".end_amdhsa_kernel");
    descriptor
        .filter(|line| INTERFACE.iter().any(|key| line.starts_with(key)))
        .collect()
}

fn triton_ir(input: &Input) -> Result<Option<String>> {
    let Some(build) = input.build() else {
        return Ok(None);
    };
    let Producer::Triton(Some(release)) = &build.producer else {
        return Ok(None);
    };
    // An option that asks for other code, such as another CPU, leaves no shipped assembly.
    if series(release) < Some(FIRST_TRITON_TO_LOAD)
        || (build.assembly.is_some() && input.shipped().is_none())
    {
        return Ok(None);
    }
    crate::open::files::read_text(&build.ir).map(Some)
}
