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
        write_constants(&mut code, database, place)?;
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

fn write_constants(code: &mut String, database: &Database, target: usize) -> Result<()> {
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
        let sorted: BTreeMap<_, _> = database.names[table].by_target[target].iter().collect();
        for (name, id) in sorted {
            if !deserves_constant(table, name) {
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
fn deserves_constant(table: &str, name: &str) -> bool {
    let families: &[&str] = match table {
        "OPCODE" => &[
            "IMAGE_", "BUFFER_", "_dpp", "_sdwa", "V_DUAL_", "V_CMPX_", "_gfx1", "_ZZ", "_ZP",
        ],
        "REGISTER" => &[
            "gpr0_", "gpr1", "gpr2", "gpr3", "gpr4", "gpr5", "gpr6", "gpr7", "gpr8", "gpr9", "ttmp",
        ],
        "CLASS" => &["_with_", "_and_"],
        "FEATURE" => &["DumpCode"],
        _ => &[],
    };
    name.ends_with("_term") || !families.iter().any(|family| name.contains(family))
}

fn identifier(word: &str) -> String {
    let prefix = if word.starts_with(|c: char| c.is_ascii_digit()) {
        "HAS_"
    } else {
        ""
    };
    format!("{prefix}{}", word.to_uppercase().replace(['-', '.'], "_"))
}
