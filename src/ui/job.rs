//! Slow work. It runs on other threads, so that the screen stays live, and nothing waits for it to stop.

use crate::open::Options;
use crate::toolchain::{Cancel, signals};
use anyhow::Result;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// What the end of the program must know of a job. The job's thread keeps it alive.
#[derive(Default)]
struct Ticket {
    cancel: Cancel,
    /// What to tell the user if the program ends first.
    loss: OnceLock<String>,
}

/// Those of every screen, since the program may have to end while the screens' own thread is busy.
static TICKETS: Mutex<Vec<Weak<Ticket>>> = Mutex::new(Vec::new());

/// Dropping it cancels the work.
pub struct Job<T> {
    ticket: Weak<Ticket>,
    thread: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> Job<T> {
    /// `work` gets options through which it can be cancelled.
    pub fn start(
        options: &Options,
        work: impl FnOnce(&Options) -> Result<T> + Send + 'static,
    ) -> Job<T> {
        let ticket = Arc::new(Ticket::default());
        let options = Options {
            cancel: ticket.cancel.clone(),
            ..options.clone()
        };
        let weak = Arc::downgrade(&ticket);
        let mut tickets = TICKETS.lock().unwrap_or_else(PoisonError::into_inner);
        tickets.retain(|ticket| ticket.strong_count() > 0);
        tickets.push(weak.clone());
        let thread = std::thread::spawn(move || {
            let _alive = ticket;
            // In a pool that was shared, a key or another job would queue behind this one's compiles.
            let pool = rayon::ThreadPoolBuilder::new().build()?;
            pool.install(|| work(&options))
        });
        Job {
            ticket: weak,
            thread: Some(thread),
        }
    }

    pub fn wait(mut self) -> Result<T> {
        match self.thread.take().map(JoinHandle::join) {
            Some(Ok(outcome)) => outcome,
            Some(Err(panic)) => std::panic::resume_unwind(panic),
            None => unreachable!("only this method takes the thread"),
        }
    }
}

impl<T> Job<T> {
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Stops its compilers. Its other work goes on to the end.
    pub fn cancel(&self) {
        if let Some(ticket) = self.ticket.upgrade() {
            ticket.cancel.cancel();
        }
    }

    pub fn report_if_cut_short(&self, loss: String) {
        if let Some(ticket) = self.ticket.upgrade() {
            ticket.loss.get_or_init(|| loss);
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Cancels every job, and gives those that write a file a moment to finish it. Returns what was lost.
pub fn wind_up(patience: Duration) -> Vec<String> {
    let tickets = TICKETS.lock().unwrap_or_else(PoisonError::into_inner);
    let live = || tickets.iter().filter_map(Weak::upgrade);
    for ticket in live() {
        ticket.cancel.cancel();
    }
    let deadline = Instant::now() + patience;
    while live().any(|ticket| ticket.loss.get().is_some()) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    signals::end_compilers();
    live()
        .filter_map(|ticket| ticket.loss.get().cloned())
        .collect()
}
