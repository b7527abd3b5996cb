//! Operations that only move bits: constants, copies, and the making and taking apart of vectors.

use super::super::word::{Channel, Word, low_bits};
use super::constant;
use super::decode::Decoder;
use super::lanewise::lanewise;
use super::machine::{Action, Machine, in_turn};
use super::register::{Register, widths};
use super::{float, integer};
use crate::mir::Reg;

pub fn decode(inst: &Decoder) -> Option<Action> {
    if inst.name == "COPY" {
        return copy(inst);
    }
    let result = *inst.results.first()?;
    let inputs = inst.inputs.clone();
    match inst.name {
        "G_CONSTANT" => Some(constant(result, constant::integer(inst.text(0)?)?)),
        "G_FCONSTANT" => Some(constant(result, constant::float(inst.text(0)?)?.into())),
        "G_IMPLICIT_DEF" | "IMPLICIT_DEF" => Some(shuffle(result, vec![None; result.count])),
        "G_BITCAST"
        | "G_MERGE_VALUES"
        | "G_UNMERGE_VALUES"
        | "G_BUILD_VECTOR"
        | "G_CONCAT_VECTORS"
        | "G_CONSTANT_FOLD_BARRIER" => regroup(inputs, inst.results.clone()),
        "G_TRUNC" if inst.has_flag("nuw") || inst.has_flag("nsw") => None,
        "G_TRUNC" | "G_ANYEXT" => Some(resize(result, *inputs.first()?)),
        "G_BUILD_VECTOR_TRUNC" => {
            let parts = inputs.iter().enumerate();
            Some(in_turn(
                parts
                    .map(|(index, &input)| resize(result.element(index), input))
                    .collect(),
            ))
        }
        "G_FREEZE" => Some(freeze(result, *inputs.first()?)),
        "G_SELECT" => select(inst, result),
        "G_SHUFFLE_VECTOR" => {
            let all: Vec<_> = inputs.into_iter().flat_map(elements).collect();
            let mask = inst.call_like("shufflemask")?.split(',');
            let chosen = mask.map(|index| all.get(index.trim().parse::<usize>().ok()?).copied());
            Some(shuffle(result, chosen.collect()))
        }
        "G_EXTRACT_SUBVECTOR" => {
            let first = usize::try_from(inst.immediate(0)?).ok()?;
            Some(shuffle(
                result,
                elements(*inputs.first()?).skip(first).map(Some).collect(),
            ))
        }
        "G_EXTRACT_VECTOR_ELT" => Some(extract(result, inputs.try_into().ok()?)),
        "G_INSERT_VECTOR_ELT" => Some(insert(result, inputs.try_into().ok()?)),
        _ => reduction(inst, result),
    }
}

fn elements(vector: Register) -> impl Iterator<Item = Register> {
    (0..vector.count).map(move |index| vector.element(index))
}

/// Bits above the 128th repeat the sign.
pub fn constant(result: Register, bits: u128) -> Action {
    let word = |(index, width): (u32, u32)| {
        let word = (bits.cast_signed() >> (32 * index).min(127)) as u64 & low_bits(width);
        Channel::Same(Word::known(word as u32))
    };
    let channels: Vec<_> = (0..).zip(widths(result.bits)).map(word).collect();
    Box::new(move |machine| {
        machine.write(result, channels.iter().cycle().cloned());
        Ok(())
    })
}

/// Cuts the same bits up anew. Each list has the width of each channel. Bits past the input's end are undefined.
pub fn recut(channels: &[Channel], from: &[u32], to: &[u32], lanes: u64) -> Vec<Channel> {
    let mut results = Vec::with_capacity(to.len());
    let mut next = 0;
    let mut used = 0;
    let mut fields = Vec::new();
    for &width in to {
        // Each field is a channel, its first bit, and how many it gives.
        fields.clear();
        let mut filled = 0;
        while filled < width && next < from.len().min(channels.len()) {
            let taken = (width - filled).min(from[next] - used);
            fields.push((&channels[next], used, taken));
            filled += taken;
            used += taken;
            if used == from[next] {
                (next, used) = (next + 1, 0);
            }
        }
        results.push(joined(&fields, width, lanes));
    }
    results
}

fn joined(fields: &[(&Channel, u32, u32)], width: u32, lanes: u64) -> Channel {
    if let [(channel, 0, taken)] = fields
        && *taken == width
    {
        return (*channel).clone();
    }
    let word = |lane: usize| {
        let mut word = Word::known(0);
        let mut filled = 0;
        for &(channel, start, taken) in fields {
            let part = channel.lane(lane);
            let mask = u32::MAX >> (32 - taken);
            word.bits |= (part.bits >> start & mask) << filled;
            word.undefined |= (part.undefined >> start & mask) << filled;
            word.opaque |= (part.opaque >> start & mask) << filled;
            filled += taken;
        }
        word.undefined |= (low_bits(width) & !low_bits(filled)) as u32;
        word
    };
    if fields.iter().all(|(channel, ..)| channel.is_same()) {
        Channel::Same(word(0))
    } else {
        Channel::in_lanes(lanes, word)
    }
}

fn regroup(inputs: Vec<Register>, results: Vec<Register>) -> Option<Action> {
    let [from, to] = [&inputs, &results].map(|side| {
        side.iter()
            .flat_map(|register| register.widths())
            .collect::<Vec<_>>()
    });
    if from.iter().sum::<u32>() != to.iter().sum::<u32>() {
        return None;
    }
    Some(Box::new(move |machine| {
        let channels: Vec<_> = inputs
            .iter()
            .flat_map(|&input| machine.read(input))
            .cloned()
            .collect();
        let mut channels = recut(&channels, &from, &to, machine.lanes()).into_iter();
        for &result in &results {
            machine.write(result, channels.by_ref());
        }
        Ok(())
    }))
}

/// Arguments and results pass through physical registers, which the whole wave shares.
fn copy(inst: &Decoder) -> Option<Action> {
    let place = |index| {
        let name = inst.inst.reg(index)?.reg.as_physical()?.name();
        inst.layout.named(name)
    };
    match [0, 1].map(|index| inst.inst.reg(index).map(|operand| operand.reg)) {
        [Some(Reg::Virtual(_)), Some(Reg::Virtual(_))] => {
            regroup(inst.inputs.clone(), inst.results.clone())
        }
        [Some(Reg::Virtual(_)), _] => {
            let (result, place) = (inst.result()?, place(1)?);
            Some(Box::new(move |machine| {
                let words = machine.physical(place);
                machine.write_packed(result, &words);
                Ok(())
            }))
        }
        _ => {
            let (place, input) = (place(0)?, *inst.inputs.first()?);
            Some(Box::new(move |machine| {
                let lanes = machine.lanes();
                let words = recut(
                    machine.read(input),
                    &input.widths(),
                    &widths(place.bits),
                    lanes,
                );
                for (index, word) in words.into_iter().enumerate() {
                    machine.wave.write_lanes(place, index, lanes, word);
                }
                Ok(())
            }))
        }
    }
}

fn resize(result: Register, input: Register) -> Action {
    let (from, to) = (widths(input.bits), widths(result.bits));
    Box::new(move |machine| {
        for index in 0..result.count {
            let channels = recut(
                machine.read(input.element(index)),
                &from,
                &to,
                machine.lanes(),
            );
            machine.write(result.element(index), channels);
        }
        Ok(())
    })
}

/// A compiler may give poison any value.
fn freeze(result: Register, input: Register) -> Action {
    let widths = input.widths();
    Box::new(move |machine| {
        let frozen = |(channel, &width): (&Channel, &u32)| {
            channel.map(|word| {
                let is_poison = u64::from(word.undefined) & low_bits(width) != 0;
                Word::known(word.bits).opaque_if(word.is_opaque() || is_poison)
            })
        };
        let channels: Vec<_> = machine
            .read(input)
            .iter()
            .zip(&widths)
            .map(frozen)
            .collect();
        machine.write(result, channels);
        Ok(())
    })
}

/// `None` gives poison.
fn shuffle(result: Register, chosen: Vec<Option<Register>>) -> Action {
    Box::new(move |machine| {
        for (element, &source) in elements(result).zip(&chosen) {
            machine.copy(element, source);
        }
        Ok(())
    })
}

/// Gives each lane the element that its own value of `selector` picks.
fn pick(
    machine: &mut Machine,
    result: Register,
    selector: Register,
    choice: impl Fn(u64) -> Option<Register>,
) {
    if let Some(number) = machine.uniform_number(selector) {
        return machine.copy(result, choice(number));
    }
    let selectors = machine.values(selector);
    for (index, place) in result.channels().enumerate() {
        let channel = Channel::in_lanes(machine.lanes(), |lane| {
            let selector = selectors[lane];
            let source = choice(selector.bits).and_then(|source| machine.read(source).get(index));
            match source {
                Some(source) if selector.undefined == 0 => {
                    source.lane(lane).opaque_if(selector.is_opaque())
                }
                _ => Word::UNDEFINED,
            }
        });
        machine.set(place, channel);
    }
}

fn select(inst: &Decoder, result: Register) -> Option<Action> {
    let [condition, yes, no] = inst.inputs[..] else {
        return None;
    };
    let choose: Action = Box::new(move |machine| {
        for index in 0..result.count {
            let choice = |bit: u64| Some(if bit & 1 != 0 { yes } else { no }.element(index));
            pick(
                machine,
                result.element(index),
                condition.element(index),
                choice,
            );
        }
        Ok(())
    });
    // Its flags speak of the float that it chose.
    let has_flags = ["nnan", "ninf", "nsz"]
        .iter()
        .any(|flag| inst.has_flag(flag));
    match float::Rules::of(inst, result) {
        Some(rules) if has_flags => Some(in_turn(vec![
            choose,
            lanewise(result, &[result], rules.on_sign(|a, _| a))?,
        ])),
        _ => Some(choose),
    }
}

fn extract(result: Register, [vector, index]: [Register; 2]) -> Action {
    Box::new(move |machine| {
        let choice =
            |index: u64| (index < vector.count as u64).then(|| vector.element(index as usize));
        pick(machine, result, index, choice);
        Ok(())
    })
}

fn insert(result: Register, [vector, new, index]: [Register; 3]) -> Action {
    Box::new(move |machine| {
        for (own, element) in elements(result).enumerate() {
            let choice = |index: u64| {
                let source = if index == own as u64 {
                    new
                } else {
                    vector.element(own)
                };
                (index < result.count as u64).then_some(source)
            };
            pick(machine, element, index, choice);
        }
        Ok(())
    })
}

/// The result gathers the elements one by one. Only a sequential one has a start of its own.
fn reduction(inst: &Decoder, result: Register) -> Option<Action> {
    let name = inst.name.strip_prefix("G_VECREDUCE_")?;
    let name = match name.trim_start_matches("SEQ_") {
        "FMIN" => "FMINNUM",
        "FMAX" => "FMAXNUM",
        name => name,
    };
    let mut all = inst.inputs.iter().copied().flat_map(elements);
    let mut steps = vec![shuffle(result, vec![all.next()])];
    for element in all {
        let width = integer::Width(element.bits.min(128));
        let meaning = float::meaning(name, inst).or_else(|| integer::meaning(name, inst, width))?;
        steps.push(lanewise(result, &[result, element], meaning)?);
    }
    Some(in_turn(steps))
}
