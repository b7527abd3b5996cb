//! What can be told from assembly alone.

use crate::input::listing::Listing;
use crate::pipeline::assembly::{Assembly, Cost};
use std::ops::RangeInclusive;

/// In instructions. One trip reads at most a resource and a sampler, and compares them.
const LONGEST_PREAMBLE: usize = 40;

/// What one listing shows.
pub struct Sighting {
    pub line: usize,
    pub waterfall: Option<Waterfall>,
    /// The mnemonic of each move to, from or between AGPRs.
    pub moves: Vec<String>,
    pub moves_in_loops: u32,
    pub readfirstlanes: u32,
}

pub struct Waterfall {
    /// The instruction that it repeats, and the operand for which it does.
    pub subject: Option<(String, String)>,
}

/// What the operand of a waterfall loop is for.
#[derive(PartialEq)]
pub enum Role {
    Descriptor,
    ScalarOffset,
    CallTarget,
    /// Perhaps a vector's variable index.
    Index,
    Other,
}

impl Sighting {
    pub fn of(listing: &Listing) -> Sighting {
        let lines = &listing.code;
        let mnemonics = || lines.iter().map(|line| mnemonic(line));
        let whole = Assembly::of_function(&format!("f:\n{}\n", lines.join("\n")), "f");
        let moves = mnemonics().filter(|name| name.starts_with("v_accvgpr_"));
        let reads = mnemonics().filter(|name| name.starts_with("v_readfirstlane"));
        Sighting {
            line: listing.line,
            waterfall: (0..lines.len()).find_map(|at| Waterfall::around(lines, at)),
            moves: moves.map(str::to_owned).collect(),
            moves_in_loops: whole.map_or(0, |whole| whole.count(Cost::BankMove)),
            readfirstlanes: reads.count() as u32,
        }
    }

    pub fn is_costly(&self) -> bool {
        self.waterfall.is_some() || !self.moves.is_empty()
    }
}

fn mnemonic(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

/// From `s4` or `s[4:7]`.
fn sgprs(operand: &str) -> Option<RangeInclusive<u32>> {
    let numbers = operand.strip_prefix('s')?.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

fn operands(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ','])
        .skip(1)
        .filter(|word| !word.is_empty())
}

impl Waterfall {
    /// One lane's value is read and compared, and at `narrowing` only the lanes that share it stay on.
    fn around(lines: &[String], narrowing: usize) -> Option<Waterfall> {
        let narrows =
            |line: &str| line.starts_with("s_and_saveexec") || line.starts_with("v_cmpx_eq");
        if !narrows(&lines[narrowing]) {
            return None;
        }
        let before = &lines[narrowing.saturating_sub(LONGEST_PREAMBLE)..=narrowing];
        let before = before.rsplit(|line| line.ends_with(':')).next()?;
        let reads = before
            .iter()
            .filter(|line| line.starts_with("v_readfirstlane"));
        let read: Vec<_> = reads
            .filter_map(|line| sgprs(operands(line).next()?))
            .collect();
        let is_read = |operand: &&str| {
            sgprs(operand).is_some_and(|own| read.iter().any(|one| own.contains(one.start())))
        };
        let is_compare = |line: &str| line.starts_with("v_cmp_eq") || line.starts_with("v_cmpx_eq");
        before
            .iter()
            .find(|line| is_compare(line) && operands(line).any(|own| is_read(&own)))?;

        let after = lines[narrowing + 1..].iter().take(LONGEST_PREAMBLE);
        let length = after
            .clone()
            .position(|line| line.starts_with("s_cbranch_execnz"))?;
        let is_own_work = |line: &str| {
            is_compare(line) || line.starts_with("v_readfirstlane") || line.contains("exec")
        };
        let mut body = after.take(length).filter(|line| !is_own_work(line));
        let subject = body.find_map(|line| {
            let operand = operands(line).filter(is_read).last()?;
            Some((mnemonic(line).to_owned(), operand.to_owned()))
        });
        Some(Waterfall { subject })
    }

    pub fn role(&self) -> Role {
        let Some((name, operand)) = &self.subject else {
            return Role::Index;
        };
        let is_memory = name.contains("buffer_") || name.starts_with("image_");
        match sgprs(operand).map_or(1, Iterator::count) {
            4.. if is_memory => Role::Descriptor,
            1 if is_memory => Role::ScalarOffset,
            _ if name.starts_with("s_swappc") => Role::CallTarget,
            _ if name.starts_with("s_set_gpr_idx") || name.starts_with("s_mov") => Role::Index,
            _ => Role::Other,
        }
    }
}
