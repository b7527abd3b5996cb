mod builds;

use super::table::Table;
use super::{FileArguments, Outcome, output, warn_of_other_version};
use crate::analysis::check::Severity;
use crate::analysis::{assumptions, count};
use crate::input::printable;
use crate::study::compare::{self, Comparison, Difference, Finisher, Row};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;

/// Set the rules, or two builds, side by side, and say where a loop's bank moves come from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep compare kernel.ll --asm")]
pub struct Compare {
    /// Finish each compile with llc, and measure the loops of the assembly
    #[arg(long)]
    asm: bool,
    /// Set the versions of LLVM side by side, in place of the rules
    #[arg(long, conflicts_with = "asm")]
    versions: bool,
    /// One JSON object for each rule, then one for the answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArguments,
    /// Another build of the same kernel, to set beside FILE
    #[arg(help_heading = None)]
    other: Option<PathBuf>,
}

impl Compare {
    pub fn execute(self) -> Result<Outcome> {
        if let Some(other) = &self.other {
            return builds::execute([&self.input.file, other], &self.input.options, self.json);
        }
        let input = self.input.open()?;
        if self.versions {
            return super::versions::execute(&input, &self.input.options, self.json);
        }
        let llc = self
            .asm
            .then(|| input.find_llc(&self.input.options).context("--asm"))
            .transpose()?;
        let mut comparisons = compare::compare(&input)?;
        if let Some(llc) = llc {
            warn_of_other_version(&llc, &input);
            compare::finish(
                &mut comparisons,
                &Finisher {
                    input: &input,
                    llc: &llc,
                },
            );
        }
        let has_fence_scopes = input.ir.is_some() && input.module.preamble.contains("!mmra");
        let mut out = output::stdout();
        if self.json {
            for object in comparisons.iter().flat_map(Comparison::json) {
                writeln!(out, "{object}")?;
            }
        } else {
            write!(
                out,
                "{}",
                printable(
                    &comparisons
                        .iter()
                        .map(|comparison| describe(comparison, has_fence_scopes))
                        .collect::<Vec<_>>()
                        .join("\n")
                )
            )?;
        }
        out.flush()?;
        let is_faulty = |Comparison { rows, .. }: &Comparison| {
            rows[0].score.count(Severity::Error) > 0
                || rows.iter().any(|row| matches!(row.assembly, Some(Err(_))))
        };
        Ok(if comparisons.iter().any(is_faulty) {
            Outcome::FoundFault
        } else {
            Outcome::Fine
        })
    }
}

fn describe(comparison: &Comparison, has_fence_scopes: bool) -> String {
    let function = comparison.function();
    let rows = &comparison.rows;
    let title = format!(
        "{} · {} · {}\n",
        function.name,
        rows[0].trace.pass.name,
        assumptions(&function.subtarget)
    );
    let mut scores = Table::new(
        &["rule", "copies inserted", "bank moves in loops"],
        "findings",
    );
    let mut finished = Table::of_assembly("after llc");
    if let Some(shipped) = &comparison.shipped {
        let remark = if comparison.is_reproduced() {
            "reproduced"
        } else {
            "not reproduced"
        };
        finished.add_assembly("the build's own", &Ok(shipped.clone()), remark);
    }
    for row in rows {
        add_score(&mut scores, row);
        let loses_scopes = has_fence_scopes && row.difference.is_some();
        let remark = if loses_scopes {
            "without mmra, which llc cannot read in MIR"
        } else {
            ""
        };
        if let Some(assembly) = &row.assembly {
            finished.add_assembly(row.trace.rule.name, assembly, remark);
        }
    }
    if let Some((flag, assembly)) = &comparison.flagged {
        finished.add_assembly(flag, assembly, "");
    }
    let mut parts = vec![title, scores.text()];
    if finished.has_rows() {
        parts.push(finished.text());
    }
    if rows.len() > 1 {
        parts.push(
            rows[1..]
                .iter()
                .map(|row| difference_line(rows[0].trace.rule.name, row))
                .collect(),
        );
    }
    parts.push(textwrap::fill(&comparison.answer(), output::prose()) + "\n");
    parts.join("\n")
}

fn add_score(table: &mut Table, Row { trace, score, .. }: &Row) {
    let present = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|&kind| score.count(kind) > 0);
    let findings = present
        .map(|kind| count(score.count(kind), kind.name()))
        .reduce(|left, right| format!("{left}, {right}"));
    let cells = vec![
        trace.rule.name.to_owned(),
        score.copies.to_string(),
        score.crossings.to_string(),
    ];
    table.add(cells, findings.as_deref().unwrap_or("none"));
}

fn difference_line(llvm: &str, row: &Row) -> String {
    let rule = row.trace.rule.name;
    let Some(Difference { label, headlines }) = &row.difference else {
        return format!("{rule} does just what {llvm} does.\n");
    };
    let [theirs, ours] = headlines
        .each_ref()
        .map(|headline| headline.as_deref().unwrap_or("no such decision"));
    let contrast = if theirs == ours {
        format!("\"{ours}\" in both, with other edits")
    } else {
        format!("\"{theirs}\" becomes \"{ours}\"")
    };
    format!("{rule} first parts from {llvm} at {label}: {contrast}.\n")
}
