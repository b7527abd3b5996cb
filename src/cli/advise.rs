use super::table::Table;
use super::{FileArguments, Outcome, output, warn_of_other_version};
use crate::analysis::{assumptions, readable_name};
use crate::input::printable;
use crate::open::{Foresight, Input};
use crate::study::advise::{self, Advice};
use crate::toolchain::signals;
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;

const STATIC: &str = "These are static counts over every loop of a function. Time the kernel before you keep a change.";

/// Try what you can change, recompile each, and list what helps
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep advise ~/.triton/cache/HASH")]
pub struct Advise {
    /// One JSON object for each change that helps
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArguments,
}

impl Advise {
    pub fn execute(self) -> Result<Outcome> {
        let options = &self.input.options;
        let input = self.input.open_with(Foresight::Dumps)?;
        warn_of_other_version(&input.find_llc(options)?, &input);
        // The first Ctrl-c stops the compiles and shows what there is. A second one ends the program.
        signals::cancel_on_interrupt(&options.cancel);
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} compiles; Ctrl-c stops")?;
        let bar = ProgressBar::no_length().with_style(style);
        bar.tick();
        let all = advise::advise(&input, options, &|progress| {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
        });
        bar.finish_and_clear();
        let all = all?;

        let mut out = output::stdout();
        if self.json {
            for advice in &all {
                for object in advice.json(&input).iter() {
                    writeln!(out, "{object}")?;
                }
                let mut remarks = advice.remarks();
                if !advice.blame.as_ref().is_ok_and(|own| own.is_reproduced()) {
                    remarks.insert(0, advice.standing());
                }
                for remark in remarks {
                    output::warn(format!("{}: {remark}", advice.trace.function.name));
                }
            }
        } else {
            let mut sections: Vec<_> = all.iter().map(|advice| describe(advice, &input)).collect();
            sections.push(output::paragraph(STATIC));
            write!(out, "{}", printable(&sections.join("\n")))?;
        }
        out.flush()?;
        ensure!(
            !options.cancel.is_cancelled(),
            "cancelled, so not everything was tried"
        );
        Ok(match all.iter().any(|advice| advice.blame.is_err()) {
            true => Outcome::FoundFault,
            false => Outcome::Fine,
        })
    }
}

fn describe(advice: &Advice, input: &Input) -> String {
    let function = &advice.trace.function;
    let mut parts = vec![format!(
        "{} · {}\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    )];
    parts[0] += &output::paragraph(&advice.standing());
    parts.extend(
        advice
            .remarks()
            .iter()
            .map(|remark| output::paragraph(remark)),
    );
    for (number, trial) in (1..).zip(advice.helpful()) {
        let mut details = Vec::from_iter(trial.gain());
        details.push(trial.change.how(input).text);
        details.extend(trial.change.condition());
        let wrapping = output::prose()
            .initial_indent("   ")
            .subsequent_indent("   ");
        let details = textwrap::fill(&details.join("\n"), wrapping.break_words(false));
        parts.push(format!("{number}. {}\n{details}\n", trial.change.title()));
    }
    if let Some(before) = advice.before()
        && !advice.trials.is_empty()
    {
        let mut table = Table::of_assembly("final code");
        table.add_assembly("as it is", &Ok(before.clone()), "");
        for trial in &advice.trials {
            let remark = if trial.helps() { "helps" } else { "" };
            table.add_assembly(&trial.change.title(), &trial.after, remark);
        }
        parts.push(table.text());
    }
    parts.join("\n")
}
