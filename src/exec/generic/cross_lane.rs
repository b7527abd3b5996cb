//! Intrinsics that read other lanes. A lane that is not active has no value in the IR, so it gives poison.

use super::super::matrix::{Family, Matrix, Modifiers, Shape};
use super::super::permute::{self, Addressing, Bounds, Dpp, Fetch};
use super::super::product::multiply;
use super::super::word::{Channel, Value, mask_from};
use super::decode::Decoder;
use super::machine::{Action, Machine};
use super::register::Register;
use crate::mir::target::Generation;

pub fn decode(inst: &Decoder) -> Option<Action> {
    let name = inst.intrinsic()?;
    if let Some(shape) = Shape::named(inst.name, &inst.function.subtarget) {
        return product(inst, shape);
    }
    let result = *inst.results.first()?;
    let number = |index| Some(inst.immediate(index)? as u32);
    let flag = |index| Some(inst.immediate(index)? != 0);
    let dpp = || {
        let bounds = Bounds {
            reads_zero: flag(3)?,
            fetches_inactive: false,
        };
        Some(Dpp {
            control: number(0)?,
            row_mask: number(1)?,
            bank_mask: number(2)?,
            bounds,
        })
    };
    let wave_size = inst.function.subtarget.wave_size as usize;
    Some(match (name, &inst.inputs[..]) {
        ("readfirstlane", &[source]) => broadcast(result, source, |machine| {
            Value::known(machine.lanes().trailing_zeros().into())
        }),
        ("readlane", &[source, lane]) => {
            broadcast(result, source, move |machine| machine.agreed(lane))
        }
        ("writelane", &[new, lane, old]) => write_lane(result, [new, lane, old]),
        ("ballot", &[condition]) => Box::new(move |machine| {
            let values = machine.values(condition);
            machine.write_uniform(result, mask_from(machine.lanes(), |lane| values[lane]));
            Ok(())
        }),
        ("inverse.ballot", &[mask]) => Box::new(move |machine| {
            let mask = machine.agreed(mask);
            machine.write_values(result, |lane| mask.field(lane as u32, 1));
            Ok(())
        }),
        ("update.dpp", &[old, source]) => {
            let dpp = dpp()?;
            gather(result, source, Some(old), move |machine, lane| {
                dpp.fetch(lane, machine.lanes())
            })
        }
        ("mov.dpp", &[source]) => {
            let dpp = dpp()?;
            gather(result, source, None, move |machine, lane| {
                dpp.fetch(lane, machine.lanes())
            })
        }
        ("mov.dpp8", &[source]) => {
            let selectors = number(0)?;
            gather(result, source, None, move |_, lane| {
                Fetch::Lane(permute::dpp8(selectors, lane))
            })
        }
        ("ds.swizzle", &[source]) => {
            let pattern = number(0)?;
            gather(result, source, None, move |machine, lane| {
                permute::swizzle(pattern, lane, machine.lanes())
            })
        }
        ("permlane64", &[source]) if wave_size == 64 => {
            gather(result, source, None, |_, lane| Fetch::Lane(lane ^ 32))
        }
        ("permlane16" | "permlanex16", &[old, source, low, high]) => {
            let bounds = Bounds {
                fetches_inactive: flag(0)?,
                reads_zero: flag(1)?,
            };
            let crosses_rows = name == "permlanex16";
            gather(result, source, Some(old), move |machine, lane| {
                let half = if lane % 16 < 8 { low } else { high };
                let selector = machine.agreed(half).field(4 * (lane as u32 % 8), 4);
                if selector.undefined != 0 || selector.is_opaque() {
                    return Fetch::Unknown;
                }
                bounds.fetch(
                    Some(permute::permlane16(selector.bits, crosses_rows, lane)),
                    machine.lanes(),
                )
            })
        }
        ("permlane16.swap", &[first, second]) => {
            swap([result, *inst.results.get(1)?], [first, second], 16)
        }
        ("permlane32.swap", &[first, second]) => {
            swap([result, *inst.results.get(1)?], [first, second], 32)
        }
        ("ds.bpermute" | "ds.permute", &[address, data]) => {
            let has_halves = matches!(
                inst.function.subtarget.generation,
                Generation::Gfx10 | Generation::Gfx11
            );
            let addressing = Addressing {
                offset: 0,
                group: if has_halves { 32 } else { wave_size },
            };
            let permuted = if name == "ds.permute" {
                Addressing::push
            } else {
                Addressing::pull
            };
            Box::new(move |machine| {
                let moved = permuted(
                    addressing,
                    machine.lanes(),
                    &machine.read(address)[0],
                    &machine.read(data)[0],
                );
                machine.write(result, [moved]);
                Ok(())
            })
        }
        _ => return None,
    })
}

fn is_active(machine: &Machine, lane: u64) -> bool {
    lane < 64 && machine.lanes() >> lane & 1 != 0
}

fn broadcast(
    result: Register,
    source: Register,
    lane: impl Fn(&Machine) -> Value + Send + Sync + 'static,
) -> Action {
    Box::new(move |machine| {
        let lane = lane(machine);
        let word = |channel: &Channel| {
            if lane.undefined == 0 && is_active(machine, lane.bits) {
                Channel::Same(channel.lane(lane.bits as usize).opaque_if(lane.is_opaque()))
            } else {
                Channel::UNDEFINED
            }
        };
        let channels: Vec<_> = machine.read(source).iter().map(word).collect();
        machine.write(result, channels);
        Ok(())
    })
}

fn write_lane(result: Register, [new, lane, old]: [Register; 3]) -> Action {
    Box::new(move |machine| {
        let chosen = machine.agreed(lane);
        let is_defined = chosen.undefined == 0 && chosen.bits < machine.wave.size.into();
        let written = |(new, old): (&Channel, &Channel)| {
            let new = new.agreed(machine.lanes());
            Channel::in_lanes(if is_defined { machine.lanes() } else { 0 }, |lane| {
                let word = if lane as u64 == chosen.bits {
                    new
                } else {
                    old.lane(lane)
                };
                word.opaque_if(chosen.is_opaque())
            })
        };
        let channels: Vec<_> = machine
            .read(new)
            .iter()
            .zip(machine.read(old))
            .map(written)
            .collect();
        machine.write(result, channels);
        Ok(())
    })
}

fn gather(
    result: Register,
    source: Register,
    old: Option<Register>,
    fetch: impl Fn(&Machine, usize) -> Fetch + Send + Sync + 'static,
) -> Action {
    Box::new(move |machine| {
        let lanes = machine.lanes();
        let mut channels = Vec::new();
        for (index, channel) in machine.read(source).iter().enumerate() {
            let active = Channel::in_lanes(lanes, |lane| channel.lane(lane));
            let old = old
                .and_then(|old| machine.read(old).get(index))
                .unwrap_or(&Channel::UNDEFINED);
            channels.push(permute::gathered(lanes, &active, old, |lane| {
                fetch(machine, lane)
            }));
        }
        machine.write(result, channels);
        Ok(())
    })
}

fn swap(results: [Register; 2], [first, second]: [Register; 2], run: usize) -> Action {
    Box::new(move |machine| {
        let swapped = permute::swapped(
            machine.lanes(),
            run,
            &machine.read(first)[0],
            &machine.read(second)[0],
        );
        for (result, channel) in results.into_iter().zip(swapped) {
            machine.write(result, [channel]);
        }
        Ok(())
    })
}

fn product(inst: &Decoder, shape: Shape) -> Option<Action> {
    let result = inst.result()?;
    let inputs: [Register; 3] = inst.inputs[..].try_into().ok()?;
    let number = |index| inst.immediate(index).unwrap_or(0) as u32;
    let modifiers = match shape.family {
        Family::Mfma => Modifiers {
            cbsz: number(0),
            abid: number(1),
            blgp: number(2),
            ..Modifiers::default()
        },
        _ if shape.sum.is_integer() => Modifiers {
            are_signed: [number(0) != 0, number(1) != 0],
            clamps: number(2) != 0,
            ..Modifiers::default()
        },
        _ => Modifiers {
            in_high_half: number(0) != 0,
            ..Modifiers::default()
        },
    };
    let registers = [Matrix::A, Matrix::B, Matrix::C].map(|matrix| shape.registers(matrix));
    if inputs.map(|input| input.total_bits().div_ceil(32) as usize) != registers {
        return None;
    }
    let multiplication = inst.surroundings.multiplications.get(shape, modifiers)?;
    Some(Box::new(move |machine| {
        let lanes = machine.lanes();
        let [a, b, c] = inputs.map(|input| {
            let mut words = machine.packed(input);
            if lanes != machine.wave.all_lanes() {
                words = words
                    .iter()
                    .map(|word| Channel::in_lanes(lanes, |lane| word.lane(lane)))
                    .collect();
            }
            words
        });
        machine.write_packed(result, &multiply(&multiplication, [&a, &b, &c]));
        Ok(())
    }))
}
