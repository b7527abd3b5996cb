//! Writes rows and names in the layout that `src/mir/target/packed.rs` reads.

use crate::hash::name_hash;
use crate::text::ABSENT;
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::path::Path;

#[derive(Default)]
pub struct Rows(pub Vec<Vec<u16>>);

impl Rows {
    pub fn next_row(&self) -> u16 {
        checked_id(self.0.len())
    }

    /// Returns the Rust expression that reads these rows back.
    pub fn write(&self, folder: &Path, file: &str) -> Result<String> {
        let mut cells = Vec::new();
        for row in &self.0 {
            for cell in row {
                cells.extend_from_slice(&cell.to_le_bytes());
            }
        }
        let bounds = write_bounds(folder, file, self.0.iter().map(Vec::len))?;
        Ok(format!(
            "Rows {{ bounds: {bounds}, cells: {} }}",
            include(folder, file, "bytes", &cells)?
        ))
    }
}

/// Names in id order, and for each target the ids that its names stand for.
#[derive(Default)]
pub struct Names {
    pub all: Vec<String>,
    pub by_target: Vec<HashMap<String, u16>>,
}

impl Names {
    /// Starts the names of another target, and returns the id that its first name will get.
    pub fn begin_target(&mut self) -> u16 {
        self.by_target.push(HashMap::new());
        checked_id(self.all.len())
    }

    pub fn add(&mut self, name: &str) -> u16 {
        let id = checked_id(self.all.len());
        self.share(name, id);
        self.all.push(name.to_owned());
        id
    }

    pub fn share(&mut self, name: &str, id: u16) {
        if let Some(ids) = self.by_target.last_mut() {
            ids.insert(name.to_owned(), id);
        }
    }

    pub fn id(&self, name: &str) -> Result<u16> {
        self.by_target
            .last()
            .and_then(|ids| ids.get(name).copied())
            .with_context(|| format!("no row is named {name}"))
    }

    pub fn write(&self, folder: &Path, file: &str) -> Result<String> {
        let bounds = write_bounds(folder, file, self.all.iter().map(String::len))?;
        let text = include(folder, file, "str", self.all.concat().as_bytes())?;
        let slots = Rows(self.by_target.iter().map(hash_slots).collect())
            .write(folder, &format!("{file}.slots"))?;
        Ok(format!(
            "Names {{ bounds: {bounds}, text: {text}, slots: {slots} }}"
        ))
    }
}

fn checked_id(place: usize) -> u16 {
    assert!(
        place < usize::from(ABSENT),
        "a table has outgrown its 16-bit ids"
    );
    place as u16
}

fn hash_slots(ids: &HashMap<String, u16>) -> Vec<u16> {
    let mut slots = vec![ABSENT; (2 * ids.len() + 1).next_power_of_two()];
    let mut entries: Vec<_> = ids.iter().collect();
    entries.sort();
    for (name, &id) in entries {
        let mut slot = name_hash(name) % slots.len();
        while slots[slot] != ABSENT {
            slot = (slot + 1) % slots.len();
        }
        slots[slot] = id;
    }
    slots
}

fn write_bounds(folder: &Path, file: &str, lengths: impl Iterator<Item = usize>) -> Result<String> {
    let mut end = 0_u32;
    let mut bounds = end.to_le_bytes().to_vec();
    for length in lengths {
        end += length as u32;
        bounds.extend_from_slice(&end.to_le_bytes());
    }
    include(folder, &format!("{file}.bounds"), "bytes", &bounds)
}

fn include(folder: &Path, file: &str, kind: &str, bytes: &[u8]) -> Result<String> {
    std::fs::write(folder.join(file), bytes)?;
    Ok(format!("include_{kind}!({file:?})"))
}
