use super::{FileArguments, Outcome, RuleArgument, output, warn_of_other_version};
use crate::analysis::{assumptions, readable_name};
use crate::input::printable;
use crate::open::Input;
use crate::passes::Trace;
use crate::study::blame::{self, Blame as Findings};
use anyhow::Result;
use std::io::Write;

/// Say which pass inserted each move, spill and waterfall in the final loops, and what caused it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep blame ~/.triton/cache/HASH")]
pub struct Blame {
    /// One JSON object for each such instruction
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

impl Blame {
    pub fn execute(self) -> Result<Outcome> {
        let options = &self.input.options;
        let input = self.input.open_to_follow(&self.rule)?;
        let traces = input.run_all(self.rule.rule.as_deref())?;
        let traces: Vec<_> = traces.iter().collect();
        let spinner = output::spinner("following the compile");
        let answers = blame::blame(&input, &traces, options);
        spinner.finish_and_clear();
        let answers = answers?;
        if let Some(llc) = answers
            .iter()
            .flatten()
            .find_map(|own| own.compiler.as_ref())
        {
            warn_of_other_version(llc, &input);
            if traces
                .iter()
                .any(|trace| input.origin(&trace.function).is_some())
            {
                output::warn(
                    "this text stops before the last pass, so the compile is finished from a dump, which may lack \
                     attributes and flags. A whole log of -print-after-all shows what your compiler did",
                );
            }
        }

        let mut outcome = Outcome::Fine;
        let mut sections = Vec::new();
        for (trace, answer) in traces.into_iter().zip(answers) {
            let name = &trace.function.name;
            match answer {
                Err(error) => {
                    output::to_stderr(&format!("error: {name}: {error:#}"));
                    outcome = Outcome::FoundFault;
                }
                Ok(findings) if self.json => {
                    if !findings.is_reproduced() {
                        output::warn(format!("{name}: {}", findings.basis()));
                    }
                    sections.extend(
                        findings
                            .json(trace)
                            .iter()
                            .map(|object| format!("{object}\n")),
                    );
                }
                Ok(findings) => sections.push(describe(&findings, trace, &input)),
            }
        }
        let mut out = output::stdout();
        let separator = if self.json { "" } else { "\n" };
        write!(out, "{}", printable(&sections.join(separator)))?;
        out.flush()?;
        Ok(outcome)
    }
}

fn describe(findings: &Findings, trace: &Trace, input: &Input) -> String {
    let function = &trace.function;
    let title = format!(
        "{} · {}\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    );
    let mut basis = vec![findings.basis()];
    basis.extend(input.how_it_was_built());
    let mut parts = vec![title + &output::paragraph(&basis.join(" "))];
    if findings.measured().overhead() == 0 {
        return parts.concat();
    }
    if !findings.is_reproduced() {
        parts.push(output::paragraph(
            "What follows is about that compile, not the build's own.",
        ));
    }
    if !findings.agrees {
        parts.push(output::paragraph(
            "The compiler's dump after the pass differs from mirstep's run, so a decision that is named may be wrong.",
        ));
    }
    for group in findings.groups(trace) {
        parts.push(group.describe(trace).join("\n    ") + "\n");
    }
    parts.extend(findings.bank_moves_table());
    if let Some(allocation) = findings.relevant_allocation() {
        parts.push(output::paragraph(&allocation.describe(trace)));
    }
    parts.push(output::paragraph(&findings.answer(trace)));
    parts.join("\n")
}
