//! Finds loops from the branches, since not every compiler comments on them.

use super::code::Code;
use crate::mir::LoopForest;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Flow {
    /// The places of each block's instructions.
    blocks: Vec<Range<usize>>,
    successors: Vec<Vec<usize>>,
    /// In the order of their headers.
    pub loops: Vec<LoopBlocks>,
}

pub struct LoopBlocks {
    header: usize,
    /// In order, without those of the loops inside it.
    own: Vec<usize>,
    pub depth: u32,
    pub is_innermost: bool,
}

impl Flow {
    pub fn of(code: &Code) -> Flow {
        let starts = block_starts(code);
        let ends = starts.iter().skip(1).copied().chain([code.lines.len()]);
        let blocks: Vec<_> = starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| start..end)
            .collect();
        let block_of = |place: usize| starts.partition_point(|&start| start <= place) - 1;
        let mut successors = vec![Vec::new(); blocks.len()];
        for &(from, to) in &code.jumps {
            successors[block_of(from)].push(block_of(to));
        }
        for (next, &start) in starts.iter().enumerate().skip(1) {
            if !code.lines[start - 1].never_falls_through() {
                successors[next - 1].push(next);
            }
        }

        // A block may be reached in a way that the text does not show, so each is a root.
        let forest = LoopForest::of(&successors, 0..blocks.len());
        let headers = Vec::from_iter(forest.headers());
        let to_loop = |&header: &usize| LoopBlocks {
            header,
            own: Vec::new(),
            depth: forest.depth(header),
            is_innermost: true,
        };
        let mut loops: Vec<_> = headers.iter().map(to_loop).collect();
        for block in 0..blocks.len() {
            let mut around = forest
                .around(block)
                .flat_map(|header| headers.binary_search(&header));
            if let Some(innermost) = around.next() {
                loops[innermost].own.push(block);
            }
            if let Some(outer) = around.next() {
                loops[outer].is_innermost = false;
            }
        }
        Flow {
            blocks,
            successors,
            loops,
        }
    }

    /// The place of the instruction that the loop starts with.
    pub fn start(&self, found: &LoopBlocks) -> usize {
        self.blocks[found.header].start
    }

    /// The loop's own instructions.
    pub fn places(&self, found: &LoopBlocks) -> Vec<usize> {
        self.places_in(&found.own)
    }

    fn places_in(&self, blocks: &[usize]) -> Vec<usize> {
        blocks
            .iter()
            .flat_map(|&block| self.blocks[block].clone())
            .collect()
    }

    /// The instructions along the longest way round an innermost loop.
    pub fn longest_trip(&self, found: &LoopBlocks) -> Vec<usize> {
        let is_onward =
            |next: &&usize| **next != found.header && found.own.binary_search(next).is_ok();
        let mut unvisited_edges: FxHashMap<usize, u32> = FxHashMap::default();
        for &block in &found.own {
            for &next in self.successors[block].iter().filter(is_onward) {
                *unvisited_edges.entry(next).or_default() += 1;
            }
        }
        // For each block, the most instructions that can come before it, and the block that they end in.
        let mut ways = FxHashMap::default();
        let mut longest = (0, found.header);
        let mut ready = vec![found.header];
        while let Some(block) = ready.pop() {
            let before = ways.get(&block).map_or(0, |&(length, _)| length);
            let through = (before + self.blocks[block].len(), block);
            if self.successors[block].contains(&found.header) {
                longest = longest.max(through);
            }
            for &next in self.successors[block].iter().filter(is_onward) {
                let way = ways.entry(next).or_insert(through);
                *way = through.max(*way);
                let edges = unvisited_edges.entry(next).or_insert(1);
                *edges -= 1;
                if *edges == 0 {
                    ready.push(next);
                }
            }
        }
        let backwards = std::iter::successors(Some(longest.1), |block| Some(ways.get(block)?.1));
        let mut trip = Vec::from_iter(backwards);
        trip.reverse();
        self.places_in(&trip)
    }
}

/// A block starts at a target, or after its branches: a conditional one, an unconditional one, or both.
fn block_starts(code: &Code) -> Vec<usize> {
    let mut starts = vec![0];
    for (place, pair) in (1..).zip(code.lines.windows(2)) {
        let ends_same_block =
            pair[1].is_branch() && pair[1].never_falls_through() && pair[1].label.is_empty();
        if pair[0].is_branch() && !ends_same_block || pair[0].never_falls_through() {
            starts.push(place);
        }
    }
    starts.extend(code.jumps.iter().map(|&(_, target)| target));
    starts.sort_unstable();
    starts.dedup();
    starts
}
