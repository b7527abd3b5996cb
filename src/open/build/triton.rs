//! A folder of Triton's cache: `NAME.llir`, `NAME.amdgcn`, and the options in `NAME.json`.

use super::{Build, Producer, beside, extension, read_text};
use crate::input::{RunLine, version};
use crate::mir::target::Provenance;
use serde_json::{Map, Value as Json};
use std::path::Path;

const EXTENSIONS: [&str; 7] = ["llir", "amdgcn", "json", "ttir", "ttgir", "source", "hsaco"];

/// These are in the JSON too, but say nothing that a kernel's author chose.
const NO_OPTIONS: [&str; 4] = ["hash", "target", "extern_libs", "name"];

pub fn around(file: &Path) -> Option<Build> {
    if !EXTENSIONS.contains(&extension(file)) || beside(file, "ptx").is_some() {
        return None;
    }
    let name = file.file_name()?.to_str()?;
    let ir = beside(
        &file.with_file_name(name.trim_start_matches("__grp__")),
        "llir",
    )?;
    let mut options: Map<String, Json> = beside(&ir, "json")
        .and_then(|path| serde_json::from_str(&read_text(&path).ok()?).ok())
        .unwrap_or_default();
    let mut take_text = |key| Some(options.shift_remove(key)?.as_str()?.to_owned());
    let release = take_text("triton_version");
    let cpu = take_text("arch");
    let version = release.as_deref().and_then(version::of_triton);
    options.retain(|key, _| !NO_OPTIONS.contains(&key.as_str()));

    let mut command = RunLine::default();
    command.codegen.level = Some(3);
    if options.get("enable_fp_fusion") != Some(&Json::Bool(false)) {
        command.codegen.add("-fp-contract=fast");
    }
    if let Some(cpu) = cpu {
        // Triton turned true16 off until 3.9.
        if cpu.starts_with("gfx11") && version.as_ref().is_some_and(|clue| clue.major < 24) {
            command.target.add_features("-real-true16");
        }
        command.target.cpu = Some((cpu, Provenance::Build));
    }
    Some(Build {
        producer: Producer::Triton(release),
        options,
        assembly: beside(&ir, "amdgcn"),
        ir,
        command,
        version,
    })
}
