//! The tables of every target while they are being merged.

use crate::pack::{Names, Rows};
use crate::text::{ABSENT, words};
use anyhow::Result;
use std::collections::BTreeMap;

pub const EARLY_CLOBBER: u16 = ABSENT - 1;

#[derive(Default)]
pub struct Database {
    pub names: BTreeMap<&'static str, Names>,
    pub rows: BTreeMap<&'static str, Rows>,
    /// The words behind each small enumeration, by the name of its Rust type.
    pub vocabularies: BTreeMap<&'static str, Vec<String>>,
}

impl Database {
    pub fn names(&mut self, table: &'static str) -> &mut Names {
        self.names.entry(table).or_default()
    }

    pub fn rows(&mut self, table: &'static str) -> &mut Rows {
        self.rows.entry(table).or_default()
    }

    /// Returns the number of the new row.
    pub fn push(&mut self, table: &'static str, row: Vec<u16>) -> u16 {
        let number = self.rows(table).next_row();
        self.rows(table).0.push(row);
        number
    }

    pub fn row_mut(&mut self, table: &'static str, row: u16) -> &mut Vec<u16> {
        &mut self.rows(table).0[usize::from(row)]
    }

    pub fn ids(&mut self, table: &'static str, cell: &str) -> Result<Vec<u16>> {
        let names = self.names(table);
        words(cell).map(|name| names.id(name)).collect()
    }

    pub fn word(&mut self, vocabulary: &'static str, word: &str) -> u16 {
        let known = self.vocabularies.entry(vocabulary).or_default();
        if let Some(place) = known.iter().position(|other| other == word) {
            return place as u16;
        }
        known.push(word.to_owned());
        known.len() as u16 - 1
    }
}
