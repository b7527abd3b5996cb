//! `compare --versions`.

use super::{Outcome, output};
use crate::analysis::check::finding_json;
use crate::analysis::{Metadata, count, span};
use crate::driver::compare::versions::{Group, Versions, compare_versions};
use crate::driver::{Input, Options};
use crate::input::printable;
use anyhow::Result;
use serde_json::json;
use std::io::Write;

/// How many findings of one group are spelt out.
const MOST_FINDINGS: usize = 3;

pub fn execute(input: &Input, options: &Options, is_json: bool) -> Result<Outcome> {
    let all = compare_versions(input, options)?;
    let mut out = output::stdout();
    if input.ir.is_some() && !is_json {
        let own = input.llvm();
        writeln!(
            out,
            "The pass of each version, on the MIR that LLVM {own} selects. Another version may select other MIR.\n"
        )?;
    }
    for (place, versions) in all.iter().enumerate() {
        if is_json {
            for object in objects(versions, &Metadata::of(&input.module.preamble)) {
                writeln!(out, "{object}")?;
            }
        } else {
            let gap = if place > 0 { "\n" } else { "" };
            write!(out, "{gap}{}", printable(&describe(versions)))?;
        }
    }
    out.flush()?;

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

fn describe(versions: &Versions) -> String {
    let mut text = format!("{}: {}\n\n", versions.function, versions.answer());
    let indented = |line: &str| {
        let options = textwrap::Options::from(output::prose())
            .initial_indent("  ")
            .subsequent_indent("    ");
        textwrap::fill(line, options) + "\n"
    };
    for group in &versions.groups {
        let moves = count(group.score.crossings as usize, "bank move");
        text += &format!("LLVM {}: {moves} in loops\n", span(&group.numbers()));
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
        text += &format!("LLVM {llvm}: cannot read this MIR\n{}", indented(reason));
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
    objects.push(json!({ "kind": "answer", "function": function, "message": versions.answer() }));
    objects
}
