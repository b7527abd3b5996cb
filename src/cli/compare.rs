use super::{FileArguments, Outcome, output, warn_of_other_version};
use crate::analysis::check::Severity;
use crate::analysis::{assumptions, count};
use crate::driver::compare::{self, Comparison, Difference, Finished, Finisher, Row};
use crate::input::printable;
use crate::llc::assembly::{Measures, VGPR_FORM_FLAG};
use anyhow::{Context, Result};
use std::io::Write;

/// Set the rules side by side, and say where a loop's bank moves come from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep compare kernel.ll --asm")]
pub struct Compare {
    /// Finish each compile with llc, and measure the loops of the assembly
    #[arg(long)]
    asm: bool,
    /// One JSON object for each rule, then one for the answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArguments,
}

impl Compare {
    pub fn execute(self) -> Result<Outcome> {
        let input = self.input.open()?;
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
        let mut out = output::stdout();
        if self.json {
            comparisons
                .iter()
                .flat_map(Comparison::json)
                .try_for_each(|object| writeln!(out, "{object}"))?;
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
    let (function, rows) = (comparison.function(), &comparison.rows);
    let title = format!(
        "{} · {} · {}\n",
        function.name,
        rows[0].trace.pass.name,
        assumptions(&function.subtarget)
    );
    let mut parts = vec![
        title,
        table(
            ["rule", "copies inserted", "bank moves in loops"],
            "findings",
            rows.iter().map(score_line),
        ),
    ];

    let finished = rows
        .iter()
        .map(|row| (row.trace.rule.name, &row.assembly))
        .chain([(VGPR_FORM_FLAG, &comparison.vgpr_form)]);
    let lines: Vec<_> = finished
        .filter_map(|(name, assembly)| Some(assembly_line(name, assembly.as_ref()?)))
        .collect();
    if !lines.is_empty() {
        let heads = [
            "after llc",
            "loop instructions",
            "bank moves",
            "scratch accesses",
            "VGPRs",
            "AGPRs",
            "occupancy",
        ];
        parts.push(table(heads, "", lines));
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

/// A name, figures, and then a remark.
type Line<const N: usize> = ([String; N], String);

fn score_line(Row { trace, score, .. }: &Row) -> Line<3> {
    let present = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|&kind| score.count(kind) > 0);
    let findings = present
        .map(|kind| count(score.count(kind), kind.name()))
        .reduce(|left, right| format!("{left}, {right}"));
    (
        [
            trace.rule.name.to_owned(),
            score.copies.to_string(),
            score.crossings.to_string(),
        ],
        findings.unwrap_or("none".into()),
    )
}

fn assembly_line(name: &str, finished: &Finished) -> Line<7> {
    let figures = finished.as_ref().map_or([None; 6], |assembly| {
        let Measures {
            loop_instructions,
            bank_moves,
            scratch_accesses,
            vgprs,
            agprs,
            occupancy,
        } = assembly.measures;
        [
            Some(loop_instructions),
            Some(bank_moves),
            Some(scratch_accesses),
            vgprs,
            agprs,
            occupancy,
        ]
    });
    let cell = |column: usize| match column.checked_sub(1) {
        None => name.to_owned(),
        Some(place) => figures[place].map_or("-".to_owned(), |figure| figure.to_string()),
    };
    (
        std::array::from_fn(cell),
        finished.as_ref().err().cloned().unwrap_or_default(),
    )
}

fn table<const N: usize>(
    heads: [&str; N],
    last_head: &str,
    lines: impl IntoIterator<Item = Line<N>>,
) -> String {
    let all: Vec<_> = std::iter::once((heads.map(str::to_owned), last_head.to_owned()))
        .chain(lines)
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        all.iter()
            .map(|(cells, _)| cells[column].len())
            .max()
            .unwrap_or(0)
    });
    let draw = |(cells, remark): &Line<N>| {
        let figures: String = cells
            .iter()
            .zip(widths)
            .skip(1)
            .map(|(cell, width)| format!("  {cell:>width$}"))
            .collect();
        format!("{:<width$}{figures}  {remark}", cells[0], width = widths[0])
            .trim_end()
            .to_owned()
            + "\n"
    };
    all.iter().map(draw).collect()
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
