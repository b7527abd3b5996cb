//! Which banks are alike enough, across targets, to share a colour.

use crate::mir::target::{Arch, Bank, Class};

#[derive(Clone, Copy)]
pub enum Hue {
    Scalar,
    Vector,
    Matrix,
    /// Left to the register allocator.
    Undecided,
}

pub fn hue_of_bank(bank: Bank) -> Option<Hue> {
    match bank {
        Bank::Sgpr | Bank::Gpr => Some(Hue::Scalar),
        Bank::Vgpr | Bank::Fpr => Some(Hue::Vector),
        Bank::Agpr => Some(Hue::Matrix),
        Bank::Either => Some(Hue::Undecided),
        _ => None,
    }
}

/// For a word of prose that names a bank, such as `VGPRs`, or a class, such as `av_32`.
pub fn hue_of_word(word: &str) -> Option<Hue> {
    // The shortest names of banks are also ordinary words.
    if word.len() <= 2 {
        return None;
    }
    let singular = word.strip_suffix('s').unwrap_or(word);
    let of_class = || {
        let mut arches = [Arch::Amdgpu, Arch::AArch64].into_iter();
        arches.find_map(|arch| Class::named(arch, word))?.bank()
    };
    hue_of_bank(singular.to_lowercase().parse().ok().or_else(of_class)?)
}

/// For a register as assembly spells it, such as `v[0:3]` or `x9`.
pub fn hue_of_register(arch: Arch, word: &str) -> Option<Hue> {
    let letters = word
        .split(|c: char| c == '[' || c.is_ascii_digit())
        .next()?;
    let is_numbered = letters.len() < word.len();
    match (arch, letters) {
        (Arch::Amdgpu, "vcc" | "vcc_lo" | "vcc_hi" | "exec" | "exec_lo" | "exec_hi") => {
            Some(Hue::Scalar)
        }
        _ if !is_numbered => None,
        (Arch::Amdgpu, "s" | "m" | "$sgpr") | (Arch::AArch64, "w" | "x") => Some(Hue::Scalar),
        (Arch::Amdgpu, "v" | "$vgpr") | (Arch::AArch64, "v" | "q" | "d" | "s" | "h" | "b") => {
            Some(Hue::Vector)
        }
        (Arch::Amdgpu, "a" | "$agpr") => Some(Hue::Matrix),
        _ => None,
    }
}
