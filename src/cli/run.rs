use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::describe_crash;
use crate::compile::respell;
use crate::mir::write_module;
use crate::open::make_loadable;
use anyhow::Result;
use std::path::PathBuf;
use std::sync::Arc;

/// Print the MIR after the pass, in a form that llc loads
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep run kernel.mir --rule preserve-agpr -o after.mir")]
pub struct Run {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

impl Run {
    pub fn execute(self) -> Result<Outcome> {
        let (mut input, mut traces) = self.input.run(&self.rule)?;
        let crashes: Vec<_> = traces.iter().filter_map(describe_crash).collect();
        if !crashes.is_empty() {
            for crash in crashes.iter() {
                output::to_stderr(&format!("error: {crash}"));
            }
            return Ok(Outcome::FoundFault);
        }
        let mut reader = None;
        for trace in &mut traces {
            make_loadable(&mut trace.function);
            if trace.function.drop_foreign_keys() {
                reader = Some(trace.function.llvm());
            }
        }
        // Another version wrote the keys, and so the IR too.
        if let Some(llvm) = reader {
            input.module.preamble = respell::ir_for(&input.module.preamble, llvm.number());
        }
        // The output is about as long as the input, whose memory is cheaper to reuse than new pages are to get.
        let mut text = Arc::into_inner(input.source.text).unwrap_or_default();
        text.clear();
        write_module(
            &mut text,
            &input.module,
            traces.iter().map(|trace| &trace.function),
        );
        output::deliver(self.output.as_deref(), &text)?;
        // The process is about to end, and freeing a large function piece by piece is a tenth of its time.
        std::mem::forget(traces);
        Ok(Outcome::Fine)
    }
}
