mod json;
mod text;

use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::check::Severity;
use crate::analysis::{Metadata, register_named};
use crate::exec::{Channel, End, Launch, Step};
use crate::input::printable;
use crate::mir::Reg;
use crate::study::execute::{Execution, Request, Stage, execute, read_argument};
use anyhow::{Context, Result, ensure};

/// Run one wave, lane by lane, and print what it leaves in memory and returns
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mirstep exec kernel.ll --arg @out.bin --arg @in.bin --arg 64
  mirstep exec kernel.mir --seed 3 --compare --show %2

Exits 1 if the wave does not run to its end, or if --compare finds a wrong value.")]
pub struct Exec {
    /// Which code to run
    #[arg(long, value_enum, default_value_t = Stage::After)]
    stage: Stage,
    /// The next argument: a number, @FILE for a buffer with those bytes, a list such as 3,8,5 that repeats over the lanes, `lane` for each lane's number, or _ to leave it to the seed
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<String>,
    /// Chooses the other arguments, the live-in registers and the rest of memory
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,
    /// Also run the pass's input, and say where the two first differ
    #[arg(long)]
    compare: bool,
    /// Print this register each time that it is written; may be repeated
    #[arg(long = "show", value_name = "REGISTER")]
    shown: Vec<String>,
    /// Stop after this many instructions [default: 1000000, or 100000 with --show or --compare]
    #[arg(long, value_name = "NUMBER")]
    steps: Option<usize>,
    /// One JSON object for the run, and one for each buffer and register
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

/// An execution, with what was asked about it.
struct Shown<'a> {
    options: &'a Exec,
    execution: &'a Execution,
    registers: Vec<Reg>,
    metadata: Metadata,
}

impl Exec {
    pub fn execute(self) -> Result<Outcome> {
        ensure!(
            !self.compare || self.stage != Stage::Before,
            "--compare sets another stage beside `before`; choose after or final"
        );
        let arguments = self.arguments.iter().map(|text| read_argument(text));
        // Remembering a step takes memory.
        let usual_limit = if self.compare || !self.shown.is_empty() {
            100_000
        } else {
            1_000_000
        };
        let request = Request {
            stage: self.stage,
            rule: self.rule.rule.as_deref(),
            launch: Launch {
                arguments: arguments.collect::<Result<_>>()?,
                ..Launch::seeded(self.seed, self.steps.unwrap_or(usual_limit))
            },
            keeps_steps: !self.shown.is_empty(),
            compares: self.compare,
        };
        let input = self.input.open()?;
        let execution = execute(&input, &self.input.options, &request)?;
        let register = |name: &String| {
            register_named(&execution.function, name)
                .with_context(|| format!("--show: this stage has no register {name}"))
        };
        let shown = Shown {
            options: &self,
            execution: &execution,
            registers: self.shown.iter().map(register).collect::<Result<_>>()?,
            metadata: Metadata::of(&input.module.preamble),
        };
        let text = if self.json {
            shown.json()?
        } else {
            printable(&shown.text()).into()
        };
        let is_wrong = execution
            .difference
            .as_ref()
            .is_some_and(|finding| finding.severity == Severity::Error);
        let is_fine = execution.run.end == End::Finished && !is_wrong;
        output::conclude(
            &text,
            if is_fine {
                Outcome::Fine
            } else {
                Outcome::FoundFault
            },
        )
    }
}

impl Shown<'_> {
    /// Each step that wrote the register, with its value afterwards.
    fn writes(&self, reg: Reg) -> impl Iterator<Item = (&Step, &[Channel])> {
        let steps = self.execution.run.steps.iter();
        steps.filter_map(move |step| Some((step, step.result(reg)?)))
    }

    fn lane_count(&self) -> usize {
        self.execution.function.subtarget.wave_size as usize
    }
}
