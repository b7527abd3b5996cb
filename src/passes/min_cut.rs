//! Splits values between two banks so that the copies between them cost the least. Uses Dinic's algorithm.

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
        Network { arcs: Vec::new(), leaving: vec![Vec::new(); 2] }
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
        let mut cost = 0_u64;
        loop {
            let levels = self.levels();
            if levels[Node::SECOND.0].is_none() {
                return Cut { cost, is_first: levels.iter().map(Option::is_some).collect() };
            }
            let mut tried = vec![0; self.leaving.len()];
            while let Some(path) = self.shortest_path(&levels, &mut tried) {
                let flow = path.iter().map(|&arc| self.arcs[arc].1).min().unwrap_or(0);
                for arc in path {
                    self.arcs[arc].1 -= flow;
                    self.arcs[arc ^ 1].1 += flow;
                }
                cost = cost.saturating_add(flow);
            }
        }
    }

    fn levels(&self) -> Vec<Option<u32>> {
        let mut levels = vec![None; self.leaving.len()];
        let mut queue = VecDeque::from([(Node::FIRST.0, 0)]);
        while let Some((node, level)) = queue.pop_front() {
            if levels[node].is_none() {
                levels[node] = Some(level);
                let open = self.leaving[node].iter().map(|&arc| self.arcs[arc]).filter(|&(_, spare)| spare > 0);
                queue.extend(open.map(|(head, _)| (head, level + 1)));
            }
        }
        levels
    }

    /// `tried` counts each node's arcs that are known to lead nowhere at these levels.
    fn shortest_path(&self, levels: &[Option<u32>], tried: &mut [usize]) -> Option<Vec<usize>> {
        let (mut path, mut node) = (Vec::new(), Node::FIRST.0);
        while node != Node::SECOND.0 {
            match self.leaving[node].get(tried[node]).map(|&arc| (arc, self.arcs[arc])) {
                Some((arc, (head, spare))) if spare > 0 && levels[head] == levels[node].map(|level| level + 1) => {
                    path.push(arc);
                    node = head;
                }
                Some(_) => tried[node] += 1,
                None => {
                    node = self.arcs[path.pop()? ^ 1].0;
                    tried[node] += 1;
                }
            }
        }
        Some(path)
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
        fn no_split_is_cheaper(joins in prop::collection::vec((0..NODES, 0..NODES, 1..20_u64), 0..24)) {
            let mut network = Network::default();
            (2..NODES).for_each(|_| _ = network.add_node());
            joins.iter().for_each(|&(left, right, cost)| network.join(Node(left), Node(right), cost));
            let price = |is_first: &dyn Fn(usize) -> bool| -> u64 {
                joins.iter().filter(|(left, right, _)| is_first(*left) != is_first(*right)).map(|join| join.2).sum()
            };
            let cheapest = (0..1 << NODES).filter(|split| split & 3 == 1).map(|split| price(&|node| split >> node & 1 == 1)).min();
            let cut = network.cut();
            prop_assert_eq!(Some(cut.cost), cheapest);
            prop_assert_eq!(price(&|node| cut.is_in_first(Node(node))), cut.cost);
        }
    }
}
