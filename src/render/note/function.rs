//! The evidence on one function.

use super::markdown::{Note, code, names, prose, whole_code};
use super::{compilers, diagnosis, name_of, output};
use crate::analysis::Narrator;
use crate::analysis::check::{Code, Finding, Severity, needing_input};
use crate::study::change::{Change, Trial};
use crate::study::triage::{Basis, Case, Claim, Diagnosis, Run, Subject};
use crate::study::verify::Agreement;

const MOST_FINDINGS: usize = 4;
const MOST_GROUPS: usize = 5;
const MOST_CHANGES: usize = 3;

pub fn write(note: &mut Note, case: &Case, subject: &Subject) {
    let mut section = Note::default();
    section.list("Findings", findings(case, subject), MOST_FINDINGS);
    output::write(&mut section, subject);
    write_rules(&mut section, subject);
    section.list("The final code", final_code(subject), MOST_GROUPS + 1);
    if let Some(all) = &subject.compiles.compilers {
        compilers::write_table(&mut section, all);
    }
    let extent = extent(subject);
    if !extent.is_empty() {
        section.paragraph(&extent.join(" "));
    }
    note.section(&name_of(subject), section);
}

/// Findings that are alike are said once.
fn findings(case: &Case, subject: &Subject) -> Vec<String> {
    let mut groups: Vec<(&Claim, usize)> = Vec::new();
    for claim in subject.claims_to_tell() {
        match groups.iter_mut().find(|(first, _)| first.is_like(claim)) {
            Some((_, more)) => *more += 1,
            None => groups.push((claim, 0)),
        }
    }
    let mut items = Vec::from_iter(subject.compiles.late_finding.as_ref().map(statement));
    let diagnosis = subject.diagnosis();
    if let Diagnosis::Broken(_, other) = diagnosis
        && other.major != subject.input.major()
    {
        items.extend(
            other
                .error()
                .map(|error| format!("In LLVM {}, {}", other.major, statement(error))),
        );
    }
    let is_lead = case.lead().is_some_and(|lead| std::ptr::eq(lead, subject));
    let in_verdict = match diagnosis {
        Diagnosis::Fault(claim) | Diagnosis::Suspect(claim) | Diagnosis::SlowPass(claim)
            if is_lead =>
        {
            Some(claim)
        }
        _ => None,
    };

    let trace = subject.trace();
    let mut narrator = Narrator::new(trace);
    let mut explained = Vec::from_iter(trace.crash());
    for (claim, more) in groups {
        let is_told = in_verdict.is_some_and(|own| std::ptr::eq(own, claim));
        let level = if claim.doubt.is_some() {
            "uncertain"
        } else {
            claim.finding.severity.name()
        };
        let mut item = format!(
            "{level} {}: {}",
            code(claim.finding.code.name()),
            prose(&claim.finding.message)
        );
        if let Some(instruction) = &claim.instruction {
            item += &format!(" At {}.", code(instruction));
        }
        if let (Some(doubt), false) = (&claim.doubt, is_told) {
            item += &format!(" {}", diagnosis::doubt(doubt));
        }
        item += &repetition(&claim.finding);
        if more > 0 {
            item += &format!(" And {more} more like it.");
        }
        match claim.finding.decision {
            Some(id) if !explained.contains(&id) => {
                let explanation = prose(&narrator.explain(trace, id));
                item += &format!("\n  - Cause, {}: {explanation}", code(&trace.label(id)));
                explained.push(id);
            }
            None if !is_told
                && claim.finding.code != Code::VgprFormMfma
                && (claim.basis != Basis::Output || subject.has_input) =>
            {
                item += &format!(" {}", diagnosis::cause_of(case, subject, claim));
            }
            _ => {}
        }
        items.push(item);
    }
    items
}

fn statement(finding: &Finding) -> String {
    let level = finding.severity.name();
    format!(
        "{level} {}: {}{}",
        code(finding.code.name()),
        prose(&finding.message),
        repetition(finding)
    )
}

fn repetition(finding: &Finding) -> String {
    match finding
        .witness
        .as_ref()
        .and_then(|own| own.command.as_ref())
    {
        Some(command) => format!(" Repeat with {}.", whole_code(command)),
        None => String::new(),
    }
}

/// Only where the rule changes the moves, or the error that this function has.
fn write_rules(note: &mut Note, subject: &Subject) {
    let own = subject.run();
    let has_error = subject
        .claims
        .iter()
        .any(|claim| claim.finding.severity == Severity::Error);
    let moves_differ = subject.runs.iter().any(|run| run.moves != own.moves);
    if !subject.has_input || !moves_differ && !has_error {
        return;
    }
    let rows: Vec<_> = subject.runs.iter().map(|run| row(subject, run)).collect();
    let extent = if subject.function.gaps.lacks_lines {
        ", on the lines shown"
    } else {
        ""
    };
    if moves_differ || rows.iter().any(|row| row[3] != rows[0][3]) {
        let columns = ["Rule", "Copies added", "Bank moves in loops", "Errors"];
        note.table(
            &format!("Rules compared, after the pass{extent}"),
            &columns,
            &rows,
        );
    }
}

fn row(subject: &Subject, run: &Run) -> Vec<String> {
    let (copies, errors) = run.copies_and_errors();
    let mut listed = Vec::new();
    for error in errors {
        let is_doubted = |claim: &Claim| claim.finding.code == error && claim.doubt.is_some();
        let remark = if subject.claims.iter().any(is_doubted) {
            " (uncertain)"
        } else {
            ""
        };
        listed.push(code(error.name()) + remark);
    }
    let errors = if listed.is_empty() {
        "none".to_owned()
    } else {
        listed.join(", ")
    };
    vec![
        code(run.trace.rule.name),
        copies.to_string(),
        run.moves.to_string(),
        errors,
    ]
}

fn final_code(subject: &Subject) -> Vec<String> {
    let Some(blame) = &subject.compiles.blame else {
        return Vec::new();
    };
    let trace = subject.trace();
    let mut items = vec![prose(&blame.basis())];
    if !blame.has_builds_loops() {
        return items;
    }
    if !blame.agrees {
        items[0] += " Its dump after the pass differs from mirstep's run, so a decision that is named may be wrong.";
    }
    if !matches!(subject.diagnosis(), Diagnosis::SlowLoops(_)) {
        items.extend(blame.cause_sentence(trace).as_deref().map(prose));
    }
    for group in blame.groups(trace) {
        items.push(prose(&group.describe(trace).join("; ")));
    }
    items
}

/// What was checked, and what was not.
fn extent(subject: &Subject) -> Vec<String> {
    if subject.is_elsewhere() || subject.function.gaps.lacks_lines && subject.has_input {
        return Vec::new();
    } else if !subject.has_input {
        let skipped = needing_input(subject.function.subtarget.arch);
        return vec![format!(
            "Not checked, for want of the MIR before the pass: {}.",
            names(&skipped, skipped.len())
        )];
    }
    let compiles = &subject.compiles;
    let mut sentences = Vec::new();
    // What holds of the final code holds of the pass.
    if let Some(coverage) = &subject.coverage
        && !coverage.has_difference
        && !compiles.is_compared()
        && compiles.late_finding.is_none()
        && !subject.input.is_from_global_isel(subject.function)
    {
        sentences.push(prose(&coverage.sentence("across the pass")));
    }
    if let (Some(values), None) = (&compiles.values, &compiles.late_finding) {
        sentences.push(prose(&values.sentence()));
    }
    let rule = code(subject.trace().pass.llvm_rule(subject.function.llvm()).name);
    let Some((llc, agreement)) = &compiles.agreement else {
        return sentences;
    };
    if subject.input.is_from_global_isel(subject.function) {
        return sentences;
    }
    let llc = prose(&llc.name());
    sentences.push(match agreement {
        Agreement::Same => {
            format!("After the pass, {llc} gives the same MIR as mirstep's rule {rule}.")
        }
        Agreement::BothCrash => format!("{llc} crashes, as predicted."),
        Agreement::Differs(how) => {
            let lines: Vec<_> = how.lines().map(code).collect();
            format!("{llc} disagrees with {rule}: {}.", lines.join(", "))
        }
        Agreement::NoAnswer(why) => format!("{llc} could not run the pass alone: {}.", code(why)),
    });
    sentences
}

/// Only what is typed is set as code.
pub fn change_title(trial: &Trial) -> String {
    let mut titles = Vec::new();
    for change in &trial.changes {
        titles.push(match change {
            Change::Rule(rule) => format!("the rule {}", code(rule.name)),
            Change::Scalar(_) | Change::Flips(_) => prose(&change.title()),
            _ => code(&change.title()),
        });
    }
    titles.join(" + ")
}

/// Each change that helps, what it costs, and how to make it.
pub fn write_advice(note: &mut Note, subject: &Subject) {
    let mut items = Vec::new();
    for trial in subject.advised().take(MOST_CHANGES) {
        let mut item = format!(
            "{}: {}.",
            change_title(trial),
            trial.gain().unwrap_or_default()
        );
        let how = trial.how(subject.input).text;
        let details = trial
            .costs()
            .into_iter()
            .chain([how])
            .chain(trial.condition());
        for line in details.collect::<Vec<_>>().join("\n").lines() {
            if line.starts_with(' ') {
                item += &format!("\n  - {}", code(line));
            } else if item.contains('\n') {
                item += &format!("\n  - {}", prose(line));
            } else {
                item += &format!(" {}", prose(line));
            }
        }
        items.push(item);
    }
    note.list(
        "What helps, going by the code and not by a timing",
        items,
        usize::MAX,
    );
}
