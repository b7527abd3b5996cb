//! Dominators and loops of random graphs, against their definitions.

use crate::measure::Loops;
use crate::mir::{BlockId, Cfg, Dominators, Function};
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
    fn a_dominator_is_on_every_path(function in graph()) {
        let cfg = Cfg::of(&function);
        let dominators = Dominators::of(&function, &cfg);
        let reachable = &cfg.reverse_postorder;
        for &block in reachable {
            for &upper in reachable {
                let is_unavoidable = !cfg.ancestors(&[block], upper).contains(&reachable[0]);
                prop_assert_eq!(dominators.dominates(upper, block), is_unavoidable);
            }
        }
    }

    #[test]
    fn a_loop_is_a_strongly_connected_part_of_the_loop_around_it(function in graph()) {
        let loops = Loops::of(&function);
        let reachable = Cfg::of(&function).reverse_postorder;
        for &block in &reachable {
            let mut region = BTreeSet::from_iter(reachable.iter().copied());
            let headers = Vec::from_iter(loops.around(block));
            prop_assert_eq!(loops.depth(block) as usize, headers.len());
            for &header in headers.iter().rev() {
                region = connected_with(&function, block, &region);
                let is_member = |other: &BlockId| loops.around(*other).any(|own| own == header);
                let members = reachable.iter().copied().filter(is_member);
                prop_assert_eq!(&region, &BTreeSet::from_iter(members));
                region.remove(&header);
            }
            prop_assert!(connected_with(&function, block, &region).is_empty());
        }
    }
}

/// The blocks of the region that lie on a cycle with this one, inside the region.
fn connected_with(
    function: &Function,
    block: BlockId,
    region: &BTreeSet<BlockId>,
) -> BTreeSet<BlockId> {
    let onwards = |start: BlockId| {
        let mut seen = BTreeSet::new();
        let mut pending = vec![start];
        while let Some(from) = pending.pop() {
            let inside = function
                .successors(from)
                .filter(|next| region.contains(next));
            pending.extend(inside.filter(|&next| seen.insert(next)));
        }
        seen
    };
    let leads_back = |other: &BlockId| onwards(*other).contains(&block);
    onwards(block).into_iter().filter(leads_back).collect()
}
