//! Splits values between two banks so that the copies between them cost the least.
//!
//! The cheapest split is a minimum cut, found by push-relabel: flow pours from the second bank towards the first,
//! always downhill, and the nodes from which more could still arrive make up the first bank.

use std::collections::VecDeque;

/// The cost of something that must not happen.
pub const FORBIDDEN: u64 = 1 << 56;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(usize);

impl Node {
    /// Stands for everything that is fixed in the first bank.
    pub const FIRST: Node = Node(0);
    /// Stands for everything that is fixed in the second bank.
    pub const SECOND: Node = Node(1);
}

#[derive(Clone)]
pub struct Network {
    /// The head and the spare capacity of each arc. Arcs come in pairs, so `arc ^ 1` runs the other way.
    arcs: Vec<(usize, u64)>,
    leaving: Vec<Vec<usize>>,
}

pub struct Cut {
    pub cost: u64,
    is_first: Vec<bool>,
}

impl Cut {
    pub fn is_in_first(&self, node: Node) -> bool {
        self.is_first[node.0]
    }
}

impl Default for Network {
    fn default() -> Network {
        Network {
            arcs: Vec::new(),
            leaving: vec![Vec::new(); 2],
        }
    }
}

impl Network {
    pub fn add_node(&mut self) -> Node {
        self.leaving.push(Vec::new());
        Node(self.leaving.len() - 1)
    }

    /// Charges `cost` if the two end up in different banks.
    pub fn join(&mut self, left: Node, right: Node, cost: u64) {
        for (tail, head) in [(left, right), (right, left)] {
            self.leaving[tail.0].push(self.arcs.len());
            self.arcs.push((head.0, cost));
        }
    }

    /// Of the cheapest splits, the one that puts the fewest nodes in the first bank.
    pub fn cut(mut self) -> Cut {
        let mut excess = vec![0; self.leaving.len()];
        for arc in self.leaving[Node::SECOND.0].clone() {
            excess[self.arcs[arc].0] += u128::from(self.send(arc, u128::MAX));
        }
        loop {
            let (mut heights, nearest_first) = self.distances();
            let mut active: VecDeque<_> = nearest_first[1..]
                .iter()
                .rev()
                .copied()
                .filter(|&node| excess[node] > 0)
                .collect();
            if active.is_empty() {
                let cost = excess[Node::FIRST.0].try_into().unwrap_or(u64::MAX);
                return Cut {
                    cost,
                    is_first: heights.iter().map(Option::is_some).collect(),
                };
            }
            // Trapped flow would slosh about for ever, so the heights are measured afresh once that has cost as much.
            let mut allowance = self.arcs.len();
            while let Some(node) = active.pop_front().filter(|_| allowance > 0) {
                allowance = allowance.saturating_sub(self.leaving[node].len());
                self.discharge(node, &mut heights, &mut excess, &mut active);
            }
        }
    }

    /// Passes a node's excess downhill. If some is left, the node rises to just above its lowest outlet.
    fn discharge(
        &mut self,
        node: usize,
        heights: &mut [Option<usize>],
        excess: &mut [u128],
        active: &mut VecDeque<usize>,
    ) {
        for place in 0..self.leaving[node].len() {
            let arc = self.leaving[node][place];
            let head = self.arcs[arc].0;
            if heights[head].is_some() && heights[head] < heights[node] {
                let sent = u128::from(self.send(arc, excess[node]));
                if sent > 0 && excess[head] == 0 && head != Node::FIRST.0 {
                    active.push_back(head);
                }
                excess[node] -= sent;
                excess[head] += sent;
            }
        }
        if excess[node] > 0 {
            let outlets = self.leaving[node]
                .iter()
                .map(|&arc| self.arcs[arc])
                .filter(|&(_, spare)| spare > 0);
            heights[node] = outlets
                .filter_map(|(head, _)| heights[head])
                .min()
                .map(|lowest| lowest + 1);
            active.extend(heights[node].map(|_| node));
        }
    }

    /// How much of `wanted` the arc had room for.
    fn send(&mut self, arc: usize, wanted: u128) -> u64 {
        let sent = wanted.min(self.arcs[arc].1.into()) as u64;
        self.arcs[arc].1 -= sent;
        self.arcs[arc ^ 1].1 += sent;
        sent
    }

    /// How far each node is from the first bank, by arcs with room, and those that reach it, starting with itself.
    fn distances(&self) -> (Vec<Option<usize>>, Vec<usize>) {
        let mut distances = vec![None; self.leaving.len()];
        let mut found = vec![Node::FIRST.0];
        let mut next = 0;
        distances[Node::FIRST.0] = Some(0);
        while let Some(&node) = found.get(next) {
            for &arc in &self.leaving[node] {
                let neighbour = self.arcs[arc].0;
                if self.arcs[arc ^ 1].1 > 0 && distances[neighbour].is_none() {
                    distances[neighbour] = distances[node].map(|distance| distance + 1);
                    found.push(neighbour);
                }
            }
            next += 1;
        }
        (distances, found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const NODES: usize = 8;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn no_split_is_cheaper_or_as_cheap_with_fewer_in_the_first_bank(joins in prop::collection::vec((0..NODES, 0..NODES, 1..20_u64), 0..24)) {
            let mut network = Network::default();
            for _ in 2..NODES {network.add_node();}
            for &(left, right, cost) in joins.iter() {network.join(Node(left), Node(right), cost);}
            let price = |is_first: &dyn Fn(usize) -> bool| -> u64 {
                joins.iter().filter(|(left, right, _)| is_first(*left) != is_first(*right)).map(|join| join.2).sum()
            };
            let splits = (0..1_u32 << NODES).filter(|split| split & 3 == 1);
            let cheapest = splits.map(|split| (price(&|node| split >> node & 1 == 1), split.count_ones() as usize)).min();
            let cut = network.cut();
            let in_first = (0..NODES).filter(|&node| cut.is_in_first(Node(node))).count();
            prop_assert_eq!(Some((cut.cost, in_first)), cheapest);
            prop_assert_eq!(price(&|node| cut.is_in_first(Node(node))), cut.cost);
        }
    }
}
