mod builds;
mod trees;

use super::table::Table;
use super::{FileArguments, Outcome, output, warn_of_other_version};
use crate::analysis::check::Severity;
use crate::analysis::{assumptions, count};
use crate::input::printable;
use crate::study::compare::{self, Comparison, Row};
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
    /// Compare two trees of builds, and exit with 1 if a kernel of the second is worse
    #[arg(long, requires = "other")]
    fail_if_worse: bool,
    #[command(flatten)]
    input: FileArguments,
    /// Another build of the same kernel to set beside FILE, or a newer tree of builds
    #[arg(help_heading = None)]
    other: Option<PathBuf>,
}

impl Compare {
    pub fn execute(self) -> Result<Outcome> {
        if let Some(other) = &self.other {
            let paths = [self.input.file.as_path(), other];
            let options = &self.input.options;
            if self.fail_if_worse || paths.iter().any(|path| trees::is_tree(path, options)) {
                return trees::execute(paths, options, self.json, self.fail_if_worse);
            }
            return builds::execute(paths, options, self.json);
        }
        let input = self.input.open()?;
        if self.versions {
            return super::versions::execute(&input, &self.input.options, self.json);
        }
        let options = &self.input.options;
        if self.asm {
            warn_of_other_version(&input.find_llc(options).context("--asm")?, &input);
        }
        let mut comparisons = compare::compare(&input, options)?;
        if self.asm {
            compare::finish(&mut comparisons, &input, options)?;
        }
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
                        .map(describe)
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

fn describe(comparison: &Comparison) -> String {
    let function = comparison.function();
    let rows = &comparison.rows;
    let title = format!(
        "{} · {} · {}\n",
        function.name,
        rows[0].trace.pass.name,
        assumptions(&function.subtarget)
    );
    let mut scores = Table::new(
        &["after the pass", "copies inserted", "bank moves in loops"],
        "findings",
    );
    for row in rows {
        add_score(&mut scores, row);
    }
    let finished = final_code(comparison);
    let mut parts = vec![title, scores.text()];
    if finished.has_rows() {
        parts.push(finished.text());
    }
    if rows.len() > 1 {
        parts.push(
            rows[1..]
                .iter()
                .map(|row| row.difference_from(rows[0].trace.rule.name) + "\n")
                .collect(),
        );
    }
    parts.push(textwrap::fill(&comparison.answer(), output::prose()) + "\n");
    parts.join("\n")
}

/// First what the user's compile gives, and then the rules, which are all finished from MIR.
fn final_code(comparison: &Comparison) -> Table {
    let mut table = Table::of_assembly("final code");
    if let Some((shipped, _)) = &comparison.shipped {
        let remark = if comparison.is_reproduced() {
            "reproduced"
        } else {
            "not reproduced"
        };
        table.add_assembly("the build's own", &Ok(shipped.clone()), remark);
    }
    let Some(finish) = &comparison.finish else {
        return table;
    };
    let direct = comparison
        .blame()
        .and_then(|own| Some((&own.assembly, own.compiler.as_ref()?.name())));
    let mut by_direct = String::new();
    let mut by_rules = String::new();
    if let Some((assembly, compiler)) = direct {
        let own = comparison.rows[0]
            .assembly
            .as_ref()
            .and_then(|own| own.as_ref().ok());
        if own.is_none_or(|own| own.measures != assembly.measures)
            || compiler != finish.compiler.name()
        {
            by_direct = format!("from IR, by {compiler}");
            by_rules = format!("from MIR, by {}", finish.compiler.name());
            if comparison.shipped.is_none() {
                table.add_assembly("as it is", &Ok(assembly.clone()), &by_direct);
            }
        }
    }
    for row in &comparison.rows {
        if let Some(assembly) = &row.assembly {
            table.add_assembly(row.trace.rule.name, assembly, &by_rules);
        }
    }
    if let Some((flag, assembly)) = comparison.flagged() {
        table.add_assembly(flag, assembly, &by_direct);
    }
    table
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
