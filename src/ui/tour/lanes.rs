//! Tables of a wave's first four lanes. Every number in them comes from executing the MIR.

use crate::analysis::register_named;
use crate::analysis::values::{Counterparts, Recording};
use crate::exec::{Argument, Keep, Launch, Program, Role, Semantics};
use crate::mir::target::{Opcode, Trait};
use crate::mir::{Function, Reg};
use crate::open::{Options, Sample};
use crate::passes::{Replay, Trace};

const LANES: usize = 4;
const STEP_LIMIT: usize = 1000;

type Values = [u32; LANES];

#[derive(Clone, Copy)]
pub enum Figure {
    Banks,
    FirstLane,
    LostLanes,
    Waterfall,
    LoopExit,
}

fn row<T: std::fmt::Display>(label: &str, values: [T; LANES], remark: &str) -> String {
    let cells = values.map(|value| format!("{value:>8}"));
    format!("{label:<26}{}  {remark}", cells.concat())
}

fn judged(label: &str, values: Values, right: Values) -> String {
    let marked: [_; LANES] = std::array::from_fn(|lane| {
        let mark = if values[lane] == right[lane] {
            ""
        } else {
            "✗ "
        };
        format!("{mark}{}", values[lane])
    });
    row(
        label,
        marked,
        if values == right { "right" } else { "WRONG" },
    )
}

fn described(label: &str, values: Values) -> String {
    let is_uniform = values == [values[0]; LANES];
    row(
        label,
        values,
        if is_uniform { "uniform" } else { "divergent" },
    )
}

/// A function, and a run of it.
struct Played {
    function: Function,
    recording: Recording,
}

impl Played {
    /// Each argument repeats over the lanes.
    fn of(function: Function, semantics: Semantics, arguments: &[&[i128]]) -> Option<Played> {
        let argument = |numbers: &&[i128]| match **numbers {
            [only] => Argument::Integer(only),
            _ => Argument::PerLane(numbers.to_vec()),
        };
        let launch = Launch {
            arguments: arguments.iter().map(argument).collect(),
            ..Launch::seeded(0, STEP_LIMIT)
        };
        let run = Program::new(&function, semantics)
            .run(&launch, Keep::Steps)
            .ok()?;
        let recording = Recording::of(run);
        Some(Played {
            function,
            recording,
        })
    }

    fn before(trace: &Trace, arguments: &[&[i128]]) -> Option<Played> {
        Played::of(
            Replay::at_start(trace).into_function(),
            Semantics::Selected,
            arguments,
        )
    }

    fn after(trace: &Trace, arguments: &[&[i128]]) -> Option<Played> {
        Played::of(trace.function.clone(), Semantics::Hardware, arguments)
    }

    fn reg(&self, name: &str) -> Option<Reg> {
        register_named(&self.function, name)
    }

    /// At the end of the run.
    fn values(&self, reg: Reg) -> Option<Values> {
        let channel = self.recording.value(reg, usize::MAX)?.first()?;
        Some(std::array::from_fn(|lane| channel.lane(lane).bits))
    }

    fn named(&self, name: &str) -> Option<Values> {
        self.values(self.reg(name)?)
    }

    fn stored(&self) -> Option<Values> {
        let mut values = self
            .recording
            .run
            .effects
            .iter()
            .flat_map(|effect| &effect.values);
        let (_, data) = values.find(|(role, _)| *role == Role::Data)?;
        Some(std::array::from_fn(|lane| data[0].lane(lane).bits))
    }
}

impl Figure {
    /// `runs` are those on show, of the lesson's sample.
    pub fn draw(self, runs: [&Trace; 2]) -> Vec<String> {
        let rows = match self {
            Figure::Banks => banks(runs[0]),
            Figure::FirstLane => first_lane(runs[0]),
            Figure::LostLanes => lost_lanes(runs[0]),
            Figure::Waterfall => waterfall(runs[0]),
            Figure::LoopExit => loop_exit(runs),
        };
        let Some(rows) = rows else {
            return vec!["This table needs the lesson's own sample and rules.".to_owned()];
        };
        let heading = row("", std::array::from_fn(|lane| format!("lane {lane}")), "");
        [heading].into_iter().chain(rows).collect()
    }
}

const DIVERGENT: &[i128] = &[3, 8, 5, 1];

fn banks(trace: &Trace) -> Option<Vec<String>> {
    let played = Played::before(trace, &[DIVERGENT, &[7]])?;
    let scalar = format!(" {} ", played.named("%1")?[0]);
    Some(vec![
        described("%0, a VGPR", played.named("%0")?),
        format!("{:<28}{scalar:─^30}  one for all", "%1, an SGPR"),
        described("their sum, in $vgpr0", played.named("$vgpr0")?),
    ])
}

fn first_lane(trace: &Trace) -> Option<Vec<String>> {
    let uniform = Played::after(trace, &[&[7.0_f32.to_bits().into()]])?;
    let mut input = Sample::named("lost-lanes")?
        .open(&Options::default())
        .ok()?;
    let divergent = Played::after(input.drain_and_run(None).ok()?.first()?, &[DIVERGENT])?;
    let mut rows = Vec::new();
    for (label, played) in [
        ("%0, here", uniform),
        ("another function's VGPR", divergent),
    ] {
        let vector = played.named("%0")?;
        rows.push(described(label, vector));
        rows.push(judged(
            "  after a readfirstlane",
            played.named("%2")?,
            vector,
        ));
    }
    Some(rows)
}

fn lost_lanes(trace: &Trace) -> Option<Vec<String>> {
    let arguments = [DIVERGENT, &[1]];
    let before = Played::before(trace, &arguments)?;
    let after = Played::after(trace, &arguments)?;
    let copy = Counterparts::of(trace).after(before.reg("%2")?.as_virtual()?);
    let right = before.named("$vgpr0")?;
    Some(vec![
        described("%0, the argument", before.named("%0")?),
        judged(
            "%2, after the pass",
            after.values(copy.into())?,
            before.named("%2")?,
        ),
        row("returned, before the pass", right, ""),
        judged("returned, after it", after.named("$vgpr0")?, right),
    ])
}

fn waterfall(trace: &Trace) -> Option<Vec<String>> {
    let played = Played::after(trace, &[&[100, 200, 100, 300]])?;
    let function = &played.function;
    let load = function
        .insts()
        .find(|&inst| function[inst].is(Trait::LOAD))?;
    let descriptor = function[load].inputs().nth(1)?.1.reg;
    let mut rows = vec![row("descriptor", played.named("%0")?, "")];
    for (trip, &step) in played.recording.executions(load).iter().enumerate() {
        let exec = played.recording.run.steps[step].exec;
        let chosen = played
            .recording
            .value(descriptor, step)?
            .first()?
            .lane(0)
            .bits;
        let cells = std::array::from_fn(|lane| if exec >> lane & 1 != 0 { "loads" } else { "·" });
        rows.push(row(&format!("trip {}, with {chosen}", trip + 1), cells, ""));
    }
    Some(rows)
}

fn loop_exit(runs: [&Trace; 2]) -> Option<Vec<String>> {
    let arguments: [&[i128]; 1] = [&[0, 1, 2, 3]];
    let right = Played::before(runs[0], &arguments)?.stored()?;
    let mut rows = vec![row("leaves the loop on trip", right, "")];
    for trace in runs {
        let played = Played::of(
            with_exit_phis_as_copies(trace),
            Semantics::Hardware,
            &arguments,
        )?;
        rows.push(judged(
            &format!("stores, under {}", trace.rule.name),
            played.stored()?,
            right,
        ));
    }
    Some(rows)
}

/// To LLVM's later passes, a PHI with one input is a copy, and runs where it stands: after the loop.
/// `mirstep check --final` shows the same with the real compiler.
fn with_exit_phis_as_copies(trace: &Trace) -> Function {
    let mut function = trace.function.clone();
    for phi in trace.function.insts() {
        let inst = &mut function[phi];
        let is_vector = inst
            .result()
            .and_then(|result| trace.function.class(result))
            .is_some_and(|class| class.has_vectors());
        if inst.opcode == Opcode::PHI && inst.phi_inputs().count() == 1 && is_vector {
            inst.opcode = Opcode::COPY;
            inst.operands.truncate(2);
        }
    }
    function
}
