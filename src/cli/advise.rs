use super::table::Table;
use super::{FileArguments, Outcome, output, warn_of_other_version};
use crate::analysis::{assumptions, readable_name};
use crate::input::printable;
use crate::open::{Foresight, Input, builds_in, check_writable};
use crate::render::advice::{ESTIMATES, wrap};
use crate::render::figures::thousands;
use crate::render::shipment::{Folder, NOTHING_TO_WRITE};
use crate::study::advise::{self, Advice, Effort, Progress, Reach, Timing};
use crate::study::change::Trial;
use crate::study::finish::Finished;
use crate::study::shipment::Shipment;
use crate::toolchain::signals;
use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Once;

const WIDTH: usize = 110;
/// The table has every single change, and this many combinations.
const MOST_COMBINATIONS: usize = 5;

/// Search for changes that make a kernel quicker, check them, and write the best
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mirstep advise ~/.triton/cache/HASH\n  mirstep advise ~/.triton/cache --write tuned"
)]
pub struct Advise {
    /// How many compiles the search may take for each build
    #[arg(long, value_name = "N", default_value_t = Effort::default().most_compiles)]
    compiles: usize,
    /// Add the best change's assembly to this folder, with a note and, for Triton, a module that loads it; FILE may then hold many builds
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Write the change with this number, and not the best
    #[arg(long, value_name = "N", requires = "write")]
    change: Option<NonZeroUsize>,
    /// One JSON object for each change that is advised
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArguments,
}

impl Advise {
    pub fn execute(self) -> Result<Outcome> {
        let options = &self.input.options;
        if let Some(path) = &self.write {
            check_writable(path)?;
        }
        let builds = self.builds();
        ensure!(
            builds.len() < 2 || self.change.is_none(),
            "--change needs one build, and this folder holds {}",
            builds.len()
        );
        // The first Ctrl-c stops the compiles and shows what there is. A second one ends the program.
        signals::cancel_on_interrupt(&options.cancel);
        let mut folder = Folder::default();
        let mut is_fine = true;
        if builds.is_empty() {
            is_fine = self.advise_on(&self.input, &mut folder)?;
        }
        for file in builds
            .into_iter()
            .take_while(|_| !options.cancel.is_cancelled())
        {
            let build = FileArguments {
                file,
                options: options.clone(),
            };
            match self.advise_on(&build, &mut folder) {
                Ok(is_clean) => is_fine &= is_clean,
                Err(error) if output::is_closed_pipe(&error) => return Err(error),
                Err(error) => {
                    output::warn(format!("{} is left out: {error:#}", build.file.display()));
                    is_fine = false;
                }
            }
        }
        ensure!(
            !options.cancel.is_cancelled(),
            "cancelled, so not everything was tried"
        );

        let mut ending = ESTIMATES.to_owned();
        match &self.write {
            Some(_) if folder.is_empty() => output::warn(NOTHING_TO_WRITE),
            Some(path) if self.json => output::to_stderr(&folder.write(path)?),
            Some(path) => ending = format!("{}\n\n{ending}", folder.write(path)?),
            None => {}
        }
        let text = if self.json {
            String::new()
        } else {
            output::paragraph(&printable(&ending))
        };
        output::conclude(
            &text,
            if is_fine {
                Outcome::Fine
            } else {
                Outcome::FoundFault
            },
        )
    }

    /// Empty unless a folder of several is to be written.
    fn builds(&self) -> Vec<PathBuf> {
        let FileArguments { file, options } = &self.input;
        if self.write.is_none() || !file.is_dir() {
            return Vec::new();
        }
        options.toolbox().distrust(file);
        let mut builds = builds_in(file);
        if let Some(wanted) = &options.function {
            builds.retain(|build| build.name() == *wanted);
        }
        if builds.len() < 2 {
            return Vec::new();
        }
        builds
            .iter()
            .map(|build| build.entry().to_owned())
            .collect()
    }

    /// False if a function could not be compiled, or a change showed a bug.
    fn advise_on(&self, arguments: &FileArguments, folder: &mut Folder) -> Result<bool> {
        let options = &arguments.options;
        let input = arguments.open_with(Foresight::QuietAssembly)?;
        ensure!(
            self.change.is_none() || input.module.functions.len() == 1,
            "--change needs one function; name it with --function"
        );
        warn_of_other_version(&input.find_llc(options)?, &input);
        let style = ProgressStyle::with_template(
            "{bar:20} {pos}/{len} compiles; Ctrl-c stops. {wide_msg}",
        )?;
        let bar = ProgressBar::new(self.compiles as u64).with_style(style);
        bar.tick();
        let first_result = Once::new();
        let show = |progress: Progress| {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            if let Some(line) = progress.advice.iter().find_map(best_so_far) {
                first_result.call_once(|| bar.suspend(|| output::to_stderr(&line)));
                bar.set_message(printable(&line).to_string());
            }
        };
        let effort = Effort {
            most_compiles: self.compiles,
            ..Effort::default()
        };
        let all = advise::advise_within(&input, input.run_all(None)?, effort, options, &show);
        bar.finish_and_clear();
        let all = all?;
        self.print(&all, &input)?;

        if let (Some(number), [advice]) = (self.change, all.as_slice()) {
            let Some(trial) = advice.helpful().nth(number.get() - 1) else {
                bail!("--change: there is no change {number}, so nothing was written");
            };
            folder.add(&input, &Shipment::of(&input, advice, trial, options)?);
        } else if self.write.is_some() && !options.cancel.is_cancelled() {
            let best = |advice| Shipment::of_best(&input, advice, options);
            let shipments: Result<Vec<_>> = all.par_iter().map(best).collect();
            for shipment in shipments
                .context("nothing of this build was written")?
                .iter()
                .flatten()
            {
                folder.add(&input, shipment);
            }
        }
        Ok(all
            .iter()
            .all(|advice| advice.blame.is_ok() && !advice.trials.iter().any(Trial::is_bug)))
    }

    fn print(&self, all: &[Advice], input: &Input) -> Result<()> {
        let mut out = output::stdout();
        for advice in all {
            if !self.json {
                writeln!(out, "{}", printable(&describe(advice, input)))?;
                continue;
            }
            for object in advice.json(input) {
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
        Ok(out.flush()?)
    }
}

fn best_so_far(advice: &Advice) -> Option<String> {
    let trial = advice.best()?;
    Some(format!(
        "So far, unchecked: {} gives {}",
        trial.title(),
        trial.gain()?
    ))
}

fn describe(advice: &Advice, input: &Input) -> String {
    let function = &advice.trace.function;
    let mut parts = vec![format!(
        "{} · {}\n",
        readable_name(&function.name),
        assumptions(&function.subtarget)
    )];
    parts[0] += &output::paragraph(&advice.standing());
    let remarks = advice.ranking().into_iter().chain(advice.remarks());
    parts.extend(remarks.map(|remark| output::paragraph(&remark)));
    let mut last_reach = None;
    for (number, trial) in (1..).zip(advice.helpful()) {
        let reach = Reach::of(&trial.changes, input);
        if last_reach.replace(reach) != Some(reach) {
            parts.push(format!("{}:\n", reach.heading()));
        }
        let is_best = advice.best().is_some_and(|best| std::ptr::eq(best, trial));
        let mark = if is_best && advice.helpful().count() > 1 {
            "  (the best)"
        } else {
            ""
        };
        let details = wrap(&advice.details(trial, input).join("\n"), WIDTH, "   ");
        parts.push(format!("{number}. {}{mark}\n{details}\n", trial.title()));
    }
    parts.extend(table(advice));
    parts.join("\n")
}

fn table(advice: &Advice) -> Option<String> {
    advice.trials.first()?;
    let heads = [
        "cycles",
        "instructions",
        "moves",
        "scratch",
        "VGPRs",
        "AGPRs",
        "occupancy",
    ];
    let mut table = Table::of_figures(&heads, "with");
    table.add(cells(&Ok(advice.before()?.clone())), "no change");
    let mut shown = 0;
    for trial in advice.trials.iter().filter(|trial| !trial.is_idle()) {
        if trial.changes.len() > 1 {
            let repeats = |other: &Trial| {
                other.changes.len() < trial.changes.len() && other.has_same_code(trial)
            };
            if shown == MOST_COMBINATIONS || advice.trials.iter().any(repeats) {
                continue;
            }
            shown += 1;
        }
        let verdict = match &trial.after {
            Err(error) => format!(": {}", error.lines().next().unwrap_or_default()),
            Ok(_) if trial.is_rejected() => ": wrong".to_owned(),
            Ok(_) if advice.helps(trial) => ": helps".to_owned(),
            Ok(_) => String::new(),
        };
        table.add(cells(&trial.after), &format!("{}{verdict}", trial.title()));
    }
    let mut text = table.text();
    let idle = advice
        .trials
        .iter()
        .filter(|trial| trial.is_idle() && trial.changes.len() == 1);
    let idle: Vec<_> = idle.map(Trial::title).collect();
    if !idle.is_empty() {
        text += &output::paragraph(&format!(
            "These leave the code as it is: {}.",
            idle.join("; ")
        ));
    }
    let combinations = advice
        .trials
        .iter()
        .filter(|trial| trial.changes.len() > 1)
        .count();
    if combinations > shown {
        text += &format!(
            "Combinations that were tried and are not shown: {}.\n",
            combinations - shown
        );
    }
    Some(text)
}

fn cells(finished: &Finished) -> Vec<String> {
    let figures = finished.as_ref().map_or([None; 7], |assembly| {
        let measures = assembly.measures;
        [
            Timing::of(assembly).map(|timing| timing.cycles),
            Some(measures.loop_instructions),
            Some(measures.bank_moves),
            Some(measures.scratch_accesses),
            measures.vgprs,
            measures.agprs,
            measures.occupancy,
        ]
    });
    figures
        .map(|figure| figure.map_or("-".to_owned(), thousands))
        .into()
}
