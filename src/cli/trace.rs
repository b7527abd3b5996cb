use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::{self, Change, Narrator};
use crate::input::printable;
use crate::passes::{self, DecisionId};
use anyhow::Result;
use std::io::Write;

/// List the decisions of the pass
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirstep trace kernel.mir --json | jq 'select(.kind == \"score\")'"
)]
pub struct Trace {
    /// One JSON object for each decision
    #[arg(long)]
    json: bool,
    /// Add each decision's explanation and edits
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

impl Trace {
    pub fn execute(self) -> Result<Outcome> {
        let (_, traces) = self.input.run(&self.rule)?;
        let mut out = output::stdout();
        for trace in &traces {
            if !self.json {
                let assumptions = analysis::assumptions(&trace.function.subtarget);
                writeln!(
                    out,
                    "{}",
                    printable(&format!(
                        "{} · {} · {} · {assumptions}",
                        trace.function.name, trace.pass.name, trace.rule.name
                    ))
                )?;
            }
            let changes = if self.json || self.verbose {
                analysis::changes_by_decision(trace)
            } else {
                Vec::new()
            };
            let mut narrator = Narrator::new(trace);
            for id in trace.ids() {
                let changes = changes.get(id.index()).map_or(&[][..], Vec::as_slice);
                if self.json {
                    let record = analysis::decision_json(&mut narrator, trace, id, changes);
                    writeln!(out, "{}", serde_json::to_string(&record)?)?;
                } else {
                    self.write_plain(&mut out, &mut narrator, trace, id, changes)?;
                }
            }
        }
        out.flush()?;
        Ok(if traces.iter().any(|trace| trace.crash().is_some()) {
            Outcome::FoundFault
        } else {
            Outcome::Fine
        })
    }

    fn write_plain(
        &self,
        out: &mut impl Write,
        narrator: &mut Narrator,
        trace: &passes::Trace,
        id: DecisionId,
        changes: &[Change],
    ) -> Result<()> {
        let indent = "  ".repeat(trace.ancestry(id).count());
        let label = format!("{indent}{}", trace.label(id));
        writeln!(
            out,
            "{:<13}{label:<28} {}",
            trace[id].phase,
            analysis::headline(trace, id)
        )?;
        if self.verbose {
            let margin = format!("{:13}{indent}  ", "");
            let wrapping = output::prose()
                .initial_indent(&margin)
                .subsequent_indent(&margin);
            writeln!(
                out,
                "{}",
                textwrap::fill(&narrator.explain(trace, id), wrapping)
            )?;
            for change in changes.iter() {
                writeln!(out, "{margin}{change}")?;
            }
        }
        Ok(())
    }
}
