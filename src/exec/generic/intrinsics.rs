//! The intrinsics that give a lane its ids and its pointers, and those that are plain arithmetic.

use super::super::launch::{DISPATCH_PACKET, QUEUE};
use super::super::run::Stop;
use super::super::word::{Value, lanes_of, low_bits, mask_from};
use super::decode::Decoder;
use super::integer::Width;
use super::lanewise::{Meaning, Outcome::Exact, lanewise};
use super::machine::{Action, Machine, in_turn};
use super::moves::constant;
use super::register::Register;

pub fn decode(inst: &Decoder) -> Option<Action> {
    let name = inst.intrinsic()?;
    if name == "kill" {
        return Some(assumption(*inst.inputs.first()?));
    }
    let result = *inst.results.first()?;
    let axis = || ["x", "y", "z"].iter().position(|axis| name.ends_with(axis));
    let fixed = |number: u64| Some(constant(result, number.into()));
    match name {
        "workitem.id.x" | "workitem.id.y" | "workitem.id.z" => {
            let axis = axis()?;
            Some(Box::new(move |machine| {
                let ids: [u32; 64] = std::array::from_fn(|lane| machine.wave.work_item(lane)[axis]);
                machine.write_values(result, |lane| Value::known(ids[lane].into()));
                Ok(())
            }))
        }
        "workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z" if !has_clusters(inst) => {
            let axis = axis()?;
            Some(uniform(result, move |machine| {
                machine.wave.group[axis].into()
            }))
        }
        "wave.id" => Some(uniform(result, |machine| machine.wave.index as u64)),
        "wavefrontsize" => fixed(inst.function.subtarget.wave_size.into()),
        "kernarg.segment.ptr" => fixed(inst.surroundings.interface.kernel_arguments()?),
        // Other systems have other hidden arguments, at another alignment.
        "implicitarg.ptr" if inst.function.subtarget.triple.contains("amdhsa") => {
            fixed(inst.surroundings.interface.hidden_arguments()?)
        }
        "dispatch.ptr" => fixed(DISPATCH_PACKET),
        "queue.ptr" => fixed(QUEUE),
        "mbcnt.lo" => Some(count_below(result, inst.inputs[..].try_into().ok()?, 0)),
        "mbcnt.hi" => Some(count_below(result, inst.inputs[..].try_into().ok()?, 32)),
        "if" | "else" | "if.break" | "loop" => structured_branch(name, inst),
        _ => lanewise(result, &inst.inputs, arithmetic(name, inst)?),
    }
}

/// A launch gives a cluster one work-group, which a function may rule out.
fn has_clusters(inst: &Decoder) -> bool {
    let sizes = inst.function.attribute("amdgpu-cluster-dims");
    sizes.is_some_and(|sizes| !["0,0,0", "1,1,1", "1024,1024,1024"].contains(&sizes))
}

fn uniform(result: Register, number: impl Fn(&Machine) -> u64 + Send + Sync + 'static) -> Action {
    Box::new(move |machine| {
        machine.write_uniform(result, Value::known(number(machine)));
        Ok(())
    })
}

/// See `with_visible_assumptions`.
fn assumption(condition: Register) -> Action {
    Box::new(move |machine| {
        let values = machine.values(condition);
        let mask = mask_from(machine.lanes(), |lane| values[lane]);
        let is_broken = |lane: usize| !values[lane].is_opaque() && mask.bits >> lane & 1 == 0;
        if lanes_of(machine.lanes()).any(is_broken) {
            return Err(Stop::UndefinedBehaviour);
        }
        Ok(())
    })
}

/// Adds the number of the mask's bits that stand for lower lanes. Its first bit is lane `first`'s.
fn count_below(result: Register, [mask, start]: [Register; 2], first: u32) -> Action {
    Box::new(move |machine| {
        let (masks, starts) = (machine.values(mask), machine.values(start));
        machine.write_values(result, |lane| {
            let (mask, start) = (masks[lane], starts[lane]);
            if mask.undefined | start.undefined != 0 {
                return Value::UNDEFINED;
            }
            let below = mask.bits & low_bits((lane as u32).saturating_sub(first));
            Value::known(start.bits + u64::from(below.count_ones()))
                .opaque_if(mask.is_opaque() || start.is_opaque())
        });
        Ok(())
    })
}

/// The marks that the IR passes put on divergent branches. Here a lane's mask has only its own bit.
fn structured_branch(name: &str, inst: &Decoder) -> Option<Action> {
    let is_set: Meaning = Box::new(|[a, b, _]| Exact((a | b != 0).into()));
    let mut steps = vec![lanewise(*inst.results.first()?, &inst.inputs, is_set)?];
    if matches!(name, "if" | "else") {
        let is_skipped: Meaning = Box::new(|[a, _, _]| Exact((a == 0).into()));
        steps.push(lanewise(*inst.results.get(1)?, &inst.inputs, is_skipped)?);
    }
    Some(in_turn(steps))
}

fn arithmetic(name: &str, inst: &Decoder) -> Option<Meaning> {
    let signed = |bits, width| Width(width).signed(bits);
    let low = |bits: u128, width| bits & Width(width).all();
    Some(match name {
        "mul.u24" => Box::new(move |[a, b, _]| Exact(low(a, 24) * low(b, 24))),
        "mul.i24" => {
            Box::new(move |[a, b, _]| Exact((signed(a, 24) * signed(b, 24)).cast_unsigned()))
        }
        "alignbyte" => Box::new(|[high, low, by]| Exact((high << 32 | low) >> (8 * (by % 4)))),
        "perm" => Box::new(|[high, low, selectors]| {
            let byte = |index: u32| {
                permuted_byte((high << 32 | low) as u64, (selectors >> (8 * index)) as u8)
            };
            Exact(u32::from_le_bytes([0, 1, 2, 3].map(byte)).into())
        }),
        "sad.u8" => Box::new(|[a, b, sum]| {
            let distance = |index: u32| {
                u128::from(((a >> (8 * index)) as u8).abs_diff((b >> (8 * index)) as u8))
            };
            Exact(sum + (0..4).map(distance).sum::<u128>())
        }),
        "udot4" | "sdot4" | "udot8" | "sdot8" if inst.immediate(0) == Some(0) => {
            let width = if name.ends_with('4') { 8 } else { 4 };
            let is_signed = name.starts_with('s');
            let part = move |bits: u128| {
                if is_signed {
                    signed(bits, width)
                } else {
                    low(bits, width).cast_signed()
                }
            };
            Box::new(move |[a, b, sum]| {
                let products = (0..32)
                    .step_by(width as usize)
                    .map(|start| part(a >> start) * part(b >> start));
                Exact(sum.wrapping_add_signed(products.sum()))
            })
        }
        _ => return None,
    })
}

fn permuted_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8) + 15)) as u8 & 1).wrapping_neg(),
        12 => 0,
        _ => 0xff,
    }
}
