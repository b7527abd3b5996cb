//! What each installed version did.

use super::Verdict;
use super::markdown::{Note, code, first_sentence, names, pass_name, prose};
use crate::analysis::check::Finding;
use crate::analysis::{count, readable_name, span};
use crate::input::other_passes;
use crate::mir::target::Llvm;
use crate::pipeline::assembly::Cost;
use crate::study::compare::compilers::{Attempt, Compilers, Fault, Loss, Mishap, majors_of};
use crate::study::history::History;
use crate::study::triage::{Case, Effect, OtherPasses};

const MOST_LEFT_OUT: usize = 3;

fn function_name(compilers: &Compilers) -> String {
    code(&readable_name(&compilers.function))
}

/// For a function that some version fails on, or miscompiles.
pub fn of_broken(case: &Case, compilers: &Compilers, broken: &Attempt) -> Verdict {
    let name = function_name(compilers);
    let llvm = format!("LLVM {}", broken.major);
    let place = |word: &str| {
        broken
            .culprit()
            .map_or(String::new(), |pass| format!(" {word} {}", pass_name(pass)))
    };
    let mut verdict = match (broken.fault(), broken.error()) {
        (Some(Fault::Wrong), Some(error)) => {
            let what = if error.witness.is_some() {
                "A miscompile of"
            } else {
                "An error in"
            };
            let mut verdict = Verdict::new(format!("{what} {name}, under {llvm}."));
            verdict.say(gist(error));
            verdict
        }
        (Some(Fault::Verifier), _) => Verdict::new(format!(
            "Under {llvm}, {name} fails the machine verifier{}.",
            place("after")
        )),
        (Some(Fault::Fallback), _) => {
            let mut verdict = Verdict::new(format!(
                "Under {llvm}, GlobalISel fails on {name}{}.",
                place("in")
            ));
            verdict.say_any(
                broken
                    .complaint()
                    .map(|own| format!("It says {}.", code(own.gist()))),
            );
            verdict.say("The compile ends only because it falls back to SelectionDAG.");
            verdict
        }
        _ => Verdict::new(format!(
            "{llvm} {} on {name}{}.",
            way_of_ending(broken),
            place("in")
        )),
    };
    match (broken.fault(), broken.complaint()) {
        (Some(Fault::Wrong), Some(complaint))
            if matches!(broken.mishap, Some(Mishap::Verifier(_))) =>
        {
            let after = complaint
                .pass
                .as_deref()
                .map_or(String::new(), |pass| format!(" after {}", pass_name(pass)));
            verdict.say(format!(
                "The verifier fails too{after}, with {}.",
                code(complaint.gist())
            ));
        }
        (Some(Fault::Wrong | Fault::Fallback), _) | (_, None) => {}
        (Some(Fault::Verifier), Some(complaint)) => {
            verdict.say(format!("It says {}.", code(complaint.gist())))
        }
        (_, Some(complaint)) => verdict.say(format!("It ends with {}.", code(complaint.gist()))),
    }
    let culprit = broken
        .culprit()
        .map(|pass| other_passes::name_of(pass).unwrap_or(pass));
    if culprit == Some(other_passes::FIRST_VERIFIED) {
        verdict.say(format!(
            "The verifier first runs once {} is done, so the fault may be that pass's.",
            code(case.pass.name)
        ));
    }
    verdict.say_any(history(compilers, broken));
    verdict
}

fn way_of_ending(attempt: &Attempt) -> &'static str {
    match attempt.complaint() {
        Some(complaint) if complaint.is_diagnostic() => "fails",
        _ => "crashes",
    }
}

/// The wrong value, and where it starts.
pub fn gist(finding: &Finding) -> String {
    let mut text = first_sentence(&finding.message).to_owned();
    if let Some(pass) = finding.witness.as_ref().and_then(|own| own.pass.as_deref()) {
        let place = first_sentence(finding.message[text.len()..].trim_start());
        text += &format!(" {}", place.replace(pass, &format!("`{pass}`")));
    }
    prose(&text)
}

/// Which versions share a fault, and which gave no answer.
pub fn history(compilers: &Compilers, broken: &Attempt) -> Vec<String> {
    let history = compilers.history_of(broken);
    let mut sentences = Vec::new();
    if history.with.len() + history.without.len() > 1 {
        let only_these = History {
            otherwise_broken: Vec::new(),
            ..history.clone()
        };
        sentences.extend(only_these.sentence("That happens"));
    }
    let others: Vec<_> = compilers
        .attempts
        .iter()
        .filter(|own| history.otherwise_broken.contains(&own.major))
        .cloned()
        .collect();
    for group in others.chunk_by(|one, other| one.fault() == other.fault()) {
        sentences.push(format!(
            "In {} it {} instead.",
            span(&majors_of(group)),
            outcome(&group[0], false)
        ));
    }
    let is_told = |major: &u32| {
        [&history.with, &history.without, &history.otherwise_broken]
            .iter()
            .any(|all| all.contains(major))
    };
    let unknown: Vec<_> = Llvm::ALL
        .map(Llvm::number)
        .into_iter()
        .filter(|major| !is_told(major))
        .collect();
    if !unknown.is_empty() {
        sentences.push(format!(
            "Whether it happens in {} is not known.",
            span(&unknown)
        ));
    }
    sentences
}

pub fn of_left_out(case: &Case, compilers: &Compilers) -> Verdict {
    let Some(own) = compilers.under(case.input.major()) else {
        return Verdict::new(format!(
            "The compiler fails on {}.",
            function_name(compilers)
        ));
    };
    let pass = code(case.pass.name);
    let mut verdict = match &own.mishap {
        Some(Mishap::NoAnswer(reason)) => {
            let mut verdict = Verdict::new(format!(
                "LLVM {} does not finish {}.",
                own.major,
                function_name(compilers)
            ));
            verdict.say(format!("{}.", prose(reason)));
            verdict
        }
        _ => of_broken(case, compilers, own),
    };
    if case.skips_the_pass() {
        verdict.say(format!("GlobalISel does not run {pass}."));
    } else {
        verdict.say(format!(
            "It fails before it reaches {pass}, so that pass is not the cause."
        ));
    }
    if own
        .complaint()
        .is_some_and(|complaint| complaint.is_about_intrinsic())
    {
        verdict.say(match &case.cpu {
            Some(cpu) => format!("{} may simply lack that instruction.", prose(cpu)),
            None => "No command names a CPU, and the failure may come of that.".to_owned(),
        });
    }
    if case.left_out.len() > 1 {
        let others: Vec<_> = case.left_out[1..]
            .iter()
            .map(|own| readable_name(&own.function))
            .collect();
        verdict.say(format!(
            "It fails on {} too.",
            names(&others, MOST_LEFT_OUT)
        ));
    }
    verdict
}

pub fn write_left_out(note: &mut Note, case: &Case) {
    for (place, compilers) in case.left_out.iter().take(MOST_LEFT_OUT).enumerate() {
        let mut section = Note::default();
        // The verdict has the first.
        if let Some(own) = compilers.under(case.input.major()).filter(|_| place > 0) {
            section.paragraph(&format!("LLVM {} {}.", own.major, outcome(own, true)));
        }
        write_table(&mut section, compilers);
        note.section(&function_name(compilers), section);
    }
}

/// Completes "It…".
fn outcome(attempt: &Attempt, has_details: bool) -> String {
    let (what, word) = match (attempt.fault(), &attempt.mishap) {
        (Some(Fault::Crash), _) => (way_of_ending(attempt), "in"),
        (Some(Fault::Verifier), _) => ("fails the verifier", "after"),
        (Some(Fault::Fallback), _) => ("falls back from GlobalISel", "in"),
        (Some(Fault::Wrong), _) if attempt.culprit().is_some() => ("gives a wrong value", "after"),
        (Some(Fault::Wrong), _) => {
            let found = attempt.error().map(|error| code(error.code.name()));
            return format!("has the error {}", found.unwrap_or_default());
        }
        (None, Some(Mishap::NoAnswer(reason))) => {
            return format!("gave no answer: {}", code(reason));
        }
        (None, _) if attempt.finding.is_some() => return "may give a wrong value".to_owned(),
        (None, _) if attempt.is_compared() => return "computes the right values".to_owned(),
        (None, _) => return "compiles; values not compared".to_owned(),
    };
    let mut text = what.to_owned();
    if let Some(pass) = attempt.culprit() {
        text += &format!(
            " {word} {}",
            code(other_passes::name_of(pass).unwrap_or(pass))
        );
    }
    if let (true, Some(complaint)) = (has_details, attempt.complaint()) {
        text += &format!(": {}", code(complaint.gist()));
    }
    text
}

/// One row for each run of versions that fare alike.
pub fn write_table(note: &mut Note, compilers: &Compilers) {
    const COLUMNS: [&str; 12] = [
        "LLVM",
        "Result",
        "Loop instructions",
        "Bank moves",
        "Scratch accesses",
        "Readfirstlanes",
        "Waterfall loops",
        "VGPRs",
        "AGPRs",
        "Scratch bytes",
        "Occupancy",
        "IR",
    ];
    let cells = |attempt: &Attempt| {
        let figures = attempt.assembly.as_ref().map(|assembly| {
            let own = assembly.measures;
            let [moves, scratch, reads, waterfalls] = [
                Cost::BankMove,
                Cost::Scratch,
                Cost::Readfirstlane,
                Cost::Waterfall,
            ]
            .map(|cost| Some(assembly.count(cost)));
            [
                Some(own.loop_instructions),
                moves,
                scratch,
                reads,
                waterfalls,
                own.vgprs,
                own.agprs,
                own.scratch_bytes,
                own.occupancy,
            ]
        });
        let mut cells = vec![outcome(attempt, true)];
        for figure in figures.unwrap_or_default() {
            cells.push(figure.map_or(String::new(), |number| number.to_string()));
        }
        cells.push(match (&attempt.assembly, attempt.is_respelled) {
            (None, _) => String::new(),
            (_, true) => "respelled".to_owned(),
            (_, false) => "as given".to_owned(),
        });
        cells
    };
    if compilers.are_alike() {
        for group in compilers
            .attempts
            .chunk_by(Attempt::fares_like)
            .filter(|group| !group[0].has_answer())
        {
            note.paragraph(&format!(
                "LLVM {} {}.",
                span(&majors_of(group)),
                outcome(&group[0], true)
            ));
        }
        return;
    }
    // Figures that differ by chance would bury the results.
    let width = if compilers.has_losers() {
        COLUMNS.len()
    } else {
        2
    };
    let is_alike = |one: &Attempt, other: &Attempt| {
        one.fares_like(other) && cells(one)[1..width - 1] == cells(other)[1..width - 1]
    };
    let mut rows = Vec::new();
    for group in compilers.attempts.chunk_by(is_alike) {
        rows.push([vec![span(&majors_of(group))], cells(&group[0])].concat());
    }
    note.table("Each version's final code", &COLUMNS[..width], &rows);
}

/// Such as "0 in LLVM 19 to 21, 128 in 22". `None` if it is the same in all.
pub fn by_version(
    compilers: &Compilers,
    figure: impl Fn(&Attempt) -> Option<u32>,
) -> Option<String> {
    let figures: Vec<_> = compilers
        .attempts
        .iter()
        .filter_map(|own| Some((own.major, figure(own)?)))
        .collect();
    let mut parts = Vec::new();
    for run in figures.chunk_by(|one, other| one.1 == other.1) {
        let majors: Vec<_> = run.iter().map(|&(major, _)| major).collect();
        let llvm = if parts.is_empty() { "LLVM " } else { "" };
        parts.push(format!("{} in {llvm}{}", run[0].1, span(&majors)));
    }
    if parts.len() > 1 {
        Some(parts.join("; "))
    } else {
        None
    }
}

/// For each kind of cost whose number differs by version.
pub fn costs_by_version(compilers: &Compilers) -> Vec<String> {
    let mut sentences = Vec::new();
    for (cost, name) in [
        (Cost::BankMove, "bank moves"),
        (Cost::Scratch, "scratch accesses"),
        (Cost::Waterfall, "waterfall loops"),
    ] {
        let figures = by_version(compilers, |own| Some(own.assembly.as_ref()?.count(cost)));
        sentences.extend(figures.map(|figures| {
            format!("Compiled by each version, the {name} in the final loops are {figures}.")
        }));
    }
    sentences
}

pub fn of_loss(compilers: &Compilers, loss: Loss) -> Verdict {
    let name = function_name(compilers);
    let losers = span(&compilers.losers(loss).with);
    let mut verdict = Verdict::new(match loss {
        Loss::Loops => format!("The loops of {name} are costlier under LLVM {losers}."),
        Loss::Scratch => format!("{name} needs more scratch memory under LLVM {losers}."),
        Loss::Occupancy => format!("{name} has a lower occupancy under LLVM {losers}."),
    });
    let figures = by_version(compilers, |own| loss.figure(own)).unwrap_or_default();
    verdict.say(match loss {
        Loss::Loops => format!("Their costly instructions are {figures}."),
        Loss::Scratch => format!("Its bytes of scratch for each lane are {figures}."),
        Loss::Occupancy => format!("It is {figures}."),
    });
    if loss != Loss::Loops {
        let vgprs = by_version(compilers, |own| own.assembly.as_ref()?.measures.vgprs);
        verdict.say_any(vgprs.map(|vgprs| format!("Its VGPRs are {vgprs}.")));
    }
    verdict.say("Which pass makes the difference was not sought.");
    verdict
}

pub fn of_other_passes(passes: &OtherPasses) -> Verdict {
    let listed = names(&passes.names, 3);
    let failing = passes
        .outcomes
        .iter()
        .rev()
        .find_map(|(major, outcome)| Some((major, outcome.as_ref().err()?.complaint()?)));
    let mut verdict = Verdict::new(match failing {
        Some((major, _)) => format!("LLVM {major} fails when it runs {listed} on this MIR."),
        None => format!(
            "Cannot tell: this MIR is for {listed}, and mirstep does not judge the work of other passes."
        ),
    });
    verdict.say_any(failing.map(|(_, complaint)| format!("It says {}.", code(complaint.gist()))));
    let told: Vec<_> = passes
        .outcomes
        .iter()
        .map(|(major, outcome)| (*major, outcome.as_ref().map_or("fails".to_owned(), effect)))
        .collect();
    let mut parts = Vec::new();
    for run in told.chunk_by(|one, other| one.1 == other.1) {
        let majors: Vec<_> = run.iter().map(|&(major, _)| major).collect();
        parts.push(format!(
            "in LLVM {} that command {}",
            span(&majors),
            run[0].1
        ));
    }
    match parts.len() {
        0 => {}
        1 => verdict.say(format!("Going by opcodes, {}.", parts[0])),
        _ => verdict.say(format!("The versions differ: {}.", parts.join("; "))),
    }
    verdict
}

fn effect(effect: &Effect) -> String {
    const MOST: usize = 4;
    let mut parts = Vec::new();
    for (verb, opcodes) in [("adds", &effect.added), ("removes", &effect.removed)] {
        let mut listed: Vec<_> = opcodes
            .iter()
            .take(MOST)
            .map(|(name, number)| format!("{number} {}", code(name)))
            .collect();
        if opcodes.len() > MOST {
            listed.push(count(opcodes.len() - MOST, "other opcode"));
        }
        if !listed.is_empty() {
            parts.push(format!("{verb} {}", listed.join(", ")));
        }
    }
    if parts.is_empty() {
        "adds and removes nothing".to_owned()
    } else {
        parts.join(" and ")
    }
}
