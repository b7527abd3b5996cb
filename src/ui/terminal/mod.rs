//! Owns the real terminal, and gives it back however the program ends or is suspended.

mod watch;

use super::{App, job};
use anyhow::Result;
use crossterm::cursor::Show;
use crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers,
};
use crossterm::execute;
use crossterm::terminal::{EnterAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::backend::CrosstermBackend;
use ratatui::{DefaultTerminal, Terminal};
use std::io::{self, stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use watch::Watch;

/// How often to look for finished background work and for signals.
const TICK: Duration = Duration::from_millis(40);
/// How long the jobs get to finish their files.
const GRACE: Duration = Duration::from_millis(250);

/// Returns what the end of the program cut short, to tell the user.
pub fn take_over(mut app: App) -> Result<Vec<String>> {
    let signals = Signals::register()?;
    crate::toolchain::signals::take_over();
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        earlier_hook(panic);
    }));
    let outcome = run(&mut app, &signals);
    give_back();
    let losses = job::wind_up(GRACE);
    let failure = app.failure.take();
    // Freeing a large function takes longer than anyone wants to wait.
    std::mem::forget(app);
    match (outcome, failure) {
        (_, Some(failure)) => Err(failure),
        // A terminal that has hung up fails whatever is asked of it.
        (Err(error), _) if !signals.end.load(Ordering::Relaxed) => Err(error.into()),
        _ => Ok(losses),
    }
}

fn run(app: &mut App, signals: &Signals) -> io::Result<()> {
    let mut terminal = enter()?;
    let watch = Watch::start(signals.end.clone());
    let events = read_events(watch.clone());
    let mut is_stale = true;
    while !app.has_quit() && !signals.end.load(Ordering::Relaxed) {
        // Keys that are already waiting go first, so that a held key never lags behind.
        let patience = if is_stale { Duration::ZERO } else { TICK };
        match events.recv_timeout(patience) {
            Ok(Ok(event)) if is_control(&event, 'z') => {
                signals.suspend.store(true, Ordering::Relaxed)
            }
            Ok(event) => {
                let event = event?;
                is_stale |= watch.during(app, |app| app.handle(&event));
            }
            Err(RecvTimeoutError::Timeout) if is_stale => {
                watch.during(app, |app| terminal.draw(|frame| app.draw(frame)).map(drop))?;
                is_stale = false;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if signals.suspend.swap(false, Ordering::Relaxed) {
            give_back();
            suspend()?;
            signals.resume.store(true, Ordering::Relaxed);
        }
        if signals.resume.swap(false, Ordering::Relaxed) {
            // After a stop that could not be caught, the shell has had the terminal without mirstep's knowing.
            disable_raw_mode()?;
            terminal = enter()?;
            is_stale = true;
        }
        is_stale |= watch.during(app, |app| app.collect_finished_work());
        if watch.take_has_written() {
            // ratatui draws only what it knows to have changed.
            let size = terminal.size()?;
            terminal.resize(size.into())?;
            is_stale = true;
        }
    }
    Ok(())
}

/// On a thread of its own, because a read from a terminal that has hung up may never return.
fn read_events(watch: Watch) -> Receiver<io::Result<Event>> {
    let (sender, events) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let event = event::read();
            let has_failed = event.is_err();
            if let Ok(event) = &event {
                watch.overhear(event);
            }
            if sender.send(event).is_err() || has_failed {
                break;
            }
        }
    });
    events
}

fn is_control(event: &Event, letter: char) -> bool {
    let key = event.as_key_press_event();
    key.is_some_and(|key| {
        key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
    })
}

/// It is never dropped, since its `Drop` panics once the terminal has hung up. `give_back` does that work.
fn enter() -> io::Result<ManuallyDrop<DefaultTerminal>> {
    enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, EnableMouseCapture)?;
    Ok(ManuallyDrop::new(Terminal::new(CrosstermBackend::new(
        stdout(),
    ))?))
}

/// A terminal that cannot be written to needs no restoring, so failures are ignored.
fn give_back() {
    let _ = execute!(stdout(), DisableMouseCapture, Show);
    let _ = ratatui::try_restore();
}

/// Each is set when a signal asks for it.
#[derive(Default)]
struct Signals {
    end: Arc<AtomicBool>,
    suspend: Arc<AtomicBool>,
    resume: Arc<AtomicBool>,
}

impl Signals {
    fn register() -> io::Result<Signals> {
        use signal_hook::{consts, flag};
        let signals = Signals::default();
        for &signal in consts::TERM_SIGNALS {
            flag::register(signal, signals.end.clone())?;
        }
        #[cfg(unix)]
        {
            flag::register(consts::SIGHUP, signals.end.clone())?;
            flag::register(consts::SIGTSTP, signals.suspend.clone())?;
            flag::register(consts::SIGCONT, signals.resume.clone())?;
        }
        Ok(signals)
    }
}

/// Returns once the shell has continued the process.
fn suspend() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
    Ok(())
}
