use super::table::Table;
use super::{FileArguments, Outcome, output, warn_of_other_version};
use crate::analysis::{assumptions, readable_name};
use crate::input::printable;
use crate::open::Input;
use crate::study::advise::{self, Advice};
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
        let input = self.input.open()?;
        warn_of_other_version(&input.find_llc(options)?, &input);
        // The first Ctrl-c stops the compiles and shows what there is. A second one ends the program.
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register_conditional_default(signal, options.cancel.switch())?;
            signal_hook::flag::register(signal, options.cancel.switch())?;
        }
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} compiles; Ctrl-c stops")?;
        let bar = ProgressBar::no_length().with_style(style);
        bar.tick();
        let all = advise::advise(&input, options, &|total| {
            bar.set_length(total as u64);
            bar.inc(1);
        });
        bar.finish_and_clear();
        let all = all?;

        let mut out = output::stdout();
        if self.json {
            for advice in &all {
                for object in advice.json(&input).iter() {
                    writeln!(out, "{object}")?;
                }
                let remark = caution(advice).or(verdict(advice));
                for remark in remark.iter() {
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
        Ok(match all.iter().any(|advice| advice.before.is_err()) {
            true => Outcome::FoundFault,
            false => Outcome::Fine,
        })
    }
}

fn caution(advice: &Advice) -> Option<String> {
    Some(format!(
        "This compile does not reproduce the build, whose assembly has {}. The figures are the compile's, and may \
         not hold for your compiler.",
        advice.unreproduced.as_ref()?.summary()
    ))
}

/// `None` if something helps.
fn verdict(advice: &Advice) -> Option<String> {
    match &advice.before {
        Err(error) => Some(format!(
            "It could not be compiled, so nothing was tried: {error}"
        )),
        Ok(before) if before.measures.loop_instructions == 0 => {
            Some("It has no loops, so nothing was tried.".to_owned())
        }
        Ok(_) if advice.helpful().next().is_none() => {
            Some("Nothing that was tried helps.".to_owned())
        }
        Ok(_) => None,
    }
}

fn describe(advice: &Advice, input: &Input) -> String {
    let function = &advice.trace.function;
    let mut parts = vec![format!(
        "{} · {}\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    )];
    parts.extend(caution(advice).as_deref().map(output::paragraph));
    parts.extend(verdict(advice).as_deref().map(output::paragraph));
    for (number, trial) in (1..).zip(advice.helpful()) {
        let (Ok(before), Ok(after)) = (&advice.before, &trial.after) else {
            continue;
        };
        let mut details = vec![after.changes_from(before), trial.change.how(input).text];
        details.extend(trial.change.condition());
        let wrapping = output::prose()
            .initial_indent("   ")
            .subsequent_indent("   ");
        let details = textwrap::fill(&details.join("\n"), wrapping.break_words(false));
        parts.push(format!("{number}. {}\n{details}\n", trial.change.title()));
    }
    if !advice.trials.is_empty() {
        let mut table = Table::of_assembly("tried");
        table.add_assembly("as it is", &advice.before, "");
        for trial in &advice.trials {
            let remark = if advice.helps(trial) { "helps" } else { "" };
            table.add_assembly(&trial.change.title(), &trial.after, remark);
        }
        parts.push(table.text());
    }
    parts.join("\n")
}
