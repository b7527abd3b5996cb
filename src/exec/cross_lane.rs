//! Instructions that read or write a lane other than their own.

use super::program::Decoder;
use super::registers::{Place, Source};
use super::wave::Wave;
use super::word::{Channel, Word, lanes_of};
use crate::mir::target::{Generation, OperandName};

pub enum CrossLane {
    ReadFirst {
        result: Place,
        vector: Source,
    },
    Read {
        result: Place,
        vector: Source,
        lane: Source,
    },
    Write {
        result: Place,
        scalar: Source,
        lane: Source,
        others: Source,
    },
    /// Each lane reads the lane that its address names, within a group of this many lanes.
    Gather {
        result: Place,
        vector: Source,
        address: Source,
        offset: u32,
        group: usize,
    },
    Swap([Place; 2]),
}

impl CrossLane {
    pub fn decode(inst: &Decoder) -> Option<CrossLane> {
        let result = inst.target(0)?;
        Some(match inst.name {
            "V_READFIRSTLANE_B32" => CrossLane::ReadFirst {
                result,
                vector: inst.source(1)?,
            },
            "V_READLANE_B32" | "SI_RESTORE_S32_FROM_VGPR" => CrossLane::Read {
                result,
                vector: inst.source(1)?,
                lane: inst.source(2)?,
            },
            "V_WRITELANE_B32" | "SI_SPILL_S32_TO_VGPR" => CrossLane::Write {
                result,
                scalar: inst.source(1)?,
                lane: inst.source(2)?,
                others: inst.source(3)?,
            },
            "DS_BPERMUTE_B32" => {
                let subtarget = &inst.layout.function.subtarget;
                let has_halves =
                    matches!(subtarget.generation, Generation::Gfx10 | Generation::Gfx11);
                CrossLane::Gather {
                    result,
                    vector: inst.named(OperandName::DATA0)?,
                    address: inst.named(OperandName::ADDR)?,
                    offset: inst.number(OperandName::OFFSET) as u32,
                    group: if has_halves {
                        32
                    } else {
                        subtarget.wave_size as usize
                    },
                }
            }
            "V_SWAP_B32" | "V_SWAP_B16" => CrossLane::Swap([result, inst.target(1)?]),
            _ => return None,
        })
    }

    pub fn run(&self, wave: &mut Wave) {
        match *self {
            CrossLane::ReadFirst { result, vector } => {
                let first = lanes_of(wave.exec).next().unwrap_or(0);
                let word = wave.channel(vector, 0).lane(first);
                wave.write_channel(result, 0, Channel::Same(word));
            }
            CrossLane::Read {
                result,
                vector,
                lane,
            } => {
                let word = match chosen_lane(wave, lane) {
                    Some((lane, is_opaque)) => {
                        wave.channel(vector, 0).lane(lane).opaque_if(is_opaque)
                    }
                    None => Word::UNDEFINED,
                };
                wave.write_channel(result, 0, Channel::Same(word));
            }
            CrossLane::Write {
                result,
                scalar,
                lane,
                others,
            } => {
                let word = wave.read_one(scalar, 32).word(0);
                let Some((lane, is_opaque)) = chosen_lane(wave, lane) else {
                    return wave.write_lanes(result, 0, wave.all_lanes(), Channel::UNDEFINED);
                };
                // In place, `undef` on the tied input says only that the other lanes are dead.
                let others = if result.is_physical() {
                    Source::Register(result)
                } else {
                    others
                };
                let others = wave.channel(others, 0).map(|old| old.opaque_if(is_opaque));
                wave.write_lanes(result, 0, wave.all_lanes(), others);
                wave.write_lanes(
                    result,
                    0,
                    1 << lane,
                    Channel::Same(word.opaque_if(is_opaque)),
                );
            }
            CrossLane::Gather {
                result,
                vector,
                address,
                offset,
                group,
            } => {
                let vector = wave.channel(vector, 0);
                let address = wave.channel(address, 0);
                let gathered = Channel::in_lanes(wave.exec, |lane| {
                    let address = address.lane(lane);
                    let within = address.bits.wrapping_add(offset) as usize / 4 % group;
                    let from = lane / group * group + within;
                    let word = match (address.undefined & 0xff, wave.exec >> from & 1) {
                        (0, 0) => Word::known(0),
                        (0, _) => vector.lane(from),
                        _ => Word::UNDEFINED,
                    };
                    word.opaque_if(address.is_opaque)
                });
                wave.write_channel(result, 0, gathered);
            }
            CrossLane::Swap([first, second]) => {
                let [from_first, from_second] =
                    [first, second].map(|place| wave.channel(Source::Register(place), 0));
                wave.write_channel(first, 0, from_second);
                wave.write_channel(second, 0, from_first);
            }
        }
    }
}

/// The lane that an operand selects, and whether the choice is opaque.
fn chosen_lane(wave: &Wave, selector: Source) -> Option<(usize, bool)> {
    let lane = wave.read_one(selector, 32).field(0, wave.size.ilog2());
    (lane.undefined == 0).then_some((lane.bits as usize, lane.is_opaque))
}
