//! Compares two runs by what they leave behind. Later passes merge, split and reorder
//! instructions, so only global memory and returned registers can be set side by side.

use crate::analysis::uniformity::is_lane_mask;
use crate::exec::{Channel, Role, Run, Word, lanes_of};
use crate::mir::{DefUse, Function, InstId};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub struct WrongWord {
    /// Such as "byte 8 of argument 0" or "$vgpr0".
    pub place: String,
    /// The lane and the instruction that put it there before the pass, if any did.
    pub writer: Option<(usize, InstId)>,
    pub expected: Word,
    pub actual: Word,
}

/// Opaque values are left out, since a later pass may compute them with other instructions.
pub fn first_wrong_word(before: (&Function, &Run), later: (&Function, &Run)) -> Option<WrongWord> {
    if !before.1.is_exact() || !later.1.is_exact() {
        return None;
    }
    in_memory(before.1, later.1).or_else(|| in_registers(before, later))
}

/// The first virtual register that a lane finds changed by a pass, as the instruction that writes
/// it on each side. Registers go by their names, which most passes keep.
pub fn first_changed_register(
    old: (&Function, &Run),
    new: (&Function, &Run),
    lane: usize,
) -> Option<[(InstId, Word); 2]> {
    let mut earlier: FxHashMap<String, VecDeque<_>> = FxHashMap::default();
    for (name, inst, channels) in virtual_writes(old, lane) {
        earlier.entry(name).or_default().push_back((inst, channels));
    }
    virtual_writes(new, lane).find_map(|(name, inst, actual)| {
        let (old_inst, expected) = earlier.get_mut(&name)?.pop_front()?;
        let mut words = expected
            .iter()
            .zip(actual)
            .map(|(old, new)| (old.lane(lane), new.lane(lane)));
        let (expected, actual) = words.find(|&(expected, actual)| is_wrong(expected, actual))?;
        Some([(old_inst, expected), (inst, actual)])
    })
}

/// Lane masks are left out, since one differs as soon as any lane does.
fn virtual_writes<'a>(
    (function, run): (&'a Function, &'a Run),
    lane: usize,
) -> impl Iterator<Item = (String, InstId, &'a [Channel])> {
    let lists = DefUse::of(function);
    let steps = run
        .steps
        .iter()
        .filter(move |step| step.exec >> lane & 1 != 0);
    let writes = steps.flat_map(|step| {
        step.results
            .iter()
            .map(|(reg, channels)| (*reg, step.inst, channels))
    });
    writes.filter_map(move |(reg, inst, channels)| {
        let is_value = !is_lane_mask(function, &lists, reg.as_virtual()?);
        is_value.then(|| (function.reg_name(reg), inst, channels.as_slice()))
    })
}

/// Whether `first_wrong_word` has anything to compare.
pub fn leaves_known_value(before: (&Function, &Run), later: (&Function, &Run)) -> bool {
    let is_known = |word: Word| !word.is_opaque && word.undefined != u32::MAX;
    let is_stored =
        |at: &u64| is_known(before.1.global_word(*at)) && is_known(later.1.global_word(*at));
    let mut returned = returned_registers(later.0, later.1)
        .into_iter()
        .flat_map(|(_, channels)| channels);
    before.1.written_addresses().iter().any(is_stored)
        || returned.any(|channel| is_known(channel.lane(0)))
}

fn is_wrong(expected: Word, actual: Word) -> bool {
    !expected.is_opaque && !actual.is_opaque && expected.contradicts(actual)
}

fn in_memory(before: &Run, later: &Run) -> Option<WrongWord> {
    let mut addresses = before
        .written_addresses()
        .into_iter()
        .chain(later.written_addresses());
    let address = addresses.find(|&at| is_wrong(before.global_word(at), later.global_word(at)))?;
    Some(WrongWord {
        place: match before.locate(address) {
            Some((argument, offset)) => format!("the word at byte {offset} of argument {argument}"),
            None => format!("the word at address {address:#x}"),
        },
        writer: last_writer(before, address),
        expected: before.global_word(address),
        actual: later.global_word(address),
    })
}

fn last_writer(run: &Run, address: u64) -> Option<(usize, InstId)> {
    run.effects.iter().rev().find_map(|effect| {
        let [(Role::Address, start), (Role::Data, data)] = effect.values.as_slice() else {
            return None;
        };
        let covers = |&lane: &usize| {
            let start =
                u64::from(start[1].lane(lane).bits) << 32 | u64::from(start[0].lane(lane).bits);
            address.wrapping_sub(start & !3) < 4 * data.len() as u64
        };
        Some((lanes_of(effect.lanes).find(covers)?, effect.inst))
    })
}

fn in_registers(before: (&Function, &Run), later: (&Function, &Run)) -> Option<WrongWord> {
    let end = before.1.returned()?;
    let actuals = returned_registers(later.0, later.1);
    for (name, expected) in returned_registers(before.0, before.1) {
        let Some((_, actual)) = actuals
            .iter()
            .find(|(own, _)| *own == name && name.starts_with('$'))
        else {
            continue;
        };
        for (expected, actual) in expected.iter().zip(*actual) {
            let differs = |&lane: &usize| is_wrong(expected.lane(lane), actual.lane(lane));
            if let Some(lane) = lanes_of(end.lanes).find(differs) {
                return Some(WrongWord {
                    place: format!("the returned {name}"),
                    writer: Some((lane, end.inst)),
                    expected: expected.lane(lane),
                    actual: actual.lane(lane),
                });
            }
        }
    }
    None
}

/// Each register that the function's last instruction names, with its value.
pub fn returned_registers<'a>(function: &Function, run: &'a Run) -> Vec<(String, &'a [Channel])> {
    let Some(end) = run.returned() else {
        return Vec::new();
    };
    let named = |(role, channels): &'a (Role, Vec<Channel>)| match *role {
        Role::Operand(index) => Some((
            function.reg_name(function[end.inst].reg(index)?.reg),
            channels.as_slice(),
        )),
        Role::Address | Role::Data | Role::M0 => None,
    };
    end.values.iter().filter_map(named).collect()
}
