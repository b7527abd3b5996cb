//! Writes the packed tables, and the Rust that names them and their rows.

use crate::database::{Database, EARLY_CLOBBER};
use anyhow::Result;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

pub fn write(database: &Database, targets: &[&str], folder: &Path) -> Result<()> {
    let mut code = String::new();
    let feature_count = database.names["FEATURE"].all.len();
    writeln!(code, "pub const EARLY_CLOBBER: u16 = {EARLY_CLOBBER};")?;
    writeln!(code, "pub const FEATURE_COUNT: usize = {feature_count};")?;
    for (table, names) in &database.names {
        let packed = names.write(folder, table)?;
        writeln!(code, "pub static {table}_NAMES: Names = {packed};")?;
    }
    for (table, rows) in &database.rows {
        let packed = rows.write(folder, table)?;
        writeln!(code, "pub static {table}: Rows = {packed};")?;
    }
    for (kind, words) in &database.vocabularies {
        write_vocabulary(&mut code, kind, words)?;
    }
    for (place, target) in targets.iter().enumerate() {
        writeln!(code, "pub mod {target} {{")?;
        write_constants(&mut code, database, target, place)?;
        writeln!(code, "}}")?;
    }
    Ok(std::fs::write(folder.join("tables.rs"), code)?)
}

fn write_vocabulary(code: &mut String, kind: &str, words: &[String]) -> Result<()> {
    writeln!(code, "#[derive(Clone, Copy, Debug, PartialEq, Eq)]")?;
    writeln!(code, "pub struct {kind}(pub(super) u16);")?;
    writeln!(code, "impl {kind} {{")?;
    writeln!(code, "pub const NAMES: &[&str] = &{words:?};")?;
    for (id, word) in words.iter().enumerate() {
        writeln!(code, "pub const {}: Self = Self({id});", identifier(word))?;
    }
    writeln!(code, "pub fn name(self) -> &'static str {{")?;
    writeln!(code, "Self::NAMES[usize::from(self.0)] }} }}")?;
    Ok(())
}

fn write_constants(
    code: &mut String,
    database: &Database,
    target: &str,
    place: usize,
) -> Result<()> {
    let modules = [
        ("op", "OPCODE", "Opcode"),
        ("class", "CLASS", "Class"),
        ("reg", "REGISTER", "PhysReg"),
        ("sub", "SUBREGISTER", "SubReg"),
        ("feature", "FEATURE", "Feature"),
    ];
    for (module, table, kind) in modules {
        writeln!(code, "pub mod {module} {{")?;
        writeln!(code, "use crate::mir::target::{kind} as T;")?;
        let sorted: BTreeMap<_, _> = database.names[table].by_target[place].iter().collect();
        for (name, id) in sorted {
            if !deserves_constant(target, table, name) {
                continue;
            }
            let constant = match table {
                "OPCODE" => name.clone(),
                _ => identifier(name),
            };
            writeln!(code, "pub const {constant}: T = T({id});")?;
        }
        writeln!(code, "}}")?;
    }
    Ok(())
}

/// Leaves out the huge families that code never names one by one, since each constant costs compile time.
fn deserves_constant(target: &str, table: &str, name: &str) -> bool {
    let is_of = |families: &str| families.split(' ').any(|family| name.contains(family));
    match (target, table) {
        ("aarch64", "OPCODE") => {
            name.starts_with("G_")
                || is_of("COPY PHI IMPLICIT_DEF INLINEASM REG_SEQUENCE DUPi UMOV")
        }
        (_, "OPCODE") if name.ends_with("_term") => true,
        (_, "OPCODE") => !is_of(
            "IMAGE_ BUFFER_ SCRATCH_ _ATOMIC_ _dpp _sdwa _gfx1 V_DUAL_ V_CMPX_ V_CMPS MFMA WMMA SI_SPILL_ V_INDIRECT_",
        ),
        (_, "REGISTER") => !is_of("gpr0_ gpr1 gpr2 gpr3 gpr4 gpr5 gpr6 gpr7 gpr8 gpr9 ttmp"),
        (_, "CLASS") => !is_of("_with_ _and_"),
        (_, "FEATURE") => !is_of("DumpCode"),
        _ => true,
    }
}

fn identifier(word: &str) -> String {
    let prefix = if word.starts_with(|c: char| c.is_ascii_digit()) {
        "HAS_"
    } else {
        ""
    };
    format!("{prefix}{}", word.to_uppercase().replace(['-', '.'], "_"))
}
