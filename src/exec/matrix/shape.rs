//! The sizes and types that a matrix instruction's name stands for.

use super::Element;
use crate::mir::target::Subtarget;

/// Each has its own layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Mfma,
    Gfx11Wmma,
    Gfx12Wmma,
}

/// A is `size` by `depth`, B is `depth` by `size`, and C and D are `size` by `size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub family: Family,
    pub size: usize,
    pub depth: usize,
    /// How many separate products one instruction computes.
    pub blocks: usize,
    /// The types of A and B. `Modifiers` says whether a WMMA's integers are signed.
    pub factors: [Element; 2],
    /// The type of C and D.
    pub sum: Element,
    pub wave_size: usize,
    /// gfx90a takes a 16-bit denormal for zero, in every mode.
    pub(super) flushes_factors: bool,
    /// Whether a 16-bit result on gfx11 keeps the other half of each of C's registers.
    pub(super) is_tied: bool,
}

impl Shape {
    /// From a name such as `V_MFMA_F32_32X32X8F16_vgprcd_e64` or `llvm.amdgcn.wmma.f32.16x16x16.bf16`.
    /// The sparse and scaled forms have none, and nor have the WMMAs after gfx1201.
    pub fn named(name: &str, subtarget: &Subtarget) -> Option<Shape> {
        let name = name
            .strip_prefix("V_")
            .or(name.strip_prefix("llvm.amdgcn."))?;
        let (kind, rest) = name.split_once(['_', '.'])?;
        let cpu = subtarget.cpu?.name();
        let family = family(kind, cpu)?;
        let rest = rest.to_ascii_lowercase().replace('.', "_");
        let (sum, rest) = rest.split_once('_')?;
        let mut sizes = rest.splitn(3, 'x');
        let size: usize = sizes.next()?.parse().ok()?;
        let columns: usize = sizes.next()?.parse().ok()?;
        let rest = sizes.next()?;
        let (depth, types) = rest.split_at(rest.find(|next: char| !next.is_ascii_digit())?);
        let depth: usize = depth.parse().ok()?;

        let words: Vec<_> = types.split('_').filter(|word| !word.is_empty()).collect();
        let a = element(words.first()?, cpu)?;
        let b = words.get(1).and_then(|word| element(word, cpu));
        let shape = Shape {
            family,
            size,
            depth,
            blocks: blocks(family, size, depth, a, words.contains(&"1k")),
            factors: [a, b.unwrap_or(a)],
            sum: element(sum, cpu)?,
            wave_size: subtarget.wave_size as usize,
            flushes_factors: cpu == "gfx90a" && a.bits() == 16,
            is_tied: words.contains(&"tied"),
        };
        (columns == size && shape.has_layout()).then_some(shape)
    }

    /// The bits of each register of D that the instruction leaves undefined.
    pub fn undefined_bits(&self, in_high_half: bool) -> u32 {
        if self.family != Family::Gfx11Wmma || self.sum.bits() != 16 || self.is_tied {
            0
        } else if in_high_half {
            0xffff
        } else {
            0xffff_0000
        }
    }

    /// A name is the user's text, so it may state any sizes.
    fn has_layout(&self) -> bool {
        let [a, b] = self.factors;
        if a.bits() != b.bits() || self.sum.bits() < 16 || !self.depth.is_power_of_two() {
            return false;
        }
        match self.family {
            Family::Mfma => {
                matches!(self.size, 4 | 16 | 32)
                    && self.wave_size == 64
                    && self.depth <= 64
                    && self.size * self.depth * self.blocks >= 64
                    && self.sum.bits() >= 32
            }
            Family::Gfx11Wmma | Family::Gfx12Wmma => {
                let is_deep = self.depth == 32 && a.bits() == 4;
                self.size == 16 && a.bits() <= 16 && (self.depth == 16 || is_deep)
            }
        }
    }
}

fn family(kind: &str, cpu: &str) -> Option<Family> {
    let is_cpu = |starts: &[&str]| starts.iter().any(|start| cpu.starts_with(start));
    match kind {
        "MFMA" | "mfma" => Some(Family::Mfma),
        "WMMA" | "wmma" if is_cpu(&["gfx110", "gfx115", "gfx11-"]) => Some(Family::Gfx11Wmma),
        "WMMA" | "wmma" if is_cpu(&["gfx120", "gfx12-generic"]) => Some(Family::Gfx12Wmma),
        _ => None,
    }
}

fn element(word: &str, cpu: &str) -> Option<Element> {
    let is_fnuz = cpu.starts_with("gfx94");
    Some(match word {
        "f64" => Element::F64,
        "f32" => Element::F32,
        "xf32" => Element::Xf32,
        "f16" => Element::F16,
        "bf16" => Element::Bf16,
        "fp8" if is_fnuz => Element::Fp8Fnuz,
        "bf8" if is_fnuz => Element::Bf8Fnuz,
        "fp8" => Element::Fp8,
        "bf8" => Element::Bf8,
        "i32" => Element::Signed(32),
        "i8" => Element::Signed(8),
        "iu8" => Element::Unsigned(8),
        "iu4" => Element::Unsigned(4),
        _ => return None,
    })
}

/// An MFMA whose K fits in one lane fills the other lanes with more blocks.
fn blocks(family: Family, size: usize, depth: usize, factor: Element, is_1k: bool) -> usize {
    let in_one_lane = match factor {
        Element::F64 | Element::F32 => 1,
        Element::Bf16 if !is_1k => 2,
        Element::Xf32 => 2,
        _ => 4,
    };
    if family != Family::Mfma {
        return 1;
    }
    let lanes = size.saturating_mul(depth.div_ceil(in_one_lane));
    (64 / lanes.max(1)).max(1)
}
