use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::{self, Metadata, Narrator, readable_name, register_named};
use crate::input::printable;
use anyhow::{Result, ensure};
use std::io::Write;

/// Explain how a register got its bank, back to the root cause
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep why kernel.mir %3")]
pub struct Why {
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
    /// A virtual register of the input, or one that the pass makes, such as %3
    #[arg(help_heading = None)]
    register: String,
}

impl Why {
    pub fn execute(self) -> Result<Outcome> {
        let input = self.input.open()?;
        let functions = &input.module.functions;
        let traces = functions
            .iter()
            .map(|function| input.run(function.clone(), self.rule.rule.as_deref()))
            .collect::<Result<Vec<_>>>()?;
        input.check_flips(&traces)?;
        let metadata = Metadata::of(&input.module.preamble);
        let mut out = output::stdout();
        let mut is_found = false;
        for (function, trace) in functions.iter().zip(&traces) {
            let Some(reg) =
                register_named(&trace.function, &self.register).and_then(|reg| reg.as_virtual())
            else {
                continue;
            };
            if is_found {
                writeln!(out)?;
            }
            is_found = true;
            let name = readable_name(&function.name);
            writeln!(
                out,
                "{}",
                printable(&format!("In {name}, under {}:", trace.rule.name))
            )?;
            for link in analysis::why(function, trace, &mut Narrator::new(trace), reg) {
                for paragraph in metadata.in_source_terms(&link.text).lines() {
                    writeln!(
                        out,
                        "{}",
                        textwrap::fill(paragraph, output::prose().subsequent_indent("    "))
                    )?;
                }
            }
        }
        ensure!(
            is_found,
            "{} has no virtual register {}, before the pass or after it",
            input.source.name,
            self.register
        );
        out.flush()?;
        Ok(Outcome::Fine)
    }
}
