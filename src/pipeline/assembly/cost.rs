//! Which instructions are overhead.

use super::Instruction;
use super::loops::Loop;
use super::read::Body;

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

    /// Such as "2 scratch accesses".
    pub fn counted(self, number: u32) -> String {
        let ending = match self {
            _ if number == 1 => "",
            Cost::Scratch => "es",
            _ => "s",
        };
        format!("{number} {}{ending}", self.noun())
    }
}

pub fn mark(body: &mut Body, loops: &[Loop]) {
    let stack = stack_descriptor(body);
    for inst in &mut body.instructions {
        inst.cost = if is_bank_move(inst) {
            Some(Cost::BankMove)
        } else if is_scratch_access(inst, stack.as_deref()) {
            Some(Cost::Scratch)
        } else if inst.text.starts_with("v_readfirstlane") {
            Some(Cost::Readfirstlane)
        } else {
            None
        };
    }
    for found in loops.iter().filter(|found| found.is_innermost) {
        if let Some(branch) = waterfall_branch(&body.instructions, &found.instructions) {
            body.instructions[branch].cost = Some(Cost::Waterfall);
        }
    }
}

fn is_bank_move(inst: &Instruction) -> bool {
    // Apple's syntax puts the arrangement on the mnemonic, as in `mov.s`.
    let mnemonic = inst.mnemonic().split('.').next().unwrap_or_default();
    if !matches!(mnemonic, "fmov" | "mov" | "umov" | "smov" | "dup" | "ins") {
        return mnemonic.starts_with("v_accvgpr_");
    }
    let is_gpr = |operand: &str| operand.starts_with(['w', 'x']) || operand == "sp";
    let operands = inst.text.split(' ').skip(1).take(2);
    let banks: Vec<_> = operands
        .filter(|operand| !operand.starts_with('#'))
        .map(|operand| is_gpr(operand.trim_end_matches(',')))
        .collect();
    banks.contains(&true) && banks.contains(&false)
}

fn is_scratch_access(inst: &Instruction, stack: Option<&str>) -> bool {
    let is_spill = inst.comment.contains("-byte")
        && (inst.comment.contains(" Spill") || inst.comment.contains(" Reload"));
    let is_on_stack = inst.text.starts_with("buffer_")
        && stack.is_some_and(|descriptor| inst.text.contains(descriptor));
    is_spill || is_on_stack || inst.text.starts_with("scratch_")
}

/// The SGPRs through which buffer instructions reach private memory, on a CPU that uses no `scratch_` ones.
fn stack_descriptor(body: &Body) -> Option<String> {
    let uses_flat_scratch = |inst: &Instruction| inst.text.starts_with("scratch_");
    if !body.has_stack || body.instructions.iter().any(uses_flat_scratch) {
        return None;
    }
    if !body.is_kernel {
        return Some("s[0:3]".to_owned());
    }
    // A kernel starts by adding its wave's offset to the descriptor, in place.
    body.instructions.iter().find_map(|inst| {
        let mut operands = inst.text.strip_prefix("s_add_u32 s")?.split(", s");
        let first: u32 = operands.next()?.parse().ok()?;
        let is_in_place = operands.next()?.parse() == Ok(first) && operands.next().is_some();
        (is_in_place && first.is_multiple_of(4)).then(|| format!("s[{first}:{}]", first + 3))
    })
}

/// A waterfall loop reads one lane's value, runs the lanes that share it, and takes those out of EXEC.
fn waterfall_branch(instructions: &[Instruction], places: &[usize]) -> Option<usize> {
    let first = |starts: &[&str]| {
        places.iter().copied().find(|&place| {
            let text = &instructions[place].text;
            starts.iter().any(|start| text.starts_with(start))
        })
    };
    first(&["v_readfirstlane"])?;
    first(&["v_cmp_eq", "v_cmpx_eq"])?;
    first(&[
        "s_xor_b64 exec,",
        "s_xor_b32 exec_lo,",
        "s_andn2_wrexec",
        "s_and_not1_wrexec",
    ])?;
    first(&["s_cbranch_execnz", "s_cbranch_execz"])
}
