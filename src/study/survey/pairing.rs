//! Pairs the kernels of two trees.
//!
//! A cache names its folders by a hash that changes with the compiler, and an autotuner leaves many builds of one
//! kernel. So kernels of one name and CPU pair by their path, or else by being the only ones, or else by their
//! configuration.

use super::sources::triton_options;
use super::{Change, Row, Verdict, changes};
use crate::open::files::read_text;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Those that an autotuner varies.
const TUNED_OPTIONS: [&str; 6] = [
    "num_warps",
    "num_stages",
    "num_ctas",
    "waves_per_eu",
    "matrix_instr_nonkdim",
    "kpack",
];

#[derive(Default)]
pub struct Pairing {
    /// The worse ones first.
    pub pairs: Vec<Pair>,
    /// Of the old tree, and of the new.
    pub unpaired: [Vec<Row>; 2],
}

pub struct Pair {
    pub old: Row,
    pub new: Row,
    pub changes: Vec<Change>,
}

impl Pair {
    pub fn verdict(&self) -> Verdict {
        self.changes
            .iter()
            .map(|change| change.verdict)
            .min()
            .unwrap_or(Verdict::Same)
    }
}

type Sides = [Vec<Row>; 2];

impl Pairing {
    /// Each side has its worst first.
    pub fn of(roots: [&Path; 2], sides: Sides) -> Pairing {
        let mut pairing = Pairing::default();
        let name = |_, row: &Row| (row.figures.name.clone(), row.figures.target.cpu.clone());
        for namesakes in grouped(sides, name) {
            if namesakes.iter().all(|side| side.len() == 1) {
                pairing.take_equal(vec![namesakes]);
                continue;
            }
            let path = |side: usize, row: &Row| {
                row.file.strip_prefix(roots[side]).ok().map(Path::to_owned)
            };
            let rest = pairing.take_equal(grouped(namesakes, path));
            let rest = pairing.take_equal(grouped(rest, |_, row| configuration(&row.file)));
            for (unpaired, rows) in pairing.unpaired.iter_mut().zip(rest) {
                unpaired.extend(rows);
            }
        }
        pairing.pairs.sort_by_key(Pair::verdict);
        pairing
    }

    /// Pairs each group that is as large on both sides, worst with worst, and returns the rest.
    fn take_equal(&mut self, groups: Vec<Sides>) -> Sides {
        let mut rest = Sides::default();
        for [mut old, mut new] in groups {
            if old.len() != new.len() {
                rest[0].extend(old);
                rest[1].extend(new);
                continue;
            }
            for side in [&mut old, &mut new] {
                side.sort_by_cached_key(|row| (row.badness(), changes::all_figures(&row.figures)));
            }
            for (old, new) in old.into_iter().zip(new) {
                let changes = changes::between(&old.figures, &new.figures);
                self.pairs.push(Pair { old, new, changes });
            }
        }
        rest
    }
}

fn grouped<Key: Ord>(sides: Sides, key: impl Fn(usize, &Row) -> Key) -> Vec<Sides> {
    let mut groups: BTreeMap<Key, Sides> = BTreeMap::new();
    for (side, rows) in sides.into_iter().enumerate() {
        for row in rows {
            groups.entry(key(side, &row)).or_default()[side].push(row);
        }
    }
    groups.into_values().collect()
}

/// Triton records no block sizes, but they show in the tensors that the kernel loads, stores and multiplies.
fn configuration(file: &Path) -> (Vec<Option<u64>>, BTreeSet<String>) {
    let options = triton_options(file).unwrap_or_default();
    let tuned = TUNED_OPTIONS.map(|name| options.get(name)?.as_u64());
    let ir = read_text(&file.with_extension("ttir"))
        .or_else(|_| read_text(&file.with_extension("ttgir")));
    let mut tensors = BTreeSet::new();
    for line in ir.unwrap_or_default().lines() {
        if ["load ", "store ", "tt.dot"]
            .iter()
            .any(|operation| line.contains(operation))
        {
            let types = line.split("tensor<").skip(1);
            tensors.extend(
                types
                    .filter_map(|rest| rest.split([',', '>']).next())
                    .map(str::to_owned),
            );
        }
    }
    (tuned.to_vec(), tensors)
}
