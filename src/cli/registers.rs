use super::table::Table;
use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::{Metadata, assumptions, count, readable_name};
use crate::input::printable;
use crate::mir::target::{Arch, Bank};
use crate::open::Input;
use crate::passes::Trace;
use crate::render::figures;
use crate::render::registers::{self as words, chart};
use crate::study::blame::{self, Blame};
use crate::study::registers::{self as study, Focus, Group, Subject, Value, View};
use anyhow::{Context, Result, ensure};

const CHART_WIDTH: usize = 106;
/// How many source lines are listed for one role, and how many live ranges are drawn.
const MOST_LINES: usize = 6;
const MOST_RANGES: usize = 24;

/// Draw the register pressure, and list what is live at its peak and what was spilled
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirstep registers ~/.triton/cache/HASH --after machine-scheduler"
)]
pub struct Registers {
    /// Show the code as this pass leaves it [default: as the register allocator gets it]
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// The bank whose peak is listed; vector is VGPRs and AGPRs together [default: the tightest]
    #[arg(long, value_enum)]
    bank: Option<BankName>,
    /// List the highest peak inside a loop, even if there is a higher one outside
    #[arg(long)]
    in_loops: bool,
    /// Print the MIR too, with the pressure at each line and the live ranges of the widest values
    #[arg(long, conflicts_with = "json")]
    mir: bool,
    /// One JSON object for each pass, each live value and each eviction
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BankName {
    Vgpr,
    Agpr,
    Vector,
    Sgpr,
}

impl Registers {
    pub fn execute(self) -> Result<Outcome> {
        let input = self.input.open_to_follow(&self.rule)?;
        let traces = input.run_all(self.rule.rule.as_deref())?;
        ensure!(
            traces.iter().all(|trace| trace.pass.arch == Arch::Amdgpu),
            "registers is for AMDGPU only"
        );
        let metadata = Metadata::of(&input.module.preamble);
        let mut sections = Vec::new();
        for (trace, blame) in traces.iter().zip(self.follow(&input, &traces)) {
            let subject = Subject {
                trace,
                blame: blame.as_ref(),
                metadata: &metadata,
            };
            sections.push(self.describe(subject)?);
        }
        let separator = if self.json { "" } else { "\n" };
        output::conclude(&printable(&sections.join(separator)), Outcome::Fine)
    }

    /// Without a compiler there is still mirstep's own pass to show.
    fn follow(&self, input: &Input, traces: &[Trace]) -> Vec<Option<Blame>> {
        let spinner = output::spinner("following the compile");
        let followed = blame::follow(input, &Vec::from_iter(traces), &self.input.options);
        spinner.finish_and_clear();
        let warn = |error: &anyhow::Error| {
            output::warn(format!("the later passes are not shown: {error:#}"))
        };
        match followed.inspect_err(warn) {
            Ok(all) => all
                .into_iter()
                .map(|own| own.inspect_err(warn).ok())
                .collect(),
            Err(_) => traces.iter().map(|_| None).collect(),
        }
    }

    fn describe(&self, subject: Subject) -> Result<String> {
        let registers = study::Registers::of(subject);
        let stage = match &self.after {
            None => registers.usual_stage,
            Some(pass) => registers.stage_after(pass).with_context(|| {
                let names = Vec::from_iter(registers.passes.iter().map(|own| own.pass.as_str()));
                format!(
                    "--after: `{pass}` is not among the passes that changed {}: {}",
                    subject.trace.function.name,
                    names.join(", ")
                )
            })?,
        };
        let bank = match self.bank {
            None => registers.focus_on(stage).bank,
            Some(BankName::Vgpr) => Bank::Vgpr,
            Some(BankName::Agpr) => Bank::Agpr,
            Some(BankName::Vector) => Bank::Either,
            Some(BankName::Sgpr) => Bank::Sgpr,
        };
        let view = View::of(
            subject,
            Focus {
                stage,
                bank,
                is_in_loops: self.in_loops,
            },
        );
        if let Some(blame) = subject.blame.filter(|blame| !blame.is_reproduced()) {
            output::warn(format!(
                "{}: {}",
                subject.trace.function.name,
                blame.basis()
            ));
        }
        if self.json {
            let objects = words::json(&registers, &view, subject.trace);
            return Ok(objects.iter().map(|object| format!("{object}\n")).collect());
        }
        let mut text = text(subject, &registers, &view);
        if self.mir {
            text += &format!("\n{}", listing(&registers, &view));
        }
        Ok(text)
    }
}

fn text(subject: Subject, registers: &study::Registers, view: &View) -> String {
    let function = &subject.trace.function;
    let title = format!(
        "{} · {}\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    );
    let summary = format!(
        "{} {}",
        words::peak(registers, view),
        words::budget(registers)
    );
    let mut parts = vec![
        title + &output::paragraph(&summary),
        by_pass(registers, view.focus.stage),
        charts(registers, view),
    ];
    if view.peak.is_some() {
        parts.push(format!(
            "Live at the peak:\n{}",
            grouped(&view.groups, subject.trace)
        ));
    }
    let evictions = words::evictions(registers);
    for (heading, groups) in &evictions {
        parts.push(format!("{heading}.\n{}", grouped(groups, subject.trace)));
    }
    if let Some(blame) = subject.blame {
        parts.extend(
            figures::in_final_code(&blame.assembly.figures)
                .map(|sentences| output::paragraph(&sentences.join(" "))),
        );
    }
    parts.join("\n")
}

fn by_pass(registers: &study::Registers, shown: usize) -> String {
    let banks = registers.banks();
    let mut heads = vec!["peak after"];
    for &bank in &banks {
        heads.extend([words::bank_name(bank), ""]);
    }
    let changes = Vec::from_iter((1..=banks.len()).map(|place| 2 * place));
    let mut table = Table::new(&heads, "").with_words_in(&changes);
    for stage in words::telling_stages(registers, shown) {
        let mut cells = vec![registers.passes[stage].pass.clone()];
        for &bank in &banks {
            let (peak, change) = words::peak_after(registers, stage, bank);
            cells.extend([peak.to_string(), change]);
        }
        table.add(
            cells,
            if stage == shown {
                "← shown below"
            } else {
                ""
            },
        );
    }
    table.text()
}

fn charts(registers: &study::Registers, view: &View) -> String {
    let mut text = "Along the code, where ━ is a loop and ▲ the peak:\n".to_owned();
    for bank in chart::banks(view) {
        let height = if bank == view.focus.bank { 4 } else { 2 };
        for (_, row) in chart::bank(view, bank, registers.budget_of(bank), CHART_WIDTH, height) {
            text += &format!("{}\n", row.trim_end());
        }
        text += &format!("{}\n", chart::axis(view, CHART_WIDTH, None));
    }
    text
}

fn grouped<T: AsRef<Value>>(groups: &[Group<T>], trace: &Trace) -> String {
    let width = words::source_width(groups);
    let mut text = String::new();
    for of_role in Group::by_role(groups) {
        text += &(words::role_line(of_role) + "\n");
        let (listed, rest) = of_role.split_at(of_role.len().min(MOST_LINES));
        for group in listed {
            text += &(words::group_line(group, width, trace) + "\n");
        }
        if !rest.is_empty() {
            text += &format!(
                "{:>10}  on {}\n",
                Group::total(rest),
                count(rest.len(), "more line")
            );
        }
    }
    text
}

fn listing(registers: &study::Registers, view: &View) -> String {
    let mut widest = view.widest_values();
    widest.truncate(MOST_RANGES);
    let regs = Vec::from_iter(widest.iter().map(|value| value.reg));
    let names = Vec::from_iter(widest.iter().map(|value| value.name.as_str()));
    let banks = registers.banks();
    let mut text = output::paragraph(&format!(
        "Each line has its {}. Then come the live ranges of {}.",
        Vec::from_iter(banks.iter().map(|&bank| words::bank_name(bank))).join(", "),
        if names.is_empty() {
            "no values".to_owned()
        } else {
            names.join(" ")
        }
    ));
    let mut places = 0..;
    for &block in &view.function.layout {
        text += &format!("{}:\n", view.function.block_name(block));
        for (_, place) in view.function.insts_of(block).zip(&mut places) {
            text += &(chart::mir_line(registers, view, &regs, place) + "\n");
        }
    }
    text
}
