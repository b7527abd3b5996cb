//! `compare --versions`.

use super::table::Table;
use super::{Outcome, output};
use crate::analysis::check::finding_json;
use crate::analysis::{Metadata, count, span};
use crate::input::printable;
use crate::open::{Input, Options};
use crate::render::TOO_FEW_COMPILERS;
use crate::study::compare::compilers::{Attempt, Compilers, compare_compilers, majors_of};
use crate::study::compare::versions::{Group, Versions, compare_versions};
use anyhow::Result;
use serde_json::json;
use std::io::Write;

/// How many findings of one group are spelt out.
const MOST_FINDINGS: usize = 3;

pub fn execute(input: &Input, options: &Options, is_json: bool) -> Result<Outcome> {
    let compilers = compare_compilers(input, options);
    let all = match compilers.is_empty() || input.has_other_versions() {
        true => compare_versions(input, options)?,
        false => Vec::new(),
    };
    let metadata = Metadata::of(&input.module.preamble);
    let mut out = output::stdout();
    for place in 0..input.module.functions.len() {
        let compilers = compilers.get(place);
        let versions = all.get(place);
        if is_json {
            let mut all = compilers.map(compile_objects).unwrap_or_default();
            all.extend(
                versions
                    .map(|versions| objects(versions, &metadata))
                    .unwrap_or_default(),
            );
            let of_pass = versions.map(Versions::answer);
            all.push(json!({
                "kind": "answer",
                "function": input.module.functions[place].name,
                "message": compilers.and_then(Compilers::answer).or(of_pass).unwrap_or(TOO_FEW_COMPILERS.to_owned()),
            }));
            for object in all.iter() {
                writeln!(out, "{object}")?;
            }
        } else {
            let mut parts = Vec::from_iter(compilers.map(describe_compiles));
            if let Some(versions) = versions {
                let name = &versions.function;
                // One version's MIR may hold a mistake that the others would never have selected.
                parts.push(match compilers.and_then(Compilers::answer) {
                    Some(_) => format!(
                        "Each version's pass, given the MIR that LLVM {} selects:\n",
                        input.llvm()
                    ),
                    None => format!("{name}: {}\n", versions.answer()),
                });
                parts.push(describe(versions));
            }
            let gap = if place > 0 { "\n" } else { "" };
            write!(out, "{gap}{}", printable(&parts.join("\n")))?;
        }
    }
    out.flush()?;

    let mut own = compilers
        .iter()
        .filter_map(|all| all.under(input.llvm().number()));
    if own.any(|attempt| attempt.fault().is_some()) {
        return Ok(Outcome::FoundFault);
    }
    let is_own_and_broken =
        |group: &Group| group.versions.contains(&input.llvm()) && group.is_broken();
    if all
        .iter()
        .any(|versions| versions.groups.iter().any(is_own_and_broken))
    {
        return Ok(Outcome::FoundFault);
    }
    Ok(Outcome::Fine)
}

fn describe_compiles(compilers: &Compilers) -> String {
    let answer = compilers.answer().unwrap_or(TOO_FEW_COMPILERS.to_owned());
    let mut table = Table::of_assembly("compiled by");
    let mut faults = String::new();
    for attempts in compilers.groups() {
        let name = format!("LLVM {}", span(&majors_of(attempts)));
        let group = &attempts[0];
        let remark = if group.is_respelled {
            "on respelled IR"
        } else {
            ""
        };
        table.add_assembly(
            &name,
            &group.assembly.clone().ok_or_else(String::new),
            remark,
        );
        if let Some(trouble) = group.trouble() {
            faults += &output::paragraph(&format!("{name}: {trouble}"));
        }
    }
    let gap = if faults.is_empty() { "" } else { "\n" };
    format!(
        "{}: {answer}\n\n{}{gap}{faults}",
        compilers.function,
        table.text()
    )
}

fn compile_objects(compilers: &Compilers) -> Vec<serde_json::Value> {
    let object = |attempts: &[Attempt]| {
        let group = &attempts[0];
        json!({
            "kind": "compile",
            "function": compilers.function,
            "llvm": majors_of(attempts),
            "fault": group.fault_name(),
            "message": group.trouble(),
            "assembly": group.assembly.as_ref().map(|assembly| assembly.measures),
            "respelled": group.is_respelled,
        })
    };
    compilers.groups().map(object).collect()
}

fn describe(versions: &Versions) -> String {
    let mut text = String::new();
    let indented = |line: &str| {
        let options = output::prose()
            .initial_indent("  ")
            .subsequent_indent("    ");
        textwrap::fill(line, options) + "\n"
    };
    for group in &versions.groups {
        let moves = count(group.score.crossings as usize, "bank move");
        text += &format!(
            "The pass of LLVM {}: {moves} in loops after it\n",
            span(&group.numbers())
        );
        if let Some(doubt) = &group.doubt {
            text += &indented(&format!("uncertain: {doubt}"));
        }
        let findings = &group.score.findings;
        for finding in findings.iter().take(MOST_FINDINGS) {
            text += &indented(&format!(
                "{}[{}]: {}",
                finding.severity.name(),
                finding.code,
                finding.message
            ));
        }
        if findings.len() > MOST_FINDINGS {
            let more = count(findings.len() - MOST_FINDINGS, "more finding");
            text += &indented(&format!(
                "{more}: `mirstep check --llvm {}` lists them",
                group.versions[0]
            ));
        }
    }
    for (llvm, reason) in &versions.refusals {
        text += &format!(
            "The pass of LLVM {llvm}: cannot read this MIR\n{}",
            indented(reason)
        );
    }
    if !versions.partings.is_empty() {
        text.push('\n');
    }
    for parting in &versions.partings {
        text += &(textwrap::fill(&parting.sentence(), output::prose()) + "\n");
    }
    text
}

fn objects(versions: &Versions, metadata: &Metadata) -> Vec<serde_json::Value> {
    let function = &versions.function;
    let mut objects = Vec::new();
    for group in &versions.groups {
        let findings = group.score.findings.iter();
        let findings: Vec<_> = findings
            .map(|finding| {
                finding_json(&group.trace.function, Some(&group.trace), finding, metadata)
            })
            .collect();
        objects.push(json!({
            "kind": "versions",
            "function": function,
            "llvm": group.numbers(),
            "bank_moves": group.score.crossings,
            "uncertain": group.doubt,
            "findings": findings,
        }));
    }
    for (llvm, reason) in &versions.refusals {
        objects.push(json!({ "kind": "unreadable", "function": function, "llvm": [llvm.number()], "message": reason }));
    }
    for parting in &versions.partings {
        objects.push(json!({
            "kind": "parting",
            "function": function,
            "llvm": [parting.older.number(), parting.newer.number()],
            "behaviour": parting.cause_name(),
            "decision": parting.label,
            "message": parting.sentence(),
        }));
    }
    objects
}
