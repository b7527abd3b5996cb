//! Says what a word means: a term from `terms.txt`, or an opcode, class or register from the tables.

mod hues;

pub use hues::{Hue, hue_of_bank, hue_of_register, hue_of_word};

use super::count;
use crate::mir::target::{Arch, Bank, Class, Llvm, Opcode, PhysReg, SubReg, Subtarget, Trait};

const TERMS: &str = include_str!("terms.txt");
/// Words that mean something else there.
const AARCH64_TERMS: &str = include_str!("aarch64.txt");

pub struct Definition {
    pub term: String,
    pub meaning: String,
}

/// Everything that can be said about a word as it stands in MIR or in an explanation.
pub fn define(word: &str, subtarget: &Subtarget) -> Option<Definition> {
    let bare = word
        .trim_start_matches(['$', '%', '.', ':'])
        .trim_start_matches("subreg.");
    let stem = bare
        .split('.')
        .next()
        .unwrap_or(bare)
        .trim_end_matches("_lo");
    let mut meanings = Vec::from_iter(term(stem, subtarget.arch).map(str::to_owned));
    if word.starts_with('$') {
        meanings.extend(
            PhysReg::named(subtarget.arch, bare).map(|reg| physical_register(reg, subtarget.llvm)),
        );
    } else {
        meanings.extend(from_tables(bare, subtarget));
    }
    (!meanings.is_empty()).then(|| Definition {
        term: word.to_owned(),
        meaning: meanings.join(" "),
    })
}

/// An opcode, a class or a subregister.
fn from_tables(name: &str, subtarget: &Subtarget) -> Option<String> {
    let arch = subtarget.arch;
    if let Some(opcode) = Opcode::named(arch, name) {
        // The tables have nothing to add about the likes of COPY.
        let is_told = opcode.is(Trait::GENERIC) && term(name, arch).is_some();
        return (!is_told).then(|| instruction(opcode, subtarget));
    }
    if let Some(class) = Class::named(arch, name) {
        return Some(register_class(class));
    }
    let bits = SubReg::named(arch, name)?.bits();
    Some(format!(
        "A subregister: bits {} to {} of the register.",
        bits.start,
        bits.end - 1
    ))
}

/// The definitions of the words in a text, each once, in order.
pub fn define_all(text: &str, subtarget: &Subtarget) -> Vec<Definition> {
    let mut found: Vec<Definition> = Vec::new();
    for definition in words(text).filter_map(|word| define(word, subtarget)) {
        if !found
            .iter()
            .any(|known| known.meaning == definition.meaning)
        {
            found.push(definition);
        }
    }
    found
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '$' | '*'))
        .filter(|word| !word.is_empty())
}

fn term(word: &str, arch: Arch) -> Option<&'static str> {
    // "AND" is a term and "and" is not, but "Score" and "$exec" are.
    let is_spelling = |known: &str| {
        known == word
            || (known.eq_ignore_ascii_case(word) && !matches!(known, "AND" | "NOT" | "OR"))
    };
    let own = if arch == Arch::AArch64 {
        AARCH64_TERMS
    } else {
        ""
    };
    let mut entries = own
        .lines()
        .chain(TERMS.lines())
        .filter_map(|line| line.split_once(": "));
    let (_, meaning) = entries.find(|(spellings, _)| spellings.split('|').any(is_spelling))?;
    Some(meaning)
}

fn bank_words(class: Class) -> &'static str {
    match class.bank() {
        Some(Bank::Sgpr) => "SGPRs",
        Some(Bank::Vgpr) => "VGPRs",
        Some(Bank::Agpr) => "AGPRs",
        Some(Bank::Either) => "VGPRs or AGPRs, as the register allocator chooses",
        Some(Bank::Gpr) => "GPRs",
        Some(Bank::Fpr) => "FPRs",
        _ if class.has_vgprs() => "SGPRs or VGPRs",
        _ => "special registers",
    }
}

fn register_class(class: Class) -> String {
    let limits = [
        ("align2", "It starts at an even register."),
        ("xm0", "It is never M0."),
        ("xexec", "It is never EXEC."),
        ("lo128", "It is among the first 128."),
    ];
    let limits = limits
        .into_iter()
        .filter(|(mark, _)| class.name().split('_').any(|piece| piece == *mark));
    let basics = format!(
        "A register class: {} in {}.",
        count(class.bits(), "bit"),
        bank_words(class)
    );
    limits.fold(basics, |all, (_, limit)| format!("{all} {limit}"))
}

fn physical_register(reg: PhysReg, llvm: Llvm) -> String {
    match reg.base_class(llvm) {
        Some(class) => format!(
            "A physical register: {} in {}.",
            count(class.bits(), "bit"),
            bank_words(class)
        ),
        None => "A physical register.".to_owned(),
    }
}

fn instruction(opcode: Opcode, subtarget: &Subtarget) -> String {
    let units = [
        (Trait::MAI, "An instruction of the matrix unit"),
        (
            Trait::WMMA,
            "A matrix instruction of the vector unit (VALU)",
        ),
        (Trait::SMEM, "A scalar memory instruction"),
        (
            Trait::DS,
            "An instruction for the memory that a workgroup shares",
        ),
        (Trait::FLAT, "A vector memory instruction"),
        (Trait::MUBUF, "A buffer instruction"),
        (Trait::MTBUF, "A buffer instruction"),
        (Trait::IMAGE, "An image instruction"),
        (Trait::VALU, "An instruction of the vector unit (VALU)"),
        (Trait::SALU, "An instruction of the scalar unit (SALU)"),
        (Trait::PRE_ISEL, "A generic instruction"),
    ];
    let mut sentences = vec![format!(
        "{}.",
        units
            .iter()
            .find(|(unit, _)| opcode.is(*unit))
            .map_or("An instruction", |found| found.1)
    )];
    let signature = opcode.under(subtarget.llvm);
    let operand = |index: usize| {
        let name = signature.operand_label(index);
        subtarget
            .operand_class(opcode, index)
            .map_or(name.clone(), |class| {
                format!(
                    "{name} ({}, {})",
                    count(class.bits(), "bit"),
                    bank_words(class)
                )
            })
    };
    let mut inputs: Vec<_> = (0..signature.slots().len()).map(operand).collect();
    let mut results: Vec<_> = inputs
        .drain(..signature.result_count().min(inputs.len()))
        .collect();
    results.extend(
        signature
            .implicit_results()
            .map(|reg| format!("${}", reg.name())),
    );
    inputs.extend(
        signature
            .implicit_inputs()
            .map(|reg| format!("${}", reg.name())),
    );
    for (verb, operands) in [("writes", results), ("takes", inputs)]
        .into_iter()
        .filter(|(_, operands)| !operands.is_empty())
    {
        sentences.push(format!("It {verb} {}.", operands.join(", ")));
    }
    sentences.join(" ")
}
