//! Sets two lists side by side.

use crate::analysis::PerSide;
use crate::mir::longest_rising;

/// Interleaves two lists so that twins share a row wherever their order allows. No row is empty.
pub fn merge<T: Copy>(
    left: &[T],
    right: &[T],
    place_on_right: impl Fn(T) -> Option<usize>,
) -> Vec<PerSide<Option<T>>> {
    let places: Vec<_> = left.iter().map(|&item| place_on_right(item)).collect();
    let only_right = |&item: &T| PerSide::new(None, Some(item));
    let mut rows = Vec::with_capacity(left.len().max(right.len()));
    let mut next_on_right = 0;
    for (&item, place) in left.iter().zip(longest_rising(&places)) {
        if let Some(place) = place {
            rows.extend(right[next_on_right..place].iter().map(only_right));
            next_on_right = place + 1;
        }
        rows.push(PerSide::new(Some(item), place.map(|place| right[place])));
    }
    rows.extend(right[next_on_right..].iter().map(only_right));
    rows
}
