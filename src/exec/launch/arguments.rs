//! Puts arguments where the function looks for them.

use super::super::memory::Memory;
use super::super::registers::{Layout, Place, SGPRS, VGPRS};
use super::super::wave::Wave;
use super::super::word::{Channel, Value, Word, mix};
use super::convention::{self, Piece, Slot};
use super::signature::{Parameter, Scalar, Signature};
use super::{Argument, KERNEL_ARGUMENTS, Launch, Seed};

pub struct Parameters {
    /// Up to the first whose place is not known.
    placed: Vec<(Parameter, Home)>,
    count: usize,
    /// The SGPRs that start with the first words of a kernel's arguments.
    preloaded: std::ops::Range<usize>,
    has_unplaced_inreg: bool,
    is_declared: bool,
}

enum Home {
    /// This far into a kernel's argument segment.
    Segment(u64),
    Registers(Vec<Piece>),
}

impl Parameters {
    pub fn of(layout: &Layout, fixed: &[(Place, Value)]) -> Parameters {
        let function = layout.function;
        let Some(list) = &function.parameters else {
            return Parameters::of_live_ins(layout);
        };
        let signature = Signature::read(list);
        let mut preloaded = 0..0;
        let homes: Vec<_> = if convention::is_kernel(function) {
            if signature
                .parameters
                .first()
                .is_some_and(|first| first.is_inreg)
            {
                preloaded = free_user_sgprs(fixed);
            }
            let system = function.subtarget.triple.split('-').nth(2);
            let start = if matches!(system, Some("amdhsa" | "amdpal" | "mesa3d")) {
                0
            } else {
                36
            };
            let mut end: u64 = 0;
            let place = |parameter: &Parameter| {
                let offset = end.next_multiple_of(parameter.alignment().into());
                end = offset + u64::from(parameter.bytes().next_multiple_of(parameter.alignment()));
                Home::Segment(start + offset)
            };
            signature.parameters.iter().map(place).collect()
        } else {
            let pieces = convention::place_in_registers(function, &signature);
            pieces.into_iter().map(Home::Registers).collect()
        };
        let is_shader =
            function.convention.starts_with("amdgpu_") && function.convention != "amdgpu_gfx";
        Parameters {
            placed: signature.parameters.iter().copied().zip(homes).collect(),
            count: signature.count,
            preloaded,
            has_unplaced_inreg: signature.has_later_inreg && !is_shader,
            is_declared: true,
        }
    }

    /// With no IR to go by, the arguments are the entry block's live-ins.
    fn of_live_ins(layout: &Layout) -> Parameters {
        let function = layout.function;
        let live_ins = function
            .layout
            .iter()
            .take(1)
            .flat_map(|&entry| &function[entry].live_ins);
        let mut placed = Vec::new();
        for place in live_ins.filter_map(|(reg, _)| layout.named(reg.name())) {
            if place.first < SGPRS {
                continue;
            }
            let slot = |index| match place.is_sgpr {
                true => Slot::Sgpr(place.first + index - SGPRS),
                false => Slot::Vgpr(place.first + index - VGPRS),
            };
            let pieces = (0..place.channels()).map(|index| (slot(index), 4 * index..4 * index + 4));
            let is_pair = place.channels() == 2;
            let parameter = if is_pair {
                Parameter::new(Scalar::Pointer, 1, place.is_sgpr)
            } else {
                Parameter::new(Scalar::Integer(32), place.channels() as u32, place.is_sgpr)
            };
            placed.push((parameter, Home::Registers(pieces.collect())));
        }
        Parameters {
            count: placed.len(),
            placed,
            preloaded: 0..0,
            has_unplaced_inreg: false,
            is_declared: false,
        }
    }

    pub fn may_hide_inreg(&self) -> bool {
        self.has_unplaced_inreg
    }

    pub fn end_of_kernel_arguments(&self) -> Option<u64> {
        match self
            .placed
            .last()
            .filter(|_| self.placed.len() == self.count)?
        {
            (last, Home::Segment(offset)) => {
                Some((offset + u64::from(last.bytes())).next_multiple_of(8))
            }
            (_, Home::Registers(_)) => None,
        }
    }

    pub fn pass(
        &self,
        launch: &Launch,
        wave: &mut Wave,
        memory: &mut Memory,
    ) -> Result<(), String> {
        self.check_count(launch.arguments.len())?;
        for (index, (parameter, home)) in self.placed.iter().enumerate() {
            let argument = launch.arguments.get(index).unwrap_or(&Argument::Seeded);
            if !self.is_declared && *argument == Argument::Seeded {
                continue;
            }
            let differs_by_lane = matches!(home, Home::Registers(_)) && !parameter.is_inreg;
            let values = values(
                index,
                *parameter,
                argument,
                differs_by_lane,
                wave.size,
                memory,
            )
            .map_err(|problem| format!("argument {index} {problem}"))?;
            match home {
                Home::Segment(offset) => memory.give(KERNEL_ARGUMENTS + offset, &values[0]),
                Home::Registers(pieces) => {
                    for piece in pieces {
                        set_register(wave, piece, &values, parameter.is_sign_extended);
                    }
                }
            }
        }
        for (address, sgpr) in (KERNEL_ARGUMENTS..).step_by(4).zip(self.preloaded.clone()) {
            wave.channels[sgpr] = Channel::Same(memory.global_word(address));
        }
        Ok(())
    }

    fn check_count(&self, given: usize) -> Result<(), String> {
        let noun = if self.is_declared {
            "parameters"
        } else {
            "live-in registers"
        };
        if given > self.count {
            Err(format!(
                "there are more arguments ({given}) than the function has {noun} ({})",
                self.count
            ))
        } else if given > self.placed.len() {
            let index = self.placed.len();
            Err(format!(
                "mirstep does not know where argument {index} is passed, so it and the rest must come from the seed"
            ))
        } else {
            Ok(())
        }
    }
}

/// Those after the pointers that the hardware provides, and before the work-group's ids.
fn free_user_sgprs(fixed: &[(Place, Value)]) -> std::ops::Range<usize> {
    const USER_SGPRS: usize = 16;
    let sgprs = fixed
        .iter()
        .map(|(place, _)| place)
        .filter(|place| place.first >= SGPRS);
    let pointers = sgprs.clone().filter(|place| place.bits > 32);
    let first = pointers
        .map(|place| place.first + place.channels())
        .max()
        .unwrap_or(SGPRS);
    let ids = sgprs
        .map(|place| place.first)
        .filter(|&start| start >= first);
    first..ids.min().unwrap_or(SGPRS + USER_SGPRS)
}

/// The argument's bytes: once, or once for each lane.
fn values(
    index: usize,
    parameter: Parameter,
    argument: &Argument,
    differs_by_lane: bool,
    wave_size: u32,
    memory: &mut Memory,
) -> Result<Vec<Vec<u8>>, String> {
    let seed = memory.seed;
    let Parameter { element, count, .. } = parameter;
    let repeated =
        |bits: i128| bits.to_le_bytes()[..element.bytes() as usize].repeat(count as usize);
    let lanes = 0..i128::from(wave_size);
    let is_pointer = element == Scalar::Pointer && count == 1;
    let varies = differs_by_lane && !seed.lanes_agree();
    Ok(match (argument, element) {
        (Argument::Bytes(bytes), _) if is_pointer => {
            vec![repeated(
                memory.add_buffer(index, Some(bytes.clone())).into(),
            )]
        }
        (Argument::Bytes(bytes), _) if bytes.len() == parameter.bytes() as usize => {
            vec![bytes.to_vec()]
        }
        (Argument::Bytes(bytes), _) => {
            let wanted = parameter.bytes();
            let given = bytes.len();
            return Err(format!(
                "is not a pointer, and takes {wanted} bytes where the file has {given}"
            ));
        }
        (&Argument::Float(number), Scalar::Float(bits)) => vec![repeated(float_bits(number, bits))],
        (Argument::Float(_), _) => return Err("is not a float".to_owned()),
        (&Argument::Integer(number), _) => match bits_of(number, element) {
            Ok(bits) => vec![repeated(bits)],
            // A number that is too wide for an element gives the whole vector.
            Err(_) if count > 1 && parameter.bytes() <= 16 => {
                let bits = bits_of(number, Scalar::Integer(8 * parameter.bytes()))?;
                vec![bits.to_le_bytes()[..parameter.bytes() as usize].to_vec()]
            }
            Err(problem) => return Err(problem),
        },
        (Argument::PerLane(_), _) if !differs_by_lane => {
            return Err("has one value for the whole wave, and cannot differ by lane".to_owned());
        }
        (Argument::PerLane(numbers), _) => {
            let numbers = numbers.iter().cycle().take(wave_size as usize);
            let bytes = numbers.map(|&number| bits_of(number, element).map(repeated));
            bytes.collect::<Result<_, _>>()?
        }
        (&Argument::Filled(filling), _) if is_pointer => {
            vec![repeated(memory.add_filled_buffer(index, filling).into())]
        }
        (Argument::Filled(_), _) => return Err("is not a pointer".to_owned()),
        (Argument::Seeded, _) if is_pointer => {
            const BYTES_FOR_EACH_LANE: i128 = 256;
            let start = i128::from(memory.add_buffer(index, None));
            let lanes = lanes.take(if varies { usize::MAX } else { 1 });
            lanes
                .map(|lane| repeated(start + BYTES_FOR_EACH_LANE * lane))
                .collect()
        }
        (Argument::Seeded, _) => {
            let lanes = lanes.take(if varies { usize::MAX } else { 1 });
            lanes
                .map(|lane| seeded(parameter, seed, mix(index as u64, lane as u64)))
                .collect()
        }
    })
}

fn seeded(parameter: Parameter, seed: Seed, key: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    for key in (0..parameter.count).map(|element| mix(key, element.into())) {
        let bits = match parameter.element {
            Scalar::Float(bits) if parameter.forbids_some_floats => {
                float_bits(seed.float(key).into(), bits)
            }
            Scalar::Float(bits) => float_bits(seed.any_float(key), bits),
            Scalar::Integer(bits) if parameter.range.is_some() => {
                within_range(parameter, bits, seed.wide_integer(key))
            }
            Scalar::Integer(_) if parameter.is_address => seed.wide_integer(key) % 2048 * 16,
            Scalar::Integer(1) => i128::from(seed.integer(key) & 1),
            _ => seed.wide_integer(key),
        };
        bytes.extend(&bits.to_le_bytes()[..parameter.element.bytes() as usize]);
    }
    bytes
}

/// A range may wrap around.
fn within_range(parameter: Parameter, bits: u32, number: i128) -> i128 {
    let (start, end) = parameter.range.unwrap_or_default();
    let length = end.wrapping_sub(start).cast_unsigned() << (128 - bits) >> (128 - bits);
    start.wrapping_add_unsigned(number.cast_unsigned() % length.max(1))
}

fn bits_of(number: i128, element: Scalar) -> Result<i128, String> {
    let bits = match element {
        Scalar::Float(bits) => return Ok(float_bits(number as f64, bits)),
        Scalar::Integer(bits) => bits,
        Scalar::Pointer => 64,
    };
    let fits = bits >= 127 || (-1 << (bits - 1)..1 << bits).contains(&number);
    match fits {
        true => Ok(number),
        false => Err(format!("has {bits} bits, which cannot hold {number}")),
    }
}

fn float_bits(number: f64, bits: u32) -> i128 {
    match bits {
        16 => half::f16::from_f64(number).to_bits().into(),
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    }
}

fn set_register(wave: &mut Wave, (slot, range): &Piece, values: &[Vec<u8>], is_signed: bool) {
    let word = |lane: usize| {
        let bytes = values[lane][range.clone()].iter().rev();
        let is_negative = is_signed && values[lane][range.end - 1] >= 0x80;
        let above = if is_negative { u32::MAX } else { 0 };
        Word::known(bytes.fold(above, |word, &byte| word << 8 | u32::from(byte)))
    };
    let channel = match values.len() {
        1 => Channel::Same(word(0)),
        _ => Channel::in_lanes(wave.all_lanes(), word),
    };
    match *slot {
        Slot::Sgpr(number) => wave.channels[SGPRS + number] = channel,
        Slot::Vgpr(number) => wave.channels[VGPRS + number] = channel,
    }
}
