//! The way in for this package's own benchmarks and fuzz targets. It is no part of mirstep's interface.

use crate::analysis::{self, Narrator, check::check_run, values};
use crate::compile::respell;
use crate::exec::{Keep, Launch, Program, Semantics};
use crate::input::version::{self, Fit};
use crate::input::{bitcode, ir_text};
use crate::mir::target::Llvm;
use crate::mir::{Function, print_module};
use crate::open::{Input, Options};
use crate::pipeline::assembly::{Assembly, Dispatch, Listing};
use crate::pipeline::{Log, Pipeline, code_object};
use crate::render::note;
use crate::study::execute::npy;
use crate::study::{blame, triage};
use crate::ui::{App, Explorer, Opening, key_named};
use anyhow::Result;
use crossterm::event::Event;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use std::sync::Arc;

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
    drop(triage::investigate(
        &input,
        None,
        &triage::Means::without_llc(&options),
        note::write,
    ));
    !input.module.functions.is_empty()
}

/// Gives the bytes to each reader of a build's files, which an input reaches only with a compiler at hand.
pub fn read_as_build(bytes: &[u8]) {
    bitcode::triple(bytes);
    if let Some(producer) = bitcode::producer(bytes) {
        version::of_bitcode(&producer);
    }

    let text = String::from_utf8_lossy(bytes);
    Fit::of_assembly(&text).settle(version::ident(&text));
    version::of_triton(&text);

    version::of_ir(&text);
    ir_text::common_cpu(&text);
    respell::ir_for(&text, Llvm::OLDEST.number());
    for name in ir_text::defined_names(&text) {
        ir_text::with_attribute(&text, &[name.to_owned()], "amdgpu-waves-per-eu", Some("1"));
        ir_text::with_only(&text, &ir_text::reached_from(&text, &[name]));
    }
    let locations = crate::input::ir_body::Locations::of(&text);
    for statement in text.lines().map(crate::input::ir_body::Statement::of) {
        statement.result_type();
        statement.arguments();
        locations.frames(statement.location.unwrap_or_default());
    }
}

/// As `survey` reads a file: assembly, a disassembly, a code object or a bundle of those.
pub fn read_as_final_code(bytes: &[u8]) {
    if code_object::is_code_object(bytes) {
        return drop(code_object::read(bytes));
    }
    let text = String::from_utf8_lossy(bytes);
    Listing::of(&text).figures(Dispatch::default());
    Assembly::of_every_function(&text);
}

/// Follows the first function of a log of every pass from dump to dump.
pub fn read_as_dumps(bytes: &[u8]) -> Result<()> {
    let input = read(bytes)?;
    let log = Log::of_text(&input.source.text);
    let function = &input.module.functions[0];
    Pipeline::of(&log.dumps(&function.name), function)?;
    let trace = input.run(function.clone(), None)?;
    drop(blame::follow(&input, &[&trace], &without_llc()));
    Ok(())
}

pub fn read_as_array(bytes: &[u8]) {
    if npy::is_array(bytes) {
        drop(npy::read(bytes));
    }
}

/// Runs each function, of machine or generic MIR, as a work-group of several waves.
pub fn run_work_group(bytes: &[u8]) -> Result<()> {
    let module = Arc::new(read(bytes)?.module);
    let launch = Launch {
        threads: Some([65 + bytes.len() as u32 % 128, 1, 1]),
        ..Launch::seeded(bytes.len() as u64, 1_000)
    };
    for function in module
        .functions
        .iter()
        .filter(|own| values::obstacle(own).is_none())
    {
        if let Some(code) =
            values::Runnable::new(module.clone(), &function.name, Semantics::Hardware, &[])
        {
            drop(code.run(&launch, Keep::Steps));
        }
    }
    Ok(())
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

/// Runs every rule, checks and executes each result, explains every decision, and writes the note and the test.
pub fn exercise(bytes: &[u8]) -> Result<()> {
    // The length chooses the version and the seed, so that any change to an input tries others.
    let options = Options {
        llvm: Some(Llvm::ALL[bytes.len() % Llvm::ALL.len()]),
        ..without_llc()
    };
    let launch = Launch::seeded(bytes.len() as u64, 2_000);
    let input = Input::from_bytes("input", bytes, &options)?;
    for function in &input.module.functions {
        execute(function, Semantics::Selected, &launch);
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
            if trace.crash().is_none() {
                execute(&trace.function, Semantics::Hardware, &launch);
            }
            print_module(&input.module, [&trace.function]);
        }
    }
    triage::investigate(
        &input,
        None,
        &triage::Means::without_llc(&options),
        note::write,
    )?;
    // A damaged function may be refused.
    drop(triage::export(&input, Some(0), None, None));
    Ok(())
}

fn execute(function: &Function, semantics: Semantics, launch: &Launch) {
    if values::obstacle(function).is_none() {
        drop(Program::new(function, semantics).run(launch, Keep::Steps));
    }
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

    /// Waits for every job.
    pub fn once_done(&mut self) -> &mut Screen {
        self.app.collect_finished_work();
        while self.app.is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.app.collect_finished_work();
        }
        self.send(&Event::FocusGained);
        self
    }

    pub(crate) fn send(&mut self, event: &Event) {
        if let &Event::Resize(width, height) = event {
            self.terminal.backend_mut().resize(width, height);
        }
        self.app.handle(event);
        let Ok(_) = self.terminal.draw(|frame| self.app.draw(frame));
    }
}
