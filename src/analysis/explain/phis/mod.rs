//! The words for PHIs and their inputs, which is where the rules differ.

pub(super) mod accumulators;

use super::{Scene, count};
use crate::mir::target::{Bank, Class};
use crate::mir::{BlockId, InstId, Reg, VReg};
use crate::passes::Facts;
use crate::passes::fix_sgpr_copies::{AgprTest, InputFix, PhiFate, SgprFacts};

pub(super) fn phi(
    scene: &Scene,
    fate: PhiFate,
    result: VReg,
    class: Class,
    needs_no_agprs: bool,
) -> String {
    let name = scene.reg(result);
    let rule = scene.trace.rule.name;
    let opening = match class.bank() {
        Some(Bank::Either) => format!("{name} is {}, so it may live in either bank.", class.name()),
        _ => format!("{name} is {}.", class.name()),
    };
    match fate {
        PhiFate::Scalar => {
            return format!("{opening} It stays scalar, and the scan has given it scalar inputs.");
        }
        PhiFate::LeftAlone => {
            return format!(
                "{opening} {rule} leaves such a PHI alone. An SGPR input then gets no copy inside its loop, which is wrong if lanes \
                 leave that loop at different times."
            );
        }
        PhiFate::Legalized => {}
    }

    let mut sentences = vec![opening];
    let mut related = scene
        .trace
        .children(Some(scene.id))
        .chain(scene.trace[scene.id].cause);
    sentences.extend(related.find_map(|id| {
        let verdict = accumulators::verdict(scene.trace, id)?;
        Some(format!(
            "It is part of accumulator {}, which goes {verdict}.",
            scene.trace.subject_name(id)
        ))
    }));
    let is_planned = sentences.len() > 1;
    let mut inputs = 0;
    let mut copied = 0;
    let mut wanted = class;
    for step in scene.trace.children(Some(scene.id)) {
        match scene.trace[step].facts {
            Facts::Sgpr(SgprFacts::VectorInput { verdict, to, .. }) => {
                inputs += 1;
                copied += u32::from(verdict != InputFix::Kept);
                wanted = to;
            }
            Facts::Sgpr(SgprFacts::AgprUses {
                verdict: AgprTest::MadeAgpr,
                ..
            }) => sentences.push("All its uses are AGPRs, so it moves to AGPRs.".into()),
            Facts::Sgpr(SgprFacts::AgprUses {
                refused_by: Some(user),
                ..
            }) if class.is(Bank::Either) => {
                sentences.push(format!(
                    "LLVM's test for AGPR uses fails at {}.",
                    scene.inst(user)
                ));
            }
            _ => {}
        }
    }
    if needs_no_agprs && class.is(Bank::Either) && wanted.is(Bank::Vgpr) && !is_planned {
        sentences.push("It is in no accumulator, and nothing in this function needs AGPRs.".into());
    }
    sentences.push(match (copied, inputs) {
        (0, _) => format!(
            "Its inputs are {} already, so {rule} adds no copy.",
            wanted.name()
        ),
        (1, 1) => format!("{rule} copies its input to {}.", wanted.name()),
        (2, 2) => format!("{rule} copies both inputs to {}.", wanted.name()),
        _ => format!(
            "{rule} copies {copied} of its {} to {}.",
            count(inputs, "input"),
            wanted.name()
        ),
    });
    sentences.extend(crossing_cost(scene, Some(result)));
    sentences.join(" ")
}

/// What the copies of this decision cost in a loop, counting the way back if the PHI's users need one.
fn crossing_cost(scene: &Scene, phi: Option<VReg>) -> Option<String> {
    let crossings = &scene.outcome.crossings;
    let inserted = scene.inserted().collect::<Vec<_>>();
    let out = crossings
        .iter()
        .find(|crossing| inserted.contains(&crossing.inst))?;
    let returns = crossings
        .iter()
        .any(|back| Some(back.input) == phi.map(Reg::from) && back.to == out.from);
    let block = scene.function.block_name(out.block);
    let from = out.from.name().to_uppercase();
    Some(match returns {
        true => format!(
            "The input from {block} comes from {from}s and returns to them, so it crosses banks twice on every trip of the loop."
        ),
        false => format!(
            "The input from {block} comes from {from}s, so it crosses banks on every trip of the loop."
        ),
    })
}

pub(super) fn agpr_test(
    scene: &Scene,
    test: AgprTest,
    result: VReg,
    refused_by: Option<InstId>,
) -> String {
    let name = scene.reg(result);
    let finding = match test {
        AgprTest::MadeAgpr => {
            format!(
                "{name} passes, so it becomes an AGPR, and the PHIs that feed it are tested again."
            )
        }
        AgprTest::Refused => format!(
            "{name} fails at {}, which reads a register that is not an AGPR and is no copy to one.",
            scene.inst(refused_by)
        ),
        AgprTest::Unused => format!("{name} has no uses, so it keeps its class."),
        AgprTest::AlreadyAgpr => format!("{name} is an AGPR already."),
    };
    format!(
        "LLVM moves a PHI to AGPRs if every use, followed through COPY and REG_SEQUENCE, reads an AGPR or is a copy to one. {finding}"
    )
}

pub(super) fn input(
    scene: &Scene,
    fix: InputFix,
    input: VReg,
    [from, to]: [Class; 2],
    block: BlockId,
) -> String {
    let name = scene.reg(input);
    let subject = scene.subject();
    let place = scene.block(block);
    let wish = format!(
        "{name} is {}, and {subject} wants its inputs in {}.",
        from.name(),
        to.name()
    );
    match fix {
        InputFix::Kept => format!(
            "{name} is {} already, which is what {subject} wants.",
            to.name()
        ),
        InputFix::Constant => {
            format!("{wish} It holds a constant, so that is made again in {place}.")
        }
        InputFix::Copied if from.is(Bank::Sgpr) && scene.outcome.loops.depth(block) > 0 => {
            format!(
                "{wish} It is copied in {place}, so that a lane that leaves the loop keeps the value from its own last trip."
            )
        }
        InputFix::Copied => format!(
            "{wish} It is copied in {place}.{}",
            crossing_cost(scene, None)
                .map(|cost| format!(" {cost}"))
                .unwrap_or_default()
        ),
    }
}
