//! Stands in for the screens while their thread is busy: it says that mirstep is working, and ends it when asked to.

use super::{GRACE, TICK, give_back, is_control};
use crate::ui::commands::Action;
use crate::ui::{App, job};
use crossterm::cursor::MoveTo;
use crossterm::event::Event;
use crossterm::execute;
use crossterm::style::Print;
use crossterm::terminal::{Clear, ClearType};
use std::io::stdout;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a key may take before the screen says that work is going on.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub struct Watch(Arc<Mutex<Watched>>);

#[derive(Default)]
struct Watched {
    busy_since: Option<Instant>,
    /// By Ctrl-c.
    is_asked_to_end: bool,
    /// A menu or a prompt was open when the work began, and `q` means something else there.
    is_in_dialog: bool,
    /// It came during this work, which may yet open a prompt. So it counts only if the work turns out to be slow.
    is_last_key_quit: bool,
    has_written: bool,
}

impl Watch {
    pub fn start(end: Arc<AtomicBool>) -> Watch {
        let watch = Watch::default();
        let own = watch.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(TICK);
                own.look(end.load(Ordering::Relaxed));
            }
        });
        watch
    }

    fn state(&self) -> MutexGuard<'_, Watched> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self, is_signalled: bool) {
        let mut state = self.state();
        let Some(busy_for) = state.busy_since.map(|since| since.elapsed()) else {
            return;
        };
        let is_abandoned = busy_for > PATIENCE && state.is_last_key_quit && !state.is_in_dialog;
        if is_abandoned || (busy_for > TICK && (is_signalled || state.is_asked_to_end)) {
            // Holding the output keeps a frame from landing on the shell's screen.
            let _output = stdout().lock();
            give_back();
            for loss in job::wind_up(GRACE) {
                eprintln!("warning: {loss}");
            }
            std::process::exit(0);
        }
        if busy_for > PATIENCE && !state.has_written {
            let rows = crossterm::terminal::size().map_or(1, |(_, rows)| rows);
            let corner = MoveTo(0, rows.saturating_sub(1));
            let notice = Print(" Working… Ctrl-c quits");
            state.has_written =
                execute!(stdout(), corner, notice, Clear(ClearType::UntilNewLine)).is_ok();
        }
    }

    pub fn during<T>(&self, app: &mut App, work: impl FnOnce(&mut App) -> T) -> T {
        self.state().is_in_dialog = app.is_in_dialog();
        self.state().busy_since = Some(Instant::now());
        let outcome = work(app);
        let mut state = self.state();
        state.busy_since = None;
        state.is_last_key_quit = false;
        outcome
    }

    pub fn overhear(&self, event: &Event) {
        let mut state = self.state();
        let action = event.as_key_press_event().as_ref().and_then(Action::of);
        state.is_asked_to_end |= is_control(event, 'c');
        state.is_last_key_quit = action == Some(Action::Quit) && state.busy_since.is_some();
    }

    pub fn take_has_written(&self) -> bool {
        std::mem::take(&mut self.state().has_written)
    }
}
