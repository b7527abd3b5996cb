//! Work that needs llc. It runs on another thread, so that the explorer stays live.

use super::Explorer;
use crate::driver::verify::{Agreement, Verifier};
use crate::llc::{Cancel, Llc};
use crate::ui::menu::Item;
use anyhow::Result;
use std::thread::JoinHandle;

enum Finished {
    Verified(Agreement, Option<String>),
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
        Ok(())
    }

    /// True if there is something new to draw.
    pub fn collect_finished_work(&mut self) -> bool {
        let Some(job) = self.jobs.running.take_if(|job| job.thread.is_finished()) else { return false };
        match job.thread.join() {
            Ok(Finished::Verified(agreement, caution)) => self.show_agreement(agreement, caution),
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
}
