//! A sparse table with an entry for each word of memory.

use super::Space;
use rustc_hash::FxHashMap;

/// LDS is small and used densely, so it is an array up to the size of the largest.
const LDS_BYTES: u64 = 320 << 10;

pub struct Words<T> {
    lds: Vec<Option<T>>,
    others: FxHashMap<(Space, u64), T>,
}

fn lds_index(space: Space, address: u64) -> Option<usize> {
    (space == Space::Lds && address < LDS_BYTES).then_some(address as usize / 4)
}

impl<T> Default for Words<T> {
    fn default() -> Self {
        Words {
            lds: Vec::new(),
            others: FxHashMap::default(),
        }
    }
}

impl<T> Words<T> {
    #[inline(always)]
    pub fn get(&self, space: Space, address: u64) -> Option<&T> {
        match lds_index(space, address) {
            Some(index) => self.lds.get(index)?.as_ref(),
            None => self.others.get(&(space, address / 4)),
        }
    }

    #[inline(always)]
    pub fn entry(&mut self, space: Space, address: u64, new: impl FnOnce() -> T) -> &mut T {
        let Some(index) = lds_index(space, address) else {
            return self.others.entry((space, address / 4)).or_insert_with(new);
        };
        if index >= self.lds.len() {
            self.lds.resize_with(index + 1, || None);
        }
        self.lds[index].get_or_insert_with(new)
    }

    /// Not counting the array.
    pub fn count(&self) -> usize {
        self.others.len()
    }

    pub fn global_addresses(&self) -> impl Iterator<Item = u64> {
        let global = self
            .others
            .keys()
            .filter(|(space, _)| *space == Space::Global);
        global.map(|&(_, index)| 4 * index)
    }

    /// Keeps the array.
    pub fn clear_sparse(&mut self) {
        self.others = FxHashMap::default();
    }
}
