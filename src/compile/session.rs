//! Runs recipes. It alone remembers results, respells what is too new, retries a function alone, and cancels.

use super::{Code, Recipe, Start, Stop, halving, respell};
use crate::toolchain::{Compiler, Failure, Flags, Limits, Output, Toolbox};
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

/// How many unknown YAML keys are dropped from a newer compiler's MIR before giving up.
const MOST_UNKNOWN_KEYS: usize = 8;
/// In bytes. Past this, what is remembered is dropped, so that a long session does not grow without end.
const MOST_REMEMBERED: usize = 256 << 20;
/// What an open log counts as, in bytes. That keeps their number far below a process's limit.
const LOG_WEIGHT: usize = 4 << 20;
/// How often a wait for another thread's run of the same recipe is checked for cancellation.
const TICK: Duration = Duration::from_millis(5);

#[derive(Debug)]
pub struct Compiled {
    /// Assembly, MIR or IR, as the recipe's `Stop` says.
    pub text: String,
    /// What the compiler printed, for a `Stop` that asks for a log.
    pub log: Option<Arc<Mutex<File>>>,
    /// What the compiler printed, if it was asked for remarks.
    pub remarks: String,
    /// The IR as the compiler was given it, if it was too new as it stood.
    pub respelled: Option<Code>,
}

pub type Outcome = Result<Arc<Compiled>, Failure>;

/// What outlasts a job: the compilers that were found, and the results so far.
#[derive(Debug, Default)]
pub struct Memory {
    pub toolbox: Toolbox,
    results: Mutex<Results>,
}

/// It is locked while its recipe runs.
type Slot = Arc<Mutex<Option<Outcome>>>;

#[derive(Debug, Default)]
struct Results {
    slots: FxHashMap<Recipe, Slot>,
    bytes: usize,
}

#[derive(Clone)]
pub struct Session {
    memory: Arc<Memory>,
    limits: Limits,
}

impl Session {
    pub fn new(memory: Arc<Memory>, limits: Limits) -> Session {
        Session { memory, limits }
    }

    pub fn is_cancelled(&self) -> bool {
        self.limits.cancel.is_cancelled()
    }

    fn results(&self) -> MutexGuard<'_, Results> {
        let results = self.memory.results.lock();
        results.unwrap_or_else(PoisonError::into_inner)
    }

    fn slot(&self, recipe: &Recipe) -> Slot {
        let mut results = self.results();
        results.slots.entry(recipe.clone()).or_default().clone()
    }

    pub fn run(&self, recipe: &Recipe) -> Outcome {
        if !recipe.edits.is_empty() {
            // Edits that come to the same text then share one compile.
            return self.run(&Recipe {
                start: Start::Ir(self.edited(recipe)?),
                edits: Vec::new(),
                ..recipe.clone()
            });
        }
        let slot = self.slot(recipe);
        let mut known = loop {
            match slot.try_lock() {
                Ok(known) => break known,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if self.is_cancelled() => {
                    return Err(Failure::Cancelled);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(TICK),
            }
        };
        if let Some(outcome) = &*known {
            return outcome.clone();
        }
        let outcome = self.compile(recipe).map(Arc::new);
        if !matches!(outcome, Err(Failure::Cancelled | Failure::NotRun(_))) {
            *known = Some(outcome.clone());
            self.account_for(recipe, &outcome);
        }
        outcome
    }

    fn account_for(&self, recipe: &Recipe, outcome: &Outcome) {
        let mut bytes = recipe.start.code().len();
        if let Ok(compiled) = outcome {
            bytes += compiled.text.len();
            if compiled.log.is_some() {
                bytes += LOG_WEIGHT;
                // Printing dumps changes no code, so this is the plain compile too.
                if let Ok(mut plain) = self.slot(&recipe.until(Stop::Assembly)).try_lock() {
                    plain.get_or_insert(outcome.clone());
                }
            }
        }
        let mut results = self.results();
        results.bytes += bytes;
        if results.bytes > MOST_REMEMBERED {
            *results = Results::default();
        }
    }

    /// One outcome for each function, of a recipe that starts from IR.
    pub fn each_of(&self, recipe: &Recipe, functions: &[&str]) -> Vec<Outcome> {
        let whole = self.run(recipe);
        if !whole.as_ref().is_err_and(Failure::is_compilers_fault) {
            return vec![whole; functions.len()];
        }
        halving::each(functions.len(), &|range| {
            self.run(&recipe.only(&functions[range]))
        })
    }

    /// IR as text. Bitcode is disassembled by the `opt` beside this compiler.
    pub fn as_text(&self, ir: &Code, compiler: &Compiler) -> Result<Code, Failure> {
        if ir.text().is_some() {
            return Ok(ir.clone());
        }
        let recipe = Recipe::of_ir(compiler, Flags::default(), ir.clone());
        Ok(self.run(&recipe.until(Stop::Opt))?.text.as_str().into())
    }

    /// The same from text, if it can be had. An older compiler cannot read a newer one's bitcode.
    pub fn with_text(&self, recipe: &Recipe) -> Recipe {
        let mut recipe = recipe.clone();
        if let Start::Ir(ir) = &mut recipe.start
            && let Ok(text) = self.as_text(ir, &recipe.compiler)
        {
            *ir = text;
        }
        recipe
    }

    /// What the recipe starts from, with its edits made.
    pub fn edited(&self, recipe: &Recipe) -> Result<Code, Failure> {
        let mut code = recipe.start.code().clone();
        for edit in &recipe.edits {
            let ir = self.as_text(&code, &recipe.compiler)?;
            let edited = edit.apply(ir.text().unwrap_or_default());
            code = edited.map_err(Failure::NotRun)?.as_str().into();
        }
        Ok(code)
    }

    fn compile(&self, recipe: &Recipe) -> Result<Compiled, Failure> {
        let (mut output, respelled) = match &recipe.start {
            Start::Ir(ir) => self.compile_ir(recipe, ir)?,
            Start::After(_, mir) | Start::Mir(mir) => (self.compile_mir(recipe, mir)?, None),
        };
        let mut remarks = Vec::new();
        if recipe.flags.value("-pass-remarks-missed").is_some() {
            let read = output
                .stderr
                .rewind()
                .and_then(|()| output.stderr.read_to_end(&mut remarks));
            read.map_err(|error| Failure::NotRun(format!("cannot read llc's remarks: {error}")))?;
        }
        let log = match recipe.stop {
            Stop::Dumps { .. } | Stop::EveryPass(_) => Some(Arc::new(Mutex::new(output.stderr))),
            _ => None,
        };
        Ok(Compiled {
            text: output.stdout,
            log,
            remarks: String::from_utf8_lossy(&remarks).into_owned(),
            respelled,
        })
    }

    fn start(&self, recipe: &Recipe, input: &[u8]) -> Result<Output, Failure> {
        let arguments = recipe.arguments();
        match recipe.stop {
            Stop::Opt => recipe.compiler.run_opt(&arguments, input, &self.limits),
            _ => recipe.compiler.run(&arguments, input, &self.limits),
        }
    }

    /// IR that the compiler cannot read is respelled, and tried once more.
    fn compile_ir(&self, recipe: &Recipe, ir: &Code) -> Result<(Output, Option<Code>), Failure> {
        let refusal = match self.start(recipe, ir) {
            Err(refusal @ Failure::Refused(_)) => refusal,
            outcome => return Ok((outcome?, None)),
        };
        let (Some(text), Some(major)) = (ir.text(), recipe.compiler.major()) else {
            return Err(refusal);
        };
        let older = respell::ir_for(text, major);
        if older == text {
            return Err(refusal);
        }
        match self.start(recipe, older.as_bytes()) {
            Ok(output) => Ok((output, Some(older.as_str().into()))),
            // Its place in the respelled text would mean nothing to the user.
            Err(second @ Failure::Refused(_)) if !second.is_compilers_fault() => Err(refusal),
            Err(second) => Err(second),
        }
    }

    /// MIR from a newer snapshot may have keys and attributes that this one lacks. They are dropped.
    fn compile_mir(&self, recipe: &Recipe, mir: &Code) -> Result<Output, Failure> {
        let mut text = mir.text().unwrap_or_default().to_owned();
        for _ in 0..MOST_UNKNOWN_KEYS {
            let complaint = match self.start(recipe, text.as_bytes()) {
                Err(Failure::Refused(complaint)) => complaint,
                outcome => return outcome,
            };
            let mended = respell::without_unknown_key(&text, &complaint.lines)
                .or_else(|| Some(respell::attributes_for(&text, recipe.compiler.major()?)));
            match mended {
                Some(mended) if mended != text => text = mended,
                _ => return Err(Failure::Refused(complaint)),
            }
        }
        self.start(recipe, text.as_bytes())
    }
}
