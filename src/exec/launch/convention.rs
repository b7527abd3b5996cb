//! Which registers a function's arguments arrive in.

use super::signature::{Parameter, Scalar, Signature};
use crate::mir::Function;
use crate::mir::target::amdgpu::feature;
use crate::mir::target::{Generation, Llvm};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Sgpr(usize),
    Vgpr(usize),
}

/// A register, and the bytes of the argument that it holds.
pub type Piece = (Slot, std::ops::Range<usize>);

pub fn is_kernel(function: &Function) -> bool {
    matches!(
        function.convention.as_str(),
        "amdgpu_kernel" | "spir_kernel"
    )
}

/// Otherwise scratch is reached through a buffer descriptor in the first four SGPRs.
pub fn has_flat_scratch(function: &Function) -> bool {
    let subtarget = &function.subtarget;
    subtarget.has(feature::ARCHITECTED_FLAT_SCRATCH) || subtarget.has(feature::ENABLE_FLAT_SCRATCH)
}

/// For each parameter, up to the first that goes on the stack or whose place is not known.
pub fn place_in_registers(function: &Function, signature: &Signature) -> Vec<Vec<Piece>> {
    let subtarget = &function.subtarget;
    let (sgprs, vgprs): (Vec<usize>, _) = match function.convention.as_str() {
        "amdgpu_gfx" => ((4..30).collect(), 0..32),
        // A pixel shader's unused inputs take no registers, so the others' places are not known.
        "amdgpu_ps" => ((0..44).collect(), 0..0),
        "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => ((0..105).collect(), 8..255),
        shader if shader.starts_with("amdgpu_") => ((0..44).collect(), 0..136),
        _ if function.llvm() == Llvm::V19 => (sgprs_left_by_llvm_19(function), 0..31),
        _ if !has_flat_scratch(function) => ((16..30).collect(), 0..31),
        _ => ((0..4).chain(16..30).collect(), 0..31),
    };
    let mut sgprs = sgprs.into_iter().map(Slot::Sgpr);
    let mut vgprs = vgprs.map(Slot::Vgpr);
    let packs_halves = subtarget.generation >= Generation::Gfx8;
    let place = |parameter: &Parameter| {
        let pieces = pieces(*parameter, packs_halves).map(|bytes| {
            let scalar = if parameter.is_inreg {
                sgprs.next()
            } else {
                None
            };
            Some((scalar.or_else(|| vgprs.next())?, bytes))
        });
        pieces.collect::<Option<Vec<_>>>()
    };
    signature.parameters.iter().map_while(place).collect()
}

/// LLVM 19 keeps back only the special inputs that the function may use. The queue's address is not
/// among them, since code objects from version 5 on have it in the hidden arguments.
fn sgprs_left_by_llvm_19(function: &Function) -> Vec<usize> {
    let mut sgprs: Vec<_> = (0..30).collect();
    if !has_flat_scratch(function) {
        sgprs.drain(0..4);
    }
    for (input, taken) in [
        ("dispatch-ptr", 4..6),
        ("implicitarg-ptr", 8..10),
        ("dispatch-id", 10..12),
        ("workgroup-id-x", 12..13),
        ("workgroup-id-y", 13..14),
        ("workgroup-id-z", 14..15),
        ("lds-kernel-id", 15..16),
    ] {
        if function.attribute(&format!("amdgpu-no-{input}")).is_none() {
            sgprs.retain(|sgpr| !taken.contains(sgpr));
        }
    }
    sgprs
}

fn pieces(
    parameter: Parameter,
    packs_halves: bool,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let step = match parameter.element {
        Scalar::Integer(16) | Scalar::Float(16) if packs_halves => 4,
        element => element.bytes().min(4) as usize,
    };
    let size = parameter.bytes() as usize;
    (0..size)
        .step_by(step)
        .map(move |start| start..size.min(start + step))
}

/// The numbers of the VGPRs that hold `inreg` arguments, because the SGPRs ran out.
pub fn uniform_vgpr_arguments(function: &Function) -> Vec<usize> {
    if is_kernel(function) {
        return Vec::new();
    }
    let signature = Signature::read(function.parameters.as_deref().unwrap_or_default());
    let mut numbers = Vec::new();
    for (parameter, pieces) in signature
        .parameters
        .iter()
        .zip(place_in_registers(function, &signature))
    {
        for (slot, _) in pieces {
            if let (true, Slot::Vgpr(number)) = (parameter.is_inreg, slot) {
                numbers.push(number);
            }
        }
    }
    numbers
}
