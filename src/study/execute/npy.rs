//! NumPy's `.npy` files: a magic word, a header that is a Python dictionary, and the numbers.

use super::array::{Array, Format, element_count};
use crate::exec::matrix::Element;
use anyhow::{Context, Result, bail, ensure};

const MAGIC: &[u8] = b"\x93NUMPY";
pub const MOST_HEADER_BYTES: u64 = 1 << 16;

/// NumPy has no bfloat16. `ml_dtypes` saves one as two bytes of no type.
const TYPES: [(&str, Element); 14] = [
    ("f2", Element::F16),
    ("f4", Element::F32),
    ("f8", Element::F64),
    ("V2", Element::Bf16),
    ("i1", Element::Signed(8)),
    ("i2", Element::Signed(16)),
    ("i4", Element::Signed(32)),
    ("i8", Element::Signed(64)),
    ("u1", Element::Unsigned(8)),
    ("u2", Element::Unsigned(16)),
    ("u4", Element::Unsigned(32)),
    ("u8", Element::Unsigned(64)),
    ("b1", Element::Unsigned(8)),
    ("V1", Element::Unsigned(8)),
];

pub fn is_array(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// The numbers come back little-endian, as a GPU has them.
pub fn read(file: &[u8]) -> Result<(Format, Vec<u8>)> {
    let (header, data) = split(file).context("its .npy header is cut short")?;
    let broken = "its .npy header is not as NumPy writes it";
    let description = value(header, "descr").context(broken)?;
    let description = description
        .split('\'')
        .nth(1)
        .filter(|_| description.starts_with('\''));
    let description = description.context("it is an array of records, not of numbers")?;
    let code = description.trim_start_matches(['<', '>', '|', '=']);
    let Some(&(_, element)) = TYPES.iter().find(|(own, _)| *own == code) else {
        bail!("its type, {description}, is not one of integers or real floats");
    };
    let shape = value(header, "shape").and_then(shape).context(broken)?;
    let is_by_columns = value(header, "fortran_order")
        .context(broken)?
        .starts_with("True");
    ensure!(
        !is_by_columns || shape.iter().filter(|&&size| size > 1).count() <= 1,
        "it is stored by columns; save numpy.ascontiguousarray of it"
    );

    let width = element.bits() as usize / 8;
    let wanted = element_count(&shape).and_then(|count| count.checked_mul(width));
    ensure!(
        wanted == Some(data.len()),
        "its {} bytes of numbers do not fit its shape",
        data.len()
    );
    let mut data = data.to_vec();
    if description.starts_with('>') {
        for number in data.chunks_mut(width) {
            number.reverse();
        }
    }
    let shape = Some(shape);
    Ok((Format { element, shape }, data))
}

/// After the first version, the header's length takes four bytes.
fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (&[version, _], rest) = file.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (length, rest) = rest.split_at_checked(if version == 1 { 2 } else { 4 })?;
    let length = length
        .iter()
        .rev()
        .fold(0, |length, &byte| length << 8 | usize::from(byte));
    let (header, data) = rest.split_at_checked(length)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// The text from a key's value on.
fn value<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}':"))?.1.trim_start())
}

fn shape(text: &str) -> Option<Vec<usize>> {
    let (sizes, _) = text.strip_prefix('(')?.split_once(')')?;
    let sizes = sizes
        .split(',')
        .map(str::trim)
        .filter(|size| !size.is_empty());
    sizes.map(|size| size.parse().ok()).collect()
}

pub fn write(array: &Array) -> Result<Vec<u8>> {
    const ALIGNMENT: usize = 64;
    let known = TYPES.iter().find(|(_, own)| *own == array.element);
    let code = known.map_or("V1", |(code, _)| code);
    let sizes: Vec<_> = array.shape.iter().map(usize::to_string).collect();
    let sizes = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
    let header = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before;

    let mut file = MAGIC.to_vec();
    file.extend([1, 0]);
    file.extend(
        u16::try_from(length)
            .context("its shape is too long")?
            .to_le_bytes(),
    );
    file.extend(format!("{header:0$}\n", length - 1).bytes());
    file.extend(array.bytes()?);
    Ok(file)
}
