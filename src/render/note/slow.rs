//! The verdict on a function whose loops have a cost.

use super::diagnosis::pass_of;
use super::markdown::{code, first_sentence, names, prose};
use super::{Verdict, compilers, function, name_of};
use crate::analysis::check::Code;
use crate::analysis::count;
use crate::mir::target::Llvm;
use crate::pipeline::assembly::{Assembly, Cost};
use crate::study::blame::{Blame, Group};
use crate::study::compare::compilers::Loss;
use crate::study::triage::{MENDED_RULE, REGRESSED_RULE, Regression, Subject};

pub fn of_regression(subject: &Subject, regression: &Regression) -> Verdict {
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
        _ if !best.how(subject.input).can_be_set => {
            " No option gives that, but `mirstep advise --write` writes its assembly."
        }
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
        function::change_title(best),
        best.gain()?
    ))
}

pub fn of_slow_loops(subject: &Subject, assembly: &Assembly) -> Verdict {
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
            verdict.say_any(main.map(|main| main_cost(subject, main, &groups)));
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

fn main_cost(subject: &Subject, main: &Group, all: &[Group]) -> String {
    let trace = subject.trace();
    match all {
        [only] if only.members.len() == 1 => {
            format!("It comes from {}.", prose(&only.inserter(trace)))
        }
        [only] => format!("They come from {}.", prose(&only.inserter(trace))),
        _ if main.cost == Cost::Waterfall => {
            format!("The main cost is {}.", prose(&main.title(trace)))
        }
        _ => format!("The largest group is {}.", prose(&main.title(trace))),
    }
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
