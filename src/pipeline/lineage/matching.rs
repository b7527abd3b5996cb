//! Finds what each instruction was one pass earlier. A dump gives instructions no names, so this goes by evidence,
//! the strongest first:
//!
//! 1. The same opcode and operands, which follows an instruction that has moved.
//! 2. The same opcode in the same order, which follows a renaming and shows what became of each register.
//! 3. For a copy, operands that agree with that renaming. Order alone says little, since most copies vanish.
//! 4. A result in common with an instruction that is gone, which follows an expansion.

use super::listing::{Home, Line, Listing, Run};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp};
use std::collections::VecDeque;
use std::hash::Hash;

/// In cells. Past this, copies are paired with the first that agrees.
const LARGEST_TABLE: usize = 1 << 22;
/// In lines. No search for one line's parent looks at more, which keeps the whole linear.
const NEIGHBOURHOOD: usize = 512;

/// For each line of `new`, its place in `old`. Several may have the same one.
pub fn parents(old: &Listing, new: &Listing) -> Vec<Option<usize>> {
    let mut matching = Matching {
        old,
        new,
        parents: vec![None; new.lines.len()],
        is_taken: vec![false; old.lines.len()],
        old_blocks: Vec::new(),
    };
    matching.pair_unique();
    matching.pair_blocks();
    matching.pair_equal(true);
    matching.pair_equal(false);
    for gap in matching.gaps() {
        matching.pair_in_order(&gap);
    }
    let renaming = Renaming::of(&matching);
    for gap in matching.gaps() {
        matching.pair_copies(&gap, &renaming);
    }
    matching.pair_expansions();
    matching.parents
}

/// The places at which two sequences agree.
pub fn in_common<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        if let DiffOp::Equal { .. } = step {
            pairs.extend(step.old_range().zip(step.new_range()));
        }
    }
    pairs
}

struct Matching<'s, 'a> {
    old: &'s Listing<'a>,
    new: &'s Listing<'a>,
    parents: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// For each new block, the old one that most of it is from.
    old_blocks: Vec<Option<usize>>,
}

/// The unpaired lines that follow one pair.
#[derive(Default)]
struct Gap {
    old: Vec<usize>,
    new: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GapStart {
    Block(Option<usize>),
    After(usize),
}

/// Where the lines with one content are.
#[derive(Default)]
enum Places {
    #[default]
    None,
    One(u32),
    Several,
}

impl Places {
    fn add(&mut self, place: usize) {
        *self = match self {
            Places::None => Places::One(place as u32),
            _ => Places::Several,
        };
    }
}

type Content<'s, 'a> = (&'a str, &'s [Run], u64);

fn content<'s, 'a>(line: &'s Line<'a>) -> Content<'s, 'a> {
    (line.opcode, &line.runs, line.constants)
}

impl Matching<'_, '_> {
    fn pair(&mut self, old: usize, new: usize) {
        self.parents[new] = Some(old);
        self.is_taken[old] = true;
    }

    fn pair_unique(&mut self) {
        let mut found: FxHashMap<_, (Places, Places)> = FxHashMap::default();
        for (place, line) in self.old.lines.iter().enumerate() {
            found.entry(content(line)).or_default().0.add(place);
        }
        for (place, line) in self.new.lines.iter().enumerate() {
            if let Some((_, new)) = found.get_mut(&content(line)) {
                new.add(place);
            }
        }
        for alike in found.into_values() {
            if let (Places::One(old), Places::One(new)) = alike {
                self.pair(old as usize, new as usize);
            }
        }
    }

    /// Some passes renumber the blocks.
    fn pair_blocks(&mut self) {
        let old = self.old;
        let new = self.new;
        let by_number: FxHashMap<_, _> = old.blocks.iter().zip(0..).collect();
        let mut votes = vec![FxHashMap::default(); new.blocks.len()];
        for (line, parent) in new.lines.iter().zip(&self.parents) {
            if let Some(parent) = *parent {
                *votes[line.block]
                    .entry(old.lines[parent].block)
                    .or_insert(0) += 1;
            }
        }
        for (block, votes) in new.blocks.iter().zip(votes) {
            let most_voted = votes
                .into_iter()
                .max_by_key(|&(block, count)| (count, block));
            let same_number = || by_number.get(block).copied();
            self.old_blocks
                .push(most_voted.map(|(block, _)| block).or_else(same_number));
        }
    }

    fn pair_equal(&mut self, needs_same_block: bool) {
        let old = self.old;
        let new = self.new;
        let mut waiting: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for (place, line) in old.lines.iter().enumerate() {
            if !self.is_taken[place] {
                let key = (content(line), needs_same_block.then_some(line.block));
                waiting.entry(key).or_default().push_back(place);
            }
        }
        for (place, line) in new.lines.iter().enumerate() {
            let block = self.old_blocks[line.block].filter(|_| needs_same_block);
            if self.parents[place].is_none()
                && let Some(alike) = waiting.get_mut(&(content(line), block))
                && let Some(parent) = alike.pop_front()
            {
                self.pair(parent, place);
            }
        }
    }

    fn gaps(&self) -> Vec<Gap> {
        let mut gaps: FxHashMap<GapStart, Gap> = FxHashMap::default();
        let mut start = GapStart::Block(None);
        for (place, line) in self.old.lines.iter().enumerate() {
            if place == 0 || self.old.lines[place - 1].block != line.block {
                start = GapStart::Block(Some(line.block));
            }
            match self.is_taken[place] {
                true => start = GapStart::After(place),
                false => gaps.entry(start).or_default().old.push(place),
            }
        }
        for (place, line) in self.new.lines.iter().enumerate() {
            if place == 0 || self.new.lines[place - 1].block != line.block {
                start = GapStart::Block(self.old_blocks[line.block]);
            }
            match self.parents[place] {
                Some(parent) => start = GapStart::After(parent),
                None => gaps.entry(start).or_default().new.push(place),
            }
        }
        let has_both = |gap: &Gap| !gap.old.is_empty() && !gap.new.is_empty();
        gaps.into_values().filter(has_both).collect()
    }

    /// The copies of a gap, or all but them.
    fn part_of(&self, gap: &Gap, wants_copies: bool) -> Gap {
        let chosen = |listing: &Listing, places: &[usize]| {
            let is_wanted = |&place: &usize| listing.lines[place].is_copy == wants_copies;
            places.iter().copied().filter(is_wanted).collect()
        };
        Gap {
            old: chosen(self.old, &gap.old),
            new: chosen(self.new, &gap.new),
        }
    }

    fn pair_in_order(&mut self, gap: &Gap) {
        let gap = self.part_of(gap, false);
        let old: Vec<_> = gap
            .old
            .iter()
            .map(|&place| self.old.lines[place].opcode)
            .collect();
        let new: Vec<_> = gap
            .new
            .iter()
            .map(|&place| self.new.lines[place].opcode)
            .collect();
        for (old, new) in in_common(&old, &new) {
            self.pair(gap.old[old], gap.new[new]);
        }
    }

    /// The pairing in order with the most agreement, by dynamic programming.
    fn pair_copies(&mut self, gap: &Gap, renaming: &Renaming) {
        let Gap { old, new } = self.part_of(gap, true);
        let old_lines = &self.old.lines;
        let new_lines = &self.new.lines;
        let worth = |row: usize, column: usize| {
            renaming.agreement(&old_lines[old[row]], &new_lines[new[column]])
        };
        if old.len() * new.len() > LARGEST_TABLE {
            let mut next_row = 0;
            for (column, &line) in new.iter().enumerate() {
                if let Some(row) = (next_row..old.len().min(next_row + NEIGHBOURHOOD))
                    .find(|&row| worth(row, column).is_some())
                {
                    self.pair(old[row], line);
                    next_row = row + 1;
                }
            }
            return;
        }

        let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
        for row in (0..old.len()).rev() {
            for column in (0..new.len()).rev() {
                let paired = worth(row, column).map(|worth| worth + best[row + 1][column + 1]);
                let skipped = best[row + 1][column].max(best[row][column + 1]);
                best[row][column] = skipped.max(paired.unwrap_or(0));
            }
        }
        let mut row = 0;
        let mut column = 0;
        while row < old.len() && column < new.len() {
            if best[row][column] == best[row + 1][column] {
                row += 1;
            } else if best[row][column] == best[row][column + 1] {
                column += 1;
            } else {
                self.pair(old[row], new[column]);
                row += 1;
                column += 1;
            }
        }
    }

    fn pair_expansions(&mut self) {
        let old = self.old;
        let new = self.new;
        let closest = |line: &Line, candidates: &[usize], least: u32| {
            let scored = candidates
                .iter()
                .map(|&place| (kinship(&old.lines[place], line), place));
            let best = scored.rev().max_by_key(|&(kinship, _)| kinship)?;
            (best.0 >= least).then_some(best.1)
        };
        for gap in self.gaps() {
            for (rank, &place) in gap.new.iter().enumerate() {
                let near = around(&gap.old, rank * gap.old.len() / gap.new.len());
                self.parents[place] = closest(&new.lines[place], near, SAME_INPUT);
            }
        }

        let mut gone_from = vec![Vec::new(); old.blocks.len()];
        for (place, line) in old.lines.iter().enumerate() {
            if !self.is_taken[place] {
                gone_from[line.block].push(place);
            }
        }
        let mut last_parent = 0;
        for (place, line) in new.lines.iter().enumerate() {
            if let (None, Some(block)) = (self.parents[place], self.old_blocks[line.block]) {
                let gone = &gone_from[block];
                let near = around(gone, gone.partition_point(|&other| other < last_parent));
                self.parents[place] = closest(line, near, SAME_RESULT + SAME_INPUT);
            }
            last_parent = self.parents[place].unwrap_or(last_parent);
        }
    }
}

fn around(places: &[usize], middle: usize) -> &[usize] {
    let start = middle.saturating_sub(NEIGHBOURHOOD / 2);
    &places[start..places.len().min(start + NEIGHBOURHOOD)]
}

const SAME_INPUT: u32 = 1;
const SAME_RESULT: u32 = 2;

/// How likely `new` is to be part of what `old` was turned into. It is 0 for no sign of that.
fn kinship(old: &Line, new: &Line) -> u32 {
    let share = |ours: &[Run], theirs: &[Run]| {
        ours.iter()
            .any(|place| theirs.iter().any(|other| place.overlaps(*other)))
    };
    if old.is_branch && new.is_branch && old.results == new.results {
        return SAME_RESULT + u32::from(old.constants == new.constants);
    }
    let has_same_result = share(old.outputs(), new.outputs());
    // A copy or a spill may go through a register of its own.
    let may_share_input = has_same_result || old.is_spill || old.is_copy && !new.is_copy;
    let has_same_input = may_share_input && share(old.inputs(), new.inputs());
    u32::from(has_same_result) * SAME_RESULT + u32::from(has_same_input) * SAME_INPUT
}

/// For each virtual register, where it is now, and by how many registers it has shifted. A split one has several.
struct Renaming(FxHashMap<Home, Vec<(Home, i64)>>);

fn shift(old: Run, new: Run) -> (Home, i64) {
    (new.home, i64::from(new.first) - i64::from(old.first))
}

impl Renaming {
    fn of(matching: &Matching) -> Renaming {
        let mut homes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (line, parent) in matching.new.lines.iter().zip(&matching.parents) {
            let before = parent.map(|parent| &matching.old.lines[parent].runs);
            let before = before.filter(|places| places.len() == line.runs.len());
            for (&old, &new) in before.into_iter().flatten().zip(&line.runs) {
                let known = homes.entry(old.home).or_default();
                if matches!(old.home, Home::Virtual(_)) && !known.contains(&shift(old, new)) {
                    known.push(shift(old, new));
                }
            }
        }
        Renaming(homes)
    }

    /// `None` if they cannot be the same copy.
    fn agreement(&self, old: &Line, new: &Line) -> Option<u32> {
        if old.runs.len() != new.runs.len() {
            return None;
        }
        let mut score = 0;
        for (&old, &new) in old.runs.iter().zip(&new.runs) {
            let known = self.0.get(&old.home).map_or(&[][..], Vec::as_slice);
            if old.width != new.width {
                return None;
            } else if old == new || known.contains(&shift(old, new)) {
                score += 3;
            } else if matches!(old.home, Home::Physical(_)) {
                score -= 3;
            } else if !known.is_empty() && matches!(new.home, Home::Physical(_)) {
                // An assignment, unlike a split, gives a register one home.
                return None;
            }
        }
        score += if old.location == new.location { 1 } else { -3 };
        u32::try_from(score + 1).ok().filter(|&score| score > 0)
    }
}
