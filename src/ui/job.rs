//! Work that may need llc. It runs on another thread, so that the screen stays live and can stop it.

use crate::open::Options;
use crate::toolchain::Cancel;
use anyhow::Result;
use std::thread::JoinHandle;

pub struct Job<T> {
    cancel: Cancel,
    thread: JoinHandle<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    /// `work` gets options through which it can be cancelled.
    pub fn start(
        options: &Options,
        work: impl FnOnce(&Options) -> Result<T> + Send + 'static,
    ) -> Job<T> {
        let cancel = Cancel::default();
        let options = Options {
            cancel: cancel.clone(),
            ..options.clone()
        };
        Job {
            cancel,
            thread: std::thread::spawn(move || work(&options)),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn wait(self) -> Result<T> {
        self.thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// It waits, so that no llc outlives the screen and no save is cut short.
    pub fn stop(self) -> Result<T> {
        self.cancel.cancel();
        self.wait()
    }
}
