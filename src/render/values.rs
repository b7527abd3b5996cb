//! Whether a compile computes what the IR means.

use crate::analysis::count;
use crate::analysis::values::listed;
use crate::exec::Space;
use crate::study::values::{
    Basis, Culprit, Difference, Extent, Obstacle, SetAside, Spot, Stage, Verdict,
};

impl Verdict {
    pub fn sentence(&self) -> String {
        match self {
            Verdict::Same(extent) => extent.agreement(),
            Verdict::Differs(difference) => format!(
                "Values differ between {} and the final code.",
                difference.basis.name()
            ),
            Verdict::NotCompared(obstacle) => obstacle.sentence(),
        }
    }
}

impl Basis {
    fn name(&self) -> &'static str {
        match self {
            Basis::Ir { .. } => "the IR",
            Basis::PassInput(_) => "the pass's input",
        }
    }

    fn remark(&self) -> String {
        match self {
            Basis::Ir {
                translator: Some(name),
            } => format!(" The IR was translated by {name}, since its own compiler cannot."),
            Basis::PassInput(obstacle) if !matches!(**obstacle, Obstacle::NoIr) => {
                format!(" Instruction selection was not checked: {obstacle}.")
            }
            _ => String::new(),
        }
    }
}

impl Obstacle {
    fn sentence(&self) -> String {
        let details = match self {
            Obstacle::NothingCompared(extent) => extent.gaps(),
            _ => String::new(),
        };
        format!("The final code's values were not compared: {self}.{details}")
    }
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Obstacle::NoIr => write!(out, "the input is not LLVM IR"),
            Obstacle::Untranslatable => write!(
                out,
                "no compiler here can translate the function to generic MIR"
            ),
            Obstacle::OtherConvention => write!(
                out,
                "LLVM's two selectors pass this function's 16-bit floats in different ways"
            ),
            Obstacle::Unrunnable(reason) => write!(out, "{reason}"),
            Obstacle::Failed(failure) => write!(out, "{failure}"),
            Obstacle::Unreadable(reason) => {
                write!(out, "the compiler's MIR cannot be read ({reason})")
            }
            Obstacle::NoFunction => write!(out, "the compiler's output lacks the function"),
            Obstacle::NothingCompared(_) => {
                write!(out, "no input gave a result that is known on both sides")
            }
        }
    }
}

impl Extent {
    fn agreement(&self) -> String {
        let mut text = format!(
            "No difference in values between {} and the final code on {}, which ran {} of its {}. {} compared",
            self.basis.name(),
            count(self.inputs, "input"),
            self.instructions_run(),
            count(self.instruction_count, "instruction"),
            count(self.equal_words + self.rounded_words, "word"),
        );
        if self.rounded_words > 0 {
            text += &format!(
                ", {} of them equal only within rounding",
                self.rounded_words
            );
        }
        if self.unknown_words > 0 {
            text += &format!("; {} more unknown", self.unknown_words);
        }
        if self.loops_not_run() > 0 {
            text += &format!(". {} never ran", count(self.loops_not_run(), "loop"));
        }
        text + "." + &self.gaps()
    }

    fn gaps(&self) -> String {
        let mut reasons: Vec<(&SetAside, usize)> = Vec::new();
        for reason in &self.set_aside {
            let is_alike = |(own, _): &&mut (&SetAside, usize)| {
                std::mem::discriminant(*own) == std::mem::discriminant(reason)
            };
            match reasons.iter_mut().find(is_alike) {
                Some((_, inputs)) => *inputs += 1,
                None => reasons.push((reason, 1)),
            }
        }
        let mut text = String::new();
        if !reasons.is_empty() {
            let phrase = |&(reason, inputs): &(&SetAside, usize)| {
                format!(
                    "{} {}",
                    count(inputs, "input"),
                    reason.phrase(&self.basis, inputs)
                )
            };
            text += &format!(
                " Set aside: {}.",
                reasons.iter().map(phrase).collect::<Vec<_>>().join("; ")
            );
        }
        if !self.opaque.is_empty() {
            text += &format!(" Run as opaque: {}.", listed(&self.opaque));
        }
        text + &self.basis.remark()
    }
}

impl SetAside {
    fn phrase(&self, basis: &Basis, inputs: usize) -> String {
        match self {
            SetAside::Race => "with a race".to_owned(),
            SetAside::Stopped { is_reference, halt } => {
                let side = if *is_reference {
                    basis.name()
                } else {
                    "the final code"
                };
                if inputs == 1 {
                    format!("on which {side} stopped {}", halt.words())
                } else {
                    format!("that stopped early, the first in {side}, {}", halt.words())
                }
            }
            SetAside::Opaque => {
                "with a branch or a store that depends on an opaque value".to_owned()
            }
            SetAside::AtomicOrder => "whose result depends on the order of atomics".to_owned(),
            SetAside::NothingKnown => "on which nothing known was stored or returned".to_owned(),
        }
    }
}

impl Difference {
    /// With no culprit, the bisection is said to have failed.
    pub fn message(&self, culprit: Option<&Culprit>) -> String {
        let mut text = self.sentence();
        text += " ";
        text += &culprit.map_or_else(
            || "The compiler could not be stopped after each pass, so which one did it is not known.".to_owned(),
            Culprit::sentence,
        );
        if self.may_be_harmless {
            text += " The function computes with addresses on the stack, which move, so this may be harmless.";
        }
        text
    }

    pub fn sentence(&self) -> String {
        let spot = match &self.spot {
            Spot::InArgument(argument, offset) => {
                format!("the word at byte {offset} of argument {argument}")
            }
            Spot::AtAddress(address) => format!("the word at address {address:#x}"),
            Spot::Returned(register) => format!("the returned {register}"),
        };
        if let Some(race) = &self.race {
            let [(first_wave, first), (second_wave, second)] = &race.sides;
            let space = if race.space == Space::Lds {
                "LDS"
            } else {
                "memory"
            };
            return format!(
                "In the final code, wave {first_wave}'s {first} and wave {second_wave}'s {second} reach one word of {space} \
                 with no barrier between them, and {spot} depends on it. There is no race in {}.",
                self.basis.name()
            );
        }
        let opening = match self.lane {
            Some(lane) if self.has_several_waves => {
                format!("In lane {lane} of wave {} of the final code", self.wave)
            }
            Some(lane) => format!("In lane {lane} of the final code"),
            None => "In the final code".to_owned(),
        };
        let source = match self.basis {
            Basis::Ir { .. } => "the IR gives",
            Basis::PassInput(_) => "before the pass it was",
        };
        format!(
            "{opening}, {spot} is {}, where {source} {}{}.",
            self.actual,
            self.expected,
            self.hidden_bit()
        )
    }

    /// A digit with any undefined bit is printed as `?`, which may hide the bit that differs.
    fn hidden_bit(&self) -> String {
        let (expected, actual) = (self.expected, self.actual);
        let undefined = expected.undefined | actual.undefined;
        let unknown = undefined | expected.opaque | actual.opaque;
        let bit = ((expected.bits ^ actual.bits) & !unknown).trailing_zeros();
        if bit == u32::BITS || undefined >> (bit / 4 * 4) & 0xf == 0 {
            return String::new();
        }
        format!(", in which bit {bit} is {}", expected.bits >> bit & 1)
    }
}

impl Culprit {
    pub fn sentence(&self) -> String {
        let pass = &self.pass;
        let place = match self.stage {
            Stage::IrPass => format!("the IR pass {pass}"),
            Stage::Selection => format!("instruction selection ({pass})"),
            Stage::ThePass | Stage::LaterPass => pass.clone(),
        };
        let mut text = match &self.last_right {
            _ if self.is_exact => format!("The values first differ after {place}."),
            Some(right) => format!(
                "The values are right after {right} and differ after {place}; the code between could not be run."
            ),
            None => {
                format!("The values differ after {place}; the code before that could not be run.")
            }
        };
        if let Some(change) = &self.change {
            text += &format!(
                " The first register that it changes is in `{}`, which gives {} where `{}` gave {}.",
                change.new.0, change.new.1, change.old.0, change.old.1
            );
        }
        text
    }
}
