//! What each version does, or lets a user set, outside the pass. Each is a named fact, so that no one else asks for a number.

use super::Llvm;

/// Where an MFMA's accumulator is, on a CPU that has both forms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MfmaForm {
    Agpr,
    Vgpr,
}

impl MfmaForm {
    pub const FLAG: &str = "-amdgpu-mfma-vgpr-form";

    pub fn other(self) -> MfmaForm {
        match self {
            MfmaForm::Agpr => MfmaForm::Vgpr,
            MfmaForm::Vgpr => MfmaForm::Agpr,
        }
    }

    /// The flag that asks for it.
    pub fn flag(self) -> String {
        format!("{}={}", MfmaForm::FLAG, u8::from(self == MfmaForm::Vgpr))
    }
}

impl Llvm {
    /// The form that selection gives where the function may use AGPRs, and no flag asks for one.
    pub fn default_mfma_form(self) -> MfmaForm {
        if self >= Llvm::V23 {
            MfmaForm::Vgpr
        } else {
            MfmaForm::Agpr
        }
    }

    pub fn has_mfma_form_flag(self) -> bool {
        self >= Llvm::V22
    }

    /// Whether a pass after register allocation turns MFMAs back into the AGPR form.
    pub fn rewrites_mfmas_late(self) -> bool {
        self >= Llvm::V22
    }

    /// The attribute `amdgpu-agpr-alloc`.
    pub fn has_agpr_alloc(self) -> bool {
        self >= Llvm::V21
    }

    /// The flag and the attribute `amdgpu-sched-strategy`, and the flag `-amdgpu-use-amdgpu-trackers`.
    pub fn has_scheduling_strategies(self) -> bool {
        self >= Llvm::V20
    }

    /// Whether selection gives a PHI a class that allows either vector bank.
    pub fn selects_av_phis(self) -> bool {
        self >= Llvm::V22
    }
}
