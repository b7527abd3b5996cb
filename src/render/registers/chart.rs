//! Draws the pressure in one bank along the code, and live ranges beside it.

use super::bank_name;
use crate::mir::Reg;
use crate::mir::target::Bank;
use crate::study::registers::{Registers, View};

const LEVELS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// In columns, for the numbers at the left.
const AXIS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Band {
    OverBudget,
    Budget,
    WithinBudget,
}

/// Those that are used, without all vector registers where that would repeat the VGPRs.
pub fn banks(view: &View) -> Vec<Bank> {
    let peaks = view.profile.peaks();
    let has_other_vectors = view
        .profile
        .along()
        .any(|(_, pressure)| pressure.vectors > pressure.vgprs);
    let mut banks = vec![Bank::Vgpr, Bank::Agpr, Bank::Either, Bank::Sgpr];
    banks.retain(|&bank| peaks.of(bank) > 0 && (bank != Bank::Either || has_other_vectors));
    banks
}

/// The instructions that each column stands for.
fn columns(view: &View, width: usize) -> Vec<std::ops::Range<usize>> {
    let count = view.profile.liveness.insts.len();
    let width = width.saturating_sub(AXIS).max(1);
    let span = |column: usize| {
        let start = column * count / width;
        start..((column + 1) * count / width).max(start + 1).min(count)
    };
    (0..width).map(span).collect()
}

/// From the top. The budget takes `height` rows, or fewer if the peak is far above it.
pub fn bank(
    view: &View,
    bank: Bank,
    budget: u32,
    width: usize,
    height: u32,
) -> Vec<(Band, String)> {
    let along = Vec::from_iter(view.profile.along().map(|(_, pressure)| pressure.of(bank)));
    let most = |span: std::ops::Range<usize>| along[span].iter().copied().max().unwrap_or(0);
    let values = Vec::from_iter(columns(view, width).into_iter().map(most));
    let peak = values.iter().copied().max().unwrap_or(0);
    let step = (budget.max(peak / 2).max(1)).div_ceil(height);
    let row = |floor: u32, ceiling: u32| {
        let level = |&value: &u32| (value.clamp(floor, ceiling) - floor) * 8;
        let cells = values
            .iter()
            .map(|value| LEVELS[level(value).div_ceil(ceiling - floor) as usize]);
        format!("{ceiling:>4} │{}", String::from_iter(cells))
    };

    let mut rows = Vec::new();
    for above in (0..peak.saturating_sub(budget).div_ceil(step)).rev() {
        rows.push((
            Band::OverBudget,
            row(budget + above * step, budget + (above + 1) * step),
        ));
    }
    let label = format!("┄ {}: peak {peak}, budget {budget} ", bank_name(bank));
    rows.push((Band::Budget, format!("     ├{label:┄<0$}", values.len())));
    for below in (0..budget.div_ceil(step)).rev() {
        rows.push((
            Band::WithinBudget,
            row(below * step, budget.min((below + 1) * step)),
        ));
    }
    rows
}

/// Marks the loops, the peak with `▲`, and one more instruction, by its place, with `●`.
pub fn axis(view: &View, width: usize, mut marked: Option<usize>) -> String {
    let insts = &view.profile.liveness.insts;
    let mut peak = view.peak.as_ref().map(|peak| peak.slot / 2);
    let mut cells = String::new();
    for span in columns(view, width) {
        let is_in_loop = insts[span.clone()]
            .iter()
            .all(|&inst| view.loops.holds(&view.function, inst));
        let has_peak = peak.take_if(|place| span.contains(place)).is_some();
        let has_mark = marked.take_if(|place| span.contains(place)).is_some();
        cells.push(match (has_peak, has_mark) {
            (true, _) => '▲',
            (false, true) => '●',
            (false, false) if is_in_loop => '━',
            (false, false) => '─',
        });
    }
    format!("     └{cells}")
}

/// The pressure in each bank, the live ranges of some registers, and the instruction with this place.
pub fn mir_line(registers: &Registers, view: &View, regs: &[Reg], place: usize) -> String {
    let inst = view.profile.liveness.insts[place];
    let pressure = view.profile.at(place);
    let figures = registers
        .banks()
        .into_iter()
        .map(|bank| format!("{:>4}", pressure.of(bank)));
    let is_peak = view.peak.as_ref().is_some_and(|peak| peak.inst == inst);
    let mark = if is_peak { '▲' } else { ' ' };
    format!(
        "{} {mark} {} {}",
        String::from_iter(figures),
        ranges(view, regs, place),
        view.text_of(inst)
    )
}

/// A column for each register, at the instruction with this place: `┬` where its life starts, `┴` where it ends, `┼`
/// where it is read or written and lives on, and `│` where it is only live.
fn ranges(view: &View, regs: &[Reg], place: usize) -> String {
    let liveness = &view.profile.liveness;
    let inst = &view.function[liveness.insts[place]];
    let cell = |&reg: &Reg| {
        let [before, after] =
            [2 * place, 2 * place + 1].map(|slot| liveness.parts_at(reg, slot).registers() > 0);
        let is_it =
            |other: Reg| other == reg || reg.as_physical().is_some_and(|reg| other.overlaps(reg));
        match (before, after) {
            (false, false) => ' ',
            (false, true) => '┬',
            (true, false) => '┴',
            (true, true) if inst.regs().any(|(_, operand)| is_it(operand.reg)) => '┼',
            (true, true) => '│',
        }
    };
    regs.iter().map(cell).collect()
}
