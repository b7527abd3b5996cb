//! A buffer, as numbers of a type.

use crate::exec::matrix::Element;
use crate::exec::{Buffer, Word};
use anyhow::{Result, anyhow, bail, ensure};

const NAMES: [(&str, Element); 16] = [
    ("f16", Element::F16),
    ("bf16", Element::Bf16),
    ("f32", Element::F32),
    ("f64", Element::F64),
    ("fp8", Element::Fp8),
    ("bf8", Element::Bf8),
    ("fp8fnuz", Element::Fp8Fnuz),
    ("bf8fnuz", Element::Bf8Fnuz),
    ("i8", Element::Signed(8)),
    ("i16", Element::Signed(16)),
    ("i32", Element::Signed(32)),
    ("i64", Element::Signed(64)),
    ("u8", Element::Unsigned(8)),
    ("u16", Element::Unsigned(16)),
    ("u32", Element::Unsigned(32)),
    ("u64", Element::Unsigned(64)),
];

pub fn element_named(name: &str) -> Result<Element> {
    match NAMES.iter().find(|(own, _)| *own == name) {
        Some(&(_, element)) => Ok(element),
        None => Err(anyhow!(
            "the types are {}",
            NAMES.map(|(name, _)| name).join(", ")
        )),
    }
}

pub fn element_name(element: Element) -> &'static str {
    match element {
        Element::Xf32 => "xf32",
        Element::Signed(4) => "i4",
        Element::Unsigned(4) => "u4",
        _ => NAMES
            .iter()
            .find(|(_, own)| *own == element)
            .map_or("", |(name, _)| name),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pub element: Element,
    /// `None` for one row that fills the buffer.
    pub shape: Option<Vec<usize>>,
}

impl Format {
    /// `None` if it has no shape.
    pub fn bytes(&self) -> Option<u64> {
        let count = element_count(self.shape.as_ref()?)? as u64;
        Some(count.saturating_mul(u64::from(self.element.bits() / 8)))
    }

    /// A file's shape stands if only the type is changed, to another of the same width.
    pub fn changed_to(&self, asked: &Format) -> Format {
        let mut format = asked.clone();
        if asked.shape.is_none() && asked.element.bits() == self.element.bits() {
            format.shape.clone_from(&self.shape);
        }
        format
    }
}

/// `None` if the count overflows.
pub fn element_count(shape: &[usize]) -> Option<usize> {
    shape
        .iter()
        .try_fold(1, |count: usize, &size| count.checked_mul(size))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Known(u64),
    Opaque,
    Undefined,
}

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn of(element: Element, bits: u64) -> Number {
        match element {
            Element::Signed(64) => Number::Integer((bits as i64).into()),
            Element::Unsigned(64) => Number::Integer(bits.into()),
            _ if element.is_integer() => Number::Integer(element.number(bits) as i128),
            _ => Number::Float(element.number(bits)),
        }
    }
}

pub struct Array {
    pub element: Element,
    pub shape: Vec<usize>,
    /// By rows.
    pub entries: Vec<Entry>,
}

impl Array {
    pub fn of(buffer: &Buffer, format: &Format) -> Result<Array> {
        let width = format.element.bits() as usize / 8;
        let room = buffer.bytes / width;
        let shape = format.shape.clone().unwrap_or(vec![room]);
        let Some(count) = element_count(&shape).filter(|&count| count <= room) else {
            bail!(
                "argument {} has room for only {room} numbers of its type",
                buffer.argument
            );
        };
        let entries =
            (0..count).map(|index| entry(&buffer.words, index * width, format.element.bits()));
        Ok(Array {
            element: format.element,
            shape,
            entries: entries.collect(),
        })
    }

    pub fn unknown_count(&self) -> usize {
        let is_unknown = |entry: &&Entry| !matches!(entry, Entry::Known(_));
        self.entries.iter().filter(is_unknown).count()
    }

    /// A float that is not known becomes a NaN. An integer has no such value.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let unknown = self.unknown_count();
        ensure!(
            unknown == 0 || !self.element.is_integer(),
            "{unknown} of its {} numbers are undefined or opaque; --json shows which",
            self.entries.len()
        );
        let nan = match self.element {
            Element::Fp8Fnuz | Element::Bf8Fnuz => 0x80,
            element => u64::MAX >> (65 - element.bits()),
        };
        let mut bytes = Vec::new();
        for entry in &self.entries {
            let bits = if let Entry::Known(bits) = entry {
                *bits
            } else {
                nan
            };
            bytes.extend(&bits.to_le_bytes()[..self.element.bits() as usize / 8]);
        }
        Ok(bytes)
    }
}

impl Entry {
    /// From the lowest bits of one or two words.
    pub fn of<const N: usize>(words: [Word; N], bits: u32) -> Entry {
        let mut value = 0;
        for word in words.iter().rev() {
            if word.undefined << 32_u32.saturating_sub(bits) != 0 {
                return Entry::Undefined;
            }
            value = value << 32 | u64::from(word.bits);
        }
        if words.iter().any(|word| word.is_opaque()) {
            Entry::Opaque
        } else {
            Entry::Known(value)
        }
    }
}

/// `start` is in bytes.
fn entry(words: &[Word], start: usize, bits: u32) -> Entry {
    let first = words[start / 4];
    match bits {
        64 => Entry::of([first, words[start / 4 + 1]], bits),
        _ => Entry::of([first.field(8 * (start as u32 % 4), bits)], bits),
    }
}
