//! Compares each side's values on another thread, once the first frame is up.

use super::Explorer;
use crate::analysis::check::{Examination, examine};
use crate::ui::model::Run;
use std::sync::Arc;
use std::thread::JoinHandle;

/// The step limit bounds the work, so it is never stopped.
#[derive(Default)]
pub struct Examiner(Option<(Arc<Run>, JoinHandle<Examination>)>);

impl Examiner {
    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }
}

impl Explorer {
    /// True if a side has just been examined.
    pub(super) fn collect_examination(&mut self) -> bool {
        let model = self.model();
        let finished = self.examiner.0.take_if(|(_, thread)| thread.is_finished());
        let is_news = finished.is_some();
        if let Some((run, thread)) = finished {
            let examination = thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if run
                .examination
                .get_or_init(|| examination)
                .coverage
                .has_difference
            {
                self.selection.mark_all_as_new();
            }
        }
        let waiting = model
            .runs
            .iter()
            .find(|run| run.examination.get().is_none());
        if let Some(run) = waiting.filter(|_| self.examiner.0.is_none()) {
            let own = run.clone();
            self.examiner.0 = Some((run.clone(), std::thread::spawn(move || examine(&own.trace))));
        }
        is_news
    }
}
