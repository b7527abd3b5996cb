use super::all_inputs;
use crate::mir::print_module;
use crate::passes::Replay;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

#[test]
fn stepping_anywhere_and_back_restores_the_input() {
    for (input, _) in all_inputs() {
        for function in &input.module.functions {
            let original = print_module(&input.module, [function]);
            for rule in input.pass_for(function).unwrap().rules {
                let trace = input.run(function.clone(), Some(rule.name)).unwrap();
                let result = print_module(&input.module, [&trace.function]);
                let moments: Vec<_> = trace
                    .decisions
                    .iter()
                    .map(|decision| decision.edits().end)
                    .chain([0])
                    .collect();
                let walk = |stops: Vec<Index>| {
                    let mut replay = Replay::at_end(&trace);
                    for stop in stops.iter() {
                        replay.seek(&trace, *stop.get(&moments));
                    }
                    prop_assert_eq!(
                        &print_module(&input.module, [replay.seek(&trace, 0)]),
                        &original
                    );
                    prop_assert_eq!(
                        &print_module(&input.module, [replay.seek(&trace, trace.edits.len())]),
                        &result
                    );
                    Ok(())
                };
                TestRunner::new(crate::testing::seeded(8))
                    .run(&prop::collection::vec(any::<Index>(), 1..6), walk)
                    .unwrap();
            }
        }
    }
}

#[test]
fn every_edit_has_a_decision_and_every_decision_its_own_id() {
    for (mut input, _) in all_inputs() {
        for trace in input.drain_and_run(None).unwrap() {
            assert!(
                (0..trace.edits.len()).all(|edit| trace.owner(edit).is_some()),
                "{}",
                trace.function.name
            );
            for id in trace.ids() {
                assert_eq!(trace.find(&trace.label(id)), Some(id));
            }
        }
    }
}
