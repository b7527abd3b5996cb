//! What clang's `--save-temps` leaves: `NAME.bc`, from before optimisation, and `NAME.s`.

use super::{Build, Producer, beside, extension};
use crate::mir::target::Provenance;
use std::path::Path;

/// In the names of the files for the device, as in `k-hip-amdgcn-amd-amdhsa-gfx942.bc`.
const DEVICE: &str = "-amdgcn-amd-amdhsa";

pub fn around(file: &Path) -> Option<Build> {
    let stem = file.file_stem()?.to_str()?;
    let (_, target) = stem.rsplit_once(DEVICE)?;
    let ir = match extension(file) {
        "bc" | "ll" => file.to_owned(),
        "s" => beside(file, "bc").or_else(|| beside(file, "ll"))?,
        "hipi" | "o" | "out" => beside(file, "bc")?,
        _ => return None,
    };
    let assembly = beside(&ir, "s");
    // A second dot marks a file from linking, such as `.out.0.5.precodegen.bc`, or a temporary one.
    if target.contains('.') && assembly.is_none() {
        return None;
    }
    let mut build = Build::new(Producer::Clang, ir, assembly);
    if let Some(start) = target.rfind("-gfx") {
        let cpu = target[start + 1..].split([':', '@', '.']).next();
        build.command.target.cpu = cpu.map(|cpu| (cpu.to_owned(), Provenance::Build));
    }
    Some(build)
}
