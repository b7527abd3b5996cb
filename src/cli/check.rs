use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::check::{self, Finding, Severity};
use crate::analysis::{assumptions, count};
use crate::input::{Stage, printable};
use crate::mir::Function;
use crate::passes::Trace;
use anyhow::Result;
use std::io::Write;

/// Report what is wrong or costly after the pass
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirstep check kernel.mir --rule skip-av\n\nExits 1 if any finding is an error."
)]
pub struct Check {
    /// One JSON object for each finding
    #[arg(long)]
    json: bool,
    /// The file is MIR after the pass: check it as it is
    #[arg(long, conflicts_with_all = ["rule", "flips"])]
    after: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

impl Check {
    pub fn execute(self) -> Result<Outcome> {
        let (mut input, mut out) = (self.input.open()?, output::stdout());
        let (mut severities, mut skipped) = (Vec::new(), Vec::new());
        let mut report = |function: &Function, trace: Option<&Trace>, findings: Vec<Finding>| {
            severities.extend(findings.iter().map(|finding| finding.severity));
            match self.json {
                true => findings.iter().try_for_each(|found| {
                    let record = check::finding_json(function, trace, found);
                    writeln!(out, "{}", serde_json::to_string(&record)?)
                }),
                false => write!(out, "{}", printable(&describe(function, trace, &findings))),
            }
        };
        let is_output = |function| {
            input
                .origin(function)
                .is_some_and(|origin| origin.piece.stage == Stage::After)
        };
        let wants_run = self.rule.rule.is_some() || !input.settings.flips.is_empty();
        if self.after || (!wants_run && input.module.functions.iter().all(is_output)) {
            anyhow::ensure!(
                input.ir.is_none(),
                "--after needs MIR that the pass has been through, but this is LLVM IR"
            );
            for function in &input.module.functions {
                // A log may hold the function both before and after the pass.
                let logged = input
                    .origin(function)
                    .and_then(|origin| origin.after.as_ref());
                let function = logged.map_or(function, |(_, after)| after);
                skipped = check::needing_input(function.subtarget.arch);
                report(function, None, check::check_after_only(function))?;
            }
        } else {
            for trace in &input.drain_and_run(self.rule.rule.as_deref())? {
                report(&trace.function, Some(trace), check::check_run(trace))?;
            }
        }

        let unchecked = format!(
            "Not checked, for want of the MIR before the pass: {}",
            skipped.join(", ")
        );
        match (self.json, skipped.is_empty()) {
            (true, true) => {}
            (true, false) => output::to_stderr(&unchecked),
            (false, true) => writeln!(out, "{}", tally(&severities))?,
            (false, false) => writeln!(out, "{}\n{unchecked}", tally(&severities))?,
        }
        out.flush()?;
        Ok(if severities.contains(&Severity::Error) {
            Outcome::FoundFault
        } else {
            Outcome::Fine
        })
    }
}

fn describe(function: &Function, trace: Option<&Trace>, findings: &[Finding]) -> String {
    let run = trace.map_or("after the pass", |trace| trace.rule.name);
    let mut text = format!(
        "{} · {run} · {}\n",
        function.name,
        assumptions(&function.subtarget)
    );
    for Finding {
        code,
        severity,
        message,
        inst,
        decision,
    } in findings
    {
        let wrapping = output::prose().subsequent_indent("    ");
        text += &format!(
            "\n{}\n",
            textwrap::fill(&format!("{}[{code}]: {message}", severity.name()), wrapping)
        );
        if let Some(inst) = *inst {
            let place = function
                .block_of(inst)
                .map_or("erased".to_owned(), |block| function.block_name(block));
            text += &format!("    {place}: {}\n", function.inst_text(inst));
        }
        match (trace, *decision) {
            (Some(trace), Some(id)) => {
                text += &format!("    caused by decision {}\n", trace.label(id))
            }
            (Some(_), None) => text += "    already in the input\n",
            (None, _) => {}
        }
    }
    text + if findings.is_empty() { "" } else { "\n" }
}

fn tally(severities: &[Severity]) -> String {
    let counted = |kind: Severity| {
        count(
            severities
                .iter()
                .filter(|&&severity| severity == kind)
                .count(),
            kind.name(),
        )
    };
    [Severity::Error, Severity::Warning, Severity::Note]
        .map(counted)
        .join(", ")
}
