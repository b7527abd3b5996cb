//! Packs the text in `tables/` into flat arrays, so that mirstep parses nothing when it starts.
//!
//! All targets share one numbering, which lets an opcode or class answer questions by itself.

mod database;
#[path = "../src/mir/target/hash.rs"]
mod hash;
mod pack;
mod text;

use anyhow::{Context, Result};
use std::path::PathBuf;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=tables");
    println!("cargo::rerun-if-changed=build");
    let mut database = database::Database::default();
    for target in ["amdgpu", "aarch64"] {
        database
            .add_target(target)
            .with_context(|| format!("reading tables/{target}"))?;
    }
    database
        .add_mappings("aarch64")
        .context("reading tables/aarch64")?;
    database.write(&PathBuf::from(std::env::var("OUT_DIR")?))
}
