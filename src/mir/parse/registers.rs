//! Virtual registers: the `registers:` list, and operands that name a register.

use super::body::Reader;
use super::tokens::{Cursor, Fault, Read, digits, hexadecimal, opaque, word};
use super::yaml::{next_field, plain_register};
use crate::mir::target::{Class, PhysReg, SubReg};
use crate::mir::{
    Constraint, Diagnostic, Reg, RegFlags, RegName, RegOperand, Text, Tie, VReg, VRegInfo,
};
use nom::branch::alt;
use nom::character::complete::{char, u16};
use nom::combinator::all_consuming;
use nom::sequence::{delimited, preceded};

/// LLVM keeps the top bit of a register's number for itself.
const LARGEST_NUMBER: u32 = i32::MAX as u32;

impl<'a> Reader<'a, '_> {
    pub fn read_register_list(&mut self, list: &'a str) -> Result<(), Diagnostic> {
        let mut cursor = Cursor(list);
        while let Some((id, class)) = cursor.accept(plain_register) {
            self.list_plain_register(id, class)
                .map_err(|fault| self.diagnose(fault))?;
        }

        let mut entry = Vec::new();
        loop {
            let field = next_field(&mut cursor);
            if field.is_none_or(|(opens_entry, ..)| opens_entry) && !entry.is_empty() {
                self.list_register(&entry)
                    .map_err(|fault| self.diagnose(fault))?;
                entry.clear();
            }
            match field {
                Some((_, key, text)) => entry.push((key, text)),
                None if cursor.at_end() => return Ok(()),
                None => {
                    return Err(self.diagnose(cursor.expected("a field such as `id:` or `class:`")));
                }
            }
        }
    }

    fn list_plain_register(&mut self, id: &'a str, class: &'a str) -> Read<'a, VReg> {
        let reg = self.numbered_register(id)?;
        self.constrain(reg, class)?;
        self.function[reg].is_listed = true;
        Ok(reg)
    }

    fn list_register(&mut self, entry: &[(&'a str, &'a str)]) -> Read<'a, ()> {
        let field = |name| {
            entry
                .iter()
                .find(|(key, _)| *key == name)
                .map(|&(_, text)| text)
        };
        let (Some(id), Some(class)) = (field("id"), field("class")) else {
            return Err(Fault(
                entry[0].0,
                "a register needs an `id` and a `class`".into(),
            ));
        };
        let reg = self.list_plain_register(id, class)?;
        let [preferred, flags] = ["preferred-register", "flags"]
            .map(|name| self.function.keep(field(name).unwrap_or_default()));
        let info = &mut self.function[reg];
        info.preferred = preferred;
        info.flags = flags;
        Ok(())
    }

    fn new_register(&mut self, name: RegName, mention: &'a str) -> VReg {
        self.function
            .vregs
            .push(VRegInfo::new(name, Constraint::Unstated));
        self.first_mentions.push(mention);
        VReg::at(self.function.vregs.len() - 1)
    }

    fn numbered_register(&mut self, digits: &'a str) -> Read<'a, VReg> {
        let number = digits
            .parse()
            .ok()
            .or_else(|| {
                Cursor(digits)
                    .accept(all_consuming(hexadecimal))?
                    .try_into()
                    .ok()
            })
            .filter(|&number| number <= LARGEST_NUMBER);
        let number = number.ok_or_else(|| {
            Fault(
                digits,
                format!("a register's number is at most {LARGEST_NUMBER}"),
            )
        })?;
        // In what llc prints, a register's number is its place in the list.
        if self
            .function
            .vregs
            .get(number as usize)
            .is_some_and(|info| info.name == RegName::Number(number))
        {
            return Ok(VReg::at(number as usize));
        }
        if let Some(&known) = self.numbered.get(&number) {
            return Ok(known);
        }
        let reg = self.new_register(RegName::Number(number), digits);
        if reg.index() != number as usize {
            self.numbered.insert(number, reg);
        }
        Ok(reg)
    }

    fn named_register(&mut self, name: &'a str) -> VReg {
        if let Some(&known) = self.named.get(name) {
            return known;
        }
        let kept = self.function.keep(name);
        let reg = self.new_register(RegName::Word(kept), name);
        self.named.insert(name, reg);
        reg
    }

    fn constrain(&mut self, reg: VReg, name: &'a str) -> Read<'a, ()> {
        let known = self.function[reg].constraint;
        if known != Constraint::Unstated {
            let earlier = self.function.constraint_name(known);
            let conflict = || {
                format!(
                    "{} was given the class `{earlier}` earlier",
                    self.function.reg_name(reg)
                )
            };
            return if earlier == name {
                Ok(())
            } else {
                Err(Fault(name, conflict()))
            };
        }
        self.function[reg].constraint = match (
            Class::named_in(self.function.subtarget.arch, self.function.llvm(), name),
            name.parse(),
        ) {
            (Some(class), _) => Constraint::Class(class),
            (None, Ok(bank)) => Constraint::Bank(bank),
            _ if name == "_" => Constraint::Generic,
            _ => {
                self.warn_unknown("register class", name);
                Constraint::Unknown(self.function.keep(name))
            }
        };
        Ok(())
    }

    pub fn physical_register(&self, cursor: &mut Cursor<'a>) -> Read<'a, PhysReg> {
        let name = cursor.expect("a register", preceded(char('$'), word))?;
        PhysReg::named(self.function.subtarget.arch, name)
            .ok_or_else(|| Fault(name, format!("unknown register `${name}`")))
    }

    pub fn part(&self, cursor: &mut Cursor<'a>) -> Read<'a, SubReg> {
        let name = cursor.expect(
            "a subregister index",
            alt((word, delimited(char('"'), word, char('"')))),
        )?;
        SubReg::named(self.function.subtarget.arch, name)
            .ok_or_else(|| Fault(name, format!("unknown subregister index `{name}`")))
    }

    /// `None`, with nothing read, when the text is some other kind of operand.
    pub fn register_operand(&mut self, cursor: &mut Cursor<'a>) -> Read<'a, Option<RegOperand>> {
        let flags = register_flags(cursor);
        let reg: Reg = match cursor.0.as_bytes() {
            [b'%', b'0'..=b'9', ..] => {
                cursor.0 = &cursor.0[1..];
                let number = cursor.expect("a number", digits)?;
                self.numbered_register(number)?.into()
            }
            [b'$', ..] => self.physical_register(cursor)?.into(),
            [b'%', ..] if !names_no_register(cursor.0) => {
                cursor.0 = &cursor.0[1..];
                let name = cursor.expect("a register's name", word)?;
                self.named_register(name).into()
            }
            [b'_', ..] if word(&cursor.0[1..]).is_err() => {
                cursor.0 = &cursor.0[1..];
                PhysReg::NONE.into()
            }
            _ if flags.is_empty() => return Ok(None),
            _ => return Err(cursor.expected("a register")),
        };

        let mut operand = RegOperand::read(reg).with(flags);
        let touches_dot = cursor.0.starts_with('.');
        cursor.skip_blanks();
        // In a paste, dots that stand apart are a cut.
        if (touches_dot || !self.is_lenient) && cursor.eat(".") {
            operand.part = Some(self.part(cursor)?);
            cursor.skip_blanks();
        }
        if let Some(reg) = reg.as_virtual()
            && !cursor.0.starts_with("::")
            && cursor.eat(":")
        {
            self.constrain(reg, cursor.expect("a register class", word)?)?;
        }
        while cursor.0.trim_ascii_start().starts_with('(') {
            cursor.skip_blanks();
            self.tie_or_type(cursor, &mut operand)?;
        }
        Ok(Some(operand))
    }

    fn tie_or_type(&mut self, cursor: &mut Cursor<'a>, operand: &mut RegOperand) -> Read<'a, ()> {
        let mut tie = *cursor;
        if tie.eat("(")
            && tie.eat("tied-def")
            && let Some(result) = tie.accept(u16)
            && tie.eat(")")
        {
            operand.tied_to = Some(Tie::to(result));
            *cursor = tie;
            return Ok(());
        }
        let value_type = cursor.expect(
            "a type in parentheses",
            delimited(char('('), opaque(b')'), char(')')),
        )?;
        operand.flags |= RegFlags::SHOWS_TYPE;
        if let Some(reg) = operand
            .reg
            .as_virtual()
            .filter(|&reg| self.function[reg].value_type == Text::EMPTY)
        {
            self.function[reg].value_type = self.function.keep(value_type);
        }
        Ok(())
    }
}

fn register_flags(cursor: &mut Cursor) -> RegFlags {
    let mut flags = RegFlags::empty();
    while cursor
        .0
        .starts_with(|first: char| first.is_ascii_lowercase())
        && let Ok((rest, name)) = word(cursor.0)
    {
        flags |= match name {
            "implicit" => RegFlags::IMPLICIT,
            "implicit-def" => RegFlags::IMPLICIT | RegFlags::DEF,
            "def" => RegFlags::DEF,
            _ => match RegFlags::WORDS.iter().find(|(known, _)| *known == name) {
                Some(&(_, flag)) => flag,
                None => break,
            },
        };
        cursor.0 = rest;
        cursor.skip_blanks();
    }
    flags
}

/// For a text that starts with `%`.
fn names_no_register(text: &str) -> bool {
    let Ok((rest, kind)) = word(&text[1..]) else {
        return true;
    };
    rest.starts_with('.')
        && matches!(
            kind,
            "bb" | "subreg" | "stack" | "fixed-stack" | "const" | "jump-table" | "ir" | "ir-block"
        )
}
