//! Finds out how a build was made, where its files do not say, by compiling until its assembly comes out.

use super::build::Producer;
use super::{Ir, Request};
use crate::compile::{Recipe, Session, Stop};
use crate::input::ir_text;
use crate::mir::target::{MfmaForm, VersionSource};
use crate::pipeline::assembly::{Assembly, function_names};
use crate::toolchain::{Compiler, Failure, Flags};
use rayon::prelude::*;

const USUAL_LEVEL: u8 = 3;
/// clang gives it for HIP. It drops the functions that no kernel uses, and changes what is inlined.
const INTERNALIZE: &str = "-amdgpu-internalize-symbols";

/// How near a compile is to the build's own assembly. The nearest is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    /// The loops have the same opcodes.
    SameLoops,
    Same,
}

impl Likeness {
    pub fn of(shipped: &Assembly, compiled: &Assembly) -> Likeness {
        if shipped.has_same_code(compiled) {
            Likeness::Same
        } else if shipped.has_like_loops(compiled) {
            Likeness::SameLoops
        } else {
            Likeness::Different
        }
    }

    /// For each function that both texts have.
    pub(super) fn of_each(shipped: &str, compiled: &str) -> Vec<Likeness> {
        let compiled = Assembly::of_every_function(compiled);
        let mut all = Vec::new();
        for (name, own) in Assembly::of_every_function(shipped) {
            all.extend(compiled.get(&name).map(|ours| Likeness::of(&own, ours)));
        }
        all
    }
}

/// How the level and the flags of a compile are known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Settled {
    /// The input or an option states them.
    Stated,
    /// They give the build's assembly.
    Reproduced,
    Assumed,
}

/// One way in which the build may have been made.
#[derive(Clone, PartialEq)]
pub struct Way {
    /// The level at which `opt` ran first, if it did: 1 to 3, `s` or `z`.
    optimiser: Option<char>,
    pub level: u8,
    flag: Option<String>,
}

impl Way {
    fn new(is_optimised: bool, level: u8) -> Way {
        let optimiser = match level {
            1.. if is_optimised => char::from_digit(level.into(), 10),
            _ => None,
        };
        Way {
            optimiser,
            level,
            flag: None,
        }
    }

    fn with(&self, flag: &str) -> Way {
        Way {
            flag: Some(flag.to_owned()),
            ..self.clone()
        }
    }

    /// The same at another level, which the user asks for.
    pub fn at(&self, level: u8) -> Way {
        if level == self.level {
            return self.clone();
        }
        Way {
            flag: self.flag.clone(),
            ..Way::new(self.optimiser.is_some(), level)
        }
    }
}

pub struct Reproducer<'a> {
    pub session: &'a Session,
    pub compiler: &'a Compiler,
    pub pass: &'static str,
    pub ir: &'a Ir,
    pub shipped: Option<&'a str>,
}

impl Reproducer<'_> {
    /// The way that gives the build's assembly, or else the one that comes nearest.
    pub fn find(&self, request: &Request) -> (Way, Settled) {
        let ways = self.ways(request);
        let usual = ways[0].clone();
        // No other version would give the same code, whatever it is told.
        let is_stand_in = matches!(request.version_source, VersionSource::StandIn(..));
        if self.shipped.is_none() || is_stand_in {
            return (usual, Settled::Assumed);
        } else if self.reproduces(&usual, request) {
            return (usual, Settled::Reproduced);
        }
        // A few at a time, so that the likelier ways are not kept waiting by the rest.
        for batch in ways[1..].chunks(rayon::current_num_threads()) {
            let found = batch
                .par_iter()
                .find_first(|way| self.reproduces(way, request));
            if let Some(way) = found {
                return (way.clone(), Settled::Reproduced);
            }
        }
        let nearness = |way: &Way| {
            let all = self.likeness(way, request)?;
            Some(all.iter().filter(|&&own| own == Likeness::Same).count())
        };
        let nearest = ways.into_iter().rev().max_by_key(nearness);
        (nearest.unwrap_or(usual), Settled::Assumed)
    }

    pub fn reproduces(&self, way: &Way, request: &Request) -> bool {
        let all = self.likeness(way, request).unwrap_or_default();
        all.iter().min() == Some(&Likeness::Same)
    }

    fn likeness(&self, way: &Way, request: &Request) -> Option<Vec<Likeness>> {
        let mut request = request.clone();
        let ir = self.follow(way, &mut request).ok()?;
        let recipe = ir.recipe(self.compiler, &request, self.pass);
        let compiled = self.session.run(&recipe).ok()?;
        Some(Likeness::of_each(self.shipped?, &compiled.text))
    }

    /// The likeliest first.
    fn ways(&self, request: &Request) -> Vec<Way> {
        let producer = self.ir.producer();
        if let Producer::Triton(_) = producer {
            let usual = Way::new(false, USUAL_LEVEL);
            return vec![usual.clone(), usual.with("-fp-contract=on")];
        }
        // `--save-temps` writes the IR before it is optimised.
        let forms = match (self.compiler.has_opt(), producer) {
            (false, _) => &[false][..],
            (true, Producer::Clang) => &[true, false],
            (true, _) => &[false, true],
        };
        let mut ways = Vec::new();
        if self.is_marked_unoptimised() {
            ways.push(Way::new(false, 0));
        }
        for level in [USUAL_LEVEL, 2, 1] {
            ways.extend(forms.iter().map(|&form| Way::new(form, level)));
        }
        let usual = Way::new(forms[0], USUAL_LEVEL);
        for &form in forms {
            ways.push(Way::new(form, USUAL_LEVEL).with("-global-isel"));
        }
        let llvm = request.llvm();
        if llvm.has_mfma_form_flag() && self.shipped.is_some_and(|text| text.contains("v_mfma")) {
            ways.push(usual.with(&llvm.default_mfma_form().other().flag()));
        }
        for size in ['s', 'z'].into_iter().filter(|_| forms.contains(&true)) {
            ways.push(Way {
                optimiser: Some(size),
                ..Way::new(true, 2)
            });
        }
        ways.push(Way::new(false, 0));
        for level in [2, 1, 0] {
            ways.push(Way::new(forms[0], level).with("-global-isel"));
        }
        ways
    }

    /// At `-O0`, clang marks the functions, and leaves out what only the optimiser reads.
    fn is_marked_unoptimised(&self) -> bool {
        let Ok(code) = self.session.as_text(&self.ir.code, self.compiler) else {
            return false;
        };
        let text = code.text().unwrap_or_default();
        let mut groups = text.lines().filter(|line| line.starts_with("attributes #"));
        groups.any(|line| line.contains(" optnone ")) && !text.contains("!tbaa")
    }

    /// The IR that the back end is given in this way. The request gets the level and the flags.
    pub fn follow(&self, way: &Way, request: &mut Request) -> Result<Ir, Failure> {
        request.settings.is_unoptimised = way.level == 0;
        request.codegen.level = Some(way.level).filter(|&level| level > 0);
        if let Some(flag) = &way.flag {
            // What the user asks for overrules what the build had.
            let name = flag.split('=').next().unwrap_or(flag);
            let is_set = request
                .codegen
                .flags
                .iter()
                .any(|own| own.starts_with(name));
            if !is_set || name == "-fp-contract" {
                request.codegen.add(flag);
            }
        }
        let mut ir = self.ir.clone();
        if let Some(level) = way.optimiser {
            let optimiser = self.optimiser(level, request)?;
            ir.code = self.session.run(&optimiser)?.text.as_str().into();
            ir.optimiser = Some(optimiser);
        }
        Ok(ir)
    }

    fn optimiser(&self, level: char, request: &Request) -> Result<Recipe, Failure> {
        let mut flags = Flags::new(&request.target, false).setting(&format!("-O{level}"));
        for flag in &request.codegen.flags {
            if flag.starts_with("-amdgpu-") && !flag.starts_with(MfmaForm::FLAG) {
                flags = flags.setting(flag);
            }
        }
        let recipe = Recipe::of_ir(self.compiler, flags, self.ir.code.clone()).until(Stop::Opt);
        let internalized = self.session.run(&recipe.with_flag(INTERNALIZE))?;
        let kept = ir_text::defined_names(&internalized.text);
        let has_all = match self.shipped {
            Some(shipped) => function_names(shipped).all(|name| kept.contains(&name)),
            None => !kept.is_empty(),
        };
        if has_all {
            return Ok(recipe.with_flag(INTERNALIZE));
        }
        Ok(recipe)
    }
}
