//! The explorer's running jobs, and what becomes of their results.

use super::Explorer;
use crate::open::Options;
use crate::ui::job::Job;
use crate::ui::model::{AnyAnswer, Request, Slot};
use anyhow::Result;
use std::path::Path;

/// In instructions. A run of the pass on this many, with its checks and its pairing, takes half a frame.
const LARGEST_DONE_AT_ONCE: usize = 2_000;

/// What is left to do on the screen's own thread once a task's work is over.
pub type Sequel = Box<dyn FnOnce(&mut Explorer) -> Result<()> + Send>;

pub fn sequel(rest: impl FnOnce(&mut Explorer) -> Result<()> + Send + 'static) -> Result<Sequel> {
    Ok(Box::new(rest))
}

/// What a key started.
struct Task {
    doing: &'static str,
    /// It writes a file, so it goes on without llc when it is stopped.
    is_saving: bool,
    job: Job<Sequel>,
}

/// The work on a pane's request.
struct Enquiry {
    doing: &'static str,
    slot: Slot,
    job: Job<AnyAnswer>,
}

#[derive(Default)]
pub struct Jobs {
    tasks: Vec<Task>,
    enquiries: Vec<Enquiry>,
    /// The model's count of news when it was last drawn.
    news: u64,
}

impl Jobs {
    /// A few words for the header, on the newest task or else the oldest enquiry.
    pub fn doing(&self) -> Option<&'static str> {
        let task = self.tasks.last().map(|task| task.doing);
        task.or(self.enquiries.first().map(|enquiry| enquiry.doing))
    }
}

impl Explorer {
    pub fn is_busy(&self) -> bool {
        self.jobs.doing().is_some() || self.examiner.is_busy()
    }

    /// Takes the place of a task that is doing the same.
    pub(super) fn start_task(
        &mut self,
        doing: &'static str,
        work: impl FnOnce(&Options) -> Result<Sequel> + Send + 'static,
    ) {
        self.jobs.tasks.retain(|task| task.doing != doing);
        self.jobs.tasks.push(Task {
            doing,
            is_saving: false,
            job: Job::start(&self.file.options, work),
        });
    }

    /// For work that grows with the function. On a small one it is done at once, so that the next key finds it done.
    pub(super) fn run_pass(
        &mut self,
        work: impl FnOnce(&Options) -> Result<Sequel> + Send + 'static,
    ) -> Result<()> {
        if self.file.subject.function().inst_capacity() > LARGEST_DONE_AT_ONCE {
            self.start_task("running the pass…", work);
            return Ok(());
        }
        work(&self.file.options)?(self)
    }

    pub(super) fn start_saving(
        &mut self,
        doing: &'static str,
        path: &Path,
        work: impl FnOnce(&Options) -> Result<Sequel> + Send + 'static,
    ) {
        let job = Job::start(&self.file.options, work);
        job.report_if_cut_short(format!("{} was not saved", path.display()));
        self.jobs.tasks.push(Task {
            doing,
            is_saving: true,
            job,
        });
    }

    /// Starts on whatever the panes lack.
    pub(super) fn start_requests(&mut self) {
        for request in self.desk.requests(&self.selection) {
            self.start_request(request);
        }
    }

    pub(super) fn start_request(&mut self, request: Request) {
        let model = self.model();
        let slot = request.slot(&model);
        let is_running = self.jobs.enquiries.iter().any(|own| own.slot == slot);
        if is_running || slot.is_filled() {
            return;
        }
        let runs = model.runs.clone();
        let work = move |options: &Options| request.work_out(&runs, options);
        self.jobs.enquiries.push(Enquiry {
            doing: request.doing,
            slot,
            job: Job::start(&self.file.options, work),
        });
    }

    /// Once the runs are replaced, or an answer has come in another way.
    pub(super) fn drop_stale_enquiries(&mut self) {
        let model = self.model();
        let enquiries = &mut self.jobs.enquiries;
        enquiries.retain(|enquiry| enquiry.slot.is_in(&model) && !enquiry.slot.is_filled());
    }

    /// Before the function is replaced.
    pub(super) fn drop_tasks(&mut self) {
        self.jobs.tasks.retain(|task| task.is_saving);
    }

    /// Stops every task, and every enquiry but those for `spared`. False if there was nothing to stop.
    pub(super) fn stop_jobs(&mut self, spared: &[Request]) -> bool {
        let model = self.model();
        let mut has_stopped = !self.jobs.tasks.is_empty();
        for task in &self.jobs.tasks {
            task.job.cancel();
        }
        self.drop_tasks();
        let is_unwanted = |enquiry: &mut Enquiry| {
            let mut slots = spared.iter().map(|request| request.slot(&model));
            !slots.any(|slot| slot == enquiry.slot)
        };
        for enquiry in self.jobs.enquiries.extract_if(.., is_unwanted) {
            let why = "Stopped. Open this again to start over.".to_owned();
            enquiry.slot.fill(Err(why));
            has_stopped = true;
        }
        if has_stopped {
            self.say("Stopped llc");
        }
        has_stopped
    }

    /// True if there is something new to draw.
    pub fn collect_finished_work(&mut self) -> bool {
        let jobs = &mut self.jobs;
        for enquiry in jobs.enquiries.extract_if(.., |own| own.job.is_finished()) {
            let answer = enquiry.job.wait();
            enquiry
                .slot
                .fill(answer.map_err(|error| format!("{error:#}")));
        }
        let tasks = jobs.tasks.extract_if(.., |task| task.job.is_finished());
        let finished: Vec<_> = tasks.collect();
        let mut is_news = !finished.is_empty();
        for task in finished {
            if let Err(error) = task.job.wait().and_then(|sequel| sequel(self)) {
                self.show_error(&error);
            }
        }

        let news = self.selection.model().news();
        if std::mem::replace(&mut self.jobs.news, news) != news {
            self.refresh_menu();
            is_news = true;
        }
        is_news |= self.collect_examination();
        let was_doing = self.jobs.doing();
        if is_news {
            self.desk.catch_up(&self.selection);
        }
        self.start_requests();
        is_news || was_doing != self.jobs.doing()
    }
}
