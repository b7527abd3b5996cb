//! The explorer's one running job, and what becomes of its result.

use super::pickers::RANKING;
use super::{Dialog, Explorer};
use crate::mir::target::Llvm;
use crate::open::{Input, Options};
use crate::study::verify::{Agreement, Verifier};
use crate::ui::job::Job;
use crate::ui::menu::Item;
use crate::ui::model::Request;
use anyhow::Result;
use std::any::Any;
use std::path::PathBuf;

pub enum Finished {
    /// With a caution if the llc is of another version.
    Verified(Llvm, Agreement, Option<String>),
    /// For a pane's request.
    Answered(Box<dyn Any + Send>),
    Reloaded(Box<Input>),
    /// Holds its own failure, which is told even when the job is stopped.
    Saved(Result<PathBuf>),
}

struct Running {
    doing: &'static str,
    /// The request of a pane that it serves, if it does.
    request: Option<Request>,
    job: Job<Finished>,
}

/// A few words for the header.
#[derive(Clone, Copy)]
pub struct Status {
    pub words: &'static str,
    pub is_bad: bool,
}

#[derive(Default)]
pub struct Jobs {
    running: Option<Running>,
    /// llc's verdict on this function, and the version that it is about.
    verdict: Option<(Llvm, Status)>,
}

impl Jobs {
    pub fn status(&self, llvm: Llvm) -> Option<Status> {
        let doing = self.running.as_ref().map(|running| Status {
            words: running.doing,
            is_bad: false,
        });
        let verdict = self.verdict.filter(|&(about, _)| about == llvm);
        doing.or(verdict.map(|(_, status)| status))
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    fn request(&self) -> Option<Request> {
        self.running.as_ref()?.request
    }

    fn stop(&mut self) -> Option<Result<Finished>> {
        Some(self.running.take()?.job.stop())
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
        work: impl FnOnce(&Options) -> Result<Finished> + Send + 'static,
    ) {
        self.end_job();
        self.jobs.running = Some(Running {
            doing,
            request: None,
            job: Job::start(&self.file.options, work),
        });
    }

    /// Starts on what a pane lacks, unless there is other work.
    pub(super) fn start_request(&mut self) {
        let model = self.model();
        let lacking = self
            .desk
            .requests()
            .find(|&request| !model.answers.has(request));
        if let Some(request) = lacking {
            self.start_unless_busy(request);
        }
    }

    pub(super) fn start_unless_busy(&mut self, request: Request) {
        if self.jobs.is_running() {
            return;
        }
        let runs = self.model().runs.clone();
        self.start_job(request.doing, move |options| {
            (request.work_out)(&runs, options).map(Finished::Answered)
        });
        if let Some(running) = &mut self.jobs.running {
            running.request = Some(request);
        }
    }

    /// Before the runs that it is about are replaced.
    pub(super) fn end_request(&mut self) {
        if self.jobs.request().is_some() {
            self.end_job();
        }
    }

    /// Before the function is replaced.
    pub(super) fn forget_jobs(&mut self) {
        self.end_job();
        self.jobs.verdict = None;
    }

    /// Drops what the job found, but a save goes on without llc. Gives the file that it wrote.
    fn end_job(&mut self) -> Option<PathBuf> {
        let Ok(Finished::Saved(outcome)) = self.jobs.stop()? else {
            return None;
        };
        outcome.inspect_err(|error| self.show_error(error)).ok()
    }

    pub(super) fn stop_job(&mut self) {
        if let Some(request) = self.jobs.request() {
            let why = "Stopped. Open this pane again to start over.".to_owned();
            self.model().answers.record(request, Err(why));
        }
        match self.end_job() {
            Some(path) => self.say(format!("Stopped llc, and saved {}", path.display())),
            None => self.say("Stopped llc"),
        }
    }

    pub(super) fn start_verifying(&mut self) {
        let subject = self.model().runs[self.selection.side()].subject.clone();
        self.start_job("asking llc… Esc stops", move |options| {
            let llc = subject.input.find_llc(options)?;
            let function = std::slice::from_ref(subject.function());
            let agreement = Verifier::new(&subject.input, function, &llc, options)?
                .run()
                .remove(0);
            Ok(Finished::Verified(
                subject.function().subtarget.llvm,
                agreement,
                llc.version_caution(subject.input.llvm()),
            ))
        });
    }

    /// True if there is something new to draw.
    pub fn collect_finished_work(&mut self) -> bool {
        let Some(Running { request, job, .. }) = self
            .jobs
            .running
            .take_if(|running| running.job.is_finished())
        else {
            return !self.jobs.is_running() && self.collect_examination();
        };
        if let Err(error) = job
            .wait()
            .and_then(|finished| self.accept(request, finished))
        {
            match request {
                Some(request) => self
                    .model()
                    .answers
                    .record(request, Err(format!("{error:#}"))),
                None => self.show_error(&error),
            }
        }
        if matches!(&self.dialog, Some(Dialog::Menu(menu)) if menu.has_text(RANKING)) {
            self.show_overview();
        }
        self.start_request();
        true
    }

    fn accept(&mut self, request: Option<Request>, finished: Finished) -> Result<()> {
        match finished {
            Finished::Verified(llvm, agreement, caution) => {
                self.show_agreement(llvm, agreement, caution)
            }
            Finished::Answered(answer) => {
                if let Some(request) = request {
                    self.model().answers.record(request, Ok(answer));
                }
            }
            Finished::Reloaded(input) => self.replace_input(*input)?,
            Finished::Saved(path) => self.say(format!("Saved {}", path?.display())),
        }
        Ok(())
    }

    fn show_agreement(&mut self, llvm: Llvm, agreement: Agreement, caution: Option<String>) {
        let (words, fault) = match agreement {
            Agreement::Same => ("✓ llc agrees", None),
            Agreement::BothCrash => ("✓ llc crashes too", None),
            Agreement::Differs(how) => ("✗ llc differs", Some(how)),
            Agreement::NoAnswer(why) => ("✗ llc gave no answer", Some(why)),
        };
        let is_bad = fault.is_some();
        self.jobs.verdict = Some((llvm, Status { words, is_bad }));
        let notes: Vec<_> = fault.into_iter().chain(caution).map(Item::prose).collect();
        if !notes.is_empty() {
            self.show(words, notes);
        }
    }
}
