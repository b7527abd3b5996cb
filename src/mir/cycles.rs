//! The nested cycles of any graph, for code that is only text: assembly, and dumps from late passes.

pub struct Cycle {
    /// In order, with those of the cycles inside it.
    pub nodes: Vec<usize>,
    pub is_innermost: bool,
}

/// Each strongly connected part is a cycle. Those inside it are what is left without its entry. Node 0 is the start.
pub fn nested(successors: &[Vec<usize>]) -> Vec<Cycle> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, targets) in successors.iter().enumerate() {
        for &target in targets {
            predecessors[target].push(node);
        }
    }
    let mut graph = Graph {
        successors,
        predecessors,
        marks: vec![Mark::Outside; successors.len()],
    };
    let mut cycles = Vec::new();
    let mut pending = graph.components(&Vec::from_iter(0..successors.len()));
    while let Some(nodes) = pending.pop() {
        let is_entry = |&node: &usize| {
            let is_outside = |from: &usize| nodes.binary_search(from).is_err();
            node == 0 || graph.predecessors[node].iter().any(is_outside)
        };
        let mut rest = nodes.clone();
        rest.remove(nodes.iter().position(is_entry).unwrap_or(0));
        let inner = graph.components(&rest);
        cycles.push(Cycle {
            nodes,
            is_innermost: inner.is_empty(),
        });
        pending.extend(inner);
    }
    cycles.reverse();
    cycles
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Outside,
    Unvisited,
    Visited,
}

struct Graph<'a> {
    successors: &'a [Vec<usize>],
    predecessors: Vec<Vec<usize>>,
    /// All `Outside` between searches.
    marks: Vec<Mark>,
}

impl Graph<'_> {
    /// Kosaraju's algorithm, on these nodes alone. A node with no edge to itself is no cycle.
    fn components(&mut self, nodes: &[usize]) -> Vec<Vec<usize>> {
        let mut components = Vec::new();
        for root in self.post_order(nodes).into_iter().rev() {
            let mut component = Vec::new();
            let mut stack = vec![root];
            while let Some(node) = stack.pop() {
                if self.marks[node] == Mark::Visited {
                    self.marks[node] = Mark::Outside;
                    component.push(node);
                    stack.extend(&self.predecessors[node]);
                }
            }
            if component.len() > 1 || !component.is_empty() && self.successors[root].contains(&root)
            {
                component.sort_unstable();
                components.push(component);
            }
        }
        components
    }

    fn post_order(&mut self, nodes: &[usize]) -> Vec<usize> {
        for &node in nodes {
            self.marks[node] = Mark::Unvisited;
        }
        let mut order = Vec::new();
        for &root in nodes {
            if self.marks[root] != Mark::Unvisited {
                continue;
            }
            self.marks[root] = Mark::Visited;
            let mut path = vec![(root, self.successors[root].iter())];
            while let Some((node, targets)) = path.last_mut() {
                match targets.find(|&&target| self.marks[target] == Mark::Unvisited) {
                    Some(&target) => {
                        self.marks[target] = Mark::Visited;
                        path.push((target, self.successors[target].iter()));
                    }
                    None => {
                        order.push(*node);
                        path.pop();
                    }
                }
            }
        }
        order
    }
}
