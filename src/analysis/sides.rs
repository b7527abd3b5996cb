//! Two runs are always a left one and a right one.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    #[default]
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    pub fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }

    /// This side, and then the other.
    pub fn first(self) -> [Side; 2] {
        [self, self.other()]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PerSide<T> {
    pub left: T,
    pub right: T,
}

impl<T> PerSide<T> {
    pub fn new(left: T, right: T) -> PerSide<T> {
        PerSide { left, right }
    }

    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> PerSide<T> {
        PerSide::new(make(Side::Left), make(Side::Right))
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> PerSide<U> {
        PerSide::new(change(self.left), change(self.right))
    }

    pub fn as_ref(&self) -> PerSide<&T> {
        PerSide::new(&self.left, &self.right)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.left, &self.right].into_iter()
    }
}

impl<T: Copy> PerSide<Option<T>> {
    /// What `side` has here, or else what the other side has.
    pub fn preferring(&self, side: Side) -> Option<(Side, T)> {
        side.first()
            .into_iter()
            .find_map(|side| Some((side, self[side]?)))
    }
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }
}
