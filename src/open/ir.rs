//! LLVM IR as an input, and what it says of its target, its version and its producer.

use super::Request;
use super::build::{Build, Producer};
use crate::compile::{Code, Recipe};
use crate::input::version::{self, Clue};
use crate::input::{RunLine, Source, bitcode, form, ir_text};
use crate::mir::target::{Llvm, Provenance};
use crate::toolchain::{Compiler, Flags};

/// LLVM IR, and where it is from.
#[derive(Clone)]
pub struct Ir {
    pub name: String,
    /// Text or bitcode.
    pub code: Code,
    pub command: RunLine,
    pub build: Option<Build>,
    /// What the text around it says, if it is from a paste.
    pub named_version: Option<Clue>,
    /// The run of `opt` that made it from the build's own IR, if one did.
    pub optimiser: Option<Recipe>,
}

impl Ir {
    pub fn of_text(source: Source, command: RunLine) -> Ir {
        Ir {
            name: source.name,
            code: source.text.as_str().into(),
            command,
            build: None,
            named_version: None,
            optimiser: None,
        }
    }

    /// `None` for bitcode.
    pub fn text(&self) -> Option<&str> {
        self.code.text()
    }

    pub fn triple(&self) -> Option<String> {
        match self.text() {
            Some(text) => form::triple_in(text).map(str::to_owned).or_else(|| {
                let is_amdgpu = text.contains("amdgpu_") || text.contains("@llvm.amdgcn.");
                is_amdgpu.then(|| "amdgcn".to_owned())
            }),
            None => bitcode::triple(&self.code),
        }
    }

    pub fn clue(&self) -> Option<Clue> {
        let of_build = self.build.as_ref().and_then(|build| build.version.clone());
        let own = || match self.text() {
            Some(text) => version::of_ir(text),
            None => version::of_bitcode(&bitcode::producer(&self.code)?),
        };
        // Any compiler reads old IR, so its age says nothing of the back end in question.
        let stated = || own().or(self.named_version.clone());
        of_build.or_else(|| stated().filter(|clue| clue.major >= Llvm::OLDEST.number()))
    }

    pub fn producer(&self) -> Producer {
        match (&self.build, self.text()) {
            (Some(build), _) => build.producer.clone(),
            (None, Some(text)) if text.contains("producer: \"triton\"") => Producer::Triton(None),
            (None, Some(text)) if version::ident(text).is_some() => Producer::Clang,
            _ => Producer::Unknown,
        }
    }

    /// What gives the code that the request asks for.
    pub fn flags(&self, request: &Request) -> Flags {
        let mut target = request.target.clone();
        // llc takes some limits from -mcpu alone, whatever the function says.
        if let Some(cpu) = self.text().and_then(ir_text::common_cpu) {
            target.cpu = Some((cpu.to_owned(), Provenance::Attribute));
        }
        Flags::new(&target, request.settings.is_unoptimised).and(&request.codegen.words())
    }

    pub fn recipe(&self, compiler: &Compiler, request: &Request, pass: &str) -> Recipe {
        Recipe::of_ir(
            compiler,
            self.flags(request).for_pass(pass),
            self.code.clone(),
        )
    }
}
