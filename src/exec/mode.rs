//! The MODE register, which says how floats are rounded and whether denormals are kept.

use super::program::Decoder;
use super::registers::Source;
use super::wave::Wave;
use super::word::Word;
use crate::mir::Function;

const ROUNDING: u32 = 0xf;
const KEEPS_SINGLE_DENORMALS: u32 = 0x30;
const KEEPS_HALF_AND_DOUBLE_DENORMALS: u32 = 0xc0;
const IEEE: u32 = 1 << 9;
const SATURATES_SMALL_FLOATS: u32 = 1 << 23;

#[derive(Clone, Copy)]
pub struct FloatMode {
    register: u32,
    /// An instruction has set it in a way that mirstep does not follow.
    pub is_unknown: bool,
}

/// Rounds to nearest, and keeps denormals.
impl Default for FloatMode {
    fn default() -> FloatMode {
        FloatMode {
            register: KEEPS_SINGLE_DENORMALS | KEEPS_HALF_AND_DOUBLE_DENORMALS | IEEE,
            is_unknown: false,
        }
    }
}

impl FloatMode {
    /// As the function finds it.
    pub fn of(function: &Function) -> FloatMode {
        let mut mode = FloatMode::default();
        for (key, bit) in [
            ("fp32-input-denormals", 4),
            ("fp32-output-denormals", 5),
            ("fp64-fp16-input-denormals", 6),
            ("fp64-fp16-output-denormals", 7),
            ("ieee", 9),
        ] {
            if function.property(key) == Some("false") {
                mode.register &= !(1 << bit);
            }
        }
        mode
    }

    /// Whether it flushes denormal inputs or results of this width.
    pub fn flushes(self, bits: u32) -> bool {
        let keeps = if bits == 32 {
            KEEPS_SINGLE_DENORMALS
        } else {
            KEEPS_HALF_AND_DOUBLE_DENORMALS
        };
        self.register & keeps != keeps
    }

    /// An output modifier works only outside IEEE mode, and where denormal results are flushed.
    pub fn heeds_output_modifier(self, bits: u32) -> bool {
        let keeps_results = if bits == 32 { 1 << 5 } else { 1 << 7 };
        self.register & (IEEE | keeps_results) == 0
    }

    pub fn rounds_to_nearest(self) -> bool {
        self.register & ROUNDING == 0 && !self.is_unknown
    }

    /// Whether a 16-bit or 8-bit result that overflows becomes the largest finite number.
    pub fn saturates(self) -> bool {
        self.register & SATURATES_SMALL_FLOATS != 0
    }

    /// `field` is the operand of `s_setreg`. `None` if that names another register.
    pub fn with_field(self, field: u32, value: Word) -> Option<FloatMode> {
        const MODE: u32 = 1;
        if field & 0x3f != MODE {
            return None;
        }
        let start = field >> 6 & 31;
        let width = ((field >> 11 & 31) + 1).min(32 - start);
        let new = Word::known(self.register).with_field(start, width, value);
        Some(FloatMode {
            register: new.bits,
            is_unknown: self.is_unknown || new.as_known().is_none(),
        })
    }
}

pub struct SetMode {
    field: u32,
    value: Source,
}

impl SetMode {
    pub fn decode(inst: &Decoder) -> Option<SetMode> {
        let four_bits_from = |start: u32| 3 << 11 | start << 6 | 1;
        let field = match inst.name {
            "S_ROUND_MODE" => four_bits_from(0),
            "S_DENORM_MODE" => four_bits_from(4),
            name if name.starts_with("S_SETREG") => inst.inst.operands.get(1)?.as_imm()? as u32,
            _ => return None,
        };
        FloatMode::default().with_field(field, Word::known(0))?;
        Some(SetMode {
            field,
            value: inst.source(0)?,
        })
    }

    pub fn run(&self, wave: &mut Wave) {
        let value = wave.read_one(self.value, 32);
        wave.mode = wave
            .mode
            .with_field(self.field, value.word(0))
            .unwrap_or(wave.mode);
    }
}
