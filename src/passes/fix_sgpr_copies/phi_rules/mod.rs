//! The rival rules for vector PHIs. They share the whole pass, and differ only at the hooks of `PhiRule`.

mod llvm22;
mod preserve_agpr;
mod result_class;
mod skip_av;

use crate::mir::target::{Class, Llvm};
use crate::mir::{InstId, VReg};
use crate::passes::Rule;
use crate::passes::record::{Editor, Step};

pub const RULES: [Rule; 4] = [
    llvm22::RULE,
    skip_av::RULE,
    result_class::RULE,
    preserve_agpr::RULE,
];

/// The rule that a version of LLVM follows.
pub fn name_in(llvm: Llvm) -> &'static str {
    match llvm {
        Llvm::V19 | Llvm::V20 | Llvm::V21 => skip_av::RULE.name,
        Llvm::V22 => llvm22::RULE.name,
        Llvm::V23 | Llvm::V24 => result_class::RULE.name,
    }
}

/// What the inputs of a PHI are copied to.
#[derive(Clone, Copy)]
pub enum InputClass {
    /// Most versions copy an input's whole register, even where the PHI reads only a part of it.
    OfWholeRegister(Class),
    OfBitsRead(Class),
}

pub trait PhiRule {
    /// Looks at the whole function just before its PHIs are settled.
    fn plan(&self, _editor: &Editor) -> Box<dyn Plan> {
        Box::new(NoPlan)
    }

    /// Whether a vector PHI of this class has its inputs copied at all.
    fn legalizes(&self, _class: Class) -> bool {
        true
    }

    /// The move to the VALU asks this too.
    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass>;
}

/// Classes that a rule has chosen ahead of time. They take the place of LLVM's test for AGPR uses.
pub trait Plan {
    fn covers(&self, _result: VReg) -> bool {
        false
    }

    /// Whether the rule looked at the whole function, and found nothing that needs AGPRs.
    fn needs_no_agprs(&self) -> bool {
        false
    }

    /// Another rule to follow for the inputs of this PHI.
    fn rule_for(&self, _result: VReg) -> Option<&'static dyn PhiRule> {
        None
    }

    /// Called under the decision of each PHI that the plan covers.
    fn carry_out_for(&mut self, _editor: &mut Editor, _result: VReg) -> Step {
        Ok(())
    }

    /// Called after the last PHI.
    fn carry_out_rest(&mut self, _editor: &mut Editor) -> Step {
        Ok(())
    }
}

struct NoPlan;

impl Plan for NoPlan {}
