//! A function's body: blocks, their lists of successors and live-ins, and their instructions.

use super::tokens::{Cursor, Fault, Read, hexadecimal, identifier, lines, opaque};
use crate::mir::{BlockId, Constraint, Diagnostic, Function, Operand, Position, Text, VReg};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{alphanumeric1, char, u32};
use nom::combinator::{all_consuming, consumed, map_res, opt};
use nom::sequence::preceded;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Reader<'a, 'w> {
    pub source: &'a str,
    pub function: Function,
    pub warnings: &'w mut Vec<Diagnostic>,
    /// Whether operands may be cut, as they are in pastes.
    pub is_lenient: bool,
    unknown_names: FxHashSet<&'a str>,
    pub numbered: FxHashMap<u32, VReg>,
    pub named: FxHashMap<&'a str, VReg>,
    /// For each register, where to point if it never gets a class.
    pub first_mentions: Vec<&'a str>,
    blocks: FxHashMap<u32, BlockId>,
    /// For each block that has no label yet, the first reference to it.
    pub awaited_blocks: FxHashMap<BlockId, &'a str>,
    pub spare_operands: Vec<Operand>,
}

impl<'a, 'w> Reader<'a, 'w> {
    pub fn new(source: &'a str, function: Function, warnings: &'w mut Vec<Diagnostic>) -> Self {
        Reader {
            source,
            function,
            warnings,
            is_lenient: false,
            unknown_names: FxHashSet::default(),
            numbered: FxHashMap::default(),
            named: FxHashMap::default(),
            first_mentions: Vec::new(),
            blocks: FxHashMap::default(),
            awaited_blocks: FxHashMap::default(),
            spare_operands: Vec::new(),
        }
    }

    pub fn diagnose(&self, Fault(piece, message): Fault) -> Diagnostic {
        Diagnostic::at(self.source, piece, message)
    }

    pub fn warn_unknown(&mut self, kind: &str, name: &'a str) {
        if self.unknown_names.insert(name) {
            let message = format!("LLVM {} has no {kind} `{name}`", self.function.llvm());
            let warning = Diagnostic::at(self.source, name, message);
            self.warnings
                .push(warning.about_unknown(format!("{kind} `{name}`")));
        }
    }

    pub fn read_body(mut self, body: &'a str) -> Result<Function, Diagnostic> {
        let outcome = lines(body)
            .try_for_each(|line| self.line(Cursor(line)))
            .and_then(|()| self.check_complete());
        outcome.map_err(|fault| self.diagnose(fault))?;
        infer_successors(&mut self.function);
        if !self.unknown_names.is_empty() || !self.function.gaps.overlong.is_empty() {
            self.function.trace_unclear_instructions();
        }
        Ok(self.function)
    }

    pub fn line(&mut self, mut cursor: Cursor<'a>) -> Read<'a, ()> {
        while !cursor.at_end() && !cursor.0.starts_with('#') {
            if cursor.0.starts_with("bb.") {
                self.label(&mut cursor)?;
                if self.is_lenient {
                    break;
                }
                continue;
            }
            let &block = self
                .function
                .layout
                .last()
                .ok_or_else(|| cursor.expected("a block label such as `bb.0:`"))?;
            if cursor.eat_key("successors") {
                self.function[block].successors.are_stated = true;
                self.list(&mut cursor, |reader, cursor| {
                    reader.successor(block, cursor)
                })?;
            } else if cursor.eat_key("liveins") {
                self.list(&mut cursor, |reader, cursor| reader.live_in(block, cursor))?;
            } else if cursor.eat("}") {
                let last = self.function.insts_backwards(block).next();
                if let Some(last) = last {
                    self.function[last].closes_bundle = true;
                }
            } else {
                let inst = self.instruction(&mut cursor)?;
                let inst = self.function.add_inst(inst);
                self.function.link(
                    inst,
                    Position {
                        block,
                        before: None,
                    },
                );
            }
        }
        Ok(())
    }

    fn list(
        &mut self,
        cursor: &mut Cursor<'a>,
        item: impl Fn(&mut Self, &mut Cursor<'a>) -> Read<'a, ()>,
    ) -> Read<'a, ()> {
        while !(cursor.at_end() || self.is_lenient && cursor.eat(super::CUT) && cursor.at_end()) {
            item(self, cursor)?;
            if !cursor.eat(",") && !cursor.at_end() {
                return Err(cursor.expected("`,` or the end of the list"));
            }
        }
        Ok(())
    }

    fn block_numbered(&mut self, number: u32, mention: &'a str) -> BlockId {
        *self.blocks.entry(number).or_insert_with(|| {
            let block = self.function.add_block(number);
            self.awaited_blocks.insert(block, mention);
            block
        })
    }

    fn label(&mut self, cursor: &mut Cursor<'a>) -> Read<'a, ()> {
        let (mention, number) =
            cursor.expect("a block's number", consumed(preceded(tag("bb."), u32)))?;
        let block = self.block_numbered(number, mention);
        if self.awaited_blocks.remove(&block).is_none() {
            return Err(Fault(
                mention,
                format!("there is already a block {mention}"),
            ));
        }
        let label = cursor.accept(opaque(b':')).unwrap_or_default();
        if !(cursor.eat(":") || self.is_lenient) {
            return Err(cursor.expected("`:` at the end of the block's label"));
        }
        // llc prints names that it cannot read, such as those with spaces. The block works without one.
        let (name, attributes) = label.split_at(
            label
                .find(" (")
                .or(label.find('(').filter(|&at| at == 0))
                .unwrap_or(label.len()),
        );
        let is_readable = all_consuming(opt(identifier)).parse(name).is_ok()
            && (name.is_empty() || name.starts_with('.'));
        self.function[block].label =
            self.function
                .keep(if is_readable { label } else { attributes });
        self.function.layout.push(block);
        Ok(())
    }

    pub fn block_reference(&mut self, cursor: &mut Cursor<'a>) -> Read<'a, BlockId> {
        let (mention, number) = cursor.expect(
            "a block such as `%bb.1`",
            consumed(preceded(tag("%bb."), u32)),
        )?;
        cursor.accept(preceded(char('.'), identifier));
        Ok(self.block_numbered(number, mention))
    }

    fn successor(&mut self, block: BlockId, cursor: &mut Cursor<'a>) -> Read<'a, ()> {
        let successor = self.block_reference(cursor)?;
        let mut probability = None;
        if cursor.eat("(") {
            let number = alt((map_res(hexadecimal, u32::try_from), u32));
            probability = Some(cursor.expect("a probability", number)?);
            if !cursor.eat(")") {
                return Err(cursor.expected("`)`"));
            }
        }
        self.function[block]
            .successors
            .edges
            .push((successor, probability));
        Ok(())
    }

    fn live_in(&mut self, block: BlockId, cursor: &mut Cursor<'a>) -> Read<'a, ()> {
        let reg = self.physical_register(cursor)?;
        let mut lanes = Text::EMPTY;
        if cursor.eat(":") {
            let mask = cursor.expect("a lane mask", alphanumeric1)?;
            lanes = self.function.keep(&format!(":{mask}"));
        }
        self.function[block].live_ins.push((reg, lanes));
        Ok(())
    }

    fn check_complete(&mut self) -> Read<'a, ()> {
        if let Some((_, &mention)) = self.awaited_blocks.iter().min_by_key(|(block, _)| **block) {
            return Err(Fault(
                mention,
                format!("the function has no block {mention}"),
            ));
        }
        for (info, mention) in self.function.vregs.iter_mut().zip(&self.first_mentions) {
            match info.constraint {
                Constraint::Unstated if info.value_type.is_empty() => {
                    return Err(Fault(
                        mention,
                        format!("%{mention} is never given a class, as in `%{mention}:vgpr_32`"),
                    ));
                }
                Constraint::Unstated => info.constraint = Constraint::Generic,
                _ => {}
            }
        }
        Ok(())
    }
}

/// A block with no `successors:` goes where its branches go, and on to the next block unless it ends in a barrier.
pub fn infer_successors(function: &mut Function) {
    for (place, block) in function.layout.clone().into_iter().enumerate() {
        if function[block].successors.are_stated {
            continue;
        }
        let insts = function
            .insts_of(block)
            .map(|inst| &function[inst])
            .filter(|inst| !inst.opcode.is_phi());
        let targets = insts
            .flat_map(|inst| &inst.operands)
            .filter_map(|operand| operand.as_block());
        let next = function
            .layout
            .get(place + 1)
            .filter(|_| function.falls_through(block));
        let mut seen = FxHashSet::default();
        let edges = targets
            .chain(next.copied())
            .filter(|&target| seen.insert(target))
            .map(|target| (target, None))
            .collect();
        function[block].successors.edges = edges;
    }
}
