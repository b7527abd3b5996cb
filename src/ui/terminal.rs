//! Owns the real terminal, and gives it back however the program ends or is suspended.

use super::App;
use anyhow::Result;
use crossterm::cursor::{MoveTo, Show};
use crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers,
};
use crossterm::execute;
use crossterm::style::Print;
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use ratatui::backend::CrosstermBackend;
use ratatui::{DefaultTerminal, Terminal};
use std::io::{self, stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// How often to look for finished background work and for signals.
const TICK: Duration = Duration::from_millis(100);
/// How long a key may take before the screen says that work is going on.
const PATIENCE: Duration = Duration::from_millis(300);

pub fn take_over(app: App) -> Result<()> {
    let signals = Signals::register()?;
    crate::toolchain::signals::take_over();
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        earlier_hook(panic);
    }));
    let outcome = run(app, &signals);
    crate::toolchain::signals::end_compilers();
    give_back();
    match outcome {
        // A terminal that has hung up fails whatever is asked of it.
        Err(_) if signals.end.load(Ordering::Relaxed) => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn run(mut app: App, signals: &Signals) -> io::Result<()> {
    let mut terminal = enter()?;
    let events = read_events();
    let mut is_stale = true;
    while !app.has_quit() && !signals.end.load(Ordering::Relaxed) {
        // Keys that are already waiting go first, so that a held key never lags behind.
        let patience = if is_stale { Duration::ZERO } else { TICK };
        match events.recv_timeout(patience) {
            Ok(Ok(event)) if is_suspend_key(&event) => {
                signals.suspend.store(true, Ordering::Relaxed)
            }
            Ok(event) => {
                let event = event?;
                is_stale |= showing_work(&mut terminal, || app.handle(&event))?;
            }
            Err(RecvTimeoutError::Timeout) if is_stale => {
                terminal.draw(|frame| app.draw(frame))?;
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
        is_stale |= app.collect_finished_work();
    }
    Ok(())
}

/// Says in the corner of the screen that mirstep is working, if the work takes long.
fn showing_work(terminal: &mut DefaultTerminal, work: impl FnOnce() -> bool) -> io::Result<bool> {
    let corner = MoveTo(0, terminal.size()?.height.saturating_sub(1));
    let (working, ended) = mpsc::channel::<()>();
    let notice = std::thread::spawn(move || {
        let is_slow = ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout);
        is_slow
            && execute!(
                stdout(),
                corner,
                Print(" Working…"),
                Clear(ClearType::UntilNewLine)
            )
            .is_ok()
    });
    let is_stale = work();
    drop(working);
    let has_shown = notice.join().unwrap_or(true);
    if has_shown {
        // ratatui draws only what it knows to have changed.
        terminal.resize(terminal.size()?.into())?;
    }
    Ok(is_stale || has_shown)
}

/// On a thread of its own, because a read from a terminal that has hung up may never return.
fn read_events() -> Receiver<io::Result<Event>> {
    let (sender, events) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let event = event::read();
            let has_failed = event.is_err();
            if sender.send(event).is_err() || has_failed {
                break;
            }
        }
    });
    events
}

fn is_suspend_key(event: &Event) -> bool {
    let key = event.as_key_press_event();
    key.is_some_and(|key| key.code == KeyCode::Char('z') && key.modifiers == KeyModifiers::CONTROL)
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
