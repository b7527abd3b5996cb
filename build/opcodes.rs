//! Opcodes, their signatures and their relatives.

use crate::classes::bank_bits;
use crate::database::{Database, EARLY_CLOBBER};
use crate::text::{
    ABSENT, Target, VERSION_COUNT, bit_set, by_version, column, number, numbers, words,
};
use anyhow::Result;

impl Database {
    /// A row of `OPCODES` has a signature for each version, then a set of CPUs for each, then its usual signature.
    pub fn add_opcodes(&mut self, target: Target) -> Result<()> {
        let first_signature = self.add_signatures(target)?;
        let signatures = target.table("signatures")?;
        let first_target = self.names("OPCODE").by_target.first().cloned();
        self.names("OPCODE").begin_target();
        for row in target.table("opcodes")? {
            let mut signature_by_version = by_version();
            let mut cpus_by_version = by_version();
            for variant in &row[1..] {
                let fields: Vec<_> = variant.split(':').collect();
                for version in numbers(fields[0], 0)? {
                    signature_by_version[column(version)] = number(fields[1], first_signature)?;
                    cpus_by_version[column(version)] = number(fields.get(2).unwrap_or(&"-"), 0)?;
                }
            }
            let mut usual = ABSENT;
            for &version in target.versions {
                if usual == ABSENT {
                    usual = signature_by_version[column(version)];
                }
            }

            let traits = &signatures[usize::from(usual - first_signature)][1];
            if let Some(first_target) = &first_target
                && words(traits).any(|name| name == "generic")
            {
                self.names("OPCODE").share(&row[0], first_target[&row[0]]);
                continue;
            }
            self.names("OPCODE").add(&row[0]);
            self.push(
                "OPCODES",
                [signature_by_version, cpus_by_version, vec![usual]].concat(),
            );
            self.push("RELATIONS", Vec::new());
        }
        self.add_relations(target)
    }

    /// Returns the number of the first.
    fn add_signatures(&mut self, target: Target) -> Result<u16> {
        let first_operand = self.add_operands(target)?;
        let first = self.rows("SIGNATURES").next_row();
        for row in target.table("signatures")? {
            let traits: Vec<_> = words(&row[1])
                .map(|name| self.word("Trait", name))
                .collect();
            self.push(
                "SIGNATURES",
                [vec![number(&row[0], 0)?], bit_set(&traits)].concat(),
            );
            let results = self.ids("REGISTER", &row[2])?;
            self.push("IMPLICIT_RESULTS", results);
            let inputs = self.ids("REGISTER", &row[3])?;
            self.push("IMPLICIT_INPUTS", inputs);
            self.push("SIGNATURE_OPERANDS", numbers(&row[4], first_operand)?);
        }
        Ok(first)
    }

    /// Returns the number of the first.
    fn add_operands(&mut self, target: Target) -> Result<u16> {
        let first = self.rows("OPERANDS").next_row();
        for row in target.table("operands")? {
            let fields: Vec<_> = row[0].split(':').collect();
            let name = match fields[0] {
                "-" => "unnamed",
                name => name,
            };
            let constraint = match fields.get(3) {
                Some(&"early") => EARLY_CLOBBER,
                Some(result) => number(result, 0)?,
                None => ABSENT,
            };
            let mut operand = vec![
                self.word("OperandName", name),
                self.word("FreeConstants", fields[2]),
                constraint,
            ];
            for class in fields[1].split('/') {
                operand.push(match class {
                    "-" => ABSENT,
                    name => self.names("CLASS").id(name)?,
                });
            }
            self.push("OPERANDS", operand);
        }
        Ok(first)
    }

    /// An opcode's row has a relation, then the relative in each version, and so on.
    fn add_relations(&mut self, target: Target) -> Result<()> {
        for row in target.table("relations")? {
            let relation = self.word("Relation", &row[0]);
            let opcode = self.names("OPCODE").id(&row[1])?;
            let relative = self.names("OPCODE").id(&row[2])?;
            let mut entry = vec![ABSENT; 1 + VERSION_COUNT];
            entry[0] = relation;
            for version in numbers(&row[3], 0)? {
                entry[1 + column(version)] = relative;
            }
            self.row_mut("RELATIONS", opcode).extend(entry);
        }
        Ok(())
    }

    /// The banks that `regbankselect` gives to operands.
    pub fn add_mappings(&mut self, target: Target) -> Result<()> {
        self.names("MAPPING").begin_target();
        for row in target.table("mappings")? {
            self.names("MAPPING").add(&row[0]);
            let leanings: Vec<_> = words(&row[1])
                .map(|name| self.word("Leaning", name))
                .collect();
            self.push("MAPPING_LEANINGS", bit_set(&leanings));
            for banks in &row[2..] {
                self.push("MAPPING_BANKS", words(banks).map(bank_bits).collect());
            }
        }
        Ok(())
    }
}
