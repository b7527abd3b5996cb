//! Where the IR lets a compiler choose: whether to fuse a product, how closely to estimate a root,
//! which lane's atomic goes first, where the stack is. A difference that a choice explains is no fault.

use super::super::alu::Type;
use super::super::word::mix;

/// What a run does with a result that a compiler may rightly compute otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Liberty {
    /// It takes the plainest one.
    Plain,
    /// It makes the result opaque, so every word that stays known has only one right value.
    Marked,
    /// It moves a rounded result further than a compiler would, to show how far that carries. Each odd
    /// round moves it the other way from the round before. Any other such result is opaque.
    Nudged { round: u64 },
}

/// `site` tells one instruction's results from another's. Lanes that agree go on agreeing.
pub fn nudged(format: Type, bits: u64, site: u64, round: u64) -> u64 {
    // Two moves that are both powers of two can cancel exactly, and the run then shows no effect of either.
    let sixteenths: u64 = [11, 13, 17, 19][(mix(site, !(round / 2)) % 4) as usize];
    let units = match format.bits() {
        16 => 2,
        32 => sixteenths << 6,
        _ => sixteenths << 16,
    };
    let sign = 1 << (format.bits() - 1);
    let size = bits & !sign;
    if size == 0 {
        return bits ^ sign;
    }
    // The first pair of rounds is exactly opposite. Later ones also vary from lane to lane.
    let key = if round < 2 { site } else { mix(site, bits) };
    let goes_up = (mix(key, round / 2) ^ round) & 1 == 0;
    let infinity = format.rounded(f64::INFINITY);
    if size >= infinity {
        bits
    } else if goes_up {
        bits & sign | (size + units).min(infinity - 1)
    } else {
        bits & sign | size.saturating_sub(units)
    }
}

#[cfg(test)]
mod tests {
    use super::{Type, nudged};

    /// As in `x - fpext(y * z)`, where a compiler may leave out the rounding of the product to a half.
    #[test]
    fn a_halfs_move_is_never_undone_by_a_singles() {
        let moved = |format: Type, number: f64, site, round| {
            format.float(nudged(format, format.rounded(number), site, round))
        };
        let (product, difference) = (0.046875, 0.875);
        for site in 0..20 {
            for round in 0..6 {
                let first = moved(Type::Float(16), product, site, round) - product;
                let second = moved(Type::Float(32), difference, site + 1, round) - difference;
                assert!((first.abs() - second.abs()).abs() >= first.abs() / 16.0);
            }
        }
    }
}
