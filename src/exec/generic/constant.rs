//! The operands of `G_CONSTANT` and `G_FCONSTANT`, as each version prints them.

use super::super::alu::Type;
use super::super::word::low_bits;

/// Such as `i32 -7` or `i1 true`.
pub fn integer(text: &str) -> Option<u128> {
    match text.split_once(' ')?.1 {
        "true" => Some(1),
        "false" => Some(0),
        digits => digits.parse::<i128>().ok().map(i128::cast_unsigned),
    }
}

/// Such as `float 1.5e+00`, `half 0xH3C00`, `float f0x3F9E0651` or `bfloat +nan(0x3F)`.
pub fn float(text: &str) -> Option<u64> {
    let (name, number) = text.split_once(' ')?;
    let (format, fraction_bits) = match name {
        "half" => (Type::Float(16), 10),
        "bfloat" => (Type::BFloat, 7),
        "float" => (Type::Float(32), 23),
        "double" => (Type::Float(64), 52),
        _ => return None,
    };
    let hexadecimal = |digits| u64::from_str_radix(digits, 16).ok();
    let nan = |is_negative: bool, fraction: u64| {
        let sign = u64::from(is_negative) << (format.bits() - 1);
        sign | format.rounded(f64::INFINITY) | fraction & low_bits(fraction_bits)
    };
    if let Some(digits) = ["0xH", "0xR", "f0x"]
        .iter()
        .find_map(|start| number.strip_prefix(start))
    {
        return hexadecimal(digits);
    }
    // Before 23, a float is written as the double that equals it.
    if let Some(digits) = number.strip_prefix("0x") {
        let bits = hexadecimal(digits)?;
        let double = f64::from_bits(bits);
        if double.is_nan() {
            return Some(nan(double.is_sign_negative(), bits >> (52 - fraction_bits)));
        }
        return Some(format.rounded(double));
    }
    if let Some((kind, payload)) = number.split_once("nan") {
        let payload = match payload.strip_prefix("(0x") {
            Some(digits) => hexadecimal(digits.strip_suffix(')')?)?,
            None => 0,
        };
        let quiet = u64::from(!kind.ends_with('s')) << (fraction_bits - 1);
        return Some(nan(kind.starts_with('-'), quiet | payload));
    }
    Some(format.rounded(number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn old_and_new_spellings_give_the_same_bits() {
        for (old, new, bits) in [
            ("float 0x36A0000000000000", "float 1.401300e-45", 1),
            ("float 0x3FF3C0CA20000000", "float f0x3F9E0651", 0x3f9e_0651),
            ("float 0xFFF0000000000000", "float -inf", 0xff80_0000),
            (
                "float 0x7FF4000000000000",
                "float +snan(0x200000)",
                0x7fa0_0000,
            ),
            ("half 0xH3C01", "half 1.000980e+00", 0x3c01),
            ("bfloat 0xR7FFF", "bfloat +nan(0x3F)", 0x7fff),
        ] {
            assert_eq!([old, new].map(super::float), [Some(bits); 2], "{new}");
        }
    }
}
