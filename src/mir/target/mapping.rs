//! Where AArch64's `regbankselect` puts an instruction's scalars when nothing around it has a say.

use super::tables::{MAPPING_BANKS, MAPPING_LEANINGS, MAPPING_NAMES};
use super::{Arch, Bank, Leaning, Opcode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UsualBanks(u16);

impl UsualBanks {
    /// Those of an instruction that has nothing to do with floating point.
    const ORDINARY: UsualBanks = UsualBanks(0);

    fn named(name: &str) -> UsualBanks {
        MAPPING_NAMES
            .find(Arch::AArch64, name)
            .map_or(UsualBanks::ORDINARY, UsualBanks)
    }

    pub fn of_opcode(opcode: Opcode) -> UsualBanks {
        UsualBanks::named(opcode.name())
    }

    /// The name may end in types, as `llvm.aarch64.neon.faddv.f32.v2f32` does.
    pub fn of_intrinsic(mut name: &str) -> UsualBanks {
        let is_type = |word: &str| {
            word.ends_with(|last: char| last.is_ascii_digit())
                && word
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || b"nxvbfip".contains(&byte))
        };
        while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
            name = stem;
        }
        UsualBanks::named(name)
    }

    pub fn has(self, leaning: Leaning) -> bool {
        MAPPING_LEANINGS.row(self.0).has_bit(leaning.0)
    }

    /// The bank of a scalar. `place` counts the registers among the results, or among the inputs.
    pub fn bank(self, is_result: bool, place: usize, bits: u32) -> Bank {
        let banks =
            MAPPING_BANKS.row(4 * self.0 + 2 * u16::from(bits > 64) + u16::from(!is_result));
        banks
            .cells()
            .take(place + 1)
            .last()
            .and_then(Bank::of_bits)
            .unwrap_or(Bank::Gpr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_types_are_dropped_from_an_intrinsic() {
        let reads_fpr = |name| UsualBanks::of_intrinsic(name).has(Leaning::READS_FPR);
        assert!(reads_fpr("llvm.aarch64.neon.sqrdmulh.i32"));
        assert!(reads_fpr("llvm.aarch64.neon.faddv.f32.v2f32"));
        assert!(!reads_fpr("llvm.aarch64.neon.sqrdmulh.lane.v4i16.v4i16"));
    }
}
