//! What the IR promises a compiler, where translation to generic MIR drops it. Each is taken to hold
//! of the whole module if it holds anywhere, which may leave a value unjudged but never misjudged.

use super::super::alu::Type;
use crate::mir::Function;
use crate::mir::target::Generation;

pub struct Promises {
    pub fuses: bool,
    /// `llvm.fmuladd` becomes a plain `G_FMA`, or a plain product and sum.
    pub has_fmuladd: bool,
    pub has_unsafe_math: bool,
    pub has_no_nans: bool,
    pub has_no_infinities: bool,
    pub ignores_sign_of_zero: bool,
    /// Some `llvm.abs` is poison for the least integer.
    pub has_poisonous_abs: bool,
    /// Before gfx8, halves are computed as floats.
    pub widens_halves: bool,
    /// An untyped 16-bit float may be a `bfloat`.
    pub may_hide_bfloat: bool,
    flushes_single: bool,
    flushes_half_and_double: bool,
}

impl Promises {
    pub fn of(function: &Function, ir: &str, flags: &[String]) -> Promises {
        let is_on = |name: &str| {
            let option = format!("-enable-{name}");
            function.attribute(name) == Some("true")
                || flags.iter().any(|flag| flag.starts_with(&option))
        };
        let has_fmuladd = ir.contains("@llvm.fmuladd.");
        let is_poisonous_abs = |line: &str| line.contains("@llvm.abs.") && line.contains("i1 true");
        let flushes = |width: &str| {
            let is_off =
                |side| function.property(&format!("{width}-{side}-denormals")) == Some("false");
            is_off("input")
                || is_off("output")
                || flags
                    .iter()
                    .any(|flag| flag.starts_with("-denormal-fp-math"))
        };
        Promises {
            fuses: has_fmuladd || flags.iter().any(|flag| flag == "-fp-contract=fast"),
            has_fmuladd,
            has_unsafe_math: is_on("unsafe-fp-math"),
            has_no_nans: is_on("no-nans-fp-math"),
            has_no_infinities: is_on("no-infs-fp-math"),
            ignores_sign_of_zero: is_on("no-signed-zeros-fp-math"),
            has_poisonous_abs: ir.contains("@llvm.abs.") && ir.lines().any(is_poisonous_abs),
            widens_halves: function.subtarget.generation < Generation::Gfx8,
            may_hide_bfloat: function.llvm().number() < 22 && ir.contains("bfloat"),
            flushes_single: flushes("fp32"),
            flushes_half_and_double: flushes("fp64-fp16"),
        }
    }

    pub fn may_flush(&self, format: Type) -> bool {
        match format {
            Type::Float(32) | Type::BFloat => self.flushes_single,
            _ => self.flushes_half_and_double,
        }
    }
}

/// Translation drops `llvm.assume`, and the test that leads a switch to `unreachable`. It keeps
/// `llvm.amdgcn.kill`, which ends a run if its condition is false, so that stands in for both. `None`
/// if the IR has neither.
pub fn with_visible_assumptions(ir: &str) -> Option<String> {
    const ASSUME: &str = "@llvm.assume(";
    const KILL: &str = "@llvm.amdgcn.kill(";
    let has_switch = ir.contains("switch i");
    if !has_switch && !ir.contains(ASSUME) {
        return None;
    }
    let mut text = String::new();
    for line in ir.split_inclusive('\n') {
        let first_word = line.trim_start().split([' ', ',', '\r', '\n']).next();
        if has_switch && first_word == Some("unreachable") {
            text += &format!("  call void {KILL}i1 false)\n");
        }
        // An assumption with an operand bundle has no condition.
        if first_word == Some("declare") || line.contains(") [") {
            text += line;
        } else {
            text += &line.replace(ASSUME, KILL);
        }
    }
    Some(text)
}
