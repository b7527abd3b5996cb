//! What the YAML before a function's body says of its frame and its special registers.

use crate::mir::Function;
use rustc_hash::FxHashMap;

fn header_lines(function: &Function) -> impl Iterator<Item = &str> {
    function.header.iter().flat_map(|part| part.lines())
}

/// The text after `key:` in a flow mapping, up to the next comma.
fn field<'a>(mapping: &'a str, key: &str) -> Option<&'a str> {
    let (_, value) = mapping.split_once(&format!(" {key}:"))?;
    Some(
        value
            .split([',', '}'])
            .next()?
            .trim()
            .trim_matches(['\'', '"']),
    )
}

/// An entry of `argumentInfo`.
pub struct Special<'a> {
    pub register: &'a str,
    /// The bits of the register that hold it, where it has only some.
    pub mask: Option<u32>,
}

pub fn special<'a>(function: &'a Function, key: &str) -> Option<Special<'a>> {
    let entry = header_lines(function)
        .find_map(|line| line.trim_start().strip_prefix(key)?.strip_prefix(':'))?;
    Some(Special {
        register: field(entry, "reg")?.trim_start_matches('$'),
        mask: field(entry, "mask").and_then(|mask| mask.parse().ok()),
    })
}

pub struct StackObject {
    /// Such as `%stack.0`.
    name: String,
    pub bytes: u64,
    /// Where it is among the arguments on the stack, if it is one.
    pub argument_offset: Option<u64>,
    is_spill_slot: bool,
}

impl StackObject {
    pub fn is_named_by(&self, operand: &str) -> bool {
        self.name == object_name(operand)
    }
}

/// `%stack.0` for `%stack.0.name`.
fn object_name(operand: &str) -> &str {
    let second_dot = operand.match_indices('.').nth(1);
    second_dot.map_or(operand, |(at, _)| &operand[..at])
}

pub fn stack_objects(function: &Function) -> Vec<StackObject> {
    let mut objects = Vec::new();
    for (key, prefix) in [("fixedStack:", "%fixed-stack"), ("stack:", "%stack")] {
        let lines = header_lines(function)
            .skip_while(|line| !line.starts_with(key))
            .skip(1);
        let list: String = lines
            .take_while(|line| line.starts_with([' ', '-']))
            .collect();
        for object in list.split('{').skip(1).map(|object| format!(" {object}")) {
            let number = |key| {
                field(&object, key)
                    .and_then(|text| text.parse::<u32>().ok())
                    .map_or(0, u64::from)
            };
            if let Some(id) = field(&object, "id") {
                objects.push(StackObject {
                    name: format!("{prefix}.{id}"),
                    bytes: number("size"),
                    is_spill_slot: field(&object, "type") == Some("spill-slot"),
                    argument_offset: (key == "fixedStack:").then(|| number("offset")),
                });
            }
        }
    }
    objects
}

/// Addresses in scratch for the objects on the stack, which a later pass will lay out.
pub struct Frame {
    addresses: FxHashMap<String, u64>,
    pub end: u64,
    /// Each one's name, and its size in bytes.
    pub spill_slots: Vec<(String, u32)>,
}

/// Where the stack pointer starts, in bytes of one lane. The objects lie above the outgoing arguments.
pub const STACK_START: u32 = 0x1000;

impl Frame {
    pub fn of(function: &Function) -> Frame {
        const ALIGNMENT: u64 = 256;
        let mut addresses = FxHashMap::default();
        let mut spill_slots = Vec::new();
        let mut next = 2 * u64::from(STACK_START);
        for object in stack_objects(function) {
            if object.is_spill_slot {
                spill_slots.push((object.name.clone(), object.bytes as u32));
            }
            addresses.insert(object.name, next);
            next += object.bytes.next_multiple_of(ALIGNMENT).max(ALIGNMENT);
        }
        Frame {
            addresses,
            end: next,
            spill_slots,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.addresses.is_empty()
    }

    pub fn has_incoming_arguments(&self) -> bool {
        self.addresses
            .keys()
            .any(|name| name.starts_with("%fixed-stack"))
    }

    /// Makes room for the callers' frames.
    pub fn move_above(&mut self, address: u64) {
        for object in self.addresses.values_mut() {
            *object += address;
        }
        self.end += address;
    }

    /// Of an operand such as `%stack.0.name`.
    pub fn address(&self, operand: &str) -> Option<u64> {
        self.addresses.get(object_name(operand)).copied()
    }
}
