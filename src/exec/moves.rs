//! Instructions that only pass values on: copies, sequences and PHIs.

use super::program::{Decoder, Semantics};
use super::registers::{Kind, Place, Source};
use super::wave::Wave;
use super::word::{Channel, Pair, Value};

pub enum Move {
    /// Copies that all read before any writes.
    Copies(Vec<(Place, Source)>),
    /// A value that was computed with more lanes active than EXEC shows, once a later pass has run.
    WholeWave(Place, Source),
    /// Every lane is copied, whatever EXEC is.
    EveryLane(Place, Source),
    /// SCC becomes all ones or zero.
    FromScc(Place, Source),
    /// SCC says whether any active lane is set in a mask, or before the pass, whether each lane is.
    ToScc(Place, Source, Semantics),
}

impl Move {
    pub fn copy(target: Place, source: Source) -> Move {
        Move::Copies(vec![(target, source)])
    }

    pub fn decode(inst: &Decoder) -> Option<Move> {
        if inst.name.starts_with("SI_SPILL_") {
            return Move::spill(inst);
        }
        let target = inst.target(0)?;
        let piece = |index: usize| {
            let part = inst.inst.operands.get(index + 1)?.as_part()?;
            Some((target.part(part.bits())?, inst.source(index)?))
        };
        Some(match inst.name {
            "COPY" => match inst.source(1)? {
                source if source.place().is_some_and(Place::is_scc) => {
                    Move::FromScc(target, source)
                }
                source if target.is_scc() => Move::ToScc(target, source, inst.semantics),
                source => Move::copy(target, source),
            },
            "KILL" => Move::copy(target, inst.source(1).unwrap_or(Source::UNDEFINED)),
            "WQM" | "SOFT_WQM" | "STRICT_WQM" | "STRICT_WWM" => {
                Move::WholeWave(target, inst.source(1)?)
            }
            "GET_GROUPSTATICSIZE" => {
                let bytes = inst.layout.function.property("ldsSize")?.parse().ok()?;
                Move::copy(target, Source::Constant(Value::known(bytes)))
            }
            "WWM_COPY" => Move::EveryLane(target, inst.source(1)?),
            "IMPLICIT_DEF" | "INIT_UNDEF" => Move::copy(target, Source::UNDEFINED),
            "REG_SEQUENCE" => {
                let mut copies = vec![(target, Source::UNDEFINED)];
                for index in (1..inst.inst.explicit_count()).step_by(2) {
                    copies.push(piece(index)?);
                }
                let filled: u32 = copies[1..].iter().map(|(piece, _)| piece.bits).sum();
                if filled == target.bits {
                    copies.remove(0);
                }
                Move::Copies(copies)
            }
            "INSERT_SUBREG" => Move::Copies(vec![(target, inst.source(1)?), piece(2)?]),
            _ => return None,
        })
    }

    /// Such as `SI_SPILL_V64_SAVE` or `SI_SPILL_S32_RESTORE`.
    fn spill(inst: &Decoder) -> Option<Move> {
        let slot = inst.layout.spill_slot(*inst.inst.operands.get(1)?)?;
        let is_scalar = inst.name.starts_with("SI_SPILL_S");
        let (target, source) = match inst.target(0) {
            Some(restored) => (restored, Source::Register(slot)),
            None => (slot, inst.source(0)?),
        };
        if is_scalar || inst.name.contains("WWM") {
            Some(Move::EveryLane(target, source))
        } else {
            Some(Move::copy(target, source))
        }
    }

    pub fn run(&self, wave: &mut Wave) {
        match *self {
            Move::Copies(ref copies) if copies.len() == 1 && is_plain(copies[0]) => {
                let (target, source) = copies[0];
                for index in 0..target.channels() {
                    wave.write_channel(target, index, wave.channel(source, index));
                }
            }
            Move::Copies(ref copies) => {
                let read = |&(target, source): &(Place, Source)| converted(wave, target, source);
                let values: Vec<_> = copies.iter().map(read).collect();
                for (&(target, _), channels) in copies.iter().zip(values) {
                    for (index, channel) in channels.into_iter().enumerate() {
                        wave.write_channel(target, index, channel);
                    }
                }
            }
            Move::WholeWave(target, source) => {
                let misses_lanes = wave.exec != wave.all_lanes();
                for index in 0..target.channels() {
                    let channel = wave.channel(source, index);
                    wave.write_channel(target, index, channel.map(|w| w.opaque_if(misses_lanes)));
                }
            }
            Move::EveryLane(target, source) => copy_every_lane(wave, target, source),
            Move::FromScc(target, scc) => {
                let scc = wave.read(scc, 1);
                let mask = if scc.is_same() {
                    Pair::same(scc.lane(0).spread())
                } else {
                    Pair::in_lanes(wave.exec, 64, |lane| scc.lane(lane).spread())
                };
                wave.write(target, mask);
            }
            Move::ToScc(scc, mask, Semantics::Selected) => {
                wave.write(scc, wave.read_booleans(mask));
            }
            Move::ToScc(scc, mask, Semantics::Hardware) => {
                let active = wave.read_mask(mask).masked(wave.exec);
                wave.write_one(scc, active.is_nonzero());
            }
        }
    }
}

/// Whether the copy converts nothing, and cannot overwrite what it has yet to read.
fn is_plain((target, source): (Place, Source)) -> bool {
    let Some(source) = source.place() else {
        return true;
    };
    let is_apart = source.first.abs_diff(target.first) >= source.channels().max(target.channels());
    is_apart && source.kind != Kind::Boolean && target.kind != Kind::Boolean
}

/// A source as the target holds it. Only a copy to or from `vreg_1` changes anything.
fn converted(wave: &Wave, target: Place, source: Source) -> Vec<Channel> {
    let Some(from) = source.place() else {
        return wave.channels(source, target.channels());
    };
    let pair = match (from.kind == Kind::Boolean, target.kind == Kind::Boolean) {
        (false, true) if from.is_sgpr && from.bits == wave.size => wave.read_booleans(source),
        (false, true) => {
            let numbers = wave.read(source, 32);
            Pair::in_lanes(wave.exec, 1, |lane| numbers.lane(lane).is_nonzero())
        }
        (true, false) if target.is_sgpr => Pair::same(wave.read_mask(source)),
        (true, false) => {
            let booleans = wave.read(source, 1);
            Pair::in_lanes(wave.exec, 32, |lane| booleans.lane(lane).spread())
        }
        _ => return wave.channels(source, target.channels()),
    };
    pair.0.into()
}

fn copy_every_lane(wave: &mut Wave, target: Place, source: Source) {
    for index in 0..target.channels() {
        wave.write_lanes(target, index, wave.all_lanes(), wave.channel(source, index));
    }
}

/// Reads the register that the predecessors wrote, each for its own lanes.
pub struct Phi {
    pub result: Place,
    pub incoming: Place,
}

impl Phi {
    pub fn run(&self, wave: &mut Wave) {
        copy_every_lane(wave, self.result, Source::Register(self.incoming));
    }
}
