use super::{FileArguments, Outcome, RuleArgument, output, warn_of_other_version};
use crate::analysis::{assumptions, readable_name};
use crate::input::printable;
use crate::passes::Trace;
use crate::study::blame::{self, Blame as Findings};
use anyhow::Result;
use std::io::Write;

/// Say which pass or decision made each move, spill and waterfall in the final loops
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
        let input = self.input.open()?;
        let traces = input.run_all(self.rule.rule.as_deref())?;
        let traces: Vec<_> = traces.iter().collect();
        let llc = blame::compiler_for(&input, &traces, &self.input.options)?;
        if let Some(llc) = &llc {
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
        let spinner = output::spinner("following the compile");
        let answers = blame::blame(&input, &traces, llc.as_ref());
        spinner.finish_and_clear();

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
                Ok(findings) => sections.push(describe(&findings, trace)),
            }
        }
        let mut out = output::stdout();
        let separator = if self.json { "" } else { "\n" };
        write!(out, "{}", printable(&sections.join(separator)))?;
        out.flush()?;
        Ok(outcome)
    }
}

fn describe(findings: &Findings, trace: &Trace) -> String {
    let function = &trace.function;
    let title = format!(
        "{} · {}\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    );
    let mut parts = vec![title + &output::paragraph(&findings.basis())];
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
    if findings.history.iter().any(|&(_, moves)| moves > 0) {
        let row = |(pass, moves): &(String, u32)| format!("{moves:>7}  {pass}\n");
        let rows: String = findings.history.iter().map(row).collect();
        parts.push(format!(
            "Bank moves in loops, after each pass that changes their number:\n{rows}"
        ));
    }
    if let Some(pressure) = findings.relevant_pressure() {
        parts.push(output::paragraph(&pressure.describe(trace)));
    }
    parts.push(output::paragraph(&findings.answer(trace)));
    parts.join("\n")
}
