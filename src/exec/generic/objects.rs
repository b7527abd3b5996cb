//! The objects on the stack and in LDS. They are laid out with gaps, so that an access past one's end is noticed.

use super::super::launch::StackObject;
use super::super::run::Stop;
use super::liberty::Liberty;
use super::register::pointer_bits;
use crate::mir::{Function, Operand};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The least gap between objects, and their alignment.
const GAP: u64 = 1024;
/// Between the stack's objects. A wild index is often near a power of two, so no such distance leads to another object.
const STACK_GAP: u64 = 37 * GAP;
/// The room for the arguments that a call passes on the stack.
const ARGUMENT_BYTES: u64 = 4096;
/// Far above the small numbers that a seed gives to a pointer argument.
const FIRST_STACK_OBJECT: u64 = 0x10_0000;
const FIRST_LDS_OBJECT: u64 = 0x4000;
const LDS_END: u64 = 1 << 20;

/// Objects are elsewhere in a run that takes liberties, which shows what depends on their addresses.
fn shift(liberty: Liberty) -> u64 {
    match liberty {
        Liberty::Plain => 0,
        Liberty::Marked | Liberty::Nudged { .. } => 85 * GAP,
    }
}

fn holds(object: &Range<u64>, address: u64, bytes: u32) -> bool {
    object.start <= address && address + u64::from(bytes) <= object.end
}

/// No address is used twice, so a new object never holds an old one's values.
pub struct Stack {
    used: u64,
    /// In the order of their addresses.
    objects: Vec<Range<u64>>,
    frames: Vec<StackFrame>,
}

struct StackFrame {
    earlier_objects: usize,
    incoming: u64,
    outgoing: u64,
    /// One for each of the function's stack objects.
    addresses: Vec<u64>,
}

impl Stack {
    pub fn new(liberty: Liberty) -> Stack {
        Stack {
            used: shift(liberty),
            objects: Vec::new(),
            frames: Vec::new(),
        }
    }

    fn allocate(&mut self, bytes: u64) -> Result<u64, Stop> {
        let start = FIRST_STACK_OBJECT + self.used;
        if bytes > 1 << 30 || self.used > 1 << 30 {
            return Err(Stop::MemoryLimit);
        }
        self.used += bytes.next_multiple_of(GAP) + STACK_GAP;
        self.objects.push(start..start + bytes);
        Ok(start)
    }

    /// A tail call's arguments replace its caller's own.
    pub fn push_frame(&mut self, objects: &[StackObject], is_tail: bool) -> Result<(), Stop> {
        let earlier_objects = self.objects.len();
        let incoming = match self.frames.last() {
            Some(caller) if is_tail => caller.incoming,
            Some(caller) => caller.outgoing,
            None => self.allocate(ARGUMENT_BYTES)?,
        };
        let mut addresses = Vec::new();
        for object in objects {
            addresses.push(match object.argument_offset {
                Some(offset) => incoming + offset,
                None => self.allocate(object.bytes)?,
            });
        }
        let outgoing = self.allocate(ARGUMENT_BYTES)?;
        self.frames.push(StackFrame {
            earlier_objects,
            incoming,
            outgoing,
            addresses,
        });
        Ok(())
    }

    pub fn pop_frame(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.objects.truncate(frame.earlier_objects);
        }
    }

    pub fn address(&self, object: usize) -> u64 {
        self.frames
            .last()
            .map_or(0, |frame| frame.addresses[object])
    }

    pub fn outgoing_arguments(&self) -> u64 {
        self.frames.last().map_or(0, |frame| frame.outgoing)
    }

    pub fn holds(&self, address: u64, bytes: u32) -> bool {
        let after = self
            .objects
            .partition_point(|object| object.start <= address);
        self.objects[..after]
            .last()
            .is_some_and(|object| holds(object, address, bytes))
    }
}

/// The LDS variables that a program uses.
pub struct LdsObjects {
    addresses: FxHashMap<String, u64>,
    objects: Vec<Range<u64>>,
}

impl LdsObjects {
    /// Variables of no size all start where the others end. With no others, that is 0 in every compile.
    pub fn of(ir: &str, functions: &[&Function]) -> LdsObjects {
        let used = symbols(functions);
        let mut lds = LdsObjects {
            addresses: FxHashMap::default(),
            objects: Vec::new(),
        };
        let mut dynamic = Vec::new();
        let mut next = FIRST_LDS_OBJECT;
        // The variables come before the functions.
        let lines = ir
            .lines()
            .map(str::trim_start)
            .take_while(|line| !line.starts_with("define "));
        for line in lines.filter(|line| line.starts_with('@')) {
            if let Some((name, rest)) = line.split_once(" = ")
                && used.contains(name)
                && let Some((_, mut rest)) = rest.split_once("addrspace(3) global ")
                && let Some(layout) = type_layout(&mut rest, ir, 0)
            {
                if layout.bytes == 0 {
                    dynamic.push(name);
                } else {
                    lds.addresses.insert(name.to_owned(), next);
                    lds.objects.push(next..next + layout.bytes);
                    next += layout.bytes.next_multiple_of(GAP) + GAP;
                }
            }
        }
        if lds.objects.is_empty() {
            next = 0;
        }
        if lds.objects.is_empty() || !dynamic.is_empty() {
            lds.objects.push(next..LDS_END);
        }
        lds.addresses
            .extend(dynamic.into_iter().map(|name| (name.to_owned(), next)));
        lds
    }

    /// Of a symbol such as `@tile`.
    pub fn address(&self, symbol: &str) -> Option<u64> {
        self.addresses.get(symbol).copied()
    }

    /// What a run adds to each address.
    pub fn shift(&self, liberty: Liberty) -> u64 {
        if self.is_fixed() { 0 } else { shift(liberty) }
    }

    pub fn holds(&self, address: u64, bytes: u32, liberty: Liberty) -> bool {
        let address = address.saturating_sub(self.shift(liberty));
        self.objects
            .iter()
            .any(|object| holds(object, address, bytes))
    }

    /// Whether every compile gives the variables these addresses.
    pub fn is_fixed(&self) -> bool {
        self.objects.first().is_some_and(|first| first.start == 0)
    }
}

fn symbols<'a>(functions: &[&'a Function]) -> FxHashSet<&'a str> {
    let mut symbols = FxHashSet::default();
    for function in functions {
        for inst in function.insts() {
            if let ("G_GLOBAL_VALUE", Some(&Operand::Other(text))) =
                (function.opcode_name(inst), function[inst].operands.get(1))
            {
                symbols.insert(function.text(text));
            }
        }
    }
    symbols
}

#[derive(Clone, Copy)]
struct TypeLayout {
    bytes: u64,
    alignment: u64,
}

impl TypeLayout {
    fn natural(bytes: u64, most_alignment: u64) -> TypeLayout {
        let alignment = bytes.next_power_of_two().min(most_alignment);
        TypeLayout {
            bytes: bytes.next_multiple_of(alignment),
            alignment,
        }
    }
}

fn eat(text: &mut &str, start: &str) -> bool {
    let rest = text.trim_start().strip_prefix(start);
    *text = rest.unwrap_or(text);
    rest.is_some()
}

fn next_word<'a>(text: &mut &'a str) -> &'a str {
    let trimmed = text.trim_start();
    let end = match trimmed.strip_prefix("%\"") {
        Some(quoted) => quoted.find('"').map(|end| end + 3),
        None => trimmed.find([' ', ',', ']', '>', '}', ')', '\n']),
    };
    let (word, rest) = trimmed.split_at(end.unwrap_or(trimmed.len()));
    *text = rest;
    word
}

/// Reads a type of the IR from the start of the text.
fn type_layout(text: &mut &str, ir: &str, depth: usize) -> Option<TypeLayout> {
    const DEEPEST: usize = 32;
    if depth > DEEPEST {
        return None;
    }
    let is_packed = eat(text, "<{");
    if is_packed || eat(text, "{") {
        let mut all = TypeLayout {
            bytes: 0,
            alignment: 1,
        };
        while !eat(text, if is_packed { "}>" } else { "}" }) {
            let field = type_layout(text, ir, depth + 1)?;
            let alignment = if is_packed { 1 } else { field.alignment };
            all.bytes = all.bytes.next_multiple_of(alignment) + field.bytes;
            all.alignment = all.alignment.max(alignment);
            eat(text, ",");
        }
        all.bytes = all.bytes.next_multiple_of(all.alignment);
        return Some(all);
    }
    let is_array = eat(text, "[");
    if is_array || eat(text, "<") {
        let count: u64 = next_word(text).parse().ok()?;
        eat(text, "x");
        let element = type_layout(text, ir, depth + 1)?;
        eat(text, if is_array { "]" } else { ">" });
        let bytes = count
            .checked_mul(element.bytes)
            .filter(|&bytes| bytes <= LDS_END)?;
        return Some(if is_array {
            TypeLayout { bytes, ..element }
        } else {
            TypeLayout::natural(bytes, GAP)
        });
    }
    let bits = match next_word(text) {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        "ptr" if eat(text, "addrspace(") => {
            let space = next_word(text).parse().ok()?;
            eat(text, ")");
            pointer_bits(space)
        }
        "ptr" => 64,
        name if name.starts_with('%') => {
            let (_, mut definition) = ir.split_once(&format!("{name} = type "))?;
            return type_layout(&mut definition, ir, depth + 1);
        }
        word => word.strip_prefix('i')?.parse().ok()?,
    };
    Some(TypeLayout::natural(bits.div_ceil(8).into(), 8))
}
