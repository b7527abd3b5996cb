//! The verdict on one function.

use super::claim::{Basis, Claim};
use super::history::History;
use super::markdown::{code, first_sentence, prose};
use super::study::Study;
use super::verdict::{Verdict, Weight};
use crate::analysis::check::{Code, Finding, Severity};
use crate::analysis::{headline, span};
use crate::input::Stage;
use crate::mir::target::Arch;
use crate::open::guesses::is_cpu_guessed;
use crate::study::compare::compilers::{Alike, Fault};

impl Study<'_> {
    pub fn weight(&self) -> Weight {
        let late = self.compiled.late_finding.as_ref();
        let is_late_error = late.is_some_and(|finding| finding.severity == Severity::Error);
        if self.claims.iter().any(Claim::is_error)
            || self.compiled.fault().is_some()
            || is_late_error
        {
            Weight::Fault
        } else if self.suffers_regression() {
            Weight::Regression
        } else if self.suspect().is_some()
            || late.is_some()
            || self.error_in_other_version().is_some()
        {
            Weight::Suspicion
        } else if self.departs() {
            Weight::Departure
        } else if self.has_cost() {
            Weight::Cost
        } else if self.has_input
            && !self.function.gaps.lacks_lines
            && !self.function.gaps.has_unclear
        {
            Weight::Clean
        } else {
            Weight::Unknown
        }
    }

    pub fn diagnose(&self) -> Verdict {
        let weight = self.weight();
        let verdict = match weight {
            Weight::Fault => self
                .claims
                .iter()
                .find(|claim| claim.is_error())
                .map(|claim| self.of_claim(claim, weight))
                .or_else(|| self.of_failed_compile())
                .or_else(|| self.of_final_code(weight)),
            Weight::Regression => self.regression.as_ref().map(|found| found.verdict(self)),
            Weight::Suspicion => self
                .suspect()
                .map(|claim| self.of_claim(claim, weight))
                .or_else(|| self.of_final_code(weight))
                .or_else(|| self.of_other_version()),
            Weight::Departure => Some(self.of_departure()),
            Weight::Cost => self.of_cost(),
            Weight::Clean => Some(self.of_clean_run()),
            Weight::Unknown => None,
        };
        verdict.unwrap_or_else(|| self.of_too_little())
    }

    /// Where the final code is known, the regression counts only if it is what makes that costly.
    fn suffers_regression(&self) -> bool {
        let compiled = &self.compiled;
        let is_felt = match &compiled.blame {
            Some(_) if self.input.ir.is_some() => compiled.ends_of_regression().is_some(),
            _ => compiled.overhead() != Some(0),
        };
        self.regression.is_some() && is_felt
    }

    /// An uncertain error, or a warning that the code may be wrong.
    fn suspect(&self) -> Option<&Claim> {
        self.claims
            .iter()
            .find(|claim| !is_about_speed(claim.finding.code))
    }

    pub fn of_claim(&self, claim: &Claim, weight: Weight) -> Verdict {
        let finding = &claim.finding;
        let title = title(finding.code);
        let headline = match weight {
            Weight::Suspicion => format!("Uncertain: {title} in {}.", self.name()),
            _ => format!("{} in {}.", capitalised(title), self.name()),
        };
        let mut verdict = Verdict::new(weight, headline);
        let is_crash = matches!(finding.code, Code::LlcCrash | Code::LlcHang);
        let gist = match is_crash {
            true => &finding.message,
            false => first_sentence(&finding.message),
        };
        verdict.say(format!(
            "{} ({}).",
            prose(gist.trim_end_matches('.')),
            code(finding.code.name())
        ));
        verdict.say(
            claim
                .doubt
                .as_ref()
                .map(|doubt| format!("But {}.", prose(doubt))),
        );
        let is_proof = |other: &Claim| other.is_error() && other.finding.code == Code::WrongValue;
        if finding.code != Code::WrongValue && self.claims.iter().any(is_proof) {
            verdict.say("A run of the code gives a wrong value.".to_owned());
        }
        verdict.say(self.cause_of(claim));
        if claim.basis == Basis::Run && !finding.is_in_input() {
            verdict.say(self.versions_with(claim));
            verdict.say(self.remedy_for(claim));
        }
        verdict
    }

    pub fn cause_of(&self, claim: &Claim) -> String {
        let trace = self.trace();
        let pass = code(trace.pass.name);
        match (claim.basis, claim.finding.decision) {
            (Basis::Run, Some(id)) if trace.crash() == Some(id) => {
                format!("That is at {} of {pass}.", code(&trace.label(id)))
            }
            (Basis::Run, Some(id)) => format!(
                "The cause is the decision {} of {pass}: {}.",
                code(&trace.label(id)),
                code(
                    &headline(trace, id)
                        .split_whitespace()
                        .collect::<Vec<_>>()
                        .join(" ")
                )
            ),
            (Basis::Run, None) if !claim.finding.is_in_input() => {
                format!("It starts in {pass}, at no one decision.")
            }
            (Basis::Run | Basis::Given, _) if self.stage() == Some(Stage::Unstated) => format!(
                "It is in the MIR as shown, and the text does not say whether that is from before {pass}."
            ),
            (Basis::Run, None) if self.input.ir.is_some() => {
                format!("It is already in the input of {pass}, as the compiler selected it.")
            }
            (Basis::Run | Basis::Given, _) => format!("It is already in the input of {pass}."),
            (Basis::Output, _) if self.is_elsewhere() => {
                "This MIR is from another pass, so which pass did it cannot be told.".to_owned()
            }
            (Basis::Output, _) if self.has_input => format!(
                "It is in the reporter's output of {pass}, which no rule that mirstep has gives."
            ),
            (Basis::Output, _) if claim.finding.severity == Severity::Error => format!(
                "This MIR is printed once {pass} has run, so that pass made the fault or failed to mend it. The \
                 decision and the versions cannot be told without the MIR before it."
            ),
            (Basis::Output, _) => format!(
                "This MIR is from after {pass}. Whether that pass did it cannot be told without the MIR before it."
            ),
        }
    }

    /// For IR, what each installed compiler does comes first, since each selects its own instructions.
    fn versions_with(&self, claim: &Claim) -> Option<String> {
        let modelled = self.history_of(claim);
        if self.input.ir.is_none() {
            return modelled.sentence("Given this MIR, it happens");
        }
        let own = self.function.llvm().number();
        let is_error = claim.finding.severity == Severity::Error;
        let measured = self.compiled.history(Alike::is_broken).filter(|_| is_error);
        let measured = measured.filter(|history| history.with.contains(&own));
        let mut text = match &measured {
            Some(history) => history.sentence(COMPILED_HERE)?,
            None => format!("That is in LLVM {own}."),
        };
        if measured.as_ref().is_some_and(History::is_fixed) {
            return Some(text);
        }
        // An earlier version's own instruction selection may never give it this MIR, so only later ones count.
        let later =
            |numbers: &[u32]| Vec::from_iter(numbers.iter().copied().filter(|&it| it > own));
        if let Some(first) = later(&modelled.without).first() {
            text += &format!(" Given the same MIR, the pass of {first} no longer does it.");
        } else if !later(&modelled.with).is_empty() {
            let versions = span(&later(&modelled.with));
            text += &format!(
                " Given the same MIR it happens in {versions} too, but their instruction selection may differ."
            );
        }
        Some(text)
    }

    fn of_failed_compile(&self) -> Option<Verdict> {
        let fault = self.compiled.fault()?;
        let (what, message) = match fault {
            Fault::Verifier(complaint) => ("fails the machine verifier", complaint),
            Fault::Crash(reason) => ("fails", reason),
            Fault::Wrong(..) | Fault::NoAnswer(_) => return None,
        };
        let compiler = prose(&self.compiled.name);
        let headline = format!("The compile of {} with {compiler} {what}.", self.name());
        let mut verdict = Verdict::new(Weight::Fault, headline);
        verdict.say(format!("It says {}.", code(message)));
        verdict.say(format!(
            "mirstep finds no error in what {} does to it, and cannot name the pass at fault.",
            code(self.trace().pass.name)
        ));
        let history = self.compiled.history(Alike::is_broken);
        verdict.say(history.and_then(|history| history.sentence(COMPILED_HERE)));
        Some(verdict)
    }

    fn of_final_code(&self, weight: Weight) -> Option<Verdict> {
        let Finding {
            message, witness, ..
        } = self.compiled.late_finding.as_ref()?;
        let headline = match weight {
            Weight::Fault => format!("A miscompile of {}, in its final code.", self.name()),
            _ => format!(
                "Uncertain: a miscompile of {}, in its final code.",
                self.name()
            ),
        };
        let mut verdict = Verdict::new(weight, headline);
        verdict.say(prose(first_sentence(message)));
        if let Some(pass) = witness.as_ref().and_then(|witness| witness.pass.as_ref()) {
            verdict.say(format!("The values first differ after {}.", code(pass)));
        }
        let compiler = prose(&self.compiled.name);
        verdict.say(format!(
            "That is with {compiler}; no other version's code was run."
        ));
        Some(verdict)
    }

    fn of_other_version(&self) -> Option<Verdict> {
        let (finding, history) = self.error_in_other_version()?;
        let headline = format!(
            "Uncertain: {} in {}, if their LLVM is {}.",
            title(finding.code),
            self.name(),
            span(&history.with)
        );
        let mut verdict = Verdict::new(Weight::Suspicion, headline);
        verdict.say(format!(
            "After {}: {}",
            code(self.trace().pass.name),
            prose(first_sentence(&finding.message))
        ));
        verdict.say(history.sentence("Given this MIR, an error shows"));
        Some(verdict)
    }

    fn of_departure(&self) -> Verdict {
        let pass = code(self.trace().pass.name);
        let headline = format!(
            "The output for {} is not what mirstep's {pass} gives.",
            self.name()
        );
        let mut verdict = Verdict::new(Weight::Departure, headline);
        verdict.sentences.extend(self.departure());
        verdict.say(
            "Their compiler may be a snapshot or patched, or have another CPU than is assumed here.".to_owned(),
        );
        verdict
    }

    fn of_clean_run(&self) -> Verdict {
        let pass = code(self.trace().pass.name);
        let name = self.name();
        let headline = format!("No fault found in what {pass} does to {name}.");
        let mut verdict = Verdict::new(Weight::Clean, headline);
        if self.function.subtarget.arch == Arch::Amdgpu && self.function.has_property("selected") {
            verdict.say("GlobalISel selected it, and the pass skips such a function.".to_owned());
        }
        let witnesses = self.witnesses();
        let sound = witnesses.iter().filter(|(_, group)| !group.is_broken());
        let mut clean: Vec<_> = sound.map(|&(number, _)| number).collect();
        if clean.is_empty() || self.input.ir.is_some() {
            clean = vec![self.function.llvm().number()];
        }
        let subtarget = &self.function.subtarget;
        let target = match subtarget.cpu.map(|cpu| cpu.name()) {
            _ if subtarget.arch != Arch::Amdgpu => String::new(),
            Some(cpu) if !is_cpu_guessed(subtarget) => format!(", on {cpu}"),
            Some(cpu) => format!(", on {cpu}, which may not be their CPU"),
            None => ", with no CPU named".to_owned(),
        };
        verdict.say(format!("That holds for LLVM {}{target}.", span(&clean)));
        verdict.say(match self.compiled.assembly() {
            Some(assembly) => format!("Its final code has {}.", assembly.summary()),
            None => "Other passes were not checked.".to_owned(),
        });
        let history = self.compiled.history(Alike::is_broken);
        verdict.say(history.and_then(|history| history.sentence(COMPILED_HERE)));
        verdict
    }

    fn of_too_little(&self) -> Verdict {
        let pass = code(self.trace().pass.name);
        let name = self.name();
        if self.is_elsewhere() {
            let other = self.piece().and_then(|piece| piece.other_pass.as_deref());
            let other = other.map_or("a later pass".to_owned(), code);
            let headline = format!("This MIR is from {other}, so it tells nothing about {pass}.");
            let mut verdict = Verdict::new(Weight::Unknown, headline);
            verdict
                .say("mirstep has no model of that pass, and does not judge its work.".to_owned());
            return verdict;
        }
        let mut verdict = Verdict::new(Weight::Unknown, format!("Cannot tell from {name}."));
        let lack = if !self.has_input {
            format!("it is from after {pass}, and most checks need the MIR before that too")
        } else if self.function.gaps.lacks_lines {
            "the rest of the function may have one".to_owned()
        } else {
            format!(
                "it has opcodes or classes that LLVM {} lacks",
                self.function.llvm()
            )
        };
        verdict.say(format!("No fault shows in these lines, but {lack}."));
        verdict
    }
}

const COMPILED_HERE: &str = "Of the versions tried, the compile is broken";

pub fn is_about_speed(code: Code) -> bool {
    matches!(
        code,
        Code::BankCopyInLoop | Code::Waterfall | Code::UniformWorkOnValu | Code::VgprFormMfma
    )
}

fn title(code: Code) -> &'static str {
    match code {
        Code::LlcCrash => "a crash of the pass",
        Code::LlcHang => "a hang of the pass",
        Code::WrongValue
        | Code::ReadfirstlaneOfDivergent
        | Code::TemporalDivergence
        | Code::LostSubregister
        | Code::LostWrite
        | Code::TruncatedConstant => "a miscompile",
        Code::IllegalCopy => "an illegal VGPR-to-SGPR copy",
        Code::InvalidOperand => "an invalid operand",
        Code::BankCopyInLoop => "a loop with bank moves",
        Code::Waterfall => "a waterfall loop",
        Code::UniformWorkOnValu => "uniform work on the VALU",
        Code::VgprFormMfma => "MFMAs in their VGPR form",
    }
}

fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(1);
    first.to_uppercase() + rest
}
