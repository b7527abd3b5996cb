//! From an opcode's name to its meaning.

use super::meaning::Meaning;
use super::number::Type;
use super::{compare, float, integer};

/// Without the endings that name an encoding, a generation or a use.
pub fn plain_name(mut name: &str) -> &str {
    const ENDINGS: [&str; 13] = [
        "e32",
        "e64",
        "e96",
        "sdwa",
        "t16",
        "fake16",
        "opsel",
        "nosdst",
        "term",
        "pseudo",
        "PSEUDO",
        "IMM",
        "sideeffects",
    ];
    while let Some((rest, ending)) = name.rsplit_once('_')
        && (ENDINGS.contains(&ending) || ending.starts_with("gfx"))
    {
        name = rest;
    }
    name
}

/// The names that do not follow the pattern, as they would be if they did.
fn regular_name(name: &str) -> &str {
    match name {
        "S_UADDO" => "S_ADD_U32",
        "S_USUBO" => "S_SUB_U32",
        "S_ADD_CO" => "S_ADDC_U32",
        "S_SUB_CO" => "S_SUBB_U32",
        "SI_INIT_M0" => "S_MOV_B32",
        "V_PACK_B32_F16" => "V_PACK_B32",
        "V_CVT_F32_UBYTE0" => "V_CVT_UBYTE0_F32",
        "V_CVT_F32_UBYTE1" => "V_CVT_UBYTE1_F32",
        "V_CVT_F32_UBYTE2" => "V_CVT_UBYTE2_F32",
        "V_CVT_F32_UBYTE3" => "V_CVT_UBYTE3_F32",
        _ => name,
    }
}

/// A name is a unit, a stem, and one or two types, as in `V_MUL_HI_U32_U24`.
pub fn meaning(name: &str) -> Option<Meaning> {
    let (unit, rest) = regular_name(plain_name(name)).split_once('_')?;
    if !matches!(unit, "S" | "V" | "AV") {
        return None;
    }
    let rest = rest.trim_start_matches("PK_").trim_start_matches("S_");
    let (rest, from) = without_type(rest)?;
    let (stem, to) = without_type(rest).unwrap_or((rest, from));
    let stem = stem.trim_end_matches("_SAVEEXEC");
    meaning_of(stem, to, from, unit == "S")
}

pub fn meaning_of(stem: &str, to: Type, from: Type, is_scalar: bool) -> Option<Meaning> {
    if let Some(comparison) = compare::meaning(stem, from) {
        Some(comparison)
    } else if to.is_float() || from.is_float() {
        float::meaning(stem, to, from)
    } else {
        integer::meaning(stem, to, from, is_scalar)
    }
}

fn without_type(name: &str) -> Option<(&str, Type)> {
    let (rest, last) = name.rsplit_once('_')?;
    Some((rest, Type::named(last)?))
}
