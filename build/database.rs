//! Merges the tables of every target, and writes them with a constant for each name.

use crate::pack::{Names, Rows};
use crate::text::{ABSENT, bit_set, lookup_row, number, numbers, read_table, register_name, words};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

/// Marks an operand's class as a column of the mode's operand map.
const BY_MODE: u16 = 0x8000;
const EARLY_CLOBBER: u16 = ABSENT - 1;

#[derive(Default)]
pub struct Database {
    targets: Vec<&'static str>,
    names: BTreeMap<&'static str, Names>,
    rows: BTreeMap<&'static str, Rows>,
    /// The words behind each small enumeration, by the name of its Rust type.
    vocabularies: BTreeMap<&'static str, Vec<String>>,
}

impl Database {
    pub fn add_target(&mut self, target: &'static str) -> Result<()> {
        self.targets.push(target);
        let class_base = self.add_registers(target)?;
        let cpu_base = self.add_cpus(target, class_base)?;
        self.add_opcodes(target, class_base, cpu_base)?;
        self.names("MAPPING").begin_target();
        Ok(())
    }

    /// Adds to the last target the banks that `regbankselect` gives to operands.
    pub fn add_mappings(&mut self, target: &str) -> Result<()> {
        for row in read_table(target, "mappings")? {
            self.names("MAPPING").add(&row[0]);
            let leanings: Vec<_> = words(&row[1])
                .map(|name| self.word("Leaning", name))
                .collect();
            self.push("MAPPING_LEANINGS", bit_set(&leanings));
            row[2..].iter().for_each(|banks| {
                self.push("MAPPING_BANKS", words(banks).map(bank_bits).collect())
            });
        }
        Ok(())
    }

    fn names(&mut self, table: &'static str) -> &mut Names {
        self.names.entry(table).or_default()
    }

    fn rows(&mut self, table: &'static str) -> &mut Rows {
        self.rows.entry(table).or_default()
    }

    fn push(&mut self, table: &'static str, row: Vec<u16>) {
        self.rows(table).0.push(row);
    }

    fn ids(&mut self, table: &'static str, cell: &str) -> Result<Vec<u16>> {
        words(cell).map(|name| self.names(table).id(name)).collect()
    }

    fn word(&mut self, vocabulary: &'static str, word: &str) -> u16 {
        let known = self.vocabularies.entry(vocabulary).or_default();
        let place = known
            .iter()
            .position(|other| other == word)
            .unwrap_or_else(|| {
                known.push(word.to_owned());
                known.len() - 1
            });
        place as u16
    }

    fn add_registers(&mut self, target: &str) -> Result<u16> {
        let index_base = self.names("SUBREGISTER").begin_target();
        for row in read_table(target, "subregisters")? {
            self.names("SUBREGISTER").add(&row[0]);
            self.push(
                "SUBREGISTER_BITS",
                vec![number(&row[1], 0)?, number(&row[2], 0)?],
            );
        }

        let base = self.names("CLASS").begin_target();
        let (set_base, part_base) = (
            self.rows("CLASS_SETS").next_row(),
            self.rows("PARTS").next_row(),
        );
        for row in read_table(target, "class_sets")? {
            self.push("CLASS_SETS", bit_set(&numbers(&row[0], base)?));
        }
        for row in read_table(target, "parts")? {
            let having = if row[0] == "=" {
                ABSENT
            } else {
                number(&row[0], base)?
            };
            self.push(
                "PARTS",
                vec![having, number(&row[1], base)?, number(&row[2], set_base)?],
            );
        }
        for row in read_table(target, "classes")? {
            self.names("CLASS").add(&row[0]);
            self.push(
                "CLASSES",
                vec![
                    number(&row[1], 0)?,
                    number(&row[3], set_base)?,
                    bank_bits(&row[2]),
                ],
            );
            self.push("CLASS_PARTS", lookup_row(&row[4..], part_base, index_base)?);
        }

        self.names("REGISTER").begin_target();
        for row in read_table(target, "registers")? {
            if row[0] == "noreg" && !self.names("REGISTER").all.is_empty() {
                self.names("REGISTER").share("noreg", 0);
                continue;
            }
            self.names("REGISTER").add(&register_name(&row[0])?);
            self.push(
                "REGISTERS",
                vec![
                    number(&row[1], base)?,
                    number(&row[2], base)?,
                    number(&row[3], set_base)?,
                ],
            );
            self.push("REGISTER_UNITS", numbers(&row[4], 0)?);
        }
        Ok(base)
    }

    fn add_cpus(&mut self, target: &str, class_base: u16) -> Result<u16> {
        let features = read_table(target, "features")?;
        self.names("FEATURE").begin_target();
        features
            .iter()
            .for_each(|row| self.names("FEATURE").add(&row[0]));
        for row in features {
            let implied = self.ids("FEATURE", &row[1])?;
            self.push("IMPLIED_FEATURES", implied);
        }

        let base = self.names("CPU").begin_target();
        for row in read_table(target, "cpus")? {
            self.names("CPU").add(&row[0]);
            self.push(
                "CPUS",
                row[1..4]
                    .iter()
                    .map(|cell| number(cell, 0))
                    .collect::<Result<_>>()?,
            );
            let features = self.ids("FEATURE", &row[4])?;
            self.push("CPU_FEATURES", features);
        }
        for row in read_table(target, "modes")? {
            self.word("ClassMap", &row[1]);
            let argument_base = if row[1] == "operand" { 0 } else { class_base };
            self.push(
                "CLASS_MAPS",
                lookup_row(&row[2..], class_base, argument_base)?,
            );
        }
        Ok(base)
    }

    fn add_operands(&mut self, target: &str, class_base: u16) -> Result<u16> {
        let base = self.rows("OPERANDS").next_row();
        for row in read_table(target, "operands")? {
            let fields: Vec<_> = row[0].split(':').collect();
            let name = self.word(
                "OperandName",
                if fields[0] == "-" {
                    "unnamed"
                } else {
                    fields[0]
                },
            );
            let class = match fields[1].strip_prefix('@') {
                Some(column) => number(column, BY_MODE)?,
                None => number(fields[1], class_base)?,
            };
            let constraint = match fields.get(3) {
                Some(&"early") => EARLY_CLOBBER,
                tie => number(tie.unwrap_or(&"-"), 0)?,
            };
            let constants = self.word("FreeConstants", fields[2]);
            self.push("OPERANDS", vec![name, class, constants, constraint]);
        }
        Ok(base)
    }

    fn add_opcodes(&mut self, target: &str, class_base: u16, cpu_base: u16) -> Result<()> {
        let operand_base = self.add_operands(target, class_base)?;
        let (signature_base, set_base) = (
            self.rows("SIGNATURES").next_row(),
            self.rows("CPU_SETS").next_row(),
        );
        let signatures = read_table(target, "signatures")?;
        for row in &signatures {
            let traits: Vec<_> = words(&row[1])
                .map(|name| self.word("Trait", name))
                .collect();
            let (results, inputs) = (
                self.ids("REGISTER", &row[2])?,
                self.ids("REGISTER", &row[3])?,
            );
            self.push(
                "SIGNATURES",
                [number(&row[0], 0)?]
                    .into_iter()
                    .chain(bit_set(&traits))
                    .collect(),
            );
            self.push("IMPLICIT_RESULTS", results);
            self.push("IMPLICIT_INPUTS", inputs);
            self.push("SIGNATURE_OPERANDS", numbers(&row[4], operand_base)?);
        }
        for row in read_table(target, "cpu_sets")? {
            self.push("CPU_SETS", numbers(&row[0], cpu_base)?);
        }

        let is_first_target = self.names("OPCODE").begin_target() == 0;
        for (place, row) in read_table(target, "opcodes")?.iter().enumerate() {
            let is_generic = words(&signatures[usize::from(number(&row[1], 0)?)][1])
                .any(|name| name == "generic");
            if is_generic && !is_first_target {
                ensure!(
                    self.names("OPCODE").all[place] == row[0],
                    "the targets disagree on generic opcodes"
                );
                self.names("OPCODE").share(&row[0], place as u16);
            } else {
                self.names("OPCODE").add(&row[0]);
                self.push(
                    "OPCODES",
                    vec![number(&row[1], signature_base)?, number(&row[2], set_base)?],
                );
                self.push("RELATIONS", Vec::new());
            }
        }
        for row in read_table(target, "relations")? {
            let (from, to) = (
                self.names("OPCODE").id(&row[1])?,
                self.names("OPCODE").id(&row[2])?,
            );
            let relation = self.word("Relation", &row[0]);
            self.rows("RELATIONS").0[usize::from(from)].extend([relation, to]);
        }
        Ok(())
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut code = format!(
            "pub const BY_MODE: u16 = {BY_MODE};\npub const EARLY_CLOBBER: u16 = {EARLY_CLOBBER};\n"
        );
        writeln!(
            code,
            "pub const FEATURE_COUNT: usize = {};",
            self.names["FEATURE"].all.len()
        )?;
        for (table, names) in &self.names {
            writeln!(
                code,
                "pub static {table}_NAMES: Names = {};",
                names.write(folder, table)?
            )?;
        }
        for (table, rows) in &self.rows {
            writeln!(
                code,
                "pub static {table}: Rows = {};",
                rows.write(folder, table)?
            )?;
        }
        for (kind, known) in &self.vocabularies {
            writeln!(
                code,
                "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub struct {kind}(pub(super) u16);"
            )?;
            writeln!(
                code,
                "impl {kind} {{ pub const NAMES: &[&str] = &{known:?};"
            )?;
            for (id, word) in known.iter().enumerate() {
                writeln!(code, "pub const {}: Self = Self({id});", identifier(word))?;
            }
            writeln!(
                code,
                "pub fn name(self) -> &'static str {{ Self::NAMES[usize::from(self.0)] }} }}"
            )?;
        }
        for (place, target) in self.targets.iter().enumerate() {
            writeln!(code, "pub mod {target} {{")?;
            self.write_constants(&mut code, place)?;
            writeln!(code, "}}")?;
        }
        Ok(std::fs::write(folder.join("tables.rs"), code)?)
    }

    fn write_constants(&self, code: &mut String, target: usize) -> Result<()> {
        let modules = [
            ("op", "OPCODE", "Opcode"),
            ("class", "CLASS", "Class"),
            ("reg", "REGISTER", "PhysReg"),
            ("sub", "SUBREGISTER", "SubReg"),
            ("feature", "FEATURE", "Feature"),
        ];
        for (module, table, kind) in modules {
            writeln!(
                code,
                "pub mod {module} {{ use crate::mir::target::{kind} as T;"
            )?;
            for (name, id) in self.names[table].by_target[target]
                .iter()
                .collect::<BTreeMap<_, _>>()
            {
                if deserves_constant(table, name) {
                    let name = if table == "OPCODE" {
                        name.clone()
                    } else {
                        identifier(name)
                    };
                    writeln!(code, "pub const {name}: T = T({id});")?;
                }
            }
            writeln!(code, "}}")?;
        }
        Ok(())
    }
}

/// One bit for each bank that the cell names, as `class.rs` reads them.
fn bank_bits(cell: &str) -> u16 {
    let banks = ["sgpr", "vgpr", "agpr", "gpr", "fpr", "cc"];
    (0..)
        .zip(banks)
        .filter(|(_, bank)| words(cell).any(|word| word == *bank))
        .map(|(bit, _)| 1 << bit)
        .sum()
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
    !families.iter().any(|family| name.contains(family))
}

fn identifier(word: &str) -> String {
    let prefix = if word.starts_with(|c: char| c.is_ascii_digit()) {
        "HAS_"
    } else {
        ""
    };
    format!("{prefix}{}", word.to_uppercase().replace(['-', '.'], "_"))
}
