//! Compares what two runs did, lane by lane. A waterfall loop splits one effect into several, so
//! only each lane's own sequence must be the same.

use crate::exec::{Effect, End, Role, Run, Word, lanes_of};
use crate::mir::InstId;
use crate::passes::Trace;

#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub lane: usize,
    /// The instruction that showed it, and its step, in each run. One may have shown nothing.
    pub before: Option<(InstId, usize)>,
    pub after: Option<(InstId, usize)>,
    pub mismatch: Mismatch,
    /// Whether the runs came here by a branch on an opaque value, so that no real run may.
    pub has_opaque_path: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mismatch {
    Value {
        role: Role,
        /// Which 32 bits of it.
        channel: usize,
        expected: Word,
        actual: Word,
    },
    /// The lane's next effect is another instruction's, or it has none.
    Path,
}

/// The earliest in the run before the pass, and in its lowest lane.
pub fn first_difference(trace: &Trace, before: &Run, after: &Run) -> Option<Difference> {
    let effects = before.effects.iter().chain(&after.effects);
    let lanes = effects.fold(0, |lanes, effect| lanes | effect.lanes);
    let differences = lanes_of(lanes).filter_map(|lane| in_lane(trace, before, after, lane));
    differences.min_by_key(|found| found.before.map_or(usize::MAX, |(_, step)| step))
}

fn in_lane(trace: &Trace, before: &Run, after: &Run, lane: usize) -> Option<Difference> {
    let is_own = |effect: &&Effect| effect.lanes >> lane & 1 != 0;
    let mut expected = before.effects.iter().filter(is_own);
    let mut actual = after.effects.iter().filter(is_own);
    loop {
        let old = expected.next();
        let new = actual.next();
        let mismatch = match (old, new) {
            (Some(old), Some(new)) if trace.origin(new.inst) == old.inst => {
                match wrong_value(old, new, lane) {
                    Some(mismatch) => mismatch,
                    None => continue,
                }
            }
            (Some(_), Some(_)) => Mismatch::Path,
            (Some(_), None) if after.end == End::Finished => Mismatch::Path,
            (None, Some(_)) if before.end == End::Finished => Mismatch::Path,
            _ => return None,
        };
        return Some(Difference {
            lane,
            before: old.map(|effect| (effect.inst, effect.step)),
            after: new.map(|effect| (effect.inst, effect.step)),
            mismatch,
            has_opaque_path: old.iter().chain(&new).any(|effect| effect.has_opaque_path),
        });
    }
}

fn wrong_value(old: &Effect, new: &Effect, lane: usize) -> Option<Mismatch> {
    // An instruction that was given other operands, as a buffer's ADDR64 form is, cannot be compared.
    if old.values.len() != new.values.len() {
        return None;
    }
    for ((_, expected), (role, actual)) in old.values.iter().zip(&new.values) {
        for (channel, (expected, actual)) in expected.iter().zip(actual).enumerate() {
            let expected = expected.lane(lane);
            let actual = actual.lane(lane);
            if expected.contradicts(actual) {
                return Some(Mismatch::Value {
                    role: *role,
                    channel,
                    expected,
                    actual,
                });
            }
        }
    }
    None
}
