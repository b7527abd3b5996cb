//! Loads, stores and atomics through a pointer.

use super::super::alu::Type;
use super::super::memory::{Atomic, Location, Ordering, Space, Update};
use super::super::permute::transposed;
use super::super::run::{Caution, Stop};
use super::super::word::{Channel, MOST_LANES, Pair, Value, Word, lanes_of};
use super::decode::Decoder;
use super::lanewise::{Outcome, lanewise};
use super::liberty::Liberty;
use super::machine::{Action, Machine, in_turn};
use super::register::{Register, space};
use crate::mir::target::Generation;

/// The most that one `memcpy` or `memset` is followed for, in bytes.
const LONGEST_FILL: u64 = 1 << 14;

/// Where a lane's access goes, given the lane and an offset in bytes.
pub type Locate<'a> = &'a dyn Fn(usize, u64) -> Location;

/// A pointer operand, with what its memory operand says.
#[derive(Clone, Copy)]
pub struct Pointer {
    register: Register,
    space: u32,
    alignment: u64,
    /// Before gfx8, global memory is reached through descriptors, which have no room for a higher address.
    highest_address: u64,
}

/// Where each active lane's access starts.
pub struct Starts([Location; MOST_LANES]);

impl Starts {
    pub fn locate(&self, lane: usize, offset: u64) -> Location {
        let mut location = self.0[lane];
        if let Location::At { address, .. } = &mut location {
            *address = address.wrapping_add(offset);
        }
        location
    }
}

impl Pointer {
    /// `None` for a space that has no meaning here.
    pub fn new(inst: &Decoder, register: Register, alignment: u64) -> Option<Pointer> {
        let space = register.space()?;
        let is_known = [
            space::FLAT,
            space::GLOBAL,
            space::LDS,
            space::CONSTANT,
            space::PRIVATE,
        ]
        .contains(&space);
        is_known.then_some(Pointer {
            register,
            space,
            alignment,
            highest_address: if inst.function.subtarget.generation < Generation::Gfx8 {
                (1 << 48) - 1
            } else {
                u64::MAX
            },
        })
    }

    /// A pointer that is poison or misaligned has undefined behaviour. So has one past the end of its
    /// object, but a load from there is only poison, since it can disturb nothing else.
    pub fn starts(
        self,
        machine: &Machine,
        bytes: impl Fn(usize) -> u32,
        writes: bool,
    ) -> Result<Starts, Stop> {
        let addresses = machine.values(self.register);
        let mut starts = [Location::Undefined; MOST_LANES];
        for lane in lanes_of(machine.lanes()) {
            let pointer = addresses[lane];
            let location = match self.space {
                space::FLAT => Location::flat(pointer, lane),
                space::LDS => Location::new(Space::Lds, pointer, lane),
                space::PRIVATE => Location::new(Space::Scratch, pointer, lane),
                _ => Location::new(Space::Global, pointer, lane),
            };
            let Location::At {
                space, is_opaque, ..
            } = location
            else {
                return Err(Stop::UndefinedBehaviour);
            };
            let offset = pointer.bits & 0xffff_ffff;
            let is_inside = match space {
                _ if is_opaque => true,
                Space::Global => pointer.bits <= self.highest_address,
                Space::Lds => machine.lds.holds(offset, bytes(lane), machine.liberty),
                Space::Scratch => machine.stack.holds(offset, bytes(lane)),
            };
            if !is_opaque && !pointer.bits.is_multiple_of(self.alignment) || writes && !is_inside {
                return Err(Stop::UndefinedBehaviour);
            }
            if is_inside {
                starts[lane] = location;
            }
        }
        Ok(Starts(starts))
    }
}

pub fn load(machine: &mut Machine, locate: Locate, bytes: u32, ordering: Ordering) -> Vec<Channel> {
    let lanes = machine.lanes();
    let mut words = Vec::new();
    for offset in (0..bytes).step_by(4) {
        let size = (bytes - offset).min(4);
        words.push(Channel::in_lanes(lanes, |lane| {
            let word = machine.memory.load(
                machine.wave,
                lane,
                locate(lane, offset.into()),
                size,
                ordering,
            );
            // The bytes above mean nothing, and known ones keep the channel in its fast form.
            Word::known(0).with_field(0, 8 * size, word)
        }));
    }
    words
}

pub fn store(
    machine: &mut Machine,
    locate: Locate,
    bytes: u32,
    words: &[Channel],
    ordering: Ordering,
) -> Result<(), Stop> {
    for lane in lanes_of(machine.lanes()) {
        for (offset, channel) in (0..bytes).step_by(4).zip(words) {
            let (location, size) = (locate(lane, offset.into()), (bytes - offset).min(4));
            machine.memory.store(
                machine.wave,
                lane,
                location,
                size,
                channel.lane(lane),
                ordering,
            )?;
        }
    }
    Ok(())
}

/// Each lane's bytes go to its own slot after a base in LDS, which is the same for all.
pub fn store_to_lds(
    machine: &mut Machine,
    base: Register,
    offset: u64,
    bytes: u32,
    words: &[Channel],
) -> Result<(), Stop> {
    let base = machine.agreed(base);
    if base.undefined != 0 {
        return Err(Stop::UndefinedBehaviour);
    }
    let stride = u64::from(bytes.max(4).next_power_of_two());
    let locate = |lane: usize, within: u64| {
        let address = base
            .bits
            .wrapping_add(offset)
            .wrapping_add(stride * lane as u64 + within);
        Location::new(
            Space::Lds,
            Value {
                bits: address,
                ..base
            },
            lane,
        )
    };
    // What fills the rest of a short load's word differs between chips.
    let words: Vec<_> = words
        .iter()
        .map(|word| word.map(|word| word.opaque_if(bytes < 4)))
        .collect();
    store(machine, &locate, bytes.max(4), &words, Ordering::Plain)
}

pub fn decode(inst: &Decoder) -> Option<Action> {
    let ordering = Ordering::named_in(inst.memory_operands());
    match inst.intrinsic().unwrap_or(inst.name) {
        "G_FENCE" | "wave.barrier" => Some(Box::new(|machine| {
            machine.wave.fence();
            Ok(())
        })),
        "G_LOAD" => plain_load(inst, ordering),
        "G_STORE" => plain_store(inst, ordering),
        "G_MEMCPY" | "G_MEMCPY_INLINE" | "G_MEMMOVE" | "G_MEMSET" | "G_MEMSET_INLINE" => {
            fill(inst, ordering)
        }
        "ds.read.tr16.b64" => transposed_load(inst, 16),
        "ds.read.tr8.b64" => transposed_load(inst, 8),
        "ds.read.tr4.b64" => transposed_load(inst, 4),
        "global.load.lds" | "global.load.async.lds" | "load.to.lds" | "load.async.to.lds" => {
            load_to_lds(inst)
        }
        name => atomic(name, inst),
    }
}

/// A memory operand states its alignment unless that is its size.
fn alignment(operand: &str, bytes: u32) -> u64 {
    let stated = operand.split_once(", align ").and_then(|(_, rest)| {
        let digits = rest.split([',', ')']).next()?;
        digits.parse::<u64>().ok()
    });
    stated.unwrap_or(1 << bytes.trailing_zeros()).max(1)
}

/// The number of bytes, if the memory operand is as wide as the register. Legalisation makes some narrower.
fn plain_size(inst: &Decoder, register: Register) -> Option<u32> {
    let (_, rest) = inst.memory_operands().split_once(" (")?;
    let in_memory = Register::of_type(0, rest.split_once(')')?.0)?;
    (in_memory.total_bits() == register.total_bits()).then_some(register.total_bits().div_ceil(8))
}

fn plain_load(inst: &Decoder, ordering: Ordering) -> Option<Action> {
    let result = inst.result()?;
    let bytes = plain_size(inst, result)?;
    let pointer = Pointer::new(
        inst,
        *inst.inputs.first()?,
        alignment(inst.memory_operands(), bytes),
    )?;
    let mut steps: Vec<Action> = vec![Box::new(move |machine| {
        let starts = pointer.starts(machine, |_| bytes, false)?;
        let mut words = load(
            machine,
            &|lane, offset| starts.locate(lane, offset),
            bytes,
            ordering,
        );
        // A load of odd bits is only defined after a store of the same, which clears those above.
        if let (Some(last), spare @ 1..) = (words.last_mut(), result.total_bits() % 8) {
            let above = (0xff_u32 << spare & 0xff) << (8 * ((bytes - 1) % 4));
            *last = last.map(|word| {
                if word.bits & above == 0 {
                    word
                } else {
                    Word::UNDEFINED
                }
            });
        }
        machine.write_packed(result, &words);
        Ok(())
    })];
    if let Some(ranges) = stated_ranges(inst) {
        let all = super::integer::Width(result.bits.min(128)).all();
        let is_inside = move |number: u128, range: &[u128]| {
            number.wrapping_sub(range[0]) & all < range[1].wrapping_sub(range[0]) & all
        };
        steps.push(lanewise(
            result,
            &[result],
            Box::new(move |[number, _, _]| {
                Outcome::poison_if(
                    !ranges.chunks_exact(2).any(|range| is_inside(number, range)),
                    number,
                )
            }),
        )?);
    }
    Some(in_turn(steps))
}

/// The bounds in a load's `!range`, in pairs.
fn stated_ranges(inst: &Decoder) -> Option<Vec<u128>> {
    let (_, rest) = inst.memory_operands().split_once("!range ")?;
    let node = rest.split([',', ')']).next()?;
    let (_, rest) = inst.surroundings.ir.split_once(&format!(" {node} = !{{"))?;
    rest.split_once('}')?
        .0
        .split(", ")
        .map(super::constant::integer)
        .collect()
}

fn plain_store(inst: &Decoder, ordering: Ordering) -> Option<Action> {
    let [data, pointer] = inst.inputs[..] else {
        return None;
    };
    let bytes = plain_size(inst, data)?;
    let pointer = Pointer::new(inst, pointer, alignment(inst.memory_operands(), bytes))?;
    Some(Box::new(move |machine| {
        let starts = pointer.starts(machine, |_| bytes, true)?;
        let mut words = machine.packed(data);
        if let (Some(last), 1..) = (words.last_mut(), data.total_bits() % 8) {
            *last = last.map(|word| word.field(0, data.total_bits() % 32));
        }
        store(
            machine,
            &|lane, offset| starts.locate(lane, offset),
            bytes,
            &words,
            ordering,
        )
    }))
}

/// `memcpy`, `memmove` and `memset`, a byte at a time.
fn fill(inst: &Decoder, ordering: Ordering) -> Option<Action> {
    let [to, from, length] = inst.inputs[..] else {
        return None;
    };
    let mut operands = inst.memory_operands().split("), (");
    let to = Pointer::new(inst, to, alignment(operands.next()?, 1))?;
    let source = match operands.next() {
        _ if inst.name.starts_with("G_MEMSET") => None,
        operand => Some(Pointer::new(inst, from, alignment(operand?, 1))?),
    };
    let may_overlap = inst.name == "G_MEMMOVE";
    Some(Box::new(move |machine| {
        let lanes = machine.lanes();
        let lengths = machine.values(length);
        let mut longest = 0;
        for lane in lanes_of(lanes) {
            longest = longest.max(machine.wave.follow(lengths[lane])?);
        }
        if longest > LONGEST_FILL {
            return Err(Stop::StepLimit);
        }
        machine.wave.clock += longest as usize;
        let size = |lane: usize| lengths[lane].bits as u32;
        let targets = to.starts(machine, size, true)?;
        let sources = source
            .map(|source| source.starts(machine, size, false))
            .transpose()?;
        let mut all = Vec::new();
        for lane in lanes_of(lanes) {
            let offsets = 0..lengths[lane].bits;
            let Some(sources) = &sources else {
                all.push(vec![machine.read(from)[0].lane(lane); size(lane) as usize]);
                continue;
            };
            if !may_overlap && overlap(targets.0[lane], sources.0[lane], offsets.end) {
                return Err(Stop::UndefinedBehaviour);
            }
            let byte = |offset| {
                machine.memory.load(
                    machine.wave,
                    lane,
                    sources.locate(lane, offset),
                    1,
                    ordering,
                )
            };
            all.push(offsets.map(byte).collect());
        }
        for (lane, bytes) in lanes_of(lanes).zip(all) {
            for (offset, byte) in (0..).zip(bytes) {
                machine.memory.store(
                    machine.wave,
                    lane,
                    targets.locate(lane, offset),
                    1,
                    byte,
                    ordering,
                )?;
            }
        }
        Ok(())
    }))
}

fn overlap(one: Location, other: Location, bytes: u64) -> bool {
    match (one, other) {
        (
            Location::At { space, address, .. },
            Location::At {
                space: others,
                address: start,
                ..
            },
        ) => space == others && (1..bytes).contains(&address.abs_diff(start)),
        _ => false,
    }
}

fn transposed_load(inst: &Decoder, element_bits: u32) -> Option<Action> {
    let result = inst.result()?;
    let pointer = Pointer::new(inst, *inst.inputs.first()?, 1)?;
    Some(Box::new(move |machine| {
        let starts = pointer.starts(machine, |_| 8, false)?;
        let words = load(
            machine,
            &|lane, offset| starts.locate(lane, offset),
            8,
            Ordering::Plain,
        );
        machine.write_packed(result, &transposed(machine.lanes(), element_bits, &words));
        Ok(())
    }))
}

/// The constant offset counts on both sides.
fn load_to_lds(inst: &Decoder) -> Option<Action> {
    let [source, base] = inst.inputs[..] else {
        return None;
    };
    let source = Pointer::new(inst, source, 1)?;
    let bytes = u32::try_from(inst.immediate(0)?)
        .ok()
        .filter(|&bytes| bytes <= 16)?;
    let offset = inst.immediate(1)? as u64;
    Some(Box::new(move |machine| {
        let starts = source.starts(machine, |_| bytes, false)?;
        let locate = |lane, within: u64| starts.locate(lane, offset.wrapping_add(within));
        let words = load(machine, &locate, bytes, Ordering::Plain);
        store_to_lds(machine, base, offset, bytes, &words)
    }))
}

/// `operation` is the IR's name for it, in either case.
pub fn atomic_named(operation: &str, inst: &Decoder, data: Register) -> Option<Atomic> {
    let bits = data.total_bits();
    let (name, ty) = match operation.to_ascii_uppercase().as_str() {
        "ADD" => ("ADD", Type::Unsigned(bits)),
        "SUB" => ("SUB", Type::Unsigned(bits)),
        "AND" => ("AND", Type::Unsigned(bits)),
        "OR" => ("OR", Type::Unsigned(bits)),
        "XOR" => ("XOR", Type::Unsigned(bits)),
        "UMIN" => ("MIN", Type::Unsigned(bits)),
        "UMAX" => ("MAX", Type::Unsigned(bits)),
        "MIN" | "SMIN" => ("MIN", Type::Signed(bits)),
        "MAX" | "SMAX" => ("MAX", Type::Signed(bits)),
        "XCHG" | "SWAP" => ("SWAP", Type::Unsigned(bits)),
        "CMPXCHG" | "CMPXCHG_WITH_SUCCESS" => ("CMPSWAP", Type::Unsigned(bits)),
        "UINC_WRAP" | "INC" => ("INC", Type::Unsigned(bits)),
        "UDEC_WRAP" | "DEC" => ("DEC", Type::Unsigned(bits)),
        "FADD" => ("ADD", inst.format(data)?),
        "FMIN" => ("MIN", inst.format(data)?),
        "FMAX" => ("MAX", inst.format(data)?),
        _ => return None,
    };
    if !matches!(bits, 32 | 64) {
        return None;
    }
    Some(Atomic {
        update: Update::named(name, ty)?,
        bits,
        returns: inst.is_result_used(),
    })
}

/// Gives the old values.
pub fn update(
    machine: &mut Machine,
    atomic: &Atomic,
    locate: Locate,
    data: Register,
    expected: Register,
) -> Result<Pair, Stop> {
    let [data, expected] = [data, expected].map(|register| {
        let mut words = machine.packed(register).into_iter();
        Pair([0, 1].map(|_| words.next().unwrap_or(Channel::Same(Word::known(0)))))
    });
    if machine.liberty != Liberty::Plain && matches!(atomic.update, Update::FloatAdd(_)) {
        // A compiler may add up the lanes' terms first, so only exact sums are sure.
        machine.wave.caution(Caution::AtomicOrder);
    }
    machine
        .memory
        .update(machine.wave, atomic, locate, &data, &expected)
}

fn atomic(name: &str, inst: &Decoder) -> Option<Action> {
    let operation = name
        .strip_prefix("G_ATOMICRMW_")
        .or(name.strip_prefix("G_ATOMIC_"))?;
    let (old, data, expected) = (
        *inst.results.first()?,
        *inst.inputs.last()?,
        *inst.inputs.get(1)?,
    );
    let atomic = atomic_named(operation, inst, data)?;
    let bytes = atomic.bits / 8;
    let pointer = Pointer::new(inst, inst.inputs[0], bytes.into())?;
    let mut steps: Vec<Action> = vec![Box::new(move |machine| {
        let starts = pointer.starts(machine, |_| bytes, true)?;
        let olds = update(
            machine,
            &atomic,
            &|lane, offset| starts.locate(lane, offset),
            data,
            expected,
        )?;
        machine.write_packed(old, &olds.0);
        Ok(())
    })];
    if let Some(&success) = inst.results.get(1) {
        steps.push(lanewise(
            success,
            &[old, expected],
            Box::new(|[a, b, _]| Outcome::Exact((a == b).into())),
        )?);
    }
    Some(in_turn(steps))
}
