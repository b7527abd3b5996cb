//! What an instruction asks of the hardware, read from its assembly. Every figure is in cycles.

/// A wave has 64 lanes and a SIMD 16. An MFMA's pass and a wait state are as long.
pub const ISSUE: u32 = 4;
/// All four SIMDs of a compute unit are taken to be doing the same.
const SIMDS: u32 = 4;
const LANES: u32 = 64;
/// In bytes a cycle, between the LDS and each pair of SIMDs.
const LDS_BUS: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Processor {
    Gfx90a,
    #[strum(serialize = "gfx940", serialize = "gfx941", serialize = "gfx942")]
    Gfx942,
    Gfx950,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// Each is counted from its start.
    Matrix {
        busy: u32,
        blocks_issue: u32,
        blocks_vector: u32,
        blocks_packed: u32,
    },
    BankMove,
    Vector {
        cycles: u32,
    },
    /// Packed 32-bit arithmetic and dot products, which cannot run beneath an MFMA.
    Packed,
    Scalar,
    ScalarLoad,
    Nop {
        cycles: u32,
    },
    Lds {
        service: u32,
    },
    Memory {
        service: u32,
        is_flat: bool,
    },
    /// Until no more than this many accesses are outstanding.
    Wait {
        vm: Option<u32>,
        lgkm: Option<u32>,
    },
}

impl Operation {
    /// `None` for one whose time cannot be told, such as a call.
    pub fn of(processor: Processor, mnemonic: &str, operands: &str) -> Option<Operation> {
        let (unit, name) = mnemonic.split_at(mnemonic.bytes().position(|byte| byte == b'_')?);
        let name = &name[1..];
        match unit {
            "v" => vector(processor, name, operands),
            "s" => scalar(name, operands),
            "ds" => Some(lds(processor, name)),
            "buffer" | "global" | "scratch" | "flat" | "tbuffer" => {
                // The cache takes 16 cycles over anything wider than a dword.
                let is_wide = name.ends_with(['2', '3', '4']) && name.contains('x');
                Some(Operation::Memory {
                    service: SIMDS * if is_wide { 16 } else { 4 },
                    is_flat: unit == "flat",
                })
            }
            _ => None,
        }
    }

    pub(super) fn valu_cycles(self) -> u32 {
        match self {
            Operation::Matrix {
                blocks_vector,
                busy,
                ..
            } => blocks_vector.min(busy),
            Operation::Vector { cycles } => cycles,
            Operation::BankMove | Operation::Packed => ISSUE,
            _ => 0,
        }
    }
}

fn scalar(name: &str, operands: &str) -> Option<Operation> {
    Some(match name {
        "nop" => {
            let waits: u8 = operands.parse().ok()?;
            Operation::Nop {
                cycles: ISSUE * (u32::from(waits) + 1),
            }
        }
        "waitcnt" if operands == "0" => Operation::Wait {
            vm: Some(0),
            lgkm: Some(0),
        },
        "waitcnt" if !operands.contains("cnt(") => return None,
        "waitcnt" => Operation::Wait {
            vm: number_after(operands, "vmcnt("),
            lgkm: number_after(operands, "lgkmcnt("),
        },
        "swappc_b64" | "call_b64" | "sleep" => return None,
        _ if name.starts_with("load_") || name.starts_with("buffer_load_") => Operation::ScalarLoad,
        _ => Operation::Scalar,
    })
}

fn vector(processor: Processor, name: &str, operands: &str) -> Option<Operation> {
    let (stem, rest) = name.split_at(name.bytes().position(|byte| byte == b'_').unwrap_or(0));
    Some(match stem {
        "accvgpr" => Operation::BankMove,
        "mfma" | "smfmac" => return matrix(processor, name, operands),
        "exp" | "log" | "rcp" | "rsq" | "sqrt" | "sin" | "cos" => {
            let is_double_rate = processor == Processor::Gfx950 && !rest.contains("f64");
            Operation::Vector {
                cycles: if is_double_rate { 8 } else { 16 },
            }
        }
        "pk" if rest.ends_with("32") => Operation::Packed,
        _ if stem.starts_with("dot") => Operation::Packed,
        _ => Operation::Vector { cycles: ISSUE },
    })
}

fn lds(processor: Processor, name: &str) -> Operation {
    let width = name
        .split('_')
        .find_map(|word| word.get(1..)?.parse::<u8>().ok().filter(|&bits| bits >= 8));
    let pairs = if name.starts_with("read2") || name.starts_with("write2") {
        2
    } else {
        1
    };
    let bytes = pairs * u32::from(width.unwrap_or(0)).max(32) / 8;
    // Each bank serves four bytes a cycle.
    let banks = if processor == Processor::Gfx950 {
        64
    } else {
        32
    };
    let mut service = SIMDS * LANES * bytes / (4 * banks);
    if name.starts_with("write") {
        // The data share the bus with the address.
        service = service.max(2 * LANES * (bytes + 4) / LDS_BUS);
    }
    Operation::Lds { service }
}

fn matrix(processor: Processor, name: &str, operands: &str) -> Option<Operation> {
    let busy = ISSUE * passes(processor, name, operands)?;
    let sources = operands.split(',').skip(1).take(2).map(register_count);
    // It reads four registers of a source in each pass, before anything else can issue.
    let reading_passes = 1 + sources.max()? / 4;
    let blocks_issue = (ISSUE * reading_passes).min(busy);
    if processor == Processor::Gfx90a {
        let blocks_vector = if name.ends_with("f64") {
            busy
        } else {
            blocks_issue
        };
        return Some(Operation::Matrix {
            busy,
            blocks_issue,
            blocks_vector,
            blocks_packed: blocks_vector,
        });
    }
    let blocks_packed = busy + if reading_passes > 1 { 12 } else { 8 };
    let runs_on_valu = name.ends_with("_f32") || name.ends_with("_f64");
    let blocks_vector = if runs_on_valu {
        blocks_packed
    } else {
        blocks_issue
    };
    Some(Operation::Matrix {
        busy,
        blocks_issue,
        blocks_vector,
        blocks_packed,
    })
}

/// As LLVM's `SISchedule.td` has them, for a name such as `mfma_f32_16x16x32_f16`.
fn passes(processor: Processor, name: &str, operands: &str) -> Option<u32> {
    let (before, after) = name.split_once('x')?;
    let side: u32 = before.rsplit('_').next()?.parse().ok()?;
    let depth = number_after(after, "x")?;
    if name.ends_with("f64") {
        return match (side, processor) {
            (4, _) => Some(4),
            (16, Processor::Gfx950) => Some(16),
            (16, _) => Some(8),
            _ => None,
        };
    }
    let is_slow = if processor == Processor::Gfx90a {
        true
    } else if name.ends_with("f8f6f4") {
        // Formats 0 and 1 have eight bits, and 0 is not printed.
        let format = |field| number_after(operands, field).unwrap_or(0);
        format("cbsz:") <= 1 || format("blgp:") <= 1
    } else {
        depth <= 4 && !name.ends_with("xf32")
    };
    match (side, is_slow) {
        (4, _) => Some(2),
        (16, false) => Some(4),
        (16, true) | (32, false) => Some(8),
        (32, true) => Some(16),
        _ => None,
    }
}

/// 4 for `v[8:11]`.
fn register_count(operand: &str) -> u32 {
    match (number_after(operand, "["), number_after(operand, ":")) {
        (Some(first), Some(last)) => last.saturating_sub(first).min(31) + 1,
        _ => 1,
    }
}

fn number_after(text: &str, key: &str) -> Option<u32> {
    let mut starts = text.as_bytes().windows(key.len());
    let rest = &text[starts.position(|start| start == key.as_bytes())? + key.len()..];
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    rest[..digits].parse().ok()
}
