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
        self.0.len() as u16
    }

    /// Returns the Rust expression that reads these rows back.
    pub fn write(&self, folder: &Path, file: &str) -> Result<String> {
        let cells = self.0.iter().flatten().flat_map(|cell| cell.to_le_bytes());
        let bounds = write_bounds(folder, file, self.0.iter().map(Vec::len))?;
        Ok(format!(
            "Rows {{ bounds: {bounds}, cells: {} }}",
            include(folder, file, "bytes", cells)?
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
        self.all.len() as u16
    }

    pub fn add(&mut self, name: &str) {
        self.share(name, self.all.len() as u16);
        self.all.push(name.to_owned());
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
            .context(format!("no row is named {name}"))
    }

    pub fn write(&self, folder: &Path, file: &str) -> Result<String> {
        let bounds = write_bounds(folder, file, self.all.iter().map(String::len))?;
        let text = include(
            folder,
            file,
            "str",
            self.all.iter().flat_map(|name| name.bytes()),
        )?;
        let slots = Rows(self.by_target.iter().map(hash_slots).collect())
            .write(folder, &format!("{file}.slots"))?;
        Ok(format!(
            "Names {{ bounds: {bounds}, text: {text}, slots: {slots} }}"
        ))
    }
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
    let ends = lengths.scan(0, |end, length| {
        *end += length as u32;
        Some(*end)
    });
    include(
        folder,
        &format!("{file}.bounds"),
        "bytes",
        [0].into_iter().chain(ends).flat_map(u32::to_le_bytes),
    )
}

fn include(
    folder: &Path,
    file: &str,
    kind: &str,
    bytes: impl Iterator<Item = u8>,
) -> Result<String> {
    std::fs::write(folder.join(file), bytes.collect::<Vec<_>>())?;
    Ok(format!("include_{kind}!({file:?})"))
}
