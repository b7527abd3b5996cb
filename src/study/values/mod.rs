//! Whether a compile computes what the IR means, and if not, which stage first gets it wrong.

mod contract;
mod culprit;
mod finding;
#[cfg(test)]
#[cfg(feature = "llc-tests")]
mod tests_with_llc;
mod translation;
mod verdict;

pub use contract::of as contract_of;
pub use culprit::{Culprit, Stage};
pub use finding::finding;
pub use verdict::{Basis, Difference, Extent, Obstacle, SetAside, Spot, Verdict};

use crate::analysis::values::{self, Expectation, Runnable, choose_inputs};
use crate::compile::{Code, PassInstance, Recipe, Session, Start, Stop};
use crate::exec::{Keep, Launch, Semantics};
use crate::mir::target::{Arch, Llvm};
use crate::mir::{self, Function, Module};
use crate::open::{Input, Options};
use crate::toolchain::Failure;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Final code may take this many times the steps that the reference is allowed.
const STEP_ALLOWANCE: usize = 20;

/// Holds compiles of one input to its IR. It translates that once, and remembers each function's inputs.
pub struct Judge<'a> {
    input: &'a Input,
    options: &'a Options,
    session: Session,
    modules: Memo<Recipe, Result<Arc<Module>, Obstacle>>,
    trials: Memo<String, Result<Arc<Trials>, Obstacle>>,
    assuming: Memo<Code, Code>,
    pass_input: OnceLock<Arc<Module>>,
}

/// A function's reference, and what it leaves on each input.
struct Trials {
    reference: Arc<Runnable>,
    basis: Basis,
    expectations: Vec<Arc<Expectation>>,
}

struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Memo(Mutex::default())
    }

    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let slot = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        slot.get_or_init(compute).clone()
    }
}

impl<'a> Judge<'a> {
    pub fn new(input: &'a Input, options: &'a Options) -> Judge<'a> {
        Judge {
            input,
            options,
            session: options.session(),
            modules: Memo::new(),
            trials: Memo::new(),
            assuming: Memo::new(),
            pass_input: OnceLock::new(),
        }
    }

    /// Runs the recipe's final code on inputs that are chosen for the function. The recipe's own stop is ignored.
    pub fn compare(&self, recipe: &Recipe, function: &str) -> Verdict {
        // That the compile fails matters more than that there is nothing to hold it to.
        match (self.final_code(recipe, function), self.trials(function)) {
            (Ok(code), Ok(trials)) => self.verdict(&trials, &code),
            (Err(obstacle), _) | (_, Err(obstacle)) => Verdict::NotCompared(obstacle),
        }
    }

    /// Runs the reference ahead of time.
    pub fn prepare(&self, function: &str) {
        let _ = self.trials(function);
    }

    fn trials(&self, function: &str) -> Result<Arc<Trials>, Obstacle> {
        self.trials.get(function.to_owned(), || {
            let (reference, basis) = self.reference(function)?;
            let inputs = choose_inputs(&reference, &contract::of(self.input, reference.function()));
            let expectations = inputs.into_iter().map(Arc::new).collect();
            Ok(Arc::new(Trials {
                reference,
                basis,
                expectations,
            }))
        })
    }

    /// Whether the compiler gets through every function of the recipe.
    pub fn finishes(&self, recipe: &Recipe) -> bool {
        self.module(&recipe.until(Stop::After(PassInstance::last())))
            .is_ok()
    }

    /// `compare` on one launch. Fails if that does not fit the function.
    pub fn compare_on(
        &self,
        recipe: &Recipe,
        function: &str,
        launch: &Launch,
    ) -> Result<Verdict, String> {
        let (code, (reference, basis)) =
            match (self.final_code(recipe, function), self.reference(function)) {
                (Ok(code), Ok(reference)) => (code, reference),
                (Err(obstacle), _) | (_, Err(obstacle)) => {
                    return Ok(Verdict::NotCompared(obstacle));
                }
            };
        let expectations = vec![Arc::new(Expectation::new(&reference, launch.clone())?)];
        Ok(self.verdict(
            &Trials {
                reference,
                basis,
                expectations,
            },
            &code,
        ))
    }

    pub fn final_code(&self, recipe: &Recipe, function: &str) -> Result<Runnable, Obstacle> {
        let recipe = recipe.until(Stop::After(PassInstance::last()));
        self.runnable(
            self.module_with(&recipe, function)?,
            function,
            Semantics::Hardware,
        )
    }

    /// The IR, or failing that the pass's input.
    fn reference(&self, function: &str) -> Result<(Arc<Runnable>, Basis), Obstacle> {
        let obstacle = match self.ir(function) {
            Ok((ir, _)) if translation::has_other_convention(&ir) => Obstacle::OtherConvention,
            Ok((ir, translator)) => return Ok((Arc::new(ir), Basis::Ir { translator })),
            Err(obstacle) => obstacle,
        };
        let Some(before) = self.pass_input(function) else {
            return Err(obstacle);
        };
        let basis = Basis::PassInput(Box::new(obstacle));
        match values::obstacle(before.function()) {
            Some(reason) => Err(Obstacle::Unrunnable(reason)),
            None => Ok((Arc::new(before), basis)),
        }
    }

    fn pass_input(&self, function: &str) -> Option<Runnable> {
        let module = self.pass_input.get_or_init(|| {
            let mut module = self.input.module.clone();
            module.functions.extend(self.input.callees.iter().cloned());
            Arc::new(module)
        });
        let before = self
            .runnable(module.clone(), function, Semantics::Selected)
            .ok()?;
        if self.input.is_from_global_isel(before.function()) {
            None
        } else {
            Some(before)
        }
    }

    fn runnable(
        &self,
        module: Arc<Module>,
        function: &str,
        semantics: Semantics,
    ) -> Result<Runnable, Obstacle> {
        if module
            .functions
            .iter()
            .any(|own| own.subtarget.arch != Arch::Amdgpu)
        {
            return Err(Obstacle::Unrunnable("only AMDGPU's code can be run"));
        }
        let flags = self.input.compile_flags();
        Runnable::new(module, function, semantics, &flags.0).ok_or(Obstacle::NoFunction)
    }

    /// Where the compiler fails on the whole of some IR, the function is tried alone.
    fn module_with(&self, recipe: &Recipe, function: &str) -> Result<Arc<Module>, Obstacle> {
        match self.module(recipe) {
            Err(Obstacle::Failed(failure))
                if failure.is_compilers_fault() && matches!(recipe.start, Start::Ir(_)) =>
            {
                self.module(&recipe.only(&[function]))
            }
            whole => whole,
        }
    }

    fn module(&self, recipe: &Recipe) -> Result<Arc<Module>, Obstacle> {
        self.modules.get(recipe.clone(), || {
            let compiled = self.session.run(recipe).map_err(Obstacle::Failed)?;
            self.read(recipe, &compiled.text)
        })
    }

    fn read(&self, recipe: &Recipe, text: &str) -> Result<Arc<Module>, Obstacle> {
        let mut target = self.input.target.clone();
        target.llvm = recipe.compiler.major().map(Llvm::nearest).or(target.llvm);
        let parsed =
            mir::parse(text, &target).map_err(|error| Obstacle::Unreadable(error.message))?;
        let mut module = parsed.module;
        // What GlobalISel gave up on is half translated.
        module.functions.retain(|function| {
            !function.has_property("failedISel") || !crate::exec::is_generic(function)
        });
        if self.input.recipe().is_none() {
            for function in &mut module.functions {
                let mut originals = self.input.module.functions.iter();
                if let Some(original) = originals.find(|original| original.name == function.name) {
                    launch_like(function, original);
                }
            }
        }
        Ok(Arc::new(module))
    }

    fn verdict(&self, trials: &Trials, code: &Runnable) -> Verdict {
        let mut extent = Extent::new(trials.basis.clone(), code.function());
        for expectation in &trials.expectations {
            if self.session.is_cancelled() {
                return Verdict::NotCompared(Obstacle::Failed(Failure::Cancelled));
            }
            extent.note_opaque(trials.reference.function(), &expectation.outcome.run);
            if !expectation.is_sound() {
                extent.set_aside.push(SetAside::of(
                    trials.reference.function(),
                    &expectation.outcome.run,
                    true,
                ));
                continue;
            }
            let Ok(actual) = code.run(&allowing_more(&expectation.launch), Keep::Outcome) else {
                continue;
            };
            extent.note_opaque(code.function(), &actual.run);
            let difference = |place, race| {
                let difference =
                    Difference::new(trials, expectation, (code.function(), &actual), place, race);
                Verdict::Differs(Box::new(difference))
            };
            if let Some((race, place)) = expectation.new_race(&actual) {
                return difference(place, Some(race));
            } else if !actual.run.is_exact() {
                extent
                    .set_aside
                    .push(SetAside::of(code.function(), &actual.run, false));
                continue;
            }
            let comparison = expectation.compare(&actual);
            match comparison.wrong {
                Some(place) => return difference(place, None),
                None => extent.add(&comparison, code.function(), &actual.run),
            }
        }
        if extent.inputs == 0 {
            return Verdict::NotCompared(Obstacle::NothingCompared(Box::new(extent)));
        }
        Verdict::Same(extent)
    }
}

/// llc gives MIR that it loads a signature and special registers, if it has none. Both sides must be
/// given the same values, so those are taken back.
fn launch_like(function: &mut Function, original: &Function) {
    const KEY: &str = "argumentInfo:";
    function.parameters.clone_from(&original.parameters);
    if original.header.iter().any(|part| part.contains(KEY)) {
        return;
    }
    for part in &mut function.header {
        if let Some((before, after)) = part.split_once(&format!("  {KEY}\n")) {
            let rest = after
                .split_inclusive('\n')
                .skip_while(|line| line.starts_with("    "));
            *part = before.to_owned() + &rest.collect::<String>();
        }
    }
}

fn allowing_more(launch: &Launch) -> Launch {
    Launch {
        step_limit: launch.step_limit.saturating_mul(STEP_ALLOWANCE),
        ..launch.clone()
    }
}
