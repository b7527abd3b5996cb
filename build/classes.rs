//! Registers, subregister indices and classes.
//!
//! Each version orders its classes anew, and that order decides which subclass two classes have in common. So a class
//! has a *place* in each version that has it, and sets of classes are in the numbering of their version.

use crate::database::Database;
use crate::text::{
    ABSENT, Target, bit_set, by_version, column, lookup_row, number, numbers, register_name, words,
};
use anyhow::Result;
use std::collections::BTreeMap;

/// The columns of `CLASSES` that follow the places.
const BITS: usize = crate::text::VERSION_COUNT;
const BANKS: usize = BITS + 1;
const NAMESAKE: usize = BITS + 2;

/// The classes of one version, in its own numbering.
pub struct Numbering {
    pub ids: Vec<u16>,
    pub sets: Vec<Vec<u16>>,
    first_set: u16,
}

impl Numbering {
    pub fn id(&self, cell: &str) -> Result<u16> {
        Ok(match cell {
            "-" | "=" => ABSENT,
            _ => self.ids[cell.parse::<usize>()?],
        })
    }
}

impl Database {
    pub fn add_registers_and_classes(
        &mut self,
        target: Target,
    ) -> Result<BTreeMap<u16, Numbering>> {
        let first_index = self.names("SUBREGISTER").begin_target();
        for row in target.table("subregisters")? {
            self.names("SUBREGISTER").add(&row[0]);
            self.push(
                "SUBREGISTER_BITS",
                vec![number(&row[1], 0)?, number(&row[2], 0)?],
            );
        }
        let mut index_sets = Vec::new();
        for row in target.table("index_sets")? {
            index_sets.push(numbers(&row[0], first_index)?);
        }
        let registers = self.add_registers(target)?;

        self.names("CLASS").begin_target();
        let mut numberings = BTreeMap::new();
        for &version in target.versions {
            let numbering = self.add_classes(target, version, &index_sets)?;
            self.add_members(target, version, &numbering, &registers)?;
            numberings.insert(version, numbering);
        }
        Ok(numberings)
    }

    /// Returns the id of each row.
    fn add_registers(&mut self, target: Target) -> Result<Vec<u16>> {
        let is_first_target = self.names("REGISTER").begin_target() == 0;
        let mut ids = Vec::new();
        for row in target.table("registers")? {
            if row[0] == "noreg" && !is_first_target {
                self.names("REGISTER").share("noreg", 0);
                ids.push(0);
                continue;
            }
            ids.push(self.names("REGISTER").add(&register_name(&row[0])?));
            self.push("REGISTERS", by_version());
            self.push("REGISTER_UNITS", numbers(&row[1], 0)?);
        }
        Ok(ids)
    }

    fn add_classes(
        &mut self,
        target: Target,
        version: u16,
        index_sets: &[Vec<u16>],
    ) -> Result<Numbering> {
        let classes = target.table_in(version, "classes")?;
        let mut numbering = Numbering {
            ids: Vec::new(),
            sets: Vec::new(),
            first_set: self.rows("CLASS_SETS").next_row(),
        };
        for row in &classes {
            let id = self.class_id(&row[0], number(&row[1], 0)?, bank_bits(&row[2]));
            numbering.ids.push(id);
        }
        for row in target.table_in(version, "class_sets")? {
            let members = numbers(&row[0], 0)?;
            self.push("CLASS_SETS", bit_set(&members));
            numbering.sets.push(members);
        }

        let first_part = self.rows("PARTS").next_row();
        for row in target.table_in(version, "parts")? {
            let holders = number(&row[2], numbering.first_set)?;
            self.push(
                "PARTS",
                vec![numbering.id(&row[0])?, numbering.id(&row[1])?, holders],
            );
        }
        for (own_number, row) in (0..).zip(&classes) {
            let id = numbering.ids[usize::from(own_number)];
            let subclasses = number(&row[3], numbering.first_set)?;
            let place = self.push("PLACES", vec![id, own_number, subclasses]);
            let parts = lookup_row(&row[4..], index_sets, |part| number(part, first_part))?;
            self.push("PLACE_PARTS", parts);
            self.row_mut("CLASSES", id)[column(version)] = place;
        }
        Ok(numbering)
    }

    /// Some derived classes are in other banks in other versions. Each such namesake gets an id, linked from the last.
    fn class_id(&mut self, name: &str, bits: u16, banks: u16) -> u16 {
        let mut last = None;
        let mut next = self.names("CLASS").id(name).unwrap_or(ABSENT);
        while next != ABSENT {
            let known = self.row_mut("CLASSES", next);
            if known[BITS] == bits && known[BANKS] == banks {
                return next;
            }
            last = Some(next);
            next = known[NAMESAKE];
        }

        let mut row = by_version();
        row.extend([bits, banks, ABSENT]);
        let id = self.push("CLASSES", row);
        self.names("CLASS").all.push(name.to_owned());
        match last {
            Some(last) => self.row_mut("CLASSES", last)[NAMESAKE] = id,
            None => self.names("CLASS").share(name, id),
        }
        id
    }

    fn add_members(
        &mut self,
        target: Target,
        version: u16,
        numbering: &Numbering,
        registers: &[u16],
    ) -> Result<()> {
        for row in target.table_in(version, "members")? {
            let classes = number(&row[2], numbering.first_set)?;
            let facts = self.push(
                "MEMBERS",
                vec![numbering.id(&row[0])?, numbering.id(&row[1])?, classes],
            );
            for register in numbers(&row[3], 0)? {
                let id = registers[usize::from(register)];
                self.row_mut("REGISTERS", id)[column(version)] = facts;
            }
        }
        Ok(())
    }
}

/// One bit for each bank that the cell names, as `class.rs` reads them.
pub fn bank_bits(cell: &str) -> u16 {
    let banks = ["sgpr", "vgpr", "agpr", "gpr", "fpr", "cc"];
    let mut bits = 0;
    for (bit, bank) in banks.into_iter().enumerate() {
        if words(cell).any(|word| word == bank) {
            bits |= 1 << bit;
        }
    }
    bits
}
