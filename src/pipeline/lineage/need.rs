//! How many vector registers are live at once.

use super::stage::{Home, Line, Place, Stage};
use crate::mir::target::Bank;
use rustc_hash::FxHashMap;

/// Each is a peak of its own, in 32-bit registers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Need {
    /// Of the values whose class allows only VGPRs.
    pub vgprs: u32,
    pub agprs: u32,
    /// With those that may be in either bank.
    pub total: u32,
}

/// One bit for each 32 bits of a virtual register.
type Lanes<'a> = FxHashMap<Home<'a>, u64>;

#[derive(Clone, Default)]
struct Live<'a> {
    lanes: Lanes<'a>,
    now: Need,
}

impl<'a> Live<'a> {
    fn set(&mut self, stage: &Stage, home: Home<'a>, change: impl Fn(u64) -> u64) {
        let bank = stage
            .bank(home)
            .filter(|_| matches!(home, Home::Virtual(_)));
        let Some(bank @ (Bank::Vgpr | Bank::Agpr | Bank::Either)) = bank else {
            return;
        };
        let before = self.lanes.remove(&home).unwrap_or(0);
        let after = change(before);
        if after != 0 {
            self.lanes.insert(home, after);
        }
        let update = |count: &mut u32| *count = *count + after.count_ones() - before.count_ones();
        update(&mut self.now.total);
        match bank {
            Bank::Vgpr => update(&mut self.now.vgprs),
            Bank::Agpr => update(&mut self.now.agprs),
            _ => {}
        }
    }

    fn step_back(&mut self, stage: &Stage, line: &Line<'a>) {
        // Writing part of a register as `undef` starts the life of all of it.
        let starts_life = line.text.starts_with("undef ");
        for &place in line.outputs() {
            self.set(stage, place.home, |lanes| {
                if starts_life { 0 } else { lanes & !mask(place) }
            });
        }
        if line.opcode != "PHI" {
            for &place in line.inputs() {
                self.set(stage, place.home, |lanes| lanes | mask(place));
            }
        }
    }
}

fn mask(place: Place) -> u64 {
    let ones = u64::MAX.checked_shr(64 - place.width.min(64)).unwrap_or(0);
    ones.checked_shl(place.first).unwrap_or(0)
}

/// The need, and the registers that are live where the most VGPRs are.
pub fn of<'a>(stage: &Stage<'a>) -> (Need, Vec<Home<'a>>) {
    let mut lines_of = vec![Vec::new(); stage.blocks.len()];
    for line in &stage.lines {
        lines_of[line.block].push(line);
    }
    let mut live_in = vec![Lanes::default(); stage.blocks.len()];
    let mut peak = Need::default();
    let mut at_peak = Vec::new();
    let mut changed = true;
    while changed {
        changed = false;
        for block in (0..stage.blocks.len()).rev() {
            let mut live = live_out(stage, block, &live_in, &lines_of);
            for line in lines_of[block].iter().rev() {
                if live.now.vgprs > peak.vgprs {
                    peak.vgprs = live.now.vgprs;
                    at_peak = live.lanes.keys().copied().collect();
                }
                peak.agprs = peak.agprs.max(live.now.agprs);
                peak.total = peak.total.max(live.now.total);
                live.step_back(stage, line);
            }
            changed |= live.lanes != live_in[block];
            live_in[block] = live.lanes;
        }
    }
    (peak, at_peak)
}

fn live_out<'a>(
    stage: &Stage<'a>,
    block: usize,
    live_in: &[Lanes<'a>],
    lines_of: &[Vec<&Line<'a>>],
) -> Live<'a> {
    let name = format!("%bb.{}", stage.blocks[block].number);
    let mut live = Live::default();
    for &successor in &stage.blocks[block].successors {
        for (&home, &more) in &live_in[successor] {
            live.set(stage, home, |lanes| lanes | more);
        }
        for phi in lines_of[successor]
            .iter()
            .filter(|line| line.opcode == "PHI")
        {
            for (&place, &from) in phi.inputs().iter().zip(&phi.constants) {
                if from == name {
                    live.set(stage, place.home, |lanes| lanes | mask(place));
                }
            }
        }
    }
    live
}
