//! A survey as columns, as warnings and as JSON.

use super::figures::{brief_cycles, limits, thousands};
use crate::analysis::short_name;
use crate::measure::WorkGroup;
use crate::pipeline::assembly::{Figures, Flaw, Loop};
use crate::study::survey::{Problem, ProblemKind, Row};
use serde_json::{Value as Json, json};
use strum::VariantArray;

/// In characters. A template's name can run to thousands.
const LONGEST_NAME: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Column {
    Kernel,
    Cpu,
    Vgprs,
    Agprs,
    Sgprs,
    Lds,
    Scratch,
    Occupancy,
    LimitedBy,
    LoopInstructions,
    BankMoves,
    ScratchAccesses,
    Cycles,
}

impl Column {
    /// In two lines.
    pub fn head(self) -> [&'static str; 2] {
        match self {
            Column::Kernel => ["", "kernel"],
            Column::Cpu => ["", "CPU"],
            Column::Vgprs => ["", "VGPRs"],
            Column::Agprs => ["", "AGPRs"],
            Column::Sgprs => ["", "SGPRs"],
            Column::Lds => ["LDS", "bytes"],
            Column::Scratch => ["scratch", "bytes"],
            Column::Occupancy => ["", "occupancy"],
            Column::LimitedBy => ["", "limited by"],
            Column::LoopInstructions => ["hottest", "loop"],
            Column::BankMoves => ["bank", "moves"],
            Column::ScratchAccesses => ["scratch", "accesses"],
            Column::Cycles => ["", "cycles"],
        }
    }

    pub fn has_words(self) -> bool {
        matches!(self, Column::Kernel | Column::Cpu | Column::LimitedBy)
    }

    /// `None` for words, and for what is not known.
    pub fn number(self, figures: &Figures) -> Option<u32> {
        match self {
            Column::Kernel | Column::Cpu | Column::LimitedBy => None,
            Column::Vgprs => figures.resources.vgprs,
            Column::Agprs => figures.resources.agprs,
            Column::Sgprs => figures.resources.sgprs,
            Column::Lds => figures.lds_bytes(),
            Column::Scratch => figures.resources.scratch_bytes,
            Column::Occupancy => figures.waves(),
            Column::LoopInstructions => Some(figures.hottest_loop()?.instructions),
            Column::BankMoves => Some(figures.hottest_loop()?.bank_moves),
            Column::ScratchAccesses => Some(figures.hottest_loop()?.scratch_accesses),
            Column::Cycles => {
                let hottest = figures.hottest_loop()?;
                figures
                    .cycles(hottest)
                    .or(Some(hottest.estimate.as_ref()?.least))
            }
        }
    }

    /// `?` is not known, and `-` does not apply.
    pub fn cell(self, figures: &Figures) -> String {
        let is_kernel = figures.resources.is_kernel;
        let is_of_loop = matches!(
            self,
            Column::LoopInstructions | Column::BankMoves | Column::ScratchAccesses | Column::Cycles
        );
        let known = match self {
            Column::Kernel => Some(kernel_name(&figures.name)),
            Column::Cpu => figures.target.cpu.clone(),
            Column::LimitedBy if !is_kernel => Some("not a kernel".to_owned()),
            Column::Occupancy | Column::Lds if !is_kernel => Some("-".to_owned()),
            Column::Agprs
                if figures.resources.agprs.is_none() && figures.resources.vgprs.is_some() =>
            {
                Some("-".to_owned())
            }
            _ if is_of_loop && figures.has_code && figures.loops.is_empty() => Some("-".to_owned()),
            Column::LimitedBy => figures.occupancy.as_ref().map(limits),
            Column::Occupancy if is_upper_bound(figures) => {
                figures.waves().map(|waves| format!("≤{waves}"))
            }
            Column::Cycles => figures
                .hottest_loop()
                .and_then(|found| brief_cycles(figures, found)),
            _ => self.number(figures).map(thousands),
        };
        known.unwrap_or_else(|| "?".to_owned())
    }
}

fn is_upper_bound(figures: &Figures) -> bool {
    let is_open =
        figures.lacks_dynamic_lds() || matches!(figures.work_group(), WorkGroup::AtMost(_));
    is_open && figures.waves() > Some(1)
}

pub fn kernel_name(symbol: &str) -> String {
    short_name(symbol, LONGEST_NAME)
}

const OF_HOTTEST_LOOP: &str = "The last four figures are of the hottest loop in the final code.";
const UPPER_BOUND: &str = "≤: the LDS given at launch or the work-group's size is not known.";
const CYCLES: &str = "Cycles are estimates for one trip, checked only on GEMM loops on gfx950 with one wave to a SIMD. A range \
    depends on memory's latency. With several waves, ≥ gives the time that a trip keeps the SIMD busy.";
pub const FILTER_EXAMPLE: &str = "words, or tests such as scratch>0 and occupancy<2";

/// What the marks in these rows mean.
pub fn legend(rows: &[Row]) -> String {
    let mut sentences = vec![OF_HOTTEST_LOOP];
    if rows.iter().any(|row| is_upper_bound(&row.figures)) {
        sentences.push(UPPER_BOUND);
    }
    let mut loops = rows.iter().flat_map(|row| &row.figures.loops);
    if loops.any(|found| found.estimate.is_some()) {
        sentences.push(CYCLES);
    }
    sentences.join(" ")
}

/// What a filter calls a column of numbers.
pub fn key(column: Column) -> Option<&'static str> {
    Some(match column {
        Column::Kernel | Column::Cpu | Column::LimitedBy => return None,
        Column::Vgprs => "vgprs",
        Column::Agprs => "agprs",
        Column::Sgprs => "sgprs",
        Column::Lds => "lds",
        Column::Scratch => "scratch",
        Column::Occupancy => "occupancy",
        Column::LoopInstructions => "loop",
        Column::BankMoves => "moves",
        Column::ScratchAccesses => "accesses",
        Column::Cycles => "cycles",
    })
}

/// The help of the explorer's table.
pub fn guide() -> Vec<String> {
    let keys = Vec::from_iter(Column::VARIANTS.iter().filter_map(|&column| key(column)));
    vec![
        "Enter opens a kernel, and i describes it. → and ← choose the order, as does a click on a heading, and r reverses it.".to_owned(),
        format!("/ filters by {FILTER_EXAMPLE}. A test is of {}.", keys.join(", ")),
        format!("{OF_HOTTEST_LOOP} ? is not known, and - does not apply. {UPPER_BOUND}"),
        CYCLES.to_owned(),
    ]
}

pub fn problem(problem: &Problem) -> String {
    let file = problem.file.display();
    match &problem.kind {
        ProblemKind::Unreadable(error) => format!("cannot read {file}: {error:#}"),
        ProblemKind::NoAmdgpuCode => {
            format!("{file} holds no AMDGPU assembly, disassembly or code object")
        }
        ProblemKind::LacksItsEnd => {
            format!("{file} is cut off, so kernels or figures may be missing")
        }
        ProblemKind::NoAssembly => {
            format!("{file} has no assembly beside it: that build was not finished")
        }
        ProblemKind::DamagedOptions(error) => {
            format!("{file} is damaged, so the LDS given at launch is not known: {error:#}")
        }
        ProblemKind::NotDisassembled(error) => {
            format!("the loops of {file} are not known: {error:#}")
        }
        ProblemKind::Flawed {
            function,
            flaw: Flaw::CutOff,
        } => format!("{file} is cut off in {}", kernel_name(function)),
        ProblemKind::Flawed {
            function,
            flaw: Flaw::Undecoded,
        } => format!(
            "the loops of {} in {file} are not known: llvm-objdump could not decode all of it, as happens when it is older than the CPU",
            kernel_name(function)
        ),
    }
}

pub fn build_of(row: &Row) -> String {
    row.file.to_string_lossy().into_owned()
}

/// The kernel's object, then one for each loop.
pub fn json(row: &Row) -> Vec<Json> {
    let figures = &row.figures;
    let resources = &figures.resources;
    let occupancy = figures.occupancy.as_ref();
    let work_group_size = match figures.work_group() {
        WorkGroup::Exactly(size) => Some(size),
        WorkGroup::AtMost(_) => None,
    };
    let mut objects = vec![json!({
        "kind": if resources.is_kernel { "kernel" } else { "function" },
        "build": build_of(row),
        "function": figures.name,
        "cpu": figures.target.cpu,
        "vgprs": resources.vgprs,
        "agprs": resources.agprs,
        "sgprs": resources.sgprs,
        "lds_bytes": figures.lds_bytes(),
        "dynamic_lds_bytes": figures.dispatch.dynamic_lds_bytes,
        "work_group_size": work_group_size,
        "scratch_bytes": resources.scratch_bytes,
        "occupancy": figures.waves(),
        "limited_by": occupancy.map(|occupancy| occupancy.limits[0].resource),
        "limits": occupancy.map(|occupancy| &occupancy.limits),
        "next_occupancy": occupancy.and_then(|occupancy| occupancy.next_waves),
        "loops": figures.has_code.then_some(figures.loops.len()),
    })];
    let hottest = figures.hottest();
    for (index, found) in figures.loops.iter().enumerate() {
        objects.push(loop_json(row, found, Some(index) == hottest));
    }
    objects
}

fn loop_json(row: &Row, found: &Loop, is_hottest: bool) -> Json {
    let estimate = found.estimate.as_ref().map(|estimate| {
        json!({
            "basis": row.figures.basis(found),
            "alone": estimate.cycles,
            "with_slow_memory": estimate.with_slow_memory,
            "least": estimate.least,
            "shares": estimate.shares,
        })
    });
    json!({
        "kind": "loop",
        "build": build_of(row),
        "function": row.figures.name,
        "label": found.label,
        "depth": found.depth,
        "hottest": is_hottest,
        "waterfall": found.is_waterfall,
        "instructions": found.instructions,
        "matrix_instructions": found.matrix_instructions,
        "bank_moves": found.bank_moves,
        "scratch_accesses": found.scratch_accesses,
        "cycles": row.figures.cycles(found),
        "estimate": estimate,
    })
}
