use super::table::Table;
use super::{Outcome, output};
use crate::analysis::{answers_to, readable_name};
use crate::input::printable;
use crate::mir::target::Cpu;
use crate::render::survey::Column;
use crate::render::{self, figures};
use crate::study::survey::{self, Row, Surveyor};
use crate::toolchain::{Cancel, Disassembler};
use anyhow::{Result, bail, ensure};
use std::io::Write;
use std::path::PathBuf;
use strum::VariantArray;

/// With no more kernels than this, each is described in full.
const FEW: usize = 3;

/// List the registers, occupancy and hottest loop of every kernel, worst first, with no compiler
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep survey ~/.triton/cache")]
pub struct Survey {
    /// Caches or trees of builds, assembly, the output of llvm-objdump -d, or code objects; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only this kernel, by its symbol or its C++ name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Describe every kernel's occupancy and loops [default: if there are at most three]
    #[arg(long)]
    loops: bool,
    /// The CPU, for a file that names none
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// The llvm-objdump that disassembles code objects [default: from PATH or ROCm]
    #[arg(long, value_name = "PATH")]
    objdump: Option<PathBuf>,
    /// One JSON object for each kernel, and one for each of its loops
    #[arg(long)]
    json: bool,
}

impl Survey {
    pub fn execute(self) -> Result<Outcome> {
        if let Some(cpu) = &self.mcpu {
            ensure!(Cpu::named(cpu).is_some(), "--mcpu: there is no CPU `{cpu}`");
        }
        let surveyor = Surveyor {
            disassembler: Disassembler::find(self.objdump, &self.paths, Cancel::default()),
            cpu: self.mcpu,
        };
        let rows = of_paths(&surveyor, &self.paths, self.function.as_deref())?.rows;
        if self.json {
            let mut out = output::stdout();
            for object in rows.iter().flat_map(render::survey::json) {
                writeln!(out, "{object}")?;
            }
            out.flush()?;
            return Ok(Outcome::Fine);
        }
        let mut sections = vec![
            table(&rows),
            output::paragraph(&render::survey::legend(&rows)),
        ];
        if self.loops || rows.len() <= FEW {
            sections.extend(rows.iter().map(described));
        }
        output::conclude(&printable(&sections.join("\n")), Outcome::Fine)
    }
}

/// Warns of each problem, and fails only if nothing is left.
pub fn of_paths(
    surveyor: &Surveyor,
    paths: &[PathBuf],
    function: Option<&str>,
) -> Result<survey::Survey> {
    let spinner = output::spinner("reading");
    let mut survey = surveyor.survey(paths);
    spinner.finish_and_clear();
    if let ([], [problem]) = (&survey.rows[..], &survey.problems[..]) {
        bail!(render::survey::problem(problem));
    }
    for problem in &survey.problems {
        output::warn(render::survey::problem(problem));
    }
    let places = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())).join(", ");
    ensure!(
        !survey.rows.is_empty(),
        "found no AMDGPU kernel in {places}; mirstep looked for assembly, the output of llvm-objdump -d, and code objects"
    );
    if let Some(wanted) = function {
        survey
            .rows
            .retain(|row| row.figures.name == wanted || answers_to(&row.figures.name, wanted));
        ensure!(
            !survey.rows.is_empty(),
            "there is no kernel `{wanted}` in {places}"
        );
    }
    Ok(survey)
}

fn table(rows: &[Row]) -> String {
    let columns = Column::VARIANTS;
    let heads = |line: usize| Vec::from_iter(columns.iter().map(|column| column.head()[line]));
    let with_words = Vec::from_iter((0..columns.len()).filter(|&place| columns[place].has_words()));
    let mut table = Table::new(&heads(0), "").with_words_in(&with_words);
    table.add(heads(1).into_iter().map(str::to_owned).collect(), "build");
    for row in rows {
        let cells = columns.iter().map(|column| column.cell(&row.figures));
        table.add(cells.collect(), &render::survey::build_of(row));
    }
    table.text()
}

fn described(row: &Row) -> String {
    let mut text = format!(
        "{} · {}\n",
        readable_name(&row.figures.name),
        render::survey::build_of(row)
    );
    let layout = output::prose()
        .initial_indent("  ")
        .subsequent_indent("    ");
    for paragraph in figures::paragraphs(&row.figures) {
        text += &(textwrap::fill(&paragraph, &layout) + "\n");
    }
    text
}
