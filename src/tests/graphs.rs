//! Dominators and loops of random graphs, against their definitions.

use crate::mir::{BlockId, Cfg, Dominators, Function, Loops};
use proptest::prelude::*;
use std::collections::BTreeSet;

const BLOCKS: usize = 8;

fn graph() -> impl Strategy<Value = Function> {
    prop::collection::vec(prop::collection::btree_set(0..BLOCKS, 1..4), BLOCKS).prop_map(|edges| {
        let block = |(number, targets): (usize, &BTreeSet<usize>)| {
            let targets: Vec<_> = targets
                .iter()
                .map(|target| format!("%bb.{target}"))
                .collect();
            format!("  bb.{number}:\n    successors: {}\n", targets.join(", "))
        };
        let body: String = edges.iter().enumerate().map(block).collect();
        crate::testing::input(&format!("name: f\nbody: |\n{body}"))
            .module
            .functions
            .remove(0)
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn a_dominator_is_on_every_path_and_a_loop_leads_back_to_one(function in graph()) {
        let cfg = Cfg::of(&function);
        let dominators = Dominators::of(&function, &cfg);
let loops = Loops::of(&function);
let reachable = &cfg.reverse_postorder;
        let is_unavoidable = |upper: BlockId, lower: BlockId| !cfg.ancestors(&[lower], upper).contains(&reachable[0]);
        for &block in reachable {
            let mut headers = Vec::new();
            for &upper in reachable.iter().rev() {
                prop_assert_eq!(dominators.dominates(upper, block), is_unavoidable(upper, block));
                let mut latches = cfg.predecessors(upper).to_vec();
                latches.retain(|&latch| reachable.contains(&latch) && is_unavoidable(upper, latch));
                let is_inside = !latches.is_empty() && (upper == block || cfg.ancestors(&latches, upper).contains(&block));
                if is_inside { headers.push(upper); }
            }
            prop_assert_eq!(loops.depth(block) as usize, headers.len());
            prop_assert_eq!(Vec::from_iter(loops.around(block)), headers);
        }
    }
}
