//! What can be told from assembly alone.

use super::Case;
use super::markdown::{code, names};
use super::verdict::{Verdict, Weight};
use crate::input::listing::Listing;
use crate::pipeline::assembly::{Assembly, Cost};
use std::ops::RangeInclusive;

/// In instructions. One trip reads at most a resource and a sampler, and compares them.
const LONGEST_PREAMBLE: usize = 40;

/// What one listing shows.
pub struct Sighting {
    line: usize,
    waterfall: Option<Waterfall>,
    /// The mnemonic of each move to, from or between AGPRs.
    moves: Vec<String>,
    moves_in_loops: u32,
    readfirstlanes: u32,
}

struct Waterfall {
    /// The instruction that it repeats, and the operand for which it does.
    subject: Option<(String, String)>,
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

    fn verdict(&self, line: usize, pass: &str) -> Verdict {
        let mut is_index = false;
        let headline = match &self.subject {
            Some((name, operand)) => {
                let width = sgprs(operand).map_or(1, Iterator::count);
                let is_memory = name.contains("buffer_") || name.starts_with("image_");
                is_index = name.starts_with("s_set_gpr_idx") || name.starts_with("s_mov");
                let role = match width {
                    4.. if is_memory => "the descriptor",
                    1 if is_memory => "the scalar offset",
                    _ if name.starts_with("s_swappc") => "the call's target",
                    _ => "the operand",
                };
                format!(
                    "This is a waterfall loop on {role} {} of {}.",
                    code(operand),
                    code(name)
                )
            }
            None => format!("The assembly at line {line} is a waterfall loop."),
        };
        let mut verdict = Verdict::new(Weight::Cost, headline);
        verdict.say(
            "A value that must be in SGPRs is in VGPRs, so the code runs once for each value among the lanes."
                .to_owned(),
        );
        verdict.say(match is_index || self.subject.is_none() {
            true => format!(
                "{pass} makes such loops, and so does the lowering of a vector's variable index."
            ),
            false => format!("{pass} makes such loops, unless GlobalISel is in use."),
        });
        verdict.say(
            "If the value is uniform, a readfirstlane of it avoids the loop. Why it is in VGPRs, and in which \
             versions, cannot be told from assembly."
                .to_owned(),
        );
        verdict
    }
}

/// `None` if the report has no assembly.
pub fn verdict(case: &Case) -> Option<Verdict> {
    let pass = code(case.pass.name);
    let sightings = &case.sightings;
    for sighting in sightings {
        if let Some(waterfall) = &sighting.waterfall {
            return Some(waterfall.verdict(sighting.line, &pass));
        }
    }
    let telling = |own: &&Sighting| (own.moves_in_loops, own.moves.len(), own.readfirstlanes);
    let sighting = sightings.iter().rev().max_by_key(telling)?;
    let place = format!("The assembly at line {}", sighting.line);
    if !sighting.moves.is_empty() {
        let number = match sighting.moves_in_loops {
            0 => Cost::BankMove.counted(sighting.moves.len() as u32),
            moves => Cost::BankMove.counted(moves) + " in a loop",
        };
        let mut kinds = sighting.moves.clone();
        kinds.sort();
        kinds.dedup();
        let mut verdict = Verdict::new(Weight::Cost, format!("{place} has {number}."));
        verdict.say(format!(
            "Which pass made the {} cannot be told from assembly. {pass} causes such moves in LLVM 22, with its \
             copies for `av_*` PHIs, and the register allocator makes them in any version.",
            names(&kinds, 3)
        ));
        return Some(verdict);
    }
    let mut verdict = Verdict::new(
        Weight::Unknown,
        "Cannot tell from assembly alone.".to_owned(),
    );
    verdict.say(match sighting.readfirstlanes {
        0 => format!("{place} has no waterfall loop, AGPR move or readfirstlane, which does not clear {pass}."),
        number => format!(
            "{place} has {}. {pass} makes one where a scalar chain reads a VGPR, and other passes do too.",
            Cost::Readfirstlane.counted(number)
        ),
    });
    Some(verdict)
}
