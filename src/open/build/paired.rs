//! Any folder in which LLVM IR lies beside the assembly of its functions, whatever the two are called.

use super::{Build, Producer, extension, read_text};
use crate::input::{ir_text, version};
use crate::pipeline::assembly::function_names;
use std::path::{Path, PathBuf};

pub fn may_be_assembly(file: &Path) -> bool {
    matches!(extension(file), "s" | "S" | "asm" | "isa" | "amdgcn")
}

/// Bitcode is paired by its name alone, since reading it takes a compiler.
pub fn around(file: &Path) -> Option<Build> {
    if extension(file) == "bc" {
        return around(&super::beside(file, "s")?);
    } else if !may_be_assembly(file) {
        return None;
    }
    let assembly = read_text(file).ok()?;
    if !assembly.contains(".amdgcn_target") {
        return None;
    }
    let ir = super::beside(file, "bc")
        .or_else(|| super::beside(file, "ll"))
        .or_else(|| ir_defining(function_names(&assembly).last()?, file))?;
    let producer = match version::ident(&assembly) {
        Some(_) => Producer::Clang,
        None => Producer::Unknown,
    };
    Some(Build::new(producer, ir, Some(file.to_owned())))
}

/// Dumps are numbered by their stage, so the last by name is the nearest to the assembly.
fn ir_defining(function: &str, assembly: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(assembly).ok()?.parent()?.to_owned();
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).ok()?.flatten() {
        let file = assembly.with_file_name(entry.file_name());
        if matches!(extension(&file), "ll" | "llir") {
            files.push(file);
        }
    }
    files.sort();
    let defines_it = |file: &PathBuf| {
        read_text(file).is_ok_and(|ir| ir_text::defined_names(&ir).contains(&function))
    };
    files.into_iter().rfind(defines_it)
}
