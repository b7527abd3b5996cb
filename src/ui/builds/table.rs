//! The kernels of a folder's builds, in the order and with the filter that the user has chosen.

use crate::open::Build;
use crate::pipeline::assembly::Figures;
use crate::render::survey::{self, Column};
use crate::study::survey::Survey;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use strum::VariantArray;

pub struct Entry {
    pub figures: Figures,
    /// One for each `Column`.
    pub cells: Vec<String>,
    /// Under the folder.
    pub place: String,
    /// The file to open it by. `None` for code that came with no IR.
    pub build: Option<PathBuf>,
    /// Its build's place, from the newest.
    age: usize,
    /// All that the filter searches, in lower case.
    words: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Worst,
    Newest,
    By(Column),
}

pub struct Table {
    /// The worst first.
    entries: Vec<Entry>,
    pub order: Order,
    pub is_reversed: bool,
    shown: Vec<usize>,
}

impl Entry {
    fn new(figures: Figures, file: &Path, folder: &Path, build: Option<(usize, &Build)>) -> Entry {
        let cells = Vec::from_iter(Column::VARIANTS.iter().map(|column| column.cell(&figures)));
        let place = file
            .strip_prefix(folder)
            .unwrap_or(file)
            .display()
            .to_string();
        let title = build.map(|(_, build)| build.title()).unwrap_or_default();
        let with_words = Column::VARIANTS
            .iter()
            .zip(&cells)
            .filter(|(column, _)| column.has_words());
        let words = Vec::from_iter(with_words.map(|(_, cell)| cell.as_str())).join(" ");
        Entry {
            words: format!("{words} {} {place} {title}", figures.name).to_lowercase(),
            build: build.map(|(_, build)| build.entry().to_owned()),
            age: build.map_or(usize::MAX, |(age, _)| age),
            figures,
            cells,
            place,
        }
    }

    /// A word of the filter is text to look for, or a test such as `scratch>0`.
    fn matches(&self, word: &str) -> bool {
        let Some(at) = word.find(['<', '=', '>']) else {
            return self.words.contains(word);
        };
        let column = Column::VARIANTS
            .iter()
            .find(|&&column| survey::key(column) == Some(&word[..at]));
        let (Some(own), Ok(bound)) = (
            column.and_then(|column| column.number(&self.figures)),
            word[at + 1..].parse::<u32>(),
        ) else {
            return false;
        };
        match &word[at..=at] {
            "<" => own < bound,
            ">" => own > bound,
            _ => own == bound,
        }
    }
}

impl Table {
    /// `builds` have the newest first. One whose assembly says nothing still gets a row.
    pub fn new(folder: &Path, survey: Survey, builds: &[Build]) -> Table {
        let stem = |file: &Path| file.with_extension("");
        let mut by_file = FxHashMap::default();
        for (age, build) in builds.iter().enumerate() {
            by_file.insert(
                stem(build.assembly.as_ref().unwrap_or(&build.ir)),
                (age, build),
            );
        }
        let mut entries = Vec::new();
        for row in survey.rows {
            let build = by_file.get(&stem(&row.file)).copied();
            entries.push(Entry::new(row.figures, &row.file, folder, build));
        }
        let listed = FxHashSet::from_iter(entries.iter().map(|entry| entry.age));
        for (age, build) in builds
            .iter()
            .enumerate()
            .filter(|(age, _)| !listed.contains(age))
        {
            let cpu = build.command.target.cpu.clone().map(|(cpu, _)| cpu);
            entries.push(Entry::new(
                Figures::unknown(build.name(), cpu),
                &build.ir,
                folder,
                Some((age, build)),
            ));
        }
        Table {
            shown: (0..entries.len()).collect(),
            entries,
            order: Order::Worst,
            is_reversed: false,
        }
    }

    pub fn all(&self) -> &[Entry] {
        &self.entries
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn get(&self, row: usize) -> Option<&Entry> {
        Some(&self.entries[*self.shown.get(row)?])
    }

    pub fn arrange(&mut self, filter: &str) {
        let entries = &self.entries;
        let filter = filter.to_lowercase();
        let is_wanted = |&place: &usize| {
            filter
                .split_whitespace()
                .all(|word| entries[place].matches(word))
        };
        self.shown = (0..entries.len()).filter(is_wanted).collect();
        match self.order {
            Order::Worst => {}
            Order::Newest => self.shown.sort_by_key(|&place| entries[place].age),
            Order::By(column) if column.has_words() => self
                .shown
                .sort_by_key(|&place| &entries[place].cells[column as usize]),
            Order::By(Column::Occupancy) => self
                .shown
                .sort_by_key(|&place| entries[place].figures.waves().unwrap_or(u32::MAX)),
            Order::By(column) => self
                .shown
                .sort_by_key(|&place| Reverse(column.number(&entries[place].figures))),
        }
        if self.is_reversed {
            self.shown.reverse();
        }
    }
}

impl Order {
    pub fn all() -> Vec<Order> {
        let columns = Column::VARIANTS.iter().map(|&column| Order::By(column));
        [Order::Worst, Order::Newest]
            .into_iter()
            .chain(columns)
            .collect()
    }
}
