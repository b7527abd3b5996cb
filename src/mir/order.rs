//! Which items of a list have kept their order.

/// Keeps as many of the places as can be in rising order, by patience sorting.
pub fn longest_rising(places: &[Option<usize>]) -> Vec<Option<usize>> {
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
