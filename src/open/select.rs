//! Has the compiler take LLVM IR as far as the pass.

use super::{Ir, Request};
use crate::compile::{Compiled, Edit, Session, Stop};
use crate::input::ir_text;
use crate::mir::target::Arch;
use crate::toolchain::{Compiler, Failure};
use std::fmt;
use std::sync::Arc;

/// The compiler gave no MIR.
#[derive(Debug)]
pub struct Unselected {
    pub failure: Failure,
    remedy: Option<String>,
}

impl fmt::Display for Unselected {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.remedy {
            Some(remedy) => write!(out, "{}\n{remedy}", self.failure),
            None => write!(out, "{}", self.failure),
        }
    }
}

impl std::error::Error for Unselected {}

pub struct Selected {
    pub mir: Arc<Compiled>,
    /// The functions on which the compiler fails before the pass.
    pub left_out: Vec<(String, Failure)>,
    /// Set if that is all of them.
    pub total_failure: Option<Unselected>,
}

pub struct Selector<'a> {
    pub session: &'a Session,
    pub compiler: &'a Compiler,
    pub pass: &'static str,
}

impl Selector<'_> {
    /// Leaves the IR and the request as they were compiled: respelled, and without what the compiler cannot take.
    pub fn select(&self, ir: &mut Ir, request: &mut Request) -> Result<Selected, Unselected> {
        let selected = match self.with_known_flags(ir, request) {
            Ok(mir) => Selected {
                mir,
                left_out: Vec::new(),
                total_failure: None,
            },
            Err(failure) => {
                let unselected = Unselected {
                    remedy: self.remedy(&failure, ir, request),
                    failure,
                };
                self.without_failing_functions(ir, request, unselected)?
            }
        };
        if let Some(respelled) = &selected.mir.respelled {
            ir.code = respelled.clone();
            request.warn(format!(
                "this IR is from a newer LLVM than {}, so some of its attributes and intrinsics were respelled",
                self.compiler.name()
            ));
        }
        for (name, failure) in &selected.left_out {
            request
                .departures
                .push(format!("{name} is left out: {failure}"));
        }
        if !request.codegen.dropped.is_empty() {
            let dropped = request.codegen.dropped.join(" ");
            request.warn(format!("not passed to the compiler: {dropped}"));
        }
        Ok(selected)
    }

    fn with_known_flags(&self, ir: &Ir, request: &mut Request) -> Result<Arc<Compiled>, Failure> {
        loop {
            let recipe = ir.recipe(self.compiler, request, self.pass);
            match self.session.run(&recipe.until(Stop::Before(self.pass))) {
                Err(Failure::Refused(refusal)) if request.codegen.drop_refused(&refusal.lines) => {}
                outcome => return outcome,
            }
        }
    }

    fn without_failing_functions(
        &self,
        ir: &mut Ir,
        request: &Request,
        unselected: Unselected,
    ) -> Result<Selected, Unselected> {
        let failure = &unselected.failure;
        let is_bug = failure.is_compilers_fault() || matches!(failure, Failure::TimedOut(_));
        let (true, Ok(text)) = (is_bug, self.session.as_text(&ir.code, self.compiler)) else {
            return Err(unselected);
        };
        let recipe = ir.recipe(self.compiler, request, self.pass);
        let recipe = recipe.until(Stop::Before(self.pass));
        let names = ir_text::defined_names(text.text().unwrap_or_default());
        let outcomes = self.session.each_of(&recipe, &names);
        let mut sound = Vec::new();
        let mut left_out = Vec::new();
        for (name, outcome) in names.into_iter().zip(outcomes) {
            match outcome {
                Ok(_) => sound.push(name.to_owned()),
                Err(failure) => left_out.push((name.to_owned(), failure)),
            }
        }
        let has_any = !sound.is_empty();
        let recipe = recipe.with_edit(Edit::Only(sound));
        let (Ok(mir), Ok(code)) = (self.session.run(&recipe), self.session.edited(&recipe)) else {
            return Err(unselected);
        };
        ir.code = code;
        Ok(Selected {
            mir,
            left_out,
            total_failure: if has_any { None } else { Some(unselected) },
        })
    }

    fn remedy(&self, failure: &Failure, ir: &Ir, request: &Request) -> Option<String> {
        let complaint = failure.complaint()?;
        let says = |signs: &[&str]| signs.iter().any(|sign| complaint.lines.contains(sign));
        let lacks_cpu = ir.flags(request).value("-mcpu").is_none()
            && request.target.triple.as_deref().and_then(Arch::of_triple) == Some(Arch::Amdgpu);
        let wanted = request.wanted_major();
        let is_other = self.compiler.major().is_some_and(|major| major != wanted);
        Some(if request.clue.is_some() && is_other {
            format!("Note: {}", request.departures.join("\n"))
        } else if request.target.triple.is_none() {
            "The IR names no target: give one with --mtriple.".to_owned()
        } else if says(&["unable to get target", "No available targets"]) {
            "This llc was built without the target: name another with --llc.".to_owned()
        } else if lacks_cpu && says(&["LLVM ERROR", "in function"]) {
            "No CPU was named: give one with --mcpu.".to_owned()
        } else if says(&["Cannot select", "not supported", "unable to legalize"]) {
            "The CPU may lack an instruction that the IR needs: check --mcpu.".to_owned()
        } else {
            format!(
                "The compiler was {}. If the IR is from another LLVM, name that one's llc with --llc, or open a dump \
                 from your own compiler: `{}`",
                self.compiler.name(),
                ir.producer().dump_command(self.pass)
            )
        })
    }
}
