use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::check::{Finding, Severity, finding_json};
use crate::analysis::{Metadata, assumptions, count, readable_name};
use crate::input::printable;
use crate::mir::Function;
use crate::open::Input;
use crate::passes::Trace;
use crate::study::check::{Checked, Request, check};
use anyhow::Result;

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
    /// Also run the compiler's final code, and name the pass after which its values differ; needs llc
    #[arg(long = "final", conflicts_with = "after")]
    runs_final_code: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

impl Check {
    pub fn execute(self) -> Result<Outcome> {
        let mut input = self.input.open()?;
        let request = Request {
            rule: self.rule.rule.as_deref(),
            is_after: self.after,
            runs_final_code: self.runs_final_code,
        };
        let all = check(&mut input, &self.input.options, &request)?;
        let metadata = Metadata::of(&input.module.preamble);
        let findings: Vec<_> = all.iter().flat_map(|checked| &checked.findings).collect();
        let text = if self.json {
            as_json(&all, &metadata)?
        } else {
            let functions: String = all
                .iter()
                .map(|checked| describe(checked, &metadata))
                .collect();
            printable(&format!(
                "{functions}{}{}\n",
                tally(&findings),
                left_out(&input)
            ))
            .into()
        };
        let has_error = findings
            .iter()
            .any(|finding| finding.severity == Severity::Error);
        output::conclude(
            &text,
            if has_error {
                Outcome::FoundFault
            } else {
                Outcome::Fine
            },
        )
    }
}

/// Standard output has only findings, so what was checked goes to standard error.
fn as_json(all: &[Checked], metadata: &Metadata) -> Result<String> {
    let mut text = String::new();
    for checked in all {
        for finding in &checked.findings {
            let record = finding_json(checked.function(), checked.trace(), finding, metadata);
            text += &(serde_json::to_string(&record)? + "\n");
        }
        for sentence in &checked.extent {
            output::to_stderr(&format!("{}: {sentence}", checked.function().name));
        }
    }
    Ok(text)
}

fn describe(checked: &Checked, metadata: &Metadata) -> String {
    let function = checked.function();
    let trace = checked.trace();
    let run = trace.map_or("after the pass", |trace| trace.rule.name);
    let mut text = format!(
        "{} · {run} · {}\n\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    );
    for finding in &checked.findings {
        text += &describe_finding(function, trace, finding, metadata);
        text += "\n";
    }
    for sentence in &checked.extent {
        text += &(textwrap::fill(sentence, output::prose()) + "\n");
    }
    text + if checked.extent.is_empty() { "" } else { "\n" }
}

pub fn describe_finding(
    function: &Function,
    trace: Option<&Trace>,
    finding: &Finding,
    metadata: &Metadata,
) -> String {
    let message = metadata.in_source_terms(&finding.message);
    let heading = format!("{}[{}]: {message}", finding.severity.name(), finding.code);
    let mut text = textwrap::fill(&heading, output::prose().subsequent_indent("    ")) + "\n";
    if let Some(inst) = finding.inst {
        let place = function
            .block_of(inst)
            .map_or("erased".to_owned(), |block| function.block_name(block));
        text += &format!(
            "    {place}: {}\n",
            metadata.in_source_terms(&function.inst_text(inst))
        );
    }
    match (trace, finding.decision) {
        (Some(trace), Some(id)) => text += &format!("    caused by decision {}\n", trace.label(id)),
        (Some(_), None) if finding.is_in_input() => text += "    already in the input\n",
        _ => {}
    }
    if let Some(command) = finding
        .witness
        .as_ref()
        .and_then(|witness| witness.command.as_ref())
    {
        text += &format!("    repeat with: {command}\n");
    }
    text
}

/// Ends the last line, so that it does not read as if everything had been checked.
fn left_out(input: &Input) -> String {
    let names: Vec<_> = input
        .left_out()
        .iter()
        .map(|(name, _)| readable_name(name))
        .collect();
    if names.is_empty() {
        return String::new();
    }
    format!(
        "; not checked, since llc fails before the pass: {}",
        names.join(", ")
    )
}

fn tally(findings: &[&Finding]) -> String {
    let counted = |severity: Severity| {
        let own = findings
            .iter()
            .filter(|finding| finding.severity == severity);
        count(own.count(), severity.name())
    };
    [Severity::Error, Severity::Warning, Severity::Note]
        .map(counted)
        .join(", ")
}
