//! Occupancy and cycles in words.

use crate::analysis::count;
use crate::measure::cycles::{Estimate, QUICK_MEMORY, SLOW_MEMORY};
use crate::measure::{Limit, Occupancy, Resource, WorkGroup};
use crate::pipeline::assembly::{Basis, Cost, Figures, Loop};

/// A range is given if slow memory adds more than one part in this many.
const LEAST_SPREAD: u32 = 20;

/// Such as `75,936`.
pub fn thousands(number: u32) -> String {
    match number / 1000 {
        0 => number.to_string(),
        high => format!("{},{:03}", thousands(high), number % 1000),
    }
}

fn resource_name(resource: Resource) -> &'static str {
    match resource {
        Resource::Lds => "LDS",
        Resource::Registers => "registers",
        Resource::Sgprs => "SGPRs",
        Resource::WavesPerEu => "waves-per-eu",
        Resource::WorkGroup => "work-group",
        Resource::Hardware => "hardware",
    }
}

/// Such as "LDS and registers".
pub fn limits(occupancy: &Occupancy) -> String {
    let names = occupancy
        .limits
        .iter()
        .map(|limit| resource_name(limit.resource));
    Vec::from_iter(names).join(" and ")
}

/// Such as "2, limited by LDS: 75,936 bytes; 53,760 or fewer would give 3". `None` if it is not known.
pub fn occupancy(figures: &Figures) -> Option<String> {
    let Some(occupancy) = &figures.occupancy else {
        return Some(format!("{}, by llc's own count", figures.waves()?));
    };
    let mut text = match occupancy.limits[0].resource {
        Resource::Hardware => format!("{}, the most that a SIMD holds", occupancy.waves),
        _ => {
            let reasons = Vec::from_iter(occupancy.limits.iter().map(reason)).join(", and by ");
            let unfit = if occupancy.waves == 0 {
                " (it cannot be launched)"
            } else {
                ""
            };
            format!("{}{unfit}, limited by {reasons}", occupancy.waves)
        }
    };
    if let Some(next) = occupancy.next_waves {
        let is_alone = occupancy.limits.len() == 1;
        let remedies = occupancy
            .limits
            .iter()
            .filter_map(|limit| remedy(limit, is_alone));
        text += &format!(
            "; {} would give {next}",
            Vec::from_iter(remedies).join(" and ")
        );
    }
    Some(text)
}

fn reason(limit: &Limit) -> String {
    let name = resource_name(limit.resource);
    match (limit.resource, limit.used.map(thousands)) {
        (Resource::Lds, Some(used)) => format!("{name}: {used} bytes"),
        (Resource::WorkGroup, Some(used)) => format!("the work-group's size: {used}"),
        (_, Some(used)) => format!("{name}: {used}"),
        (_, None) => name.to_owned(),
    }
}

fn remedy(limit: &Limit, is_alone: bool) -> Option<String> {
    if limit.resource == Resource::WavesPerEu {
        return Some("a higher waves-per-eu".to_owned());
    }
    let needed = thousands(limit.needed?);
    Some(match limit.resource {
        _ if is_alone => format!("{needed} or fewer"),
        Resource::Lds => format!("at most {needed} bytes"),
        other => format!("at most {needed} {}", resource_name(other)),
    })
}

/// What the occupancy had to take on trust, as a sentence.
pub fn occupancy_caution(figures: &Figures) -> Option<String> {
    figures.occupancy.as_ref()?;
    let unknown = match (figures.lacks_dynamic_lds(), figures.work_group()) {
        (true, WorkGroup::AtMost(_)) => "The LDS given at launch and the work-group's size are",
        (true, WorkGroup::Exactly(_)) => "The LDS given at launch is",
        (false, WorkGroup::AtMost(_)) => "The work-group's size is",
        (false, WorkGroup::Exactly(_)) => return None,
    };
    Some(format!(
        "{unknown} not known, so the occupancy may be lower."
    ))
}

fn depends_on_memory(estimate: &Estimate) -> bool {
    estimate.with_slow_memory.saturating_sub(estimate.cycles) > estimate.cycles / LEAST_SPREAD
}

/// For a table: `4,100`, `4,100–5,700` where it depends on memory, or `≥512` with several waves to a SIMD.
pub fn brief_cycles(figures: &Figures, found: &Loop) -> Option<String> {
    let estimate = found.estimate.as_ref()?;
    Some(if figures.basis(found) == Basis::SeveralWaves {
        format!("≥{}", thousands(estimate.least))
    } else if depends_on_memory(estimate) {
        format!(
            "{}–{}",
            thousands(estimate.cycles),
            thousands(estimate.with_slow_memory)
        )
    } else {
        thousands(estimate.cycles)
    })
}

/// Sentences on a trip's cycles: how many, where they go, and how far that can be trusted.
pub fn cycles(figures: &Figures, found: &Loop) -> String {
    let Some(estimate) = &found.estimate else {
        let cpu = figures.target.cpu.as_deref();
        return match cpu {
            _ if !found.is_innermost => {
                "Its cycles depend on how often the loop inside it runs.".to_owned()
            }
            None => "With no CPU named, there is no estimate of its cycles.".to_owned(),
            Some(cpu) if !figures.target.has_timings() => {
                format!("There is no estimate of cycles for {cpu}.")
            }
            Some(_) => {
                "It has a call, or another instruction whose cycles cannot be estimated.".to_owned()
            }
        };
    };
    let cycles = thousands(estimate.cycles);
    let shares = shares(estimate);
    let mut text = match figures.basis(found) {
        Basis::SeveralWaves => {
            format!("A wave alone on its SIMD would take about {cycles} cycles a trip: {shares}.")
        }
        Basis::Checked | Basis::Unchecked => {
            format!("A trip takes about {cycles} cycles: {shares}.")
        }
    };
    if depends_on_memory(estimate) {
        text += &format!(
            " That is with loads that take {QUICK_MEMORY} cycles; at {} it is {}.",
            thousands(SLOW_MEMORY),
            thousands(estimate.with_slow_memory)
        );
    }
    text + &match figures.basis(found) {
        Basis::Checked => " The estimate was checked on GEMM loops on this CPU.".to_owned(),
        Basis::Unchecked => {
            " The estimate is unchecked here: it was checked only on GEMM loops on gfx950."
                .to_owned()
        }
        Basis::SeveralWaves => format!(
            " Other waves can fill the gaps, but each trip keeps the SIMD busy for at least {}. Neither figure is checked for several waves.",
            thousands(estimate.least)
        ),
    }
}

/// Such as "matrix unit 2,048 (50%), bank moves 1,100, LDS 300".
fn shares(estimate: &Estimate) -> String {
    let shares = estimate.shares;
    let mut rest = [
        ("bank moves", shares.bank_moves),
        ("other vector work", shares.vector),
        ("scalar work", shares.scalar),
        ("s_nop", shares.nops),
        ("LDS", shares.lds),
        ("memory", shares.memory),
    ];
    rest.sort_by_key(|&(_, cycles)| std::cmp::Reverse(cycles));
    let mut parts = Vec::new();
    if shares.matrix > 0 {
        let percent = u64::from(shares.matrix) * 100 / u64::from(estimate.cycles);
        parts.push(format!(
            "matrix unit {} ({percent}%)",
            thousands(shares.matrix)
        ));
    }
    for (name, cycles) in rest {
        if cycles > 0 {
            parts.push(format!("{name} {}", thousands(cycles)));
        }
    }
    parts.join(", ")
}

/// Such as "482 instructions, 128 matrix instructions, 288 bank moves".
pub fn loop_counts(found: &Loop) -> String {
    let mut parts = vec![count(found.instructions, "instruction")];
    let others = [
        (
            found.matrix_instructions,
            count(found.matrix_instructions, "matrix instruction"),
        ),
        (found.bank_moves, Cost::BankMove.counted(found.bank_moves)),
        (
            found.scratch_accesses,
            Cost::Scratch.counted(found.scratch_accesses),
        ),
        (
            found.readfirstlanes,
            Cost::Readfirstlane.counted(found.readfirstlanes),
        ),
    ];
    parts.extend(
        others
            .into_iter()
            .filter(|&(number, _)| number > 0)
            .map(|(_, words)| words),
    );
    parts.join(", ")
}

/// Such as "Loop .LBB0_1, at depth 2".
pub fn loop_name(found: &Loop) -> String {
    let kind = if found.is_waterfall {
        "Waterfall loop"
    } else {
        "Loop"
    };
    match found.depth {
        1 => format!("{kind} {}", found.label),
        depth => format!("{kind} {}, at depth {depth}", found.label),
    }
}

/// A paragraph for the occupancy, and one for each loop.
pub fn paragraphs(figures: &Figures) -> Vec<String> {
    let mut paragraphs = Vec::new();
    if let Some(occupancy) = occupancy(figures) {
        let mut sentences = vec![format!("Occupancy {occupancy}.")];
        sentences.extend(occupancy_caution(figures));
        paragraphs.push(sentences.join(" "));
    }
    for found in &figures.loops {
        paragraphs.push(format!(
            "{}: {}. {}",
            loop_name(found),
            loop_counts(found),
            cycles(figures, found)
        ));
    }
    if !figures.has_code {
        paragraphs.push("Its code was not read, so its loops are not known.".to_owned());
    } else if figures.loops.is_empty() {
        paragraphs.push("It has no loops.".to_owned());
    }
    paragraphs
}

/// What a function takes in the end, and the occupancy that follows. `None` if the registers are not stated.
pub fn in_final_code(figures: &Figures) -> Option<Vec<String>> {
    let resources = &figures.resources;
    let mut taken = vec![count(resources.vgprs?, "VGPR")];
    taken.extend(resources.agprs.map(|agprs| count(agprs, "AGPR")));
    taken.extend(resources.sgprs.map(|sgprs| count(sgprs, "SGPR")));
    let scratch = match resources.scratch_bytes {
        None => String::new(),
        Some(0) => ", and no scratch".to_owned(),
        Some(bytes) => format!(", and {} bytes of scratch for each lane", thousands(bytes)),
    };
    let mut sentences = vec![format!(
        "The final code takes {}{scratch}.",
        taken.join(", ")
    )];
    sentences.extend(occupancy(figures).map(|occupancy| format!("Its occupancy is {occupancy}.")));
    sentences.extend(occupancy_caution(figures));
    Some(sentences)
}

/// Such as "a, b and c". `None` if there are none.
pub fn in_a_series(items: &[String], conjunction: &str) -> Option<String> {
    match items.split_last()? {
        (only, []) => Some(only.clone()),
        (last, others) => Some(format!("{} {conjunction} {last}", others.join(", "))),
    }
}
