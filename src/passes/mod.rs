//! The passes, and the recording that every one of them runs under. No I/O, and no sentences.

pub mod aarch64;
pub mod fix_sgpr_copies;
mod min_cut;
mod record;

pub use record::{
    Anchor, Crash, DecisionId, DecisionKey, Edit, Facts, Kind, Replay, Role, Settings, Trace, Value,
};

use crate::mir::Function;
use crate::mir::target::{Arch, Llvm};
use record::{Editor, Step};

pub struct Pass {
    /// As llc's `-run-pass` spells it.
    pub name: &'static str,
    pub arch: Arch,
    pub phases: &'static [&'static str],
    /// The one that the explorer sets beside LLVM's own comes last.
    pub rules: &'static [Rule],
    /// The name of the rule that a version of LLVM follows.
    rule_of: fn(Llvm) -> &'static str,
}

/// One way to make the choice that a pass's developers have argued over.
pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// False if it is known to miscompile some input.
    pub is_sound: bool,
    run: fn(&mut Editor) -> Step,
}

pub static PASSES: [&Pass; 3] = [
    &fix_sgpr_copies::PASS,
    &aarch64::REGBANKSELECT,
    &aarch64::POST_SELECT,
];

impl Pass {
    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.into_iter().find(|pass| pass.name == name)
    }

    /// The pass that LLVM IR for this target is compiled up to: the first that it reaches.
    pub fn for_ir(arch: Arch) -> Option<&'static Pass> {
        PASSES.into_iter().find(|pass| pass.arch == arch)
    }

    /// The pass that comes next for this function.
    pub fn for_function(function: &Function) -> Option<&'static Pass> {
        match function.subtarget.arch {
            Arch::AArch64 if aarch64::is_selected(function) => Some(&aarch64::POST_SELECT),
            arch => Pass::for_ir(arch),
        }
    }

    pub fn rule(&self, name: &str) -> Option<&'static Rule> {
        self.rules.iter().find(|rule| rule.name == name)
    }

    pub fn llvm_rule(&self, llvm: Llvm) -> &'static Rule {
        self.rule((self.rule_of)(llvm)).unwrap_or(&self.rules[0])
    }

    /// That version's own rule, and then the others.
    pub fn rules_in(&self, llvm: Llvm) -> impl Iterator<Item = &'static Rule> {
        let own = self.llvm_rule(llvm);
        let others = self.rules.iter().filter(move |rule| rule.name != own.name);
        std::iter::once(own).chain(others)
    }

    pub fn rival_rule(&self) -> &'static Rule {
        &self.rules[self.rules.len() - 1]
    }

    pub fn run(
        &'static self,
        rule: &'static Rule,
        function: Function,
        settings: &Settings,
    ) -> Trace {
        let mut editor = Editor::new(self, rule, function, settings);
        let outcome = (rule.run)(&mut editor);
        editor.finish(outcome)
    }
}
