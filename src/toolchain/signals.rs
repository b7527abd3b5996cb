//! Ends the compilers when mirstep is told to end. A signal to mirstep alone does not reach them.

use super::Cancel;
use std::io;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static ON_INTERRUPT: OnceLock<Cancel> = OnceLock::new();
static IS_HANDLED: AtomicBool = AtomicBool::new(false);

fn running() -> MutexGuard<'static, Vec<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a front end that takes the signals itself, and ends in its own way. It must then call `end_compilers`.
pub fn take_over() {
    IS_HANDLED.store(true, Ordering::Relaxed);
}

/// The next Ctrl-c only cancels, so that a command can show what it has.
pub fn cancel_on_interrupt(cancel: &Cancel) {
    watch();
    let _ = ON_INTERRUPT.set(cancel.clone());
}

/// For a process that is about to end. No compiler starts after this.
pub fn end_compilers() {
    let running = running();
    for &id in running.iter() {
        kill_with_descendants(id);
    }
    // Whoever sees a compiler die then waits for the end, and does not report a crash.
    std::mem::forget(running);
}

pub(super) fn spawn(command: &mut Command) -> io::Result<Child> {
    watch();
    let mut running = running();
    let child = command.spawn()?;
    running.push(child.id());
    Ok(child)
}

pub(super) fn forget(child: &Child) {
    running().retain(|&id| id != child.id());
}

/// It starts with the first compiler, so a command that needs none pays nothing.
#[cfg(unix)]
fn watch() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) else {
            return;
        };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                if let Some(cancel) = ON_INTERRUPT.get()
                    && signal == SIGINT
                    && !cancel.is_cancelled()
                {
                    cancel.cancel();
                } else if !IS_HANDLED.load(Ordering::Relaxed) {
                    end_compilers();
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            }
        });
    });
}

#[cfg(not(unix))]
fn watch() {}

/// An llc may be a script that starts the real one. A process group would end both, but would hide them from Ctrl-C.
#[cfg(unix)]
pub(super) fn kill_with_descendants(id: u32) {
    use rustix::process::{Pid, Signal, kill_process};
    let Some(pid) = Pid::from_raw(id as i32) else {
        return;
    };
    // Once stopped, it starts no more children. One that has ended already needs no signal.
    let _ = kill_process(pid, Signal::STOP);
    let threads = std::fs::read_dir(format!("/proc/{id}/task"));
    for thread in threads.into_iter().flatten().flatten() {
        let children = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for child in children.split_whitespace().flat_map(str::parse) {
            kill_with_descendants(child);
        }
    }
    let _ = kill_process(pid, Signal::KILL);
}

#[cfg(not(unix))]
pub(super) fn kill_with_descendants(_: u32) {}
