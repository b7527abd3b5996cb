//! A text of assembly or disassembly, with what it says of all its functions.

use super::code::{Code, lines_with};
use super::{Dispatch, Figures, Resources, disassembly, read, resources};
use crate::measure::cycles::Processor;
use rustc_hash::{FxHashMap, FxHashSet};

/// What the code was compiled for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub triple: String,
    pub cpu: Option<String>,
}

impl Target {
    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack+`.
    pub fn named(id: &str) -> Target {
        let id = id
            .trim_matches([' ', '\t', '"', '\''])
            .split(':')
            .next()
            .unwrap_or_default();
        match id.find("-gfx") {
            Some(end) => Target {
                triple: id[..end].to_owned(),
                cpu: Some(id[end + 1..].to_owned()),
            },
            None => Target {
                triple: id.to_owned(),
                cpu: None,
            },
        }
    }

    pub(super) fn processor(&self) -> Option<Processor> {
        self.cpu.as_ref()?.parse().ok()
    }

    /// Whether cycles can be estimated for it.
    pub fn has_timings(&self) -> bool {
        self.processor().is_some()
    }

    fn in_text(text: &str) -> Target {
        for key in [".amdgcn_target", "amdhsa.target:", ".amd_amdgpu_isa"] {
            if let Some(id) = lines_with(text, key).find_map(|(_, line)| line.strip_prefix(key)) {
                return Target::named(id);
            }
        }
        Target::default()
    }
}

pub struct Listing<'a> {
    text: &'a str,
    pub target: Target,
    /// What is stated of each kernel away from its code.
    pub kernels: FxHashMap<String, Resources>,
}

/// Why a function's code cannot be measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    CutOff,
    Undecoded,
}

impl<'a> Listing<'a> {
    pub fn of(text: &'a str) -> Listing<'a> {
        Listing {
            text,
            target: Target::in_text(text),
            kernels: resources::of_kernels(text),
        }
    }

    /// What a compiler writes for HSA ends with the metadata.
    pub fn lacks_its_end(&self) -> bool {
        let has = |directive| lines_with(self.text, directive).next().is_some();
        has(".amdhsa_code_object_version") && !has(".end_amdgpu_metadata")
    }

    pub fn is_amdgpu(&self) -> bool {
        let signs = ["s_endpgm", "s_setpc_b64", "elf64-amdgpu"];
        !self.target.triple.is_empty()
            || signs
                .iter()
                .any(|sign| lines_with(self.text, sign).next().is_some())
    }

    /// With the offset of its label.
    pub(super) fn function(&self, name: &'a str) -> Option<(Code<'a>, usize)> {
        if let Some(start) = read::start_of(self.text, name) {
            return Some((
                self.completed(read::function(&self.text[start..], name)),
                start,
            ));
        }
        let (start, _) = disassembly::symbols(self.text).find(|&(_, symbol)| symbol == name)?;
        let (code, _) = disassembly::function(&self.text[start..], name);
        Some((self.completed(code), start))
    }

    fn completed<'b>(&self, mut code: Code<'b>) -> Code<'b> {
        if let Some(&stated) = self.kernels.get(code.name) {
            code.resources = code.resources.or(stated);
        }
        code
    }

    /// Every function in order, and then each kernel that is only described. Each has the offset of its label.
    pub(super) fn for_each_function<'b>(&'b self, mut visit: impl FnMut(Code<'b>, usize)) {
        let mut seen = FxHashSet::default();
        let mut declarations = read::declarations(self.text).peekable();
        while let Some((declared, name)) = declarations.next() {
            let end = declarations.peek().map_or(self.text.len(), |next| next.0);
            if let Some(offset) = read::start_of(&self.text[declared..end], name) {
                let start = declared + offset;
                seen.insert(name);
                visit(
                    self.completed(read::function(&self.text[start..], name)),
                    start,
                );
            }
        }
        if seen.is_empty() {
            let mut taken = 0;
            for (start, name) in disassembly::symbols(self.text) {
                if start >= taken {
                    let (code, length) = disassembly::function(&self.text[start..], name);
                    taken = start + length;
                    if !code.lines.is_empty() {
                        seen.insert(name);
                        visit(self.completed(code), start);
                    }
                }
            }
        }
        let mut others = Vec::from_iter(self.kernels.keys().map(String::as_str));
        others.retain(|name| !seen.contains(name));
        others.sort_unstable();
        for name in others {
            let (code, start) = match read::start_of(self.text, name) {
                Some(start) => (read::function(&self.text[start..], name), start),
                None => (
                    Code {
                        name,
                        ..Code::default()
                    },
                    0,
                ),
            };
            visit(self.completed(code), start);
        }
    }

    /// A function with a flaw keeps only what is stated of it.
    pub fn figures(&self, dispatch: Dispatch) -> Vec<(Figures, Option<Flaw>)> {
        let mut all = Vec::new();
        self.for_each_function(|mut code, _| {
            let flaw = if code.is_cut_off {
                Some(Flaw::CutOff)
            } else if code.has_unknown_words {
                Some(Flaw::Undecoded)
            } else {
                None
            };
            if flaw.is_some() {
                code.lines.clear();
                code.jumps.clear();
            }
            all.push((Figures::of(&code, &self.target, dispatch).0, flaw));
        });
        all
    }
}
