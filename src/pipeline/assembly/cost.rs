//! Which instructions are overhead.

use super::code::{Code, Line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Cost {
    BankMove,
    Scratch,
    Readfirstlane,
    /// The branch that closes a waterfall loop.
    Waterfall,
}

impl Cost {
    pub const ALL: [Cost; 4] = [
        Cost::BankMove,
        Cost::Scratch,
        Cost::Readfirstlane,
        Cost::Waterfall,
    ];

    pub fn noun(self) -> &'static str {
        match self {
            Cost::BankMove => "bank move",
            Cost::Scratch => "scratch access",
            Cost::Readfirstlane => "readfirstlane",
            Cost::Waterfall => "waterfall loop",
        }
    }

    /// Such as "bank moves in loops".
    pub fn in_loops(self) -> String {
        match self {
            Cost::Waterfall => self.plural(),
            _ => format!("{} in loops", self.plural()),
        }
    }

    pub fn plural(self) -> String {
        let ending = if self == Cost::Scratch { "es" } else { "s" };
        format!("{}{ending}", self.noun())
    }

    /// Such as "2 scratch accesses".
    pub fn counted(self, number: u32) -> String {
        match number {
            1 => format!("1 {}", self.noun()),
            _ => format!("{number} {}", self.plural()),
        }
    }
}

/// What was found of one instruction.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub cost: Option<Cost>,
    /// The innermost, among `Figures::loops`.
    pub in_loop: Option<usize>,
    pub exposed_cycles: Option<u32>,
}

/// One for each instruction, with every cost but a waterfall loop's.
pub fn marks(code: &Code) -> Vec<Mark> {
    let stack = stack_descriptor(code);
    let mark = |line: &Line| {
        let cost = if is_bank_move(line) {
            Some(Cost::BankMove)
        } else if is_scratch_access(line, stack.as_deref()) {
            Some(Cost::Scratch)
        } else if line.mnemonic.starts_with("v_readfirstlane") {
            Some(Cost::Readfirstlane)
        } else {
            None
        };
        Mark {
            cost,
            ..Mark::default()
        }
    };
    code.lines.iter().map(mark).collect()
}

fn is_bank_move(line: &Line) -> bool {
    if line.mnemonic.as_bytes().get(1) == Some(&b'_') {
        return line.mnemonic.starts_with("v_accvgpr_");
    }
    // Apple's syntax puts the arrangement on the mnemonic, as in `mov.s`.
    let mnemonic = line.mnemonic.split('.').next().unwrap_or_default();
    if !matches!(mnemonic, "fmov" | "mov" | "umov" | "smov" | "dup" | "ins") {
        return false;
    }
    let is_gpr = |operand: &str| operand.starts_with(['w', 'x']) || operand == "sp";
    let operands = line.operands.split(',').take(2).map(str::trim);
    let banks: Vec<_> = operands
        .filter(|operand| !operand.starts_with('#'))
        .map(is_gpr)
        .collect();
    banks.contains(&true) && banks.contains(&false)
}

fn is_scratch_access(line: &Line, stack: Option<&str>) -> bool {
    // The head of a clause repeats the comments of the accesses in it.
    if line.mnemonic == "s_clause" {
        return false;
    }
    let is_spill = (line.comment.ends_with(" Spill") || line.comment.ends_with(" Reload"))
        && line.comment.contains("-byte");
    let is_on_stack = line.mnemonic.starts_with("buffer_")
        && stack.is_some_and(|descriptor| line.operands.contains(descriptor));
    is_spill || is_on_stack || line.mnemonic.starts_with("scratch_")
}

/// The SGPRs through which buffer instructions reach private memory, on a CPU that uses no `scratch_` ones.
fn stack_descriptor(code: &Code) -> Option<String> {
    let uses_flat_scratch = |line: &Line| line.mnemonic.starts_with("scratch_");
    let scratch_bytes = code.resources.scratch_bytes;
    if scratch_bytes == Some(0) || code.lines.iter().any(uses_flat_scratch) {
        return None;
    }
    if scratch_bytes.is_some() && !code.resources.is_kernel {
        return Some("s[0:3]".to_owned());
    }
    // A kernel starts by adding its wave's offset to the descriptor, in place.
    let additions = code
        .lines
        .iter()
        .filter(|line| line.mnemonic == "s_add_u32");
    let first = additions
        .filter_map(added_in_place)
        .find(|first| first.is_multiple_of(4))?;
    // Where no stack is stated, as in a disassembly, only the whole of that opening shows one.
    let carry = format!("s{0}, s{0}, 0", first + 1);
    let mut opening = code
        .lines
        .iter()
        .take_while(|line| !line.mnemonic.starts_with("s_waitcnt"));
    if scratch_bytes.is_none()
        && !opening.any(|line| line.mnemonic == "s_addc_u32" && line.operands == carry)
    {
        return None;
    }
    Some(format!("s[{first}:{}]", first + 3))
}

/// 4 for `s4, s4, s17`.
fn added_in_place(line: &Line) -> Option<u32> {
    let mut operands = line.operands.strip_prefix('s')?.split(", s");
    let first: u8 = operands.next()?.parse().ok()?;
    let is_in_place = operands.next()?.parse() == Ok(first) && operands.next().is_some();
    if is_in_place {
        Some(first.into())
    } else {
        None
    }
}

/// A waterfall loop reads one lane's value, runs the lanes that share it, and takes those out of EXEC.
pub fn waterfall_branch(lines: &[Line], places: &[usize]) -> Option<usize> {
    let first =
        |is_it: fn(&Line) -> bool| places.iter().copied().find(|&place| is_it(&lines[place]));
    first(|line| line.mnemonic.starts_with("v_readfirstlane"))?;
    first(|line| line.mnemonic.starts_with("v_cmp_eq") || line.mnemonic.starts_with("v_cmpx_eq"))?;
    first(|line| match line.mnemonic {
        "s_xor_b64" | "s_xor_b32" => line.operands.starts_with("exec"),
        other => other.starts_with("s_andn2_wrexec") || other.starts_with("s_and_not1_wrexec"),
    })?;
    first(|line| matches!(line.mnemonic, "s_cbranch_execnz" | "s_cbranch_execz"))
}
