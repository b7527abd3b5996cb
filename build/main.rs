//! Packs the text in `tables/` into flat arrays, so that mirstep parses nothing when it starts.
//!
//! All targets and versions share one numbering, over the union of their names. So `op::COPY` is a constant, and
//! what differs by version is found in a column for each.

mod classes;
mod code;
mod cpus;
mod database;
#[path = "../src/mir/target/hash.rs"]
mod hash;
mod opcodes;
mod pack;
mod text;

use anyhow::{Context, Result};
use database::Database;
use std::path::PathBuf;
use text::Target;

const AMDGPU: Target = Target {
    name: "amdgpu",
    versions: &[22, 19, 20, 21, 23, 24],
};
const AARCH64: Target = Target {
    name: "aarch64",
    versions: &[22],
};

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=tables");
    println!("cargo::rerun-if-changed=build");
    if std::env::var("TARGET")?.ends_with("-linux-gnu") {
        // Relocating the libraries' tables at start-up would be a fifth of a short run.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let mut database = Database::default();
    add_amdgpu(&mut database).context("reading tables/amdgpu")?;
    add_aarch64(&mut database).context("reading tables/aarch64")?;
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    code::write(&database, &[AMDGPU.name, AARCH64.name], &folder)
}

fn add_amdgpu(database: &mut Database) -> Result<()> {
    let classes = database.add_registers_and_classes(AMDGPU)?;
    database.add_features(AMDGPU)?;
    database.add_cpus(AMDGPU)?;
    database.add_modes(AMDGPU, &classes)?;
    database.add_opcodes(AMDGPU)?;
    database.names("MAPPING").begin_target();
    Ok(())
}

fn add_aarch64(database: &mut Database) -> Result<()> {
    database.add_registers_and_classes(AARCH64)?;
    database.add_features(AARCH64)?;
    database.add_opcodes(AARCH64)?;
    database.add_mappings(AARCH64)
}
