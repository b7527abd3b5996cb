//! Reads the arrays that the build script packed. They hold no pointers, so they cost nothing at start-up.

use super::hash::name_hash;
use super::{Arch, Llvm};
use std::ops::Range;

const ABSENT: u16 = u16::MAX;

#[inline]
fn extent(bounds: &[u8], index: u16) -> Range<usize> {
    let bound = |at: usize| u32::from_le_bytes(bounds.as_chunks().0[at]) as usize;
    bound(index.into())..bound(usize::from(index) + 1)
}

/// Rows of numbers, each as long as it needs to be.
pub struct Rows {
    pub bounds: &'static [u8],
    pub cells: &'static [u8],
}

impl Rows {
    #[inline]
    pub fn row(&self, index: u16) -> Row {
        Row(&self.cells.as_chunks().0[extent(self.bounds, index)])
    }
}

#[derive(Clone, Copy)]
pub struct Row(&'static [[u8; 2]]);

impl Row {
    #[inline]
    pub fn at(self, column: usize) -> u16 {
        u16::from_le_bytes(self.0[column])
    }

    /// `None` past the end of the row, and where the table says `-`.
    #[inline]
    pub fn get(self, column: usize) -> Option<u16> {
        self.0
            .get(column)
            .map(|&cell| u16::from_le_bytes(cell))
            .filter(|&cell| cell != ABSENT)
    }

    /// The cell of a version, in a row that starts with a column for each.
    #[inline]
    pub fn under(self, llvm: Llvm) -> Option<u16> {
        self.get(llvm as usize)
    }

    pub fn cells(self) -> impl ExactSizeIterator<Item = u16> + Clone {
        self.0.iter().map(|&cell| u16::from_le_bytes(cell))
    }

    #[inline]
    pub fn has_bit(self, bit: u16) -> bool {
        self.0
            .get(usize::from(bit / 16))
            .is_some_and(|&word| u16::from_le_bytes(word) >> (bit % 16) & 1 == 1)
    }

    pub fn first_common_bit(self, other: Row) -> Option<u16> {
        let words = self
            .cells()
            .zip(other.cells())
            .map(|(ours, theirs)| ours & theirs);
        (0..)
            .zip(words)
            .find(|&(_, word)| word != 0)
            .map(|(at, word)| at * 16 + word.trailing_zeros() as u16)
    }
}

/// Names by id, with a hash table for each target.
pub struct Names {
    pub bounds: &'static [u8],
    pub text: &'static str,
    pub slots: Rows,
}

impl Names {
    #[inline]
    pub fn name(&self, id: u16) -> &'static str {
        &self.text[extent(self.bounds, id)]
    }

    #[inline]
    pub fn find(&self, arch: Arch, name: &str) -> Option<u16> {
        let slots = self.slots.row(arch as u16);
        let last = slots.0.len() - 1;
        (name_hash(name) & last..)
            .map_while(|slot| slots.get(slot & last))
            .find(|&id| &self.text.as_bytes()[extent(self.bounds, id)] == name.as_bytes())
    }

    /// The ids of one target, in no particular order.
    pub fn ids(&self, arch: Arch) -> impl Iterator<Item = u16> + use<> {
        self.slots
            .row(arch as u16)
            .cells()
            .filter(|&id| id != ABSENT)
    }
}
