//! The conventions of the text tables.

use anyhow::{Context, Result};

/// Stands for `-`, the absent number.
pub const ABSENT: u16 = u16::MAX;

/// As `Llvm::ALL` has them.
const OLDEST_VERSION: u16 = 19;
pub const VERSION_COUNT: usize = 6;

type Table = Vec<Vec<String>>;

/// A folder of `tables/`.
#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Where versions disagree, the first is the usual one.
    pub versions: &'static [u16],
}

impl Target {
    pub fn table(self, name: &str) -> Result<Table> {
        let path = format!("tables/{}/{name}.txt", self.name);
        let text = std::fs::read_to_string(&path).context(path)?;
        let mut rows = Vec::new();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            rows.push(line.split(' ').map(str::to_owned).collect());
        }
        Ok(rows)
    }

    /// A version that lacks a table has the same one as the version before.
    pub fn table_in(self, mut version: u16, name: &str) -> Result<Table> {
        while version > OLDEST_VERSION
            && !std::fs::exists(format!("tables/{}/{version}/{name}.txt", self.name))?
        {
            version -= 1;
        }
        self.table(&format!("{version}/{name}"))
    }
}

/// A row with an empty column for each version.
pub fn by_version() -> Vec<u16> {
    vec![ABSENT; VERSION_COUNT]
}

pub fn column(version: u16) -> usize {
    usize::from(version - OLDEST_VERSION)
}

pub fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(',').filter(|word| *word != "-")
}

/// A row number, moved by `base` into the numbering that all targets share.
pub fn number(cell: &str, base: u16) -> Result<u16> {
    Ok(if cell == "-" {
        ABSENT
    } else {
        base + cell.parse::<u16>()?
    })
}

/// Expands `0-3,7`.
pub fn numbers(cell: &str, base: u16) -> Result<Vec<u16>> {
    let mut all = Vec::new();
    for run in words(cell) {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        all.extend(number(first, base)?..=number(last, base)?);
    }
    Ok(all)
}

/// Turns cells of the form `result=set of arguments` into a row indexed by argument.
pub fn lookup_row(
    cells: &[String],
    sets: &[Vec<u16>],
    read_result: impl Fn(&str) -> Result<u16>,
) -> Result<Vec<u16>> {
    let mut row = Vec::new();
    for cell in cells {
        let (result, set) = cell.split_once('=').context("expected result=set")?;
        let result = read_result(result)?;
        for &argument in &sets[set.parse::<usize>()?] {
            let argument = usize::from(argument);
            if row.len() <= argument {
                row.resize(argument + 1, ABSENT);
            }
            row[argument] = result;
        }
    }
    Ok(row)
}

/// Expands `vgpr4..6` to `vgpr4_vgpr5_vgpr6`.
pub fn register_name(cell: &str) -> Result<String> {
    let Some((first, last)) = cell.split_once("..") else {
        return Ok(cell.to_owned());
    };
    let stem = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let members = number(&first[stem.len()..], 0)?..=number(last, 0)?;
    Ok(members
        .map(|member| format!("{stem}{member}"))
        .collect::<Vec<_>>()
        .join("_"))
}

pub fn bit_set(members: &[u16]) -> Vec<u16> {
    let mut words = vec![
        0;
        members
            .iter()
            .max()
            .map_or(0, |last| usize::from(last / 16) + 1)
    ];
    for member in members {
        words[usize::from(member / 16)] |= 1 << (member % 16);
    }
    words
}
