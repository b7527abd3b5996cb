//! What clang's `--save-temps` leaves: `NAME.bc`, from before optimisation, and `NAME.s`.

use super::{Build, Producer, beside, extension, read_text};
use crate::input::{RunLine, version};
use crate::mir::target::Provenance;
use std::path::Path;

/// In the names of the files for the device, as in `k-hip-amdgcn-amd-amdhsa-gfx942.bc`.
const DEVICE: &str = "-amdgcn-amd-amdhsa";

pub fn around(file: &Path) -> Option<Build> {
    let stem = file.file_stem()?.to_str()?;
    let is_named = stem.contains(DEVICE);
    let ir = match extension(file) {
        "bc" => file.to_owned(),
        "ll" if is_named => file.to_owned(),
        "s" => beside(file, "bc").or_else(|| beside(file, "ll"))?,
        "hipi" | "o" | "out" if is_named => beside(file, "bc")?,
        _ => return None,
    };
    // A second dot marks a file from linking, such as `.out.0.5.precodegen.bc`, or a temporary one.
    let is_main = is_named && !stem.rsplit(DEVICE).next()?.contains('.');
    with_assembly(&ir).or_else(|| is_main.then(|| new(&ir, Producer::Clang)))
}

/// IR that has AMDGPU assembly of the same name beside it.
pub fn with_assembly(ir: &Path) -> Option<Build> {
    let path = beside(ir, "s")?;
    let assembly = read_text(&path).ok()?;
    if !assembly.contains(".amdgcn_target") {
        return None;
    }
    let version = version::ident(&assembly);
    let producer = match version {
        Some(_) => Producer::Clang,
        None => Producer::Unknown,
    };
    Some(Build {
        assembly: Some(path),
        version,
        ..new(ir, producer)
    })
}

fn new(ir: &Path, producer: Producer) -> Build {
    let mut command = RunLine::default();
    if producer == Producer::Clang {
        // The files do not record the level. This is hipcc's.
        command.codegen.level = Some(3);
    }
    let stem = ir.file_stem().unwrap_or_default().to_string_lossy();
    if let Some(start) = stem.rfind("-gfx").filter(|_| stem.contains(DEVICE)) {
        let cpu = stem[start + 1..].split([':', '@', '.']).next();
        command.target.cpu = cpu.map(|cpu| (cpu.to_owned(), Provenance::Build));
    }
    Build {
        producer,
        ir: ir.to_owned(),
        assembly: None,
        command,
        options: Default::default(),
        version: None,
    }
}
