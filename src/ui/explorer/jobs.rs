//! Work that may need llc. It runs on another thread, so that the explorer stays live and can stop it.

use super::Explorer;
use crate::driver::compare::Finisher;
use crate::driver::verify::{Agreement, Verifier};
use crate::driver::{Input, Options};
use crate::llc::Cancel;
use crate::llc::assembly::Assembly;
use crate::passes::Trace;
use crate::ui::menu::Item;
use crate::ui::theme::{self, clipped};
use anyhow::Result;
use std::path::PathBuf;
use std::thread::JoinHandle;

/// The results from llc come with a caution if it is another version.
pub enum Finished {
    Verified(Agreement, Option<String>),
    /// Each side with its title.
    Assembled([(String, Result<Assembly>); 2], Option<String>),
    Reloaded(Box<Input>),
    /// Holds its own failure, which is told even when the job is stopped.
    Saved(Result<PathBuf>),
}

struct Job {
    doing: &'static str,
    cancel: Cancel,
    thread: JoinHandle<Result<Finished>>,
}

impl Job {
    fn wait(self) -> Result<Finished> {
        self.thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[derive(Default)]
pub struct Jobs {
    running: Option<Job>,
    /// llc's verdict on this function, and whether it is bad news.
    verdict: Option<(&'static str, bool)>,
}

impl Jobs {
    /// For the header.
    pub fn status(&self) -> Option<(&'static str, bool)> {
        self.running
            .as_ref()
            .map(|job| (job.doing, false))
            .or(self.verdict)
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// It waits, so that no llc outlives the explorer and no save is cut short.
    fn stop(&mut self) -> Option<Result<Finished>> {
        self.running
            .take()
            .inspect(|job| job.cancel.cancel())
            .map(Job::wait)
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Explorer {
    /// Takes the place of any job that is running.
    pub(super) fn start_job(
        &mut self,
        doing: &'static str,
        work: impl FnOnce(&Input, &Options) -> Result<Finished> + Send + 'static,
    ) {
        self.end_job();
        let (input, options) = (
            self.input.clone(),
            Options {
                cancel: Cancel::default(),
                ..self.options.clone()
            },
        );
        let cancel = options.cancel.clone();
        self.jobs.running = Some(Job {
            doing,
            cancel,
            thread: std::thread::spawn(move || work(&input, &options)),
        });
    }

    /// Drops what the job found, but a save goes on without llc. Gives the file that it wrote.
    pub(super) fn end_job(&mut self) -> Option<PathBuf> {
        let Ok(Finished::Saved(outcome)) = self.jobs.stop()? else {
            return None;
        };
        outcome.inspect_err(|error| self.show_error(error)).ok()
    }

    pub(super) fn stop_job(&mut self) {
        match self.end_job() {
            Some(path) => self.say(format!("Stopped llc, and saved {}", path.display())),
            None => self.say("Stopped llc"),
        }
    }

    pub(super) fn start_verifying(&mut self) {
        let function = self.function;
        self.start_job("asking llc… Esc stops", move |input, options| {
            let llc = options.find_llc()?;
            let verifier =
                Verifier::new(input, &input.module.functions[function..=function], &llc)?;
            Ok(Finished::Verified(
                verifier.run().remove(0),
                llc.version_caution(),
            ))
        });
    }

    pub(super) fn start_assembling(&mut self) {
        let sides = self
            .session
            .runs
            .each_ref()
            .map(|run| (run.recipe.title(), run.trace.clone()));
        self.start_job("compiling… Esc stops", move |input, options| {
            let llc = &options.find_llc()?;
            let finish = |(title, trace): &(String, Trace)| {
                (title.clone(), Finisher { input, llc }.finish(trace))
            };
            let finished = rayon::join(|| finish(&sides[0]), || finish(&sides[1]));
            Ok(Finished::Assembled(finished.into(), llc.version_caution()))
        });
    }

    /// True if there is something new to draw.
    pub fn collect_finished_work(&mut self) -> bool {
        let Some(job) = self.jobs.running.take_if(|job| job.thread.is_finished()) else {
            return false;
        };
        if let Err(error) = job.wait().and_then(|finished| self.show_finished(finished)) {
            self.show_error(&error);
        }
        true
    }

    fn show_finished(&mut self, finished: Finished) -> Result<()> {
        match finished {
            Finished::Verified(agreement, caution) => self.show_agreement(agreement, caution),
            Finished::Assembled(sides, caution) => self.show_assembly(&sides, caution),
            Finished::Reloaded(input) => self.replace_input(*input)?,
            Finished::Saved(path) => self.say(format!("Saved {}", path?.display())),
        }
        Ok(())
    }

    fn show_agreement(&mut self, agreement: Agreement, caution: Option<String>) {
        let (verdict, detail) = match agreement {
            Agreement::Same => (("✓ llc agrees", false), None),
            Agreement::BothCrash => (("✓ llc crashes too", false), None),
            Agreement::Differs(how) => (("✗ llc differs", true), Some(how)),
            Agreement::NoAnswer(why) => (("✗ llc gave no answer", true), Some(why)),
        };
        self.jobs.verdict = Some(verdict);
        let notes: Vec<_> = detail.into_iter().chain(caution).map(Item::prose).collect();
        if !notes.is_empty() {
            self.show(verdict.0, notes);
        }
    }

    fn show_assembly(&mut self, sides: &[(String, Result<Assembly>); 2], caution: Option<String>) {
        let column = |(title, assembly): &(String, Result<Assembly>)| {
            let mut lines = vec![title.clone()];
            match assembly {
                Ok(assembly) => lines.extend(assembly_lines(assembly)),
                Err(error) => lines.extend(theme::wrap(&format!("{error:#}"), 34)),
            }
            lines
        };
        let [left, right] = sides.each_ref().map(column);
        let width = (usize::from(self.drawn.width).saturating_sub(8) / 2).min(70);
        let cell = |lines: &[String], row: usize| {
            clipped(lines.get(row).map_or("", String::as_str), width)
        };
        let rows = (0..left.len().max(right.len())).map(|row| {
            Item::verbatim(format!(
                "{:width$} │ {}",
                cell(&left, row),
                cell(&right, row)
            ))
        });
        self.show(
            "The inner loops, as llc finishes them",
            caution.map(Item::prose).into_iter().chain(rows).collect(),
        );
    }
}

fn assembly_lines(assembly: &Assembly) -> Vec<String> {
    let measures = assembly.measures;
    let in_loops = [
        (measures.loop_instructions, "instructions"),
        (measures.bank_moves, "bank moves"),
        (measures.scratch_accesses, "scratch accesses"),
    ];
    let mut lines =
        Vec::from(in_loops.map(|(number, what)| format!("{number:>5} {what} in loops")));
    lines.extend(
        measures
            .occupancy
            .map(|waves| format!("{waves:>5} waves of occupancy")),
    );
    lines.push(if assembly.hot_loop.is_empty() {
        "There is no loop.".to_owned()
    } else {
        String::new()
    });
    lines.extend(
        assembly
            .hot_loop
            .iter()
            .map(|line| line.trim().replace('\t', " ")),
    );
    lines
}
