//! The way in for this package's own benchmarks and fuzz targets. It is no part of mirstep's interface.

use crate::analysis::{self, Narrator, check::check_run};
use crate::driver::{Input, Options, triage};
use crate::mir::print_module;
use crate::ui::{App, Explorer, Opening, key_named};
use anyhow::Result;
use crossterm::event::Event;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

/// No llc is at this path, so an input that needs one is refused.
fn without_llc() -> Options {
    Options {
        llc: Some("".into()),
        ..Options::default()
    }
}

fn read(bytes: &[u8]) -> Result<Input> {
    Input::from_bytes("input", bytes, &without_llc())
}

/// Whether the bytes hold anything to run. Any text at all has its note written.
pub fn parses(bytes: &[u8]) -> bool {
    let options = without_llc();
    let Ok(input) = Input::from_bytes_for_report("input", bytes, &options) else {
        return false;
    };
    drop(triage::report(
        &input,
        None,
        &triage::Means::without_llc(&options),
    ));
    !input.module.functions.is_empty()
}

/// What `mirstep run` does.
pub fn run(bytes: &[u8], rule: &str) -> Result<String> {
    let mut input = read(bytes)?;
    let traces = input.drain_and_run(Some(rule))?;
    Ok(print_module(
        &input.module,
        traces.iter().map(|trace| &trace.function),
    ))
}

/// Runs every rule, checks each result, explains every decision, and writes the report and the test.
pub fn exercise(bytes: &[u8]) -> Result<()> {
    let input = read(bytes)?;
    for function in &input.module.functions {
        for rule in input.pass_for(function)?.rules {
            let trace = input.run(function.clone(), Some(rule.name))?;
            let mut narrator = Narrator::new(&trace);
            let changes = analysis::changes_by_decision(&trace);
            for id in trace.ids() {
                drop(analysis::decision_json(
                    &mut narrator,
                    &trace,
                    id,
                    &changes[id.index()],
                ));
            }
            check_run(&trace);
            print_module(&input.module, [&trace.function]);
        }
    }
    triage::report(&input, None, &triage::Means::without_llc(&without_llc()))?;
    // A damaged function may be refused.
    drop(triage::export(&input, Some(0), None, None));
    Ok(())
}

/// The explorer, drawn into memory.
pub struct Screen {
    pub(crate) app: App,
    pub(crate) terminal: Terminal<TestBackend>,
}

impl Screen {
    pub fn exploring(bytes: &[u8], size: (u16, u16)) -> Result<Screen> {
        let explorer = Explorer::new(read(bytes)?, &without_llc(), Opening::default())?;
        Ok(Screen::of(App::exploring(explorer, &without_llc()), size))
    }

    pub(crate) fn of(app: App, (width, height): (u16, u16)) -> Screen {
        let Ok(terminal) = Terminal::new(TestBackend::new(width, height));
        let mut screen = Screen { app, terminal };
        screen.send(&Event::Resize(width, height));
        screen
    }

    /// Keys are separated by spaces, and named as in the help.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split_whitespace().filter_map(key_named) {
            self.send(&Event::Key(key));
        }
    }

    pub(crate) fn send(&mut self, event: &Event) {
        if let &Event::Resize(width, height) = event {
            self.terminal.backend_mut().resize(width, height);
        }
        self.app.handle(event);
        let Ok(_) = self.terminal.draw(|frame| self.app.draw(frame));
    }
}
