//! A folder of Triton's cache: `NAME.llir`, `NAME.amdgcn`, and the options in `NAME.json`.

use super::{Build, Producer, beside, extension, read_text};
use crate::input::version;
use crate::mir::target::Provenance;
use anyhow::Result;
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
    let mut build = Build::new(Producer::Triton(None), ir.clone(), beside(&ir, "amdgcn"));
    if let Some(path) = beside(&ir, "json") {
        match read_options(&path) {
            Ok(options) => follow(options, &mut build),
            Err(error) => build.damage.push(format!(
                "{} is damaged ({error:#}), so the release and the options are not known",
                path.display()
            )),
        }
    }
    build.command.codegen.level = Some(3);
    if build.options.get("enable_fp_fusion") != Some(&Json::Bool(false)) {
        build.command.codegen.add("-fp-contract=fast");
    }
    Some(build)
}

fn read_options(path: &Path) -> Result<Map<String, Json>> {
    Ok(serde_json::from_str(&read_text(path)?)?)
}

fn follow(mut options: Map<String, Json>, build: &mut Build) {
    let mut take_text = |key| Some(options.shift_remove(key)?.as_str()?.to_owned());
    let release = take_text("triton_version");
    build.command.target.cpu = take_text("arch").map(|cpu| (cpu, Provenance::Build));
    build.version = release.as_deref().and_then(version::of_triton);
    build.producer = Producer::Triton(release);
    options.retain(|key, _| !NO_OPTIONS.contains(&key.as_str()));
    build.options = options;
    build.is_recorded = true;
}

/// Triton turned true16 off until 3.9.
pub fn add_features(build: &mut Build) {
    let cpu = build.command.target.cpu.as_ref();
    let is_gfx11 = cpu.is_some_and(|(name, _)| name.starts_with("gfx11"));
    if is_gfx11 && build.major().is_some_and(|major| major < 24) {
        build.command.target.add_features("-real-true16");
    }
}
