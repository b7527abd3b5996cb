//! What a run leaves behind. Compilers merge, split and reorder instructions, so between stages only
//! global memory and returned registers can be set side by side.

use crate::analysis::uniformity::is_lane_mask;
use crate::exec::{Channel, Role, Run, Word, lanes_of};
use crate::mir::{DefUse, Function, InstId};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Where one word of a result is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Memory(u64),
    Returned {
        register: String,
        channel: usize,
        lane: usize,
    },
}

pub struct Outcome {
    pub run: Run,
    /// The physical registers that were returned, by name.
    returned: Vec<(String, Vec<Channel>)>,
}

impl Outcome {
    pub fn of(function: &Function, run: Run) -> Outcome {
        let mut returned = Vec::new();
        for (name, channels) in returned_registers(function, &run) {
            if name.starts_with('$') {
                returned.push((name, channels.to_vec()));
            }
        }
        Outcome { run, returned }
    }

    pub fn word(&self, place: &Place) -> Word {
        match place {
            Place::Memory(address) => self.run.global_word(*address),
            Place::Returned {
                register,
                channel,
                lane,
            } => {
                let own = self.returned.iter().find(|(name, _)| name == register);
                let channel = own.and_then(|(_, channels)| channels.get(*channel));
                channel.map_or(Word::UNDEFINED, |channel| channel.lane(*lane))
            }
        }
    }

    /// Every word that this run returned, or that it or the other one stored.
    pub fn places_with(&self, other: &Outcome) -> Vec<Place> {
        let mut addresses = self.run.written_addresses();
        addresses.extend(other.run.written_addresses());
        addresses.sort_unstable();
        addresses.dedup();
        let mut places: Vec<_> = addresses.into_iter().map(Place::Memory).collect();
        let lanes = self.run.returned().map_or(0, |end| end.lanes);
        for (name, channels) in &self.returned {
            for channel in 0..channels.len() {
                for lane in lanes_of(lanes) {
                    let register = name.clone();
                    places.push(Place::Returned {
                        register,
                        channel,
                        lane,
                    });
                }
            }
        }
        places
    }
}

/// Opaque values are left out, since another stage may compute them with other instructions.
fn is_wrong(expected: Word, actual: Word) -> bool {
    !expected.is_opaque() && !actual.is_opaque() && expected.contradicts(actual)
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
