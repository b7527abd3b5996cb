//! The conventions of the text tables.

use anyhow::{Context, Result};

/// Stands for `-`, the absent number.
pub const ABSENT: u16 = u16::MAX;

pub fn read_table(target: &str, name: &str) -> Result<Vec<Vec<String>>> {
    let text =
        std::fs::read_to_string(format!("tables/{target}/{name}.txt")).context(name.to_owned())?;
    let rows = text.lines().filter(|line| !line.starts_with('#'));
    Ok(rows
        .map(|line| line.split(' ').map(str::to_owned).collect())
        .collect())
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

/// Turns cells of the form `result=arguments` into a row indexed by argument.
pub fn lookup_row(cells: &[String], result_base: u16, argument_base: u16) -> Result<Vec<u16>> {
    let mut row = Vec::new();
    for cell in cells {
        let (result, arguments) = cell.split_once('=').context("expected result=arguments")?;
        for argument in numbers(arguments, argument_base)?
            .into_iter()
            .map(usize::from)
        {
            row.resize(row.len().max(argument + 1), ABSENT);
            row[argument] = number(result, result_base)?;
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
