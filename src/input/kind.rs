//! What a line is, judged from the line alone. This runs on every line of a large log, so it uses no patterns.

use crate::mir::target::{Arch, Opcode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Blank,
    /// Opens or closes a block of code.
    Fence,
    /// Says which pass a dump comes before or after.
    Banner,
    DumpStart,
    DumpEnd,
    /// `name:`, which starts a function in a `.mir` file.
    Name,
    /// `---`, between the documents of a `.mir` file.
    Rule,
    Label,
    /// `successors:`, `liveins:` or a bundle's closing brace.
    BlockList,
    Instruction,
    /// Stands for lines that are left out.
    Cut,
    Comment,
    Complaint,
    Ir,
    Diff,
    Assembly,
    Prose,
}

pub const DUMP_START: &str = "Machine code for function ";
pub const DUMP_END: &str = "End machine code for function";
pub const COMPLAINT: &str = "*** Bad machine code:";
/// The assembly printer verifies each instruction, even where the verifier is off.
pub const PRINTERS_COMPLAINT: &str = "error: Illegal instruction detected:";

impl Kind {
    pub fn of(line: &str) -> Kind {
        let remark = line.trim_start_matches(['#', ';', '/', ' ']);
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        if line.is_empty() {
            Kind::Blank
        } else if opcode_of(line).is_some() {
            Kind::Instruction
        } else if line.strip_prefix("bb.").is_some_and(is_label) {
            Kind::Label
        } else if starts(&["successors:", "liveins: $"]) || line == "}" {
            Kind::BlockList
        } else if remark.starts_with(DUMP_START) {
            Kind::DumpStart
        } else if remark.starts_with(DUMP_END) {
            Kind::DumpEnd
        } else if remark.starts_with("*** IR Dump")
            || remark.starts_with("*** MachineFunction at end of ISel")
        {
            Kind::Banner
        } else if line.starts_with(COMPLAINT) || is_printers_complaint(line) {
            Kind::Complaint
        } else if is_cut(remark) {
            Kind::Cut
        } else if starts(&["```", "~~~", "<details", "</details", "{code", "{noformat"]) {
            Kind::Fence
        } else if starts(&["diff --git", "@@ -", "+++ ", "--- a/"]) {
            Kind::Diff
        } else if line == "---" || line.starts_with("--- |") {
            Kind::Rule
        } else if line
            .strip_prefix("name:")
            .is_some_and(|name| !name.trim().is_empty())
        {
            Kind::Name
        } else if remark.len() < line.len() && !line.starts_with('/') || line.starts_with("//") {
            Kind::Comment
        } else if starts(&["define ", "attributes #", "target triple"]) {
            Kind::Ir
        } else if is_assembly(line) {
            Kind::Assembly
        } else {
            Kind::Prose
        }
    }

    pub fn is_body(self) -> bool {
        matches!(self, Kind::Label | Kind::BlockList | Kind::Instruction)
    }
}

fn is_label(after_prefix: &str) -> bool {
    let rest = after_prefix.trim_start_matches(|next: char| next.is_ascii_digit());
    rest.len() < after_prefix.len()
        && (rest.starts_with([':', '.']) || rest.starts_with(" ("))
        && rest.contains(':')
}

fn is_cut(line: &str) -> bool {
    let inside = line.trim_start_matches(['[', '(', '<', ' ']);
    let is_bracketed = inside.len() < line.len();
    let says_so = || {
        ["snip", "omitted", "elided", "more lines", "truncated"]
            .iter()
            .any(|word| inside.contains(word))
    };
    inside.starts_with("..")
        || inside.starts_with(". . .")
        || matches!(inside, "." | "⋮" | "⋯")
        || is_bracketed && says_so()
}

/// A test's CHECK line for it starts as a comment.
fn is_printers_complaint(line: &str) -> bool {
    line.ends_with('.') && !line.starts_with([';', '#']) && line.contains(PRINTERS_COMPLAINT)
}

pub fn starts_with_mnemonic(line: &str) -> bool {
    let prefixes = [
        "v_", "s_", "ds_", "global_", "buffer_", "flat_", "scratch_", "image_", "tbuffer_",
    ];
    prefixes.iter().any(|prefix| line.starts_with(prefix))
}

/// A sentence or a table of counts may start with a mnemonic too, but no operand follows it.
fn is_assembly(line: &str) -> bool {
    if !starts_with_mnemonic(line) {
        return line.starts_with(".LBB") || line.starts_with(".amdgcn_");
    }
    let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let is_mnemonic = |word: &str| {
        word.chars()
            .all(|next| next.is_alphanumeric() || next == '_')
    };
    words.next().is_some_and(is_mnemonic) && words.next().is_some_and(is_operand)
}

/// A register, a label or a counter. A number alone might be a count.
fn is_operand(word: &str) -> bool {
    let is_numbered = word.strip_prefix(['v', 's', 'a']).is_some_and(|number| {
        number.starts_with(|first: char| first.is_ascii_digit() || first == '[')
    });
    let names = [
        "vcc",
        "exec",
        "m0",
        "null",
        "ttmp",
        "flat_scratch",
        "hwreg(",
        ".L",
        "BB",
    ];
    is_numbered
        || word == "off"
        || word.contains("cnt(")
        || names.iter().any(|name| word.starts_with(name))
}

const REGISTER_FLAGS: [&str; 7] = [
    "dead",
    "undef",
    "early-clobber",
    "renamable",
    "killed",
    "implicit",
    "implicit-def",
];

fn starts_with_register(text: &str) -> bool {
    text.starts_with(['%', '$'])
        || text
            .split_once(' ')
            .is_some_and(|(first, _)| REGISTER_FLAGS.contains(&first))
}

/// The opcode of a line that reads as a machine instruction, of any target.
pub fn opcode_of(line: &str) -> Option<&str> {
    let assignment = starts_with_register(line)
        .then(|| line.split_once(" = "))
        .flatten();
    let is_result_word = |word: &str| {
        word.starts_with(['%', '$'])
            || word.contains('>')
            || matches!(word, "x" | "")
            || REGISTER_FLAGS.contains(&word)
    };
    if assignment.is_some_and(|(results, _)| !results.split(' ').all(is_result_word)) {
        return None;
    }
    let mut rest = assignment.map_or(line, |(_, rest)| rest.trim_ascii_start());
    while let Some((flag, tail)) = rest
        .split_once(' ')
        .filter(|_| !rest.starts_with(|first: char| first.is_ascii_uppercase()))
    {
        let flags = [
            "nnan",
            "ninf",
            "nsz",
            "arcp",
            "contract",
            "afn",
            "reassoc",
            "nuw",
            "nsw",
            "exact",
            "nofpexcept",
        ];
        let newer = [
            "disjoint",
            "nneg",
            "nusw",
            "samesign",
            "inbounds",
            "noconvergent",
            "nomerge",
            "unpredictable",
        ];
        if !flags.contains(&flag) && !newer.contains(&flag) && !flag.starts_with("frame-") {
            return None;
        }
        rest = tail;
    }
    let length = rest
        .bytes()
        .position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')
        .unwrap_or(rest.len());
    let (opcode, operands) = rest.split_at(length);
    let is_apart = operands.is_empty()
        || operands.starts_with([' ', ';', '\t'])
        || operands.starts_with("...");
    if !opcode.starts_with(|first: char| first.is_ascii_uppercase()) || !is_apart {
        return None;
    }
    // Without a result, it could be a sentence that starts with a capital.
    let operands = operands.trim_ascii_start();
    let is_shouted = || opcode.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    let is_known = || {
        [Arch::Amdgpu, Arch::AArch64]
            .iter()
            .any(|&arch| Opcode::named(arch, opcode).is_some())
    };
    let is_operand = |first: char| first.is_ascii_digit() || "-@&!<.;:{".contains(first);
    let has_plain_operands = operands.is_empty() && opcode.contains('_')
        || operands.starts_with(is_operand)
        || ["target-flags(", "intrinsic(", "debug-", "csr_"]
            .iter()
            .any(|word| operands.starts_with(word));
    let is_instruction = assignment.is_some()
        || starts_with_register(operands) && (is_shouted() || is_known())
        || has_plain_operands && is_known();
    is_instruction.then_some(opcode)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mnemonic_with_a_count_is_not_assembly() {
        let code = [
            "v_accvgpr_read_b32 v1, a0",
            "s_waitcnt vmcnt(0)",
            "scratch_store_dword off, v1, s32",
        ];
        let counts = [
            "v_accvgpr_read_b32",
            "v_accvgpr_read_b32 288",
            "s_nop: 12",
            "scratch_load / scratch_store",
        ];
        assert_eq!(code.map(Kind::of), [Kind::Assembly; 3]);
        assert_eq!(counts.map(Kind::of), [Kind::Prose; 4]);
    }

    #[test]
    fn tells_instructions_from_sentences_and_ir() {
        let instructions = [
            "%1:sreg_32 = nsw S_ADD_I32 %2, 1",
            "S_ENDPGM 0",
            "B %bb.2",
            "dead $scc = COPY %1",
            "SI_RETURN",
        ];
        let others = [
            "COPY is what I see",
            "%1 = add i32 %2, 1",
            "A 32-bit value",
            "See %2 for this",
            "%2 and %3 = PHI",
        ];
        assert_eq!(instructions.map(Kind::of), [Kind::Instruction; 5]);
        assert_eq!(others.map(Kind::of), [Kind::Prose; 5]);
    }
}
