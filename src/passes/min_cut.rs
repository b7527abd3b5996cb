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
            cost = cost.saturating_add(self.push_flow(&levels));
        }
    }

    /// How far each node is from the first bank, by arcs with spare capacity.
    fn levels(&self) -> Vec<Option<u32>> {
        let mut levels = vec![None; self.leaving.len()];
        let mut queue = VecDeque::from([(Node::FIRST.0, 0)]);
        while let Some((node, level)) = queue.pop_front() {
            if levels[node].is_none() {
                levels[node] = Some(level);
                let open = self.leaving[node].iter().map(|&arc| self.arcs[arc]).filter(|&(_, spare)| spare > 0);
                queue.extend(open.filter(|_| node != Node::SECOND.0).map(|(head, _)| (head, level + 1)));
            }
        }
        levels
    }

    /// Sends all that it can outwards through the levels. The second bank takes flow at any level, or else a
    /// chain that is tied to it at every link would need a round for each link.
    fn push_flow(&mut self, levels: &[Option<u32>]) -> u64 {
        // How many of each node's arcs are known to lead nowhere.
        let mut tried = vec![0; self.leaving.len()];
        let (mut path, mut here) = (Vec::new(), Offer::to(Node::FIRST.0, u64::MAX));
        loop {
            if let Some(&arc) = self.leaving[here.node].get(tried[here.node]).filter(|_| here.unsent > 0) {
                let (head, spare) = self.arcs[arc];
                if spare > 0 && (head == Node::SECOND.0 || levels[head] == levels[here.node].map(|level| level + 1)) {
                    path.push((here, arc));
                    here = Offer::to(head, spare.min(here.unsent));
                } else {
                    tried[here.node] += 1;
                }
                continue;
            }
            let sent = here.amount - here.unsent;
            let Some((giver, arc)) = path.pop() else { return sent };
            self.arcs[arc].1 -= sent;
            self.arcs[arc ^ 1].1 += sent;
            tried[giver.node] += usize::from(here.unsent > 0);
            here = Offer { unsent: giver.unsent - sent, ..giver };
        }
    }
}

/// Flow that a node is trying to pass on.
#[derive(Clone, Copy)]
struct Offer {
    node: usize,
    amount: u64,
    unsent: u64,
}

impl Offer {
    fn to(node: usize, amount: u64) -> Offer {
        Offer { node, amount, unsent: if node == Node::SECOND.0 { 0 } else { amount } }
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
