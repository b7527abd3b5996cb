//! The keys of a function's YAML that only some versions of llc read. Any other version refuses the file.

use super::Function;
use std::ops::RangeInclusive;

const EVER: u32 = u32::MAX;

/// How each one's line starts, and the versions that read it. Triton 3.9's second LLVM, which is past our 24, counts as 25.
const KEYS: [(&str, RangeInclusive<u32>); 20] = [
    ("hasEHCatchret:", 0..=20),
    ("savePoint:       ''", 0..=21),
    ("restorePoint:    ''", 0..=21),
    ("noSignedZerosFPMath:", 0..=22),
    ("hasFakeUses:", 20..=EVER),
    ("hasInitWholeWave:", 20..=EVER),
    ("isSSA:", 20..=EVER),
    ("maxMemoryClusterDWords:", 20..=EVER),
    ("noPhis:", 20..=EVER),
    ("noVRegs:", 20..=EVER),
    ("dynamicVGPRBlockSize:", 21..=EVER),
    ("hasEHContTarget:", 21..=EVER),
    ("scratchReservedForDynamicVGPRs:", 21..=EVER),
    ("isWholeWaveFunction:", 22..=EVER),
    ("numKernargPreloadSGPRs:", 22..=EVER),
    ("numWaveDispatchSGPRs:", 22..=EVER),
    ("numWaveDispatchVGPRs:", 22..=EVER),
    ("framePointerPolicy:", 23..=EVER),
    ("minNumAGPRs:", 23..=EVER),
    ("hasNoWWMPoolSGPRSpillFallback:", 25..=EVER),
];

impl Function {
    /// Drops the keys that its own version lacks. Returns whether it had any, and so was written by another.
    pub fn drop_foreign_keys(&mut self) -> bool {
        let major = self.llvm().number();
        let is_foreign = |line: &str| {
            let mut lacking = KEYS.iter().filter(|(_, readers)| !readers.contains(&major));
            lacking.any(|(key, _)| line.trim_ascii_start().starts_with(key))
        };
        let mut had_any = false;
        for part in &mut self.header {
            if part.lines().any(is_foreign) {
                let lines = part.split_inclusive('\n');
                *part = lines.filter(|line| !is_foreign(line)).collect();
                had_any = true;
            }
        }
        had_any
    }
}
