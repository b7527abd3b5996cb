//! All that decides a compile, and the command line that it comes to.

use super::Edit;
use crate::mir::target::{Cpu, Llvm};
use crate::toolchain::{Compiler, Flags};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// Two figures are comparable if their recipes differ in one thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub compiler: Compiler,
    pub start: Start,
    pub flags: Flags,
    /// Made to the IR, in order.
    pub edits: Vec<Edit>,
    pub stop: Stop,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Text or bitcode.
    Ir(Code),
    /// MIR that this pass has been through.
    After(&'static str, Code),
    /// MIR for `Stop::OnlyPass`.
    Mir(Code),
}

/// How far the compile goes, and so what its text is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Assembly,
    /// Assembly, with a log of the function after `pass`, and after each machine pass that changes it.
    Dumps {
        pass: &'static str,
        /// `None` for every function.
        function: Option<String>,
    },
    /// Assembly, with a log of this function after every pass, whether or not that changes it.
    EveryPass(String),
    /// The MIR that this pass would be given.
    Before(&'static str),
    /// The MIR that this pass leaves.
    After(PassInstance),
    /// MIR after this pass alone. The pass `none` only prints it again, in the compiler's own spelling.
    OnlyPass(&'static str),
    /// IR as text, from the `opt` that was installed with the compiler.
    Opt,
}

/// A pass, and how many times it has run before. Several run more than once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PassInstance {
    pub name: String,
    pub earlier_runs: usize,
}

/// IR or MIR, shared between the recipes that start from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    digest: u64,
    bytes: Arc<[u8]>,
}

impl Code {
    /// `None` for bitcode.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(&self.bytes).ok()
    }
}

impl From<&[u8]> for Code {
    fn from(bytes: &[u8]) -> Code {
        Code {
            digest: rustc_hash::FxBuildHasher.hash_one(bytes),
            bytes: bytes.into(),
        }
    }
}

impl From<&str> for Code {
    fn from(text: &str) -> Code {
        Code::from(text.as_bytes())
    }
}

impl std::ops::Deref for Code {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Hash for Code {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl Start {
    pub fn code(&self) -> &Code {
        let (Start::Ir(code) | Start::After(_, code) | Start::Mir(code)) = self;
        code
    }
}

impl PassInstance {
    /// The last that changes what AMDGPU code computes.
    pub fn last() -> PassInstance {
        PassInstance {
            name: "branch-relaxation".to_owned(),
            earlier_runs: 0,
        }
    }
}

impl Recipe {
    /// From LLVM IR to assembly.
    pub fn of_ir(compiler: &Compiler, flags: Flags, ir: Code) -> Recipe {
        Recipe {
            compiler: compiler.clone(),
            start: Start::Ir(ir),
            flags,
            edits: Vec::new(),
            stop: Stop::Assembly,
        }
    }

    /// From MIR that `pass` has been through to assembly.
    pub fn after(pass: &'static str, compiler: &Compiler, flags: &Flags, mir: &str) -> Recipe {
        Recipe {
            compiler: compiler.for_mir(),
            start: Start::After(pass, mir.into()),
            flags: flags.for_pass(pass),
            edits: Vec::new(),
            stop: Stop::Assembly,
        }
    }

    pub fn of_pass(pass: &'static str, compiler: &Compiler, flags: &Flags, mir: &str) -> Recipe {
        Recipe {
            compiler: compiler.for_mir(),
            start: Start::Mir(mir.into()),
            flags: flags.clone(),
            edits: Vec::new(),
            stop: Stop::OnlyPass(pass),
        }
    }

    pub fn until(&self, stop: Stop) -> Recipe {
        Recipe {
            stop,
            ..self.clone()
        }
    }

    pub fn with_flag(&self, flag: &str) -> Recipe {
        Recipe {
            flags: self.flags.setting(flag),
            ..self.clone()
        }
    }

    pub fn with_edit(&self, edit: Edit) -> Recipe {
        let mut recipe = self.clone();
        recipe.edits.push(edit);
        recipe
    }

    /// With only these functions, and what they reach.
    pub fn only(&self, functions: &[&str]) -> Recipe {
        let names = functions.iter().map(|&name| name.to_owned());
        self.with_edit(Edit::Only(names.collect()))
    }

    pub fn by(&self, compiler: &Compiler) -> Recipe {
        Recipe {
            compiler: compiler.clone(),
            ..self.clone()
        }
    }

    /// The CPU, if the compiler's version lacks it. It would go on for a generic one, and most likely crash.
    pub fn missing_cpu(&self) -> Option<Cpu> {
        let cpu = Cpu::named(self.flags.value("-mcpu")?)?;
        let llvm = Llvm::from_number(self.compiler.major()?)?;
        if cpu.exists_in(llvm) { None } else { Some(cpu) }
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        let mut words = match self.stop {
            Stop::Before(pass) => self.flags.for_pass(pass).0,
            _ => self.flags.0.clone(),
        };
        match &self.start {
            Start::Ir(_) => {}
            Start::After(pass, _) => {
                words.extend([format!("-start-after={pass}"), "-x=mir".to_owned()]);
            }
            Start::Mir(_) => words.push("-x=mir".to_owned()),
        }
        match &self.stop {
            Stop::Assembly => {}
            Stop::Dumps { pass, function } => {
                // -print-after-all would say the same, but takes ten times as long, since it writes a word at a time.
                words.push("-print-changed=quiet".to_owned());
                words.push(self.dump_after(pass));
                if let Some(name) = function.as_ref().filter(|name| !name.contains(',')) {
                    words.push(format!("-filter-print-funcs={name}"));
                }
            }
            Stop::EveryPass(function) => {
                words.push("-print-after-all".to_owned());
                words.push(format!("-filter-print-funcs={function}"));
            }
            Stop::Before(pass) => words.push(format!("-stop-before={pass}")),
            Stop::After(pass) => {
                words.push(format!("-stop-after={},{}", pass.name, pass.earlier_runs));
            }
            Stop::OnlyPass(pass) => words.push(format!("-run-pass={pass}")),
            Stop::Opt => words.push("-S".to_owned()),
        }
        words.extend(["-o", "-"].map(str::to_owned));
        words
    }

    /// A compile that starts after the pass shows its result as what the next one is given.
    fn dump_after(&self, pass: &str) -> String {
        match (&self.start, pass) {
            (Start::Ir(_), _) => format!("-print-after={pass}"),
            (_, "si-fix-sgpr-copies") => "-print-before=si-i1-copies".to_owned(),
            (_, "regbankselect") => "-print-before=instruction-select".to_owned(),
            _ => "-print-before=finalize-isel".to_owned(),
        }
    }
}
