//! Owns the real terminal, and gives it back however the program ends.

use super::App;
use anyhow::Result;
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use crossterm::execute;
use signal_hook::consts::TERM_SIGNALS;
use std::io::stdout;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// How often to look for finished background work and for signals.
const TICK: Duration = Duration::from_millis(100);

pub fn take_over(mut app: App) -> Result<()> {
    let is_signalled = Arc::new(AtomicBool::new(false));
    TERM_SIGNALS.iter().try_for_each(|&signal| {
        signal_hook::flag::register(signal, is_signalled.clone()).map(drop)
    })?;
    // ratatui's own panic hook leaves raw mode and the alternate screen, and then calls this one.
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        release_mouse();
        earlier_hook(panic);
    }));

    let outcome = ratatui::try_init().and_then(|mut terminal| {
        execute!(stdout(), EnableMouseCapture)?;
        let mut is_stale = true;
        while !app.has_quit() && !is_signalled.load(Ordering::Relaxed) {
            // Keys that are already waiting go first, so that a held key never lags behind.
            if is_stale && !event::poll(Duration::ZERO)? {
                terminal.draw(|frame| app.draw(frame))?;
                is_stale = false;
            }
            if event::poll(TICK)? {
                is_stale |= app.handle(&event::read()?);
            }
            is_stale |= app.collect_finished_work();
        }
        Ok(())
    });
    release_mouse();
    ratatui::restore();
    Ok(outcome?)
}

fn release_mouse() {
    // A terminal that cannot be written to needs no restoring.
    let _ = execute!(stdout(), DisableMouseCapture, crossterm::cursor::Show);
}
