//! Work that needs llc. It runs on another thread, so that the explorer stays live.

use super::Explorer;
use crate::driver::compare::Finisher;
use crate::driver::verify::{Agreement, Verifier};
use crate::llc::assembly::Assembly;
use crate::llc::{Cancel, Llc};
use crate::passes::Trace;
use crate::ui::menu::Item;
use crate::ui::theme::{self, clipped};
use anyhow::Result;
use std::thread::JoinHandle;

enum Finished {
    /// With a caution if llc is another version.
    Verified(Agreement, Option<String>),
    /// Each side with its title.
    Assembled([(String, Result<Assembly>); 2]),
}

struct Job {
    doing: &'static str,
    cancel: Cancel,
    thread: JoinHandle<Finished>,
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
        self.running.as_ref().map(|job| (job.doing, false)).or(self.verdict)
    }

    /// False if nothing was running. It waits, so that no llc outlives the explorer.
    pub fn stop(&mut self) -> bool {
        let Some(job) = self.running.take() else { return false };
        job.cancel.cancel();
        drop(job.thread.join());
        true
    }

    fn start(&mut self, doing: &'static str, llc: &Llc, work: impl FnOnce() -> Finished + Send + 'static) {
        self.stop();
        self.running = Some(Job { doing, cancel: llc.cancel.clone(), thread: std::thread::spawn(work) });
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Explorer {
    pub(super) fn start_verifying(&mut self) -> Result<()> {
        let llc = self.options.find_llc()?;
        let verifier = Verifier::new(&self.input, std::slice::from_ref(self.input_function()), llc.clone())?;
        let same_llc = llc.clone();
        self.jobs.start("asking llc… Esc stops", &llc, move || {
            Finished::Verified(verifier.run().remove(0), same_llc.version_caution())
        });
        Ok(())
    }

    pub(super) fn start_assembling(&mut self) -> Result<()> {
        let llc = self.options.find_llc()?;
        let finisher = Finisher::new(&self.input, llc.clone());
        let sides = self.session.runs.each_ref().map(|run| (run.recipe.title(), run.trace.clone()));
        self.jobs.start("compiling… Esc stops", &llc, move || {
            let finish = |(title, trace): &(String, Trace)| (title.clone(), finisher.finish(trace));
            Finished::Assembled(rayon::join(|| finish(&sides[0]), || finish(&sides[1])).into())
        });
        Ok(())
    }

    /// True if there is something new to draw.
    pub fn collect_finished_work(&mut self) -> bool {
        let Some(job) = self.jobs.running.take_if(|job| job.thread.is_finished()) else { return false };
        match job.thread.join() {
            Ok(Finished::Verified(agreement, caution)) => self.show_agreement(agreement, caution),
            Ok(Finished::Assembled(sides)) => self.show_assembly(&sides),
            Err(panic) => std::panic::resume_unwind(panic),
        }
        true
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

    fn show_assembly(&mut self, sides: &[(String, Result<Assembly>); 2]) {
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
        let cell = |lines: &[String], row: usize| clipped(lines.get(row).map_or("", String::as_str), width);
        let rows = (0..left.len().max(right.len()))
            .map(|row| Item::verbatim(format!("{:width$} │ {}", cell(&left, row), cell(&right, row))));
        self.show("The inner loops, as llc finishes them", rows.collect());
    }
}

fn assembly_lines(assembly: &Assembly) -> Vec<String> {
    let measures = assembly.measures;
    let in_loops = [
        (measures.loop_instructions, "instructions"),
        (measures.bank_moves, "bank moves"),
        (measures.scratch_accesses, "scratch accesses"),
    ];
    let mut lines = Vec::from(in_loops.map(|(number, what)| format!("{number:>5} {what} in loops")));
    lines.extend(measures.occupancy.map(|waves| format!("{waves:>5} waves of occupancy")));
    lines.push(if assembly.hot_loop.is_empty() { "There is no loop.".to_owned() } else { String::new() });
    lines.extend(assembly.hot_loop.iter().map(|line| line.trim().replace('\t', " ")));
    lines
}
