//! Plants faults in a compiler's work, to show that the comparison can fail.

use super::*;

const KERNEL: &str = include_str!("../../../tests/findings/tile-product.ll");
const NAME: &str = "tile_product";

fn opened(options: &Options) -> Input {
    Input::from_bytes("kernel.ll", KERNEL.as_bytes(), options).unwrap()
}

/// `plant` is given the operands of each line that has this opcode.
fn verdict_with(opcode: &str, plant: fn(&mut Vec<&str>)) -> Verdict {
    let options = Options::default();
    let input = opened(&options);
    let judge = Judge::new(&input, &options);
    let recipe = input
        .recipe()
        .unwrap()
        .until(Stop::After(PassInstance::last()));
    let mut lines = Vec::new();
    for line in judge.session.run(&recipe).unwrap().text.lines() {
        let Some(start) = line.find(opcode) else {
            lines.push(line.to_owned());
            continue;
        };
        let (head, operands) =
            line.split_at(start + line[start..].find(' ').unwrap_or(opcode.len()));
        let mut operands: Vec<_> = operands.split(',').collect();
        plant(&mut operands);
        if !operands.is_empty() {
            lines.push(format!("{head}{}", operands.join(",")));
        }
    }
    let module = judge.read(&recipe, &lines.join("\n")).unwrap();
    let code = judge.runnable(module, NAME, Semantics::Hardware).unwrap();
    judge.verdict(&judge.trials(NAME).unwrap(), &code)
}

fn difference(verdict: Verdict) -> Difference {
    match verdict {
        Verdict::Differs(difference) => *difference,
        other => panic!("{}", other.sentence()),
    }
}

#[test]
fn a_fused_product_is_no_difference() {
    let Verdict::Same(extent) = verdict_with("S_BARRIER", |_| {}) else {
        panic!("the compiler's own code is right")
    };
    assert!(
        extent.rounded_words > 0 && extent.equal_words > 0,
        "{extent:?}"
    );
    assert_eq!(extent.instructions_run(), extent.instruction_count);
}

#[test]
fn a_fault_in_an_mfmas_operand_is_a_difference() {
    let found = difference(verdict_with("V_MFMA_", |operands| {
        operands[1] = operands[0]
    }));
    assert!(matches!(found.spot, Spot::InArgument(0, _)) && found.race.is_none());
}

#[test]
fn a_lost_barrier_is_a_race() {
    let found = difference(verdict_with("S_BARRIER", |operands| operands.clear()));
    assert_eq!(found.race.unwrap().space, crate::exec::Space::Lds);
}

#[test]
fn a_fault_in_a_dpp_control_is_a_difference() {
    let found = difference(verdict_with("_dpp", |operands| {
        let control = operands
            .iter()
            .position(|operand| *operand == " 177")
            .unwrap();
        operands[control] = " 78";
    }));
    assert!(matches!(found.spot, Spot::InArgument(0, _)) && found.race.is_none());
}

#[test]
fn ir_that_is_wrong_before_selection_is_laid_to_an_ir_pass() {
    let options = Options::default();
    let input = opened(&options);
    let judge = Judge::new(&input, &options);
    let recipe = Recipe {
        start: Start::Ir(KERNEL.replace("%id, 64", "%id, 65").as_str().into()),
        ..input.recipe().unwrap().clone()
    };
    let culprit = judge
        .culprit(&recipe, &difference(judge.compare(&recipe, NAME)))
        .unwrap();
    assert_eq!((culprit.stage, culprit.is_exact), (Stage::IrPass, true));
}
