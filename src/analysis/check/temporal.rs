//! `temporal-divergence`: a scalar that changes in a divergent loop is read after the loop.
//!
//! An SGPR has one value for the wave, so after the loop it holds the last trip's. Only a copy made on each trip,
//! under that trip's EXEC, leaves every lane with the value from its own last trip.

use super::illegal_copies::is_vector;
use super::{Code, Finding, History, Severity, View, Witness};
use crate::analysis::uniformity::{Control, is_lane_mask};
use crate::analysis::values;
use crate::exec::{Keep, Launch, Program, Run, Semantics, Word, lanes_of};
use crate::mir::target::{Bank, Opcode};
use crate::mir::{BlockId, InstId, Reg, VReg};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

pub fn check(after: &View, history: Option<&History>) -> Vec<Finding> {
    let control = Control::of(after, &after.lists, &after.loops);
    let mut reported = FxHashSet::default();
    let mut findings = Vec::new();
    for phi in after
        .insts()
        .filter(|&inst| after[inst].opcode == Opcode::PHI)
    {
        if let Some((scalar, finding)) = at_phi(after, &control, history, phi) {
            reported.insert(scalar);
            findings.push(finding);
        }
    }
    let runs = LazyCell::new(|| seeded_runs(after));
    for inst in after.insts().filter(|&inst| reads_values(after, inst)) {
        for (_, input) in after[inst].inputs() {
            if let Some(block) = after.block_of(inst)
                && let Some((scalar, header)) = stale_scalar(after, &control, input.reg, block)
                && !is_lane_mask(after, &after.lists, scalar)
                && reported.insert(scalar)
            {
                let witness = runs
                    .iter()
                    .find_map(|(seed, run)| witness(run, *seed, scalar, inst));
                findings.push(at_use(after, history, inst, (scalar, header), witness));
            }
        }
    }
    findings
}

/// A copy from one SGPR to another is judged at whatever reads it.
fn reads_values(after: &View, inst: InstId) -> bool {
    let inst = &after[inst];
    let gives_scalar = inst
        .result()
        .is_some_and(|result| result.is_virtual() && after.is_in(result, Bank::Sgpr));
    let only_passes_on =
        inst.opcode == Opcode::PHI || (inst.opcode == Opcode::COPY && gives_scalar);
    !only_passes_on && !inst.opcode.is_debug() && !inst.opcode.name().starts_with("SI_END_CF")
}

fn opening(after: &View, (scalar, header): (VReg, BlockId)) -> String {
    format!(
        "The SGPR {} changes in the loop at {}, which lanes leave on different trips",
        after.reg_name(scalar),
        after.block_name(header)
    )
}

/// A vector PHI says that instruction selection wanted each lane's own value.
fn at_phi(
    after: &View,
    control: &Control,
    history: Option<&History>,
    phi: InstId,
) -> Option<(VReg, Finding)> {
    let result = after[phi]
        .result()
        .filter(|&result| is_vector(after, result))?;
    let block = after.block_of(phi)?;
    let mut inputs = after[phi].phi_inputs();
    let stale = inputs.find_map(|(_, input, _)| stale_scalar(after, control, input.reg, block))?;
    let finding = Finding {
        code: Code::TemporalDivergence,
        severity: Severity::Error,
        message: format!(
            "{}, and reaches the vector PHI {} with no copy inside that loop. Every lane will see the last trip's value.",
            opening(after, stale),
            after.reg_name(result)
        ),
        inst: Some(phi),
        decision: history.and_then(|history| history.blame.last_judge(phi)),
        witness: None,
    };
    Some((stale.0, finding))
}

/// The lanes may in fact always leave together, so this is an error only if a run shows that they do not.
fn at_use(
    after: &View,
    history: Option<&History>,
    inst: InstId,
    stale: (VReg, BlockId),
    witness: Option<(u64, usize, [Word; 2])>,
) -> Finding {
    let evidence = match witness {
        Some((_, lane, [own, last])) => {
            format!("Lane {lane} left the loop with {own}, and reads {last}.")
        }
        None => "No run showed a lane that left with another.".to_owned(),
    };
    let was_so = |history: &&History| {
        let before = &history.before;
        let control = Control::of(before, &before.lists, &before.loops);
        let original = history.trace.origin(inst);
        let mut inputs = before[original].inputs();
        before.block_of(original).is_some_and(|block| {
            inputs.any(|(_, input)| stale_scalar(before, &control, input.reg, block).is_some())
        })
    };
    Finding {
        code: Code::TemporalDivergence,
        severity: witness.map_or(Severity::Warning, |_| Severity::Error),
        message: format!(
            "{}, and {} reads it after the loop. Every lane gets the last trip's value. {evidence}",
            opening(after, stale),
            after.opcode_name(inst)
        ),
        inst: Some(inst),
        decision: history
            .filter(|history| !was_so(history))
            .and_then(|history| history.blame.last_judge(inst)),
        witness: witness.map(|(seed, lane, values)| Witness {
            register: Some(after.reg_name(stale.0)),
            ..Witness::new(seed, lane, Some(values))
        }),
    }
}

fn seeded_runs(after: &View) -> Vec<(u64, Run)> {
    if values::obstacle(after).is_some() {
        return Vec::new();
    }
    let program = Program::new(after, Semantics::Hardware);
    let run = |seed| {
        let run = program.run(
            &Launch::seeded(seed, values::step_limit(after)),
            Keep::Steps,
        );
        Some((seed, run.ok().filter(|run| !run.has_opaque_path())?))
    };
    values::SEEDS.filter_map(run).collect()
}

/// A lane that reads another value than the scalar had when the lane was last active.
fn witness(run: &Run, seed: u64, scalar: VReg, reader: InstId) -> Option<(u64, usize, [Word; 2])> {
    let mut own = [Word::UNDEFINED; 64];
    let mut last = Word::UNDEFINED;
    for step in &run.steps {
        let is_stale = |&lane: &usize| !last.is_opaque() && own[lane].contradicts(last);
        if let Some(lane) = lanes_of(step.exec)
            .filter(|_| step.inst == reader)
            .find(is_stale)
        {
            return Some((seed, lane, [own[lane], last]));
        }
        if let Some(channels) = step.result(scalar.into()) {
            last = channels.first()?.lane(0);
            for lane in lanes_of(step.exec) {
                own[lane] = last;
            }
        }
    }
    None
}

/// Follows an input back through copies to an SGPR that is read only after its loop. Gives it with the loop's header.
fn stale_scalar(
    after: &View,
    control: &Control,
    input: Reg,
    block: BlockId,
) -> Option<(VReg, BlockId)> {
    let source = |&(reg, _): &(VReg, BlockId)| {
        let copy = after
            .lists
            .def(reg)
            .filter(|&def| after[def].opcode == Opcode::COPY)?;
        Some((after[copy].reg(1)?.reg.as_virtual()?, after.block_of(copy)?))
    };
    let reads =
        std::iter::successors(Some((input.as_virtual()?, block)), source).take(after.vregs.len());
    let mut scalars = reads.filter(|&(reg, _)| after.is_in(reg, Bank::Sgpr));
    scalars.find_map(|(reg, reader)| Some((reg, control.loop_left_behind(reg, reader)?)))
}
