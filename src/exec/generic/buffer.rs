//! Loads, stores and atomics through a buffer's descriptor, or through a fat pointer, which is a
//! 32-bit offset below a descriptor.

use super::super::memory::{Descriptor, Location, Ordering};
use super::super::run::Stop;
use super::super::word::{Channel, MOST_LANES, Pair, Value, Word, lanes_of};
use super::access::{atomic_named, load, store, store_to_lds, update};
use super::decode::Decoder;
use super::lanewise::{Outcome, lanewise};
use super::machine::{Action, Machine};
use super::register::{Register, space};
use crate::mir::target::Generation;
use crate::mir::target::amdgpu::feature;

/// In the cache policy: the access is swizzled, before gfx12 and from it on.
const SWIZZLES: [i64; 2] = [1 << 3, 1 << 6];

/// The operands that say where an access goes.
#[derive(Clone, Copy)]
struct Address {
    descriptor: Register,
    index: Option<Register>,
    offset: Register,
    scalar_offset: Option<Register>,
    constant: u64,
    generation: Generation,
}

impl Address {
    fn of_fat_pointer(pointer: Register, constant: u64, inst: &Decoder) -> Address {
        Address {
            descriptor: Register::of_bits(pointer.first + 1, 128),
            index: None,
            offset: Register::of_bits(pointer.first, 32),
            scalar_offset: None,
            constant,
            generation: inst.function.subtarget.generation,
        }
    }

    fn load(self, result: Register, ordering: Ordering) -> Action {
        let bytes = result.total_bits().div_ceil(8);
        Box::new(move |machine| {
            let words = load(machine, &self.locator(machine, bytes)?, bytes, ordering);
            machine.write_packed(result, &words);
            Ok(())
        })
    }

    fn store(self, data: Register, ordering: Ordering) -> Action {
        let bytes = data.total_bits().div_ceil(8);
        Box::new(move |machine| {
            store(
                machine,
                &self.locator(machine, bytes)?,
                bytes,
                &machine.packed(data),
                ordering,
            )
        })
    }

    fn load_to_lds(self, base: Register, inst: &Decoder) -> Option<Action> {
        let bytes = u32::try_from(inst.immediate(0)?)
            .ok()
            .filter(|&bytes| bytes <= 16)?;
        Some(Box::new(move |machine| {
            let words = load(
                machine,
                &self.locator(machine, bytes)?,
                bytes,
                Ordering::Plain,
            );
            store_to_lds(machine, base, self.constant, bytes, &words)
        }))
    }

    /// Gives a function of the lane and of an offset into the access.
    fn locator(
        self,
        machine: &Machine,
        bytes: u32,
    ) -> Result<impl Fn(usize, u64) -> Location + use<>, Stop> {
        let words = machine.packed(self.descriptor);
        let indices = self.index.map(|index| machine.values(index));
        let offsets = machine.values(self.offset);
        let scalar_offsets = self
            .scalar_offset
            .map_or([Value::known(0); MOST_LANES], |offset| {
                machine.values(offset)
            });
        let mut halves = [[Value::UNDEFINED; 2]; MOST_LANES];
        for lane in lanes_of(machine.lanes()) {
            halves[lane] =
                [0, 2].map(|first| Value::of(words[first].lane(lane), words[first + 1].lane(lane)));
            if (halves[lane][0].undefined
                | offsets[lane].undefined
                | scalar_offsets[lane].undefined)
                != 0
            {
                return Err(Stop::UndefinedBehaviour);
            }
        }
        Ok(move |lane: usize, within: u64| {
            let [low, high] = halves[lane];
            let offset = Value {
                bits: offsets[lane]
                    .bits
                    .wrapping_add(self.constant)
                    .wrapping_add(within)
                    & 0xffff_ffff,
                ..offsets[lane]
            };
            let descriptor = Descriptor {
                low,
                high,
                generation: self.generation,
            };
            let index = indices.as_ref().map(|indices| indices[lane]);
            descriptor.locate(
                index,
                offset,
                scalar_offsets[lane],
                (bytes - within as u32).min(4),
            )
        })
    }
}

pub fn decode(inst: &Decoder) -> Option<Action> {
    // gfx1250 lays out its descriptors in another way.
    if inst.function.subtarget.has(feature::GFX1250_INSTS) {
        return None;
    } else if inst.intrinsic() == Some("make.buffer.rsrc") {
        return make_descriptor(inst);
    }
    through_fat_pointer(inst).or_else(|| through_descriptor(inst))
}

fn is_fat(register: Register) -> bool {
    register.count == 1 && register.space() == Some(space::FAT_BUFFER)
}

fn through_fat_pointer(inst: &Decoder) -> Option<Action> {
    let ordering = Ordering::named_in(inst.memory_operands());
    let address = |pointer, constant| Address::of_fat_pointer(pointer, constant, inst);
    match (inst.intrinsic().unwrap_or(inst.name), &inst.inputs[..]) {
        ("G_LOAD", &[pointer]) if is_fat(pointer) => {
            Some(address(pointer, 0).load(inst.result()?, ordering))
        }
        ("G_STORE", &[data, pointer]) if is_fat(pointer) && data.bits % 8 == 0 => {
            Some(address(pointer, 0).store(data, ordering))
        }
        ("load.to.lds" | "load.async.to.lds", &[pointer, base]) if is_fat(pointer) => {
            address(pointer, inst.immediate(1)? as u64).load_to_lds(base, inst)
        }
        ("G_PTR_ADD", &[pointer, offset]) if is_fat(pointer) && offset.bits == 32 => {
            let result = inst.result()?;
            let [new, old] = [result, pointer].map(|fat| address(fat, 0));
            let moved = lanewise(
                new.offset,
                &[old.offset, offset],
                Box::new(|[a, b, _]| Outcome::Exact(a + b)),
            )?;
            Some(Box::new(move |machine| {
                machine.copy(new.descriptor, Some(old.descriptor));
                moved(machine)
            }))
        }
        _ => None,
    }
}

fn through_descriptor(inst: &Decoder) -> Option<Action> {
    let name = inst.intrinsic()?;
    let subtarget = &inst.function.subtarget;
    let (kind, operation) = name.split_once(".buffer.")?;
    let has_index = match kind.trim_end_matches(".ptr") {
        "raw" => false,
        "struct" => true,
        _ => return None,
    };
    let is_into_lds = matches!(operation, "load.lds" | "load.async.lds");
    let policy = inst.immediate(if is_into_lds { 2 } else { 0 })?;
    if policy & SWIZZLES[usize::from(subtarget.generation >= Generation::Gfx12)] != 0 {
        return None;
    }
    let inputs = &inst.inputs;
    let mut backwards = inputs.iter().rev().copied();
    let address = Address {
        scalar_offset: Some(backwards.next()?),
        offset: backwards.next()?,
        index: if has_index {
            Some(backwards.next()?)
        } else {
            None
        },
        descriptor: if is_into_lds {
            inputs[0]
        } else {
            backwards.next()?
        },
        constant: if is_into_lds {
            inst.immediate(1)? as u64
        } else {
            0
        },
        generation: subtarget.generation,
    };
    if address.descriptor.total_bits() != 128 {
        return None;
    }
    let ordering = Ordering::named_in(inst.memory_operands());
    let (first, second) = (inputs[0], inputs[1]);
    match operation {
        "load" => Some(address.load(inst.result()?, ordering)),
        "store" => Some(address.store(first, ordering)),
        _ if is_into_lds => address.load_to_lds(second, inst),
        _ => {
            let old = inst.result()?;
            let atomic = atomic_named(operation.strip_prefix("atomic.")?, inst, first)?;
            Some(Box::new(move |machine| {
                let locate = address.locator(machine, atomic.bits / 8)?;
                let olds = update(machine, &atomic, &locate, first, first)?;
                // A compiler may have one lane do the atomic, and derive the others' results as if it had taken effect.
                let olds = Pair::in_lanes(machine.lanes(), atomic.bits, |lane| {
                    olds.lane(lane)
                        .opaque_if(locate(lane, 0) == Location::OutOfRange)
                });
                machine.write_packed(old, &olds.0);
                Ok(())
            }))
        }
    }
}

/// 48 bits of the base, the stride, the number of records, and the flags.
fn make_descriptor(inst: &Decoder) -> Option<Action> {
    let result = inst
        .result()
        .filter(|result| result.bits == 128 || is_fat(*result))?;
    let [base, stride, records, flags] = inst.inputs[..] else {
        return None;
    };
    Some(Box::new(move |machine| {
        let [low, high] = machine.pair(base).0;
        let [stride, records, flags] =
            [stride, records, flags].map(|input| machine.read(input)[0].clone());
        let joined =
            |lane: usize| -> Word { high.lane(lane).with_field(16, 16, stride.lane(lane)) };
        let mut channels = vec![
            low,
            Channel::in_lanes(machine.lanes(), joined),
            records,
            flags,
        ];
        if is_fat(result) {
            channels.insert(0, Channel::Same(Word::known(0)));
        }
        machine.write(result, channels);
        Ok(())
    }))
}
