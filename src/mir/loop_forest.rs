//! The loops of any graph, and how they nest, by Havlak's method. MIR and assembly both use it.
//!
//! A loop goes by its header, which is the first of its nodes that a depth-first search reaches. One with several
//! entries is irreducible, and counts like any other. Where there is none such, these are the natural loops.

use super::Function;
use std::ops::Range;

pub struct LoopForest {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    is_header: bool,
    /// The innermost loop around the node, other than one that it heads.
    enclosing: Option<usize>,
    depth: u32,
}

impl LoopForest {
    /// A node that no root leads to is in no loop.
    pub fn of(successors: &[Vec<usize>], roots: impl IntoIterator<Item = usize>) -> LoopForest {
        let search = Search::of(successors, roots);
        // The edges into each node. A loop's header takes over those that enter the loop elsewhere.
        let mut sources = vec![Vec::new(); successors.len()];
        for &node in &search.preorder {
            for &target in &successors[node] {
                sources[target].push(node);
            }
        }

        let mut nodes = vec![Node::default(); successors.len()];
        // Inner loops are found first. Each then counts as one node, so no node is walked twice.
        let mut merged = Vec::from_iter(0..successors.len());
        for &header in search.preorder.iter().rev() {
            let (mut pending, mut entries): (Vec<_>, Vec<_>) = sources[header]
                .iter()
                .partition(|&&source| search.descends_from(source, header));
            nodes[header].is_header = !pending.is_empty();
            while let Some(mut node) = pending.pop() {
                while merged[node] != node && node != header {
                    node = std::mem::replace(&mut merged[node], header);
                }
                if node == header {
                    continue;
                }
                merged[node] = header;
                nodes[node].enclosing = Some(header);
                for source in std::mem::take(&mut sources[node]) {
                    if search.descends_from(source, header) {
                        pending.push(source);
                    } else {
                        entries.push(source);
                    }
                }
            }
            sources[header] = entries;
        }

        for &node in &search.preorder {
            let outside = nodes[node].enclosing.map_or(0, |outer| nodes[outer].depth);
            nodes[node].depth = outside + u32::from(nodes[node].is_header);
        }
        LoopForest { nodes }
    }

    /// Its nodes are the indices of the blocks.
    pub fn of_function(function: &Function) -> LoopForest {
        let mut successors = vec![Vec::new(); function.block_capacity()];
        for &block in &function.layout {
            successors[block.index()].extend(function.successors(block).map(|next| next.index()));
        }
        let entry = function.layout.first().map(|block| block.index());
        LoopForest::of(&successors, entry)
    }

    fn node(&self, node: usize) -> Node {
        self.nodes.get(node).copied().unwrap_or_default()
    }

    pub fn headers(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].is_header)
    }

    /// The loops that a node is in, from the innermost out.
    pub fn around(&self, node: usize) -> impl Iterator<Item = usize> {
        let innermost = if self.node(node).is_header {
            Some(node)
        } else {
            self.node(node).enclosing
        };
        std::iter::successors(innermost, |&header| self.node(header).enclosing)
    }

    pub fn depth(&self, node: usize) -> u32 {
        self.node(node).depth
    }
}

/// A depth-first search.
struct Search {
    preorder: Vec<usize>,
    /// The places in `preorder` of each node and its descendants. Empty for one that was not reached.
    spans: Vec<Range<usize>>,
}

impl Search {
    fn of(successors: &[Vec<usize>], roots: impl IntoIterator<Item = usize>) -> Search {
        let mut search = Search {
            preorder: Vec::new(),
            spans: vec![0..0; successors.len()],
        };
        for root in roots {
            if !search.enter(root) {
                continue;
            }
            let mut path = vec![(root, successors[root].iter())];
            while let Some((node, targets)) = path.last_mut() {
                match targets.find(|&&target| search.enter(target)) {
                    Some(&target) => path.push((target, successors[target].iter())),
                    None => {
                        search.spans[*node].end = search.preorder.len();
                        path.pop();
                    }
                }
            }
        }
        search
    }

    /// Whether this is the first visit.
    fn enter(&mut self, node: usize) -> bool {
        let is_new = self.spans[node].is_empty();
        if is_new {
            self.spans[node] = self.preorder.len()..self.preorder.len() + 1;
            self.preorder.push(node);
        }
        is_new
    }

    fn descends_from(&self, node: usize, ancestor: usize) -> bool {
        self.spans[ancestor].contains(&self.spans[node].start)
    }
}
