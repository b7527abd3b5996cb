//! Making pointers, and turning them into other pointers and into integers.

use super::super::launch::stack_objects;
use super::super::registers::{LDS_APERTURE, SCRATCH_APERTURE};
use super::super::word::Value;
use super::decode::Decoder;
use super::integer::Width;
use super::lanewise::{Meaning, Outcome, lanewise};
use super::machine::Action;
use super::register::{Register, space};

/// Null in LDS and on the stack, where 0 is an address.
const SEGMENT_NULL: u128 = 0xffff_ffff;

pub fn decode(inst: &Decoder) -> Option<Action> {
    let result = inst.result()?;
    let meaning: Meaning = match inst.intrinsic().unwrap_or(inst.name) {
        "G_GLOBAL_VALUE" => {
            let address = inst.surroundings.lds.address(inst.text(0)?)?;
            return Some(Box::new(move |machine| {
                machine.write_uniform(
                    result,
                    Value::known(address + machine.lds.shift(machine.liberty)),
                );
                Ok(())
            }));
        }
        "G_FRAME_INDEX" => {
            let operand = inst.text(0)?;
            let object = stack_objects(inst.function)
                .iter()
                .position(|object| object.is_named_by(operand))?;
            return Some(Box::new(move |machine| {
                machine.write_uniform(result, Value::known(machine.stack.address(object)));
                Ok(())
            }));
        }
        "G_AMDGPU_WAVE_ADDRESS" => {
            return Some(Box::new(move |machine| {
                machine.write_uniform(result, Value::known(machine.stack.outgoing_arguments()));
                Ok(())
            }));
        }
        "G_PTR_ADD" => offset(inst, result)?,
        "G_PTRTOINT" => as_integer(inst, *inst.inputs.first()?),
        "G_ADDRSPACE_CAST" | "addrspacecast.nonnull" => {
            cast(inst.inputs.first()?.space()?, result.space()?)?
        }
        "is.shared" => {
            Box::new(|[a, _, _]| Outcome::Exact((a >> 32 == LDS_APERTURE.into()).into()))
        }
        "is.private" => {
            Box::new(|[a, _, _]| Outcome::Exact((a >> 32 == SCRATCH_APERTURE.into()).into()))
        }
        _ => return None,
    };
    lanewise(result, &inst.inputs, meaning)
}

fn offset(inst: &Decoder, result: Register) -> Option<Meaning> {
    let pointer = Width(result.bits.min(64));
    let width = Width(inst.inputs.get(1)?.bits.min(64));
    let (nuw, nusw) = (inst.has_flag("nuw"), inst.has_flag("nusw"));
    Some(Box::new(move |[base, offset, _]| {
        let sum = base.wrapping_add_signed(width.signed(offset));
        Outcome::poison_if(
            nuw && base + offset > pointer.all() || nusw && sum > pointer.all(),
            sum,
        )
    }))
}

/// A compiler chooses where the stack and LDS variables are, so their addresses are not to be compared.
fn is_chosen(space: u32, address: u64, is_lds_fixed: bool) -> bool {
    match space {
        space::PRIVATE => true,
        space::LDS => !is_lds_fixed,
        space::FLAT => [LDS_APERTURE, SCRATCH_APERTURE].contains(&((address >> 32) as u32)),
        _ => false,
    }
}

fn as_integer(inst: &Decoder, pointer: Register) -> Meaning {
    let space = pointer.space().unwrap_or(space::GLOBAL);
    let is_lds_fixed = inst.surroundings.lds.is_fixed();
    Box::new(move |[address, _, _]| {
        if is_chosen(space, address as u64, is_lds_fixed) {
            Outcome::Chosen(address)
        } else {
            Outcome::Exact(address)
        }
    })
}

fn cast(from: u32, to: u32) -> Option<Meaning> {
    let aperture = |space| match space {
        space::LDS => Some(u128::from(LDS_APERTURE)),
        space::PRIVATE => Some(u128::from(SCRATCH_APERTURE)),
        _ => None,
    };
    let is_wide = |space| matches!(space, space::FLAT | space::GLOBAL | space::CONSTANT);
    Some(match (aperture(from), aperture(to)) {
        (Some(high), None) if to == space::FLAT => Box::new(move |[low, _, _]| {
            Outcome::Exact(if low == SEGMENT_NULL {
                0
            } else {
                high << 32 | low
            })
        }),
        // A pointer into another space has no counterpart.
        (None, Some(high)) if from == space::FLAT => {
            Box::new(move |[address, _, _]| match address {
                0 => Outcome::Exact(SEGMENT_NULL),
                _ => Outcome::poison_if(address >> 32 != high, address),
            })
        }
        _ if is_wide(from) && is_wide(to) => Box::new(|[address, _, _]| Outcome::Exact(address)),
        _ => return None,
    })
}
