//! Chooses the compiler for LLVM IR. Failing the right version it takes the nearest, and the pass is run as that one.

use super::build::Producer;
use super::{Ir, Options, Request};
use crate::input::version::Clue;
use crate::mir::target::{Llvm, VersionSource};
use crate::toolchain::{Compiler, Vendor};
use anyhow::{Context, Result};

pub fn choose(
    ir: &Ir,
    shipped: Option<&str>,
    pass: &str,
    request: &mut Request,
    options: &Options,
) -> Result<Compiler> {
    let producer = ir.producer();
    let wanted = request.wanted_major();
    let vendor = match shipped.or(ir.text()) {
        // Whoever names a version wants that one, whatever made the build.
        _ if options.llvm.is_some() && ir.clue().is_some_and(|own| own.major != wanted) => {
            Vendor::Other
        }
        Some(text) if text.contains("AMD clang version") => Vendor::Rocm,
        _ => producer.vendor(),
    };
    let has_evidence = request.clue.is_some() || options.llvm.is_some();
    let needed = format!("LLVM {wanted} ({})", request.version_source);
    let how = || how_to_be_exact(&producer, wanted, pass);
    let toolbox = options.toolbox();
    // With no release and no assembly, the IR only shows which versions are too old.
    if vendor == Vendor::Triton(None)
        && shipped.is_none()
        && options.llc.is_none()
        && options.llvm.is_none()
        && let Some(triton) = toolbox.of_vendor(&vendor).pop()
        && let Some(major) = triton.major()
        && (request.clue.is_none() || major >= wanted)
    {
        let reason = format!("assumed, since python3 imports {}", triton.name());
        let clue = Clue { major, reason };
        request.follow(&clue);
        request.clue = Some(clue);
        return Ok(triton);
    }
    let compiler = match &options.llc {
        Some(path) => toolbox.named(path)?,
        None if has_evidence || vendor != Vendor::Other => {
            let found = toolbox.best(wanted, &vendor);
            found.with_context(|| {
                format!("this needs {needed}, and no compiler was found: {}", how())
            })?
        }
        None => options.find_llc_for(request.llvm())?,
    };
    if let Producer::Triton(Some(release)) = &producer
        && Llvm::is_later_triton(release)
    {
        request.warn(format!(
            "Triton {release} is newer than any that mirstep knows, so its pass may differ from LLVM {}'s. \
             `mirstep verify` says whether it does",
            Llvm::NEWEST
        ));
    }

    let Some(major) = compiler.major().filter(|&major| major != wanted) else {
        return Ok(compiler);
    };
    let name = compiler.name();
    let is_producer = vendor == Vendor::Triton(compiler.triton_release().map(str::to_owned))
        && compiler.triton_release().is_some();
    let own = Clue {
        major,
        reason: format!("from {name}"),
    };
    if options.llvm.is_some() {
        request.version_source = VersionSource::PassInside(name.clone());
    } else if has_evidence && !is_producer {
        request.follow(&own);
        request.version_source = VersionSource::StandIn(name.clone(), wanted);
    } else {
        request.follow(&own);
        request.clue = request.clue.take().map(|_| own);
        if let Some(caution) = compiler.version_caution(request.llvm()) {
            request.warn(caution);
        }
        return Ok(compiler);
    }
    request.departures.push(format!(
        "this needs {needed}, but is compiled by {name} (LLVM {major}), so the results may differ. To be exact, {}",
        how()
    ));
    Ok(compiler)
}

fn how_to_be_exact(producer: &Producer, wanted: u32, pass: &str) -> String {
    let first = match producer {
        Producer::Triton(_) => {
            "run mirstep where python3 imports that Triton from outside the input's folder"
                .to_owned()
        }
        _ if Llvm::nearest(wanted).is_snapshot() => format!("put llc-{wanted} on PATH"),
        _ => format!("install it (`apt-get install llvm-{wanted}`)"),
    };
    format!(
        "{first}, name its llc with --llc, or open a dump from your own compiler: `{}`",
        producer.dump_command(pass)
    )
}
