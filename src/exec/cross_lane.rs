//! Instructions that read or write a lane other than their own.

use super::alu::plain_name;
use super::permute::{self, Addressing, Bounds, Fetch};
use super::program::Decoder;
use super::registers::{Place, Source};
use super::wave::Wave;
use super::word::{Channel, Value, Word, lanes_of};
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
    /// `ds_bpermute` and `ds_permute`.
    ByAddress {
        result: Place,
        vector: Source,
        address: Source,
        addressing: Addressing,
        pushes: bool,
    },
    /// Each lane reads the lane that a pattern names.
    Gather {
        result: Place,
        vector: Source,
        /// What a lane that is skipped gets.
        old: Source,
        pattern: Pattern,
    },
    Swap([Place; 2]),
    /// Two registers exchange runs of this many lanes.
    SwapRuns {
        results: [Place; 2],
        sources: [Source; 2],
        run: usize,
    },
    /// Gives the lanes that are off a value of their own, for code that runs on the whole wave.
    SetInactive {
        result: Place,
        active: Source,
        inactive: Source,
        /// EXEC from before the whole wave was turned on. It is undefined until a pass does that.
        saved_exec: Source,
    },
}

pub enum Pattern {
    Swizzle(u32),
    Dpp8(u32, Bounds),
    OtherHalf,
    /// The selectors are two scalars, or a vector with one for each lane.
    Rows {
        selectors: (Source, Option<Source>),
        crosses_rows: bool,
        bounds: Bounds,
    },
}

/// The bit of a `src_modifiers` operand that `permlane16` uses for a flag.
const OP_SEL: i64 = 4;
/// The value of the last operand with which `dpp8` fetches from inactive lanes.
const DPP8_FETCHES_INACTIVE: i64 = 0xea;

impl CrossLane {
    pub fn decode(inst: &Decoder) -> Option<CrossLane> {
        let result = inst.target(0)?;
        let gather = |vector, old, pattern| {
            Some(CrossLane::Gather {
                result,
                vector,
                old,
                pattern,
            })
        };
        let name = inst.name.trim_end_matches("_agpr");
        Some(match plain_name(name) {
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
            "DS_BPERMUTE_B32" | "DS_PERMUTE_B32" => {
                let subtarget = &inst.layout.function.subtarget;
                let has_halves =
                    matches!(subtarget.generation, Generation::Gfx10 | Generation::Gfx11);
                CrossLane::ByAddress {
                    result,
                    vector: inst.named(OperandName::DATA0)?,
                    address: inst.named(OperandName::ADDR)?,
                    addressing: Addressing {
                        offset: inst.number(OperandName::OFFSET) as u32,
                        group: if has_halves {
                            32
                        } else {
                            subtarget.wave_size as usize
                        },
                    },
                    pushes: name == "DS_PERMUTE_B32",
                }
            }
            "DS_SWIZZLE_B32" => {
                let pattern = Pattern::Swizzle(inst.number(OperandName::OFFSET) as u32);
                gather(inst.source(1)?, Source::UNDEFINED, pattern)?
            }
            "V_MOV_B32_dpp8" => {
                let number = |index: usize| inst.inst.operands.get(index)?.as_imm();
                let bounds = Bounds {
                    reads_zero: true,
                    fetches_inactive: number(4)? == DPP8_FETCHES_INACTIVE,
                };
                gather(
                    inst.source(2)?,
                    Source::UNDEFINED,
                    Pattern::Dpp8(number(3)? as u32, bounds),
                )?
            }
            "V_PERMLANE64_B32" if inst.layout.function.subtarget.wave_size == 64 => {
                gather(inst.source(1)?, Source::UNDEFINED, Pattern::OtherHalf)?
            }
            "V_PERMLANE16_B32"
            | "V_PERMLANEX16_B32"
            | "V_PERMLANE16_VAR_B32"
            | "V_PERMLANEX16_VAR_B32" => {
                let pattern = Pattern::Rows {
                    selectors: (
                        inst.named(OperandName::SRC1)?,
                        inst.named(OperandName::SRC2),
                    ),
                    crosses_rows: name.starts_with("V_PERMLANEX"),
                    bounds: Bounds {
                        fetches_inactive: inst.number(OperandName::SRC0_MODIFIERS) & OP_SEL != 0,
                        reads_zero: inst.number(OperandName::SRC1_MODIFIERS) & OP_SEL != 0,
                    },
                };
                gather(
                    inst.named(OperandName::SRC0)?,
                    inst.named(OperandName::VDST_IN)?,
                    pattern,
                )?
            }
            "V_PERMLANE16_SWAP_B32" | "V_PERMLANE32_SWAP_B32" => CrossLane::SwapRuns {
                results: [result, inst.target(1)?],
                sources: [inst.source(2)?, inst.source(3)?],
                run: if name.starts_with("V_PERMLANE16") {
                    16
                } else {
                    32
                },
            },
            "V_SET_INACTIVE_B32" | "V_SET_INACTIVE_B64" => {
                let modifiers = [OperandName::SRC0_MODIFIERS, OperandName::SRC1_MODIFIERS];
                if modifiers.into_iter().any(|name| inst.number(name) != 0) {
                    return None;
                }
                CrossLane::SetInactive {
                    result,
                    active: inst.named(OperandName::SRC0).or(inst.source(1))?,
                    inactive: inst.named(OperandName::SRC1).or(inst.source(2))?,
                    saved_exec: inst.named(OperandName::SRC2).unwrap_or(Source::UNDEFINED),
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
            CrossLane::ByAddress {
                result,
                vector,
                address,
                addressing,
                pushes,
            } => {
                let vector = wave.channel(vector, 0);
                let address = wave.channel(address, 0);
                let moved = if pushes {
                    addressing.push(wave.exec, &address, &vector)
                } else {
                    addressing.pull(wave.exec, &address, &vector)
                };
                wave.write_channel(result, 0, moved);
            }
            CrossLane::Gather {
                result,
                vector,
                old,
                ref pattern,
            } => {
                let fetch = |lane| pattern.fetch(wave, lane);
                let (vector, old) = (wave.channel(vector, 0), wave.channel(old, 0));
                let gathered = permute::gathered(wave.exec, &vector, &old, fetch);
                wave.write_channel(result, 0, gathered);
            }
            CrossLane::SwapRuns {
                results,
                sources,
                run,
            } => {
                let [first, second] = sources.map(|source| wave.channel(source, 0));
                let swapped = permute::swapped(wave.exec, run, &first, &second);
                for (result, channel) in results.into_iter().zip(swapped) {
                    wave.write_channel(result, 0, channel);
                }
            }
            CrossLane::SetInactive {
                result,
                active,
                inactive,
                saved_exec,
            } => {
                let saved = wave.read_mask(saved_exec).field(0, wave.size);
                let on = if saved.undefined == 0 {
                    saved.bits
                } else {
                    wave.exec
                };
                for index in 0..result.channels() {
                    let choices = [inactive, active].map(|source| wave.channel(source, index));
                    let chosen = |lane: usize| choices[(on >> lane & 1) as usize].lane(lane);
                    let every_lane = wave.all_lanes();
                    wave.write_lanes(
                        result,
                        index,
                        every_lane,
                        Channel::in_lanes(every_lane, chosen),
                    );
                }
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

impl Pattern {
    fn fetch(&self, wave: &Wave, lane: usize) -> Fetch {
        match *self {
            Pattern::Swizzle(pattern) => permute::swizzle(pattern, lane, wave.exec),
            Pattern::Dpp8(selectors, bounds) => {
                bounds.fetch(Some(permute::dpp8(selectors, lane)), wave.exec)
            }
            Pattern::OtherHalf => Fetch::Lane(lane ^ 32),
            Pattern::Rows {
                selectors,
                crosses_rows,
                bounds,
            } => {
                let selector = match selectors {
                    (low, Some(high)) => {
                        let [low, high] = [low, high].map(|half| wave.read_one(half, 32).word(0));
                        Value::of(low, high).field(4 * (lane as u32 % 16), 4)
                    }
                    (vector, None) => wave.read(vector, 32).lane(lane).field(0, 4),
                };
                if selector.word(0).as_known().is_none() {
                    return Fetch::Unknown;
                }
                let source = permute::permlane16(selector.bits, crosses_rows, lane);
                bounds.fetch(Some(source), wave.exec)
            }
        }
    }
}

/// The lane that an operand selects, and whether the choice is opaque.
fn chosen_lane(wave: &Wave, selector: Source) -> Option<(usize, bool)> {
    let lane = wave.read_one(selector, 32).field(0, wave.size.ilog2());
    (lane.undefined == 0).then_some((lane.bits as usize, lane.is_opaque()))
}
