//! Sets two lists side by side.

use crate::analysis::PerSide;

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

/// Keeps as many of the places as can be in rising order, by patience sorting.
fn longest_rising(places: &[Option<usize>]) -> Vec<Option<usize>> {
    // `tails[n]` ends the best rising sequence of n + 1 places, and `earlier` links each sequence backwards.
    let mut tails: Vec<usize> = Vec::new();
    let mut earlier = vec![None; places.len()];
    for (index, &place) in places.iter().enumerate() {
        if place.is_none() {
            continue;
        }
        if tails.last().is_none_or(|&tail| places[tail] < place) {
            earlier[index] = tails.last().copied();
            tails.push(index);
        } else {
            let length = tails.partition_point(|&tail| places[tail] < place);
            earlier[index] = length.checked_sub(1).map(|shorter| tails[shorter]);
            tails[length] = index;
        }
    }
    let mut kept = vec![None; places.len()];
    let mut link = tails.last().copied();
    while let Some(index) = link {
        kept[index] = places[index];
        link = earlier[index];
    }
    kept
}
