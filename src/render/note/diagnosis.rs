//! The verdict on one function.

use super::markdown::{code, first_sentence, names, pass_name, prose};
use super::{Verdict, compilers, name_of, output, symptoms};
use crate::analysis::check::{Code, Finding, Severity};
use crate::analysis::{count, headline, span};
use crate::input::Stage;
use crate::mir::target::{Arch, Llvm, Provenance};
use crate::pipeline::assembly::{Assembly, Cost};
use crate::study::blame::Blame;
use crate::study::compare::compilers::{Attempt, Loss};
use crate::study::history::History;
use crate::study::triage::{
    Basis, Case, Claim, Diagnosis, Doubt, Gap, MENDED_RULE, REGRESSED_RULE, Regression, Remedy,
    Subject,
};

pub fn verdict(case: &Case, subject: &Subject) -> Verdict {
    let diagnosis = subject.diagnosis();
    let tells_of_versions = matches!(diagnosis, Diagnosis::Broken(..) | Diagnosis::Fault(_));
    let mut verdict = match diagnosis {
        Diagnosis::Fault(claim) | Diagnosis::Suspect(claim) | Diagnosis::SlowPass(claim) => {
            of_claim(case, subject, claim)
        }
        Diagnosis::Broken(all, attempt) => compilers::of_broken(case, all, attempt),
        Diagnosis::LateFinding(finding) => of_late_finding(subject, finding),
        Diagnosis::Regression(regression) => of_regression(subject, regression),
        Diagnosis::OtherModel(finding, history) => of_other_model(subject, &finding, &history),
        Diagnosis::Departure => of_departure(subject),
        Diagnosis::SlowLoops(assembly) => of_slow_loops(subject, assembly),
        Diagnosis::Loss(all, loss) => compilers::of_loss(all, loss),
        Diagnosis::Nothing(gaps) => of_nothing(case, subject, &gaps),
        Diagnosis::TooLittle => of_too_little(subject),
    };
    if let (false, Some((all, other))) = (tells_of_versions, subject.broken_elsewhere()) {
        let aside = compilers::of_broken(case, all, other);
        verdict.say(format!("Besides: {}", aside.headline));
        verdict.say_any(compilers::history(all, other));
    }
    verdict
}

fn pass_of(subject: &Subject) -> String {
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

fn of_regression(subject: &Subject, regression: &Regression) -> Verdict {
    let llvm = subject.function.llvm();
    let all = subject.compiles.compilers.as_ref();
    let mut later = all
        .iter()
        .flat_map(|all| &all.attempts)
        .filter(|own| own.major > Llvm::V22.number());
    let remains = later.any(|own| Loss::Loops.figure(own).is_some_and(|cost| cost > 0));
    let mut verdict = Verdict::new(match (subject.after, remains) {
        (Some(_), _) => {
            "This is LLVM 22's accumulator regression (LLVM issue 169552), fixed in 23."
        }
        (None, false) => {
            "Under LLVM 22 this meets the accumulator regression (LLVM issue 169552), fixed in 23."
        }
        (None, true) => {
            "Under LLVM 22 this meets the accumulator regression (LLVM issue 169552), and later versions still leave a cost."
        }
    });
    verdict.say(format!(
        "In {}, {} copies the inputs of the `av_*` {} {} to VGPRs, so a value in AGPRs leaves them and comes back.",
        name_of(subject),
        pass_of(subject),
        if regression.phis.len() == 1 { "PHI" } else { "PHIs" },
        names(&regression.phis, 3)
    ));
    if llvm != Llvm::V22 && !subject.function.subtarget.version_source.is_guess() {
        verdict.say(format!(
            "The report points to LLVM {llvm}, so theirs is a snapshot or a fork with 22's rule."
        ));
    }
    let by_compiler = all.map(compilers::costs_by_version).unwrap_or_default();
    if by_compiler.is_empty() {
        verdict.say("LLVM 21 and earlier select no such PHI.");
        verdict.say_any(under_each_rule(subject));
    }
    verdict.say_any(by_compiler);
    if remains {
        verdict.say("23 no longer makes those copies, so what it leaves has another cause.");
    }
    verdict.say_any(advice(subject));
    verdict
}

fn under_each_rule(subject: &Subject) -> Option<String> {
    let [regressed, mended] = [REGRESSED_RULE, MENDED_RULE].map(code);
    if let Some([before, after]) = &subject.compiles.regression_ends {
        return Some(format!(
            "The final loops have {} under 22's rule {regressed}, and {} with 23's {mended} inside the same compiler.",
            before.costs()?,
            after.costs().unwrap_or_else(|| "none".to_owned())
        ));
    }
    let own = subject.run_of(REGRESSED_RULE)?;
    let rival = subject.run_of(subject.trace().pass.rival_rule().name)?;
    let unsound = subject.runs.iter().find(|run| !run.trace.rule.is_sound)?;
    let [rival_name, unsound_name] = [rival, unsound].map(|run| code(run.trace.rule.name));
    if own.moves == 0 {
        return Some(format!(
            "23's rule {mended} would copy them to the PHI's own class, and mirstep's {rival_name} would choose one \
             bank for the accumulator. {unsound_name} would make no copies, but can miscompile."
        ));
    }
    let extent = if subject.function.gaps.lacks_lines {
        "On the lines shown"
    } else {
        "After the pass"
    };
    Some(format!(
        "{extent}, 22's rule {regressed} leaves {} in loops, 23's {mended} leaves {}, and mirstep's {rival_name} {}. \
         {unsound_name} leaves {}, but can miscompile.",
        count(own.moves, "bank move"),
        subject.run_of(MENDED_RULE)?.moves,
        rival.moves,
        unsound.moves
    ))
}

fn advice(subject: &Subject) -> Option<String> {
    let advice = subject.compiles.advice.as_ref()?;
    let Some(best) = subject.advised().next() else {
        let wrong = advice.wrong.iter().find_map(|fix| fix.error.as_ref());
        return Some(match wrong {
            Some(_) => "Keeping the value scalar would give wrong results, and no setting that was tried helps.".to_owned(),
            None => "No setting that was tried helps.".to_owned(),
        });
    };
    let caveat = match best.condition() {
        _ if !best.how(subject.input).can_be_set => " No option of their compiler gives that.",
        Some(_) => " That is right only if the value is uniform.",
        None => "",
    };
    let mut text = String::new();
    if let Some((flag, trial)) = advice.flag_at_fault() {
        text += &format!(
            "The cost comes with their own flag {}. Without it: {}. ",
            code(flag),
            trial.gain()?
        );
    }
    Some(format!(
        "{text}What helps: {} ({}).{caveat}",
        code(&best.title()),
        best.gain()?
    ))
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

fn of_slow_loops(subject: &Subject, assembly: &Assembly) -> Verdict {
    let costs = assembly.costs().unwrap_or_default();
    let mut verdict = Verdict::new(format!(
        "The final loops of {} have {costs}.",
        name_of(subject)
    ));
    match &subject.compiles.blame {
        Some(blame) if blame.has_builds_loops() => {
            let groups = blame.groups(subject.trace());
            // A waterfall loop accounts for its readfirstlanes, and outweighs its one branch.
            let main = groups
                .iter()
                .max_by_key(|group| (group.cost == Cost::Waterfall, group.members.len()));
            verdict.say_any(main.map(|group| {
                format!("The main cost is {}.", prose(&group.title(subject.trace())))
            }));
            let waterfall = subject
                .claims
                .iter()
                .find(|claim| claim.finding.code == Code::Waterfall);
            verdict.say_any(waterfall.map(|claim| prose(first_sentence(&claim.finding.message))));
            verdict.say(share_of_pass(subject, blame));
        }
        Some(_) => verdict.say(
            "Which pass inserted them is unknown, since no compiler here reproduces the build.",
        ),
        None => verdict.say("Which pass inserted them is unknown."),
    }
    verdict.say_any(
        subject
            .compiles
            .compilers
            .iter()
            .flat_map(compilers::costs_by_version)
            .take(1),
    );
    verdict.say_any(advice(subject));
    verdict
}

fn share_of_pass(subject: &Subject, blame: &Blame) -> String {
    let trace = subject.trace();
    let pass = pass_of(subject);
    let raiser = blame
        .relevant_allocation()
        .and_then(|own| own.raisers.first());
    match (blame.cause_sentence(trace), raiser) {
        (Some(cause), _) => prose(&cause),
        (None, Some(&id)) => format!(
            "{pass} raised the pressure on the allocator, at {}.",
            code(&trace.label(id))
        ),
        (None, None) if blame.compiler.is_none() => {
            format!("A log cannot show whether another rule of {pass} would remove them.")
        }
        (None, None) => {
            format!("No sound rule or choice of {pass} was found that avoids the cost.")
        }
    }
}

fn of_nothing(case: &Case, subject: &Subject, gaps: &[Gap]) -> Verdict {
    let name = name_of(subject);
    let pass = pass_of(subject);
    let subtarget = &subject.function.subtarget;
    let cpu = match subtarget.cpu {
        Some(_) if subtarget.provenance == Provenance::Nowhere => " with no CPU named".to_owned(),
        Some(cpu) if subtarget.arch == Arch::Amdgpu => format!(" for {}", cpu.name()),
        _ => String::new(),
    };
    let Some(first) = gaps.first() else {
        let mut verdict = Verdict::new(format!("No fault found in {name}."));
        verdict.say(format!(
            "LLVM {} compiles it{cpu}, the verifier passes, and the final code computes what the IR does on the inputs tried.",
            subject.input.major()
        ));
        verdict.say_any(other_versions(subject));
        if !subject.claims.is_empty() {
            verdict.say("The findings below are about speed only.");
        }
        verdict.say_any(the_rest(case));
        return verdict;
    };
    let mut verdict = Verdict::new(match first {
        Gap::NoIr => {
            format!("Cannot tell from MIR alone, but no error shows in what {pass} does to {name}.")
        }
        Gap::StandIn => format!("Uncertain: {name} was not compiled by the version in question."),
        _ => format!(
            "Cannot tell whether {name} is compiled correctly: {}.",
            gap(first, subject)
        ),
    });
    verdict.say_any(
        gaps[1..]
            .iter()
            .map(|other| format!("Also, {}.", gap(other, subject))),
    );
    let sound = subject
        .witnesses()
        .into_iter()
        .filter(|(_, group)| !group.is_broken());
    let mut majors: Vec<_> = sound.map(|(major, _)| major).collect();
    if majors.is_empty() || subject.input.ir.is_some() {
        majors = vec![subject.function.llvm().number()];
    }
    if subtarget.arch == Arch::Amdgpu && subject.function.has_property("selected") {
        verdict.say(format!(
            "GlobalISel selected it, and {pass} skips such a function."
        ));
    } else if subject.input.ir.is_none() {
        verdict.say(format!(
            "That holds for the pass of LLVM {}{cpu}.",
            span(&majors)
        ));
    } else {
        verdict.say(format!(
            "No error shows in what the {pass} of LLVM {} does to it{cpu}.",
            span(&majors)
        ));
    }
    if subject.input.ir.is_none() {
        verdict.say(if subject.compiles.is_compared() {
            "The later passes change no value on the inputs tried, but instruction selection was not checked."
        } else {
            "Other passes were not checked."
        });
    } else if subject.own_attempt().is_some_and(Attempt::has_answer) {
        verdict.say(format!(
            "LLVM {} compiles it, and the verifier passes.",
            subject.input.major()
        ));
        verdict.say_any(other_versions(subject));
    }
    verdict.say_any(the_rest(case));
    verdict
}

fn gap(gap: &Gap, subject: &Subject) -> String {
    match gap {
        Gap::NoIr => "there is no LLVM IR".to_owned(),
        Gap::StandIn => "another version compiled it".to_owned(),
        Gap::NotCompiled(None) => format!("it was compiled only as far as {}", pass_of(subject)),
        Gap::NotCompiled(Some(reason)) => format!("its compile did not end ({})", code(reason)),
        Gap::NotReproduced => "no compiler here reproduces the build".to_owned(),
        Gap::NotCompared => "the values of its final code could not be compared".to_owned(),
        Gap::PartlyCompared => "only a part of its compile could be held to the IR".to_owned(),
        Gap::GuessedCpu => "the report does not settle its CPU".to_owned(),
    }
}

/// For a function that none of them is broken on.
fn other_versions(subject: &Subject) -> Option<String> {
    let others = || {
        let all = subject
            .compiles
            .compilers
            .iter()
            .flat_map(|all| all.answered());
        all.filter(|other| other.major != subject.input.major() && other.fault().is_none())
    };
    let majors = |is_compared| {
        Vec::from_iter(
            others()
                .filter(|own| own.is_compared() == is_compared)
                .map(|own| own.major),
        )
    };
    match (majors(true).as_slice(), majors(false).as_slice()) {
        _ if subject.function.subtarget.arch != Arch::Amdgpu && others().next().is_none() => None,
        ([], []) => Some("No other version was tried.".to_owned()),
        (run, []) => Some(format!("The same holds for {}.", span(run))),
        ([], compiled) => Some(format!(
            "It compiles under {} too, with no values compared.",
            span(compiled)
        )),
        (run, compiled) => Some(format!(
            "The same holds for {}, and it compiles under {}.",
            span(run),
            span(compiled)
        )),
    }
}

/// The function that such a verdict names is only the first of several.
fn the_rest(case: &Case) -> Option<String> {
    let rest = case.subjects.iter().skip(1).chain(&case.others);
    match rest.filter(|own| own.is_whole()).count() {
        0 => None,
        number => Some(format!(
            "No fault was found in {} either.",
            count(number, "other function")
        )),
    }
}

fn of_too_little(subject: &Subject) -> Verdict {
    let pass = pass_of(subject);
    if subject.is_elsewhere() {
        let other = subject
            .piece()
            .and_then(|piece| piece.other_pass.as_deref());
        let other = other.map_or("a later pass".to_owned(), pass_name);
        let mut verdict = Verdict::new(format!(
            "This MIR is from {other}, so it tells nothing about {pass}."
        ));
        verdict.say("mirstep has no model of that pass, and does not judge its work.");
        return verdict;
    }
    let mut verdict = Verdict::new(format!("Cannot tell from {}.", name_of(subject)));
    let lack = if !subject.has_input {
        format!("it is from after {pass}, and most checks need the MIR before that too")
    } else if subject.function.gaps.lacks_lines {
        "the rest of the function may have one".to_owned()
    } else {
        format!(
            "it has opcodes or classes that LLVM {} lacks",
            subject.function.llvm()
        )
    };
    verdict.say(format!("No fault shows in these lines, but {lack}."));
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
