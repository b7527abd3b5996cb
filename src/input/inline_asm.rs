//! A dump spells the flags of inline assembly as words, and a `.mir` file as numbers or, from LLVM 23 on, as other words.

use crate::mir::target::{Arch, Class, Llvm};

const EXTRAS: [(&str, u32); 6] = [
    ("sideeffect", 1),
    ("alignstack", 2),
    ("inteldialect", 4),
    ("mayload", 8),
    ("maystore", 16),
    ("isconvergent", 32),
];
/// LLVM numbers them from 1.
const KINDS: [&str; 7] = [
    "reguse",
    "regdef",
    "regdef-ec",
    "clobber",
    "imm",
    "mem",
    "func",
];
const TIED: u32 = 1 << 31;
/// The code of the constraint `m`.
const PLAIN_MEMORY: u32 = 4;

/// `None` if the line is not in a dump's spelling.
pub fn as_in_mir_file(line: &str, arch: Arch, llvm: Llvm) -> Option<String> {
    let (code, rest) = line.split_at(line.find("\" [")? + 1);
    let mut operands = rest.split(", ");
    let extras: Vec<_> = operands
        .next()?
        .split_whitespace()
        .map(|word| word.trim_matches(['[', ']']))
        .collect();
    let bits: u32 = EXTRAS
        .iter()
        .filter(|(word, _)| extras.contains(word))
        .map(|(_, bit)| bit)
        .sum();
    let uses_words = llvm >= Llvm::V23;
    let mut respelt = match uses_words {
        true => format!("{code}, {}", extras.join(" ")),
        false => format!("{code}, {bits} /* {} */", extras.join(" ")),
    };

    let operands: Vec<_> = operands.collect();
    for (at, operand) in operands.iter().enumerate() {
        let Some(words) = descriptor(operand) else {
            respelt.extend([", ", operand]);
            continue;
        };
        if uses_words {
            respelt.extend([", ", words]);
            continue;
        }
        let is_member = |next: &&&str| {
            descriptor(next).is_none()
                && !next.starts_with(['!', '<'])
                && !next.starts_with("debug-")
        };
        let members = operands[at + 1..].iter().take_while(is_member);
        // Implicit operands follow the last group, but a group of physical registers is implicit too.
        let is_implicit = |operand: &str| operand.starts_with("implicit");
        let first = operands.get(at + 1).copied().unwrap_or_default();
        let count = members
            .take_while(|next| {
                next.starts_with("implicit ") == first.starts_with("implicit ")
                    && is_implicit(next) == is_implicit(first)
            })
            .count();
        respelt.push_str(&format!(
            ", {} /* {words} */",
            flag(words, arch, llvm)? | (count as u32 & 0x1fff) << 3
        ));
    }
    Some(respelt)
}

/// The words in `$0:[regdef:VGPR_32]`.
fn descriptor(operand: &str) -> Option<&str> {
    operand
        .strip_prefix('$')?
        .split_once(":[")?
        .1
        .strip_suffix(']')
}

fn flag(words: &str, arch: Arch, llvm: Llvm) -> Option<u32> {
    let first = words.split(' ').next()?;
    let (kind, class) = first.split_once(':').unwrap_or((first, ""));
    let number = KINDS.iter().position(|&known| known == kind)? as u32 + 1;
    Some(match words.split_once("tiedto:$") {
        Some((_, group)) => {
            number | TIED | u32::from(group.split(' ').next()?.parse::<u16>().ok()?) << 16
        }
        None if kind == "mem" => number | PLAIN_MEMORY << 16,
        None => {
            number
                | Class::named(arch, &class.to_lowercase())
                    .and_then(|class| class.number(llvm))
                    .map_or(0, |number| u32::from(number) + 1)
                    << 16
        }
    })
}
