//! The verdict on one function.

use super::markdown::{code, first_sentence, names, prose};
use super::{Verdict, compilers, name_of, no_fault, output, slow, symptoms};
use crate::analysis::check::{Code, Finding, Severity};
use crate::analysis::{headline, span};
use crate::input::Stage;
use crate::mir::target::Llvm;
use crate::study::compare::compilers::Attempt;
use crate::study::history::History;
use crate::study::triage::{Basis, Case, Claim, Diagnosis, Doubt, Remedy, Subject};

pub fn verdict(case: &Case, subject: &Subject) -> Verdict {
    let diagnosis = subject.diagnosis();
    let tells_of_versions = matches!(diagnosis, Diagnosis::Broken(..) | Diagnosis::Fault(_));
    let mut verdict = match diagnosis {
        Diagnosis::Fault(claim) | Diagnosis::Suspect(claim) | Diagnosis::SlowPass(claim) => {
            of_claim(case, subject, claim)
        }
        Diagnosis::Broken(all, attempt) => compilers::of_broken(case, all, attempt),
        Diagnosis::LateFinding(finding) => of_late_finding(subject, finding),
        Diagnosis::Regression(regression) => slow::of_regression(subject, regression),
        Diagnosis::OtherModel(finding, history) => of_other_model(subject, &finding, &history),
        Diagnosis::Departure => of_departure(subject),
        Diagnosis::SlowLoops(assembly) => slow::of_slow_loops(subject, assembly),
        Diagnosis::Loss(all, loss) => compilers::of_loss(all, loss),
        Diagnosis::Nothing(gaps) => no_fault::of_nothing(case, subject, &gaps),
        Diagnosis::TooLittle => no_fault::of_too_little(subject),
    };
    if let (false, Some((all, other))) = (tells_of_versions, subject.broken_elsewhere()) {
        let aside = compilers::of_broken(case, all, other);
        verdict.say(format!("Besides: {}", aside.headline));
        verdict.say_any(compilers::history(all, other));
    }
    verdict
}

pub fn pass_of(subject: &Subject) -> String {
    code(subject.trace().pass.name)
}

fn of_claim(case: &Case, subject: &Subject, claim: &Claim) -> Verdict {
    let finding = &claim.finding;
    let title = title(finding.code);
    let mut verdict = Verdict::new(if claim.is_error() || claim.is_about_speed() {
        let (first, rest) = title.split_at(1);
        format!("{}{rest} in {}.", first.to_uppercase(), name_of(subject))
    } else {
        format!("Uncertain: {title} in {}.", name_of(subject))
    });
    let gist = match finding.code {
        Code::LlcCrash | Code::LlcHang => &finding.message,
        _ => first_sentence(&finding.message),
    };
    verdict.say(format!(
        "{} ({}).",
        prose(gist.trim_end_matches('.')),
        code(finding.code.name())
    ));
    verdict.say_any(claim.doubt.as_ref().map(doubt));
    let is_proof = |other: &Claim| other.is_error() && other.finding.code == Code::WrongValue;
    if finding.code != Code::WrongValue && subject.claims.iter().any(is_proof) {
        verdict.say("A run of the code gives a wrong value.");
    }
    verdict.say(cause_of(case, subject, claim));
    if claim.basis == Basis::Run {
        verdict.say_any(versions_with(subject, claim));
        verdict.say_any(subject.remedy.as_ref().map(remedy));
    }
    verdict
}

pub fn doubt(doubt: &Doubt) -> String {
    match doubt {
        Doubt::Given(reason) => format!("But {}.", prose(reason)),
        Doubt::CutLines => "But the lines that are not shown could change it.".to_owned(),
        Doubt::Version(without) => {
            format!(
                "But the text names no one version, and it does not hold in LLVM {}.",
                span(without)
            )
        }
    }
}

pub fn cause_of(case: &Case, subject: &Subject, claim: &Claim) -> String {
    let trace = subject.trace();
    let pass = pass_of(subject);
    match (claim.basis, claim.finding.decision) {
        (Basis::Run, Some(id)) if trace.crash() == Some(id) => {
            format!("That is at {} of {pass}.", code(&trace.label(id)))
        }
        (Basis::Run, Some(id)) => {
            let told = headline(trace, id)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            format!(
                "The cause is the decision {} of {pass}: {}.",
                code(&trace.label(id)),
                code(&told)
            )
        }
        (Basis::Run, None) if !claim.finding.is_in_input() => {
            format!("It starts in {pass}, at no one decision.")
        }
        (Basis::Run | Basis::Given, _) if subject.stage() == Some(Stage::Unstated) => {
            format!(
                "It is in the MIR as shown, and the text does not say whether that is from before {pass}."
            )
        }
        (Basis::Run, None) if subject.input.is_from_global_isel(subject.function) => {
            format!("It is in the final code from GlobalISel, which does not run {pass}.")
        }
        (Basis::Run, None) if subject.input.ir.is_some() => {
            format!("It is already in the input of {pass}, as the compiler selected it.")
        }
        (Basis::Run | Basis::Given, _) => format!("It is already in the input of {pass}."),
        (Basis::Output, _) if subject.is_elsewhere() => {
            match case.input.contents.complaints.first() {
                Some(complaint) if claim.is_confirmed => symptoms::whereabouts(case, complaint),
                _ => {
                    "This MIR is from another pass, so which pass did it cannot be told.".to_owned()
                }
            }
        }
        (Basis::Output, _) if subject.has_input => {
            format!(
                "It is in the reporter's output of {pass}, which no rule that mirstep has gives."
            )
        }
        (Basis::Output, _) if claim.finding.severity == Severity::Error => format!(
            "This MIR is printed once {pass} has run, so that pass made the fault or failed to mend it. The \
             decision and the versions cannot be told without the MIR before it."
        ),
        (Basis::Output, _) => {
            format!(
                "This MIR is from after {pass}. Whether that pass did it cannot be told without the MIR before it."
            )
        }
    }
}

/// For IR, what each installed compiler does comes first, since each selects its own instructions.
fn versions_with(subject: &Subject, claim: &Claim) -> Vec<String> {
    let modelled = subject.history_of(claim);
    let is_own_doing = !claim.finding.is_in_input();
    if subject.input.ir.is_none() {
        return if is_own_doing {
            Vec::from_iter(modelled.sentence("Given this MIR, it happens"))
        } else {
            Vec::new()
        };
    }
    let own = subject.function.llvm().number();
    let broken = subject
        .own_attempt()
        .filter(|attempt| claim.is_error() && attempt.fault().is_some());
    let measured = subject.compiles.compilers.as_ref().zip(broken);
    let mut sentences = vec![format!("That is in LLVM {own}.")];
    let mut later = Vec::from_iter(own + 1..=Llvm::NEWEST.number());
    if let Some((all, broken)) = measured.filter(|(all, _)| all.answered().count() > 1) {
        sentences = compilers::history(all, broken);
        later.retain(|&major| !all.under(major).is_some_and(Attempt::has_answer));
    }
    // An earlier version's own instruction selection may never give it this MIR, so only later ones count.
    let among = |majors: &[u32]| {
        Vec::from_iter(
            majors
                .iter()
                .copied()
                .filter(|major| is_own_doing && later.contains(major)),
        )
    };
    if let Some(first) = among(&modelled.without).first() {
        sentences.push(format!(
            "Given the same MIR, the pass of {first} no longer does it."
        ));
    } else if !among(&modelled.with).is_empty() {
        sentences.push(format!(
            "Given the same MIR it happens in {} too, but their instruction selection may differ.",
            span(&among(&modelled.with))
        ));
    }
    sentences
}

fn remedy(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Rules(rules) if rules.len() == 1 => {
            format!("The PHI rule {} avoids it.", code(rules[0]))
        }
        Remedy::Rules(rules) => format!("The PHI rules {} avoid it.", names(rules, rules.len())),
        Remedy::Flip(label) => format!("The other choice at {} avoids it.", code(label)),
        Remedy::Nothing => "No other rule or choice that mirstep tried avoids it.".to_owned(),
    }
}

fn of_late_finding(subject: &Subject, finding: &Finding) -> Verdict {
    let opening = if finding.severity == Severity::Error {
        "A"
    } else {
        "Uncertain: a"
    };
    let mut verdict = Verdict::new(format!(
        "{opening} miscompile of {}, in its final code.",
        name_of(subject)
    ));
    verdict.say(compilers::gist(finding));
    verdict.say(format!("That is in LLVM {}.", subject.input.major()));
    verdict
}

fn of_other_model(subject: &Subject, finding: &Finding, history: &History) -> Verdict {
    let mut verdict = Verdict::new(format!(
        "Uncertain: {} in {}, if their LLVM is {}.",
        title(finding.code),
        name_of(subject),
        span(&history.with)
    ));
    verdict.say(format!(
        "After {}: {}",
        pass_of(subject),
        prose(first_sentence(&finding.message))
    ));
    verdict.say_any(history.sentence("Given this MIR, an error shows"));
    verdict
}

fn of_departure(subject: &Subject) -> Verdict {
    let headline = format!(
        "The output for {} is not what mirstep's {} gives.",
        name_of(subject),
        pass_of(subject)
    );
    let mut verdict = Verdict::new(headline);
    verdict.say_any(output::departure(subject));
    verdict.say(
        "Their compiler may be a snapshot or patched, or have another CPU than is assumed here.",
    );
    verdict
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
