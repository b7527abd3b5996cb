//! One instruction: results, flags, opcode, operands and whatever trails them.

use super::body::Reader;
use super::excerpt::{CUT, is_cut};
use super::tokens::{Cursor, Fault, Read, decimal, hexadecimal, opaque, word};
use crate::mir::target::{Llvm, Opcode, amdgpu::op, amdgpu::reg};
use crate::mir::{Diagnostic, Inst, InstId, Operand, Reg, RegFlags};
use nom::Offset;

const ATTACHMENTS: [&str; 8] = [
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "cfi-type",
    "deactivation-symbol",
    "debug-instr-number",
    "mmra",
];
const MASK_PREFIXES: [&str; 3] = ["csr_", "amdgpu_all", "CustomRegMask"];
/// The lower-case words that can start an operand.
const OPERAND_KEYWORDS: [&str; 17] = [
    "target-flags",
    "target-index",
    "blockaddress",
    "intrinsic",
    "intpred",
    "floatpred",
    "shufflemask",
    "liveout",
    "dbg-instr-ref",
    "lanemask",
    "half",
    "bfloat",
    "float",
    "double",
    "fp128",
    "ppc_fp128",
    "x86_fp80",
];

impl<'a> Reader<'a, '_> {
    pub fn instruction(&mut self, cursor: &mut Cursor<'a>) -> Read<'a, Inst> {
        let mut inst = Inst::new(
            Opcode::UNKNOWN,
            self.function.llvm(),
            std::mem::take(&mut self.spare_operands),
        );
        inst.source_offset = self.source.offset(cursor.0) as u32;
        while let Some(result) = self.register_operand(cursor)? {
            inst.operands.push(result.with(RegFlags::DEF).into());
            if cursor.eat("=") {
                break;
            } else if !cursor.eat(",") {
                return Err(cursor.expected("`=` after the result"));
            }
        }

        let name = self.flags_and_opcode(cursor, &mut inst)?;
        if !cursor.at_end() && !cursor.0.starts_with(['{', '}', ':']) {
            self.operand_or_attachment(cursor, &mut inst)?;
            while cursor.eat(",") || self.is_beside_cut(cursor, &inst) {
                // llc lets a comma end the list. In a paste, that shows a line cut short.
                if !self.is_lenient && (cursor.at_end() || cursor.0.starts_with(['{', ':'])) {
                    break;
                }
                self.operand_or_attachment(cursor, &mut inst)?;
            }
        }
        if cursor.eat("::") {
            inst.memory = self
                .function
                .keep(cursor.expect("a memory operand in parentheses", opaque(b';'))?);
        }
        inst.opens_bundle = cursor.eat("{");
        if !inst.opens_bundle && !cursor.at_end() && !cursor.0.starts_with('}') {
            return Err(cursor.expected("`,` or the end of the instruction"));
        }

        spell_vcc_as_llc_reads_it(&mut inst);
        self.check_shape(&inst, name)?;
        // One allocation of the right size, instead of several as the list grows.
        let exact = inst.operands.clone();
        self.spare_operands = std::mem::replace(&mut inst.operands, exact);
        self.spare_operands.clear();
        Ok(inst)
    }

    /// People leave out the commas around a cut.
    fn is_beside_cut(&self, cursor: &mut Cursor<'a>, inst: &Inst) -> bool {
        self.is_lenient
            && !cursor.at_end()
            && !cursor.0.starts_with(['{', '}', ':'])
            && (cursor.0.starts_with(CUT)
                || inst
                    .operands
                    .last()
                    .is_some_and(|&last| is_cut(&self.function, last)))
    }

    fn check_shape(&mut self, inst: &Inst, name: &'a str) -> Read<'a, ()> {
        let id = InstId::at(self.function.inst_capacity());
        let has_cut = self.is_lenient
            && inst
                .operands
                .iter()
                .any(|&operand| is_cut(&self.function, operand));
        if !has_cut && let Some(message) = super::shape::extra_operands(inst) {
            let thing = format!("more operands on `{name}`");
            self.warnings
                .push(Diagnostic::at(self.source, name, message).about_unknown(thing));
            self.function.gaps.overlong.insert(id);
            return Ok(());
        }
        if !has_cut {
            match super::shape::check_operands(inst) {
                Ok(()) => return Ok(()),
                Err(message) if !self.is_lenient => return Err(Fault(name, message)),
                Err(message) => self
                    .warnings
                    .push(Diagnostic::at(self.source, name, message)),
            }
        }
        self.function.gaps.cut.insert(id);
        Ok(())
    }

    fn flags_and_opcode(&mut self, cursor: &mut Cursor<'a>, inst: &mut Inst) -> Read<'a, &'a str> {
        let start = *cursor;
        let is_flag = |name: &str| {
            name.bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        let mut flags = "";
        while let Some((rest, _)) = word(cursor.0)
            .ok()
            .filter(|(rest, name)| is_flag(name) && rest.starts_with([' ', '\t', '/']))
        {
            cursor.0 = rest;
            flags = cursor.since(start);
            cursor.skip_blanks();
        }
        inst.flags = self.function.keep(flags);

        let name = cursor.expect("an instruction", word)?;
        let known = Opcode::named(self.function.subtarget.arch, name);
        match known.filter(|opcode| opcode.exists_in(self.function.llvm())) {
            Some(opcode) => inst.opcode = opcode,
            None if !name.starts_with(|first: char| first.is_ascii_uppercase()) => {
                return Err(start.expected("an instruction"));
            }
            None => {
                self.warn_unknown("opcode", name);
                inst.unknown_opcode = self.function.keep(name);
            }
        }
        Ok(name)
    }

    fn operand_or_attachment(&mut self, cursor: &mut Cursor<'a>, inst: &mut Inst) -> Read<'a, ()> {
        let operand = if self.is_lenient && cursor.eat(CUT) {
            Operand::Other(self.function.keep(CUT))
        } else if let Some(register) = self.register_operand(cursor)? {
            register.into()
        } else if let Some(number) = plain_integer(cursor, inst)? {
            Operand::Imm(number)
        } else if let Some(name) = cursor.0.strip_prefix("%subreg.") {
            cursor.0 = name;
            self.part(cursor)?.into()
        } else if cursor.0.starts_with("%bb.") {
            self.block_reference(cursor)?.into()
        } else {
            let text = cursor.expect("an operand", opaque(b','))?;
            let keyword = word(text).map_or("", |(_, keyword)| keyword);
            if keyword == "target-flags"
                && text
                    .rsplit(' ')
                    .next()
                    .is_some_and(|last| last.parse::<i64>().is_ok())
                && !text.contains(['@', '&', '<', '%', '+'])
            {
                let message = "a number with target flags is taken for a symbol, so decisions about it may differ from llc's";
                self.warnings
                    .push(Diagnostic::at(self.source, text, message));
            }
            if keyword == "debug-location" {
                inst.debug_location = self.function.keep(text[keyword.len()..].trim_ascii_start());
                return Ok(());
            } else if ATTACHMENTS.contains(&keyword) {
                // Before 23, llc prints `mmra` but cannot read it. It only relaxes memory ordering, so it is safe to lose.
                if keyword != "mmra" || inst.llvm >= Llvm::V23 {
                    let earlier = self.function.text(inst.attachments);
                    let all = if earlier.is_empty() {
                        text.to_owned()
                    } else {
                        format!("{earlier}, {text}")
                    };
                    inst.attachments = self.function.keep(&all);
                }
                return Ok(());
            } else if MASK_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
                Operand::RegMask(self.function.keep(text))
            } else if is_other_operand(text, keyword)
                || inst.is_unknown()
                || matches!(
                    inst.opcode,
                    op::CFI_INSTRUCTION | op::INLINEASM | op::INLINEASM_BR
                )
            {
                Operand::Other(self.function.keep(text))
            } else {
                return Err(Cursor(text).expected("an operand"));
            }
        };
        inst.operands.push(operand);
        Ok(())
    }
}

fn is_other_operand(text: &str, keyword: &str) -> bool {
    let is_typed_integer = keyword
        .strip_prefix(['i', 's', 'p'])
        .is_some_and(|bits| bits.parse::<u32>().is_ok());
    text.starts_with(['%', '@', '&', '!', '<', '.'])
        || is_typed_integer
        || OPERAND_KEYWORDS.contains(&keyword)
}

/// The numbers of inline assembly are followed by a remark, and are kept as text with it.
fn plain_integer<'a>(cursor: &mut Cursor<'a>, inst: &Inst) -> Read<'a, Option<i64>> {
    let start = *cursor;
    let number = match cursor.0.as_bytes() {
        // llc reads the bytes of an `escape` only in hexadecimal.
        _ if inst.opcode == op::CFI_INSTRUCTION => None,
        [b'0', b'x' | b'X', ..] => cursor.accept(hexadecimal),
        [b'0'..=b'9' | b'-', ..] => cursor.accept(decimal),
        _ => None,
    };
    let Some(number) = number else {
        return Ok(None);
    };
    if matches!(inst.opcode, op::INLINEASM | op::INLINEASM_BR) && cursor.0.starts_with(" /*") {
        *cursor = start;
        return Ok(None);
    }
    let bits = i64::try_from(number).or(u64::try_from(number).map(|unsigned| unsigned as i64));
    bits.map(Some).map_err(|_| {
        Fault(
            cursor.since(start),
            "this number does not fit in 64 bits".into(),
        )
    })
}

/// On wave32 llc prints an opcode's implicit `$vcc` as `$vcc_lo`, and then refuses to read that.
fn spell_vcc_as_llc_reads_it(inst: &mut Inst) {
    let (opcode, llvm) = (inst.opcode, inst.llvm);
    for operand in &mut inst.operands {
        if let Operand::Reg(register) = operand
            && register.reg == Reg::Physical(reg::VCC_LO)
            && register.has(RegFlags::IMPLICIT)
            && let signature = opcode.under(llvm)
            && signature
                .implicit_results()
                .chain(signature.implicit_inputs())
                .any(|known| known == reg::VCC)
        {
            register.reg = reg::VCC.into();
        }
    }
}
