//! A folder of Triton's cache: `NAME.llir`, `NAME.amdgcn`, and the options in `NAME.json`.

use super::{Build, Producer, beside, extension, read_text};
use crate::input::{RunLine, version};
use crate::mir::target::Provenance;
use std::path::Path;

const EXTENSIONS: [&str; 7] = ["llir", "amdgcn", "json", "ttir", "ttgir", "source", "hsaco"];

#[derive(Default, serde::Deserialize)]
struct Metadata {
    triton_version: Option<String>,
    arch: Option<String>,
    enable_fp_fusion: Option<bool>,
}

pub fn around(file: &Path) -> Option<Build> {
    if !EXTENSIONS.contains(&extension(file)) || beside(file, "ptx").is_some() {
        return None;
    }
    let name = file.file_name()?.to_str()?;
    let ir = beside(
        &file.with_file_name(name.trim_start_matches("__grp__")),
        "llir",
    )?;
    let metadata: Metadata = beside(&ir, "json")
        .and_then(|path| serde_json::from_str(&read_text(&path).ok()?).ok())
        .unwrap_or_default();
    let version = metadata
        .triton_version
        .as_deref()
        .and_then(version::of_triton);

    let mut command = RunLine::default();
    command.codegen.level = Some(3);
    if metadata.enable_fp_fusion != Some(false) {
        command.codegen.add("-fp-contract=fast");
    }
    if let Some(cpu) = metadata.arch {
        // Triton turned true16 off until 3.9.
        if cpu.starts_with("gfx11") && version.as_ref().is_some_and(|clue| clue.major < 24) {
            command.target.add_features("-real-true16");
        }
        command.target.cpu = Some((cpu, Provenance::Build));
    }
    Some(Build {
        producer: Producer::Triton(metadata.triton_version),
        assembly: beside(&ir, "amdgcn"),
        ir,
        command,
        version,
    })
}
